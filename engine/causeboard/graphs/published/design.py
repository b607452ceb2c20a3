"""A table as the matrix that a network or a kernel takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from causeboard.stats.arrays import Floats, standardised
from causeboard.stats.gaps import filled
from causeboard.tables.table import Table


@dataclass(frozen=True)
class Design:
    """One feature for a number or a binary column, and one for each level of a category."""

    fitting: Floats
    """(features, rows) that the regressions learn from."""
    testing: Floats
    """(features, rows) that the residuals are tested on."""
    owners: NDArray[np.intp]
    """For each feature, the position of its column in the table."""

    def of(self, columns: Sequence[int]) -> "Design":
        """The features of some columns, in the table's order."""
        kept = np.isin(self.owners, columns)
        return Design(self.fitting[kept], self.testing[kept], self.owners[kept])


def design(table: Table, split: bool, generator: np.random.Generator, *, bounded: bool) -> Design:
    """Features from −1 to 1 if `bounded`, otherwise standardised. With `split`, on random halves."""
    blocks = [
        _block(values, column.kind == "category", bounded)
        for values, column in zip(filled(table).T, table.columns, strict=True)
    ]
    features = np.concatenate(blocks)
    owners = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    if not split:
        return Design(features, features, owners)
    fitting, testing = np.array_split(generator.permutation(table.rows), 2)
    return Design(features[:, fitting], features[:, testing], owners)


def _block(values: Floats, is_category: bool, bounded: bool) -> Floats:
    if is_category:
        return (np.unique(values)[:, None] == values).astype(float)
    if bounded:
        return 2 * (values[None] - values.min()) / (np.ptp(values) or 1) - 1
    return standardised(values[None])
