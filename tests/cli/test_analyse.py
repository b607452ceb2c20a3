import io
import sys
from pathlib import Path

import pandas as pd
import pytest

import causeboard as cb
from causeboard.export.formats import FORMATS
from causeboard.methods import methods
from causeboard.tables.preparation import Filter
from causeboard_app.cli import analyse, reporting


def pairs(printed):
    return {(edge["source"], edge["target"]) for edge in printed.json()["edges"]}


def test_causes_gives_the_numbers_that_python_gives(run, frame):
    printed = run("causes farm.csv --target yield --json --seed 3 --folds 4 --alpha 0.01 --correction bh")
    right = cb.find_causes(frame, "yield", seed=3, folds=4).table(0.01, "bh")
    assert pd.DataFrame(printed.json()["table"])[["variable", "role", "theta", "p_adjusted"]].equals(
        right[["variable", "role", "theta", "p_adjusted"]].astype({"role": "str", "variable": "str"})
    )
    assert (printed.status, printed.err) == (0, "")


def test_graph_reads_standard_input_and_gives_the_numbers_that_python_gives(run, frame, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("farm.csv").read_bytes())))
    edges = run("graph - --json").json()["edges"]
    assert [edge["p_value"] for edge in edges] == cb.find_graph(frame).edges()["p_value"].tolist()


def test_the_answer_comes_first_then_the_table_and_the_scores(run, frame):
    Path("truth.csv").write_text("cause,effect\ndose,yield\nyield,price\nrain,yield\n")
    lines = run("graph farm.csv --truth truth.csv").out.splitlines()
    assert lines[0] == cb.find_graph(frame).summary()
    assert ["dose", "yield", "firm"] in [line.split()[:3] for line in lines]
    assert "Precision 1, Recall 0.6667" in lines[-1]
    assert run("graph farm.csv --truth truth.csv --json").json()["scores"]["shd"] == 1


@pytest.mark.parametrize("question", ["causes", "graph"])
def test_every_setting_of_every_method_has_a_flag(run, question):
    shown = run(f"{question} --help").out
    for method in methods(question).values():
        assert all(f"--{name.replace('_', '-')} " in shown for name in method.settings.declared())


def test_a_flag_left_alone_keeps_the_methods_own_default(run):
    asked = "causes farm.csv --target price --json --method oss-published"
    assert run(asked).json()["graph"]["settings"]["outcome_is_last"] is True
    assert run(asked, "--no-outcome-is-last").json()["graph"]["settings"]["outcome_is_last"] is False


def test_reading_and_preparation_flags_reach_the_result(run, frame):
    frame = frame.assign(**{"a=b, c": [1, 2, 3, -9] * 100, "size": frame["rain"] ** 2})
    Path("odd.txt").write_text("1:2\n" + frame.to_csv(index=False, sep=":", decimal=","))
    flags = "--separator : --decimal , --header 2 --exclude rain,price --log size --where dose>-0.5 --missing 7"
    run(f"graph odd.txt {flags} --out r.causeboard", "--category", "a=b, c", "--missing", "a=b, c=-9")
    result = cb.load("r.causeboard")
    assert result.data.rows == (frame["dose"] > -0.5).sum()
    assert result.question.preparation == cb.Preparation(
        kinds={"a=b, c": "category"},
        exclude=["rain", "price"],
        missing={"a=b, c": ["-9"]},
        missing_everywhere=["7"],
        logarithms=["size"],
        filters=[Filter("dose", high="-0.5", drop=True)],
    )
    assert result.data.columns[2].levels == ("1", "2", "3")


@pytest.mark.parametrize(
    "stated", ["--forbid dose yield", "--tier yield --tier dose", "--knowledge known.txt", "--knowledge known.json"]
)
def test_knowledge_is_obeyed_however_it_is_given(run, stated):
    Path("known.txt").write_text("/knowledge\nforbiddirect\ndose yield\n")
    Path("known.json").write_text('{"forbidden": [["dose", "yield"]]}')
    assert ("dose", "yield") in pairs(run("graph farm.csv --json"))
    assert ("dose", "yield") not in pairs(run(f"graph farm.csv --json {stated}"))


def test_out_writes_every_format_and_leaves_the_json_clean(run):
    names = [f"graph{each.suffix}" for each in FORMATS.values()]
    printed = run("graph farm.csv --json", *(f"--out={name}" for name in names))
    assert pairs(printed) == {("dose", "yield"), ("yield", "price")}
    assert all(Path(name).stat().st_size > 50 for name in names)
    assert run("graph farm.csv --format dot").out == Path("graph.dot").read_text("utf-8")


def test_a_saved_result_opens_at_any_alpha_with_no_refit(run, monkeypatch):
    fresh = run("graph farm.csv --json --alpha 1 --out r.causeboard")
    monkeypatch.setattr(analyse, "answer", None)
    assert run("show r.causeboard --json --alpha 1").out == run("graph r.causeboard --json --alpha 1").out == fresh.out
    assert len(pairs(run("show r.causeboard --json"))) == 2
    assert "stability" in run("show r.causeboard --resamples 3").out
    assert "'--seed' cannot apply" in run("graph r.causeboard --seed 0").err
    assert "another question" in run("causes r.causeboard").err


def test_a_file_that_cannot_be_written_does_not_lose_the_result(run, monkeypatch):
    def full_disk(*arguments, **keywords):
        raise cb.CauseboardError("The disk is full.")

    monkeypatch.setattr(reporting, "write", full_disk)
    printed = run("graph farm.csv --json --out graph.png")
    assert (printed.status, printed.err, len(pairs(printed))) == (1, "causeboard: The disk is full.\n", 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("graph none.csv", "Cannot open 'none.csv'"),
        ("grahp farm.csv", "Did you mean 'graph'"),
        ("causes farm.csv", "Name the outcome with --target"),
        ("causes farm.csv --target yeild", "Did you mean 'yield'"),
        ("causes farm.csv --target yield --folds 1", "from 2 to 20"),
        ("causes farm.csv --target yield --method icp", "environment"),
        ("graph farm.csv --method pc", "no method 'pc'"),
        ("graph farm.csv --epochs 5", "no setting '--epochs'"),
        ("graph farm.csv --alpha 5", "--alpha"),
        ("graph farm.csv --alpha nan", "alpha"),
        ("graph farm.csv --where dose", "Write it like"),
        ("graph farm.csv --where doze>1", "Did you mean 'dose'"),
        ("graph farm.csv --require dose rain --require rain dose", "cycle"),
        ("graph farm.csv --knowledge farm.csv", "knowledge"),
        ("graph farm.csv --out graph.bmp", "which format"),
        ("graph farm.csv --out nowhere/graph.png", "folder that exists"),
        ("graph farm.csv --out ./farm.csv", "being read"),
        ("show farm.csv", "not a saved result"),
        ("simulate dimond", "Did you mean 'diamond'"),
        ("simulate diamond --columns 5", "Only the model 'random'"),
        ("sweep diamond --rows many", "'many'"),
    ],
)
def test_bad_input_gives_one_line_and_a_failing_status(run, line, cause):
    printed = run(line)
    assert printed.status in (1, 2)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
