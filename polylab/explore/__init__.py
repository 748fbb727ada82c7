"""Explorers: pictures with controls, and points to drag. End a notebook cell with one to show it.

Each runs with no arguments, or on your own Dataset. `.controls` holds its widgets, `.png` the
current picture and `.readout` the text beneath it.
"""

from inspect import isfunction as _isfunction

from polylab.explore.explorers.bands import bands as bands
from polylab.explore.explorers.bias_variance import bias_variance as bias_variance
from polylab.explore.explorers.by_hand import by_hand as by_hand
from polylab.explore.explorers.conditioning import conditioning as conditioning
from polylab.explore.explorers.curve_fit import curve_fit as curve_fit
from polylab.explore.explorers.data import data as data
from polylab.explore.explorers.degree import degree as degree
from polylab.explore.explorers.descent import descent as descent
from polylab.explore.explorers.influence import influence as influence
from polylab.explore.explorers.least_squares import least_squares as least_squares
from polylab.explore.explorers.momentum import momentum as momentum
from polylab.explore.explorers.posterior import posterior as posterior
from polylab.explore.explorers.referee import referee as referee
from polylab.explore.explorers.ridge import ridge as ridge
from polylab.explore.explorers.surface import surface as surface
from polylab.explore.explorers.workbench import workbench as workbench

# An import above is all that registers an explorer, with the tests and the benchmark too.
__all__ = sorted(
    name for name, value in globals().items() if _isfunction(value) and not name.startswith("_")
)
