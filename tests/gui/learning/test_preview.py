import io

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox

from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.formats.tables.file import TableFile
from treemrf_gui.learning.preview.dialog import PreviewDialog
from treemrf_gui.look.short_names import short_names

SURVEY = "A title\nid,age,<b>pet</b>,score,day\n" + "".join(
    f"{i + 1},{7 * i % 40 * 2},{('cat,1', 'dog,2', 'eel,9', ',1')[i % 4]},0{1 + i % 2}/03/2024\n"
    for i in range(40)
)


class Previewer:
    """Works the dialog as a user does, and waits for it after each gesture."""

    def __init__(self, qtbot, content, options):
        self.qtbot, self.dialog = qtbot, PreviewDialog(TableFile("a.csv", content), options)
        self.choices = self.dialog.choices
        qtbot.addWidget(self.dialog)
        with qtbot.waitActive(self.dialog):
            self.dialog.show()
            self.dialog.activateWindow()
        self.dialog.jobs.wait()

    def click(self, widget, point=None, modifier=Qt.NoModifier):
        self.qtbot.mouseClick(widget, Qt.LeftButton, modifier, point or QPoint(8, widget.height() // 2))
        self.dialog.jobs.wait()

    def click_row(self, row, x=80, modifier=Qt.NoModifier):
        cell = self.dialog.columns.visualRect(self.dialog.model.index(row, 0))
        self.click(self.dialog.columns.viewport(), QPoint(x, cell.center().y()), modifier)

    def tick(self, row):
        self.click_row(row, x=10)

    def type(self, field, text, key=Qt.Key_Return):
        field.setFocus()
        self.qtbot.keyClick(field, Qt.Key_A, Qt.ControlModifier)
        self.qtbot.keyClicks(field, text)
        self.press(field, key)

    def press(self, widget, key):
        self.qtbot.keyClick(widget, key)
        self.dialog.jobs.wait()

    def button(self, name):
        return self.dialog.buttons.button(getattr(QDialogButtonBox, name))

    def listed(self):
        model, view = self.dialog.model, self.dialog.columns
        rows = (row for row in range(model.rowCount()) if not view.isRowHidden(row))
        return {model.index(row, 0).data(): model.index(row, 1).data() for row in rows}

    def states(self):
        items = map(self.choices.states.topLevelItem, range(self.choices.states.topLevelItemCount()))
        return {item.text(0): int(item.text(1)) for item in items}

    def accepted(self):
        self.click(self.button("Ok"))
        assert self.dialog.result() == QDialog.Accepted
        return self.dialog.options


@pytest.fixture
def preview(qtbot):
    return lambda content=None, **options: Previewer(
        qtbot, content or SURVEY.encode(), TableOptions(**options)
    )


def test_the_preview_shows_what_became_of_each_column(preview):
    user = preview()
    assert list(user.listed().items())[:3] == [
        ("id", "Set aside: row numbers"),
        ("age", "Numbers in 4 bins"),
        ("<b>pet</b>", "3 categories"),
    ]
    assert user.dialog.summary.text() == "40 rows · 4 of 5 columns used"
    assert "“A title”" in user.dialog.banner.text
    user.click_row(2)
    assert user.states() == {"cat": 10, "dog": 10, "eel": 10, "Unobserved": 10}
    assert user.accepted() == TableOptions()


def test_the_preview_opens_on_a_used_column_and_lists_each_value_once(preview):
    user = preview()
    view = user.dialog.columns
    assert view.currentIndex().row() == 1 and user.states()
    assert user.dialog.model.index(2, 2).data() == "cat · dog · eel"
    assert view.columnWidth(2) > view.columnWidth(0)


def test_one_click_says_what_no_tick_means_for_a_whole_block(preview):
    user = preview(("id,eats,Corn,Rice\n" + "1,yes,x,\n1,yes,x,x\n1,yes,,\n1,no,,\n1,yes,,x\n" * 20).encode())
    user.click_row(2)
    assert user.choices.blank_is_answer.checkState() == Qt.PartiallyChecked
    assert user.states() == {"x": 40, "(not ticked)": 40, "Unobserved": 20}
    user.click(user.choices.blank_is_answer)
    user.click_row(3)
    assert user.states() == {"x": 40, "(not ticked)": 60}
    user.click(user.choices.blank_is_answer)
    user.click_row(2)
    assert user.states() == {"x": 40, "(not ticked)": 20, "Unobserved": 40}


def test_a_doubtful_mark_can_be_made_the_mark_of_thousands(qtbot):
    content = "fee,kind\n" + "".join(f"{i + 1}.250,{'ab'[i % 2]}\n" for i in range(20))
    user = Previewer(qtbot, content.encode(), TableOptions(columns={"fee": ColumnChoice(cuts=(5000,))}))
    user.click_row(0)
    assert max(user.states().values()) == 20
    user.click(user.choices.decimal_comma)
    assert list(user.states().values()) == [4, 16]


def test_every_choice_shows_its_effect_and_ends_in_the_options(preview):
    user = preview()
    user.click_row(1)
    user.type(user.choices.bins, "2")
    assert user.states() == {"≤ 39": 20, "≥ 40": 20} and user.dialog.isVisible()
    user.click_row(2)
    user.type(user.choices.cap, "2")
    user.click(user.choices.blank_is_answer)
    assert user.states() == {"cat": 10, "(other)": 20, "(blank)": 10}
    user.click_row(3)
    user.type(user.choices.blanks, "9; 8")
    assert user.states() == {"1": 20, "2": 10, "Unobserved": 10}
    user.click_row(4)
    user.click(user.choices.day_first)
    assert list(user.states()) == ["2024-03-01", "2024-03-02"]
    user.click(user.dialog.shuffle)
    columns = {
        "age": ColumnChoice(bins=2),
        "<b>pet</b>": ColumnChoice(cap=2, blank_is_answer=True),
        "score": ColumnChoice(blanks=("9", "8")),
        "day": ColumnChoice(day_first=True),
    }
    assert user.accepted() == TableOptions(shuffle=True, columns=columns)


def test_a_tick_overrules_the_reader_and_reset_hands_back_to_it(preview):
    user = preview()
    before = user.listed()
    user.tick(0)
    user.tick(1)
    assert user.listed()["id"].startswith("20 categories") and user.listed()["age"] == "Set aside: as chosen"
    user.tick(1)
    assert user.listed()["age"] == before["age"]
    user.click(user.button("Reset"))
    assert user.listed() == before


def test_a_change_applies_to_the_selected_columns_that_the_search_shows(preview):
    user = preview()
    user.click_row(1)
    user.click_row(4, modifier=Qt.ShiftModifier)
    user.type(user.dialog.search, "A")
    assert list(user.listed()) == ["age", "day"]
    user.press(user.choices.use, Qt.Key_End)
    assert dict(user.accepted().columns) == dict.fromkeys(["age", "day"], ColumnChoice("aside"))


def test_with_no_column_left_the_table_cannot_be_used(preview):
    user = preview(b"a,b\n1,x\n2,x\n")
    user.tick(0)
    assert not user.button("Ok").isEnabled() and "No column" in user.dialog.banner.text
    user.tick(0)
    assert user.accepted() == TableOptions()


def test_what_is_still_being_typed_counts_when_the_table_is_used(preview):
    user = preview()
    user.click_row(3)
    user.type(user.choices.blanks, "9", Qt.Key_End)
    assert user.accepted().choice("score").blanks == ("9",)


def test_each_sheet_and_header_keeps_its_own_choices(preview):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for sheet, header in ((book.active, "ab"), (book.create_sheet("More"), "cde")):
        for row in [list(header), *([i % 2] * len(header) for i in range(20))]:
            sheet.append(row)
    book.save(data)
    user = preview(data.getvalue())
    user.tick(0)
    user.press(user.dialog.sheet, Qt.Key_Down)
    assert list(user.listed()) == ["c", "d", "e"]
    user.click(user.dialog.header)
    assert list(user.listed()) == ["v0", "v1", "v2"]
    user.press(user.dialog.sheet, Qt.Key_Up)
    assert user.listed() == {"a": "Set aside: as chosen", "b": "2 categories"}


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["How do you rate it? [Food]", "How do you rate it? [Staff]"], ["Food", "Staff"]),
        (["Which sides do you serve? - Corn", "Which sides do you serve? - Rice"], ["Corn", "Rice"]),
        (["Yoda (Do you like this one?)", "Leia (Do you like this one?)"], ["Yoda", "Leia"]),
        (
            ["Tea (How often do you drink it?)", "Gin (How often do you drink it?)", "Tea"],
            ["Tea (often)", "Gin", None],
        ),
        (
            [f"{drink} (Do you {verb} this one?)" for verb in ("like", "buy") for drink in ("Tea", "Gin")],
            ["Tea (like)", "Gin (like)", "Tea (buy)", "Gin (buy)"],
        ),
        *(
            (
                [f"{one}How far do you agree: I like tea", f"{two}How far do you agree: Gin is dear"],
                [f"{one}I like tea", f"{two}Gin is dear"],
            )
            for one, two in [("Q5. ", "Q12. "), ("5) ", "6) "), ("Q5_1 - ", "Q5_2 - "), ("", "")]
        ),
        (
            ["1. Do you ever smoke cigars?", "2. Do you ever drink gin?"],
            ["1. …smoke cigars?", "2. …drink gin?"],
        ),
        (["bill length (mm)", "bill depth (mm)", "Location (Census Region)"], [None] * 3),
    ],
)
def test_long_questions_are_labelled_by_what_tells_them_apart(names, labels):
    assert short_names(names) == [label or name for label, name in zip(labels, names, strict=True)]


def test_in_a_crowd_a_question_keeps_the_words_that_say_something():
    names = ["What is typically the main dish at your table?", "Will you watch any of these? - Boat Parade"]
    assert short_names([*names, *map(str, range(30))])[:2] == ["…main dish at your table?", "…Boat Parade"]


def test_a_column_is_renamed_and_cut_where_the_user_types(preview):
    user = preview()
    user.click_row(1)
    user.type(user.choices.cuts, "old")
    assert "cannot be cut at “old”" in user.dialog.banner.text and not user.button("Ok").isEnabled()
    user.type(user.choices.cuts, "18; 66")
    user.type(user.choices.name, "years")
    assert user.states() == {"≤ 17": 9, "18 to 65": 24, "≥ 66": 7} and "years" in user.listed()
    assert dict(user.accepted().columns) == {"age": ColumnChoice(cuts=("18", "66"), name="years")}


def test_answers_are_merged_and_moved_and_restored(preview):
    user = preview()
    user.click_row(2)
    editor = user.choices.editor
    for row, modifier in ((0, Qt.NoModifier), (2, Qt.ControlModifier)):
        user.click(
            editor.list.viewport(),
            editor.list.visualItemRect(editor.list.topLevelItem(row)).center(),
            modifier,
        )
    user.click(editor.merge)
    user.click(editor.down)
    assert list(user.states().items()) == [("dog", 10), ("cat / eel", 20), ("Unobserved", 10)]
    user.click(editor.restore)
    assert user.accepted() == TableOptions()


def test_a_mark_that_is_deleted_becomes_an_answer_and_weights_can_be_turned_off(preview):
    user = preview(b"a,b,Freq\nyes,x,5\nNA,x,2\nno,y,1\nyes,y,3\n")
    assert user.choices.blanks.text() == "NA" and user.states() == {"no": 1, "yes": 8, "Unobserved": 2}
    user.type(user.choices.blanks, " ")
    user.press(user.dialog.source.weights, Qt.Key_Down)
    assert user.states() == {"NA": 1, "no": 1, "yes": 2}


def test_the_encoding_and_the_separator_can_be_set(preview):
    user = preview(("réponse;b,c\n" + "très bien;1,x\nà revoir;2,y\n" * 5).encode("cp1252"))
    for box, typed in ((user.dialog.source.encoding, "We"), (user.dialog.source.separator, "Se")):
        box.setCurrentIndex(0)
        user.qtbot.keyClicks(box, typed)
        user.dialog.jobs.wait()
    assert list(user.listed()) == ["réponse", "b,c"]
