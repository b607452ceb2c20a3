"""How many nats a set of parents saves in describing a column, and which set saves most."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causeboard.graphs.sample import without_ties
from causeboard.progress import Progress
from causeboard.stats.arrays import TINY, Floats, Ints, cholesky, forward, normal_scores, standardised
from causeboard.stats.basis import Basis
from causeboard.stats.noise import entropy, log_spread, logistic_loss
from causeboard.stats.terms import CURVE_COST, FACTORS, Features, Terms, fit_terms
from causeboard.tables.table import Table

EDGE = float(os.environ.get("EDGE", 1))
ALT = float(os.environ.get("ALT", 0.97))
ALTC = float(os.environ.get("ALTC", 5))
HET = float(os.environ.get("HET", 1))


def members(mask: int) -> Iterator[int]:
    """The columns in a set. Sets of columns are bit masks, which makes them cheap keys."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Response:
    """One column on one scale, with every fit of it that has been asked for."""

    def __init__(self, scores: "Scores", column: int, values: Floats, codes: Ints | None, cost: float) -> None:
        self.scores, self.column, self.values, self.codes, self.cost = scores, column, values, codes, cost
        self.cross = scores.features.values @ values.T
        self.alone = len(values[0]) * entropy(values[0]) if codes is None else logistic_loss(codes, values[:0])
        self._families: dict[int, Family] = {}

    def family(self, parents: int) -> "Family":
        found = self._families.get(parents)
        if found is None:
            found = self._families[parents] = Family(self, parents)
        return found

    def select(self, allowed: int, required: int) -> "Family":
        """Grow the parents greedily among `allowed`, then shrink them."""
        best = self.family(required)
        grew = True
        while grew:
            grew = False
            for candidate in best.candidates:
                if candidate & allowed and (wider := self.family(best.parents | candidate)).rough > best.rough:
                    best, grew = wider, True
                    break
        while True:
            for candidate in best.dispensable:
                if not candidate & required and (less := self.family(best.parents ^ candidate)).rough > best.rough:
                    best = less
                    break
            else:
                return best


class Family:
    """A response and its parents. Choosing parents needs only the quick `rough`; orders compare `gain`."""

    def __init__(self, response: Response, parents: int) -> None:
        self.response, self.parents = response, parents
        scores = response.scores
        scores.progress(0, "Searching orders")
        columns = np.fromiter(members(parents), dtype=np.intp)
        self.terms, residuals = fit_terms(scores.features, columns, response.values, response.cross)
        self.residuals = residuals.astype(np.float32)
        self.noise = float(np.vdot(residuals, residuals)) / residuals.size + TINY
        self.cost = self.terms.cost + scores.edge_cost * len(columns)
        self.rough = -(residuals.size - 2 * len(self.terms.mains)) / 2 * np.log(self.noise) - self.cost

    @cached_property
    def gain(self) -> float:
        """Nats saved against describing the column alone, less the cost of the model."""
        if not self.parents:
            return 0.0
        response, features = self.response, self.response.scores.features
        if response.codes is not None:
            edges = self.cost - self.terms.cost
            straight = features.values[features.slots[self.terms.parents, 0]]
            loss = logistic_loss(response.codes, straight) + CURVE_COST * len(straight) * (len(response.values) - 1)
            if len(self.terms.mains) > len(straight) or self.terms.products.size:
                design = self.terms.design(features.values, features.slots)
                loss = min(loss, logistic_loss(response.codes, design) + self.terms.cost)
            return response.alone - loss - edges
        return response.alone - self.standardised()[1] - self.cost - response.cost

    def standardised(self) -> tuple[Floats, float]:
        """The noise with any change of spread taken out, and the nats needed to describe the residuals."""
        features, residuals = self.response.scores.features, self.residuals[0].astype(float)
        nats = features.rows * entropy(residuals)
        if not self.parents or not HET:
            return residuals, nats
        terms = features.values[features.slots[self.terms.parents, :FACTORS].ravel()]
        spread, cost = log_spread(residuals, terms)
        if spread is not None:
            scaled = residuals * np.exp(-spread)
            if (scaled_nats := features.rows * entropy(scaled) + cost) < nats:
                return scaled, scaled_nats
        return residuals, nats

    @cached_property
    def candidates(self) -> list[int]:
        """Other columns that promise to pay their way, the most promising first."""
        scores, terms = self.response.scores, self.terms
        features, residuals = scores.features, self.residuals
        if len(terms.parents) >= scores.most_parents:
            return []
        targets = len(residuals)
        novelty = features.gram.diagonal() + TINY
        if self.parents:
            known = forward(cholesky(features.subgram(terms.mains)), features.gram[terms.mains])
            novelty = np.maximum(novelty - np.einsum("ij,ij->j", known, known), 1e-6 * novelty)
        worth = np.square(scores.single @ residuals.T).sum(axis=1) / (2 * self.noise * novelty)
        promise = (worth[features.slots] - CURVE_COST * targets).cumsum(axis=1).max(axis=1) + CURVE_COST
        if self.parents and targets == 1:
            moderators = scores.leading[terms.parents].reshape(-1, features.rows) * residuals
            products = np.square(scores.leading.reshape(-1, features.rows) @ moderators.T)
            sizes = np.square(scores.leading).reshape(-1, features.rows) @ np.square(moderators).T + TINY
            promise += np.maximum(products / (2 * sizes) - 3.5, 0).reshape(len(promise), -1).sum(axis=1)
        promise[terms.parents] = promise[self.response.column] = 0
        ranked = np.argsort(-promise)[: np.count_nonzero(promise > 0.8 * scores.edge_cost)]
        return [1 << column for column in ranked.tolist()]

    @cached_property
    def dispensable(self) -> list[int]:
        """Parents whose own terms add little beside the others', the weakest first."""
        scores, terms = self.response.scores, self.terms
        if len(terms.parents) < 2:
            return []
        features = scores.features
        precision = np.linalg.inv(features.subgram(terms.mains) + 1e-7 * np.eye(len(terms.mains)))
        coefficients = precision @ self.response.cross[terms.mains]
        owners = scores.owners[terms.mains]
        blocks = precision * (owners[:, None] == owners)
        lost = (coefficients * np.linalg.solve(blocks, coefficients)).sum(axis=1) / (2 * self.noise)
        worth = np.bincount(owners, lost - CURVE_COST * len(self.residuals))[terms.parents] + CURVE_COST
        weakest = np.argsort(worth)[: np.count_nonzero(worth < 2 * scores.edge_cost)]
        return [1 << column for column in terms.parents[weakest].tolist()]


class Scores:
    """Every column's fits, on one shared Gram matrix."""

    def __init__(self, sample: Table, rng: np.random.Generator, progress: Progress) -> None:
        self.progress = progress
        blocks = [Basis(column, values)(values) for column, values in zip(sample.columns, sample.values.T, strict=True)]
        self.features = features = Features(blocks, sample.rows)
        self.single = features.values.astype(np.float32)
        self.leading = self.single[features.slots[:, :2]]
        self.owners = np.repeat(np.arange(len(blocks) + 1), [*features.widths, 1])
        self.edge_cost = EDGE * (np.log(sample.rows) / 2 + np.log(len(blocks)))
        self.most_parents = max(1, min(15, sample.rows // 8))
        self._sample, self._seed = sample, rng.integers(2**32)
        self._responses: dict[int, list[Response]] = {}

    def responses(self, column: int) -> list[Response]:
        if column not in self._responses:
            self._responses[column] = self._scales(column)
        return self._responses[column]

    def _scales(self, index: int) -> list[Response]:
        sample, features, rng = self._sample, self.features, np.random.default_rng([self._seed, index])
        values = sample.values[:, index]
        block = features.values[features.slots[index, : max(features.widths[index], 1)]]
        if sample.columns[index].kind != "number":
            return [Response(self, index, block, np.unique(values, return_inverse=True)[1], 0)]
        plain = standardised(without_ties(values, rng))
        normal = standardised(normal_scores(plain))
        responses = [Response(self, index, plain[None], None, 0)]
        if plain @ normal < ALT * sample.rows:
            responses.append(Response(self, index, normal[None], None, ALTC))
        return responses

    def best(self, column: int, allowed: int, required: int = 0) -> Family:
        families = [response.select(allowed, required) for response in self.responses(column)]
        families.append(self.responses(column)[0].family(required))
        return max(families, key=lambda family: family.gain)

    def given(self, column: int, parents: int) -> Family:
        return max((response.family(parents) for response in self.responses(column)), key=lambda f: f.gain)
