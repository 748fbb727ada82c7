"""Moving x away from 0, for the explorers that count lost digits."""

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.controls import OptionSlider

OFFSETS = [0, 1, 3, 10, 30, 100, 300, 1000, 1990, 10_000, 100_000, 1_000_000]
MAX_DEGREE = 10


def create_offset_slider() -> OptionSlider:
    return OptionSlider("offset of x", {f"{offset:,}": offset for offset in OFFSETS})


def describe_x(x: Array, data: Dataset) -> str:
    """The range of `x`, which holds some or all of the rows of `data` with an offset added."""
    text = f"x from {x.min():,.12g} to {x.max():,.12g}"
    text += " (days since 1970)" * (data.x.dtype.kind == "M")
    return text + f", in {len(x)} of the {len(data):,} rows" * (len(x) < len(data))
