"""Orthonormal functions of one column, ordered from straight to rough."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from causeboard.stats.arrays import Floats, cholesky, forward
from causeboard.tables.table import Column

_SQUASH = 3.0
"""Standard deviations of the warped column beyond which the curves level off."""
_SHARES = np.linspace(0.01, 0.99, 33)
_SAMPLE = 4000


def basis_width(rows: int) -> int:
    """How many functions of a number this many rows can support."""
    return int(np.clip(round(rows ** (1 / 3)), 2, 12))


@dataclass(frozen=True)
class Warp:
    """asinh((z − centre) / width), standardised: a smooth rescaling that runs from linear to logarithmic."""

    centre: float
    width: float
    mean: float
    deviation: float

    def __call__(self, z: Floats) -> Floats:
        return (np.arcsinh((z - self.centre) / self.width) - self.mean) / self.deviation

    @classmethod
    def towards_normal(cls, ordered: Floats) -> "Warp":
        """The warp under which the sorted, standardised values look most normal, the mildest among near equals."""
        quantiles = ordered[(_SHARES * len(ordered)).astype(int)]
        centres = np.array([ordered[0], quantiles[16], ordered[-1]])
        widths = np.array([30, 2, 1, 0.5, 0.2, 0.1, 0.03, 0.01])
        warped = np.arcsinh((quantiles - centres[:, None]) / widths[:, None, None])
        warped -= warped.mean(axis=-1, keepdims=True)
        likeness = warped @ _normal_direction() / (np.linalg.norm(warped, axis=-1) + 1e-300)
        width, centre = np.unravel_index(np.argmax(likeness > likeness.max() - 0.004), likeness.shape)
        values = np.arcsinh((ordered - centres[centre]) / widths[width])
        return cls(centres[centre], widths[width], values.mean(), values.std() + 1e-300)


@cache
def _normal_direction() -> Floats:
    scores = ndtri(_SHARES)
    return scores / np.linalg.norm(scores)


class Basis:
    """Functions with mean 0 and variance 1 on the column's rows, each orthogonal to those before it.

    A number's first function is the number itself. The others are polynomials in a warped and squashed copy,
    so they are bounded and follow skewed data. A category's functions span its indicators.
    """

    def __init__(self, column: Column, values: Floats) -> None:
        ordered = np.sort(values[~np.isnan(values)])
        starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
        self.mean, self.deviation = ordered.mean() if len(ordered) else 0.0, 1.0
        self._levels: Floats | None = None
        self._degrees: list[int] = []
        if column.kind == "category":
            counts = np.diff(starts, append=len(ordered))
            self._levels = ordered[starts[np.argsort(-counts, kind="stable")][:-1]]
        elif len(starts) > 1:
            self.deviation = ordered.std()
            self._choose_curves(ordered, min(basis_width(len(ordered)), len(starts) - 1))
        self._orthonormalise(ordered)

    def __len__(self) -> int:
        return len(self._rotation)

    def __call__(self, values: Floats, width: int | None = None) -> Floats:
        """The first `width` functions at `values`, shape (width, rows). A gap gives zeros."""
        raw = self._raw(values, len(self) if width is None else min(width, len(self)))
        raw -= self._centre[: len(raw)]
        if (gaps := np.isnan(values)).any():
            raw[:, gaps] = 0
        return self._rotation[: len(raw), : len(raw)] @ raw

    def _choose_curves(self, ordered: Floats, width: int) -> None:
        z = (ordered[:: 1 + len(ordered) // _SAMPLE] - self.mean) / self.deviation
        self._warp = Warp.towards_normal(z)
        # The warp itself is the most telling curve of a skewed column, and redundant for any other.
        first = 1 if self._warp.width < 30 else 2
        self._degrees = list(range(first, first + width - 1))

    def _raw(self, values: Floats, width: int) -> Floats:
        if self._levels is not None:
            return (values == self._levels[:width, None]).astype(float)
        raw = np.empty((width, len(values)))
        raw[0] = (values - self.mean) / self.deviation
        if width > 1:
            u = np.tanh(self._warp(raw[0]) / _SQUASH)
            raw[1] = u ** self._degrees[0]
            for row in range(2, width):
                np.multiply(raw[row - 1], u, out=raw[row])
        return raw

    def _orthonormalise(self, ordered: Floats) -> None:
        # Evenly spaced order statistics stand for a long column, and the extremes are among them.
        if len(ordered) > _SAMPLE and self._levels is None:
            ordered = ordered[np.linspace(0, len(ordered) - 1, _SAMPLE).astype(int)]
        raw = self._raw(ordered, 1 + len(self._degrees) if self._levels is None else len(self._levels))
        self._centre = raw.sum(axis=1, keepdims=True) / max(len(ordered), 1)
        raw -= self._centre
        gram = raw @ raw.T / max(len(ordered), 1)
        scale = np.sqrt(gram.diagonal()) + 1e-12
        factor = cholesky(gram / np.outer(scale, scale))
        width = int(np.argmin(np.append(factor.diagonal() > 3e-4, False))) or min(len(raw), 1)
        self._rotation = forward(factor[:width, :width], np.diag(1 / scale[:width]))
        if self._levels is None:
            # θ is read off the first function, so that one is the standardised column exactly.
            self._centre[0], self._rotation[0, 0] = 0, 1
