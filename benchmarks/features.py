"""Seconds for each feature through Python, the command line and the browser, on tables of several shapes.

python -m benchmarks.features [--only python command-line browser] [--sizes ROWSxCOLUMNS ...]

A fit that takes over `PATIENCE` seconds is cancelled, and its time is foretold from its progress (~). In brackets
is any stretch of over half a second without a report of progress, which is how long Cancel could take.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

import causeboard as cb
from benchmarks.speed import with_outcome
from causeboard.api import with_stability
from causeboard.export.formats import FORMATS, export
from causeboard.export.layout import layout
from causeboard.methods import methods
from causeboard.tables.inspect import inspect
from causeboard.workbench.checks import checks
from causeboard.workbench.draws import theta_draws
from causeboard.workbench.effects import effect_curve
from causeboard.workbench.what_if import what_if

PATIENCE = 12
_MOST_SHEET_CELLS = 1_000_000


def timed(function):
    """`function` takes a progress callback."""
    moments, shares = [time.perf_counter()], [0]

    def report(share, _stage):
        moments.append(time.perf_counter())
        shares.append(share)
        return moments[-1] - moments[0] < PATIENCE

    try:
        function(report)
        taken = f"{time.perf_counter() - moments[0]:.2f}"
    except cb.Cancelled:
        taken = f"~{PATIENCE / max(shares[-1], 1e-3):.0f}"
    except cb.CauseboardError:
        return "refused"
    silence = np.diff([*moments, time.perf_counter()]).max()
    return taken + (f" ({silence:.1f})" if silence > 0.5 and len(moments) > 1 else "")


def python(frame, folder):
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
    yield "effect curve", lambda _: effect_curve(graph, "0", "y", {})
    yield "θ histograms", lambda _: theta_draws(graph, "y", {})
    yield "inspect", lambda _: inspect(frame)
    yield "layout", lambda _: layout(graph)
    for name in FORMATS:
        yield f"export {name}", lambda report, name=name: export(graph, name, {}, callback=report)
    yield "save", lambda _: graph.save(folder / "saved.causeboard")
    yield "load", lambda _: cb.load(folder / "saved.causeboard")
    for path in _written(frame.add_prefix("x"), folder):
        yield f"read {path.name.partition('.')[2]}", lambda _, path=path: cb.read_table(path)


def _written(frame, folder):
    writers = {
        "csv": partial(frame.to_csv, index=False),
        "csv.zip": partial(frame.to_csv, index=False, compression={"method": "zip", "compresslevel": 1}),
        "parquet": frame.to_parquet,
        "feather": frame.to_feather,
        "json": partial(frame.to_json, orient="records"),
        "dta": partial(frame.to_stata, write_index=False),
        "sav": partial(pyreadstat.write_sav, frame),
    }
    if frame.size <= _MOST_SHEET_CELLS:
        writers["xlsx"] = partial(frame.to_excel, index=False)
    for ending, write in writers.items():
        write(folder / f"table.{ending}")
        yield folder / f"table.{ending}"


def command_line(frame, folder):
    frame.add_prefix("x").to_csv(folder / "table.csv", index=False)
    commands = {
        "inspect": "inspect table.csv",
        "causes": "causes table.csv --target xy",
        "graph": "graph table.csv --out saved.causeboard",
        "show, as PNG": "show saved.causeboard --out graph.png",
        "check": "check saved.causeboard",
        "what-if": "what-if saved.causeboard --set x0 1 --target xy",
    }
    for name, arguments in commands.items():
        line = [sys.executable, "-m", "causeboard_app.cli", *arguments.split()]
        yield name, lambda _, line=line: subprocess.run(line, check=True, capture_output=True, cwd=folder)


def browser(frame, folder):
    """Each time includes the third of a second for which the page must be at rest."""
    from benchmarks.browser import Analyst, chromium, serving

    frame.add_prefix("x").to_csv(folder / "table.csv", index=False)
    with chromium() as chrome, serving() as server:
        analyst = Analyst(chrome, server.address).arrive()
        analyst.run()
        yield "upload", lambda _: analyst.upload(folder / "table.csv")
        yield "oss", lambda _: analyst.run()
        analyst.click_text("Whole graph (KIKO)")
        yield "kiko+", lambda _: analyst.run()
        yield "release α", lambda _: (analyst.slide(0.01), analyst.settle())
        for tab in ("θ distributions", "Checks", "What if", "Compare", "Data", "Export"):
            yield tab, lambda _, tab=tab: analyst.tab(tab)
        yield "download PNG", lambda _: analyst.download("export-png")
        yield "save", lambda _: analyst.download("export-archive")


INTERFACES = {"python": python, "command-line": command_line, "browser": browser}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--only", nargs="*", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--sizes", nargs="*", default=["1000x10", "2000x100", "200000x20"])
    options = parser.parse_args()
    for interface in options.only:
        times = {}
        # The first run in this process only loads the libraries.
        for size in ["200x6"] * (interface == "python") + options.sizes:
            with tempfile.TemporaryDirectory() as folder:
                frame = with_outcome(*map(int, size.split("x")), seed=2000)
                times[size] = {name: timed(run) for name, run in INTERFACES[interface](frame, Path(folder))}
        print(f"\n{interface}\n{pd.DataFrame(times)[options.sizes].to_string(na_rep='')}", flush=True)


if __name__ == "__main__":
    main()
