"""Maximum likelihood logistic regression by Newton's method. Separating terms are detected and penalised."""

from collections.abc import Iterable

import numpy as np

from cutline.training.logistic.design import Design
from cutline.training.logistic.estimates import Estimates, Fit, sweep_terms
from cutline.training.predictors import Array, FloatArray

# A separating term has no finite estimate, so only it gets a normal prior with standard deviation 2.5, in
# log-odds per standard deviation of a number, or for an indicator's step.
PRIOR_PRECISION = 1 / 2.5**2
MAX_STEPS = 25
# Newton's error is about the square of its last step, so the estimates are accurate to about 1e-10.
TOLERANCE = 1e-5
# A large design is first fitted on about this many rows, which saves half of the passes over all of them.
PILOT_ROWS, PILOT_TOLERANCE = 30_000, 1e-2


class NewtonSolver:
    """Fits any subset of a design's predictors."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.prior_precision = PRIOR_PRECISION / design.accounts_per_weight
        all_terms = np.ones(design.size, dtype=bool)
        sums_at_zero = design.compute_sums(np.zeros(design.size), all_terms)
        self._gram = sums_at_zero.matrix
        # At beta = 0 an indicator's gradient is (bads - goods) / 2.
        totals = 4 * np.diag(self._gram)
        self._is_separating = design.is_indicator & (2 * np.abs(sums_at_zero.gradient) >= totals * (1 - 1e-10))
        self._has_aliases = not _find_independent_terms(self._gram, all_terms).all()

    def fit_predictors(self, names: Iterable[str], start: Estimates | None = None, tolerance: float = TOLERANCE) -> Fit:
        """`start` is an optional fit of a superset of `names`, used as a warm start."""
        design, names = self.design, tuple(names)
        active = design.select_terms(names)
        if self._has_aliases:
            active = _find_independent_terms(self._gram, active)
        penalised = active & (self._is_separating if start is None else self._is_separating | start.penalised)
        if start is None:
            beta = self._compute_pilot_start(active, penalised)
        else:
            beta = self._compute_warm_start(start, active, penalised, tolerance)
        while True:
            beta, information, is_diverging = self._maximise_likelihood(design, beta, active, penalised, tolerance)
            if not is_diverging.any() or (start is None and penalised[1:][active[1:]].all()):
                break
            if start is None:
                is_diverging[0] = False
                penalised |= is_diverging if (is_diverging & ~penalised).any() else active
                penalised[0] = False
            beta, start = self._build_null_coefficients(), None
        covariance = inverse = np.linalg.inv(information)
        if design.is_weighted:
            score_products = design.compute_sums(beta, active, outer_product=True).matrix
            score_products += np.diag(self.prior_precision * penalised[active])
            covariance = inverse @ score_products @ inverse
        return Fit(names, active, penalised, beta, covariance, inverse)

    def find_aliased_terms(self, fit: Fit) -> Array:
        """Return a mask of the active terms without which an inactive term of `fit` would become estimable."""
        is_aliased = np.zeros_like(fit.active)
        if self._has_aliases and (inactive := self.design.select_terms(fit.names) & ~fit.active).any():
            gram = self._gram[fit.active]
            is_aliased[fit.active] = (np.abs(np.linalg.solve(gram[:, fit.active], gram[:, inactive])) > 1e-6).any(
                axis=1
            )
        return is_aliased

    def refit_without_penalties(self, fit: Fit) -> Fit:
        """Drop penalties inherited from a larger model, whose separation may not occur in this one."""
        return self.fit_predictors(fit.names) if (fit.penalised & ~self._is_separating).any() else fit

    def _build_null_coefficients(self) -> FloatArray:
        beta = np.zeros(self.design.size)
        bads = self.design.weight @ self.design.is_bad
        beta[0] = np.log(bads / (self.design.weight.sum() - bads))
        return beta

    def _compute_pilot_start(self, active: Array, penalised: Array) -> FloatArray:
        null = self._build_null_coefficients()
        if len(self.design.is_bad) < 4 * PILOT_ROWS:
            return null
        pilot = self.design.select_head(PILOT_ROWS)
        beta, _, is_diverging = self._maximise_likelihood(pilot, null, active, penalised, PILOT_TOLERANCE)
        return null if is_diverging.any() else beta

    def _compute_warm_start(self, start: Estimates, active: Array, penalised: Array, tolerance: float) -> FloatArray:
        """Return coefficients from which one Newton step usually converges.

        Maximises the quadratic approximation at `start` with the removed terms at zero, then takes quasi-Newton
        steps with the Hessian of `start` while they shrink.
        """
        if not isinstance(start, Fit):
            return start.beta * active
        swept = sweep_terms(start, (), active)
        beta, inverse, active = swept.beta, swept.inverse_information, swept.active
        previous_size = np.abs(beta - start.beta).max()
        error = previous_size**2
        while error > tolerance / 2:
            step = inverse @ (
                self.design.compute_gradient(beta, active) - (self.prior_precision * penalised * beta)[active]
            )
            if not (step_size := np.abs(step).max()) < previous_size / 2:
                break
            beta[active] += step
            previous_size, error = step_size, 2 * step_size**2 / previous_size
        return beta

    def _maximise_likelihood(
        self, design: Design, beta: FloatArray, active: Array, penalised: Array, tolerance: float
    ) -> tuple[FloatArray, FloatArray, Array]:
        """Return the estimates, their information matrix, and a mask of the terms that did not converge."""
        precision = self.prior_precision * penalised[active]
        beta, step, best_deviance = beta.copy(), np.zeros(active.sum()), np.inf
        for _ in range(MAX_STEPS):
            sums = design.compute_sums(beta, active)
            information = sums.matrix
            information[np.diag_indices_from(information)] += precision
            deviance = sums.deviance + float(precision @ beta[active] ** 2)
            if deviance > best_deviance * (1 + 1e-10):
                step /= 2
                beta[active] -= step
                continue
            best_deviance = deviance
            try:
                step = np.linalg.solve(information, sums.gradient - precision * beta[active])
            except np.linalg.LinAlgError:
                break
            beta[active] += step
            if np.abs(step).max() < tolerance:
                return beta, information, np.zeros_like(active)
        is_diverging = active.copy()
        is_diverging[active] = np.abs(step) >= 0.01 * np.abs(step).max()
        return beta, information, is_diverging


def _find_independent_terms(gram: FloatArray, candidates: Array) -> Array:
    """Return a mask of the `candidates` that are linearly independent of earlier ones, by Cholesky factorisation."""
    terms = np.flatnonzero(candidates)
    matrix, factor = gram[np.ix_(terms, terms)], np.zeros((len(terms), len(terms)))
    is_independent = np.zeros_like(candidates)
    for index, term in enumerate(terms):
        residual = matrix[index:, index] - factor[index:, :index] @ factor[index, :index]
        if residual[0] > 1e-9 * matrix[index, index]:
            is_independent[term] = True
            factor[index:, index] = residual / np.sqrt(residual[0])
    return is_independent
