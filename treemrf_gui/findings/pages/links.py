"""The list of links, and the cross-table, the rivals and the rule of the pair that is picked."""

import re
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from treemrf.core.wording import counted
from treemrf.findings import LIKELY
from treemrf_gui.findings.pages.markup import grid, heading, line, paragraph, percent, plain, table
from treemrf_gui.findings.pages.page import NameBox, Page
from treemrf_gui.findings.state.results import Crossing, Link
from treemrf_gui.findings.state.snapshot import Pair
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.short_names import item_names
from treemrf_gui.look.theme import Space
from treemrf_gui.look.typography import percent_text, shorten
from treemrf_gui.widgets.elided_label import plain_tooltip
from treemrf_gui.widgets.form import button, listing, row_of

_HEADS = "Link", "", "Probability", "Strength", "Rows"
_LONGEST_HEAD = 32
_BREAKS = re.compile(r"_+|[^\s_]{14}(?=[^\s_]{3})")  # Where a name without spaces may wrap.
_SURE = 0.9995
_RULES = {
    "required": ("Require", "Keep this link, whatever the rows say"),
    "forbidden": ("Forbid", "Never link these two columns"),
}


class _Wrapping(QStyledItemDelegate):
    """Gives a line the height that its names need. A tree view by itself asks for that at no width."""

    def __init__(self, view: QTreeWidget) -> None:
        super().__init__(view)
        self._view = view
        view.header().sectionResized.connect(self._measure_again)

    def _measure_again(self) -> None:
        self.sizeHintChanged.emit(QModelIndex())

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        size = super().sizeHint(option, index)
        if index.column() < 2:
            room = QRect(0, 0, self._view.columnWidth(index.column()) - Space.LARGE, 0)
            metrics = self._view.fontMetrics()
            wrapped = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
            size.setHeight(max(size.height(), wrapped.height() + Space.SMALL))
        return size


class LinksPage(Page):
    title, stage, waiting = "Links", "crossing", "Counting…"
    tooltip = "Which columns go together, how surely and how strongly"

    def __init__(self, state: FindingsState) -> None:
        super().__init__(state)
        self._pairs: list[Pair] = []
        self.list = listing("Links", "The strongest first. Strength is mutual information in nats", _HEADS)
        self.list.setWordWrap(True)
        self.list.setUniformRowHeights(False)
        self.list.setAlternatingRowColors(True)
        self.list.setItemDelegate(_Wrapping(self.list))
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.list.header().setResizeContentsPrecision(20)
        self.list.setMaximumHeight(175)
        self.list.itemSelectionChanged.connect(self._pick_listed)
        self.boxes = [
            NameBox(f"Column {way}", f"The column whose answers go {way}", self._pick_named, "Any column…")
            for way in ("down", "across")
        ]
        self.buttons = {rule: button(*words, partial(self._set_rule, rule)) for rule, words in _RULES.items()}
        for each in self.buttons.values():
            each.setCheckable(True)
            each.setEnabled(False)
        self.arrange(self.list, row_of(self.boxes[0], "and", self.boxes[1], *self.buttons.values()))
        state.computation.changed.connect(self._follow_stage)

    @property
    def pair(self) -> Pair | None:
        """The pair that is picked or, until one is, the strongest link."""
        crossing = self.state.computation.found.get(self.stage)
        return self.state.pair or (crossing.pair if crossing else None)

    def show_table(self) -> None:
        for box in self.boxes:
            box.offer(self.state.document.table.names, self.state.document.labels)

    def show_choices(self) -> None:
        pair = self.pair
        for box, name in zip(self.boxes, pair or ("", ""), strict=True):
            box.show_name(name)
        for rule, each in self.buttons.items():
            each.setEnabled(pair is not None)
            each.setChecked(pair is not None and self.state.choices.rule(pair) == rule)
        at = next((at for at, each in enumerate(self._pairs) if pair and {*each} == {*pair}), -1)
        with QSignalBlocker(self.list):
            self.list.setCurrentIndex(self.list.model().index(at, 0))

    def describe(self, result: Crossing | None) -> str:
        if result is None:
            return paragraph(
                "No two columns go together more than chance would have them. "
                "Choose any two above to see their cross-table."
            )
        down, across = map(plain, result.pair)
        html = paragraph(f"<b>{down}</b> and <b>{across}</b>") + paragraph(self._verdict(result))
        weighted = ", by weight" * (self.state.document.table.weights is not None)
        names = [shorten(self.state.document.labels[name], _LONGEST_HEAD) for name in result.pair]
        html += grid(names, result.table.counts, result.table.shares, lambda _, share: percent(share))
        html += paragraph(muted(f"Each line sums to 100%{weighted}."))
        if result.rivals:
            lines = (line([self._named(rival), *map(plain, _figures(rival))]) for rival in result.rivals)
            html += heading("Rivals") + table(["Might stand in its place", *_HEADS[2:]], lines)
        return html

    def _verdict(self, crossing: Crossing) -> str:
        rule, link = self.state.choices.rule(crossing.pair), crossing.link
        if link is None:
            why = "They may still go together through other columns."
            return "You have forbidden this link." if rule else f"They are not linked directly. {why}"
        probability, strength, _ = map(plain, _figures(link))
        kind = "A doubtful link" if link.probability < LIKELY else "A likely link"
        start = "You have required this link" if rule else f"{kind}: {probability} probable"
        return f"{start}. Its strength is {strength} nats, in the {counted(link.rows, 'row')} with both."

    def _named(self, link: Link) -> str:
        pick = partial(self.state.pick, (link.source, link.target))
        labels = self.state.document.labels
        return self.link(f"{plain(labels[link.source])} — {plain(labels[link.target])}", pick)

    def _follow_stage(self, stage: str) -> None:
        if stage == "links":
            self._fill_list()
        if stage in ("links", self.stage):
            self.show_choices()

    def _fill_list(self) -> None:
        links, choices = self.state.computation.found.get("links"), self.state.choices
        rows = [[*pair, "forbidden", "", ""] for pair in choices.forbidden]
        for link in links.by_pair.values() if links else ():
            probability, *rest = _figures(link)
            rows.append([link.source, link.target, choices.rule(link.pair) or probability, *rest])
        self._pairs = [(row[0], row[1]) for row in rows]
        names = self.state.document.table.names if rows else []
        labels = {
            name: _BREAKS.sub("\\g<0>\u200b", item)
            for name, item in zip(names, item_names(names), strict=True)
        }
        items = [QTreeWidgetItem([labels[one], labels[other], *rest]) for one, other, *rest in rows]
        for item, pair in zip(items, self._pairs, strict=True):
            for at, name in enumerate(pair):
                item.setToolTip(at, plain_tooltip(name))
            for at in range(2, len(_HEADS)):
                item.setTextAlignment(at, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addTopLevelItems(items)

    def _pick_listed(self) -> None:
        for item in self.list.selectedItems():
            self.state.pick(self._pairs[self.list.indexOfTopLevelItem(item)])

    def _pick_named(self, _: str) -> None:
        down, across = (box.currentText() for box in self.boxes)
        if down and down == across and self.pair:  # Choosing the other column turns the table round.
            down, across = self.pair[::-1]
        if down and across and down != across:
            self.state.pick((down, across))

    def _set_rule(self, rule: str) -> None:
        if pair := self.pair:
            self.state.pick(pair)  # It stays on show, even once it is no longer the strongest link.
            self.state.choose(lambda now: now.with_rule(pair, "" if now.rule(pair) == rule else rule))


def _figures(link: Link) -> tuple[str, str, str]:
    """No finite table makes a link certain."""
    return percent_text(min(link.probability, _SURE)), f"{link.strength:.3f}", f"{link.rows:,}"
