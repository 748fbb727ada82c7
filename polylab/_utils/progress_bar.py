"""A progress bar for work that turns out to be long."""

import time
from collections.abc import Iterator, Sequence

lazy from tqdm import tqdm

DELAY_SECONDS = 2.0  # shorter work shows no bar


def track_progress[Item](items: Sequence[Item], label: str) -> Iterator[Item]:
    """Yield the items, with a bar on stderr once the loop has run for `DELAY_SECONDS`."""
    # tqdm has a delay of its own, but importing and starting it takes longer than a small fit.
    deadline = time.monotonic() + DELAY_SECONDS
    for index, item in enumerate(items):
        if time.monotonic() >= deadline:
            yield from tqdm(items[index:], label, len(items), leave=False, initial=index)
            return
        yield item
