"""The design matrix of a logistic regression, laid out for fast blockwise passes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from cutline.common.arrays import THREAD_COUNT
from cutline.training.model import sigmoid
from cutline.training.predictors import Array, FloatArray
from cutline.training.weights import compute_accounts_per_weight

# A block of this many values stays in the CPU cache between the products that read it.
BLOCK_VALUES = 300_000
# Above this many terms, a bincount is faster than multiplying sparse indicator columns.
MAX_DENSE_CATEGORY_TERMS = 8


@dataclass(frozen=True)
class CategoricalTerms:
    """Code 0 is the reference category. Codes 1 to `count` each have a term."""

    codes: Array
    count: int


# The terms of one predictor: categorical codes, or a column for each term. A boolean column is an indicator.
type Terms = CategoricalTerms | Sequence[Array]


class LikelihoodSums(NamedTuple):
    deviance: float
    gradient: FloatArray
    matrix: FloatArray


@dataclass(frozen=True)
class _Block:
    """Consecutive accounts. `values` has a row for each of the `dense` terms."""

    dense: Array
    values: FloatArray
    sparse: list[tuple[Array, Array]]  # the terms and codes of each sparse predictor
    is_bad: FloatArray
    weight: FloatArray
    pd: FloatArray

    def add_products(self, row_factors: FloatArray, totals: FloatArray) -> None:
        totals[self.dense] += self.values @ row_factors
        for terms, codes in self.sparse:
            totals[terms] += np.bincount(codes, row_factors, len(terms) + 1)[1:]


class Design:
    """Term 0 is the intercept. Numeric terms are standardised internally. `weight` averages 1."""

    def __init__(self, predictors: Mapping[str, Terms], is_bad: FloatArray, weight: FloatArray) -> None:
        self.is_bad, self.weight = is_bad, weight
        self.is_weighted = bool(weight.min() < weight.max())
        self.accounts_per_weight = compute_accounts_per_weight(is_bad, weight) if self.is_weighted else 1.0
        self.terms: dict[str, Array] = {}
        self._sparse: list[tuple[Array, Array]] = []
        columns: dict[int, Array] = {0: np.ones(len(is_bad), dtype=bool)}
        self.size = 1
        for name, terms in predictors.items():
            count = terms.count if isinstance(terms, CategoricalTerms) else len(terms)
            self.terms[name] = np.arange(self.size, self.size + count)
            if not isinstance(terms, CategoricalTerms):
                columns.update(enumerate(terms, self.size))
            elif count <= MAX_DENSE_CATEGORY_TERMS:
                columns.update((self.size + offset, terms.codes == offset + 1) for offset in range(count))
            else:
                self._sparse.append((self.terms[name], terms.codes))
            self.size += count
        self.predictor_of_term = np.repeat(np.arange(-1, len(self.terms)), [1, *map(len, self.terms.values())])
        self._dense = np.array(list(columns))
        self._centre, self.scale = np.zeros(self.size), np.ones(self.size)
        self._values = np.empty((len(columns), len(is_bad)))
        with ThreadPoolExecutor(THREAD_COUNT) as executor:
            list(executor.map(self._standardise_term, self._values, columns, columns.values()))
        self.is_indicator = np.ones(self.size, dtype=bool)
        self.is_indicator[self._dense] = [values.dtype == bool for values in columns.values()]

    def _standardise_term(self, row: FloatArray, term: int, values: Array) -> None:
        if values.dtype == bool:
            row[:] = values
            return
        self._centre[term] = np.einsum("i,i", self.weight, values) / len(row)
        np.subtract(values, self._centre[term], out=row)
        self.scale[term] = (
            np.sqrt(np.einsum("i,i", self.weight * row if self.is_weighted else row, row) / len(row)) or 1.0
        )
        row *= 1 / self.scale[term]

    def select_head(self, row_count: int) -> Self:
        """Return a design of the first `row_count` rows, with the same standardisation."""
        head, rows = copy(self), slice(row_count)
        head.is_bad, head.weight = self.is_bad[rows], self.weight[rows]
        head._dense, head._values = self._dense.copy(), self._values[:, rows].copy()
        head._sparse = [(terms, codes[rows]) for terms, codes in self._sparse]
        return head

    def select_terms(self, names: Iterable[str]) -> Array:
        """Return a mask of the intercept and the terms of the named predictors."""
        is_selected = np.zeros(self.size, dtype=bool)
        is_selected[np.concatenate([[0], *(self.terms[name] for name in names)])] = True
        return is_selected

    def unscale_coefficients(self, beta: FloatArray) -> FloatArray:
        """Convert standardised coefficients to the input units."""
        unscaled = beta / self.scale
        unscaled[0] -= self._centre @ unscaled
        return unscaled

    def unscale_variances(self, covariance: FloatArray, active: Array) -> FloatArray:
        """Return the variance of every term in the input units, from the `covariance` of the active terms."""
        variances = np.zeros(self.size)
        variances[active] = np.diag(covariance) / self.scale[active] ** 2
        intercept_weights = np.append(1.0, -(self._centre / self.scale)[active][1:])
        variances[0] = intercept_weights @ covariance @ intercept_weights
        return variances

    def compute_log_odds(self, beta: FloatArray) -> FloatArray:
        total = beta[self._dense] @ self._values
        for terms, codes in self._sparse:
            total += np.append(0.0, beta[terms])[codes]
        return total

    def compute_gradient(self, beta: FloatArray, active: Array) -> FloatArray:
        """Return the log-likelihood gradient of the active terms, much faster than `compute_sums`."""

        def reduce_blocks(blocks: Iterator[_Block]) -> FloatArray:
            gradient = np.zeros(self.size)
            for block in blocks:
                block.add_products(block.weight * (block.is_bad - block.pd), gradient)
            return gradient[active]

        return np.sum(self._map_blocks(reduce_blocks, beta, active), axis=0)

    def compute_sums(self, beta: FloatArray, active: Array, *, outer_product: bool = False) -> LikelihoodSums:
        """Return the deviance at `beta`, and the gradient and information matrix of the active terms.

        With `outer_product`, the matrix is the outer product of the scores, for a sandwich estimator.
        """
        dense = self._move_active_first(active)

        def reduce_blocks(blocks: Iterator[_Block]) -> LikelihoodSums:
            deviance, gradient, matrix = 0.0, np.zeros(self.size), np.zeros((self.size, self.size))
            dense_matrix, scaled = np.zeros((len(dense), len(dense))), np.empty(0)
            for block in blocks:
                residual = block.is_bad - block.pd
                deviance -= 2 * float(block.weight @ np.log(np.maximum(1 - np.abs(residual), 1e-300)))
                residual *= block.weight
                block.add_products(residual, gradient)
                row_scale = np.abs(residual) if outer_product else np.sqrt(block.weight * block.pd * (1 - block.pd))
                buffer = scaled if scaled.shape == block.values.shape else None
                scaled = np.multiply(block.values, row_scale, out=buffer)
                dense_matrix += scaled @ scaled.T
                if block.sparse:
                    _add_sparse_products(block.sparse, dense, scaled, row_scale, matrix)
            matrix, dense_indices = matrix[np.ix_(active, active)], (np.cumsum(active) - 1)[dense]
            if self._sparse:
                matrix = matrix + matrix.T
                matrix[np.diag_indices_from(matrix)] /= 2
            matrix[np.ix_(dense_indices, dense_indices)] = dense_matrix
            return LikelihoodSums(deviance, gradient[active], matrix)

        return LikelihoodSums._make(map(sum, zip(*self._map_blocks(reduce_blocks, beta, active), strict=True)))

    def _move_active_first(self, active: Array) -> Array:
        """Move the active dense terms to the first rows, so that slicing needs no copy, and return them."""
        is_active = active[self._dense]
        count = is_active.sum()
        for pair in zip(np.flatnonzero(~is_active[:count]), count + np.flatnonzero(is_active[count:]), strict=True):
            for rows in (self._values, self._dense):
                rows[list(pair)] = rows[list(pair[::-1])]
        return self._dense[:count]

    def _map_blocks[T](
        self, reduce_blocks: Callable[[Iterator[_Block]], T], beta: FloatArray, active: Array
    ) -> list[T]:
        """Return the result of `reduce_blocks` on each thread's blocks."""
        dense = self._move_active_first(active)
        sparse = [(terms, codes) for terms, codes in self._sparse if active[terms].any()]
        max_term_count = max((len(terms) for terms, _ in sparse), default=0)
        block_rows = max(BLOCK_VALUES // (len(dense) + 4), 1024, max_term_count**2 // 4)

        def build_block(start: int) -> _Block:
            rows = slice(start, start + block_rows)
            values, block_codes = self._values[: len(dense), rows], [(terms, codes[rows]) for terms, codes in sparse]
            log_odds = beta[dense] @ values
            for terms, codes in block_codes:
                log_odds += np.append(0.0, beta[terms])[codes]
            return _Block(dense, values, block_codes, self.is_bad[rows], self.weight[rows], sigmoid(log_odds))

        starts = range(0, len(self.is_bad), block_rows)
        thread_count = max(min(THREAD_COUNT, len(starts) // 2), 1)
        partitions = [map(build_block, starts[thread::thread_count]) for thread in range(thread_count)]
        with ThreadPoolExecutor(thread_count) as executor:
            return list(executor.map(reduce_blocks, partitions)) if thread_count > 1 else [reduce_blocks(partitions[0])]


def _add_sparse_products(
    sparse: list[tuple[Array, Array]], dense: Array, scaled: FloatArray, row_scale: FloatArray, matrix: FloatArray
) -> None:
    """Add one block's products that involve a sparse predictor, on one side of the diagonal only."""
    curvature, weighted = row_scale * row_scale, scaled * row_scale
    for terms, codes in sparse:
        size = len(terms) + 1
        matrix[terms, terms] += np.bincount(codes, curvature, size)[1:]
        matrix[np.ix_(dense, terms)] += [np.bincount(codes, row, size)[1:] for row in weighted]
    for (terms, codes), (other_terms, other_codes) in combinations(sparse, 2):
        shape = (len(terms) + 1, len(other_terms) + 1)
        cells = np.bincount(codes * shape[1] + other_codes, curvature, shape[0] * shape[1])
        matrix[terms[0] : terms[-1] + 1, other_terms[0] : other_terms[-1] + 1] += cells.reshape(shape)[1:, 1:]
