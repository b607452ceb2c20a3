"""Stability, checks and what-if against the truth: `python -m benchmarks.workbench FOLDER [PART …]`."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import causeboard as cb
from causeboard.simulation.equations import parse
from causeboard.simulation.random_models import RandomSettings, random_model
from causeboard.workbench.checks import checks
from causeboard.workbench.what_if import what_if

RESAMPLES = 30
RUNS = 100
ROWS = 1000
_CHAIN = "a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = 2*tanh(b - 1) + laplace(0, 0.4)\n"
_SHORTCUT = "a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = 2*tanh(b - 1) + 0.3*a + laplace(0, 0.4)\n"
_HIDDEN = "hidden h = uniform(-2, 2)\na = h + uniform(-0.5, 0.5)\nb = h^2 + uniform(-0.5, 0.5)\n"
CHECKED = {
    "right: random mixed graph, 10 columns": (None, cb.Knowledge()),
    "right: curved chain": (_CHAIN, cb.Knowledge()),
    "wrong: an edge required backwards": (_CHAIN, cb.Knowledge(required=[("c", "b")])),
    "wrong: tiers against an edge": (_CHAIN, cb.Knowledge(tiers=[["b"], ["a"]])),
    "wrong: a hidden common cause": (_HIDDEN, cb.Knowledge()),
    "wrong: a real edge forbidden": (_SHORTCUT, cb.Knowledge(forbidden=[("a", "c"), ("c", "a")])),
}


def stability(folder: Path) -> pd.DataFrame:
    """How many true edges reach a direction_stability of 0.9, and how many that do are true."""
    rows = []
    for path in sorted((folder / "practice").glob("mixed_*.npz")):
        problem = np.load(path)
        edges = cb.find_graph(pd.DataFrame(problem["X"]), resamples=RESAMPLES).edges()
        stable = edges[edges["direction_stability"] >= 0.9]
        right = problem["T"][stable["source"].astype(int), stable["target"].astype(int)].sum()
        rows.append((path.stem, problem["T"].sum(), len(stable), right))
    table = pd.DataFrame(rows, columns=["problem", "true", "stable", "stable and true"]).set_index("problem")
    table.loc["all"] = table.sum()
    right = table["stable and true"]
    return table.assign(reached=right / table["true"], precision=right / table["stable"])


def check_rates(_: Path) -> pd.DataFrame:
    """The share of runs in which each check warns, on the graph that KIKO+ finds."""
    rates = {}
    for case, (equations, knowledge) in CHECKED.items():
        warned = []
        for seed in range(RUNS):
            model = parse(equations) if equations else _mixed(seed)
            result = cb.find_graph(model.sample(ROWS, seed).frame, knowledge=knowledge)
            warned.append({check.title: check.status == "warn" for check in checks(result, {})})
        rates[case] = pd.DataFrame(warned).mean()
    return pd.DataFrame(rates).T


def what_if_coverage(_: Path) -> pd.DataFrame:
    """Set a random cause to its 80th percentile, and compare a descendant's change with the simulator's."""
    import networkx as nx

    rows = []
    for link in ("linear", "mixed"):
        for seed in range(2 * RUNS):
            model, random = _mixed(seed, link), np.random.default_rng(seed)
            frame, true = model.sample(ROWS, seed).frame, nx.DiGraph(model.truth.edges)
            column = str(random.choice(sorted({source for source, _ in true.edges})))
            target = str(random.choice(sorted(nx.descendants(true, column))))
            value = frame[column].quantile(0.8)
            after, before = (model.sample(50_000, 1, interventions=do).frame for do in ({column: value}, {}))
            effect = (after[target] - before[target]).mean()
            found = what_if(cb.find_graph(frame), column, value, target, {})
            covered = found.low <= effect <= found.high
            rows.append((link, covered, abs(found.effect - effect), found.high - found.low, abs(effect)))
    columns = ["links", "covered", "error", "interval width", "size of the true effect"]
    return pd.DataFrame(rows, columns=columns).groupby("links").mean()


def _mixed(seed: int, link: str = "mixed"):
    noise = "assorted" if link == "mixed" else "non-gaussian"
    return random_model(RandomSettings(columns=10, link=link, noise=noise), seed)


PARTS = {"stability": stability, "checks": check_rates, "what-if": what_if_coverage}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds practice/")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        print(PARTS[part](arguments.folder).round(3).to_string(), end="\n\n", flush=True)
