import math

import pandas as pd
import pytest

import causeboard as cb
from causeboard.simulation.equations import parse
from causeboard.simulation.scores import relevant, score, score_edges, verdicts
from causeboard.simulation.truth import Truth, read_truth

CHAIN = Truth(tuple("abcd"), (("a", "b"), ("b", "c"), ("c", "d")))


def test_the_truth_scores_perfectly():
    expected = {"precision": 1, "recall": 1, "f1": 1, "shd": 0, "sid": 0, "stab": 1, "sim": 1}
    assert score_edges(CHAIN.edges, CHAIN, "abcd") == expected


def test_a_reversed_an_extra_and_a_missed_edge_count_once_each():
    edges = pd.DataFrame({"source": ["a", "c", "a"], "target": ["b", "b", "d"]})
    scores = score_edges(edges, CHAIN, "acbd")
    assert [scores[key] for key in ("precision", "recall", "shd", "stab", "sim")] == [1 / 3, 1 / 3, 3, 0, 0.5]
    assert list(verdicts(edges, CHAIN).itertuples(index=False, name=None)) == [
        ("a", "b", "correct"),
        ("c", "b", "reversed"),
        ("a", "d", "extra"),
        ("c", "d", "missed"),
    ]


def test_sid_forgives_an_extra_edge_and_not_a_missing_confounder():
    fork = Truth(tuple("abc"), (("a", "b"), ("a", "c")))
    assert score_edges([*fork.edges, ("b", "c")], fork, "abc")["sid"] == 0
    assert score_edges([("a", "b")], fork, "abc")["sid"] == 2


def test_predicting_both_directions_gives_no_rate_above_one():
    scores = score_edges([("a", "b"), ("b", "a"), ("a", "b")], Truth(("a", "b"), (("a", "b"),)), "ab")
    assert [scores[key] for key in ("precision", "recall", "shd", "sim")] == [0.5, 1, 1, 0]
    assert math.isnan(scores["sid"])


def test_finding_nothing_is_perfect_only_when_there_is_nothing():
    assert score_edges([], CHAIN, "abcd")["precision"] == 0
    assert score_edges([], Truth(("a", "b"), ()), "ab")["f1"] == 1


def test_one_outcome_is_scored_on_its_causes_alone():
    simulation = parse("a = uniform()\nb = a + uniform()\ny = b + uniform()\nweak = normal()").sample(1000)
    result = cb.find_causes(simulation.frame, "y", outcome_is_last=True)
    truth = Truth(simulation.truth.names, (*simulation.truth.edges, ("weak", "y")))
    assert score(result, truth, alpha=0.001) == {"precision": 1, "recall": 0.5, "f1": 2 / 3, "shd": 1}
    assert relevant(truth, result).edges == (("b", "y"), ("weak", "y"))


def test_a_truth_written_out_reads_back():
    truth = parse("`a, b` = normal()\nc = 2*`a, b`\nd = c^2").truth
    assert read_truth(truth.to_frame().to_csv(index=False).encode(), truth.names) == truth


@pytest.mark.parametrize(
    "text", ["cause,effect\n7,=x\n", "\ufeffEffect;Cause\r\n'=x; 7\r\n\r\n", "source\ttarget\n7\t=x\n7\t=x"]
)
def test_a_truth_is_read_as_people_save_it(text):
    assert read_truth(text.encode(), ["7", "=x"]).edges == (("7", "=x"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dose,yield\nrain,yield\n", "cause,effect on its first line"),
        ("cause,effect\ndoze,yield\n", "Did you mean 'dose'"),
        ("cause,effect\ndose,yield\ndose,\n", "Row 2"),
        ("cause,effect\ndose,dose\n", "itself"),
    ],
)
def test_a_bad_truth_is_refused_by_name(text, message):
    with pytest.raises(cb.CauseboardError, match=message):
        read_truth(text.encode(), ["dose", "rain", "yield"])
