"""Factorising a Gram matrix as LLᵀ, which is equally accurate whatever the columns' scales."""

from functools import cache

import numpy as np

from polylab._utils.arrays import Array

MAX_BORDERED_SIZE = 24


def factorise_gram(gram: Array) -> tuple[Array, Array]:
    """L and L⁻ᵀ, for one matrix or a stack. Raises LinAlgError unless it is positive definite."""
    size = gram.shape[-1]
    if size > MAX_BORDERED_SIZE:
        lower = np.linalg.cholesky(gram)
        return lower, np.linalg.inv(lower.mT)  # an upper triangle needs no row exchanges
    # For a small matrix, the time is the overhead of each call. One call gives both results, since
    # the factor of [[G, I], [I, c · I]] has L above L⁻ᵀ, for any c that is large enough.
    bordered = _build_border(size)
    bordered = bordered.copy() if gram.ndim == 2 else bordered[None].repeat(len(gram), axis=0)
    bordered[..., :size, :size] = gram
    factor = np.linalg.cholesky(bordered)
    return factor[..., :size, :size], factor[..., size:, :size]


@cache
def _build_border(size: int) -> Array:
    return np.eye(2 * size, k=-size) + 1e100 * np.eye(2 * size)
