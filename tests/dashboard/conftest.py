"""The real `dashboard` command, and real Chromium."""

import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from dashboard import jobs
from tests.conftest import emptied
from tests.samples import Checkpoint

DASHBOARD = Path(sys.executable).with_name("dashboard")

# The middle of the first patch of a colour on the map.
FIND = """(canvas, [red, green, blue]) => {
    const {data, width} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    for (let at = 0; at < data.length; at += 4)
        if (data[at] == red && data[at + 1] == green && data[at + 2] == blue && data[at + 3] > 200)
            return {x: at / 4 % width + 1, y: Math.floor(at / 4 / width) + 2};
}"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--process-per-site"])


class Address(str):
    """A dashboard's plain address, which knows the one that was printed."""

    printed: str
    pid: int


@contextmanager
def serve(program=(DASHBOARD,)):
    """Serves the project that the environment names, and yields its address. It must log no traceback or token."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [*program, "--port", str(port)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process, ThreadPoolExecutor() as pool:
        try:
            said = next(said for said in process.stderr if "The dashboard is at" in said)
            log = pool.submit(process.stderr.read)
            address = Address(f"http://127.0.0.1:{port}")
            address.printed, token = re.search(rf"{address}/\?token=(\S+)", said).group(0, 1)
            address.pid = process.pid
            yield address
        finally:
            process.terminate()
        assert "Traceback" not in log.result(), log.result()
        assert token not in log.result()


@pytest.fixture(scope="session")
def app(browser, server, tmp_path_factory):
    """One dashboard for all the modules, since a start takes seconds. Yields its address, and its empty project."""
    with ExitStack() as serving:
        with emptied(server, tmp_path_factory.mktemp("served")) as graph:
            address, blank = serving.enter_context(serve()), Checkpoint(graph)
        yield address, blank


@pytest.fixture(scope="module")
def address(app, served):
    return app[0]


@pytest.fixture(scope="module")
def served(server, app):
    """The graph of the dashboard's project, which is empty at the start of each module."""
    _, blank = app
    with emptied(server, blank.graph.project.path) as blank.graph:
        yield blank.graph
        jobs.stop(blank.graph.project)
        blank.restore()


class Tab:
    """A tab in the owner's browser that remembers what it asked for, and any dialog that a script opened."""

    def __init__(self, context, address):
        context.request.get(address.printed, max_redirects=0)
        self.page, self.address, self.requests, self.dialogs = context.new_page(), address, [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("dialog", lambda dialog: (self.dialogs.append(dialog.message), dialog.dismiss()))
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")

    def open(self, path, text):
        self.page.goto(f"{self.address}/{path}")
        return self.shows(text)

    def sign(self, name):
        box = self.sidebar.get_by_role("textbox", name="Your name")
        box.fill(name)
        box.press("Enter")
        self.page.wait_for_function("name => sessionStorage.getItem('flocklens-name') == name", arg=name)
        return self

    def follow(self, name, text):
        self.page.get_by_role("link", name=name).first.click()
        return self.shows(text)

    def shows(self, text):
        expect(self.main).to_contain_text(text)
        expect(self.page.locator("[data-test-script-state=notRunning]")).to_be_visible()
        expect(self.page.locator("[data-stale=true]")).to_have_count(0)
        assert not self.page.get_by_test_id("stException").count()
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self

    def choose(self, name):
        self.main.get_by_text(name, exact=True).first.click()
        return self

    def click_on_the_map(self, colour):
        canvas = self.page.locator(".st-key-map canvas").first
        expect(canvas).to_be_visible()
        self.page.wait_for_function(
            f"([c, rgb]) => ({FIND})(c, rgb)", arg=[canvas.element_handle(), list(bytes.fromhex(colour[1:]))]
        )
        canvas.click(position=canvas.evaluate(FIND, list(bytes.fromhex(colour[1:]))))

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()


@pytest.fixture
def new_tab(browser, address):
    context = browser.new_context(viewport={"width": 1400, "height": 1200}, reduced_motion="reduce")
    yield lambda: Tab(context, address)
    context.close()
