"""The course's figures.

A function that draws one panel takes `ax=None` and returns the Axes; the others return the
Figure. A model is a Fit or a result that holds one, any function of x, or coefficients with the
lowest power first. In a notebook every figure has generated alt text, which `alt=` replaces.
"""

from polylab.plot.charts import histogram, lines, panels
from polylab.plot.cross_validation import errors, folds
from polylab.plot.descent import contours, loss
from polylab.plot.fits import curves, data, fit
from polylab.plot.multi_panel import bundles, degrees, split
from polylab.plot.multivariate import slices, surface
from polylab.plot.residual_analysis import diagnostics, predicted, residuals

__all__ = [
    "bundles",
    "contours",
    "curves",
    "data",
    "degrees",
    "diagnostics",
    "errors",
    "fit",
    "folds",
    "histogram",
    "lines",
    "loss",
    "panels",
    "predicted",
    "residuals",
    "slices",
    "split",
    "surface",
]
