"""Speed beside other tools, each pair in one run: `make bench`.

python -m benchmarks.speed [--peers PYTHON] [--only PART ...] [--figures FOLDER]
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
from threadpoolctl import threadpool_limits

import causeboard as cb
from benchmarks import figures
from benchmarks.models import simulate
from benchmarks.peers import run_peer

SEEDS = (1000, 1001, 1002)


def seconds(function, repeats=3):
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return median(times)


def faster(work, ours, beside, theirs):
    return work, f"{ours:.3g} s", f"{beside}: {theirs:.3g} s", f"{theirs / ours:.1f}× as fast"


def slower(work, ours, beside, theirs):
    return work, f"{ours:.3g} s", f"{beside}: {theirs:.3g} s", f"{ours / theirs:.2f}× its time"


def with_outcome(rows, columns, seed):
    """A mixed graph, and `y` caused by four of its columns."""
    frame, _ = simulate("mixed", seed, columns - 1, rows)
    return frame.assign(y=frame.iloc[:, :4] @ [1, -0.8, 0.6, 0.5] + np.random.default_rng(seed).normal(size=rows))


def oss(_):
    import statsmodels.api as sm
    from doubleml import DoubleMLData, DoubleMLPLR
    from sklearn.linear_model import Ridge

    def doubleml(frame):
        DoubleMLPLR(DoubleMLData(frame, "y", list(frame.columns[:-1])), Ridge(), Ridge()).fit()

    def on_each(function, repeats=3):
        return np.mean([seconds(partial(function, frame), repeats) for frame in frames])

    linear = partial(cb.find_causes, outcome="y", learner="linear", outcome_is_last=True)
    frames, long = [with_outcome(10_000, 30, seed) for seed in SEEDS], with_outcome(300_000, 60, SEEDS[0])
    with threadpool_limits(1):
        peer = on_each(doubleml)
        yield faster("OSS, linear, outcome last, 10,000 × 30", on_each(linear, 9), "DoubleML", peer)
        yield faster("OSS, defaults, the same tables", on_each(partial(cb.find_causes, outcome="y")), "DoubleML", peer)
        inner = on_each(partial(cb.find_causes, outcome="0"))
        yield faster("OSS, defaults, an outcome inside their graph", inner, "DoubleML", peer)
        ols = seconds(lambda: sm.OLS(long["y"], sm.add_constant(long.iloc[:, :-1])).fit(cov_type="HC1").pvalues)
        yield faster("OSS, linear, outcome last, 300,000 × 60", seconds(partial(linear, long)), "robust OLS", ols)


def kiko(options):
    from benchmarks.papers.timing import against_autograd

    if options.peers:
        frames = [simulate("mixed", seed)[0] for seed in SEEDS]
        ours = np.mean([seconds(partial(cb.find_graph, frame)) for frame in frames])
        topic = np.mean([run_peer(options.peers, "topic", frame)[2] for frame in frames])
        yield faster("KIKO+, 1,000 × 20", ours, "TOPIC", topic)
    for row in against_autograd(argparse.Namespace(runs=3)).itertuples(index=False):
        yield faster(f"kiko-tl, 1,000 × 20, {row[0]}", row.seconds, "plain autograd, training alone", row.autograd)


def _timed_fit(method, rows, columns):
    def fit(frame):
        return cb.find_graph(frame) if method == "kiko+" else cb.find_causes(frame, "0")

    fit(with_outcome(200, 6, 0))
    return seconds(partial(fit, with_outcome(rows, columns, SEEDS[0])), 1)


def _alone(function):
    """What `function` returns in a process of its own, and that process's peak megabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process, peak = psutil.Process(pool.submit(os.getpid).result()), 0
        running = pool.submit(function)
        while wait([running], 0.01).not_done:
            peak = max(peak, process.memory_info().rss)
        return running.result(), peak / 1e6


def growth(options):
    sizes = [("rows", 20, rows) for rows in (10_000, 100_000, 1_000_000)]
    sizes += [("columns", columns, 1000) for columns in (20, 50, 100, 200)] + [("wide", 2000, 5000)]
    times = []
    for varied, columns, rows in sizes:
        times.append({"varied": varied, "columns": columns, "rows": rows})
        for method in ("oss",) if varied == "wide" else ("kiko+", "oss"):
            times[-1][method], peak = _alone(partial(_timed_fit, method, rows, columns))
            memory = f"peak {peak:.0f} MB, table {rows * columns * 8 / 1e6:.3g} MB"
            yield f"{method}, {rows:,} × {columns:,}", f"{times[-1][method]:.3g} s", "", memory
    figures.curves(pd.DataFrame(times[:-1]), options.figures, "growth")


def csv(_):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 20)).round(7)).add_prefix("x")
        body = frame.to_csv(index=False, header=False)
        path.write_text(",".join(frame.columns) + "\n" + body * round(200e6 / len(body)))
        ours, theirs = (seconds(partial(read, path)) for read in (cb.read_table, pd.read_csv))
    yield slower("Reading a 200 MB CSV", ours, "pandas.read_csv", theirs)


def start(_):
    def python(*arguments):
        return seconds(partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True), 7)

    pandas = python("-c", "import pandas")
    yield slower("causeboard --help", python("-m", "causeboard_app.cli", "--help"), "import pandas", pandas)
    yield slower("import causeboard", python("-c", "import causeboard"), "import pandas", pandas)


def page(_):
    from benchmarks.page_speed import measure

    times = measure()
    yield slower("First page with its example", times["first page"][0], "an empty app", times["first page"][1])
    yield slower("The same, from starting the server", times["launch"][0], "an empty app", times["launch"][1])
    yield slower("Releasing α", times["release"][0], "a trivial fragment", times["release"][1])
    yield "A step of dragging α, 50 columns", f"{times['drag'][0]:.2g} s", "", "no server call"


PARTS = {part.__name__: part for part in (oss, kiko, csv, start, page, growth)}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--figures", type=Path)
    options = parser.parse_args()
    print("| Work | Time | Beside | Result |\n|---|---|---|---|")
    for name in options.only:
        for row in PARTS[name](options):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
