from traitlets.utils.importstring import import_item

from polylab.course.extension import STILL_MIME_TYPE, WIDGET_MIME_TYPE, keep_pictures


def test_only_widgets_that_have_a_fallback_are_removed():
    explorer = {WIDGET_MIME_TYPE: {}, "image/png": "abc"}
    quiz = {WIDGET_MIME_TYPE: {}, "text/html": "<p>1.</p>"}
    slider = {WIDGET_MIME_TYPE: {}, "text/plain": "IntSlider()"}
    outputs = [{"data": explorer}, {"data": quiz}, {"data": slider}, {"text": "printed"}]
    keep_pictures({"type": "notebook", "content": {"cells": [{}, {"outputs": outputs}]}})
    assert explorer == {"image/png": "abc"}
    assert quiz == {"text/html": "<p>1.</p>"}
    assert WIDGET_MIME_TYPE in slider


def test_an_explorer_is_saved_with_its_latest_picture():
    def create_explorer(model_id):
        return {
            "data": {WIDGET_MIME_TYPE: {"model_id": model_id}, "image/png": "0"},
            "metadata": {},
        }

    def create_still(model_id, png):
        still = {"model_id": model_id, "data": {"image/png": png}, "metadata": {"alt": png}}
        return {"data": {STILL_MIME_TYPE: still}, "metadata": {}}

    outputs = [create_explorer("a"), create_explorer("b")]
    outputs += [create_still("a", "1"), create_still("a", "2"), create_still("closed", "3")]
    keep_pictures({"type": "notebook", "content": {"cells": [{"outputs": outputs}]}})
    assert outputs == [
        {"data": {"image/png": "2"}, "metadata": {"alt": "2"}},
        {"data": {"image/png": "0"}, "metadata": {}},
    ]


def test_other_files_are_saved_unchanged():
    keep_pictures(model := {"type": "file", "content": "x,y"}, path="a.csv")
    assert model == {"type": "file", "content": "x,y"}


def test_the_released_name_of_the_hook_resolves():
    assert import_item("polylab.cli.keep_pictures") is keep_pictures
