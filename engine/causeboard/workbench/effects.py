"""How much: a direct effect as a curve, and θ in standard deviations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from causeboard.errors import CauseboardError, listed
from causeboard.results.result import Reading, Result
from causeboard.stats.arrays import Floats, Ints
from causeboard.stats.regression import Regression, regress
from causeboard.threads import one_blas_thread
from causeboard.workbench.resampling import MOST_ROWS, at_most
from causeboard.workbench.structure import held_fixed, row_edges
from causeboard.workbench.units import level_values, measure, own_units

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


@one_blas_thread()
def effect_curve(result: Result, source: str, target: str, reading: Reading) -> Effect:
    """How far `target` is from its average at each value of `source`, its other causes being as they are."""
    levels = level_values(result, source)
    if result.data.index(target) == result.data.index(source):
        raise CauseboardError(f"'{source}' is both the cause and the effect. Choose two columns.")
    given = [name for name in held_fixed(result, target, reading) if name != source]
    table, sampled = at_most(result.data, MOST_ROWS, result.question.seed, [source, *given, target])
    fit = regress(table, len(given) + 1, range(len(given) + 1))
    observed = table.values[fit.rows, 0]
    levels = {label: code for label, code in levels.items() if (observed == code).any()}
    grid = np.array(list(levels.values())) if levels else _grid(observed)
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, observed)
    chosen = np.random.default_rng(result.question.seed).permutation(len(observed))[:_MOST_POINTS]
    effect, margin = _curve(fit, table.values[fit.rows[chosen]], grid, np.bincount(nearest, minlength=len(grid)))
    chosen = chosen[(observed[chosen] >= grid[0]) & (observed[chosen] <= grid[-1])]
    scattered = np.interp(observed[chosen], grid, effect) + fit.residuals[chosen]

    steps = np.array(list(levels), object) if levels else own_units(result, source, grid)
    places = steps[nearest[chosen]] if levels else own_units(result, source, observed[chosen])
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
        f"The band is a 95% interval at each value.{sampled}",
    )


def standardised(result: Result, table: pd.DataFrame) -> pd.DataFrame:
    """`table()` or `edges()` with θ and its interval in standard deviations, and the factor as `scale`."""
    spread = result.remembered(
        "spreads", lambda: dict(zip(result.data.names, map(np.nanstd, result.data.values.T), strict=True))
    )
    scale = np.array([spread[source] / spread[target] for source, target in row_edges(result, table)])
    return table.assign(**{name: table[name] * scale for name in ("theta", "ci_low", "ci_high")}, scale=scale)


def _curve(fit: Regression, rows: Floats, grid: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """The average fit over `rows` with column 0 at each step of `grid`, and half its 95% interval."""
    terms = np.array([fit.design(np.c_[np.full(len(rows), step), rows[:, 1:]]).mean(axis=0) for step in grid])
    # Centring on the source's own distribution leaves the band to the shape, and not to the target's level.
    contrasts = terms - np.average(terms, axis=0, weights=counts)
    variance = np.einsum("si,ij,sj->s", contrasts, fit.covariance, contrasts)
    return contrasts @ fit.coefficients, stdtrit(fit.freedom, 0.975) * np.sqrt(np.maximum(variance, 0))


def _grid(observed: Floats) -> Floats:
    """Steps over all but the rarest extremes: some even, and some where a skewed column is dense."""
    distinct = np.unique(observed)
    if len(distinct) <= _STEPS:
        return distinct
    quantiles = np.quantile(observed, np.linspace(0.005, 0.995, _STEPS // 2))
    return np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], _STEPS))
