"""The bundled tables reproduce fits that R publishes for the same data."""

import numpy as np
import pytest
from statsmodels.datasets import co2

import polylab as lab


def test_cherry_trees_give_the_published_plane():
    trees = lab.datasets.cherry_trees()
    assert trees.to_frame().shape == (31, 3)
    # lm(Volume ~ Girth + Height, trees)
    assert lab.fit(trees.x, trees.y, 1).coef == pytest.approx([-57.9877, 4.7082, 0.3393], abs=1e-4)


def test_phone_calls_give_the_published_lines():
    calls = lab.datasets.phone_calls()
    # lm(calls ~ year, phones) and rlm(calls ~ year, phones, maxit = 50), in which 1950 is 50
    assert lab.fit(calls.x - 1900, calls.y, 1).coef == pytest.approx([-260.059, 5.041], abs=1e-3)
    huber_coef = lab.fit(calls.x - 1900, calls.y, 1, loss="huber").coef
    assert huber_coef == pytest.approx([-102.62, 2.041], rel=2e-3)


def test_each_dnase_run_measures_eight_concentrations_twice():
    runs = [lab.datasets.dnase(run) for run in range(1, 12)]
    expected_x = np.repeat(12.5 / np.array([256, 64, 32, 16, 8, 4, 2, 1]), 2)
    for run in runs:
        assert run.x == pytest.approx(expected_x, rel=1e-6)
    assert np.mean([run.y for run in runs]) == pytest.approx(0.7192, abs=1e-4)  # summary(DNase)
    assert (lab.datasets.dnase().y == runs[0].y).all()


@pytest.mark.parametrize("run", [0, 12, 1.5, "1"])
def test_an_unknown_dnase_run_is_rejected(run):
    with pytest.raises((ValueError, TypeError), match="run"):
        lab.datasets.dnase(run)


@pytest.mark.parametrize(
    ("name", "rows"),
    [("stopping_distance", 50), ("fuel_economy", 392), ("census", 22), ("helmet", 133)],
)
def test_bundled_data(name, rows):
    data = getattr(lab.datasets, name)()
    assert data.to_frame().shape == (rows, 2)
    assert data.source in repr(data)
    assert "(" in data.y_label


def test_co2_equals_its_source():
    actual, expected = lab.datasets.co2(), co2.load_pandas().data["co2"]
    assert (actual.x == expected.dropna().index).all()
    assert (actual.y == expected.dropna()).all()
    assert f"{expected.isna().sum()} incomplete rows" in repr(actual)
