"""Choosing the basis for several predictors, and naming the terms that the data cannot separate."""

import math

import numpy as np

from polylab._utils.arrays import Array, find_extremes, find_max_abs
from polylab._utils.validation import Points
from polylab.fitting.polynomial.newton import NewtonBasis, select_leja_nodes
from polylab.fitting.polynomial.product import ProductBasis, count_terms, format_term
from polylab.fitting.solvers.problem import SAMPLE_SIZE, FitOptions, ScaledProblem

MAX_TERMS = 1000
MAX_QR_CONDITION = 1e11  # of the design matrix; beyond it, fitted values keep under six digits


class UndeterminedError(ValueError):
    """The data do not determine every coefficient. They do up to `supported_degree`."""

    supported_degree: int


class TooFewRowsError(UndeterminedError):
    """There are more terms than rows."""


def scale_multivariate_problem(points: Points, options: FitOptions) -> ScaledProblem:
    _check_term_count(points, options)
    problem = ScaledProblem(points, options)
    factors = [_choose_factor(column, options) for column in points.x.T]
    basis = ProductBasis(factors, options.interactions)
    problem.set_basis(basis)
    if problem.needs_qr and not options.ridge:
        _check_independent(problem, basis)
        _check_condition(problem, basis)
    return problem


def _choose_factor(x: Array, options: FitOptions) -> NewtonBasis:
    """A Newton basis for one predictor, scaled so that its products with others stay near 1."""
    low, high = find_extremes(x)
    half_range = high / 2 - low / 2 if options.intercept else 0.0
    x_scale = math.ldexp(1.0, min(-math.frexp(half_range or max(-low, high))[1], 1000))
    sample = np.append(x[:: max(len(x) // SAMPLE_SIZE, 1)], (low, high)) * x_scale
    first_node = float(np.sort(sample)[len(sample) // 2]) if options.intercept else 0.0
    nodes, scales = select_leja_nodes(sample, None, options.degree, first_node)
    if len(scales) < options.degree:  # the sample may have missed a rare value
        nodes, scales = select_leja_nodes(x * x_scale, None, options.degree, first_node)
    # Past the last distinct value the products are 0 on the data, which the caller reports.
    nodes, scales = nodes * options.degree, scales + [1.0] * options.degree
    return NewtonBasis(nodes[: options.degree], scales[: options.degree], x_scale)


def _check_term_count(points: Points, options: FitOptions) -> None:
    row_count, predictor_count = points.x.shape
    limit = MAX_TERMS if options.ridge else min(MAX_TERMS, row_count)
    counts = [
        count_terms(predictor_count, degree, options.interactions) - (not options.intercept)
        for degree in range(options.degree + 1)
    ]
    if counts[-1] > limit:
        supported = sum(count <= limit for count in counts) - 1
        cause = f"the limit is {MAX_TERMS:,}"
        if counts[-1] <= MAX_TERMS:
            cause = f"the data have only {row_count:,} row{'s' * (row_count > 1)}"
        error = (TooFewRowsError if counts[-1] <= MAX_TERMS else UndeterminedError)(
            f"Degree {options.degree} in {predictor_count} predictors has {counts[-1]:,} terms, "
            f"and {cause}. Use degree {supported} or lower, fewer predictors"
            + ", interactions=False" * options.interactions
            + ", or ridge above 0" * (counts[-1] <= MAX_TERMS)
            + "."
        )
        error.supported_degree = supported
        raise error


def _check_independent(problem: ScaledProblem, basis: ProductBasis) -> None:
    """Refuse a term that, to the precision of the data, is a combination of earlier ones."""
    x, names = problem.points.x, problem.points.names
    terms, R = list(basis.terms)[problem.first_term :], problem.triangle[:, :-1]
    # A column that is far from 0 is known to fewer digits of its spread.
    distances = [find_max_abs(column) * f.x_scale for column, f in zip(x.T, basis.factors)]
    tolerance = min(max(1e-11, 1e-15 * max(distances)), 1e-6)
    for index, (term, norm) in enumerate(zip(terms, problem.norms)):
        if abs(R[index, index]) > tolerance * norm:
            continue
        shares = abs(np.linalg.solve(R[:index, :index], R[:index, index])) * problem.norms[:index]
        others = [terms[other] for other in np.flatnonzero(shares > 1e-4 * norm) if terms[other]]
        name = format_term(term, names)
        if others and norm:
            listed = ", ".join(repr(format_term(other, names)) for other in others[:8])
            cause = f"{name!r} is collinear with {listed}{' and more' * (len(others) > 8)}"
        else:
            axis = min(term, key=lambda axis: len(np.unique(x[:, axis])))
            count = len(np.unique(x[:, axis]))
            cause = f"{name!r} is collinear with lower terms, as {names[axis]!r} takes "
            cause += f"{count} distinct value{'s' * (count > 1)}"
        lower = f", use degree {len(term) - 1}" if len(term) > 1 else ""
        error = UndeterminedError(
            f"The data cannot separate the terms: {cause}. "
            f"Leave out a predictor{lower}, or use ridge above 0."
        )
        error.supported_degree = len(term) - 1
        raise error


def _check_condition(problem: ScaledProblem, basis: ProductBasis) -> None:
    """Refuse terms that are nearly dependent as a group, though no single one shows it in R."""
    # Row k of the whitener combines the first k + 1 terms into a unit vector, cancelling this much.
    is_unreliable = abs(problem.whitener) @ problem.norms > MAX_QR_CONDITION
    if is_unreliable.any():
        supported = len(list(basis.terms)[problem.first_term + is_unreliable.argmax()]) - 1
        remedy = "allow an intercept" if problem.first_term else "leave out a predictor"
        error = UndeterminedError(
            f"The terms of degree {supported + 1} are too nearly collinear to fit reliably. "
            f"Use degree {supported} or lower, or {remedy}."
        )
        error.supported_degree = supported
        raise error
