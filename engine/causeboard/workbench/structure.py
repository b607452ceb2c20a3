"""Who is next to whom in a result, as it is read."""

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
