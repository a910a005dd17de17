"""Fitting the rates and setting them, each as one undo step, and the words for where they stand."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from treemrf import InputError, TreeMRF
from treemrf.columns.values import is_number, to_number
from treemrf.core.wording import quoted
from treemrf.evolution.comparison import AUTO, Candidate, fit_rates
from treemrf.evolution.reconstruction import with_own_rates
from treemrf.inference import Evidence
from treemrf_gui.inference.linked_text import grid
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look.rich_text import muted

_entries = count()


def fit(tab: InferenceTab, kind: str) -> None:
    """The outcome takes the place of the banner's note, which may speak of an earlier fit."""
    state, notes = tab.state, [""]

    def change(now: Snapshot) -> Snapshot:
        if not isinstance(now.model, TreeMRF):  # Something else has come first.
            raise InputError("A network has tables of its own, and no rates to fit.")
        evidence = now.evidence or Evidence.none(now.model.n)
        found = fit_rates(now.model, evidence, kind)
        notes[:] = found.notes
        return replace(now, model=found.model, trait=now.trait.after(found, evidence))

    def tell() -> None:
        tab.note_until(state.document_changing, notes[0])

    if state.may_label():
        text = "Fit the rates" if kind == AUTO else f"Fit {kind}"
        state.revise(text, change, key="rates", then=tell, failed=state.refuse)


def enter(state: InferenceState, top: int, left: int, block: list[list[str]]) -> None:
    """Set a block of rates, all or none. What falls on the diagonal is passed over."""

    def change(now: Snapshot) -> Snapshot:
        assert isinstance(now.model, TreeMRF)
        k = now.model.max_states
        if now.model.rates is None or top + len(block) > k or left + max(map(len, block)) > k:
            raise InputError(f"From this cell on, the rates have room for {k - top} × {k - left} cells.")
        rates = now.model.rates.between(k, now.model.lengths)
        for old, cells in enumerate(block, top):
            for new, text in enumerate(map(str.strip, cells), left):
                if old != new and not is_number(text):
                    raise InputError(f"{quoted(text)} is not a number. A rate is 0 or more, such as 0.25.")
                rates[old, new] = to_number(text) if old != new else 0
        return replace(now, model=with_own_rates(now.model, rates))

    def refuse(error: Exception) -> None:
        state.refuse(error, "Nothing has changed: under these rates the labels would be impossible.")

    state.revise("Set the rates", change, key=f"rates {next(_entries)}", failed=refuse)


def comparison_html(candidates: Sequence[Candidate], in_use: str) -> str:
    """Return the fitted kinds as a table, with the one in use in bold."""
    fitted = [row for row in candidates if not row.remark]
    lines = [[muted(head) for head in ("Rates", "Log-likelihood", "Parameters", "AIC")]]
    for row in fitted:
        cells = [
            row.kind,
            f"{row.log_likelihood:,.2f}".replace("-", "−"),
            f"{row.parameters}",
            f"{row.aic:,.1f}",
        ]
        lines.append([f"<b>{cell}</b>" for cell in cells] if row.kind == in_use else cells)
    return grid(lines, 'width="100%" cellpadding="1"', 'align="right"') if fitted else ""
