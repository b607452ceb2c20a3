import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import causeboard as cb
from causeboard.export.archive import dumps, loads
from causeboard.export.script import script
from causeboard.simulation.equations import parse
from causeboard_assets import EXAMPLES

EQUATIONS = "a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = b + laplace(0, 1)\nd = normal(5, 1)"
FRAME = parse(EQUATIONS).sample(300, seed=3).frame
QUOTED = 'it\'s "b"\\'


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_reproduces(result, **reading):
    scope = {}
    exec(script(result, reading), scope)
    pd.testing.assert_frame_equal(scope["result"].findings.evidence, result.findings.evidence, check_exact=True)
    pd.testing.assert_frame_equal(scope["result"].edges(**reading), result.edges(**reading), check_exact=True)


def test_the_script_repeats_reading_preparation_knowledge_settings_and_seed(capsys):
    FRAME.rename(columns={"b": QUOTED}).to_csv("my plant's.csv", sep=";", decimal=",", index=False)
    result = cb.find_graph(
        cb.read_table("my plant's.csv"),
        knowledge=cb.Knowledge(tiers=[["a"], [QUOTED]], required=[("d", "c")]),
        preparation=cb.Preparation(logarithms=["d"], filters=[{"column": "a", "low": -1.5}]),
        restarts=2,
        seed=7,
        resamples=2,
    )
    assert_reproduces(result, alpha=0.2, correction="bh")
    assert result.edges(alpha=0.2, correction="bh").to_string() in capsys.readouterr().out


def test_the_script_draws_simulated_data_again_and_rebuilds_a_regressor():
    frame = FRAME.copy()
    frame.attrs["simulation"] = {"equations": EQUATIONS, "rows": 300, "seed": 3, "standardise": False}
    result = cb.find_causes(frame, "b", learner=make_pipeline(PolynomialFeatures(3), Ridge(0.5)))
    assert_reproduces(result)
    assert "learner = ...  # Put your regressor here" in script(loads(dumps(result)), {})


def test_the_script_finds_a_bundled_example():
    frame = cb.read_table(EXAMPLES["cars"].path)
    frame.attrs["example"] = "cars"
    assert_reproduces(cb.find_causes(frame, "mpg", outcome_is_last=True))


def test_data_from_no_file_comes_from_the_saved_analysis():
    result = cb.find_graph(FRAME)
    result.save("analysis.causeboard")
    assert_reproduces(result)


def test_the_script_stops_if_the_frame_was_edited_after_it_was_read():
    FRAME.to_csv("plant.csv", index=False)
    with pytest.raises(AssertionError, match="not the table that was analysed"):
        assert_reproduces(cb.find_graph(cb.read_table("plant.csv").head(200)))
