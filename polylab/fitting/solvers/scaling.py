"""Choosing the basis that keeps a problem well conditioned, which is checked and not assumed."""

from typing import Any

import numpy as np

from polylab._utils.arrays import (
    MAX_DOT_SIZE,
    Array,
    Indices,
    apply_scale,
    choose_array_scale,
    split_into_blocks,
)
from polylab._utils.validation import Points
from polylab.fitting.polynomial.newton import NewtonBasis, select_leja_nodes
from polylab.fitting.polynomial.product import convert_to_product
from polylab.fitting.solvers.multivariate_scaling import scale_multivariate_problem
from polylab.fitting.solvers.problem import MAX_CONDITION, SAMPLE_SIZE, FitOptions, ScaledProblem

MAX_SAMPLE_CONDITION = 1e7  # above it, the sample has missed rows that matter
ALL_ROWS = slice(None)


def scale_problem(points: Points, options: FitOptions) -> ScaledProblem:
    """The problem of exactly `options.degree`, or an error that names a degree that works."""
    if points.names:
        return scale_multivariate_problem(points, options)
    problem, last_node = scale_to_supported_degree(points, options)
    if len(problem.moments) + problem.first_term > options.degree:
        return problem
    nodes, scales, x_scale = convert_to_product(problem.basis).factors[0]
    degree, intercept, supported = options.degree, options.intercept, len(nodes)
    distinct_count = len(np.unique(points.x if intercept else points.x[points.x != 0]))
    if distinct_count > len(problem.moments):
        raise ValueError(
            f"These x are spread too unevenly to fit degree {degree} reliably. "
            f"Use degree {supported} or lower, or transform x, for example with a logarithm."
        )
    if distinct_count == 0:
        raise ValueError("Every x is 0, which says nothing about a curve through the origin.")
    if not options.ridge:
        raise ValueError(
            f"Degree {degree} needs {degree + intercept} distinct "
            f"{'' if intercept else 'non-zero '}x, and the data have {distinct_count}: "
            f"they support degree {supported} at most. "
            "Lower the degree, add data, or use fit with ridge above 0."
        )
    # The penalty determines the further terms. Their nodes repeat, so they are 0 on the data.
    nodes, scales = [*nodes, last_node] * degree, scales + [1.0] * degree
    problem.set_basis(NewtonBasis(nodes[:degree], scales[:degree], x_scale))
    return problem


def scale_to_supported_degree(points: Points, options: FitOptions) -> tuple[ScaledProblem, float]:
    """The problem of the highest degree that x supports, up to `options.degree`.

    The second result is the node that one more degree would add.
    """
    x, degree, problem = points.x, options.degree, ScaledProblem(points, options)
    is_one_block = (
        len(x) <= 2 * SAMPLE_SIZE or len(split_into_blocks(len(x), degree + 4, MAX_DOT_SIZE)) == 1
    )
    sample = points if is_one_block else points.take(_sample_rows(x))
    x_scale = choose_array_scale(sample.x)
    last_node = _set_leja_basis(problem, sample, degree, x_scale)
    if sample is not points and (
        problem.basis.size <= degree or problem.condition > MAX_SAMPLE_CONDITION
    ):
        last_node = _set_leja_basis(problem, _find_candidates(problem, x_scale), degree, x_scale)
    while (
        problem.condition > MAX_CONDITION
        and (degree := problem.basis.size - 2) >= problem.first_term
    ):
        last_node = _set_leja_basis(problem, _find_candidates(problem, x_scale), degree, x_scale)
    return problem, last_node


def _sample_rows(x: Array) -> Indices:
    """Evenly spaced rows, and rows from the tails of x, where the basis functions peak."""
    count = len(x)
    width = count // min(count // 200, SAMPLE_SIZE // 4)
    runs, starts = (
        x[: count - count % width].reshape(-1, width),
        np.arange(0, count - width + 1, width),
    )
    ends = 2 ** np.arange(count.bit_length() - 1) - 1  # the tails, if x is sorted
    rest = x[-width:]  # which covers the rows that fill no run
    last = [count - width + int(rest.argmin()), count - width + int(rest.argmax())]
    spaced = np.arange(0, count, count // SAMPLE_SIZE)
    extremes: list[Any] = [starts + runs.argmin(axis=1), starts + runs.argmax(axis=1), last]
    return np.concatenate([spaced, *extremes, ends, count - 1 - ends])


def _set_leja_basis(
    problem: ScaledProblem, candidates: Points, degree: int, x_scale: float
) -> float:
    """Choose the nodes among the candidates, and return the first node that is not used."""
    block = None
    if candidates is problem.points:  # then choosing the nodes builds the design matrix too
        block = np.empty((degree + 2, len(candidates.x)))
        problem.start_block(block, ALL_ROWS)
    nodes, scales = _select_nodes(problem, candidates, degree, x_scale, block)
    last_node = nodes.pop()
    block = block[problem.first_term :] if block is not None and len(nodes) == degree else None
    problem.set_basis(NewtonBasis(nodes, scales, x_scale), block)
    return last_node


def _find_candidates(problem: ScaledProblem, x_scale: float) -> Points:
    """The rows at the nodes of each block, which between them miss no rare or extreme x."""
    points, indices = problem.points, []
    for rows in split_into_blocks(len(points.x), 4):
        block = points.take(rows)
        for node in _select_nodes(problem, block, problem.options.degree, x_scale)[0]:
            # Of the rows at this x, the one with the least sigma.
            is_other = apply_scale(block.x, x_scale) != node
            ranks = is_other if block.sigma is None else np.where(is_other, np.inf, block.sigma)
            indices.append(rows.start + int(ranks.argmin()))
    return points.take(indices)


def _select_nodes(
    problem: ScaledProblem, points: Points, degree: int, x_scale: float, out: Array | None = None
) -> tuple[list[float], list[float]]:
    x, weights = points.x if x_scale == 1 else points.x * x_scale, None
    if points.sigma is not None:
        weights = problem.min_sigma / points.sigma if out is None else out[0]
    first_node = 0.0  # which makes every later product pass through the origin
    if not problem.first_term:
        first_node = x.item(abs(x).argmin() if weights is None else weights.argmax())
    return select_leja_nodes(x, weights, degree, first_node, out)
