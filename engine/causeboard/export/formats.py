"""Every export, by name. Each shows the result as it is read."""

import json
from dataclasses import dataclass
from os import PathLike

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.export import archive, graph_text, tetrad
from causeboard.export.drawing import drawing
from causeboard.export.files import as_path, replacing
from causeboard.export.layout import Positions
from causeboard.export.node_link import node_link
from causeboard.export.script import script
from causeboard.export.spreadsheet import csv_bytes
from causeboard.progress import ProgressCallback
from causeboard.results.result import Reading, Result
from causeboard.simulation.truth import Truth


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    mime: str
    help: str


FORMATS = {
    "png": Format("PNG", ".png", "image/png", "The graph as a picture, at 300 dots an inch."),
    "svg": Format("SVG", ".svg", "image/svg+xml", "The graph as a drawing that you can edit."),
    "pdf": Format("PDF", ".pdf", "application/pdf", "The graph for a paper, with its fonts embedded."),
    "html": Format("HTML report", ".html", "text/html", "Everything in one file that works offline."),
    "csv": Format("CSV", ".csv", "text/csv", "The table of evidence, for a spreadsheet."),
    "json": Format("JSON", ".json", "application/json", "Node-link data, for networkx or D3."),
    "gml": Format("GML", ".gml", "text/plain", "For DoWhy, Cytoscape or Gephi."),
    "dot": Format("DOT", ".dot", "text/vnd.graphviz", "For Graphviz."),
    "dagitty": Format("DAGitty", ".dagitty", "text/plain", "Model code for DAGitty or ggdag."),
    "tetrad": Format("Tetrad", ".txt", "text/plain", "A graph file for Tetrad or causal-learn."),
    "python": Format("Python", ".py", "text/x-python", "A script that gives this result again."),
}
_PICTURES = ("png", "svg", "pdf")
_GRAPH_TEXTS = {"gml": graph_text.gml, "dot": graph_text.dot, "dagitty": graph_text.dagitty}


def export(
    result: Result,
    format: str,
    reading: Reading,
    positions: Positions | None = None,
    truth: Truth | None = None,
    callback: ProgressCallback | None = None,
) -> bytes:
    """`positions` places the nodes, in every format that can. `truth` marks the edges of pictures."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format in _PICTURES:
        from causeboard.export.figure import figure, image

        return image(figure(drawing(result, reading, positions, truth)), format)
    if format == "html":
        from causeboard.export.report import report

        return report(result, reading, positions, truth, callback).encode()
    if format == "csv":
        return csv_bytes(result.listing(**reading))
    if format == "json":
        return json.dumps(node_link(result, reading, positions), indent=1, allow_nan=False).encode()
    if format in _GRAPH_TEXTS:
        return _GRAPH_TEXTS[format](result, reading, positions).encode()
    return (script if format == "python" else tetrad.graph_text)(result, reading).encode()


def format_of(path: str | PathLike[str]) -> str:
    """The key of `FORMATS` that a file's name asks for."""
    by_suffix = {each.suffix: key for key, each in FORMATS.items()}
    suffix = as_path(path).suffix.lower()
    if suffix not in by_suffix:
        endings = listed([*by_suffix, archive.SUFFIX], 20)
        raise CauseboardError(f"The name '{path}' does not say which format to write. The endings are {endings}.")
    return by_suffix[suffix]


def write(
    result: Result,
    path: str | PathLike[str],
    reading: Reading,
    positions: Positions | None = None,
    truth: Truth | None = None,
) -> None:
    """Export or save, as the file's name asks. An older file is replaced whole or not at all."""
    if as_path(path).suffix.lower() == archive.SUFFIX:
        archive.save(result, path)
        return
    content = export(result, format_of(path), reading, positions, truth)
    with replacing(path) as file:
        file.write(content)


def caveats(result: Result, format: str) -> list[str]:
    """Sentences on the names that a format cannot show as they were typed."""
    names = result.data.names
    if format in _PICTURES:
        from causeboard.export.fonts import fonts_for

        return list(filter(None, [fonts_for(names)[1]]))
    if format == "tetrad":
        changes = [f"'{old}' is written {new}" for old, new in tetrad.tetrad_names(names).items() if old != new]
        return [f"Tetrad cannot hold every name as it is: {'; '.join(changes)}."] if changes else []
    if format in ("dot", "dagitty") and (slashed := [name for name in names if "\\" in name]):
        return [f"Each backslash is doubled in {listed(slashed)}."]
    return []
