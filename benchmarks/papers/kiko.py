"""Table 1 of the KIKO paper, and the same methods beyond the paper's four columns."""

import numpy as np
import pandas as pd

import causeboard as cb
from benchmarks.pairs import read_pairs
from causeboard.simulation.presets import PRESETS
from causeboard.simulation.random_models import RandomSettings, random_model
from causeboard.simulation.scores import score, score_edges

METHODS = ["kiko-rt", "kiko-tl", "skiko-rt", "skiko-tl", "anm-phsic", "anm-phsic-r", "kiko+"]
PAIR_ROWS = 3000
"""The authors' program keeps this many rows."""


def _both_prunings(simulation, method, seed, **settings):
    """One fit's scores under its published rule, and under the test at α = 0.05."""
    if method != "kiko+":
        settings["pruning"] = "published"
    graph = cb.find_graph(simulation.frame, method=method, seed=seed, **settings)
    links = graph.links()
    by_test = score_edges(links[links["p_adjusted"] <= 0.05], simulation.truth, graph.order)
    return graph, score(graph, simulation.truth), by_test


def diamond(options):
    """`triangle` is the paper's formula for SIM to the letter: it sees only edges that follow w, x, y, z."""
    model, rows = PRESETS["diamond"].model(), []
    longer = [("kiko-tl", {"epochs": 1500})] if "kiko-tl" in options.methods else []
    for method, settings in [*((method, {}) for method in options.methods), *longer]:
        runs = pd.DataFrame(
            _diamond_run(model.sample(500, seed), method, seed, settings) for seed in range(options.runs or 100)
        )
        rows.append({"method": f"{method} {settings or ''}", **runs.mean(), "sd of SIM": runs["SIM"].std()})
    return pd.DataFrame(rows)


def _diamond_run(simulation, method, seed, settings):
    graph, published, by_test = _both_prunings(simulation, method, seed, **settings)
    triangle = score_edges(graph.edges().query("source < target"), simulation.truth, graph.order)["sim"]
    return {"STAB": published["stab"], "SIM": published["sim"], "triangle": triangle, "SIM by test": by_test["sim"]}


def tuebingen(options):
    """Accuracy of the order, with the two columns swapped at random."""
    pairs, rows = read_pairs(options.data / "tuebingen"), []
    weights = [pair.weight for pair in pairs]
    for method in options.methods:
        right = np.array([[_is_right(pair, method, run) for pair in pairs] for run in range(options.runs or 5)])
        weighted = np.average(right, axis=1, weights=weights)
        rows.append((method, len(pairs), weighted.mean(), weighted.std(ddof=1), right.mean()))
    return pd.DataFrame(rows, columns=["method", "pairs", "weighted", "sd", "unweighted"])


def _is_right(pair, method, run):
    generator = np.random.default_rng([run, pair.number])
    rows = np.sort(generator.permutation(len(pair.cause))[:PAIR_ROWS])
    frame = pd.DataFrame({"cause": pair.cause[rows], "effect": pair.effect[rows]})
    frame = frame.iloc[:, generator.permutation(2)]
    preparation = cb.Preparation(include=tuple(frame))
    return cb.find_graph(frame, method=method, seed=run, preparation=preparation).order[0] == "cause"


def larger_graphs(options):
    """Not in the paper: random additive-noise models of 10 columns, 20 edges and 500 rows."""
    rows = []
    for method in options.methods:
        for seed in range(options.runs or 5):
            simulation = random_model(RandomSettings(link="gp-additive"), seed).sample(500, seed)
            graph, published, by_test = _both_prunings(simulation, method, seed)
            links = graph.links().query("p_adjusted <= 0.05 and direction == 'firm'")
            firm = set(zip(links["source"], links["target"], strict=True))
            backwards = [graph.order.index(a) > graph.order.index(b) for a, b in simulation.truth.edges]
            wrong = {(b, a) for a, b in simulation.truth.edges} & firm
            rows.append((method, np.mean(backwards), published["f1"], by_test["f1"], len(firm), len(wrong)))
    columns = ["method", "backwards", "F1, published", "F1, test", "firm", "firm and reversed"]
    return pd.DataFrame(rows, columns=columns).groupby("method", sort=False).mean().reset_index()
