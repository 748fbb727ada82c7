"""Choosing the variable in whose powers a polynomial can be written without cancellation."""

import math
import sys
from typing import NamedTuple

from polylab.fitting.polynomial.product import Term, convert_to_product
from polylab.fitting.polynomial.series import Series, round_to_floats

MAX_CANCELLATION = 1e8  # half of a float's digits


class PowerForm(NamedTuple):
    """A sum of monomials in u = (x − centre) / width, with one u for each predictor."""

    terms: list[Term]
    coef: list[float]
    centres: list[float]
    widths: list[float]
    reaches: list[float]  # the largest |u| in the data
    sizes: list[float]  # the largest magnitude of each term, over the spread of y


def find_power_form(
    series: Series, x_ranges: list[tuple[float, float]], y_spread: float, raw_limit: float
) -> PowerForm | None:
    """Powers of x if they cancel by less than `raw_limit`, or else powers about a round centre."""
    terms = list(convert_to_product(series.basis).terms)
    exponents = [
        math.floor(math.log10(high / 2 - low / 2 or abs(high) or 1)) for low, high in x_ranges
    ]
    middles = [round(low / 2 + high / 2, 1 - e) for (low, high), e in zip(x_ranges, exponents)]
    scales = [1.0 if -2 <= e <= 2 else float(f"1e{e}") for e in exponents]
    zeros, ones = [0.0] * len(x_ranges), [1.0] * len(x_ranges)
    choices = (
        (zeros, ones, raw_limit),
        (zeros, scales, raw_limit),
        (middles, scales, MAX_CANCELLATION),
    )
    for centres, widths, limit in choices:
        reaches = [
            max(high - centre, centre - low) / width
            for (low, high), centre, width in zip(x_ranges, centres, widths)
        ]
        coef = round_to_floats(series.compute_exact_coef(centres, widths))
        monomials = [math.prod([reaches[axis] for axis in term]) for term in terms]
        if coef is None or (all(reaches) and min(monomials) < sys.float_info.min):
            continue
        sizes = [abs(c) / y_spread * monomial for c, monomial in zip(coef, monomials)]
        if sum(sizes[1:]) <= limit:  # false too if a monomial overflows
            return PowerForm(terms, coef, centres, widths, reaches, sizes)
    return None
