"""Fixtures that open the course in a real browser, with no network beyond this machine."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook
lazy from playwright.sync_api import sync_playwright

import polylab

TIMEOUT_SECONDS = 180  # only a hang should reach it
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HEADLESS_SHELL = shutil.which("chromium-headless-shell")  # opens a page in much less CPU time
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
EXTERNAL_URL = re.compile(r"^https?://(?!127\.0\.0\.1[:/])")
CURRENT_WIDGET = "window.jupyterapp?.shell.currentWidget"
VIEWPORT = (1400, 1000)
KERNEL_IS_IDLE = f"""() => {{
    const kernel = {CURRENT_WIDGET}?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle";
}}"""
OPEN_DOCUMENT = """async (path) => {
    const widget = await jupyterapp.commands.execute("docmanager:open", { path });
    await widget.revealed;
}"""
CLOSE_DOCUMENTS = """() => {
    const documents = [...jupyterapp.shell.widgets("main")].filter((widget) => widget.context);
    documents.forEach((widget) => widget.dispose());
}"""
LAB_SETTINGS = {
    # By default JupyterLab draws only the cells on screen, which hides the rest from a test.
    "notebook-extension/tracker": {"windowingMode": "none"},
    # One test's answers must not be saved for the next to find.
    "docmanager-extension/plugin": {"autosave": False},
}


@dataclass
class CourseServer:
    """A running `polylab start`."""

    directory: Path
    url: str  # with no slash at the end
    token: str
    process: subprocess.Popen
    log_path: Path

    def call_api(self, path, method="GET", body=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"token {self.token}"}
        request = Request(f"{self.url}/api/{path}", data, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.loads(response.read() or "null")

    def read_log(self):
        return self.log_path.read_text(errors="replace")

    def write_notebook(self, name, *sources):
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [new_code_cell(source) for source in sources]
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.directory / name)


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def create_jupyter_environment(home):
    for plugin, settings in LAB_SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    return os.environ | {
        # The server runs in `home`, and must import the same polylab as the tests.
        "PYTHONPATH": str(Path(polylab.__file__).parents[1]),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }


def wait_for_server(home, process, log_path):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            (info_file,) = (home / "runtime").glob("jpserver-*.json")
            info = json.loads(info_file.read_text())
            course = CourseServer(
                home / "course", info["url"].rstrip("/"), info["token"], process, log_path
            )
            course.call_api("status")
            return course
        except OSError, ValueError:
            time.sleep(0.1)
    pytest.fail(f"polylab start did not start:\n{log_path.read_text(errors='replace')}")


def stop_process(process):
    if process.poll() is not None:
        return
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    try:
        process.wait(TIMEOUT_SECONDS)
    finally:
        process.kill()
        # On Windows, terminate() gives the server no chance to stop its kernels.
        for child in psutil.wait_procs(children, timeout=1)[1]:
            child.kill()


@contextmanager
def run_course_server(home, *options, stdin=subprocess.DEVNULL):
    command = [sys.executable, "-m", "polylab", "start", str(home / "course"), "--no-browser"]
    # If another test process takes the port first, Jupyter tries the next one.
    command += ["--port", str(find_free_port()), "--expose-app-in-browser", *options]
    environment = create_jupyter_environment(home)
    log_path = home / "server.log"
    with log_path.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=home, env=environment, stdin=stdin, stdout=output, stderr=output
        )
    try:
        yield wait_for_server(home, process, log_path)
    finally:
        stop_process(process)


@pytest.fixture(scope="session")
def start_course():
    """`with start_course(home, *options) as course` runs a server with its files in `home`."""
    return run_course_server


@pytest.fixture(scope="module")
def course(start_course, tmp_path_factory):
    with start_course(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@dataclass
class OfflineBrowser:
    """Chromium, with a record of the external URLs that its pages have requested."""

    browser: object
    external_urls: list = field(default_factory=list)
    idle_page: object = None  # a JupyterLab page with no notebook open, left by an earlier test

    def create_page(self, viewport):
        context = self.browser.new_context(viewport=dict(zip(("width", "height"), viewport)))
        context.route(EXTERNAL_URL, self.block_request)
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        return context.new_page()

    def block_request(self, route):
        self.external_urls.append(route.request.url)
        route.abort()


# Playwright keeps an event loop running in this thread, which would break nbval and anything
# else that uses asyncio. So it lasts for one test file, not for the session.
@pytest.fixture(scope="module")
def browser(unavailable):
    if not (executable := HEADLESS_SHELL or CHROMIUM):
        unavailable("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield OfflineBrowser(
            playwright.chromium.launch(executable_path=executable, args=OFFLINE_FLAGS)
        )


@pytest.fixture
def new_page(browser):
    """`new_page(viewport)` gives a blank page. The test fails if it requests an external URL."""
    yield lambda viewport=VIEWPORT: browser.create_page(viewport)
    for context in browser.browser.contexts:
        if browser.idle_page not in context.pages:
            context.close()
    external_urls, browser.external_urls = browser.external_urls, []
    assert not external_urls, f"The page requested external URLs: {external_urls}"


@pytest.fixture
def open_url(new_page):
    """`open_url(url)` gives a page on the notebook that `url` leads to, with its kernel idle."""

    def open_page(url, viewport=VIEWPORT):
        page = new_page(viewport)
        page.goto(url)
        page.wait_for_function(KERNEL_IS_IDLE)
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        return page

    return open_page


@pytest.fixture
def open_notebook(course, browser, open_url, request):
    """`open_notebook(name)` gives a page on a notebook of `course.directory`, with its kernel idle.

    Loading JupyterLab takes seconds, so a test's first call reuses the page of the last test, if
    that one passed. A further call loads a new page, as a learner who comes back would.
    """
    page, failure_count = None, request.session.testsfailed

    def open_page(name, viewport=VIEWPORT):
        nonlocal page
        assert (course.directory / name).is_file()
        page, browser.idle_page = browser.idle_page, None
        if page:
            page.set_viewport_size(dict(zip(("width", "height"), viewport)))
            page.evaluate(OPEN_DOCUMENT, name)
            page.wait_for_function(KERNEL_IS_IDLE)
        else:
            workspace = f"{course.url}/lab/workspaces/{uuid.uuid4().hex}"
            page = open_url(f"{workspace}/tree/{quote(name)}?token={course.token}", viewport)
        return page

    yield open_page
    if page and not page.is_closed() and request.session.testsfailed == failure_count:
        page.mouse.move(0, 0)
        page.evaluate(CLOSE_DOCUMENTS)
        browser.idle_page = page
    for session in course.call_api("sessions"):
        course.call_api(f"sessions/{session['id']}", "DELETE")


@pytest.fixture(scope="session")
def run_all():
    """`run_all(page)` runs every cell, and returns when the last has run or one has failed."""

    def run_all_cells(page):
        page.evaluate("""() => {
            window.runHasEnded = false;
            window.jupyterapp.commands.execute("notebook:run-all-cells")
                .catch(() => {})
                .then(() => { window.runHasEnded = true; });
        }""")
        page.wait_for_function("window.runHasEnded")
        page.wait_for_function(KERNEL_IS_IDLE)

    return run_all_cells
