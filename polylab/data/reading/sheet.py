"""The cells of one table, and the removal of blank rows, repeated headers and the footer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from polylab.data.reading.cells import (
    VALUE_KINDS,
    Kind,
    Row,
    classify_cell,
    count_filled,
    find_value_indices,
    format_stored_number,
)
from polylab.data.reading.layout import MAX_PREAMBLE, Layout, find_layout
from polylab.data.reading.options import Options
from polylab.data.reading.series import find_rows

MAX_FOOTER = 50  # rows


@dataclass
class Sheet:
    """The rows from `layout.start` down, of a text file or of one sheet of a workbook."""

    frame: pl.DataFrame  # String columns, unless already parsed; null where a cell is empty
    lines: NDArray[np.int32]  # each row's line number, from 1
    layout: Layout
    first_rows: list[Row]  # the preamble, the header and some data, as they were written
    title: str = ""  # of a workbook's sheet
    delimiter: str = ""  # of a text file
    line_noun: str = "line"  # what `lines` count
    block_starts: set[int] = field(default_factory=set)  # late lines that follow a blank row
    summaries: dict[int, str] = field(default_factory=dict)  # removed rows' labels, by line
    possible_summaries: dict[int, str] = field(default_factory=dict)  # labels that may be data

    def __len__(self) -> int:
        return len(self.lines)

    def locate_row(self, row: int) -> str:
        location = f"{self.line_noun} {self.lines[row]}"
        return f"Sheet {self.title!r}, {location}" if self.title else location.capitalize()

    def get_row(self, row: int) -> Row:
        cells = self.frame.row(int(row))
        return [format_stored_number(c) if isinstance(c, float) else str(c or "") for c in cells]

    def remove_rows(self, rows: ArrayLike) -> None:
        keep = np.ones(len(self), dtype=bool)
        keep[np.asarray(rows, dtype=np.intp)] = False
        count = int(np.count_nonzero(keep))
        if keep[:count].all():  # only rows at the end, so nothing needs to be copied
            self.frame, self.lines = self.frame.head(count), self.lines[:count]
        else:
            self.frame, self.lines = self.frame.filter(pl.Series(keep)), self.lines[keep]

    def remove_blank_rows(self) -> None:
        if all(column.has_nulls() for column in self.frame):
            is_blank = self.frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
            self.remove_rows(is_blank.arg_true().to_numpy())
        tail = self.lines[-MAX_FOOTER - 1 :]
        if len(tail) > 1:
            steps = np.diff(tail)  # some files have a blank row after every row
            self.block_starts = set(tail[1:][steps > steps.min()].tolist())

    def remove_repeated_headers(self) -> None:
        """Remove the header, and the preamble with it, wherever a logger wrote it again."""
        names, pattern = self.layout.names, self.layout.pattern
        index = next((i for i in pattern.indices if i < len(names) and names[i]), None)
        if index is None or self.frame.dtypes[index] != pl.String or not pattern.has_text(names):
            return
        anchors = find_rows(self.frame.to_series(index) == names[index])
        preamble = set(map(_mask_digits, self.first_rows[: self.layout.start]))
        repeated = set()
        for anchor in anchors:
            if list(filter(None, self.get_row(anchor))) != list(filter(None, names)):
                continue
            repeated.add(anchor)
            for step in (-1, 1):
                row = anchor + step
                while 0 <= row < len(self) and row not in repeated:
                    cells = self.get_row(row)
                    is_metadata = _mask_digits(cells) in preamble or count_filled(cells) == 1
                    if not is_metadata or not (pattern.has_text(cells) or _is_note(cells)):
                        break
                    repeated.add(row)
                    row += step
        if repeated:
            self.remove_rows(list(repeated))

    def reject_second_table(self, row: int) -> None:
        """Raise if the row has text in every value column, with more rows below it."""
        pattern = self.layout.pattern
        cells = self.get_row(row)
        if row < len(self) - 1 and pattern.has_text(cells) and pattern.names_every_column(cells):
            raise ValueError(
                f"{self.locate_row(row)}: {cells[pattern.indices[0]][:60]!r} may start a second "
                "table, with other columns. Save each table in its own file or sheet."
            )

    def remove_footer(self) -> None:
        """Remove the closing notes, which start with a lone cell or below a blank row."""
        pattern = self.layout.pattern
        start, has_text = len(self), False
        for row in range(len(self) - 1, max(len(self) - 1 - MAX_FOOTER, 0), -1):
            cells = self.get_row(row)
            value_count = sum(classify_cell(c) in VALUE_KINDS for c in pattern.get_cells(cells))
            texts = [cell for cell in cells if classify_cell(cell) is Kind.TEXT]
            if value_count >= 2 or (texts and _is_mistyped(texts[0])):
                break
            has_text |= bool(texts)
            is_lone = count_filled(cells) == 1
            if self.delimiter == " " and not value_count:
                is_lone = count_filled(cells) != pattern.width  # a sentence, split at its spaces
            if self.lines[row] in self.block_starts or self.lines[row] - 1 in self.summaries:
                is_data = classify_cell(cells[pattern.indices[0]]) in VALUE_KINDS and not is_lone
                if not is_data and (texts or (is_lone and has_text)):
                    start = row
            # In a column of labels, a lone label is an incomplete row.
            elif (
                is_lone
                and texts
                and not (pattern.indices[0] and re.fullmatch(r"\w+( \w+)?", cells[0]))
            ):
                start = row
        if start < len(self):
            self.remove_rows(range(start, len(self)))

    def remove_empty_columns(self) -> None:
        """Remove the columns at the right that have neither a name nor a cell."""
        names = self.layout.names
        min_width = max([2, *(i + 1 for i, name in enumerate(names) if name)])
        columns = self.frame.get_columns()
        while len(columns) > min_width and columns[-1].null_count() == len(self):
            columns.pop()
        self.frame = pl.DataFrame(columns)


def build_sheet(
    rows: list[Row], options: Options, title: str = "", delimiter: str = ""
) -> Sheet | None:
    """Build a sheet from all the rows of a file. Return None if they hold no table."""
    if options.transpose:
        variables = [row for row in rows if len(find_value_indices(row)) >= 2]
        rows = [list(cells) for cells in zip_longest(*variables, fillvalue="")]
    first_rows = rows[:MAX_PREAMBLE]
    layout = find_layout(first_rows, options)
    if layout is None or layout.start == len(rows):
        return None
    frame = build_frame(rows[layout.start :])
    lines = np.arange(layout.start + 1, len(rows) + 1, dtype=np.int32)
    line_noun = "column" if options.transpose else "row"
    return Sheet(frame, lines, layout, first_rows, title, delimiter, line_noun)


def build_frame(rows: Sequence[Sequence[str]], min_width: int = 0) -> pl.DataFrame:
    """Build String columns of the stripped cells, with null for blank or absent ones."""
    columns = zip_longest(*rows, [""] * min_width, fillvalue="")
    return pl.DataFrame(
        [
            pl.Series(str(index), [cell.strip() or None for cell in cells[:-1]], pl.String)
            for index, cells in enumerate(columns)
        ]
    )


def _mask_digits(row: Row) -> str:
    """Join the cells without their numbers, which differ each time that a logger restarts."""
    return re.sub(r"[\d\s]+", "", "".join(row))


def _is_note(row: Row) -> bool:
    return classify_cell(row[0]) is Kind.TEXT and count_filled(row) == 1


def _is_mistyped(cell: str) -> bool:
    """Whether the text is data such as "4;5", and not a footnote such as "1) Provisional"."""
    return bool(re.match(r"[-+−.]?\d", cell)) and not re.search(r"\s[^\W\d]{3}", cell)
