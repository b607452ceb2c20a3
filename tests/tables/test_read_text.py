import io
import sys

import numpy as np
import pandas as pd
import pytest

from causeboard.errors import CauseboardError
from causeboard.tables import body
from causeboard.tables.origin import origin
from causeboard.tables.read import read_table

CLEAN = """\
city,Größe,people,share
Köln,1.5,1200,0.25
Bad Ems,-2.25,35,0.5
Ulm,3.125,1450000,0.75
Hof,4.0,800,0.125
Kiel,5.5,64000,0.375
"""
RIGHT = pd.read_csv(io.StringIO(CLEAN))
HEADER, *ROWS = CLEAN.splitlines()


def read(text, **options):
    return read_table(text.encode() if isinstance(text, str) else text, **options)


def notes(frame):
    return " ".join(origin(frame).notes)


def lines(*rows):
    return "\n".join(rows) + "\n"


def european(separator):
    return CLEAN.replace(",", separator).replace(".", ",")


SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "semicolons and decimal commas": european(";"),
    "tabs and decimal commas": european("\t"),
    "quoted decimal commas": RIGHT.to_csv(index=False, decimal=","),
    "aligned spaces": CLEAN.replace("Bad Ems", '"Bad Ems"').replace(",", "    "),
    "aligned spaces around unquoted words": RIGHT.to_string(index=False, col_space=12),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "separator hint": "sep=;\n" + european(";"),
    "title": lines("Towns of note, 2024", "", HEADER, *ROWS),
    "padded title": lines(",,,", "Towns of note,,,", "Year:,2024,,", HEADER, *ROWS),
    "settings above": lines("device,7", "rate,50", "gain,2", "span,9", "", HEADER, *ROWS),
    "grouped header": lines(",Size,Counts,", HEADER, *ROWS),
    "comments": lines("# made by hand, in a hurry, at night, twice", HEADER, ROWS[0], "# more", *ROWS[1:]),
    "units under the header": lines(HEADER, ",km,heads,%", *ROWS),
    "one unit under the header": lines(HEADER, ",(km),,", *ROWS),
    "a rule under the header": lines(HEADER, "----,---,---,---", *ROWS),
    "header repeated": lines(HEADER, *ROWS[:2], HEADER, *ROWS[2:]),
    "empty rows": lines(HEADER, "", ROWS[0], ",,,", "  ", *ROWS[1:], "", ",,,"),
    "footnotes": CLEAN + lines("", "Source: the census, 2020", "* provisional"),
    "padded footnotes": CLEAN + lines('"Source: the census, 2020",,,'),
    "totals": CLEAN + "Total,11.875,1516035,2\n",
    "subtotals": lines(
        HEADER, *ROWS[:2], "West Total,-0.75,1235,", *ROWS[2:], "Subtotal,,1514800,", "Grand Total,,1516035,"
    ),
    "totals first": lines(HEADER, "Total,11.875,1516035,2", *ROWS),
    "unlabelled totals": CLEAN + ",11.875,1516035,2\n",
    "totals, averages and a note": CLEAN + lines("Sum,,1516035,", "Average,2.375,303207,0.4", "Made by us"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": lines(HEADER, *(row + "," for row in ROWS)),
    "one trailing separator": lines(HEADER, ROWS[0] + ",", *ROWS[1:]),
    "an empty first column": lines(*("," + row for row in (HEADER, *ROWS))),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": lines(*(", ".join(f'"{c}"' for c in row.split(",")) for row in (HEADER, *ROWS))),
    "write.csv row names": lines('"",' + HEADER, *(f'"{at + 1}",{row}' for at, row in enumerate(ROWS))),
    "write.table row names": lines(HEADER, *(f'"r{at}",{row}' for at, row in enumerate(ROWS))),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("1450000", '"1,450,000"'),
    "European thousands": european(";").replace("1200", "1.200").replace("1450000", "1.450.000"),
    "spaced thousands": european(";").replace("1200", "1\u202f200").replace("1450000", "1 450 000"),
    "currency": CLEAN.replace("1.5", "$1.50").replace("-2.25", "($2.25)").replace("5.5", "$ 5.5"),
    "percent": european(";").replace("0,25", "0,25 %").replace("0,75", "0,75%"),
    "typographic minus": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("800", "８００"),
}


@pytest.mark.parametrize("saved", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved):
    pd.testing.assert_frame_equal(read(saved).reset_index(drop=True), RIGHT, check_dtype=False)


@pytest.mark.parametrize(
    ("variant", "said"),
    [
        ("title", "1 line above the table, starting 'Towns of note"),
        ("footnotes", "2 lines below the table, starting 'Source"),
        ("totals", "totals or averages in line 7"),
        ("units under the header", "'km heads %'"),
        ("write.csv row names", "row names"),
        ("currency", "'$1.50'"),
    ],
)
def test_what_was_skipped_or_retyped_is_recorded(variant, said):
    assert said in notes(read(SAME_TABLE[variant]))


@pytest.mark.parametrize("saved", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_way_for_large_files_gives_the_same_table(saved, monkeypatch):
    slow = read(saved)
    monkeypatch.setattr(body, "LARGE", 0)
    pd.testing.assert_frame_equal(read(saved), slow)


@pytest.mark.parametrize(("odd", "value"), [("7", 7), ("2,5", 2.5), ("NA", np.nan), ("1.000", 1000), ("x", np.nan)])
def test_an_odd_cell_deep_in_a_large_file_is_read_like_any_other(odd, value):
    half = "12345678;0,12345\r\n23456789;-1,25\r\n" * 40_000
    frame = read(f"x;y\r\n{half}{odd};1\r\n{half}")
    np.testing.assert_array_equal(frame.iloc[79_999:80_001], [[23456789, -1.25], [value, 1]])
    assert bool(notes(frame)) == (odd not in ("7", "2,5"))


def test_a_clean_file_has_no_notes_and_keeps_every_digit():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    back = read(frame.to_csv(index=False))
    assert back.equals(frame)
    assert notes(back) == ""
    back.iloc[0, 0] = 1.0  # The frame is the user's to change.


def test_a_firm_called_total_is_data():
    assert len(read(CLEAN + "Total,7.5,90,0.9\n")) == 6


def test_a_last_row_with_gaps_is_data():
    assert read(CLEAN + "Trier,7.5,,\n")["Größe"].iloc[-1] == 7.5


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2\n3.5,4\n5,6\n", ["column 1", "column 2"], 3),
        ("a,1,2.5\nb,3,4.5\nc,5,6.5\n", ["column 1", "column 2", "column 3"], 3),
        ("1,,3\n4,5,6\n7,8,10\n", ["column 1", "column 2", "column 3"], 3),
        ("1,,\n4,5,6\n7,8,10\n3,3,3\n", ["column 1", "column 2", "column 3"], 4),
        ("1,2\n3,4\n5,6\n7,x\n9,1\n", ["column 1", "column 2"], 5),
        ("1,5 2,5\n3,5 4,5\n5,5 6,5\n", ["column 1", "column 2"], 3),
        ("land,2019,2020\nx,1,2.5\ny,3,4\n", ["land", "2019", "2020"], 2),
        ("0,1,2\n1.5,2.5,1\n3.5,1.5,2\n", ["0", "1", "2"], 2),
        ("450.5,500,550,kind\n" + "0.1,0.2,0.3,u\n" * 5, ["450.5", "500", "550", "kind"], 5),
        ("Sales, all shops\n\na,b\n1,2\n3,5\n", ["a", "b"], 2),
        ("Sales, north, south, east\na,b\n1,2\n3,5\n", ["a", "b"], 2),
        ("Made: today, by: us\na,b\n1,2\n3,5\n", ["a", "b"], 2),
        ("size,size\nleast,most\n1,2\n3,5\n", ["size least", "size most"], 2),
        ("# a b\n1 2\n3 5\n", ["a", "b"], 2),
        ("colour,size\nred,big\nblue,small\n", ["colour", "size"], 2),
        ("x,x,x (2),\n1,2,3,4\n5,6,7,9\n", ["x", "x (3)", "x (2)", "column 4"], 2),
        ('"two\nlines",b\n1,"p\nq"\n2,r\n', ["two\nlines", "b"], 2),
        ('<b>x</b>,$a$,=1+1,"a""b",温度\n1,2,3,4,6\n', ["<b>x</b>", "$a$", "=1+1", 'a"b', "温度"], 1),
        ("% fat,# of kids\n1,2\n3,5\n", ["% fat", "# of kids"], 2),
        ("weight in kg\n1.5\n2.5\n", ["weight in kg"], 2),
    ],
)
def test_the_header_is_found_or_found_missing(text, names, rows):
    frame = read(text)
    assert (list(frame.columns), len(frame)) == (names, rows)


def test_marks_for_gaps_are_counted_and_the_column_stays_numeric():
    marks = ["?", "NA", "N/A", "-", "#DIV/0!", "inf", "NaN"]
    frame = read(lines("x,y", *(f"{mark},1" for mark in marks), "2.5,2", "3,3"))
    assert frame["x"].dropna().tolist() == [2.5, 3]
    assert "7 cells" in notes(frame)


def test_one_bad_cell_is_named_with_its_line():
    rows = [f"{at / 7};{at}".replace(".", ",") for at in range(500)]
    rows[300] = "12,5x;300"
    frame = read(lines("x;y", *rows))
    assert frame["x"].isna().sum() == 1
    assert "'12,5x' in line 302" in notes(frame)


def test_levels_that_are_mostly_numbers_stay_words():
    frame = read(lines("kids,y", *(f"{kids},1" for kids in ["0", "1", "2", "3+"] * 10)))
    assert set(frame["kids"]) == {"0", "1", "2", "3+"}


def test_two_currencies_in_one_column_are_not_added_up():
    assert read("price,y\n$5,1\n€6,2\n$7,4\n")["price"].tolist() == ["$5", "€6", "$7"]


@pytest.mark.parametrize("mark", [",", "."])
def test_a_mark_that_could_be_either_asks_for_the_choice(mark):
    text = f"x;y\n950;1\n1{mark}234;2\n"
    with pytest.raises(CauseboardError, match=rf"'1\{mark}234' in line 3.*decimal mark"):
        read(text)
    assert read(text, decimal=mark)["x"][1] == 1.234
    assert read(text, decimal="." if mark == "," else ",")["x"][1] == 1234


def test_a_ragged_line_is_named_and_can_be_padded_or_skipped():
    text = lines(HEADER, *ROWS[:2], "Trier,7.5", *ROWS[2:])
    with pytest.raises(CauseboardError, match=r"Line 4 has 2 fields where the table has 4.*'pad'.*'skip'"):
        read(text)
    assert read(text, ragged="pad")["people"].isna().sum() == 1
    assert "line 4" in notes(skipped := read(text, ragged="skip"))
    assert len(skipped) == 5


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (lines(HEADER, ROWS[0], "Ems, Bad,1,2,3", *ROWS[1:]), "Line 3 has 5 fields"),
        (CLEAN + "Trier,7.5", "Line 7 has 2 fields"),
        (lines("a,b", "1,x", '2,"y', "3,z", "4,w"), "quotation mark in line 3"),
        (lines("a,b", "1.5,2,3", "2.5,4,5", "3.5,1,1"), "Line 1 has 2 names"),
        (HEADER, "no rows of data"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
)
def test_a_broken_file_gets_a_message_that_names_the_cause(saved, message):
    with pytest.raises(CauseboardError, match=message):
        read(saved)


def test_every_guess_can_be_overridden():
    assert list(read("10,20,35\n1,2,4\n5,4,3\n", header=1).columns) == ["10", "20", "35"]
    assert len(read("a,b\nc,d\n", header=False)) == 2
    assert list(read("a:b\n1:2\n", separator=":").columns) == ["a", "b"]
    assert list(read("имя,b\n1,2\n".encode("cp1251"), encoding="cp1251").columns) == ["имя", "b"]


@pytest.mark.parametrize("saved", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_recorded_options_repeat_the_reading(saved):
    frame = read(saved)
    pd.testing.assert_frame_equal(read(saved, **origin(frame).options), frame)


@pytest.mark.parametrize(
    "options",
    [{"header": 0}, {"header": 99}, {"decimal": ";"}, {"separator": "::"}, {"encoding": "klingon"}, {"sheet": "a"}],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(CauseboardError, match=str(*options.values())):
        read(CLEAN, **options)


def test_paths_open_files_and_standard_input_read_alike(tmp_path, monkeypatch):
    path = tmp_path / "towns.csv"
    path.write_bytes(CLEAN.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    for source in (path, str(path), io.BytesIO(CLEAN.encode()), io.StringIO(CLEAN), "-"):
        assert read_table(source).equals(RIGHT)
    assert origin(read_table(path)).name == "towns.csv"
    for missing in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(CauseboardError, match="Cannot open"):
            read_table(missing)
