"""A polynomial in two predictors, as a contour map and as two slices through one position."""

from functools import cache

import contourpy
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_count
from polylab.data.dataset import Dataset
from polylab.data.datasets import cherry_trees
from polylab.explore.axis import Axis, create_y_axis
from polylab.explore.controls import Checkbox, IntegerSlider, RealSlider
from polylab.explore.formatting import format_estimate, format_value
from polylab.explore.picture import Panel, Picture
from polylab.explore.widget import Explorer, convert_value_errors
from polylab.fitting.inference.influence import compute_deleted_residuals
from polylab.fitting.least_squares import fit
from polylab.fitting.multivariate_model import MultivariateFit
from polylab.plot import style
from polylab.plot.axes import compute_limits
from polylab.plot.inputs import check_data

MAX_DEGREE = 4
GRID_SIZE = 50
NEARBY_FRACTION = 0.12  # of the other predictor's range, on each side of a slice


def surface(data: Dataset | None = None) -> Explorer:
    """Drag a position across the map of a fitted surface, and watch the slices through it.

    Left, the rows and the fit's contours. Middle and right, the fit along one predictor with the
    other held fixed, its 95% confidence band, and the rows near that slice. Grey curves are the
    slices at the other predictor's least and greatest values: without interactions, all are
    parallel. The example is `datasets.cherry_trees()`.

    Parameters
    ----------
    data : Dataset, optional
        Its x has two columns.

    Returns
    -------
    Explorer
        Its controls are ``degree``, ``interactions``, and the position, ``x0`` and ``x1``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` does not have two predictors, or they do not determine a plane.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.surface()
    >>> explorer.controls["degree"].value = 1
    >>> explorer.readout.splitlines()[0]
    '3 terms. Training MSE = 13.6, leave-one-out MSE = 18.2.'
    """
    data = cherry_trees() if data is None else check_data(data, multivariate=True)
    if (column_count := data.x.size // len(data)) != 2:
        raise ValueError(
            f"This explorer takes two predictors, and the data has {column_count}. "
            "Give x two columns, as in Dataset(np.column_stack([a, b]), y)."
        )

    @cache
    def fit_surface(degree: int, interactions: bool) -> tuple[MultivariateFit, str]:
        model = fit(data.x, data.y, degree, sigma=data.sigma, interactions=interactions)
        return model, _describe_scores(model)

    fit_surface(1, True)  # raises for a constant or a repeated column
    allows_degree_two = len(data) > 6 and all(len(np.unique(column)) > 2 for column in data.x.T)
    sliders = [
        RealSlider(label, column.min(), column.max(), column.mean(), 40)
        for label, column in zip(data.x_label, data.x.T)
    ]
    axes = [Axis(s.description, compute_limits([s.min, s.max], margin=0.05)) for s in sliders]
    grids = [np.linspace(*axis.limits, GRID_SIZE) for axis in axes]
    mesh = np.stack(np.meshgrid(*grids), axis=-1)
    map_panel = Panel(axes[0], axes[1], 1.1)
    map_panel.add_points(data.x[:, 0], data.x[:, 1], label="data")
    y_axis = create_y_axis(data, margin=0.2)
    slice_panels = [Panel(axis, y_axis, 0.85) for axis in axes]
    levels, _ = create_y_axis(data, margin=0.01).compute_ticks()
    colours = list(map(to_hex, colormaps["viridis"](np.linspace(0, 0.85, len(levels)))))

    # For each slice, the rows in order of the other predictor, so that the nearby ones adjoin.
    table = np.vstack([data.x.T, data.y])
    sorted_tables = [table.take(np.argsort(other), axis=1) for other in table[1::-1]]

    @cache
    def find_contours(model: MultivariateFit) -> list[Array | None]:
        x, y = grids
        contours = contourpy.contour_generator(x, y, model(mesh), line_type="ChunkCombinedNan")
        return [contours.lines(level)[0][0] for level, _ in levels]

    def draw_slice(model: MultivariateFit, position: Array, index: int) -> None:
        panel, grid, table = slice_panels[index], grids[index], sorted_tables[index]
        other, centre = table[1 - index], position[1 - index]
        radius = NEARBY_FRACTION * (other[-1] - other[0])
        nearby = table[:, slice(*other.searchsorted([centre - radius, centre + radius]))]
        if nearby.size:
            panel.add_points(nearby[index], nearby[2], label="nearby rows")
        # The rows of three slices: through the position, and at each end of the other predictor.
        rows = np.empty((3, GRID_SIZE, 2))
        rows[..., index] = grid
        rows[..., 1 - index] = [[centre], [other[0]], [other[-1]]]
        values = model(rows)
        panel.add_line(grid, values[1:], style.GREY, "edge slices", width=1.2, is_data=False)
        if model.dof:
            panel.add_band(grid, *model.interval(rows[0]), style.MODEL, "slice, 95% band")
        panel.add_line(grid, values[0], label="slice, 95% band")

    def draw(degree: int, interactions: bool, x0: float, x1: float) -> str:
        position = np.array([x0, x1])
        map_panel.add_handle("position", sliders[0], sliders[1])
        with convert_value_errors():
            model, scores = fit_surface(degree, interactions)
        for vertices, (_, text), colour in zip(find_contours(model), levels, colours):
            if vertices is not None:
                map_panel.add_line(vertices[:, 0], vertices[:, 1], colour, text, width=1.6)
        map_panel.add_vertical_line(x0, colour=style.MODEL)
        map_panel.add_horizontal_line(x1, colour=style.MODEL, dash="dashed")
        map_panel.add_marker(x0, x1, style.PINK, shape="diamond")
        y = model(position)
        for index, panel in enumerate(slice_panels):
            draw_slice(model, position, index)
            panel.add_marker(position[index], y, style.PINK, shape="diamond")
        return f"{scores}\n{_describe_position(model, position, y, data)}"

    description = (
        "Left, a map of the two predictors with the contours of the fitted surface. "
        "Middle and right, a slice of the surface along each predictor, with its confidence band."
    )
    return Explorer(
        "surface",
        Picture(description, map_panel, *slice_panels),
        draw,
        hint="Drag the diamond on the map. Each contour joins equal predictions.",
        degree=IntegerSlider("degree d", 1, MAX_DEGREE, 2 if allows_degree_two else 1),
        interactions=Checkbox("interactions", True),
        x0=sliders[0],
        x1=sliders[1],
    )


def _describe_scores(model: MultivariateFit) -> str:
    text = f"{format_count(len(model.terms), 'term')}. Training MSE = {format_value(model.mse)}"
    held_out_mse = np.mean(compute_deleted_residuals(model.residuals, model.leverage) ** 2)
    if np.isnan(held_out_mse):
        return f"{text}. There are too few rows to leave one out."
    return f"{text}, leave-one-out MSE = {format_value(held_out_mse)}."


def _describe_position(model: MultivariateFit, position: Array, y: float, data: Dataset) -> str:
    text = f"At the diamond, {data.y_label} ="
    if not model.dof:
        return f"{text} {format_value(y)}."
    low, high = model.interval(position)
    slopes = " and ".join(
        f"{format_value(slope)} along {label}"
        for slope, label in zip(model.predict_slope(position).value, data.x_label)
    )
    return f"{text} {format_estimate(y, (high - low) / 2)}. The slope is {slopes}."
