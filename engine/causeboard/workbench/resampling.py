"""Choosing rows at random while keeping together the rows that depend on each other."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.row_order import is_series
from causeboard.stats.rows import group_sums
from causeboard.tables.table import Table

MOST_ROWS = 200_000
"""For an effect that someone is waiting to see. More would narrow its interval by too little to show."""
_MOST_BLOCKS = 10
_ROWS_INSPECTED = 20_000
_DRIFT = 0.3
"""A mean squared step below this share of the variance: an autocorrelation above 0.85."""
_STRETCHES = 20


def blocks_for(table: Table) -> int:
    """How many blocks of neighbouring rows a sample should be made of, or 0 if rows are independent.

    Several blocks cover every season or batch. But where columns drift, they would all jump at the
    joins, which looks like a link, so such a table gives one unbroken block.
    """
    if not is_series(table):
        return 0
    values = table.values[:_ROWS_INSPECTED, [column.kind == "number" for column in table.columns]]
    steps = pd.DataFrame(values).diff().abs()
    drifts = (steps.median() > 0) & ((steps**2).mean() < _DRIFT * pd.DataFrame(values).var())
    return 1 if drifts.sum() > 1 else int(np.clip(table.rows // 40, 1, _MOST_BLOCKS))


def share_of(table: Table, share: float, blocks: int, random: np.random.Generator) -> Ints:
    """A share of the rows, none twice and in their own order: whole groups, or some of each environment."""
    if table.groups is not None:
        groups = random.permutation(np.unique(table.groups))
        return np.flatnonzero(np.isin(table.groups, groups[: math.ceil(len(groups) * share)]))
    environments = np.zeros(table.rows, int) if table.environments is None else table.environments
    parts = []
    for environment in np.unique(environments):
        for span in np.array_split(np.flatnonzero(environments == environment), blocks or 1):
            size = math.ceil(len(span) * share)
            start = random.integers(len(span) - size + 1)
            parts.append(span[start : start + size] if blocks else random.permutation(span)[:size])
    return np.sort(np.concatenate(parts))


def at_most(table: Table, rows: int, seed: int, names: Sequence[str] = ()) -> tuple[Table, str]:
    """About `rows` rows of a longer table, and a sentence that says so, or else all of them and "".

    With `names`, only those columns, in that order.
    """
    if names:
        table = table.select([table.index(name) for name in names])
    if table.rows <= rows:
        return table, ""
    random, blocks = np.random.default_rng(seed), blocks_for(table)
    chosen = share_of(table, rows / table.rows, blocks, random)
    if len(chosen) > 2 * rows:
        # A few huge groups cannot be thinned as wholes, so they are thinned from inside.
        by_group = replace(table, groups=None, environments=table.groups)
        chosen = share_of(by_group, rows / table.rows, blocks, random)
    return table.take(chosen), f" This uses a random {len(chosen):,} of the {table.rows:,} rows."


def independent_sums(terms: Floats, table: Table) -> Floats:
    """`terms` (…, rows) summed over sets of rows that are independent: groups, or stretches of time."""
    if table.groups is not None:
        return group_sums(terms, np.unique(table.groups, return_inverse=True)[1])
    if is_series(table):
        return group_sums(terms, np.arange(table.rows) * _STRETCHES // table.rows)
    return terms
