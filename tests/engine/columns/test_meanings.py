"""What cells mean: no answer, the same answer, several answers, or a weight."""

import itertools

import numpy as np
import pandas as pd
import pytest

from treemrf import InputError, Table
from treemrf.columns.choices import ColumnChoice
from treemrf.columns.rules.notes import told_apart


@pytest.fixture
def column(read, as_csv):
    def read_column(values, name="x", **choice):
        rows = [[name, "other"], *([value, "ab"[i % 2]] for i, value in enumerate(values))]
        return read(as_csv(rows), header=True, columns={name: ColumnChoice(**choice)})

    return read_column


@pytest.mark.parametrize(
    "answers",
    [
        *("NA EU AS", "Na K Ca", "NA EMEA APAC", "- + ++", "-1 0 1", "-2 -1 1 2", "5 20 45 999"),
        *(
            "3.1 3.9 3.10",
            "250.0 250.00 401.9",
            "$5 €5 £5",
            "AaBb AABB aabb",
            "mW MW kW",
            "Done done",
            "2 2.0",
        ),
    ],
)
def test_different_text_is_a_different_answer(column, answers):
    table = column(answers.split() * 6)
    assert sorted(table.states[0]) == sorted(answers.split()) and table.codes.min() == 0


@pytest.mark.parametrize(
    ("mark", "answers"),
    [
        ("NA", "M F"),
        ("NA", "YES NO"),
        ("-", "A G"),
        ("-99", "1 2 3 4 5"),
        ("-1", "1 2 3 4 5"),
        ("99", "0 1 2"),
    ],
)
def test_a_mark_for_no_answer_is_said_with_its_count_and_can_be_undone(column, mark, answers):
    values = [mark, *answers.split()] * 7
    table = column(values)
    assert table.states[0] == tuple(sorted(answers.split()))
    assert table.notes == [f"“x”: “{mark}” read as blank (7 cells)."]
    assert mark in column(values, answers=[mark]).states[0]


def test_999_is_no_age_but_is_a_price(column):
    values = [*range(20, 60), 999, 999]
    assert column(values * 2, "age").codes[-1, 0] == -1
    assert column(values * 2, "price").codes[-1, 0] == 3


def test_merged_spellings_are_counted_and_can_be_kept_apart(column):
    values = ["Yes", "Yes", "YES", "no"] * 5
    assert column(values).notes == ["“x”: spellings merged, such as “Yes” and “YES” (5 cells)."]
    assert set(column(values, exact=True).states[0]) == set(values)


def test_a_data_frames_categories_are_taken_as_declared():
    letters = ["NA", "?!", *"zyxwvutsrqponmlkjihgfedcba"]
    table = Table({"x": pd.Categorical(letters[:-1] * 3, letters)})
    assert table.states == [tuple(letters)]


def test_a_dozen_scores_are_numbers_and_more_rows_earn_more_bins(column):
    assert len(column([3, 8, 15, 21, 22, 30, 41, 47, 52, 60, 77, 77]).states[0]) == 4
    assert Table({"x": np.random.default_rng(0).random(10_000)}).state_counts.tolist() == [8]


def test_a_column_that_holds_only_its_options_name_is_a_tick_box(column):
    table = column(["Corn", "", ""] * 5, "Which sides? - Corn")
    assert table.codes[:3, 0].tolist() == [0, 1, 1] and "(10 cells)" in table.notes[0]
    assert column(["Peru", "Peru", ""] * 5, "country").names == ["other"]


@pytest.mark.parametrize(("options", "mark"), [(["bike", "boat", "car", "van"], ", "), (list("1234"), ",")])
def test_several_choices_in_a_cell_become_a_column_each(column, read, options, mark):
    lists = [*itertools.combinations(options, 1), *itertools.combinations(options, 2)] * 3
    table = column([*map(mark.join, lists), ""])
    assert table.names[:4] == [f"x [{option}]" for option in options]
    assert table.codes[:, :4].tolist() == [*([int(o in own) for o in options] for own in lists), [-1] * 4]
    assert read(f'x,other\n"{options[3]}{mark}{options[0]}",a\n', like=table, header=True).codes.tolist() == [
        [1, 0, 0, 1, 0]
    ]
    assert column(map(mark.join, lists), use="categories").names == ["x", "other"]


@pytest.mark.parametrize(
    "answers",
    [
        ["1", "1,5", "2", "2,5", "3", "3,5", "4", "4,5", "5"],
        ["No", "Yes, often", "Yes, rarely", "No, never", "Yes"],
        ["Leeds, UK", "York, UK", "Paris, France", "Lyon, France", "Paris, Texas"],
    ],
)
def test_a_comma_in_an_answer_makes_no_list(column, answers):
    assert column(answers * 5).state_counts.tolist() == [len(answers), 2]


def test_answers_can_be_merged_and_ordered_and_a_column_renamed(column, read):
    table = column(list("abcd") * 5, merge={"a": "early", "b": "early"}, order=["d"])
    assert table.states[0] == ("d", "early", "c") and table.codes[:4, 0].tolist() == [1, 1, 2, 0]
    renamed = read("x,y\n" + "a,1\nb,2\n" * 5, columns={"x": ColumnChoice(name="letter")})
    assert renamed.names == ["letter", "y"]
    for heading in ("x", "letter"):
        assert read(f"y,{heading}\n1,b\n2,a\n", like=renamed).codes.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="Two columns would be named “y”"):
        read("x,y\n" + "a,1\nb,2\n" * 5, columns={"x": ColumnChoice(name="y")})


def test_cut_points_are_the_lowest_values_of_the_later_bins(column):
    table = column([17, 18, 64, 65] * 3, cuts=[65, "18"])
    assert (table.states[0], table.codes[:4, 0].tolist()) == (("17", "18 to 64", "65"), [0, 1, 1, 2])
    assert column(["31/01/2024", "01/02/2024"] * 3, cuts=["2024-02-01"]).codes[:2, 0].tolist() == [0, 1]
    with pytest.raises(InputError, match="holds numbers, so it cannot be cut at “old”"):
        column([17, 18] * 3, cuts=["old"])


def test_notes_tell_long_names_apart():
    questions = [
        f"Which of these {what} are served at your dinner?" for what in ("side dishes", "side salads")
    ]
    asked = [f"{question} Select all. - {dish}" for question in questions for dish in ("Corn", "Cornbread")]
    labels = told_apart(asked)
    assert len(set(labels)) == 4 and all(
        a.endswith(f"{b.split()[-1]}”") for a, b in zip(labels, asked, strict=True)
    )


class TestWeights:
    CELLS = pd.DataFrame(itertools.product("ab", "xy", range(20, 90, 5)), columns=["p", "q", "age"])

    def survey(self, weights, name="weight"):
        return self.CELLS.assign(**{name: np.resize(weights, len(self.CELLS))})

    def test_counts_give_the_expanded_rows_bins_and_all(self, read):
        counts = self.CELLS.assign(Freq=(self.CELLS.age - 20) ** 2 // 50)
        table = read(counts.to_csv())  # with row numbers, as R writes it
        rows = counts.index.repeat(counts.Freq)
        expanded = Table(self.CELLS.loc[rows])
        assert (table.names, table.states, table.weights) == (expanded.names, expanded.states, None)
        assert (table.codes == expanded.codes).all() and table.source_rows.tolist() == rows.tolist()
        assert len(read(counts.to_csv(), like=table)) == len(rows)

    def test_a_count_among_repeated_rows_is_a_question(self):
        assert "count" in Table(self.survey([1, 2, 3], "count").drop(columns="age")).names

    def test_a_surveys_weight_is_scaled_to_the_effective_sample_size(self):
        table = Table(self.survey([0.5, 1.5]))
        assert table.names == ["p", "q", "age"] and table.weights[:2] == pytest.approx([0.4, 1.2])
        assert "56 rows count as 45, the effective sample size" in table.notes[0]

    def test_a_bodys_weight_is_a_question_unless_it_is_named(self, read):
        text = self.survey([61.5, 70, 82.25]).to_csv(index=False)
        assert read(text).weights is None and "weight" in read(text).names
        assert read(text, weights="weight").weights[1] / read(text, weights="weight").weights[
            0
        ] == pytest.approx(70 / 61.5)

    def test_with_no_weights_the_column_is_still_no_question(self, read):
        table = read(self.survey([0.5, 1.5]).to_csv(index=False), weights=False)
        assert (table.weights, table.names) == (None, ["p", "q", "age"])

    def test_a_column_that_cannot_weigh_is_refused_with_its_line(self, read):
        with pytest.raises(InputError, match="“w” cannot weigh the rows: line 3 holds “-2”"):
            read(self.survey([1, -2], "w").to_csv(index=False), weights="w")


def test_a_minus_after_a_number_is_its_sign_but_not_among_grades(column):
    table = column([f"{abs(i)}{'-' * (i < 0)}" for i in range(-30, 10)] * 2)
    assert table.codes.tolist() == column([*range(-30, 10)] * 2).codes.tolist()
    assert "a minus after a number" in table.notes[-1]
    assert set(column(["1", "1-", "2+", "2", "3", "4"] * 9).states[0]) == {"1", "1-", "2+", "2", "3", "4"}
    assert set(column(["1", "1-", "2", "3", "4"] * 9, exact=True).states[0]) == {"1", "1-", "2", "3", "4"}


def test_a_spreadsheets_day_numbers_are_dates_under_a_heading_that_says_so(column):
    days = [45292, 45351.5] * 5
    assert column(days, "StartDate").states[0] == ("2024-01-01", "2024-02-29 12:00")
    for table in (column(days, "StartDate", exact=True), column(days, "salary")):
        assert table.states[0] == ("45292", "45351.5")


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_among_whole_numbers_parts_thousands(read, mark):
    rows = "".join(f"{n:,};0{mark}5{n % 3}\n".replace(",", mark) for n in [*range(900, 1100, 10)] * 2)
    assert read("a;b\n" + rows).states[0] == ("≤ 949", "950 to 999", "1000 to 1049", "≥ 1050")


def test_fractions_are_no_ids(column):
    assert column([i / 97 for i in range(40)], "Democrat (Party ID)").plans[0].use == "bins"
