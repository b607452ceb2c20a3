import errno
import io
import json
import os
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import causeboard as cb
from causeboard.api import answer
from causeboard.export import packing
from causeboard.export.archive import dumps, loads
from causeboard.export.formats import FORMATS, export
from causeboard.simulation.equations import parse
from causeboard.tables.table import Table
from tests.made_results import awkward_graph, made_graph

FIXTURES = Path(__file__).parent / "saved"
SAVED = dumps(awkward_graph())
MODEL = parse("a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = b + laplace(0, 1)\n[shift]\na = uniform(0, 3)")
FRAME = MODEL.sample(300).frame.assign(store=np.arange(300) % 30)


def rewritten(change=None, **members):
    """`SAVED` with its manifest edited, or some of its arrays replaced."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(SAVED)) as old, zipfile.ZipFile(file, "w") as new:
        manifest = json.loads(old.read("analysis.json"))
        (change or len)(manifest)
        new.writestr("analysis.json", json.dumps(manifest))
        for name in set(old.namelist()) - {"analysis.json"}:
            new.writestr(name, members.get("first") if members and name == "arrays/0.npy" else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    "fit",
    [
        lambda **asked: cb.find_graph(FRAME, group="store", resamples=3, restarts=2, seed=4, **asked),
        lambda **asked: cb.find_causes(FRAME, "b", learner="linear", resamples=3, **asked),
        lambda **asked: cb.find_causes(FRAME, "b", method="icp", environment="environment", **asked),
    ],
)
def test_a_saved_result_reads_alike_at_any_alpha_and_can_be_asked_again(fit, tmp_path):
    result = fit(knowledge=cb.Knowledge(forbidden=[("c", "a")]), preparation=cb.Preparation(missing={"a": [-9]}))
    result.save(tmp_path / "plant.causeboard")
    back = cb.load(tmp_path / "plant.causeboard")
    for reading in ({}, {"alpha": 0.4, "correction": "bh"}):
        pd.testing.assert_frame_equal(back.edges(**reading), result.edges(**reading), check_exact=True)
        assert export(back, "json", reading) == export(result, "json", reading)
    for field in fields(Table):
        np.testing.assert_equal(getattr(back.data, field.name), getattr(result.data, field.name))
    np.testing.assert_equal(dict(back.findings.details), dict(result.findings.details))
    pd.testing.assert_frame_equal(answer(back.question).edges(), result.edges())


def test_every_usual_kind_of_column_and_index_comes_back_as_it_was():
    frame = pd.DataFrame(
        {
            "number": [1.5, np.nan, np.inf],
            7: np.array([1, 2, 2**63 + 1], np.uint64),
            "flag": [True, False, True],
            "words": ["温度", None, ""],
            "no words": pd.array([None] * 3, "str"),
            "mixed": [1, "12,5x", np.nan],
            "nullable": pd.array([1, None, 3], "Int64"),
            "maybe": pd.array([True, None, False], "boolean"),
            "arrow": pd.array([1.5, None, 2], "double[pyarrow]"),
            "ordered": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
            "day": pd.to_datetime(["2020-01-01", None, "2021-06-01"]),
            "zoned": pd.date_range("2020-03-28", periods=3, tz="Europe/Berlin"),
            "wait": pd.to_timedelta([1, 2, None], unit="h"),
            "month": pd.period_range("2020-01", periods=3, freq="M"),
        }
    ).set_axis(pd.MultiIndex.from_arrays([["p", "p", "q"], [1, 2, 1]], names=["patient", None]))
    frame.attrs = {"causeboard": {"name": "plant.csv"}}
    result = made_graph("ab", [])
    back = loads(dumps(replace(result, question=replace(result.question, frame=frame)))).question.frame
    pd.testing.assert_frame_equal(back, frame)
    assert back.attrs == frame.attrs


def test_a_file_is_json_and_plain_arrays_with_each_column_stored_once():
    with zipfile.ZipFile(io.BytesIO(SAVED)) as archive:
        manifest = json.loads(archive.read("analysis.json"))
        arrays = [np.load(archive.open(name), allow_pickle=False) for name in archive.namelist()[:-1]]
    assert (manifest["format"], manifest["version"]) == ("causeboard", 1)
    assert sum(array.shape == (500,) for array in arrays) == len(manifest["table"]["columns"])


def test_a_regressor_is_saved_by_description_and_a_refit_says_so():
    back = loads(dumps(cb.find_causes(FRAME[["a", "b"]], "b", learner=Ridge(alpha=3), outcome_is_last=True)))
    assert repr(back.settings["learner"]) == "Ridge(alpha=3)" and len(back.table()) == 1
    with pytest.raises(cb.CauseboardError, match="holds no code"):
        answer(back.question)


def test_a_changed_or_cut_file_is_either_refused_or_unharmed():
    refused = 0
    for place in range(0, len(SAVED), len(SAVED) // 120):
        for damaged in (SAVED[:place], SAVED[:place] + bytes([SAVED[place] ^ 0x55]) + SAVED[place + 1 :]):
            try:
                assert dumps(loads(damaged)) == SAVED
            except cb.CauseboardError:
                refused += 1
    assert refused > 200


def array_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "not a saved Causeboard analysis"),
        (rewritten(lambda manifest: manifest.update(version=2)), "newer Causeboard, in format 2"),
        (rewritten(lambda manifest: manifest["question"].update(method="future")), "no method 'future'"),
        (rewritten(lambda manifest: manifest["findings"]["evidence"]["columns"].pop(3)), "damaged"),
        (rewritten(lambda manifest: manifest["table"]["columns"][0].update(name="other")), "damaged"),
        (rewritten(first=array_bytes(np.array([{}] * 500))), "damaged"),
        (rewritten(first=array_bytes(np.zeros(3))), "damaged"),
    ],
    ids=["a table", "newer", "unknown method", "evidence cut", "renamed", "pickled objects", "short column"],
)
def test_a_file_that_cannot_be_trusted_gets_a_clear_message(content, message):
    assert loads(rewritten()).order
    with pytest.raises(cb.CauseboardError, match=message):
        loads(content)


def test_the_size_limit_holds_for_saving_as_for_opening(monkeypatch):
    monkeypatch.setattr(packing, "MOST_BYTES", 20_000)
    for action in (lambda: loads(SAVED), lambda: dumps(awkward_graph())):
        with pytest.raises(cb.CauseboardError, match="more than the limit"):
            action()


def test_a_full_disk_leaves_the_older_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "plant.causeboard").write_bytes(SAVED)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(cb.CauseboardError, match="disk is full"):
        made_graph("ab", []).save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == SAVED


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(cb.CauseboardError, match=r"nothing\.causeboard' cannot be opened"):
        cb.load(tmp_path / "nothing.causeboard")


@pytest.mark.parametrize("name", ["graph", "causes"])
def test_version_1_files_open_for_good(name):
    """Never make these files again: they stand for the ones that people have saved."""
    result = cb.load(FIXTURES / f"{name}-v1.causeboard")
    then = pd.read_csv(FIXTURES / f"{name}-v1-edges.csv")
    pd.testing.assert_frame_equal(result.edges(alpha=0.01)[then.columns], then)
    assert result.question.knowledge == cb.Knowledge(forbidden=[("price", "dose")])
    assert all(export(result, format, {}) for format in FORMATS)
