"""QR factorisation, for predictors so correlated that the Gram matrix would lose their digits."""

from polylab.fitting.solvers.gram import refine_solution, solve_gram
from polylab.fitting.solvers.problem import ScaledProblem, Solution


def solve_qr(problem: ScaledProblem) -> Solution:
    whitener = problem.whitener  # R⁻ᵀ, applied twice because (RᵀR)⁻¹ cannot be stored accurately
    theta = problem.triangle[:, -1].dot(whitener)
    parts = refine_solution(
        problem,
        theta,
        lambda sums: whitener.dot(sums).dot(whitener),
        problem.sum_tiles,
        problem.y_norm,
    )
    return Solution(problem.build_series(*parts))


def solve_least_squares(problem: ScaledProblem) -> Solution:
    """By the Gram matrix, which is faster, unless the problem needs QR."""
    return solve_qr(problem) if problem.needs_qr else solve_gram(problem)
