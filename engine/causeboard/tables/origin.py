"""How a frame was read. It travels in `frame.attrs`, so that a result can repeat it."""

from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

_KEY = "causeboard"


@dataclass
class Origin:
    """The reader fills this in as it goes."""

    name: str = ""
    format: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    """The keywords of `read_table`, with its guesses filled in."""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences on whatever was skipped, renamed or retyped."""

    @property
    def sentence(self) -> str:
        chosen = ", ".join(_phrase(option, value) for option, value in self.options.items())
        return f"Read as {self.format}{': ' if chosen else ''}{chosen}." if self.format else ""

    def attach(self, frame: pd.DataFrame) -> None:
        frame.attrs[_KEY] = asdict(self)


def origin(frame: pd.DataFrame) -> Origin:
    """How `read_table` read this frame. It is blank for any other frame."""
    return Origin(**frame.attrs.get(_KEY, {}))


def _phrase(option: str, value: Any) -> str:
    if option == "header":
        return f"names in row {value}" if value else "no header"
    if option == "decimal":
        return "decimal comma" if value == "," else "decimal point"
    return f"{option} '{value}'" if option == "sheet" else f"{option} {value}"
