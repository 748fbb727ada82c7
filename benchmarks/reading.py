"""read_xy beside pandas.read_csv, which is told each file's layout in advance."""

import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import format_milliseconds, format_ratio, format_table, measure_best_times
from polylab.data.reading import read_xy

ROW_COUNTS = (100, 10_000, 1_000_000)
EUROPEAN_OPTIONS = {
    "sep": ";",
    "decimal": ",",
    "thousands": ".",
    "skiprows": [0, 1, 3],
    "na_values": ["***"],
    "encoding": "cp1252",
}


def generate_files(row_count: int) -> Iterator[tuple[str, bytes, dict[str, Any]]]:
    """Yield each kind of file, with the options that pandas needs for it."""
    x, y = np.random.default_rng(0).uniform(0, 10_000, (2, row_count)).tolist()
    dates = pd.date_range("2020-01-13", periods=row_count, freq="min")

    def format_rows(template: str, first: list[Any] = x) -> str:
        return "".join(map(f"{template}\n".format, first, y))

    short = format_rows("{:.4f},{:.4f}")
    yield "clean, short decimals", f"x,y\n{short}".encode(), {}
    yield "clean, full precision", f"x,y\n{format_rows('{!r},{!r}')}".encode(), {}
    iso = format_rows("{},{:.4f}", dates.astype(str).tolist())
    yield "clean, ISO dates", f"x,y\n{iso}".encode(), {"parse_dates": ["x"]}
    wide = format_rows("{0:.4f},{1:.4f},site {0:.0f}" + ",{0:.1f},{1:.2f},{1:.0f}" * 3)
    yield "clean, 12 columns", f"x,y,{','.join('abcdefghij')}\n{wide}".encode(), {}

    lines = format_rows("{:.4f};{:,.4f}").splitlines()
    lines[::50] = [f"{value:.4f};***" for value in x[::50]]
    body = "\r\n".join(lines).translate(str.maketrans(".,", ",."))
    content = f"Journée 1\r\n\r\nx;y\r\n(s);(°C)\r\n{body}".encode("cp1252")
    yield "untidy, European", content, EUROPEAN_OPTIONS
    content = f"Run 1\nx,y\n{short}Total,1\n\nSource: a logger\n".encode()
    yield "untidy, title and footer", content, {"skiprows": 1, "nrows": row_count}
    content = f"# Run 1\nx y\n{format_rows('{:12.4f}{:12.4f}')}".encode()
    yield "untidy, aligned by spaces", content, {"sep": r"\s+", "skiprows": 1}
    date_format = "%d/%m/%Y %H:%M"
    day_first = format_rows("{},{:.4f}", dates.strftime(date_format).tolist())
    options = {"parse_dates": ["x"], "date_format": date_format}
    yield "untidy, day-first dates", f"x,y\n{day_first}".encode(), options


def read_with_pandas(source: bytes | Path, **options: Any) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(source) if isinstance(source, bytes) else source, **options)


def measure_file(content: bytes, options: dict[str, Any], path: Path) -> list[str]:
    """Time both readers on bytes, and on a path, where pandas can use several threads."""
    path.write_bytes(content)
    cells = []
    for source in (content, path):
        run_polylab = partial(read_xy, source, "x", "y")
        run_pandas = partial(read_with_pandas, source, **options)
        data, frame = run_polylab(), run_pandas().dropna()
        np.testing.assert_array_equal(data.x, frame["x"])
        np.testing.assert_array_equal(data.y, frame["y"])
        polylab_time, pandas_time = measure_best_times(run_polylab, run_pandas)
        cells += [format_milliseconds(polylab_time), format_ratio(pandas_time, polylab_time)]
    return cells


def build_report() -> str:
    with tempfile.TemporaryDirectory() as directory:
        rows = [
            [kind, f"{count:,}", *measure_file(content, options, Path(directory, "data.csv"))]
            for count in ROW_COUNTS
            for kind, content, options in generate_files(count)
        ]
    headers = ["File", "Rows", "From bytes (ms)", "Speed-up", "From a path (ms)", "Speed-up"]
    return (
        "The speed-up is over `pandas.read_csv`, which is told each file's layout; `read_xy` "
        "infers it and checks every cell of x and y. The European file has a title, units, "
        "decimal commas, thousands separators and gaps, in Windows-1252.\n\n"
        f"{format_table(headers, sorted(rows, key=lambda row: row[0]))}"
    )
