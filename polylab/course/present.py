"""`polylab present`: a lesson as a slide show with live widgets.

The notebook runs once, in one kernel, so a reload is quick and keeps each explorer's settings.
Jupyter's server provides the token and the kernel's socket, and Voila's script draws the widgets.
"""

import logging
import secrets
import sys
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import FileFindHandler, JupyterHandler
from jupyter_server.utils import ApiPath, ensure_async
from nbformat import NotebookNode
from tornado import web
from traitlets.config import Config
from voila.configuration import VoilaConfiguration
from voila.paths import collect_static_paths
from voila.utils import get_page_config, get_voila_labextensions_path

from polylab.course import CourseError
from polylab.course.deck.execution import (
    create_kernel_spec_manager,
    execute_notebook,
    get_kernel_options,
    read_notebook,
)
from polylab.course.deck.model import Deck, build_deck
from polylab.course.deck.pages import render_progress, render_slides
from polylab.course.server import TerminalServer

DEFAULT_PORT = 8866


def present_lesson(lesson: Path, *, open_browser: bool, port: int | None) -> None:
    """Serve a notebook as a live deck on loopback, until the process is interrupted.

    Parameters
    ----------
    lesson : Path
        The notebook, which is not changed.
    open_browser : bool
        Whether to open the deck in the default browser. Its URL is printed either way.
    port : int or None
        The port to listen on. None takes a free one.

    Raises
    ------
    CourseError
        If `lesson` cannot be read, or `port` is not available.
    """
    notebook = read_notebook(lesson)
    config = Config()
    config.ServerApp.ip = "127.0.0.1"
    config.ServerApp.port = DEFAULT_PORT if port is None else port
    config.ServerApp.port_retries = 50 if port is None else 0
    config.ServerApp.root_dir = str(lesson.parent)
    config.ServerApp.default_url = "/deck"
    config.ServerApp.open_browser = open_browser
    config.ServerApp.log_level = logging.ERROR
    config.IdentityProvider.token = secrets.token_hex(24)
    config.MappingKernelManager.transport_encryption = "auto"
    # The limits protect a notebook from runaway printing, and would drop an explorer's frames.
    config.ZMQChannelsWebsocketConnection.limit_rate = False

    server = DeckServer(config=config)
    server.lesson, server.notebook = lesson, notebook
    server.initialize([], find_extensions=False)
    server.start()


class DeckServer(TerminalServer):
    """Serves one deck and its kernel, but no files."""

    default_services = ("auth", "kernels")  # type: ignore[assignment]

    lesson: Path
    notebook: NotebookNode
    deck: Deck | None = None  # until the notebook has run
    kernel_id = ""
    cell_number = 0
    failure = ""

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """Ignore Jupyter's configuration files, which could open the server to the network."""

    def exit(self, exit_status: int | str | None = 0) -> None:
        """With no command line and no configuration files, only binding the port can fail."""
        raise CourseError(f"Cannot listen on port {self.port}. Choose another with --port.")

    def start_app(self) -> None:
        self.kernel_manager.kernel_spec_manager = create_kernel_spec_manager()
        static_paths = collect_static_paths(["voila", "nbconvert"], "lab")
        self.web_app.add_handlers(
            ".*",
            [
                ("/deck", DeckHandler),
                ("/deck/status", StatusHandler),
                ("/voila/static/(.*)", FileFindHandler, {"path": static_paths}),
                (
                    "/voila/labextensions/(.*)",
                    FileFindHandler,
                    {"path": get_voila_labextensions_path()},
                ),
                ("/voila/api/shutdown/.*", KeepKernelHandler),
            ],
        )
        # These run once the event loop has bound the port.
        self.io_loop.add_callback(self.announce_url)
        self.io_loop.add_callback(self.prepare_deck)

    async def cleanup_kernels(self) -> None:
        """Kill the kernel, which has nothing to save and would print a traceback if busy."""
        await ensure_async(self.kernel_manager.shutdown_all(now=True))

    def announce_url(self) -> None:
        url = f"http://127.0.0.1:{self.port}/deck?token={self.identity_provider.token}"
        print(f"Presenting {self.lesson.name} at\n\n    {url}\n")
        print("In the deck, S opens the speaker view and ? lists the keys.")
        print("Press Ctrl-C here to stop.", flush=True)
        if self.open_browser:
            self.write_browser_open_files()  # keeps the token off the browser's command line
            self.launch_browser()

    async def prepare_deck(self) -> None:
        try:
            self.kernel_id = await self.kernel_manager.start_kernel(
                path=ApiPath(""), **get_kernel_options()
            )
            failures = await execute_notebook(
                self.notebook,
                self.kernel_manager.get_kernel(self.kernel_id),
                lambda number: setattr(self, "cell_number", number),
            )
            self.deck = build_deck(self.notebook, self.lesson)
        except Exception as error:  # or the progress page would wait for ever
            failures = [f"The notebook could not be run. {type(error).__name__}: {error}"]
        if failures and not self._stopping:  # Ctrl-C also ends the cell that is running
            others = f"\nLater cells that failed too: {len(failures) - 1}." if failures[1:] else ""
            self.failure = f"{self.lesson.name}: {failures[0]}{others}"
            print(f"polylab: {self.failure}", file=sys.stderr, flush=True)


class DeckHandler(JupyterHandler):
    """The deck or its speaker view, or the progress page until the notebook has run cleanly."""

    @web.authenticated
    def get(self) -> None:
        server = self.settings["serverapp"]
        self.set_header("Cache-Control", "no-store")
        arguments = self.request.arguments
        if server.deck is None or (server.failure and "ignore-errors" not in arguments):
            self.finish(render_progress(server.lesson.name))
        elif "speaker" in arguments:
            self.finish(render_slides(server.deck, include_notes=True))
        else:
            config = get_page_config(self.base_url, self.settings, self.log, VoilaConfiguration())
            # Without a URL, Voila takes its own copy of MathJax, and not one from the internet.
            config |= {"kernelId": server.kernel_id, "fullMathjaxUrl": None, "mathjaxConfig": None}
            self.finish(render_slides(server.deck, include_notes=False, voila_config=config))


class StatusHandler(JupyterHandler):
    @web.authenticated
    def get(self) -> None:
        server = self.settings["serverapp"]
        self.set_header("Cache-Control", "no-store")
        self.finish(
            {
                "cellNumber": server.cell_number,
                "cellCount": len(server.notebook.cells),
                "isReady": server.deck is not None,
                "failure": server.failure,
            }
        )


class KeepKernelHandler(web.RequestHandler):
    """Voila's script asks for a shutdown when its page closes, but a reload needs the kernel."""

    def check_xsrf_cookie(self) -> None:
        """The request has no effect."""

    def post(self) -> None:
        self.set_status(204)
