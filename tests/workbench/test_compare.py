from causeboard import Knowledge
from causeboard.workbench.compare import compare
from tests.made_results import OPEN, made_causes, made_graph, noise

FRAME = noise("abcde")
FIRST = made_graph("abcde", {("a", "b"): {}, ("a", "c"): OPEN, ("c", "d"): OPEN, ("d", "e"): {}, ("a", "e"): {}}, FRAME)
SECOND = made_graph(
    "bcade",
    {("b", "a"): {}, ("c", "a"): OPEN, ("c", "d"): {}, ("d", "e"): {}, ("b", "e"): {"p_value": 0.001}},
    FRAME,
    seed=1,
    knowledge=Knowledge(required=[("b", "a")]),
)


def test_each_pair_gets_its_status_and_an_open_edge_has_no_direction_to_differ_in():
    found = compare(FIRST, SECOND, {})
    statuses = dict(zip(found.table["source"] + found.table["target"], found.table["status"], strict=True))
    assert statuses == {
        "ba": "reversed",
        "cd": "firmness",
        "ae": "first only",
        "be": "second only",
        "ca": "same",
        "de": "same",
    }
    assert found.summary.startswith("The two runs agree on 2 links and differ on 4: 1 reversed")
    assert found.changes == ("The seed changed from 0 to 1.", "Now required: 'b → a'.")


def test_a_result_agrees_with_itself_unless_it_is_read_differently():
    assert compare(SECOND, SECOND, {}).summary == "The two runs agree on all 5 links."
    assert list(compare(SECOND, SECOND, {}, {"alpha": 1e-4}).table["status"][:2]) == ["first only", "same"]


def test_beside_one_outcome_only_its_own_links_are_compared():
    causes = made_causes("e", {"a": {}, "d": {}, "b": {"p_value": 1.0}, "c": {"p_value": 1.0}}, FRAME)
    assert compare(FIRST, causes, {}).summary == "The two runs agree on all 2 links."
