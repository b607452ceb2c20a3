"""Whether some columns give another exactly.

"Exactly" allows for the rounding of the stored values and for nothing else, so a tight but noisy link is not exact.
"""

import numpy as np
from numpy.typing import NDArray

from causeboard.tables.draft import Draft

Matrix = NDArray[np.float64]

NEARLY = 1e-3
"""A column is examined when the others leave less than this share of its variance."""
EXACTLY = 1e-5
"""A residual below this many standard deviations is rounding, as in a file written to six digits."""
SPARE_ROWS = 8
"""Rows needed beyond the number of columns, before an exact fit means anything."""


def is_exact(column: Draft, sources: tuple[Draft, ...]) -> bool:
    """Is the fit exact, to within rounding, on every row that has all of these columns?"""
    drafts = (column, *sources)
    values = complete_rows(np.array([draft.values for draft in drafts]))
    if values.shape[1] < len(drafts) + SPARE_ROWS:
        return False
    values -= values.mean(axis=1, keepdims=True)
    scales = values.std(axis=1)
    if not scales.all():
        return False
    values /= scales[:, None]
    weights = np.append(1, -np.linalg.lstsq(values[1:] @ values[1:].T, values[1:] @ values[0])[0])
    residuals = weights @ values
    if residuals.std() < EXACTLY:
        return True
    steps = np.abs(weights) * [_step(draft) for draft in drafts] / scales + 1e-30
    # Rounding to a step s adds an error of at most s/2, with variance s²/12. A column may also be exact
    # on its grid, as a dial's setting is, so the residual must be what rounding the finer columns gives.
    steps.sort()
    ratios = residuals.var() / (np.cumsum(steps**2) / 12)
    fits = (ratios > 1 / 3) & (ratios < 1.6) & (np.abs(residuals).max() < 0.75 * np.cumsum(steps))
    return residuals.var() < NEARLY and bool(fits.any())


def coarsest_step(draft: Draft) -> float:
    """A quick bound on `_step`, in standard deviations."""
    gaps = np.diff(np.unique(draft.sample))
    return float(gaps.min() / draft.sample.std()) if len(gaps) > 16 else 1.0


def _step(draft: Draft) -> float:
    """The spacing of the grid that the values were rounded to, in whatever units they now are."""
    precision = np.spacing(max(abs(draft.low), abs(draft.high)))
    gaps = np.diff(np.unique(draft.present))
    gaps = np.sort(gaps[gaps > 4 * precision])[:16]
    if len(gaps) == 16:
        for parts in range(1, 200):
            multiples = gaps / gaps[0] * parts
            if np.abs(multiples - np.rint(multiples)).max() < 0.02:
                return float(gaps[0] / parts)
    return float(precision)


def complete_rows(values: Matrix) -> Matrix:
    gappy = np.isnan(values).any(axis=0)
    return values[:, ~gappy] if gappy.any() else values
