"""The paper's test: estimate θ on disjoint batches of rows, and ask whether the estimates centre on zero."""

from dataclasses import replace

import numpy as np

from causeboard.causes.crossfit import Folds
from causeboard.causes.estimate import Estimate, Estimator
from causeboard.errors import CauseboardError
from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.columns import Columns

FEWEST_DRAWS = 50
"""With fewer batches than this, histograms show bootstrap draws instead."""


def batch_count(columns: Columns, wanted: int) -> int:
    """As many batches as were asked for, if each then has rows enough for a regression on every column."""
    table = columns.table
    needed = 2 * sum(max(len(column.levels) - 1, 1) for column in table.columns) + 20
    count = min(wanted, table.rows // needed, table.rows if table.groups is None else len(np.unique(table.groups)) // 2)
    if count < 3:
        raise CauseboardError(
            f"Testing on batches takes at least {3 * needed:,} rows for these columns, in six or more groups if rows "
            f"are grouped, and the table has {table.rows:,}. Use the 'cross-fit' test."
        )
    return count


def batch_estimates(whole: Estimator, wanted: list[int]) -> dict[int, Estimate]:
    """Strength and curvature come from all rows; θ, its interval and the p-value from the batches."""
    columns, progress = whole.columns, whole.progress
    count = batch_count(columns, whole.settings.batches)
    found = []
    for done, rows in enumerate(_batches(columns, count, np.random.default_rng(whole.seed))):
        batch = Columns(columns.table.take(rows))
        batch.series = columns.series
        part = progress.part(0.7 * done / count, 0.7 * (done + 1) / count)
        found.append(
            Estimator(batch, whole.target, whole.candidates, whole.settings, whole.seed, part).estimates(wanted)
        )
    whole.progress = progress.part(0.7, 1)
    return {
        column: _combined(
            overall, [batch[column] for batch in found], columns.unit(whole.target) / columns.unit(column)
        )
        for column, overall in whole.estimates(wanted).items()
    }


def _batches(columns: Columns, count: int, rng: np.random.Generator) -> list[Ints]:
    """Random batches of whole groups, or unbroken stretches of a time series."""
    if columns.series and columns.table.groups is None:
        return np.array_split(np.arange(columns.table.rows), count)
    folds = Folds(columns.table.rows, count, columns.groups(slice(None)), rng)
    return [np.sort(folds.order[fold]) for fold in folds.slices]


def _combined(overall: Estimate, batches: list[Estimate], unit: float) -> Estimate:
    from scipy.stats import combine_pvalues
    from statsmodels.stats.weightstats import DescrStatsW

    thetas: Floats = np.array([batch.link.theta for batch in batches])
    draws = thetas if len(thetas) >= FEWEST_DRAWS else overall.draws
    if np.isfinite(thetas).sum() < 3:
        # A category has no θ to average.
        p_value = combine_pvalues([max(batch.link.p_value, 1e-300) for batch in batches]).pvalue
        return replace(overall, link=overall.link._replace(p_value=float(p_value)), draws=draws)
    # The z-test, with t's tails so that it also holds for few batches.
    spread = DescrStatsW(thetas[np.isfinite(thetas)])
    low, high = spread.tconfint_mean()
    link = overall.link._replace(p_value=spread.ttest_mean()[1], theta=spread.mean, ci_low=low, ci_high=high)
    return Estimate(link, draws, max(abs(low), abs(high)) / unit)
