"""Set one column, and carry the change through fitted equations to another.

Each row keeps its own noise: a column moves by as much as its fitted value does.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from causeboard.progress import Progress
from causeboard.stats.arrays import Floats
from causeboard.stats.columns import Columns
from causeboard.stats.gaps import filled
from causeboard.stats.regression import Regression
from causeboard.tables.table import Table
from causeboard.workbench.resampling import MOST_ROWS, at_most, independent_sums

_STEP = 1e-4
"""For a numerical slope, in standard deviations."""


class Estimate(NamedTuple):
    effect: float = 0.0
    margin: float = 0.0
    """Half the width of the 95% interval."""
    sampled: str = ""


def total_effect(
    data: Table, equations: Mapping[str, Sequence[str]], column: str, setting: float, seed: int, progress: Progress
) -> Estimate:
    """The change in the average of the last of `equations`, which give each moved column its regressors."""
    names = list(dict.fromkeys([column, *equations, *(name for names in equations.values() for name in names)]))
    rows = max(MOST_ROWS // len(equations), MOST_ROWS // 10)
    table, sampled = at_most(data, rows, seed, names)
    regressors = {table.index(name): list(map(table.index, names)) for name, names in equations.items()}
    columns, fits = Columns(table), {}
    # Stand-ins for gaps only choose where the equations are averaged. No equation is fitted to one.
    before = filled(table)
    after = np.array(before, order="F")
    after[:, 0] = setting
    for done, (moved, parents) in enumerate(regressors.items()):
        progress(0.7 * done / len(regressors), "Estimating the total effect")
        fits[moved] = fit = Regression(columns, moved, parents)
        after[:, moved] += fit.predict(after) - fit.predict(before)
    change = after[:, moved] - before[:, moved]

    # The rows are a sample too, and their own values of the column are what the setting is measured from.
    sums = independent_sums(change - change.mean(), table)
    variance = float(sums @ sums) * len(sums) / max(len(sums) - 1, 1) / table.rows**2
    effect = float(change.mean())
    # The delta method. `weights` says how far the target moves with each moved column, row by row.
    weights = {index: np.full(table.rows, float(index == moved)) for index in fits}
    for done, (moved, fit) in enumerate(reversed(fits.items())):
        progress(0.7 + 0.3 * done / len(fits), "Estimating the total effect")
        design = fit.design(after)
        gradient = weights[moved] @ (design - fit.design(before)) / table.rows
        variance += gradient @ fit.covariance @ gradient
        if 0 in regressors[moved] and table.columns[0].kind == "number":
            shift, doubt = _local_flaw(fit, table.values[fit.rows, 0], setting)
            effect += shift * weights[moved].mean()
            variance += doubt * weights[moved].mean() ** 2
        for parent in fits.keys() & set(regressors[moved]):
            step, kept = _STEP * columns.unit(parent), after[:, parent].copy()
            after[:, parent] += step
            weights[parent] += weights[moved] * (fit.predict(after) - design @ fit.coefficients) / step
            after[:, parent] = kept
    freedom = min(fit.freedom for fit in fits.values())
    return Estimate(float(effect), float(stdtrit(freedom, 0.975) * np.sqrt(variance)), sampled)


def _local_flaw(fit: Regression, observed: Floats, setting: float) -> tuple[float, float]:
    """How far a smooth fit is off near `setting`, going by the residuals there, and the variance of that.

    A curve's small flaws average out along a path, but not at the one value that a column is set to.
    The mean residual is shrunk by the share of it that could be noise, so a good fit is left almost alone.
    """
    distance = abs(observed - setting)
    near = fit.residuals[distance <= np.quantile(distance, 0.5 * len(observed) ** -0.2)]
    noise = max(near.var(), fit.residuals.var() / 4) / len(near)
    trust = near.mean() ** 2 / (near.mean() ** 2 + 2 * noise + 1e-300)
    shift = trust * near.mean()
    # The flaw at the value itself can differ from its neighbourhood's by about as much again.
    return shift, trust * noise + shift**2
