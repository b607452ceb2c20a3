import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causeboard import CauseboardError, Knowledge
from causeboard.export.tetrad import read_knowledge, write_knowledge

COLUMNS = ["age", "Größe", "unit price", "x1", "x2", "yield"]
PLAIN = "/knowledge\naddtemporal\n\n1 age Größe\n2 unit_price\n\nforbiddirect\nx1 x2\n\nrequiredirect\nage yield"
MEANT = Knowledge([["age", "Größe"], ["unit price"]], [("x1", "x2")], [("age", "yield")])


def read(text, columns=COLUMNS):
    return read_knowledge(text.encode() if isinstance(text, str) else text, columns)


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace(" ", "\t").replace("\n", "\t\t\n"),
        PLAIN.replace(" ", ", "),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN.replace("1 age", "0 age").replace("2 unit", "1\n7 unit"),
        PLAIN.replace("1 age Größe\n2 unit_price", "10 unit_price\n2 age\n2 Größe"),
        PLAIN.replace("unit_price", "unit.price"),
        PLAIN.replace("unit_price", "unit price"),
        PLAIN.replace("unit_price", '"unit price"'),
        PLAIN.replace("unit_price", "“unit price”"),
        PLAIN.replace("x1 x2", "x1 --> x2"),
        PLAIN.replace("addtemporal", "  AddTemporal  ").removeprefix("/knowledge\n"),
        "// From the field notes\n# and the protocol\n" + PLAIN + "\n\n\n",
        PLAIN.replace("forbiddirect\nx1 x2", "forbiddengroup\nx1\nx2"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(saved):
    assert read(saved) == MEANT


def test_tier_marks_and_wildcards_become_forbidden_edges():
    assert read("addtemporal\n1* x*\n2 age") == Knowledge([["x1", "x2"], ["age"]], [("x1", "x2"), ("x2", "x1")])
    assert read("addtemporal\n1- age\n2 x1\n3 x2").forbidden == (("age", "x2"),)
    assert read("forbiddirect\nyield x*").forbidden == (("yield", "x1"), ("yield", "x2"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("age,yield\n1,2", "Line 1 .*Expected addtemporal"),
        ("addtemporal\n1 Age", "Line 2 .*no column 'Age'. Did you mean 'age'"),
        ("addtemporal\nage x1", "Line 2 .*starts with its number"),
        ("forbiddirect\nage x1 x2", "Line 2 .*a cause and then its effect"),
        ("forbiddirect\nage age", "a cause and then its effect"),
        ("forbiddirect\nz* age", r"no column 'z\*'"),
        ("requiredgroup\nage", "needs a line of effects"),
        ("requiredirect\nx1 x2\nx2 x1", "cycle"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(text, message):
    with pytest.raises(CauseboardError, match=message):
        read(text)


def test_words_that_could_be_one_column_or_two_are_not_guessed_at():
    columns = ["unit", "price", "unit price"]
    with pytest.raises(CauseboardError, match="one column or several"):
        read("addtemporal\n1 unit price", columns)
    assert read('addtemporal\n1 "unit" "price"', columns).tiers == (("unit", "price"),)


def test_a_tier_with_no_edges_inside_is_written_with_a_star():
    known = Knowledge([["x1", "x2"], ["age"]], [("x1", "x2"), ("x2", "x1")], [("age", "yield")])
    assert (
        write_knowledge(known)
        == "/knowledge\naddtemporal\n\n1* x1 x2\n2 age\n\nforbiddirect\n\nrequiredirect\nage yield\n"
    )


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('ab _.,;*"#/1->“”温', min_size=1, max_size=3), min_size=5, max_size=7, unique=True))
def test_what_is_written_reads_back_whatever_the_names(names):
    known = Knowledge([names[:2], names[2:3]], [(names[3], names[4])], [(names[4], names[0])])
    assert read(write_knowledge(known, names), names) == known
