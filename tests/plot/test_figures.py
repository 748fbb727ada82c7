"""Properties that every figure has."""

import io
from itertools import combinations

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

import polylab as lab
from polylab import plot
from polylab.plot.alt_text import get_alt_text

pytestmark = pytest.mark.filterwarnings("error")

MARKUP = r"_cost $ <b> $\nope{x}$"
SYNTHETIC = lab.make_data(n=60, rng=0)
DATA = lab.Dataset(SYNTHETIC.x, SYNTHETIC.y, SYNTHETIC.coef, MARKUP, MARKUP)
TRAIN, VALIDATION = DATA.take(slice(40)), DATA.take(slice(40, None))
MODEL = lab.fit(DATA.x, DATA.y, 3)
DESCENT = lab.gradient_descent(DATA.x, DATA.y, 1, rate=0.1, steps=30)
FITS = [lab.fit(s.x, s.y, 3) for s in (lab.make_data(DATA.coef, n=20, rng=i) for i in range(30))]
TABLE = lab.Dataset(np.column_stack([DATA.x, np.cos(DATA.x)]), DATA.y, None, (MARKUP, "b"), MARKUP)
TABLE_MODEL = lab.fit(TABLE.x, TABLE.y, 2)

ONE_PANEL = {
    "predicted": (TABLE_MODEL, TABLE),
    "surface": (TABLE_MODEL, TABLE),
    "data": (DATA,),
    "fit": (MODEL, DATA),
    "curves": (DATA, {MARKUP: MODEL, "line": [0, 20], "wave": np.sin}),
    "residuals": (MODEL, DATA),
    "loss": ({MARKUP: DESCENT},),
    "contours": (DATA, {MARKUP: DESCENT.path}),
    "errors": (lab.compare_degrees(TRAIN.x, TRAIN.y, test=VALIDATION),),
    "lines": ([1, 2, 3], {MARKUP: [1, 4, 9]}),
    "histogram": (MODEL.residuals,),
    "folds": (np.arange(20) % 5,),
}
MULTI_PANEL = {
    "slices": (TABLE_MODEL, TABLE),
    "split": (TRAIN, VALIDATION, MODEL),
    "diagnostics": (MODEL, DATA),
    "degrees": (TRAIN, [1, 3, 9], VALIDATION),
    "bundles": ({MARKUP: FITS, "again": FITS}, DATA.coef, (-10, 10)),
}
OPTIONS = {
    "slices": {"bands": True},
    "fit": {"bands": True, "residuals": True, "equation": True},
    "lines": {"x_label": MARKUP, "y_label": MARKUP, "mark_x": {MARKUP + "!": 2}},
    "histogram": {"x_label": MARKUP, "normal": (0, 50)},
}
ARGUMENTS = ONE_PANEL | MULTI_PANEL


def draw_figure(name, **options):
    return getattr(plot, name)(*ARGUMENTS[name], **OPTIONS.get(name, {}), **options)


def test_every_figure_is_covered_here():
    assert {*ARGUMENTS, "panels"} == set(plot.__all__)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_figure_is_unclipped_small_and_has_no_side_effects(name, capsys):
    settings = dict(matplotlib.rcParams)
    result = draw_figure(name, title=MARKUP)
    assert isinstance(result, Axes if name in ONE_PANEL else Figure)
    figure = result.figure
    figure.savefig(file := io.BytesIO())  # parsing MARKUP as mathematics would raise

    assert any(text.get_text().startswith(MARKUP) for text in figure.findobj(Text))
    assert len(get_alt_text(figure)) > 60 and "nan" not in get_alt_text(figure)
    assert file.tell() < 70_000
    assert len(plt.get_fignums()) == 1
    assert dict(matplotlib.rcParams) == settings
    assert capsys.readouterr().out == ""
    figure_box, content_box = figure.bbox_inches.padded(0.01), figure.get_tightbbox()
    assert figure_box.contains(*content_box.min) and figure_box.contains(*content_box.max)
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    labels = [ax.xaxis.label for ax in figure.axes if ax.get_xlabel()]
    for one, other in combinations([*legends, *labels, *figure.axes], 2):
        assert not one.get_window_extent().overlaps(other.get_window_extent())


@pytest.mark.parametrize("name", ONE_PANEL)
def test_a_one_panel_figure_uses_the_given_axes_and_alt_text(name):
    left, right = plot.panels(2)
    assert draw_figure(name, ax=right, alt=MARKUP) is right
    assert right.has_data() and not left.has_data()
    assert len(plt.get_fignums()) == 1
    assert get_alt_text(right.figure) == MARKUP
    if name in ("curves", "loss", "contours", "lines"):  # matplotlib hides a leading underscore
        assert MARKUP in [text.get_text() for text in right.get_legend().get_texts()]


@pytest.mark.parametrize("name", MULTI_PANEL)
def test_alt_replaces_the_text_of_every_panel(name):
    assert get_alt_text(draw_figure(name, alt=MARKUP)) == MARKUP


def test_the_generated_alt_text_states_what_each_panel_shows():
    left, right = plot.panels(2)
    plot.fit([1, 2], lab.Dataset([0, 1, 2], [1, 4, 5], x_label="t", y_label="h"), ax=left)
    plot.lines([1, 2, 3], {"error": [9, 2, 4]}, x_label="d", y_label="MSE", title="U", ax=right)
    assert get_alt_text(left.figure) == (
        "Panel 1: Scatter plot of 3 points of h, from 1 to 5, against t, from 0 to 2. "
        "Model: from 1 to 5. "
        "Panel 2 (U): Line chart of MSE against d. Error: from 9 to 4, with a minimum of 2."
    )
