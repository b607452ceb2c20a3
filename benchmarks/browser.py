"""Start the dashboard on loopback and drive it in Chromium, for tests, screenshots and measurements."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import Browser, Locator, expect, sync_playwright

NO_BROWSER = "No Chromium or Chrome is on PATH. Install one, for example with `apt-get install chromium`."
PATIENCE_MS = 120_000
"""Only a fault waits this long. It is generous so that a loaded machine is not taken for one."""
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
LAUNCH = "from causeboard_app.launch import launch; launch(0, open_browser=False)"

GRAPH = """[...document.querySelectorAll('.st-key-graph *')]
    .map(each => each.shadowRoot?.querySelector('.root')).find(Boolean)?.graph"""
_AT_REST = """() => {
    const running = '[data-test-script-state]:not([data-test-script-state=notRunning])';
    if (document.querySelector(`${running}, [class*=st-key-progress-]`)) restingSince = performance.now();
    return performance.now() - restingSince > 350;
}"""
_SLIDE = """(root, [level, release]) => {
    const { slider, data } = root.graph;
    slider.value = data.slider.stops.indexOf(level);
    for (const name of release ? ['input', 'change'] : ['input']) slider.dispatchEvent(new Event(name));
}"""
_POINT = """(root, names) => {
    const { network, edges, all, container } = root.graph.canvas;
    const edge = edges.get().find(({ source, target }) => source === names[0] && target === names[1]);
    const along = at => network.body.edges[edge.id].edgeType.getPoint(at);
    const isClear = spot => network.getEdgeAt(spot) === edge.id && network.getNodeAt(spot) === undefined;
    const { x, y } = edge
        ? [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8].map(at => network.canvasToDOM(along(at))).find(isClear)
        : network.canvasToDOM(network.getPosition(all.get(names[0]).id));
    const { left, top } = container.getBoundingClientRect();
    return [left + x, top + y];
}"""


@dataclass(frozen=True)
class Server:
    address: str
    process: subprocess.Popen[str]

    @property
    def descendants(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def workers(self) -> list[psutil.Process]:
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


@contextmanager
def serving(program: str = LAUNCH, stderr: Any = None) -> Iterator[Server]:
    """Run a Python `program` that prints its address first."""
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline() if process.stdout else "")
            if address is None:
                raise RuntimeError("The server did not start.")
            yield Server(address.group(), process)
        finally:
            process.terminate()


def browser_path() -> str | None:
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if browser_path() is None:
        raise SystemExit(NO_BROWSER)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=browser_path()) as browser:
        yield browser


class Analyst:
    """One person at the dashboard, in a browser profile of their own."""

    def __init__(self, browser: Browser, address: str, dark: bool = False, height: int = 860, scale: float = 1) -> None:
        self.context = browser.new_context(
            viewport={"width": 1280, "height": height},
            color_scheme="dark" if dark else "light",
            device_scale_factor=scale,
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.address = address
        self.outside_requests: list[str] = []
        self.script_errors: list[str] = []
        self.context.on("request", lambda request: self._note(request.url))
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        # The content policy stops a request before it is made, and says so on the console.
        self.page.on("console", lambda said: self._note_refusal(said.text))
        self.graph = self.page.locator(".st-key-graph .root")
        self.answer = self.page.locator("h1.answer")
        self.panel = self.page.locator(".st-key-panel")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.notices = self.page.locator(".st-key-notices")

    def arrive(self) -> "Analyst":
        self.page.goto(self.address)
        expect(self.graph.locator(".count")).to_contain_text("link")
        self.settle()
        return self

    def settle(self) -> None:
        """Wait until the page has been at rest for a moment, with no work in progress."""
        self.page.evaluate("window.restingSince = performance.now()")
        self.page.wait_for_function(_AT_REST, polling=25)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=re.compile(rf"^(\w+ icon )?{re.escape(name)}$")).first

    def press(self, name: str) -> None:
        self.button(name).click()
        self.settle()

    def click_text(self, text: str) -> None:
        """A radio button, checkbox, segment or expander."""
        self.page.get_by_text(text, exact=True).first.click()
        self.settle()

    def choose(self, label: str, option: str) -> None:
        box = self.page.get_by_role("combobox", name=re.compile(rf"(^|\. ){re.escape(label)}$")).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def fill(self, label: str, text: object) -> None:
        box = self.page.get_by_label(label, exact=True).first
        box.fill(str(text))
        box.blur()
        self.settle()

    def tab(self, name: str) -> None:
        self.page.get_by_role("tab", name=name).click()
        self.settle()

    def upload(self, name: str | Path, content: bytes | None = None, key: str = "data-file") -> None:
        """A path, or a name and the file's content."""
        file = name if content is None else {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        chooser = self.page.locator(f"[class*=st-key-{key}-] input[type=file]")
        taken = chooser.element_handle()
        chooser.set_input_files(file)
        # The uploader is replaced by an empty one when the server has taken the file.
        self.page.wait_for_function("chooser => !chooser.isConnected", arg=taken)
        self.settle()

    def subject(self) -> str | None:
        """The id of the run that the graph shows."""
        # A graph that is being mounted has no data for a moment, and must not pass for no graph.
        found = "graph => (graph?.data || !document.querySelector('.st-key-graph')) && [graph?.data.subject]"
        return self.page.wait_for_function(f"() => ({found})({GRAPH})", polling=25).json_value()[0]

    def run(self, button: str = "Run") -> None:
        before = self.subject()
        self.button(button).click()
        self.await_result(before)

    def simulate_random(self, columns: int) -> None:
        self.click_text("Simulate")
        self.choose("Model", "A random model")
        self.fill("Columns", columns)
        self.fill("Rows", 1000)
        self.run("Simulate and run")

    def await_result(self, other_than: str | None) -> None:
        is_new = f"before => ({GRAPH}?.data?.subject ?? before) !== before"
        self.page.wait_for_function(is_new, arg=other_than, polling=50)
        self.settle()

    def download(self, key: str) -> bytes:
        with self.page.expect_download() as arriving:
            self.page.locator(f".st-key-{key} button:visible").click()
        return Path(arriving.value.path()).read_bytes()

    def links(self) -> list[dict[str, Any]]:
        """The `source`, `target` and `kind` of each edge on the canvas."""
        edges = self.graph.evaluate("root => root.graph.canvas.edges.get()")
        return [{key: edge[key] for key in ("source", "target", "kind")} for edge in edges]

    def places(self) -> dict[str, list[float]]:
        return dict(self.graph.evaluate("root => root.graph.canvas.positions(root.graph.canvas.nodes.getIds())"))

    def slide(self, level: float, release: bool = True) -> None:
        self.graph.evaluate(_SLIDE, [level, release])

    def point(self, *names: str) -> tuple[float, float]:
        """Where on the screen a column is, or a spot at which only the link between two columns is."""
        self.graph.scroll_into_view_if_needed()
        return tuple(self.graph.evaluate(_POINT, list(names)))

    def click_graph(self, *names: str) -> None:
        self.page.mouse.click(*self.point(*names))
        self.settle()

    def _note(self, url: str) -> None:
        if urlsplit(url).scheme in ("http", "https") and not url.startswith(f"{self.address}/"):
            self.outside_requests.append(url)

    def _note_refusal(self, said: str) -> None:
        if "Content Security Policy" in said:
            self.outside_requests.append(said)
