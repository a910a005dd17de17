import io
import struct
import tracemalloc
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
import xlwt
from python_calamine import CalamineWorkbook

from treemrf import InputError
from treemrf.formats import TableFile
from treemrf.formats.tables.workbooks.filled import text_of
from treemrf.formats.tables.workbooks.sheets import read_worksheet
from treemrf.formats.tables.workbooks.squeeze import squeezed

CROPS = {(1, 1): "site", (1, 2): "crop", (2, 1): "n", (6, 1): "s"} | {
    (2 + i, 2): "xy"[i % 2] for i in range(8)
}
MERGED = [(2, 5, 1, 1), (6, 9, 1, 1)]


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def ods(rows, before=""):
    spaces = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    content = (
        f'<office:document-content{spaces}><office:automatic-styles><style:style style:name="unseen">'
        '<style:table-properties table:display="false"/></style:style></office:automatic-styles><office:body>'
        f'<office:spreadsheet>{before}<table:table table:name="S">{rows}</table:table></office:spreadsheet>'
        "</office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})


def ods_row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def ods_cell(text="", kind="string", more=""):
    kind = f'office:value-type="{kind}"' if text else ""
    return f"<table:table-cell {kind} {more}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def crops_ods():
    rows = [ods_row(ods_cell()), ods_row(ods_cell(), ods_cell("site"), ods_cell("crop"))]
    for row in range(2, 10):
        site = CROPS.get((row, 1))
        site = ods_cell(site, more='table:number-rows-spanned="4"') if site else "<table:covered-table-cell/>"
        rows.append(ods_row(ods_cell(), site, ods_cell(CROPS[row, 2])))
    margin = ods_cell(more='table:number-columns-repeated="16000"')
    return ods("".join([*rows, ods_row(margin, times=59_990), ods_row(margin, ods_cell("stray"))]))


def xls(cells, merged=(), formats=()):
    book = xlwt.Workbook()
    book.add_sheet("hidden").visibility = 1
    sheet = book.add_sheet("S", cell_overwrite_ok=True)
    for box in merged:
        sheet.merge(*box)
    for (row, column), value in cells.items():
        sheet.write(row, column, value, xlwt.easyxf(num_format_str=dict(formats).get(column, "General")))
    book.save(data := io.BytesIO())
    return data.getvalue()


def crops_xls():
    return xls(CROPS | {(60_000, 255): "stray"}, MERGED)


def crops_xlsb():
    def record(kind, content=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(content)]) + content
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = [record(129), record(148, struct.pack("<4I", 1, 60_000, 1, 16_000)), record(145)]
    for (row, column), text in sorted((CROPS | {(60_000, 16_000): "stray"}).items()):
        sheet += record(0, struct.pack("<I13x", row)), record(6, struct.pack("<I4x", column) + wide(text))
    boxes = [record(176, struct.pack("<4I", *box)) for box in MERGED]
    sheet += record(146), record(177, struct.pack("<I", 2)), *boxes, record(178), record(130)
    book = [record(131), record(156, bytes(8) + wide("r1") + wide("S")), record(144), record(132)]
    links = '<Relationships><Relationship Id="r1" Target="worksheets/sheet1.bin"/></Relationships>'
    members = {"workbook.bin": b"".join(book), "worksheets/sheet1.bin": b"".join(sheet)}
    return zipped(
        {f"xl/{name}": content for name, content in members.items()} | {"xl/_rels/workbook.bin.rels": links}
    )


@pytest.mark.parametrize("make", [crops_ods, crops_xls, crops_xlsb])
def test_merged_cells_fill_their_rows_and_a_stray_cell_costs_little(make):
    file = TableFile("crops", make())
    raw = file.raw()
    assert [column.texts() for column in raw.columns] == [list("nnnnssss"), list("xy" * 4)]
    assert raw.line(0) == 3 and any("“stray”" in note for note in raw.notes)
    tracemalloc.start()
    grid = read_worksheet("crops", file.data, "S", "crops")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(grid.columns), grid.lines[-1]) == (4, 60_001) and len(grid.lines) < 70 and peak < 30e6


def test_an_xlsb_sheet_is_closed_up_before_the_library_sees_it():
    small, _ = squeezed(crops_xlsb(), "S")
    assert sheet_of(small).end == (11, 4)


def test_a_sparse_sheet_that_cannot_be_found_is_refused_and_not_spelled_out():
    with zipfile.ZipFile(io.BytesIO(crops_xlsb())) as archive:
        moved = zipped({name.replace("sheet1", "Sheet1"): archive.read(name) for name in archive.namelist()})
    with pytest.raises(InputError, match="not where the workbook says"):
        TableFile("a", moved).raw()


def sheet_of(data):
    return CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_name("S", load_merged_cells=False)


def typed_ods():
    cells = [
        ods_cell("1,5", "float", 'office:value="1.52"'),
        ods_cell("15%", "percentage", 'office:value="0.15" table:number-columns-repeated="2"'),
        ods_cell("WAHR", "boolean", 'office:boolean-value="true"'),
        ods_cell("1.2.24", "date", 'office:date-value="2024-02-01"'),
        ods_cell("1.2.24", "date", 'office:date-value="2024-02-01T09:30:00"'),
        ods_cell("9:30", "time", 'office:time-value="PT09H30M00S"'),
        ods_cell('a<text:s text:c="2"/><text:span>b</text:span>c</text:p><text:p>d'),
        ods_cell("e").replace(
            "<text:p>", "<office:annotation><text:p>no</text:p></office:annotation><text:p>"
        ),
    ]
    hidden = f'<table:table table:name="hidden" table:style-name="unseen">{ods_row(cells[0])}</table:table>'
    return ods(ods_row(*cells, times=2), hidden)


def typed_xls():
    values = [1.52, 3, "é", True, date(2024, 2, 1), datetime(2024, 2, 1, 9, 30), time(9, 30), 1.55]
    formats = {4: "dd/mm/yy", 5: "dd/mm/yy hh:mm", 6: "hh:mm", 7: "[h]:mm"}
    return xls({(0, column): value for column, value in enumerate(values)}, formats=formats)


@pytest.mark.parametrize("make", [typed_ods, typed_xls])
def test_values_are_those_of_another_reader_and_hidden_sheets_come_last(make):
    data = make()
    grid, expected = read_worksheet("a", data, "S", "a"), sheet_of(data).to_python()
    assert [grid.row(row) for row in range(len(grid.lines))] == [list(map(text_of, row)) for row in expected]
    assert TableFile("a", data).sheet_names == ("S", "hidden")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ods(ods_row(ods_cell("a"), times=10**12)), "rows"),
        (ods(ods_row(ods_cell("a", more='table:number-columns-repeated="16384"'))), "columns"),
        (ods(ods_row(ods_cell(), times=10**6)), "is empty"),
        (ods("<table:table-row>"), "damaged"),
        (zipped({"content.xml": "?", "META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        (typed_xls()[:1500], "damaged"),
    ],
    ids=range(6),
)
def test_a_sheet_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        TableFile("a", data).raw()


def test_a_built_in_east_asian_date_format_has_no_pattern_and_gives_a_date():
    data = xls({(0, 0): "a", (1, 0): date(2024, 2, 1)}, formats={0: "0.00"})
    style = struct.pack("<HH", 0xE0, 20)  # how a style's record starts; its font and its format follow
    at = data.rindex(style) + 6
    grid = read_worksheet("a", data[:at] + struct.pack("<H", 27) + data[at + 2 :], "S", "a")
    assert [grid.row(0), grid.row(1)] == [["a"], ["2024-02-01"]]


def test_an_xlsx_sheet_is_closed_up_however_its_xml_is_spaced():
    book = openpyxl.Workbook()
    book.active.title, book.active["A1"], book.active["CQ30000"] = "S", "a", "stray"
    book.save(data := io.BytesIO())
    with zipfile.ZipFile(data) as archive:
        spaced = zipped(
            {name: archive.read(name).replace(b' r="', b'\n\tr = "') for name in archive.namelist()}
        )
    assert sheet_of(squeezed(spaced, "S")[0]).end == (2, 2)
