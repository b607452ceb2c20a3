"""Who is next to whom in a result, as it is read."""

from collections.abc import Iterable

import pandas as pd

from causeboard.knowledge import Edge
from causeboard.results.result import Reading, Result


def neighbours(result: Result, node: str, reading: Reading) -> dict[str, list[str]]:
    """A column's direct "causes" and "effects", and the columns linked to it by "open" edges."""
    result.data.index(node)
    edges = result.edges(**reading).sort_values("strength", ascending=False)
    is_open, into, out_of = edges["direction"] == "open", edges["target"] == node, edges["source"] == node
    return {
        "causes": list(edges["source"][into & ~is_open]),
        "effects": list(edges["target"][out_of & ~is_open]),
        "open": [*edges["source"][into & is_open], *edges["target"][out_of & is_open]],
    }


def parents_by_node(result: Result, reading: Reading) -> dict[str, list[str]]:
    """The sources of the edges into each column, with open edges taken as they are written."""
    parents: dict[str, list[str]] = {name: [] for name in result.findings.order or result.data.names}
    edges = result.edges(**reading)
    for source, target in zip(edges["source"], edges["target"], strict=True):
        parents[target].append(source)
    return parents


def held_fixed(result: Result, target: str, reading: Reading) -> list[str]:
    """The columns that the tests of links into `target` were conditioned on, whatever α shows."""
    evidence = result.findings.evidence
    if result.question.outcome is None:
        return list(evidence["source"][evidence["parent"] & (evidence["target"] == target)])
    if target == result.question.outcome:
        return list(evidence["variable"][evidence["parent"]])
    return parents_by_node(result, reading)[target]


def slope_edges(result: Result, names: Iterable[str], node: str) -> list[Edge]:
    """The edge that each name's θ belongs to. It ends at `node`, except for an outcome's effect or co-parent."""
    ends = result.remembered("slope edges", lambda: _by_candidate(result)) if node == result.question.outcome else {}
    return [ends.get(name, (name, node)) for name in names]


def row_edges(result: Result, table: pd.DataFrame) -> list[Edge]:
    """Likewise for each row of `table()` or `edges()`."""
    if "variable" in table:
        return slope_edges(result, table["variable"], str(result.question.outcome))
    return list(zip(table["source"], table["target"], strict=True))


def _by_candidate(result: Result) -> dict[str, Edge]:
    links = result.links()
    candidates = result.findings.evidence["variable"].to_numpy()[links.index]
    return dict(zip(candidates, row_edges(result, links), strict=True))
