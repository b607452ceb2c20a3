"""Inference from residuals: what is left of a target against what is new in a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincc, stdtrit

from causeboard.stats.arrays import TINY, Floats, Ints
from causeboard.stats.rows import Dependence, group_sums

_MOST_MODERATORS = 6
_MOST_CURVES = 9
_MISSED_SHARE, _MOST_MODEL_ERROR = 0.003, 0.025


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


@dataclass(frozen=True)
class Probe:
    """The shapes in which a source may show, as nested tests that share the significance level.

    Its features are `width` functions of the source, then two of them times each of `moderators` other columns.
    """

    width: int
    moderators: int = 0
    categorical: bool = False

    @classmethod
    def affordable(cls, width: int, given: int, categorical: bool, freedom: int) -> "Probe":
        width = min(width, max(1, freedom // 2 if categorical else min(freedom // 8, _MOST_CURVES)))
        return cls(width, min(given, _MOST_MODERATORS, freedom // 50), categorical)

    def features(self, blocks: Sequence[Floats], leading: Floats) -> Floats:
        """(sources, features, rows). Products are of bounded copies, so that no one row decides."""
        width, count = self.width, self.moderators
        features = np.empty((len(blocks), width + count * min(width, 2), leading.shape[-1]))
        moderators = np.tanh(leading[:count, 0] / 2)
        for own, block in zip(features, blocks, strict=True):
            own[:width] = block[:width]
            for degree in range(min(width, 2) if count else 0):
                np.multiply(np.tanh(block[degree] / 2), moderators, out=own[width + degree * count :][:count])
        return features


@cache
def _chains(probe: Probe) -> list[tuple[Ints, Ints, Floats]]:
    """Sequences of features, each with the places where a test ends and that test's share of α."""
    width, products = probe.width, probe.moderators * min(probe.width, 2)
    alone = [(1, 0.45), (min(width, 3), 0.15), (min(width, 5), 0.1), (width, 0.05)]
    chains = [(np.arange(width), alone)]
    if probe.categorical:
        chains = [(np.arange(width + products), [(width, 0.8), (width + products, 0.2)])]
    elif products:
        low, middle, first = min(width, 2), min(width, 4), width + probe.moderators
        joint = np.r_[:low, width:first, low:middle, first : width + products]
        chains.append((joint, [(low + probe.moderators, 0.15), (len(joint), 0.1)]))
    total = sum(share for _, tests in chains for _, share in tests)
    shares = [np.bincount([size - 1 for size, _ in tests], [share for _, share in tests]) for _, tests in chains]
    return [
        (chain, np.flatnonzero(each), each[each > 0] / total) for (chain, _), each in zip(chains, shares, strict=True)
    ]


def model_error(target_left: float, sources: Floats, novel: Floats) -> Floats:
    """How far two columns' residuals may correlate merely because no fit is exact.

    What the controls miss of their effect on both columns looks like a link, and with enough rows it would be a
    significant one. It grows with how much they explain of each, and is nil for a source unrelated to them.
    `target_left` is the share of the target's variance that they leave, and `novel` what they leave of `sources`.
    """
    source_ratio = np.vecdot(sources, sources) / (np.vecdot(novel, novel) + TINY) - 1
    ratios = max(1 / (target_left + TINY) - 1, 0) * np.maximum(source_ratio, 0)
    return np.minimum(_MISSED_SHARE * np.sqrt(ratios), _MOST_MODEL_ERROR)


def weigh(
    residuals: Floats,
    signal: Floats,
    novel: Floats,
    probe: Probe,
    dependence: Dependence,
    terms: int,
    slack: Floats | float = 0.0,
) -> list[Link]:
    """One link for each source, with θ in standard deviations.

    `novel` (sources, features, rows) is each source's probe less its fit by `terms` controls. `residuals` is the
    target less its fit by the same, and `signal` the version of that which is tested. Both are (targets, rows), or
    (sources, targets, rows) where they differ by source. `slack` is the `model_error`.
    """
    rows = novel.shape[-1]
    freedom, units = dependence.freedom(rows, terms), dependence.units(rows, terms)
    gram = _inner(novel, novel)
    each_target = [_p_values(each, novel, gram, probe, dependence, terms, slack) for each in np.moveaxis(signal, -2, 0)]
    p_values = np.minimum(np.min(each_target, axis=0) * len(each_target), 1)

    cross = _inner(novel, residuals)
    explained, sizes = _cumulative(gram, cross, rows)
    shares = explained / (np.vecdot(residuals, residuals).sum(axis=-1, keepdims=True) + TINY)
    shares = 1 - (1 - shares) * freedom / np.maximum(freedom - sizes, 1)
    straight, bent = shares[:, 0], shares[:, probe.width - 1]
    curved = (bent - straight > np.maximum(0.2 * bent, 15 / freedom)) & (not probe.categorical)
    strengths = np.clip(shares[:, [0, probe.width - 1, -1]].max(axis=1), 0, 1)

    # Equation 5 of the OSS paper, with the variance of its influence function.
    variation = np.where(gram[:, 0, 0] > 1e-9 * rows, gram[:, 0, 0], np.nan)
    theta = cross[:, 0, 0] / variation
    influence = novel[:, 0] * -theta[:, None]
    influence += residuals[..., 0, :]
    influence *= novel[:, 0]
    influence = _summed(influence, dependence)
    margin = stdtrit(units, 0.975) * np.sqrt(np.vecdot(influence, influence) * influence.shape[1] / units) / variation
    found = (p_values, strengths, theta, theta - margin, theta + margin, curved)
    return [Link(*link) for link in zip(*(each.tolist() for each in found), strict=True)]


def _p_values(
    signal: Floats, novel: Floats, gram: Floats, probe: Probe, dependence: Dependence, terms: int, slack: Floats | float
) -> Floats:
    """Score tests. Each must pass with both the classical and the robust variance, which fail in opposite cases."""
    rows = signal.shape[-1]
    scores = _summed(novel * signal[..., None, :], dependence)
    total = scores.sum(axis=-1, keepdims=True) / np.sqrt(1 + rows * np.square(np.reshape(slack, (-1, 1, 1))))
    size = np.reshape(np.vecdot(signal, signal), (-1, 1, 1)) + TINY
    variances = np.concatenate([gram * size, _inner(scores, scores) * scores.shape[-1]])
    robust_count = dependence.units(rows, terms) + (dependence.clusters is not None)
    counts = np.repeat([dependence.freedom(rows, terms), robust_count], len(novel))[:, None]
    total, scale = np.concatenate([total, total]), rows * size.max()
    smallest = np.ones(len(novel))
    for chain, ends, shares in _chains(probe):
        # Each ratio is an R², which has a beta distribution when there is no link.
        ratios, sizes = _cumulative(variances[:, chain[:, None], chain], total[:, chain], scale)
        ratios, sizes = np.minimum(ratios[:, ends], 1), sizes[:, ends]
        tails = np.where((sizes > 0) & (sizes < counts), betaincc(sizes / 2, (counts - sizes) / 2, ratios), 1)
        smallest = np.minimum(smallest, (tails.reshape(2, len(novel), -1).max(axis=0) / shares).min(axis=1))
    return smallest


def _cumulative(gram: Floats, cross: Floats, scale: float) -> tuple[Floats, Ints]:
    """bᵀ G⁻¹ b for the first 1, 2, … features of each source, and how many of them are not redundant."""
    ridge = 1e-10 * (scale + gram.max(axis=(1, 2), keepdims=True)) + TINY
    factor = np.linalg.cholesky(gram + ridge * np.eye(gram.shape[1]))
    useful = factor.diagonal(axis1=1, axis2=2) ** 2 > 20 * ridge[:, 0]
    steps = np.square(np.linalg.solve(factor, cross)).sum(axis=2)
    return (steps * useful).cumsum(axis=1), useful.cumsum(axis=1)


def _inner(first: Floats, second: Floats) -> Floats:
    return first @ second.swapaxes(-1, -2)


def _summed(scores: Floats, dependence: Dependence) -> Floats:
    return scores if dependence.clusters is None else group_sums(scores, dependence.clusters)
