"""`save_fit` and `load_fit`: a fit as JSON, which unlike a pickle can run no code.

The file is {"format": "polylab.fit", "version": 1, "points": ..., "options": ..., "series": ...}.
It holds the data, and the polynomial in the basis that it was solved in, so no digit is lost.
"""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from polylab._utils import validation
from polylab._utils.files import replace_file
from polylab._utils.pickling import State
from polylab.fitting.base_fit import BaseFit
from polylab.fitting.least_squares import check_options
from polylab.fitting.model import Fit
from polylab.fitting.multivariate_model import MultivariateFit
from polylab.fitting.polynomial.product import convert_to_product, count_terms
from polylab.fitting.solvers.problem import FitOptions

FORMAT, VERSION = "polylab.fit", 1
HEADER = json.dumps({"format": FORMAT})[:-1].encode()


def save_fit(model: BaseFit, path: str | os.PathLike[str]) -> None:
    """Write a fit, with its data, to a JSON file that later releases will open.

    Parameters
    ----------
    model : Fit or MultivariateFit
        For an estimator pass its `.fit_`; for a comparison or a descent, its `.fit`.
    path : str or path
        A new file, or an earlier saved fit to replace.

    Raises
    ------
    TypeError
        If `model` is not a fit.
    ValueError
        If `path` holds anything but a saved fit, so that no other work is overwritten.

    Examples
    --------
    >>> import polylab as lab
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     lab.save_fit(lab.fit([0, 1], [1, 3], 1), pathlib.Path(directory, "line.json"))
    """
    if not isinstance(model, BaseFit):
        raise TypeError(
            f"save_fit takes a result of fit, not {type(model).__name__}. "
            "Pass its .fit, its .fit_ or one of its columns."
        )
    path = Path(path).expanduser()
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(HEADER)) not in (HEADER, b""):
                raise ValueError(f"{path} exists and is not a saved fit. Choose another path.")
    state = {"format": FORMAT, "version": VERSION} | model._get_state()
    replace_file(path, json.dumps(state, default=np.ndarray.tolist).encode())


def load_fit(path: str | os.PathLike[str]) -> Any:
    """Read a file that `save_fit` wrote. No code in it is run.

    Parameters
    ----------
    path : str or path
        The JSON file.

    Returns
    -------
    Fit or MultivariateFit
        With the same numbers as the fit that was saved.

    Raises
    ------
    ValueError
        If the file is not a saved fit, is damaged, or comes from a later release.

    Examples
    --------
    >>> import polylab as lab
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     lab.save_fit(lab.fit([0, 1], [1, 3], 1), path := pathlib.Path(directory, "line.json"))
    ...     lab.load_fit(path).coef
    array([1., 2.])
    """
    content = Path(path).expanduser().read_bytes()
    try:
        state = json.loads(content)
        if state.pop("format") != FORMAT:
            raise ValueError(f'its format is not "{FORMAT}"')
        version = state.pop("version")
        if version == VERSION:
            return _build_fit(state)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"{path} is not a fit that save_fit wrote, or is damaged ({error!r:.200}). "
            "Save the fit again."
        ) from None
    raise ValueError(
        f"{path} has format version {version!r}, and this polylab reads version {VERSION}. "
        "Upgrade polylab."
    )


def _build_fit(state: State) -> BaseFit:
    """Validate every field, since some of them end up in generated code."""
    stored, series = state["points"], state["series"]
    names, options = (
        tuple(map(str, stored["names"])),
        check_options(*FitOptions(**state["options"])),
    )
    x = dict(zip(names, np.transpose(stored["x"]), strict=True)) if names else stored["x"]
    points = validation.check_points(x, stored["y"], stored["sigma"], multivariate=bool(names))
    flags: State = {
        name: validation.check_flag(stored[name], name) for name in ("dates", "relative")
    }
    points = points._replace(**flags, date_names=tuple(map(str, stored["date_names"])))
    points = points._replace(column_name=stored["column_name"] and str(stored["column_name"]))

    size = count_terms(len(names) or 1, options.degree, options.interactions)
    for factor in series["basis"]["factors"] if names else [series["basis"]]:
        factor["x_scale"] = _check_scale(factor["x_scale"])
        factor["nodes"] = _check_numbers(factor["nodes"], options.degree)
        factor["scales"] = list(map(_check_scale, _check_numbers(factor["scales"], options.degree)))
    for name in "leading", "trailing":
        series[name] = np.array(_check_numbers(series[name], size))
    series["offset"] = validation.check_real(series["offset"], "offset")
    series["y_scale"] = _check_scale(series["y_scale"])
    state["coef"] = state["coef"] and _check_numbers(state["coef"], size)

    model = object.__new__(MultivariateFit if names else Fit)
    model._set_state(state | {"points": points._asdict(), "options": options._asdict()})
    basis = convert_to_product(model._series.basis)
    if len(basis.factors) != (len(names) or 1) or basis.size != size:
        raise ValueError("the basis does not match the predictors")
    return model


def _check_numbers(values: Any, count: int) -> list[float]:
    if len(values) != count:
        raise ValueError(f"expected {count} numbers, not {len(values)}")
    return [validation.check_real(value, "each entry") for value in values]


def _check_scale(scale: Any) -> float:
    return validation.check_real(scale, "a scale", low=5e-324)
