"""Reading delimited text: finding its delimiter and layout in a sample of its lines."""

import csv
import re
from contextlib import suppress
from itertools import islice, zip_longest

from polylab.data.reading.body import Body, parse_body
from polylab.data.reading.cells import Kind, Row, classify_cell, find_value_indices, is_comment
from polylab.data.reading.content import Content
from polylab.data.reading.layout import MAX_PREAMBLE, find_layout
from polylab.data.reading.options import AmbiguityError, Options
from polylab.data.reading.sheet import MAX_FOOTER, Sheet, build_sheet
from polylab.data.reading.source import MAX_COLUMNS, check_cell_count
from polylab.data.reading.text import SAMPLE_BYTES, blank_comments, normalize_spaces, normalize_text

DELIMITERS = "\t;|, "
NUMBER_WITH_UNIT = re.compile(r"[-+]?[\d.,]+ (?:°|[^\W\d])\S*")
SAMPLE_ROW_COUNT = 40  # most tables start well within these


def read_delimited(content: Content, options: Options) -> Sheet:
    """Split UTF-8 text into cells."""
    content, delimiter = normalize_text(content)
    head = _read_first_lines(content)
    delimiter, row_count = _find_delimiter(head, delimiter or DELIMITERS)
    if delimiter == " ":
        content = normalize_spaces(content)
        head = _read_first_lines(content)
    rows, starts = _split_rows(head, delimiter, row_count)
    if options.transpose:
        return _read_transposed(content, delimiter, options)
    is_quoted = 2 * sum(head[i].startswith('"') for i in starts[:-1]) > len(rows)
    layout = find_layout(rows, options, delimiter, is_quoted)
    if layout is None or layout.start == len(rows):
        raise ValueError(
            f"No table found: no line has two numbers or dates. {_suggest_remedy(head)}"
        )
    if delimiter == "," and options.decimal != "." and not layout.names:
        _reject_single_column(rows, layout.start)
    skipped = starts[layout.start]
    offset = sum(len(line.encode()) + 1 for line in head[:skipped])
    # The footer may have a wider row than the table, and text in a column of numbers.
    end = blank_comments(content.read(max(offset, content.size - 10_000)), delimiter)
    tail = end.decode(errors="replace").split("\n")
    sample = rows[layout.start :] + _split_rows(tail[1:][-MAX_FOOTER:], delimiter, MAX_FOOTER)[0]
    sample = [row for row in sample if not is_comment(row)]
    columns = list(zip_longest(*sample, [""] * layout.width, fillvalue=""))
    frame, lines = parse_body(Body(content, offset, skipped, delimiter, columns), options)
    return Sheet(frame, lines, layout, rows, delimiter=delimiter)


def _suggest_remedy(head: list[str]) -> str:
    """Name a cell that is beside a value but is not one, or else blame the delimiter."""
    for delimiter in DELIMITERS.strip(" "):
        for row, start in zip(*_split_rows(head, delimiter, SAMPLE_ROW_COUNT)):
            texts = [cell for cell in row if classify_cell(cell) == Kind.TEXT]
            if texts and find_value_indices(row):
                return (
                    f"In line {start + 1}, {texts[0][:60]!r} is neither. Write dates in full, "
                    "such as 2024-01-31, and keep units out of the cells."
                )
    return (
        f"The file begins {head[0][:60]!r}. Separate the columns with commas, semicolons, tabs "
        "or spaces, and keep units out of the cells."
    )


def _read_transposed(content: Content, delimiter: str, options: Options) -> Sheet:
    lines = content.read().decode().split("\n", MAX_COLUMNS)
    rows = _split_rows(lines, delimiter, len(lines))[0]
    check_cell_count(len(rows), max(map(len, rows), default=0))
    sheet = build_sheet(rows, options, delimiter=delimiter)
    if sheet is None:
        raise ValueError("No table found: no two lines hold numbers or dates.")
    return sheet


def check_row_widths(sheet: Sheet) -> None:
    """Reject rows whose cells may have shifted into the wrong columns."""
    columns = sheet.frame.get_columns()
    extra = [c.is_not_null().arg_true()[0] for c in columns[sheet.layout.width :] if c.count()]
    if extra:
        sheet.reject_second_table(min(extra))
        raise ValueError(
            f"{sheet.locate_row(min(extra))} has more cells than the table has columns. Name every "
            "column, and put quotes around any cell that holds the separator, such as a number "
            "with a comma in it."
        )
    if sheet.delimiter == " " and len(columns) > 2 and columns[-1].has_nulls():
        raise ValueError(
            f"{sheet.locate_row(columns[-1].is_null().arg_true()[0])} has too few cells, and "
            "spaces do not show which is missing. Write NA in the gap."
        )


def _read_first_lines(content: Content) -> list[str]:
    line_count = MAX_PREAMBLE + 2 * SAMPLE_ROW_COUNT
    sample = content.head
    if content.size > len(sample) and sample.count(b"\n") < line_count:
        sample = content.read(0, SAMPLE_BYTES)
    return sample.decode(errors="ignore").removesuffix("\n").split("\n", line_count)[:line_count]


def _find_delimiter(head: list[str], candidates: str) -> tuple[str, int]:
    """Return the delimiter that reveals the most values, and the rows needed to see the table."""
    for row_count in (SAMPLE_ROW_COUNT, MAX_PREAMBLE + SAMPLE_ROW_COUNT):
        scores = {}
        lines = head[: 2 * row_count]
        for delimiter in candidates:
            if delimiter == " ":
                if "\t" in scores and _has_units_between_tabs(lines):
                    continue  # splitting "5 kg" and "600 g" at the space would lose their units
                lines = [line.replace("\t", " ") for line in lines]
            if any(delimiter in line for line in lines):
                rows = _split_rows(lines, delimiter, row_count)[0]
                scores[delimiter] = _count_value_characters(rows)
                if delimiter not in ", " and len(scores[delimiter]) >= 0.75 * row_count:
                    break  # it takes precedence over the remaining candidates
        most = max(map(len, scores.values()), default=0)
        if most >= SAMPLE_ROW_COUNT * 0.75 or len(head) <= row_count:
            break
    # Commas and spaces also occur inside numbers and names, so the others take precedence.
    for delimiter in scores:
        if delimiter not in ", " and 2 * len(scores[delimiter]) > most:
            return delimiter, row_count
    return max(scores, key=lambda delimiter: sum(scores[delimiter]), default=","), row_count


def _has_units_between_tabs(lines: list[str]) -> bool:
    rows = [line.strip().split("\t") for line in lines if "\t" in line.strip()]
    return 2 * sum(any(map(NUMBER_WITH_UNIT.fullmatch, row)) for row in rows) >= len(rows) > 0


def _count_value_characters(rows: list[Row]) -> list[int]:
    """For each row with two or more values, count the characters in them."""
    rows = [row for row in rows if len(row) >= 2 and not is_comment(row)]
    values = ([row[i] for i in find_value_indices(row)] for row in rows)
    # "1, 2" split at its space would give "1,", which looks like a number with a decimal comma.
    values = ([cell for cell in row if not cell.endswith(",")] for row in values)
    return [sum(map(len, row)) for row in values if len(row) >= 2]


def _split_rows(lines: list[str], delimiter: str, row_count: int) -> tuple[list[Row], list[int]]:
    """Return the first rows, and the index of the line where each starts."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows, starts = [], [0]
    with suppress(csv.Error):  # an unclosed quote: use the rows before it
        for row in islice(reader, row_count):
            rows.append([cell.strip() for cell in row[: MAX_COLUMNS + 1]])
            starts.append(reader.line_num)
    return rows, starts


def _reject_single_column(rows: list[Row], start: int) -> None:
    """One name above lines such as 1,5 may be a single column with decimal commas."""
    name = rows[start - 1] if start else []
    lines = (",".join(row) for row in rows[start:] if row)
    is_name = len(name) == 1 and re.fullmatch(r"\w+( ?[(\[].*)?", name[0])
    if is_name and all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines):
        raise AmbiguityError(
            f"Line {start} has one name, so this may be one column with decimal commas, and two "
            "are needed.",
            "decimal",
            {"a title above two columns": "."},
            'If that line is a title above two columns, pass decimal=".".',
        )
