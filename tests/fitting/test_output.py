"""What is printed or saved reproduces the model."""

import io
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser
from numpy.testing import assert_allclose

import polylab as lab

RNG = np.random.default_rng(0)
U, V, NOISE = RNG.uniform(size=(3, 40))
DAYS = np.datetime64("2001-01-01") + (U * 900).astype("timedelta64[D]")
MODELS = {
    "plain": lab.fit(5 * U - 2, np.sin(4 * U) + NOISE, 3),
    "years": lab.fit(1990 + 35 * U, np.cos(4 * U), 8),
    "timestamps": lab.fit(1.7e9 + 6000 * U, U**5 + NOISE / 100, 5),
    "tiny": lab.fit(-1e-200 * U, 1e100 * NOISE, 3),
    "clusters": lab.fit((V > 0.5) + U / 1000, NOISE, 12),
    "dates": lab.fit(DAYS, U**2 + NOISE / 10, 4),
    "surface": lab.fit({"year": 1990 + 35 * U, "mass": 1e-8 * V}, U * V + NOISE / 10, 3),
    "odd names": lab.fit({"cost $ <b>\\": U, "1); exit(": V}, U * V + NOISE, 2, weights=1 + U),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def get_columns(model):
    return model.x.reshape(40, -1).T


def assert_reproduces(values, model, share=1e-6):
    assert_allclose(values, model.y - model.residuals, rtol=0, atol=share * np.ptp(model.y))


@each_model
def test_python(model):
    names = {"x": model.x} | dict(zip(["x0", "x1"], get_columns(model)))
    names |= dict(zip(getattr(model, "names", ()), get_columns(model)))
    assert_reproduces(eval(model.equation(), names), model)


@each_model
def test_excel(model):
    formula = model.equation("excel")
    assert re.fullmatch(r"=([-+*/^(). e0-9]|[AB]2)+", formula)
    assert not re.search(r"(?<! )-[AB(]", formula)  # Excel would negate before raising to a power
    cells = dict(zip(["A2", "B2"], get_columns(model) + (25_569 if model.dates is True else 0)))
    assert_reproduces(eval(formula[1:].replace("^", "**"), cells), model)


def test_c(tmp_path, unavailable):
    compiler = shutil.which("cc") or unavailable("there is no C compiler on PATH")
    lines = ["#include <math.h>", "#include <stdio.h>", "int main(void) { double a, b;"]
    for model in MODELS.values():
        columns = get_columns(model).tolist()
        expression = model.equation("c", ["a", "b"][: len(columns)])
        for row in zip(*columns):
            lines.append(f'a = {row[0]!r}; b = {row[-1]!r}; printf("%.17g ", {expression});')
    (tmp_path / "fit.c").write_text("\n".join([*lines, "}"]))
    subprocess.run([compiler, "fit.c", "-o", "fit", "-lm"], cwd=tmp_path, check=True)
    values = np.array(subprocess.check_output([tmp_path / "fit"]).split(), float).reshape(-1, 40)
    for model, row in zip(MODELS.values(), values, strict=True):
        assert_reproduces(row, model)


@each_model
def test_latex_renders_and_has_the_right_values(model):
    MathTextParser("path").parse(f"${model.equation('latex')}$")
    code = model.equation("latex", ["a", "b"][: len(get_columns(model))]).removeprefix("y = ")
    code = re.sub(r" \\times 10\^\{(.+?)\}", r"e\1", code)
    code = re.sub(r"\\left\(\\frac\{(.+?)\}\{(.+?)\}\\right\)", r"((\1)/\2)", code)
    code = re.sub(r"\^\{(\d+)\}", r"**\1", code).replace(r"\,", "*")
    error = eval(code, dict(zip("ab", get_columns(model)))) - (model.y - model.residuals)
    assert abs(error).max() <= 0.1 * abs(model.residuals).mean() + 1e-9 * np.ptp(model.y)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint32", "int64"])
@pytest.mark.parametrize("coef", [[1, 0, 2], [5, -2], [0, 3], [0.5, 0, 0, 0, 0, 1.5]])
def test_equations_do_not_overflow_on_integer_arrays(dtype, coef):
    for top in 5, 120, min(np.iinfo(dtype).max, 10**9):
        x = np.linspace(0, top, 6).astype(dtype)
        model = lab.fit(x, np.polynomial.polynomial.polyval(x.astype(float), coef), len(coef) - 1)
        assert_reproduces(eval(model.equation(), {"x": x}), model)


@pytest.mark.parametrize("noise", [10, 0.02, 1e-7])
def test_the_displayed_formula_rounds_well_below_the_noise(noise):
    x = np.arange(1001.0)
    model = lab.fit(x, 12.3456 * x + RNG.normal(0, noise, 1001), 1)
    assert model.formula() in repr(model)
    values = eval(model.formula().removeprefix("y = ").replace(" x", "*x"))
    assert abs(values - model(x)).max() < noise / 20


def test_readouts_are_tidy():
    assert lab.fit([0, 1, 2], [0, -1, -4], 2).formula() == "y = -x²"
    assert repr(lab.fit([1, 2, 3], [0.1, 0.7, 0.3], 0)).endswith("R² = 0.0000")
    assert "<b>\\" not in MODELS["odd names"]._repr_html_()


@each_model
def test_results_print_to_a_windows_1252_stream(model):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    others = lab.fit(U, V, 5, sigma=0.01), lab.compare_degrees(U, V), lab.gradient_descent(U, V, 1)
    print(
        model,
        model.formula(),
        others[0].summary(),
        *others,
        others[0].predict_slope(0),
        file=stream,
        flush=True,
    )
    assert "R² = " in stream.buffer.getvalue().decode("cp1252")


@each_model
def test_a_saved_fit_has_the_same_numbers(model, tmp_path):
    for _ in range(2):  # a saved fit may be replaced
        lab.save_fit(model, tmp_path / "fit.json")
    loaded = lab.load_fit(tmp_path / "fit.json")
    assert (type(loaded), repr(loaded), loaded.dates) == (type(model), repr(model), model.dates)
    assert (loaded.residuals == model.residuals).all()
    assert (loaded.cooks_distance == model.cooks_distance).all()
    assert [path.name for path in tmp_path.iterdir()] == ["fit.json"]


def test_saving_never_overwrites_other_work(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n")
    with pytest.raises(ValueError, match="not a saved fit"):
        lab.save_fit(MODELS["plain"], tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "x,y\n"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-9], "damaged"),
        (lambda text: "[]", "not a fit"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade polylab"),
        (lambda text: text.replace('"degree": 3', '"degree": 4'), "damaged"),
        (lambda text: re.sub(r'"nodes": \[[^,]+', '"nodes": ["exit()"', text), "damaged"),
    ],
)
def test_bad_files_are_refused(damage, cause, tmp_path):
    lab.save_fit(MODELS["plain"], path := tmp_path / "fit.json")
    assert json.loads(path.read_text())["version"] == 1
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=cause):
        lab.load_fit(path)


def test_variables_keep_their_meaning():
    assert lab.fit([0, 1, 2], [0, 2, 8], 2).equation("excel", "A2-273.15") == "=2*(A2-273.15)^2"
    model = lab.fit({"x1": U, "T (K)": V}, U + NOISE, 1)
    assert_reproduces(eval(model.equation(), {"x_0": U, "x_1": V}), model)
    with pytest.raises(ValueError, match="different entry"):
        model.equation("c", ["a", "a"])


def test_dates_are_shown_as_dates():
    days = np.arange(-100, 101)
    x = np.datetime64("2025-06-21") + days.astype("timedelta64[D]")
    model = lab.fit(x, np.random.default_rng(0).normal(0, 2, len(x)) - (days / 50) ** 2, 2)
    assert model.formula().endswith("u = x - 20260 (x in days since 1970; 20260 is 2025-06-21)")
    (peak,) = model.find_extrema()
    value, low, high = (str(date)[:10] for date in (peak.value, peak.low, peak.high))
    stderr = f"{peak.stderr:.2g} days"
    assert repr(peak) == f"Estimate: {value}, standard error {stderr}, interval {low} to {high}"
