"""Inference from residuals: what is left of a target against what is new in a source."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincc, stdtrit

from causeboard.stats.arrays import TINY, Floats, Ints
from causeboard.stats.rows import Dependence, group_sums

MOST_MODERATORS = 6
MISSED_SHARE = 0.003
MOST_MODEL_ERROR = 0.025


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

    def features(self, block: Floats, leading: Floats) -> Floats:
        """(…, width, rows) → (…, features, rows). Products are of bounded copies, so that no one row decides."""
        if not self.moderators:
            return block
        products = np.tanh(block[..., :2, None, :] / 2) * np.tanh(leading[: self.moderators, 0] / 2)
        return np.concatenate([block, products.reshape(*block.shape[:-2], -1, block.shape[-1])], axis=-2)

    def chains(self) -> list[tuple[Ints, dict[int, float]]]:
        """Sequences of features, each with the share of α for the test of its first so many."""
        width, products = self.width, self.moderators * min(self.width, 2)
        if self.categorical:
            return [(np.arange(width + products), _shares((width, 0.8), (width + products, 0.2)))]
        alone = [(1, 0.45), (min(width, 3), 0.15), (min(width, 5), 0.1), (width, 0.05)]
        if not products:
            return [(np.arange(width), _shares(*((size, share / 0.75) for size, share in alone)))]
        low, middle, first = min(width, 2), min(width, 4), width + self.moderators
        joint = np.r_[:low, width:first, low:middle, first : width + products]
        return [(np.arange(width), _shares(*alone)), (joint, {low + self.moderators: 0.15, len(joint): 0.1})]

    @classmethod
    def affordable(cls, width: int, given: int, categorical: bool, freedom: int) -> "Probe":
        width = min(width, max(1, freedom // (2 if categorical else 8)))
        return cls(width, min(given, MOST_MODERATORS, freedom // 50), categorical)


def _shares(*tests: tuple[int, float]) -> dict[int, float]:
    return {size: sum(share for same, share in tests if same == size) for size, _ in tests}


def model_error(target_left: float, source_left: Floats | float) -> Floats:
    """How far two columns' residuals may correlate merely because no fit is exact.

    Each argument is the share of a column's variance that the controls leave. What the controls miss of their
    effect on both columns looks like a link, and with enough rows it would be a significant one. It grows with
    how much the controls explain of each, and is nil for a source that is unrelated to them.
    """
    ratios = np.maximum(1 / (target_left + TINY) - 1, 0) * np.maximum(1 / (source_left + TINY) - 1, 0)
    return np.minimum(MISSED_SHARE * np.sqrt(ratios), MOST_MODEL_ERROR)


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

    `residuals` (targets, rows) is the target less its fit by `terms` controls, and `signal` the version of it
    that is tested. `novel` (sources, features, rows) is each source's probe less its fit by the same controls.
    """
    rows = novel.shape[-1]
    freedom, units = dependence.freedom(rows, terms), dependence.units(rows, terms)
    gram = novel @ novel.swapaxes(1, 2)
    p_values = np.min(
        [_p_values(each, novel, gram, probe, dependence, terms, slack) for each in signal], axis=0
    )
    p_values = np.minimum(p_values * len(signal), 1)

    cross = novel @ residuals.T
    explained, sizes = _cumulative(gram, cross, rows)
    shares = explained / (np.vdot(residuals, residuals) + TINY)
    shares = 1 - (1 - shares) * freedom / np.maximum(freedom - sizes, 1)
    straight, bent = shares[:, 0], shares[:, probe.width - 1]
    curved = (bent - straight > np.maximum(0.2 * bent, 15 / freedom)) & (not probe.categorical)
    strengths = np.clip(shares[:, [0, probe.width - 1, -1]].max(axis=1), 0, 1)

    # Equation 5 of the OSS paper, with the variance of its influence function.
    variation = np.where(gram[:, 0, 0] > 1e-9 * rows, gram[:, 0, 0], np.nan)
    theta = cross[:, 0, 0] / variation
    influence = _summed(novel[:, 0] * (residuals[0] - theta[:, None] * novel[:, 0]), dependence)
    error = np.sqrt(np.einsum("ij,ij->i", influence, influence) * influence.shape[1] / units) / variation
    margin = stdtrit(units, 0.975) * error
    found = (p_values, strengths, theta, theta - margin, theta + margin, curved)
    return [Link(*link) for link in zip(*(each.tolist() for each in found), strict=True)]


def _p_values(
    signal: Floats,
    novel: Floats,
    gram: Floats,
    probe: Probe,
    dependence: Dependence,
    terms: int,
    slack: Floats | float,
) -> Floats:
    """Score tests. Each must pass with both the classical and the robust variance, which fail in opposite cases."""
    rows = len(signal)
    freedom, units = dependence.freedom(rows, terms), dependence.units(rows, terms)
    scores = _summed(novel * signal, dependence)
    total = scores.sum(axis=-1, keepdims=True) / np.sqrt(1 + rows * np.square(np.reshape(slack, (-1, 1, 1))))
    classical = gram * (signal @ signal + TINY)
    robust = scores @ scores.swapaxes(1, 2) * scores.shape[-1]
    smallest = np.ones(len(novel))
    for chain, shares in probe.chains():
        ends = np.array(list(shares)) - 1
        tails = []
        for variance, count in ((classical, freedom), (robust, units + (dependence.clusters is not None))):
            # Each ratio is an R², which has a beta distribution when there is no link.
            ratios, sizes = _cumulative(
                variance[:, chain[:, None], chain], total[:, chain], rows * (signal @ signal)
            )
            ratios, sizes = ratios[:, ends].clip(0, 1), sizes[:, ends]
            testable = (sizes > 0) & (sizes < count)
            tails.append(np.where(testable, betaincc(sizes / 2, (count - sizes) / 2, ratios), 1))
        smallest = np.minimum(smallest, (np.maximum(*tails) / list(shares.values())).min(axis=1))
    return smallest


def _cumulative(gram: Floats, cross: Floats, scale: Floats | float) -> tuple[Floats, Ints]:
    """bᵀ G⁻¹ b for the first 1, 2, … features of each source, and how many of them are not redundant."""
    ridge = 1e-10 * (scale + gram.max(axis=(1, 2), keepdims=True)) + TINY
    factor = np.linalg.cholesky(gram + ridge * np.eye(gram.shape[1]))
    useful = factor.diagonal(axis1=1, axis2=2) ** 2 > 20 * ridge[:, 0]
    steps = np.square(np.linalg.solve(factor, cross)).sum(axis=2)
    return (steps * useful).cumsum(axis=1), useful.cumsum(axis=1)


def _summed(scores: Floats, dependence: Dependence) -> Floats:
    return scores if dependence.clusters is None else group_sums(scores, dependence.clusters)
