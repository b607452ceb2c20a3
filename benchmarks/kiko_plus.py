"""How accurate KIKO+ is under its default settings.

python -m benchmarks.kiko_plus DATA_FOLDER [--peers PYTHON] [--only PART ...]
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import causeboard as cb
from benchmarks.models import KINDS, simulate
from benchmarks.pairs import read_pairs, simulate_pairs
from benchmarks.peers import PEERS, run_peer
from causeboard.parallel import run_each
from causeboard.progress import Progress

FAMILIES = ("gp", "gp-additive", "mlp", "linear-nongauss", "mixed")
FIRST_SEED = 1000
"""The method was designed on seeds below this."""


def found_by_kiko_plus(frame):
    """All edges and firm edges as matrices in the frame's column order, and the seconds taken."""
    shuffled = frame[np.random.default_rng(0).permutation(frame.columns)]
    start = time.perf_counter()
    edges = cb.find_graph(shuffled).edges()
    seconds = time.perf_counter() - start
    graph, firm = np.zeros((2, frame.shape[1], frame.shape[1]), dtype=bool)
    places = tuple(frame.columns.get_indexer(edges[end]) for end in ("source", "target"))
    graph[places], firm[places] = True, edges["direction"] == "firm"
    return graph, firm, seconds


def scores(graph, linked, truth):
    """An undirected edge counts as found but earns no credit for its direction."""
    true_links, right = (linked & truth).sum(), (graph & truth).sum()
    false_links = linked.sum() // 2 - true_links
    f1 = 2 * right / (linked.sum() // 2 + truth.sum())
    return {"SHD": truth.sum() - right + false_links, "F1": f1, "true links": true_links, "false links": false_links}


def measure(problem):
    frame, truth = problem
    graph, firm, seconds = found_by_kiko_plus(frame)
    firmness = {"firm": firm.sum(), "firm and true": (firm & truth).sum(), "firm backwards": (firm & truth.T).sum()}
    return scores(graph, graph | graph.T, truth) | firmness | {"seconds": seconds}


def compared(problems, peers):
    """Mean scores for each name in `problems`, ours first."""
    rows = {}
    for name, some in problems.items():
        rows[name, "kiko+"] = pd.DataFrame(map(measure, some)).mean()
        for tool in PEERS if peers else ():
            runs = [(run_peer(peers, tool, (frame - frame.mean()) / frame.std()), truth) for frame, truth in some]
            rows[name, tool] = pd.DataFrame(scores(*run[:2], truth) | {"seconds": run[2]} for run, truth in runs).mean()
    return pd.DataFrame(rows).T[list(next(iter(rows.values())).index)]


def practice(folder, peers, columns):
    def load(path):
        with np.load(path) as problem:
            return pd.DataFrame(problem["X"]).rename(columns=str), problem["T"].astype(bool)

    files = {family: sorted(folder.glob(f"practice/{family}_d{columns}_s*.npz")) for family in FAMILIES}
    table = compared({family: list(map(load, paths)) for family, paths in files.items()}, peers)
    return pd.concat([table, pd.concat({"mean": table.groupby(level=1, sort=False).mean()})])


def real(folder, peers):
    def load(name):
        frame, edges = (cb.read_table(folder / name / file) for file in ("data.csv", "truth.csv"))
        truth = np.zeros((frame.shape[1],) * 2, dtype=bool)
        truth[frame.columns.get_indexer(edges["cause"]), frame.columns.get_indexer(edges["effect"])] = True
        return [(frame, truth)]

    return compared({name: load(name) for name in ("sachs", "light_tunnel")}, peers)


def orient(pair):
    columns = [("cause", pair.cause), ("effect", pair.effect)]
    frame = pd.DataFrame(dict(columns[:: np.random.default_rng(pair.number).choice([-1, 1])]))
    result = cb.find_graph(frame)
    return result.order[0] == "cause", (result.edges()["direction"] == "firm").any(), pair.weight


def pairs(folder, _):
    tuebingen = read_pairs(folder / "tuebingen")
    sets = {
        "Tübingen": tuebingen,
        "Tübingen, odd (used in design)": [pair for pair in tuebingen if pair.number % 2],
        "Tübingen, even (held out)": [pair for pair in tuebingen if not pair.number % 2],
        "SIM": read_pairs(folder / "sim_pairs"),
        **{kind: simulate_pairs(kind, 200, seed=FIRST_SEED) for kind in ("confounded", "low-noise", "near-gaussian")},
    }
    rows = {}
    for name, some in sets.items():
        right, firm, weights = np.array(list(map(orient, some))).T
        rows[name] = {
            "right": np.average(right, weights=weights),
            "firm": np.average(firm, weights=weights),
            "firm backwards": np.average(1 - right, weights=weights * firm),
        }
    return pd.DataFrame(rows).T


def _simulated(seed, kind):
    return measure(simulate(kind, seed))


def _with_hidden_columns(seed, kind):
    """Firm arrows, and those that start at a non-ancestor, when 4 of 20 columns are left out."""
    frame, truth = simulate(kind, seed)
    ancestors = np.linalg.matrix_power(truth + np.eye(len(truth)), len(truth))[4:, 4:] > 0
    _, firm, _ = found_by_kiko_plus(frame.iloc[:, 4:])
    return firm.sum(), (firm & ~ancestors).sum()


def simulations(*_):
    rows, seeds = {}, range(FIRST_SEED, FIRST_SEED + 15)
    for kind in KINDS:
        runs = pd.DataFrame(run_each(partial(_simulated, kind=kind), seeds, Progress())).mean()
        firm, wrong = np.sum(run_each(partial(_with_hidden_columns, kind=kind), seeds, Progress()), axis=0)
        rows[kind] = {
            "SHD": runs["SHD"],
            "true links that are firm": runs["firm and true"] / runs["true links"],
            "firm backwards": runs["firm backwards"] / runs["firm"],
            "hidden: firm from a non-ancestor": wrong / firm,
        }
    return pd.DataFrame(rows).T


def _independent(seed, rows):
    rng = np.random.default_rng(seed)
    draws = [rng.exponential, rng.lognormal, partial(rng.chisquare, 1), partial(rng.poisson, 0.7)]
    frame = pd.DataFrame({f"x{index}": draws[index % 4](size=rows) for index in range(20)})
    return cb.find_graph(frame).links()["p_value"].to_numpy()


def _unlinked_pairs(seed):
    frame, truth = simulate("mixed", seed)
    links = cb.find_graph(frame).links()
    return links["p_value"].to_numpy()[~(truth | truth.T)[links["source"].astype(int), links["target"].astype(int)]]


def calibration(*_):
    """P-values of pairs with no edge, after the order and parents were chosen on the same data."""
    cases = {
        "20 independent skewed columns, 1,000 rows": (partial(_independent, rows=1000), 400),
        "20 independent skewed columns, 100 rows": (partial(_independent, rows=100), 400),
        "unlinked pairs in mixed graphs": (_unlinked_pairs, 200),
    }
    rows = {}
    for name, (function, runs) in cases.items():
        found = run_each(function, range(FIRST_SEED, FIRST_SEED + runs), Progress())
        rows[name] = {f"p < {level}": np.mean(np.concatenate(found) < level) for level in (0.05, 0.01, 0.001)}
        rows[name]["runs with a false edge"] = np.mean([each.min() * len(each) < 0.05 for each in found])
    return pd.DataFrame(rows).T


PARTS = {
    "practice-20": partial(practice, columns=20),
    "practice-50": lambda folder, _: practice(folder, None, 50),
    "real": real,
    "pairs": pairs,
    "simulations": simulations,
    "calibration": calibration,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for part in options.only:
        table = PARTS[part](options.data, options.peers)
        print(f"\n{part}\n{table.to_string(float_format='{:.4g}'.format, na_rep='')}", flush=True)


if __name__ == "__main__":
    main()
