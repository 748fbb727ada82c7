"""The Jupyter server that serves a course directory."""

import asyncio
import logging
import os
import re
import secrets
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import ParseResult

import psutil
from jupyter_core.paths import jupyter_runtime_dir
from jupyter_server import serverapp
from jupyterlab.labapp import LabApp
from tornado import web
from traitlets.config import Config

from polylab.course.extension import select_lesson_tab
from polylab.course.position import build_resume_url, has_unsaved_run

JUPYTER_FLAGS = frozenset({*serverapp.flags, *LabApp.flags})
JUPYTER_VALUE_OPTIONS = frozenset({*serverapp.aliases, *LabApp.aliases})
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# JupyterLab autosaves every 2 s (see lab_settings), or less often if saving is slow.
AUTOSAVE_WAIT_SECONDS = 4
AUTOSAVE_TIMEOUT_SECONDS = 20
# The log messages that `CourseServer.print_instructions` replaces.
JUPYTER_INSTRUCTIONS = re.compile("To access the server|Use Control-C")
NEW_WORKSPACE_URL = re.compile(
    r"/workspaces/(?P<workspace>auto-\w+)(?P<tree>/tree/.+)\?.*\breset\b"
)
DISABLED_PLUGINS = [
    # These two go online.
    "@jupyterlab/apputils-extension:announcements",
    "@jupyterlab/extensionmanager-extension:plugin",
    # This one reloads the tab's icon twice for each frame of an explorer, which slows a drag.
    "@jupyterlab/application-extension:faviconbusy",
    # This one needs Voila's server extension.
    "@voila-dashboards/jupyterlab-preview",
]


class TerminalServer(serverapp.ServerApp):
    """Jupyter's server, which one Ctrl-C stops without asking for confirmation."""

    def init_signal(self) -> None:
        """Keep the default handlers until `start`, since there are no kernels to stop yet."""

    def start(self) -> None:
        for stop_signal in STOP_SIGNALS:
            signal.signal(stop_signal, self.stop_on_signal)
        super().start()

    def stop_on_signal(self, *_: Any) -> None:
        # A second signal would interrupt the last autosave or the shutdown of the kernels.
        for stop_signal in STOP_SIGNALS:
            signal.signal(stop_signal, signal.SIG_IGN)
        loop = self.io_loop
        loop.asyncio_loop.call_soon_threadsafe(loop.add_callback, self.stop_gracefully)  # type: ignore[attr-defined]

    async def stop_gracefully(self) -> None:
        self.stop()


class CourseServer(TerminalServer):
    """JupyterLab's server: always authenticated, and stopped only after the last autosave."""

    def init_server_extensions(self) -> None:
        # Voila's extension, which the slides extra installs, turns on deprecation warnings.
        self.jpserver_extensions |= {
            "polylab.course.extension": True,
            "voila.server_extension": False,
        }
        super().init_server_extensions()

    def init_configurables(self) -> None:
        super().init_configurables()
        # Configuration files can turn the token off under several names, so test the result.
        set_on_command_line = any("token" in section for section in self.cli_config.values())
        if not (self.identity_provider.auth_enabled or set_on_command_line):
            self.identity_provider.token = secrets.token_hex(24)
            self.identity_provider.token_generated = True  # or the printed URL omits it

    def _get_urlparts(self, *arguments: Any, **options: Any) -> ParseResult:
        # Jupyter would print the token after default_url's fragment, where it has no effect.
        parts = super()._get_urlparts(*arguments, **options)
        path, _, fragment = parts.path.partition("#")
        return parts._replace(path=path, fragment=fragment)

    def start_app(self) -> None:
        # Warnings so far concern the user's settings. Later ones, like "not trusted", are routine.
        if self.log_level == logging.WARNING:
            logging.disable(logging.WARNING)
        self.log.addFilter(lambda record: not JUPYTER_INSTRUCTIONS.search(str(record.msg)))
        super().start_app()
        self.io_loop.add_callback(self.print_instructions)  # once the event loop has bound the port

    def print_instructions(self) -> None:
        condition = "If no browser tab opens, go to" if self.open_browser else "In a browser, go to"
        print(f"\nJupyterLab is running. {condition}\n\n    {self.connect_url}\n")
        print("Keep this terminal open while you work. Press Ctrl-C here to stop.", flush=True)

    async def stop_gracefully(self) -> None:
        try:
            if self.has_open_notebook():
                print("\nWaiting a few seconds for JupyterLab to save your work.", flush=True)
            start = time.monotonic()
            while self.has_open_notebook() and self.may_still_save(time.monotonic() - start):
                await asyncio.sleep(0.1)
        finally:
            self.stop()

    def has_open_notebook(self) -> bool:
        return any(kernel["connections"] for kernel in self.kernel_manager.list_kernels())

    def may_still_save(self, waited_seconds: float) -> bool:
        return waited_seconds < AUTOSAVE_WAIT_SECONDS or (
            waited_seconds < AUTOSAVE_TIMEOUT_SECONDS and has_unsaved_run(Path(self.root_dir))
        )


def find_running_server(directory: Path) -> dict[str, Any] | None:
    """Return Jupyter's record of this user's server whose root is `directory`, if one runs."""
    for info in serverapp.list_running_servers():
        with suppress(OSError, KeyError, psutil.Error):
            # A killed server leaves its record, and a later process can have the same pid.
            record_time = (
                Path(jupyter_runtime_dir(), f"jpserver-{info['pid']}.json").stat().st_mtime
            )
            is_running = psutil.Process(info["pid"]).create_time() <= record_time
            if is_running and directory.samefile(info["root_dir"]):
                return info
    return None


def run_jupyterlab(directory: Path, options: list[str]) -> None:
    """Serve `directory` until the server is stopped. `options` are JupyterLab's own."""
    if info := find_running_server(directory):
        path, separator, fragment = build_resume_url(directory).partition("#")
        url = f"{info['url'].rstrip('/')}{path}?token={info['token']}{separator}{fragment}"
        print(f"The course is already running. Use its browser tab, or open:\n  {url}")
        command = f"{sys.executable} -m jupyter_server stop {info['port']}"
        print(f"To stop it, press Ctrl-C in its terminal or run: {command}")
        return
    # Kernels inherit this. The lessons' matrices are small, and idle BLAS threads spin on the cores
    # that the browser needs during a drag.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # These settings override the user's configuration files, and `options` override them.
    config = Config()
    config.Application.log_level = logging.WARNING
    config.ServerApp.root_dir = config.FileContentsManager.root_dir = str(directory)
    config.FileContentsManager.preferred_dir = str(directory)
    config.ServerApp.ip = "127.0.0.1"
    config.ServerApp.allow_root = True
    config.LabApp.default_url = build_resume_url(directory)
    # Ctrl-C waits for an autosave, so autosave every 2 s in place of every 120 s.
    config.LabApp.app_settings_dir = str(Path(__file__).with_name("lab_settings"))
    config.LabApp.news_url = None
    config.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
    config.LabApp.extension_manager = "readonly"

    LabApp.serverapp_class = CourseServer
    server = LabApp.initialize_server(options, config=config)
    # With no kernel directories, Jupyter uses this interpreter, which is sure to have polylab.
    server.kernel_spec_manager.kernel_dirs = []
    server.web_app.settings["page_config_hook"] = prepare_page
    server.start()
    print("\nJupyterLab has stopped.")


def prepare_page(handler: Any, page_config: dict[str, Any]) -> dict[str, Any]:
    """Jupyter calls this before it serves JupyterLab's page."""
    resume_url = build_resume_url(Path(handler.serverapp.root_dir))
    path, _, fragment = resume_url.partition("#")
    if fragment and handler.request.path.endswith(path):
        select_lesson_tab(resume_url)
    # Beside another browser tab, JupyterLab reloads in an empty workspace, and drops the fragment.
    match = NEW_WORKSPACE_URL.search(handler.request.uri)
    if fragment and match and path == f"/lab{match['tree']}":
        select_lesson_tab(resume_url, match["workspace"])
        handler.redirect(f"{handler.request.path}#{fragment}")
        raise web.Finish
    disabled = [*page_config.get("disabledExtensions", []), *DISABLED_PLUGINS]
    # The build check runs Node.js, and the course's extensions are all prebuilt.
    return page_config | {"disabledExtensions": disabled, "buildCheck": False}
