"""Choosing rows at random while keeping together the rows that depend on each other."""

import math
from dataclasses import replace

import numpy as np

from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.rows import group_sums, is_series
from causeboard.tables.table import Table

_STRETCHES = 20


def share_of(table: Table, share: float, in_time_order: bool, random: np.random.Generator) -> Ints:
    """A share of the rows, none twice and in their own order: whole groups, or some of each environment.

    A time series gives one unbroken stretch. Joining shorter ones would make every drifting column
    jump at the same rows, which looks like a link.
    """
    if table.groups is not None:
        groups = random.permutation(np.unique(table.groups))
        return np.flatnonzero(np.isin(table.groups, groups[: math.ceil(len(groups) * share)]))
    environments = np.zeros(table.rows, int) if table.environments is None else table.environments
    parts = []
    for environment in np.unique(environments):
        rows = np.flatnonzero(environments == environment)
        size = math.ceil(len(rows) * share)
        start = random.integers(len(rows) - size + 1)
        parts.append(rows[start : start + size] if in_time_order else random.permutation(rows)[:size])
    return np.sort(np.concatenate(parts))


def at_most(table: Table, rows: int, seed: int) -> tuple[Table, str]:
    """About `rows` rows of a longer table, and a sentence that says so. A shorter one gives itself and ""."""
    if table.rows <= rows:
        return table, ""
    random = np.random.default_rng(seed)
    sample = table.take(share_of(table, rows / table.rows, is_series(table), random))
    if sample.rows > 2 * rows:
        # A few huge groups cannot be thinned as wholes, so they are thinned from inside.
        by_group = replace(table, groups=None, environments=table.groups)
        sample = table.take(share_of(by_group, rows / table.rows, is_series(table), random))
    return sample, f" This uses a random {sample.rows:,} of the {table.rows:,} rows."


def independent_sums(terms: Floats, table: Table) -> Floats:
    """`terms` (…, rows) summed over sets of rows that are independent: groups, or stretches of time."""
    if table.groups is not None:
        return group_sums(terms, np.unique(table.groups, return_inverse=True)[1])
    if is_series(table):
        return group_sums(terms, np.arange(table.rows) * _STRETCHES // table.rows)
    return terms
