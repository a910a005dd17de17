import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import treemrf
from treemrf import MISSING, Table, analyse


def survey(rows=1500):
    """Keen people say yes to most things. Few of the others are asked the last question."""
    random = np.random.default_rng(0)
    keen = random.random(rows) < 0.3
    codes = (random.random((rows, 9)) < np.where(keen, 0.9, 0.1)[:, None]).astype(int)
    codes[~keen & (random.random(rows) < 0.9), 8] = MISSING
    return Table(codes, [*"abcdefgh", "last"], ["no", "yes"]), keen


@pytest.fixture(scope="module")
def findings():
    return analyse(survey()[0])


@pytest.mark.parametrize("groups", [1, "auto"])
def test_with_nothing_fixed_a_skipped_question_has_the_share_of_those_who_answered(groups):
    table = survey()[0]
    last, findings = table.codes[:, 8], analyse(table, groups)
    assert findings.predict(np.full((1, 9), MISSING), "last")[0, 1] == pytest.approx(
        last[last >= 0].mean(), abs=0.005
    )
    assert not findings.what_if({})["disagree"].any()


def test_the_model_speaks_for_all_and_says_so(findings):
    model, codes = findings.model, findings.table.codes[:20]
    assert list(model.names) == [*findings.table.names, "Group"]
    assert model.log_prob(np.c_[codes, np.full(20, MISSING)]) == pytest.approx(findings.log_prob(codes))
    assert np.exp(model.log_prob([[MISSING] * 8 + [1, MISSING]])) == pytest.approx(0.34, abs=0.04)
    assert findings.much_skipped == ["last"] and "as if all had been asked" in model.notes[0]
    assert findings.marked_model.names[8] == "last (if all were asked)"


def test_what_if_gives_the_matching_rows_share_and_wilsons_interval(findings):
    codes = findings.table.codes
    matching = codes[(codes[:, 0] == 1) & (codes[:, 1] == 0), 8]
    yes, answered = int((matching == 1).sum()), int((matching >= 0).sum())
    moves = findings.what_if({"a": "yes", "b": "no"})
    row = moves.set_index(["column", "answer"]).loc["last", "yes"]
    assert (row["rows"], findings.matching({"a": "yes", "b": "no"})) == (answered, len(matching))
    expected = [yes / answered, *binomtest(yes, answered).proportion_ci(method="wilson")]
    assert row[["observed", "low", "high"]].tolist() == pytest.approx(expected)
    assert {"a", "b"}.isdisjoint(moves["column"])


def test_an_effect_that_the_model_misses_is_in_the_estimate_and_comes_first():
    coins = np.random.default_rng(0).integers(0, 2, (800, 4))
    coins[:, 3] = coins[:, 0] ^ coins[:, 1]
    first = analyse(coins, 1).what_if({0: 1, 1: 1}).iloc[0]
    assert (first["column"], first["observed"], first["disagree"]) == ("v3", 1, True)
    assert first["estimate"] > 0.98 and first["model"] < 0.6


def test_a_few_rows_that_differ_by_chance_hardly_move_the_estimate():
    moves = analyse(np.random.default_rng(0).integers(0, 2, (400, 30)), 1).what_if(dict.fromkeys(range(5), 0))
    assert moves.groupby("column")["estimate"].sum().tolist() == pytest.approx([1] * 25)
    assert (moves["estimate"] - 0.5).abs().mean() < (moves["observed"] - 0.5).abs().mean() / 2


def test_a_link_too_weak_for_a_table_in_each_group_still_moves_what_if():
    random = np.random.default_rng(0)
    region = random.integers(0, 9, 1500)
    squash = random.random(1500) < np.where(region == 0, 0.5, 0.15)
    moves = analyse(np.c_[survey()[0].codes, region, squash], 8).what_if({9: 0})
    assert moves.set_index(["column", "answer"])["model"]["v10", "1"] == pytest.approx(
        squash[region == 0].mean(), abs=0.06
    )


def test_groups_are_the_kinds_of_row_and_their_traits_are_counted_in_them(findings):
    table, keen = survey()
    group = findings.groups(table).argmax(axis=1)
    assert (group == keen).mean() > 0.99 and findings.group_sizes["rows"].tolist() == np.bincount(
        group
    ).tolist()
    trait = findings.group_traits.query("group == 2").iloc[0]
    assert trait["answer"] == "yes"
    assert trait["share"] == pytest.approx(table.codes[group == 1, table.names.index(trait["column"])].mean())


def test_a_planted_slip_is_the_most_unusual_cell_and_blanks_are_filled_from_the_rest():
    codes = np.repeat(np.arange(300)[:, None] % 2, 4, axis=1)
    codes[41, 2], codes[7, 1] = 0, MISSING
    findings = analyse(Table(codes, "abcd", ["no", "yes"]))
    slip, blank = findings.unusual(1).iloc[0], findings.blanks().iloc[0]
    assert slip[["record", "column", "answer", "expected"]].tolist() == [42, "c", "no", "yes"]
    assert blank[["row", "column", "answer"]].tolist() == [7, "b", "yes"] and blank["probability"] > 0.98
    assert findings.fill().iloc[7].tolist() == ["yes"] * 4


def test_an_answer_that_is_rare_whatever_the_row_says_is_not_odd():
    codes = np.repeat(np.arange(600)[:, None] % 2, 4, axis=1)
    codes[:, 3] = np.arange(600) < 2
    codes[41:49, 2] ^= 1
    odd = analyse(Table(codes, ["a", "b", "c", "rare"], ["no", "yes"]), 1).unusual(3)
    assert odd["column"].tolist() == ["c"] * 3 and set(odd["row"]) < set(range(41, 49))


def test_the_annotated_table_keeps_every_record_and_column_of_the_file(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text("sky,group,Freq\nrain,wet,30\nrain,dry,0\nsun,dry,40\nsun,,3\nsun,wet,1\n")
    annotated = analyse(treemrf.read_table(path, weights="Freq").shuffled()).annotated()
    assert annotated["Freq"].tolist() == ["30", "0", "40", "3", "1"]
    assert annotated["group"].tolist() == ["wet", "dry", "dry", "", "wet"]
    assert annotated["group (filled)"][3] == "dry"
    assert annotated["surprise"].isna().tolist() == [False, True, False, False, False]
    assert annotated["surprise"].idxmax() == 4


@pytest.mark.parametrize(
    "codes", [[[0]], [[0, 1]] * 30, [[0, MISSING], [1, MISSING]] * 20, [[MISSING] * 2] * 30]
)
def test_tables_that_hold_next_to_nothing_have_no_links_and_a_report(codes, tmp_path):
    findings = analyse(Table(codes, states=2))
    treemrf.write_report(findings, tmp_path / "a.html", {0: 1})
    assert (
        findings.links.empty and len(findings.annotated()) == len(codes) and findings.model.n == len(codes[0])
    )


def test_a_number_is_cut_where_the_target_changes_and_noise_is_left_out():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": random.uniform(0, 100, 600).round(2), "noise": random.normal(size=600)})
    frame["ill"] = np.where(frame["dose"] > 37, "yes", "no")
    findings = analyse(frame, 1, "ill")
    found = findings.prediction("ill")
    assert found.accuracy > 0.99 and found.baseline_accuracy == pytest.approx((frame["dose"] > 37).mean())
    assert np.trace(found.confusion) == round(600 * found.accuracy)
    assert found.columns["column"].tolist() == ["dose"] and found.columns["adds"][0] > 0.5
    new = pd.DataFrame({"dose": [36.0, 38.0], "noise": [0.5, 0.5]})
    assert found.predicted(new)["predicted"].tolist() == ["no", "yes"]
    blank = findings.predict(np.full((1, 3), MISSING), "ill")
    assert blank[0, 1] == pytest.approx(found.baseline_accuracy, abs=0.002)


def test_noise_is_predicted_no_better_and_hardly_worse_than_the_baseline():
    random = np.random.default_rng(0)
    frame = (
        pd.DataFrame(random.normal(size=(300, 40)))
        .add_prefix("x")
        .assign(coin=random.choice(["h", "t"], 300))
    )
    found = treemrf.findings.Findings(frame).prediction("coin")
    assert found.accuracy < 0.58 and found.log_loss == pytest.approx(np.log(2), abs=0.02)


def test_coins_beside_a_telling_column_neither_matter_nor_move(tmp_path):
    random = np.random.default_rng(0)
    coins = random.integers(0, 2, (600, 6))
    coins[:, 5] = coins[:, 0] ^ (random.random(600) < 0.2)
    findings = analyse(coins, 1)
    assert findings.prediction(5).columns["column"].tolist() == ["v0"]
    treemrf.write_report(findings, tmp_path / "a.html", {0: 1})
    assert re.findall(r"(v\d) \(\d+ matching", (tmp_path / "a.html").read_text()) == ["v5"]


def test_no_column_matters_where_the_prediction_does_not_help():
    counts = {(0, 0): 270, (0, 1): 230, (1, 0): 225, (1, 1): 275}
    found = treemrf.findings.Findings(np.repeat(list(counts), list(counts.values()), axis=0)).prediction(1)
    assert not found.helps and found.columns.empty


def test_two_columns_that_tell_only_together_are_used():
    coins = np.random.default_rng(0).integers(0, 2, (400, 6))
    coins[:, 5] = coins[:, 0] ^ coins[:, 1]
    found = treemrf.findings.Findings(coins).prediction(5)
    assert found.accuracy == 1 and set(found.columns["column"]) == {"v0", "v1"}
