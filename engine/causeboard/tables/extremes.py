"""Values that do not belong with the rest of their column: wild outliers, and codes for a gap."""

import re

import numpy as np
from numpy.typing import NDArray

from causeboard.tables.draft import Draft

_MOST_WILD = 10
_TAIL = 30
_LEAST_LEAP, _SURE_LEAP = 5.0, 40.0


def wild_rows(draft: Draft) -> NDArray[np.intp]:
    """The few cells that lie many times further from the median than all the others.

    How many times depends on the column's own tail. If d₁ ≥ d₂ ≥ … are the distances, i·log(dᵢ/dᵢ₊₁) is
    about exponential with the tail index as its mean (Hill's estimator), so an honest tail seldom leaps
    by eight times that mean. Cells at the median, such as the zeros of a zero-inflated column, have no say.
    """
    none = np.empty(0, np.intp)
    most = min(_MOST_WILD, max(2, draft.filled // 100))
    if _is_spread_out(draft, most):
        return none
    present = draft.present
    distances = np.abs(draft.values - np.partition(present, len(present) // 2)[len(present) // 2])
    away = distances[distances > 0]
    start = max(0, len(away) - most - _TAIL - 1)
    furthest = np.sort(np.partition(away, start)[start:])[::-1]
    for count in range(min(most, len(furthest) - 8), 0, -1):
        rest = furthest[count : count + _TAIL + 1]
        if furthest[count - 1] > _LEAST_LEAP * rest[0] and furthest[count - 1] > _honest_leap(rest) * rest[0]:
            return np.flatnonzero(distances > rest[0])
    return none


def _is_spread_out(draft: Draft, most: int) -> bool:
    """Two crowds of more than `most` cells, so far apart that nothing can lie a leap beyond both. It needs no sort."""
    sample, apart = draft.sample, 2 * (draft.high - draft.low) / _LEAST_LEAP
    return len(sample) > 2 * most and bool(
        sample[-most - 1] - sample[most] >= apart
        or np.count_nonzero(draft.values >= sample[most] + apart) > most
        or np.count_nonzero(draft.values <= sample[-most - 1] - apart) > most
    )


def _honest_leap(tail: NDArray[np.float64]) -> float:
    steps = np.log(tail[:-1] / tail[1:])
    if np.count_nonzero(steps > 1e-4) < 4:
        return _SURE_LEAP  # Counts and ratings: ties say nothing of the tail.
    return float(np.exp(min(8 * np.mean(steps * np.arange(1, len(tail))), np.log(_SURE_LEAP))))


def gap_code(draft: Draft, zero_too: bool = False) -> int | None:
    """A value such as -200 or 999 that repeats at one end of the column, well clear of the rest."""
    for end in (draft.low, draft.high):
        if not float(end).is_integer():
            continue
        usual = r"-\d0*|-9+8?" + "|0" * zero_too if end == draft.low else "9{2,}[78]?"
        if re.fullmatch(usual, str(int(end))) and _stands_apart(draft.present, end):
            return int(end)
    return None


def wild_code(draft: Draft) -> int | None:
    """A code such as -999 so far from the other values that it is no measurement, however often it occurs."""
    code = gap_code(draft)
    if code is None or not re.fullmatch("-99+|999+", str(code)):
        return None
    rest = draft.present[draft.present != code]
    return code if np.abs(rest - code).min() > _LEAST_LEAP * np.ptp(rest) else None


def _stands_apart(present: NDArray[np.float64], end: float) -> bool:
    rest = np.abs(present[present != end] - end)
    if len(present) - len(rest) < 3 or len(rest) < 10:
        return False
    nearest, lower, upper = np.quantile(rest, [0, 0.25, 0.75])
    further = rest[rest > nearest]
    return len(further) > 0 and nearest > (upper - lower) / 2 and nearest > 3 * (further.min() - nearest)
