import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import causeboard as cb
from causeboard.simulation.equations import parse

FRAME = parse("a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = b + laplace(0, 1)").sample(400).frame


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"method": "kiko"}, "no method 'kiko'"),
        ({"method": ["kiko+"]}, "no method"),
        ({"restart": 3}, "Did you mean 'restarts'"),
        ({"alpha": 0.01}, r"result.edges\(alpha=0.01\)"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"seed": 1.5}, "not 1.5"),
        ({"resamples": True}, "resamples must be a whole number"),
        ({"resamples": 10**6}, "from 0 to 1,000"),
        ({"knowledge": {}}, "must be a Knowledge, not a dict"),
        ({"knowledge": cb.Knowledge(required=[("a", "B")])}, "no column 'B'. Did you mean 'b'"),
        ({"preparation": ["a"]}, "must be a Preparation"),
        ({"group": ["a", "b"]}, "name of one column"),
        ({"group": "patient"}, "no column 'patient'"),
        ({"progress": True}, "must be a function"),
    ],
)
def test_a_bad_argument_is_named_with_its_remedy(keywords, message):
    with pytest.raises(cb.CauseboardError, match=message):
        cb.find_graph(FRAME, **keywords)


@pytest.mark.parametrize("data", ["plant.csv", FRAME.to_numpy(), None])
def test_data_that_is_not_a_frame_is_refused(data):
    with pytest.raises(cb.CauseboardError, match="must be a DataFrame"):
        cb.find_graph(data)


@pytest.mark.parametrize(("outcome", "message"), [(None, "Name the outcome"), (["b"], "one column"), ("z", "'z'")])
def test_a_bad_outcome_is_refused(outcome, message):
    with pytest.raises(cb.CauseboardError, match=message):
        cb.find_causes(FRAME, outcome)


def test_columns_labelled_by_numbers_can_be_named_by_them():
    numbered = pd.DataFrame(FRAME[["a", "b", "c"]].to_numpy())
    assert cb.find_causes(numbered, np.int64(1), knowledge=cb.Knowledge(tiers=[[0], [1], [2]])).parents() == ["0"]


def test_a_required_edge_to_a_column_that_is_set_aside_is_reported():
    result = cb.find_graph(FRAME.assign(same=1), knowledge=cb.Knowledge(required=[("same", "c")]))
    assert any("You required 'same → c'" in note for note in result.notes)


def test_progress_rises_to_one_through_the_refits_and_false_cancels():
    seen = []
    cb.find_graph(FRAME, resamples=3, progress=lambda done, stage: seen.append(done))
    assert seen == sorted(seen) and seen[0] == 0 and seen[-1] == 1
    with pytest.raises(cb.Cancelled):
        cb.find_graph(FRAME, resamples=3, progress=lambda done, stage: "Refitting" not in stage)


def test_a_result_cannot_be_changed_through_anything_that_it_hands_out():
    frame = FRAME.copy()
    result = cb.find_causes(frame, "b")
    before = result.table()
    frame.loc[:, "a"] = 0.0
    for table in (result.table(), result.links(), result.edges()):
        table.loc[:, ["p_value", "p_adjusted", "theta"]] = 1.0
    with pytest.raises(AttributeError):
        result.findings = None
    with pytest.raises(TypeError):
        result.settings["learner"] = "lasso"
    with pytest.raises(ValueError, match="read-only"):
        result.findings.details["theta_draws"][:] = 0
    pd.testing.assert_frame_equal(result.table(), before)
    pd.testing.assert_frame_equal(result.question.frame, FRAME)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).table(), before)


def test_importing_the_entry_points_loads_no_heavy_library():
    heavy = {"torch", "sklearn", "statsmodels", "scipy.stats", "matplotlib", "networkx", "streamlit", "joblib"}
    program = f"import sys, causeboard as cb; cb.find_graph, cb.load; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_changing_a_table_leaves_the_result_as_it_was():
    x, noise = np.random.default_rng(0).uniform(size=(2, 200))
    result = cb.find_causes(pd.DataFrame({"x": x, "y": x + noise}), "y")
    for read in (result.table, result.edges):
        before, changed = read().copy(), read()
        changed.loc[0, "theta"] = 99.0
        changed["extra"] = 1
        assert read().equals(before)
