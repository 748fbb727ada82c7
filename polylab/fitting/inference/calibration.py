"""Reading x from a curve: where it takes a given y, and where it turns.

Both intervals invert a band (Fieller's method). They hold every x around the solution at which the
band still contains the target, so they are asymmetric where the curve bends, and may not close.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates
from polylab.fitting.inference.covariance import Covariance
from polylab.fitting.inference.estimate import Estimate
from polylab.fitting.polynomial.product import build_derivative_matrix, convert_to_product
from polylab.fitting.polynomial.roots import find_roots, refine_root
from polylab.fitting.polynomial.series import Series

SEARCH_RANGE = 1e6  # in widths of the data: an interval that is still open there counts as infinite
MAX_DAYS = 1e8  # the range of a datetime64 in microseconds


@dataclass
class Band:
    """A polynomial in one x, with its covariance, on the range of its data."""

    series: Series
    covariance: Covariance
    x_range: tuple[float, float]
    tolerance: float  # the rounding error of a value
    dates: bool

    @cached_property
    def slope(self) -> Band:
        matrix = build_derivative_matrix(self.series.basis, 0)
        width = self.x_range[1] - self.x_range[0] or 1.0
        series, covariance = self.series.transform(matrix), self.covariance.transform(matrix)
        return Band(series, covariance, self.x_range, self.tolerance / width, self.dates)

    @cached_property
    def turning_points(self) -> list[float]:
        """Every real x at which the slope changes sign."""
        slope, (low, high) = self.slope, self.x_range
        roots = solve_series(slope.series, 0.0, -math.inf, math.inf, slope.tolerance) or []
        edges = [min([low, *roots]) - (high - low), *roots, max([high, *roots]) + (high - low)]
        with np.errstate(all="ignore"):
            signs = np.sign(
                slope.series.evaluate(np.array([a / 2 + b / 2 for a, b in pairwise(edges)]))
            )
        return [root for root, (left, right) in zip(roots, pairwise(signs)) if left != right]


def solve_series(
    series: Series, target: float, low: float, high: float, tolerance: float
) -> list[float] | None:
    """The x from `low` to `high` at which a series in one x equals `target`; None for every x."""
    (basis,) = convert_to_product(series.basis).factors
    return find_roots(basis, series.compute_theta(target), low, high, tolerance * series.y_scale)


def estimate_extrema(band: Band, level: float) -> list[Estimate]:
    (low, high), slope = band.x_range, band.slope
    critical_value = band.covariance.compute_critical_value(level)
    roots = [root for root in band.turning_points if low <= root <= high]
    return [_estimate_root(slope, root, 0.0, 0.0, critical_value) for root in roots]


def estimate_x(
    band: Band, roots: list[float], y: float, noise: float, level: float
) -> list[Estimate]:
    """Estimates for those of the real `roots` that the data make plausible."""
    (low, high), critical_value = band.x_range, band.covariance.compute_critical_value(level)
    # Beyond the data, a root past a further turning point is an artefact of the polynomial.
    turning_points = band.turning_points
    first = max((x for x in turning_points if x < low), default=-math.inf)
    last = min((x for x in turning_points if x > high), default=math.inf)
    roots = [root for root in roots if first <= root <= last] or roots
    estimates = [_estimate_root(band, root, y, noise, critical_value) for root in roots]
    if not any(low <= root <= high for root in roots):
        # The curve may turn just short of y, which is then still inside the band.
        turns = [x for x in turning_points if low <= x <= high]
        near = [_estimate_root(band, x, y, noise, critical_value) for x in turns]
        if near := [replace(e, stderr=math.inf) for e in near if e.low != e.high]:
            return near
    if all(estimate.extrapolated for estimate in estimates):
        return estimates
    low, high = (_convert_x(end, band.dates) for end in band.x_range)
    return [
        estimate
        for estimate in estimates
        if (estimate.low == -math.inf or estimate.low <= high)
        and (estimate.high == math.inf or estimate.high >= low)
    ]


@np.errstate(all="ignore")  # far from the data, high powers overflow
def _estimate_root(
    band: Band, root: float, target: float, noise: float, critical_value: float
) -> Estimate:
    def compute_excess(x: Array) -> Array:
        """How far the target is outside the band."""
        half_width = critical_value * np.hypot(band.covariance.compute_errors(x), noise)
        return abs(band.series.evaluate(x, subtract=np.full(len(x), target))) - half_width

    (low, high), at_root = band.x_range, np.array([root])
    error = np.hypot(band.covariance.compute_errors(at_root), noise)
    stderr = (error / abs(band.slope.series.evaluate(at_root))).item()
    ends = [root, root]
    if compute_excess(at_root) < 0:  # otherwise the noise is below the rounding error
        # Step outwards, through each turning point, where the curve is most likely to leave.
        width = max(high - root, root - low) or abs(high) or 1.0
        nearest = max(min(stderr / 8, width / 100), 1e-16 * width)
        steps = np.geomspace(nearest, SEARCH_RANGE * width, 600)
        turns = np.array(band.turning_points) - root
        for side, sign in enumerate((-1, 1)):
            x = root + sign * np.sort(np.concatenate([[0], steps, abs(turns[sign * turns > 0])]))
            excess = compute_excess(x)
            outside = np.flatnonzero((excess > 0) & np.isfinite(excess))
            ends[side] = sign * math.inf
            if len(outside):
                a, b = x[outside[0] - 1], x[outside[0]]
                ends[side] = refine_root(lambda x: compute_excess(np.array([x])).item(), a, b)
    value, lower, upper = (_convert_x(x, band.dates) for x in (root, *ends))
    margin = 1e-12 * (high - low) + 4 * math.ulp(root)  # rounding in a root at an end of the range
    return Estimate(value, stderr, lower, upper, not low - margin <= root <= high + margin)


def _convert_x(x: float, dates: bool) -> Any:
    if not dates:
        return x
    return convert_to_dates(np.array(x))[()] if abs(x) < MAX_DAYS else math.copysign(math.inf, x)
