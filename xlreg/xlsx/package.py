"""The parts of the file: openpyxl's, with our cells streamed into each sheet."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from io import BytesIO
from typing import IO, Any, NamedTuple, cast

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import ARC_WORKBOOK_RELS, REL_NS, SHEET_MAIN_NS

from xlreg.xlsx.archive import Part, write_archive
from xlreg.xlsx.blocks import Entry, Layout
from xlreg.xlsx.calculator import Calculator
from xlreg.xlsx.cells import CellWriter
from xlreg.xlsx.drawing import chart_xml, scatter_chart
from xlreg.xlsx.ref import Ref

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

# What cm="1" on a cell points to, as Excel writes it: the mark of a formula that spills.
_SPILL_METADATA = (
    '<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" '
    'pasteAll="1" pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" '
    'clearComments="1" assign="1" coerce="1" cellMeta="1"/></metadataTypes>'
    '<futureMetadata name="XLDAPR" count="1"><bk><extLst>'
    '<ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}"><xda:dynamicArrayProperties '
    'xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray" '
    'fDynamic="1" fCollapsed="0"/></ext></extLst></bk></futureMetadata>'
    '<cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata>'
)


def write_package(
    file: IO[bytes],
    workbook: Workbook,
    layouts: Mapping[str, Layout],
    calculator: Calculator,
    progress: Callable[[int, int], None] | None,
    compact: bool,
) -> None:
    cells = sum(b.ref.rows * b.ref.columns for layout in layouts.values() for b in layout.blocks)
    parts = _Parts()
    _Writer(
        workbook, parts, layouts, calculator, lambda done: progress and progress(done, cells)
    ).write_data()
    write_archive(file, parts, compact)


class _OwnPart(NamedTuple):
    """A part of the workbook that openpyxl does not write."""

    path: str
    kind: str
    root: str

    @property
    def mime_type(self) -> str:
        return f"application/vnd.openxmlformats-officedocument.spreadsheetml.{self.kind}+xml"

    @property
    def relationship(self) -> str:
        target = self.path.removeprefix("/xl/")
        return f'<Relationship Type="{REL_NS}/{self.kind}" Target="{target}" Id="{self.kind}"/>'


_STRINGS = _OwnPart("/xl/sharedStrings.xml", "sharedStrings", "sst")
_METADATA = _OwnPart("/xl/metadata.xml", "sheetMetadata", "metadata")


class _Parts(dict[str, Part]):
    """Collects the parts by name. openpyxl takes it for the ZipFile that it writes to."""

    relationships = ""

    def writestr(self, name: str, data: str | bytes) -> None:
        data = data.encode() if isinstance(data, str) else data
        if name == ARC_WORKBOOK_RELS:
            data = data.replace(b"</", f"{self.relationships}</".encode())
        self[name] = Part([data if data.startswith(b"<?xml") else _DECLARATION + data])

    def put_off(self, path: str, make: Callable[[], bytes]) -> None:
        """A part that is made in its turn, once the sheets' cells are written."""

        def pieces() -> Iterator[bytes]:
            yield _DECLARATION + make()

        self[path[1:]] = Part(pieces())

    def namelist(self) -> list[str]:
        return list(self)


class _Frame(WorksheetWriter):
    """All of a sheet but its cells."""

    def __init__(self, worksheet: Any, layout: Layout) -> None:
        super().__init__(worksheet, BytesIO())
        used = Ref(worksheet.title, 1, 1, layout.bottom or 1, layout.right or 1)
        worksheet.calculate_dimension = lambda: used.local

    def rows(self) -> list[Any]:
        worksheet: Any = self.ws
        worksheet._hyperlinks = [c.hyperlink for c in worksheet._cells.values() if c.hyperlink]
        return []


class _Writer(ExcelWriter):
    def __init__(
        self,
        workbook: Workbook,
        parts: _Parts,
        layouts: Mapping[str, Layout],
        calculator: Calculator,
        progress: Callable[[int], object],
    ) -> None:
        super().__init__(workbook, cast(Any, parts))
        self.parts = parts
        self.layouts = layouts
        self.read = calculator.read
        self.cells = CellWriter(calculator.resolve)
        self.progress = progress
        self.blocks = [block for layout in layouts.values() for block in layout.blocks]
        self.written = 0

    def write_worksheet(self, ws: Any) -> None:
        layout = self.layouts[ws.title]
        _check_merges(ws, layout)
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts = ws._charts = [scatter_chart(*c, self.read) for c in layout.charts]
        frame: Any = _Frame(ws, layout)
        frame.write()
        ws._rels = frame._rels
        self.parts[ws.path[1:]] = Part(self._sheet(ws, frame.read()), _rough_size(layout))
        self.manifest.append(ws)

    def _sheet(self, ws: Any, frame: bytes) -> Iterator[bytes]:
        # Without lxml, openpyxl closes an empty element in the short way.
        frame = frame.replace(b"<sheetData />", b"<sheetData></sheetData>")
        before, closing, after = frame.partition(b"</sheetData>")
        row_attributes = {
            row: "".join(f' {key}="{value}"' for key, value in dimension)
            for row, dimension in ws.row_dimensions.items()
        }
        yield _DECLARATION + before
        for xml, count in self.cells.rows(self.layouts[ws.title], row_attributes):
            yield xml
            self.written += count
            self.progress(self.written)
        yield closing + after

    def _write_charts(self) -> None:
        """openpyxl calls this after the last sheet, which is the time for our own parts too."""
        for chart in vars(self)["_charts"]:
            self.parts.put_off(chart.path, partial(chart_xml, chart, self.read))
            self.manifest.append(chart)
        self._add(_STRINGS, self.cells.shared_strings)
        if any(block.entry is Entry.SPILL for block in self.blocks):
            self._add(_METADATA, lambda: _SPILL_METADATA)

    def _add(self, part: _OwnPart, content: Callable[[], str]) -> None:
        def xml() -> bytes:
            return f'<{part.root} xmlns="{SHEET_MAIN_NS}">{content()}</{part.root}>'.encode()

        self.parts.put_off(part.path, xml)
        self.parts.relationships += part.relationship
        self.manifest.append(part)


def _check_merges(worksheet: Any, layout: Layout) -> None:
    for merged in worksheet.merged_cells.ranges:
        for block in layout.within(Ref.parse(merged.coord, worksheet.title)):
            if block.entry in (Entry.ARRAY, Entry.SPILL):
                raise ValueError(f"Excel allows no array formula in merged cells: {block.ref}")


def _rough_size(layout: Layout) -> int:
    size = 0
    for block in layout.blocks:
        repeated = block.formula.text if block.formula and block.entry is Entry.FILL else ""
        size += block.ref.rows * (64 * block.ref.columns + 2 * len(repeated))
    return size
