"""KIKO's pruning rule, GetGap in Algorithm 1, in a form that can be read at any gap factor.

A column's candidate parents are sorted by score. The gap is the first step at which a score is more than
`gap` times the one before it, and everything below it is pruned. Without such a step nothing is pruned.
"""

import numpy as np

from causeboard.stats.arrays import Floats


def gap_limits(scores: Floats) -> tuple[Floats, float]:
    """For each score the largest step below it (0 for the lowest), and the largest step of all.

    A factor from the first up to the second prunes the edge; see `results.refits.survives`.
    """
    ranks = np.argsort(scores, kind="stable")
    rising = np.maximum(scores[ranks], 1e-30)
    limits = np.zeros(len(scores))
    limits[ranks[1:]] = np.maximum.accumulate(rising[1:] / rising[:-1])
    return limits, float(limits.max())
