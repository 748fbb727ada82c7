"""Write lesson 9's made-up data file, with the faults of a real one, and draw its barrel."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from polylab.plot.style import BLACK, GREY, MODEL, SKY_BLUE, TEXT_STYLE

CSV_PATH = Path(__file__).parents[1] / "notebooks" / "rain_barrel.csv"
NOISE_SD = 0.4  # litres
DEPTHS = range(5, 95, 5)  # cm


def compute_radius(depth: ArrayLike) -> np.ndarray:
    return 20 + 0.15 * np.asarray(depth)


def compute_volume(depth: float) -> float:
    """The volume in litres up to `depth` cm: a frustum of a cone."""
    return np.pi * (20**2 * depth + 20 * 0.15 * depth**2 + 0.15**2 * depth**3 / 3) / 1000


def build_csv_lines() -> list[str]:
    rng = np.random.default_rng(0)
    lines = ["Rain barrel: made-up data for lesson 9;;", ";;", "Run;Depth;Volume", ";(cm);(L)"]
    for run in (1, 2, 3):
        for depth in DEPTHS:
            volume = compute_volume(depth) + rng.normal(0, NOISE_SD)
            corrupted_cells = {
                (1, 35): "n/a",
                (2, 20): "",
                (2, 70): "spilled",
                (3, 45): f"{volume / 10:.2f}",  # a slipped decimal mark
            }
            cell = corrupted_cells.get((run, depth), f"{volume:.1f}")
            lines.append(f"{run};{depth};{cell.replace('.', ',')}")
        lines.append(";;")
    return lines


def draw_barrel() -> Figure:
    figure = Figure(figsize=(5, 3.4), dpi=90, layout="constrained")
    ax = figure.add_subplot(aspect="equal", xlim=(-62, 72), ylim=(-2, 98))
    ax.set_axis_off()
    water, wall = np.array([0, 40]), np.array([95, 0, 0, 95])  # depths
    ax.fill_betweenx(water, -compute_radius(water), compute_radius(water), fc=SKY_BLUE)
    ax.plot(compute_radius(wall) * [-1, -1, 1, 1], wall, color=BLACK, lw=3)
    for depth in DEPTHS:
        left = -compute_radius(depth)
        ax.plot([left, left + 5], [depth, depth], color=GREY, zorder=1)
        if depth % 20 == 0:
            ax.text(left - 3, depth, f"{depth} cm", ha="right", va="center", **TEXT_STYLE)
    depth = 67  # not the answer, which the lesson is to find
    radius = compute_radius(depth)
    ax.plot([7 - radius, radius], [depth, depth], color=MODEL, linestyle="--")
    ax.text(radius + 3, depth, "100 L here?", va="center", **TEXT_STYLE | {"color": MODEL})
    return figure


if __name__ == "__main__":
    CSV_PATH.write_text("\n".join(build_csv_lines()) + "\n", encoding="utf-8-sig", newline="\r\n")
    draw_barrel().savefig(CSV_PATH.with_suffix(".png"), metadata={"Software": None})
