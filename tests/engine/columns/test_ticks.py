"""Questions that take several ticks: a row with none either means "none" or skipped the question."""

import numpy as np
import pandas as pd
import pytest

from treemrf import Table, read_table
from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.formats.reading import open_table

OPTIONS = ["Corn", "Rice", "Yams"]
BOXES = [f"Sides - {option}" for option in OPTIONS]


def survey(seed=0, rows=600, skipped=150, before="", options=OPTIONS, in_one_cell=False):
    """Return independent ticks, of which the first rows were never asked, and the states that they mean."""
    rng = np.random.default_rng(seed)
    ticks = rng.random((rows, len(options))) < 0.4
    ticks[:skipped] = False
    frame = pd.DataFrame({"before": [before] * skipped + [*rng.choice(["Yes", "Maybe"], rows - skipped)]})
    if in_one_cell:
        frame["Sides"] = [";".join(np.array(options)[row]) for row in ticks]
    else:
        for option, own in zip(options, ticks.T, strict=True):
            frame[f"Sides - {option}"] = np.where(own, option, "")
    states = (ticks if in_one_cell else ~ticks).astype(int)
    states[:skipped] = -1
    return frame, states


@pytest.mark.parametrize("in_one_cell", [False, True])
@pytest.mark.parametrize("before", ["", "NA", "No"])
def test_those_who_were_not_asked_are_blank_and_the_others_may_choose_nothing(before, in_one_cell, tmp_path):
    frame, states = survey(before=before, in_one_cell=in_one_cell)
    table = Table(frame)
    assert table.codes[:, 1:].tolist() == states.tolist()
    assert any("150 rows with nothing chosen, and" in note for note in table.notes)
    frame[100:200].to_csv(tmp_path / "more.csv")
    assert read_table(tmp_path / "more.csv", like=table).codes[:, 1:].tolist() == states[100:200].tolist()


@pytest.mark.parametrize("in_one_cell", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_independent_ticks_stay_as_they_are_among_other_blanks(seed, in_one_cell):
    frame, states = survey(seed, skipped=0, in_one_cell=in_one_cell)
    frame.loc[np.random.default_rng(seed + 9).random(600) < 0.2, "before"] = ""
    frame["put to those who ticked"] = np.where((states == in_one_cell).any(axis=1), frame.index % 2, None)
    assert Table(frame).codes[:, 1:4].tolist() == states.tolist()


def test_a_group_that_seldom_ticks_was_asked():
    frame, _ = survey()
    frame.loc[:9, BOXES[0]] = "Corn"
    assert Table(frame).codes[:, 1:].min() == 0


def test_one_question_left_out_by_accident_does_not_hide_those_who_left():
    frame, states = survey()
    frame.insert(0, "earlier", frame["before"])
    frame.loc[200:220, "before"] = ""
    assert Table(frame).codes[:, 2:].tolist() == states.tolist()


def test_where_none_is_on_offer_no_tick_is_no_answer():
    frame, states = survey(skipped=0, options=["Corn", "None of these"])
    states[states.all(axis=1)] = -1
    assert Table(frame).codes[:, 1:].tolist() == states.tolist()


def test_more_empty_lists_than_chance_would_give_are_blank():
    frame, _ = survey(skipped=300, before="Yes", in_one_cell=True)
    assert (Table(frame).codes[:, 1] == -1).tolist() == (frame["Sides"] == "").tolist()


@pytest.mark.parametrize("means_none", [True, False])
def test_a_choice_for_one_box_holds_for_its_block_even_once_saved(tmp_path, means_none):
    frame, states = survey()
    frame.to_csv(path := tmp_path / "sides.csv")
    file = open_table(path)
    saved = TableOptions(decided=file.table(TableOptions()).plans)
    table = file.table(saved.choose(BOXES[1], ColumnChoice(blank_is_answer=means_none)))
    states[(states != 0).all(axis=1)] = 1 if means_none else -1
    assert table.codes[:, 1:].tolist() == states.tolist()


def test_counts_are_evidence_as_the_rows_they_stand_for():
    frame, _ = survey()
    counted = Table(frame.value_counts().rename("Freq").reset_index())
    assert sorted(counted.codes.tolist()) == sorted(Table(frame).codes.tolist())


def test_a_film_is_seen_by_a_share_of_those_who_answered(data_dir):
    table = read_table(data_dir / "tables" / "StarWars_cp1252.csv.gz")
    assert np.bincount(table.codes[:, 2] + 1).tolist() == [350, 673, 163]


def test_boxes_side_by_side_may_be_left_empty_as_r_writes_it(read):
    assert read("Bus,Car\n" + "1,NA\nNA,1\n1,1\n" * 5).codes[:3].tolist() == [[0, 1], [1, 0], [0, 0]]


def test_other_rows_may_say_that_a_box_is_not_ticked(read):
    more = read(",".join(["before", *BOXES]) + "\n,(not ticked),,\n", like=Table(survey()[0]), header=True)
    assert more.codes.tolist() == [[-1, 1, 1, 1]]
