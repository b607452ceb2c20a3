"""What the order of the rows means: nothing, a sort, or time."""

import numpy as np
from scipy.special import ndtri

from causeboard.stats.arrays import Flags, Floats, standardised
from causeboard.tables.table import Table

SERIES_NOTE = (
    "Neighbouring rows resemble each other, as in a time series. Wherever residuals are serially correlated, "
    "the p-values and intervals allow for it."
)

_ROWS_INSPECTED = 5000
_FALSE_ALARMS = 0.001
_MOST_RUNS = 50


def is_series(table: Table) -> bool:
    """Whether neighbouring rows resemble each other for a reason other than how the table was sorted."""
    keys = sort_keys(table)
    series = table.values[:_ROWS_INSPECTED].T[~keys]
    if table.rows < 20 or not len(series):
        return False
    if (gaps := np.isnan(series)).any():
        series = np.where(
            gaps, np.nansum(series, axis=1, keepdims=True) / np.maximum((~gaps).sum(axis=1, keepdims=True), 1), series
        )
    series, expected = np.tanh(standardised(series).astype(np.float32) / 2), 0.0
    if keys.any():
        # Sorting lays a smooth trend under independent rows. Their steps correlate at −½ whatever the trend.
        series, expected = np.diff(series), -0.5
    series = standardised(series[series.any(axis=1)])
    products = series[:, 1:] * (series[:, :-1] - expected * series[:, 1:])
    error = np.maximum(products.std(axis=1), 1) / np.sqrt(products.shape[1])
    bar = np.maximum(-ndtri(_FALSE_ALARMS / 2 / len(keys)) * error, 0.05)
    return bool((np.abs(products.mean(axis=1)) > bar).any())


def sort_keys(table: Table) -> Flags:
    """The columns that the rows are sorted by, first or within the ties of an earlier key."""
    values = table.values[:_ROWS_INSPECTED].T
    steps = np.diff(values)
    keys = np.zeros(len(values), dtype=bool)
    while steps.shape[1] >= 10:
        rises, falls = np.count_nonzero(steps > 0, axis=1), np.count_nonzero(steps < 0, axis=1)
        in_runs = [_in_runs(column, moves) for column, moves in zip(values, rises + falls, strict=True)]
        found = ~keys & (((rises == 0) != (falls == 0)) | in_runs)
        if not found.any():
            break
        keys |= found
        steps = steps[:, (steps[found] == 0).all(axis=0)]
    return keys


def _in_runs(column: Floats, moves: int) -> bool:
    """Sorted words need not have sorted codes, but each comes as one run."""
    return 0 < moves < _MOST_RUNS and moves + 1 == len(np.unique(column[~np.isnan(column)]))
