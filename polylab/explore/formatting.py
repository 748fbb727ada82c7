"""Coordinates, equations and scores as text."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
lazy from scipy import special

from polylab._utils.dates import convert_to_dates
from polylab._utils.formatting import format_count, typeset
from polylab.fitting.model import Fit
from polylab.plot.style import format_number, format_script

# Each unit of datetime64, with its length in days.
DATE_UNITS = frozendict(D=1, m=1 / 1440, s=1 / 86_400, ms=1 / 86_400e3)
SIGNIFICANCE_LEVEL = 0.025  # for each tail of χ²


def format_value(value: float | np.floating[Any], digits: int = 3) -> str:
    """As `format_number`, with trailing zeros, so that a readout's precision does not vary.

    >>> tuple(map(format_value, [0.31, 2, 99.97, 2512.3, 3.5e-6, 0]))
    ('0.310', '2.00', '100', '2,512', '3.50e-06', '0')
    """
    value = float(value)
    if not value or np.isnan(value) or 10 ** (digits - 1) <= abs(value) < 1e7:
        return format_number(value, digits)
    return f"{value:#.{digits}g}".removesuffix(".")


def format_estimate(value: float, half_width: float) -> str:
    """`value` ± `half_width`, both to the second significant digit of `half_width`.

    >>> format_estimate(27.918, 1.74), format_estimate(1234.56, 0.25)
    ('27.9 ± 1.7', '1234.56 ± 0.25')
    """
    resolution = max(half_width / 10, 1e-6 * abs(value)) or 1
    return " ± ".join(format_coordinate(number, resolution) for number in (value, half_width))


def format_coordinate(value: float, resolution: float, is_date: bool = False) -> str:
    """`value` with enough digits to show a change of `resolution`. Dates are days since 1970.

    >>> format_coordinate(1990, 10), format_coordinate(-0.26, 0.1), format_coordinate(3e-9, 1e-9)
    ('1990', '−0.3', '3e-09')
    >>> format_coordinate(1.5, 1, is_date=True), format_coordinate(1.5, 0.01, is_date=True)
    ('1970-01-02', '1970-01-02 12:00')
    """
    if is_date:
        unit = next((unit for unit, days in DATE_UNITS.items() if days <= resolution), "us")
        return str(convert_to_dates(np.array(value)).astype(f"M8[{unit}]")).replace("T", " ")
    decimals = -math.floor(math.log10(resolution) + 1e-9)
    value = round(float(value), decimals)
    if abs(decimals) > 5:
        text = f"{value:z.15g}" if decimals > 0 or not value else _format_scientific(value)
    else:
        text = f"{value:z{',' * (abs(value) >= 1e4)}.{max(decimals, 0)}f}"
    return "−" + text[1:] if text.startswith("-") else text


def _format_scientific(value: float) -> str:
    return np.format_float_scientific(value, precision=14, trim="-")


def format_fit(model: Fit, is_date: bool) -> str:
    """The equation of a fit to coordinates, which are days since 1970 if `is_date`."""
    return typeset(model.formula(3)) + " (x in days since 1970)" * is_date


def typeset_minus_signs(text: str) -> str:
    """Give each negative number a true minus sign, as in equations and on the axes.

    >>> typeset_minus_signs("w = -0.5 (-1e-09) on 2024-01-25")
    'w = −0.5 (−1e-09) on 2024-01-25'
    """
    return re.sub(r"(?<=[ (])-(?=\d)", "−", text)


def format_power(variable: str, exponent: int) -> str:
    """`variable` to the power `exponent`, which is empty for an exponent of 0."""
    return {0: "", 1: variable}.get(exponent, variable + format_script(exponent, raised=True))


def format_polynomial(weights: Iterable[float], variable: str = "x") -> str:
    """The equation with these weights, lowest power first, without zero terms or factors of 1.

    >>> format_polynomial([0, 2.5, -1]), format_polynomial([-1, 0, 1], "z"), format_polynomial([0])
    ('y = 2.5 x − x²', 'y = −1 + z²', 'y = 0')
    """
    text = ""
    for exponent, weight in enumerate(weights):
        if weight:
            term = f"{abs(weight):.12g} {format_power(variable, exponent)}".removeprefix(
                "1 " if exponent else ""
            )
            signs = (" + ", " − ") if text else ("", "−")
            text += signs[bool(weight < 0)] + term.strip()
    return f"y = {text or 0}"


def describe_chi2(chi2: float, dof: int) -> str:
    """`chi2` with its p-value for `dof` degrees of freedom, and what that means."""
    if dof == 0:
        return "The curve passes through every point, which leaves χ² no degrees of freedom."
    pvalue = float(special.chdtrc(dof, chi2))
    if pvalue < SIGNIFICANCE_LEVEL:
        verdict = "Too large: the curve is wrong, or the error bars are too short."
    elif pvalue > 1 - SIGNIFICANCE_LEVEL:
        verdict = "Too small: the error bars are probably too long."
    else:
        verdict = "The curve is consistent with the error bars."
    probability = "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.3f}"
    return (
        f"χ² = {format_value(round(chi2, 9))} with {format_count(dof, 'degree')} of freedom ν, so "
        f"χ² / ν = {format_value(round(chi2 / dof, 9))} and {probability}. {verdict}"
    )
