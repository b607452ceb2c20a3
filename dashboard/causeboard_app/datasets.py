"""A table that the user has opened, wherever it came from, and the first question to ask of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from causeboard.knowledge import Knowledge
from causeboard.methods import methods
from causeboard.question import Question
from causeboard.simulation.model import Model
from causeboard.simulation.truth import Truth
from causeboard.tables.inspect import inspect
from causeboard.tables.names import labelled
from causeboard.tables.read import read_table
from causeboard_assets import EXAMPLES

_GLIMPSE_ROWS, _GLIMPSE_COLUMNS = 2000, 10


@dataclass(frozen=True, eq=False)
class Upload:
    """A file as it arrived, kept so that it can be read again with other options."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Dataset:
    title: str
    frame: pd.DataFrame
    about: str = ""
    outcome: str | None = None
    """The column to offer first as the outcome."""
    environment: str | None = None
    truth: Truth | None = None
    model: Model | None = None
    upload: Upload | None = None
    example: str | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)

    @cached_property
    def names(self) -> list[str]:
        return list(labelled(self.frame).columns)

    def question(self, kind: str) -> Question:
        """The default way to ask for "causes" or the "graph"."""
        method = next(iter(methods(kind).values()))
        outcome = (self.outcome or self.names[-1]) if kind == "causes" else None
        return Question(self.frame, method, method.settings(), outcome, self.knowledge, environment=self.environment)


def uploaded(upload: Upload) -> Dataset:
    """The outcome on offer is the last column that could be one, judged from some of the rows."""
    frame = read_table(upload.content, name=upload.name, **upload.options)
    glimpse = frame.iloc[:: len(frame) // _GLIMPSE_ROWS + 1, -_GLIMPSE_COLUMNS:]
    usable = [column.name for column in inspect(glimpse).columns if column.used]
    return Dataset(upload.name, frame, outcome=usable[-1] if usable else None, upload=upload)


def example(key: str) -> Dataset:
    chosen = EXAMPLES[key]
    about = f"{chosen.about} Source: {chosen.credit}"
    frame = read_table(chosen.path)
    frame.attrs["example"] = key
    return Dataset(chosen.title, frame, about, chosen.outcome, example=key, knowledge=Knowledge(chosen.tiers))
