"""Do residuals have one mean and one variance in every environment?

As in the authors' R package: each environment against the rest by a t-test and an F-test, with Bonferroni's
correction. Both tests count rows, so they reject a true set too often when residuals are heavy-tailed or rows
are related. `Inflation` says by how much, and the tests then count fewer rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtr, fdtrc, stdtr

from causeboard.stats.arrays import TINY, Floats, Ints
from causeboard.stats.rows import Filter, autoregression


class Inflation(NamedTuple):
    """The sampling variance of a mean and of a variance, over that of independent Gaussian rows."""

    mean: float = 1.0
    variance: float = 1.0
    freedom: float = np.inf


def inflation(residuals: Floats, environments: Ints, groups: Ints | None, series: bool) -> Inflation:
    """Measured inside the environments, so that a difference between them cannot hide itself."""
    counts = np.bincount(environments)
    scores = Filter(environments)(residuals)
    scores /= np.sqrt(np.bincount(environments, scores**2) / counts + TINY)[environments]
    parts = [scores, (scores**2 - 1) / np.sqrt(2)]
    if groups is None:
        mean, variance = (max(_long_run_variance(part) if series else part.var(), 1.0) for part in parts)
        return Inflation(mean, variance)
    _, cells = np.unique(groups * len(counts) + environments, return_inverse=True)
    freedom = max(cells.max() + 1 - len(counts), 1)
    scale = (cells.max() + 1) / freedom / len(scores)
    mean, variance = (max(scale * (np.bincount(cells, part) ** 2).sum(), 1.0) for part in parts)
    return Inflation(mean, variance, freedom)


def _long_run_variance(values: Floats) -> float:
    lags = autoregression(values)
    return values.var() if lags is None else Filter(lags=lags)(values).var() / max(1 - lags.sum(), 1e-3) ** 2


def invariance_p(residuals: Floats, environments: Ints, inflated: Inflation, with_variances: bool) -> float:
    """`environments` holds each of the codes 0, 1, … at least twice."""
    powers = np.array([np.bincount(environments, residuals**power) for power in range(3)])
    counts, sums, squares = np.stack([powers, powers.sum(axis=1, keepdims=True) - powers], axis=1)
    means = sums / counts
    variances = np.maximum((squares - sums * means) / (counts - 1), TINY)
    errors = variances / counts
    welch = errors.sum(axis=0) ** 2 / (errors**2 / (counts - 1)).sum(axis=0)
    t = (means[0] - means[1]) / np.sqrt(inflated.mean * errors.sum(axis=0))
    tails = [stdtr(np.minimum(welch, inflated.freedom), -np.abs(t))]
    if with_variances:
        ratio = (*((counts - 1) / inflated.variance), variances[0] / variances[1])
        tails.append(np.minimum(fdtr(*ratio), fdtrc(*ratio)))
    return min(2 * float(np.min(tails)) * len(tails) * (powers.shape[1] - 1), 1.0)
