"""Working through many rows on two threads. NumPy releases the global lock while it computes."""

from collections.abc import Callable
from contextvars import copy_context
lazy from concurrent.futures import ThreadPoolExecutor

from polylab._utils.arrays import CACHE_SIZE, split_into_blocks

MIN_PARALLEL_SIZE = 20 * CACHE_SIZE  # floats; for fewer, starting a thread costs what it saves


def map_blocks[Result](
    function: Callable[[list[slice]], Result],
    row_count: int,
    width: int,
    max_rows: int = CACHE_SIZE,
) -> list[Result]:
    """Call `function` on all blocks of rows, or, if there are many, on each half at the same time.

    Each row needs `width` floats. The halves are the same on any number of cores, so sums are too.
    """
    if row_count * width < MIN_PARALLEL_SIZE:
        return [function(split_into_blocks(row_count, width, max_rows))]
    # Blocks twice as long keep the threads from waiting for the global lock between calls.
    blocks = split_into_blocks(row_count, (width + 1) // 2)
    middle = (len(blocks) + 1) // 2
    if middle == len(blocks):
        return [function(blocks)]
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(copy_context().run, function, blocks[middle:])  # keeps np.errstate
        return [function(blocks[:middle]), second.result()]
