import bz2
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from causeboard.errors import CauseboardError
from causeboard.tables import limits
from causeboard.tables.origin import origin
from causeboard.tables.read import read_table

FRAME = pd.DataFrame({"town": ["Köln", "Ulm", "Hof", "Ulm"], "size": [1.5, None, -3.25, 8], "n": [1, 20, 300, 7]})
CSV = FRAME.to_csv(index=False).encode()


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="openpyxl") as writer:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows]).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return buffer.getvalue()


WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
    "ods": lambda path: FRAME.to_excel(path, index=False),
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "records.json": lambda path: FRAME.to_json(path, orient="records"),
    "columns.json": FRAME.to_json,
    "index.json": lambda path: FRAME.to_json(path, orient="index"),
    "split.json": lambda path: FRAME.to_json(path, orient="split"),
    "table.json": lambda path: FRAME.to_json(path, orient="table", index=False),
    "quoted.json": lambda path: FRAME.astype("str").to_json(path, orient="records"),
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "old.dta": lambda path: FRAME.to_stata(path, write_index=False, version=114),
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "gz": lambda path: path.write_bytes(gzip.compress(CSV)),
    "bz2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "xz": lambda path: path.write_bytes(lzma.compress(CSV)),
    "zip": lambda path: path.write_bytes(zipped(**{"a/t.csv": CSV, "__MACOSX/a/._t.csv": "", "README.txt": ""})),
}


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    WRITERS[request.param](path := tmp_path / f"table.{request.param}")
    return path.read_bytes()


def test_every_format_is_told_from_its_content(saved):
    pd.testing.assert_frame_equal(read_table(saved).reset_index(drop=True), FRAME, check_dtype=False)


def test_a_file_cut_short_gets_a_message(saved):
    with pytest.raises(CauseboardError):
        read_table(saved[: len(saved) * 3 // 5])


def test_a_table_past_the_row_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 3)
    with pytest.raises(CauseboardError, match="rows, and the limit is 3"):
        read_table(saved)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(t=data)])
def test_a_file_past_the_size_limit_is_refused_packed_or_not(pack, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    assert len(read_table(pack(b"a,b\n" + b"1,2\n" * 2499))) == 2499
    with pytest.raises(CauseboardError, match="larger than the limit"):
        read_table(pack(b"a,b\n" + b"1,2\n" * 2500))


def test_a_file_past_the_column_limit_is_refused():
    with pytest.raises(CauseboardError, match="columns, and the limit is 5,000"):
        read_table((b",".join([b"1.5"] * 6000) + b"\n") * 3)


def test_a_zip_of_two_tables_names_them():
    with pytest.raises(CauseboardError, match="'first' and 'second'"):
        read_table(zipped(first=CSV, second=CSV))


def test_sheets_are_chosen_by_name_or_position_and_a_cover_page_is_passed_over():
    data = workbook(cover=[["Our report"]], one=[["a", "b"], [1, 2], [3, 5]], two=[["c", "d"], [1, 2]])
    frame = read_table(data)
    assert list(frame.columns) == ["a", "b"]
    assert origin(frame).sheets == ["cover", "one", "two"]
    assert "also has 'cover' and 'two'" in origin(frame).notes[0]
    assert list(read_table(data, sheet="two").columns) == list(read_table(data, sheet=3).columns) == ["c", "d"]
    with pytest.raises(CauseboardError, match="Did you mean 'two'"):
        read_table(data, sheet="Two")


def test_a_sheet_with_notes_totals_and_numbers_typed_as_text():
    rows = [
        ["Lots of people"],
        ["write", "at", None, "the top"],
        [],
        [None, "name", 2019, 2020, "size"],
        [None, "a", 1.234, 10, "2,5"],
        [None, "b", 2.5, "n/a", 3.5],
        [None, "c", 3, 30, "4,25"],
        [None, "Total", 6.734, 40, None],
        [None, None, "and below"],
    ]
    frame = read_table(workbook(data=rows))
    right = {"name": list("abc"), "2019": [1.234, 2.5, 3], "2020": [10, None, 30], "size": [2.5, 3.5, 4.25]}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(right))


def test_a_stray_cell_far_from_the_table_is_refused_before_the_sheet_is_laid_out():
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.active["XFD1048576"] = "x"
    book.save(buffer := io.BytesIO())
    with pytest.raises(CauseboardError, match="XFD1048576"):
        read_table(buffer.getvalue())


def test_value_labels_replace_codes_only_where_every_code_has_one(tmp_path):
    labels = {"region": {1: "south", 2: "north", 3: "east"}, "liking": {1: "not at all", 5: "very much"}}
    frame = pd.DataFrame({"region": [1.0, 2, 3], "liking": [1.0, 3, 5]})
    pyreadstat.write_sav(frame, tmp_path / "survey.sav", variable_value_labels=labels)
    read = read_table(tmp_path / "survey.sav")
    assert read["region"].tolist() == ["south", "north", "east"]
    assert read["liking"].tolist() == [1, 3, 5]


def test_bad_json_names_the_line():
    with pytest.raises(CauseboardError, match="Line 3 is not valid JSON"):
        read_table(b'{"a": 1}\n{"a": 2}\n{"a": }\n')


def test_a_merged_label_fills_its_rows_and_error_cells_are_counted():
    book = openpyxl.Workbook()
    for row in (["site", "x"], ["north", 1], [None, "#DIV/0!"], ["south", 3]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(buffer := io.BytesIO())
    frame = read_table(buffer.getvalue())
    assert frame["site"].tolist() == ["north", "north", "south"]
    assert origin(frame).notes == ["Read 1 cell of '#DIV/0!' as missing, in 'x'."]
