"""What the answers to both questions have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.errors import CauseboardError, unknown
from causeboard.problem import Correction, Findings
from causeboard.question import Question
from causeboard.results.assumptions import assumptions
from causeboard.results.refits import Refits, survives
from causeboard.stats.multiplicity import CORRECTIONS, adjust
from causeboard.tables.table import Table

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

T = TypeVar("T")

ALPHA = 0.05
GAP = 2.0
NEGLIGIBLE_EFFECT = 0.1
"""A standardised effect below this counts as no effect."""

_EDGE_COLUMNS = ["source", "target", "direction", "strength", "theta", "p_value", "p_adjusted"]
_STABILITY_COLUMNS = ["stability", "direction_stability"]
_INNER_COLUMNS = ["parent", "gap_limit", "gap_none", "published_kept", "shown_from"]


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
    refits: Refits | None = None
    _remembered: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for array in [*self.findings.details.values(), *(vars(self.refits).values() if self.refits else ())]:
            np.asarray(array).flags.writeable = False

    @property
    def method(self) -> str:
        return self.question.method.name

    @property
    def title(self) -> str:
        """The method's name as it is shown."""
        return self.question.method.title

    @property
    def settings(self) -> Mapping[str, Any]:
        """The method's settings, with the defaults filled in."""
        return MappingProxyType(self.question.settings.values())

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the data, and anything else that bears on the answer."""
        return self.data.notes + self.findings.notes

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What must be true of the world for the answer to hold."""
        return assumptions(self.question)

    @property
    def uses_gap(self) -> bool:
        """Whether the published gap rule, and not α, decides which edges are kept."""
        return "gap_limit" in self.findings.evidence

    @property
    def uses_alpha(self) -> bool:
        """False where a paper's own pruning rule decides which edges are kept."""
        return not self.uses_gap and "published_kept" not in self.findings.evidence

    @property
    def shown_below(self) -> float:
        """The α from which the data reject every model that the method considers. Only ICP has one."""
        return float(self.findings.details.get("invariance_p", math.inf))

    @abstractmethod
    def summary(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> str:
        """The answer in one sentence."""

    @abstractmethod
    def links(self, correction: Correction | None = None, gap: float = GAP) -> pd.DataFrame:
        """Every candidate edge, indexed by its row of the evidence.

        `shown_from` is the smallest α at which it is an edge: 0 for always and infinity for never.
        """

    def edges(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> pd.DataFrame:
        """One row for each edge kept. `gap` applies to KIKO with `pruning="published"` only."""
        return self._latest(self._edges, alpha, correction, gap)

    def listing(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> pd.DataFrame:
        """The table that stands for this result in a report or a spreadsheet."""
        return self.edges(alpha, correction, gap)

    def reading(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> Reading:
        """These keywords checked, with the defaults filled in."""
        if not _is_number(alpha) or not 0 < alpha <= 1:
            raise CauseboardError(f"alpha must be a number above 0 and at most 1, not {alpha!r}.")
        if not _is_number(gap) or not 0 < gap < math.inf:
            raise CauseboardError(f"gap must be a number above 0, not {gap!r}.")
        chosen = self.question.method.correction if correction is None else correction
        if not isinstance(chosen, str) or chosen not in CORRECTIONS:
            raise unknown("correction", chosen, CORRECTIONS)
        return {"alpha": float(alpha), "correction": chosen, "gap": float(gap)}

    def caption(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> str:
        """The method and how it is read, as every figure and export names them."""
        chosen = str(self.reading(alpha, correction, gap)["correction"])
        if not self.uses_alpha:
            return f"{self.title}, published pruning" + (f", gap = {gap:g}" if self.uses_gap else "")
        corrected = "no correction" if chosen == "none" else f"{CORRECTIONS[chosen]} correction"
        return f"{self.title}, α = {alpha:.3g}, {corrected}"

    def to_networkx(
        self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP
    ) -> "nx.DiGraph[str]":
        """Every column as a node, and the rows of `edges` as edges with their attributes."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph(method=self.method, **self.reading(alpha, correction, gap))
        graph.add_nodes_from(self.findings.order or self.data.names)
        edges = self.edges(alpha, correction, gap).to_dict("records")
        graph.add_edges_from((edge.pop("source"), edge.pop("target"), edge) for edge in edges)
        return graph

    def plot(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> "Figure":
        """The graph as a matplotlib figure, with its legend."""
        from causeboard.export.drawing import drawing
        from causeboard.export.figure import figure

        return figure(drawing(self, self.reading(alpha, correction, gap)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the data, the settings and the evidence to one file, which `causeboard.load` opens."""
        from causeboard.export.archive import save

        save(self, path)

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, once for the life of this result."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} ({self.caption()}): {self.summary()}>"

    def _repr_html_(self) -> str:
        from causeboard.export.figure import notebook_html

        return notebook_html(self)

    def _edges(self, alpha: float, correction: Correction | None, gap: float) -> pd.DataFrame:
        links = self._with_stability(self.links(correction, gap), alpha, correction, gap)
        return tidy(links[self._shown(links, alpha)], _EDGE_COLUMNS).reset_index(drop=True)

    def _latest(self, build: Callable[..., pd.DataFrame], *keywords: Any) -> pd.DataFrame:
        """A page reads one table several times at each α. pandas copies on write, so callers may change theirs."""
        reading = self.reading(*keywords)
        known, table = self._remembered.get(build.__name__, (None, None))
        if known != reading:
            table = build(**reading)
            self._remembered[build.__name__] = reading, table
        return table.copy(deep=False)

    def _evidence(self, correction: Correction | None, gap: float) -> pd.DataFrame:
        """The evidence with `p_adjusted` and `shown_from`."""
        chosen = self.reading(ALPHA, correction, gap)["correction"]
        evidence = self.findings.evidence.reset_index(drop=True)
        p_adjusted = self.remembered(("p_adjusted", chosen), lambda: self._p_adjusted(str(chosen)))
        shown_from = p_adjusted
        if not self.uses_alpha:
            kept = survives(gap, evidence["gap_limit"], evidence["gap_none"]) if self.uses_gap else None
            shown_from = np.where(evidence.get("published_kept", kept), 0.0, np.inf)
        return evidence.assign(p_adjusted=p_adjusted, shown_from=np.where(evidence["required"], 0.0, shown_from))

    def _p_adjusted(self, correction: str) -> NDArray[np.float64]:
        p_values = self.findings.evidence["p_value"].fillna(1).to_numpy(float)
        return adjust(p_values, correction, self._family_size())

    @abstractmethod
    def _family_size(self) -> int:
        """How many tests the correction allows for."""

    def _shown(self, evidence: pd.DataFrame, alpha: float) -> NDArray[np.bool_]:
        self.reading(alpha)
        shown_from = evidence["shown_from"].to_numpy()
        return shown_from <= alpha if alpha < self.shown_below else evidence["required"].to_numpy(bool)

    def _with_stability(
        self, evidence: pd.DataFrame, alpha: float, correction: Correction | None, gap: float
    ) -> pd.DataFrame:
        if self.refits is None:
            return evidence
        shares = self.refits.shares(alpha, str(self.reading(alpha, correction, gap)["correction"]), gap)
        return evidence.assign(**{name: share[evidence.index] for name, share in shares.items()})


def tidy(table: pd.DataFrame, first: list[str]) -> pd.DataFrame:
    """The columns `first`, then stability, then the other columns that are meant for people."""
    leading = [*first, *(name for name in _STABILITY_COLUMNS if name in table)]
    return table[[*leading, *(name for name in table if name not in (*leading, *_INNER_COLUMNS))]]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
