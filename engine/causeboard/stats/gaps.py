"""Stand-ins for gaps. They only ever steer a search: no p-value is computed from a filled cell."""

import numpy as np

from causeboard.stats.arrays import Floats, Projection
from causeboard.stats.basis import Basis
from causeboard.tables.table import Table

_GUIDES = 6


def filled(table: Table) -> Floats:
    """The table's values with each gap copied from the row that the most related columns predict alike."""
    gaps = np.isnan(table.values)
    if not gaps.any():
        return table.values
    values = np.array(table.values)
    bases = [Basis(column, table.values[:, index]) for index, column in enumerate(table.columns)]
    outlines = np.array([basis(values[:, index], 1).sum(axis=0) for index, basis in enumerate(bases)])
    for index in np.flatnonzero(gaps.any(axis=0)):
        seen = ~gaps[:, index]
        if not seen.any():
            values[:, index] = 0
            continue
        related = np.argsort(-np.abs(outlines @ outlines[index]), kind="stable")
        guides = related[related != index][: min(_GUIDES, seen.sum() // 20)]
        design = np.concatenate([np.ones((1, table.rows)), *(bases[g](values[:, g], 4) for g in guides)])
        predicted = Projection(design[:, seen]).coefficients(outlines[index, seen]) @ design
        donors = np.flatnonzero(seen)[np.argsort(predicted[seen], kind="stable")]
        # Rows with the same prediction take turns among their equally good donors.
        first, last = (np.searchsorted(predicted[donors], predicted[~seen], side) for side in ("left", "right"))
        turn = np.arange(len(first)) * 0.6180339887 % 1
        chosen = np.minimum(first + (turn * (last - first)).astype(int), len(donors) - 1)
        values[~seen, index] = values[donors[chosen], index]
    return values
