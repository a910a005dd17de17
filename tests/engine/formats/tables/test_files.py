"""One small survey, saved in the ways that people save it."""

import csv
import datetime
import gzip
import io
import random
import zipfile

import openpyxl
import pytest

from treemrf import InputError
from treemrf.columns import in_memory
from treemrf.core.progress import Cancelled, listening
from treemrf.formats.tables import delimited, grid
from treemrf.formats.tables.file import read_raw_table
from treemrf.formats.text import source
from treemrf.formats.text.rows import Splitter

HEADER = ["city", "dose", "member"]
ROWS = [
    [("Zürich", "New York", "Genève")[i % 3], ("0.5", "1.25")[i % 2], ("yes", "no", "no", "")[i % 4]]
    for i in range(24)
]
EXPECTED = {name: [row[i] or None for row in ROWS] for i, name in enumerate(HEADER)}
BODY = "".join(",".join(row) + "\n" for row in ROWS)
CLEAN = "city,dose,member\n" + BODY
ARFF = (
    "% a survey\n@relation s\n@attribute city {Zürich, 'New York', Genève, Oslo}\n"
    "@ATTRIBUTE 'dose' numeric\n@attribute member {yes,no}\n\n@data\n"
    + "".join(f"'{city}',{dose},{member or '?'}\n" for city, dose, member in ROWS)
)


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_encoding_separator_and_packing_change_nothing(read, as_csv, cells, encoding, separator):
    data = as_csv([HEADER, *ROWS], delimiter=separator, lineterminator="\r\n").encode(encoding)
    assert cells(read(data)) == cells(read(gzip.compress(data), "a.csv.gz")) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "words"), [("cp1251", "Москва Казань"), ("cp932", "男性 女性 はい いいえ 満足 やや不満")]
)
def test_other_alphabets_are_read_in_their_windows_encoding(read, encoding, words):
    text = "city,x\n" + "".join(f"{word},{i % 3}\n" for i, word in enumerate(words.split() * 6))
    assert set(read(text.encode(encoding)).states[0]) == set(words.split())


SAVED = {
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Survey 2024\nExported on 1 May, by Ann\n\n" + CLEAN,
    "padded titles": "Survey 2024,,\n,,\n" + CLEAN,
    "comments": "# made by hand\n" + CLEAN + "# the end\n",
    "blank rows": "\n" + CLEAN.replace("no\n", "no\n\n,,\n"),
    "blank columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in CLEAN.splitlines()),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n").replace("New York", "New  York"),
    "letter case": CLEAN.replace("yes", "YES", 2).replace("Genève", "genève", 1),
    "decomposed accents": CLEAN.replace("ü", "u\N{COMBINING DIAERESIS}", 3),
    "other blanks": CLEAN.replace(",\n", ",?\n", 2).replace(",\n", ",NA\n", 2).replace(",\n", ",#N/A\n"),
    "trailing zeros": CLEAN.replace("0.5", "0.50", 5),
    "no last line end": CLEAN.rstrip("\n"),
    "totals and a source": CLEAN + "Total,21,\nAverage,0.875,\n\nSource: our own survey\n",
    "totals in German": CLEAN + "Summe,21,\n",
    "subtotals": CLEAN.replace("\nGenève", "\nNew York Total,7,\nGenève", 1),
    "two files joined": CLEAN.replace("\nGenève", "\ncity,dose,member\nGenève", 1),
    "a row of Response": "city,dose,member\nResponse,Open-Ended Response,Response\n" + BODY,
    "R's row names": '"city" "dose" "member"\n'
    + "".join(f'"{i}" "{a}" {b} {c or "NA"}\n' for i, (a, b, c) in enumerate(ROWS, 1)),
    "pandas' index": ",city,dose,member\n" + "".join(f"{i},{','.join(row)}\n" for i, row in enumerate(ROWS)),
    "ARFF": ARFF,
    "ARFF with double quotes": ARFF.replace("'", '"'),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(read, cells, how):
    assert cells(read(SAVED[how])) == EXPECTED


def test_the_notes_name_every_line_that_was_skipped(read):
    notes = " ".join(read("Survey 2024\n" + SAVED["subtotals"] + "Total,21,\n").notes)
    assert all(text in notes for text in ("“Survey 2024”", "“New York Total 7”", "“Total 21”"))


def test_sparse_records_and_an_answer_named_total_are_no_titles_or_footers(read):
    text = "cover,size,paid\nPartial,,\n" + "Total,1,y\nPartial,2,n\n" * 9 + "Total,2,\nPartial,,\n"
    assert len(read(text)) == 21


def test_a_file_without_a_header_keeps_its_first_row_unless_told_otherwise(read, cells):
    assert list(cells(read(BODY)).items()) == list(zip(("v0", "v1", "v2"), EXPECTED.values(), strict=True))
    assert read(BODY, header=True).names == ROWS[0]
    assert len(read(CLEAN, header=False)) == len(ROWS) + 1


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Q,Q,,q", ["Q", "Q#2", "Unnamed 3", "q"]),
        ('"Two\nlines","a, b",c,d', ["Two lines", "a, b", "c", "d"]),
        ("a,b,c,d\ncm,kg,,-", ["a", "b", "c", "d"]),
        ("Before,,After,\nx,y,x,y", ["x (Before)", "y (Before)", "x (After)", "y (After)"]),
        ("Q1,Q2,Q3,Q4\nw?,x?,y?,z?\n{a},{b},{c},{d}", ["Q1 (w?)", "Q2 (x?)", "Q3 (y?)", "Q4 (z?)"]),
        ("2021,2022,2023,2024", ["2021", "2022", "2023", "2024"]),
    ],
)
def test_awkward_headers_give_each_column_a_name_of_its_own(read, header, names):
    table = read(header + "\n" + "1,2,3,5\n2,1,5,3\n" * 10)
    assert (table.names, len(table)) == (names, 20)


def test_quoted_cells_keep_their_separators_and_lines_across_batches(tmp_path, as_csv, monkeypatch):
    monkeypatch.setattr(source, "_PIECE", 100)
    monkeypatch.setattr(delimited, "_AT_ONCE", 300)
    monkeypatch.setattr(delimited, "_WORTH_IMPORTING", 0)
    rows = [[f"00{i % 3}", f'said "no",\n\nthen {i}' if i % 2 else '5" nail', "x"] for i in range(40)]
    (tmp_path / "a.csv").write_text(as_csv([HEADER, *rows], quoting=csv.QUOTE_ALL))
    raw = read_raw_table(tmp_path / "a.csv")
    assert [list(row) for row in zip(*(column.texts() for column in raw.columns), strict=True)] == rows
    assert raw.line(39) == 2 + 20 + 3 * 19


def test_a_workbook_opens_at_its_records_and_any_sheet_can_be_chosen(read, cells):
    typed = [[None, city, float(dose), member or None] for city, dose, member in ROWS]
    days = [[datetime.date(2024, 1, 1 + i % 2), i % 3 == 0, i % 3] for i in range(6)]
    data = workbook(
        Cover=[["Our survey"], ["May 2024"]],
        Answers=[["A title"], [], [None, *HEADER], *typed],
        Days=[["day", "open", "n"], *days],
    )
    table = read(data, "a.xlsx")
    assert cells(table) == EXPECTED and "“Answers”" in table.notes[0]
    assert cells(read(gzip.compress(data), "a.xlsx.gz", sheet=1)) == EXPECTED
    states = read(data, "a.xlsx", sheet="days").states
    assert states == [("2024-01-01", "2024-01-02"), ("False", "True"), ("0", "1", "2")]
    with pytest.raises(InputError, match=r"^a\.xlsx has no sheet 'Nights', only “Cover”"):
        read(data, "a.xlsx", sheet="Nights")


def test_arff_keeps_the_declared_order_and_a_sparse_row_omits_the_first_state(read, cells):
    assert read(ARFF, "a.arff").states[0] == ("Zürich", "New York", "Genève", "Oslo")
    sparse = "@relation s\n@attribute a {no,yes}\n@attribute b real\n@data\n{0 yes}\n{1 2}\n{}\n{0 ?, 1 2}\n"
    assert cells(read(sparse, "a.arff")) == {"a": ["yes", "no", "no", None], "b": ["0", "2", "0", "2"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", " is empty"),
        ("city,dose\n", " holds no records, only a header"),
        (CLEAN + "Oslo,1,5,no\n" + BODY, ", line 26: 4 cells, but the header has 3"),
        (CLEAN + "Oslo,1\n" + BODY, ", line 26: 2 cells, but the header has 3"),
        (CLEAN + "Genève,0.5", ", line 26: 2 cells, .* cut off"),
        (CLEAN + 'Oslo,1,"no\n' + BODY, ", line 26: a quote is not closed"),
        (CLEAN + 'Oslo,1,"no\n' + BODY + 'Oslo,1,"yes"\n' + BODY, ", line 26: a quote is not closed"),
        ('{"rows": [1, 2]}', " starts with .* no table"),
        ("id,same\n" + "".join(f"p{i},x\n" for i in range(9)), ": No column holds .*“id”: an id"),
        (ARFF + "Oslo,1\n", ", line 32: 2 values, but 3 attributes"),
        (ARFF.split("@data")[0], ": it has no @data line"),
        (b"PK\x03\x04 and no more", " is not a workbook, or is damaged"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_faulty_file_is_refused_with_its_place_and_cause(read, content, message):
    with pytest.raises(InputError, match=rf"^a\.csv{message}"):
        read(content)


def test_a_table_past_a_limit_is_refused_with_the_limit(read, monkeypatch):
    with pytest.raises(InputError, match="5,001 columns is past the limit of 5,000"):
        read("@relation r\n" + "@attribute a {x,y}\n" * 5001 + "@data\nx\n")
    with pytest.raises(InputError, match="6,000 columns is past the limit of 5,000"):
        read((",".join("01" * 3000) + "\n") * 3)
    monkeypatch.setattr(grid, "MAX_ROWS", 24)
    monkeypatch.setattr(in_memory, "MAX_ROWS", 24)
    assert len(read("A title\n" + CLEAN)) == 24
    for repeats in (1, 50):
        with pytest.raises(InputError, match="rows is past the limit of 24"):
            read(CLEAN + BODY * repeats)


def test_reading_a_table_can_be_cancelled(read):
    def cancel(stage, fraction):
        if stage == "Coding the rows":
            raise Cancelled

    with listening(cancel), pytest.raises(Cancelled):
        read(CLEAN)


SCRAPS = [*",;\t|'\"#%{}?@\\\n -019.e$/:\x01", "\n\n", "nan", "inf", "1e999", "9" * 25, "é", "²", "Total", ""]
MUTATED = {
    "clean": CLEAN,
    "titled": "Survey\n\nid;when;paid\n;date;€\n"
    + "".join(f"{i};{i + 1}.01.2024 1{i % 9}:30;{i * 7},5 €\n" for i in range(16))
    + "Total;;840\n",
    "tiny": 'a b\n1 "x y"\n2 z\n',
    "dense": ARFF[:260].rpartition("\n")[0],
    "sparse": "@relation s\n@attribute a {no,yes}\n@attribute b real\n@data\n{0 yes}\n{1 2}, {3}\n{}\n",
}


def mutated(text, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text) + 1)
        text = text[:start] + chance.choice(SCRAPS) + text[start + chance.choice([0, 0, 1, 1, 3, 99]) :]
    return text


def opens(read, content, **options):
    try:
        table = read(content, **options)
    except InputError as error:
        assert str(error).startswith("a.csv"), content
        return False
    assert ((table.codes >= -1) & (table.codes < table.state_counts)).all(), content
    assert all(len(set(states)) == len(states) for states in table.states), content
    return True


@pytest.mark.parametrize("name", MUTATED)
def test_a_mutated_file_opens_or_is_refused_by_name(read, name, tries=40):
    chance, first = random.Random(name), read(MUTATED[name])
    options = [{}, {}, {"like": first}, {"header": True}, {"header": False}]
    opened = sum(opens(read, mutated(MUTATED[name], chance), **chance.choice(options)) for _ in range(tries))
    assert 0 < opened < tries


@pytest.mark.parametrize("separator", ", ")
def test_pyarrow_finds_the_same_grid_as_the_splitter(monkeypatch, as_csv, separator):
    def outcome(pieces, worth_importing):
        monkeypatch.setattr(delimited, "_WORTH_IMPORTING", worth_importing)
        try:
            found = delimited.split_grid(Splitter("a.csv", separator), pieces)
        except InputError as error:
            return str(error)
        rows = found.filled().nonzero()[0]
        return [(found.lines[row], found.widths[row], found.row(row)) for row in rows]

    chance, clean = (
        random.Random(0),
        as_csv([["a", 'b, "c"', "007"], ["d", "e", "f\ng"]] * 3, delimiter=separator),
    )
    for _ in range(300):
        lines = mutated(clean, chance).splitlines(keepends=True)
        pieces = [clean, "".join(lines[:3]), "".join(lines[3:])]
        assert outcome(pieces, 0) == outcome(pieces, 10**9), pieces


def test_a_mutated_workbook_opens_or_is_refused_by_name(read, tries=40):
    chance, opened = random.Random(0), 0
    with zipfile.ZipFile(io.BytesIO(workbook(One=[HEADER, *ROWS[:6]]))) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    for _ in range(tries):
        data, victim = io.BytesIO(), chance.choice([name for name in members if name.startswith("xl/w")])
        with zipfile.ZipFile(data, "w") as archive:
            for name, text in members.items():
                archive.writestr(name, mutated(text, chance) if name == victim else text)
        opened += opens(read, data.getvalue())
    assert 0 < opened < tries


@pytest.mark.parametrize("often", [2, 12])
def test_one_column_of_phrases_is_not_split_at_its_spaces(read, cells, often):
    moods = [("not so good", "very good")[i // often % 2] if i % often == 0 else "good" for i in range(36)]
    assert cells(read("\n".join(["how do you feel", *moods]))) == {"how do you feel": moods}


def test_one_faulty_row_among_spaced_words_is_still_refused(read):
    with pytest.raises(InputError, match="line 10: 3 cells"):
        read("colour size\n" + "red big\nblue small\n" * 4 + "dark red big\nred big\n")


def test_group_names_above_a_header_that_names_every_column_leave_its_names_alone(read):
    table = read("Details,,Values\nsmokes,cough,Freq\nno,no,40\nno,yes,10\nyes,no,20\nyes,yes,30\n")
    assert (table.names, len(table)) == (["smokes", "cough"], 100)
    assert "Skipped 1 line of group names above the header: “Details Values”." in table.notes


def test_numbers_near_the_largest_float_raise_no_warning(read):
    assert len(read("a,b\n" + "0,x\n0,y\n1,x\n2,y\n1e308,x\n")) == 5
