"""`Estimate`: a derived quantity with its uncertainty."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from polylab._utils.dates import TICKS_PER_DAY
from polylab._utils.pickling import VersionedState

DATE_UNITS = {unit: TICKS_PER_DAY[unit] for unit in ("D", "m", "s", "ms")}


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(VersionedState):
    """A slope, or an x found from the curve, with its confidence interval.

    Attributes
    ----------
    value : float, datetime64 or ndarray
        An array for the slopes at several x.
    stderr : float or ndarray
        The standard error; for a date, in days.
    low, high : float, datetime64 or ndarray
        The interval. An end that the data do not bound is an infinite float.
    extrapolated : bool or ndarray
        Whether x is outside the range of the data.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.fit([0, 1, 2, 3], [0.1, 1.9, 4.1, 5.9], 1).predict_slope(1)
    Estimate: 1.96, standard error 0.057, interval 1.717 to 2.203
    """

    value: Any
    stderr: Any
    low: Any
    high: Any
    extrapolated: Any

    def __repr__(self) -> str:
        value, low, high = map(self._format_value, (self.value, self.low, self.high))
        stderr = self.stderr if np.ndim(self.stderr) else f"{self.stderr:.2g}"
        stderr = f"{stderr} days" if isinstance(self.value, np.datetime64) else stderr
        text = f"Estimate: {value}, standard error {stderr}, interval {low} to {high}"
        return text + " (extrapolated)" * bool(np.any(self.extrapolated))

    def _format_value(self, value: Any) -> str:
        """With enough digits to resolve the standard error."""
        if isinstance(value, np.datetime64):
            unit = next((u for u, ticks in DATE_UNITS.items() if self.stderr * ticks >= 2), "us")
            return str(value.astype(f"datetime64[{unit}]"))
        if not isinstance(value, float):
            return str(value)
        ratio = abs(value) / self.stderr if self.stderr else math.inf
        digits = math.ceil(math.log10(ratio)) + 2 if 0 < ratio < 1e10 else 12
        return f"{value:.{max(digits, 4)}g}"
