"""Choosing rows at random while keeping together the rows that depend on each other."""

import numpy as np
from numpy.typing import NDArray

from causeboard.tables.table import Table


def is_time_series(table: Table) -> bool:
    """Whether some column is plainly like its own previous row."""
    values = table.values[:5000]
    centred = np.nan_to_num(values - np.nanmean(table.values[:5000], axis=0))
    lagged = (centred[1:] * centred[:-1]).sum(axis=0)
    return bool((lagged > 5 / np.sqrt(len(values)) * (centred**2).sum(axis=0)).any())


def half_of(table: Table, in_time_order: bool, random: np.random.Generator) -> NDArray[np.intp]:
    """Half of the rows, none twice and in their own order: whole groups, or half of each environment.

    A time series gives one unbroken stretch. Joining shorter ones would make every drifting column
    jump at the same rows, which looks like a link.
    """
    if table.groups is not None:
        groups = np.unique(table.groups)
        return np.flatnonzero(np.isin(table.groups, random.permutation(groups)[: (len(groups) + 1) // 2]))
    environments = np.zeros(table.rows, int) if table.environments is None else table.environments
    halves = []
    for environment in np.unique(environments):
        rows = np.flatnonzero(environments == environment)
        size = (len(rows) + 1) // 2
        start = random.integers(len(rows) - size + 1)
        halves.append(rows[start : start + size] if in_time_order else random.permutation(rows)[:size])
    return np.sort(np.concatenate(halves))
