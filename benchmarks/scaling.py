"""How a fit's time and memory grow with the number of rows."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

import polylab as lab
from benchmarks import peers
from benchmarks.timing import format_table, measure_best_times

SIZES = (10**4, 10**5, 10**6, 10**7)
DEGREE = 5


def measure_peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def build_report() -> str:
    rows = []
    for size in SIZES:
        x, y = peers.draw_sample(size)
        jobs = partial(lab.fit, x, y, DEGREE), partial(np.polyfit, x, y, DEGREE)
        per_row = [f"{1e9 * time / size:.1f}" for time in measure_best_times(*jobs)]
        data, (ours, peer) = x.nbytes + y.nbytes, map(measure_peak_bytes, jobs)
        memory = [f"{count / 1e6:,.1f}" for count in (data, ours, ours - data, peer)]
        rows.append([f"{size:,}", *per_row, *memory])
    headers = ["n", "polylab (ns a row)", "polyfit (ns a row)", "x and y (MB)"]
    headers += ["polylab's peak (MB)", "Beyond one copy (MB)", "polyfit's peak (MB)"]
    return (
        f"A fit of degree {DEGREE}. Peaks are what `tracemalloc` sees, which leaves out the copy "
        f"that LAPACK makes for `polyfit`.\n\n{format_table(headers, rows)}"
    )
