"""Gaussian elimination for integers and decimals of any length."""

from collections.abc import Callable
from typing import Any

from polylab._utils.progress_bar import track_progress


def solve_by_elimination(
    rows: list[list[Any]], divide: Callable[[Any, Any], Any], label: str
) -> tuple[list[Any], list[Any]]:
    """Solve a symmetric positive definite system, given as rows [matrix | right-hand side].

    Returns the solution times the determinant, and the determinants of the leading blocks.
    This is Bareiss's arrangement: with integers, every division is exact.
    """
    size = len(rows)
    pairs = [(k, i) for k in range(size) for i in range(k + 1, size)]
    for k, i in track_progress(pairs, label):
        top, previous = rows[k], rows[k - 1][k - 1] if k else 1
        # By symmetry, only the part of each row from the diagonal on is needed.
        rows[i][i:] = [
            divide(a * top[k] - b * top[i], previous) for a, b in zip(rows[i][i:], top[i:])
        ]
    determinants = [rows[k][k] for k in range(size)]
    solution: list[Any] = []
    for k in reversed(range(size)):
        known = sum(a * value for a, value in zip(rows[k][k + 1 :], solution))
        solution.insert(0, divide(rows[k][-1] * determinants[-1] - known, rows[k][k]))
    return solution, determinants
