"""What if I set a column to this value? The total effect on another, through every path.

Open edges at that column leave its causes in doubt, and each way of directing them gives an answer
of its own (IDA: Maathuis, Kalisch and Bühlmann 2009).
"""

import math
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from causeboard.errors import CauseboardError, listed, unknown
from causeboard.knowledge import Edge
from causeboard.progress import Progress, ProgressCallback
from causeboard.results.result import Reading, Result
from causeboard.threads import one_blas_thread
from causeboard.workbench.total_effect import Estimate, total_effect
from causeboard.workbench.units import level_values, measure


@dataclass(frozen=True)
class WhatIf:
    effect: float
    """The target's average with the column set, minus its average now. Open edges follow the best guess."""
    low: float
    high: float
    baseline: float
    """The target's average now."""
    smallest: float
    largest: float
    """The range of `effect` over the directions that the open edges could have."""
    open_edges: tuple[Edge, ...]
    """The open edges that the answer depends on."""
    sentence: str = ""


@one_blas_thread()
def what_if(
    result: Result,
    column: str,
    value: float | str,
    target: str,
    reading: Reading,
    callback: ProgressCallback | None = None,
) -> WhatIf:
    """`value` is a number in the column's own units, or one of its levels."""
    from causeboard.workbench.paths import Paths

    setting = _setting(result, column, value)
    _refuse_unanswerable(result, column, target)
    paths, estimates = Paths(result, reading, column, target), {}
    turnings = paths.turnings()
    for done, turned in enumerate(turnings):
        progress = Progress(callback).part(done / len(turnings), (done + 1) / len(turnings))
        estimates[turned] = Estimate()
        if equations := paths.equations(turned):
            estimates[turned] = total_effect(result.data, equations, column, setting, result.question.seed, progress)

    effect, margin, sampled = estimates[frozenset()]
    effects = [estimate.effect for estimate in estimates.values()]
    differing = [turned for turned, other in estimates.items() if abs(other.effect - effect) > margin]
    deciding = {edge for turned in differing if not any(less < turned for less in differing) for edge in turned}
    if any(effects) and (blocking := paths.open_on_the_way()):
        effects.append(0.0)
        deciding.update(blocking)
    baseline = float(np.nanmean(result.data.values[:, result.data.index(target)]))
    found = WhatIf(
        effect, effect - margin, effect + margin, baseline, min(effects), max(effects), tuple(sorted(deciding))
    )
    sentence = _sentence(result, found, column, value, target) + _caveat(result, column, setting) + sampled
    return replace(found, sentence=sentence)


def _setting(result: Result, column: str, value: float | str) -> float:
    """`value` as the prepared table holds it."""
    if levels := level_values(result, column):
        for label in (str(value), f"{value:g}" if isinstance(value, Real) else ""):
            if label in levels:
                return levels[label]
        raise unknown(f"'{column}' level", value, levels)
    is_logged = column in result.question.preparation.logarithms
    if not isinstance(value, Real) or not (0 if is_logged else -math.inf) < float(value) < math.inf:
        raise CauseboardError(f"'{column}' can only be set to a {'positive ' * is_logged}number, not to {value!r}.")
    return math.log(float(value)) if is_logged else float(value)


def _refuse_unanswerable(result: Result, column: str, target: str) -> None:
    if result.data.columns[result.data.index(target)].kind == "category":
        raise CauseboardError(f"'{target}' has more than two categories, so it has no average. Choose another.")
    if column == target:
        raise CauseboardError(f"'{column}' is both the column that is set and the one watched. Choose two.")
    if result.question.outcome not in (None, column, target):
        raise CauseboardError(
            f"This result knows only the links of '{result.question.outcome}'. Find the whole graph to ask "
            f"what '{column}' does to '{target}'."
        )


def _sentence(result: Result, found: WhatIf, column: str, value: float | str, target: str) -> str:
    action = f"setting '{column}' to {value if isinstance(value, str) else format(value, '.6g')}"
    is_direct = target == result.question.outcome
    if found.low == found.high == 0:
        lacking = "it is not among the causes found" if is_direct else "no path of edges leads there"
        answer = f"{action} does not change '{target}'{' directly' * is_direct}: {lacking}."
    else:
        answer = (
            f"{action} changes {measure(result, target)} by {found.effect:+.3g} on average "
            f"(95% interval {found.low:+.3g} to {found.high:+.3g}), "
            f"from {found.baseline:.4g} to {found.baseline + found.effect:.4g}."
        )
    if found.open_edges:
        answer = (
            f"the effect is anywhere from {found.smallest:.3g} to {found.largest:.3g}, depending on the "
            f"direction of {listed((f'{a} — {b}' for a, b in found.open_edges), 4)}, "
            f"which the data cannot tell. On the best guess, {answer}"
        )
    if is_direct:
        answer += " That is with its other causes held fixed: find the whole graph for the total effect."
    return answer[0].upper() + answer[1:]


def _caveat(result: Result, column: str, setting: float) -> str:
    values = result.data.values[:, result.data.index(column)]
    if np.nanmin(values) <= setting <= np.nanmax(values):
        return ""
    return f" No row has such a value of '{column}', so this extrapolates and may be far off."
