"""A row is data unless it plainly is not, and each guess can be overruled."""

import random

import pytest

from treemrf import InputError

BODY = "".join(f"{'ab'[i % 2]},{'xyz'[i % 3]},{i % 4},{i % 5}\n" for i in range(24))


@pytest.mark.parametrize("periods", ["2023,2024", "2020,2010", "2024-01,2024-02"])
def test_years_and_months_can_be_headings(read, periods):
    assert read(f"plot,soil,{periods}\n{BODY}").names == ["plot", "soil", *periods.split(",")]


def test_a_first_record_of_rare_answers_is_kept(read):
    table = read("colour,size\ngreen,huge\n" + "red,big\nblue,small\n" * 15)
    assert (table.names, len(table)) == (["colour", "size"], 31)
    named = "".join(f"r{i},{'ab'[i % 2]},{'xyz'[i % 3]}\n" for i in range(30))
    assert len(read(f",colour,size\nfirst,green,huge\n{named}")) == 31


@pytest.mark.parametrize("legend", [",,kg,", ",,-,-", "d,d,c,c\n,class,,"])
def test_units_and_types_are_skipped_and_said(read, cells, legend):
    table = read(f"p,q,r,s\n{legend}\n{BODY}")
    assert cells(table) == cells(read(f"p,q,r,s\n{BODY}")) and "units" in table.notes[0]


def test_a_last_record_with_one_cell_is_kept_where_many_have_one(read):
    rows = "".join(f"Mr A B C {'DE'[i % 2]},{'xy'[i % 2] * (i % 3 == 0)}\n" for i in range(12))
    assert len(read(f"name,cabin\n{rows}Mrs F G H I,\n")) == len(read(f"name,cabin\n{rows},\nAnn,\n")) == 13


def test_every_row_below_the_header_can_be_kept(read):
    text = f"A title\np,q,r,s\n,,kg,\n{BODY}Total,,36,46\n\nSource: ours\n"
    assert [len(read(text, keep_rows=keep)) for keep in (False, True)] == [24, 27]
    assert len(read(text, keep_rows=True, header=False)) == 29


def test_the_encoding_and_the_separator_are_said_or_set(read):
    data = ("avis;x\n" + "très bien;a\nà revoir;b\n" * 9).encode("cp1252")
    assert "encoding" in read(data).notes[0] and "semicolon" in read(data).notes[1]
    table = read(data.replace(b";", b":"), encoding="cp1252", separator=":")
    assert set(table.states[0]) == {"très bien", "à revoir"} and not table.notes


@pytest.mark.parametrize("wrong", [{"encoding": "base64"}, {"encoding": "utf-8"}, {"separator": "::"}])
def test_a_wrong_encoding_or_separator_is_refused(read, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        read("a,b\nè,1\nà,2\n".encode("cp1252"), **wrong)


@pytest.mark.parametrize("seed", range(20))
def test_those_who_ticked_nothing_are_records(read, cells, seed):
    rng = random.Random(seed)
    ticks = [[rng.random() < 0.4 for _ in range(2 + seed % 3)] for _ in range(40)]
    rows = [["Bus", "Car", "Tram", "Bike"][: len(ticks[0])], *(["x" * tick for tick in row] for row in ticks)]
    table = read("".join(",".join(row) + "\n" for row in rows))
    found = [[state == "x" for state in row] for row in zip(*cells(table).values(), strict=True)]
    assert (table.names, found) == (rows[0], ticks), table.notes


def test_other_empty_rows_are_counted_and_can_be_kept(read):
    text = f"p,q,r,s\n{BODY},,,\n,,,\n\n{BODY},,,\n"
    assert read(text).notes == ["Skipped 2 empty rows among the records."]
    assert [len(read(text, keep_rows=keep)) for keep in (False, True)] == [48, 50]


@pytest.mark.parametrize("footer", ["\nSource: our own figures,", ",\n* one tick each,"])
def test_a_remark_below_sparse_records_is_no_answer(read, cells, footer):
    ticks = "Bus,Car\n" + "x,\n,x\nx,x\n" * 12
    assert cells(read(f"{ticks}{footer}\n")) == cells(read(ticks))
