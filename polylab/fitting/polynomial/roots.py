"""Every x in an interval where a polynomial takes a given value.

The eigenvalues of the companion matrix say where to look. Only a change of sign, or a value within
the tolerance, counts as a root, so rounding in the eigenvalues cannot invent one.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
lazy from scipy.optimize import brentq

from polylab.fitting.polynomial.newton import NewtonBasis


def find_roots(
    basis: NewtonBasis, theta: list[float], low: float, high: float, tolerance: float
) -> list[float] | None:
    """The x from `low` to `high`, rising, where Σ θₖNₖ crosses 0 or comes within `tolerance`.

    The limits may be infinite. The result is None if the polynomial is 0 everywhere.
    """
    evaluate = basis.compile_series(theta)
    candidates = _estimate_roots(basis, theta)
    if not (math.isfinite(low) and math.isfinite(high)):
        known = [*candidates, *(node / basis.x_scale for node in basis.nodes), low, high]
        reach = 2 * max(abs(x) for x in [*known, 1.0] if math.isfinite(x))
        low, high = max(low, -reach), min(high, reach)
    points = [low]
    for candidate in [*(x for x in candidates if low < x < high), high]:
        points += points[-1] / 2 + candidate / 2, candidate
    signs = [
        (value > tolerance) - (value < -tolerance) for value in _evaluate_points(evaluate, points)
    ]
    if not any(signs) and low < high:
        return None

    roots, zeros = [], []
    for index, (x, sign) in enumerate(zip(points, signs)):
        if sign == 0:
            zeros.append(x)
        elif zeros:
            roots.append(_merge_zeros(zeros, candidates))
            zeros = []
        elif index and sign != signs[index - 1]:
            roots.append(refine_root(evaluate, points[index - 1], x))
    return [*roots, _merge_zeros(zeros, candidates)] if zeros else roots


def refine_root(function: Callable[[float], float], a: float, b: float) -> float:
    """The root between a and b, where the function has opposite signs."""
    return float(brentq(function, a, b, xtol=abs(b - a) * 1e-20 + 5e-324, maxiter=999))


def _evaluate_points(function: Callable[[Any], Any], points: list[float]) -> Iterable[float]:
    """On few points, Python's floats are faster than an array."""
    if len(points) < 40:
        return map(function, points)
    with np.errstate(all="ignore"):
        return function(np.array(points)).tolist()


def _estimate_roots(basis: NewtonBasis, theta: list[float]) -> list[float]:
    """The real parts of all roots, rising."""
    nodes, scales, x_scale = basis
    # The eigenvalues are accurate only if each Nₖ is divided by its peak, which is at its own node.
    peaks = [
        abs(math.prod([(node - earlier) * scale for earlier, scale in zip(nodes[:k], scales)]))
        or 1.0
        for k, node in enumerate(nodes)
    ]
    for degree in range(len(nodes), 0, -1):
        # x · Nₖ = nodes[k] · Nₖ + Nₖ₊₁ / scales[k], and at a root the last N is a sum of the rest.
        divisor = -theta[degree] * scales[degree - 1] * peaks[degree - 1]
        last_row = [theta[k] * peaks[k] / divisor for k in range(degree)] if divisor else [math.inf]
        if math.isfinite(sum(last_row)):
            break
    else:
        return []
    companion = np.zeros((degree, degree))
    companion[-1] = last_row
    for k in range(degree):
        companion[k, k] += nodes[k] - nodes[0]
        if k:
            companion[k - 1, k] = peaks[k] / peaks[k - 1] / scales[k - 1]
    eigenvalues = np.linalg.eigvals(companion).real.tolist()
    return sorted({(nodes[0] + eigenvalue) / x_scale for eigenvalue in eigenvalues})


def _merge_zeros(zeros: list[float], candidates: list[float]) -> float:
    """Neighbouring points that are all within the tolerance are one root, split by rounding."""
    if len(zeros) > 1:
        zeros = [x for x in zeros if x in candidates] or zeros
    return zeros[0] / 2 + zeros[-1] / 2
