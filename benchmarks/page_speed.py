"""The page's speed beside the least that Streamlit can do: `python -m benchmarks.page_speed`."""

import time
from statistics import median

from playwright.sync_api import Browser, expect

from benchmarks.browser import GRAPH, Analyst, chromium, serving

REPEATS = 9

_BASELINE = """
import os, socket, uvicorn
os.environ.update(
    STREAMLIT_SERVER_ADDRESS="127.0.0.1",
    STREAMLIT_SERVER_HEADLESS="true",
    STREAMLIT_LOGGER_LEVEL="warning",
    STREAMLIT_SERVER_FILE_WATCHER_TYPE="none",
    STREAMLIT_BROWSER_GATHER_USAGE_STATS="false",
    STREAMLIT_RUNNER_POST_SCRIPT_GC="false",
)
import streamlit as st
from benchmarks.page_speed import {page}
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{{listener.getsockname()[1]}}", flush=True)
uvicorn.Server(uvicorn.Config(st.App({page}), log_level="warning")).run(sockets=[listener])
"""

# Milliseconds from `act()` to the first frame after the script has run and `shown()` holds.
_TIMED = """async (act, shown) => {
    const frame = () => new Promise(requestAnimationFrame);
    const started = performance.now();
    act();
    do await frame(); while (!shown() || !document.querySelector('[data-test-script-state=notRunning]'));
    await frame();
    return performance.now() - started;
}"""

# Milliseconds of work for each step of a drag: choosing the edges, and drawing them.
_DRAG = """async root => {
    const { slider, canvas } = root.graph, times = [];
    for (let stop = Number(slider.max); stop >= 0; stop--) {
        await new Promise(resolve => setTimeout(resolve, 50));
        const started = performance.now();
        slider.value = stop;
        slider.dispatchEvent(new Event('input'));
        canvas.network.redraw();
        times.push(performance.now() - started);
    }
    return times;
}"""


def empty_page() -> None:
    import streamlit as st

    st.text("Ready")


def trivial_fragment() -> None:
    import streamlit as st

    st.fragment(lambda: st.text(f"Ready {st.checkbox('On')}"))()


def release_times(analyst: Analyst) -> list[float]:
    """Milliseconds from releasing α to the sentence, table and plots being drawn for it."""
    times = []
    for alpha in [0.001, 0.2] * REPEATS:
        analyst.slide(alpha, release=False)
        times.append(
            analyst.graph.evaluate(
                f"""(root, alpha) => ({_TIMED})(
                () => root.graph.slider.dispatchEvent(new Event('change')),
                () => document.querySelector('.stMain').textContent.includes(`α = ${{alpha}},`))""",
                alpha,
            )
        )
        analyst.page.wait_for_timeout(200)
    return times


def first_page_time(browser: Browser, address: str, drawn: str) -> float:
    """Milliseconds until `drawn` is on screen, for a browser with an empty cache, on a running server."""
    with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
        page = context.new_page()
        started = time.perf_counter()
        page.goto(address, wait_until="commit")
        page.wait_for_function(drawn, polling=10)
        return 1000 * (time.perf_counter() - started)


def fragment_times(browser: Browser, address: str) -> list[float]:
    page = Analyst(browser, address).page
    page.goto(address)
    expect(page.get_by_text("Ready False")).to_be_visible()
    expect(page.get_by_role("checkbox")).to_be_attached()
    script = f"""now => ({_TIMED})(
        () => document.querySelector('input[type=checkbox]').click(),
        () => document.body.textContent.includes(now))"""
    times = []
    for now in ["Ready True", "Ready False"] * REPEATS:
        times.append(page.evaluate(script, now))
        page.wait_for_timeout(200)
    return times


def measure() -> dict[str, tuple[float, float | None]]:
    """Median seconds, ours and the baseline's, for "first page", "release" and "drag". Dragging has no baseline."""
    with chromium() as browser, serving() as server:
        analyst = Analyst(browser, server.address).arrive()
        analyst.run()
        with serving(_BASELINE.format(page="empty_page")) as bare:
            pages = [(server.address, f"{GRAPH}?.view"), (bare.address, "document.body?.textContent.includes('Ready')")]
            # Taking turns spreads the machine's changes of pace over both.
            turns = [[first_page_time(browser, *page) for page in pages] for _ in range(REPEATS)]
            first, empty = map(median, zip(*turns, strict=True))
        with serving(_BASELINE.format(page="trivial_fragment")) as bare:
            trivial = median(fragment_times(browser, bare.address))
        release = median(release_times(analyst))
        analyst.click_text("Whole graph (KIKO)")
        analyst.simulate_random(columns=50)
        drag = median(analyst.graph.evaluate(_DRAG))
    return {
        "first page": (first / 1000, empty / 1000),
        "release": (release / 1000, trivial / 1000),
        "drag": (drag / 1000, None),
    }


def main() -> None:
    for name, (ours, baseline) in measure().items():
        beside = f", {ours / baseline:.1f}× Streamlit alone ({1000 * baseline:.0f} ms)" if baseline else ""
        print(f"{name}: {1000 * ours:.0f} ms{beside}")


if __name__ == "__main__":
    main()
