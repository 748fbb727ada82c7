"""Reading a table of measurements from a file, as it was saved.

`source` opens the file's `content`. `workbook`, or `delimited` with `text` and `body`, splits it
into cells, among which `layout` finds the header. `sheet` and `summaries` remove the rows that are
not data. `table` selects columns, and each `column` converts its cells with `numbers`, `dates` or
`times`.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from polylab.data.dataset import Dataset
from polylab.data.reading.content import Content, RemainderError
from polylab.data.reading.delimited import check_row_widths, read_delimited
from polylab.data.reading.options import AmbiguityError, Options
from polylab.data.reading.sheet import Sheet
from polylab.data.reading.source import (
    MissingFileError,
    Source,
    convert_to_utf8,
    is_workbook,
    load_source,
    reject_other_formats,
)
from polylab.data.reading.summaries import remove_labelled_summaries
from polylab.data.reading.table import Key, Selection, Table
from polylab.data.reading.text import remove_padding
lazy from polylab.data.reading.workbook import read_workbook

__all__ = ["AmbiguityError", "Selection", "Table", "read_table", "read_xy"]


def read_xy(
    source: Source,
    x: Key | Sequence[Key] | None = None,
    y: Key | None = None,
    *,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
    sigma: Key | None = None,
    **options: Any,
) -> Dataset:
    r"""Read columns from delimited text or a workbook (.xlsx, .xls or .ods).

    The separator, header, units and number format are inferred. Incomplete rows and summary rows,
    such as totals, are left out and reported. Where the file is ambiguous, the error names the
    option to pass.

    Parameters
    ----------
    source : path, bytes or file object
        The file. Wrap pasted text in ``io.StringIO``.
    x : str, int or list of them, optional
        The column's name, or its position from 0. A list selects several predictors.
    y : str or int, optional
        Likewise. `x` and `y` can be left out if no other column holds numbers or dates.
    decimal : {".", ","}, optional
        The decimal mark.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February.
    encoding : str, optional
        The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    sigma : str or int, optional
        The column that holds the standard deviation of each y.
    **options
        Any of the other parameters below.

    Returns
    -------
    Dataset
        The values with their labels. `dropped` and `summary_rows` report what was left out.

    Other Parameters
    ----------------
    header : bool, optional
        Whether a first row with numbers in it holds the column names.
    row_names : bool, optional
        Whether a header that is one name short leaves the first column unnamed, as in R.
    transpose : bool, optional
        Whether each variable is in a row, instead of a column.
    na_values : list of str or float, optional
        More cells to treat as missing values.
    drop_sentinels : bool, optional
        Whether an outlying code such as -999 is a missing value.
    drop_summaries : bool, optional
        Whether to leave out a row that could be either a summary or a measurement.
    yearfirst : bool, optional
        Whether 24-01-15 is 15 January 2024.
    century : {1700, 1800, 1900, 2000}, optional
        The century of the earliest two-digit year.
    numeric_dates : bool, optional
        Whether x values such as 20240131, or a spreadsheet's day number 45322, are dates.
    time_format : {"hh:mm", "mm:ss"}, optional
        The meaning of a time such as 10:30 that has no date.
    rollover : bool, optional
        Whether a time in x that is out of order starts a new day.

    Raises
    ------
    ValueError
        If the file is ambiguous, absent, too large or not a table, or a selected cell is invalid.
    TypeError
        If an argument has the wrong type.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.read_xy(b"Free fall\ntime;drop\n(s);(m)\n0,5;1,2\n1,0;n/a\n1,5;11,0\n")
    Dataset: 2 rows of drop (m) against time (s) (1 incomplete row dropped)
    >>> lab.read_xy(b"t,h,error\n1,4.9,0.1\n2,19.6,0.3", sigma="error").sigma
    array([0.1, 0.3])
    """
    options |= {"decimal": decimal, "dayfirst": dayfirst, "encoding": encoding}
    try:
        return read_table(source, **options).dataset(x, y, sigma)
    except AmbiguityError as error:  # a learner's traceback is clearer with the familiar class
        raise ValueError(str(error)) from None


def read_table(source: Source, **options: Any) -> Table:
    r"""Find a file's table, to inspect its columns before selecting some.

    Parameters
    ----------
    source : path, bytes or file object
        As in `read_xy`.
    **options
        The keyword-only parameters of `read_xy`, except `sigma`.

    Returns
    -------
    Table
        The columns' names and kinds, a preview, and methods that convert them.

    Raises
    ------
    AmbiguityError
        A ValueError, if an option has to select among several readings.
    ValueError
        If the file is absent, too large or not a table.
    TypeError
        If an argument has the wrong type.

    Examples
    --------
    >>> table = read_table(b"planet,radius,period\nEarth,1.0,1.0\nMars,1.52,1.88\n")
    >>> table.names, table.usable
    (['planet', 'radius', 'period'], [1, 2])
    >>> table.dataset(x="period")
    Dataset: 2 rows of radius against period
    """
    settings = Options.from_keywords(options)
    try:
        sheets = _read_sheets(source, settings)
    except MissingFileError:
        raise
    except OSError as error:
        raise ValueError(f"The file cannot be read: {error}.") from error
    for sheet in sheets:
        sheet.remove_blank_rows()
        sheet.remove_repeated_headers()
        remove_labelled_summaries(sheet)
        sheet.remove_footer()
        sheet.remove_empty_columns()
        if sheet.delimiter:
            check_row_widths(sheet)
    return Table(sheets, settings)


def _read_sheets(source: Source, options: Options) -> list[Sheet]:
    content = load_source(source)
    if isinstance(content, str):
        return [read_delimited(Content(remove_padding(content.encode(errors="replace"))), options)]
    if is_workbook(content.head):
        return read_workbook(content.load(), options)
    reject_other_formats(content.head)
    # ASCII is UTF-8 already, and in a large file only the header is likely to be anything else.
    if b"\0" not in content.head:
        with suppress(RemainderError):
            head = convert_to_utf8(content.head, options.encoding)
            return [read_delimited(content.replace_head(head).check_on_read(), options)]
    text = remove_padding(convert_to_utf8(content.load(), options.encoding))
    return [read_delimited(Content(text), options)]
