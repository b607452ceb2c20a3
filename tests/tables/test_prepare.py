import datetime
import json
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from causeboard.errors import CauseboardError
from causeboard.tables.preparation import Filter, Preparation
from causeboard.tables.prepare import prepare
from causeboard.tables.read import read_table
from causeboard.tables.table import Column

ROWS = 300


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    return pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=list("abc"))


def notes(table):
    return " ".join(table.notes)


def cycled(*cells):
    return [cells[at % len(cells)] for at in range(ROWS)]


def test_a_clean_frame_passes_unchanged_and_unshared(frame):
    table = prepare(frame)
    assert table.notes == ()
    assert np.array_equal(table.values, frame)
    assert table.values.flags.f_contiguous
    assert not np.shares_memory(table.values, frame["a"].to_numpy())


def test_converted_columns_keep_their_values_in_one_extra_copy(rng):
    frame = pd.DataFrame(rng.integers(0, 9, (50_000, 20))).astype({3: float, 4: "float32", 5: "Int8"})
    tracemalloc.start()
    table = prepare(frame, Preparation(exclude=[0, 7]), group="1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.4 * 8 * frame.size
    assert np.array_equal(table.values, frame.drop(columns=[0, 1, 7]).to_numpy(float))
    assert np.array_equal(table.groups, frame[1])


UNUSABLE = {
    "constant": (7, "constant"),
    "constant but for rounding": (cycled(0.1 + 0.2, 0.3), "constant"),
    "one word": (cycled("on", "ON", None), "constant"),
    "empty": (np.nan, "empty"),
    "counter": (np.random.default_rng(1).permutation(ROWS) + 1001, "numbers the rows"),
    "free text": ([f"remark {at} of many" for at in range(ROWS)], "too many different words"),
    "codes": ([f"S{at:04}" for at in range(ROWS)], "is an id"),
    "datetimes": (pd.date_range("2020", periods=ROWS, tz="Europe/Paris"), "dates"),
    "periods": (pd.period_range("2020-01", periods=ROWS, freq="M"), "dates"),
    "date objects": ([datetime.date(2020, 1, 1 + at % 5) for at in range(ROWS)], "dates"),
    "dates in words": (cycled("3 Jan 2020", "14 Feb 2021", "1 Mar 2020"), "dates"),
    "times": (cycled("18.00.00", "19.00.00", "20.00.00"), "dates or times"),
    "mostly empty": ([at**0.5 if at % 10 == 0 else None for at in range(ROWS)], "more than half empty"),
    "half words": ([f"{at}.5" if at % 3 else "low" for at in range(ROWS)], "cells such as 'low'"),
    "lists": ([[at] for at in range(ROWS)], "too many different words"),
}


@pytest.mark.parametrize(("cells", "why"), UNUSABLE.values(), ids=UNUSABLE)
def test_a_column_that_is_no_variable_is_set_aside_and_named(frame, cells, why):
    table = prepare(frame.assign(x=cells))
    assert table.names == ["a", "b", "c"]
    assert "Set aside 'x'" in notes(table)
    assert why in notes(table)
    assert table.groups is None


@pytest.mark.parametrize("case", ["counter", "datetimes", "periods", "dates in words", "times", "mostly empty"])
def test_the_user_can_bring_a_column_back(frame, case):
    assert prepare(frame.assign(x=UNUSABLE[case][0]), Preparation(include=["x"])).columns[-1] == Column("x")


def test_dates_become_days_and_a_doubtful_order_is_refused(frame):
    include = Preparation(include=["x"])
    days = prepare(frame.assign(x=cycled("02/01/1970", "13/01/1970", "01/02/1970")), include).values[:3, -1]
    assert days.tolist() == [1, 12, 31]
    with pytest.raises(CauseboardError, match=r"'02/01/2020'.*day or the month"):
        prepare(frame.assign(x=cycled("02/01/2020", "03/01/2020", "04/01/2020")), include)


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        (cycled("north", "South", " south", "South", "east"), Column("x", "category", ("east", "north", "South"))),
        (cycled("Yes", "no", "Y", "Yes", "no", "FALSE", "?"), Column("x", "binary", ("no", "Yes"))),
        (cycled("None", "mild", "severe", "N/A"), Column("x", "category", ("mild", "None", "severe"))),
        (cycled("NA", "EU", "AS"), Column("x", "category", ("AS", "EU", "NA"))),
        (cycled("AA", "Aa", "aa"), Column("x", "category", ("AA", "Aa", "aa"))),
        (cycled("+", "-"), Column("x", "binary", ("+", "-"))),
        (cycled(True, False, None), Column("x", "binary", ("False", "True"))),
        (cycled(10, 20), Column("x", "binary", ("10", "20"))),
        (
            pd.Categorical(cycled("lo", "hi", "mid"), ["lo", "mid", "odd", "hi"]),
            Column("x", "category", ("lo", "mid", "hi")),
        ),
        (cycled(1, 2, 3), Column("x")),
        (np.linspace(0, 1, ROWS), Column("x")),
        (cycled("1,5", "2", "?", "3,25"), Column("x")),
        (cycled(Decimal("1.5"), 2, "3.5", None), Column("x")),
        (pd.array(cycled(1, 2, 4, None), "Int8"), Column("x")),
        (pd.array(cycled(1.5, 2, 4, None), "double[pyarrow]"), Column("x")),
        (pd.arrays.SparseArray(cycled(0, 0, 2, 5)), Column("x")),
        (pd.to_timedelta(cycled(1, 2, 4), "h"), Column("x")),
    ],
)
def test_each_column_is_one_variable_of_the_right_kind(frame, cells, column):
    assert prepare(frame.assign(x=cells)).columns[3:] == (column,)


def test_gaps_stay_gaps_and_are_counted(frame):
    frame.loc[:8, "a"] = np.nan
    frame.loc[20, "b"] = np.inf
    table = prepare(frame)
    assert np.isnan(table.values).sum(axis=0).tolist() == [9, 1, 0]
    assert "10 gaps in 900 cells: 9 in 'a', 1 in 'b'" in notes(table)
    assert frame.loc[20, "b"] == np.inf


def test_a_bad_cell_in_a_frame_is_named(frame):
    frame["a"] = frame["a"].astype(object)
    frame.loc[4, "a"] = "12,5x"
    table = prepare(frame)
    assert table.columns[0] == Column("a")
    assert "'12,5x' in row 5" in notes(table)


def test_the_readers_notes_reach_the_table(frame):
    assert "above the table" in notes(prepare(read_table(("Title\n" + frame.to_csv(index=False)).encode())))


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([0, 1.5, None], ["0.0", "1.5", "column 3"]),
        (["x", "x", "<b>x</b>"], ["x", "x (2)", "<b>x</b>"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", "")]), ["a 1", "a 2", "b"]),
    ],
)
def test_any_labels_and_any_index_will_do(frame, labels, names):
    table = prepare(frame.set_axis(labels, axis="columns").set_axis(cycled("p", "q")))
    assert table.names == names
    assert np.array_equal(table.values, frame)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("patient_id", np.arange(ROWS) // 10),
        ("Store", np.arange(ROWS) % 30),
        ("x", [f"P{at // 10:03}" for at in range(ROWS)]),
        ("x", [f"{hash((at // 3,)):x}z" for at in range(ROWS)]),
    ],
)
def test_a_repeating_id_groups_the_rows(frame, name, ids):
    for data in (frame.assign(**{name: ids}), frame.assign(**{name: ids}).set_index(name)):
        table = prepare(data)
        assert (table.names, table.group) == (["a", "b", "c"], name)
        assert np.array_equal(pd.factorize(table.groups)[0], pd.factorize(np.array(ids))[0])
        assert f"same '{name}' are treated as a group" in notes(table)
    assert prepare(frame.assign(**{name: ids}), Preparation(exclude=[name])).groups is None


def test_a_count_or_a_dose_is_not_an_id(frame):
    table = prepare(frame.assign(patients=np.arange(ROWS) // 10, dose=np.arange(ROWS) % 30))
    assert (table.names[3:], table.groups) == (["patients", "dose"], None)


def test_a_row_with_no_group_is_its_own_and_one_with_no_environment_is_left_out(frame):
    frame["by"] = cycled("p", "q", None)
    assert len(set(prepare(frame, group="by").groups)) == 102
    table = prepare(frame, environment="by")
    assert np.bincount(table.environments).tolist() == [100, 100]
    assert "Left out 100 rows" in notes(table)


def test_the_users_choices_apply_in_order_and_are_noted(frame):
    frame = frame.assign(size=cycled(-200, 1, 10, 100), grade=cycled(1, 2, 3), region=cycled("N", "s", "s", "s", "w"))
    choices = Preparation(
        kinds={"grade": "category"},
        exclude=["b"],
        missing={"size": [-200]},
        logarithms=["size"],
        filters=[Filter("region", ["n", "S"]), Filter("a", low=0)],
    )
    table = prepare(frame, choices)
    kept = frame[(frame["region"] != "w") & (frame["a"] >= 0)]
    assert table.names == ["a", "c", "size", "grade", "region"]
    assert [column.levels for column in table.columns[3:]] == [("1", "2", "3"), ("N", "s")]
    np.testing.assert_array_equal(table.values[:, 2], np.log(kept["size"].where(kept["size"] > 0)))
    for said in (f"Kept {len(kept)} of 300 rows", "75 cells of '-200'", "logarithm", "you left it out"):
        assert said in notes(table)
    assert Preparation.from_dict(json.loads(json.dumps(choices.to_dict()))) == choices


def test_a_code_may_be_a_word_or_a_single_precision_fraction(frame):
    frame = frame.assign(x=cycled("1,5", "refused", "2", "4"), y=np.float32(cycled(1, 2, -99.9, 5, 7)))
    table = prepare(frame, Preparation(missing_everywhere=["Refused", -99.9]))
    np.testing.assert_array_equal(table.values[:3, 3:], [[1.5, 1], [np.nan, 2], [2, np.nan]])


def test_rows_can_be_filtered_by_date(frame):
    frame["day"] = pd.date_range("2020-01-01", periods=ROWS).astype(str)
    assert prepare(frame, Preparation(filters=[Filter("day", low="2020-02-01", high="2020-02-29")])).rows == 29


@pytest.mark.parametrize(
    ("choices", "roles", "message"),
    [
        ({}, {"outcome": "A"}, "Did you mean 'a'"),
        ({}, {"outcome": "same"}, "'same' cannot be the outcome, because it is constant"),
        ({}, {"outcome": "text"}, "'text' cannot be the outcome, because it has too many"),
        ({"exclude": ["a"]}, {"outcome": "a"}, "because you left it out"),
        ({}, {"outcome": "a", "group": "a"}, "both the outcome and the group"),
        ({}, {"group": "same"}, "fewer than two values"),
        ({"exclude": ["a", "b"]}, {}, "two usable columns are needed, and the table has only 'c'"),
        ({"filters": [Filter("a", low=2.5)]}, {}, "at least 10 are needed. Widen"),
        ({"filters": [Filter("a", low=99)]}, {}, "0 rows"),
        ({"filters": [Filter("a", low="x")]}, {}, "needs a number"),
        ({"filters": [Filter("text", ["line 5 her"])]}, {}, "Did you mean 'line 5 here'"),
        ({"logarithms": ["a"]}, {}, "'a' has no logarithm"),
        ({"include": ["text"]}, {}, "300 different values"),
        ({"kinds": {"a": "word"}}, {}, "no kind 'word'"),
        ({"missing": [-200]}, {}, "dict by column"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(frame, choices, roles, message):
    frame = frame.assign(same=1, text=[f"line {at} here" for at in range(ROWS)])
    with pytest.raises(CauseboardError, match=message):
        prepare(frame, Preparation(**choices), **roles)


@pytest.mark.parametrize("data", [pd.DataFrame(), pd.DataFrame({"a": [], "b": []}), np.eye(20), "table.csv"])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(CauseboardError):
        prepare(data)
