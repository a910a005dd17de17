"""Fixing answers, and what the model and the matching rows then say of the other columns."""

from dataclasses import replace
from functools import partial
from typing import Any

from treemrf.core.wording import counted, examples
from treemrf_gui.findings.pages.markup import bar, line, paragraph, percent, plain, subheading, table, warning
from treemrf_gui.findings.pages.page import NameBox, Page
from treemrf_gui.findings.state.results import WhatIf
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.look.rich_text import muted
from treemrf_gui.widgets.form import button, row_of

_HEADS = "", "", "Estimate", "These rows", "95% interval", "Everyone"
_MOST_MOVED = "the columns that move most"
_FEW_ROWS = 30
_CLEAR_MOVE = 0.02


class WhatIfPage(Page):
    title, stage, waiting = "What if", "what_if", "Fitting the model…"
    tooltip = "Fix some answers, and see which others move"

    def __init__(self, state: FindingsState) -> None:
        super().__init__(state)
        self.column_box = NameBox("Column to fix", "The column to fix", self._offer_answers, "a column…")
        self.answer_box = NameBox("Its answer", "The answer to fix it at", self._fix_chosen, "an answer…")
        self.watched_box = NameBox("Column to watch", "Put one column first", self._watch)
        clear = partial(state.choose, lambda now: replace(now, fixed=()))
        self.clear_button = button("Clear", "Fix no answer", clear)
        fixing = row_of("If", self.column_box, "is", self.answer_box, self.clear_button)
        self.arrange(fixing, row_of("Show first", self.watched_box))

    def show_table(self) -> None:
        self.column_box.offer(self.state.document.table.names, self.state.document.labels)
        self.watched_box.offer([_MOST_MOVED, *self.state.document.table.names])
        self.answer_box.offer([])

    def show_choices(self) -> None:
        choices = self.state.choices
        self.answer_box.show_name(dict(choices.fixed).get(self.column_box.currentText(), ""))
        self.answer_box.setEnabled(self.answer_box.count() > 0)
        self.watched_box.show_name(choices.watched or _MOST_MOVED)
        self.clear_button.setEnabled(bool(choices.fixed))

    def preamble(self) -> str:
        return "".join(
            paragraph(
                f"{plain(column)} = <b>{plain(answer)}</b> &nbsp;"
                + self.link("×&nbsp;remove", partial(self._fix, column, None))
            )
            for column, answer in self.state.choices.fixed
        )

    def describe(self, result: WhatIf) -> str:
        lines = []
        for column, answers in result.shown.groupby("column", sort=False):
            answered = counted(answers["rows"].iloc[0], "row")
            lines.append(subheading(f"<b>{plain(column)}</b> {muted(f'· {answered}')}", len(_HEADS)))
            lines += map(self._line, answers.itertuples())
        notes = ["Each figure is a share of those who answered that column."]
        if result.shown["disagree"].any():
            notes.append("At ≠ the model alone disagrees with these rows, so they correct the estimate.")
        applies = result.whole.groupby("column", sort=False)["applies"].first()
        if skipped := sorted(applies.index[~applies], key=lambda name: name != self.state.choices.watched):
            notes.append(f"These rows were not asked {plain(examples(skipped))}.")
        if hidden := applies.sum() - result.shown["column"].nunique():
            notes.append(f"“Show first” offers {counted(hidden, 'more column')}.")
        return paragraph(f"{self._summary(result)} {muted(' '.join(notes))}") + table(_HEADS, lines)

    def _summary(self, result: WhatIf) -> str:
        if not self.state.choices.fixed:
            return "Nothing is fixed. Choose an answer above, or click one below."
        if not result.matching:
            return warning("No row has these answers, so the model’s figures cannot be checked.")
        text = f"<b>{counted(result.matching, 'row matches', 'rows match')}.</b>"
        moves = (result.whole["moved"] > _CLEAR_MOVE) | ~result.whole["applies"]
        text += " No other column clearly moves." * (not moves.any())
        return text + " So few say little." * (result.matching < _FEW_ROWS)

    def _line(self, row: Any) -> str:
        answer = self.link(plain(row.answer), partial(self._fix, row.column, row.answer))
        answer += muted(f" ·&nbsp;≠&nbsp;model:&nbsp;{percent(row.model)}") * row.disagree
        estimate = bar(row.estimate), f"<b>{percent(row.estimate)}</b>"
        interval = muted(f"{100 * row.low:.0f}–{row.high:.0%}") if row.rows else ""
        return line([answer, *estimate, percent(row.observed), interval, percent(row.everyone)])

    def _offer_answers(self, column: str) -> None:
        table = self.state.document.table
        self.answer_box.offer(table.states[table.names.index(column)])
        self.show_choices()

    def _fix_chosen(self, answer: str) -> None:
        self._fix(self.column_box.currentText(), answer)

    def _fix(self, column: str, answer: str | None) -> None:
        self.state.choose(lambda now: now.with_answer(column, answer))

    def _watch(self, column: str) -> None:
        watched = column if self.watched_box.currentIndex() else ""
        self.state.choose(lambda now: replace(now, watched=watched))
