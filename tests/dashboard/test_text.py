import pytest

from causeboard_app.text import clauses, interval


@pytest.mark.parametrize(
    ("estimate", "written"),
    [
        ((439.2, 347.0, 531.6), "439 (347 to 532)"),
        ((4.9987, 4.9941, 5.0033), "4.9987 (4.9941 to 5.0033)"),
        ((-0.0065, -0.0144, -0.0), "-0.0065 (-0.0144 to 0)"),
        ((123456.0, 23456.0, 223456.0), "123,456 (23,456 to 223,456)"),
    ],
)
def test_an_interval_has_enough_digits_to_tell_its_ends_apart(estimate, written):
    assert interval(*estimate) == written


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("'a' causes 'y'; there is more; and more.", ("'a' causes 'y'.", "There is more; and more.")),
        ("'Q1: age' causes 'it's; b'; 'c' is open.", ("'Q1: age' causes 'it's; b'.", "'c' is open.")),
        ("'pupils' age' causes 'y'; 'c' is open.", ("'pupils' age' causes 'y'.", "'c' is open.")),
        ("'Q1: age' causes 'y'.", ("'Q1: age' causes 'y'.", "")),
    ],
)
def test_the_headline_is_the_first_clause_and_never_ends_inside_a_name(sentence, parts):
    assert clauses(sentence) == parts
