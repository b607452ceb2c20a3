import pytest

from causeboard import CauseboardError, Knowledge


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle: .*'a'.*'b'"),
        ({"tiers": [["a"], ["b"], ["c"]], "required": [("c", "a")]}, "edges and tiers form a cycle"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required and forbidden"),
        ({"tiers": [["a"], ["b", "a"]]}, "repeat of 'a'"),
        ({"tiers": ["age", "dose"]}, "A tier must be a list"),
        ({"tiers": {1: ["a"]}}, "tiers= must be a list"),
        ({"forbidden": ("a", "b")}, "An edge must be a list"),
        ({"forbidden": None}, "forbidden= must be a list"),
        ({"required": [{"a", "b"}]}, "has no order"),
        ({"required": [("a", "a")]}, "two different columns"),
    ],
)
def test_knowledge_that_cannot_hold_is_refused_with_the_names(stated, message):
    with pytest.raises(CauseboardError, match=message):
        Knowledge(**stated)


def test_order_passes_through_tiers_and_required_edges_even_by_way_of_an_unused_column():
    known = Knowledge(tiers=[["a"], ["unused"]], required=[("unused", "b"), ("b", "c")], forbidden=[("d", "a")])
    rules = known.constraints("abcd")
    assert rules.before.astype(int).tolist() == [[0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]]
    assert rules.allowed.astype(int).tolist() == [[0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1], [0, 1, 1, 0]]
    assert rules.required.sum() == rules.required[1, 2] == 1


def test_a_new_statement_replaces_those_that_it_contradicts():
    known = Knowledge(required=[("a", "b")], forbidden=[("b", "a")])
    assert known.requiring(("b", "a")) == Knowledge(required=[("b", "a")])
    assert known.forbidding(("a", "b")) == Knowledge(forbidden=[("b", "a"), ("a", "b")])
    assert Knowledge(**known.to_dict()) == known
