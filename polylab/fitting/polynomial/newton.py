"""The Newton basis, in which every fit is computed and stored.

In place of the powers 1, x, x², ... take the products

    N₀ = 1,   N₁ = (x − a₀),   N₂ = (x − a₀)(x − a₁),   ...

Each node aₖ is the data point where |Nₖ| is largest (Leja ordering), so the next product is zero
where this one peaks. No two are then nearly collinear on the data, even if x has clusters or far
outliers. Each is a plain product of differences, which loses no digits.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from polylab._utils.arrays import MAX_UNSCALED, MIN_UNSCALED, Array, apply_scale, choose_scale


class NewtonBasis(NamedTuple):
    """The products N₀ = 1 and Nₖ₊₁ = Nₖ · (x · x_scale − nodes[k]) · scales[k].

    Every scale is 1, except where a product would otherwise overflow or underflow.
    """

    nodes: list[float]
    scales: list[float]
    x_scale: float

    @classmethod
    def from_powers(cls, degree: int, centre: float = 0.0) -> Self:
        """With every node at `centre`, the products are the powers of x − centre."""
        return cls([centre] * degree, [1.0] * degree, 1.0)

    @property
    def size(self) -> int:
        return len(self.nodes) + 1

    def is_unscaled(self) -> bool:
        return self.x_scale == 1.0 and self.scales.count(1.0) == len(self.scales)

    def has_short_nodes(self) -> bool:
        """Whether x seems to have few binary digits, as integers do, so that products are exact."""
        return (math.frexp(sum(map(abs, self.nodes)))[0] * 2.0**45).is_integer()

    def fill_rows(self, rows: Array, x: Array, weighted: bool = False) -> None:
        """Given a first row of ones (or of weights), write each later product into its row."""
        nodes, scales, x_scale = self
        np.subtract(apply_scale(x, x_scale), np.array(nodes)[:, None], rows[1 : len(nodes) + 1])
        previous = rows[0] if weighted else None
        for k, scale in enumerate(scales):
            row = rows[k + 1]
            if previous is not None:
                row *= previous
            if scale != 1:
                row *= scale
            previous = row

    def evaluate(self, theta: list[float], x: Array, out: Array, scratch: Any) -> None:
        """Write Σ θₖNₖ(x) into `out` by Horner's rule, from the innermost bracket out."""
        x, last = apply_scale(x, self.x_scale), len(self.nodes) - 1
        if last < 0:
            out.fill(theta[0])
        for k in range(last, -1, -1):
            factor = np.subtract(x, self.nodes[k], out if k == last else scratch)
            if self.scales[k] != 1:
                factor *= self.scales[k]
            out *= theta[-1] if k == last else factor
            out += theta[k]

    def expand(self, theta: Sequence[Any], centre: Any = 0, number_type: Any = float) -> list[Any]:
        """Multiply out Σ θₖNₖ into powers of (x · x_scale − centre)."""
        nodes, scales, _ = self
        powers, degree = list(theta), len(theta) - 1
        for k in range(degree - 1, -1, -1):  # from the innermost bracket out
            if scales[k] != 1:
                powers[k + 1 :] = [power * number_type(scales[k]) for power in powers[k + 1 :]]
            node = number_type(nodes[k]) - centre
            for j in range(k, degree):
                powers[j] = powers[j] - node * powers[j + 1]
        return powers

    def compile_series(self, theta: list[float]) -> Callable[[float], float]:
        """Σ θₖNₖ as a function of one float, free of NumPy's overhead."""
        steps, last, x_scale = (
            list(zip(self.nodes, self.scales, theta))[::-1],
            theta[-1],
            self.x_scale,
        )

        def evaluate(x: float) -> float:
            x, value = x * x_scale, last
            for node, scale, weight in steps:
                value = (x - node) * scale * value + weight
            return value

        return evaluate

    def build_derivative_matrix(self) -> Array:
        """Row k holds the derivative of Nₖ by x, as a sum of N₀, N₁, ..."""
        nodes, scales = np.array(self.nodes), np.array(self.scales)
        matrix = np.zeros((self.size, self.size))
        for k in range(len(nodes)):
            # The product rule, with (x − aₖ) · Nⱼ = (aⱼ − aₖ) · Nⱼ + Nⱼ₊₁ / scales[j].
            previous, row = matrix[k, :-1], matrix[k + 1]
            row[k] = 1
            row[:-1] += (nodes - nodes[k]) * previous
            row[1:] += previous / scales
            row *= scales[k]
        return matrix * self.x_scale


def select_leja_nodes(
    x: Array, weights: Array | None, count: int, first_node: float, out: Any = None
) -> tuple[list[float], list[float]]:
    """`first_node` and up to `count` more, and the scale of each product after N₀.

    There are fewer if x has fewer distinct values. `out` is filled as by `NewtonBasis.fill_rows`.
    """
    nodes, scales, node = [first_node], [], first_node
    product: Any = weights
    for k in range(1, count + 1):
        factor = x - node if out is None else np.subtract(x, node, out[k])
        product = factor if product is None else np.multiply(factor, product, factor)
        index = abs(product).argmax()
        node, peak, scale = x.item(index), abs(product.item(index)), 1.0
        if not MIN_UNSCALED < peak < MAX_UNSCALED:
            if peak == 0:
                break
            product *= (scale := choose_scale(peak))
        nodes.append(node)
        scales.append(scale)
    return nodes, scales
