"""The Ancestors page: the rates and how well they fit, and where the trait changed."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from treemrf.evolution.comparison import AUTO, Candidate, left_out
from treemrf.evolution.history import History
from treemrf.model.rates import RATE_KINDS
from treemrf_gui.inference.features.ancestors import rates
from treemrf_gui.inference.features.ancestors.squares import Square, WholeSquares
from treemrf_gui.inference.features.ancestors.summary import show_summary
from treemrf_gui.inference.features.ancestors.views import View, branches_of
from treemrf_gui.inference.linked_text import LivePage
from treemrf_gui.inference.panes import Colouring
from treemrf_gui.inference.panes.captions import state_legend
from treemrf_gui.inference.state.branches import Branches
from treemrf_gui.inference.state.drawings import has_ancestors
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import FormPage, button, remark, row_of

_JOB, _COLOURING = "inference.ancestors", "ancestors"


class _Found(NamedTuple):
    history: History
    total: float
    candidates: list[Candidate]
    branches: Branches | None


class AncestorsPage(LivePage):
    """Until there are labels, it only says where to get them."""

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__()
        self._tab, self._state = tab, tab.state
        self.view_box = described(QComboBox(), "Branches", "What the colours of the branches show")
        self.view_box.addItems([view.value for view in View])
        self.kind_box = described(QComboBox(), "Kind of rates", "The kind of rates that Fit finds")
        self.kind_box.addItem("Best by AIC", AUTO)
        for kind in RATE_KINDS:
            self.kind_box.addItem(kind, kind)
        tip = "Find the rates under which the labels are most probable"
        self.fit_button = button("Fit", tip, lambda: rates.fit(tab, self.kind_box.currentData()))
        tip = "Show the rates and the expected changes in a window that has room for them"
        self.whole_button = button("Whole tables…", tip, self._show_whole)
        tip = "Draw each stretch of one state, in the most probable history, as one box"
        self.summary_button = button("Summary…", tip, partial(show_summary, tab))
        self.comparison = QLabel(textFormat=Qt.TextFormat.RichText)
        self.verdict, self.warnings, self.total = remark(), remark(role=""), remark()
        self.rates = Square("Rates", "From the row's state to the column's. Type to set one", editable=True)
        self.changes = Square(
            "Expected changes", "Branches that start in the row's state and end in the column's"
        )

        start, found = QWidget(), QWidget()
        invitation = remark("Label the tips with a trait, to find the states of their ancestors.")
        filled(QVBoxLayout(start), invitation, tab.commands.push_button("labels.table"), margins=FLUSH)
        figure, files = (tab.commands[name] for name in ("export.figure", "export.ancestors"))
        self.figure_button = button("Figure…", figure.toolTip(), figure.trigger)
        self.files_button = button("Files…", files.toolTip(), files.trigger)
        figure.enabledChanged.connect(self.figure_button.setEnabled)
        self._rates_caption = remark("Rates for a unit of length. Type to set one.")
        parts = (
            filled(QHBoxLayout(), QLabel("Branches"), self.view_box, grows=self.view_box),
            row_of(self.summary_button, self.figure_button, self.files_button),
            self.comparison,
            self.verdict,
            self.warnings,
            row_of(self.kind_box, self.fit_button),
            self.whole_button,
            self._rates_caption,
            self.rates,
            self.total,
            self.changes,
        )
        filled(QVBoxLayout(found), *parts, margins=FLUSH)
        self._start, self._found, form = start, found, FormPage("Ancestors")
        found.hide()
        self._working = remark("Working…")
        filled(form.column, start, self._working, found, None)
        filled(QVBoxLayout(self), form, margins=FLUSH)

        self.view_box.activated.connect(self.invalidate)
        self.rates.entered.connect(partial(rates.enter, self._state))
        self._state.opened.connect(lambda: self.view_box.setCurrentIndex(0))
        self._state.opened.connect(found.hide)
        self._state.labels_changed.connect(self._outdate)

    @property
    def view(self) -> View:
        """What the branches show now. Behind another page, that is the marginals."""
        return (
            View(self.view_box.currentText()) if self._tab.panes.coloured_by == _COLOURING else View.MARGINALS
        )

    def refresh(self) -> None:
        state = self._state
        if not state.loaded or not has_ancestors(state.model, state.document.trait.name):
            return
        has_labels = len(state.labelled) > 0
        self._start.setHidden(has_labels)
        self._working.setVisible(has_labels and self._found.isHidden())
        if not has_labels:
            self._found.hide()
            self.withdraw()
            return
        model, evidence, view = state.tree, state.stream.evidence(), View(self.view_box.currentText())
        trait, tree = state.document.trait, state.document.input.layout.phylogram

        def work() -> _Found:
            history = History(model, evidence)
            total = float(history.expected_changes.sum())
            return _Found(history, total, trait.candidates(model, evidence), branches_of(view, history, tree))

        self._tab.jobs.submit(_JOB, work, self._show)

    def withdraw(self) -> None:
        self._tab.jobs.cancel(_JOB)
        self._tab.panes.set_colouring(_COLOURING, None)

    def _show_whole(self) -> None:
        WholeSquares(self, [each for each in (self.rates, self.changes) if not each.isHidden()]).open()

    def _outdate(self) -> None:
        self._tab.jobs.cancel(_JOB)
        self.invalidate()

    def _show(self, found: _Found) -> None:
        model, document = found.history.model, self._state.document
        states, own = model.states[0], model.rates
        is_fitted = bool(found.candidates) and own == document.trait.rates
        verdict = left_out(found.candidates)
        if len(states) == 2 and found.candidates:
            verdict.append("With two states SYM is ER, and ARD is F81.")
        if not is_fitted:
            what = (
                f"These {own.kind} rates are not fitted to these labels" if own else "The tables are its own"
            )
            likelihood = f"{found.history.log_likelihood:,.2f}".replace("-", "−")
            verdict.insert(0, f"{what}. Log-likelihood: {likelihood}.")
        texts = {
            self.comparison: rates.comparison_html(found.candidates, own.kind if own and is_fitted else ""),
            self.verdict: " ".join(verdict),
            self.warnings: "\n".join(f"⚠ {each}" for each in document.trait.warnings if is_fitted),
            self.total: f"Expected changes along branches: {found.total:,.1f} in all.",
        }
        for label, text in texts.items():
            label.setText(text)
            label.setVisible(bool(text))
        for widget in (self.kind_box, self.fit_button, self._rates_caption, self.rates):
            widget.setVisible(own is not None)
        if own:
            self.rates.show_values(states, own.between(len(states), model.lengths))
        self.changes.show_values(states, found.history.expected_changes)
        self.whole_button.setVisible(self.changes.is_wide)
        self._working.hide()
        self._found.show()
        colouring = None
        if branches := found.branches:
            legend = [*branches.legend, *(state_legend(model) if branches.states else ())]
            colouring = Colouring(branches.colours, legend, branches=branches)
        self._tab.panes.set_colouring(_COLOURING, colouring)
