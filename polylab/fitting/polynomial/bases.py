"""The three bases that the lessons teach: raw powers, standardised powers and Chebyshev."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from polylab._utils.arrays import Array, apply_scale, choose_scale, find_extremes, split_into_blocks
from polylab._utils.validation import check_choice
from polylab.fitting.polynomial.newton import NewtonBasis

NAMES = ("standard", "raw", "chebyshev")


class ScaledBasis(NamedTuple):
    """Powers, or Chebyshev polynomials, of (x − centre) / width."""

    name: str
    centre: float
    width: float

    def build_design_matrix(self, x: Array, degree: int) -> Array:
        """The design matrix: a row for each x and a column for each basis function."""
        columns = chebyshev.chebvander if self.name == "chebyshev" else polynomial.polyvander
        return np.asarray(columns((x - self.centre) / self.width, degree))

    def convert_to_powers(self, theta: Array) -> list[Fraction]:
        """The exact coefficients of 1, x, x², ... for the curve that is θ in this basis."""
        powers = [Fraction(weight) for weight in theta]
        if self.name == "chebyshev":
            converted = list(chebyshev.cheb2poly(np.array(powers)))
            powers = converted + [Fraction(0)] * (len(powers) - len(converted))
        powers = [weight / Fraction(self.width) ** j for j, weight in enumerate(powers)]
        return NewtonBasis.from_powers(len(powers) - 1, self.centre).expand(powers, 0, Fraction)


def make_basis(name: str, x: Array) -> ScaledBasis:
    if check_choice(name, "basis", NAMES) == "raw":
        return ScaledBasis(name, 0.0, 1.0)
    if name == "standard":
        return ScaledBasis(name, *compute_mean_and_std(x))
    low, high = (end / 2 for end in find_extremes(x))
    return ScaledBasis(name, low + high, high - low or 1.0)


def compute_mean_and_std(x: Array, origin: float = 0.0) -> tuple[float, float]:
    """Of x − origin, as scikit-learn's StandardScaler has them: over n, and 1 for constant x."""
    low, high = find_extremes(x)
    if low == high:
        return low - origin, 1.0
    scale = choose_scale(max(-low, high))
    blocks = [x[rows] for rows in split_into_blocks(len(x), 3)]  # so that x is not copied whole
    mean = sum((apply_scale(rows, scale) - origin * scale).sum() for rows in blocks) / len(x)
    squares = sum(
        np.square(apply_scale(rows, scale) - origin * scale - mean).sum() for rows in blocks
    )
    return float(mean / scale), float((squares / len(x)) ** 0.5 / scale)
