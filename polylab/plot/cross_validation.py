"""Cross-validation: its folds, and its errors by degree."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from polylab.fitting.model_selection.comparison import Comparison
from polylab.plot import marks, style
from polylab.plot.alt_text import describe_series, set_alt_text
from polylab.plot.axes import compute_log_limits
from polylab.plot.charts import lines


def errors(
    comparison: Comparison,
    *,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each kind of error against degree, and mark the chosen degree.

    The bars are `paired_se`, so the chosen degree is the lowest whose bar reaches the least error,
    unless `compare_degrees` set outliers aside or discounted a degree with too many terms.

    Parameters
    ----------
    comparison : Comparison
        The result of `compare_degrees`.
    title : str, optional
        Text above the panel.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The panel.

    Raises
    ------
    TypeError
        If `comparison` is not a Comparison.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.fuel_economy()
    >>> ax = lab.plot.errors(lab.compare_degrees(cars.x, cars.y))
    """
    if not isinstance(comparison, Comparison):
        raise TypeError(
            f"comparison must be the result of compare_degrees(x, y), not "
            f"{type(comparison).__name__}. For one model's errors, use plot.residuals(model)."
        )
    degrees, cv_mse = comparison.degrees, comparison.cv_mse
    is_paired = comparison.paired_se is not None  # pickles of release 0.1 have only cv_se
    se = comparison.cv_se if comparison.paired_se is None else comparison.paired_se
    series = {"training": comparison.train_mse, "cross-validation": cv_mse}
    if comparison.test_mse is not None:
        series["test"] = comparison.test_mse
    least_index = np.nanargmin(cv_mse)
    # Cap the axis, so that one huge error does not flatten the others.
    upper_limit = max(cv_mse[0], 1000 * cv_mse[least_index]) * 1.5
    # A bar's lower end can be near 0, which a logarithmic axis cannot reach.
    lower_ends = np.maximum(cv_mse - se, 0.1 * cv_mse)
    in_view = np.minimum(np.concatenate([*series.values(), lower_ends, cv_mse + se]), upper_limit)
    ax = lines(
        degrees,
        series,
        x_label="degree d",
        y_label="mean squared error",
        log_y=True,
        mark_x={f"chosen: {comparison.best}": comparison.best},
        mark_y={"least": cv_mse[least_index]},
        y_range=compute_log_limits(in_view),
        title=title,
        ax=ax,
    )
    label = "± paired SE" if is_paired else "± SE"
    marks.draw_segments(ax, degrees, cv_mse - se, cv_mse + se, style.CROSS_VALIDATION, label)
    style.add_legend(ax)
    description = (
        f"Mean squared error for degrees {degrees[0]} to {degrees[-1]}. "
        f"{describe_series('training', comparison.train_mse)} "
        f"{describe_series('cross-validation', cv_mse)} The cross-validation error is least at "
        f"degree {degrees[least_index]}, and degree {comparison.best} is chosen."
    )
    return set_alt_text(ax, alt, description)


def folds(
    labels: Any, *, title: str | None = None, alt: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw which rows each round of cross-validation holds out.

    Parameters
    ----------
    labels : array_like
        Each row's fold.
    title : str, optional
        Text above the panel.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The panel.

    Raises
    ------
    ValueError
        If `labels` is empty or is not a sequence.

    Examples
    --------
    >>> import polylab as lab
    >>> ax = lab.plot.folds([0, 1, 2, 0, 1, 2])
    """
    if np.ndim(labels) == 0 or np.size(labels) == 0:
        raise ValueError("labels must give each row's fold, as in np.arange(20) % 5.")
    names, fold_indices = np.unique(np.ravel(labels), return_inverse=True)
    row_count, fold_count = len(fold_indices), len(names)
    ax = style.prepare_axes(ax, title)
    colours = {"training": style.TRAINING, "held out": style.HELD_OUT}
    ax.pcolormesh(
        np.arange(row_count + 1) - 0.5,
        np.arange(fold_count + 1) + 0.5,
        fold_indices == np.arange(fold_count)[:, None],
        cmap=ListedColormap(list(colours.values())),
        clim=(0, 1),
        edgecolors="white" if row_count <= 100 else "none",
    )
    ax.set_ylim(fold_count + 0.5, 0.5)
    for label, colour in colours.items():
        marks.draw_line(ax, [], [], colour, label, linestyle="", marker="s", markersize=10)
    style.set_integer_ticks(ax.xaxis)
    style.set_integer_ticks(ax.yaxis)
    style.label_axes(ax, "row", "round")
    style.add_legend(ax)
    description = (
        f"Grid of {fold_count} rounds by {row_count} rows. Each row is held out in one round, "
        "and used for training in the others."
    )
    return set_alt_text(ax, alt, description)
