"""Finding totals, means and other summary rows, which must not be fitted as measurements."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice

import numpy as np
import polars as pl

from polylab._utils.arrays import Array
from polylab.data.reading.cells import Kind, classify_cell
from polylab.data.reading.options import AmbiguityError
from polylab.data.reading.series import find_rows
from polylab.data.reading.sheet import Sheet

TAIL_ROW_COUNT = 8  # unlabelled summaries are looked for among this many last rows
MIN_ROW_COUNT = 4  # with fewer rows above it, a sum could be chance, as in 1, 2, 3
STATISTICS: frozendict[str, Callable[[Array], float]] = frozendict(
    total=np.sum,
    mean=np.mean,
    median=np.median,
    sd=lambda values: values.std(ddof=1),
    population_sd=np.std,
    sem=lambda values: values.std(ddof=1) / len(values) ** 0.5,
    variance=lambda values: values.var(ddof=1),
    min=np.min,
    max=np.max,
    range=np.ptp,
    count=len,
)
CERTAIN_LABEL = (
    r"(grand |sub-? ?)?total(s|e|es)?|sum|summe|somme|suma|(ins)?gesamt|mean|avg|median|mittelwert"
    r"|moyenne|promedio|(st(an)?d(ard)?|st)[._ ]*(dev(iation)?|err(or)?)(\.[sp])?|std|s\.?e\.?m"
    r"|variance|standardabweichung|[ée]cart[- ]type"
)
# Labels that may also be data, as Max is a name and SD a state, with the statistics they denote.
POSSIBLE_LABELS = frozendict(
    {
        r"total[ ,:_-].+|.+[ ,_-]total|all|overall": ("total", "mean"),
        r"average|(mean|average|avg)[ ,:_-].+|.+ (mean|average)|media": ("mean",),
        r"s\.?d|σ": ("sd", "population_sd"),
        r"s\.?e": ("sem",),
        r"var": ("variance",),
        r"min(imum)?": ("min",),
        r"max(imum)?": ("max",),
        r"range": ("range",),
        r"count|n": ("count",),
        r"mode|% ?(cv|rsd)|(cv|rsd) ?%?|iqr|slope|intercept|r\^?[2²]": (),
    }
)
_SUFFIX = r"[.:]?( ?\(.*\))?( ?=)?"  # as in "Mean:" and "Mean (n = 3)"
ANY_LABEL = f"(?i)^({'|'.join([CERTAIN_LABEL, *POSSIBLE_LABELS])}){_SUFFIX}$"


def remove_labelled_summaries(sheet: Sheet) -> None:
    """Move the rows with a certain label to `sheet.summaries`, and note the possible ones."""
    value_indices = sheet.layout.pattern.indices
    certain = []
    for index in _list_label_columns(sheet):
        column = sheet.frame.to_series(index)
        words = _select_words(column)
        if not len(words) or not len(matches := words.filter(words.str.contains(ANY_LABEL))):
            continue
        counts = Counter(matches)
        # A label on most rows, such as "Total", is a category. So is a column of only labels.
        commonest = max(counts, key=counts.__getitem__)
        if 2 * counts[commonest] > max(len(sheet), 2):
            del counts[commonest]
        elif len(matches) == len(sheet):
            continue
        shapes = set(map(_classify_label, islice((w for w in words if w not in counts), 200)))
        rows = find_rows(column.is_in(list(counts)))
        tail_start = len(sheet) - TAIL_ROW_COUNT
        for row, line, text in zip(rows, sheet.lines[rows].tolist(), column[rows]):
            is_closing = row >= tail_start and counts[text] == 1
            # To the right of the values, a word such as "max" is as likely a remark.
            is_distinct = index < value_indices[0] and _classify_label(text) not in shapes
            if (
                index == value_indices[0]
                or _match_label(CERTAIN_LABEL, text)
                or (is_distinct and (is_closing or " " not in text))
                or (is_closing and line in sheet.block_starts)
                or (row > 1 and line - 1 in sheet.summaries)
            ):
                certain.append(row)
                sheet.summaries[line] = text
            else:
                sheet.possible_summaries[line] = text
    if certain:
        sheet.remove_rows(certain)


def find_summaries(
    sheet: Sheet, columns: list[Array], drop_summaries: bool | None
) -> dict[int, str]:
    """Find the remaining summary rows by the arithmetic of `columns`. Return labels by row."""
    certain, uncertain = _check_labels(sheet, columns)
    _check_tail(sheet, columns, certain, uncertain)
    uncertain = {row: cause for row, cause in uncertain.items() if row not in certain}
    if uncertain and drop_summaries is None:
        row = min(uncertain)
        raise AmbiguityError(
            f"{sheet.locate_row(row)} {uncertain[row]}, so it may be a summary row.",
            "drop_summaries",
            {"a summary to leave out": True, "a measurement": False},
        )
    if drop_summaries:
        certain |= {row: _get_label(sheet, row, row)[0] or "unlabelled" for row in uncertain}
    return certain


def _check_labels(sheet: Sheet, columns: list[Array]) -> tuple[dict[int, str], dict[int, str]]:
    """Return the labels of the rows that equal their statistic, and causes for doubtful rows."""
    certain: dict[int, str] = {}
    uncertain: dict[int, str] = {}
    labels = sheet.possible_summaries
    if not labels:
        return certain, uncertain
    rows_by_label = defaultdict(list)
    labelled_rows = np.flatnonzero(np.isin(sheet.lines, list(labels)))
    for row, line in zip(labelled_rows.tolist(), sheet.lines[labelled_rows].tolist()):
        rows_by_label[labels[line]].append(row)
    is_data = np.ones(len(sheet), dtype=bool)
    is_data[labelled_rows] = False
    data_rows = np.flatnonzero(is_data)
    # A group of data rows ends at a blank row, a summary or a label.
    group_starts = np.flatnonzero(np.diff(sheet.lines[data_rows], prepend=-1) > 1)

    def is_statistic(row: int, names: tuple[str, ...]) -> bool:
        end = np.searchsorted(data_rows, row)
        group = data_rows[group_starts[np.searchsorted(group_starts, end) - 1] : end]
        groups = [group, data_rows] if end in (0, len(data_rows)) else [group]
        return any(
            _find_statistic([(c[rows], c[row]) for c in columns], names, np.inf) for rows in groups
        )

    for label, rows in rows_by_label.items():
        names = next(names for key, names in POSSIBLE_LABELS.items() if _match_label(key, label))
        if len(data_rows) and all(is_statistic(row, names) for row in rows[:3]):
            certain |= dict.fromkeys(rows, label)
        elif len(rows) == 1 and len(label) > 1 and len(data_rows):
            is_last = rows[0] > data_rows[-1]
            if (is_last or (rows[0] == 0 and "total" in names)) and (
                _get_label(sheet, rows[0], 0)[0] in (label, "")  # not "Sweden, SE"
            ):
                uncertain[rows[0]] = f"has the label {label!r}"
    return certain, uncertain


def _check_tail(
    sheet: Sheet, columns: list[Array], certain: dict[int, str], uncertain: dict[int, str]
) -> None:
    """Add the last rows that are summaries under an unknown label, or none."""
    end = None  # of the data, once a summary is found
    is_in_block = False
    with np.errstate(all="ignore"):
        total = columns[0].sum()
    for row in range(max(len(sheet) - TAIL_ROW_COUNT, MIN_ROW_COUNT), len(sheet)):
        line = sheet.lines[row]
        follows_summary = line - 1 in sheet.summaries or (
            row - 1 in certain and line not in sheet.block_starts
        )
        is_in_block |= line in sheet.block_starts
        label, is_distinct = _get_label(sheet, row, end or row)
        names: Iterable[str] = ("total", "mean") if label else ("total",)
        if is_distinct or follows_summary or line in sheet.block_starts:
            names = STATISTICS
        elif not label and not _is_near_total(columns[0], row, total):
            continue
        pairs = [(column[: end or row], column[row]) for column in columns]
        # Agreement in one column could be chance.
        name = _find_statistic(pairs, names, 0.02) if len(columns) > 1 else None
        is_extreme = name in ("min", "max")  # which a replicate can equal
        if (
            (is_distinct and (name or follows_summary))
            or (name and follows_summary and not is_extreme)
            or (name in ("total", "mean") and line in sheet.block_starts)
        ):
            certain.setdefault(row, label or f"unlabelled {name}")
        elif name and (not is_extreme or (follows_summary and row >= len(sheet) - 2)):
            uncertain[row] = f"is the {name} of the rows above"
        elif is_distinct and is_in_block:
            uncertain[row] = f"has the label {label!r} and stands apart from the table"
        if row in certain or row in uncertain:
            end = end or row


@np.errstate(all="ignore")
def _is_near_total(values: Array, row: int, total: float) -> bool:
    """A quick test, given the sum of all `values`, that is false for almost every row of data."""
    error = abs(total - values[row:].sum() - values[row])
    return not error > 0.5 + 1e-9 * abs(values[row:]).sum()


@np.errstate(all="ignore")
def _find_statistic(
    pairs: list[tuple[Array, float]], names: Iterable[str], tolerance: float
) -> str | None:
    """Return the first of `names` that gives each pair's number from its array.

    They must agree to the number's last digit, and to `tolerance` standard deviations.
    """

    def is_equal(name: str, values: Array, number: float) -> bool:
        if len(values) < 2:
            return False
        statistic = STATISTICS[name](values)
        if (np.isnan(statistic) or name == "count") and np.isnan(values).any():
            return is_equal(name, values[~np.isnan(values)], number)
        decimals = len(np.format_float_positional(number).partition(".")[2])
        error = abs(statistic - number)
        is_rounding = error <= 0.5 * 10.0**-decimals + 1e-12 * abs(number)
        return bool(is_rounding and (error == 0 or error < tolerance * values.std()))

    if not any(number for _, number in pairs):
        return None
    return next((name for name in names if all(is_equal(name, *pair) for pair in pairs)), None)


def _list_label_columns(sheet: Sheet) -> list[int]:
    """List the text columns, except unnamed ones at the right, which hold notes."""
    names, last_value = sheet.layout.names, sheet.layout.pattern.indices[-1]
    return [
        index
        for index, dtype in enumerate(sheet.frame.dtypes)
        if dtype == pl.String and (index <= last_value or any(names[index : index + 1]))
    ]


def _select_words(column: pl.Series) -> pl.Series:
    """Select the cells that start with a letter or "%". Comparison is far faster than a regex."""
    if str(column.min()) >= "&" and str(column.max()) < "A":
        return column.clear()
    return column.filter((column >= "A") | ((column >= "%") & (column < "&")))


def _get_label(sheet: Sheet, row: int, end: int) -> tuple[str, bool]:
    """Return the row's text left of its values, and whether none before `end` has that form."""
    for index, cell in enumerate(sheet.get_row(row)[: sheet.layout.pattern.indices[0]]):
        if classify_cell(cell) is Kind.TEXT:
            earlier = sheet.frame.to_series(index)[max(end - 200, 0) : end].drop_nulls()
            return cell, _classify_label(cell) not in map(_classify_label, earlier)
    return "", False


@lru_cache(maxsize=256)
def _classify_label(text: str) -> tuple[bool, ...]:
    """Return the label's form, in which "Max" resembles "Ann" but not "a", "S1" or "NY"."""
    return len(text) == 1, text.isupper(), text.islower(), any(map(str.isdigit, text))


@lru_cache(maxsize=256)
def _match_label(pattern: str, text: str) -> bool:
    return re.fullmatch(f"({pattern}){_SUFFIX}", text, re.IGNORECASE) is not None
