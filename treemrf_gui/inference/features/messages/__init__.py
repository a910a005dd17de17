"""The baseline on screen: belief propagation on the input tree, alone or in a race."""

from functools import partial

from treemrf_gui.inference.features.messages.bar import PLAY, RACE, MessageBar
from treemrf_gui.inference.features.messages.page import MessagesPage
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.shell.actions import Action


def install(tab: InferenceTab) -> None:
    bar = MessageBar(tab)
    page = MessagesPage(tab, bar)
    tab.add_panel(page, "Messages", "What belief propagation sends, and how it is worked out")
    tab.panels.offer(page, False)

    def switch(mode: str, on: bool) -> None:
        bar.set_mode(mode if on else "")

    def follow() -> None:
        for mode in (PLAY, RACE):
            tab.commands[f"messages.{mode}"].setChecked(bar.mode == mode)
        tab.panels.offer(page, bool(bar.mode))
        tab.commands["page.messages"].setVisible(bool(bar.mode))
        if bar.mode:
            tab.panels.setCurrentIndex(tab.panels.indexOf(page))

    tab.add_actions([
        Action("messages.play", "Belief propagation", partial(switch, PLAY), "Tools", "B",
               "Play every message on the input tree: collect, then distribute", section=55, checkable=True),
        Action("messages.race", "Race belief propagation", partial(switch, RACE), "Tools", "R",
               "Play both methods side by side, with their counts", section=55, checkable=True),
    ])  # fmt: skip
    bar.mode_changed.connect(follow)
