import re

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from sklearn.metrics import mutual_info_score

CHAIN = {("cloud", "rain"), ("rain", "wet")}


def test_a_click_on_a_link_gives_its_figures_and_cross_table_from_all_rows(analyst, rows):
    assert analyst.drawn() == CHAIN and analyst.tab.summary.text().startswith(
        "400 rows · 4 columns · 2 links"
    )
    analyst.click_link("cloud", "rain")
    both = rows[["cloud", "rain"]].dropna()
    assert f"{mutual_info_score(both.cloud, both.rain):.3f} nats, in the 399 rows" in analyst.words()
    for answer, own in both.groupby("cloud").rain:
        shares = own.value_counts(normalize=True)
        assert f"{answer} {shares['fine']:.0%} {shares['pouring']:.0%} {len(own)}" in analyst.words()
    page = analyst.tab.links
    analyst.click(page.list.viewport(), page.list.visualItemRect(page.list.topLevelItem(0)).center())
    assert analyst.words().startswith("rain and wet") and "<b>soaked</b>" in analyst.words()


def test_links_are_forbidden_and_required_undoably_and_a_loop_is_refused(analyst):
    page = analyst.tab.links
    analyst.click_link("cloud", "rain")
    analyst.click(page.buttons["forbidden"])
    assert analyst.drawn() == {("cloud", "wet"), ("rain", "wet")} and "forbidden" in analyst.words()
    analyst.click(page.buttons["required"])
    for down, across in (("rain", "wet"), ("cloud", "wet")):
        analyst.choose(page.boxes[1], across)
        analyst.choose(page.boxes[0], down)
        analyst.click(page.buttons["required"])
    assert "loop" in analyst.message and not page.buttons["required"].isChecked()
    assert analyst.drawn() == {*analyst.choices.required} == CHAIN
    analyst.choose(page.boxes[1], "coin")
    analyst.click(page.buttons["required"])
    assert analyst.drawn() == CHAIN | {("cloud", "coin")}
    for _ in range(4):
        analyst.control(Qt.Key_Z)
    assert analyst.drawn() == CHAIN and not analyst.window.isWindowModified()


def test_a_doubtful_link_leads_to_its_rival(newcomer, rows, file):
    newcomer.control(Qt.Key_3)
    newcomer.drop(file("twins.csv", rows[2:].assign(twin=rows.rain.str[:1]).to_csv(index=False)))
    ((one, other),) = (pair for pair in newcomer.drawn() if "cloud" in pair)
    newcomer.click_link(one, other)
    (rival,) = {"rain", "twin"} - {other}
    assert "doubtful" in newcomer.words()
    newcomer.click_text(f"cloud — {rival}")
    assert newcomer.words().startswith(f"cloud and {rival} They are not linked directly.")


def test_what_if_puts_the_matching_rows_beside_the_model(analyst, rows):
    page = analyst.turn_to(analyst.tab.what_if)
    analyst.choose(page.column_box, "cloud")
    analyst.choose(page.answer_box, "grey")
    grey = rows[rows.cloud == "grey"]
    assert f"{len(grey)} rows match." in analyst.words()
    assert re.findall(r"(\w+) · \d+ rows", analyst.words()) == ["rain", "wet", "coin"]
    figures = re.search(r"pouring\D+(\d+)% (\d+)% (\d+)–(\d+)% (\d+)%", analyst.words()).groups()
    model, observed, low, high, everyone = map(int, figures)
    assert [observed, everyone] == [
        round(100 * (each.rain.dropna() == "pouring").mean()) for each in (grey, rows)
    ]
    assert low < model < high
    analyst.click_text("dusty")
    assert f"{(grey.wet == 'dusty').sum()} rows match." in analyst.words()
    analyst.click_text("remove")
    analyst.choose(page.watched_box, "coin")
    assert re.findall(r"(\w+) · \d+ rows", analyst.words()) == ["coin", "rain", "cloud"]
    analyst.click(page.clear_button)
    assert "Nothing is fixed" in analyst.words()


def test_a_prediction_is_scored_and_made_for_another_file(analyst, rows, file, tmp_path):
    page = analyst.turn_to(analyst.tab.predict)
    assert not page.other_rows.isEnabled()
    analyst.choose(page.box, "coin")
    assert "do not help" in analyst.words()
    analyst.choose(page.box, "wet")
    accuracy, baseline = map(float, re.findall(r"(\d+\.\d)%", analyst.words()))
    assert abs(accuracy - 100 * ((rows.rain == "fine") == (rows.wet == "dusty")).mean()) < 1
    assert abs(baseline - 100 * rows.wet.value_counts(normalize=True).max()) < 0.1
    analyst.click(page.other_rows)
    analyst.choose_file(file("new.csv", "coin,rain,cloud\nheads,fine,clear\ntails,pouring,grey\n"))
    predicted = pd.read_csv(analyst.choose_file(tmp_path / "out.csv"))
    assert predicted.predicted.tolist() == ["dusty", "<b>soaked</b>"]


def test_the_number_of_groups_can_be_set(analyst):
    page = analyst.turn_to(analyst.tab.groups)
    assert "one group" in analyst.words()
    page.box.selectAll()
    analyst.qtbot.keyClicks(page.box, "2\r")
    analyst.settle()
    sizes = re.findall(r"Group \d · (\d+) rows", analyst.words())
    assert len(sizes) == 2 and sum(map(int, sizes)) == 400 and "2 groups" in analyst.tab.summary.text()


def test_unusual_rows_and_blanks_are_shown_and_exported_with_the_table(analyst, rows, tmp_path):
    page = analyst.turn_to(analyst.tab.rows)
    assert re.search(r"Row 1 · [^·]* rain = pouring · likeliest: fine \d%", analyst.words())
    assert re.search(r"1 blank cell .* Row 2 rain = pouring 9\d%", analyst.words())
    analyst.click(page.export_button)
    saved = pd.read_csv(analyst.choose_file(tmp_path / "out.csv"))
    assert saved[rows.columns].fillna("").equals(rows.fillna("")) and saved["rain (filled)"][1] == "pouring"


def test_a_question_that_did_not_apply_gets_no_figure_and_no_filling(newcomer, rows, file):
    rows["umbrella"] = rows["coin"].where(rows["cloud"] == "grey")
    newcomer.control(Qt.Key_3)
    newcomer.drop(file("skips.csv", rows.fillna({"rain": "pouring"}).to_csv(index=False)))
    newcomer.turn_to(newcomer.tab.what_if)
    newcomer.click_text("clear")
    assert "were not asked “umbrella”" in newcomer.words() and "umbrella ·" not in newcomer.words()
    newcomer.turn_to(newcomer.tab.rows)
    assert f"{(rows['cloud'] == 'clear').sum()} stay blank" in newcomer.words()
    assert "likeliest answer" not in newcomer.words()


def test_noise_has_no_links_and_says_so(newcomer, file):
    coins = pd.DataFrame(np.random.default_rng(0).choice(["heads", "tails"], (300, 12))).add_prefix("coin ")
    newcomer.control(Qt.Key_3)
    newcomer.drop(file("coins.csv", coins.to_csv(index=False)))
    assert not newcomer.drawn() and len(newcomer.picture.arrangement.boxes) == 12
    assert newcomer.words().startswith("No two columns go together")
    newcomer.turn_to(newcomer.tab.what_if)
    newcomer.click_text("heads")
    assert "No other column clearly moves." in newcomer.words()


def test_long_names_are_wrapped_in_the_list_and_a_grid_asks_its_question_once(newcomer, rows, file, tmp_path):
    question, long = (
        "Which did you notice today?",
        "How wet was the ground by the door when you first went out?",
    )
    names = {"cloud": f"{question} [cloud]", "rain": f"{question} [rain]", "wet": long}
    newcomer.control(Qt.Key_3)
    newcomer.drop(file("grid.csv", rows.rename(columns=names).to_csv(index=False)))
    listed = newcomer.tab.links.list
    first, second = map(listed.topLevelItem, (0, 1))
    assert [first.text(0), first.text(1), second.text(0)] == ["rain", long, "cloud"]
    lines = listed.fontMetrics().horizontalAdvance(long) // listed.columnWidth(1) + 1
    assert lines > 1 and listed.visualItemRect(first).height() >= lines * listed.fontMetrics().height()
    page = newcomer.turn_to(newcomer.tab.groups)
    page.box.selectAll()
    newcomer.qtbot.keyClicks(page.box, "2\r")
    newcomer.settle()
    assert [newcomer.words().count(each) for each in (question, "cloud = ", "rain = ")] == [2, 2, 2]
    newcomer.turn_to(newcomer.tab.rows)
    assert f"{question} rain = pouring" in newcomer.words() and "[rain]" not in newcomer.words()
    newcomer.click(newcomer.tab.buttons["export.report"])
    groups = newcomer.choose_file(tmp_path / "out.html").read_text("utf-8").split("<h2>")[-3]
    assert [groups.count(each) for each in (question, ">cloud<", ">rain<")] == [2, 2, 2]
