import json

import numpy as np
import pytest

import polylab as lab
from tests.truth import count_correct_digits

NAMES = ["Norris", "Pontius", "Filip", "NoInt1", "NoInt2"] + [f"Wampler{k}" for k in range(1, 6)]


@pytest.fixture(params=NAMES)
def problem(request, shared_data):
    directory = shared_data / "nist"
    certified = json.loads((directory / "certified.json").read_text())[request.param]
    x, y = np.loadtxt(directory / f"{request.param}.csv", delimiter=",", skiprows=1).T

    def fit(rows=slice(None), **options):
        degree, intercept = certified["degree"], certified["intercept"]
        return lab.fit(x[rows], y[rows], degree, intercept=intercept, **options)

    return fit, certified, slice(0 if certified["intercept"] else 1, None)


def test_coefficients_in_any_row_order(problem):
    fit, certified, free = problem
    rng = np.random.default_rng(0)
    for _ in range(30):
        assert (
            count_correct_digits(fit(rng.permutation(certified["n"])).coef[free], certified["coef"])
            >= 13
        )


@pytest.mark.parametrize("copy", [np.tile, np.repeat])
def test_many_rows_are_as_accurate_as_few(problem, copy):
    fit, certified, free = problem
    assert (
        count_correct_digits(
            fit(copy(np.arange(certified["n"]), 3000)).coef[free], certified["coef"]
        )
        >= 13
    )


def test_exact_method(problem):
    fit, certified, free = problem
    assert count_correct_digits(fit(method="exact").coef[free], certified["coef"]) >= 13


def test_standard_errors(problem):
    fit, certified, free = problem
    model = fit()
    actual = np.append(model.stderr[free], model.residual_sd)
    expected = np.array([*certified["stderr"], certified["residual_sd"]], dtype=float)
    np.testing.assert_allclose(actual, expected, rtol=1e-10, atol=0 if expected.all() else 1e-13)
