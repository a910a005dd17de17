"""The most unusual rows, and what the blanks may hold."""

from typing import Any

from PySide6.QtWidgets import QPushButton

from treemrf.core.wording import counted, grid_items
from treemrf_gui.findings.pages.markup import (
    answer_lines,
    heading,
    paragraph,
    percent,
    plain,
    subheading,
    table,
)
from treemrf_gui.findings.pages.page import Page
from treemrf_gui.findings.state.results import Rows
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.look.rich_text import muted
from treemrf_gui.widgets.form import row_of


class RowsPage(Page):
    title, stage, waiting = "Rows", "rows", "Looking at each row…"
    tooltip = "The most unusual rows, and what the blanks may hold"

    def __init__(self, state: FindingsState, export: QPushButton) -> None:
        super().__init__(state)
        self.export_button = export
        self.arrange(row_of(export, None))

    def describe(self, result: Rows) -> str:
        return self._unusual(result) + self._blanks(result)

    def _unusual(self, result: Rows) -> str:
        if result.unusual.empty:
            return paragraph("No row stands out by answers that do not go together.")
        lines, parts = [], grid_items(self.state.document.table.names)
        for record, cells in result.unusual.groupby("record", sort=False):
            surprise = muted(f"· {cells['surprise'].iloc[0]:.1f} nats more surprising than usual")
            lines.append(subheading(f"<b>Row {record:,}</b> {surprise}", 2))
            lines += answer_lines(cells, parts, lambda each: [_instead(each), percent(each.probability)])
        note = "Rows count from 1, below the header. An unusual row need not be wrong."
        heads = "Its oddest cells, given the rest of the row", "Probability"
        jump = self.link("Go to the blanks.", lambda: self.text.scrollToAnchor("blanks")) * bool(
            result.blanks
        )
        return paragraph(f"<b>The most unusual rows.</b> {muted(note)} {jump}") + table(heads, lines)

    def _blanks(self, result: Rows) -> str:
        if not result.blanks:
            return heading("No cell is blank.")
        text = heading(f'<a name="blanks">{counted(result.blanks, "blank cell")}</a>')
        if result.not_asked:
            why = "as the row’s other answers show that the question did not apply."
            text += paragraph(muted(f"{counted(result.not_asked, 'stays', 'stay')} blank, {why}"))
        if (blanks := result.first_blanks).empty:
            return text
        lines, parts = [], grid_items(self.state.document.table.names)
        for record, cells in blanks.groupby("record", sort=False):
            lines.append(subheading(f"<b>Row {record:,}</b>", 2))
            lines += answer_lines(cells, parts, lambda each: ["", percent(each.probability)])
        if len(blanks) < result.blanks - result.not_asked:
            text += paragraph(
                muted(f"The first {len(blanks)} that are filled follow. The export has them all.")
            )
        return text + table(["The likeliest answer", "Probability"], lines)


def _instead(cell: Any) -> str:
    return muted(f" · likeliest: {plain(cell.expected)}") if cell.expected != cell.answer else ""
