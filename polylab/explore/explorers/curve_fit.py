"""A weighted fit to points and error bars that the user edits, judged by χ²."""

from functools import partial

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_count
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis, create_x_axis
from polylab.explore.controls import Button, IntegerSlider, Variable
from polylab.explore.formatting import describe_chi2, format_fit
from polylab.explore.inputs import choose_data, select_rows
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.simulation import Population
from polylab.explore.widget import Explorer, InvalidSettingsError, convert_value_errors
from polylab.fitting.least_squares import fit
from polylab.plot import style
from polylab.plot.axes import compute_limits, convert_to_coordinates
from polylab.plot.fits import BANDS

type Point = tuple[float, float, float]  # x, y and σ

EXAMPLE = Dataset(
    np.arange(1.0, 10.0),
    np.array([2.2, 3.6, 6.6, 6.9, 8.4, 7.2, 7.7, 5.3, 4.1]),
    sigma=np.tile([0.6, 0.6, 0.8], 3),
)
MAX_DEGREE = 8
MAX_INITIAL_COUNT = 40  # of draggable points; further rows stay fixed
MAX_RESIDUAL, MAX_REDUCED_CHI2 = 5, 4  # the limits of the second and third panels


def curve_fit(data: Dataset | None = None) -> Explorer:
    """Drag, add and remove points, stretch their error bars, and watch χ² answer.

    Left, the fit with weights 1/σ², and its 95% confidence band. Middle, each residual in units
    of its σ. Right, χ² per degree of freedom, against its distribution if the curve and the error
    bars are right. The example is nine points near a parabola.

    Parameters
    ----------
    data : Dataset, optional
        Without `sigma`, its scatter gives the error bars. Every row is fitted, and up to 40 of
        them can be dragged.

    Returns
    -------
    Explorer
        Its controls are ``degree``, ``add_point``, ``remove_point`` and ``points``, a tuple of
        (x, y, σ).

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.curve_fit()
    >>> explorer.controls["points"].value = ((2, 4, 1), (4, 6, 1), (6, 5, 1))
    >>> explorer.readout.splitlines()[1][:34]
    'χ² = 1.50 with 1 degree of freedom'
    """
    data = choose_data(data, EXAMPLE)
    sigma = Population.estimate_from(data).noise if data.sigma is None else data.sigma
    table = np.column_stack(np.broadcast_arrays(convert_to_coordinates(data.x), data.y, sigma))
    rows = select_rows(data, MAX_INITIAL_COUNT)
    fixed_x, fixed_y, fixed_sigma = np.delete(table, rows, axis=0).T.copy()

    x_axis = create_x_axis(data, margin=0.12)
    y_axis = Axis(data.y_label, compute_limits(data.y - sigma, data.y + sigma, margin=0.2))
    editor = PointEditor(x_axis, y_axis, table[rows])
    if len(fixed_x):
        editor.add_points(fixed_x, fixed_y, style.CONTOUR, "fixed points")
    middle = Panel(x_axis, Axis("residual / σ", (-MAX_RESIDUAL, MAX_RESIDUAL)), 0.75)
    middle.add_band(x_axis.limits, -1, 1, style.GREY, "±1σ", is_data=False)
    chi2_axis = Axis("χ² / ν", (0, 1.04 * MAX_REDUCED_CHI2))
    right = Panel(chi2_axis, Axis("density", (0, 1.1), ticks=[]), 0.65)
    grid = np.linspace(*x_axis.limits, 150)

    def draw(degree: int, points: tuple[Point, ...]) -> str:
        columns = np.reshape(points, (-1, 3)).T
        x, y, sigma = map(np.append, (fixed_x, fixed_y, fixed_sigma), columns)
        try:
            if len(x) <= degree:
                raise InvalidSettingsError(
                    f"Degree {degree} needs at least {format_count(degree + 1, 'point')}. "
                    f"Click the left panel to add one{', or lower the degree' * (degree > 0)}."
                )
            with convert_value_errors():
                model = fit(x, y, degree, sigma=sigma)
                low, high = model.interval(grid)
            editor.add_band(
                grid, low, high, style.MODEL, "95% band", opacity=BANDS["prediction"][1]
            )
            editor.add_line(grid, model(grid), label="fit")
        finally:
            editor.add_editable_points()  # on top of the fit, and also where there is none
        residuals = model.residuals / sigma
        middle.add_points(x, residuals, label="residuals")
        if (is_outside := abs(residuals) > MAX_RESIDUAL).any():
            ends = np.copysign(0.97 * MAX_RESIDUAL, residuals[is_outside])
            middle.add_points(x[is_outside], ends, style.PINK, "beyond 5σ", is_data=False)
        chi2, dof = float(residuals @ residuals), len(x) - degree - 1
        if dof:
            right.add_band(*_compute_density(dof), 0, style.GREY, "expected")
            observed = min(chi2 / dof, MAX_REDUCED_CHI2)
            label = "this fit" if observed < MAX_REDUCED_CHI2 else "off the scale"
            right.add_vertical_line(observed, label, style.MODEL, dash="solid", width=2.4)
        return f"{format_fit(model, x_axis.scale == 'date')}\n{describe_chi2(chi2, dof)}"

    description = (
        "Left, points with error bars and their weighted fit. Middle, the residuals in units of σ. "
        "Right, χ² per degree of freedom against its expected distribution."
    )
    return Explorer(
        "curve_fit",
        Picture(description, editor, middle, right),
        draw,
        hint="Drag a point or the end of its bar. Click to add a point; double-click to remove it.",
        degree=IntegerSlider("degree d", 0, MAX_DEGREE, 1),
        add_point=Button("Add point", editor.add_point_in_gap),
        remove_point=Button("Remove last point", partial(editor.remove_point, -1)),
        points=editor.points,
    )


class PointEditor(Panel):
    """A panel whose gestures edit `points`, starting from the (x, y, σ) in each row of `table`."""

    def __init__(self, x_axis: Axis, y_axis: Axis, table: Array) -> None:
        super().__init__(x_axis, y_axis, aspect=1.5, on_click=self.add_point)
        self.points = Variable(tuple(map(tuple, table.tolist())))
        self._default_sigma = float(np.median(table[:, 2]))

    def add_editable_points(self) -> None:
        x, y, sigma = np.reshape(self.points.value, (-1, 3)).T
        self.add_segments(x, y - sigma, y + sigma, style.TRAINING, "±σ", width=1.5, size=9)
        self.add_points(x, y, label="points", size=9, opacity=1)
        for index, (x, y, sigma) in enumerate(self.points.value):
            label = f"point {index + 1}"
            on_drag, on_remove = partial(self._move_point, index), partial(self.remove_point, index)
            self.add_handle(label, x, y, on_drag=on_drag, on_remove=on_remove, has_ring=False)
            options = {"on_drag": partial(self._stretch_bar, index), "has_ring": False}
            self.add_handle(f"error bar {index + 1}", x, y + sigma, "y", **options)
            self.add_handle(f"{label}, lower end", x, y - sigma, "y", is_tab_stop=False, **options)

    def add_point(self, x: float, y: float) -> None:
        self.points.value = (*self.points.value, (x, y, self._default_sigma))

    def add_point_in_gap(self) -> None:
        """Add a point at half height, in the middle of the widest gap in x."""
        x = np.sort([*self.x_axis.limits, *(point[0] for point in self.points.value)])
        index = np.diff(x).argmax()
        self.add_point(float(x[index : index + 2].mean()), self.y_axis.convert_from_fraction(0.5))

    def remove_point(self, index: int) -> None:
        if points := list(self.points.value):
            del points[index]
            self.points.value = tuple(points)

    def _move_point(self, index: int, x: float, y: float) -> None:
        self._replace_point(index, (x, y, self.points.value[index][2]))

    def _stretch_bar(self, index: int, _: float, end: float) -> None:
        x, y, _ = self.points.value[index]
        min_sigma = 0.005 * (self.y_axis.limits[1] - self.y_axis.limits[0])
        self._replace_point(index, (x, y, max(abs(end - y), min_sigma)))

    def _replace_point(self, index: int, point: Point) -> None:
        self.points.value = (*self.points.value[:index], point, *self.points.value[index + 1 :])


def _compute_density(dof: int) -> tuple[Array, Array]:
    """Values of χ² / dof within five standard deviations of 1, and their relative density."""
    radius = 5 * np.sqrt(2 / dof)
    ratios = np.linspace(max(0.02, 1 - radius), min(1 + radius, 1.04 * MAX_REDUCED_CHI2), 80)
    log_density = (dof / 2 - 1) * np.log(ratios) - dof * ratios / 2
    return ratios, np.exp(log_density - log_density.max())
