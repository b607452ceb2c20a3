"""Gaussian-process regression with an RBF kernel, tuned by the marginal likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from causeboard.stats.arrays import Floats
from causeboard.stats.kernels import FeatureMap, feature_map, median_scaled

MOST_RANK = 300
_TOLERANCE = 1e-7
_NOISE_RATIOS = np.logspace(-6, 4, 41)
_MOST_DOUBLINGS = 4


@dataclass(frozen=True)
class _Fit:
    cost: float
    """The negative log marginal likelihood, up to a constant."""
    features: FeatureMap
    coefficients: Floats


def predict(inputs: Floats, targets: Floats, new_inputs: Floats, report: Callable[[], None]) -> Floats:
    """The posterior mean at `new_inputs`. All three are (rows, dimensions).

    The length scale starts at the median heuristic, and doubles or halves while the likelihood rises.
    """
    mean = targets.mean(axis=0)
    if not inputs.shape[1] or not np.ptp(targets, axis=0).any():
        return np.tile(mean, (len(new_inputs), 1))
    points, new_points = np.split(median_scaled(np.concatenate([inputs, new_inputs])[None]), [len(inputs)], 1)
    fits = {0: _fit(points, targets - mean)}
    best = 0
    for direction in (-1, 1):
        while (step := best + direction) not in fits and abs(step) <= _MOST_DOUBLINGS:
            report()
            fits[step] = _fit(points * 2.0**step, targets - mean)
            best = min(best, step, key=lambda each: fits[each].cost)
    return mean + fits[best].features(new_points * 2.0**best)[0].T @ fits[best].coefficients


def _fit(points: Floats, targets: Floats) -> _Fit:
    """The best fit at one length scale. One eigendecomposition serves every ratio of noise to signal."""
    rows = len(targets)
    features = feature_map(points, MOST_RANK, _TOLERANCE)
    basis = features(points)[0]
    eigenvalues, rotation = np.linalg.eigh(basis @ basis.T)
    projected = rotation.T @ (basis @ targets)
    ridged = np.maximum(eigenvalues, 0) + _NOISE_RATIOS[:, None]
    total = (targets**2).sum()
    unexplained = np.maximum(total - ((projected**2).sum(axis=1) / ridged).sum(axis=1), 1e-12 * total)
    costs = rows * np.log(unexplained) + np.log(ridged / _NOISE_RATIOS[:, None]).sum(axis=1)
    best = costs.argmin()
    return _Fit(costs[best] / 2, features, rotation @ (projected / ridged[best, :, None]))
