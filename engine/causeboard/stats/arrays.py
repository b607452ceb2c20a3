"""Array types and the least-squares steps that every fit shares. Features are rows: shape (features, n)."""

from copy import copy
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.special import ndtri

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

TINY = 1e-12


def cholesky(gram: Floats) -> Floats:
    """The lower factor. A trace of ridge gives a redundant feature no weight instead of an error."""
    ridged = np.array(gram, order="F")
    diagonal = ridged.reshape(-1, order="F")[:: len(gram) + 1]
    diagonal += 1e-10 * diagonal + 1e-10
    return lapack.dpotrf(ridged, lower=1, overwrite_a=1)[0]


def forward(factor: Floats, right: Floats) -> Floats:
    """L⁻¹ b: what each feature explains beyond those before it."""
    return lapack.dtrtrs(factor, right, lower=1)[0] if len(factor) else right


def solve(factor: Floats, right: Floats) -> Floats:
    """(L Lᵀ)⁻¹ b."""
    return lapack.dpotrs(factor, right, lower=1)[0] if len(factor) else right


class Projection:
    """Removes from any features the part that `controls` explain."""

    def __init__(self, controls: Floats) -> None:
        self.controls, self.terms = controls, len(controls)
        self._gram = controls @ controls.T
        self.factor = cholesky(self._gram)

    def without(self, terms: Ints) -> "Projection":
        """The projection on fewer controls. A vast penalty switches a term off, so no rows are copied."""
        fewer, gram = copy(self), self._gram.copy()
        gram[terms, terms] += 1e30
        fewer.terms, fewer.factor = self.terms - len(terms), cholesky(gram)
        return fewer

    def coefficients(self, features: Floats) -> Floats:
        return solve(self.factor, self.controls @ features.T).T

    def residuals(self, features: Floats) -> Floats:
        fits = self.coefficients(features) @ self.controls
        return np.subtract(features, fits, out=fits)


def midranks(values: Floats) -> Floats:
    """Ranks scaled into (0, 1). Ties share their middle rank."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[which] / len(values)


def normal_scores(values: Floats) -> Floats:
    order = np.argsort(values)
    ordered = values[order]
    if (ordered[1:] == ordered[:-1]).any():
        return ndtri(midranks(values))
    scores = np.empty(len(values))
    scores[order] = _normal_quantiles(len(values))
    return scores


@lru_cache(maxsize=2)
def _normal_quantiles(rows: int) -> Floats:
    return ndtri((np.arange(rows) + 0.5) / rows)


def standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / (np.sqrt((centred**2).mean(axis=-1, keepdims=True)) + 1e-300)
