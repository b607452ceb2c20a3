"""Results with evidence written by hand, so that a test of reading does not depend on any method."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from causeboard.methods import method_named
from causeboard.problem import Findings
from causeboard.question import Question
from causeboard.results.causes import CausesResult
from causeboard.results.graph import GraphResult
from causeboard.tables.prepare import prepare

AWKWARD = ["<b>x</b>", "$a$", "=1+1", 'a"b', "Größe", "温度", "unit price", "a;b,c", "R&amp;D", "</script>"]
_LINK = {
    "p_value": 1e-12,
    "strength": 0.3,
    "theta": 1.0,
    "ci_low": 0.9,
    "ci_high": 1.1,
    "reason": "fit",
    "curved": False,
    "required": False,
    "parent": True,
}
_NO_LINK = _LINK | {"p_value": 0.9, "strength": 0.0, "reason": "undecided", "parent": False}
OPEN = {"direction": "open", "reason": "undecided"}


def noise(names, rows=500):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, len(names))), columns=list(names))


def made_graph(order, edges, frame=None, **asked):
    """`edges` is a list of pairs, or a dict from each pair to the evidence that is not the default."""
    edges = edges if isinstance(edges, dict) else {edge: {} for edge in edges}
    rows = [
        {"source": a, "target": b}
        | ({"direction": "firm"} | _LINK | edges[a, b] if (a, b) in edges else _NO_LINK | OPEN)
        for a, b in combinations(order, 2)
    ]
    assert sum((row["source"], row["target"]) in edges for row in rows) == len(edges)
    question, table = _asked(noise(order) if frame is None else frame, method_named("graph", "kiko+"), asked)
    return GraphResult(question, table, Findings(pd.DataFrame(rows), tuple(order)))


def made_causes(outcome, candidates, frame=None, details=None, method="oss", **asked):
    """`candidates` is a dict from each column to the evidence that differs from a strong cause's."""
    defaults = _LINK | {"role": "cause", "via": "", "largest_effect": 0.05}
    rows = [{"variable": name} | defaults | evidence for name, evidence in candidates.items()]
    frame = noise([outcome, *candidates]) if frame is None else frame
    question, table = _asked(frame, method_named("causes", method), asked | {"outcome": outcome})
    return CausesResult(question, table, Findings(pd.DataFrame(rows), details=details or {}))


def awkward_graph():
    """Names that are markup, formulas and separators, in a chain whose every third edge is open."""
    edges = {pair: OPEN if index % 3 == 2 else {} for index, pair in enumerate(pairwise(AWKWARD))}
    edges[AWKWARD[0], AWKWARD[1]] = {"theta": np.nan, "ci_low": np.nan, "ci_high": np.nan}
    return made_graph([*AWKWARD, "alone"], edges | {(AWKWARD[0], AWKWARD[5]): {"p_value": 1e-4}})


def true_graph(model, rows, seed, open_edges=()):
    """A simulated model's data under its own graph."""
    order = [name for name in model.order if name in model.names]
    edges = {edge: OPEN if edge in open_edges else {} for edge in model.truth.edges}
    return made_graph(order, edges, model.sample(rows, seed).frame)


def _asked(frame, method, asked):
    question = Question(frame, method, method.settings(), **asked)
    return question, prepare(frame, question.preparation, outcome=question.outcome, group=question.group)
