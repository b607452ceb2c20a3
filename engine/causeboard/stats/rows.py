"""Rows that are not independent. One mechanism serves groups and time series: filter out what rows share."""

from dataclasses import dataclass

import numpy as np

from causeboard.stats.arrays import TINY, Floats, Ints, Projection, cholesky, forward, solve, standardised

_MOST_LAGS = 6
_FEWEST_CLUSTERS = 30


@dataclass(frozen=True, eq=False)
class Filter:
    """A linear map along the rows that leaves residuals close to independent. The default does nothing."""

    groups: Ints | None = None
    """Subtract each group's mean."""
    lags: Floats | None = None
    """Subtract what an autoregression with these coefficients predicts."""

    def __call__(self, features: Floats) -> Floats:
        if self.groups is not None:
            means = group_sums(features, self.groups) / np.bincount(self.groups)
            features = features - means[..., self.groups]
        if self.lags is not None:
            past, features = features, features.copy()
            for lag, weight in enumerate(self.lags, 1):
                features[..., lag:] -= weight * past[..., :-lag]
            features[..., : len(self.lags)] = 0
        return features

    @property
    def persistence(self) -> float:
        """0 for independent rows, 1 for a random walk."""
        return 0.0 if self.lags is None else float(self.lags.sum())

    @property
    def rows_spent(self) -> int:
        return (0 if self.groups is None else int(self.groups.max())) + (0 if self.lags is None else len(self.lags))


@dataclass(frozen=True, eq=False)
class Dependence:
    """How one regression allows for its rows: filter them, then sum its scores over clusters."""

    filter: Filter
    clusters: Ints | None

    @classmethod
    def of(cls, response: Floats, controls: Floats, groups: Ints | None, within: bool, series: bool) -> "Dependence":
        """`within` compares rows inside their groups only. `series` lets the residuals show serial correlation."""
        chosen = centring = Filter(groups if within else None)
        if series and (within or groups is None):
            # Cochrane–Orcutt: coefficients and lags each improve the other.
            for _ in range(2):
                coefficients = Projection(chosen(controls)).coefficients(chosen(response[0]))
                chosen = Filter(centring.groups, autoregression(centring(response[0] - coefficients @ controls)))
                if chosen.lags is None:
                    break
        # A few large groups carry no information as clusters, and centring has removed what their rows share.
        few = within and groups is not None and groups.max() < _FEWEST_CLUSTERS
        return cls(chosen, None if few else groups)

    def freedom(self, rows: int, terms: int) -> int:
        return max(rows - terms - self.filter.rows_spent, 1)

    def units(self, rows: int, terms: int) -> int:
        """Degrees of freedom of a robust variance."""
        freedom = self.freedom(rows, terms)
        return freedom if self.clusters is None else max(min(freedom, int(self.clusters.max())), 1)


def group_sums(features: Floats, groups: Ints) -> Floats:
    sums = [np.bincount(groups, weights=row) for row in features.reshape(-1, len(groups))]
    return np.reshape(sums, (*features.shape[:-1], groups.max() + 1))


def autoregression(residuals: Floats) -> Floats | None:
    """Lag coefficients chosen by BIC, or None where the residuals show no serial correlation."""
    most = min(_MOST_LAGS, len(residuals) // 15)
    if not most:
        return None
    series = standardised(residuals)
    past = np.array([series[most - lag : -lag] for lag in range(1, most + 1)])
    present = series[most:]
    factor, cross = cholesky(past @ past.T), past @ present
    left = np.maximum(1 - np.square(forward(factor, cross)).cumsum() / (present @ present + TINY), TINY)
    criterion = len(present) * np.log(left) + np.arange(2, most + 2) * np.log(len(present))
    order = int(criterion.argmin()) + 1
    return solve(factor[:order, :order], cross[:order]) if criterion.min() < 0 else None
