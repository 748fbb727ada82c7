"""A polynomial as a weighted sum of basis functions, and its conversion to and from powers."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from polylab._utils.arrays import Array, allocate_aligned
from polylab._utils.parallel import map_blocks
from polylab.fitting.polynomial.newton import NewtonBasis
from polylab.fitting.polynomial.product import (
    Basis,
    ProductBasis,
    convert_to_product,
    expand_in_powers,
)


class Series(NamedTuple):
    """The polynomial offset + Σ θₖNₖ(x) / y_scale. For extra digits, θ = leading + trailing."""

    basis: Basis
    leading: Array
    trailing: Array
    offset: Any = 0.0
    y_scale: float = 1.0

    def compute_theta(self, baseline: float = 0.0) -> list[float]:
        """The θ for which Σ θₖNₖ / y_scale is the polynomial less `baseline`."""
        theta = (self.leading + self.trailing).tolist()
        theta[0] += (self.offset - baseline) * self.y_scale
        return theta

    def evaluate(self, x: Array, subtract: Array | None = None) -> Array:
        """The value at each row of x. Subtracting here keeps the digits of a small difference."""
        theta = self.compute_theta(0.0 if subtract is None else self.offset)
        values = allocate_aligned(len(x))
        if subtract is None and self.y_scale == 1 and len(x) < 10_000:  # one block, and no extras
            self.basis.evaluate(theta, x, values, None)
            return values

        def evaluate_blocks(blocks: list[slice]) -> None:
            scratch = allocate_aligned(blocks[0].stop - blocks[0].start)
            for rows in blocks:
                out = values[rows]
                self.basis.evaluate(theta, x[rows], out, scratch[: len(out)])
                if self.y_scale != 1:
                    out /= self.y_scale
                if subtract is not None:
                    out -= subtract[rows] - self.offset

        map_blocks(evaluate_blocks, len(x), 3)
        return values

    def transform(self, matrix: Array) -> Series:
        """The series with θ · matrix and no offset: with a derivative matrix, the derivative."""
        return Series(self.basis, self.leading @ matrix, self.trailing @ matrix, 0.0, self.y_scale)

    def to_dict(self) -> dict[str, Any]:
        basis = self.basis._asdict()
        if "factors" in basis:
            basis["factors"] = [factor._asdict() for factor in basis["factors"]]
        return self._asdict() | {"basis": basis}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Series:
        fields = dict(fields)
        basis = fields.pop("basis")
        if "factors" not in basis:
            return cls(NewtonBasis(**basis), **fields)
        factors = [NewtonBasis(**factor) for factor in basis["factors"]]
        return cls(ProductBasis(factors, basis["interactions"]), **fields)

    def compute_coef(self) -> list[float] | None:
        """The coefficients of the monomials, or None if one is beyond the range of a float."""
        basis, leading, trailing, offset, y_scale = self
        if type(basis) is not NewtonBasis or y_scale != 1.0 or not basis.is_unscaled():
            return round_to_floats(self.compute_exact_coef())
        # As the halves of complex numbers, both parts are expanded at once and yet kept apart.
        pairs = basis.expand(list(map(complex, leading.tolist(), trailing.tolist())))
        pairs[0] += offset
        coef = [pair.real + pair.imag for pair in pairs]
        return coef if math.isfinite(sum(coef)) else None

    def compute_exact_coef(
        self, centres: Sequence[float] = (), widths: Sequence[float] = ()
    ) -> list[Fraction]:
        """The coefficients of the monomials in (x − centre) / width, with no rounding."""
        basis = convert_to_product(self.basis)
        centres, widths = centres or [0] * len(basis.factors), widths or [1] * len(basis.factors)
        theta = [Fraction(a) + Fraction(b) for a, b in zip(self.leading, self.trailing)]
        steps = [Fraction(f.x_scale) * Fraction(width) for f, width in zip(basis.factors, widths)]
        coef = [
            power * math.prod(steps[axis] for axis in term) / Fraction(self.y_scale)
            for term, power in zip(basis.terms, expand_in_powers(basis, theta, centres, Fraction))
        ]
        coef[0] += Fraction(self.offset)
        return coef


def convert_powers(coef: Sequence[Fraction], basis: Basis, offset: float, y_scale: float) -> Series:
    """Rewrite exact coefficients of 1, x, x², ... in the basis, dividing out each node in turn."""
    (basis,) = convert_to_product(basis).factors
    shifted = [coef[0] - Fraction(offset), *coef[1:]]
    rest = [c * Fraction(y_scale) / Fraction(basis.x_scale) ** j for j, c in enumerate(shifted)]
    theta = []
    for node, scale in zip(map(Fraction, basis.nodes), map(Fraction, basis.scales)):
        for j in range(len(rest) - 2, -1, -1):
            rest[j] += node * rest[j + 1]
        theta.append(rest[0])
        rest = [c / scale for c in rest[1:]]
    return Series(basis, *split_into_floats(theta + rest, Fraction), offset, y_scale)


def split_into_floats(values: Sequence[Any], number_type: Any) -> tuple[Array, Array]:
    """Each high-precision number as the nearest float, and a float for the remainder."""
    leading = [float(value) for value in values]
    trailing = [float(value - number_type(part)) for value, part in zip(values, leading)]
    return np.array(leading), np.array(trailing)


def round_to_floats(values: Sequence[Fraction]) -> list[float] | None:
    """The nearest floats, or None if one would overflow or underflow."""
    try:
        floats = list(map(float, values))
    except OverflowError:
        return None
    underflows = any(abs(f) < sys.float_info.min and v for f, v in zip(floats, values))
    return None if underflows else floats
