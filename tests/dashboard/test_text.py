import pytest

from causeboard_app.text import interval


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
