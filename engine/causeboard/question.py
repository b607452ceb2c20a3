"""Everything that decides a result, so that it can be saved, compared and asked again."""

from dataclasses import dataclass, field
from numbers import Integral

import pandas as pd

from causeboard.errors import CauseboardError
from causeboard.knowledge import Knowledge
from causeboard.problem import Method, Problem
from causeboard.progress import Progress
from causeboard.settings import Settings
from causeboard.tables.preparation import Preparation
from causeboard.tables.table import Table

MOST_RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Question:
    frame: pd.DataFrame
    method: Method
    settings: Settings
    outcome: str | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    preparation: Preparation = field(default_factory=Preparation)
    group: str | None = None
    environment: str | None = None
    seed: int = 0
    resamples: int = 0

    def __post_init__(self) -> None:
        _require("The data", self.frame, pd.DataFrame, "cb.read_table(path) or pandas.DataFrame(array)")
        _require("knowledge=", self.knowledge, Knowledge, "cb.Knowledge(tiers=…, forbidden=…, required=…)")
        _require("preparation=", self.preparation, Preparation, "cb.Preparation(…)")
        if self.method.question == "causes" and self.outcome is None:
            raise CauseboardError("Name the outcome: the column whose causes you want.")
        checked = {
            # pandas copies on write, so this keeps the caller's later edits out of the result at no cost.
            "frame": self.frame.copy(deep=False),
            "outcome": _column("The outcome", self.outcome),
            "group": _column("group=", self.group),
            "environment": _column("environment=", self.environment),
            "seed": _count("The seed", self.seed, 2**32 - 1),
            "resamples": _count("The number of resamples", self.resamples, MOST_RESAMPLES),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def problem(self, table: Table, progress: Progress) -> Problem[Settings]:
        """What the method receives, for the table prepared from this question's frame."""
        outcome = -1 if self.outcome is None else table.index(self.outcome)
        constraints = self.knowledge.constraints(table.names)
        return Problem(table, constraints, self.settings, self.seed, progress, outcome)


def _require(what: str, value: object, kind: type, remedy: str) -> None:
    if not isinstance(value, kind):
        raise CauseboardError(
            f"{what} must be a {kind.__name__}, not a {type(value).__name__}. Make one with {remedy}."
        )


def _column(what: str, name: object) -> str | None:
    if name is not None and not pd.api.types.is_scalar(name):
        raise CauseboardError(f"{what} must be the name of one column, not a {type(name).__name__}.")
    return None if name is None else str(name)


def _count(what: str, value: object, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= most:
        raise CauseboardError(f"{what} must be a whole number from 0 to {most:,}, not {value!r}.")
    return int(value)
