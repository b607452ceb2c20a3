"""One column explained by one set of parents. Sets of columns are bit masks, which makes them cheap keys."""

from collections.abc import Iterator
from functools import cached_property
from math import log
from typing import TYPE_CHECKING

import numpy as np

from causeboard.stats.arrays import TINY, Floats, cholesky, forward, solve
from causeboard.stats.noise import description_length, log_spread, logistic_loss
from causeboard.stats.terms import CURVE_COST, FACTORS, PRODUCT_COST, fit_terms

if TYPE_CHECKING:
    from causeboard.graphs.score import Response


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Family:
    """Choosing parents needs only `rough`, a penalised variance. Orders are compared by `gain`."""

    def __init__(self, response: "Response", parents: int) -> None:
        self.response, self.parents = response, parents
        scores = response.scores
        scores.progress(0, "Searching orders")
        self.terms, residuals = fit_terms(
            scores.features, np.fromiter(members(parents), np.intp), response.values, response.cross
        )
        scores.remember(self, residuals)
        self.noise = float(np.vdot(residuals, residuals)) / residuals.size + TINY
        self.cost = self.terms.cost + scores.edge_cost * len(self.terms.parents)
        self.rough = -(residuals.size - 2 * len(self.terms.mains)) / 2 * log(self.noise) - self.cost

    @property
    def residuals(self) -> Floats:
        response, scores = self.response, self.response.scores
        if self not in scores.residuals:
            scores.remember(self, fit_terms(scores.features, self.terms.parents, response.values, response.cross)[1])
        return scores.residuals[self]

    @cached_property
    def gain(self) -> float:
        """Nats saved against describing the column alone, less the cost of the model."""
        if not self.parents:
            return 0.0
        needed = self.standardised()[1] if self.response.codes is None else self._discrete_length()
        return self.response.alone - needed - self.cost

    def standardised(self) -> tuple[Floats, float]:
        """The noise with any change of spread taken out, and the nats needed to describe the residuals."""
        features, residuals = self.response.scores.features, self.residuals[0]
        nats = description_length(residuals)
        leading = features.values[features.slots[self.terms.parents, :FACTORS]]
        spread, cost = log_spread(residuals, leading, self.response.values[0] - residuals)
        if spread is not None:
            scaled = residuals * np.exp(-spread)
            if (scaled_nats := description_length(scaled) + cost) < nats:
                return scaled, scaled_nats
        return residuals, nats

    def _discrete_length(self) -> float:
        """Least squares bends to follow a logistic curve, so straight terms get a chance too, with a refund."""
        features, terms, codes = self.response.scores.features, self.terms, self.response.codes
        assert codes is not None
        straight = features.values[features.slots[terms.parents, 0]]
        refund = terms.cost - CURVE_COST * len(straight) * (len(self.response.values) - 1)
        loss = logistic_loss(codes, straight) - refund
        if not refund:
            return loss
        design = np.concatenate([features.values[terms.mains], terms.interactions(features.values, features.slots)])
        return min(loss, logistic_loss(codes, design))

    @cached_property
    def candidates(self) -> list[int]:
        """Other columns that promise to pay their way, the most promising first."""
        scores, terms = self.response.scores, self.terms
        if len(terms.parents) >= scores.most_parents:
            return []
        features, residuals = scores.features, self.residuals.astype(np.float32)
        size = features.gram.diagonal() + TINY
        known = forward(terms.factor, features.gram[terms.mains])
        novelty = np.maximum(size - np.einsum("ij,ij->j", known, known), 1e-6 * size)
        worth = np.square(scores.single @ residuals.T).sum(axis=1) / (2 * self.noise * novelty)
        promise = (worth[features.slots] - CURVE_COST * len(residuals)).cumsum(axis=1).max(axis=1) + CURVE_COST
        if self.parents and len(residuals) == 1:
            # A column may matter only together with a parent.
            moderated = scores.leading[terms.parents].reshape(-1, features.rows) * residuals
            together = np.square(scores.leading.reshape(-1, features.rows) @ moderated.T)
            together /= 2 * (scores.leading_squares @ np.square(moderated).T) + TINY
            promise += np.maximum(together - PRODUCT_COST, 0).reshape(len(promise), -1).sum(axis=1)
        promise[terms.parents] = promise[self.response.column] = 0
        ranked = np.argsort(-promise)[: np.count_nonzero(promise > 0.8 * scores.edge_cost)]
        return [1 << column for column in ranked.tolist()]

    @cached_property
    def dispensable(self) -> list[int]:
        """Parents whose own terms add little beside the others', by a Wald statistic, the weakest first."""
        scores, terms = self.response.scores, self.terms
        if len(terms.parents) < 2:
            return []
        precision = solve(terms.factor, np.eye(len(terms.mains)))
        coefficients = precision @ self.response.cross[terms.mains]
        owners = scores.features.owners[terms.mains]
        lost = np.square(
            forward(cholesky(precision * (owners[:, None] == owners) * scores.features.rows), coefficients)
        )
        lost = lost.sum(axis=1) * scores.features.rows / (2 * self.noise) - CURVE_COST * len(self.response.values)
        worth = np.bincount(owners, lost, len(scores.features.slots))[terms.parents] + CURVE_COST
        weakest = np.argsort(worth)[: np.count_nonzero(worth < 2 * scores.edge_cost)]
        return [1 << column for column in terms.parents[weakest].tolist()]
