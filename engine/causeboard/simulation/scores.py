"""A result against the truth. An open edge counts in the direction of the result's order."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from math import comb, nan
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from causeboard.knowledge import Edge
from causeboard.simulation.truth import Truth

if TYPE_CHECKING:
    from causeboard.results.result import Reading, Result

SCORES = {
    "precision": ("Precision", "The share of the edges found that are true and the right way round."),
    "recall": ("Recall", "The share of the true edges that were found the right way round."),
    "f1": ("F1", "The harmonic mean of precision and recall. 1 is best."),
    "shd": ("SHD", "How many pairs of columns have a missing, extra or reversed edge. 0 is best."),
    "sid": ("SID", "How many cause-and-effect questions the graph would answer wrongly. 0 is best."),
    "stab": ("STAB", "1 if the order puts every true cause before its effect, otherwise 0."),
    "sim": ("SIM", "The share of all pairs of columns that are right, with or without an edge."),
}
"""The label and a line of help for each key of a score."""


def score(result: "Result", truth: Truth, **reading: "Unpack[Reading]") -> dict[str, float]:
    """Every score of `SCORES` for a graph; for one outcome, the first four, of its causes alone."""
    found, true = _compared(result, truth, reading)
    if result.question.outcome is not None:
        return _counts(found, true)
    return score_edges(found, truth, result.findings.order)


def score_edges(edges: pd.DataFrame | Iterable[Edge], truth: Truth, order: Sequence[str]) -> dict[str, float]:
    """The scores of any list of edges. SID is NaN where either graph has a cycle."""
    found = _pairs(edges)
    names = list(dict.fromkeys([*truth.names, *order, *(name for edge in found for name in edge)]))
    position = {name: index for index, name in enumerate(order)}
    counts = _counts(found, truth.edges)
    return counts | {
        "sid": _sid(found, truth.edges, names),
        "stab": float(all(position.get(a, nan) < position.get(b, nan) for a, b in truth.edges)),
        "sim": 1 - counts["shd"] / max(comb(len(names), 2), 1),
    }


def verdicts(edges: pd.DataFrame | Iterable[Edge], truth: Truth) -> pd.DataFrame:
    """`source`, `target` and `verdict`: each edge as correct, reversed or extra, then the true ones missed.

    For the result of one outcome, pass `relevant(truth, result)`.
    """
    found, true = _pairs(edges), set(truth.edges)
    rows = [(*edge, "correct" if edge in true else "reversed" if edge[::-1] in true else "extra") for edge in found]
    seen = {*found, *(edge[::-1] for edge in found if edge not in true)}
    rows += [(*edge, "missed") for edge in truth.edges if edge not in seen]
    return pd.DataFrame(rows, columns=["source", "target", "verdict"])


def relevant(truth: Truth, result: "Result") -> Truth:
    """The part of the truth that `result` sets out to find: for one outcome, its Markov blanket."""
    outcome = result.question.outcome
    if outcome is None:
        return truth
    targets = {outcome, *(target for source, target in truth.edges if source == outcome)}
    edges = tuple(edge for edge in truth.edges if edge[1] in targets)
    return Truth(truth.names, edges, {edge: truth.theta[edge] for edge in edges if edge in truth.theta})


def _compared(result: "Result", truth: Truth, reading: "Reading") -> tuple[list[Edge], Sequence[Edge]]:
    edges, outcome = result.edges(**reading), result.question.outcome
    if outcome is None:
        return _pairs(edges), truth.edges
    return _pairs(edges[edges["role"] == "cause"]), [(cause, outcome) for cause in truth.parents(outcome)]


def _pairs(edges: pd.DataFrame | Iterable[Edge]) -> list[Edge]:
    pairs = zip(edges["source"], edges["target"], strict=True) if isinstance(edges, pd.DataFrame) else edges
    return list(dict.fromkeys((source, target) for source, target in pairs))


def _counts(found: Sequence[Edge], true: Sequence[Edge]) -> dict[str, float]:
    """Finding nothing has precision 1 only when there is nothing to find."""
    hits = len(set(found) & set(true))
    return {
        "precision": hits / len(found) if found else float(not true),
        "recall": hits / len(true) if true else 1.0,
        "f1": 2 * hits / (len(found) + len(true)) if found or true else 1.0,
        "shd": len({frozenset(edge) for edge in set(found) ^ set(true)}),
    }


def _sid(found: Sequence[Edge], true: Sequence[Edge], names: Sequence[str]) -> float:
    import gadjid

    if len(names) < 2 or _has_cycle(found) or _has_cycle(true):
        return nan
    position = {name: index for index, name in enumerate(names)}
    matrices = np.zeros((2, len(names), len(names)), np.int8)
    for matrix, edges in zip(matrices, (true, found), strict=True):
        for source, target in edges:
            matrix[position[source], position[target]] = 1
    return gadjid.sid(*matrices, edge_direction="from row to column")[1]


def _has_cycle(edges: Iterable[Edge]) -> bool:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for source, target in edges:
        sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError:
        return True
    return False
