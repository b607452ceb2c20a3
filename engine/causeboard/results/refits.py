"""What refits on resampled rows found, kept so that stability can be read at any α."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causeboard.stats.multiplicity import CORRECTIONS


def survives(gap: float, limit: Any, none: Any) -> Any:
    """The published gap rule: a gap of `limit` prunes the edge, and one of `none` prunes nothing at all."""
    return (gap < limit) | (gap >= none)


@dataclass(frozen=True, eq=False)
class Refits:
    """The last axis of a matrix follows the rows of the result's evidence."""

    shown_from: NDArray[np.float32]
    """(corrections, refits, links): the smallest α at which a refit has the link."""
    gap_bounds: NDArray[np.float32]
    """(2, refits, links): the two bounds of `survives`."""
    same_way: NDArray[np.bool_]
    """(refits, links): the refit has a firm arrow from this row's source to its target."""
    shown_below: NDArray[np.float64]
    """(refits,): the α from which a refit rejects its whole model."""

    def shares(self, alpha: float, correction: str, gap: float) -> dict[str, NDArray[np.float64]]:
        """The two stability columns."""
        present = self.shown_from[list(CORRECTIONS).index(correction)] <= np.float32(alpha)
        present &= survives(gap, *self.gap_bounds) & (alpha < self.shown_below)[:, None]
        return {"stability": present.mean(axis=0), "direction_stability": (present & self.same_way).mean(axis=0)}
