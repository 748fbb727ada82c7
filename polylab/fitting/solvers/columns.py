"""Many columns of y at once: the Gram matrix depends on x alone, so they all share it."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylab._utils.arrays import CACHE_SIZE, MAX_UNSCALED, MIN_UNSCALED, Array, find_extremes
from polylab.fitting.polynomial.product import convert_to_product
from polylab.fitting.polynomial.series import Series
from polylab.fitting.solvers.gram import refine_solution
from polylab.fitting.solvers.problem import ScaledProblem


@np.errstate(all="ignore")  # a column with NaN or extreme values spoils only its own result
def solve_columns(problem: ScaledProblem, table: Array) -> tuple[Series, NDArray[np.bool_]]:
    """A series whose θ and offset have an entry for each column, and which columns it solves."""
    (basis,) = convert_to_product(problem.basis).factors
    low, high = np.minmax(table, axis=0)
    offsets = np.minimum(np.maximum(low, 0), high) * problem.options.intercept
    sizes = np.maximum(high - offsets, offsets - low)
    solved = (sizes == 0) | ((sizes > MIN_UNSCALED) & (sizes < MAX_UNSCALED))
    solved &= basis.is_unscaled()

    # Where enough whole columns fit the cache, finish each such group before starting the next.
    width = CACHE_SIZE // len(table) // 8 * 8
    width = width if width >= 32 else table.shape[1]
    leading, trailing = np.zeros((2, basis.size, table.shape[1]))
    for start in range(0, table.shape[1], width):
        columns = slice(start, start + width)
        entries = slice(problem.first_term, None), columns
        parts = _solve_group(problem, table[:, columns], offsets[columns], sizes[columns])
        leading[entries], trailing[entries] = parts
    return Series(basis, leading, trailing, offsets), solved


def _solve_group(
    problem: ScaledProblem, table: Array, offsets: Array, sizes: Array
) -> tuple[Array, Array]:
    sigma, height = problem.points.sigma, max(CACHE_SIZE // len(offsets), 16)

    def iterate_tiles() -> Iterator[tuple[Array, Array]]:
        start = 0
        for block in problem.get_blocks():
            for top in range(0, block.shape[1], height):
                design = block[:-1, top : top + height]
                rows = slice(start, start := start + design.shape[1])
                targets = table[rows] - offsets if offsets.any() else table[rows]
                if sigma is not None:
                    targets = targets * (problem.min_sigma / sigma[rows, None])
                yield design, targets

    # A single tile is built once, and serves every pass.
    is_single = table.size <= CACHE_SIZE and problem.cached_blocks
    tiles = list(iterate_tiles()) if is_single else []

    def sum_tiles(function: Callable[..., Array], *arguments: Any) -> Any:
        return sum(function(*tile, *arguments) for tile in tiles or iterate_tiles())

    theta = problem.inverse.dot(sum_tiles(np.matmul))
    # The sizes only say where to round, so similar columns can share one, which is faster.
    smallest, largest = find_extremes(sizes)
    y_norm = (largest if largest < 16 * smallest else sizes) * math.sqrt(len(table))
    return refine_solution(problem, theta, problem.inverse.dot, sum_tiles, y_norm)
