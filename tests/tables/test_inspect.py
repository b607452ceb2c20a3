import numpy as np
import pandas as pd

from causeboard.tables.inspect import inspect
from causeboard.tables.preparation import Filter, Preparation
from causeboard.tables.prepare import prepare

FRAME = pd.DataFrame(
    {
        "id": range(120),
        "size": np.append(np.random.default_rng(0).lognormal(0, 2, 118), [np.nan] * 2),
        "colour": ["red", "blue", "red"] * 40,
        "grade": [1, 2, 3, 3] * 30,
        "nothing": None,
    }
)


def test_it_agrees_with_prepare():
    choices = Preparation(filters=[Filter("grade", low=2)])
    seen, table = inspect(FRAME, choices), prepare(FRAME, choices)
    assert [column.name for column in seen.columns if column.used] == table.names
    assert (seen.rows, seen.rows_used, seen.notes, seen.problem) == (120, table.rows, table.notes, "")


def test_each_column_has_its_kind_gaps_histogram_and_reason():
    identifier, size, colour, grade, nothing = inspect(FRAME).columns
    assert (identifier.kind, identifier.why) == ("id", "It is an id.")
    assert (size.gaps, size.high) == (2, FRAME["size"].max())
    assert size.histogram == tuple(np.histogram(FRAME["size"].dropna(), 12)[0])
    assert (colour.kind, colour.labels, colour.histogram) == ("binary", ("red", "blue"), (80, 40))
    assert (nothing.kind, nothing.histogram, nothing.low) == ("empty", (), None)
    assert size.suggestions[0].preparation == Preparation(logarithms=["size"])
    assert grade.suggestions[0].preparation == Preparation(kinds={"grade": "category"})


def test_an_unusable_table_is_still_described():
    seen = inspect(FRAME.head(4))
    assert "4 rows" in seen.problem
    assert list(seen.to_frame()["name"]) == list(FRAME.columns)
