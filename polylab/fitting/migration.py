"""Opening the pickles of release 0.1, which name private classes and hold no version."""

import sys
from collections import namedtuple
from types import ModuleType

from polylab._utils.pickling import MIGRATIONS, State
from polylab.fitting.descent.result import Descent
from polylab.fitting.estimator import PolynomialRegression
from polylab.fitting.model import Fit
from polylab.fitting.model_selection.comparison import Comparison
from polylab.fitting.polynomial.series import round_to_floats


class _Attributes:
    """Receives the attributes of an instance whose class is gone."""


# By module, what `pickle.load` gets for each old name. The records have today's field names.
OLD_NAMES: dict[str, dict[str, object]] = {
    "bases": {"TaughtBasis": namedtuple("TaughtBasis", "name centre width")},
    "bowl": {"Bowl": _Attributes},
    "comparison": {"Comparison": Comparison},
    "inputs": {"Points": namedtuple("Points", "x y sigma dates")},
    "newton": {
        "Basis": namedtuple("Basis", "nodes scales x_scale"),
        "Curve": namedtuple("Curve", "basis leading trailing offset y_scale"),
    },
    "solver": {"NormalEquation": _Attributes},
    "uncertainty": {"Uncertainty": _Attributes},
}


def register_migrations() -> None:
    for suffix, names in OLD_NAMES.items():
        module = ModuleType(f"polylab.fitting.{suffix}")
        vars(module).update(names)
        sys.modules[module.__name__] = module
    MIGRATIONS[Fit], MIGRATIONS[Descent] = _migrate_fit, _migrate_descent
    MIGRATIONS[Comparison], MIGRATIONS[PolynomialRegression] = (
        _migrate_comparison,
        _migrate_estimator,
    )


def _migrate_fit(old: State) -> State:
    curve, exact_coef = old["_curve"], old["_exact_coef"]
    return {
        "points": old["_points"]._asdict(),
        "options": {name: old[name] for name in ("degree", "intercept", "ridge")},
        "series": curve._asdict() | {"basis": curve.basis._asdict()},
        "coef": exact_coef and round_to_floats(exact_coef),
        "at_minimum": old["_at_minimum"],
    }


def _migrate_descent(old: State) -> State:
    return old | {
        "points": old["_equation"].points._asdict(),
        "basis": old["_basis"]._asdict(),
        "offset": old["_bowl"].offset,
    }


def _migrate_comparison(old: State) -> State:
    return old | {"_points": old["_points"]._asdict(), "_options": {"degree": old["best"]}}


def _migrate_estimator(old: State) -> State:
    return PolynomialRegression().get_params() | old
