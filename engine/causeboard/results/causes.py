"""The answer to "what directly causes this column?"."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.problem import Correction
from causeboard.results.result import ALPHA, GAP, NEGLIGIBLE_EFFECT, Result, tidy
from causeboard.results.summary import causes_summary, no_invariant_subset

_COLUMNS = ["variable", "role", "undecided", "strength", "theta", "ci_low", "ci_high", "p_value", "p_adjusted"]


class CausesResult(Result):
    @property
    def outcome(self) -> str:
        return str(self.question.outcome)

    def table(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> pd.DataFrame:
        """One row for each candidate column, the strongest evidence first."""
        return self._latest(self._table, alpha, correction, gap)

    listing = table

    def parents(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> list[str]:
        """The columns whose role is "cause"."""
        table = self.table(alpha, correction, gap)
        return list(table.loc[table["role"] == "cause", "variable"])

    def summary(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> str:
        table = self.table(alpha, correction, gap)
        if alpha >= self.shown_below:
            return no_invariant_subset(self.outcome)
        return causes_summary(table, self.outcome, self.question.method.needs_environment)

    def links(self, correction: Correction | None = None, gap: float = GAP) -> pd.DataFrame:
        table = self._evidence(correction, gap)
        table = table[table["role"] != "none"]
        role, variable = table["role"].to_numpy(), table["variable"].to_numpy()
        is_open = (role == "open") | table["reason"].isin(["undecided", "confounded"]).to_numpy()
        follows = role == "effect"
        ends = {
            "source": np.where(follows, self.outcome, variable),
            "target": np.select([follows, role == "co-parent"], [variable, table["via"].to_numpy()], self.outcome),
            "direction": np.where(is_open, "open", "firm"),
        }
        return table.drop(columns=["variable", "via", "largest_effect"]).assign(**ends)

    def _table(self, alpha: float, correction: Correction | None, gap: float) -> pd.DataFrame:
        table = self._with_stability(self._evidence(correction, gap), alpha, correction, gap)
        possible = table["role"] != "none"
        linked = possible & self._shown(table, alpha)
        table = table.assign(
            role=table["role"].where(linked, "none"),
            undecided=possible & ~linked & (table["largest_effect"] > NEGLIGIBLE_EFFECT),
            reason=table["reason"].where(linked | ~possible, ""),
            via=table["via"].where(linked, ""),
        )
        ranked = table.sort_values(["p_adjusted", "p_value", "strength"], ascending=[True, True, False])
        return tidy(ranked, _COLUMNS).reset_index(drop=True)

    def _family_size(self) -> int:
        return len(self.findings.evidence)

    def _p_adjusted(self, correction: str) -> NDArray[np.float64]:
        """A co-parent needs two links, its own and the shared effect's, so it takes the larger p-value."""
        own, evidence = super()._p_adjusted(correction), self.findings.evidence
        shared = pd.Series(np.where(evidence["required"], 0.0, own), index=evidence["variable"].to_numpy())
        of_effect = shared.reindex(evidence["via"]).fillna(1).to_numpy()
        return np.where(evidence["role"] == "co-parent", np.maximum(own, of_effect), own)
