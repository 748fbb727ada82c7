"""Converting a column of text to dates, without guessing the order of the fields."""

import datetime
import re
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polylab._utils.arrays import Array
from polylab.data.reading.cells import DATE_TIME_SEPARATOR, DAY, MONTHS
from polylab.data.reading.numbers import find_first_value, reject_text
from polylab.data.reading.options import AmbiguityError, Options
from polylab.data.reading.series import CELL, Cells, copy_to_numpy, evaluate
from polylab.data.reading.times import parse_times_of_day, parse_zone

type Dates = NDArray[np.datetime64]
type Fields = tuple[int, int, int]  # year, month and day; a two-digit year is below 100

ISO_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d(\.(?:\d{3}){1,3})?)?(Z|[-+]\d\d:\d\d|))?"
)
TWO_DIGIT_FIELDS = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
DAYFIRST_CHOICES = frozendict({"day/month/year": True, "month/day/year": False})
INVALID = (0, 0, 0)


def parse_dates(cells: Cells, options: Options) -> Dates:
    """Convert the cells to datetime64[us], with NaT for missing values."""
    if (conversion := build_iso_conversion(CELL, cells.sample[0])) is not None:
        with suppress(pl.exceptions.PolarsError):
            return copy_to_numpy(evaluate(cells.text, conversion))
    starts = evaluate(cells.text, CELL.str.find(f"{DATE_TIME_SEPARATOR}[0-9]{{1,2}}:"))
    days = cells._replace(text=cells.text.str.slice(0, starts.fill_null(1000)))
    dates = days.map_distinct(partial(_parse_days, options=options))
    del days  # 16 bytes a row
    if starts.count():
        times = cells._replace(text=cells.text.str.slice(starts).str.strip_chars_start("T, "))
        dates += times.map_distinct(parse_times_of_day).fill_null(0)
    return copy_to_numpy(dates.cast(pl.Datetime("us")))


def parse_compact_dates(values: Array) -> Dates | None:
    """Convert numbers such as 202401, 20240131 or 202401311530, if all are valid dates."""
    digits = f"{values[find_first_value(values)]:.0f}"
    if not re.fullmatch(r"(18|19|20)\d\d(0[1-9]|1[0-2])(\d\d){0,4}", digits):
        return None
    numbers = pl.Series(values, nan_to_null=True)
    if not ((numbers % 1 == 0) & (numbers // 10 ** (len(digits) - 4)).is_between(1800, 2099)).all():
        return None
    text = numbers.cast(pl.Int64).cast(pl.String) + "01000000"[len(digits) - 6 :]
    dates = text.str.to_datetime("%Y%m%d%H%M%S", time_unit="us", strict=False)
    return copy_to_numpy(dates) if dates.null_count() == numbers.null_count() else None


def parse_serial_dates(values: Array) -> Dates | None:
    """Convert a spreadsheet's day numbers, if all lie between 1954 and 2064."""
    if not (np.fmin.reduce(values) >= 20_000 and np.fmax.reduce(values) <= 60_000):
        return None
    milliseconds = np.round(values * 86_400e3).astype("timedelta64[ms]")
    return np.datetime64("1899-12-30", "us") + milliseconds


def build_iso_conversion(column: pl.Expr, example: str) -> pl.Expr | None:
    """Build an expression that raises unless every cell has the ISO 8601 format of `example`."""
    match = ISO_DATE.fullmatch(example)
    if match is None:
        return None
    separator, seconds, fraction, zone = match.groups()
    date_format = "%Y-%m-%d"
    if separator:
        fraction_format = f".%{len(fraction) - 1}f" if fraction else ""
        date_format += f"{separator}%H:%M{':%S' if seconds else ''}{fraction_format}{zone}"
    # Without the test of length, 24-01-15 would be read as a date in the year 24.
    checked = pl.when(column.str.len_bytes() != len(example)).then(pl.lit("?")).otherwise(column)
    dates = checked.str.to_datetime(date_format, time_unit="us", cache=False)
    # As a literal in the format, the zone is much faster to match than with %z.
    return dates - pl.duration(seconds=parse_zone(zone), time_unit="us") if zone else dates


def _parse_days(days: Cells, options: Options) -> pl.Series:
    """Convert distinct dates without times to microseconds since 1970."""
    _reject_year_spans(days)
    fields = _complete_years(days, _select_order(days, options), options.century)
    days.reject([not _is_valid(f) for f in fields], "is not a date in that century. Correct it.")
    return pl.Series([datetime.date(*each) for each in fields]).cast(pl.Datetime("us")).cast(int)


def _reject_year_spans(days: Cells) -> None:
    """Reject fiscal years such as 2009-10 and 2010-11, which look like months."""
    spans = (re.fullmatch(r"(\d{4})[-/](\d\d)", day) for day in days.sample)
    if len(days.sample) > 1 and all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in spans):
        raise ValueError(
            f"{days.describe(0)} is a span of two years, not a month. Write its first year alone."
        )


def _select_order(days: Cells, options: Options) -> list[Fields]:
    """Split the days in the order of fields that `options` give, or the only one possible."""
    orders = ("dmy", "mdy", "ymd")
    dmy, mdy, ymd = ([_split_day(day, order) for day in days.sample] for order in orders)
    for index, day in enumerate(days.sample):
        if dmy[index] == mdy[index] == ymd[index] == INVALID:
            reject_text(f"{days.describe(index)} is not a date.", day, options.na_values)
    dayfirst = options.dayfirst
    if options.yearfirst:
        days.reject([f == INVALID for f in ymd], "is not a date with the year first.")
        return ymd
    if dayfirst is None:
        short = [i for i, day in enumerate(days.sample) if TWO_DIGIT_FIELDS.fullmatch(day)]
        if short:
            cause = f"{days.describe(short[0])} has a two-digit year, so its order is unclear."
            # Year first is offered where it puts the dates closest together.
            if options.yearfirst is None and _measure_span(ymd) <= min(
                map(_measure_span, (dmy, mdy))
            ):
                raise AmbiguityError(
                    cause,
                    "yearfirst",
                    {"year/month/day": True, "year last": False},
                    "Pass yearfirst=True for year/month/day, dayfirst=True for day/month/year, "
                    "or dayfirst=False for month/day/year.",
                )
            raise AmbiguityError(cause, "dayfirst", DAYFIRST_CHOICES)
        if dmy != mdy and INVALID not in dmy and INVALID not in mdy:
            index = next(i for i in range(len(dmy)) if dmy[i] != mdy[i])
            cause = f"{days.describe(index)} could have day and month swapped."
            raise AmbiguityError(cause, "dayfirst", DAYFIRST_CHOICES)
        dayfirst = dmy.count(INVALID) <= mdy.count(INVALID)
    fields = dmy if dayfirst else mdy
    days.reject(
        [each == INVALID for each in fields],
        f"is not a date with the {'day' if dayfirst else 'month'} first. Write the whole column "
        f"in one order, and pass dayfirst={not dayfirst} if it is the other.",
    )
    return fields


def _split_day(day: str, order: str) -> Fields:
    """Return year, month and day, or INVALID. `order` applies only where the text has none."""
    if not DAY.fullmatch(day):
        return INVALID
    digits = re.findall(r"\d+", day)
    numbers = list(map(int, digits))
    word = "".join(re.findall("[a-z]", day.lower()))[:3]
    is_year_first = len(digits[0]) == 4
    if word in MONTHS:
        year = numbers.pop(0 if is_year_first else -1)
        fields = year, MONTHS.index(word) + 1, numbers[0] if numbers else 1
    elif len(numbers) == 2:
        year, period = numbers if is_year_first else numbers[::-1]
        fields = year, 3 * period - 2 if word == "q" else period, 1
    else:
        if is_year_first or (order == "ymd" and len(digits[2]) != 4):
            order = "ymd"
        elif order == "ymd":
            return INVALID
        fields = numbers[order.index("y")], numbers[order.index("m")], numbers[order.index("d")]
    return fields if _is_valid((fields[0] or 2000, *fields[1:])) else INVALID


def _is_valid(fields: Fields) -> bool:
    with suppress(ValueError):
        datetime.date(*fields)
        return True
    return False


def _measure_span(fields: list[Fields]) -> float:
    """Return the approximate number of days from the earliest date to the latest."""
    if INVALID in fields:
        return np.inf
    return float(np.ptp(np.array(fields) @ [365, 30.4, 1]))


def _complete_years(days: Cells, fields: list[Fields], century: int | None) -> list[Fields]:
    """Give two-digit years their century. `century` is that of the earliest year."""
    years = sorted({year for year, _, _ in fields if year < 100})
    if not years:
        return fields
    # The series starts after the longest run of absent years: 98, 99, 00, 01 starts at 98.
    start = years[int(np.diff([years[-1] - 100, *years]).argmax())]
    if century is None:
        # POSIX puts 69 to 99 in the 1900s, and the rest in the 2000s. A future year is suspect.
        future = range(datetime.date.today().year % 100 + 2, 69)
        for index, (year, _, _) in enumerate(fields):
            if year in future:
                raise AmbiguityError(
                    f"{days.describe(index)} has a two-digit year, so its century is unclear.",
                    "century",
                    {f"years from {base + start}": base for base in (1900, 2000)},
                )
        century, start = 1900, 69
    return [
        (year if year >= 100 else century + start + (year - start) % 100, month, day)
        for year, month, day in fields
    ]
