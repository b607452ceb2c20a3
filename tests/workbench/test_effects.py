import numpy as np
import pytest

import causeboard as cb
from causeboard.simulation.equations import parse
from causeboard.workbench.draws import theta_draws
from causeboard.workbench.effects import effect_curve, standardised
from causeboard.workbench.structure import neighbours
from tests.made_results import OPEN, made_graph, true_graph

CURVED = parse("z = normal(0, 1)\nx = 0.5*z + uniform(-2, 2)\ny = 100*x^2 + 200*z + normal(0, 100)")
STRAIGHT = parse(
    "z = normal(0, 1)\nx = sin(2*z) + normal(0, 1)\ny = 3*x + 2*z^2 + laplace(0, 1)\nw = y + uniform(-3, 3)"
)


def test_the_band_covers_the_true_curve_in_the_users_units():
    covered = []
    for seed in range(30):
        result = true_graph(CURVED, 1000, seed)
        effect = effect_curve(result, "x", "y", {})
        true = 100 * (effect.curve["value"] ** 2 - (result.question.frame["x"] ** 2).mean())
        covered.append(true.between(effect.curve["low"], effect.curve["high"]).mean())
    assert 0.85 <= np.mean(covered) <= 0.995
    assert effect.given == ("z",) and (effect.curve["high"] - effect.curve["low"]).median() < 40
    assert (effect.points["effect"] - 100 * effect.points["value"] ** 2).std() == pytest.approx(100, rel=0.15)


def test_a_category_has_an_effect_for_each_level_and_none_on_itself():
    frame = CURVED.sample(900).frame.assign(region=np.random.default_rng(0).choice(["east", "north", "west"], 900))
    frame["z"] += frame["region"].map({"east": 0, "north": 6, "west": 3})
    result = made_graph(["region", "z"], [("region", "z")], frame[["region", "z"]])
    effect = effect_curve(result, "region", "z", {})
    assert effect.categorical and set(effect.points["value"]) == {"east", "north", "west"}
    assert dict(effect.curve[["value", "effect"]].to_numpy()) == pytest.approx(
        {"east": -3, "north": 3, "west": 0}, abs=0.3
    )
    assert theta_draws(result, "z", {}).draws.empty
    with pytest.raises(cb.CauseboardError, match="more than two categories"):
        effect_curve(result, "z", "region", {})


def test_a_logged_cause_is_shown_in_its_own_units_and_gaps_are_skipped():
    frame = parse("x = exp(normal(3, 1))\ny = 2*log(x) + normal(0, 0.1)").sample(500).frame
    frame.loc[::7, "x"] = np.nan
    result = made_graph("xy", [("x", "y")], frame, preparation=cb.Preparation(logarithms=["x"]))
    curve = effect_curve(result, "x", "y", {}).curve
    assert np.polyfit(np.log(curve["value"]), curve["effect"], 1)[0] == pytest.approx(2, abs=0.03)


def test_draws_for_a_node_centre_on_its_parents_theta_and_spread_as_its_interval():
    result = cb.find_graph(STRAIGHT.sample(3000).frame, knowledge=cb.Knowledge(tiers=[["z"], ["x"], ["y"], ["w"]]))
    found, edge = theta_draws(result, "y", {}), result.edges().set_index(["source", "target"]).loc["x", "y"]
    assert set(found.draws) == {"x", "z"} and len(found.draws) >= 50
    assert not found.batches and "bootstrap" in found.description
    error = (edge["ci_high"] - edge["ci_low"]) / 3.92
    assert found.draws["x"].mean() == pytest.approx(edge["theta"], abs=error / 2)
    assert found.draws["x"].std() == pytest.approx(error, rel=0.25)


def test_draws_for_an_outcome_are_the_methods_own_and_say_which_kind():
    frame = STRAIGHT.sample(3000).frame
    published = theta_draws(cb.find_causes(frame, "w", method="oss-published"), "w", {})
    assert published.batches and "disjoint batches" in published.description
    assert set(published.draws) == {"x", "y", "z"} and len(published.draws) >= 50
    assert theta_draws(cb.find_causes(frame, "y"), "w", {}).draws["y"].mean() == pytest.approx(1, abs=0.03)


def test_standardised_theta_does_not_depend_on_units_for_causes_or_effects():
    frame = STRAIGHT.sample(1000).frame
    thetas = []
    for data in (frame, frame * [1000, 0.1, 7, 50]):
        result = cb.find_causes(data, "y")
        thetas.append(standardised(result, result.table()).set_index("variable")["theta"].to_dict())
        assert standardised(result, result.edges()).set_index("target")["theta"]["w"] == thetas[-1]["w"]
    assert thetas[0] == pytest.approx(thetas[1], abs=1e-3)
    assert thetas[0]["w"] == pytest.approx(frame["y"].corr(frame["w"]), abs=0.02)


def test_neighbours_keep_open_edges_apart():
    result = made_graph("abcde", {("a", "c"): {}, ("b", "c"): OPEN, ("c", "d"): {}, ("c", "e"): OPEN})
    assert neighbours(result, "c", {}) == {"causes": ["a"], "effects": ["d"], "open": ["b", "e"]}
