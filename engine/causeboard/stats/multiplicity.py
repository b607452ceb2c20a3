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
    if correction == "holm":
        # statsmodels' Holm runs a full garbage collection, which takes 0.3 s once torch is loaded.
        ascending = np.argsort(p_values)
        adjusted = np.empty(len(p_values))
        adjusted[ascending] = np.maximum.accumulate(p_values[ascending] * (family - np.arange(len(p_values))))
        return np.minimum(adjusted, 1)
    from statsmodels.stats.multitest import fdrcorrection

    return fdrcorrection(np.concatenate([p_values, np.ones(family - len(p_values))]))[1][: len(p_values)]
