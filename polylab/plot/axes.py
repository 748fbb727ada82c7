"""Axis limits, scales and labels, which are set before anything is drawn."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import YEARLY, AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from polylab._utils.arrays import Array
from polylab._utils.conversion import convert_to_floats
from polylab.data.dataset import Dataset
from polylab.plot import style

Range = tuple[Any, Any]


def convert_to_coordinates(values: Any) -> Array:
    """Floats, with dates as days since 1970, which is how matplotlib counts them too."""
    return convert_to_floats(values, "x")[0]


def compute_extent(*arrays: Any) -> tuple[float, float]:
    """The least and greatest finite value."""
    values = np.concatenate([convert_to_coordinates(array).ravel() for array in arrays])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)


def compute_limits(*arrays: Any, margin: float = 0.06) -> tuple[float, float]:
    """Limits that hold every value with a margin, even if all are equal."""
    low, high = compute_extent(*arrays)
    size = max(abs(low), abs(high))
    padding = margin * (high - low) if high - low > 1e-13 * size else 0.1 * size or 1.0
    return low - padding, high + padding


def check_range(limits: Range, name: str) -> tuple[float, float]:
    if np.shape(limits) != (2,):
        raise TypeError(f"{name} must be a pair (low, high), not {limits!r}.")
    parsed = [np.datetime64(end) if isinstance(end, str) else end for end in limits]
    low, high = convert_to_floats(parsed, name)[0]
    if not -np.inf < low < high < np.inf:
        raise ValueError(f"{name} must be (low, high), with the smaller first, not {limits!r}.")
    return float(low), float(high)


def set_up_axes(
    ax: Axes, *datasets: Dataset, x_range: Range | None = None, y_range: Range | None = None
) -> Array:
    """Set the limits from the data and label the axes. Return the x at which to draw curves."""
    if x_range is None:
        limits = compute_extent(*(data.x for data in datasets))
        ax.set_xlim(compute_limits(limits, margin=0.03))
    else:
        limits = check_range(x_range, "x_range")
        ax.set_xlim(limits)
    if y_range is None:
        ax.set_ylim(compute_limits(*map(list_y_extremes, datasets)))
    else:
        ax.set_ylim(check_range(y_range, "y_range"))
    if datasets[0].x.dtype.kind == "M":
        set_date_ticks(ax)
    style.label_axes(ax, datasets[0].x_label, datasets[0].y_label)
    return np.linspace(*(limits if limits[0] < limits[1] else ax.get_xlim()), 400)


def list_y_extremes(data: Dataset) -> Array:
    """y, or both ends of each error bar."""
    return data.y if data.sigma is None else np.array([data.y - data.sigma, data.y + data.sigma])


def set_date_ticks(ax: Axes) -> None:
    ax.xaxis_date()
    locator = AutoDateLocator(minticks=3, maxticks=7)
    locator.maxticks[YEARLY] = 4 if style.is_narrow(ax) else 7
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def set_log_scale(ax: Axes, axis_name: str, limits: tuple[float, float]) -> None:
    """A logarithmic "x" or "y" axis with plain numbers, such as 0.1, 20 and 10⁸."""
    low, high = limits
    ax.set(**{f"{axis_name}scale": "log", f"{axis_name}lim": limits})
    axis = getattr(ax, f"{axis_name}axis")
    if high > 1000 * low:
        powers = MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]).tick_values(*np.log10(limits))
        axis.set_major_locator(FixedLocator(list(10.0 ** np.clip(powers, -300, 300))))
    elif high > 6 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 60 * low else (1, 3)))
    else:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    plain = low > 1e-4 and high < 1e6
    axis.set_major_formatter(
        FuncFormatter(lambda v, _: f"{v:,g}" if plain else _format_power_of_ten(v))
    )
    axis.set_minor_locator(NullLocator())


def compute_log_limits(*arrays: Any) -> tuple[float, float]:
    """Limits that hold every positive value on a logarithmic axis."""
    with np.errstate(all="ignore"):
        low, high = compute_limits(*(np.log10(convert_to_coordinates(array)) for array in arrays))
    return 10 ** max(low, -250), 10 ** min(max(high, low + 1e-3), 250)


def _format_power_of_ten(value: float) -> str:
    digits, power = f"{value:.3e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}×"
    return f"{factor}10{style.format_script(int(power), raised=True)}"
