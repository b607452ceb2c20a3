"""The answer to "how do all these columns cause each other?"."""

from math import comb

import pandas as pd

from causeboard.problem import Correction
from causeboard.results.result import Result


class GraphResult(Result):
    @property
    def order(self) -> list[str]:
        """Every column used, causes first. It is the best guess even where no edge is significant."""
        return list(self.findings.order)

    def links(self, correction: Correction | None = None) -> pd.DataFrame:
        return self._adjusted(correction, comb(len(self.data.columns), 2))
