import causalicp
import numpy as np
import pandas as pd
import pytest

import causeboard as cb
from causeboard.causes.icp import screen as screening
from causeboard.progress import Progress
from causeboard.simulation.equations import parse
from causeboard.simulation.presets import PRESETS
from causeboard.simulation.random_models import RandomSettings, random_model

CHAIN = """
a = normal()
b = normal()
idle = a + normal()
y = 2*a - b + {noise}
child = y + normal()
[shifted]
a = normal(1, 1.5)
child = y + normal(2, 2)
[widened]
b = normal(-1, 2)
"""


def chain(rows, seed=0, noise="normal()"):
    return parse(CHAIN.format(noise=noise)).sample(rows, seed).frame


def icp(frame, outcome="y", **keywords):
    return cb.find_causes(frame, outcome, method="icp", environment="environment", **keywords)


@pytest.mark.parametrize(("seed", "environments"), [(0, 2), (1, 3), (2, 4), (3, 3)])
def test_p_values_are_those_of_causalicp(seed, environments):
    model = random_model(RandomSettings(8, 1.2, link="linear", environments=environments), seed)
    frame, names = model.sample(600, seed).frame, model.names
    samples = [part[names].to_numpy() for _, part in frame.groupby("environment")]
    expected = causalicp.fit(samples, names.index(model.outcome), alpha=0.01)

    result = icp(frame, model.outcome, test="published")

    found = result.table().set_index("variable")["p_value"]
    assert list(found) == pytest.approx([expected.pvalues[names.index(n)] for n in found.index], abs=1e-6)
    assert set(result.parents(alpha=0.01)) == {names[index] for index in expected.estimate}


def test_the_screen_gives_each_subset_its_own_regression(monkeypatch):
    monkeypatch.setattr(screening, "_BATCH_CELLS", 50)
    features = np.random.default_rng(0).normal(size=(7, 60))
    features[0], features[5] = 1, features[1] + features[4]
    grams = np.array([half @ half.T for half in np.split(features, 2, axis=1)])
    _, errors = screening.screen(grams, [1, 2, 1, 1], True, Progress())
    for mask, error in enumerate(errors):
        design = features[[0, *(1 + f for f, bit in enumerate([0, 1, 1, 2, 3]) if mask >> bit & 1)]].T
        fitted = design @ np.linalg.lstsq(design, features[-1])[0]
        assert error == pytest.approx(((features[-1] - fitted) ** 2).sum())


def test_finds_the_causes_with_their_slopes_in_the_users_units():
    result = icp(chain(3000).assign(a=lambda frame: 1e6 + 1000 * frame["a"]))
    table = result.table().set_index("variable")
    assert sorted(result.parents()) == ["a", "b"]
    assert list(table.loc[["a", "b"], "theta"]) == pytest.approx([0.002, -1], rel=0.05)
    assert table.loc["b", "ci_low"] < -1 < table.loc["b", "ci_high"] < -0.8
    draws = result.findings.details["theta_draws"][:, list(result.findings.evidence["variable"]).index("b")]
    assert draws.mean() == pytest.approx(table.loc["b", "theta"], abs=0.005)
    assert draws.std() == pytest.approx(1 / np.sqrt(3000 * 2.2), rel=0.3)


def test_names_only_the_cause_that_an_environment_changes():
    result = icp(PRESETS["ten-3"].model().sample(100_000).frame, "Y")
    table = result.table(alpha=0.001).set_index("variable")
    assert result.parents(alpha=0.001) == ["X4"]
    assert table.loc[["X1", "X5", "X8"], "undecided"].all()


def test_says_so_when_no_subset_is_invariant():
    frame = parse("a = normal()\ny = a + normal()\n[pushed]\ny = a + normal(0, 3)").sample(1000).frame
    result = icp(frame)
    assert result.parents() == []
    assert "No set of columns" in result.summary()


def test_heavy_tails_reject_the_true_set_only_under_the_published_test():
    def rejections(test):
        results = (icp(chain(450, seed, "student(3)"), test=test) for seed in range(25))
        return sum(result.findings.details["invariance_p"] < 0.05 for result in results)

    assert rejections("robust") <= 3 < 8 <= rejections("published")


@pytest.mark.parametrize("related", ["group", "series"])
def test_related_rows_do_not_reject_the_true_set(related):
    rejected = 0
    for seed in range(15):
        frame, shocks = chain(900, seed).drop(columns="child"), np.random.default_rng(seed).normal(size=900)
        if related == "group":
            patient = np.arange(900) // 15
            result = icp(frame.assign(y=frame["y"] + 2 * shocks[patient], patient=patient), group="patient")
        else:
            result = icp(frame.assign(y=frame["y"] + 8 * pd.Series(shocks).ewm(alpha=0.15, adjust=True).mean()))
        rejected += result.findings.details["invariance_p"] < 0.05
    assert rejected <= 3


def test_takes_categories_gaps_and_a_yes_no_outcome():
    text = "k = round(uniform(-0.5, 2.5))\nidle = normal()\ny = bernoulli(sigmoid(3*abs(k - 1) - 2))"
    frame = parse(text + "\n[other]\nk = round(uniform(0.3, 1.7))").sample(2000).frame
    frame = frame.assign(k=frame["k"].map({0: "p", 1: "q", 2: "r"}), y=frame["y"].map({0: "no", 1: "yes"}))
    frame.loc[::20, "k"], frame.loc[1::20, "idle"] = None, np.nan
    result = icp(frame)
    assert result.parents() == ["k"]
    assert np.isnan(result.table().set_index("variable").loc["k", "theta"])


def test_a_column_unmeasured_in_some_environments_is_tested_in_the_rest_or_named():
    frame = chain(3000)
    partly = frame.assign(idle=frame["idle"].mask(frame["environment"] == "widened"))
    assert "a" in icp(partly).parents()
    barely = icp(
        frame.assign(idle=frame["idle"].where(frame["environment"] == "baseline")),
        preparation=cb.Preparation(include=("idle",)),
    )
    assert barely.parents() == []
    assert any("'y' and 'idle'" in note for note in barely.notes)


def test_obeys_knowledge():
    known = cb.Knowledge(required=[("idle", "y"), ("y", "child")])
    table = icp(chain(2000), knowledge=known).table().set_index("variable")
    assert table["role"].to_dict() == {"a": "cause", "b": "cause", "idle": "cause", "child": "effect"}
    assert "a" not in icp(chain(2000), knowledge=cb.Knowledge(forbidden=[("a", "y")])).parents()


def test_refuses_what_it_cannot_answer():
    frame = chain(300)
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 30))).add_prefix("x")
    with pytest.raises(cb.CauseboardError, match="at most 21 columns"):
        icp(pd.concat([frame, wide], axis=1))
    with pytest.raises(cb.CauseboardError, match="environment"):
        icp(frame.iloc[:101])
    with pytest.raises(cb.CauseboardError, match="3 categories"):
        icp(frame.assign(y=["p", "q", "r"] * 100))
    with pytest.raises(cb.CauseboardError, match="single group"):
        icp(frame.assign(site=frame["environment"]), group="site")
