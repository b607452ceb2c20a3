"""The shapes in which a source is looked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from causeboard.stats.arrays import Floats, Ints

_MOST_MODERATORS = 6
_MOST_CURVES = 9


@dataclass(frozen=True)
class Probe:
    """Nested tests that share the significance level.

    Its features are `width` functions of the source, then two of them times each of `moderators` other columns.
    """

    width: int
    moderators: int = 0
    categorical: bool = False

    @classmethod
    def affordable(cls, width: int, given: int, categorical: bool, freedom: int) -> "Probe":
        width = min(width, max(1, freedom // 2 if categorical else min(freedom // 8, _MOST_CURVES)))
        return cls(width, min(given, _MOST_MODERATORS, freedom // 50), categorical)

    @property
    def size(self) -> int:
        return self.width + self.moderators * min(self.width, 2)

    def features(self, blocks: Sequence[Floats], leading: Floats) -> Floats:
        """(sources, features, rows). Products are of bounded copies, so that no one row decides."""
        width, count = self.width, self.moderators
        features = np.empty((len(blocks), self.size, leading.shape[-1]))
        moderators = np.tanh(leading[:count, 0] / 2)
        for own, block in zip(features, blocks, strict=True):
            own[:width] = block[:width]
            for degree in range(min(width, 2) if count else 0):
                np.multiply(np.tanh(block[degree] / 2), moderators, out=own[width + degree * count :][:count])
        return features


@cache
def chains(probe: Probe) -> list[tuple[Ints, Ints, Floats]]:
    """Sequences of features, each with the places where a test ends and that test's share of α."""
    width, size = probe.width, probe.size
    alone = [(1, 0.45), (min(width, 3), 0.15), (min(width, 5), 0.1), (width, 0.05)]
    found = [(np.arange(width), alone)]
    if probe.categorical:
        found = [(np.arange(size), [(width, 0.8), (size, 0.2)])]
    elif probe.moderators:
        low, middle, first = min(width, 2), min(width, 4), width + probe.moderators
        joint = np.r_[:low, width:first, low:middle, first:size]
        found.append((joint, [(low + probe.moderators, 0.15), (len(joint), 0.1)]))
    total = sum(share for _, tests in found for _, share in tests)
    shares = [np.bincount([end - 1 for end, _ in tests], [share for _, share in tests]) for _, tests in found]
    return [
        (chain, np.flatnonzero(each), each[each > 0] / total) for (chain, _), each in zip(found, shares, strict=True)
    ]
