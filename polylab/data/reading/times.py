"""Converting a column of times of day or durations to seconds."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polylab._utils.arrays import Array
from polylab.data.reading.cells import TIME
from polylab.data.reading.options import AmbiguityError, Options
from polylab.data.reading.series import CELL, Cells, evaluate

HOUR, DAY = 3600, 86_400  # seconds
INVALID_TIME = "has an invalid time of day. Correct it, or empty the cell to drop its row."
MIXED_ZONES = "has no time zone, and other rows have one. Give every time a zone, or none."


class Times(NamedTuple):
    """The fields of each time, such as 1:30:05.5 pm. An absent number is NaN."""

    first: Array  # on a 24-hour clock, if the time has am or pm
    second: Array
    third: Array
    fraction: Array
    has_meridiem: NDArray[np.bool_]
    zones: pl.Series

    def compute_seconds(self, time_format: str) -> Array:
        """`time_format` applies to the times that have two fields."""
        fraction = np.nan_to_num(self.fraction)
        minutes = 60 * self.first + self.second
        short = 60 * minutes + 60 * fraction if time_format == "hh:mm" else minutes + fraction
        return np.where(np.isnan(self.third), short, 60 * minutes + self.third + fraction)


def parse_times_of_day(cells: Cells) -> pl.Series:
    """Convert cells that are not missing to microseconds since midnight, in UTC if zoned."""
    times = _split_times(cells)
    seconds = times.compute_seconds("hh:mm")
    cells.reject(
        (np.isnan(times.third) & ~np.isnan(times.fraction)) | (seconds > DAY), INVALID_TIME
    )
    seconds -= _compute_offsets(cells, times.zones)
    return pl.Series(np.round(seconds * 1e6).astype(np.int64))


def parse_seconds(cells: Cells, label: str, options: Options, is_x: bool) -> Array:
    """Convert times with no date to seconds. As x, they continue to rise past midnight."""
    times = _split_times(cells)
    time_format = options.time_format or _infer_time_format(cells, times, label)
    seconds = times.compute_seconds(time_format) - _compute_offsets(cells, times.zones)
    if is_x and options.rollover is not False:
        has_hours = time_format == "hh:mm" or not np.isnan(times.third).all()
        _unwrap(seconds, DAY if has_hours else HOUR, cells, options.rollover)
    return seconds


def parse_zone(zone: str) -> int:
    """Return the offset from UTC of a zone such as Z or +05:30, in seconds."""
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (-1 if zone[0] == "-" else 1) * (HOUR * int(digits[:2]) + 60 * int(digits[2:]))


def _split_times(cells: Cells) -> Times:
    groups = evaluate(cells.text, CELL.str.extract_groups(f"(?i)^{TIME.pattern}$"))
    *fields, fraction, meridiem, zones = groups.struct.unnest()
    first, second, third = (field.cast(pl.Float64).to_numpy() for field in fields)
    has_meridiem = meridiem.is_not_null().to_numpy()
    cells.reject(np.isnan(first) | (has_meridiem & (first > 12)), INVALID_TIME)
    if has_meridiem.any():
        is_pm = meridiem.str.to_lowercase().eq_missing("p").to_numpy()
        first = np.where(has_meridiem, first % 12 + 12 * is_pm, first)
    fractions = ("." + fraction).cast(pl.Float64).to_numpy()
    return Times(first, second, third, fractions, has_meridiem, zones)


def _compute_offsets(cells: Cells, zones: pl.Series) -> Array | float:
    """Return each time zone's offset from UTC, in seconds."""
    if not zones.count():
        return 0.0
    cells.reject(zones.is_null(), MIXED_ZONES)
    offsets = {zone: parse_zone(zone) for zone in zones.drop_nulls().unique()}
    return zones.replace_strict(offsets, return_dtype=pl.Float64).to_numpy()


def _infer_time_format(cells: Cells, times: Times, label: str) -> str:
    is_short = np.isnan(times.third) & ~np.isnan(times.first)
    is_clock = times.has_meridiem | times.zones.is_not_null().to_numpy()
    if not is_short.any() or is_clock[is_short].any():
        return "hh:mm"
    if re.search(r"(?i)\b(hh?|hr|hours?):(mm?|min)\b(?!:)", label):
        return "hh:mm"
    if (times.fraction[is_short] >= 0).any() or re.search(r"(?i)(?<!:)\b(mm?|min):s", label):
        return "mm:ss"
    raise AmbiguityError(
        f"{cells.describe(int(is_short.argmax()))} is a time with no date, "
        "in either hours and minutes or minutes and seconds.",
        "time_format",
        {"hours:minutes": "hh:mm", "minutes:seconds": "mm:ss"},
    )


def _unwrap(values: Array, period: int, cells: Cells, rollover: bool | None) -> None:
    """Add `period` in place at each point where the clock restarts from 0."""
    rows = np.flatnonzero(~np.isnan(values))
    steps = np.diff(values[rows])
    if (steps >= 0).all() or values[rows].max() > period:
        return
    shortest = (steps + period / 2) % period - period / 2
    direction = -1 if np.sign(shortest[abs(shortest) < period / 4]).sum() < 0 else 1
    reversals = -direction * steps
    if rollover is None:
        # A 12-hour clock goes from 12:59 to 1:00, which is also a large reversal.
        is_unclear = (reversals > 0) & (reversals <= period / 2)
        if (reversals < period / 4).all():
            return  # unsorted, or several runs that each start from 0
        if is_unclear.any():
            row = int(rows[(reversals >= period / 4).argmax() + 1])
            unit = "day" if period == DAY else "hour"
            raise AmbiguityError(
                f"{cells.describe(row)} is out of order, so it may belong to another {unit}.",
                "rollover",
                {f"a new {unit} at each reversal": True, "the times as written": False},
            )
    periods = direction * np.cumsum(np.r_[False, reversals > 0])
    values[rows] += period * (periods - periods.min())
