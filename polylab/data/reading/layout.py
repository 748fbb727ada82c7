"""Finding the table in a file's first rows: its names, its units and its first row of data."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from polylab.data.reading.cells import (
    MISSING,
    VALUE_KINDS,
    Kind,
    Row,
    classify_cell,
    count_filled,
    find_value_indices,
    is_comment,
)
from polylab.data.reading.options import AmbiguityError, Options

MAX_PREAMBLE = 2000
RULE = re.compile(r"[-–=_+:| ]*")  # a line drawn under the names, or dashes for no units
PLAIN_NAME = re.compile(r"[^\W\d]\D*|")  # no digits, so not a mistyped number
YEAR = re.compile(r"(19|20)\d\d")
NEAR_YEAR = re.compile(r"[12]\d{3}([.,]\d*)?")
# Below the names, but not units: column formats in RDB files, and a logger's processing codes.
COLUMN_CODE = re.compile(r"\d+[sdn]|Avg|Smp|Tot|Std|TS|RN")
UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%°$€£]|[°º] ?[CF]?|(?i:deg ?[CF]?)|\S{1,4}/\S{1,5}|[hms]{1,2}(:[ms]{1,2})+"
    r"|[pnuµμmcdhkMG]?(?:[mgsAKNJWVLlΩ]|Hz|Pa|mol|eV|bar|Wh|[oO]hms?)(?:\^?-?\d|[²³])?"
    r"|[CFh]|min|hr|sec|yr|ft|in|lbs?|mph|rpm|pp[mb]|psi|atm|mmHg|rad|dB[mV]?|a\.u\.|USD|EUR"
    r"|(?i:(?:minute|hour|day|year|degree|count|unit|tick|pixel)s|px|adu|arb.*|celsius|fahrenheit|kelvin|percent|hertz"
    r"|(?:nano|micro|milli|centi|kilo)?(?:second|met(?:re|er)|lit(?:re|er)|gram|volt|amp|ampere"
    rf"|watt|newton|joule|pascal|ohm)s?)|{COLUMN_CODE.pattern}"
)
QUANTITY = re.compile(
    r"[txy]|time|date|distance|position|length|height|depth|mass|weight|speed|velocity|force"
    r"|temp(erature)?|pressure|volume|voltage|current|power|energy|frequency|wavelength|dose"
    r"|concentration|age|price|signal|elapsed|intensity|absorbance|ch(annel)? ?\d",
    re.IGNORECASE,
)
HEADER_CHOICES = frozendict({"column names": True, "a row of data": False})


class RowPattern(NamedTuple):
    """A typical row of data: the indices of its values, and its number of cells."""

    indices: tuple[int, ...]
    width: int

    def get_cells(self, row: Row) -> Row:
        """Return the row's cells in the value columns. The methods below test only these."""
        return [row[i] if i < len(row) else "" for i in self.indices]

    def get_kinds(self, row: Row) -> set[Kind]:
        return {classify_cell(cell) for cell in self.get_cells(row) if cell}

    def has_text(self, row: Row) -> bool:
        return Kind.TEXT in self.get_kinds(row)

    def has_values(self, row: Row) -> bool:
        return not self.get_kinds(row).isdisjoint(VALUE_KINDS)

    def names_every_column(self, row: Row) -> bool:
        return all(self.get_cells(row)) and not self.has_values(row)

    def is_heading(self, row: Row) -> bool:
        """Whether the row has text, and is more than a title."""
        is_title = count_filled(row) == 1 and (row[0] != "" or self.indices[0] > 0)
        return self.has_text(row) and not is_title

    def is_units(self, row: Row, is_strict: bool = False) -> bool:
        """Whether most of the cells are units, or all of them if `is_strict`."""
        if not self.has_text(row) or self.has_values(row):
            return False
        cells = [cell for cell in self.get_cells(row) if cell]
        if is_strict:
            return all(map(UNIT.fullmatch, cells))
        # One letter, as in "t, h", is as likely a name, so it has less weight.
        score = sum(1 if len(cell) == 1 else 1.5 for cell in cells if UNIT.fullmatch(cell))
        return score > len(cells) / 2

    def count_quantities(self, row: Row) -> int:
        return sum(QUANTITY.fullmatch(cell) is not None for cell in self.get_cells(row))

    def could_be_data(self, row: Row) -> bool:
        if is_comment(row) or not any(row):
            return True  # left out later, like those among the data
        if re.match(r"[-+−.]?\d", row[0]):
            return True  # perhaps mistyped, which must not pass for a title
        return len(row) <= self.width and bool(self.get_kinds(row) - {Kind.TEXT})


class Layout(NamedTuple):
    """The structure of a table. The rows of names and units are empty if it has none."""

    start: int  # the index of the first row of data
    pattern: RowPattern
    names: Row
    units: Row
    aliases: Row  # the row above the names: the true names, if unknown units were taken for them

    @property
    def width(self) -> int:
        return len(self.names) or self.pattern.width


def find_layout(
    rows: list[Row], options: Options, delimiter: str = "", is_quoted: bool = False
) -> Layout | None:
    """Find the first clear row of data, then the header above it.

    `is_quoted` says that the rows of data start with a quotation mark. Returns None if there
    is no table.
    """
    value_indices = [() if is_comment(row) else find_value_indices(row) for row in rows]
    candidates = [i for i, indices in enumerate(value_indices) if len(indices) >= 2]
    if not candidates:
        return None
    # Counted from the bottom, so that in a tie the data win over the preamble.
    indices = Counter(value_indices[i] for i in reversed(candidates)).most_common(1)[0][0]
    widths = Counter(len(rows[i]) for i in candidates if value_indices[i] == indices)
    pattern = RowPattern(indices, widths.most_common(1)[0][0])
    first = next(i for i in candidates if not pattern.has_text(rows[i]))
    data = [row for row, own in zip(rows[first:], value_indices[first:]) if own]
    if len(candidates) == 1 and len(data) > 2 and max(map(len, data[1:])) == 1:
        return None  # a title with two numbers in it, above a single column
    above = [_convert_to_names(row, pattern.width, delimiter == " ") for row in rows[:first]]

    header = _find_header(rows, above, pattern)
    if header is not None and _confirm_header(above[header], data, pattern, header + 1, options):
        layout = _build_layout(rows, above, pattern, header)
        if len(layout.names) != pattern.width - 1:
            return layout
        if aligned := _align_short_header(layout, data, options, delimiter, is_quoted):
            return aligned
    if header is None and options.transpose is None and _is_transposed(data, pattern):
        cause = f"Line {first + 1} starts a wide table with a name on each row and none above."
        choices = {"a variable in each row": True, "a variable in each column": False}
        raise AmbiguityError(cause, "transpose", choices)
    if _is_numeric_header(rows[first], data[1:], pattern, first + 1, options):
        return Layout(first + 1, pattern, rows[first], [], [])
    while first > 0 and pattern.could_be_data(rows[first - 1]):
        if not any(rows[first]) and pattern.has_text(rows[first - 1]):
            break  # a setting such as "Points,3", above a blank row
        first -= 1
    return Layout(first, pattern, [], [], [])


def _convert_to_names(row: Row, width: int, is_spaced: bool) -> Row:
    """Return the row as it would read if it were the header."""
    if row and classify_cell(row[0]) is Kind.TEXT:
        hash_is_name = row[0].startswith("# of ") or (row[0] == "#" and not is_spaced)
        row = row if hash_is_name else [row[0].lstrip("# "), *row[1:]]
    if not is_spaced:
        return [" ".join(cell.split()) for cell in row]
    names: Row = []
    for word in filter(None, row):
        if names and word[0] in "([" and names[-1][0] not in "([" and len(row) > width:
            names[-1] += f" {word}"  # "time (s)" is one name
        else:
            names.append(word)
    return names if len(names) in (width, max(width - 1, 2)) else []


def _find_header(rows: list[Row], above: list[Row], pattern: RowPattern) -> int | None:
    """Find the nearest row of text over the values, or one that is partly text, or a comment."""
    comments = [i for i in range(len(above)) if is_comment(rows[i])]
    headings = [i for i, row in enumerate(above) if pattern.is_heading(row)]
    partial = None  # such as "wavelength,10,20", which may also be data with a stray word
    for i in sorted(set(headings) - set(comments), reverse=True):
        if partial is not None and count_filled(above[i]) < count_filled(above[partial]):
            break
        if pattern.get_kinds(above[i]) == {Kind.TEXT}:
            return i
        # A setting such as "Points,3" is followed by a blank row, or a marker such as "XYDATA".
        is_setting = count_filled(above[i]) == 2 and any(
            count_filled(row) < 2 and not pattern.has_values(row)
            for row in rows[i + 1 : len(above)]
        )
        if (PLAIN_NAME.fullmatch(above[i][0]) and not is_setting) or not pattern.has_values(
            above[i]
        ):
            partial = i
    if partial is not None or not comments:
        return partial
    # A comment is as often a remark, so it has to come last and to fit exactly.
    last = above[comments[-1]]
    return comments[-1] if len(last) == pattern.width and pattern.names_every_column(last) else None


def _build_layout(rows: list[Row], above: list[Row], pattern: RowPattern, header: int) -> Layout:
    """Build the layout from a row that may have units below it, or may itself be units."""
    start = header + 1
    # Data loggers write names, units and processing codes on three rows.
    while header > max(start - 3, 0) and _is_units_below(above[header - 1], above[header], pattern):
        header -= 1
    units = above[header + 1] if header + 1 < start else []
    below = next((i for i in range(start, len(above)) if not _is_rule(above[i])), None)
    if below is not None and pattern.is_units(above[below], is_comment(rows[below])):
        units, start = units or above[below], below + 1
    while _is_rule(rows[start]):
        start += 1
    upper = above[header - 1] if header else []
    units = ["" if COLUMN_CODE.fullmatch(unit) else unit for unit in units]
    return Layout(
        start, pattern, above[header], units, upper if pattern.names_every_column(upper) else []
    )


def _is_units_below(upper: Row, lower: Row, pattern: RowPattern) -> bool:
    """Whether `lower` annotates the header row `upper`, instead of holding the names."""
    if not pattern.is_heading(upper) or _is_rule(upper) or pattern.count_quantities(lower):
        return False
    if not all(pattern.get_cells(upper)):
        return pattern.is_units(upper) and pattern.is_units(lower)
    if pattern.has_values(upper):  # numbered channels, as in "x-axis,1,2"
        return (
            pattern.is_units(lower, is_strict=True) and min(map(len, pattern.get_cells(lower))) > 2
        )
    if pattern.is_units(lower) or not pattern.get_cells(lower)[0]:
        return True
    return 2 * pattern.count_quantities(upper) > len(pattern.indices)


def _is_transposed(data: list[Row], pattern: RowPattern) -> bool:
    """Whether these are a few long, labelled rows, of which the first is not a header of years."""
    return (
        2 <= len(data) < len(pattern.indices) - 1
        and all(classify_cell(row[max(pattern.indices[0] - 1, 0)]) is Kind.TEXT for row in data)
        and not _are_periods(*_get_names_and_data(data[0], data[1:], pattern))
    )


def _is_rule(row: Row) -> bool:
    return RULE.fullmatch("".join(row)) is not None


def _align_short_header(
    layout: Layout, data: list[Row], options: Options, delimiter: str, is_quoted: bool
) -> Layout | None:
    """Align a header that is one name short, as R writes it above row names.

    Returns None if it is a title between spaces, and so not a header.
    """
    width = layout.pattern.width
    labels = [row[0] for row in data if len(row) == width and row[-1]]
    are_integers = all(label.isdecimal() for label in labels)
    is_possible = (
        2 * len(labels) > len(data)
        and len(set(labels)) == len(labels)
        and (are_integers or layout.pattern.indices[0] > 0)
    )
    row_names = options.row_names
    if row_names is None and is_possible:
        is_sequence = labels == [str(i + 1) for i in range(len(labels))]
        # Between commas, 1,2,5 could also be 1 and 2.5.
        is_split = delimiter == "," and all(
            re.fullmatch(r"-?\d+(,\d+)?", ",".join(row[-2:])) for row in data
        )
        is_last_value = layout.pattern.indices[-1] == width - 1
        if is_quoted or (is_last_value and (not are_integers or (is_sequence and not is_split))):
            row_names = True
        elif delimiter != " ":
            choices = {"row names in the first column": True, "an unnamed last column": False}
            raise AmbiguityError(
                f"Line {layout.start + 1} has more cells than there are names."
                + " A number with a comma in it needs quotes." * is_split,
                "row_names",
                choices,
            )
    if row_names:
        names, units = (["", *row] for row in (layout.names, layout.units))
        return layout._replace(names=names, units=units, aliases=[])
    if row_names is False:
        return layout._replace(names=[*layout.names, ""])
    return None if delimiter == " " else layout


def _confirm_header(
    row: Row, data: list[Row], pattern: RowPattern, line: int, options: Options
) -> bool:
    """Whether a row with text is a header. Its numbers must look like names and unlike the data."""
    cells = pattern.get_cells(row)
    indices = [i for i, cell in zip(pattern.indices, cells) if classify_cell(cell) in VALUE_KINDS]
    if not indices:
        return True
    if options.header is not None:
        return options.header
    names, below = _get_names_and_data(row, data, pattern._replace(indices=tuple(indices)))
    if _are_periods(names, below) or _are_series(names, below):
        return True
    word = next(cell for cell in cells if classify_cell(cell) is Kind.TEXT)
    cause = f"Line {line} could be a header, or data with the stray word {word!r}."
    raise AmbiguityError(cause, "header", HEADER_CHOICES)


def _is_numeric_header(
    row: Row, data: list[Row], pattern: RowPattern, line: int, options: Options
) -> bool:
    """Whether a first row with no text is a header: years, or the 0, 1, ... of pandas."""
    if options.header is not None:
        return options.header
    names, below = _get_names_and_data(row, data, pattern)
    if not below:
        return False
    counting = [str(i) for i in range(len(row))]
    if _are_periods(names, below) or (row == ["", *counting[:-1]] and len(row) > 2):
        return True
    are_years = all(map(YEAR.fullmatch, names)) and not any(map(YEAR.fullmatch, below))
    are_levels = (
        len(names) > 2
        and all(map(_is_integer, names))
        and not any(map(_is_integer, below))
        and _are_series(names, below)
    )
    if row == counting or are_years or are_levels:
        source = "that pandas gives columns" if row[0] == "0" else "of the columns"
        cause = f"Line {line}, {', '.join(row):.60}, could be data or the names {source}."
        raise AmbiguityError(cause, "header", HEADER_CHOICES)
    return False


def _get_names_and_data(row: Row, data: list[Row], pattern: RowPattern) -> tuple[Row, Row]:
    below = [cell for other in data for cell in pattern.get_cells(other) if cell not in MISSING]
    return pattern.get_cells(row), below


def _are_periods(names: Row, below: Row) -> bool:
    """Whether the names are years or dates, over columns that mostly hold nothing like them."""
    if set(map(classify_cell, names)) == {Kind.DATE}:
        return Kind.DATE not in map(classify_cell, below)
    similar_count = sum(NEAR_YEAR.fullmatch(cell) is not None for cell in below)
    return all(map(YEAR.fullmatch, names)) and 2 * similar_count < len(below)


def _are_series(names: Row, below: Row) -> bool:
    """Whether the names increase, and are many, evenly spaced, or unlike the data in type."""
    try:
        series = np.array([float(name.replace(",", ".")) for name in names])
    except ValueError:
        return False
    if len(series) < 2 or not (series[1:] > series[:-1]).all():
        return False
    if len(series) >= 5 or set(map(_is_integer, names)).isdisjoint(map(_is_integer, below)):
        return True
    with np.errstate(all="ignore"):
        steps = np.diff(series), series[1:] / series[:-1]
        return len(series) > 2 and any(np.allclose(step, step[0], atol=0) for step in steps)


def _is_integer(cell: str) -> bool:
    return cell.lstrip("-+−").isdecimal()
