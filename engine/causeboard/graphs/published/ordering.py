"""The ordering that KIKO and ANM-pHSIC share: take out the likeliest last effect, again and again."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causeboard.knowledge import Constraints
from causeboard.progress import Progress
from causeboard.stats.arrays import Floats
from causeboard.tables.table import Table

Scorer = Callable[[Sequence[int], Progress], Floats]
"""For each of the remaining columns, how much its residual depends on the others. Lowest goes last."""

PRUNINGS = ("test", "published")


def order_by_elimination(scorer: Scorer, constraints: Constraints, progress: Progress) -> tuple[list[int], Floats]:
    """The order, causes first, and the scores, (rounds, columns), which are NaN once a column is out."""
    count = len(constraints.before)
    remaining, removed = list(range(count)), []
    scores = np.full((count - 1, count), np.nan)
    # A round costs about as much as it has columns.
    shares = np.cumsum([0, *range(count, 1, -1)]) / max(count * (count + 1) / 2 - 1, 1)
    for step, row in enumerate(scores):
        row[remaining] = scorer(remaining, progress.part(shares[step], shares[step + 1]))
        free = [column for column in remaining if not constraints.before[column, remaining].any()]
        removed.append(min(free, key=row.__getitem__))
        remaining.remove(removed[-1])
    return remaining + removed[::-1], scores


def candidate_parents(order: Sequence[int], constraints: Constraints) -> dict[int, list[int]]:
    """For each column that has any, the earlier columns that may cause it."""
    earlier = {
        target: [source for source in order[:position] if constraints.allowed[source, target]]
        for position, target in enumerate(order)
    }
    return {target: sources for target, sources in earlier.items() if sources}


def edge_positions(evidence: pd.DataFrame, table: Table) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The positions in the table of each edge's source and target."""
    names = pd.Index(table.names)
    return names.get_indexer(evidence["source"]), names.get_indexer(evidence["target"])
