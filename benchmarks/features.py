"""Seconds for each feature on a small and a large table, and the longest wait for Cancel to be noticed.

python -m benchmarks.features
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import causeboard as cb
from benchmarks.speed import with_outcome
from causeboard.api import with_stability
from causeboard.export.formats import FORMATS, export
from causeboard.methods import methods
from causeboard.workbench.checks import checks
from causeboard.workbench.what_if import what_if

SIZES = ((200, 6), (1000, 10), (20_000, 15))
"""The first only loads the libraries."""


def timed(function):
    """`function` takes a progress callback. Gives its seconds, and the longest stretch without a call."""
    moments = [time.perf_counter()]
    try:
        function(lambda *_: moments.append(time.perf_counter()))
    except cb.CauseboardError:
        return np.nan, np.nan
    moments.append(time.perf_counter())
    return moments[-1] - moments[0], np.diff(moments).max()


def features(frame, folder):
    """Pairs of a name and a function of a progress callback."""
    causes, graph = partial(cb.find_causes, frame, "y"), cb.find_graph(frame)
    for learner in methods("causes")["oss"].settings.declared()["learner"].choices:
        yield f"oss, {learner}", lambda report, learner=learner: causes(learner=learner, progress=report)
    yield "oss-published", lambda report: causes(method="oss-published", progress=report)
    sites = frame.assign(site=np.where(np.arange(len(frame)) % 2, "north", "south"))
    yield "icp", lambda report: cb.find_causes(sites, "y", method="icp", environment="site", progress=report)
    for name in methods("graph"):
        yield name, lambda report, name=name: cb.find_graph(frame, method=name, progress=report)
    yield "stability, 10 refits", partial(with_stability, graph, 10)
    yield "checks", partial(checks, graph, {})
    yield "what-if", lambda report: what_if(graph, "0", 1.0, "y", {}, callback=report)
    for name in FORMATS:
        yield f"export {name}", lambda report, name=name: export(graph, name, {}, callback=report)
    yield "save", lambda _: graph.save(folder / "saved.causeboard")
    yield "load", lambda _: cb.load(folder / "saved.causeboard")
    writers = {"csv": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}
    for ending, write in (writers | {"json": partial(frame.to_json, orient="records")}).items():
        write(folder / f"table.{ending}", index=False)
        yield f"read {ending}", lambda _, ending=ending: cb.read_table(folder / f"table.{ending}")
    for command in (["inspect"], ["graph"], ["causes", "--target", "y"]):
        line = [sys.executable, "-m", "causeboard_app.cli", *command, folder / "table.csv"]
        yield f"causeboard {command[0]}", lambda _, line=line: subprocess.run(line, check=True, capture_output=True)


def main():
    times = {}
    for rows, columns in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            found = {name: timed(run) for name, run in features(with_outcome(rows, columns, 2000), Path(folder))}
        times[f"{rows:,} × {columns}"] = pd.DataFrame(found, index=["seconds", "longest silence"]).T
    print(pd.concat(dict(list(times.items())[1:]), axis=1).to_string(float_format="{:.2f}".format, na_rep="refused"))


if __name__ == "__main__":
    main()
