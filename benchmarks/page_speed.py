"""The page's speed beside the least that Streamlit can do."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from playwright.sync_api import Browser, expect

from benchmarks.browser import GRAPH, LAUNCH, Analyst, chromium, serving

REPEATS = 9

_BASELINE = "from benchmarks import bare_pages; bare_pages.serve(bare_pages.{page})"
_EMPTY = _BASELINE.format(page="empty_page")
_OURS_DRAWN, _EMPTY_DRAWN = f"{GRAPH}?.view", "document.body?.textContent.includes('Ready')"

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


def launch_time(browser: Browser, program: str, drawn: str) -> float:
    """Likewise, from starting the server."""
    started = time.perf_counter()
    with serving(program) as server:
        return 1000 * (time.perf_counter() - started) + first_page_time(browser, server.address, drawn)


def in_turns(timed: Callable[..., float], *cases: tuple[str, str]) -> list[float]:
    """The median of each case. Taking turns spreads the machine's changes of pace over all."""
    turns = [[timed(*case) for case in cases] for _ in range(REPEATS)]
    return list(map(median, zip(*turns, strict=True)))


def measure() -> dict[str, list[float]]:
    """Median seconds, ours and then the baseline's. Dragging has no baseline."""
    with chromium() as browser:
        times = {"launch": in_turns(partial(launch_time, browser), (LAUNCH, _OURS_DRAWN), (_EMPTY, _EMPTY_DRAWN))}
        with serving() as server:
            analyst = Analyst(browser, server.address).arrive()
            analyst.run()
            with serving(_EMPTY) as bare:
                pages = (server.address, _OURS_DRAWN), (bare.address, _EMPTY_DRAWN)
                times["first page"] = in_turns(partial(first_page_time, browser), *pages)
            with serving(_BASELINE.format(page="trivial_fragment")) as bare:
                times["release"] = [median(release_times(analyst)), median(fragment_times(browser, bare.address))]
            analyst.click_text("Whole graph (KIKO)")
            analyst.simulate_random(columns=50)
            times["drag"] = [median(analyst.graph.evaluate(_DRAG))]
    return {name: [each / 1000 for each in found] for name, found in times.items()}
