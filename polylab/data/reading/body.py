"""Parsing the rows below the header, once the layout is known."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polylab.data.reading.cells import find_value_indices
from polylab.data.reading.content import Content, count_byte
from polylab.data.reading.dates import build_iso_conversion
from polylab.data.reading.numbers import infer_decimal_marks
from polylab.data.reading.options import Options
from polylab.data.reading.series import strip_cells
from polylab.data.reading.sheet import build_frame
from polylab.data.reading.source import check_cell_count
from polylab.data.reading.text import blank_comments

MIN_POLARS_BYTES = 20_000  # the csv module parses less than this before Polars has started
MIN_TYPED_BYTES = 100_000  # a smaller file stays text, so that its preview is as written
PARSED_BLOCK_BYTES = 2**23  # smaller blocks leave the threads of Polars idle
ZLIB_SIGNATURES = (b"x^", b"x\x01", b"x\xda")  # Polars takes "x^2,1,2" for compressed data
UNCLOSED_QUOTE = 'a quotation mark (") opens a cell and is not closed there. Close or remove it.'


class Body(NamedTuple):
    """The part of a file below its header."""

    content: Content  # the whole file
    offset: int  # in bytes
    skipped_line_count: int
    delimiter: str
    samples: list[tuple[str, ...]]  # for each column, its first and last cells

    def contains(self, text: bytes) -> bool:
        def search(block: bytes) -> bool:
            return text in blank_comments(block, self.delimiter)

        return any(self.content.map_blocks(search, self.offset))


class Schema(NamedTuple):
    """How Polars converts the columns."""

    dtypes: list[pl.DataType]
    conversions: Sequence[pl.Expr] = ()  # of the dates
    decimal: str = "."


class OpenQuoteError(Exception):
    """A block has an odd number of quotation marks, so it may end inside a cell."""


def parse_body(body: Body, options: Options) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Return the stripped cells, and each row's line number."""
    if body.content.size >= MIN_TYPED_BYTES:
        with suppress(pl.exceptions.PolarsError, csv.Error):  # a cell is unlike the sample
            return _parse_regular(body, _infer_schema(body, options))
    if body.content.size >= MIN_POLARS_BYTES:
        with suppress(pl.exceptions.PolarsError, csv.Error):
            return _parse_regular(body, Schema([pl.String()] * len(body.samples)))
    return _parse_irregular(body)


def _parse_regular(body: Body, schema: Schema) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Parse with Polars, which raises if a row is too wide. Irregular quotes raise csv.Error."""
    try:
        frame, line_count = _parse_blocks(body, schema, PARSED_BLOCK_BYTES)
    except OpenQuoteError:
        frame, line_count = _parse_blocks(body, schema, body.content.size)
    first_line = body.skipped_line_count + 1
    lines = np.arange(first_line, first_line + len(frame) + 1, dtype=np.int32)
    if len(frame) < line_count:
        frame, line_breaks = _join_multiline_cells(frame, body.delimiter)
        lines[1:] += line_breaks.cumsum()
    if lines[-1] != first_line + line_count:
        raise csv.Error
    return pl.DataFrame(list(map(strip_cells, frame))), lines[:-1]


def _parse_blocks(body: Body, schema: Schema, block_bytes: int) -> tuple[pl.DataFrame, int]:
    """Return the cells and the number of lines. Each block is checked just before it is parsed."""
    line_counts = []

    def parse_block(block: bytes) -> pl.DataFrame:
        block = blank_comments(block, body.delimiter)
        line_counts.append(_count_lines(block))
        check_cell_count(sum(line_counts), len(schema.dtypes))
        has_quotes = b'"' in block
        if has_quotes and body.delimiter != " " and f'{body.delimiter} "'.encode() in block:
            raise csv.Error  # Polars would not skip the space
        if has_quotes and block_bytes < body.content.size and count_byte(block, b'"') % 2:
            raise OpenQuoteError
        query = pl.scan_csv(
            BOM_UTF8 + block if block.startswith(ZLIB_SIGNATURES) else block,
            has_header=False,
            separator=body.delimiter,
            quote_char='"' if has_quotes else None,
            schema={str(index): dtype for index, dtype in enumerate(schema.dtypes)},
            missing_columns="insert",
            decimal_comma=schema.decimal == ",",
        )
        return query.with_columns(schema.conversions).collect()

    frames = body.content.map_blocks(parse_block, body.offset, block_bytes)
    return pl.concat(frames), sum(line_counts)


def _count_lines(block: bytes) -> int:
    return count_byte(block, b"\n") + (not block.endswith(b"\n"))


def _infer_schema(body: Body, options: Options) -> Schema:
    """Find the columns of plain numbers and ISO dates, which are faster to convert in parsing."""
    cells = (cell for sample in body.samples for cell in sample)
    marks = {options.decimal} if options.decimal else infer_decimal_marks(cells)
    if not marks and (body.delimiter == "," or not body.contains(b".")):
        marks = {"."}
    # With decimal_comma, Polars would accept 1.234 too, as a fraction.
    is_comma = marks == {","} and body.delimiter != "," and not body.contains(b".")
    decimal = "," if is_comma else "."
    plain = re.compile(rf"[-+]?\d*[{decimal}]?\d+([eE][-+]?\d+)?")
    dtypes: list[pl.DataType] = []
    conversions = []
    for index, sample in enumerate(body.samples):
        filled = list(filter(None, sample))
        is_plain = marks == {decimal} and filled and all(map(plain.fullmatch, filled))
        dtypes.append(pl.Float64() if is_plain else pl.String())
        if len(set(map(len, filled))) == 1 and not options.na_values:
            conversion = build_iso_conversion(pl.col(str(index)), filled[0])
            if conversion is not None:
                conversions.append(conversion.alias(str(index)))
    return Schema(dtypes, conversions, decimal)


def _parse_irregular(body: Body) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Parse with the csv module, which takes any row and knows its line number."""
    skipped, delimiter, width = body.skipped_line_count, body.delimiter, len(body.samples)
    block = blank_comments(body.content.read(body.offset), delimiter)
    check_cell_count(_count_lines(block), width)
    # An unclosed quote would swallow this last line.
    file = io.StringIO(f"{block.decode()}\n\0", newline=None)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    rows, lines, line = [], [], skipped + 1
    try:
        for row in reader:
            next_line = skipped + reader.line_num + 1
            if next_line > line + 1:
                row = [_join_lines(cell, index, delimiter) for index, cell in enumerate(row)]
            if row:
                rows.append(tuple(row))  # the garbage collector soon ignores tuples of strings
                lines.append(line)
            line = next_line
    except csv.Error:
        raise ValueError(f"Line {line}: {UNCLOSED_QUOTE}") from None
    check_cell_count(len(rows), max(map(len, rows)))
    return build_frame(rows[:-1], width), np.array(lines[:-1], dtype=np.int32)


def _join_multiline_cells(
    frame: pl.DataFrame, delimiter: str
) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Put each cell on one line, and count the line breaks that each row had."""
    line_breaks = np.zeros(len(frame), dtype=np.int32)
    for index, column in enumerate(frame.get_columns()):
        if column.dtype == pl.String:
            rows = column.str.contains("\n", literal=True).arg_true().to_numpy()
            if cells := column.gather(rows).to_list():
                line_breaks[rows] += [cell.count("\n") for cell in cells]
                joined = [_join_lines(cell.replace("\r", ""), index, delimiter) for cell in cells]
                frame = frame.with_columns(column.scatter(rows, joined))
    return frame, line_breaks


def _join_lines(cell: str, index: int, delimiter: str) -> str:
    """Put a quoted cell on one line. Two stray quotes, such as ditto marks, swallow rows."""
    first, *others = cell.split("\n")
    rows = (line.split(delimiter) for line in others)
    if others and (
        cell.endswith("\0")
        or first.startswith(delimiter)
        or any(len(row) > index and len(find_value_indices(row)) >= 2 for row in rows)
    ):
        raise csv.Error
    return " ".join([first, *others])
