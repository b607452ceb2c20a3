import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import gamma

from causeboard.stats.hsic import hsic_batch, hsic_each, hsic_test
from causeboard.stats.kernels import feature_map


def centred_kernel(values):
    squares = pdist(values.reshape(len(values), -1), "sqeuclidean")
    centring = np.eye(len(values)) - 1 / len(values)
    return centring @ np.exp(-squareform(squares) / np.median(squares[squares > 0])) @ centring


@pytest.mark.parametrize(("rows", "dimensions", "tolerance"), [(90, 1, 0.005), (90, 4, 0.005), (600, 3, 0.06)])
def test_agrees_with_full_kernel_matrices(rows, dimensions, tolerance):
    generator = np.random.default_rng(0)
    x = generator.normal(size=(rows, dimensions))
    y = 0.3 * x[:, 0] ** 2 + generator.normal(size=rows)
    first, second = centred_kernel(x), centred_kernel(y)
    mean = first.trace() * second.trace() / rows**2
    variance = 2 * (first**2).sum() * (second**2).sum() / rows**4
    product = (first * second).sum()
    log_p = gamma.logsf(product * (rows - 1) / rows**2, mean**2 / variance, scale=variance / mean)

    found = hsic_test(x, y)

    assert found.statistic == pytest.approx(product / (rows - 1) ** 2, rel=tolerance)
    assert found.log_p == pytest.approx(log_p, rel=2 * tolerance)


@pytest.mark.parametrize("dimensions", [1, 8])
def test_rejects_independent_variables_at_its_level(dimensions):
    generator = np.random.default_rng(1)
    p_values = hsic_each(generator.exponential(size=(200, dimensions)), generator.laplace(size=(200, 1500))).p_value
    assert 0.03 < (p_values < 0.05).mean() < 0.075


def test_a_batch_gives_what_its_members_give_alone():
    generator = np.random.default_rng(2)
    xs = generator.normal(size=(3, 150, 2))
    ys = np.stack([xs[0, :, :1] ** 2, np.sign(xs[1, :, :1]), generator.normal(size=(150, 1))])
    alone = [hsic_test(x, y).statistic for x, y in zip(xs, ys, strict=True)]
    assert hsic_batch(xs, ys).statistic == pytest.approx(alone)


def test_strong_dependences_on_many_rows_can_still_be_ranked():
    x, noise = np.random.default_rng(3).normal(size=(2, 40_000))
    found = hsic_each(x, np.column_stack([x + 0.1 * noise, x + noise, noise]))
    assert list(found.p_value[:2]) == [0, 0]
    assert -np.inf < found.log_p[0] < found.log_p[1] < -700
    assert found.p_value[2] > 0.01


def test_units_do_not_matter_and_a_constant_is_independent():
    x, y = np.random.default_rng(4).normal(size=(2, 300))
    assert hsic_test(1e9 + 1000 * x, y * 1e-9).p_value == pytest.approx(hsic_test(x, y).p_value, rel=1e-4)
    assert hsic_test(x, np.full(300, 7.0)).p_value == 1


def test_features_reproduce_the_kernel_at_new_points():
    points, fresh = np.random.default_rng(5).uniform(-1, 1, size=(2, 1, 300, 2))
    features = feature_map(points, 100, 1e-8)(fresh)[0]
    exact = np.exp(-squareform(pdist(fresh[0], "sqeuclidean")))
    assert np.abs(features.T @ features - exact).max() < 1e-4
