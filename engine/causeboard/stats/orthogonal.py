"""Inference from residuals: what is left of a target against what is new in a source."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincc, stdtrit

from causeboard.stats.arrays import TINY, Floats, Ints
from causeboard.stats.probe import Probe, chains
from causeboard.stats.tally import Tally


class Link(NamedTuple):
    p_value: float = 1.0
    strength: float = 0.0
    """Partial R², adjusted for the terms spent."""
    theta: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    curved: bool = False

    def in_units(self, unit: float) -> "Link":
        return self._replace(theta=self.theta * unit, ci_low=self.ci_low * unit, ci_high=self.ci_high * unit)


def weigh(probe: Probe, sums: Tally) -> list[Link]:
    """One link for each source, with θ in standard deviations."""
    targets, freedom = sums.score.shape[1], sums.freedom[:, None]
    p_values = np.minimum(np.min([_p_values(probe, sums, target) for target in range(targets)], axis=0) * targets, 1)

    explained, sizes = _cumulative(sums.gram, sums.cross, sums.rows)
    shares = explained / (sums.residual_squares[:, None] + TINY)
    shares = 1 - (1 - shares) * freedom / np.maximum(freedom - sizes, 1)
    straight, bent = shares[:, 0], shares[:, probe.width - 1]
    curved = (bent - straight > np.maximum(0.2 * bent, 15 / sums.freedom)) & (not probe.categorical)
    strengths = np.clip(shares[:, [0, probe.width - 1, -1]].max(axis=1), 0, 1)

    variation = np.where(sums.gram[:, 0, 0] > 1e-9 * sums.rows, sums.gram[:, 0, 0], np.nan)
    theta = sums.cross[:, 0, 0] / variation
    error = np.sqrt(sums.influence_squares * sums.scores / sums.robust_freedom) / variation
    margin = stdtrit(sums.robust_freedom, 0.975) * error
    found = (p_values, strengths, theta, theta - margin, theta + margin, curved)
    return [Link(*link) for link in zip(*(each.tolist() for each in found), strict=True)]


def _p_values(probe: Probe, sums: Tally, target: int) -> Floats:
    """Score tests. Each must pass with both the classical and the robust variance, which fail in opposite cases."""
    total = sums.score[:, target] / np.sqrt(1 + np.square(sums.slack) / sums.rows)[:, None]
    size = sums.signal_squares[:, target] + TINY
    variances = np.concatenate(
        [sums.gram * size[:, None, None], sums.score_gram[:, target] * sums.scores[:, None, None]]
    )
    counts = np.concatenate([sums.freedom, sums.robust_freedom + sums.clustered])[:, None]
    total, scale = np.concatenate([total, total])[..., None], np.tile(sums.rows * size, 2)
    smallest = np.ones(len(size))
    for chain, ends, shares in chains(probe):
        # Each ratio is an R², which has a beta distribution when there is no link.
        ratios, sizes = _cumulative(variances[:, chain[:, None], chain], total[:, chain], scale)
        ratios, sizes = np.minimum(ratios[:, ends], 1), sizes[:, ends]
        tails = np.where((sizes > 0) & (sizes < counts), betaincc(sizes / 2, (counts - sizes) / 2, ratios), 1)
        smallest = np.minimum(smallest, (tails.reshape(2, len(size), -1).max(axis=0) / shares).min(axis=1))
    return smallest


def _cumulative(gram: Floats, cross: Floats, scale: Floats) -> tuple[Floats, Ints]:
    """bᵀ G⁻¹ b for the first 1, 2, … features of each source, and how many of them are not redundant."""
    ridge = 1e-10 * (scale + gram.max(axis=(1, 2)))[:, None, None] + TINY
    factor = np.linalg.cholesky(gram + ridge * np.eye(gram.shape[1]))
    useful = factor.diagonal(axis1=1, axis2=2) ** 2 > 20 * ridge[:, 0]
    steps = np.square(np.linalg.solve(factor, cross)).sum(axis=2)
    return (steps * useful).cumsum(axis=1), useful.cumsum(axis=1)
