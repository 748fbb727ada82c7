"""A fit as text: its equation, its formula, and what a notebook displays."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from polylab._utils import validation
from polylab._utils.arrays import compute_median_size
from polylab._utils.dates import convert_to_dates
from polylab._utils.formatting import format_count, format_r_squared, make_printable, typeset
from polylab.fitting.polynomial import formatting
from polylab.fitting.polynomial.power_form import find_power_form

if TYPE_CHECKING:
    from polylab.fitting.base_fit import BaseFit
    from polylab.fitting.fitted_polynomial import FittedPolynomial

MAX_DISPLAYED_TERMS = 101
NOISE_SAMPLE_SIZE = 5000
TINY_PVALUE = 1e-3


def write_equation(model: FittedPolynomial, language: str, variables: str | Sequence[str]) -> str:
    validation.check_choice(language, "language", formatting.SYNTAXES)
    points = model._points
    names = points.names or ("x",)
    dates = [name in points.date_names for name in points.names] or [points.dates]
    variables = [variables] if isinstance(variables, str) else list(variables)
    variables = [formatting.bracket_expression(variable) for variable in variables]
    variables = variables or formatting.choose_variables(names, language)
    if not len(names) == len(variables) == len(set(variables)):
        raise ValueError(
            f"variables needs a different entry for each of {[*names]}, not {variables}."
        )
    form = find_power_form(model._series, model._x_ranges, model._y_spread, raw_limit=1e4)
    if form is not None:
        tolerance = min(_choose_tolerance(model), 1e-2 if language == "latex" else 1e-8)
        return formatting.format_equation(form, tolerance, language, variables, dates)
    if points.names:
        raise ValueError(
            "These predictors are too uneven or too correlated for a sum of powers to keep its "
            "digits. Lower the degree, or store the fit with save_fit."
        )
    return formatting.format_nested(model._series, language, variables[0], points.dates)


def write_formula(model: FittedPolynomial, digits: int | None) -> str:
    if digits is None:
        digits, tolerance = 4, min(_choose_tolerance(model), 1e-2)
    else:
        tolerance = 10.0 ** (2 - validation.check_integer(digits, "digits", 1, 17))
    form = find_power_form(model._series, model._x_ranges, model._y_spread, raw_limit=1e3)
    if form is None:
        return f"y = a polynomial of degree {model.degree}, too long to show"
    text = formatting.format_formula(form, tolerance, digits, model._points.names or ("x",))
    dated = ("x",) if model._points.dates else model._points.date_names
    if not dated:
        return text
    origins = [
        f"{centre:.15g} is {np.datetime_as_string(convert_to_dates(np.array(centre)), 'auto')}"
        for name, centre in zip(model._points.names or ("x",), form.centres)
        if centre and name in dated
    ]
    notes = "; ".join([f"{', '.join(dated)} in days since 1970", *origins])
    return f"{text} ({notes})"


def format_text(model: BaseFit) -> str:
    return make_printable("\n".join(_list_lines(model)))


def format_html(model: BaseFit) -> str:
    heading, formula, scores, *notes = _list_lines(model)
    if not model._points.names:  # users' column names are shown as typed
        formula = typeset(formula)
    heading, *lines = map(html.escape, [heading, formula, scores, *notes])
    # The classes keep a column name with dollar signs from being read as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{heading}</b><br>{"<br>".join(lines)}</div>'
    )


def _choose_tolerance(model: FittedPolynomial) -> float:
    """The rounding error to allow, as a share of the spread of y: a small part of the noise."""
    sigma = model._points.sigma
    sample = model._scaled_residuals[:: len(model.y) // NOISE_SAMPLE_SIZE + 1]
    noise = compute_median_size(sample) * (1.0 if sigma is None else sigma.min())
    return max(float(0.05 * noise / model._y_spread), 1e-13)


def _list_lines(model: BaseFit) -> list[str]:
    points, term_count = model._points, model._series.basis.size
    heading = f"Fit of degree {model.degree}"
    if points.names:
        heading += f" in {len(points.names)} predictors"
    heading += f" to {format_count(len(points.y), 'point')}"
    heading += ", weighted" * (points.sigma is not None)
    heading += ", through the origin" * (not model.intercept)
    heading += f", ridge {model.ridge:g}" * (model.ridge > 0)
    heading += ", Huber loss" * (model.loss == "huber") + ", HC3 errors" * (model.cov_type == "HC3")
    formula = model.formula() if term_count <= MAX_DISPLAYED_TERMS else f"{term_count} terms"
    lines = [heading, formula, f"MSE = {model.mse:.4g}, R² = {format_r_squared(model.r2)}"]
    if model.sigma is not None and not model.ridge and model._residual_dof > 0:
        pvalue, dof = model.chi2_pvalue, format_count(model.dof, "degree")
        lines.append(f"chi² = {model.chi2:.4g} on {dof} of freedom, p = {pvalue:.2g}")
        if pvalue < TINY_PVALUE:
            lines.append(
                "Poor fit: the residuals are too large for sigma. The model is wrong or sigma is "
                "too small, and either makes the standard errors too small."
            )
    return lines
