"""Is what the causes leave unexplained independent of them?"""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pandas as pd

from causeboard.errors import counted, listed
from causeboard.progress import Progress
from causeboard.results.result import Reading, Result
from causeboard.stats.arrays import Floats, Projection, midranks
from causeboard.stats.columns import Columns
from causeboard.stats.hsic import hsic_each
from causeboard.stats.multiplicity import adjust
from causeboard.stats.regression import Regression
from causeboard.stats.rows import Dependence
from causeboard.workbench.checks.check import LEVEL, Check, Plot
from causeboard.workbench.resampling import at_most
from causeboard.workbench.structure import parents_by_node
from causeboard.workbench.units import level_values

TITLE = "Noise independent of the causes"
MOST_ROWS = 2000
"""With many more, the test would fire on flaws in a curve that are too small to matter."""
_FEWEST_ROWS = 30
_MOST_JOINTS = 15
_BLUR = 0.4
_MOST_POINTS = 600


class _Test(NamedTuple):
    column: str
    cause: str
    p_value: float
    log_p: float
    causes: Floats
    residuals: Floats


def residuals(result: Result, reading: Reading, progress: Progress) -> Check:
    """HSIC between each column's residuals and each of its causes."""
    table, sampled = at_most(result.data, MOST_ROWS, result.question.seed)
    columns, families, tests = Columns(table), parents_by_node(result, reading), []
    for done, (name, parents) in enumerate(families.items()):
        progress(done / len(families), "Checking residuals")
        if parents and result.question.outcome in (None, name):
            tests += _tests(columns, name, parents)
    if not tests:
        return Check(TITLE, "skipped", "No column of numbers has causes and enough rows, so there is nothing to check.")
    tests.sort(key=lambda test: test.log_p)
    found = pd.DataFrame([test[:3] for test in tests], columns=["column", "cause", "p_value"])
    found["p_adjusted"] = adjust(found["p_value"].to_numpy(), "holm", len(found))
    failed, plot = found[found["p_adjusted"] <= LEVEL], _plot(tests[0], level_values(result, tests[0].cause))
    if failed.empty:
        verdict = f"On {counted(len(found), 'edge')}, what the causes leave unexplained is independent of them."
        return Check(TITLE, "pass", verdict + sampled, "Nothing to do.", found, plot)
    return Check(
        TITLE,
        "warn",
        f"The noise in {listed(failed['column'].unique(), 4)} depends on what is taken to cause it, "
        f"on {len(failed):,} of {counted(len(found), 'edge')}.{sampled}",
        f"Look at '{tests[0].cause}' and '{tests[0].column}' first. Noise that only widens with the cause is "
        "harmless, and a logarithm often removes it. Otherwise the edge may be backwards, or the two may "
        "share an unmeasured cause: state the direction if you know it, or add the missing column.",
        found,
        plot,
    )


def _tests(columns: Columns, name: str, parents: Sequence[str]) -> list[_Test]:
    table = columns.table
    target, sources = table.index(name), [table.index(parent) for parent in parents]
    enough = columns.count(columns.complete([target, *sources])) >= _FEWEST_ROWS + len(sources)
    if table.columns[target].kind != "number" or not enough:
        return []
    fit = Regression(columns, target, sources)
    causes = table.values[:, sources][fit.rows]
    # What a jointed line in each cause still explains is the curve's fault, and not the graph's.
    terms = np.concatenate([fit.design(table.values[fit.rows]).T, *map(_joints, causes.T, repeat(len(sources)))])
    # HSIC needs one of its two sides to be independent from row to row.
    groups, within = columns.groups(fit.rows), columns.vary_in_groups(target)
    whiten = Dependence.of(fit.residuals[None], terms, groups, within, columns.series).filter
    noise = Projection(whiten(terms)).residuals(whiten(fit.residuals))
    if groups is not None and not within:
        first = np.unique(groups, return_index=True)[1]
        noise, causes = noise[first], causes[first]
    # Fitting leaves small ripples, which a hard edge in the noise would turn into a false alarm.
    blurred = noise + _BLUR * noise.std() * np.random.default_rng(0).normal(size=len(noise))
    found = hsic_each(blurred, np.apply_along_axis(midranks, 0, causes))
    return [_Test(name, *each, noise) for each in zip(parents, found.p_value, found.log_p, causes.T, strict=True)]


def _joints(cause: Floats, cause_count: int) -> Floats:
    """A basis of the lines with joints at the cause's quantiles."""
    count = min(_MOST_JOINTS, len(cause) // (20 * cause_count))
    knots = np.unique(np.quantile(cause, np.linspace(0, 1, count + 2)))
    return np.array([np.interp(cause, knots, peak) for peak in np.eye(len(knots))])[1:]


def _plot(test: _Test, levels: dict[str, float]) -> Plot:
    shown = np.argsort(test.causes, kind="stable")[:: -(-len(test.causes) // _MOST_POINTS)]
    labels = {code: label for label, code in levels.items()}
    x = [labels.get(value, value) for value in test.causes[shown].tolist()]
    return Plot(
        "scatter",
        x,
        test.residuals[shown].tolist(),
        test.cause,
        f"Noise in {test.column}",
        line=([x[0], x[-1]], [0.0, 0.0]),
        line_label="The points should form an even band about this line",
    )
