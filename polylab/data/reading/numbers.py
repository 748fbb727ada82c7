"""Converting a column of text to the numbers that float() gives."""

from collections.abc import Callable, Iterable
from typing import NoReturn

import numpy as np
import polars as pl

from polylab._utils.arrays import Array
from polylab.data.reading.cells import (
    FULL_WIDTH,
    GROUPING,
    INFINITY,
    MISSING,
    NUMBER,
    OTHER_MARK,
    STATUS_FLAG,
    SYMBOLS,
)
from polylab.data.reading.options import AmbiguityError
from polylab.data.reading.series import CELL, Cells, evaluate

DIGITS_TO_ONES = str.maketrans("23456789", "11111111")  # NUMBER treats these digits alike
# Codes that loggers and archives write for a missing value, and instruments for an overload.
SENTINELS = [
    *(sign * (10.0**digits - 1) for sign in (-1, 1) for digits in range(3, 8)),
    *(sign * code for sign in (-1, 1) for code in (99.99, 999.9, 999.99, 9999.9, 9999.99)),
    *(-99, -99.9, -9.99, -999.25, -6999, -7999, -32768, 9.9e37, -9.9e37, 9.91e37),
]


def infer_decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks that the cells prove: 1,5 proves one, and 1,234 does not."""
    distinct = {cell.translate(DIGITS_TO_ONES) for cell in cells}
    matches = ([mark for mark in ".," if NUMBER[mark].fullmatch(cell)] for cell in distinct)
    return {marks[0] for marks in matches if len(marks) == 1}


def find_decimal(cells: Cells, infer_table_marks: Callable[[], set[str]], delimiter: str) -> str:
    """Return the decimal mark that the column proves, or else the only one that the table does."""
    for cell in cells.sample:
        if not cell.isdecimal() and (marks := infer_decimal_marks([cell])):
            return marks.pop()
    marked = cells.text.filter(evaluate(cells.text, CELL.str.contains("[.,]")))
    if marked.is_empty():
        return "."
    is_point, is_comma = (evaluate(marked, _match_number(mark)) for mark in ".,")
    if len(proofs := is_point.filter(is_point != is_comma)):
        return "." if proofs[0] else ","
    if len(marks := infer_table_marks()) == 1:
        return marks.pop()
    ambiguous = marked.filter(is_point)
    # 1.234 is a fraction, unless semicolons or a neighbour such as 987 suggest an integer.
    if len(ambiguous) and (
        delimiter == ";"
        or ambiguous.str.contains(",").any()
        or (delimiter != "," and cells.text.str.contains("^[1-9][0-9]{2}$").any())
    ):
        cell = ambiguous[0]
        point, comma = cell.replace(",", ""), cell.replace(".", "").replace(",", ".")
        raise AmbiguityError(
            f"{cells.describe_first(cell)} is ambiguous.",
            "decimal",
            {f"decimal point: {point}": ".", f"decimal comma: {comma}": ","},
            f'Pass decimal="." if it is {point}, or decimal="," if {comma}.',
        )
    return "."


def parse_numbers(cells: Cells, decimal: str, na_values: list[str]) -> pl.Series:
    """Convert the cells to Float64, with null or NaN for missing values."""
    separators = OTHER_MARK[decimal] + GROUPING + SYMBOLS
    sample = "".join(cells.sample)
    # The first pass handles only the characters in the sample, since each takes a scan.
    values = evaluate(cells.text, _build_conversion(decimal, set(separators) & set(sample)))
    remainder = cells.text.clear()
    if values.null_count() > cells.text.null_count():
        rows = evaluate(values, CELL.is_null().arg_true())
        rows = rows.filter(~cells.text[rows].is_in([*MISSING, *na_values]))
        remainder = cells.text[rows]
    if len(remainder):
        remainder = remainder.str.replace_many(FULL_WIDTH)
        converted = evaluate(remainder, _build_conversion(decimal, set(separators), True))
        if converted.has_nulls():
            row = rows[converted.is_null().arg_true()[0]]
            _reject_cell(cells.describe(row), cells.text[row], decimal, na_values)
        values = values.scatter(rows, converted)
    for symbol in SYMBOLS:  # 5% beside 0.07, or $5 beside €5, are not in the same unit
        if symbol in sample or (
            len(remainder) and remainder.str.contains(symbol, literal=True).any()
        ):
            has_symbol = cells.text.str.contains(symbol, literal=True)
            first = values.is_not_null().arg_true()[0]
            problem = f"has another unit than {cells.text[first]!r} above it. Use one unit."
            cells.reject((has_symbol != has_symbol[first]) & values.is_not_null(), problem)
    return values


def find_sentinels(values: Array, low: float, high: float) -> list[float]:
    """Return the codes such as -999 among `values`, if they lie far outside all other values."""
    if low not in SENTINELS and high not in SENTINELS:
        return []
    is_code = np.isin(values, SENTINELS)
    others = values[~is_code & ~np.isnan(values)]
    if len(others) < 2:
        return []
    low, high = float(others.min()), float(others.max())
    lower_limit, upper_limit = 0 if low >= 0 else low - (high - low) / 2, high + (high - low)
    codes = np.unique(values[is_code]).tolist()
    return [code for code in codes if not lower_limit <= code <= upper_limit]


def find_first_value(values: Array) -> int:
    """Return the index of the first value that is not NaN."""
    return int(np.isnan(values).argmin()) if np.isnan(values[0]) else 0


def _match_number(decimal: str) -> pl.Expr:
    return CELL.str.contains(f"^(?:{NUMBER[decimal].pattern})$")


def _build_conversion(decimal: str, separators: set[str], is_complete: bool = False) -> pl.Expr:
    """Build an expression that gives each cell's number, or null if it needs more steps."""
    text = CELL
    if is_complete:
        text = text.str.replace(f"{STATUS_FLAG}$", "").str.replace_all("[−–]", "-")
    if not separators:
        if decimal == ".":
            return text.cast(pl.Float64, strict=False)
        is_valid = ~CELL.str.contains(".", literal=True)
    else:
        is_valid = _match_number(decimal)
        for separator in separators | {OTHER_MARK[decimal]}:
            text = text.str.replace_all(separator, "", literal=True)
    if decimal == ",":
        text = text.str.replace(",", ".", literal=True)
    return pl.when(is_valid).then(text.cast(pl.Float64, strict=False))


def _reject_cell(subject: str, cell: str, decimal: str, na_values: list[str]) -> NoReturn:
    other = OTHER_MARK[decimal]
    if NUMBER[other].fullmatch(cell):
        raise ValueError(
            f'{subject} is not a number when the decimal mark is "{decimal}". Write the whole '
            f'column with one mark, and pass decimal="{other}" if it is that one.'
        )
    reject_text(
        f"{subject} is {'infinite' if INFINITY.fullmatch(cell) else 'not a number'}.",
        cell,
        na_values,
    )


def reject_text(cause: str, cell: str, na_values: list[str]) -> NoReturn:
    """Raise the error for a cell that is not a value, offering to treat it as missing."""
    markers = [*na_values, cell]
    raise AmbiguityError(
        cause,
        "na_values",
        {f"{cell[:60]!r} is a missing value: drop its rows": markers},
        f"Correct it, pass na_values={markers!r:.200} to drop its row, "
        "or choose other columns with x= and y=.",
    )
