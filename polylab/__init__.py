"""Polynomial regression: the companion module of the polylab course.

>>> import polylab as lab
>>> cars = lab.datasets.stopping_distance()
>>> lab.fit(cars.x, cars.y, degree=1).coef.round(2)
array([-17.58,   3.93])
"""

from polylab.data import datasets
from polylab.data.dataset import Dataset
from polylab.data.splitting import split
from polylab.data.synthetic import make_data
from polylab.fitting.collection import FitCollection
from polylab.fitting.descent import Descent, gradient_descent
from polylab.fitting.estimator import PolynomialRegression
from polylab.fitting.inference.estimate import Estimate
from polylab.fitting.inference.f_test import FTest, compare_fits
from polylab.fitting.least_squares import fit, fit_columns
from polylab.fitting.metrics import mse, r2, rse
from polylab.fitting.migration import register_migrations
from polylab.fitting.model import Fit
from polylab.fitting.model_selection.comparison import Comparison, compare_degrees
from polylab.fitting.multivariate_model import MultivariateFit
from polylab.fitting.serialization import load_fit, save_fit

# The rest loads on first use, so that `import polylab` costs little more than NumPy does.
lazy import polylab.explore as explore
lazy import polylab.plot as plot
lazy import polylab.reference as reference
lazy from polylab.data.reading import read_xy
lazy from polylab.exercises import check, hint, quiz, solution
lazy from polylab.exercises.progress import progress

__all__ = [
    "Comparison",
    "Dataset",
    "Descent",
    "Estimate",
    "FTest",
    "Fit",
    "FitCollection",
    "MultivariateFit",
    "PolynomialRegression",
    "check",
    "compare_degrees",
    "compare_fits",
    "datasets",
    "explore",
    "fit",
    "fit_columns",
    "gradient_descent",
    "hint",
    "load_fit",
    "make_data",
    "mse",
    "plot",
    "progress",
    "quiz",
    "r2",
    "read_xy",
    "reference",
    "rse",
    "save_fit",
    "solution",
    "split",
]

# Pickles then name `polylab.Fit`, and so do not depend on the layout of the package.
for _name in __all__:
    if _name[0].isupper():
        globals()[_name].__module__ = __name__
register_migrations()
