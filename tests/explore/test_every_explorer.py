"""What every explorer promises. A new one is tested as soon as polylab.explore imports it."""

import base64
import csv
import io
import json
import re
from itertools import product

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import polylab as lab
from polylab import explore
from polylab.explore.export import render_csv

NAMES = explore.__all__
TWO_PREDICTOR_NAMES = {"surface"}  # their own tests give them data
pytestmark = pytest.mark.filterwarnings("error")
for_each_explorer = pytest.mark.parametrize("name", NAMES)
for_each_one_predictor_explorer = pytest.mark.parametrize(
    "name", [name for name in NAMES if name not in TWO_PREDICTOR_NAMES]
)

MARKUP = r"_cost $ <b> $\nope{x}$"
CARS = lab.datasets.stopping_distance()
OWN_DATA = {
    "markup in labels": lab.Dataset(CARS.x, CARS.y, None, MARKUP, MARKUP),
    "dates": lab.datasets.co2().take(slice(None, None, 20)),
    "clock times": lab.Dataset((1_700_000_000 + 7 * np.arange(50)).astype("M8[s]"), CARS.y),
    "timestamps": lab.Dataset(1_700_000_000 + CARS.x, CARS.y),
    "years": lab.datasets.census(),
    "known truth": lab.make_data(n=50, rng=0),
    "four rows": lab.Dataset([1, 2, 3, 4], [2, 4, 6.5, 7]),
    "no noise": lab.Dataset(np.arange(8), 2 * np.arange(8)),
    "all zero": lab.Dataset(np.arange(8), np.zeros(8)),
    "tiny units": lab.Dataset(CARS.x * 1e-9, CARS.y * 1e-12),
}
# NaN, infinity, a negative zero, a plural after 1, and a factor of 1.
MALFORMED_TEXT = re.compile(
    r"\b(nan|inf)\b|[-−]0(\.0+)?(?![\d.])|(?<![\d.,])1 (steps|points|degrees|rows|[xz][²³⁴⁵ \n])"
)


def list_extreme_values(explorer):
    """The ends of each visible slider, and every choice of each visible menu and checkbox."""
    values = {}
    for key, control in explorer.controls.items():
        if control.disabled or not control.is_visible:
            continue
        if isinstance(control, widgets.Dropdown):
            values[key] = [value for _, value in control.options]
        elif isinstance(control, widgets.Checkbox):
            values[key] = [False, True]
        elif isinstance(control, widgets.SelectionSlider):
            values[key] = [control.options[0][1], control.options[-1][1]]
        elif isinstance(control, widgets.FloatLogSlider):
            values[key] = [10**control.min, 10**control.max]
        elif isinstance(control, widgets.IntSlider | widgets.FloatSlider):
            values[key] = [control.min, control.max]
    return values


def check_frame(explorer):
    assert explorer.readout and not MALFORMED_TEXT.search(explorer.readout), explorer.readout
    for message in (explorer._channel.background, explorer._channel.frame):
        json.dumps(message | {"buffer": None}, allow_nan=False)


def visit_corners(explorer):
    extremes = list_extreme_values(explorer)
    for corner in product(*extremes.values()):
        with explorer.batch_changes():
            for key, value in zip(extremes, corner):
                explorer.controls[key].value = value
        check_frame(explorer)
        yield


def drag_handles_to_corners(explorer):
    for index, panel in enumerate(explorer.picture.panels):
        for label in list(panel.handles)[:3]:
            for x, y in product(panel.x_axis.limits, panel.y_axis.limits):
                gesture = {"action": "drag", "panel": index, "handle": label, "x": x, "y": y}
                explorer.handle_message({"type": "gesture"} | gesture, [])
                check_frame(explorer)
                yield


def get_drawing(explorer):
    """Everything that the browser draws, which is far quicker to compare than a PNG image."""
    channel = explorer._channel
    return [(part["panels"], part["buffer"]) for part in (channel.background, channel.frame)]


def get_axes(explorer):
    return [(panel.x_axis, panel.y_axis) for panel in explorer.picture.panels]


@for_each_explorer
def test_every_corner_gives_a_picture_on_axes_that_hold_still(name):
    explorer = getattr(explore, name)()
    initial_axes = get_axes(explorer)
    for _ in visit_corners(explorer):
        assert not explorer.has_error
        assert name == "workbench" or get_axes(explorer) == initial_axes
    assert explorer.png.startswith(b"\x89PNG")


@for_each_one_predictor_explorer
@pytest.mark.parametrize("kind", OWN_DATA)
def test_own_data_survives_every_corner_and_every_drag(name, kind):
    explorer = getattr(explore, name)(OWN_DATA[kind])
    assert not explorer.has_error, explorer.readout
    if name == "workbench":
        explorer.controls["source"].disabled = True  # stay with this data
    list(drag_handles_to_corners(explorer))
    list(visit_corners(explorer))
    if kind in ("markup in labels", "clock times", "all zero"):
        assert explorer.png.startswith(b"\x89PNG")


@for_each_one_predictor_explorer
def test_unusable_data_is_rejected_with_the_cause(name):
    with pytest.raises(ValueError, match=r"needs at least \d different x"):
        getattr(explore, name)(lab.Dataset([1, 1], [2, 3]))
    if name != "workbench":
        with pytest.raises(ValueError, match="takes one predictor"):
            getattr(explore, name)(lab.datasets.cherry_trees())
    with pytest.raises(TypeError, match="must be a Dataset"):
        getattr(explore, name)([1, 2, 3])


@for_each_explorer
def test_each_control_and_handle_changes_the_picture_and_reset_restores_it(name):
    explorer = getattr(explore, name)()
    initial_drawing, initial_readout = get_drawing(explorer), explorer.readout

    def check_change_and_reset(cause):
        assert get_drawing(explorer) != initial_drawing, cause
        explorer.controls["reset"].click()
        assert (get_drawing(explorer), explorer.readout) == (initial_drawing, initial_readout)

    for key, values in list_extreme_values(explorer).items():
        control = explorer.controls[key]
        assert control.description
        control.value = next(value for value in values if value != control.value)
        check_change_and_reset(key)
    if "new_sample" in explorer.controls:
        explorer.controls["new_sample"].click()
        check_change_and_reset("new_sample")
    for index, panel in enumerate(explorer.picture.panels):
        for label in list(panel.handles):
            x, y = (axis.convert_from_fraction(0.67) for axis in (panel.x_axis, panel.y_axis))
            gesture = {"action": "drag", "panel": index, "handle": label, "x": x, "y": y}
            explorer.handle_message({"type": "gesture"} | gesture, [])
            check_change_and_reset(label)


@for_each_explorer
def test_the_stored_output_is_a_small_picture_with_alt_text_and_fixed_text(name, capsys):
    explorer = getattr(explore, name)()
    bundle, metadata = explorer._repr_mimebundle_()
    png = base64.b64decode(bundle["image/png"])
    image = Image.open(io.BytesIO(png))
    assert image.mode == "P" and len(png) < 60_000
    assert image.width > 1.5 * metadata["image/png"]["width"]
    assert len(image.getcolors(256)) > 20
    assert explorer.picture.description in metadata["image/png"]["alt"]
    assert re.match(r'<img alt="[^"]{40}', bundle["text/html"])
    assert bundle["text/plain"] == f"Explorer: {name} (run this cell to use its controls)"
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert capsys.readouterr() == ("", "")


@for_each_explorer
def test_the_saved_data_is_a_table_of_numbers(name):
    text = render_csv(getattr(explore, name)().picture).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len(rows) > 20
    assert np.isfinite([[float(row["x"]), float(row["y"])] for row in rows]).all()


@for_each_explorer
def test_making_it_again_leaves_no_widgets_or_figures_behind(name):
    def count_objects():
        getattr(explore, name)()
        return len(widgets.Widget.get_manager_state()["state"]), plt.get_fignums()

    assert count_objects() == count_objects()
