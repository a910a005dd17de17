"""What a file declares wins over what its cells look like."""

import io
import struct
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from treemrf import InputError, identify, read_table
from treemrf.columns.choices import Found, FoundRows, TableOptions
from treemrf.formats import read_raw_table
from treemrf.formats.tables import binary
from treemrf.formats.tables.file import TableFile
from treemrf.formats.tables.workbooks.squeeze import squeezed


def arff(attributes, rows):
    head = "".join(f"@attribute {each}\n" for each in attributes)
    return TableFile("a.arff", f"@relation r\n{head}@data\n{rows}".encode()).raw()


def test_arff_rows_may_be_dense_or_sparse_weighted_or_end_in_a_comma():
    raw = arff(["a {NA,5@am,'?'}", "b real"], "NA,1,\n{0 5@am}, {2.5}\n% note\n'?',?,{0}\n?,3\n{1 4}\n")
    assert [column.texts() for column in raw.columns] == [
        ["NA", "5@am", "?", "", "NA"],
        ["1", "0", "", "3", "4"],
    ]
    assert raw.weights.tolist() == [1, 2.5, 0, 1, 1]
    assert arff(["a {x,y}"], "{0 y}\n\n{}, {3}\n").weights.tolist() == [1, 3]
    with pytest.raises(InputError, match="line 4: “-1” is no weight"):
        arff(["a {x,y}"], "x,{-1}\n")


@pytest.mark.parametrize(("pattern", "date"), [("dd/MM/yyyy", "2024-02-01"), ("MM/dd/yyyy", "2024-01-02")])
def test_arff_dates_follow_their_pattern(pattern, date):
    assert arff([f'd date "{pattern}"'], "01/02/2024\n?\n").columns[0].texts() == [date, ""]


@pytest.mark.parametrize(
    ("name", "write", "refused", "declare"),
    [
        ("a.sav", pyreadstat.write_sav, 9, {"missing_ranges": {"mood": [9]}}),
        ("a.dta", pyreadstat.write_dta, "a", {"missing_user_values": {"mood": ["a"]}}),
    ],
)
def test_labels_and_missing_codes_hold(tmp_path, cells, name, write, refused, declare):
    frame = pd.DataFrame({"mood": [2, 1, refused, 2] * 3, "pets": [0, 1, None, 1] * 3})
    labels = {"mood": {1: "sad", 2: "glad", refused: "refused"}}
    write(frame, str(tmp_path / name), variable_value_labels=labels, **declare)
    table = read_table(tmp_path / name)
    assert cells(table) == {"mood": ["glad", "sad", None, "glad"] * 3, "pets": ["0", "1", None, "1"] * 3}
    assert table.states[0] == ("sad", "glad") and identify(tmp_path / name) == "table"


def test_a_reader_that_crashes_takes_nothing_with_it(read, monkeypatch):
    abort = [sys.executable, "-c", "import os; os._exit(139)"]
    monkeypatch.setattr(binary, "Popen", lambda _, **options: subprocess.Popen(abort, **options))
    with pytest.raises(InputError, match="damaged SPSS file"):
        read(b"$FL2@(#) SPSS DATA FILE", "a.sav")


def test_parquet_keeps_its_categories_and_a_cut_file_is_refused(read):
    size = pd.Categorical(["big", "small"] * 4, ["small", "big"], ordered=True)
    data = pd.DataFrame({"size": size, "n": [1, 1, 2, 2] * 2}).to_parquet()
    assert read(data, "a.bin").states == [("small", "big"), ("1", "2")]
    with pytest.raises(InputError, match="damaged Parquet file"):
        read(data[:-20], "a.bin")


@pytest.mark.parametrize(
    ("name", "data", "called"),
    [
        ("a.db", b"SQLite format 3\0", "SQLite"),
        ("a.rds", b"X\n", "R data"),
        ("a.csv", b"<html>\na,b", "web page"),
    ],
)
def test_a_format_that_is_not_read_is_named(read, name, data, called):
    with pytest.raises(InputError, match=called):
        read(data, name)


def test_merged_cells_fill_their_rows_and_a_stray_cell_costs_nothing(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "site", "crop"], *([None, "ns"[i // 4], "xy"[i % 2]] for i in range(8))]:
        book.active.append(row)
    book.active.merge_cells("B3:B6")
    book.active.merge_cells("B7:B10")
    book.active["CQ30000"] = "stray"
    book.save(tmp_path / "a.xlsx")
    raw = read_raw_table(tmp_path / "a.xlsx")
    assert [column.texts() for column in raw.columns] == [list("nnnnssss"), list("xy" * 4)]
    assert raw.line(0) == 3 and "“stray”" in raw.notes[0]
    small, _ = squeezed((tmp_path / "a.xlsx").read_bytes(), "Sheet")
    assert openpyxl.load_workbook(io.BytesIO(small)).active.dimensions == "B2:E12"


def test_the_variable_by_which_spss_weighs_the_cases_weighs_the_rows(tmp_path):
    path = tmp_path / "a.sav"
    frame = pd.DataFrame(
        {"town": ["Newcastle upon Tyne", "York"] * 6, "pets": [0, 1, 2] * 4, "v9": [0.5, 2] * 6}
    )
    labels = ["Where from?", "Pets", "Factor"]
    pyreadstat.write_sav(frame, path, column_labels=labels, missing_ranges={"pets": [{"lo": 8, "hi": 9}]})
    assert read_table(path).weights is None
    data = bytearray(path.read_bytes())
    struct.pack_into("i", data, 76, 5)  # The town's 19 letters take three records.
    path.write_bytes(data)
    table = read_table(path)
    assert table.names == ["town", "pets"] and table.weights[1] == pytest.approx(4 * table.weights[0])
    assert read_table(path, weights=False).weights is None


def test_what_was_found_when_a_file_was_saved_stands_and_is_still_said():
    file, options = TableFile("a.csv", "café;size\n".encode() + b"x;1\ny;2\n" * 5), TableOptions()
    saved = file.settled(options, table := file.table(options))
    assert saved.found == Found(None, True, "utf-8", ";", rows=FoundRows((1,)))
    assert file.table(saved).notes == table.notes
    otherwise = file.table(TableOptions(found=Found(None, False, "cp1252", ";")))
    assert otherwise.names == ["v0", "v1"] and "cafÃ©" in otherwise.states[0]


def test_the_rows_that_were_skipped_when_a_file_was_saved_stand_until_it_is_read_another_way():
    file = TableFile("a.csv", b"Our crops\n\ncrop,size\n" + b"x,1\ny,2\n" * 5 + b"Total,15\n")
    saved = file.settled(TableOptions(), table := file.table())
    assert (saved.found.rows.headers, saved.found.rows.skipped) == ((3,), (1, 14))
    assert TableFile(file.name, file.data).table(saved).notes == table.notes
    older = TableOptions(found=replace(saved.found, rows=FoundRows((3,), (1, 4, 5), notes=("As it was.",))))
    assert file.encoder(older).raw.columns[0].texts() == [*"xy" * 4, "Total"]
    assert "As it was." in file.table(older).notes and file.found(older) == older.found
    assert len(file.table(replace(older, keep_rows=True))) == 11
