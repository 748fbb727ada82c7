"""Ticks, and the files that a picture becomes."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import polylab as lab
from polylab.explore.axis import Axis
from polylab.explore.export import render_csv, render_png
from polylab.explore.picture import Panel, Picture


@given(st.floats(-1e6, 1e6), st.integers(-12, 12), st.floats(1, 10))
def test_each_tick_states_its_own_value(offset, exponent, width):
    low, high = offset * 10.0**exponent, (offset + width) * 10.0**exponent
    ticks, _ = Axis("x", (low, high)).compute_ticks()
    assert len(ticks) >= 2
    for value, text in ticks:
        shown = float(text.replace("−", "-").replace(",", ""))
        assert abs(shown - value) < 1e-6 * (high - low)


@pytest.mark.parametrize(
    "start, end, expected",
    [
        ("1958-03-29", "2001-12-29", "1980"),
        ("2024-01-01", "2024-12-01", "Jul"),
        ("2024-03-01T09:00", "2024-03-01T17:00", "12:00"),
    ],
)
def test_date_ticks_are_dates_that_name_their_year(start, end, expected):
    limits = np.array([start, end], "M8[m]").astype(float) / 1440
    ticks, label = Axis("time", tuple(limits), "date").compute_ticks()
    texts = [text for _, text in ticks]
    assert expected in texts
    assert start[:4] in label or any(len(text) == 4 and text.isdigit() for text in texts)


def test_a_moving_curve_does_not_cover_the_true_one():
    panel = lab.explore.bias_variance().picture.panels[0]
    assert panel.marks[-1].label == "true curve"


def test_the_png_draws_a_mark_at_its_coordinates_and_in_its_colour():
    panel = Panel(Axis("x", (0, 10)), Axis("y", (1, 1e4), "log"))
    colours = {(255, 0, 0): (1, 10), (0, 255, 0): (3, 100), (0, 0, 255): (9, 1000)}
    for colour, (x, y) in colours.items():
        panel.add_marker(x, y, "#" + bytes(colour).hex())
    pixels = np.asarray(Image.open(io.BytesIO(render_png(Picture("", panel)))).convert("RGB"))
    first, second, third = (
        np.argwhere((abs(pixels - np.array(colour)) < 20).all(axis=2)).mean(axis=0)
        for colour in colours
    )
    assert (second - first) / (third - first) == pytest.approx([1 / 2, 2 / 8], abs=0.01)


@pytest.mark.parametrize("label_count", [0, 2, 9])
def test_the_caption_keeps_its_distance_from_a_legend_of_any_height(label_count):
    panels = [Panel(Axis("x", (0, 1)), Axis("y", (0, 1))) for _ in range(2)]
    for index in range(label_count):
        panels[0].add_marker(0.5, 0.5, label=f"a long label, number {index}")
    image = Image.open(io.BytesIO(render_png(Picture("", *panels), "CAPTION")))
    inked_rows = np.flatnonzero(np.asarray(image.convert("L")).min(axis=1) < 200)
    gaps = np.diff(inked_rows)
    assert 20 < gaps[gaps > 1][-1] < 45 and 10 < image.height - inked_rows[-1] < 45


def test_the_csv_holds_every_row_with_dates_as_dates_and_labels_as_text():
    co2 = lab.datasets.co2()
    data = lab.Dataset(co2.x, co2.y, x_label="date", y_label="=1+1")
    text = render_csv(lab.explore.least_squares(data).picture).decode("utf-8-sig")
    rows = [row for row in csv.DictReader(io.StringIO(text)) if row["series"] == "data"]
    assert rows[0]["panel"] == "'=1+1 against date"
    np.testing.assert_array_equal(np.array([row["x"] for row in rows], "M8[D]"), co2.x)
    np.testing.assert_array_equal([float(row["y"]) for row in rows], co2.y)
