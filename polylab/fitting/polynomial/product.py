"""The basis for several predictors: products of one Newton basis function from each.

A term is a sorted tuple of predictor indices: (0, 0, 1) stands for x₀²x₁. Its basis function is
N₂(x₀) · N₁(x₁), which differs from that monomial only by terms that come earlier.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from polylab._utils.arrays import Array, split_into_blocks
from polylab.fitting.polynomial.newton import NewtonBasis

type Term = tuple[int, ...]
type Basis = NewtonBasis | ProductBasis


@lru_cache(1024)
def count_terms(predictor_count: int, degree: int, interactions: bool) -> int:
    """The number of terms up to a total degree, the constant included."""
    return (
        math.comb(predictor_count + degree, degree)
        if interactions
        else 1 + predictor_count * degree
    )


@lru_cache
def index_terms(predictor_count: int, degree: int, interactions: bool) -> frozendict[Term, int]:
    """Each term's index, in the order of scikit-learn's PolynomialFeatures."""
    axes = range(predictor_count)
    terms: list[Term] = [()]
    for power in range(1, degree + 1):
        if interactions:
            terms += combinations_with_replacement(axes, power)
        else:
            terms += [(axis,) * power for axis in axes]
    return frozendict({term: index for index, term in enumerate(terms)})


def format_term(term: Term, names: Sequence[str]) -> str:
    """The term's name as scikit-learn writes it, such as "a^2 b"."""
    powers = [(names[axis], term.count(axis)) for axis in dict.fromkeys(term)]
    return " ".join(name if power == 1 else f"{name}^{power}" for name, power in powers) or "1"


class ProductBasis(NamedTuple):
    """All terms up to the degree of the `factors`; without `interactions`, the pure powers."""

    factors: list[NewtonBasis]
    interactions: bool

    @property
    def terms(self) -> frozendict[Term, int]:
        return index_terms(len(self.factors), len(self.factors[0].nodes), self.interactions)

    @property
    def size(self) -> int:
        return len(self.terms)

    def has_short_nodes(self) -> bool:
        return any(factor.has_short_nodes() for factor in self.factors)

    def fill_rows(self, rows: Array, x: Array, weighted: bool = False) -> None:
        """Given a first row of ones (or of weights), write each later product into its row."""
        terms = self.terms
        differences = []
        for (nodes, scales, x_scale), column in zip(self.factors, x.T):
            differences.append(column * x_scale - np.array(nodes)[:, None])
            if set(scales) != {1}:
                differences[-1] *= np.array(scales)[:, None]
        for term, index in terms.items():
            if term:
                difference = differences[term[-1]][term.count(term[-1]) - 1]
                np.multiply(rows[terms[term[:-1]]], difference, rows[index])

    def evaluate(self, theta: list[float], x: Array, out: Array, scratch: Any) -> None:
        for rows in split_into_blocks(len(x), self.size):
            out[rows] = np.dot(theta, build_rows(self, x[rows]))

    def list_chains(self, axis: int) -> list[list[int]]:
        """For each term t without this predictor x, the indices of t, t·x, t·x², ..."""
        chains: dict[Term, list[int]] = {}
        terms = self.terms
        for term, index in terms.items():
            if axis in term:
                rest = tuple(other for other in term if other != axis)
                chains.setdefault(rest, [terms[rest]]).append(index)
        return list(chains.values())


def convert_to_product(basis: Basis) -> ProductBasis:
    """One predictor as a special case of several, for code that serves both."""
    return basis if isinstance(basis, ProductBasis) else ProductBasis([basis], True)


def build_rows(basis: Basis, x: Array) -> Array:
    """Every basis function at every row of x: the design matrix, transposed."""
    rows = np.empty((basis.size, len(x)))
    rows[0] = 1
    basis.fill_rows(rows, x)
    return rows


def expand_in_powers(
    basis: Basis, theta: Sequence[Any], centres: Sequence[Any], number_type: Any = float
) -> list[Any]:
    """Multiply out a series into monomials in (x − centre) · x_scale, one predictor at a time."""
    product, powers = convert_to_product(basis), list(theta)
    for axis, (factor, centre) in enumerate(zip(product.factors, centres)):
        centre = number_type(centre) * number_type(factor.x_scale)
        for chain in product.list_chains(axis):
            expanded = factor.expand([powers[index] for index in chain], centre, number_type)
            for index, power in zip(chain, expanded):
                powers[index] = power
    return powers


def build_derivative_matrix(basis: Basis, axis: int) -> Array:
    """The matrix D for which the derivative of Σ θₖNₖ by one predictor is Σ (θD)ₖNₖ."""
    product, matrix = convert_to_product(basis), np.zeros((basis.size, basis.size))
    single = product.factors[axis].build_derivative_matrix()
    for chain in product.list_chains(axis):
        matrix[np.ix_(chain, chain)] = single[: len(chain), : len(chain)]
    return matrix
