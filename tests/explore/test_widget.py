"""The shared widget: errors, messages from the browser, and a cell that runs again."""

import gc
import weakref
from types import SimpleNamespace

import ipywidgets as widgets
import numpy as np
import pytest

from polylab import explore
from polylab.explore import notebook
from polylab.explore.axis import Axis
from polylab.explore.controls import IntegerSlider, Menu
from polylab.explore.picture import Panel, Picture
from polylab.explore.widget import Explorer, InvalidSettingsError


def create_explorer(drawn_heights=None):
    panel = Panel(Axis("x", (0, 1)), Axis("y", (0, 10)))
    slider = IntegerSlider("height", 0, 9, 1)

    def draw(height, choice):
        if drawn_heights is not None:
            drawn_heights.append(height)
        panel.add_horizontal_line(height)
        panel.add_handle("line", 0.5, slider, "y")
        if height == 7:
            raise ValueError("a <bug>")
        if height == 8:
            raise InvalidSettingsError("Eight is too high.")
        return f"cost $ <b> {height}"

    menu = Menu("choice", {"a": 1, "b": 2})
    return Explorer("line", Picture("A line.", panel), draw, height=slider, choice=menu)


def send_command(explorer, type, **fields):
    """Send a command as the browser does, and return the frame that answers it."""
    explorer.handle_message({"type": type, "id": "request"} | fields, [])
    return explorer._channel.frame


def test_an_error_is_shown_and_raised_and_the_explorer_keeps_working():
    explorer = create_explorer()
    initial_png = explorer.png
    with pytest.raises(ValueError, match="a <bug>"):
        explorer.controls["height"].value = 7
    assert "ValueError: a <bug>" in explorer.readout and explorer.has_error
    explorer.controls["height"].value = 1
    assert explorer.png == initial_png and not explorer.has_error


def test_a_failed_command_is_still_answered():
    explorer = create_explorer()
    with pytest.raises(ValueError, match="a <bug>"):
        send_command(explorer, "input", name="height", value=7)
    assert explorer._channel.frame["requestId"] == "request"


def test_invalid_settings_only_give_a_message():
    explorer = create_explorer()
    explorer.controls["height"].value = 8
    assert explorer.readout == "Eight is too high." and explorer.has_error


def test_each_command_draws_one_frame_and_so_does_reset():
    drawn_heights = []
    explorer = create_explorer(drawn_heights)
    send_command(explorer, "input", name="height", value=3)
    send_command(explorer, "input", name="choice", value=1)
    assert explorer.controls["choice"].value == 2
    send_command(explorer, "input", name="reset", value=None)
    assert drawn_heights == [1, 3, 3, 1]


def test_a_handle_moves_its_slider_by_whole_steps_within_its_range():
    explorer = create_explorer()
    slider, gesture = explorer.controls["height"], {"panel": 0, "handle": "line"}
    send_command(explorer, "gesture", action="drag", x=0.5, y=3.6, **gesture)
    assert slider.value == 4
    send_command(explorer, "gesture", action="move", steps=[0, -1], **gesture)
    assert slider.value == 3
    send_command(explorer, "gesture", action="drag", x=0.5, y=10, **gesture)
    assert slider.value == 9
    frame = send_command(explorer, "gesture", action="drag", x=0, y=0, panel=0, handle="removed")
    assert slider.value == 9 and not frame["hasError"]


def test_a_timer_tick_that_arrives_after_reset_is_ignored():
    explorer = explore.descent()
    step = explorer.controls["step"]
    for value in (True, 20, 20, 21):  # Play, and three ticks of which one is a duplicate
        send_command(explorer, "input", name="play", value=value)
    assert step.value == 22
    send_command(explorer, "input", name="reset", value=None)
    send_command(explorer, "input", name="play", value=20)
    assert step.value == 20 and not explorer.controls["play"].playing


def test_play_stops_at_the_last_step_and_then_starts_from_the_first():
    explorer = explore.descent()
    explorer.controls["step"].value = 99
    for value in (True, 99):
        send_command(explorer, "input", name="play", value=value)
    assert explorer.controls["step"].value == 100 and not explorer.controls["play"].playing
    send_command(explorer, "input", name="play", value=True)
    assert explorer.controls["step"].value == 0


def test_a_control_can_be_displayed_by_itself():
    slider = create_explorer().controls["height"]
    assert slider.comm is None
    view = slider._repr_mimebundle_()["application/vnd.jupyter.widget-view+json"]
    assert view["model_id"] == slider.comm.comm_id
    slider.close()


def test_a_frame_of_many_points_is_small_and_keeps_its_outlier():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    y[500] = 9.5
    panel = Panel(Axis("x", (-10, 10)), Axis("y", (-10, 10)))
    explorer = Explorer("points", Picture("", panel), lambda: panel.add_points(x, y) or "")
    values = np.frombuffer(explorer._channel.frame["buffer"])
    assert len(values) < 10_000 and 9.5 in values


def enter_cell(monkeypatch, cell, execution):
    request = {"metadata": {"cellId": cell}, "header": {"msg_id": execution}}
    monkeypatch.setattr(notebook, "get_ipython", lambda: SimpleNamespace(parent_header=request))


def test_running_a_cell_100_times_leaks_nothing(monkeypatch):
    references, widget_counts = [], set()
    for execution in range(100):
        enter_cell(monkeypatch, "again", execution)
        explorer = explore.by_hand()
        references += [weakref.ref(explorer), weakref.ref(explorer.picture)]
        widget_counts.add(len(widgets.Widget.get_manager_state()["state"]))
    gc.collect()
    assert len(widget_counts) == 1
    assert sum(reference() is not None for reference in references) == 2


def test_only_the_same_cells_earlier_explorers_are_closed(monkeypatch):
    enter_cell(monkeypatch, "one", 1)
    first, second = create_explorer(), create_explorer()
    enter_cell(monkeypatch, "two", 2)
    other = create_explorer()
    assert first.comm and second.comm
    enter_cell(monkeypatch, "one", 3)
    create_explorer()
    assert first.comm is None and second.comm is None and other.comm


def test_a_script_can_still_use_an_explorer_after_making_another():
    first, _ = create_explorer(), create_explorer()
    initial_png = first.png
    first.controls["height"].value = 5
    assert first.png != initial_png
