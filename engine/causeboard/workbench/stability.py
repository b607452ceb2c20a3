"""How sure: ask the same question of many random halves of the rows.

Halves are drawn without replacement. A bootstrap repeats rows, and a flexible fit takes a repeated
row for a pattern, so it finds edges that are not there.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from causeboard.errors import Cancelled, CauseboardError
from causeboard.parallel import item_progress, run_each
from causeboard.progress import Progress
from causeboard.results.refits import Refits
from causeboard.results.result import Result
from causeboard.stats.multiplicity import CORRECTIONS
from causeboard.tables.table import Table
from causeboard.workbench.resampling import blocks_for, share_of

FEWEST_ROWS = 20


def refit(result: Result, progress: Progress) -> Refits:
    """Refit `result.question.resamples` times, and line each refit up with the result's evidence."""
    if result.data.rows < FEWEST_ROWS:
        raise CauseboardError(
            f"Stability refits on half of the rows and needs at least {FEWEST_ROWS}, but this table has "
            f"{result.data.rows}. Leave resamples at 0."
        )
    # Workers need the prepared table only, and not the frame that it came from.
    light = replace(result, question=replace(result.question, frame=pd.DataFrame()), refits=None)
    once = partial(_refit_once, light, blocks_for(result.data))
    refits = run_each(once, range(result.question.resamples), progress, "Refitting on halves of the rows")
    shown_from, gap_bounds, same_way, shown_below = map(np.array, zip(*refits, strict=True))
    return Refits(shown_from.swapaxes(0, 1), gap_bounds.swapaxes(0, 1), same_way, shown_below)


def _refit_once(result: Result, blocks: int, number: int) -> tuple[Any, ...]:
    random = np.random.default_rng([result.question.seed, number])
    half = _varying(result.data.take(share_of(result.data, 0.5, blocks, random)))
    count = len(result.findings.evidence)
    shown_from = np.full((len(CORRECTIONS), count), np.inf, np.float32)
    gap_bounds, same_way = np.full((2, count), np.inf, np.float32), np.zeros(count, bool)
    if len(half.columns) < 2 or result.question.outcome not in (None, *half.names):
        return shown_from, gap_bounds, same_way, np.inf
    other = _fitted(result, half, int(random.integers(2**32)))
    ours, theirs = result.links("none"), other.links("none")
    match = pd.Index(_pairs(theirs)).get_indexer(_pairs(ours))
    rows, found = ours.index[match >= 0], match[match >= 0]
    ours, theirs = ours.loc[rows], theirs.iloc[found]
    alike = ours[["source", "target"]].to_numpy() == theirs[["source", "target"]].to_numpy()
    same_way[rows] = alike.all(axis=1) & (theirs["direction"] == "firm").to_numpy()
    if other.uses_gap:
        shown_from[:, rows] = 0
        gap_bounds[:, rows] = np.where(theirs["required"], np.inf, theirs[["gap_limit", "gap_none"]].T)
    else:
        correction: Any
        for layer, correction in enumerate(CORRECTIONS):
            shown_from[layer, rows] = other.links(correction)["shown_from"].to_numpy()[found]
    return shown_from, gap_bounds, same_way, other.shown_below


def _fitted(result: Result, half: Table, seed: int) -> Result:
    question = replace(result.question, seed=seed)
    try:
        findings = question.method.fit(question.problem(half, item_progress()))
    except Cancelled:
        raise
    except CauseboardError as error:
        raise CauseboardError(f"Half of the rows are not enough, so leave resamples at 0. {error}") from error
    return replace(result, question=question, data=half, findings=findings)


def _varying(table: Table) -> Table:
    """Without the columns that are constant in these rows, as a rare yes/no column can be."""
    varies = np.fmax.reduce(table.values, axis=0) > np.fmin.reduce(table.values, axis=0)
    return table if varies.all() else table.select(np.flatnonzero(varies).tolist())


def _pairs(links: pd.DataFrame) -> list[Any]:
    """A link is the same one in two fits if it joins the same pair."""
    return list(map(frozenset, zip(links["source"].tolist(), links["target"].tolist(), strict=True)))
