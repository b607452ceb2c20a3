import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter

from causeboard.stats import columns as columns_module
from causeboard.stats import link
from causeboard.stats.columns import Columns
from causeboard.tables.prepare import prepare


def link_of(frame, given=(), group=None):
    """The link x → y."""
    table = prepare(frame, group=group)
    test = link.Test([table.index("x")], table.index("y"), [table.index(name) for name in given])
    return link.link_tests(Columns(table), [test])[0][0]


def confounded(rng, rows=400, effect=0.0):
    z = rng.normal(size=rows)
    x = np.tanh(z) + rng.exponential(size=rows)
    return pd.DataFrame({"x": x, "y": effect * x + z**2 + np.exp(0.5 * z) * rng.laplace(size=rows), "z": z})


def drifting(rng, effect=0.0):
    x, y = lfilter([1], [1, -0.97], rng.normal(size=(2, 800)))
    return pd.DataFrame({"x": x, "y": y + effect * x})


def patients(rng, effect=0.0):
    x, y = np.repeat(rng.normal(0, 2, (2, 50)), 10, axis=1) + rng.normal(size=(2, 500))
    return pd.DataFrame({"x": x, "y": y + effect * x, "id": np.repeat(np.arange(50), 10)})


def gappy(rng, effect=0.0):
    frame = confounded(rng, effect=effect)
    return frame.mask(rng.random(frame.shape) < 0.15)


@pytest.mark.parametrize(
    ("make", "options"),
    [(confounded, {"given": "z"}), (gappy, {"given": "z"}), (drifting, {}), (patients, {"group": "id"})],
)
def test_p_values_hold_their_level_and_a_real_link_is_found(make, options):
    p_values = np.array([link_of(make(np.random.default_rng(seed)), **options).p_value for seed in range(200)])
    assert 0.01 < (p_values < 0.1).mean() < 0.14
    assert (p_values < 0.01).mean() < 0.03
    assert link_of(make(np.random.default_rng(0), effect=0.6), **options).p_value < 1e-3


def test_theta_and_its_interval_agree_with_robust_least_squares():
    rng = np.random.default_rng(0)
    x = rng.normal(5, 3, 500)
    frame = pd.DataFrame({"x": x, "y": 0.4 * x + rng.normal(size=500) * (1 + abs(x - 5))})
    found, fit = link_of(frame), sm.OLS(frame["y"], sm.add_constant(x)).fit(cov_type="HC1", use_t=True)
    assert found.theta == pytest.approx(fit.params.iloc[1])
    assert [found.ci_low, found.ci_high] == pytest.approx(list(fit.conf_int().iloc[1]), abs=1e-3)


def test_a_square_is_found_and_called_curved():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    found = link_of(pd.DataFrame({"x": x, "y": x**2 + rng.normal(size=500)}))
    assert found.p_value < 1e-20
    assert found.curved


@pytest.mark.parametrize("sort_by", [[], ["y"]])
def test_parts_of_a_long_table_add_up_to_the_whole(monkeypatch, sort_by):
    frame = confounded(np.random.default_rng(0), 30_000, effect=0.05).sort_values(sort_by)
    whole = link_of(frame, "z")
    monkeypatch.setattr(columns_module, "_PART_ROWS", 5000)
    assert list(map(len, Columns(prepare(frame)).split())) == pytest.approx([5000] * 6, abs=columns_module._DEALT_ROWS)
    parts = link_of(frame, "z")
    assert parts.theta == pytest.approx(whole.theta, abs=0.003)
    assert parts.ci_high - parts.ci_low == pytest.approx(whole.ci_high - whole.ci_low, rel=0.05)
    assert np.log(parts.p_value) == pytest.approx(np.log(whole.p_value), rel=0.2)


def test_parts_keep_groups_whole(monkeypatch):
    monkeypatch.setattr(columns_module, "_PART_ROWS", 1000)
    frame = confounded(np.random.default_rng(0), 6000).assign(id=np.arange(6000) // 3)
    table = prepare(frame, group="id")
    groups = [set(table.groups[rows]) for rows in Columns(table).split()]
    assert len(groups) > 1
    assert sum(map(len, groups)) == 2000
