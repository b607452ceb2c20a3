"""The rows that an order search works on, arranged so that the table's own arrangement cannot matter."""

from dataclasses import replace

import numpy as np

from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.gaps import filled
from causeboard.tables.table import Table


def canonical_sample(table: Table, most_rows: int, rng: np.random.Generator) -> tuple[Table, list[int]]:
    """A table without gaps, and the position in `table` of each of its columns.

    Columns are ordered by the shape of their distribution and rows by their values, neither of which depends
    on names, positions or units. Random choices made afterwards therefore fall alike for any arrangement.
    """
    columns = sorted(range(len(table.columns)), key=lambda index: signature(table, index))
    rows = _row_order(table.values, columns)
    if len(rows) > most_rows:
        rows = rows[np.sort(rng.choice(len(rows), most_rows, replace=False))]
    sample = replace(table.take(rows).select(columns), groups=None, environments=None)
    return replace(sample, values=filled(sample)), columns


def sample_notes(sampled: int, rows: int) -> list[str]:
    note = f"Directions come from {sampled:,} rows drawn at random. The p-values and effects use all {rows:,}."
    return [note] * (sampled < rows)


def signature(table: Table, index: int) -> tuple[float, ...]:
    """A key to sort columns by that does not depend on their names, positions or units."""
    values = table.values[:, index]
    values = values[~np.isnan(values)]
    if table.columns[index].kind == "category" or not len(values):
        return (0, *np.sort(np.bincount(values.astype(int))))
    z = (values - values.mean()) / (values.std() + 1e-300)
    return (1, *np.round([np.abs(z).mean(), np.tanh(z).mean()], 5))


def _row_order(values: Floats, columns: list[int]) -> Ints:
    """Lexicographic order, using no more columns than it takes to tell the rows apart."""
    key = np.zeros(len(values), dtype=np.intp)
    for index in reversed(columns):
        ranks = np.unique(values[:, index], return_inverse=True)[1]
        key = np.unique(key * (ranks.max() + 1) + ranks, return_inverse=True)[1]
        if key.max() == len(key) - 1:
            break
    return np.argsort(key, kind="stable")


def without_ties(values: Floats, rng: np.random.Generator) -> Floats:
    """Spread each tied value over the step that it was rounded to, so that it has a density."""
    levels, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    jitter = rng.uniform(-0.5, 0.5, len(values))
    if len(levels) in (1, len(values)):
        return values
    gaps = np.diff(levels)
    step = np.maximum(np.minimum(np.append(gaps, gaps[-1]), np.append(gaps[0], gaps)), np.median(gaps))
    return values + (counts > 1)[which] * step[which] * jitter
