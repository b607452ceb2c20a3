"""The answer to "how do all these columns cause each other?"."""

from math import comb, sqrt

import pandas as pd

from causeboard.problem import Correction
from causeboard.results.result import ALPHA, GAP, NEGLIGIBLE_EFFECT, Result
from causeboard.results.summary import graph_summary


class GraphResult(Result):
    @property
    def order(self) -> list[str]:
        """Every column used, causes first. It is the best guess even where no edge is significant."""
        return list(self.findings.order)

    def summary(self, alpha: float = ALPHA, correction: Correction | None = None, gap: float = GAP) -> str:
        # A standardised effect has a 95% interval of about ±1.96/√n.
        too_few_rows = 1.96 / sqrt(self.data.rows) > NEGLIGIBLE_EFFECT
        return graph_summary(self.edges(alpha, correction, gap), self.data, too_few_rows)

    def links(self, correction: Correction | None = None, gap: float = GAP) -> pd.DataFrame:
        return self._evidence(correction, gap)

    def _family_size(self) -> int:
        return comb(len(self.data.columns), 2)
