"""Files in the styles of instruments, data loggers, statistical agencies and R."""

import numpy as np
import pytest

from polylab.data.reading import read_table, read_xy

ROWS = "0.5,10.5\n1.5,21\n2.5,39\n"
X, Y = [0.5, 1.5, 2.5], [10.5, 21, 39]
EXPORTS = {
    "NUL padding": "Scope 3\0\0\0\0\0\0\nt,h\n" + ROWS + "\0" * 50,
    "DOS end of file": "t,h\r\n" + ROWS + "\x1a",
    "R, quoted": '"t" "h"\n"7" 0.5 10.5\n"2" 1.5 21\n"9" 2.5 39\n',
    "R, text": "t,h\na,0.5,10.5\nb,1.5,21\nc,2.5,39\n",
    "R, tabs": "t\th\n1\t0.5\t10.5\n2\t1.5\t21\n3\t2.5\t39\n",
    "R, printed": "    t    h\n1 0.5 10.5\n2 1.5 21.0\n3 2.5 39.0\n",
    "filtered pandas index": ",t,h\n4,0.5,10.5\n7,1.5,21\n9,2.5,39\n",
    "RDB": "# A river gauge\nt\th\n5s\t14n\n" + ROWS.replace(",", "\t"),
    "restart": "t,h\n0.5,10.5\nt,h\n1.5,21\n\nt,h\n2.5,39\n",
    "restart with preamble": (
        "Logger 7 started 09:00\nInterval,10\nt,h\n0.5,10.5\n"
        "Logger 7 started 09:41\nInterval,20\nt,h\n1.5,21\nPower failure\nt,h\n2.5,39\n"
    ),
    "footnotes": "t,h\n" + ROWS + "1) Provisional figures\n2024 values are estimates\n",
    "status flags": "t\th\n0.5\t10.5 p\n1.5\t21 (e)\n2.5\t39*\n",
    "full-width digits": "t,h\n０．５,１０．５\n1.5,21\n2.5,39\n",
    "closing sentence": "t h\n" + ROWS.replace(",", " ") + "End of the data\n",
    "closing metadata": "t,h\n" + ROWS + "\nOperator,Ann\nPoints,3\n",
    "inch marks": 't,part,h\n0.5,3" pipe,10.5\n1.5,4" pipe,21\n2.5,rod,39\n',
    "space before quotes": 't, note, h\n0.5, "a, 3", 10.5\n1.5, "b", 21\n2.5, "c", 39\n',
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(name):
    data = read_xy(EXPORTS[name].encode())
    assert (data.x.tolist(), data.y.tolist(), data.dropped) == (X, Y, 0)
    assert (data.x_label, data.y_label) == ("t", "h")


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Source,CH1\nSecond,Volt\n", ("Source (Second)", "CH1 (Volt)")),
        ("Time,Distance\nfortnight,furlong\n", ("Time (fortnight)", "Distance (furlong)")),
        ("x-axis,1\nsecond,Volt\n", ("x-axis (second)", "1 (Volt)")),
        ("Period,Canada\n,Persons\n", ("Period", "Canada (Persons)")),
        ("Operator,Ann\ntime,height\n", ("time", "height")),
    ],
)
def test_names_above_units(header, labels):
    data = read_xy((header + ROWS + header + ROWS).encode())
    assert (data.x_label, data.y_label, data.y.tolist()) == (*labels, Y * 2)


@pytest.mark.parametrize("separator", ["XYDATA", ""])
def test_settings_above_a_table_without_names(separator):
    text = f"DATE,2020/01/05\nNPOINTS,3\n{separator}\n{ROWS}\nBand width,2.0 nm\nInterval,1\n"
    data = read_xy(text.encode())
    assert (data.x.tolist(), data.y.tolist(), data.dropped) == (X, Y, 0)


def test_a_number_before_a_time_between_spaces():
    assert read_xy(b"h t\n2.5 10:30:00\n3.25 10:31:00", "t").y.tolist() == [2.5, 3.25]


def test_a_logger_with_four_header_rows():
    data = read_xy(
        b'"TOA5","Site","CR1000","1234","Std.32","CPU:a.CR1","4321","Hourly"\n'
        b'"TIMESTAMP","RECORD","Batt_Min","AirT_Avg"\n"TS","RN","Volts","Deg C"\n'
        b'"","","Min","Avg"\n"2024-01-01 01:00:00",0,12.5,3.25\n'
        b'"2024-01-01 02:00:00",1,12.4,"NAN"\n"2024-01-01 03:00:00",2,12.4,2.5\n',
        "TIMESTAMP",
        "AirT_Avg",
    )
    assert repr(data).startswith("Dataset: 2 rows of AirT_Avg (Deg C) against TIMESTAMP (1 inc")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("00:00:30 00:01:00 0:01:30.25", [30, 60, 90.25]),
        ("23:59:00 23:59:30 00:00:30", [86_340, 86_370, 86_430]),
        ("00:00:30 23:59:30 23:59:00", [86_430, 86_370, 86_340]),
        ("11:59pm 12:01am 1:00am", [86_340, 86_460, 90_000]),
        ("59:58.5 59:59.5 00:00.5", [3598.5, 3599.5, 3600.5]),
        ("23:00:00 25:00:00 100:00:00", [82_800, 90_000, 360_000]),
        ("0:02:00 0:01:00 0:03:00", [120, 60, 180]),
    ],
)
def test_times_become_seconds(cells, expected):
    data = read_xy(("t,h\n" + "".join(f"{cell},1.5\n" for cell in cells.split())).encode())
    assert (data.x.tolist(), data.x_label) == (expected, "t (s)")


def test_a_name_can_give_the_time_format():
    data = read_xy(b"year,lap (mm:ss)\n2001,01:30\n2002,01:20\n")
    assert (data.y.tolist(), data.y_label) == ([90, 80], "lap (s)")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("d,at,h\n2024-01-05,10:00,1\n2024-01-05,11:00,2", "2024-01-05T10 2024-01-05T11"),
        ("Date Time h\n2024-01-05 23:00:00 1\n2024-01-06 1:00:00 2", "2024-01-05T23 2024-01-06T01"),
        ("d,sunrise,h\n2024-01-05,08:00,1\n2024-01-06,07:59,2", "2024-01-05 2024-01-06"),
        (
            "d,h\n2024-01-05 01:00-05:30,1\n2024-01-05 02:00-05:30,2",
            "2024-01-05T06:30 2024-01-05T07:30",
        ),
        ("d,h\n2023-Q4,1\n2024 Q1,2", "2023-10 2024-01"),
        ("d,h\n2023M12,1\n2024M01,2", "2023-12 2024-01"),
        ("d,h\n2023 DEC,1\n01/2024,2", "2023-12 2024-01"),
        ("DATE,h\n20240131,1\n20240201,2", "2024-01-31 2024-02-01"),
        ("month,h\n202312,1\n202401,2", "2023-12 2024-01"),
        ("d,h\n31-Dec-99,1\n01-Jan-00,2", "1999-12-31 2000-01-01"),
        (
            "d,h\n2024-01-05T10:00:00.250Z,1\n2024-01-05T11:00:00.000Z,2",
            "2024-01-05T10:00:00.25 2024-01-05T11",
        ),
        ("d,h\n2024-03-31 01:00+01:00,1\n2024-03-31 03:00+0200,2", "2024-03-31T00 2024-03-31T01"),
    ],
)
def test_dates(text, expected):
    expected_dates = np.array(expected.split(), "datetime64[us]")
    np.testing.assert_array_equal(read_xy(text.encode(), y="h").x, expected_dates)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d,h\n2024-01-05 10:00Z,1\n2024-01-05 11:00,2\n", "Line 3.*no time zone"),
        ("d,h\n2024-01-05 10:00:00.001,1\n2024-01-05 10:00:00.002,2\n", "too close together"),
        ("d,h\n2009-10,1\n2010-11,2\n", "Line 2.*span of two years"),
        ("d,h\n2024-01-05,1\n24-01-06,2\n", "Line 3.*two-digit year"),
        ("t,h\n1,2\n2,3\0\0\x004\n3,5\n", "Line 3.*not a number"),
        ("t,h\n1,2\n2,3\n\n4,oops\n", "Line 5.*not a number"),
        ("t,h\n1,2\n2,3\nh,t\n3,5\n", "Line 4.*second table"),
        ("t,h\n1,2\n2,3\n\nforce,length\n3,5\n", "Line 5.*second table"),
    ],
)
def test_errors(text, message):
    with pytest.raises(ValueError, match=message):
        read_xy(text.encode())


def test_sigma_and_several_predictors():
    content = b"a,b,h,error\n1,5,2,0.1\n2,6,4,\n3,8,7,0.3\n"
    data = read_xy(content, ["a", "b"], sigma="error")
    assert (data.x.tolist(), data.x_label) == ([[1, 5], [3, 8]], ("a", "b"))
    assert (data.y.tolist(), data.sigma.tolist(), data.dropped) == ([2, 7], [0.1, 0.3], 1)
    assert read_xy(content, ["a"], "h").x.tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match=r"Line 4: '0' in column 'error' is not above 0"):
        read_xy(content.replace(b"0.3", b"0"), "a", "h", sigma="error")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",t,h,v\n0,1,2,3\n1,4,5,6", (1, 2)),
        ("Run,depth,volume\n1,5,6\n2,10,13", (1, 2)),
        ("t,t_err,h\n1,0.1,6\n2,0.2,13", (0, 2)),
        ("trial,score,sd\n1,5,0.1\n2,10,0.2", (0, 1)),
        ("Unnamed: 0,t,h\n0,1,2\n1,4,5", (1, 2)),
        ("site,h,day,v\n7,1,2024-01-01,3\n7,4,2024-01-02,6", (2, 1)),
        ("day,time,h\n2024-01-01,10:00,3\n2024-01-01,11:00,6", (0, 2)),
    ],
)
def test_default_columns(text, expected):
    table = read_table(text.encode())
    assert table.default_columns == expected
    assert len(table.dataset(*expected)) == 2


def test_line_numbers_count_every_line():
    table = read_table(b'Title\n\nt,h,n\n1,2,"a\nb"\n\n# c\n2,,d\n3,4,e\nTotal,6,\n')
    assert table.select().line_numbers.tolist() == [4, 9]
    assert table.preview(2) == [(4, ["1", "2", "a b"]), (8, ["2", "", "d"])]


@pytest.mark.parametrize("delimiter", ",; ")
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("7,8.5", 0),
        ("", 0),
        ("7,NA", 1),
        ("7,nan", 1),
        ("t,h", 0),
        ("Subtotal,5", 0),
        ("7,inf", "infinite"),
        ("7,True", "not a number"),
        ("7,8,9", "more cells"),
        ("7,-9999", "drop_sentinels"),
    ],
)
def test_one_irregular_line_in_a_large_file(delimiter, line, expected):
    values = np.random.default_rng(0).normal(size=3000).tolist()
    half = "".join(f"{index},{value!r}\n" for index, value in enumerate(values))
    text = f"t,h\n{half}{line}\n{half}".replace(",", delimiter)
    content = text.replace(".", "," if delimiter == ";" else ".").encode()
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=f"Line 3002.*{expected}"):
            read_xy(content)
    else:
        data = read_xy(content)
        assert data.y.tolist() == values + [8.5] * (line == "7,8.5") + values
        assert data.dropped == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2031-01-01", "2031-01-01"),
        ("2031-01-01 12:00", "2031-01-01T12"),
        ("1 Feb 2031", "2031-02"),
    ],
)
def test_one_other_date_in_a_large_file(cell, expected):
    dates = np.arange(5000).astype("datetime64[D]")
    half = "".join(f"{date},1.25\n" for date in dates)
    data = read_xy(f"d,h\n{half}{cell},2\n,3\n{half}".encode())
    np.testing.assert_array_equal(data.x, np.r_[dates, [np.datetime64(expected)], dates])
    assert data.dropped == 1
    with pytest.raises(ValueError, match="Line 5002"):
        read_xy(f"d,h\n{half}31-01-01,2\n{half}".encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("footer", ["", "Mesuré à midi"])
def test_encodings_in_a_large_file(encoding, footer):
    data = read_xy(f"t,T (°C)\n{ROWS * 5000}{footer}".encode(encoding))
    assert (data.y_label, data.y.tolist()) == ("T (°C)", Y * 5000)


@pytest.mark.parametrize("line", [" 7,8", "7 ,8 ", "7,8\n  ", '7,8\n"",""'])
def test_one_padded_line_in_a_long_file(line):
    data = read_xy(f"t,h\n{ROWS * 2000}{line}\n{ROWS * 2000}The end".encode())
    assert (data.y.tolist(), data.dropped) == (Y * 2000 + [8] + Y * 2000, 0)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("cell", ["Jan-24", "15-Jan", "Jan", "5kg", "5 kg", "-3.5 °C"])
def test_the_cell_that_spoils_a_table_is_named(delimiter, cell):
    content = f'Month{delimiter}Sales\n{cell}{delimiter}"$11,340"\n'
    with pytest.raises(ValueError, match=f"In line 2, '{cell}' is neither"):
        read_xy(content.encode())


def test_a_mistyped_file_name_gets_a_suggestion(tmp_path):
    (tmp_path / "thermistor.csv").write_text(ROWS)
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'thermistor\.csv'"):
        read_xy(tmp_path / "thermistor.cvs")
