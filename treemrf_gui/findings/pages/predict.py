"""How well one column can be told from the others."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from treemrf.core.wording import counted
from treemrf.findings import Prediction
from treemrf_gui.findings.pages.markup import bar, grid, heading, line, paragraph, plain, table
from treemrf_gui.findings.pages.page import NameBox, Page
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.look.rich_text import muted
from treemrf_gui.widgets.form import row_of

_MOST_COLUMNS = 15


class PredictPage(Page):
    title, stage, waiting = "Predict", "prediction", "Testing on held-out rows…"
    tooltip = "How well one column can be told from the others"

    def __init__(self, state: FindingsState, other_rows: QPushButton) -> None:
        super().__init__(state)
        self.box = NameBox("Column to predict", "The column to predict", self._choose, "a column…")
        self.other_rows = other_rows
        self.arrange(row_of("Predict", self.box, other_rows))

    def show_table(self) -> None:
        self.box.offer(self.state.document.table.names, self.state.document.labels)

    def show_choices(self) -> None:
        self.box.show_name(self.state.choices.target)

    def describe(self, result: Prediction | None) -> str:
        if result is None:
            return paragraph("Choose a column above, to see how well the others predict it and which matter.")
        html = paragraph(f"<b>{plain(result.column)}</b>") + paragraph(_verdict(result))
        scores = (
            ["From the other columns", f"<b>{result.accuracy:.1%}</b>", f"<b>{result.log_loss:.3f}</b>"],
            [
                "Always the commonest answer",
                f"{result.baseline_accuracy:.1%}",
                f"{result.baseline_log_loss:.3f}",
            ],
        )
        html += table(["", "Accuracy", "Log-loss"], map(line, scores))
        tested = f"Each of {counted(result.rows, 'row')} was predicted by a model that had not seen it."
        html += paragraph(muted(f"{tested} A lower log-loss is better."))
        counts = result.confusion
        html += heading("Right and wrong, in rows")
        html += grid(
            ("True", "Predicted"),
            counts,
            counts.div(counts.sum(axis=1), axis=0),
            lambda count, _: f"{count:,.0f}",
        )
        if len(columns := result.columns.head(_MOST_COLUMNS)):
            whole = columns["alone"].max() or 1
            lines = (
                line([plain(name), bar(alone / whole), f"{alone:.3f}", f"{adds:z.3f}"])
                for name, alone, adds in columns[["column", "alone", "adds"]].itertuples(index=False)
            )
            html += heading("The columns that matter")
            html += table(["In nats", "", "Tells alone", "Adds to the rest"], lines)
        return html

    def _choose(self, column: str) -> None:
        self.state.choose(lambda now: replace(now, target=column))


def _verdict(result: Prediction) -> str:
    if not result.helps:
        return "The other columns do not help to predict it."
    return (
        f"The other columns get it right in {result.accuracy:.0%} of rows, "
        f"against {result.baseline_accuracy:.0%} without them."
    )
