"""The quick update of a Huber fit equals a new fit."""

import numpy as np
import pytest
import statsmodels.api as sm

from polylab.explore.shared.huber import HuberUpdater


@pytest.mark.parametrize("degree", [0, 1, 3])
@pytest.mark.parametrize("point", [(0.5, 0.2), (1, -30), (-6, 40)])
def test_an_update_equals_statsmodels_on_all_rows(degree, point):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 5000)
    y = x**2 + rng.standard_t(3, len(x))
    design = np.vander(np.append(x, point[0]), degree + 1)
    expected = sm.RLM(np.append(y, point[1]), design).fit(conv="coefs", tol=1e-12).fittedvalues
    actual = HuberUpdater(x, y, degree).add_row(*point)(np.append(x, point[0]))
    np.testing.assert_allclose(actual, expected, atol=1e-5)
