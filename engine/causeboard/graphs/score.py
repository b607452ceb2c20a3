"""How many nats a set of parents saves in describing a column, and which set saves most."""

from collections import OrderedDict
from functools import reduce
from operator import or_

import numpy as np

from causeboard.graphs.family import Family
from causeboard.graphs.sample import without_ties
from causeboard.progress import Progress
from causeboard.stats.arrays import Floats, Ints, normal_scores, standardised
from causeboard.stats.basis import Basis
from causeboard.stats.noise import description_length, logistic_loss
from causeboard.stats.terms import Features
from causeboard.tables.table import Table

_RESCALING_COST = 5.0
_NORMAL, _NEARLY_NORMAL = 0.995, 0.97
"""Correlations with a column's normal scores. Below the first they are a second scale; below the second it is
searched too, and not only used to check directions."""
_REMEMBERED_CELLS = 4_000_000


class Response:
    """One column on one scale, with every fit of it that has been asked for."""

    def __init__(
        self,
        scores: "Scores",
        column: int,
        values: Floats,
        codes: Ints | None = None,
        cost: float = 0,
        searched: bool = True,
    ) -> None:
        self.scores, self.column, self.values, self.codes, self.searched = (scores, column, values, codes, searched)
        self.cross = scores.features.values @ values.T
        # A gain is a difference on one scale, so the Jacobian of the rescaling cancels.
        self.alone = (description_length(values[0]) if codes is None else logistic_loss(codes, values[:0])) - cost
        self._families: dict[int, Family] = {}

    def family(self, parents: int) -> Family:
        found = self._families.get(parents)
        if found is None:
            found = self._families[parents] = Family(self, parents)
        return found

    def select(self, allowed: int, required: int) -> Family:
        """Grow the parents greedily among `allowed`, then shrink them. Most steps are remembered ones."""
        best = self.family(required)
        while (grown := self._improved(best, best.candidates, allowed)) is not best:
            best = grown
        while (shrunk := self._improved(best, best.dispensable, ~required)) is not best:
            best = shrunk
        return best

    def _improved(self, family: Family, changes: list[int], permitted: int) -> Family:
        for change in changes:
            if change & permitted and (other := self.family(family.parents ^ change)).rough > family.rough:
                return other
        return family


class Scores:
    """Every column's fits, knocked in and out of one shared Gram matrix."""

    def __init__(self, sample: Table, rng: np.random.Generator, progress: Progress) -> None:
        self.progress = progress
        blocks = [Basis(column, values)(values) for column, values in zip(sample.columns, sample.values.T, strict=True)]
        self.features = features = Features(blocks, [len(block) for block in blocks], sample.rows)
        # Candidates are only ranked with these, so single precision does.
        self.single = features.values.astype(np.float32)
        self.leading = self.single[features.slots[:, :2]]
        self.leading_squares = np.square(self.leading).reshape(-1, sample.rows)
        self.value_counts = [np.unique(values, return_counts=True)[1] for values in sample.values.T]
        self.edge_cost = float(np.log(sample.rows) / 2 + np.log(len(blocks)))
        self.most_parents = int(np.clip(sample.rows // 8, 1, 20))
        self.residuals: OrderedDict[Family, Floats] = OrderedDict()
        self._sample, self._seed = sample, int(rng.integers(2**32))
        self._responses: dict[int, list[Response]] = {}

    def remember(self, family: Family, residuals: Floats) -> None:
        self.residuals[family] = residuals
        if len(self.residuals) > max(_REMEMBERED_CELLS // residuals.size, 1):
            self.residuals.popitem(last=False)

    def responses(self, column: int) -> list[Response]:
        if column not in self._responses:
            self._responses[column] = self._scales(column)
        return self._responses[column]

    def best(self, column: int, allowed: int, required: int) -> Family:
        """The best family among the allowed parents, on the best scale."""
        responses = self.responses(column)
        best = responses[0].family(required)
        for response in responses:
            if response.searched and (found := response.select(allowed, required)).gain > best.gain:
                best = found
        return best

    def drivers(self, column: int, without: int = 0) -> int:
        """The other columns that predict one, on any scale."""
        allowed = ~(without | 1 << column)
        return reduce(or_, (each.select(allowed, 0).parents for each in self.responses(column) if each.searched))

    def given(self, column: int, parents: int) -> Family:
        """The family with exactly these parents, on the best scale."""
        return max((response.family(parents) for response in self.responses(column)), key=lambda each: each.gain)

    def _scales(self, column: int) -> list[Response]:
        """A number as it is and, unless it is normal already, as normal scores, for noise inside a curve."""
        features, values = self.features, self._sample.values[:, column]
        if self._sample.columns[column].kind != "number":
            contrasts = features.values[features.slots[column, : max(features.widths[column], 1)]]
            return [Response(self, column, contrasts, np.unique(values, return_inverse=True)[1])]
        plain = standardised(without_ties(values, np.random.default_rng([self._seed, column])))
        normal = standardised(normal_scores(plain))
        likeness = float(plain @ normal) / len(plain)
        responses = [Response(self, column, plain[None])]
        if likeness < _NORMAL:
            responses.append(Response(self, column, normal[None], None, _RESCALING_COST, likeness < _NEARLY_NORMAL))
        return responses
