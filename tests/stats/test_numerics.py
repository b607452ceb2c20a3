import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import mutual_info_regression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from causeboard.stats.arrays import Projection, normal_scores
from causeboard.stats.basis import Basis
from causeboard.stats.noise import entropy, log_spread, logistic_loss, mutual_information
from causeboard.stats.rows import autoregression
from causeboard.tables.table import Column


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("law", [stats.norm(), stats.uniform(), stats.laplace(), stats.expon()])
def test_entropy_is_near_the_exact_value(law, rng):
    assert entropy(law.rvs(5000, random_state=rng)) == pytest.approx(law.entropy(), abs=0.05)


def test_mutual_information_agrees_with_scikit_learn(rng):
    x = rng.normal(size=1500)
    y = np.sin(2 * x) + rng.normal(0, 0.5, 1500)
    assert mutual_information(x, y) == pytest.approx(mutual_info_regression(x[:, None], y, n_neighbors=10)[0], abs=1e-3)


def test_logistic_loss_agrees_with_scikit_learn(rng):
    design = rng.normal(size=(3, 800))
    codes = (rng.logistic(size=800) < design[0] - design[1]).astype(np.intp)
    chances = LogisticRegression(C=1e6).fit(design.T, codes).predict_proba(design.T)
    assert logistic_loss(codes, design) == pytest.approx(log_loss(codes, chances, normalize=False), abs=0.05)


def test_normal_scores_agree_with_ranks_and_share_ties(rng):
    for values in (rng.exponential(size=200), rng.poisson(2, 200).astype(float)):
        assert normal_scores(values) == pytest.approx(stats.norm.ppf((stats.rankdata(values) - 0.5) / 200))


def test_switching_terms_off_equals_leaving_them_out(rng):
    controls, features = rng.normal(size=(6, 100)), rng.normal(size=(2, 100))
    kept = controls[[0, 2, 3, 5]]
    expected = features - np.linalg.lstsq(kept.T, features.T)[0].T @ kept
    assert Projection(controls).without(np.array([1, 4])).residuals(features) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("draw", ["normal", "lognormal", "poisson"])
def test_a_basis_is_orthonormal_and_starts_with_the_column(draw, rng):
    values = getattr(rng, draw)(size=1000).astype(float)
    functions = Basis(Column("x"), values)(values)
    assert len(functions) > 3
    assert functions @ functions.T / 1000 == pytest.approx(np.eye(len(functions)), abs=1e-2)
    assert functions[0] == pytest.approx(stats.zscore(values))


def test_a_changing_spread_is_found_and_a_constant_one_is_not(rng):
    x, noise = rng.uniform(-1.7, 1.7, 2000), rng.normal(size=2000)
    leading = Basis(Column("x"), x)(x, 3)[None]
    assert log_spread(noise, leading, x)[0] is None
    assert log_spread(noise * np.exp(0.5 * x), leading, x)[0] == pytest.approx(0.5 * x, abs=0.15)


def test_autoregression_recovers_its_lags_and_leaves_noise_alone(rng):
    from scipy.signal import lfilter

    noise = rng.normal(size=3000)
    assert autoregression(noise) is None
    assert autoregression(lfilter([1], [1, -0.6, -0.3], noise)) == pytest.approx([0.6, 0.3], abs=0.05)
