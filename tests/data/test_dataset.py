import io
import pickle

import numpy as np
import pandas as pd
import pytest

from polylab import Dataset, datasets, fit, gradient_descent


def test_take_and_to_frame_carry_sigma():
    data = Dataset([1, 2, 3], [4, 5, 6], sigma=[0.1, 0.2, 0.3], summary_rows=("SD (line 5)",))
    assert "1 summary row left out: SD (line 5)" in repr(data)
    frame = data.take([2, 0]).to_frame()
    assert frame.to_dict("list") == {"x": [3, 1], "y": [6, 4], "sigma": [0.3, 0.1]}
    assert pickle.loads(pickle.dumps(data)).sigma.tolist() == [0.1, 0.2, 0.3]


def test_several_predictors_are_named():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 7]})
    data = Dataset(frame, [0, 1, 0]).take(slice(1, None))
    assert repr(data) == "Dataset: 2 rows of y against a, b"
    assert data.to_frame().to_dict("list") == {"a": [2, 3], "b": [5, 7], "y": [1, 0]}
    assert Dataset(frame.to_numpy(), [0, 1, 0]).x_label == ("x0", "x1")
    assert Dataset(frame, [0, 1, 0], x_label=["u", "v"]).x_label == ("u", "v")
    assert Dataset(frame[["a"]], [0, 1, 0]).x.shape == (3,)


def test_dates_among_predictors_are_labelled_as_days():
    x = {"day": np.array(["1970-01-02", "1970-01-05"], "datetime64[D]"), "dose": [1, 2]}
    data = Dataset(x, [0, 1]).take([1])
    assert (data.x.tolist(), data.x_label) == ([[4, 2]], ("day (days since 1970)", "dose"))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"x_label": "t"}, "2 columns"), ({"sigma": [1, 0]}, "sigma"), ({"sigma": [1] * 3}, "length")],
)
def test_invalid_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        Dataset([[1, 2], [3, 5]], [0, 1], **options)


def test_a_bundled_label_prints_in_windows_1252():
    file = io.TextIOWrapper(io.BytesIO(), "cp1252")
    print(datasets.co2(), file=file, flush=True)
    assert b"CO2 (ppm)" in file.buffer.getvalue()


def test_counts_of_one_are_singular():
    one = Dataset([1], [2], dropped=1)
    assert repr(one) == "Dataset: 1 row of y against x (1 incomplete row dropped)"
    assert "to 1 point\n" in repr(fit(one.x, one.y, 0))
    assert "1 step at" in repr(gradient_descent(one.x, one.y, 0, steps=1))


def test_true_coefficients_are_checked():
    with pytest.raises(ValueError, match="coef is infinite"):
        Dataset([1], [2], coef=[np.inf])
