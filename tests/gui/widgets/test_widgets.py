import re
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPalette, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QToolTip, QVBoxLayout

from treemrf_gui.look import icons
from treemrf_gui.shell import transport as transport_module
from treemrf_gui.shell.tab import Tab
from treemrf_gui.shell.transport import Transport
from treemrf_gui.widgets.elided_label import ElidedLabel, plain_tooltip
from treemrf_gui.widgets.picker import Picker


@pytest.fixture
def page(qtbot, jobs):
    page = Tab(jobs)
    qtbot.addWidget(page)
    page.transport = Transport(page.commands, [("Off", 0), ("One", 1), ("Million", 10**6)], "One")
    column = QVBoxLayout(page)
    column.addWidget(page.banner)
    column.addWidget(page.transport)
    page.resize(1000, 100)
    with qtbot.waitActive(page):
        page.show()
        page.activateWindow()
    return page


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(transport_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_buttons_and_keys_step_both_ways_and_stop_at_the_ends(qtbot, page):
    transport, visited = page.transport, []
    transport.set_range(4)
    transport.moved.connect(visited.append)
    for name in ("back", "forward", "last", "forward", "back", "first"):
        qtbot.mouseClick(transport.buttons[name], Qt.LeftButton)
    for key in "..,":
        qtbot.keyClick(page, key)
    assert visited == [1, 4, 3, 0, 1, 2, 1]


def test_a_slow_frame_skips_steps_rather_than_queue_them(qtbot, page, clock):
    transport, visited = page.transport, []
    transport.moved.connect(visited.append)
    transport.start(9)
    clock.now = 6.5
    qtbot.waitUntil(lambda: transport.position == 6)
    with qtbot.waitSignal(transport.finished):
        clock.now = 60
    assert visited == [0, 6, 9] and not transport.playing


def test_playback_waits_at_a_growing_end_and_does_not_rush_after(qtbot, page, clock):
    transport = page.transport
    transport.speed_box.setCurrentText("Million")
    transport.start(1000, growing=True)
    clock.now = 15
    qtbot.waitUntil(lambda: transport.position == 1000)
    transport.set_range(20_000_000)
    clock.now = 17
    qtbot.waitUntil(lambda: transport.position == 2_001_000)
    assert transport.playing


def test_with_the_speed_off_a_sequence_shows_only_its_end(page):
    transport, visited = page.transport, []
    transport.speed_box.setCurrentText("Off")
    transport.moved.connect(visited.append)
    transport.start(4)
    assert visited == [4] and not transport.playing


def test_a_click_on_the_slider_pauses_and_jumps_there(qtbot, page, clock):
    transport, slider = page.transport, page.transport.slider
    transport.start(20_000_000)
    qtbot.mouseClick(slider, Qt.LeftButton, pos=QPoint(slider.width() // 2, slider.height() // 2))
    assert transport.position == pytest.approx(10_000_000, rel=0.03) and not transport.playing


def test_space_plays_again_from_the_start_and_pauses(qtbot, page, clock):
    transport = page.transport
    transport.set_range(4)
    transport.seek(4)
    qtbot.keyClick(page, Qt.Key_Space)
    assert (transport.position, transport.playing) == (0, True)
    qtbot.keyClick(page, Qt.Key_Space)
    assert not transport.playing


def test_dismissing_goes_from_refusal_to_notes_to_hint_to_nothing(qtbot, page):
    banner, shown = page.banner, []
    banner.hint("Click.")
    banner.note("One.", "Two.")
    banner.refuse("No.")
    while banner.isVisible():
        shown.append(banner.text)
        qtbot.mouseClick(banner.close_button, Qt.LeftButton)
    assert shown == ["No.", "One.  Two.", "Click."]


def test_a_short_message_does_not_move_what_is_below_it(qapp, page):
    page.banner.hint("Click.")
    qapp.processEvents()
    before = page.transport.geometry()
    page.banner.refuse("<h1>That label is impossible.</h1>")
    qapp.processEvents()
    assert page.transport.geometry() == before


def test_a_tooltip_shows_markup_literally():
    assert QTextDocumentFragment.fromHtml(plain_tooltip("<b>x</b> & y")).toPlainText() == "<b>x</b> & y"


@pytest.mark.parametrize("name", icons.SHAPES)
def test_an_icon_takes_the_text_colour_of_the_moment(qapp, name):
    icon, before = icons.icon(name), qapp.palette()
    palette = QPalette(before)
    palette.setColor(QPalette.WindowText, QColor("#ff0000"))
    qapp.setPalette(palette)
    image = icon.pixmap(24).toImage()
    qapp.setPalette(before)
    assert any(image.pixel(x, y) == 0xFFFF0000 for x in range(24) for y in range(24))


def test_a_picker_marks_its_cut_and_its_tooltip_has_the_whole_name(qtbot):
    picker, name = Picker("Column"), "Which of <b>these</b> side dishes do you serve? - Rolls"
    qtbot.addWidget(picker)
    picker.addItems([name, "Age"])
    picker.resize(160, 30)
    picker.show()
    assert re.fullmatch("Which.*….*Rolls", picker.shown_text())
    QApplication.sendEvent(picker, QHelpEvent(QEvent.Type.ToolTip, QPoint(5, 5), QPoint(5, 5)))
    assert name in QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    QToolTip.hideText()
    qtbot.keyClick(picker, Qt.Key_Down)
    assert picker.shown_text() == "Age"


def test_a_label_gives_back_the_room_of_its_second_line(qtbot):
    label, heights = ElidedLabel(), []
    qtbot.addWidget(label)
    for lines in (2, 1):
        label.set_lines(lines)
        heights.append(label.sizeHint().height())
    assert heights[1] < heights[0]
