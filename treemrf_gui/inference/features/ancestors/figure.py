"""A phylogram for print: the whole tree, its legend and its scale bar, on white, and nothing else."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QPainter

from treemrf.evolution.history import History
from treemrf_gui.canvas.camera import Camera
from treemrf_gui.canvas.chrome import Chrome
from treemrf_gui.canvas.painting.phylogram.picture import picture_of
from treemrf_gui.canvas.painting.picture import SMOOTH
from treemrf_gui.canvas.scene import LegendItem, Scene, Swatch
from treemrf_gui.export.pictures import PIXELS_PER_INCH, Still
from treemrf_gui.inference.features.ancestors.views import View, branches_of
from treemrf_gui.inference.state.branches import by_marginals, phylogram_legend
from treemrf_gui.inference.state.drawings import Drawing
from treemrf_gui.look import theme

_DOTS_PER_INCH = 600
_MOST_DOTS = 50e6
_BINOMIAL = re.compile(r"[A-Z][a-z]+[_ ][a-z]{2}[a-z_ .-]*")


@dataclass(frozen=True, eq=False)
class Figure:
    """Any thread may paint it."""

    scene: Scene
    chrome: Callable[[QSize], Chrome]

    @classmethod
    def of(cls, drawing: Drawing, history: History, trait: str, view: View) -> "Figure":
        tree, model, labels = drawing.layout.phylogram, history.model, history.evidence.labels
        assert tree is not None
        with theme.on_paper():
            branches = branches_of(view, history, tree) or by_marginals(
                tree, history.marginals, labels, model.states[0]
            )
            legend = phylogram_legend(tree, trait, model.states[0], labels, branches)
        if model.rates:
            legend.append(LegendItem(f"Rate model: {model.rates.kind}", Swatch.HEADING))
        binomials = sum(bool(_BINOMIAL.fullmatch(model.names[tip])) for tip in tree.tips.tolist())
        scene = Scene(
            drawing.layout,
            (drawing.edges,),
            model.names,
            labels=labels,
            bold=branches.bold,
            states=model.states,
            as_species=2 * binomials > len(tree.tips),
        )
        scene = replace(scene, colours=branches.colours, marginals=branches.pies)
        return cls(scene, lambda size: Chrome(QRectF(QRect(QPoint(), size)), "", "", legend))

    @property
    def is_circular(self) -> bool:
        return bool(self.scene.layout.phylogram and self.scene.layout.phylogram.is_circular)

    def with_species(self, as_species: bool) -> "Figure":
        return replace(self, scene=replace(self.scene, as_species=as_species))

    def type_size(self, size: QSize) -> int:
        """Return the size of the tips' names, in pixels, or 0 if there is no room for them."""
        with theme.on_paper():
            framing = Camera(self.scene.layout, self.chrome(size).viewport).framing
        return framing.type_size if framing else 0

    def still(self, size: QSize) -> Still:
        dots = min(_DOTS_PER_INCH / PIXELS_PER_INCH, math.sqrt(_MOST_DOTS / (size.width() * size.height())))

        def paint(painter: QPainter) -> None:
            with theme.on_paper():
                chrome = self.chrome(size)
                painter.setRenderHints(SMOOTH)
                chrome.paint(painter)
                painter.translate(chrome.viewport.topLeft())
                picture_of(self.scene, Camera(self.scene.layout, chrome.viewport), dots, to_keep=True).paint(
                    painter
                )

        return Still(size, [(QRect(QPoint(), size), paint)], True, dots)
