"""A drawing as vis-network data, for the dashboard and the HTML report."""

from functools import cache
from importlib.resources import files
from typing import Any

from causeboard.export import style
from causeboard.export.drawing import Drawing, Line

_ABOVE_ANY_ALPHA = 2.0
"""Stands for infinity, which JSON lacks."""


@cache
def library() -> str:
    """The vis-network that pyvis bundles, without the comment that makes a browser fetch a source map."""
    text = (files("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js").read_text(encoding="utf-8")
    return text.partition("//# sourceMappingURL")[0]


def network(drawing: Drawing, dark: bool = False) -> dict[str, Any]:
    """Nodes, edges, options, legend and caption. An edge shows while `shownFrom <= α < shownBelow`."""
    from pyvis.network import Network

    colours = style.palette(dark)
    graph = Network(directed=True)
    number = {node.name: index for index, node in enumerate(drawing.nodes)}
    for node in drawing.nodes:
        fill = colours["outcome" if node.is_outcome else "node"]
        selected = {"background": fill, "border": colours["blue"]}
        border = colours["blue" if node.is_outcome else "border"]
        graph.add_node(
            number[node.name],
            label=style.label(node.name),
            shape="box",
            color={"background": fill, "border": border, "highlight": selected, "hover": selected},
            borderWidth=2.5 if node.is_outcome else 1,
            name=node.name,
            title=node.name,
            x=node.x,
            y=node.y,
        )
    for index, line in enumerate(drawing.lines):
        graph.add_edge(number[line.source], number[line.target], id=index, **_edge(line, drawing, colours))
    for edge, line in zip(graph.edges, drawing.lines, strict=True):
        edge.update(source=line.source, target=line.target)
    return {
        "nodes": graph.nodes,
        "edges": graph.edges,
        "options": _options(colours),
        "legend": [_legend_entry(line, colours) for line in drawing.legend],
        "caption": drawing.caption,
    }


def _edge(line: Line, drawing: Drawing, colours: dict[str, str]) -> dict[str, Any]:
    kind = style.KINDS[line.kind]
    colour = colours[kind.colour]
    way = "curvedCW" if line.bend > 0 else "curvedCCW"
    return {
        "kind": line.kind,
        "width": line.width,
        # The library rounds the ends of each dash, which narrows the gaps by the line's width.
        "dashes": [line.dashes[0], line.dashes[1] + line.width] if line.dashes else False,
        "arrows": {"to": {"enabled": not line.is_open, "scaleFactor": 0.6}},
        "smooth": {"enabled": line.bend != 0, "type": way, "roundness": abs(line.bend)},
        "color": {"color": colour, "highlight": colour, "hover": colour},
        "label": kind.mark,
        "title": line.tooltip,
        "hidden": not line.is_shown(drawing.alpha),
        "shownFrom": min(line.shown_from, _ABOVE_ANY_ALPHA),
        "shownBelow": min(line.shown_below, _ABOVE_ANY_ALPHA),
    }


def _legend_entry(line: Line, colours: dict[str, str]) -> dict[str, Any]:
    kind = style.KINDS[line.kind]
    return {
        "kind": line.kind,
        "text": kind.legend,
        "color": colours[kind.colour],
        "dashes": list(line.dashes) if line.dashes else False,
        "arrow": not line.is_open,
        "mark": kind.mark,
    }


def _options(colours: dict[str, str]) -> dict[str, Any]:
    font = {"size": style.FONT_SIZE, "color": colours["text"], "face": "sans-serif"}
    return {
        "physics": False,
        "layout": {"improvedLayout": False},
        "interaction": {"hover": True, "tooltipDelay": 200, "selectConnectedEdges": False},
        "nodes": {"font": font, "margin": 8},
        "edges": {
            "font": font | {"size": 12, "strokeWidth": 5, "strokeColor": colours["background"]},
            "arrowStrikethrough": False,
        },
    }
