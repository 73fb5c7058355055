"""Backward selection: remove the least significant predictor and refit, without re-entry."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list, format_plural
from cutline.common.notices import Notice
from cutline.settings.recipes import Select
from cutline.training.logistic.design import Design
from cutline.training.logistic.estimates import Estimates, Fit, sweep_terms
from cutline.training.logistic.newton import TOLERANCE, NewtonSolver
from cutline.training.logistic.significance import PredictorTests, compute_likelihood_ratio, run_wald_tests
from cutline.training.model import Rows
from cutline.training.predictors import FloatArray

MAX_TERMS = 3000
# Above either size the path is approximate: removals are swept out of the last fit until their chi-squares add up to
# MAX_SWEPT_CHI2, and a refit stops at PATH_TOLERANCE. A selected model is always refitted exactly.
MAX_EXACT_PREDICTORS, MAX_EXACT_ROWS = 50, 100_000
MAX_SWEPT_CHI2, PATH_TOLERANCE = 10, 1e-2
# Approximate p-values whose logarithms differ by less than this share could be in either order.
LOG_P_MARGIN = 0.03
# A step with more terms drops its matrices, which would take memory cubic in the number of predictors.
MAX_CACHED_TERMS = 150
# With more penalised predictors, the separation is due to their number and not to any one of them.
MAX_SEPARATING_PREDICTORS = 25


@dataclass(frozen=True)
class Removal:
    predictor: str
    df: int
    chi2: float
    log_p: float
    wrong_sign: bool
    is_near_tie: bool  # with the predictor that would be removed instead


@dataclass(frozen=True)
class SelectionStep:
    fit: Estimates
    next_removal: Removal | None  # None at the end of the path


class BackwardSelection:
    """The fits from all predictors down to one, computed lazily and cached. `keep` is never removed."""

    def __init__(self, design: Design, keep: Collection[str] = ()) -> None:
        self.design, self.solver = design, NewtonSolver(design)
        self._names, self._keep = list(design.terms), set(keep)
        # Ties remove the later column, so a duplicate is removed before its original.
        self._tie_order = np.arange(len(self._names))[::-1]
        self._steps: list[SelectionStep] = []
        self._pending_steps = self._generate_steps()

    def __iter__(self) -> Iterator[SelectionStep]:
        for index in count():
            if index == len(self._steps):
                if (step := next(self._pending_steps, None)) is None:
                    return
                self._steps.append(step)
            yield self._steps[index]

    def select_fit(self, rule: Select, model: str) -> tuple[Fit, list[Notice]]:
        steps = (step for step in self if step.next_removal is None or not step.next_removal.wrong_sign)
        if rule.min_concordance:
            return self._select_by_concordance(rule.min_concordance, list(steps), model)
        for step in steps:
            if _should_stop(rule, step, LOG_P_MARGIN):
                fit = self._get_exact_fit(step.fit)
                if _should_stop(rule, step if fit is step.fit else self._build_step(fit)) or not step.next_removal:
                    break
        notices, size = [], len(step.fit.names)
        if rule.predictors and size != rule.predictors:
            cause = "no more can be used" if size < rule.predictors else "`keep` prevents further removals"
            message = f"Model {model} has {format_plural(size, 'predictor')}, not {rule.predictors}: {cause}."
            notices.append(Notice("selection_target_missed", message, model=model))
        return self.solver.refit_without_penalties(fit), notices

    def list_removals(self, selected: Fit) -> Rows:
        """Return the rows of `selection_steps` that lead to `selected`."""
        tests = [step.next_removal for step in self._steps[: len(self.design.terms) - len(selected.names)]]
        return [
            {
                "step": number,
                "removed": test.predictor,
                "df": test.df,
                "wald_chi2": test.chi2,
                "p_value": float(np.exp(test.log_p)),
                "predictor_count": len(self.design.terms) - number,
                "reason": "wrong sign" if test.wrong_sign else "least significant" if test.df else "redundant",
            }
            for number, test in enumerate(filter(None, tests), 1)
        ]

    def _select_by_concordance(
        self, min_auc: float, steps: list[SelectionStep], model: str
    ) -> tuple[Fit, list[Notice]]:
        candidates = []
        for step in reversed(steps):
            auc = compute_auc(self.design.compute_log_odds(step.fit.beta), self.design.is_bad, self.design.weight)
            if auc >= min_auc:
                return self.solver.refit_without_penalties(self._get_exact_fit(step.fit)), []
            candidates.append((auc, step.fit))
        auc, best = max(candidates, key=lambda pair: pair[0])
        fit = self._get_exact_fit(best)
        message = (
            f"No set of predictors reaches a train concordance of {min_auc:g}, so model {model} is the best "
            f"there is: {format_plural(len(fit.names), 'predictor')} at {auc:.3f}."
        )
        return self.solver.refit_without_penalties(fit), [Notice("selection_target_missed", message, model=model)]

    def _get_exact_fit(self, estimates: Estimates) -> Fit:
        return estimates if isinstance(estimates, Fit) else self.solver.fit_predictors(estimates.names, estimates)

    def _generate_steps(self) -> Iterator[SelectionStep]:
        def fit_step(names: Sequence[str], start: Fit | None) -> Fit:
            tolerance = PATH_TOLERANCE if self._is_approximate(names) else TOLERANCE
            return self.solver.fit_predictors(names, start, tolerance)

        fit = fit_step(self._names, None)
        is_refitted, swept_chi2, is_aliased = True, 0.0, fit.active
        while True:
            step, is_exact = self._build_step(fit, is_exact=is_refitted), not self._is_approximate(fit.names)
            # Among many predictors near ties are the rule, and refitting each would cost what sweeping saves.
            is_near_tie = step.next_removal and step.next_removal.is_near_tie and len(fit.names) <= MAX_EXACT_PREDICTORS
            if is_near_tie and not is_exact:
                fit, is_refitted, is_exact = self.solver.fit_predictors(fit.names, fit), True, True
                step = self._build_step(fit)
            is_cached = is_exact and len(fit.covariance) <= MAX_CACHED_TERMS
            yield step if is_cached else replace(step, fit=fit.drop_matrices())
            if step.next_removal is None:
                return
            name = step.next_removal.predictor
            index, position = self._names.index(name), fit.names.index(name)
            names, is_removed = fit.names[:position] + fit.names[position + 1 :], self.design.predictor_of_term == index
            if can_sweep := self._is_approximate(names):
                if is_refitted:
                    swept_chi2, is_aliased = 0.0, self.solver.find_aliased_terms(fit)
                swept_chi2 += run_wald_tests(self.design, fit).chi2[index]
            is_refitted = not can_sweep or swept_chi2 > MAX_SWEPT_CHI2 or bool(is_aliased[is_removed].any())
            fit = fit_step(names, fit) if is_refitted else sweep_terms(fit, names, ~is_removed)

    def _is_approximate(self, names: Sequence[str]) -> bool:
        return len(names) > MAX_EXACT_PREDICTORS or len(self.design.is_bad) > MAX_EXACT_ROWS

    def _build_step(self, fit: Fit, *, is_exact: bool = True) -> SelectionStep:
        removable = set(fit.names) - self._keep if len(fit.names) > 1 else set()
        candidates = self._tie_order[np.array([name in removable for name in self._names])[self._tie_order]]
        if not len(candidates):
            return SelectionStep(fit, None)
        wald_tests, adjust_tests = run_wald_tests(self.design, fit), self._prepare_tests(fit, is_exact=is_exact)
        separating = set(self.design.predictor_of_term[fit.penalised].tolist())
        while True:
            tests = adjust_tests(wald_tests)
            eligible = candidates[tests.wrong_sign[candidates]] if tests.wrong_sign[candidates].any() else candidates
            index = int(eligible[tests.log_p[eligible].argmax()])
            if index not in separating or len(separating) > MAX_SEPARATING_PREDICTORS:
                break
            # The Wald statistic of a separating term tends to zero as its estimate grows.
            separating.remove(index)
            chi2 = wald_tests.chi2.copy()
            chi2[index] = max(chi2[index], compute_likelihood_ratio(self.design, fit, index))
            wald_tests = replace(wald_tests, chi2=chi2)
        statistics = int(tests.df[index]), float(tests.chi2[index]), float(tests.log_p[index])
        is_near_tie = bool((tests.log_p[eligible] >= tests.log_p[index] * (1 + LOG_P_MARGIN)).sum() > 1)
        return SelectionStep(fit, Removal(self._names[index], *statistics, bool(tests.wrong_sign[index]), is_near_tie))

    def _prepare_tests(self, fit: Fit, *, is_exact: bool) -> Callable[[PredictorTests], PredictorTests]:
        """Return the function that maps the Wald tests of `fit` to the tests that decide the removal."""
        return lambda tests: tests


def check_term_count(term_counts: Mapping[str, int]) -> None:
    if (total := sum(term_counts.values())) > MAX_TERMS:
        largest = format_list(sorted(term_counts, key=lambda name: -term_counts[name]), 3)
        raise CutlineError(
            f"A regression would have {total:,} terms; the limit is {MAX_TERMS:,}. List fewer columns in `predictors`, "
            f"or group or `exclude` those with the most terms: {largest}."
        )


def _should_stop(rule: Select, step: SelectionStep, margin: float = 0.0) -> bool:
    if step.next_removal is None:
        return True
    if step.next_removal.wrong_sign:
        return False
    if rule.predictors:
        return len(step.fit.names) <= rule.predictors
    return bool(step.next_removal.log_p < np.log(rule.stay) * (1 - margin)) if rule.stay else True


def compute_auc(risk: FloatArray, is_bad: FloatArray, weight: FloatArray) -> float:
    """Return the weighted AUC, for decisions during fitting. Reported metrics come from SQL."""
    _, ranks = np.unique(risk, return_inverse=True)
    bads = np.bincount(ranks, weight * is_bad)
    goods = np.bincount(ranks, weight * (1 - is_bad))
    return float(bads @ (np.cumsum(goods) - goods / 2) / (bads.sum() * goods.sum()))
