"""Summary rows are left out and reported, and rows that only resemble them are kept."""

import numpy as np
import pytest

from polylab.data.reading import read_xy

X, Y = np.array([1, 2, 3, 4, 5, 7.0]), np.array([2.1, 3.9, 6.2, 8.4, 9.7, 14.5])
STATISTICS = {
    "Total": np.sum,
    "Mean": np.mean,
    "average": np.mean,
    "Median:": np.median,
    "SD": lambda values: values.std(ddof=1),
    "Std. Dev.": lambda values: values.std(ddof=1),
    "SEM": lambda values: values.std(ddof=1) / 6**0.5,
    "SE": lambda values: values.std(ddof=1) / 6**0.5,
    "Count": len,
    "Max": np.max,
    "min": np.min,
    "World total": np.sum,
    "Mean (n = 6)": np.mean,
}
LABELS = {
    "letters": list("abcdef"),
    "names": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"],
    "codes": ["NY", "TX", "CA", "WA", "OH", "UT"],
    "none": [""] * 6,
}
FOUR_ROWS = "n,t,h\na,1,2\nb,2,4\nc,3,8\nd,4,9\n"


def format_rows(labels, x=X, y=Y):
    return "".join(f"{label},{a},{b}\n" for label, a, b in zip(labels, x, y))


def format_summary(name):
    return f"{name},{STATISTICS[name](X):.2f},{STATISTICS[name](Y):.2f}\n"


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("name", STATISTICS)
def test_a_labelled_summary_is_left_out(name, labels):
    data = read_xy(f"id,t,h\n{format_rows(LABELS[labels])}{format_summary(name)}".encode())
    assert (data.x.tolist(), data.y.tolist(), data.dropped) == (X.tolist(), Y.tolist(), 0)
    assert data.summary_rows == (f"{name} (line 8)",)


@pytest.mark.parametrize("labels", LABELS)
def test_summaries_after_each_group(labels):
    group = format_rows(LABELS[labels]) + "".join(map(format_summary, ["Mean", "SD", "Max"]))
    data = read_xy(f"id,t,h\n{group}\n{group}\n{group}".encode())
    assert (data.y.tolist(), len(data.summary_rows)) == (Y.tolist() * 3, 9)


@pytest.mark.parametrize(
    ("text", "row_count", "expected"),
    [
        (FOUR_ROWS + "Yhteensä,10,23\nHuom.,,\n", 4, ["Yhteensä (line 6)"]),
        (
            FOUR_ROWS + "Snitt,2.5,5.8\nHajonta,1.29,3.3\n",
            4,
            ["Snitt (line 6)", "Hajonta (line 7)"],
        ),
        (FOUR_ROWS + "Mediaani,2.5,6\n", 4, ["Mediaani (line 6)"]),
        (FOUR_ROWS + "Mean,2.5,5.75\n95% CI,2,5\n", 4, ["Mean (line 6)", "95% CI (line 7)"]),
        (FOUR_ROWS + "Subtotal,10,23\n" + "e,5,11\n" * 9, 13, ["Subtotal (line 6)"]),
        ("t,h\n1,2\n2,4\n3,8\n4,9\n\n2.5,5.75\n", 4, ["unlabelled mean (line 7)"]),
        ("t,h\n1,2\n2,4\nTotal,6\n", 2, ["Total (line 4)"]),
        ("n,t,h\nTotal,4,7\na,1,2\nb,3,5\n", 2, ["Total (line 2)"]),
        ("n,t,h\na,1,2\nb,3,5\nTotal for 2024,4,7\n", 2, ["Total for 2024 (line 4)"]),
        ("n,t,h\na,1,2\nb,3,5\n\nMax,3,5\n", 2, ["Max (line 5)"]),
        ("t,h,n\n1,2,a\n3,5,b\n2,3.5,Mean\n", 2, ["Mean (line 4)"]),
        ("d,h\n2024-01-01,2\n2024-01-02,5\nMax,5\n", 2, ["Max (line 4)"]),
    ],
)
def test_other_summaries(text, row_count, expected):
    data = read_xy(text.encode())
    assert (len(data), data.dropped, list(data.summary_rows)) == (row_count, 0, expected)


@pytest.mark.parametrize(
    "labels",
    [
        ["Total"] * 6,
        ['"Population, total"'] * 6,
        ["Mean"] * 6,
        ['"Population, total"', "GDP"] * 3,
        ["Ann", "Bo", "Max", "Di", "Ed", "Flo"],
        ["NY", "SD", "SE", "WA", "OH", "UT"],
        ["good", "average", "poor", "good", "poor", "average"],
        ["Lead", "Zinc", "Total nitrogen", "Iron", "Copper", "Tin"],
        list("IJKLMN"),
    ],
)
def test_labels_that_are_data(labels):
    data = read_xy(f"id,t,h\n{format_rows(labels)}".encode())
    assert (data.y.tolist(), data.summary_rows) == (Y.tolist(), ())


def test_a_remark_is_not_a_summary():
    assert len(read_xy(b"t,h,note\n1,2,\n2,9,max\n3,4,\n4,1,\n")) == 4


def test_a_code_beside_a_name_is_not_a_summary():
    assert len(read_xy(b"land,code,t,h\nChad,TD,1,2\nPeru,PE,2,9\nSweden,SE,3,4\n")) == 3


def test_a_summary_below_a_category():
    data = read_xy(b"n,t,h\nTotal,1,5\nTotal,2,6\nMean,1.5,5.5\n")
    assert (len(data), data.summary_rows) == (2, ("Mean (line 4)",))
