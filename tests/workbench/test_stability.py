import numpy as np
import pytest

import causeboard as cb
from causeboard import parallel
from causeboard.api import with_stability
from causeboard.simulation.equations import parse
from causeboard.tables.table import Column, Table
from causeboard.workbench.resampling import at_most, blocks_for, share_of
from tests.made_results import noise

CHAIN = parse("a = uniform(-2, 2)\nb = a^2 + uniform(-1, 1)\nc = 2*sin(b) + uniform(-1, 1)\nd = normal(0, 1)")
FRAME = CHAIN.sample(600).frame
RANDOM = np.random.default_rng(0)


def table_of(values, **more):
    return Table(tuple(Column(str(index)) for index in range(values.shape[1])), values, **more)


def half(table):
    return share_of(table, 0.5, blocks_for(table), np.random.default_rng(1))


def test_true_edges_are_stable_and_stability_follows_alpha_and_the_correction():
    result = cb.find_graph(FRAME, resamples=12)
    edges = result.edges()
    assert list(edges["source"] + edges["target"]) == ["ab", "bc"]
    assert (edges["direction_stability"] >= 0.9).all()
    assert (result.edges(alpha=1, correction="none")["stability"] == 1).all()
    strict, corrected, lenient = (
        result.refits.shares(*each, 2)["stability"].sum() for each in ((0.01, "holm"), (0.5, "holm"), (0.5, "none"))
    )
    assert 2 <= strict <= corrected < lenient


def test_roles_are_stable_and_an_unrelated_column_is_not():
    table = cb.find_causes(FRAME, "b", resamples=10).table().set_index("variable")
    assert list(table.loc[["a", "c"], "role"]) == ["cause", "effect"]
    assert (table.loc[["a", "c"], "direction_stability"] >= 0.9).all()
    assert table.loc["d", "stability"] <= 0.2


def test_a_direction_that_the_data_cannot_tell_is_not_stable():
    frame = parse("x = normal(0, 1)\ny = x + normal(0, 1)").sample(800).frame
    edge = cb.find_graph(frame, resamples=12).edges().iloc[0]
    assert edge["stability"] == 1 and edge["direction_stability"] <= 0.25


def test_resampling_makes_no_edges_among_independent_columns():
    result = cb.find_graph(np.exp(noise("abcdef", 300)), resamples=20, restarts=0)
    assert result.refits.shares(0.05, "holm", 2)["stability"].sum() <= 0.2


def test_adding_stability_later_or_on_other_workers_gives_the_same_numbers(monkeypatch):
    with parallel.using(workers=1):
        asked = cb.find_graph(FRAME, resamples=4, seed=3)
    monkeypatch.setattr(parallel._POOL, "start_seconds", lambda: -1e9)
    with parallel.using(workers=2):
        later = with_stability(cb.find_graph(FRAME, seed=3), 4)
    np.testing.assert_equal(vars(later.refits), vars(asked.refits))
    assert "stability" not in with_stability(later, 0).edges()


def test_a_published_rule_gets_stability_at_its_own_gap():
    result = cb.find_graph(FRAME.head(200), method="kiko-tl", pruning="published", resamples=2)
    assert (result.edges(gap=1e30)["stability"] == 1).all()
    assert result.refits.shares(0.05, "holm", 2)["stability"].min() < 1


def test_a_rare_column_that_is_constant_in_some_halves_does_no_harm():
    frame = FRAME.assign(rare=np.isin(np.arange(600), [5, 300]))
    assert cb.find_graph(frame, resamples=8).edges()["stability"].max() == 1


def test_too_few_rows_to_halve_are_refused():
    with pytest.raises(cb.CauseboardError, match="needs at least 20"):
        cb.find_graph(FRAME.head(15), resamples=5)


def test_a_half_repeats_no_row_and_keeps_groups_whole_and_environments_in_proportion():
    values, codes = RANDOM.normal(size=(400, 2)), RANDOM.permutation(400) % 40
    assert len(set(half(table_of(values)))) == 200
    assert sorted(np.bincount(codes[half(table_of(values, groups=codes))], minlength=40)) == [0] * 20 + [10] * 20
    assert set(np.bincount(codes[half(table_of(values, environments=codes))])) == {5}


def test_drifting_columns_give_one_unbroken_block_and_other_series_a_block_from_each_part():
    steps = RANDOM.normal(size=(1000, 3))
    assert set(np.diff(half(table_of(steps.cumsum(axis=0))))) == {1}
    rows = half(table_of(steps + np.roll(steps, 1, axis=0)))
    assert set(np.bincount(rows // 100)) == {50} and (np.diff(rows) > 1).sum() < 10


def test_a_sample_of_a_long_table_is_bounded_and_announced_even_with_two_huge_groups():
    sample, sentence = at_most(table_of(RANDOM.normal(size=(9000, 2)), groups=np.arange(9000) % 2), 500, 0)
    assert sample.rows == 500 and set(sample.groups) == {0, 1}
    assert "500 of the 9,000 rows" in sentence
