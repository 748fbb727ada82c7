"""The syntax of a cell: a number, a date, a time, a missing value or text."""

import re
from enum import StrEnum, auto
from functools import lru_cache

type Row = list[str]

_MARKERS = [
    *("", "NA", "N/A", "n.a.", "n.d.", "NaN", "-nan", "NaT", "<NA>", "null", "none", "missing"),
    *("?", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", "*", "**", "***", "****"),
    *("*****", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
    # Statistical agencies' markers for unavailable and confidential values.
    *(":", ": c", ": u", ": z", "(NA)", "(D)", "(X)", "[x]", "[c]", "[z]"),
]
MISSING = {form for mark in _MARKERS for form in (mark, mark.lower(), mark.upper(), mark.title())}

SPACES = " \u00a0\u2009\u202f"  # plain, no-break, thin, and narrow no-break
GROUPING = SPACES + "'’"
SYMBOLS = "%$€£¥₹"
OTHER_MARK = {".": ",", ",": "."}
# As typed with East Asian keyboards.
FULL_WIDTH = dict(zip("０１２３４５６７８９．－＋", "0123456789.-+"))
FULL_WIDTH_TABLE = str.maketrans(FULL_WIDTH)
# An agency's status flag after a number: break in series, estimated, provisional or revised.
STATUS_FLAG = r"(?: [bep]{1,3}| ?[(\[][beprBEPR][)\]]|[*†])"


def build_number_pattern(decimal: str) -> str:
    """Return a regular expression for a number, such as -$1,234.50, with this decimal mark."""
    mark, group, space = f"[{decimal}]", f"[{OTHER_MARK[decimal]}{GROUPING}]", f"[{SPACES}]?"
    plain = rf"(?:\d+(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+−]?\d+)?"
    thousands = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{mark}\d*)?"
    lakhs = rf"[1-9]\d?(?:,\d\d)+,\d{{3}}(?:{mark}\d*)?"
    digits = f"(?:{plain}|{thousands}|{lakhs})" if decimal == "." else f"(?:{plain}|{thousands})"
    sign, symbol = "[-+−–]?", f"[{SYMBOLS}]"
    return (
        f"(?:{sign}{digits}(?:{space}{symbol})?"
        f"|(?:{sign}{symbol}{space}|{symbol}{space}{sign}){digits}){STATUS_FLAG}?"
    ).replace(r"\d", "[0-9]")


MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}"
_DAY_FORMS = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)",
    r"\d{4}[-/]\d\d|\d\d?/\d{4}",
    r"\d{4}[- ]?(?:m\d\d?|q[1-4])|q[1-4][-/ ]\d{4}",
    rf"\d\d?[-/. ]{{0,2}}{_MONTH}[-/., ]{{0,2}}(?:\d{{4}}|\d\d)",
    rf"{_MONTH}[-/. ]{{1,2}}(?:\d\d?[-/, ]{{1,2}})?\d{{4}}",
    rf"\d{{4}}[-/ ]{_MONTH}(?:[-/ ]\d\d?)?",
]
DAY = re.compile("|".join(_DAY_FORMS), re.IGNORECASE)
TIME = re.compile(
    r"(?P<first>[0-9]{1,4}):(?P<second>[0-5][0-9])(?::(?P<third>[0-5][0-9]))?"
    r"(?:[.,](?P<fraction>[0-9]+))?(?:\s?(?P<meridiem>[ap])m)?"
    r"(?: ?(?P<zone>z|utc|gmt|[-+][0-9]{2}(?::?[0-9]{2})?))?",
    re.IGNORECASE,
)
DATE_TIME_SEPARATOR = "(?:T|,? +)"
DATE = re.compile(rf"(?:{DAY.pattern})(?:{DATE_TIME_SEPARATOR}{TIME.pattern})?", re.IGNORECASE)
NUMBER = {mark: re.compile(build_number_pattern(mark)) for mark in ".,"}
COMMENT = re.compile(r"#+(\s|$)|#[^#].*\s")
INFINITY = re.compile("[-+−]?(?:inf|infinity|∞)", re.IGNORECASE)


class Kind(StrEnum):
    """What a cell, or most of a column, holds."""

    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    TEXT = auto()


VALUE_KINDS = (Kind.NUMBER, Kind.DATE, Kind.TIME)


@lru_cache(maxsize=4096)  # the first rows are classified many times
def classify_cell(cell: str) -> Kind:
    if cell in MISSING:
        return Kind.EMPTY
    if not cell.isascii():
        cell = cell.translate(FULL_WIDTH_TABLE)
    if NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell) or INFINITY.fullmatch(cell):
        return Kind.NUMBER
    if DATE.fullmatch(cell):
        return Kind.DATE
    return Kind.TIME if TIME.fullmatch(cell) else Kind.TEXT


def find_value_indices(row: Row) -> tuple[int, ...]:
    """Return the indices of the row's numbers, dates and times."""
    return tuple([i for i, cell in enumerate(row) if classify_cell(cell) in VALUE_KINDS])


def is_comment(row: Row) -> bool:
    return bool(row) and COMMENT.match(row[0]) is not None


def count_filled(row: Row) -> int:
    return sum(map(bool, row))


def format_stored_number(value: float) -> str:
    """Format 1.234 as 1234e-3, which is the same number under either decimal mark."""
    mantissa, _, exponent = repr(value).removesuffix(".0").partition("e")
    whole, _, fraction = mantissa.partition(".")
    if not fraction and not exponent:
        return whole
    return f"{whole}{fraction}e{int(exponent or 0) - len(fraction)}"


def format_for_display(cell: str) -> str:
    """Invert `format_stored_number`, and leave other text as it is."""
    return str(float(cell)) if re.fullmatch(r"-?\d+e-?\d+", cell) else cell
