"""The Hilbert-Schmidt independence criterion (Gretton et al. 2005), with the gamma approximation.

RBF kernels with the median heuristic, held in low rank, so time is linear in the rows. The null moments are
those of the low-rank kernels, so the approximation can cost power but not calibration.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincc, gammaln

from causeboard.stats.arrays import Floats
from causeboard.stats.kernels import feature_map, median_scaled

MOST_RANK = 100
_TOLERANCE = 1e-4
_CHUNK_CELLS = 1_000_000


class Dependence(NamedTuple):
    """Numbers from `hsic_test`; arrays with one entry a test from `hsic_each` and `hsic_batch`."""

    statistic: Any
    """tr(KHLH) / (n − 1)²."""
    p_value: Any
    log_p: Any
    """Stays finite where `p_value` is 0, so that strong dependences can still be ranked."""


def hsic_test(x: ArrayLike, y: ArrayLike) -> Dependence:
    """Test that x and y, each (rows,) or (rows, columns) without gaps, are independent."""
    return Dependence(*(float(each[0]) for each in hsic_batch(_single(x), _single(y))))


def hsic_each(x: ArrayLike, ys: ArrayLike) -> Dependence:
    """Test x against each column of `ys`, (rows, tests), on its own."""
    return hsic_batch(_single(x), np.asarray(ys, float).T[:, :, None])


def hsic_batch(xs: Floats, ys: Floats) -> Dependence:
    """One test for each member of `ys`, (tests, rows, dimensions). `xs` has as many members, or one."""
    rows = ys.shape[1]
    xx, xy, yy = _feature_covariances(median_scaled(xs), median_scaled(ys))
    norm = _squared_norm(xy)
    # Under independence, rows × norm tends to Σ λᵢ μⱼ χ²₁ over the eigenvalues of the two covariances.
    mean = np.trace(xx, axis1=1, axis2=2) * np.trace(yy, axis1=1, axis2=2)
    variance = 2 * _squared_norm(xx) * _squared_norm(yy)
    varies = mean > 1e-12
    log_p = np.zeros(len(norm))
    rate = mean[varies] / variance[varies]
    log_p[varies] = _log_gamma_tail(rate * mean[varies], rate * (rows - 1) * norm[varies])
    return Dependence(norm * (rows / max(rows - 1, 1)) ** 2, np.exp(log_p), log_p)


def _single(values: ArrayLike) -> Floats:
    array = np.asarray(values, float)
    return array.reshape(1, len(array), -1)


def _squared_norm(matrices: Floats) -> Floats:
    return np.einsum("bij,bij->b", matrices, matrices)


def _feature_covariances(xs: Floats, ys: Floats) -> tuple[Floats, Floats, Floats]:
    """Of x with x, x with y and y with y, summed over chunks of rows so that memory stays flat."""
    rows = ys.shape[1]
    x_map, y_map = (feature_map(points, MOST_RANK, _TOLERANCE) for points in (xs, ys))
    step = max(_CHUNK_CELLS // (len(xs) * x_map.weights.shape[1] + len(ys) * y_map.weights.shape[1]), 100)
    sums: list[Any] = [0.0] * 5
    for start in range(0, rows, step):
        f, g = x_map(xs[:, start : start + step]), y_map(ys[:, start : start + step])
        parts = (f.sum(axis=2, keepdims=True), g.sum(axis=2, keepdims=True), f @ f.mT, f @ g.mT, g @ g.mT)
        sums = [total + part / rows for total, part in zip(sums, parts, strict=True)]
    f, g, ff, fg, gg = sums
    return ff - f @ f.mT, fg - f @ g.mT, gg - g @ g.mT


def _log_gamma_tail(shape: Floats, x: Floats) -> Floats:
    tail = gammaincc(shape, x)
    far = tail < 1e-300
    log_tail = np.log(np.where(far, 1, tail))
    a, x = shape[far], x[far]
    log_tail[far] = a * np.log(x) - x - gammaln(a) - np.log(x - a + 1)
    return log_tail
