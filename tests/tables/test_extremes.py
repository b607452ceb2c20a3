import numpy as np
import pandas as pd
import pytest

from causeboard.tables.inspect import inspect
from causeboard.tables.preparation import Preparation
from causeboard.tables.prepare import prepare

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "counts": lambda rng, size: rng.poisson(0.3, size).astype(float),
    "ratings": lambda rng, size: rng.integers(1, 6, size).astype(float),
    "zero-inflated": lambda rng, size: rng.exponential(size=size) * (rng.random(size) < 0.2),
}
HEAVY = {
    "wide lognormal": lambda rng, size: rng.lognormal(0, 2, size),
    "Pareto": lambda rng, size: rng.pareto(1.5, size),
    "Student": lambda rng, size: rng.standard_t(3, size),
    "rarely not zero": lambda rng, size: rng.lognormal(size=size) * (rng.random(size) < 0.01),
}


@pytest.mark.parametrize("rows", [100, 1000, 20_000])
@pytest.mark.parametrize("draw", SHAPES.values(), ids=SHAPES)
def test_a_wild_outlier_becomes_a_gap_and_is_named(draw, rows):
    values = draw(np.random.default_rng(0), (rows, 10))
    values[17] = values.mean(axis=0) + 1000 * values.std(axis=0)
    table = prepare(pd.DataFrame(values))
    assert np.isnan(table.values[17]).all()
    assert np.isnan(table.values).sum() == 10
    assert f"{values[17, 0]:.6g} in row 18" in table.notes[0]


def test_outliers_do_not_hide_each_other_and_can_be_kept():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)))
    frame.iloc[:3, 0] = [1000, -990, 1e6]
    assert np.isnan(prepare(frame).values).sum() == 3
    assert np.array_equal(prepare(frame, Preparation(keep_outliers=True)).values, frame)


@pytest.mark.parametrize("rows", [100, 2000])
@pytest.mark.parametrize("shape", SHAPES | HEAVY)
def test_honest_tails_are_left_alone(shape, rows):
    values = (SHAPES | HEAVY)[shape](np.random.default_rng(0), (rows, 300))
    touched = np.isnan(prepare(pd.DataFrame(values)).values).any(axis=0).sum()
    assert touched <= (4 if shape in HEAVY else 1)


@pytest.mark.parametrize("code", [-200, -999, 999])
def test_a_spike_is_suggested_as_a_code_for_gaps(code):
    frame = pd.DataFrame(np.random.default_rng(0).gamma(2, 50, size=(500, 2)), columns=["ozone", "wind"])
    frame.loc[:39, "ozone"] = code
    assert f"{code} stands apart from the other values in 'ozone'" in prepare(frame).notes[0]
    ozone, wind = inspect(frame).columns
    assert not wind.suggestions
    assert np.isnan(prepare(frame, ozone.suggestions[0].preparation).values).sum() == 40


def test_a_code_of_nines_far_from_the_rest_is_a_gap_however_often_it_occurs():
    frame = pd.DataFrame(np.random.default_rng(0).normal(15, 8, size=(500, 2)))
    frame.iloc[:60] = -999
    table = prepare(frame)
    assert np.isnan(table.values).sum() == 120
    assert "-999 is taken as a code for a gap, in 60 cells" in table.notes[0]


def test_the_end_of_a_scale_is_not_a_code():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"vote": rng.integers(-1, 3, 500), "score": rng.integers(40, 120, 500).clip(max=99)})
    assert prepare(frame).notes == ()
