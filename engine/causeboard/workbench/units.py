"""What the numbers of a prepared column stand for."""

import numpy as np

from causeboard.results.result import Result
from causeboard.stats.arrays import Floats


def measure(result: Result, name: str) -> str:
    """What the numbers of a column stand for."""
    column = result.data.columns[result.data.index(name)]
    if name in result.question.preparation.logarithms:
        return f"the logarithm of '{name}'"
    values = result.data.values[:, result.data.index(name)]
    if column.kind == "binary" and np.nanmax(values) - np.nanmin(values) == 1:
        return f"the chance that '{name}' is {column.levels[1]}"
    return f"'{name}'"


def own_units(result: Result, name: str, values: Floats) -> Floats:
    """Prepared values of a number as the user's file has them."""
    return np.exp(values) if name in result.question.preparation.logarithms else values


def level_values(result: Result, name: str) -> dict[str, float]:
    """The value in the table of each level of a category or yes/no column."""
    index = result.data.index(name)
    column, values = result.data.columns[index], result.data.values[:, index]
    codes = (np.nanmin(values), np.nanmax(values)) if column.kind == "binary" else range(len(column.levels))
    return dict(zip(column.levels, map(float, codes), strict=True))
