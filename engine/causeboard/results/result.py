"""What the answers to both questions have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, TypedDict

import pandas as pd

from causeboard.errors import CauseboardError
from causeboard.problem import Correction, Findings
from causeboard.question import Question
from causeboard.stats.multiplicity import adjust
from causeboard.tables.table import Table

if TYPE_CHECKING:
    import networkx as nx


class Reading(TypedDict, total=False):
    """The keywords that a result is read with, for code that passes them along."""

    alpha: float
    correction: Correction | None
    gap: float


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """The evidence for every α. α and the correction apply when it is read, so nothing is ever refitted."""

    question: Question
    data: Table
    findings: Findings

    @property
    def method(self) -> str:
        return self.question.method.name

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the data, and anything else that bears on the answer."""
        return self.data.notes + self.findings.notes

    @abstractmethod
    def links(self, correction: Correction | None = None) -> pd.DataFrame:
        """Every candidate edge, whatever its p-value, with the columns of `edges` and `required`."""

    def edges(
        self, alpha: float = 0.05, correction: Correction | None = None, gap: float = 2.0
    ) -> pd.DataFrame:
        """One row for each edge kept. `gap` applies to KIKO with `pruning="published"` only."""
        links = self.links(correction)
        return links[significant(links, alpha)].reset_index(drop=True)

    def to_networkx(
        self, alpha: float = 0.05, correction: Correction | None = None, gap: float = 2.0
    ) -> "nx.DiGraph[str]":
        """Every column as a node, and the rows of `edges` as edges with their attributes."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph(method=self.method, alpha=alpha)
        graph.add_nodes_from(self.data.names)
        for edge in self.edges(alpha, correction, gap).to_dict("records"):
            graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
        return graph

    def _adjusted(self, correction: Correction | None, family: int) -> pd.DataFrame:
        evidence = self.findings.evidence
        chosen = correction or self.question.method.correction
        return evidence.assign(p_adjusted=adjust(evidence["p_value"].to_numpy(), chosen, family))


def significant(evidence: pd.DataFrame, alpha: float) -> pd.Series:
    """Which rows are links at this α."""
    if not isinstance(alpha, Real) or not 0 < alpha <= 1:
        raise CauseboardError(f"alpha must be a number above 0 and at most 1, not {alpha!r}.")
    return (evidence["p_adjusted"] <= alpha) | evidence["required"]
