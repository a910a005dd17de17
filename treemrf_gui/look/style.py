"""How Qt's own widgets are dressed in a palette."""

from pathlib import Path

from PySide6.QtGui import QColor, QPalette

from treemrf_gui.look.icons import icon_file
from treemrf_gui.look.palettes import LIGHT, Palette


def qt_palette(colours: Palette) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(QColor(colours.raised), QColor(colours.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.text, texts),
        (colours.surface, (role.Base, role.Button, role.ToolTipBase)),
        (colours.window, (role.AlternateBase,)),
        (colours.border, (role.Mid,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            result.setColor(each, QColor(colour))
    for each in texts:
        result.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.edge))
    return result


def style_sheet(c: Palette, title_pixels: int, headline_pixels: int, scale: float) -> str:
    """Labels take a ``role`` property (muted, title, headline, error); a button may be ``primary``."""
    tick, up, down = (Path(icon_file(f"{name}.svg")).as_posix() for name in ("tick", "up", "down"))
    line = f"1px solid {c.border}"
    return f"""
    QToolTip {{ background: {c.surface}; color: {c.text}; border: {line}; padding: 5px; }}
    QLabel[role="muted"] {{ color: {c.muted}; }}
    QLabel[role="error"] {{ color: {c.error}; }}
    QLabel[role="title"] {{ font-size: {title_pixels}px; font-weight: bold; }}
    QLabel[role="headline"] {{ font-size: {headline_pixels}px; font-weight: bold; }}
    QMenuBar {{ background: {c.window}; }}
    QMenuBar::item {{ padding: 5px 10px; border-radius: 4px; }}
    QMenuBar::item:selected, QMenu::item:selected {{ background: {c.selection}; color: {c.text}; }}
    QMenu {{ background: {c.surface}; border: {line}; padding: 4px; }}
    QMenu::item {{ padding: 5px 22px 5px 12px; border-radius: 4px; }}
    QMenu::icon {{ left: 6px; }}
    QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
    QMenu::item:disabled {{ color: {c.edge}; }}
    QMenu::separator {{ height: 1px; background: {c.border}; margin: 4px 6px; }}
    QToolBar {{ border: none; spacing: 4px; padding: 4px; }}
    QToolBar::separator {{ width: 1px; background: {c.border}; margin: 5px 6px; }}
    QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 4px 7px; }}
    QToolButton[popupMode="1"], QToolButton[popupMode="2"] {{ padding-right: 16px; }}
    QToolButton::menu-indicator {{ subcontrol-position: right center; right: 3px; }}
    QPushButton {{ background: {c.surface}; border: {line}; border-radius: 6px; padding: 5px 14px; }}
    QToolButton:hover, QPushButton:hover {{ background: {c.raised}; }}
    QToolButton:checked, QToolButton:pressed, QPushButton:checked, QPushButton:pressed
        {{ background: {c.selection}; }}
    QPushButton:default, QPushButton[role="primary"]
        {{ background: {c.accent}; color: {c.on_accent}; border-color: {c.accent}; }}
    QPushButton:disabled {{ background: {c.window}; color: {c.edge}; border: {line}; }}
    QLineEdit {{ background: {c.surface}; border: {line}; border-radius: 6px; padding: 4px 6px; }}
    QLineEdit:focus, QPushButton:focus, QToolButton:focus {{ border-color: {c.accent}; }}
    QPushButton:default:focus, QPushButton[role="primary"]:focus {{ border-color: {c.text}; }}
    QCheckBox::indicator, QAbstractItemView::indicator, QMenu::indicator:non-exclusive
        {{ width: 12px; height: 12px; background: {c.surface}; border: 1px solid {c.muted};
        border-radius: 2px; }}
    QCheckBox::indicator:checked, QAbstractItemView::indicator:checked, QMenu::indicator:non-exclusive:checked
        {{ image: url("{tick}"); background: {LIGHT.accent}; border-color: {LIGHT.accent}; }}
    QCheckBox::indicator:indeterminate {{ image: url("{tick}"); background: {c.muted}; }}
    QCheckBox::indicator:focus {{ border-color: {c.accent}; }}
    QCheckBox::indicator:checked:focus {{ border-color: {c.text}; }}
    QCheckBox::indicator:disabled {{ border-color: {c.border}; }}
    QCheckBox::indicator:checked:disabled {{ background: {c.edge}; }}
    QComboBox, QAbstractSpinBox {{ background: {c.surface}; border: {line}; border-radius: 6px;
        padding: 1px 0 1px 5px; min-height: {round(24 * scale)}px; combobox-popup: 0; }}
    QComboBox QAbstractItemView::item {{ padding: 3px; }}
    QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {c.accent}; }}
    QComboBox:disabled, QAbstractSpinBox:disabled {{ background: {c.window}; }}
    QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button
        {{ border: none; width: 18px; }}
    QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: url("{down}"); }}
    QAbstractSpinBox::up-arrow {{ image: url("{up}"); }}
    QToolButton::menu-indicator, QToolButton::menu-arrow {{ image: url("{down}"); }}
    QTabWidget::pane {{ border: none; border-top: {line}; }}
    QTabBar::tab {{ color: {c.muted}; padding: 7px 12px; border-bottom: 2px solid transparent; }}
    QTabBar::tab:hover {{ color: {c.text}; }}
    QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
    QTabBar::tab:selected:focus {{ background: {c.selection}; }}
    QTableView:focus, QListView:focus, QTextEdit:focus {{ border-color: {c.accent}; }}
    QTableView, QListView, QTreeView, QTextEdit, QPlainTextEdit {{ background: {c.surface}; border: {line};
        gridline-color: {c.raised}; selection-background-color: {c.selection}; selection-color: {c.text}; }}
    QHeaderView::section, QTableCornerButton::section
        {{ background: {c.surface}; color: {c.muted}; border: none; border-bottom: {line};
        padding: 4px 3px; }}
    QSplitter::handle {{ background: {c.window}; }}
    QSplitter::handle:hover {{ background: {c.selection}; }}
    QStatusBar {{ color: {c.muted}; }}
    QStatusBar::item {{ border: none; }}
    QProgressBar {{ background: {c.raised}; border: none; border-radius: 4px; text-align: center; }}
    QProgressBar::chunk {{ background: {c.accent}; border-radius: 4px; }}
    QSlider:horizontal {{ min-height: 18px; }}
    QSlider::groove:horizontal {{ height: 4px; background: {c.border}; border-radius: 2px; }}
    QSlider::sub-page:horizontal {{ background: {c.accent}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {c.accent}; width: 14px; margin: -5px 0; border-radius: 7px; }}
    QSlider::handle:horizontal:focus {{ background: {c.text}; }}
    QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{ background: {c.border}; }}
    QScrollBar, QAbstractScrollArea::corner {{ background: transparent; border: none; }}
    QScrollBar:vertical {{ width: 12px; }}
    QScrollBar:horizontal {{ height: 12px; }}
    QScrollBar::handle {{ background: {c.border}; border-radius: 4px; margin: 2px; }}
    QScrollBar::handle:vertical {{ min-height: 28px; }}
    QScrollBar::handle:horizontal {{ min-width: 28px; }}
    QScrollBar::handle:hover {{ background: {c.edge}; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """
