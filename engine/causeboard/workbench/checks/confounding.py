"""How strong would a hidden common cause have to be to explain a cause away?

The robustness value of Cinelli and Hazlett (2020), "Making sense of sensitivity".
"""

import math

import numpy as np
import pandas as pd

from causeboard.errors import listed
from causeboard.results.result import Reading, Result
from causeboard.workbench.checks.check import Check, bars
from causeboard.workbench.structure import held_fixed

TITLE = "Hidden common causes"
FRAGILE = 0.1
"""A cause is called fragile if a hidden one that explains this share would take its significance away."""


def robustness_value(strength: float, freedom: int, alpha: float = 1.0) -> float:
    """The least partial R², with both cause and outcome, of a confounder that leaves a p-value of `alpha`.

    `strength` is the cause's own partial R². At `alpha=1` the confounder brings the effect to zero.
    """
    from scipy.special import stdtrit

    effect = math.sqrt(strength / max(1 - strength, 1e-12))
    critical = abs(stdtrit(freedom - 1, alpha / 2)) / math.sqrt(freedom - 1) if alpha < 1 else 0.0
    excess = effect - critical
    if excess <= 0:
        return 0.0
    if effect * critical > 1:
        # Explaining more of the outcome would now shrink the standard error faster than the effect.
        return (effect**2 - critical**2) / (1 + effect**2)
    return 2 / (1 + math.sqrt(1 + 4 / excess**2))


def confounding(result: Result, reading: Reading) -> Check:
    outcome, edges = str(result.question.outcome), result.edges(**reading)
    causes = edges[(edges["role"] == "cause") & edges["strength"].notna()]
    if causes.empty:
        return Check(TITLE, "skipped", f"No cause of '{outcome}' was found, so there is none to explain away.")
    alpha, freedom = result.reading(**reading)["alpha"], _freedom(result, reading)
    found = pd.DataFrame(
        {
            "cause": causes["source"],
            "strength": causes["strength"],
            "robustness_value": [robustness_value(each, freedom) for each in causes["strength"]],
            "robustness_at_alpha": [robustness_value(each, freedom, alpha) for each in causes["strength"]],
        }
    ).sort_values("strength", ignore_index=True)
    weakest, fragile = found.iloc[0], found["cause"][found["robustness_at_alpha"] < FRAGILE]
    verdict = (
        f"To explain away '{weakest['cause']}'{', the weakest cause' * (len(found) > 1)}, a hidden column "
        f"would have to account for {weakest['robustness_value']:.0%} of the variation left in both it "
        f"and '{outcome}'; {weakest['robustness_at_alpha']:.0%} would take away its significance."
    )
    advice = "The data cannot rule that out. Ask whether anything unmeasured could be so strong."
    if len(fragile):
        advice = (
            f"A modest hidden cause would be enough for {listed(fragile, 4)}. "
            "Measure the likely ones, or confirm by experiment."
        )
    if causes["curved"].any() or causes["theta"].isna().any():
        advice += " For a curved cause or a category the figure is approximate."
    plot = bars(
        (100 * found["robustness_at_alpha"]).tolist(),
        found["cause"].tolist(),
        [f"{value:.0%} would bring the effect to zero" for value in found["robustness_value"]],
        "Strength of a hidden cause that takes away significance (%)",
        100 * FRAGILE,
        "Fragile below this line",
    )
    return Check(TITLE, "warn" if len(fragile) else "info", verdict, advice, found, plot)


def _freedom(result: Result, reading: Reading) -> int:
    """Rows that belong together count once."""
    table, outcome = result.data, str(result.question.outcome)
    fitted = [table.index(name) for name in (outcome, *held_fixed(result, outcome, reading))]
    complete = ~np.isnan(table.values[:, fitted]).any(axis=1)
    units = complete.sum() if table.groups is None else len(np.unique(table.groups[complete]))
    return max(int(units) - len(fitted), 2)
