"""A drawing as a matplotlib figure, and figures as PNG, SVG or PDF."""

import base64
import html
import io
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text

from causeboard.export import style
from causeboard.export.drawing import Drawing, Line, Node, drawing
from causeboard.export.fonts import DEFAULT, fonts_for
from causeboard.export.routing import Floats, curve
from causeboard.results.result import Result

_PIXELS_PER_INCH = 96
_MARGIN = 16
_NARROWEST = 440
_LONGEST_SIDE = 9600
"""A larger drawing is scaled down to this, well within the 200 inches that a PDF page may have."""
_DPI, _MOST_PIXELS = 300, 16e6
_SMALL = 12
_SAMPLE = 46
"""The length of a line in the legend."""
_COLOURS = style.palette()
# Text that stays text can be searched and edited.
_SAVING = {"svg.fonttype": "none", "svg.hashsalt": "causeboard"}
_NO_DATE = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_RC_PARAMS = threading.Lock()


class NotebookFigure(Figure):
    """Shows in a notebook although pyplot, with its global state, never hears of it."""

    def _repr_png_(self) -> bytes:
        return image(self, "png", dpi=_PIXELS_PER_INCH)


def figure(drawn: Drawing) -> Figure:
    """The graph above its legend and caption, with 10.5 pt names at its natural size."""
    families, lacking = fonts_for(node.name for node in drawn.nodes)
    nodes = {node.name: node for node in drawn.nodes}
    lines = [line for line in drawn.lines if line.is_shown(drawn.alpha)]
    strokes = [(line, _between_boxes(nodes[line.source], nodes[line.target], line.bend)) for line in lines]
    corners = np.vstack([*map(_corners, drawn.nodes), *(points for _, points in strokes)])
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    width = max(right - left, _NARROWEST)
    left = (left + right - width) / 2
    samples = _legend_samples(drawn.legend, left, bottom + 36, width)
    caption = textwrap.fill(f"{drawn.caption} {lacking}".strip(), int(width / (0.56 * _SMALL)))
    caption_top = samples[-1][1][0, 1] + 18
    height = caption_top + (caption.count("\n") + 1) * style.LINE_HEIGHT - top

    canvas = _Canvas(left - _MARGIN, top - _MARGIN, width + 2 * _MARGIN, height + 2 * _MARGIN, families)
    canvas.strokes([*strokes, *samples])
    for node in drawn.nodes:
        canvas.node(node)
    for line, points in samples:
        canvas.text(points[-1] + (8, 0), style.KINDS[line.kind].legend, _SMALL, ha="left")
    canvas.text(np.array([left, caption_top]), caption, _SMALL, ha="left", va="top")
    return canvas.figure


def image(made: Figure, kind: str, dpi: float = _DPI) -> bytes:
    """`kind` is "png", "svg" or "pdf". The same figure always gives the same bytes."""
    dpi = min(dpi, (_MOST_PIXELS / np.prod(made.get_size_inches())) ** 0.5)
    # Journals ask for Type 42 fonts, but matplotlib mislabels an OpenType font (most CJK ones) as one.
    families = {family for text in made.findobj(Text) for family in text.get_fontfamily()}
    settings: Any = _SAVING | {"pdf.fonttype": 42 if families <= {DEFAULT, "sans-serif"} else 3}
    file = io.BytesIO()
    with _RC_PARAMS, matplotlib.rc_context(settings), warnings.catch_warnings():
        # The caption already says so, once.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        made.savefig(file, format=kind, dpi=dpi, metadata=_NO_DATE[kind])
    return file.getvalue()


def data_url(made: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(image(made, "svg")).decode()


def notebook_html(result: Result) -> str:
    """The summary above the graph. MathJax skips these classes, so `$a$` stays a name."""
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(result.summary())}</p>'
        f'<img alt="The graph" style="max-width: 100%" src="{data_url(figure(drawing(result, {})))}"></div>'
    )


class _Canvas:
    """Axes in the layout's own pixels."""

    def __init__(self, left: float, top: float, width: float, height: float, families: list[str]) -> None:
        scale = min(1.0, _LONGEST_SIDE / max(width, height)) / _PIXELS_PER_INCH
        self.figure = NotebookFigure((width * scale, height * scale), facecolor=_COLOURS["background"])
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1), xlim=(left, left + width), ylim=(top + height, top))
        self.axes.set_axis_off()
        self.points_per_pixel = 72 * scale
        self.families = [*families, "sans-serif"]

    def text(self, at: Floats, words: str, size: float, **options: Any) -> None:
        centred: dict[str, Any] = {"ha": "center", "va": "center_baseline", "color": _COLOURS["text"], "zorder": 4}
        plain: dict[str, Any] = {"parse_math": False, "usetex": False, "family": self.families}
        self.axes.text(at[0], at[1], words, size=size * self.points_per_pixel, **(centred | plain | options))

    def node(self, node: Node) -> None:
        low, high = _corners(node)
        box = FancyBboxPatch(
            (low[0], low[1]),
            high[0] - low[0],
            high[1] - low[1],
            boxstyle="round,pad=0,rounding_size=6",
            facecolor=_COLOURS["outcome" if node.is_outcome else "node"],
            edgecolor=_COLOURS["blue" if node.is_outcome else "border"],
            linewidth=(2.5 if node.is_outcome else 1) * self.points_per_pixel,
            zorder=3,
        )
        self.axes.add_artist(box)
        label = style.label(node.name)
        self.text((low + high) / 2, label, style.FONT_SIZE, va="center" if "\n" in label else "center_baseline")

    def strokes(self, strokes: list[tuple[Line, Floats]]) -> None:
        shafts, heads = zip(*(_shaft_and_head(*stroke) for stroke in strokes), strict=True)
        lines = [line for line, _ in strokes]
        colours = [_COLOURS[style.KINDS[line.kind].colour] for line in lines]
        # matplotlib measures dashes in line widths.
        dashes = [(0, np.divide(line.dashes, line.width).tolist()) if line.dashes else "solid" for line in lines]
        widths = [line.width * self.points_per_pixel for line in lines]
        self.axes.add_collection(LineCollection(shafts, colors=colours, linewidths=widths, linestyles=dashes))
        self.axes.add_collection(PolyCollection(heads, facecolors=colours, linewidths=0, zorder=2))
        for line, shaft, colour in zip(lines, shafts, colours, strict=True):
            if mark := style.KINDS[line.kind].mark:
                disc = {"boxstyle": "circle,pad=0.18", "fc": _COLOURS["background"], "ec": colour, "lw": 0.7}
                self.text(shaft[len(shaft) // 2], mark, 10, weight="bold", bbox=disc, family=self.families[0])


def _corners(node: Node) -> Floats:
    return np.array([node.x, node.y]) + np.outer((-0.5, 0.5), style.box(node.name))


def _between_boxes(source: Node, target: Node, bend: float) -> Floats:
    """The part of an edge's curve that lies outside its two nodes."""
    ends = np.array([(source.x, source.y), (target.x, target.y)])
    shares = np.linspace(0, 1, 1000)
    points = curve(ends[0], ends[1], bend, shares)
    outside = [
        (abs(points - centre) > np.divide(style.box(node.name), 2) + 1).any(axis=1)
        for node, centre in zip((source, target), ends, strict=True)
    ]
    visible = shares[outside[0] & outside[1]]
    first, last = (visible[0], visible[-1]) if len(visible) else (0.0, 1.0)
    return curve(ends[0], ends[1], bend, np.linspace(first, last, 33))


def _shaft_and_head(line: Line, points: Floats) -> tuple[Floats, Floats]:
    """The shaft stops inside the head, so that a wide edge keeps a sharp tip. An open edge has no head."""
    tip, length = points[-1], 8 + 1.6 * line.width
    if line.is_open:
        return points, np.array([tip] * 3)
    shaft = points[np.hypot(*(points - tip).T) > length]
    back = (shaft[-1] if len(shaft) else points[0]) - tip
    back *= length / max(np.hypot(*back), 1e-9)
    side = 0.42 * np.array([back[1], -back[0]])
    return np.vstack([shaft, tip + 0.9 * back]), np.array([tip, tip + back + side, tip + back - side])


def _legend_samples(legend: tuple[Line, ...], left: float, top: float, width: float) -> list[tuple[Line, Floats]]:
    """A short line for each entry, flowing from left to right like words."""
    samples, x, y = [], 0.0, top
    for line in legend:
        needed = _SAMPLE + 8 + style.text_width(style.KINDS[line.kind].legend) * _SMALL / style.FONT_SIZE
        if x + needed > width:
            x, y = 0.0, y + 24
        samples.append((line, np.linspace((left + x, y), (left + x + _SAMPLE, y), 33)))
        x += needed + 18
    return samples
