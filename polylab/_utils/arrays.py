"""Arithmetic on long float arrays: in blocks that fit the cache, and without overflow."""

import math
import os

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.intp]

CACHE_SIZE = 100_000  # the number of floats that the processor's cache is taken to hold
HAS_AVX512_BLAS = "OPENBLAS_CORETYPE" not in os.environ and "X86_V4" in (
    np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", ())
)
MAX_DOT_SIZE = 10_000  # BLAS starts threads for a longer dot product, which seldom pays
MIN_UNSCALED, MAX_UNSCALED = 2.0**-100, 2.0**100


def split_into_blocks(row_count: int, width: int, max_rows: int = CACHE_SIZE) -> list[slice]:
    """Consecutive blocks of rows that fit the cache, if each row needs `width` floats."""
    size = min(max(CACHE_SIZE // width // 8 * 8, 2000), max_rows)
    if row_count <= size:
        return [slice(0, row_count)]
    return [slice(start, min(start + size, row_count)) for start in range(0, row_count, size)]


def allocate_aligned(count: int) -> Array:
    """An uninitialised array. A long one starts on a 64-byte boundary, where SIMD is faster."""
    if count < 10_000:
        return np.empty(count)
    padded = np.empty(count + 8)
    return padded[-padded.ctypes.data % 64 // 8 :][:count]


def compute_row_products(block: Array) -> Array:
    """The dot product of every row with every row."""
    height, width = block.shape
    # BLAS is slow on few long rows, but for its AVX-512 code for small products.
    step, max_height = (8, 64) if HAS_AVX512_BLAS and block.size <= CACHE_SIZE else (1, 24)
    if width < 2000 or not 1 < height <= max_height:
        return block.dot(block.T)
    # The result is symmetric, so compute half of it in strips, and mirror them.
    multiply = np.dot if step == 1 and block.flags.c_contiguous else np.matmul  # dot frees the GIL
    products = np.empty((height, height))
    for top in range(0, height - 1, step):
        rows = slice(top, min(top + step, height - 1)) if step > 1 else top
        products[rows, top:] = strip = multiply(block[rows], block[top:].T)
        products[top:, rows] = strip.T
    products[-1, -1] = compute_dot(block[-1], block[-1])
    return products


def compute_dot(a: Array, b: Array) -> float:
    """Σ aᵢbᵢ on one thread, with no warning of an overflow."""
    if a.size <= MAX_DOT_SIZE:
        return float(np.vdot(a, b))
    a, b, split = a.reshape(-1), b.reshape(-1), a.size - a.size % MAX_DOT_SIZE
    with np.errstate(all="ignore"):
        parts = np.vecdot(a[:split].reshape(-1, MAX_DOT_SIZE), b[:split].reshape(-1, MAX_DOT_SIZE))
        return float(parts.sum() + np.vdot(a[split:], b[split:]))


def find_extremes(values: Array) -> tuple[float, float]:
    """The minimum and the maximum. NaN propagates to both."""
    if values.size < 10_000:  # argmin has far less overhead than min
        return values.item(values.argmin()), values.item(values.argmax())
    low, high = np.minmax(values)
    return float(low), float(high)


def find_max_abs(values: Array) -> float:
    low, high = find_extremes(values)
    return max(-low, high)


def compute_median_size(values: Array) -> float:
    """The median absolute value. np.median partitions three times, and is several times slower."""
    sizes, middle = abs(values), len(values) // 2
    sizes.partition(middle)
    below = sizes[middle] if len(sizes) % 2 else sizes[:middle].max()
    return float(below / 2 + sizes[middle] / 2)


def is_finite(values: Array) -> bool:
    """Whether every value is finite."""
    # A NaN or an infinity reaches the sum of squares, which is one fast pass. So does an overflow.
    if values.flags.c_contiguous and math.isfinite(compute_dot(values, values)):
        return True
    return values.size == 0 or math.isfinite(find_max_abs(values))


def choose_scale(magnitude: float) -> float:
    """A power of two that brings an extreme magnitude near 1. Multiplying by it is exact."""
    if MIN_UNSCALED < magnitude < MAX_UNSCALED:
        return 1.0
    return math.ldexp(1.0, min(-math.frexp(magnitude)[1], 1000))


def choose_array_scale(values: Array) -> float:
    """The scale for the largest of the values. Their sum of squares usually shows that it is 1."""
    if 1e-40 < compute_dot(values, values) < 1e40:
        return 1.0
    return choose_scale(find_max_abs(values))


def copy_pair(a: Array, b: Array) -> tuple[Array, Array]:
    """Long arrays share one allocation, which malloc reuses where it would return two to the OS."""
    if len(a) < 10_000:
        return a.copy(), b.copy()
    pair = np.array((a, b))
    return pair[0], pair[1]


def apply_scale(values: Array, scale: float) -> Array:
    return values if scale == 1 else values * scale


def make_read_only(values: Array) -> Array:
    view = values.view()
    view.flags.writeable = False
    return view
