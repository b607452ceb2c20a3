"""How nodes and edges look, on the page and in every picture. Lengths are in pixels."""

import textwrap
from dataclasses import dataclass
from unicodedata import combining, east_asian_width

FONT_SIZE = 14
LINE_HEIGHT = 17
DASHED = (7, 6)
DOTTED = (2, 5)


@dataclass(frozen=True)
class Kind:
    """A kind of edge. Its mark is written on the edge, so that colour is never the only sign."""

    legend: str
    colour: str
    mark: str = ""


KINDS = {
    "firm": Kind("Cause to effect", "edge"),
    "open": Kind("Linked, direction open", "edge"),
    "correct": Kind("Correct", "blue"),
    "reversed": Kind("Reversed", "orange", "R"),
    "extra": Kind("Extra", "red", "E"),
    "missed": Kind("Missed", "faint", "M"),
    "same": Kind("In both runs", "edge"),
    "firmness": Kind("Firm in one run, open in the other", "purple", "O"),
    "first only": Kind("First run only", "blue", "1"),
    "second only": Kind("Second run only", "red", "2"),
}

# The hues are Okabe and Ito's, which stay apart under every common colour blindness.
_LIGHT = {
    "background": "#ffffff",
    "text": "#1c2430",
    "node": "#f1f4f8",
    "border": "#8793a3",
    "outcome": "#d5e9f7",
    "edge": "#46525f",
    "faint": "#7d8794",
    "blue": "#0072b2",
    "orange": "#c98500",
    "red": "#d55e00",
    "purple": "#b5578c",
}
_DARK = {
    "background": "#0e1117",
    "text": "#eef1f5",
    "node": "#222936",
    "border": "#76829a",
    "outcome": "#17405c",
    "edge": "#b4bfcd",
    "faint": "#8a94a3",
    "blue": "#56b4e9",
    "orange": "#f0c542",
    "red": "#f0803c",
    "purple": "#cc79a7",
}


def palette(dark: bool = False) -> dict[str, str]:
    return dict(_DARK if dark else _LIGHT)


def edge_width(strength: float) -> float:
    """Width follows the partial correlation, the root of `strength`, so that weak edges still differ."""
    return round(1 + 4 * min(strength, 1) ** 0.5, 2) if strength > 0 else 1.0


def label(name: str) -> str:
    """A column's name, broken into at most three short lines."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    lines = textwrap.wrap(printable, 24)
    return "\n".join(lines if len(lines) <= 3 else [*lines[:2], lines[2] + "…"]) or " "


def text_width(text: str) -> float:
    """A generous guess, since the font is the browser's or the reader's to choose."""
    return FONT_SIZE * max(sum(map(_ems, line)) for line in text.split("\n"))


def box(name: str) -> tuple[float, float]:
    """The width and height of a column's node."""
    text = label(name)
    return max(text_width(text) + 20, 38), LINE_HEIGHT * (text.count("\n") + 1) + 14


def _ems(character: str) -> float:
    if combining(character):
        return 0.0
    if east_asian_width(character) in "WF" or character in "mwMW@%<>=+#…":
        return 1.0
    if character in "fijlrtI .,:;'()[]|/-":
        return 0.38
    return 0.74 if character.isupper() else 0.63
