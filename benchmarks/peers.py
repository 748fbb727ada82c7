"""The other tools, each used as its own manual suggests, and the data that all are timed on."""

from typing import Any

import numpy as np
import statsmodels.api as sm
from numpy.polynomial import Polynomial
from numpy.polynomial.polynomial import polyvander
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from polylab._utils.arrays import Array

X_KINDS = {
    "uniform": lambda rng, shape: rng.uniform(-10, 10, shape),
    "normal": lambda rng, shape: rng.normal(0, 3, shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1, shape),
    "sorted": lambda rng, shape: np.sort(rng.exponential(3, shape), axis=0),
    "dates": lambda rng, shape: rng.integers(10**9, 17 * 10**8, shape).astype("datetime64[s]"),
}


def draw_sample(row_count: int, kind: str = "uniform") -> tuple[Any, Array]:
    """A noisy cubic."""
    rng = np.random.default_rng(0)
    x = X_KINDS[kind](rng, row_count)
    u = convert_to_numbers(x)
    u = (u - u.mean()) / u.std()
    return x, 1 - 2 * u + 0.5 * u**2 + 0.3 * u**3 + rng.normal(0, 1, row_count)


def convert_to_numbers(x: Any) -> Array:
    """Only polylab takes dates, so the peers' times include this conversion."""
    return x.astype(float) if x.dtype.kind == "M" else x


def build_pipeline(degree: int, intercept: bool = True) -> Pipeline:
    return make_pipeline(
        StandardScaler(with_mean=intercept),
        PolynomialFeatures(degree, include_bias=degree == 0),
        LinearRegression(fit_intercept=intercept),
    )


def fit_ols(x: Array, y: Array, degree: int, intercept: bool = True) -> Any:
    """By QR, which is more accurate on raw powers than the default pseudo-inverse."""
    return sm.OLS(y, polyvander(x, degree)[:, 0 if intercept else 1 :]).fit(method="qr")


def fit_polynomial(x: Array, y: Array, degree: int, intercept: bool = True) -> Polynomial:
    if intercept:
        return Polynomial.fit(x, y, degree)
    reach = abs(x).max()  # a domain that is centred on 0 leaves the origin where it is
    return Polynomial.fit(x, y, range(1, degree + 1), domain=[-reach, reach])
