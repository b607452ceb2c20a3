import contextlib
import csv
import gzip

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from causeboard.errors import CauseboardError
from causeboard.tables.inspect import inspect
from causeboard.tables.numerals import is_gap, is_number
from causeboard.tables.prepare import prepare
from causeboard.tables.read import read_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
words = st.text("abcXYZäß€ ,;|\"'<>=$.1", min_size=1, max_size=8).map(str.strip)
words = words.filter(lambda word: not is_gap(word) and not is_number(word))


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(10, 40))
    names = draw(st.lists(words, min_size=2, max_size=6, unique=True))
    makers = [
        lambda: rng.normal(size=rows) * 10.0 ** draw(st.integers(-8, 8)),
        lambda: rng.integers(-5000, 5000, rows),
        lambda: np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows).round(2)),
        lambda: rng.choice(draw(st.lists(words, min_size=1, max_size=4)), rows),
    ]
    first = draw(st.sampled_from(makers[:2]))
    return pd.DataFrame({names[0]: first()} | {name: draw(st.sampled_from(makers))() for name in names[1:]})


@seeded
@given(
    frame=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Results for May\n\n"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_any_table_in_any_dialect_reads_back_equal(frame, separator, decimal, ending, encoding, quoting, title, pack):
    text = frame.to_csv(index=False, sep=separator, decimal=decimal, lineterminator=ending, quoting=quoting)
    back = read_table(pack((title + text).encode(encoding)))
    pd.testing.assert_frame_equal(back, frame, check_dtype=False, check_exact=True)


starts = st.sampled_from([b"", b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"ARROW1\0", b"<stata_dta>", b"[{", b"\xff\xfe"])


@seeded
@given(starts, st.binary(max_size=200))
def test_arbitrary_bytes_give_a_table_or_a_message(start, rest):
    with contextlib.suppress(CauseboardError):
        assert not read_table(start + rest).empty


@settings(seeded, max_examples=500)
@given(st.lists(st.sampled_from([*',,;\t\n\n\n "#-%(', "1", "2.5", "1,234", "a", "Total", "NA", "1e999"]), max_size=60))
def test_arbitrary_text_is_never_called_damaged(pieces):
    try:
        frame = read_table("".join(pieces).encode())
    except CauseboardError as error:
        assert "damaged" not in str(error)
    else:
        assert len(inspect(frame).columns) == frame.shape[1]


@settings(seeded, max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([60, 500, 3000]))
def test_units_names_and_the_order_of_columns_and_rows_change_nothing(seed, rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc")).assign(
        skewed=rng.lognormal(size=rows), count=rng.poisson(2, rows), flag=rng.integers(0, 2, rows), same=3.0
    )
    frame = frame.eval("total = a + b").mask(rng.random((rows, 8)) < 0.02)
    frame.loc[5, "c"] = 1000
    scales = 10.0 ** rng.integers(0, 6, 8) * rng.uniform(1, 3, 8)
    shifts = 1e9 * rng.integers(0, 2, 8)
    order = rng.permutation(rows)
    renamed = dict(zip(frame.columns, rng.permutation(list("stuvwxyz")).tolist(), strict=True))
    changed = (frame * scales + shifts).iloc[order, rng.permutation(8)].rename(columns=renamed)

    before, after = prepare(frame), prepare(changed)
    assert sorted(renamed[name] for name in before.names) == sorted(after.names)
    for at, column in enumerate(before.columns):
        was, now = frame.columns.get_loc(column.name), after.index(renamed[column.name])
        assert after.columns[now].kind == column.kind
        np.testing.assert_array_equal(after.values[:, now], before.values[order, at] * scales[was] + shifts[was])
