"""The answer to "what directly causes this column?"."""

import pandas as pd

from causeboard.problem import Correction
from causeboard.results.result import Result, significant

NEGLIGIBLE_EFFECT = 0.1
"""A standardised effect below this counts as no effect."""


class CausesResult(Result):
    @property
    def outcome(self) -> str:
        return str(self.question.outcome)

    def table(self, alpha: float = 0.05, correction: Correction | None = None) -> pd.DataFrame:
        """One row for each candidate column, the strongest evidence first."""
        table = self._adjusted(correction, len(self.findings.evidence))
        table["role"] = table["role"].where(significant(table, alpha), "none")
        table["undecided"] = (table["role"] == "none") & (table["largest_effect"] > NEGLIGIBLE_EFFECT)
        return table.sort_values(["p_value", "strength"], ascending=[True, False], ignore_index=True)

    def parents(self, alpha: float = 0.05, correction: Correction | None = None) -> list[str]:
        """The columns whose role is "cause"."""
        table = self.table(alpha, correction)
        return list(table.loc[table["role"] == "cause", "variable"])

    def links(self, correction: Correction | None = None) -> pd.DataFrame:
        table = self._adjusted(correction, len(self.findings.evidence))
        table = table[table["role"] != "none"]
        is_effect, is_coparent = table["role"] == "effect", table["role"] == "co-parent"
        return table.assign(
            source=table["variable"].mask(is_effect, self.outcome),
            target=table["variable"].where(is_effect, table["via"].where(is_coparent, self.outcome)),
            direction=table["reason"].isin(["undecided", "confounded"]).map({True: "open", False: "firm"}),
        )
