import numpy as np
import pandas as pd
import pytest

from causeboard.tables.preparation import Preparation
from causeboard.tables.prepare import prepare


def normal(rows=400, columns=4, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    return pd.DataFrame(values, columns=[*"abcd", *map(str, range(4, columns))][:columns])


def aside(frame, *choices, **roles):
    return set(frame.columns) - set(prepare(frame, *choices, **roles).names)


@pytest.mark.parametrize("shape", [(25, 4), (400, 4), (50_000, 4), (60, 300)])
def test_a_total_is_set_aside_and_its_parts_are_named(shape):
    frame = normal(*shape).eval("S = a + 0.9 * b")
    assert aside(frame) == {"S"}
    assert "'S' because it follows exactly from 'a' and 'b'" in prepare(frame).notes[0]


def test_a_tiny_part_of_a_total_is_named_too():
    assert "'a', 'b' and 'c'" in prepare(normal().eval("total = a + b + c / 5000")).notes[0]


def test_the_outcome_and_included_columns_stay():
    frame = normal().eval("total = a + 0.5 * b")
    assert aside(frame, outcome="total") == aside(frame, Preparation(include=["total"])) == {"a"}


def test_an_outcome_that_is_a_total_is_said_to_be_one():
    notes = prepare(normal().eval("total = a + b"), outcome="total").notes
    assert "'total' is an exact formula of 'a' and 'b'" in notes[0]


def test_totals_that_share_a_part_all_go():
    frame = normal().eval("R = a + b\nS = a + c\nT = a + d\nU = a + b + c + d")
    assert aside(frame) == set("RSTU")


@pytest.mark.parametrize("rows", [40, 400, 20_000])
@pytest.mark.parametrize("seed", range(5))
def test_rounding_does_not_hide_a_second_unit_or_a_total(rows, seed):
    exact = (10 * normal(rows, seed=seed)).eval("fahrenheit = 1.8 * c + 32\ntotal = a + b")
    for frame in (exact.round(1), exact.round(2) * 2.54 + 1e9, exact.astype("float32")):
        assert aside(frame) == {"fahrenheit", "total"}


@pytest.mark.parametrize("noise", [0.03, 1e-3, 1e-4])
@pytest.mark.parametrize("rows", [30, 3000])
def test_a_tight_but_noisy_link_stays(rows, noise):
    frame = normal(rows)
    assert not aside(frame.assign(c=frame["a"] + frame["b"] + noise * frame["c"]))


def test_a_precise_sensor_of_a_coarse_setting_stays():
    frame = normal(2000).assign(a=np.arange(2000) % 50)
    assert not aside(frame.assign(b=frame["a"] + 0.05 * frame["b"]))


@pytest.mark.parametrize("shape", [(10, 50), (12, 12), (40, 39), (100, 1000)])
def test_more_columns_than_rows_is_not_redundancy(shape):
    assert not aside(normal(*shape))


@pytest.mark.parametrize("columns", [30, 250])
def test_gaps_do_not_hide_a_total(columns):
    frame = normal(1000, columns).eval("total = a + b")
    assert aside(frame.mask(np.random.default_rng(1).random(frame.shape) < 0.03)) == {"total"}


def test_a_relation_that_one_row_breaks_is_not_exact():
    frame = normal(5000).eval("total = a + b")
    frame.loc[4999, "total"] += 1
    assert not aside(frame)


def test_a_category_under_other_labels_is_used_once():
    codes = np.arange(400) % 3
    frame = normal().assign(region=np.array(["n", "e", "s"])[codes], region_number=codes + 1, coast=codes == 1)
    assert aside(frame) == {"region_number"}


def test_one_of_a_full_set_of_indicators_goes():
    frame = normal().join(pd.get_dummies(pd.Series(list("xxyz") * 100)))
    assert aside(frame) == {"x"}


@pytest.mark.parametrize("scale", [np.square, np.sqrt, np.log, np.log10, np.log1p])
@pytest.mark.parametrize("digits", [4, 15])
def test_a_column_on_a_second_scale_is_set_aside(scale, digits):
    frame = normal().assign(a=lambda frame: np.exp(frame["a"]))
    frame["derived"] = scale(frame["a"]).round(digits)
    assert aside(frame) == {"derived"}
    assert "it repeats 'a' on another scale" in prepare(frame).notes[0]
    assert aside(frame, outcome="derived") == {"a"}


def test_a_tight_curve_and_two_rising_columns_stay():
    frame = np.exp(normal())
    frame["b"] = np.log(frame["a"]) + frame["b"] / 1000
    frame[["c", "d"]] = frame[["c", "d"]].cumsum()
    assert aside(frame) == set()
