import subprocess
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

import causeboard as cb
from causeboard.graphs.published.diagnostics import diagnostics
from causeboard.graphs.published.gap import gap_limits
from causeboard.graphs.published.gaussian_process import predict
from causeboard.results.refits import survives
from causeboard.simulation.equations import parse
from causeboard.simulation.presets import PRESETS
from causeboard.simulation.scores import score

KIKO = ["kiko-rt", "kiko-tl", "skiko-rt", "skiko-tl"]
ALL = [*KIKO, "anm-phsic", "anm-phsic-r"]
DIAMOND = PRESETS["diamond"].model()


def pairs(edges):
    return set(zip(edges["source"], edges["target"], strict=True))


@pytest.mark.parametrize("method", ALL)
def test_mostly_orders_the_diamond_and_finds_its_edges(method):
    simulations = [DIAMOND.sample(500, seed) for seed in range(4)]
    scores = pd.DataFrame([score(cb.find_graph(s.frame, method=method), s.truth) for s in simulations])
    assert scores["stab"].sum() >= 3
    assert scores["f1"].median() > 0.85


@pytest.mark.parametrize("method", ["kiko-tl", "anm-phsic"])
def test_knowledge_overrules_the_data(method):
    known = cb.Knowledge(tiers=[["z"], ["x"]], required=[("y", "w")], forbidden=[("w", "x")])
    graph = cb.find_graph(DIAMOND.sample(300).frame, method=method, knowledge=known, pruning="published")
    assert graph.order.index("z") < graph.order.index("x")
    assert ("y", "w") in pairs(graph.edges())
    assert not pairs(graph.edges()) & {("w", "x"), ("x", "z")}


@pytest.mark.parametrize("method", ["kiko-rt", "anm-phsic"])
def test_units_change_nothing(method):
    frame = DIAMOND.sample(300).frame
    first, second = (
        diagnostics(cb.find_graph(each, method=method)).rounds for each in (frame, frame * [1e3, 1, 1e-4, 5] + 1e3)
    )
    pd.testing.assert_frame_equal(first, second, rtol=0.02)


@pytest.mark.parametrize("method", ["kiko-tl", "skiko-rt", "anm-phsic"])
def test_categories_and_gaps_are_used(method):
    generator = np.random.default_rng(0)
    level = generator.integers(3, size=400)
    frame = pd.DataFrame(
        {
            "region": np.array(["north", "south", "west"])[level],
            "sales": np.array([0, 3, 1])[level] + generator.uniform(-1, 1, 400),
            "flag": generator.choice(["yes", "no"], 400),
        }
    ).mask(generator.random((400, 3)) < 0.04)
    graph = cb.find_graph(frame, method=method)
    assert [set(edge) for edge in pairs(graph.edges(alpha=0.01))] == [{"region", "sales"}]
    assert np.isfinite(diagnostics(graph).rounds["score"]).all()


@pytest.mark.parametrize("method", ["kiko-tl", "anm-phsic"])
def test_a_linear_gaussian_link_stays_open(method):
    frame = parse("x = normal()\ny = x + normal()").sample(500).frame
    assert list(cb.find_graph(frame, method=method).edges()["direction"]) == ["open"]


def test_gap_limits_give_the_rule_at_every_factor():
    generator = np.random.default_rng(0)
    for _ in range(200):
        scores, gap = generator.lognormal(size=generator.integers(1, 7)), generator.uniform(1, 5)
        rising = np.sort(scores)
        cut = next((high for low, high in pairwise(rising) if high > gap * low), 0)
        assert list(survives(gap, *gap_limits(scores))) == list(scores >= cut)


def test_published_pruning_follows_the_gap_and_the_diagnostics_show_it():
    graph = cb.find_graph(DIAMOND.sample(500).frame, method="skiko-rt", pruning="published", epochs=200)
    for gap in (1.0, 2.0, 4.0):
        shown = diagnostics(graph, gap).pruning
        assert pairs(graph.edges(gap=gap)) == pairs(shown[shown["kept"]])
        assert (shown["kept"] == ~(shown["score"] < shown["threshold"])).all()
    assert len(graph.edges(gap=1.0)) == 4
    assert len(graph.edges(gap=1e6)) == 6
    seen = diagnostics(graph)
    assert list(seen.rounds["column"][seen.rounds["removed"]]) == graph.order[:0:-1]
    curves = seen.training.groupby(["step", "network"])["loss"]
    assert list(curves.size()) == [200] * 6
    assert (curves.last() < curves.first()).all()


def test_anm_prunes_the_diamond_by_its_own_rule():
    simulation = DIAMOND.sample(500)
    graph = cb.find_graph(simulation.frame, method="anm-phsic-r", pruning="published")
    shown = diagnostics(graph).pruning
    assert pairs(graph.edges()) == pairs(shown[shown["kept"]]) == set(simulation.truth.edges)


@pytest.mark.parametrize(
    "change",
    [
        {"latent": "masked"},
        {"split": False},
        {"masking": 0.1},
        {"hidden_units": 4},
        {"learning_rate": 0.1},
        {"seed": 1},
    ],
)
def test_each_setting_reaches_the_networks(change):
    def scores(**settings):
        graph = cb.find_graph(DIAMOND.sample(100).frame, method="kiko-tl", epochs=20, **settings)
        return list(diagnostics(graph).rounds["score"])

    assert scores() == scores() != scores(**change)


@pytest.mark.parametrize("method", ["kiko-tl", "anm-phsic"])
def test_progress_only_rises_and_can_cancel(method):
    frame, shares = DIAMOND.sample(200).frame, []
    cb.find_graph(frame, method=method, pruning="published", progress=lambda done, stage: shares.append(done))
    assert len(shares) > 8
    assert np.diff(shares).min() > -1e-9
    with pytest.raises(cb.Cancelled):
        cb.find_graph(frame, method=method, progress=lambda done, stage: done < 0.2)


def test_the_gaussian_process_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    x, fresh = generator.uniform(-2, 2, (2, 150, 2))
    y = np.sin(2 * x[:, 0]) + x[:, 1] ** 2 + generator.normal(0, 0.3, 150)
    expected = GaussianProcessRegressor(1.0 * RBF() + WhiteKernel(), normalize_y=True).fit(x, y).predict(fresh)
    assert np.std(predict(x, y[:, None], fresh, lambda: None)[:, 0] - expected) < 0.06


def test_listing_the_methods_does_not_load_torch():
    code = "import sys; from causeboard.methods import methods; methods('graph'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
