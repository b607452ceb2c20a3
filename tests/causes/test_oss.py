import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import causeboard as cb
from benchmarks import oss as cases
from causeboard.causes import roles
from causeboard.stats import columns


def sample(rows=1000, seed=0):
    """a → y ← b, y → effect ← other, a → sibling."""
    rng = np.random.default_rng(seed)
    a, b, other, idle, *noise = rng.uniform(-1.7, 1.7, (7, rows))
    y = 2 * a - b + noise[0]
    columns = {"effect": y + other + noise[1], "sibling": a + noise[2]}
    return pd.DataFrame({"a": a, "b": b, "other": other, "idle": idle, "y": y} | columns)


def last(**options):
    return sample(**options).drop(columns="effect")


def rows_of(result):
    return result.table(alpha=0.01).set_index("variable")


def test_every_column_gets_its_role_and_causes_are_estimated_without_the_effect():
    table = rows_of(cb.find_causes(sample(), "y"))
    expected = {"a": "cause", "b": "cause", "effect": "effect", "other": "co-parent", "idle": "none", "sibling": "none"}
    assert table["role"].to_dict() == expected
    assert list(table.loc[["a", "b"], "theta"]) == pytest.approx([2, -1], abs=0.1)
    assert table.loc["other", "via"] == "effect"


@pytest.mark.parametrize(
    "settings",
    [
        {"learner": "linear"},
        {"learner": "lasso"},
        {"learner": "kernel-ridge"},
        {"learner": "boosting", "folds": 2},
        {"learner": RandomForestRegressor(10, min_samples_leaf=10), "folds": 2},
        {"repeats": 3},
        {"method": "oss-published", "batches": 20},
    ],
    ids=str,
)
def test_every_learner_and_test_finds_the_causes(settings):
    result = cb.find_causes(last(), "y", outcome_is_last=True, **settings)
    assert sorted(result.parents(alpha=0.001)) == ["a", "b"]
    assert list(rows_of(result).loc[["a", "b"], "theta"]) == pytest.approx([2, -1], abs=0.25)
    assert len(result.findings.details["theta_draws"]) >= 50


def test_false_causes_and_intervals_hold_their_level():
    found = cases.rates("linear", range(40))
    assert found["runs with a false cause"] <= 0.125
    assert found["recall"] >= 0.97
    assert found["interval coverage"] >= 0.9


@pytest.mark.parametrize("case", ["growing-noise", "middle", "yes-no", "wide"])
def test_hard_outcomes_get_their_true_causes(case):
    found = cases.rates(case, range(5))
    assert found["precision"] >= 0.9
    assert found["recall"] >= 0.8


def test_quiet_rows_count_for_more_where_the_noise_grows():
    x, idle, noise = np.random.default_rng(0).uniform(-1.7, 1.7, (3, 2000))
    frame = pd.DataFrame({"x": x, "idle": idle, "y": x + noise * np.exp(x)})
    auto, plain = (
        rows_of(cb.find_causes(frame, "y", outcome_is_last=True, learner=each)) for each in ("auto", "linear")
    )
    assert auto.loc["x", "ci_low"] < 1 < auto.loc["x", "ci_high"]
    assert (auto.eval("ci_high - ci_low") < 0.5 * plain.eval("ci_high - ci_low").loc[auto.index]).all()


def test_the_next_link_in_a_chain_is_never_a_cause():
    for seed in range(15):
        a, b, c = np.random.default_rng(seed).normal(size=(3, 500)).cumsum(axis=0)
        assert rows_of(cb.find_causes(pd.DataFrame({"a": a, "b": b, "c": c}), "b")).loc["c", "role"] == "open"


def test_a_symmetric_square_is_a_curved_cause():
    x, idle, noise = np.random.default_rng(0).normal(size=(3, 1000))
    row = rows_of(cb.find_causes(pd.DataFrame({"x": x, "idle": idle, "y": x**2 + noise}), "y")).loc["x"]
    assert (row["role"], row["curved"]) == ("cause", True)


def test_too_little_data_is_told_from_no_effect():
    def undecided(rows, effect):
        x, other, noise = np.random.default_rng(1).normal(size=(3, rows))
        frame = pd.DataFrame({"x": x, "other": other, "y": effect * x + noise})
        return tuple(rows_of(cb.find_causes(frame, "y")).loc["x", ["role", "undecided"]])

    assert undecided(25, 0.2) == ("none", True)
    assert undecided(5000, 0) == ("none", False)


def test_a_category_is_one_variable_and_a_count_can_be_the_outcome():
    rng = np.random.default_rng(0)
    region, x, idle = rng.integers(4, size=1000), *rng.normal(size=(2, 1000))
    counts = rng.poisson(np.exp(0.5 * x + np.array([0, 1, -0.5, 0.4])[region]))
    frame = pd.DataFrame({"region": np.array(["n", "e", "s", "w"])[region], "x": x, "idle": idle, "y": counts})
    table = rows_of(cb.find_causes(frame, "y", outcome_is_last=True))
    assert table["role"].to_dict() == {"region": "cause", "x": "cause", "idle": "none"}
    assert np.isnan(table.loc["region", "theta"])


def test_one_far_row_does_not_blur_the_other_columns():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(size=(800, 5)), columns=list("abcde"))
    frame.loc[0, ["a", "b"]] = 70
    frame["y"] = frame["a"] * np.sqrt(frame["b"]) + rng.normal(size=800)
    idle = rows_of(cb.find_causes(frame, "y", outcome_is_last=True)).loc[list("cde")]
    assert (idle["strength"] < 0.05).all()
    assert not idle["undecided"].any()


def test_knowledge_is_obeyed_and_a_conflict_is_reported():
    result = cb.find_causes(sample(), "y", knowledge=cb.Knowledge(forbidden=[("a", "y")], required=[("idle", "y")]))
    assert "a" not in result.parents()
    assert "idle" in result.parents(alpha=1e-9)
    for name in ("'a'", "'idle'"):
        assert any(note.startswith("Conflict") and name in note for note in result.notes)


def test_stating_the_order_settles_an_open_link():
    x, y = np.random.default_rng(0).normal(size=(2, 500)).cumsum(axis=0)
    frame = pd.DataFrame({"x": x, "y": y})
    assert cb.find_causes(frame, "y").parents() == []
    assert cb.find_causes(frame, "y", knowledge=cb.Knowledge(tiers=[["x"], ["y"]])).parents() == ["x"]


@pytest.mark.parametrize("learner", ["auto", "linear"])
def test_a_table_in_parts_gives_the_answer_of_the_whole(monkeypatch, learner):
    def run():
        return cb.find_causes(last(rows=12_000), "y", outcome_is_last=True, learner=learner)

    whole = rows_of(run()).sort_index()
    monkeypatch.setattr(columns, "_PART_ROWS", 2000)
    result = run()
    parts = rows_of(result).sort_index()
    assert list(parts["role"]) == list(whole["role"])
    for name in ("theta", "ci_low", "ci_high", "strength"):
        assert list(parts[name]) == pytest.approx(list(whole[name]), abs=0.005)
    widths = result.findings.evidence.eval("ci_high - ci_low")
    assert result.findings.details["theta_draws"].std(axis=0) * 3.92 == pytest.approx(list(widths), rel=0.25)


def test_causes_that_collide_need_no_graph_search(monkeypatch):
    monkeypatch.setattr(roles, "neighbourhood", None)
    result = cb.find_causes(last(rows=4000), "y")
    assert rows_of(result).query("role != 'none'")["reason"].to_dict() == {"a": "collider", "b": "collider"}
    assert any("3,000 rows drawn at random" in note for note in result.notes)


def test_a_hidden_common_cause_is_not_taken_for_two_causes_that_collide():
    """start → middle ← hidden → y ← cause."""
    start, hidden, cause, *noise = np.random.default_rng(0).normal(size=(5, 3000))
    columns = {"start": start, "middle": start + hidden + noise[0] / 2, "cause": cause}
    table = rows_of(cb.find_causes(pd.DataFrame(columns | {"y": hidden + cause + noise[1] / 2}), "y"))
    assert table.loc["middle", "role"] == "open"
    assert table.loc["start", "role"] != "cause"


def test_a_curve_too_weak_for_the_sample_does_not_leak_into_other_columns():
    x, strong, *noise = np.random.default_rng(0).normal(size=(4, 300_000))
    columns = {"x": x, "strong": strong, "echo": x**2 + noise[0] / 2, "y": strong + 0.02 * x**2 + noise[1]}
    assert sorted(cb.find_causes(pd.DataFrame(columns), "y", outcome_is_last=True).parents()) == ["strong", "x"]


def test_units_and_column_order_change_nothing_but_theta():
    frame = sample()
    first = rows_of(cb.find_causes(frame, "y")).sort_index()
    second = rows_of(cb.find_causes(frame.assign(a=frame["a"] * 1000 + 1e9).iloc[:, ::-1], "y")).sort_index()
    assert list(first["role"]) == list(second["role"])
    assert list(second["theta"] * [1000, 1, 1, 1, 1, 1]) == pytest.approx(list(first["theta"]), abs=1e-6)
    assert list(second["p_value"]) == pytest.approx(list(first["p_value"]), rel=1e-4)


def test_too_few_rows_for_batches_names_the_remedy():
    with pytest.raises(cb.CauseboardError, match="cross-fit"):
        cb.find_causes(last(rows=60), "y", method="oss-published")
