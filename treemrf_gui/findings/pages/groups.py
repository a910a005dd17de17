"""The groups of rows, and the answers that set each apart."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from treemrf.core.limits import MAX_STATES
from treemrf.core.wording import counted, grid_items
from treemrf_gui.findings.pages.markup import answer_lines, bar, line, paragraph, percent, subheading, table
from treemrf_gui.findings.pages.page import Page
from treemrf_gui.findings.state.results import Groups
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.look.rich_text import muted
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import row_of

_HEADS = "What sets each apart", "", "In the group", "Everyone"
_MOST_SHOWN = 32


class GroupsPage(Page):
    title, stage, waiting = "Groups", "groups", "Finding the groups…"
    tooltip = "Kinds of rows that answer alike"

    def __init__(self, state: FindingsState) -> None:
        super().__init__(state)
        tip = "At 0, as many as help to predict rows that were held out"
        self.box = described(QSpinBox(), "Number of groups", tip)
        self.box.setKeyboardTracking(False)
        self.box.setSpecialValueText("automatic")
        self.box.valueChanged.connect(lambda count: state.choose(lambda now: replace(now, groups=count)))
        self.arrange(row_of("Number of groups", self.box, None))

    def show_choices(self) -> None:
        with QSignalBlocker(self.box):
            self.box.setMaximum(min(MAX_STATES, len(self.state.document.table)))
            self.box.setValue(self.state.choices.groups)

    def describe(self, result: Groups) -> str:
        count, asked = len(result.sizes), self.state.choices.groups
        if count == 1:
            why = "" if asked == 1 else ": dividing them does not help to predict other rows"
            return paragraph(f"The rows form <b>one group</b>{why}.")
        lines, parts = [], grid_items(self.state.document.table.names)
        for group, rows, share in result.sizes.head(_MOST_SHOWN)[["group", "rows", "share"]].to_numpy():
            size = muted(f"· {counted(int(rows), 'row')} · {percent(share)}")
            lines.append(subheading(f"<b>Group {group:.0f}</b> {size}", len(_HEADS)))
            traits = result.traits[result.traits["group"] == group]
            lines += [
                *answer_lines(
                    traits, parts, lambda it: ["", bar(it.share), percent(it.share), percent(it.everyone)]
                )
            ] or [line([muted("No answer stands out.")])]
        notes = "Each row is counted in its likeliest group."
        if asked:
            notes += " Even random rows can be divided, and some answers will then stand out."
        if count > _MOST_SHOWN:
            notes += f" The first {_MOST_SHOWN} are shown."
        summary = f"<b>{count} groups</b>{', as you have asked' * bool(asked)}. {muted(notes)}"
        return paragraph(summary) + table(_HEADS, lines)
