"""The search for a degree: how far it goes, and which rows it trusts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polylab._utils.arrays import Array, Indices
from polylab._utils.validation import MAX_DEGREE, Points
from polylab.fitting.model_selection.cross_validation import MAX_OUTLIERS, Errors, cross_validate
from polylab.fitting.model_selection.degree_rule import (
    estimate_noise_variance,
    measure_worst_row,
    select_degree,
)
from polylab.fitting.model_selection.folds import Folds
from polylab.fitting.polynomial.product import count_terms
from polylab.fitting.solvers.multivariate_scaling import MAX_TERMS
from polylab.fitting.solvers.problem import FitOptions
from polylab.fitting.solvers.scaling import scale_problem

SEARCH_DEGREES = (10, 20, 40, 70, MAX_DEGREE)  # the highest degree of each round
SEARCH_TERM_COUNTS = (70, 300, MAX_TERMS)  # for several predictors, the most terms in each round
SUSPECT_SDS, OUTLIER_SDS = 2, 6  # a row's held-out error, in standard deviations of the others'


class Choice(NamedTuple):
    degrees: Indices  # `errors` stops short at the first that a training fold cannot support
    errors: Errors
    best: int
    paired_se: Array
    set_aside: tuple[int, ...] = ()  # rows that would have changed `best`


def choose_degree(
    points: Points,
    folds: Folds,
    degrees: Indices | None,
    options: FitOptions,
    test: Points | None,
    max_outliers: int = MAX_OUTLIERS,
) -> Choice:
    """Choose among `degrees`, or among as many as the data call for."""
    ranges = _iterate_ranges(points, options) if degrees is None else iter([degrees])
    choice = _evaluate(points, folds, next(ranges), options, test)
    distance = measure_worst_row(choice.errors, points) if max_outliers and not folds.forward else 0
    if distance > SUSPECT_SDS and np.diff(folds.edges).max() < len(points.y) - 1:
        # A gross outlier, above all at an end of the range, would decide the choice by itself.
        share, position = choice.errors.worst_rows[0]
        row = int(folds.order[position])
        others = points.drop(row, row + 1)
        inner = choose_degree(others, folds.drop_row(row), degrees, options, None, max_outliers - 1)
        # Among few rows it spoils the others' errors too, so compare with the errors without it.
        is_far = share * len(points.y) > OUTLIER_SDS**2 * inner.errors.cv_mse.min()
        if distance > OUTLIER_SDS or is_far:
            if len(inner.degrees) > len(choice.degrees):
                choice = _evaluate(points, folds, inner.degrees, options, test)
            if inner.best == choice.best or inner.best > choice.degrees[len(choice.paired_se) - 1]:
                return choice
            set_aside = row, *(other + (other >= row) for other in inner.set_aside)
            return choice._replace(best=inner.best, set_aside=set_aside)
    return _widen(choice, ranges, points, folds, options, test)


def _widen(
    choice: Choice,
    ranges: Iterator[Indices],
    points: Points,
    folds: Folds,
    options: FitOptions,
    test: Points | None,
) -> Choice:
    latest, row_count, noise = choice, len(points.y), None
    for wider in ranges:
        top, cv_mse = int(latest.degrees[-1]), latest.errors.cv_mse
        if (
            len(cv_mse) < len(latest.degrees)
            or 2 * _count_free_terms(points, top, options) >= row_count
        ):
            break
        noise = noise or (math.inf if folds.forward else estimate_noise_variance(points))
        # An odd or even function gains nothing from every other degree, so the top two both count.
        is_at_top = latest.best >= top - 1
        has_structure_left = cv_mse.min() > noise * (1.1 + 4 / math.sqrt(row_count))
        if not (is_at_top or has_structure_left):
            break
        latest = _evaluate(points, folds, wider, options, test)
        # Structure that no polynomial can follow, such as many seasons, is no reason to go higher.
        halves_excess = latest.errors.cv_mse.min() <= (choice.errors.cv_mse.min() + noise) / 2
        if latest.best >= choice.best and halves_excess:
            choice = latest
    return choice


def _evaluate(
    points: Points, folds: Folds, degrees: Indices, options: FitOptions, test: Points | None
) -> Choice:
    errors = cross_validate(points, folds, degrees, options, test)
    count = len(errors.cv_mse)
    if count == 0 or (points.names and degrees[:count].tolist() == [0] and len(degrees) > 1):
        scale_problem(points, options._replace(degree=int(degrees[count])))  # it may name the cause
    if count == 0:
        raise ValueError(
            f"With a fold held out, the data support degree {degrees[0] - 1} at most, or less. "
            "Compare lower degrees, or add data."
        )
    term_counts = [
        _count_free_terms(points, degree, options) for degree in degrees[:count].tolist()
    ]
    index, paired_se = select_degree(errors, term_counts, points)
    return Choice(degrees, errors, int(degrees[index]), paired_se)


def _iterate_ranges(points: Points, options: FitOptions) -> Iterator[Indices]:
    tops = list(SEARCH_DEGREES)
    if points.names:
        counts = [_count_free_terms(points, degree, options) for degree in range(1, 21)]
        tops = [max(sum(count <= limit for count in counts), 1) for limit in SEARCH_TERM_COUNTS]
        tops = sorted({min(tops[0], SEARCH_DEGREES[0]), *tops[1:]})
    return (np.arange(not options.intercept, top + 1) for top in tops)


def _count_free_terms(points: Points, degree: int, options: FitOptions) -> int:
    count = count_terms(len(points.names) or 1, degree, options.interactions)
    return count - (not options.intercept)
