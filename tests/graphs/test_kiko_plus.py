import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causeboard as cb
from benchmarks.kiko_plus import measure
from benchmarks.models import KINDS, simulate


def arrows(frame, **options):
    edges = cb.find_graph(pd.DataFrame(frame), **options).edges()
    return {(edge.source, edge.target): edge.reason for edge in edges.itertuples()}


def links(frame, **options):
    return {frozenset(edge) for edge in arrows(frame, **options)}


def normal(count, rows=1000, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


@pytest.mark.parametrize("kind", KINDS)
def test_finds_most_links_and_draws_few_firm_arrows_backwards(kind):
    runs = pd.DataFrame(measure(simulate(kind, seed, columns=10)) for seed in range(4)).sum()
    assert runs["true links"] >= 0.8 * 80
    assert runs["false links"] <= 0.15 * 80
    assert runs["firm backwards"] <= 0.06 * runs["firm"]
    assert runs["firm"] >= 0.25 * 80


def test_a_linear_gaussian_link_is_open_and_a_curved_one_is_firm():
    for seed in range(10):
        x, noise = normal(2, seed=seed)
        assert list(arrows({"x": x, "y": x + noise}).values()) == ["undecided"]
        assert arrows({"y": x**2 + noise, "x": x}) == {("x", "y"): "fit"}


def test_a_collider_orients_its_arms_and_forces_the_next_edge():
    a, b, *noise = normal(4)
    c = a + b + noise[0]
    found = arrows({"d": c + noise[1], "c": c, "b": b, "a": a})
    assert found == {("a", "c"): "collider", ("b", "c"): "collider", ("c", "d"): "forced"}


def test_a_column_between_a_colliders_arms_points_to_its_child():
    top, *noise = normal(4, 2000)
    a, b = top + noise[0], top + noise[1]
    found = arrows({"top": top, "a": a, "b": b, "y": a + b + 0.7 * top + noise[2]})
    assert [found[source, "y"] for source in ("a", "b", "top")] == ["collider"] * 3


def test_arrowheads_at_both_ends_mean_a_possible_common_cause():
    a, d, hidden, *noise = normal(5, 3000)
    found = arrows({"a": a, "b": a + hidden + noise[0], "c": d + hidden + noise[1], "d": d})
    assert found.get(("b", "c"), found.get(("c", "b"))) == "confounded"


def test_a_pure_interaction_is_found():
    a, b, idle, noise = normal(4)
    assert set(arrows({"a": a, "b": b, "idle": idle, "y": a + 2 * a * b + noise})) == {("a", "y"), ("b", "y")}


def test_independent_skewed_columns_seldom_get_an_edge():
    def frame(seed):
        return {f"x{index}": column for index, column in enumerate(np.exp(normal(8, 300, seed)))}

    assert sum(bool(arrows(frame(seed))) for seed in range(60)) <= 6


def test_one_wild_row_creates_no_edge():
    values = normal(4, 500)
    values[:, 7] = 1000
    result = cb.find_graph(pd.DataFrame(values.T, columns=list("abcd")))
    assert result.edges().empty
    assert any("outlier" in note for note in result.notes)


def test_a_category_is_one_node():
    rng = np.random.default_rng(0)
    region = rng.integers(4, size=600)
    frame = {"region": np.array(list("nesw"))[region], "y": np.array([0, 2, -1, 1])[region] + rng.normal(size=600)}
    assert links(frame | {"idle": rng.normal(size=600)}) == {frozenset({"region", "y"})}


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 100), st.sampled_from(["mixed", "linear-gaussian", "rounded"]), st.permutations(range(7)))
def test_units_names_column_order_and_sorting_do_not_matter(seed, kind, order):
    frame, _ = simulate(kind, seed, columns=7, rows=400)
    changed = frame.assign(**{"0": frame["0"] * 1000, "1": frame["1"] + 1e6}).iloc[:, order].sort_values("2")
    renamed = arrows(changed.rename(columns=lambda name: str(9 - int(name))))
    assert {(str(9 - int(a)), str(9 - int(b))): reason for (a, b), reason in renamed.items()} == arrows(frame)


def test_gaps_cost_few_links_and_invent_none():
    frame, _ = simulate("mixed", 0, columns=12)
    whole, gappy = links(frame), links(frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03))
    assert len(whole - gappy) <= 2
    assert gappy <= whole


def test_a_long_table_says_that_directions_come_from_a_sample():
    x, noise = normal(2, 3000)
    result = cb.find_graph(pd.DataFrame({"x": x, "y": x**2 + noise}), search_rows=500)
    assert any("500 rows" in note and "3,000" in note for note in result.notes)


@pytest.fixture
def chain():
    a, *noise = normal(4)
    b = a**2 + noise[0]
    return pd.DataFrame({"a": a, "b": b, "c": np.tanh(b) + 0.3 * noise[1], "idle": noise[2]})


@pytest.mark.parametrize("knowledge", [cb.Knowledge(forbidden=[("a", "b")]), cb.Knowledge(tiers=[["b"], ["a"]])])
def test_an_edge_that_is_ruled_out_is_absent_and_the_conflict_is_reported(chain, knowledge):
    result = cb.find_graph(chain, knowledge=knowledge)
    assert ("a", "b") not in result.to_networkx(alpha=1).edges
    assert any(note.startswith("Conflict") and "'a' → 'b'" in note for note in result.notes)


def test_a_required_edge_is_present_beside_the_others(chain):
    found = arrows(chain, knowledge=cb.Knowledge(required=[("idle", "c")]))
    assert set(found) == {("a", "b"), ("b", "c"), ("idle", "c")}
    assert found["idle", "c"] == "knowledge"


def test_progress_rises_to_one_and_cancel_stops_at_once(chain):
    shares = []
    cb.find_graph(chain, progress=lambda done, stage: shares.append(done))
    assert shares[-1] == 1
    assert np.diff(shares).min() > -1e-9
    calls = []
    with pytest.raises(cb.CauseboardError, match="cancelled"):
        cb.find_graph(chain, progress=lambda done, stage: calls.append(done) or len(calls) < 5)
    assert len(calls) == 5


def firm_edges(frame, **options):
    return cb.find_graph(frame, **options).edges().query("direction == 'firm'")


def test_a_column_and_its_cube_have_no_firm_direction():
    income = np.random.default_rng(0).lognormal(size=200).round(1) + 1
    frame = pd.DataFrame({"income": income, "cubed": income**3})
    assert list(cb.find_graph(frame).edges()["direction"]) == ["open"]


@pytest.mark.parametrize(("correlation", "firm"), [(0, 2), (0.07, 0)])
def test_a_collider_is_open_if_a_link_between_its_arms_would_fit_about_as_well(correlation, firm):
    a, own, noise = np.linalg.qr(np.random.default_rng(0).normal(size=(1000, 3)))[0].T
    b = own + correlation * a
    frame = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    assert (len(cb.find_graph(frame).edges()), len(firm_edges(frame))) == (2, firm)


def test_trends_give_no_firm_arrows():
    arrows = 0
    for seed in range(10):
        shared, *own = np.random.default_rng(seed).normal(0.2, 1, (6, 300)).cumsum(axis=1)
        arrows += len(firm_edges(pd.DataFrame(np.exp((shared + own).T / 60))))
    assert arrows <= 1
