"""The About box: the version, and credits for the methods, the bundled data and the libraries."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

import treemrf
from treemrf.examples.models import EXAMPLES
from treemrf.examples.tables import TABLE_EXAMPLES
from treemrf_gui import APP_NAME
from treemrf_gui.look.icons import app_icon
from treemrf_gui.look.rich_text import muted

_PURPOSE = "See and use tree graphical models: exact inference on a stream of labels, and online learning."
_LIBRARIES = "Qt for Python (LGPL 3), NumPy, Numba, SciPy, pandas, pyarrow, pyqtgraph, networkx and Pillow."
_METHODS = (
    "Inference follows Herbster, Pasteris and Vitale, “Efficient Prediction for Tree Markov Random Fields "
    "in a Streaming Model”. Learning follows Koriche, “Online Learning of Probabilistic Graphical Models”."
)


class AboutBox(QMessageBox):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"About {APP_NAME}")
        self.setIconPixmap(app_icon().pixmap(64))
        self.setText(f"<h2>{APP_NAME} {treemrf.__version__}</h2>{_credits()}")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setStandardButtons(QMessageBox.StandardButton.Close)


def _credits() -> str:
    groups = EXAMPLES.values(), TABLE_EXAMPLES.values()
    data = (
        f"{escape(each.title)}: {muted(escape(each.credit))}"
        for group in groups
        for each in group
        if each.credit
    )
    sections = {"Methods": _METHODS, "Data": "<br>".join(data), "Built with": _LIBRARIES}
    return f"<p>{_PURPOSE}</p>" + "".join(
        f"<p><b>{head}</b><br>{text}</p>" for head, text in sections.items()
    )
