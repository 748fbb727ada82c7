"""What every solver takes and returns.

Rows are processed in blocks that fit the cache, so the full design matrix is never built.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.linalg.lapack import dtpqrt

from polylab._utils.arrays import (
    MAX_DOT_SIZE,
    Array,
    allocate_aligned,
    choose_scale,
    compute_row_products,
    find_extremes,
    split_into_blocks,
)
from polylab._utils.parallel import map_blocks
from polylab._utils.validation import Points
from polylab.fitting.polynomial.product import Basis
from polylab.fitting.polynomial.series import Series, convert_powers, round_to_floats
from polylab.fitting.solvers.cholesky import factorise_gram

SAMPLE_SIZE = 500  # rows among which to choose the nodes; all are used if these prove too few
QR_CONDITION = 1e7  # above this condition number, several predictors are solved by QR
MAX_CONDITION = 1e11  # the Gram matrix of one predictor is trusted up to here


class FitOptions(NamedTuple):
    """The validated options of `fit`."""

    degree: int
    intercept: bool = True
    ridge: float = 0.0
    method: str = "auto"
    loss: str = "squared"
    cov_type: str = "nonrobust"
    interactions: bool = True


class Solution(NamedTuple):
    """A solver's result."""

    series: Series
    coef: list[float] | None = None  # from a solver that works in powers; else derived on demand
    error_growth: float = 1.0  # the factor by which rounding errors have been amplified
    at_minimum: bool = True


class ScaledProblem:
    """A least-squares problem with y shifted and scaled, and x in a well-conditioned basis.

    `gram` holds the sums of products of the basis functions, and `moments` their sums against y.
    """

    def __init__(self, points: Points, options: FitOptions) -> None:
        self.points, self.options = points, options
        self.first_term = 0 if options.intercept else 1
        low, high = find_extremes(points.y)
        # Subtract as much of y as all rows share, so that a large offset costs no digits.
        offset = (low if low > 0 else high if high < 0 else 0.0) if options.intercept else 0.0
        self.offset, self.y_scale = offset, choose_scale(max(high - offset, offset - low))
        self.min_sigma = 1.0 if points.sigma is None else find_extremes(points.sigma)[0]

    def set_basis(self, basis: Basis, block: Any = None) -> None:
        """Sum and factorise the Gram matrix. `block` is the only block, if already built."""
        self.basis = basis
        if block is not None:
            self.cached_blocks = [block]
            self._factorise(compute_row_products(block))
            return
        with np.errstate(all="ignore"):  # a poor basis can overflow; the condition then says so
            self.cached_blocks = []
            self._factorise(self._sum_blocks(self._compute_products))

    def _compute_products(self, block: Array) -> Array:
        if block.shape[1] == len(self.points.x):  # the only block serves every later pass
            self.cached_blocks = [block]
        return compute_row_products(block)

    def _factorise(self, sums: Array) -> None:
        self.gram, self.moments = sums[:-1, :-1], sums[-1, :-1]
        self.y_norm = math.sqrt(sums.item(-1))
        try:
            self._lower, self._root = factorise_gram(self.gram)
            self.inverse = self._root.dot(self._root.T)
            # The condition number if every column had norm 1, within a factor of basis.size.
            condition = float(self.inverse.diagonal().dot(self.gram.diagonal()))
        except np.linalg.LinAlgError:
            condition = math.inf
        self.condition = condition if condition < 1e100 else math.inf
        self.needs_qr = self.condition > (QR_CONDITION if self.points.names else MAX_CONDITION)

    def reweight(self, inflation: Array) -> ScaledProblem:
        """The same problem, in the same basis, with each row's sigma multiplied by `inflation`."""
        sigma = inflation if self.points.sigma is None else self.points.sigma * inflation
        problem = ScaledProblem(self.points._replace(sigma=sigma), self.options)
        factor = problem.min_sigma / self.min_sigma
        problem.set_basis(
            self.basis, *(block * (factor / inflation) for block in self.cached_blocks)
        )
        return problem

    @property
    def norms(self) -> Array:
        """The norm of each column of the design matrix."""
        return np.sqrt(self.gram.diagonal())

    @cached_property
    def triangle(self) -> Array:
        """R of the design matrix's QR factorisation, with Qᵀy as a last column."""
        if not self.needs_qr:
            return np.column_stack([self.upper, self.whitener @ self.moments])
        size = len(self.moments) + 1
        triangle = np.zeros((size, size), order="F")
        for block in self.get_blocks():  # LAPACK's QR of a triangle stacked on further rows
            triangle = dtpqrt(0, min(size, 4 + size // 32), triangle, block.T, overwrite_a=True)[0]
        return triangle[:-1]

    @property
    def upper(self) -> Array:
        """R alone, which is also the Cholesky factor: gram = RᵀR."""
        return self.triangle[:, :-1] if self.needs_qr else self._lower.T

    @cached_property
    def whitener(self) -> Array:
        """R⁻ᵀ, which makes the basis orthonormal on the data: gram⁻¹ = whitenerᵀ · whitener."""
        return np.ascontiguousarray((np.linalg.inv(self.upper) if self.needs_qr else self._root).T)

    def get_blocks(self) -> Iterable[Array]:
        """Blocks of the transposed design matrix, with y as the last row, all weighted."""
        return self.cached_blocks or self.build_blocks(0, len(self.points.x))

    def get_tiles(self) -> Iterator[tuple[Array, Array]]:
        """The same blocks, with the design matrix and y apart."""
        return ((block[:-1], block[-1]) for block in self.get_blocks())

    def sum_tiles(self, function: Callable[..., Array], *arguments: Any) -> Array:
        """The sum of `function(design, y, *arguments)` over all tiles."""
        if self.cached_blocks:
            (block,) = self.cached_blocks
            return function(block[:-1], block[-1], *arguments)
        return self._sum_blocks(lambda block: function(block[:-1], block[-1], *arguments))

    def _sum_blocks(self, function: Callable[[Array], Array]) -> Any:
        def sum_group(blocks: list[slice]) -> Any:
            return sum(map(function, self._fill(blocks)))

        return sum(map_blocks(sum_group, len(self.points.x), self.basis.size + 3, MAX_DOT_SIZE))

    def build_blocks(self, start: int, stop: int) -> Iterator[Array]:
        """The blocks for a range of rows. Each overwrites the one before."""
        blocks = split_into_blocks(stop - start, self.basis.size + 3, MAX_DOT_SIZE)
        return self._fill([slice(start + rows.start, start + rows.stop) for rows in blocks])

    def _fill(self, blocks: list[slice]) -> Iterator[Array]:
        x, height = self.points.x, self.basis.size + 1
        buffer = allocate_aligned(height * (blocks[0].stop - blocks[0].start))
        for rows in blocks:
            block = buffer[: height * (rows.stop - rows.start)].reshape(height, -1)
            self.start_block(block, rows)
            self.basis.fill_rows(block, x[rows], weighted=self.points.sigma is not None)
            yield block[self.first_term :]

    def start_block(self, block: Array, rows: slice) -> None:
        """Write the weights into the first row, and the weighted y into the last."""
        target = np.subtract(self.points.y[rows], self.offset, block[-1])
        if self.y_scale != 1:
            target *= self.y_scale
        if self.points.sigma is None:
            block[0].fill(1.0)
        else:
            target *= np.divide(self.min_sigma, self.points.sigma[rows], block[0])

    def build_series(self, leading: Array, trailing: Array) -> Series:
        """The polynomial with θ = leading + trailing for the free terms."""
        if self.first_term:
            leading, trailing = np.concatenate(([0.0], leading)), np.concatenate(([0.0], trailing))
        return Series(self.basis, leading, trailing, self.offset, self.y_scale)

    def build_solution(self, coef: list[Fraction]) -> Solution:
        """The solution with these coefficients of 1, x, x², ..."""
        series = convert_powers(coef, self.basis, self.offset, self.y_scale)
        return Solution(series, round_to_floats(coef))
