"""Corrections for testing many links at once."""

import numpy as np
from numpy.typing import NDArray

from causeboard.errors import unknown

CORRECTIONS = {"holm": "Holm", "bh": "Benjamini–Hochberg", "none": "No correction"}


def adjust(p_values: NDArray[np.float64], correction: str, family: int) -> NDArray[np.float64]:
    """Adjusted p-values in a family of `family` tests, of which those not given count as p = 1."""
    if correction not in CORRECTIONS:
        raise unknown("correction", correction, CORRECTIONS)
    if correction == "none" or not len(p_values):
        return p_values
    from statsmodels.stats.multitest import multipletests

    padded = np.concatenate([p_values, np.ones(family - len(p_values))])
    return multipletests(padded, method={"holm": "holm", "bh": "fdr_bh"}[correction])[1][: len(p_values)]
