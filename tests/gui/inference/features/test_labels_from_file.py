import openpyxl
import pytest
from PySide6.QtCore import Qt

from treemrf import TreeMRF, agreement_model
from treemrf_gui.inference.features.labels_from_file import load_labels
from treemrf_gui.inference.features.labels_from_file.dialog import TraitDialog

TABLE = "name,coat,diet\nx y,red,fish\nb,red,fish\nc,red,<b>nuts</b>\n"
TABLE += "d,grey,<b>nuts</b>\ne,grey,<b>nuts</b>\nz,red,fish\n"


@pytest.fixture
def animals(driver, tmp_path):
    driver.open(agreement_model(5, [[v, v + 1] for v in range(4)], names=["x_y", *"bcde"]))
    (tmp_path / "traits.csv").write_text(TABLE)
    return driver


def shown_labels(driver):
    return [driver.state.label_text(vertex) for vertex in range(driver.state.model.n)]


def dialog_of(driver):
    driver.jobs.wait()
    (dialog,) = (each for each in driver.tab.findChildren(TraitDialog) if each.isVisible())
    return dialog


def test_the_banner_neither_repeats_the_dialog_nor_outlasts_an_undo(animals, choose_file, tmp_path):
    (tmp_path / "gap.csv").write_text("name,coat\nb,red\nc,grey\nd,\ne,red\n")
    animals.tab.commands["labels.table"].trigger()
    choose_file(tmp_path / "gap.csv")
    dialog = dialog_of(animals)
    assert "Skipped 1 row" in dialog.summary.text()
    animals.press(dialog.apply)
    animals.jobs.wait()
    assert "Labelled 3" in animals.tab.banner.text and "Skipped" not in animals.tab.banner.text
    animals.tab.undo_stack.undo()
    animals.jobs.wait()
    assert "Labelled" not in animals.tab.banner.text and not animals.tab.banner.buttons


def test_a_picked_trait_becomes_states_and_labels_in_one_undo_step(animals, choose_file, tmp_path):
    animals.tab.commands["labels.table"].trigger()
    choose_file(tmp_path / "traits.csv")
    dialog = dialog_of(animals)
    assert (dialog.names.currentText(), dialog.trait.currentText()) == (
        "name   (x y, b, c, …)",
        "coat   (red, grey)",
    )
    animals.qtbot.keyClicks(dialog.trait, "di")
    animals.jobs.wait()
    first = dialog.values.topLevelItem(0)
    assert (first.text(0), first.text(1), dialog.unmatched.toPlainText()) == ("<b>nuts</b>", "3", "z")
    animals.press(dialog.apply)
    animals.jobs.wait()
    assert shown_labels(animals) == ["fish"] * 2 + ["<b>nuts</b>"] * 3
    assert animals.state.model.agreement == pytest.approx(3 / 4, abs=1e-4)
    assert "“z”" in animals.tab.banner.text

    animals.tab.banner.offers["Another trait…"]()
    dialog = dialog_of(animals)
    assert dialog.trait.currentText().startswith("diet") and "replaces the 5 labels" in dialog.summary.text()
    animals.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    animals.tab.undo_stack.undo()
    animals.jobs.wait()
    assert (shown_labels(animals), animals.state.model.states[0]) == ([""] * 5, ("-1", "+1"))


def test_the_sheet_that_names_the_vertices_is_picked_and_can_be_changed(animals, tmp_path):
    book = openpyxl.Workbook()
    for title, rows in (("Notes", "who,what\nann,dug\nbob,drew"), ("Traits", TABLE)):
        sheet = book.create_sheet(title)
        for row in rows.splitlines():
            sheet.append(row.split(","))
    book.save(tmp_path / "a.xlsx")
    load_labels(animals.tab, tmp_path / "a.xlsx")
    dialog = dialog_of(animals)
    assert dialog.sheets.currentText() == "Traits" and dialog.apply.isEnabled()
    animals.choose(dialog.sheets, "Notes")
    assert "no name" in dialog.summary.text() and not dialog.apply.isEnabled()
    animals.qtbot.keyClick(dialog, Qt.Key.Key_Escape)


@pytest.mark.parametrize(("content", "cause"), [("name,coat\nq,red\nr,grey\n", "no name"), ("", "empty")])
def test_a_table_that_gives_no_labels_says_why_and_cannot_be_applied(animals, tmp_path, content, cause):
    (tmp_path / "other.csv").write_text(content)
    load_labels(animals.tab, tmp_path / "other.csv")
    dialog = dialog_of(animals)
    assert cause in dialog.summary.text() and not dialog.apply.isEnabled()
    animals.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert animals.tab.undo_stack.count() == 0


def test_evidence_becomes_labels_to_which_the_agreement_can_be_fitted(animals, choose_file, tmp_path):
    fit = animals.tab.commands["labels.fit"]
    assert not fit.isEnabled()
    (tmp_path / "a.evid").write_text("4 0 1 1 1 2 1 3 0")
    animals.tab.commands["labels.evidence"].trigger()
    choose_file(tmp_path / "a.evid")
    animals.jobs.wait()
    assert shown_labels(animals) == ["+1", "+1", "+1", "−1", ""]
    fit.trigger()
    animals.jobs.wait()
    assert "0.67" in animals.tab.banner.text


def test_impossible_evidence_changes_nothing(driver, tmp_path):
    driver.open(TreeMRF([[0, 1]], [[1, 1], [1, 1]], [[[1, 0], [0, 1]]]))
    driver.click(0)
    (tmp_path / "a.evid").write_text("2 0 0 1 1")
    load_labels(driver.tab, tmp_path / "a.evid")
    driver.jobs.wait()
    assert "cannot all be true" in driver.tab.banner.text and shown_labels(driver) == ["+1", ""]


def test_each_choice_about_the_cells_and_the_rates_can_be_changed(animals, tmp_path):
    (tmp_path / "a.csv").write_text("name,coat\nx y,red\nb,red|grey\nc,grey\nd,9\ne,red\n")
    load_labels(animals.tab, tmp_path / "a.csv")
    dialog = dialog_of(animals)

    def listed():
        animals.jobs.wait()
        return {dialog.values.topLevelItem(row).text(0) for row in range(dialog.values.topLevelItemCount())}

    assert listed() == {"9", "grey", "red", "grey or red"}
    animals.qtbot.keyClicks(dialog.unknown, "9")
    animals.choose(dialog.ambiguous, "A state of its own")
    assert listed() == {"grey", "red", "red|grey"}
    animals.choose(dialog.kind, "Probabilities, in a column for each state")
    assert listed() == set() and "a column for each state" in dialog.summary.text()
    animals.choose(dialog.kind, "Automatic")
    animals.choose(dialog.rates, "Fit ARD: a rate for each pair, each way")
    animals.press(dialog.apply)
    animals.jobs.wait()
    assert animals.state.model.rates.kind == "ARD" and "cannot support" in animals.tab.banner.text
    animals.click(3)
    assert shown_labels(animals) == ["red", "red|grey", "grey", "", "red"]


def test_clicks_spare_the_labels_of_a_table_and_label_the_next_model(animals, tmp_path):
    load_labels(animals.tab, tmp_path / "traits.csv")
    animals.press(dialog_of(animals).apply)
    animals.jobs.wait()
    before = shown_labels(animals)
    animals.click(1)
    assert shown_labels(animals) == before
    animals.open(agreement_model(2, [[0, 1]]))
    animals.click(1)
    assert animals.state.labelled.tolist() == [1]
