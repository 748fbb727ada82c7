"""A Jupyter server extension with what every server of the course needs.

`polylab start`, the JupyterHub recipe and Binder all enable it as `polylab.course.extension`.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jupyter_client.kernelspec import KernelSpec
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from jupyterlab.commands import get_workspaces_dir
from jupyterlab_server.workspaces_handler import WorkspacesManager
from tornado import web

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab.course.manifest import JSON_ERRORS
from polylab.course.position import build_resume_url

STILL_MIME_TYPE = "application/vnd.polylab.still+json"


class CourseKernelSpec(KernelSpec):
    """A kernel specification that loads `polylab.course.resume` into IPython kernels."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        if "ipykernel_launcher" in self.argv:
            self.argv = [*self.argv, "--ext=polylab.course.resume"]


class ResumeHandler(JupyterHandler):
    """Redirect to where the learner stopped. The server's root must be the course directory."""

    @web.authenticated
    def get(self) -> None:
        url = build_resume_url(Path(self.settings["serverapp"].root_dir))
        select_lesson_tab(url)
        self.redirect(url_path_join(self.base_url, url))


def select_lesson_tab(resume_url: str, workspace: str = "default") -> None:
    """Make the lesson in `resume_url` the only tab of JupyterLab's layout, unless it is selected.

    JupyterLab applies a URL's `#cell-id` to the tab that it restores, before it opens the lesson.
    """
    name = Path(urlsplit(resume_url).path).name
    tab, workspaces = f"notebook:{name}", WorkspacesManager(get_workspaces_dir())
    with suppress(*JSON_ERRORS):  # the lesson then opens at its first cell
        layout = workspaces.load(workspace)["data"].get("layout-restorer:data", {})
        if layout.get("main", {}).get("current") != tab:
            dock = {"type": "tab-area", "currentIndex": 0, "widgets": [tab]}
            data = {
                "layout-restorer:data": layout | {"main": {"dock": dock, "current": tab}},
                tab: {"data": {"path": name, "factory": "Notebook"}},
            }
            workspaces.save(workspace, json.dumps({"data": data, "metadata": {"id": workspace}}))


def keep_pictures(model: dict[str, Any], **_: Any) -> None:
    """Remove live widgets that have a static fallback from a notebook that is being saved.

    This is a pre-save hook for Jupyter's server. JupyterLab prefers a saved widget to its
    fallback, and prints "model not found" once the widget's kernel is gone. The fallback is a
    PNG for an explorer and HTML for a quiz. The notebook in the browser is not affected.
    """
    if model.get("type") != "notebook":
        return
    for cell in (model.get("content") or {}).get("cells", []):
        _apply_stills(cell.get("outputs", []))
        for output in cell.get("outputs", []):
            if output.get("data", {}).keys() & {"image/png", "text/html"}:
                output["data"].pop(WIDGET_MIME_TYPE, None)


def _apply_stills(outputs: list[dict[str, Any]]) -> None:
    """Move each explorer's latest picture, which arrives as an extra output, into its own."""
    stills = {}
    for output in list(outputs):
        if still := output.get("data", {}).get(STILL_MIME_TYPE):
            stills[still["model_id"]] = still
            outputs.remove(output)
    for output in outputs:
        if still := stills.get(output.get("data", {}).get(WIDGET_MIME_TYPE, {}).get("model_id")):
            output["data"].update(still["data"])
            output["metadata"].update(still["metadata"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    if server.kernel_manager.transport_encryption == "disabled":
        server.kernel_manager.transport_encryption = "auto"
    assert server.kernel_spec_manager  # set before extensions load
    server.kernel_spec_manager.kernel_spec_class = CourseKernelSpec
    server.contents_manager.register_pre_save_hook(keep_pictures)
    route = url_path_join(server.base_url, "polylab/resume")
    server.web_app.add_handlers(".*$", [(route, ResumeHandler)])
