"""θ estimated many times over, for histograms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causeboard.results.result import Reading, Result
from causeboard.stats.arrays import Floats, Projection
from causeboard.stats.columns import Columns
from causeboard.stats.controls import Controls
from causeboard.stats.rows import Dependence
from causeboard.tables.table import Table
from causeboard.threads import one_blas_thread
from causeboard.workbench.resampling import MOST_ROWS, at_most, independent_sums
from causeboard.workbench.structure import held_fixed, parents_by_node

DRAWS = 200
_MOST_UNITS = 2000


@dataclass(frozen=True, eq=False)
class ThetaDraws:
    draws: pd.DataFrame
    """A column of re-estimates for each column that has a θ. A category of three or more levels has none."""
    batches: bool
    """Whether each comes from a batch of rows of its own. If not, they are bootstrap draws."""
    description: str


@one_blas_thread()
def theta_draws(result: Result, node: str, reading: Reading) -> ThetaDraws:
    """For an outcome, every candidate's θ as the method re-estimated it. For any other node, its parents'."""
    result.data.index(node)
    details = result.findings.details
    if node == result.question.outcome and "theta_draws" in details:
        draws = pd.DataFrame(details["theta_draws"], columns=result.findings.evidence["variable"].tolist())
        return _described(draws.dropna(axis="columns", how="all"), bool(details["theta_batches"]))
    table, draws_of, sampled = result.data, {}, ""
    fixed = held_fixed(result, node, reading)
    for parent in parents_by_node(result, reading)[node]:
        if all(table.columns[table.index(name)].kind != "category" for name in (node, parent)):
            names = list(dict.fromkeys([node, parent, *fixed]))
            sample, sampled = at_most(table, MOST_ROWS, result.question.seed, names)
            draws_of[parent] = _bootstrap(sample, np.random.default_rng(result.question.seed))
    return _described(pd.DataFrame(draws_of), False, sampled)


def _described(draws: pd.DataFrame, batches: bool, sampled: str = "") -> ThetaDraws:
    if draws.empty:
        return ThetaDraws(draws, batches, "No edge into this column has a θ.")
    kind = (
        "disjoint batches of the rows. Each batch is small, so they spread wider than θ's interval"
        if batches
        else "bootstrap draws, which spread about as wide as θ's interval"
    )
    return ThetaDraws(draws, batches, f"θ re-estimated on {len(draws):,} {kind}.{sampled}")


def _bootstrap(table: Table, random: np.random.Generator) -> Floats:
    """The slope of column 0 on column 1 given the rest, under random weights (the Bayesian bootstrap).

    The curves of the other columns are fitted once. θ is insensitive to small errors in them, so
    refitting them for each draw would add time and no spread.
    """
    columns = Columns(table)
    rows = columns.complete(range(len(table.columns)))
    if columns.count(rows) < len(table.columns) + 3:
        return np.full(DRAWS, np.nan)
    controls = Controls(columns, 0, range(2, len(table.columns)), rows, generous=True)
    within = columns.vary_in_groups(0, 1)
    whiten = Dependence.of(controls.response, controls.values, columns.groups(rows), within, columns.series).filter
    pair = table.values[rows, :2].T
    target, source = Projection(whiten(controls.values)).residuals(whiten(pair - pair.mean(axis=1, keepdims=True)))
    sums = independent_sums(np.array([source * target, source * source]), table.take(np.arange(table.rows)[rows]))
    # Sums of independent units are independent too, and far fewer to weight.
    sums = np.add.reduceat(sums, np.arange(0, sums.shape[1], -(-sums.shape[1] // _MOST_UNITS)), axis=1)
    cross, variation = sums @ random.exponential(size=(sums.shape[1], DRAWS))
    return cross / np.where(variation > 0, variation, np.nan)
