import numpy as np
import pandas as pd
import pytest

import treemrf
from treemrf import MISSING, Table, analyse
from treemrf.findings import Findings


@pytest.fixture(scope="module")
def diners():
    """Only those who eat steak are asked how. The first three rows have a blank by accident."""
    random = np.random.default_rng(0)
    vegan = random.random(400) < 0.3
    frame = pd.DataFrame({"tofu": np.where(vegan, "often", "never"), "steak": np.where(vegan, "no", "yes")})
    frame["how"] = np.where(vegan, None, random.choice(["rare", "well done"], 400))
    frame.iloc[:3] = [["never", "yes", None], ["often", None, None], ["often", None, "rare"]]
    return frame


@pytest.fixture(scope="module")
def findings(diners):
    return analyse(diners, 1)


def test_a_question_that_did_not_apply_stays_blank_and_an_accident_is_filled(diners, findings):
    filled = findings.annotated()["how (filled)"]
    assert filled.isna().tolist() == (diners["how"].isna() & (diners["tofu"] == "often")).tolist()
    blanks = findings.blanks()
    assert blanks[["row", "column"]].values.tolist() == [[0, "how"], [1, "steak"], [2, "steak"]]


def test_an_answer_that_is_filled_in_agrees_with_its_follow_up():
    rows = [[0, MISSING]] * 300 + [[1, 0], [1, 1]] * 30 + [[MISSING, 1], [MISSING, MISSING]]
    filled = analyse(Table(rows, ["retail", "rota"], ["no", "yes"]), 1).fill()
    assert filled["retail"].tolist()[-2:] == ["yes", "no"] and pd.isna(filled["rota"].iloc[-1])


def test_an_odd_cell_is_not_expected_to_be_an_answer_that_skips_what_the_row_answers():
    rows = [[0, MISSING, 0]] * 300 + [[1, 0, 1], [1, 1, 1]] * 30 + [[1, 0, 0]]
    odd = analyse(Table(rows, ["retail", "rota", "till"], ["no", "yes"]), 1).unusual()
    assert set(odd["column"]) == {"till"}


def test_any_follow_up_that_is_answered_shows_that_the_row_was_asked():
    rows = [[0, MISSING, MISSING]] * 300 + [[1, 0, 0], [1, 1, 1]] * 30
    rows += [[MISSING, MISSING, 1], [MISSING, 1, MISSING]]
    assert analyse(Table(rows, states=2), 1).fill().values[-2:].tolist() == [["1"] * 3] * 2


def test_what_if_and_prediction_give_no_figure_where_the_question_did_not_apply(findings, tmp_path):
    how = findings.what_if({"steak": "no"}).query("column == 'how'")
    assert not how["applies"].any() and how[["estimate", "model"]].isna().all(axis=None)
    assert findings.what_if({"steak": "yes"})["applies"].all()
    new = findings.prediction("how").predicted(pd.DataFrame({"tofu": ["never"] * 2, "steak": ["yes", "no"]}))
    assert new["predicted"].isna().tolist() == new["P(rare)"].isna().tolist() == [False, True]
    treemrf.write_report(findings, tmp_path / "a.html", {"steak": "no"})
    assert "1 column that they were not asked" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]])
def test_the_follow_up_of_a_question_that_did_not_apply_did_not_either(order):
    rows = [[0, MISSING, MISSING]] * 30 + [[1, 0, MISSING]] * 500 + [[1, 1, 0], [1, 1, 1]] * 15
    codes = np.array(rows)[:, order]
    assert (Findings(codes).not_asked() == (codes == MISSING)).all()


@pytest.mark.parametrize("share", [0.05, 0.5, 0.97])
@pytest.mark.parametrize("rows", [30, 3000])
def test_blanks_at_random_all_applied(rows, share):
    random = np.random.default_rng(0)
    codes = random.integers(0, 12, (rows, 30))
    codes[:, 15:] = codes[:, :15]
    codes[:, ::2][random.random((rows, 15)) < share] = MISSING
    assert not Findings(Table(codes, states=12)).not_asked().any()


def test_an_answer_skips_to_the_end_of_a_long_survey():
    codes = np.random.default_rng(0).integers(0, 2, (200, 300))
    codes[codes[:, 0] == 0, 1:] = MISSING
    assert (Findings(codes).not_asked() == (codes == MISSING)).all()


def test_those_who_do_not_celebrate_thanksgiving_are_given_no_main_dish(data_dir):
    path = data_dir / "tables/thanksgiving.csv.gz"
    raw, findings = pd.read_csv(path), Findings(treemrf.read_table(path))
    dish = findings.table.names.index(raw.columns[2])
    assert findings.not_asked()[:, dish].tolist() == (raw["Do you celebrate Thanksgiving?"] == "No").tolist()
