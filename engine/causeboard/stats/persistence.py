"""How much less than their number dependent rows tell about a pair of columns."""

import numpy as np

from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.columns import Columns
from causeboard.stats.rows import group_sums

_MOST_PERSISTENCE = 0.999


def design_effects(columns: Columns, sampled_rows: int) -> Floats:
    """For each pair, the factor by which chance dependence outgrows that of independent rows, in a random sample.

    It is 1 + Σ ρᵢⱼ ρ'ᵢⱼ over the other rows j, where ρ and ρ' are the two columns' correlations between rows:
    Bartlett's formula for a series, and Kish's for groups.
    """
    table, count = columns.table, len(columns.table.columns)
    excess = np.zeros((count, count))
    if columns.series:
        lagged = np.array([_lagged(columns.straight(column)) for column in range(count)])
        both = np.minimum(np.outer(lagged, lagged), _MOST_PERSISTENCE)
        excess = 2 * both / (1 - both)
    if (groups := columns.groups(slice(None))) is not None:
        pairs = max(int(np.square(np.bincount(groups)).sum()) - table.rows, 1)
        shared = np.array([_shared(columns.straight(column), groups) / pairs for column in range(count)]).clip(0, 1)
        excess = np.maximum(excess, np.outer(shared, shared) * pairs / table.rows)
    return 1 + excess * sampled_rows / table.rows


def _lagged(block: Floats) -> float:
    return max(float(np.vdot(block[:, 1:], block[:, :-1])) / max(block.size, 1), 0)


def _shared(block: Floats, groups: Ints) -> float:
    """The sum of the products of two different rows of one group."""
    return float(np.square(group_sums(block, groups)).sum() - np.square(block).sum()) / max(len(block), 1)
