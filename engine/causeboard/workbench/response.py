"""The average of one column if another were set to a value, with some others left as they are."""

from collections.abc import Sequence

import numpy as np

from causeboard.errors import CauseboardError
from causeboard.results.result import Result
from causeboard.stats.arrays import Floats
from causeboard.stats.regression import regress
from causeboard.workbench.resampling import at_most

MOST_ROWS = 200_000
TARGET, SOURCE = 0, 1


class Response:
    """A flexible fit of `target` on `source` and `given`. In its table they are columns 0, 1 and the rest."""

    def __init__(self, result: Result, source: str, target: str, given: Sequence[str]) -> None:
        if source == target:
            raise CauseboardError(f"'{source}' is both the cause and the effect. Choose two columns.")
        chosen = result.data.select([result.data.index(name) for name in (target, source, *given)])
        self.table, self.sampled = at_most(chosen, MOST_ROWS, result.question.seed)
        self.fit = regress(self.table, TARGET, range(1, len(chosen.columns)))
        self.values = self.table.values[self.fit.rows]

    def design_at(self, value: float, rows: Floats) -> Floats:
        """The fit's terms for `rows` with the source set to `value`."""
        moved = rows.copy()
        moved[:, SOURCE] = value
        return self.fit.design(moved)

    def margin(self, contrasts: Floats, more_variance: float = 0.0) -> Floats:
        """Half the width of the 95% interval of each row of `contrasts @ coefficients`."""
        from scipy.special import stdtrit

        variance = np.einsum("...i,ij,...j->...", contrasts, self.fit.covariance, contrasts)
        return stdtrit(self.fit.freedom, 0.975) * np.sqrt(np.maximum(variance, 0) + more_variance)


def measure(result: Result, name: str) -> str:
    """What the numbers of a column stand for."""
    column = result.data.columns[result.data.index(name)]
    if name in result.question.preparation.logarithms:
        return f"the logarithm of '{name}'"
    values = result.data.values[:, result.data.index(name)]
    if column.kind == "binary" and np.nanmax(values) - np.nanmin(values) == 1:
        return f"the chance that '{name}' is {column.levels[1]}"
    return f"'{name}'"


def level_values(result: Result, name: str) -> dict[str, float]:
    """The value in the table of each level of a category or yes/no column."""
    index = result.data.index(name)
    column, values = result.data.columns[index], result.data.values[:, index]
    codes = (np.nanmin(values), np.nanmax(values)) if column.kind == "binary" else range(len(column.levels))
    return dict(zip(column.levels, map(float, codes), strict=True))
