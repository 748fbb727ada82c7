"""Selecting a file's columns, and combining them into a Dataset."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polylab.data.dataset import Dataset, wrap_columns
from polylab.data.reading.cells import VALUE_KINDS, Kind
from polylab.data.reading.column import UNIT_SUFFIX, Column
from polylab.data.reading.numbers import infer_decimal_marks
from polylab.data.reading.options import Options
from polylab.data.reading.sheet import Sheet
from polylab.data.reading.summaries import find_summaries

type Key = str | int  # a column's name or position

MAX_LISTED = 40
TIME_NAME = re.compile(r"time|zeit|heure|hora|hour|clock|utc|^column \d+$", re.IGNORECASE)
COUNTER_NAME = re.compile(r"(?i)(run|trial|id|no|nr|index|record|sample|replicate|#)\W*(no|id)?\W*")
UNCERTAINTY_NAME = re.compile(
    r"(?i)(?<![a-z])(sigma|σ|err(or)?|unc(ertainty)?|sd|sem|std)(?![a-z])|±"
)


class Selection(NamedTuple):
    """The result of `Table.select`.

    Attributes
    ----------
    dataset : Dataset
        The selected columns.
    line_numbers : ndarray of int
        For each row of `dataset`, its line in the file or its row in the sheet, from 1.
    """

    dataset: Dataset
    line_numbers: NDArray[np.int32]


class Table:
    """The columns of a file, as `read_table` returns them.

    If a workbook has tables on several sheets, their columns follow one another, with names
    such as "Run 2: time".

    Attributes
    ----------
    names : list of str
        The name of every column.

    Examples
    --------
    >>> from polylab.data.reading import read_table
    >>> read_table(b"site,day,depth\\nA,2024-01-31,1.5").kinds
    ['text', 'date', 'number']
    """

    def __init__(self, sheets: list[Sheet], options: Options) -> None:
        indices = [(sheet, index) for sheet in sheets for index in range(sheet.frame.width)]
        self.columns = [Column(*pair, position, options) for position, pair in enumerate(indices)]
        self._options = options
        self.names = [
            f"{column.sheet.title}: {column.name}" if len(sheets) > 1 else column.name
            for column in self.columns
        ]

    @cached_property
    def kinds(self) -> list[str]:
        """What each column holds: "number", "date", "time", "text" or "empty"."""
        return [column.kind.value for column in self.columns]

    @cached_property
    def usable(self) -> list[int]:
        """The positions of the columns that hold numbers, dates or times."""
        return [column.position for column in self.columns if column.kind in VALUE_KINDS]

    def __repr__(self) -> str:
        return f"Table with columns {self._list_columns(self.columns)}"

    @property
    def default_columns(self) -> tuple[int, int]:
        """The positions of a plausible x and y, for a user interface to start from."""
        sheet = self.columns[self.usable[0] if self.usable else 0].sheet
        columns = [column for column in self.columns if column.sheet is sheet]
        candidates = self._list_candidates(columns, 2)
        ranked = sorted(candidates, key=_rank_column) + columns
        x = next((c for c in candidates if c.kind is Kind.DATE), ranked[0])
        others = [c for c in ranked if c is not x]
        y = next((c for c in others if c.kind is Kind.NUMBER and not c.is_index()), others[0])
        if x.kind is Kind.NUMBER and y.kind is Kind.NUMBER and y.position < x.position:
            x, y = y, x  # as in "trial, score"
        return x.position, y.position

    def preview(self, row_count: int = 5, column: int = 0) -> list[tuple[int, list[str]]]:
        """Return the first rows of data as text.

        Parameters
        ----------
        row_count : int, default 5
            The greatest number of rows to return.
        column : int, default 0
            In a workbook with several tables, the position of a column on the sheet to show.

        Returns
        -------
        list of (int, list of str)
            Each row's line number, and one cell for each of `names`. Those of other sheets
            are empty.

        Examples
        --------
        >>> from polylab.data.reading import read_table
        >>> read_table(b"Title\\nt;h\\n1;2,5\\n2;n/a").preview()
        [(3, ['1', '2,5']), (4, ['2', 'n/a'])]
        """
        sheet = self.columns[column].sheet
        return [
            (int(line), [c.format_cell(row) if c.sheet is sheet else "" for c in self.columns])
            for row, line in enumerate(sheet.lines[:row_count])
        ]

    def dataset(
        self, x: Key | Sequence[Key] | None = None, y: Key | None = None, sigma: Key | None = None
    ) -> Dataset:
        """Convert some columns to a Dataset.

        Parameters
        ----------
        x, y, sigma : str or int, optional
            Names or positions, as in `read_xy`. `x` may be a list of them.

        Returns
        -------
        Dataset
            The rows that are complete in those columns, without summary rows.

        Raises
        ------
        AmbiguityError
            If an option of `read_table` has to select among several readings.
        ValueError
            If a column is unknown, or a cell is invalid.

        Examples
        --------
        >>> from polylab.data.reading import read_table
        >>> read_table(b"t,h,v\\n1,2,3\\n4,5,6").dataset("t", "v")
        Dataset: 2 rows of v against t
        """
        return self.select(x, y, sigma).dataset

    def select(
        self, x: Key | Sequence[Key] | None = None, y: Key | None = None, sigma: Key | None = None
    ) -> Selection:
        """Convert some columns as `dataset` does, and give each row's line number too.

        Parameters
        ----------
        x, y, sigma : str or int, optional
            As in `dataset`.

        Returns
        -------
        Selection
            The `dataset` and its `line_numbers`.

        Raises
        ------
        ValueError
            As in `dataset`.

        Examples
        --------
        >>> from polylab.data.reading import read_table
        >>> read_table(b"t,h\\n1,2\\n2,\\n3,7").select().line_numbers.tolist()
        [2, 4]
        """
        predictors, responses = self._select_columns(x, y, sigma)
        columns, count = [*predictors, *responses], len(predictors)
        sheet = columns[0].sheet
        arrays, labels = self._convert_columns(predictors, responses)
        numbers = [array for array in arrays[: count + 1] if array.dtype.kind == "f"]
        summaries = find_summaries(sheet, numbers, self._options.drop_summaries)
        is_dropped = np.isnan(arrays[0])
        for array in arrays[1:]:
            is_dropped |= np.isnan(array)
        is_dropped[list(summaries)] = True
        if is_dropped.all():
            names = " and ".join(repr(column.name) for column in columns)
            raise ValueError(f"No row has {'both' if len(columns) == 2 else 'all of'} {names}.")
        if sigma is not None and (is_invalid := (arrays[-1] <= 0) & ~is_dropped).any():
            raise ValueError(
                f"{columns[-1].describe_cell(int(is_invalid.argmax()))} is not above 0, as a "
                "standard deviation must be. Correct it, or empty the cell to drop its row."
            )
        lines = sheet.lines
        if dropped_count := int(np.count_nonzero(is_dropped)):
            is_kept = ~is_dropped
            lines, arrays = lines[is_kept], [array[is_kept] for array in arrays]
        by_line = sheet.summaries | {int(sheet.lines[row]): text for row, text in summaries.items()}
        noun = sheet.line_noun
        x_values: Any = arrays[0] if count == 1 else dict(enumerate(arrays[:count]))
        dataset = (wrap_columns if len(arrays) == 2 else Dataset)(
            x_values,
            arrays[count],
            x_label=labels[0] if count == 1 else tuple(labels[:count]),
            y_label=labels[count],
            dropped=dropped_count - len(summaries),
            sigma=None if sigma is None else arrays[-1],
            summary_rows=tuple(f"{by_line[line]} ({noun} {line})" for line in sorted(by_line)),
        )
        return Selection(dataset, lines)

    def _convert_columns(
        self, predictors: list[Column], responses: list[Column]
    ) -> tuple[list[NDArray[Any]], list[str]]:
        columns = [*predictors, *responses]
        infer_marks = partial(self._infer_decimal_marks, columns[0].sheet)
        arrays, labels = [], []
        for column in columns:
            values, label = column.convert(infer_marks, is_x=column in predictors)
            times = self._find_time_column(column) if values.dtype.kind == "M" else None
            if times and times not in columns:
                values = values + times.convert_times_of_day()
                label = f"{column.name} and {times.name}"
            arrays.append(values)
            labels.append(label)
        return arrays, labels

    def _infer_decimal_marks(self, sheet: Sheet) -> set[str]:
        numeric = (c for c in self.columns if c.sheet is sheet and c.kind is Kind.NUMBER)
        return infer_decimal_marks(cell for column in numeric for cell in column.sample)

    def _find_time_column(self, dates: Column) -> Column | None:
        """Find the adjacent column that holds the times of day for `dates`."""
        if any(":" in cell for cell in dates.sample):
            return None
        for column in self.columns[max(dates.position - 1, 0) : dates.position + 2][::-1]:
            if column.sheet is dates.sheet and column.kind is Kind.TIME:
                hours = [cell.partition(":")[0] for cell in column.sample]
                if all(int(hour) <= 24 for hour in hours if hour.isdecimal()) and (
                    TIME_NAME.search(column.name) or dates.cells.drop_nulls().is_duplicated().any()
                ):
                    return column
        return None

    def _select_columns(self, x: Any, y: Any, sigma: Any) -> tuple[list[Column], list[Column]]:
        """Return the predictors, and y followed by sigma if it is given."""
        if isinstance(x, str) or np.ndim(x) != 1:
            predictors = [] if x is None else [self.find_column(x, "x")]
        elif not (predictors := [self.find_column(key, "x") for key in x]):
            raise ValueError("x is an empty list. Give at least one column's name or position.")
        responses = [] if y is None else [self.find_column(y, "y")]
        sigmas = [] if sigma is None else [self.find_column(sigma, "sigma")]
        if needed_count := (x is None) + (y is None):
            inferred = self._infer_columns([*predictors, *responses, *sigmas], needed_count)
            predictors = predictors or [inferred.pop(0)]
            responses = responses or inferred
        columns = [*predictors, *responses, *sigmas]
        for column in columns:
            if columns.count(column) > 1:
                raise ValueError(
                    f"{column.name!r} is given twice, as in both x and y. Choose different columns."
                )
            if column.sheet is not columns[0].sheet:
                raise ValueError("The columns are on different sheets. Choose all from one sheet.")
            if column.kind is Kind.DATE and column not in predictors:
                raise ValueError(f"{column.name!r} holds dates, and only x may. Choose another.")
        return predictors, [*responses, *sigmas]

    def _list_candidates(self, columns: list[Column], needed_count: int) -> list[Column]:
        """List the usable columns. An index, notes and times are included only if needed."""
        candidates = [column for column in columns if column.kind in VALUE_KINDS]
        for is_secondary in (Column.is_annotation, Column.is_index):
            primary = [column for column in candidates if not is_secondary(column)]
            if len(primary) >= needed_count:
                candidates = primary
        return candidates

    def _infer_columns(self, selected: list[Column], needed_count: int) -> list[Column]:
        """Return the remaining usable columns, dates and times first, if there is no choice."""
        remaining = [
            column
            for column in self.columns
            if not selected or (column not in selected and column.sheet is selected[0].sheet)
        ]
        candidates = self._list_candidates(remaining, needed_count)
        without_times = [column for column in candidates if column.kind is not Kind.TIME]
        if len(without_times) == needed_count:
            candidates = without_times
        if len(candidates) < needed_count == len(remaining):
            candidates = remaining  # converting them names the cell that is not a number
        if len(candidates) > needed_count:
            usable = [self.columns[position] for position in self.usable]
            raise ValueError(
                f"{len(usable)} columns hold numbers or dates: {self._list_columns(usable)}. "
                "Choose two with x= and y=, by name or by position."
            )
        if len(candidates) < needed_count:
            raise ValueError(
                "Two columns of numbers or dates are needed, and there are fewer among "
                f"{self._list_columns(self.columns)}. Name two with x= and y= to see why."
            )
        # In "year, winning time", the time is y; only a date is moved to the front.
        return sorted(candidates, key=lambda column: column.kind is not Kind.DATE)

    def find_column(self, key: Any, argument: str) -> Column:
        count = len(self.columns)
        if isinstance(key, str):
            matches = self._match_name(key)
        elif isinstance(key, Integral) and not isinstance(key, bool):
            matches = [self.columns[int(key)]] if -count <= int(key) < count else []
        else:
            raise TypeError(f"{argument} must be a column's name or position, not {key!r:.60}.")
        if len(matches) > 1:
            raise ValueError(
                f"{argument}={key!r} matches several columns: {self._list_columns(matches)}. "
                f"Choose by position, as in {argument}={matches[0].position}."
            )
        if not matches:
            advice = ' If these look garbled, pass the encoding, as in encoding="cp1251".'
            advice = "" if "".join(self.names).isascii() else advice
            raise ValueError(
                f"{argument}={key!r} is not a column. Give a position, or a name in quotes: "
                f"{self._list_columns(self.columns)}.{advice}"
            )
        return matches[0]

    def _match_name(self, key: str) -> list[Column]:
        """Return exact matches if there are any, so that t and T can be different columns."""
        for normalize in (str.strip, _normalize_name, _strip_unit):
            expected = key.strip() if normalize is str.strip else _normalize_name(key)
            matches = [
                column
                for column, name in zip(self.columns, self.names)
                if expected in map(normalize, (name, column.name, column.label))
            ]
            if matches:
                return matches
        return [c for c in self.columns if expected in map(_normalize_name, c.aliases)]

    def _list_columns(self, columns: list[Column]) -> str:
        listed = [f"{c.position}: {self.names[c.position][:60]!r}" for c in columns[:MAX_LISTED]]
        omitted_count = len(columns) - len(listed)
        return ", ".join(listed) + (f" and {omitted_count:,} more" if omitted_count else "")


def _rank_column(column: Column) -> int:
    """Return 0 for a likely x or y, and more for a counter, an uncertainty or a constant."""
    if column.is_index() or len(set(column.sample)) == 1:
        return 3
    if UNCERTAINTY_NAME.search(column.name):
        return 2
    return int(COUNTER_NAME.fullmatch(column.name) is not None)


def _normalize_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _strip_unit(name: str) -> str:
    return UNIT_SUFFIX.sub("", _normalize_name(name))
