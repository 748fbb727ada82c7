"""Models side by side: on two data sets, of several degrees, or in groups."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from polylab._utils.conversion import convert_to_floats
from polylab._utils.dates import convert_to_dates
from polylab._utils.formatting import format_r_squared
from polylab.data.dataset import Dataset
from polylab.fitting import least_squares
from polylab.fitting.metrics import mse, r2
from polylab.plot import inputs, marks, style
from polylab.plot.alt_text import describe_panel, describe_points, set_alt_text
from polylab.plot.axes import Range, check_range, compute_limits, set_up_axes
from polylab.plot.inputs import check_data, check_model, evaluate_model, has_dates

MAX_DRAWN_CURVES = 40  # per group in `bundles`; the average uses all of them


def split(
    train: Dataset,
    validation: Dataset,
    model: Any = None,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Draw the training set beside the validation set.

    Parameters
    ----------
    train, validation : Dataset
        The two sets.
    model : Fit, callable or array_like, optional
        A model to draw over both, with its R² on each.
    title : str, optional
        Text above the panels.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure.

    Raises
    ------
    TypeError
        If a set is not a Dataset, or `model` is not a model.

    Examples
    --------
    >>> import polylab as lab
    >>> data = lab.make_data(rng=0)
    >>> train, validation = lab.split(data.x, data.y)
    >>> figure = lab.plot.split(train, validation, lab.fit(train.x, train.y, 3))
    """
    sets = _check_datasets(train, check_data(validation, "validation"))
    model = None if model is None else check_model(model, has_dates(train))
    figure, axes = style.create_grid(1, 2, title, sharex=True, sharey=True)
    for ax, (name, subset), colour in zip(axes, sets.items(), style.assign_colours(sets)):
        x = set_up_axes(ax, train, validation)
        marks.draw_dataset(ax, subset, subset.sigma, colour)
        heading = f"{name}: {len(subset):,} points"
        if model is not None:
            marks.draw_curve(ax, x, evaluate_model(model, x))
            score = r2(subset.y, evaluate_model(model, subset.x))
            heading += f", R² = {format_r_squared(score, 3)}"
        style.prepare_axes(ax, heading).label_outer()
        set_alt_text(ax, None, f"Scatter plot of {describe_points(subset)}.")
    return set_alt_text(figure, alt)


def degrees(
    train: Dataset,
    degrees: Iterable[int] | int,
    validation: Dataset | None = None,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Draw a least-squares fit of each degree, titled with its mean squared errors.

    Parameters
    ----------
    train : Dataset
        The points to fit.
    degrees : iterable of int, or int
        One panel is drawn for each.
    validation : Dataset, optional
        Further points to draw and to score the fits on.
    title : str, optional
        Text above the panels.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure.

    Raises
    ------
    TypeError
        If a set is not a Dataset.
    ValueError
        If `degrees` is empty, or `train` cannot support one of them.

    Examples
    --------
    >>> import polylab as lab
    >>> figure = lab.plot.degrees(lab.make_data(n=20, rng=0), [1, 3, 9])
    """
    sets = _check_datasets(train, validation)
    degrees = degrees if isinstance(degrees, Iterable) else [degrees]
    models = [least_squares.fit(train.x, train.y, degree, sigma=train.sigma) for degree in degrees]
    if not models:
        raise ValueError("degrees is empty. Give at least one, as in [1, 3, 9].")
    figure, axes, column_count = style.create_wrapped_grid(len(models), title)
    for index, (ax, model) in enumerate(zip(axes, models)):
        x = set_up_axes(ax, *sets.values())
        y = evaluate_model(model, x)
        marks.draw_dataset(ax, train, train.sigma, label="training")
        if validation is not None:
            marks.draw_dataset(ax, validation, None, style.HELD_OUT, "validation", zorder=1.9)
        marks.draw_curve(ax, x, y, label="fit")
        scores = [
            f"{name} MSE {style.format_number(mse(subset.y, model(subset.x)))}"
            for name, subset in sets.items()
        ]
        style.prepare_axes(ax, "\n".join([f"degree {model.degree}", *scores]))
        set_alt_text(ax, None, describe_panel(ax, train, {"fit": y}))
        if index % column_count:
            ax.set_ylabel("")
        if index + column_count < len(models):
            ax.set_xlabel("")
    if validation is not None:
        style.add_legend(*figure.axes)
    return set_alt_text(figure, alt)


def bundles(
    groups: Any,
    truth: Any,
    x_range: Range,
    *,
    y_range: Range | None = None,
    title: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Draw groups of models side by side, each with its average and the true curve.

    Parameters
    ----------
    groups : dict of lists of models, or one list
        One panel is drawn for each group. It shows the first 40 models, and averages all.
    truth : Fit, callable or array_like
        The true curve.
    x_range : (low, high)
        Where to evaluate the models.
    y_range : (low, high), optional
        The y axis limits. By default they follow `truth`.
    title : str, optional
        Text above the panels.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure.

    Raises
    ------
    ValueError
        If a group is empty or a range is invalid.

    Examples
    --------
    >>> import polylab as lab
    >>> samples = [lab.make_data([0, 5], n=10, rng=seed) for seed in range(20)]
    >>> fits = [lab.fit(sample.x, sample.y, 1) for sample in samples]
    >>> figure = lab.plot.bundles({"degree 1": fits}, [0, 5], (-10, 10))
    """
    groups = groups if isinstance(groups, Mapping) else {"fits": groups}
    x = np.linspace(*check_range(x_range, "x_range"), 200)
    dates = isinstance(x_range[0], str) or convert_to_floats(x_range, "x_range")[1]
    true_y = evaluate_model(check_model(truth, dates), x)
    predictions = {
        str(heading): np.array(
            [evaluate_model(model, x) for model in inputs.label_models(models, dates).values()]
        )
        for heading, models in groups.items()
    }
    if not predictions or not all(map(len, predictions.values())):
        raise ValueError("groups needs at least one group, with at least one model in each.")
    true_curve = Dataset(convert_to_dates(x) if dates else x, true_y)
    y_range = compute_limits(true_y, margin=0.5) if y_range is None else y_range
    figure, axes = style.create_grid(1, len(groups), title, sharey=True)
    for ax, (heading, rows) in zip(axes, predictions.items()):
        set_up_axes(style.prepare_axes(ax, heading), true_curve, x_range=x_range, y_range=y_range)
        for y in rows[:MAX_DRAWN_CURVES]:
            marks.draw_curve(ax, x, y, style.SKY_BLUE, "fits", linewidth=0.7, zorder=2)
        marks.draw_curve(ax, x, rows.mean(axis=0), label="average fit")
        marks.draw_truth(ax, x, true_y)
        ax.label_outer()
        spread = style.format_number(np.sqrt(rows.var(axis=0).mean()))
        bias = style.format_number(np.sqrt(mse(true_y, rows.mean(axis=0))))
        description = (
            f"{len(rows)} curves, typically {spread} from their average, "
            f"which is typically {bias} from the true curve."
        )
        set_alt_text(ax, None, description)
    style.add_legend(*axes)
    return set_alt_text(figure, alt)


def _check_datasets(train: Dataset, validation: Dataset | None) -> dict[str, Dataset]:
    sets = {"training": check_data(train, "train")}
    if validation is not None:
        sets["validation"] = check_data(validation, "validation")
    return sets
