"""The sums over rows that a link's test needs. They add up, so a long table is tested a part at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from causeboard.stats.arrays import TINY, Floats
from causeboard.stats.probe import Probe
from causeboard.stats.rows import Dependence, group_sums

Key = TypeVar("Key", bound=Hashable)

_MISSED_SHARE, _MOST_MODEL_ERROR = 0.003, 0.025


class Tally(NamedTuple):
    """Each field has one entry for each source."""

    gram: Floats
    """(features, features) of what is new in the source."""
    cross: Floats
    """(features, targets): that against the residuals."""
    residual_squares: Floats
    score: Floats
    """(targets, features): what is new in the source against the signal."""
    score_gram: Floats
    """(targets, features, features), from the scores of single rows or clusters."""
    signal_squares: Floats
    influence_squares: Floats
    slack: Floats
    """The `model_error`, times the rows."""
    rows: Floats
    scores: Floats
    """The number of rows or clusters that scores were summed over."""
    freedom: Floats
    robust_freedom: Floats
    clustered: Floats


def tally(
    residuals: Floats, signal: Floats, novel: Floats, dependence: Dependence, terms: int, slack: Floats | float = 0.0
) -> Tally:
    """`novel` (sources, features, rows) is each source's probe less its fit by `terms` controls.

    `residuals` is the target less its fit by the same, and `signal` the version of that which is tested. Both are
    (sources, targets, rows), with one entry for all sources where they do not differ.
    """
    count, _, rows = novel.shape
    gram, cross = _inner(novel, novel), _inner(novel, residuals)
    score, score_gram = [], []
    for target in range(signal.shape[1]):
        scores = _summed(novel * signal[:, target, None], dependence)
        score.append(scores.sum(axis=-1))
        score_gram.append(_inner(scores, scores))
    # Equation 5 of the OSS paper has this influence function.
    influence = novel[:, 0] * -(cross[:, :1, 0] / (gram[:, :1, 0] + TINY))
    influence += residuals[:, 0]
    influence *= novel[:, 0]
    influence = _summed(influence, dependence)
    each = np.ones(count)
    return Tally(
        gram,
        cross,
        each * np.vecdot(residuals, residuals).sum(axis=-1),
        np.stack(score, axis=1),
        np.stack(score_gram, axis=1),
        each[:, None] * np.vecdot(signal, signal),
        np.vecdot(influence, influence),
        each * slack * rows,
        each * rows,
        each * influence.shape[1],
        each * dependence.freedom(rows, terms),
        each * dependence.units(rows, terms),
        each * (dependence.clusters is not None),
    )


def model_error(target_left: Floats | float, sources: Floats, novel: Floats) -> Floats:
    """How far two columns' residuals may correlate merely because no fit is exact.

    What the controls miss of their effect on both columns looks like a link, and with enough rows it would be a
    significant one. It grows with how much they explain of each, and is nil for a source unrelated to them.
    `target_left` is the share of the target's variance that they leave, and `novel` what they leave of `sources`.
    """
    source_ratio = np.vecdot(sources, sources) / (np.vecdot(novel, novel) + TINY) - 1
    ratios = np.maximum(1 / (target_left + TINY) - 1, 0) * np.maximum(source_ratio, 0)
    return np.minimum(_MISSED_SHARE * np.sqrt(ratios), _MOST_MODEL_ERROR)


class Ledger(Generic[Key]):
    """The tallies of many links, added up over the parts of a table."""

    def __init__(self) -> None:
        self._sums: dict[Key, dict[Probe, Tally]] = defaultdict(dict)

    def add(self, keys: Sequence[Key], probe: Probe, found: Tally) -> None:
        for key, fields in zip(keys, zip(*found, strict=True), strict=True):
            known = self._sums[key].get(probe)
            self._sums[key][probe] = Tally._make(fields if known is None else map(np.add, known, fields))

    def totals(self) -> Iterator[tuple[list[Key], Probe, Tally]]:
        """The links in batches of one shape. Where gaps leave the parts different probes, the most rows decide."""
        alike = defaultdict(list)
        for key, sums in self._sums.items():
            probe, total = max(sums.items(), key=lambda item: item[1].rows)
            alike[probe, total.cross.shape].append((key, total))
        for (probe, _), found in alike.items():
            keys, totals = zip(*found, strict=True)
            yield list(keys), probe, Tally._make(map(np.array, zip(*totals, strict=True)))


def _inner(first: Floats, second: Floats) -> Floats:
    if first.shape[1] == second.shape[1] == 1:
        return np.vecdot(first, second)[..., None]
    return first @ second.swapaxes(-1, -2)


def _summed(scores: Floats, dependence: Dependence) -> Floats:
    return scores if dependence.clusters is None else group_sums(scores, dependence.clusters)
