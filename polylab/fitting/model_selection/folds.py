"""Assigning rows to the folds of cross-validation."""

import numbers
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from polylab._utils import validation
from polylab._utils.arrays import Indices
from polylab._utils.conversion import get_row_labels
from polylab._utils.validation import Points, Seed

FORWARD_FOLD_COUNT = 5


class Folds(NamedTuple):
    """Fold k holds the rows `order[edges[k] : edges[k + 1]]`."""

    order: Indices
    edges: Indices
    forward: bool = False  # whether each fold is predicted from the earlier rows alone

    def drop_row(self, row: int) -> Folds:
        """The same folds for the data without this row."""
        order, position = self.order[self.order != row], np.flatnonzero(self.order == row)
        edges = np.unique(self.edges - (self.edges > position))
        return Folds(order - (order > row), edges, self.forward)


def check_folds(
    x: Any, y: Any, sigma: Any, weights: Any, folds: Any, rng: Seed, missing: str
) -> tuple[Points, Folds]:
    if folds is not None and not isinstance(folds, str | numbers.Number):
        given = {"y": y, "folds": _encode_labels(folds)}
        points, (codes,) = validation.check_rows(x, given, sigma, weights, missing, True)
        return points, _group_by_code(codes.astype(np.intp))
    points = validation.check_points(x, y, sigma, missing, weights=weights, multivariate=True)
    row_count = len(points.y)
    if row_count < 2:
        raise ValueError("Cross-validation needs at least two rows: one to fit, one to hold out.")
    if folds == "loo":
        return points, Folds(np.arange(row_count), np.arange(row_count + 1))
    if folds == "forward":
        return points, _split_forward(points)
    if isinstance(folds, str):
        raise ValueError(
            f'folds must be a count, "loo", "forward" or a label for each row, not {folds!r}.'
        )
    count = min(validation.check_integer(folds, "folds", 2, 10**12), row_count)
    order = _sort_rows(points)  # so that the folds do not depend on the order of the rows
    validation.check_rng(rng).shuffle(order)
    return points, Folds(order, np.arange(count + 1) * row_count // count)


def _sort_rows(points: Points) -> Indices:
    columns = points.x.reshape(len(points.y), -1).T
    order = columns[0].argsort()
    ordered = columns[0][order]
    repeats = ordered[1:] == ordered[:-1]
    if np.count_nonzero(repeats):  # lexsort is slow, so it sorts only the rows that need it
        is_tied = np.append(repeats, False) | np.append(False, repeats)
        rows = order[is_tied]
        tie_breakers = [points.y] if points.sigma is None else [points.sigma, points.y]
        order[is_tied] = rows[np.lexsort([key[rows] for key in (*tie_breakers, *columns[::-1])])]
    return order


def _split_forward(points: Points) -> Folds:
    """The later half of the distinct x, in consecutive folds. Equal x are never separated."""
    if points.names:
        raise ValueError('folds="forward" needs one predictor to order the rows by. Use labels.')
    order = points.x.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(points.x[order], prepend=-np.inf, append=np.inf))
    distinct_count = len(starts) - 1
    if distinct_count < 4:
        raise ValueError(f'folds="forward" needs 4 distinct x or more, not {distinct_count}.')
    cuts = np.linspace(distinct_count // 2, distinct_count, FORWARD_FOLD_COUNT + 1)
    return Folds(order, starts[np.unique(cuts.round().astype(np.intp))], forward=True)


def _encode_labels(labels: Any) -> Any:
    """A number for each label, NaN for a missing one, with the labels' index if they have one."""
    if np.ndim(labels) != 1:
        raise TypeError('folds must be a count, "loo", "forward" or a label for each row.')
    codes = pd.Series(labels).factorize()[0]
    encoded, index = np.where(codes < 0, np.nan, codes), get_row_labels(labels)
    return encoded if index is None else pd.Series(encoded, index)


def _group_by_code(codes: Indices) -> Folds:
    sizes = np.bincount(codes)
    if np.count_nonzero(sizes) < 2:
        raise ValueError("folds has only one label. Give two or more, so that one can be held out.")
    order = codes.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")
    return Folds(order, np.append(0, sizes[sizes > 0].cumsum()))
