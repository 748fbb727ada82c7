"""Dates as days since 1970, in UTC, and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylab._utils.arrays import Array, split_into_blocks

EPOCH = np.datetime64(0, "D")
NOT_A_TIME = np.iinfo(np.int64).min
TICKS_PER_DAY = {"D": 1, "h": 24, "m": 1440, "s": 86_400} | {
    unit: 86_400 * 1000**power for power, unit in enumerate(["ms", "us", "ns", "ps", "fs", "as"], 1)
}


def convert_to_days(dates: NDArray[Any]) -> Array:
    """An instant gives the same number in any unit, and NaT gives NaN."""
    unit, multiple = np.datetime_data(dates.dtype)
    if unit not in TICKS_PER_DAY or multiple != 1 or not dates.dtype.isnative:
        unit = unit if unit in TICKS_PER_DAY else "D"
        dates = dates.astype(f"datetime64[{unit}]")
    ticks, ticks_per_day = dates.view(np.int64).reshape(-1), TICKS_PER_DAY[unit]
    if unit == "ns":  # a float cannot hold so many ticks, so whole days are taken out first
        days = np.empty(len(ticks))
        for rows in split_into_blocks(len(ticks), 4):
            whole = ticks[rows] // ticks_per_day
            np.add(whole, (ticks[rows] - whole * ticks_per_day) / ticks_per_day, out=days[rows])
    else:
        days = ticks / float(ticks_per_day)
    if len(ticks) and ticks.item(ticks.argmin()) == NOT_A_TIME:
        days[ticks == NOT_A_TIME] = np.nan
    return days.reshape(dates.shape)


def convert_to_dates(days: Array) -> NDArray[np.datetime64]:
    """Days since 1970 as dates, to the nearest microsecond."""
    return EPOCH + np.round(days * 86_400e6).astype("timedelta64[us]")
