"""Choosing the curves and interactions with which some columns explain a response."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from causeboard.stats.arrays import TINY, Floats, Ints, cholesky, forward, solve

CURVE_COST = 2.0
"""Nats that each further function of a parent must earn."""
PRODUCT_COST = 3.5
"""Nats that a product must earn. It is higher because products are picked from many."""
FACTORS = 3
"""How many of a column's functions enter products."""
_PROMISING, _WORTH_A_LOOK = 5.0, 3.0
"""Screening χ² that the best product needs for any to be priced, and that each one priced needs."""


class Features:
    """The basis functions of several columns on the same rows, and the Gram matrix that all fits share."""

    def __init__(self, blocks: Iterable[Floats], widths: Sequence[int], rows: int) -> None:
        self.rows, self.widths = rows, np.array(widths, dtype=np.intp)
        starts = self.widths.cumsum() - self.widths
        self.values = np.zeros((sum(widths) + 1, rows))
        for start, block in zip(starts, blocks, strict=True):
            self.values[start : start + len(block)] = block
        self.owners = np.repeat(np.arange(len(widths) + 1), [*widths, 1])
        self.centres = self.values.mean(axis=1, keepdims=True)
        self.values -= self.centres
        self.gram = self.values @ self.values.T
        degree = np.arange(self.widths.max(initial=FACTORS))
        self.slots = np.where(degree < self.widths[:, None], starts[:, None] + degree, len(self.values) - 1)
        """Row of `values` for each column and degree. A narrow column is padded with the row of zeros."""

    def subgram(self, slots: Ints) -> Floats:
        return self.gram.take(slots, 0).take(slots, 1)


@dataclass(frozen=True)
class Terms:
    """A fitted mean. The additive part's own fit acts as one more parent in products, which bends the sum."""

    parents: Ints
    mains: Ints
    """Slots of the functions that enter alone."""
    factor: Floats
    """Cholesky factor of their Gram matrix."""
    additive: Floats
    """Their coefficients in the additive fit, scaled so that the fit has variance 1."""
    products: Ints
    """(2, products): positions in `factors`."""
    cost: float
    """Nats charged for everything beyond one function a parent."""

    def interactions(self, values: Floats, slots: Ints) -> Floats:
        """The products' rows, from basis functions laid out as in the `Features` that it was fitted on."""
        if not self.products.size:
            return values[:0]
        fit = np.bincount(self.mains, self.additive, len(values)) @ values
        return _multiplied(_factors(values, slots[self.parents], fit), self.products)


def fit_terms(features: Features, parents: Ints, response: Floats, cross: Floats) -> tuple[Terms, Floats]:
    """The terms worth their cost, and the residuals.

    `response` is (targets, rows), centred; `cross` is `features.values @ response.T`.
    """
    targets, rows = response.shape
    no_products = np.empty((2, 0), dtype=np.intp)
    if not len(parents):
        return Terms(parents, parents, np.empty((0, 0)), np.empty(0), no_products, 0.0), response
    mains = _choose_mains(features, parents, cross, float(np.vdot(response, response)))
    factor = cholesky(features.subgram(mains))
    coefficients = solve(factor, cross[mains]).T
    design = features.values[mains]
    fitted = coefficients @ design
    residuals = response - fitted
    cost = CURVE_COST * (len(mains) * targets - len(parents))
    spread = np.sqrt(fitted[0] @ fitted[0] / rows) + TINY
    products = no_products
    if len(parents) > 1 and rows > 10 * len(mains):
        factors = _factors(features.values, features.slots[parents], fitted[0] / spread)
        products, residuals = _choose_products(factors, design, factor, residuals)
        cost += PRODUCT_COST * products.shape[1] * targets
    return Terms(parents, mains, factor, coefficients[0] / spread, products, cost), residuals


def _choose_mains(features: Features, parents: Ints, cross: Floats, total: float) -> Ints:
    """Each parent's functions up to the last one that pays. One factorisation prices them all."""
    targets, widths = cross.shape[1], features.widths[parents]
    depth = max(1, min(widths.max(), features.rows // (3 * len(parents))))
    grid = features.slots[parents, :depth].T
    slots = grid.ravel()
    explained = np.square(forward(cholesky(features.subgram(slots)), cross[slots])).sum(axis=1)
    freedom = max(features.rows - 1 - np.minimum(widths, depth).sum(), 1) * targets
    noise = max(total - explained.sum(), TINY * total + TINY) / freedom
    worth = (explained.reshape(grid.shape) / (2 * noise) - CURVE_COST * targets).cumsum(axis=0)
    return grid[np.arange(depth)[:, None] <= worth.argmax(axis=0)]


def _factors(values: Floats, slots: Ints, fit: Floats) -> Floats:
    bounded = np.tanh(fit / 3) * 3
    return np.concatenate([values[slots[:, :FACTORS].ravel()], [fit, bounded * bounded - 1]])


def _multiplied(factors: Floats, pairs: Ints) -> Floats:
    products = factors[pairs[0]]
    products *= factors[pairs[1]]
    return products


@cache
def _pairs(parents: int) -> tuple[Ints, Floats]:
    """The products on offer, and a handicap that puts simple ones first."""
    owner = np.append(np.repeat(np.arange(parents), FACTORS), [-1, -2])
    degree = np.append(np.tile(np.arange(FACTORS), parents), [0, 1])
    left, right = np.triu_indices(len(owner))
    offered = ((owner[left] != owner[right]) | (owner[left] < 0)) & (degree[left] + degree[right] <= 3)
    pairs = np.array([left[offered], right[offered]])
    return pairs, 1 / (1 + 0.5 * degree[pairs].sum(axis=0))


def _choose_products(factors: Floats, design: Floats, factor: Floats, residuals: Floats) -> tuple[Ints, Floats]:
    """Screen all products by their raw correlation with the residuals, then price the best exactly."""
    targets, rows = residuals.shape
    pairs, handicap = _pairs((len(factors) - 2) // FACTORS)
    noise = float(np.vdot(residuals, residuals)) / residuals.size + TINY
    # Products are only ranked with these, so single precision does.
    single = factors.astype(np.float32)
    squares = single * single
    raw = sum(np.square((single * residual) @ single.T) for residual in residuals.astype(np.float32))
    promise = (raw / (squares @ squares.T + TINY))[pairs[0], pairs[1]] * handicap / (noise * targets)
    best = np.argsort(-promise)[: min(np.count_nonzero(promise > _WORTH_A_LOOK), 30, rows // 20)]
    if not len(best) or promise[best[0]] < _PROMISING:
        return pairs[:, best], residuals
    products = _multiplied(factors, pairs[:, best])
    products -= products.sum(axis=1, keepdims=True) / rows
    overlap = design @ products.T
    weights = solve(factor, overlap)
    gram = products @ products.T
    gram.flat[:: len(gram) + 1] *= 1 + 1e-7
    gram -= overlap.T @ weights
    cross = products @ residuals.T
    explained = np.square(forward(cholesky(gram), cross)).sum(axis=1)
    noise = max(noise - explained.sum() / residuals.size, TINY)
    kept = np.flatnonzero(explained > 2 * PRODUCT_COST * targets * noise)
    coefficients = solve(cholesky(gram[kept][:, kept]), cross[kept]).T
    fitted = coefficients @ products[kept] - (coefficients @ weights[:, kept].T) @ design
    return pairs[:, best[kept]], residuals - fitted
