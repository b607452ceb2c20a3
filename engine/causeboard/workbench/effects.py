"""How much: a direct effect as a curve, and θ estimated again and again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causeboard.errors import listed
from causeboard.results.result import Reading, Result
from causeboard.stats.arrays import Floats
from causeboard.workbench.draws import ThetaDraws, theta_draws
from causeboard.workbench.response import SOURCE, Response, level_values, measure
from causeboard.workbench.structure import held_fixed, neighbours

__all__ = ["Effect", "ThetaDraws", "effect_curve", "neighbours", "standardised", "theta_draws"]

_STEPS = 41
_MOST_POINTS = 500


@dataclass(frozen=True, eq=False)
class Effect:
    source: str
    target: str
    given: tuple[str, ...]
    categorical: bool
    curve: pd.DataFrame
    """`value` of the source, the `effect` on the target, and its 95% band from `low` to `high`."""
    points: pd.DataFrame
    """Some rows of the data: `value`, and `effect` plus the row's residual."""
    y_label: str
    description: str


def effect_curve(result: Result, source: str, target: str, reading: Reading) -> Effect:
    """How far `target` is from its average at each value of `source`, its other causes being as they are."""
    levels = level_values(result, source)
    result.data.index(target)
    given = [name for name in held_fixed(result, target, reading) if name != source]
    response = Response(result, source, target, given)
    chosen = np.random.default_rng(result.question.seed).permutation(len(response.values))[:_MOST_POINTS]
    observed = response.values[:, SOURCE]
    levels = {label: code for label, code in levels.items() if (observed == code).any()}
    grid = np.array(list(levels.values())) if levels else _grid(observed)

    terms = np.array([response.design_at(value, response.values[chosen]).mean(axis=0) for value in grid])
    # Centring on the source's own distribution leaves the band to the shape, and not to the target's level.
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, observed)
    contrasts = terms - np.bincount(nearest, minlength=len(grid)) @ terms / len(observed)
    effect, margin = contrasts @ response.fit.coefficients, response.margin(contrasts)
    chosen = chosen[(observed[chosen] >= grid[0]) & (observed[chosen] <= grid[-1])]
    scattered = np.interp(observed[chosen], grid, effect) + response.fit.residuals[chosen]

    shown = np.exp if source in result.question.preparation.logarithms else np.asarray
    steps = np.array(list(levels), object) if levels else shown(grid)
    places = steps[nearest[chosen]] if levels else shown(observed[chosen])
    held = f", with {listed(given, 5)} held fixed" if given else ""
    return Effect(
        source,
        target,
        tuple(given),
        bool(levels),
        pd.DataFrame({"value": steps, "effect": effect, "low": effect - margin, "high": effect + margin}),
        pd.DataFrame({"value": places, "effect": scattered}),
        f"Change in {measure(result, target)}",
        f"How far {measure(result, target)} is from its average at each value of '{source}'{held}. "
        f"The band is a 95% interval at each value.{response.sampled}",
    )


def standardised(result: Result, table: pd.DataFrame) -> pd.DataFrame:
    """`table()` or `edges()` with θ and its interval in standard deviations, and the factor as `scale`."""
    spread = result.remembered(
        "spreads",
        lambda: pd.Series([np.nanstd(values) for values in result.data.values.T], result.data.names),
    )
    if "variable" in table:
        # A row's θ belongs to the edge that it would be, which for an effect starts at the outcome.
        links = result.links()
        ends = links.set_axis(result.findings.evidence["variable"].to_numpy()[links.index]).reindex(
            table["variable"]
        )
        sources = ends["source"].fillna(ends.index.to_series())
        targets = ends["target"].fillna(str(result.question.outcome))
    else:
        sources, targets = table["source"], table["target"]
    scale = spread.loc[sources].to_numpy() / spread.loc[targets].to_numpy()
    return table.assign(**{name: table[name] * scale for name in ("theta", "ci_low", "ci_high")}, scale=scale)


def _grid(observed: Floats) -> Floats:
    """Steps over all but the rarest extremes: some even, and some where a skewed column is dense."""
    distinct = np.unique(observed)
    if len(distinct) <= _STEPS:
        return distinct
    quantiles = np.quantile(observed, np.linspace(0.005, 0.995, _STEPS // 2))
    return np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], _STEPS))
