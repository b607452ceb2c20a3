"""The dashboard under load and through failures, on loopback: `python -m benchmarks.load`.

Prints one line for each claim, and ends with a non-zero status if any does not hold.
"""

import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import click
import psutil
from playwright.sync_api import Browser, expect

from benchmarks.browser import Analyst, Server, chromium, serving
from benchmarks.page_speed import release_times
from causeboard.simulation.random_models import RandomSettings, random_model

Claims = Iterator[tuple[bool, str]]
BROWSERS = 8
MOST_GROWTH = 0.05
"""Over the second half of the rounds, memory may grow by this share and still count as level."""

_SAVE_ON_A_FULL_DISK = """
import resource, signal, sys
import causeboard as cb
from causeboard_assets import EXAMPLES
graph = cb.find_graph(cb.read_table(EXAMPLES["sachs"].path))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    graph.save(sys.argv[1])
except cb.CauseboardError as error:
    print(error)
"""


def table(prefix: str, seed: int, rows: int = 1000, columns: int = 6) -> bytes:
    frame = random_model(RandomSettings(columns=columns), seed).sample(rows, seed).frame
    return frame.add_prefix(prefix).to_csv(index=False).encode()


def start_long_job(analyst: Analyst) -> None:
    analyst.fill("Refits", 1000)
    analyst.button("Measure stability").click()
    expect(analyst.button("Cancel")).to_be_visible()


def many_browsers(browser: Browser, server: Server) -> Claims:
    analysts = [Analyst(browser, server.address).arrive() for _ in range(BROWSERS)]
    for index, analyst in enumerate(analysts):
        analyst.upload(f"owner{index}.csv", table(f"owner{index}_", index, rows=3000, columns=10))
    for analyst in analysts:
        analyst.button("Run").click()
    for analyst in analysts:
        analyst.await_result(None)
    for analyst in analysts:
        analyst.arrive()
    seen = [set(re.findall(r"owner(\d)", f"{each.page.content()} {each.places()}")) for each in analysts]
    yield (seen == [{str(index)} for index in range(BROWSERS)], f"{BROWSERS} browsers each see only their own file")

    watcher, *others = analysts
    at_rest = median(release_times(watcher))
    for analyst in others:
        start_long_job(analyst)
    expect(others[-1].sidebar).to_contain_text("in the queue")
    places = [int(place) for each in others for place in re.findall(r"number (\d+)", each.sidebar.inner_text())]
    yield places == list(range(1, len(places) + 1)), f"waiting runs show their places: {places}"
    loaded = median(release_times(watcher))
    yield (
        loaded < 1000,
        f"releasing α takes {loaded:.0f} ms while {len(others)} others fit or wait, {at_rest:.0f} ms at rest",
    )
    for analyst in reversed(others):
        analyst.press("Cancel")
    yield (not [url for each in analysts for url in each.outside_requests], "the page asks no other host for anything")
    for analyst in analysts:
        analyst.context.close()


def many_rounds(browser: Browser, server: Server, rounds: int) -> Claims:
    analyst, megabytes = Analyst(browser, server.address).arrive(), []
    for number in range(rounds):
        analyst.upload(f"round{number}.csv", table(f"r{number}_", number, rows=2000))
        analyst.run()
        expect(analyst.page.locator(".notice")).to_have_count(0)
        for alpha in (0.001, 0.2):
            analyst.slide(alpha)
            expect(analyst.page.get_by_text(f"α = {alpha},").first).to_be_visible()
        processes = [psutil.Process(server.process.pid), *server.workers]
        megabytes.append(sum(process.memory_info().rss for process in processes) / 1e6)
    steps = ", ".join(f"{megabytes[rounds * quarter // 4 - 1]:.0f}" for quarter in range(1, 5))
    is_level = megabytes[-1] <= (1 + MOST_GROWTH) * megabytes[rounds // 2 - 1]
    yield is_level, f"memory of server and workers after each quarter of {rounds} rounds: {steps} MB"
    analyst.context.close()


def interruptions(browser: Browser, server: Server) -> Claims:
    analyst = Analyst(browser, server.address).arrive()
    answer = analyst.answer.inner_text()
    start_long_job(analyst)
    expect(analyst.sidebar).to_contain_text("left")
    started = time.monotonic()
    analyst.button("Cancel").click()
    analyst.page.wait_for_function("document.body.innerText.includes('Cancelled')", polling=20)
    seconds = time.monotonic() - started
    yield (
        seconds < 1 and _eventually(lambda: _is_idle(server)),
        f"Cancel shows after {seconds:.2f} s, and the work stops",
    )

    start_long_job(analyst)
    expect(analyst.sidebar).to_contain_text("left")
    analyst.page.goto("about:blank")
    analyst.page.goto(server.address)
    expect(analyst.sidebar).to_contain_text("Refitting")
    yield analyst.button("Cancel").is_visible(), "a browser that left mid-run rejoins the run"

    helpers = [child for worker in server.workers for child in worker.children(recursive=True)]
    for worker in server.workers:
        worker.kill()
    expect(analyst.notices).to_contain_text("stopped")
    kept = analyst.answer.inner_text() == answer
    analyst.run()
    yield (
        kept and _eventually(lambda: _have_ended(helpers)),
        "a killed worker gives a message, keeps the result, leaves no process and is replaced",
    )

    analyst.tab("Export")
    analyst.press("Write the report")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        report.write_bytes(analyst.download("export-html"))
        analyst.page.goto(report.as_uri())
        expect(analyst.page.locator("canvas").first).to_be_visible()
    yield not analyst.outside_requests, "the HTML report draws its graph and asks no host for anything"
    analyst.context.close()


def endings(browser: Browser) -> Claims:
    with tempfile.TemporaryFile("w+") as errors, serving(stderr=errors) as server:
        port = server.address.rpartition(":")[2]
        command = [sys.executable, "-m", "causeboard_app.cli", "--no-browser", "--port", port]
        second = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        yield (second.returncode != 0 and "Traceback" not in second.stderr, f"a busy port: {second.stderr.strip()}")

        analyst = Analyst(browser, server.address).arrive()
        start_long_job(analyst)
        expect(analyst.sidebar).to_contain_text("left")
        processes = server.descendants
        # A terminal sends Ctrl-C to every process that it started.
        for process in [server.process, *processes]:
            process.send_signal(signal.SIGINT)
        said = server.process.communicate(timeout=30)[0].strip()
        errors.seek(0)
        is_clean = _eventually(lambda: _have_ended(processes)) and "Traceback" not in errors.read()
        yield is_clean, f"Ctrl-C mid-run leaves no process and no traceback: {said}"
        analyst.context.close()


def full_disk() -> Claims:
    """A limit on file size stands in for a full disk: the write fails part of the way through."""
    with tempfile.TemporaryDirectory() as folder:
        earlier = Path(folder, "analysis.causeboard")
        earlier.write_bytes(b"an earlier save")
        command = [sys.executable, "-c", _SAVE_ON_A_FULL_DISK, str(earlier)]
        said = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False).stdout.strip()
        is_whole = earlier.read_bytes() == b"an earlier save" and list(Path(folder).iterdir()) == [earlier]
    yield is_whole and bool(said), f"a save that runs out of room keeps the earlier file: {said}"


def _is_idle(server: Server) -> bool:
    def seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in server.descendants)

    try:
        before = seconds()
        time.sleep(1)
        return abs(seconds() - before) < 0.05
    except psutil.NoSuchProcess:
        return False


def _have_ended(processes: list[psutil.Process]) -> bool:
    return not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)


def _eventually(holds: Callable[[], bool], seconds: float = 30) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def _claims(rounds: int) -> Claims:
    with chromium() as browser:
        with serving() as server:
            yield from many_browsers(browser, server)
            yield from interruptions(browser, server)
        with serving() as server:
            yield from many_rounds(browser, server, rounds)
        if sys.platform != "win32":
            yield from endings(browser)
            yield from full_disk()


@click.command(help=__doc__)
@click.option("--rounds", default=200, type=click.IntRange(4, 2000), show_default=True)
def main(rounds: int) -> None:
    failures = 0
    for holds, claim in _claims(rounds):
        print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
        failures += not holds
    sys.exit(failures)


if __name__ == "__main__":
    main()
