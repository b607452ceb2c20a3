from itertools import count

import pandas as pd
import pytest

import causeboard as cb
from causeboard.simulation.equations import parse
from causeboard.simulation.scores import score
from causeboard.simulation.sweep import averages, rows_needed, sweep

WEAK = parse("x = uniform(-1, 1)\nz = uniform(-1, 1)\ny = 0.15*x + uniform(-1, 1)\n[wide]\nz = uniform(-2, 2)")


def test_a_weak_effect_needs_more_rows():
    runs = sweep(WEAK, ["oss"], [3000, 40], 3, settings={"oss": {"outcome_is_last": True}}, alpha=0.01)
    assert list(runs["rows"]) == [40] * 3 + [3000] * 3
    assert list(averages(runs, "recall")["mean"]) == [0, 1]
    assert rows_needed(runs) == {"oss": 3000}


def test_a_run_is_what_the_method_gives_on_that_sample():
    run = sweep(WEAK, ["kiko+", "icp"], [2000], 1, seed=4).iloc[0]
    simulation = WEAK.sample(2000, 4)
    expected = score(cb.find_graph(simulation.frame.drop(columns="environment"), seed=4), simulation.truth)
    assert run[list(expected)].to_dict() == expected


def test_a_size_that_a_method_refuses_is_reported_and_the_rest_go_on():
    runs = sweep(WEAK, ["anm-phsic"], [100, 20_000], 1)
    assert list(runs["f1"].isna()) == [False, True]
    assert "at most 10,000 rows" in runs["refusal"][1]


def test_cancelling_inside_a_run_stops_the_sweep():
    calls = count()
    with pytest.raises(cb.Cancelled):
        sweep(WEAK, ["anm-phsic"], [100], 1, progress=lambda done, stage: next(calls) != 3)


def test_the_rows_needed_must_keep_the_score_from_there_on():
    runs = pd.DataFrame({"method": [*"aaabbb"], "rows": [10, 20, 30] * 2, "f1": [1, 0.5, 1, 1, 1, 0.5]})
    assert rows_needed(runs) == {"a": 30, "b": None}


@pytest.mark.parametrize(("methods", "sizes", "message"), [(["os"], [50], "'oss'"), (["oss"], [], "a size")])
def test_a_bad_sweep_is_refused(methods, sizes, message):
    with pytest.raises(cb.CauseboardError, match=message):
        sweep(WEAK, methods, sizes)
