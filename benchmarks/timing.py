"""Fair timing, and Markdown tables."""

import math
import time
from collections.abc import Callable, Iterable, Sequence

ROUNDS = 12
SECONDS_PER_ROUND = 0.01
SECONDS_PER_JOB = 0.6  # a slow job sits out the later rounds, but never the first two


def measure_best_times(*jobs: Callable[[], object]) -> list[float]:
    """Each job's best time for one call, in seconds. Taking turns spreads any noise evenly."""
    best = [_time_calls(job, 1) for job in jobs]
    for finished in range(1, ROUNDS + 1):
        for index, job in enumerate(jobs):
            if finished == 1 or finished * best[index] < SECONDS_PER_JOB:
                calls = max(1, int(SECONDS_PER_ROUND / best[index]))
                best[index] = min(best[index], _time_calls(job, calls))
    return best


def _time_calls(job: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def format_milliseconds(seconds: float) -> str:
    return _format_significant(1000 * seconds, 3)


def format_ratio(slower: float, faster: float) -> str:
    return f"{_format_significant(slower / faster, 2)}×"


def _format_significant(value: float, digits: int) -> str:
    decimals = digits - 1 - math.floor(math.log10(value))
    return f"{value:,.{max(decimals, 0)}f}"


def format_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
