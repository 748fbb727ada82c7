"""The steps of gradient descent, produced a chunk at a time with one column for each step."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.progress_bar import track_progress

CHUNK_SIZE = 4096


def build_step_matrix(hessian: Array, linear_term: Array, rate: float, momentum: float) -> Array:
    """The matrix that takes the state (θ, v, 1) to the change in it over one full-batch step.

    The gradient is hessian · θ − linear_term, so a step is linear in the state. The velocity v is
    left out of the state when there is no momentum.
    """
    size = len(linear_term)
    change = np.zeros(((2 if momentum else 1) * size + 1,) * 2)
    change[:size, :size], change[:size, -1] = -rate * hessian, rate * linear_term
    if momentum:
        change[:size, size:-1] = momentum * np.eye(size)
        change[size:-1] = change[:size]
        change[size:-1, size:-1] -= np.eye(size)
    return change


def build_initial_state(theta: Array, change: Array) -> Array:
    state = np.zeros(len(change))
    state[: len(theta)], state[-1] = theta, 1.0
    return state


def iterate_full_batch(change: Array, start: Array, steps: int) -> Iterator[Array]:
    """Every θ of the plain loop, the start included, without running the loop.

    Given the first m states and the matrix for m steps, one product gives the next m states,
    and squaring gives the matrix for 2m steps.
    """
    states = build_initial_state(start, change)[:, None]
    while states.shape[1] < min(steps + 1, CHUNK_SIZE):
        states = np.hstack([states, states + change @ states])
        change = 2 * change + change @ change  # (I + C)² − I, which keeps a tiny C's digits
    transition = np.eye(len(change)) + change
    for first_step in range(0, steps + 1, states.shape[1]):
        yield states[: len(start), : steps + 1 - first_step]
        states = transition @ states


def iterate_mini_batch(
    X: Array, y: Array, start: Array, steps: int, rate: float, momentum: float, size: int, rng: Any
) -> Iterator[Array]:
    """The same, with each gradient taken from the next `size` rows of a shuffled order."""
    theta, velocity = start, np.zeros_like(start)
    batches = _iterate_batches(X, y, size, rng)
    yield start[:, None]
    chunk_size = max(1, CHUNK_SIZE // (1 + size // 100))
    for first_step in track_progress(range(0, steps, chunk_size), "Mini-batch descent"):
        thetas = np.empty((min(chunk_size, steps - first_step), len(start)))
        for row, (X_batch, y_batch) in zip(thetas, batches):
            update = (X_batch.dot(theta) - y_batch).dot(X_batch) * (-2 * rate / size)
            velocity = momentum * velocity + update if momentum else update
            theta = np.add(theta, velocity, row)
        yield thetas.T


def _iterate_batches(X: Array, y: Array, size: int, rng: Any) -> Iterator[tuple[Array, Array]]:
    count = len(y) // size  # the remaining rows are skipped, so that batches are equal
    while True:
        order = rng.permutation(len(y))[: count * size].reshape(count, size)
        yield from zip(X[order], y[order])
