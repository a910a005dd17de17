from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QTextCursor

from treemrf.columns.table import Table
from treemrf_gui.export.pictures import Still, _drawn


def open_table(user, columns, states=("no", "yes")):
    codes = np.random.default_rng(0).integers(len(states), size=(40, columns))
    names = [f"question {each}" for each in range(columns)]
    user.tab.load(lambda: Table(codes, names, states), "Noise")
    user.opened()
    return names


def test_rows_and_columns_are_named_at_their_cells(user):
    heat_map = user.tab.heat_map
    for at, name in enumerate(["cloud", "rain", "wet", "coin"]):
        (row, beside), (column, below) = heat_map.names.rows[at], heat_map.names.columns[at]
        assert beside == below == name
        assert (column.center().y(), row.center().y()) == pytest.approx(heat_map.point_of((at, at)).toTuple())


def test_a_crowded_map_leaves_naming_to_the_pickers_and_its_export_names_all(user):
    names, heat_map = open_table(user, 60), user.tab.heat_map
    user.click(heat_map.viewport(), heat_map.point_of((20, 21)).toPoint())
    assert [box.currentText() for box in user.tab.inspector.boxes] == [
        names[each] for each in user.state.pair
    ]
    assert not heat_map.names.rows
    assert heat_map.box.geometry().left() < 20
    svg = ElementTree.fromstring(_drawn(Still.of([heat_map]), ".svg"))
    written = [each.text for each in svg.findall(".//{*}text")]
    assert all(written.count(name) == 2 for name in names)


def test_the_pair_card_never_breaks_the_name_of_a_row(user):
    open_table(user, 2, [f"2018-05-1{each} 04:01:00 to 2018-05-2{each} 23:59:00" for each in range(5)])
    document = user.tab.inspector.pair_card.document()
    document.size()
    cursor = QTextCursor(document)
    cursor.setPosition(document.rootFrame().childFrames()[-1].firstPosition())
    grid = cursor.currentTable()
    heads = [grid.cellAt(row, 0).firstCursorPosition().block() for row in range(1, grid.rows())]
    assert [head.layout().lineCount() for head in heads] == [2] * 5  # A date, and then a time.
    assert len({head.text() for head in heads}) == 5
