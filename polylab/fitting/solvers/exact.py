"""Least squares in integers and fractions, with no rounding."""

import math
import operator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylab._utils.arrays import Array, find_max_abs
from polylab._utils.progress_bar import track_progress
from polylab._utils.validation import Points
from polylab.fitting.polynomial.newton import NewtonBasis
from polylab.fitting.solvers.elimination import solve_by_elimination
from polylab.fitting.solvers.problem import ScaledProblem, Solution
from polylab.fitting.solvers.ridge import build_penalty_matrix

MAX_DEGREE = 50
MAX_CELLS = 10**8  # rows × (degree + 1)²
MAX_BITS = 500_000  # the length of the longest integer, which is about degree² × bits in x
BLOCK_SIZE = 2000


def _check_size(points: Points, degree: int, ridge: float) -> None:
    """Refuse, before any of the work, a fit that would run for much more than ten minutes."""
    row_count = len(points.x)
    if degree > MAX_DEGREE:
        limit = f"goes up to degree {MAX_DEGREE}"
    elif row_count * (degree + 1) ** 2 > MAX_CELLS:
        limit = f"of degree {degree} takes at most {MAX_CELLS // (degree + 1) ** 2:,} rows"
    elif (degree + 1) ** 2 * _count_bits(points.x) * (3 if ridge else 1) > MAX_BITS:
        limit = f"of degree {degree} on these x needs numbers of over {MAX_BITS:,} bits"
    else:
        return
    raise ValueError(f'An exact fit {limit}. Lower the degree, or use method="auto".')


def solve_exact(problem: ScaledProblem) -> Solution:
    """The result is exact for the floats given, and for 1/σ rounded to a float."""
    points, degree, ridge = problem.points, problem.options.degree, problem.options.ridge
    _check_size(points, degree, ridge)
    x_sums, y_sums = _compute_power_sums(points, degree)
    powers = range(problem.first_term, degree + 1)
    system = np.array([[x_sums[j + k] for k in powers] + [y_sums[j]] for j in powers])
    if ridge:
        count, total, squares = _compute_power_sums(points._replace(sigma=None), 1)[0]
        variance = squares / count - (total / count) ** 2 or 1
        penalty = build_penalty_matrix(
            NewtonBasis.from_powers(degree), total / count, variance, Fraction
        )
        system[:, :-1] += Fraction(ridge) * penalty[powers.start :, powers.start :]
    # Counting x in its smallest step keeps the integers as short as they can be.
    step = Fraction(2) ** _find_lowest_bit(points.x)
    units = np.array([step**j for j in powers])
    system = system / units[:, None] / np.append(units, 1)
    multiple = math.lcm(*(entry.denominator for entry in system[:, :-1].flat))
    y_multiple = math.lcm(*((entry * multiple).denominator for entry in system[:, -1]))
    system[:, -1] *= y_multiple
    integers = [[int(entry * multiple) for entry in row] for row in system]
    solution, determinants = solve_by_elimination(integers, operator.floordiv, "Exact fit, solving")
    coef = [Fraction(v, determinants[-1] * y_multiple) / unit for v, unit in zip(solution, units)]
    return problem.build_solution([Fraction(0)] * powers.start + coef)


def _compute_power_sums(points: Points, degree: int) -> tuple[list[Fraction], list[Fraction]]:
    """The weighted sums of xʲ up to j = 2 · degree, and of xʲy up to j = degree."""
    x_sums, y_sums = [Fraction(0)] * (2 * degree + 1), [Fraction(0)] * (degree + 1)
    min_sigma = 1.0 if points.sigma is None else float(points.sigma.min())
    shift = Fraction(2) ** math.frexp(min_sigma)[1] / 2  # keeps 1/σ from overflowing
    for start in track_progress(range(0, len(points.x), BLOCK_SIZE), "Exact fit, summing"):
        block = points.take(slice(start, start + BLOCK_SIZE))
        (x, x_step), (y, y_step) = _convert_to_integers(block.x), _convert_to_integers(block.y)
        sigma = np.ones(len(x)) if block.sigma is None else block.sigma
        root, root_step = _convert_to_integers(float(shift) / sigma)
        term, step = root * root, (root_step / shift) ** 2
        for j in range(2 * degree + 1):
            x_sums[j] += term.sum() * step
            if j <= degree:
                y_sums[j] += term.dot(y) * step * y_step
            term, step = term * x, step * x_step
    return x_sums, y_sums


def _convert_to_integers(values: Array) -> tuple[NDArray[Any], Fraction]:
    """Every float is an integer of steps, for a step that is a small enough power of two."""
    ratios = [value.as_integer_ratio() for value in values.tolist()]
    multiple = max(denominator for _, denominator in ratios)
    integers = [numerator * (multiple // denominator) for numerator, denominator in ratios]
    return np.array(integers, dtype=object), Fraction(1, multiple)


def _find_lowest_bit(values: Array) -> int:
    mantissas, exponents = np.frexp(values[values != 0])
    integers = (mantissas * 2.0**53).astype(np.int64)
    lowest = exponents - 54 + np.frexp(integers & -integers)[1]
    return int(lowest.min()) if len(lowest) else 0


def _count_bits(values: Array) -> int:
    return math.frexp(find_max_abs(values))[1] - _find_lowest_bit(values)
