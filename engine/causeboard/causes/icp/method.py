"""ICP: a column is a cause when no subset without it is invariant.

It assumes that the outcome is linear in its causes (logistic if it is yes/no), that they are all measured,
and that no environment acts on the outcome itself. A column's p-value is the largest of any subset that
lacks it, which bounds the chance of naming any false cause with no further correction.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causeboard.causes.icp.screen import screen
from causeboard.causes.icp.subsets import FEWEST_ROWS, Fit, Subsets
from causeboard.errors import CauseboardError, listed
from causeboard.problem import Findings, Method, Problem
from causeboard.settings import Settings, setting
from causeboard.stats.arrays import Floats, Ints

MOST_ENVIRONMENTS = 100
LEVEL = 0.05
"""Subsets that are invariant at this level give θ and its interval, whatever α the result is read at."""
_SHORTLIST = 16
_MOST_WORK = 1e11
_UNTESTED = Fit(1.0, np.inf, {})
"""A subset that cannot be tested cannot be rejected."""

Subset = tuple[int, ...]


@dataclass(frozen=True)
class IcpSettings(Settings):
    test: str = setting(
        "robust",
        "Invariance test",
        "The published t- and F-tests assume independent Gaussian residuals. The robust ones allow for heavy "
        "tails and for rows in time order.",
        choices=("robust", "published"),
    )


def _fit(problem: Problem[IcpSettings]) -> Findings:
    table, outcome = problem.table, problem.outcome
    subsets = Subsets(table, _environments(problem), outcome, problem.settings.test == "robust")
    candidates = np.flatnonzero(problem.constraints.allowed[:, outcome]).tolist()
    fits = _tested(problem, subsets, candidates)
    required = set(np.flatnonzero(problem.constraints.required[:, outcome]).tolist())
    possible = {subset: fit for subset, fit in fits.items() if required <= set(subset)}
    accepted = {subset: fit for subset, fit in possible.items() if fit.p_value > LEVEL}
    reference = _reference(subsets, accepted, possible)
    others = [column for column in range(len(table.columns)) if column != outcome]
    generator = np.random.default_rng(problem.seed)
    rows, draws = [], []
    for number, column in enumerate(others):
        problem.progress(0.9 + 0.1 * number / len(others), "Estimating the effects")
        lacking = [f.p_value for s, f in fits.items() if column not in s and required - {column} <= set(s)]
        effect, column_draws = _effect(subsets, column, reference, accepted, generator)
        rows.append(
            {"variable": table.names[column], "p_value": max(lacking) if column in candidates else 1.0}
            | effect
            | _role(problem, column)
            | {"via": "", "curved": False, "parent": column in reference}
        )
        draws.append(column_draws)
    details = {
        "invariance_p": np.array(max(fit.p_value for fit in possible.values())),
        "theta_draws": np.column_stack(np.broadcast_arrays(*draws)),
        "theta_batches": np.array(False),
    }
    count = subsets.environments.max() + 1
    notes = [f"ICP compared {2 ** len(candidates):,} subsets of the columns across {count} environments."]
    if untested := [subset for subset, fit in fits.items() if fit is _UNTESTED]:
        names = [table.names[column] for column in (outcome, *min(untested, key=len))]
        notes.append(
            f"Too few rows in two or more environments have a value for {listed(names)}, so a subset with "
            "these columns cannot be rejected, and ICP can name no cause outside it."
        )
    return Findings(pd.DataFrame(rows), details=details, notes=tuple(notes))


def _environments(problem: Problem[IcpSettings]) -> Ints:
    """The rows' environments as 0, 1, …, or an error where ICP cannot use them."""
    table, outcome = problem.table, problem.table.columns[problem.outcome]
    if outcome.kind == "category":
        raise CauseboardError(
            f"ICP needs an outcome that is a number or yes/no, and '{outcome.name}' has "
            f"{len(outcome.levels)} categories. Use 'oss'."
        )
    _, codes, counts = np.unique(np.asarray(table.environments), return_inverse=True, return_counts=True)
    if not 2 <= len(counts) <= MOST_ENVIRONMENTS or counts.min() < FEWEST_ROWS:
        raise CauseboardError(
            f"ICP needs 2 to {MOST_ENVIRONMENTS} environments of at least {FEWEST_ROWS} rows each. This "
            f"table has {len(counts):,}, and the smallest has {counts.min():,}. Choose or recode the "
            "environment column."
        )
    if table.groups is not None and len(np.unique(table.groups * len(counts) + codes)) < len(counts) + 2:
        raise CauseboardError(
            "Each environment is a single group, or nearly, so ICP cannot tell the two apart. "
            "Leave out the group column, or use another."
        )
    return codes


def _tested(problem: Problem[IcpSettings], subsets: Subsets, candidates: list[int]) -> dict[Subset, Fit]:
    """Screen every subset, and test on the rows those that could decide a p-value or give θ."""
    widths = [len(subsets.blocks[column]) for column in candidates]
    if 2 ** len(widths) * sum(widths) ** 2 * int(subsets.environments.max() + 1) > _MOST_WORK:
        raise CauseboardError(
            f"{len(widths)} columns with {sum(widths)} categories and numbers between them are too many for "
            "ICP. Leave out some columns, or merge categories."
        )
    progress = problem.progress
    distances, errors = screen(subsets.grams(candidates), widths, subsets.with_variances, progress.part(0, 0.5))
    masks = np.arange(len(distances))
    required = int(problem.constraints.required[candidates, problem.outcome] @ (1 << np.arange(len(widths))))
    possible = masks & required == required
    sizes = sum(width * (masks >> bit & 1) for bit, width in enumerate(widths))
    criterion = problem.table.rows * np.log(errors) + np.log(problem.table.rows) * sizes
    # The best-fitting subsets are tested as well: with related rows, a true set can rank low by distance.
    lists = [
        _lowest(distances, possible),
        _lowest(criterion, possible & (distances < 3)),
        np.array([required, masks[-1]]),
    ]
    for bit in 1 << np.arange(len(widths)):
        lacking = masks & (required | bit) == required & ~bit
        lists += [_lowest(distances, lacking), _lowest(criterion, lacking, 2)]
    shortlist, fits = np.unique(np.concatenate(lists)), {}
    for number, mask in enumerate(shortlist):
        progress(0.5 + 0.4 * number / len(shortlist), "Testing the most invariant subsets")
        subset = tuple(column for bit, column in enumerate(candidates) if mask >> bit & 1)
        fits[subset] = subsets.fit(subset) or _UNTESTED
    return fits


def _lowest(values: Floats, among: np.ndarray, count: int = _SHORTLIST) -> Ints:
    positions = np.flatnonzero(among)
    return positions if len(positions) <= count else positions[np.argpartition(values[positions], count)[:count]]


def _reference(subsets: Subsets, accepted: dict[Subset, Fit], possible: dict[Subset, Fit]) -> Subset:
    """The invariant subset with the best BIC, or failing any, the one nearest to being invariant."""
    if not accepted:
        return max(possible, key=lambda subset: (possible[subset].p_value, -possible[subset].error))
    rows = subsets.table.rows
    sizes = {subset: sum(len(subsets.blocks[column]) for column in subset) for subset in accepted}
    return min(accepted, key=lambda each: rows * np.log(accepted[each].error) + np.log(rows) * sizes[each])


def _effect(
    subsets: Subsets, column: int, reference: Subset, accepted: dict[Subset, Fit], generator: np.random.Generator
) -> tuple[dict[str, float], Floats]:
    """θ beside the reference subset, and its re-estimates. The interval spans every invariant subset's."""
    given = tuple(other for other in reference if other != column)
    without, own = subsets.fit(given), subsets.fit(tuple(sorted((*given, column))))
    effect = {"strength": 0.0, "theta": np.nan, "ci_low": np.nan, "ci_high": np.nan, "largest_effect": np.inf}
    if own is None or without is None:
        return effect, np.array([np.nan])
    slopes = own.slopes[column]
    every = np.array([slopes, *(fit.slopes.get(column, 0 * slopes) for fit in accepted.values())])
    effect |= {"strength": max(1 - own.error / without.error, 0), "largest_effect": np.abs(every).max(initial=0)}
    if subsets.table.columns[column].kind == "category":
        return effect, np.array([np.nan])
    unit = subsets.units[subsets.outcome] / subsets.units[column]
    effect |= {"theta": unit * slopes[0, 0], "ci_low": unit * every.min(), "ci_high": unit * every.max()}
    return effect, unit * subsets.draws((*given, column), generator)


def _role(problem: Problem[IcpSettings], column: int) -> dict[str, Any]:
    known, outcome = problem.constraints, problem.outcome
    if known.required[column, outcome] or known.required[outcome, column]:
        role = "cause" if known.required[column, outcome] else "effect"
        return {"role": role, "reason": "knowledge", "required": True}
    if known.allowed[column, outcome]:
        return {"role": "cause", "reason": "invariance", "required": False}
    return {"role": "none", "reason": "knowledge", "required": False}


METHODS = (
    Method(
        "icp",
        "ICP",
        "Invariant causal prediction: the columns without which the outcome cannot be predicted alike in "
        "every experiment. It needs a column that names each row's environment.",
        "causes",
        IcpSettings,
        _fit,
        most_columns=21,
        correction="none",
        needs_environment=True,
    ),
)
