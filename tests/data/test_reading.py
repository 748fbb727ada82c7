"""Text files as people save them give the numbers of a clean one, or a message."""

import contextlib
import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polylab.data.reading import read_table, read_xy, source

X, Y = [0.5, 1.5, 2.5], [1200.25, -3.75, 41000.0]
ROWS = "0.5,1200.25\n1.5,-3.75\n2.5,41000\n"
CLEAN = "t,h\n" + ROWS
FOUR_NAMED = "n,t,h\na,1,2\nb,2,4\nc,3,8\nd,4,9\n"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def read_text(text, *columns, **options):
    return read_xy(text.encode(), *columns, **options)


def get_pairs(data):
    return data.x.tolist(), data.y.tolist()


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": "  t     h \n  0.5   1200.25  \n  1.5 \t -3.75\n  2.5   41000",
    "space after comma": CLEAN.replace(",", ", "),
    "spaces around comma": CLEAN.replace(",", " , "),
    "markdown": "```\n| t | h |\n|---|--:|\n| 0.5 | 1200.25 |\n|1.5|-3.75|\n|2.5|41000|\n```",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n") + ",,,\n",
    "trailing delimiter in data only": "t,h\n" + ROWS.replace("\n", ",\n"),
    "empty columns": ",t,,h\n,0.5,,1200.25\n,1.5,,-3.75\n,2.5,,41000\n",
    "empty rows": "\n\nt,h\n\n0.5,1200.25\n,\n   \n\t\n1.5,-3.75\n2.5,41000\n\n",
    "quoted": '"t","h"\n"0.5","1,200.25"\n"1.5","-3.75"\n"2.5","41,000"\n',
    "quoted newline": 't,note,h\n0.5,"one\ntwo, three",1200.25\n1.5,,-3.75\n2.5,"a\n\nb",41000\n',
    "decimal commas": "t;h\n0,5;1200,25\n1,5;-3,75\n2,5;4,1E+4\n",
    "decimal commas and spaces": "t h\n0,5 1200,25\n1,5 -3,75\n2,5 41000\n",
    "quoted decimal commas": 't,h\n"0,5","1200,25"\n"1,5","-3,75"\n"2,5",41000\n',
    "thousands points": "t;h\n0,5;1.200,25\n1,5;-3,75\n2,5;41.000\n",
    "thousands spaces": "t;h\n0,5;1\u00a0200,25\n1,5;−3,75\n2,5;41\u202f000\n",
    "thousands plain spaces": "t\th\n0.5\t1 200.25\n1.5\t-3.75\n2.5\t41\u2009000\n",
    "apostrophes": "t;h\n0.5;1'200.25\n1.5;-3.75\n2.5;41’000\n",
    "symbols": 't,h\n0.5%,"$1,200.25"\n1.5 %,-$3.75\n2.5%,$ 41000\n',
    "titles": "Run 3 of 4, with 2 balls\n\nOperator,Ann\nSamples,3\nRange,0,10\n\n" + CLEAN,
    "long preamble": "".join(f"setting {i},{i}\n" for i in range(300)) + CLEAN,
    "comments": '# 1, 2 "go\n#note\nt,h\n# first\n0.5,1200.25\n# 9,9\n1.5,-3.75\n2.5,41000\n# end',
    "commented header": "# made today\n# t h\n" + ROWS.replace(",", " "),
    "tight commented header": "#t,h\n" + ROWS,
    "comment below the names": "t,h\n# first, second\n" + ROWS,
    "remark after numbers": "t h\n0.5 1200.25 # cold\n1.5 -3.75\n2.5 41000\n",
    "dashes for units": "t,h\n,-\n" + ROWS,
    "footer below names": "n,t,h\na,0.5,1200.25\nb,1.5,-3.75\nc,2.5,41000\nSource: our lab\n",
    "group names": "Input,Output\n" + CLEAN,
    "rule": "t    h\n---  ---\n" + ROWS.replace(",", "  "),
    "footer": CLEAN + "Source: our lab\n\nMeasured by Ann, Bo, and Cy\n",
    "footer with spaces": CLEAN.replace(",", " ") + "\nMeasured by Ann and Bo\n",
    "pandas index": ",t,h\n0,0.5,1200.25\n1,1.5,-3.75\n2,2.5,41000\n",
    "text column": "id,t,h\n#1,0.5,1200.25\nb 2 3,1.5,-3.75\nc,2.5,41000\n",
    "short rows": "t,h,note\n0.5,1200.25\n1.5,-3.75,odd\n2.5,41000\n",
}


@pytest.mark.parametrize("name", SAME_TABLE)
@pytest.mark.parametrize("columns", [(), ("t", "h"), (" T", "H ")])
def test_every_way_of_saving_gives_the_same_data(name, columns):
    data = read_text(SAME_TABLE[name], *columns)
    assert get_pairs(data) == (X, Y)
    assert (data.x_label, data.y_label, data.dropped) == ("t", "h", 0)
    assert data.x.dtype == np.float64


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("", ("column 0", "column 1")),
        ("A title\n", ("column 0", "column 1")),
        ("# a remark\n", ("column 0", "column 1")),
        ("t,h\n(s),[m]\n", ("t (s)", "h (m)")),
        ("Title,\nt,h\ns,m/s\n", ("t (s)", "h (m/s)")),
        ("t,h\n-,°C\n", ("t", "h (°C)")),
        ("t,h\n,kg\n", ("t", "h (kg)")),
        ("time,pulse\nmin,beats\n", ("time (min)", "pulse (beats)")),
        ('"time\n(s)",cost $ <b>\n', ("time (s)", "cost $ <b>")),
        ("depth,2019\n", ("depth", "2019")),
        ("2019,2020\n", ("2019", "2020")),
        ("t,NA\n", ("t", "NA")),
        (",h\n", ("column 0", "h")),
        ("x^2,h\n", ("x^2", "h")),
        ("# of hens,eggs\n", ("# of hens", "eggs")),
        ("a,a\n", ("a", "a")),
    ],
)
def test_labels(header, labels):
    data = read_text(header + ROWS)
    assert get_pairs(data) == (X, Y)
    assert (data.x_label, data.y_label, data.dropped) == (*labels, 0)


@pytest.mark.parametrize("header", ["time (s)  height (m)", '"time (s)" "height (m)"'])
def test_names_with_units_among_spaces(header):
    data = read_text(f"{header}\n1 2\n3 4\n", "time", "Height (m)")
    assert (data.x_label, data.y_label) == ("time (s)", "height (m)")


@pytest.mark.parametrize("text", ["land,2019,2020\nA,1.5,2.5\nB,3,4\n", ",0,1\n0,1.5,2.5\n1,3,4\n"])
def test_numeric_names_are_not_data(text):
    assert get_pairs(read_text(text)) == ([1.5, 3], [2.5, 4])


@pytest.mark.parametrize(
    "mark", ["", "NA", "n/a", "NaN", "null", "?", "-", "***", "#N/A", "#DIV/0!"]
)
@pytest.mark.parametrize("header", ["t,h\n", ""])
def test_incomplete_rows_are_counted(mark, header):
    data = read_text(f"{header}{mark},7\n{ROWS}8,{mark}\n")
    assert get_pairs(data) == (X, Y)
    assert "2 incomplete rows dropped" in repr(data)


def test_names_above_unknown_units_still_work():
    assert get_pairs(read_text("t,h\nfortnight,furlong\n" + ROWS, "t", "h")) == (X, Y)


def test_a_series_of_numbers_as_names():
    assert get_pairs(read_text("nm,0.5,1,2\n400,3,4,5\n410,6,7,8\n", "nm", "1")) == (
        [400, 410],
        [4, 7],
    )


@pytest.mark.parametrize("form", ["{!r}", "{:.25e}", "{:.30f}", "{:.0f}"])
@pytest.mark.parametrize("footer", ["", "\nThe end"])
def test_long_files_round_as_float_does(form, footer):
    rng = np.random.default_rng(0)
    values = rng.normal(size=2000) * 10.0 ** rng.integers(-25, 25, 2000)
    cells = [form.format(value) for value in values.tolist()]
    data = read_text("t,h\n" + "\n".join(f"1,{cell}" for cell in cells) + footer)
    assert data.y.tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize("cell", ["True", "inf", "0x10", "1e", "1e 5", "1d3", "- 5", "1.2.3"])
def test_an_invalid_cell_after_the_sample(cell):
    with pytest.raises(ValueError, match="Line 502"):
        read_text("t,h\n" + "1,2.5\n" * 500 + f"2,{cell}\n")


@pytest.mark.parametrize(
    "text", ["t,h\n1,2\n2,4\n3,8\n4,9\n2.5,5.75\n", FOUR_NAMED + "centre,2.5,5.6\n"]
)
def test_a_measurement_at_the_centre_is_not_a_mean(text):
    assert read_text(text).x.tolist() == [1, 2, 3, 4, 2.5]


def test_only_the_chosen_columns_matter():
    data = read_text("a,b,c\n1,2,\n3,4,oops\n5,,6\n7,8,9\n", "a", "b")
    assert (*get_pairs(data), data.dropped) == ([1, 3, 7], [2, 4, 8], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,h\n1,2\n2,oops\n3,4\n", "Line 3: 'oops' in column 'h' is not a number"),
        ("t,h\noops,2\n2,3\n3,4\n", "Line 2: 'oops'"),
        ("t,h\n1,2\n2,3\noops,4\n", "Line 4: 'oops'"),
        ("t,h\n1,2\n2,3\nfour,five\n", "Line 4: 'four'"),
        ("oops,3\n2,4\n3,5\n", "Line 1.*stray word 'oops'"),
        ("oops,39\n2,4.5\n3,5.5\n", "Line 1.*stray word 'oops'"),
        ("oops,0\n0.5,1.25\n1,4.9\n", "Line 1.*stray word 'oops'"),
        ("oops,2011\n2,2140.5\n3,2290\n", "Line 1.*stray word 'oops'"),
        ("oops,1.5,2.5\n2,1.7,2.9\n3,1.8,3.4\n", "Line 1.*stray word 'oops'"),
        ("oops,2024-01-01\n2,2024-01-02\n3,2024-01-03\n", "Line 1.*stray word 'oops'"),
        ("Ann,oops,39\nBo,2,4.5\nCy,3,5.5\n", "Line 1.*stray word 'oops'"),
        ("t,h\n1,2\n2,3\n4;5\n", "Line 4: '4;5'"),
        ("1,oops\n2,3\n3,4\n", "Line 1: 'oops'"),
        ("t,h\nbad,worse\n1,2\n3,4\nt,h\n5,6\n", "Line 5: 't'"),
        ('Title\n\nt,h,n\n1,2,"a\nb"\n\n2,x,c\n3,4,d\n', "Line 7: 'x'"),
        ("t,h\n1,2\n2,1_0\n3,4\n", "Line 3: '1_0'"),
        ("t,h\n1,2\n2,10²\n3,4\n", "Line 3: '10²'"),
        ("t,h\n1,2\n2,(4)\n3,4\n", r"Line 3: '\(4\)'"),
        ("t,h\n1,2\n2,inf\n", "Line 3.*infinite"),
        ("t,h\n1,2\n2,1e999\n", "Line 3.*too large"),
        ("t,h\n1,5%\n2,0.07\n", "Line 3.*another unit"),
        ("t;h\n1;1,5\n2;2.5\n", "Line 3.*decimal="),
        ("t;h\n1;12\n2;1,234\n", "Line 3: '1,234'.*ambiguous.*decimal="),
        ('t,h\n1,"1,234"\n2,5\n', "Line 2.*ambiguous.*decimal="),
        ("t;h\n1;1.234\n2;5\n", "Line 2.*ambiguous.*decimal="),
        ("t\th\n1\t987\n2\t1.234\n", "Line 3.*ambiguous.*decimal="),
        ("t,h\n1,2\n2,1,234\n3,4\n", "Line 3 has more cells"),
        ("t,h\n1,5,2,5\n2,5,3,5\n", "Line 2 has more cells"),
        ("t,h\n" + "1,2\n" * 99 + "1,2,3\n" + "1,2\n" * 99, "Line 101 has more cells"),
        ("a b c\n1 2 3\n4   6\n7 8 9\n", "Line 3 has too few cells"),
        ('t,h,n\n1,2,a\n3,4,"b\n5,6,c\n', "Line 3.*quotation mark"),
        ('t,h,n\n1,2,a\n3,4,"\n5,6,"\n7,8,b\n', "Line 3.*quotation mark"),
        ("t,h\n1,2\n2,4\n3,7\n4,9\n10,22\n", "Line 6 is the total"),
        ("0,1\n0.5,2.5\n1.5,3.5\n", "Line 1.*data or the names"),
        ("a,b,c\n1,2,3\n", "0: 'a', 1: 'b', 2: 'c'.*x= and y="),
        ("d,h\n01/02/2024,1\n01/03/2024,2\n", "Line 2.*swapped.*dayfirst="),
        ("d,h\n24-01-15,1\n24-01-16,2\n", "Line 2.*two-digit year.*dayfirst="),
        ("d,h\n13/02/2024,1\n02/14/2024,2\n", "Line 3.*one order"),
        ("d,h\n2024-01-05,1\n2024-02-30,2\n", "Line 3.*not a date"),
        ("d,h\n2024-01-05,1\ntoday,2\n", "Line 3.*not a date"),
        ("d,h\n2024-01-05,1\n2024-01-05 25:00,2\n", "Line 3.*time of day"),
        ("mass\n1,5\n2,25\n", "Line 1.*one column.*decimal="),
        pytest.param("1," * 6000, "limit of 5,000 columns", id="wide"),
        ("", "empty"),
        ("t,h\n10:00,1\n10:30,2\n", "Line 2: '10:00'.*a time with no date.*time_format="),
        ("t,h\n2024-01-01 10:00,5 kg\n2024-01-01 11:00,6 kg\n", "No table.*units"),
        ("From 10:00 to 11:00\nh\n1\n2\n", "No table"),
        ("t,h\n", "No table"),
        ("t\n1\n2\n", "No table"),
        ('{"x": [1, 2, 3, 4]}', "JSON"),
    ],
)
def test_errors_name_the_line_and_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("text", "decimal", "y"),
    [
        ("t;h\n1;1,234\n", ",", 1.234),
        ("t;h\n1;1,234\n", ".", 1234),
        ("t;h\n1;1.234\n", ",", 1234),
        ("t;h\n1;1.234\n", ".", 1.234),
        ("t;h\n1;0,234\n", None, 0.234),
        ("t;h\n1;1,234,567\n", None, 1234567),
        ("t;h\n1;12,34,567\n", None, 1234567),
        ("t;h\n0,5;1,234\n", None, 1.234),
        ("t\th\n0,5\t1.234\n", None, 1234),
        ("t\th\n1\t1.234\n", None, 1.234),
        ("t,h\n1,1.234\n", None, 1.234),
    ],
)
def test_the_decimal_mark_is_proven_or_given(text, decimal, y):
    assert read_text(text, decimal=decimal).y.tolist() == [y]


@pytest.mark.parametrize(
    ("form", "dayfirst"),
    [
        *((form, None) for form in ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]),
        *((form, None) for form in ["%d %b %Y", "%B %d, %Y", "%d-%b-%y"]),
        ("%d/%m/%y", True),
        ("%m/%d/%y", False),
    ],
)
@pytest.mark.parametrize("clock", ["", " %H:%M", " %I:%M:%S %p"])
def test_dates(form, dayfirst, clock):
    dates = pd.DatetimeIndex(["2024-01-05 00:30", "2024-02-25 13:45"])
    expected = dates if clock else dates.normalize()
    first, second = dates.strftime(form + clock)
    data = read_text(f"h;when\n1;{first}\n9;\n2;{second}\n", dayfirst=dayfirst)
    assert data.x.dtype.kind == "M"
    np.testing.assert_array_equal(data.x, expected.to_numpy())
    assert (data.y.tolist(), data.dropped) == ([1, 2], 1)


@pytest.mark.parametrize(
    ("text", "dayfirst", "date"),
    [
        ("d,h\n01/02/2024,1\n", True, "2024-02-01"),
        ("d,h\n01/02/2024,1\n", False, "2024-01-02"),
        ("d,h\n2024-01-02,1\n", True, "2024-01-02"),
        ("d,h\n2024-03,1\n", None, "2024-03-01"),
        ("d,h\n2024-01-02T12:00:00+02:00,1\n", None, "2024-01-02T10:00"),
        ("d h\n2024-01-02 12:30:01.5 1\n", None, "2024-01-02T12:30:01.5"),
    ],
)
def test_single_dates(text, dayfirst, date):
    assert read_text(text, dayfirst=dayfirst).x[0] == np.datetime64(date)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T (°C)", "Länge (µm)", "précio €", "Öl"])
def test_encodings(encoding, name):
    data = read_xy(f"{name};h\n1;1\u00a0200,5\n".encode(encoding), name)
    assert (data.x_label, data.y.tolist()) == (name, [1200.5])


def test_other_code_pages_need_their_name():
    content = "время;высота\n1;2\n".encode("cp1251")
    assert get_pairs(read_xy(content)) == ([1], [2])
    with pytest.raises(ValueError, match="encoding="):
        read_xy(content, "время")
    assert read_xy(content, "время", encoding="cp1251").y_label == "высота"


def test_choosing_columns():
    table = read_table(b"name,t,T,v,v\na,1,2,3,4\n")
    assert (table.names, table.usable) == (["name", "t", "T", "v", "v"], [1, 2, 3, 4])
    assert get_pairs(table.dataset("T", "t")) == ([2], [1])
    assert get_pairs(table.dataset(np.int64(3), -1)) == ([3], [4])
    assert get_pairs(read_text(CLEAN, y="t")) == (Y, X)
    for x, message in [("v", "several.*x=3"), ("w", "1: 't'"), (5, "not a column"), (1, "both")]:
        with pytest.raises(ValueError, match=message):
            table.dataset(x, "t")
    with pytest.raises(ValueError, match="only x"):
        read_text("d,h\n2024-01-05,1\n", "h", "d")


def test_every_kind_of_source(tmp_path):
    path = tmp_path / "data.xlsx"  # the content counts, not the name
    path.write_text("\ufeff" + CLEAN, encoding="utf-8")
    content = path.read_bytes()
    with path.open("rb") as binary, path.open(encoding="utf-8") as text:
        files = [binary, text, io.BytesIO(content), io.StringIO(CLEAN)]
        for file in [path, str(path), content, memoryview(content), *files]:
            assert get_pairs(read_xy(file, "t", "h")) == (X, Y)
        assert not binary.closed
        with pytest.raises(ValueError, match="seek"):
            read_xy(binary)


def test_a_path_is_only_a_local_file(tmp_path):
    (tmp_path / "data.csv").write_text(CLEAN)
    for path in [tmp_path / "absent.csv", tmp_path, (tmp_path / "data.csv").as_uri(), CLEAN * 99]:
        with pytest.raises(FileNotFoundError) as error:
            read_xy(path)
        assert isinstance(error.value, ValueError)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls "),
        (b"%PDF-1.7", "PDF"),
        (b"1,2\n\0\0\0", "binary"),
        (bytes(range(256)).translate(None, b"\x81\x8d\x8f\x90\x9d") * 3, "binary"),
        (b'<?xml version="1.0"?>\n<rows><row x="1" y="2"/></rows>', "is XML"),
        (b"<rows>\n <row><x>1</x> <y>2</y></row>", "is XML"),
        (b"<!DOCTYPE html><table>", "is HTML"),
    ],
)
def test_other_formats_are_rejected(content, message):
    with pytest.raises(ValueError, match=message):
        read_xy(content)


@pytest.mark.parametrize(
    "bad",
    [
        *({"source": value} for value in [None, 3, [1, 2]]),
        *({"x": value} for value in [1.0, True, [], [["t"]]]),
        *({"encoding": value} for value in ["nonsense", "hex", 8]),
        {"decimal": ";"},
        {"dayfirst": "yes"},
        {"header": 0},
        {"century": 19},
        {"time_format": "s"},
        {"na_values": [None]},
        {"sigma": 0.5},
        {"sep": ";"},
    ],
)
def test_bad_arguments(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        read_xy(**{"source": CLEAN.encode(), **bad})


def test_size_limits(monkeypatch, tmp_path):
    content = CLEAN.encode()
    (tmp_path / "data.csv").write_bytes(content)
    monkeypatch.setattr(source, "MAX_BYTES", len(content))
    assert len(read_xy(io.BytesIO(content))) == 3
    monkeypatch.setattr(source, "MAX_CELLS", 5)
    with pytest.raises(ValueError, match="limit of 5 cells"):
        read_xy(content)
    monkeypatch.setattr(source, "MAX_BYTES", len(content) - 1)
    for file in [content, io.BytesIO(content), io.StringIO(CLEAN), tmp_path / "data.csv"]:
        with pytest.raises(ValueError, match="larger than the limit"):
            read_xy(file)


def test_real_files(shared_data):
    manifest = json.loads((shared_data / "wild" / "manifest.json").read_text(encoding="utf-8"))
    for name, expected in manifest.items():
        data = read_xy(shared_data / "wild" / name, expected["x"], expected["y"])
        assert len(data) == expected["n_rows"], name
        assert data.x.sum() == pytest.approx(expected["sum_x"], rel=1e-11), name
        assert data.y.sum() == pytest.approx(expected["sum_y"], rel=1e-11), name


floats = st.floats(allow_nan=False, allow_infinity=False)


@seeded
@given(
    rows=st.lists(st.tuples(floats, floats), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t "),
    decimal=st.sampled_from(".,"),
    form=st.sampled_from(["{!r}", "{:,}", "{:.17E}"]),
    above=st.sampled_from([[], [["t", "h"]], [["Title"], [], ["t", "h"], ["(s)", "(m)"]]]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_float_comes_back_exactly(rows, delimiter, decimal, form, above, line_end, encoding):
    marks = str.maketrans(".,", ",." if decimal == "," else ".,")
    cells = [[form.format(value).translate(marks) for value in row] for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator=line_end).writerows(above + cells)
    data = read_xy(
        file.getvalue().encode(encoding),
        decimal=decimal,
        drop_sentinels=False,
        header=None if above else False,
    )
    assert list(zip(*get_pairs(data))) == rows


PIECES = [*',;\t \n\n\n"#-', "1", "2.5", "3,4", "1,2\n", "a", "(s)", "NA", "2024-01-05", "---", "é"]


@settings(seeded, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_read_or_rejected(text):
    with contextlib.suppress(ValueError):
        assert np.isfinite(read_text(text).y).all()
