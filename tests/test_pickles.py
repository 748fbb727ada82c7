"""Pickles of release 0.1 still open, and new ones name public classes only.

`release_0_1.pickle` was written by running this file with that release on the path.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import polylab as lab

FIXTURE = Path(__file__).with_name("release_0_1.pickle")
OTHER_MODULES = ("numpy", "builtins", "collections", "polylab.exercises.")
X = np.linspace(1990, 2020, 9)
Y = np.cos(X / 5)
DATES = np.arange(9).astype("datetime64[D]")
BUILDERS = {
    "fit": lambda: lab.fit(X, Y, 3),
    "sigma": lambda: lab.fit(X, Y, 2, sigma=X / 1e4),
    "one sigma": lambda: lab.fit(X, Y, 2, sigma=0.1),
    "origin": lambda: lab.fit(X, Y, 2, intercept=False),
    "ridge": lambda: lab.fit(X, Y, 11, ridge=0.1),
    "exact": lambda: lab.fit(X, Y, 3, method="exact"),
    "normal": lambda: lab.fit(X, Y, 1, method="normal"),
    "huge": lambda: lab.fit(X * 1e60, Y * 1e80, 3),
    "dates": lambda: lab.fit(DATES, Y, 2),
    "descent": lambda: lab.gradient_descent(X, Y + 1e6, 2, momentum=0.5),
    "unfinished": lambda: lab.gradient_descent(X, Y, 2, steps=5, basis="chebyshev"),
    "unfinished fit": lambda: lab.gradient_descent(X, Y, 2, steps=5).fit,
    "diverged": lambda: lab.gradient_descent(X, Y, 1, rate=1.5, steps=20),
    "comparison": lambda: lab.compare_degrees(X, Y, test=lab.Dataset(X + 1, Y)),
    "dated comparison": lambda: lab.compare_degrees(DATES, Y, range(3)),
    "estimator": lambda: lab.PolynomialRegression(2).fit(X, Y),
    "unfitted estimator": lambda: lab.PolynomialRegression(4, ridge=1.0),
    "dataset": lambda: lab.make_data(n=5, rng=0),
    "dated dataset": lambda: lab.Dataset(DATES, Y, x_label="day", source="a log"),
    "feedback": lambda: lab.check("mse", lambda y, predicted: 1.0),
    "hint": lambda: lab.hint("mse"),
    "solution": lambda: lab.solution("mse"),
    "quiz": lambda: lab.quiz(1),
    "progress": lambda: lab.progress(),
}
MEMBERS = """coef degree x y sigma intercept ridge dates residuals mse residual_sd stderr
    (r.x.astype('M8[D]')if(r.dates)else(r.x)) interval(r.x.astype('M8[D]')if(r.dates)else(r.x))
    path loss steps rate converged diverged max_rate hessian condition minimum min_loss fit.coef
    fit_at(2).coef degrees train_mse cv_mse cv_se test_mse best left_out table.values fit.dates
    coef_ fit_.mse predict([2000]) x_label dropped source status message"""


def read_members(result):
    """Every documented value of a result; None for one that it lacks or refuses."""
    values = {}
    for member in MEMBERS.split():
        try:
            values[member] = eval(f"r{'.' * member[0].isalpha()}{member}", {"r": result})
        except AttributeError, TypeError, ValueError:
            values[member] = None
    return values


def assert_same_members(result, expected):
    for member, actual in read_members(result).items():
        if expected[member] is None and member == "loss" and hasattr(result, "cov_type"):
            assert actual == "squared"  # release 0.1 had no other
        elif member == "predict([2000])" and getattr(result, "dates", False):
            assert actual is None  # a fit on dates no longer takes numbers
        elif np.asarray(expected[member]).dtype.kind == "f":
            assert_allclose(actual, expected[member], rtol=1e-9, atol=1e-14, err_msg=member)
        else:
            assert np.array_equal(actual, expected[member]), member
    assert repr(result)
    assert getattr(result, "_repr_html_", result.__repr__)()


@pytest.mark.parametrize("name", BUILDERS)
def test_released_pickles_give_the_same_numbers(name):
    pickles, expected = pickle.loads(FIXTURE.read_bytes())[name]
    for stored in pickles:
        assert_same_members(pickle.loads(stored), expected)
        assert_same_members(pickle.loads(pickle.dumps(pickle.loads(stored))), expected)


@pytest.mark.parametrize("name", BUILDERS)
def test_new_pickles_name_public_classes_and_a_version(name, tmp_path):
    class PublicUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            assert module == "polylab" or module.startswith(OTHER_MODULES)
            assert not (module.startswith("polylab") and name.startswith("_"))
            assert module != "polylab" or name in lab.__all__
            return super().find_class(module, name)

    result = BUILDERS[name]()
    expected = read_members(result)  # this also fills every cache
    (tmp_path / "result").write_bytes(pickle.dumps(result))
    with (tmp_path / "result").open("rb") as file:
        assert_same_members(PublicUnpickler(file).load(), expected)
    assert result.__getstate__()["version"] == 1


def test_a_later_version_is_refused():
    model = lab.fit(X, Y, 1)
    with pytest.raises(ValueError, match=r"version 2.*Upgrade polylab"):
        model.__setstate__(model.__getstate__() | {"version": 2})


if __name__ == "__main__":
    records = {}
    for name, build in BUILDERS.items():
        result = build()
        fresh = [pickle.dumps(result, protocol) for protocol in (0, 5)]
        expected = read_members(result)
        vars(result).pop("table", None)  # how a DataFrame is pickled is up to pandas
        records[name] = [*fresh, pickle.dumps(result)], expected
    FIXTURE.write_bytes(pickle.dumps(records))
