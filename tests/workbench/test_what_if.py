import numpy as np
import pytest

import causeboard as cb
from causeboard.simulation.equations import parse
from causeboard.workbench.what_if import what_if
from tests.made_results import made_graph, true_graph

MEDIATED = parse(
    "z = normal(0, 1)\nx = z + uniform(-2, 2)\nm = tanh(x) + normal(0, 0.5)\ny = 2*m + 0.3*x^2 - 2*z + laplace(0, 0.5)"
)
TRIANGLE = parse("z = normal(0, 1)\nx = z + normal(0, 1)\ny = x + 2*z + normal(0, 1)\nw = y + normal(0, 1)")


def true_effect(model, column, value, target):
    after, before = (model.sample(200_000, interventions=do).frame[target].mean() for do in ({column: value}, {}))
    return after - before


@pytest.mark.parametrize(("model", "column"), [(MEDIATED, "x"), (MEDIATED, "z"), (TRIANGLE, "x")])
def test_the_interval_covers_the_simulators_own_intervention(model, column):
    true = true_effect(model, column, 1.0, "y")
    found = [what_if(true_graph(model, 1000, seed), column, 1.0, "y", {}) for seed in range(40)]
    assert np.mean([each.low <= true <= each.high for each in found]) >= 0.85
    assert np.mean([each.high - each.low for each in found]) < 6 * np.std([each.effect for each in found])
    assert all(each.smallest == each.effect == each.largest and not each.open_edges for each in found)


def test_setting_an_effect_leaves_its_cause_alone():
    found = what_if(true_graph(MEDIATED, 500, 0), "y", 3, "x", {})
    assert found.effect == found.high == 0 and "does not change 'x'" in found.sentence


def test_an_open_edge_at_the_column_gives_the_answers_of_both_directions():
    found = what_if(true_graph(TRIANGLE, 20_000, 0, open_edges=[("z", "x")]), "x", 1, "y", {})
    assert (found.effect, found.smallest, found.largest) == pytest.approx((1, 1, 2), abs=0.06)
    assert found.open_edges == (("z", "x"),) and "direction of 'z — x'" in found.sentence


def test_an_open_edge_on_the_only_path_puts_zero_in_the_range_from_either_end():
    result = true_graph(TRIANGLE, 20_000, 0, open_edges=[("y", "w")])
    found = what_if(result, "x", 1, "w", {})
    assert (found.smallest, found.largest) == pytest.approx((0, 1), abs=0.06) and found.open_edges == (("y", "w"),)
    backwards = what_if(result, "w", 1, "y", {})
    assert backwards.effect == 0 < backwards.largest and backwards.open_edges == (("y", "w"),)
    assert what_if(result, "x", 1, "y", {}).open_edges == ()


def test_levels_are_set_by_name_and_a_category_may_lie_on_the_path():
    random = np.random.default_rng(0)
    treated = random.random(6000) < 0.5
    ward = np.where(treated, random.choice(["a", "b"], 6000), random.choice(["b", "c"], 6000))
    frame = TRIANGLE.sample(6000).frame.assign(treated=np.where(treated, "yes", "no"), ward=ward)
    frame = frame.assign(y=frame["z"] + 4 * (ward == "a"))[["treated", "ward", "y"]]
    result = made_graph(frame.columns, [("treated", "ward"), ("ward", "y")], frame)
    assert what_if(result, "treated", "yes", "y", {}).effect == pytest.approx(1, abs=0.1)
    assert what_if(result, "ward", "c", "y", {}).effect == pytest.approx(-1, abs=0.15)
    with pytest.raises(cb.CauseboardError, match="no 'ward' level 'east'"):
        what_if(result, "ward", "east", "y", {})
    with pytest.raises(cb.CauseboardError, match="more than two categories"):
        what_if(result, "treated", "yes", "ward", {})


def test_a_value_outside_the_data_is_called_an_extrapolation():
    assert "extrapolates" in what_if(true_graph(TRIANGLE, 300, 0), "x", 50, "y", {}).sentence


def test_a_result_for_one_outcome_gives_the_direct_effect_and_says_so():
    result = cb.find_causes(TRIANGLE.sample(5000).frame.drop(columns="w"), "y", outcome_is_last=True)
    found = what_if(result, "z", 1, "y", {})
    assert found.effect == pytest.approx(2, abs=0.1) and "other causes held fixed" in found.sentence
    with pytest.raises(cb.CauseboardError, match="Find the whole graph"):
        what_if(result, "z", 1, "x", {})


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (("x", np.nan, "y"), "number"),
        (("x", "1", "y"), "number"),
        (("x", 1, "x"), "Choose two"),
        (("q", 1, "y"), "'q'"),
    ],
)
def test_a_question_with_no_answer_is_refused(asked, message):
    with pytest.raises(cb.CauseboardError, match=message):
        what_if(true_graph(TRIANGLE, 100, 0), *asked, {})
