"""One column of a table: its names, its kind and its values."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polylab._utils.arrays import Array
from polylab.data.reading.cells import (
    MISSING,
    VALUE_KINDS,
    Kind,
    Row,
    classify_cell,
    format_for_display,
    is_comment,
)
from polylab.data.reading.dates import parse_compact_dates, parse_dates, parse_serial_dates
from polylab.data.reading.numbers import (
    find_decimal,
    find_first_value,
    find_sentinels,
    parse_numbers,
    reject_text,
)
from polylab.data.reading.options import AmbiguityError, Options
from polylab.data.reading.series import Cells, copy_to_numpy
from polylab.data.reading.sheet import Sheet
from polylab.data.reading.times import parse_seconds, parse_times_of_day

SAMPLE_SIZE = 40
UNIT_SUFFIX = re.compile(r" ?[(\[][^(\[]*[)\]]$")
DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha|(time)?stamp)|^day$", re.IGNORECASE)
PERIOD_NAME = re.compile(r"month|period|yyyy|^time$", re.IGNORECASE)


class Column:
    """The column of `sheet` at `index`. `position` counts through all the file's sheets."""

    def __init__(self, sheet: Sheet, index: int, position: int, options: Options) -> None:
        self.sheet, self.index, self.position, self.options = sheet, index, position, options
        self.cells = sheet.frame.to_series(index)
        layout = sheet.layout
        heading, unit, alias = (
            row[index] if index < len(row) else ""
            for row in (layout.names, layout.units, layout.aliases)
        )
        self.heading = format_for_display(heading) if sheet.title else heading
        self.name = self.heading or f"column {position}"
        unit = re.sub(r"^[(\[](.*)[)\]]$", r"\1", unit).strip()
        self.aliases = [name for name in (unit, alias) if name]
        self.label = self.name if unit in MISSING else f"{self.name} ({unit})"

    @cached_property
    def sample(self) -> Row:
        """Some cells that are not missing, from all along the column."""
        markers = MISSING.union(self.options.na_values)
        if self.cells.dtype != pl.String:
            rows = self.sheet.first_rows[self.sheet.layout.start :]
            rows = [row for row in rows if not is_comment(row)]
            return [cell for row in rows for cell in row[self.index :][:1] if cell not in markers]
        cells = [cell for cell in _take_sample(self.cells) if cell and cell not in markers]
        if len(cells) < SAMPLE_SIZE / 4 and len(self.cells) > SAMPLE_SIZE:  # a sparse column
            return _take_sample(self.cells.filter(~self.cells.is_in(list(markers))))
        return cells

    @cached_property
    def kind(self) -> Kind:
        """Stray words do not make a column text: they are reported when it is converted."""
        if self.cells.dtype != pl.String:
            return Kind.NUMBER if self.cells.dtype == pl.Float64 else Kind.DATE
        kinds = list(map(classify_cell, self.sample))
        if not kinds:
            return Kind.EMPTY
        commonest = max(VALUE_KINDS, key=kinds.count)
        return commonest if 3 * kinds.count(commonest) >= len(kinds) else Kind.TEXT

    def is_index(self) -> bool:
        """Whether this is the unnamed index that pandas and R write first."""
        names = self.sheet.layout.names
        if self.index > 0 or self.heading not in ("", "Unnamed: 0") or not any(names[1:2]):
            return False
        return all(cell.isdecimal() for cell in self.sample)

    def is_annotation(self) -> bool:
        """Whether this unnamed column holds just a few cells beside a table that has names."""
        is_sparse = 2 * self.cells.null_count() > len(self.cells)
        return is_sparse and not self.heading and bool(self.sheet.layout.names)

    def convert(
        self, infer_table_marks: Callable[[], set[str]], is_x: bool
    ) -> tuple[NDArray[Any], str]:
        """Return the values, with NaN or NaT where one is missing, and their label.

        `infer_table_marks` returns the decimal marks that the table's columns prove.
        """
        if self.kind is Kind.EMPTY:
            raise ValueError(f"Column {self.name!r} has no values. Choose another.")
        if self.cells.dtype == pl.Datetime:
            return copy_to_numpy(self.cells), self.label
        if self.kind is Kind.DATE:
            return parse_dates(self._mask_missing(), self.options), self.label
        if self.kind is Kind.TIME:
            seconds = parse_seconds(self._mask_missing(), self.label, self.options, is_x)
            return seconds, f"{UNIT_SUFFIX.sub('', self.label)} (s)"
        numbers = self.cells
        if numbers.dtype == pl.String:
            cells = Cells(self.cells, self.sample, self.describe_cell)
            decimal = self.options.decimal or find_decimal(
                cells, infer_table_marks, self.sheet.delimiter
            )
            numbers = parse_numbers(cells, decimal, self.options.na_values)
        values = self._mask_codes(copy_to_numpy(numbers))
        return self._convert_numeric_dates(values) if is_x else values, self.label

    def convert_times_of_day(self) -> NDArray[np.timedelta64]:
        return (
            self._mask_missing().map_distinct(parse_times_of_day).cast(pl.Duration("us")).to_numpy()
        )

    def _convert_numeric_dates(self, values: Array) -> NDArray[Any]:
        """Return numbers that denote dates, such as 20240131, as dates, and others as they are."""
        if self.options.numeric_dates is False:
            return values
        is_named = DATE_NAME.search(self.label) is not None
        dates = parse_compact_dates(values)
        if dates is not None and (is_named or PERIOD_NAME.search(self.label)):
            return dates
        if dates is None and (is_named or self.options.numeric_dates):
            dates = parse_serial_dates(values)
        if dates is None:
            return values
        if not self.options.numeric_dates:
            row = find_first_value(values)
            raise AmbiguityError(
                f"{self.describe_cell(row)} could be the date {dates[row].astype('M8[D]')}.",
                "numeric_dates",
                {"dates": True, "numbers": False},
            )
        return dates

    def describe_cell(self, row: int) -> str:
        """Return the subject of an error about the cell, unless its whole row is the cause."""
        self.sheet.reject_second_table(row)
        return (
            f"{self.sheet.locate_row(row)}: {self.format_cell(row)!r:.60} in column {self.name!r}"
        )

    def format_cell(self, row: int) -> str:
        cell = self.cells[int(row)]
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0")
        return format_for_display(cell or "") if self.sheet.title else str(cell or "")

    def _mask_missing(self) -> Cells:
        is_missing = self.cells.is_in([*MISSING, *self.options.na_values])
        text = self.cells.set(is_missing, None) if is_missing.any() else self.cells
        return Cells(text, self.sample, self.describe_cell)

    def _mask_codes(self, values: Array) -> Array:
        """Replace the numbers that denote a missing value with NaN, and reject infinity."""
        for marker in self.options.na_values:
            with suppress(ValueError):
                values = np.where(values == float(marker.replace(",", ".")), np.nan, values)
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if np.isinf(low) or np.isinf(high):
            row = int(np.isinf(values).argmax())
            cause = f"{self.describe_cell(row)} is infinite, or too large for float64."
            reject_text(cause, self.format_cell(row), self.options.na_values)
        drop_sentinels = self.options.drop_sentinels
        if drop_sentinels is False or not (codes := find_sentinels(values, low, high)):
            return values
        is_code = np.isin(values, codes)
        if drop_sentinels is None:
            raise AmbiguityError(
                f"{self.describe_cell(int(is_code.argmax()))} is far from the other values, "
                "and is a common code for a missing value.",
                "drop_sentinels",
                {"a missing value": True, "a measurement": False},
            )
        return np.where(is_code, np.nan, values)


def _take_sample(cells: pl.Series) -> Row:
    return cells[list(range(0, len(cells), len(cells) // SAMPLE_SIZE + 1))].to_list()
