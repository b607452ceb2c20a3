import shlex
from pathlib import Path

import pandas as pd
import pytest

import causeboard as cb
from causeboard.simulation.presets import PRESETS
from causeboard_app import launch


@pytest.mark.parametrize(
    ("line", "arguments"),
    [("", (None, True, None)), ("--port 9000 --no-browser --scheduler here", (9000, False, "here"))],
)
def test_no_command_opens_the_dashboard(run, monkeypatch, line, arguments):
    calls = []
    monkeypatch.setattr(launch, "launch", lambda *given: calls.append(given))
    assert (run(line).status, calls) == (0, [arguments])


def test_inspect_says_how_the_file_was_read_and_what_is_used(run, frame):
    frame.loc[:30, "rain"] = -200
    frame.assign(id=range(400)).to_csv("farm.csv", index=False, sep=";", decimal=",")
    shown = run("inspect farm.csv").out
    for said in ("400 rows, 5 columns", "separator semicolon", "decimal comma", "no. It is an id", "COLUMN=]-200"):
        assert said in shown
    seen = run("inspect farm.csv --json --missing -200").json()
    assert [(column["used"], column["gaps"]) for column in seen["columns"][3:]] == [(True, 31), (False, 0)]


def test_check_what_if_and_compare_work_on_saved_results(run):
    run("graph farm.csv --out first.causeboard")
    run("graph farm.csv --forbid dose yield --forbid yield dose --out second.causeboard")
    assert {each["status"] for each in run("check first.causeboard --json").json()} == {"pass"}
    assert ": warn" in run("check second.causeboard").out

    asked = "what-if first.causeboard --target price --set dose"
    assert run(f"{asked} -0.5 --json").json()["effect"] == pytest.approx(1.1, abs=0.25)
    assert run(f"{asked} high").err == "causeboard: 'dose' holds numbers, so it cannot be set to 'high'.\n"

    table = run("compare first.causeboard second.causeboard --json").json()["table"]
    assert {"source": "dose", "target": "yield", "status": "first only"}.items() <= next(
        row for row in table if row["first"] == "dose → yield"
    ).items()


def test_simulate_writes_the_models_own_rows_and_truth(run):
    run("simulate diamond --rows 300 --seed 2 --out rows.csv --truth truth.csv --equations model.txt")
    assert cb.read_table("rows.csv").equals(PRESETS["diamond"].model().sample(300, 2).frame)
    assert run("graph rows.csv --truth truth.csv --json").json()["scores"]["f1"] == 1
    assert run("simulate model.txt --rows 300 --seed 2").out.splitlines() == Path("rows.csv").read_text().splitlines()


def test_simulate_takes_random_settings_and_interventions(run):
    assert run("simulate random --columns 7 --rows 20").out.splitlines()[0].count(",") == 6
    run("simulate diamond --set w -1 --out set.csv")
    assert (pd.read_csv("set.csv")["w"] == -1).all()


def test_sweep_scores_each_size(run):
    swept = run("sweep diamond --rows 200,400 --repeats 2 --json").json()
    assert [each["rows"] for each in swept["runs"]] == [200, 200, 400, 400]
    assert list(swept["rows_needed"]) == ["kiko+"]


def test_the_manuals_example_runs(run):
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
    lines = manual.partition("```sh\n")[2].partition("```")[0].splitlines()
    assert len(lines) > 5
    for line in lines:
        assert run("", *shlex.split(line)[1:]).status == 0, line
