"""Each ambiguity names an option, and each of its choices gives that reading."""

import pickle

import pytest

from polylab.data.reading import AmbiguityError, read_table, read_xy

YEARS = "d,h\n" + "".join(f"31 Dec {year},1\n" for year in range(67, 71))
# For each choice in turn, the last x.
CASES = [
    ("decimal", "t;h\n1,234;5\n", [1234, 1.234]),
    ("decimal", "mass\n1,5\n2,25\n", [2]),
    ("dayfirst", "d,h\n01/02/2024,1\n", ["2024-02-01", "2024-01-02"]),
    ("century", YEARS, ["1970-12-31", "2070-12-31"]),
    ("numeric_dates", "n,h\n20240131,1\n20240201,2\n", ["2024-02-01", 20240201]),
    ("numeric_dates", "date,h\n45322,1\n45323.5,2\n", ["2024-02-01", 45323.5]),
    ("transpose", "t,1,2,3,4\nh,5,6,8,9\n", [4, 5]),
    ("time_format", "t,h\n10:00,1\n10:30,2\n", [37_800, 630]),
    ("rollover", "t,h\n08:00:00,1\n20:00:00,2\n09:00:00,3\n", [118_800, 32_400]),
    ("row_names", "t\th\n3\t1\t5\n8\t2\t6\n", [2, 8]),
    ("na_values", "t,h\n1,2\n2,3\n3,spilled\n", [2]),
    ("drop_sentinels", "t,h\n1,2\n2,3\n3,-999\n", [2, 3]),
    ("drop_sentinels", "t,h\n1,315\n2,420\n3,-99.99\n", [2, 3]),
    ("drop_sentinels", "t,h\n1,2\n2,3\n3,9.9E+37\n", [2, 3]),
    ("drop_summaries", "t,h\n1,2\n2,4\n3,7\n4,9\n10,22\n", [4, 10]),
    ("drop_summaries", "n,t,h\nAnn,1,2\nBo,5,9\nMax,3,4\n", [5, 3]),
]


def get_ambiguity(text, **options):
    with pytest.raises(AmbiguityError) as caught:
        read_table(text.encode(), **options).dataset()
    return caught.value


@pytest.mark.parametrize(("option", "text", "expected"), CASES)
def test_each_choice_gives_its_reading(option, text, expected):
    error = pickle.loads(pickle.dumps(get_ambiguity(text)))
    assert error.option == option
    assert error.cause.startswith("Line ") and "=" not in error.cause
    assert f"{option}=" in str(error)
    actual = []
    for value in error.choices.values():
        table = read_table(text.encode(), **{option: value})
        x = table.dataset(*table.default_columns).x[-1]
        actual.append(str(x)[:10] if x.dtype.kind == "M" else x)
    assert actual == expected


@pytest.mark.parametrize(
    "text", ["0,1\n10,21\n20,39\n30,62\n40,80", "400,500,600\n" + "0.5,0.25,0.75\n" * 4]
)
def test_a_first_row_that_could_be_names(text):
    error = get_ambiguity(text)
    tables = (read_table(text.encode(), header=value) for value in error.choices.values())
    assert (error.option, [len(table.dataset(0, 1)) for table in tables]) == ("header", [4, 5])


def test_two_digit_fields_in_any_order():
    text = "d,h\n24-01-11,1\n24-01-12,2\n"
    assert get_ambiguity(text).option == "yearfirst"
    assert str(read_xy(text.encode(), yearfirst=True).x[0]).startswith("2024-01-11")
    assert get_ambiguity(text, yearfirst=False).option == "dayfirst"


def test_missing_value_markers_accumulate():
    text = "t,h\n1,2\n2,lost\n3,-1.0\n4,<0.5\n5,9\n"
    (markers,) = get_ambiguity(text, na_values=["lost", -1]).choices.values()
    assert read_xy(text.encode(), na_values=markers).y.tolist() == [2, 9]


def test_a_code_within_the_range_of_the_data_is_a_measurement():
    assert len(read_xy(b"t,h\n1,-900\n2,-999\n3,500\n4,999\n")) == 4


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp932"])
def test_an_unknown_encoding_is_among_the_choices(encoding):
    content = ("t、s,h\n1,2\n" if encoding == "cp932" else "t,h\n1,2\n").encode(encoding)
    with pytest.raises(AmbiguityError) as caught:
        read_table(content)
    assert encoding in caught.value.choices.values()
    assert read_xy(content, encoding=encoding).y_label == "h"


def test_data_equal_to_numeric_names_are_not_a_repeated_header():
    assert read_xy(b"0,1\n5,6\n0,1\n", header=True).x.tolist() == [5, 0]
