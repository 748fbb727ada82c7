"""One axis of a panel: its limits, its scale and its ticks."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib import dates
from matplotlib.ticker import LogLocator, MaxNLocator

from polylab.data.dataset import Dataset
from polylab.explore.formatting import format_coordinate
from polylab.plot.axes import compute_limits
from polylab.plot.style import format_script

type Ticks = list[tuple[float, str]]

MAX_INTERVAL_COUNT = 7


@dataclass(frozen=True)
class Axis:
    """A labelled range. On the "date" scale, values are days since 1970.

    `ticks` holds (value, text) pairs that replace the automatic ones.
    """

    label: str
    limits: tuple[float, float]
    scale: Literal["linear", "integer", "log", "date"] = "linear"
    ticks: Ticks | None = None

    def convert_to_fraction(self, values: Any) -> Any:
        """The position of each value, from 0 at the lower limit to 1 at the upper."""
        transform: Any = np.log if self.scale == "log" else np.asarray
        low, high = transform(self.limits)
        return (transform(values) - low) / (high - low)

    def convert_from_fraction(self, fraction: float) -> float:
        low, high = self.limits
        if self.scale == "log":
            return float(low ** (1 - fraction) * high**fraction)
        return float(low + fraction * (high - low))

    def compute_ticks(self, max_characters: float = np.inf) -> tuple[Ticks, str]:
        """Ticks whose texts fit side by side in `max_characters`, and the label to go with them."""
        if self.ticks is not None:
            return self.ticks, self.label
        for interval_count in range(MAX_INTERVAL_COUNT, 1, -1):
            ticks, label = self._locate_ticks(interval_count)
            ticks = [tick for tick in ticks if self.limits[0] <= tick[0] <= self.limits[1]]
            if sum(len(text) + 2 for _, text in ticks) <= max_characters:
                break
        return ticks, label

    def _locate_ticks(self, interval_count: int) -> tuple[Ticks, str]:
        low, high = self.limits
        if self.scale == "date":
            return self._locate_date_ticks(interval_count)
        locator = MaxNLocator(interval_count, steps=[1, 2, 5, 10], integer=self.scale != "linear")
        if self.scale == "log" and high > 1000 * low:
            exponents = map(int, np.clip(locator.tick_values(*np.log10(self.limits)), -300, 300))
            is_plain = low > 1e-4 and high < 1e6
            return [
                (10.0**e, f"{10.0**e:,g}" if is_plain else "10" + format_script(e, raised=True))
                for e in exponents
            ], self.label
        if self.scale == "log":
            multiples = (1, 3) if high > 60 * low else (1, 2, 5) if high > 6 * low else None
            locator.set_params(integer=False)
            values = (LogLocator(subs=multiples) if multiples else locator).tick_values(low, high)
            return [(float(value), f"{value:,g}") for value in values], self.label
        values = locator.tick_values(low, high)
        spacing = 1.001 * (values[1] - values[0])
        return [(float(value), format_coordinate(value, spacing)) for value in values], self.label

    def _locate_date_ticks(self, interval_count: int) -> tuple[Ticks, str]:
        locator = dates.AutoDateLocator(minticks=2, maxticks=max(interval_count, 5))
        locator.maxticks[dates.YEARLY] = interval_count
        values = locator.tick_values(*dates.num2date(self.limits))
        formatter = dates.ConciseDateFormatter(locator)
        ticks = list(zip(map(float, values), formatter.format_ticks(values)))
        offset = formatter.get_offset()  # the part of the date that all ticks share
        return ticks, f"{self.label} ({offset})" if offset else self.label


def create_x_axis(data: Dataset, margin: float = 0.03) -> Axis:
    """An axis around the x of `data`, with `margin` times their range to spare at each end."""
    scale: Any = "date" if data.x.dtype.kind == "M" else "linear"
    return Axis(data.x_label, compute_limits(data.x, margin=margin), scale)


def create_y_axis(data: Dataset, margin: float = 0.06) -> Axis:
    """An axis around the y of `data`, with `margin` times their range to spare at each end."""
    return Axis(data.y_label, compute_limits(data.y, margin=margin))


def create_count_axis(label: str, maximum: int) -> Axis:
    """An axis for the integers from 0 to `maximum`, such as degrees or steps."""
    return Axis(label, compute_limits([0, max(maximum, 1)], margin=0.04), "integer")
