import numpy as np
import pytest

from causeboard.errors import CauseboardError
from causeboard.simulation.equations import parse
from causeboard.simulation.presets import PRESETS
from causeboard.simulation.random_graphs import GRAPHS
from causeboard.simulation.random_models import RandomSettings, random_model

CHAIN = parse("a = normal(0, 3)\nb = 2*a + normal()\nc = tanh(a) - b/4 + normal()")


def test_theta_is_known_only_for_straight_lines():
    roots = "".join(f"{name} = normal()\n" for name in "abcde")
    truth = parse(roots + "y = 3*(a - 2*b)/2 + a + c*d + normal(sqrt(4)*e, 1 + abs(a))").truth
    assert [truth.theta_of(name, "y") for name in "abcde"] == [2.5, -3, None, None, 2]
    assert truth.theta_of("a", "b") == 0


def test_standardising_gives_theta_in_the_units_delivered():
    simulation = CHAIN.sample(20_000, standardise=True)
    frame = simulation.frame
    assert list(frame.std(ddof=0)) == pytest.approx([1, 1, 1])
    assert simulation.truth.theta["a", "b"] == pytest.approx(np.polyfit(frame["a"], frame["b"], 1)[0], abs=0.005)


def test_shuffling_moves_columns_and_changes_no_value():
    assert len({tuple(CHAIN.sample(5, seed).frame) for seed in range(20)}) > 3
    assert CHAIN.sample(5, 3).frame[["a", "b", "c"]].equals(CHAIN.sample(5, 3, shuffle=False).frame)


def test_an_intervention_cuts_the_causes_and_keeps_the_individuals():
    before, after = CHAIN.sample(50), CHAIN.sample(50, interventions={"b": 8})
    assert after.frame["a"].equals(before.frame["a"])
    np.testing.assert_allclose(after.frame["c"] - before.frame["c"], (before.frame["b"] - 8) / 4)
    assert set(after.truth.edges) == {("a", "c"), ("b", "c")}
    assert (CHAIN.sample(5, interventions={"b": 8}, standardise=True).frame["b"] == 8).all()


def test_hidden_columns_confound_or_pass_an_effect_on():
    simulation = parse(
        "hidden h = normal()\na = h + normal()\nhidden m = 2*a + normal()\nb = 3*m + h\nc = b + normal()"
    ).sample(5)
    assert sorted(simulation.frame) == ["a", "b", "c"]
    assert simulation.truth.theta == {("a", "b"): 6, ("b", "c"): 1}
    assert simulation.truth.confounded == (("a", "b"),)


def test_environments_share_the_rows_and_replace_equations():
    simulation = parse("a = 0\nb = a + 1\nc = b\n[high]\na = 10\nc = 2*b").sample(10)
    means = simulation.frame.groupby(simulation.environment)["c"].agg(["mean", "size"])
    assert means.to_dict("index") == {"baseline": {"mean": 1, "size": 5}, "high": {"mean": 22, "size": 5}}
    assert simulation.truth.theta == {("a", "b"): 1}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"rows": 0}, "rows"),
        ({"rows": 10, "seed": -1}, "seed"),
        ({"rows": 10, "interventions": {"d": 1}}, "no column 'd'"),
        ({"rows": 10, "interventions": {"a": "high"}}, "set to a number"),
    ],
)
def test_bad_requests_are_refused(keywords, message):
    with pytest.raises(CauseboardError, match=message):
        CHAIN.sample(**keywords)


def test_too_many_cells_are_refused_before_any_is_drawn():
    with pytest.raises(CauseboardError, match="at most 5,000,000 rows"):
        PRESETS["random-20"].model().sample(6_000_000)


@pytest.mark.parametrize("name", [name for name, preset in PRESETS.items() if preset.question == "causes"])
def test_least_squares_recovers_each_presets_theta_unless_it_is_confounded(name):
    model = PRESETS[name].model(seed=1)
    frame, others = model.sample(20_000).frame, [each for each in model.names if each != "Y"]
    slopes = np.linalg.lstsq(frame[others], frame["Y"])[0]
    error = np.abs(slopes - [model.truth.theta_of(each, "Y") for each in others]).max()
    assert model.outcome == "Y"
    assert error > 0.3 if model.truth.confounded else error < 0.04


def test_the_ten_variable_graph_fits_the_papers_text():
    truth = PRESETS["ten"].model().truth
    assert truth.theta == {(f"X{number}", "Y"): 5 for number in (1, 4, 5, 8)}
    assert (len(truth.names), len(truth.edges)) == (10, 14)


@pytest.mark.parametrize("link", RandomSettings.declared()["link"].choices)
def test_signal_neither_dies_nor_blows_up_with_depth(link):
    frame = random_model(RandomSettings(40, 3, link=link, noise="assorted")).sample(3000).frame
    assert frame.std().between(0.85, 1.15).all()
    assert frame.abs().max().max() < 20


@pytest.mark.parametrize("noise", RandomSettings.declared()["noise"].choices)
def test_the_noise_level_is_noise_over_signal(noise):
    simulation = random_model(RandomSettings(2, 1, link="linear", noise=noise, noise_level=0.3)).sample(20_000)
    [((cause, effect), theta)] = simulation.truth.theta.items()
    signal = theta * simulation.frame[cause]
    residual = simulation.frame[effect] - signal
    assert residual.std() / signal.std() == pytest.approx(0.3, rel=0.06)
    assert (residual.abs().corr(simulation.frame[cause]) > 0.2) == (noise == "growing")


@pytest.mark.parametrize("kind", GRAPHS)
@pytest.mark.parametrize(("nodes", "edges", "expected"), [(30, 60, 60), (5, 50, 10), (6, 13, 13), (9, 0, 0)])
def test_random_graphs_have_the_edges_asked_for(kind, nodes, edges, expected):
    graph = GRAPHS[kind](nodes, edges, np.random.default_rng(0))
    assert sum(len(set(parents)) for parents in graph) == expected
    assert all(parent < child for child, parents in enumerate(graph) for parent in parents)


def test_scale_free_graphs_have_hubs():
    most = {
        kind: np.bincount(np.concatenate(draw(300, 600, np.random.default_rng(0))).astype(int)).max()
        for kind, draw in GRAPHS.items()
    }
    assert most["scale-free"] > 2 * most["erdos-renyi"]


def test_a_random_model_is_its_equations_and_spares_its_outcome():
    model = random_model(RandomSettings(8, hidden=2, environments=4), seed=5)
    assert parse(model.equations).sample(40).frame.equals(model.sample(40).frame)
    assert len(model.truth.confounded) == 2
    assert [model.outcome in changed for changed in model.environments.values()] == [True, False, False, False]
    assert any(int(source[1:]) > int(target[1:]) for source, target in model.truth.edges)
