"""Vector icons, painted at any size in the text colour of the current theme."""

from importlib.resources import files

from PySide6.QtCore import QByteArray, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QIcon,
    QIconEngine,
    QPainter,
    QPalette,
    QPixmap,
    QPixmapCache,
)
from PySide6.QtSvg import QSvgRenderer

_SOLID = ' fill="currentColor"'


# SVG shapes on a grid of 24 by 24.
SHAPES = {
    "first": f'<path d="M6 6v12M18 6.5v11L10 12z"{_SOLID}/>',
    "back": '<path d="M15 6l-6 6 6 6"/>',
    "play": f'<path d="M8 5.5v13L18.5 12z"{_SOLID}/>',
    "pause": f'<path d="M7 6h2.5v12H7zM14.5 6H17v12h-2.5z"{_SOLID}/>',
    "forward": '<path d="M9 6l6 6-6 6"/>',
    "up": '<path d="M6 15l6-6 6 6"/>',
    "last": f'<path d="M18 6v12M6 6.5v11L14 12z"{_SOLID}/>',
    "open": '<path d="M3 19V5h6l2 3h8v3M3 19l3-8h16l-3 8z"/>',
    "undo": '<path d="M8 5L4 9l4 4M4 9h11a5 5 0 0 1 0 10h-5"/>',
    "redo": '<path d="M16 5l4 4-4 4M20 9H9a5 5 0 0 0 0 10h5"/>',
    "label": '<path d="M4 4h7l9 9-7 7-9-9zM8.5 8.5h.1"/>',
    "query": '<circle cx="12" cy="12" r="9"/><path d="M9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1.5M12 17v.1"/>',
    "clear": '<path d="M4 15L14 5l6 6-8 8H8zM9 10l6 6M12 19h8"/>',
    "fit": '<path d="M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5"/>',
    "left-pane": f'<path d="M3 5h18v14H3zM15 5v14"/><path d="M3 5h6v14H3z"{_SOLID}/>',
    "middle-pane": f'<path d="M3 5h18v14H3z"/><path d="M9 5h6v14H9z"{_SOLID}/>',
    "right-pane": f'<path d="M3 5h18v14H3zM9 5v14"/><path d="M15 5h6v14h-6z"{_SOLID}/>',
    "find": '<circle cx="10.5" cy="10.5" r="6.5"/><path d="M15.5 15.5L20 20"/>',
    "zoom-in": '<circle cx="10.5" cy="10.5" r="6.5"/><path d="M15.5 15.5L20 20M8 10.5h5M10.5 8v5"/>',
    "zoom-out": '<circle cx="10.5" cy="10.5" r="6.5"/><path d="M15.5 15.5L20 20M8 10.5h5"/>',
    "examples": '<path d="M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z"/>',
    "generate": '<rect x="4" y="4" width="16" height="16" rx="3"/><path d="M9 9h.1M12 12h.1M15 15h.1"/>',
    "split": '<path d="M12 3v3M12 18v3M3 12h4M17 12h4"/><circle cx="12" cy="12" r="2.5"/>',
    "edit": '<path d="M4 20l1-4.5L16 4.5 19.5 8 8.5 19zM13.5 7l3.5 3.5"/>',
    "save": '<path d="M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6"/>',
    "table": '<path d="M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14"/>',
    "pin": '<path d="M9 4h6v6l3 4H6l3-4zM12 14v7"/>',
    "close": '<path d="M7 7l10 10M17 7L7 17"/>',
    "hint": '<path d="M9 16c0-3-3-3.5-3-7a6 6 0 0 1 12 0c0 3.5-3 4-3 7zM10 20h4"/>',
    "note": '<circle cx="12" cy="12" r="9"/><path d="M12 11v6M12 7.5v.1"/>',
    "refusal": '<path d="M12 3.5L2.5 20h19zM12 10v4M12 17v.1"/>',
}


def icon(name: str) -> QIcon:
    """Return the icon of one of `SHAPES`."""
    return QIcon(_Engine(SHAPES[name]))


def app_icon() -> QIcon:
    """Return the icon of the app itself."""
    return QIcon(icon_file("app.svg"))


def icon_file(name: str) -> str:
    return str(files("treemrf_resources") / "icons" / name)


class _Engine(QIconEngine):
    def __init__(self, shape: str) -> None:
        super().__init__()
        self._shape = shape

    def clone(self) -> QIconEngine:
        return _Engine(self._shape)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        _paint(painter, rect, self._shape, _ink(mode))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        ink = _ink(mode)
        # A button asks for its icon at every repaint.
        key, pixmap = f"{self._shape} {size.width()} {size.height()} {ink.rgba()}", QPixmap()
        if not QPixmapCache.find(key, pixmap):
            pixmap = QPixmap(size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                _paint(painter, QRect(QPoint(), size), self._shape, ink)
            QPixmapCache.insert(key, pixmap)
        return pixmap


def _ink(mode: QIcon.Mode) -> QColor:
    group = QPalette.ColorGroup.Disabled if mode == QIcon.Mode.Disabled else QPalette.ColorGroup.Active
    return QGuiApplication.palette().color(group, QPalette.ColorRole.WindowText)


def _paint(painter: QPainter, rect: QRect, shape: str, ink: QColor) -> None:
    svg = (
        f'<svg viewBox="0 0 24 24"><g color="{ink.name()}" opacity="{ink.alphaF()}" fill="none" '
        'stroke="currentColor" stroke-width="2" stroke-linecap="round" stroke-linejoin="round">'
        f"{shape}</g></svg>"
    )
    renderer = QSvgRenderer(QByteArray(svg.encode()))
    renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    renderer.render(painter, QRectF(rect))
