"""The two panes of the Inference tab, their captions, and what features draw over them."""

from treemrf_gui.inference.panes.marks import FAULT_MARKS, LONGEST_PATH, Colouring, Marks, component_marks
from treemrf_gui.inference.panes.pair import Panes

__all__ = ["FAULT_MARKS", "LONGEST_PATH", "Colouring", "Marks", "Panes", "component_marks"]
