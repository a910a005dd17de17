"""What becomes of each kind of column, by default and by choice."""

import datetime
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from treemrf import MISSING, InputError, Table, learn
from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.formats.tables.file import arranged

N = 40
ROWS = range(N)
MIXED = random.Random(0).sample(ROWS, N)
DAYS = [datetime.datetime(2024, 1, 1, 15, 30) + datetime.timedelta(i) for i in MIXED]
LIKERT = ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree")


@pytest.fixture
def column(read, as_csv):
    """Return a function that reads some values as the first column of a file, beside an ordinary one."""

    def read_column(values, name="x", choice=None, **options):
        rows = [[name, "other"], *([value, "ab"[i % 2]] for i, value in enumerate(values))]
        return read(as_csv(rows), columns=choice and {name: choice}, **options)

    return read_column


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", [i + 1 for i in ROWS], "row numbers"),
        ("x", [3_237_565_956 - 977 * i for i in MIXED], "an id"),
        ("PassengerId", [7 * i for i in MIXED], "an id"),
        ("Invoice No", [5000 + 13 * i for i in MIXED], "an id"),
        ("subject", [i // 3 for i in range(90)], "an id"),
        ("store_id", [i % 30 for i in range(300)], "an id"),
        ("x", [f"user{i}@example.org" for i in ROWS], "names or ids"),
        ("x", [f"+44 7700 900{i:03}" for i in ROWS], "names or ids"),
        ("x", ["ann", "bob", "cy", "dee", "ed", "flo"], "names or ids"),
        ("x", [f"the food was good,\nbut table {i} was cold" for i in ROWS], "free text"),
        ("x", [f"we had to wait at table {i}" if i % 3 == 0 else "no" for i in ROWS], "free text"),
        ("x", [f"scooter {i}" if i % 15 == 0 else "" for i in ROWS], "only 3 answers"),
        ("x", ["Done", " Done"] * 20, "always “Done”"),
        ("x", ["", "NA"] * 20, "empty"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_column_that_teaches_nothing_is_set_aside_with_its_reason(column, name, values, reason):
    table = column(values, name)
    assert table.names == ["other"]
    assert table.notes[0].startswith(f"Set aside “{name}”: {reason}")


@pytest.mark.parametrize(
    ("spell", "states"),
    [
        ("{}".format, ("≤ 19", "20 to 39", "40 to 59", "≥ 60")),
        ("{}%".format, ("≤ 19%", "20% to 39%", "40% to 59%", "≥ 60%")),
        ("{} kg".format, ("≤ 19 kg", "20 kg to 39 kg", "40 kg to 59 kg", "≥ 60 kg")),
        ("{}.5".format, ("< 20", "20 to <40", "40 to <60", "≥ 60")),
        ("{},5 €".format, ("< 20 €", "20 € to <40 €", "40 € to <60 €", "≥ 60 €")),
        (
            lambda x: "".join(chr(ord(c) + 0xFEE0) for c in f"{x}.5"),
            ("< 20", "20 to <40", "40 to <60", "≥ 60"),
        ),
        (lambda x: f"${100 * x:,}", ("≤ $1999", "$2000 to $3999", "$4000 to $5999", "≥ $6000")),
        (lambda x: f"{x - 40}".replace("-", "−"), ("≤ -21", "-20 to -1", "0 to 19", "≥ 20")),
    ],
)
def test_many_numbers_go_into_quantile_bins_with_readable_names(column, spell, states):
    table = column([spell(2 * i) for i in MIXED])
    assert table.states[0] == states
    assert table.codes[:, 0].tolist() == [i // 10 for i in MIXED]
    assert table.notes[0].startswith("“x”: numbers in 4 bins")


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %H:%M", "%d.%m.%Y", "%d-%b-%y", "%A, %B %d, %Y"),
        *("%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %I:%M:%S %p GMT+1", "%Y-%m-%d %H:%M:%S UTC"),
    ],
)
def test_dates_go_into_the_same_bins_however_they_are_spelled(column, layout):
    table = column([day.strftime(layout) for day in DAYS])
    assert table.states[0][:2] == ("≤ 2024-01-10", "2024-01-11 to 2024-01-20")
    assert table.codes[:, 0].tolist() == [i // 10 for i in MIXED]


def test_times_are_cut_on_the_hour(column):
    table = column([f"{i % 24}:{7 + i:02}" for i in range(48)])
    assert table.states[0] == ("< 06:00", "06:00 to <12:00", "12:00 to <18:00", "≥ 18:00")


@pytest.mark.parametrize(
    ("spell", "second_bin"),
    [
        ("{}:12".format, "50:00 to <60:00"),
        ("{}:12.25".format, "50:00 to <60:00"),
        (lambda x: f"1:{x - 60:02}:12" if x >= 60 else f"{x}:12", "0:50:00 to <1:00:00"),
    ],
)
def test_durations_go_into_bins(column, spell, second_bin):
    table = column([spell(40 + i) for i in MIXED])
    assert (table.states[0][1], table.codes[:, 0].tolist()) == (second_bin, [i // 10 for i in MIXED])


def test_a_data_frames_durations_of_several_days_keep_their_order():
    table = Table({"wait": pd.to_timedelta([10 * i for i in MIXED], unit="h")})
    assert table.codes[:, 0].tolist() == [i // 10 for i in MIXED]


def test_row_labels_under_an_empty_heading_are_set_aside(column):
    table = column([7 * i for i in MIXED], name="")
    assert (table.names, table.notes[0]) == (["other"], "Set aside “Unnamed 1”: an id.")


def test_a_mark_that_fits_either_way_says_so_and_can_be_turned(column):
    amounts = ["1.200", "3.450"] * 5
    table = column(amounts, choice=ColumnChoice(cuts=(2,)))
    assert "1.500 is 1.5" in table.notes[-1] and table.codes[:2, 0].tolist() == [0, 1]
    table = column(amounts, choice=ColumnChoice(cuts=(2000,), decimal_comma=True))
    assert "1.500 is 1500" in table.notes[-1] and table.codes[:2, 0].tolist() == [0, 1]
    assert not column([*amounts, "0.125"]).notes


def test_dates_that_fit_either_order_say_so_and_can_be_turned(column):
    dates = ["01/02/2024", "03/04/2024"] * 5
    table = column(dates)
    assert table.states[0] == ("2024-01-02", "2024-03-04") and "either order" in table.notes[0]
    assert column(dates, choice=ColumnChoice(day_first=True)).states[0] == ("2024-02-01", "2024-04-03")


@pytest.mark.parametrize("seed", range(20))
def test_bins_keep_the_order_of_the_values_and_none_is_empty(seed):
    rng = np.random.default_rng(seed)
    values = (rng.standard_cauchy(200) * 10.0 ** rng.integers(0, 9)).round(rng.integers(1, 4))
    values[rng.random(200) < seed / 25] = 0
    table = Table({"x": values})
    codes = table.codes[np.argsort(values), 0]
    assert (np.diff(codes) >= 0).all() and set(codes) == set(range(len(table.states[0]))) == {0, 1, 2, 3}


def test_a_code_for_no_answer_is_blank_and_a_word_among_numbers_stays_an_answer(column, cells):
    table = column([-999, -999, "refused", "-", *(2 * i for i in MIXED)])
    assert cells(table)["x"][:4] == [None, None, "refused", None]
    assert "“-999” read as blank" in table.notes[0]


@pytest.mark.parametrize(
    "states",
    [
        LIKERT,
        ("Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Very satisfied", "Don't know"),
        ("1 - Poor", "2", "3", "4", "5 - Great"),
        ("Mon", "Tue", "Wed", "Thu"),
        ("$0 - $24,999", "$25,000 - $99,999", "$100,000+"),
        tuple(map(str, range(11))),
        ("01067", "50667", "80331"),
        ("Under 2,600", "2,600 to 5,200", "5,200 to 10,400", "Above 10,400", "Refused"),
        ("<5", "5", "6", "7", "8+"),
        ("None", "Nuts"),
        ("AA", "Aa", "aa"),
    ],
    ids=str,
)
def test_a_few_answers_stay_as_they_are_in_the_order_that_people_expect(column, states):
    table = column(sorted(states, reverse=True) * 6)
    assert (table.states[0], table.notes) == (states, [])


def test_a_few_written_in_answers_do_not_make_a_question_free_text(column):
    table = column([*LIKERT * 20, *(f"it depends on the day, {i}" for i in range(12))])
    assert set(LIKERT) <= set(table.states[0])


def test_rare_categories_past_the_cap_are_pooled(column, cells):
    values = [f"c{i}" for i in range(25) for _ in range(30 - i)]
    table = column(values)
    expected = Counter({f"c{i}": 30 - i for i in range(19)} | {"(other)": sum(range(6, 12))})
    assert Counter(cells(table)["x"]) == expected
    assert table.notes == ["“x”: the 6 rarest of 25 values pooled (51 cells)."]


@pytest.mark.parametrize("tick", ["x", "Yes", "1", "Bus"])
def test_an_unticked_box_is_an_answer(read, tick):
    table = read("Bus,Car\n" + f"{tick},\n,1\n{tick},1\n" * 5)
    assert table.codes[:3].tolist() == [[0, 1], [1, 0], [0, 0]]


def test_a_matrix_of_zeros_and_ones_keeps_a_column_in_which_no_one_has_come_up(read):
    assert read("0,1,0\n1,0,0\n1,1,0\n").states == [("0", "1")] * 3


@pytest.mark.parametrize(
    ("choice", "states"),
    [
        (ColumnChoice("aside"), ("a", "b")),
        (ColumnChoice("bins", bins=2), ("≤ 2", "≥ 3")),
        (ColumnChoice(cap=3), ("1", "2", "(other)")),
        (ColumnChoice(blanks=("4",)), ("1", "2", "3")),
        (ColumnChoice(blank_is_answer=True), ("1", "2", "3", "4", "(blank)")),
    ],
)
def test_a_choice_overrules_the_default(column, choice, states):
    assert column([1, 2, 3, 4, ""] * 8, choice=choice).states[0] == states


def test_a_choice_for_a_column_that_is_not_there_is_refused(read):
    with pytest.raises(InputError, match="no column “c”, only “a”, “b”"):
        read("a,b\n1,2\n2,1\n", columns={"c": ColumnChoice("aside")})


def test_neither_an_id_nor_a_measurement_becomes_the_hub():
    rng = np.random.default_rng(0)
    chain = np.cumsum(rng.random((400, 4)) < [0.5, 0.15, 0.15, 0.15], axis=1) % 2
    noise = {"id": rng.permutation(400), "height": rng.normal(size=400), "who": [f"p{i}" for i in range(400)]}
    model = learn(pd.DataFrame(chain, columns=list("abcd")).assign(**noise)).leader()
    assert {"".join(sorted(model.names[v] for v in edge)) for edge in model.edges} == {"ab", "bc", "cd"}


def test_a_data_frame_is_read_as_its_csv_file_is(read, cells):
    frame = pd.DataFrame(
        {
            "id": MIXED,
            "day": DAYS,
            "size": np.sqrt(MIXED).round(3),
            "kids": pd.array([0, 1, None, 2] * 10, "Int64"),
            "member": [True, False, None, True] * 10,
            "pet": ["None", "cat", np.nan, "Cat", "cat"] * 8,
        }
    )
    table = Table(frame)
    assert cells(table) == cells(read(frame.to_csv(index=False)))
    assert cells(table)["pet"][:4] == ["None", "cat", None, "cat"] and "id" not in table.names


def test_an_ordered_category_keeps_its_order_and_an_array_may_hold_texts():
    sizes = pd.Categorical(["L", "S", "M", "S"], ["S", "M", "L"], ordered=True)
    assert Table(pd.DataFrame({"size": sizes})).states == [("S", "M", "L")]
    assert Table(np.array([["b", "?"], ["a", "x"], ["b", "y"]])).codes.tolist() == [[1, -1], [0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("codes", "cause"),
    [
        ([[0, 1], [1]], "same length"),
        (np.empty((0, 2), int), "at least one row"),
        ([[0, -2]], "v1 has no state -2"),
        ([[1, -1], [-1, -1], [1, 1]], "only -1 and 1"),
        ([[256]], "257 states in v0 is past the limit of 256"),
        (np.full((1, 79), 255), "states in all is past the limit of 20,000"),
        (np.zeros((1, 5001), int), "columns is past the limit of 5,000"),
    ],
)
def test_an_array_that_is_no_table_of_states_is_refused(codes, cause):
    with pytest.raises(InputError, match=cause):
        Table(codes)


def test_a_test_share_is_seeded_and_shuffling_loses_no_row():
    table = Table(np.arange(200)[:, None])

    def rows(**options):
        return [
            part.codes[:, 0].tolist() for part in arranged(table, TableOptions(test_share=0.2, **options))
        ]

    train, test = rows()
    assert len(test) == 40 and sorted(train + test) == list(range(200)) and train == sorted(train)
    assert rows() == [train, test] != rows(seed=1)
    shuffled, same_test = rows(shuffle=True)
    assert shuffled != train == sorted(shuffled) and same_test == test


class TestASecondFile:
    @pytest.fixture
    def first(self, read):
        rows = (
            f"{i},{2 * i} kg,{'cat' if i % 2 else 'dog'},{day:%d/%m/%Y}\n"
            for i, day in zip(MIXED, DAYS, strict=True)
        )
        return read("id,weight,pet,day\n" + "".join(rows))

    def test_it_gets_the_first_ones_bins_and_states_by_name(self, read, first):
        test = read("Pet;day;new;WEIGHT\nDOG;01/02/2024;1;19,5\ncat;05/01/2024;2;500\n", like=first)
        assert (test.names, test.states) == (first.names, first.states)
        assert test.codes.tolist() == [[0, 1, 3], [3, 0, 0]]

    def test_a_state_that_occurs_only_there_is_blank_with_a_note(self, read, first):
        test = read("weight,pet\n25 kg,newt\n25 kg,cat\n", like=first)
        assert test.codes.tolist() == [[1, MISSING, MISSING], [1, 0, MISSING]]
        assert test.notes == [
            "Left blank 1 column that it lacks: “day”.",
            "“pet”: left 1 cell blank, as the first table has no “newt”.",
        ]

    def test_numbers_in_another_unit_are_not_taken_for_the_same(self, read, first):
        test = read("weight,pet\n5 lb,cat\n6 lb,cat\n7 lb,dog\n", like=first)
        assert (test.codes[:, 0] == MISSING).all() and "“5 lb”" in test.notes[-1]

    def test_without_a_header_its_columns_go_by_position(self, read, first):
        assert read("1,70,cat,2024-01-15\n2,0,dog,2024-01-15\n", like=first).codes.tolist()[0] == [3, 0, 1]
        with pytest.raises(InputError, match="2 columns and the first table 4"):
            read("70,cat\n0,cat\n", like=first)

    def test_one_with_other_columns_is_refused(self, read, first):
        with pytest.raises(InputError, match=r"^a\.csv: It lacks most columns .* “weight”"):
            read("a,b\n1,2\n2,1\n", like=first)
