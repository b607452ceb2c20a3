"""The RBF kernel in low rank, for a batch of variables at once. Points are (batch, rows, dimensions)."""

from dataclasses import dataclass

import numpy as np

from causeboard.stats.arrays import Floats

_PAIRS = 5000
_PILOT_ROWS = 2000


def median_scaled(points: Floats) -> Floats:
    """Centred points, in units of the median distance between two that differ.

    The kernel exp(−‖a − b‖²) on these is the median heuristic. Beyond 100 rows, a fixed sample of pairs
    stands in for all of them.
    """
    rows = points.shape[1]
    if rows * (rows - 1) <= 2 * _PAIRS:
        first, second = np.triu_indices(rows, 1)
    else:
        first, second = np.random.default_rng(0).integers(rows, size=(2, _PAIRS))
    steps = points.take(first, axis=1) - points.take(second, axis=1)
    squares = np.sort(np.einsum("bpd,bpd->bp", steps, steps), axis=1)
    middles = (len(first) - 1 + (squares == 0).sum(axis=1)) // 2
    medians = squares[np.arange(len(points)), middles]
    # A variable that is nearly always the same may have no sampled pair that differs.
    for member in np.flatnonzero(medians == 0):
        medians[member] = np.ptp(points[member], axis=0).max() ** 2 or 1.0
    return (points - points.mean(axis=1, keepdims=True)) / np.sqrt(medians)[:, None, None]


def _kernel(landmarks: Floats, points: Floats) -> Floats:
    """(batch, landmarks, rows)."""
    if points.shape[2] == 1:
        exponent = landmarks - points.mT
        exponent *= -exponent
    else:
        exponent = 2 * landmarks @ points.mT
        exponent -= np.einsum("bld,bld->bl", landmarks, landmarks)[:, :, None]
        exponent -= np.einsum("brd,brd->br", points, points)[:, None, :]
    # The floor keeps out subnormal numbers, which are many times slower to multiply.
    return np.exp(np.maximum(exponent, -100, out=exponent), out=exponent)


@dataclass(frozen=True)
class FeatureMap:
    """Features whose inner products approximate the kernel exp(−‖a − b‖²)."""

    landmarks: Floats
    weights: Floats

    def __call__(self, points: Floats) -> Floats:
        """(batch, rank, rows)."""
        return self.weights @ _kernel(self.landmarks, points)


def feature_map(points: Floats, most: int, tolerance: float) -> FeatureMap:
    """Randomly pivoted Cholesky: each landmark is drawn in proportion to what the earlier ones miss.

    It stops at `most` landmarks, or when the mean missing variance is below `tolerance`.
    """
    generator = np.random.default_rng(0)
    if points.shape[1] > _PILOT_ROWS:
        points = points[:, generator.choice(points.shape[1], _PILOT_ROWS, replace=False)]
    batch, rows, dimensions = points.shape
    most, members = min(most, rows), np.arange(batch)
    landmarks, weights = np.zeros((batch, most, dimensions)), np.zeros((batch, most, most))
    features, missing = np.empty((batch, most, rows)), np.ones((batch, rows))
    lengths = np.einsum("brd,brd->br", points, points)
    for rank, draw in enumerate(generator.random(most)):
        running = missing.cumsum(axis=1)
        unfinished = running[:, -1] > tolerance * rows
        if not unfinished.any():
            return FeatureMap(landmarks[:, :rank], weights[:, :rank, :rank])
        pivots = (running > draw * running[:, -1:]).argmax(axis=1)
        landmarks[:, rank] = points[members, pivots]
        scale = (unfinished / np.sqrt(np.maximum(missing[members, pivots], 1e-12)))[:, None]
        overlap = features[members, :rank, pivots][:, None]
        exponent = 2 * (points @ landmarks[:, rank, :, None])[..., 0] - lengths - lengths[members, pivots, None]
        features[:, rank] = (np.exp(np.maximum(exponent, -100)) - (overlap @ features[:, :rank])[:, 0]) * scale
        weights[:, rank, :rank] = -(overlap @ weights[:, :rank, :rank])[:, 0] * scale
        weights[:, rank, rank] = scale[:, 0]
        missing = np.maximum(missing - features[:, rank] ** 2, 0)
    return FeatureMap(landmarks, weights)
