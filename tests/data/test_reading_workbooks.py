import datetime
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from polylab.data.reading import read_table, read_xy, source

TABLE = [["t", "h"], [1, 1.234], [2, -2.5e-7], [3, 1e20]]
HEIGHTS = [1.234, -2.5e-7, 1e20]


def build_workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_stored_numbers_ignore_the_decimal_mark(decimal):
    assert read_xy(build_workbook(Data=TABLE), decimal=decimal).y.tolist() == HEIGHTS


def test_a_titled_table_among_other_sheets():
    rows = [TABLE[0], ["s", "m"], *TABLE[1:], [], [4, "#DIV/0!"], [], ["Measured by Ann"]]
    titled = [["Results"], [], *([None, *row] for row in rows)]
    data = read_xy(build_workbook(["Old"], Notes=[["Read me"]], Empty=[], Data=titled, Old=TABLE))
    assert (data.x.tolist(), data.y.tolist()) == ([1, 2, 3], HEIGHTS)
    assert (data.x_label, data.y_label, data.dropped) == ("t (s)", "h (m)", 1)


def test_tables_on_several_sheets_need_a_choice():
    table = read_table(build_workbook(A=TABLE, B=[["t", "v"], [5, 6]]))
    assert table.names == ["A: t", "A: h", "B: t", "B: v"]
    assert table.dataset("B: t").y.tolist() == [6]
    assert table.dataset(y="h").x.tolist() == [1, 2, 3]
    for columns, message in [((), "'B: v'"), (("t", "v"), "several"), ((0, 3), "different sheets")]:
        with pytest.raises(ValueError, match=message):
            table.dataset(*columns)


def test_numbers_stored_as_text():
    assert read_xy(build_workbook(A=[*TABLE, [4, "2,5"]])).y.tolist() == [*HEIGHTS, 2.5]
    with pytest.raises(ValueError, match=r"Sheet 'A', row 5.*decimal="):
        read_xy(build_workbook(A=[*TABLE, [4, "2,500"]]))


def test_dates_and_a_numeric_name():
    dates = [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 3, 12, 30)]
    data = read_xy(build_workbook(A=[["day", 0.5, 1.5], [dates[0], 1, 3], [dates[1], 2, 4]]), 0, 1)
    np.testing.assert_array_equal(data.x, np.array(dates, "datetime64[us]"))
    assert data.y_label == "0.5"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[], *TABLE, [4, True]], "row 6: 'True'"),
        ([["t", "h"], [1, "=A2*2"]], "formulas"),
    ],
)
def test_errors(rows, message):
    with pytest.raises(ValueError, match=message):
        read_xy(build_workbook(A=rows))


def test_damaged_files_and_other_archives():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("data.csv", "1,2\n")
    for content in [build_workbook(A=TABLE)[:-200], archive.getvalue()]:
        with pytest.raises(ValueError, match=r"not an \.xlsx"):
            read_xy(content)


def test_the_size_limit_covers_the_unpacked_workbook(monkeypatch):
    content = build_workbook(A=TABLE)
    monkeypatch.setattr(source, "MAX_BYTES", len(content))
    with pytest.raises(ValueError, match=r"^The unpacked workbook is larger"):
        read_xy(content)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([datetime.time(10, minute) for minute in range(3)], [36_000, 36_060, 36_120]),
        ([datetime.timedelta(hours=hours) for hours in (1, 23, 49)], [3600, 82_800, 176_400]),
    ],
)
def test_times_and_durations_become_seconds(cells, expected):
    data = read_xy(build_workbook(Data=[["t", "h"], *([cell, 1.5] for cell in cells)]))
    assert (data.x.tolist(), data.x_label) == (expected, "t (s)")


@pytest.mark.parametrize(
    "footer",
    [
        [[], ["Checked by Ann"], [42]],
        [["Checked by Ann"], [None, 42]],
        [[], ["Room temperature", 21.5]],
        [[], [None, None, None, 42], ["Checked by Ann"]],
        [[], ["Notes:"], [], [None, None, 42], ["1) The second run was repeated"]],
    ],
)
def test_notes_and_lone_numbers_below_the_table(footer):
    data = read_xy(build_workbook(A=[*TABLE, *footer]))
    assert (data.x.tolist(), data.y.tolist(), data.dropped) == ([1, 2, 3], HEIGHTS, 0)


def test_calculations_beside_the_table_are_not_summary_rows():
    rows = [TABLE[0], TABLE[1], [*TABLE[2], None, "Mean", 2], TABLE[3], ["Total", 6]]
    data = read_xy(build_workbook(A=rows))
    assert (data.y.tolist(), data.summary_rows) == (HEIGHTS, ("Total (row 5)",))


def test_the_preview_shows_stored_numbers_plainly():
    assert read_table(build_workbook(A=TABLE)).preview(1) == [(2, ["1", "1.234"])]


def test_xls():
    data = read_xy(Path(__file__).with_name("table.xls"))  # TABLE, written by xlwt
    assert (data.y.tolist(), data.y_label) == (HEIGHTS, "h")


def test_ods():
    def format_cell(value):
        if isinstance(value, str):
            content = f'office:value-type="string"><text:p>{value}</text:p>'
        else:
            content = f'office:value-type="float" office:value="{value}">'
        return f"<table:table-cell {content}</table:table-cell>"

    rows = (f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>" for row in TABLE)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="Data">{"".join(rows)}</table:table>'
        )
    data = read_xy(file.getvalue())
    assert (data.y.tolist(), data.y_label) == (HEIGHTS, "h")


def test_a_distant_cell_is_rejected_before_the_sheet_is_allocated():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    with pytest.raises(ValueError, match="too many cells"):
        read_xy(file.getvalue())


def test_the_preview_of_a_second_sheet_has_its_row_numbers():
    table = read_table(build_workbook(A=TABLE, B=[["Title"], [], ["t", "v"], [5, 6]]))
    assert table.preview(column=2) == [(4, ["", "", "5", "6"])]
