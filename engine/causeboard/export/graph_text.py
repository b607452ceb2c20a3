"""The graph for other tools: GML, DOT and DAGitty. Each keeps open edges open."""

import re

from causeboard.export import style
from causeboard.export.layout import Positions
from causeboard.export.node_link import node_link
from causeboard.results.result import Reading, Result


def gml(result: Result, reading: Reading, positions: Positions | None = None) -> str:
    """GML cannot mix directed and undirected edges, so an open edge says so in `direction`."""
    import networkx as nx

    data = node_link(result, reading, positions)
    graph = nx.DiGraph(method=result.method, **result.reading(**reading))
    for node in data["nodes"]:
        graph.add_node(node["id"], **({"graphics": {"x": node["x"], "y": node["y"]}} if "x" in node else {}))
    for edge in data["edges"]:
        known = {name: value for name, value in edge.items() if value is not None}
        if edge["direction"] == "open":
            known["graphics"] = {"style": "dashed", "targetArrow": "none"}
        graph.add_edge(known.pop("source"), known.pop("target"), **known)
    return "\n".join(nx.generate_gml(graph)) + "\n"


def dot(result: Result, reading: Reading, positions: Positions | None = None) -> str:
    data = node_link(result, reading, positions)
    # DoWhy rejects a graph that has a name.
    lines = ["digraph {", f"  label={_quoted(result.caption(**reading))};"]
    for node in data["nodes"]:
        attributes = ["shape=box"]
        if "&" in node["id"]:
            # Graphviz reads HTML entities even in a plain label.
            attributes.append(f"label={_quoted(node['id'].replace('&', '&amp;'))}")
        if "x" in node:
            attributes.append(f'pos="{node["x"]:.1f},{-node["y"]:.1f}"')
        lines.append(f"  {_quoted(node['id'])} [{', '.join(attributes)}];")
    for edge in data["edges"]:
        attributes = [f"direction={edge['direction']}", f"penwidth={style.edge_width(edge['strength'] or 0)}"]
        attributes += [f'{name}="{edge[name]}"' for name in ("theta", "p_adjusted") if edge[name] is not None]
        attributes += ["dir=none", "style=dashed"] if edge["direction"] == "open" else []
        lines.append(f"  {_quoted(edge['source'])} -> {_quoted(edge['target'])} [{', '.join(attributes)}];")
    return "\n".join([*lines, "}", ""])


def dagitty(result: Result, reading: Reading, positions: Positions | None = None) -> str:
    data = node_link(result, reading, positions)
    lines = ["dag {"]
    for node in data["nodes"]:
        attributes = ["outcome"] if node["id"] == result.question.outcome else []
        attributes += [f'pos="{node["x"] / 100:.3f},{node["y"] / 100:.3f}"'] if "x" in node else []
        lines.append(_dagitty_name(node["id"]) + (f" [{','.join(attributes)}]" if attributes else ""))
    for edge in data["edges"]:
        arrow = "->" if edge["direction"] == "firm" else "--"
        lines.append(f"{_dagitty_name(edge['source'])} {arrow} {_dagitty_name(edge['target'])}")
    return "\n".join([*lines, "}", ""])


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _dagitty_name(name: str) -> str:
    return name if re.fullmatch(r"[0-9a-zA-Z_.]+", name) else _quoted(name)
