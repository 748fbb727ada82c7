"""Numerical comparison of results, whatever containers hold them."""

from typing import Any

import numpy as np


def convert_to_array(result: Any) -> np.ndarray | None:
    """Return `result` as a float array, or None if it is not made of real numbers."""
    if isinstance(result, list) and any(item is result for item in result):
        return None  # NumPy would exhaust memory on a list that contains itself
    try:
        array = np.asarray(sorted(result) if isinstance(result, set | frozenset) else result)
        if array.dtype.kind not in "fiubO" or (array.dtype.kind == "O" and None in [*array.flat]):
            return None
        return array.astype(float)
    except TypeError, ValueError, OverflowError:
        return None


def is_close(result: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Return whether both hold the same numbers in the same shape, to a relative `tolerance`."""
    if isinstance(expected, tuple):
        return has_parts(result, len(expected)) and all(
            is_close(*pair, tolerance) for pair in zip(result, expected)
        )
    actual, target = convert_to_array(result), convert_to_array(expected)
    if actual is None or target is None:
        return result is None and expected is None
    if target.ndim == 0 and actual.size == 1:
        actual = actual.reshape(())
    if actual.shape != target.shape:
        return False
    absolute_tolerance = 1e-8 * np.abs(target[np.isfinite(target)]).max(initial=1e-2)
    return np.allclose(actual, target, tolerance, absolute_tolerance, equal_nan=True)


def has_parts(result: Any, count: int) -> bool:
    """Return whether `result` is a sequence that unpacks into `count` values."""
    is_sequence = isinstance(result, tuple | list | np.ndarray) and getattr(result, "ndim", 1) > 0
    return is_sequence and len(result) == count
