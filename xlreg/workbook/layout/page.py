"""A sheet written from top to bottom, like a page: headings, notes, tables and charts."""

from __future__ import annotations

import copy
import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.printing import Printed, set_up_printing, skip_in_printing
from xlreg.workbook.layout.rules import format_numbers
from xlreg.workbook.layout.table import Captions, Live, SheetTable
from xlreg.xlsx import Ref, Scatter, Style, column_letter

if TYPE_CHECKING:
    from xlreg.workbook.layout.document import Document

PROSE_WIDTH = 100
CHART_ROWS = 14
MAX_ROW_HEIGHT = 409
MAX_COLUMN_WIDTH = 50
LONGEST_WORD, SHORT_HEADER = 26, 17


class SheetRole(IntEnum):
    """What a sheet is for, which sets its tab's place and colour."""

    STORY = 0
    ANSWER = 1
    DATA = 2
    ANALYSIS = 3
    TEXTBOOK = 4
    WORKING = 5


TAB_COLORS = {
    SheetRole.DATA: theme.HIGHLIGHT,
    SheetRole.TEXTBOOK: theme.RULE,
    SheetRole.WORKING: theme.MUTED,
}


class Plot(NamedTuple):
    scatter: Scatter
    caption: str


@dataclass
class _Progress:
    """What has been written on a sheet, which all of its suffixed pages share."""

    row: int = 2
    right: int = 1
    table_end: int = 0
    sections: list[int] = field(default_factory=list)


class Page:
    """Column A holds labels and the others numbers. `row` is the next free row.

    Whatever places cells gives back their reference, for later formulas to use. Where the cells
    were given a name, the reference is spelled as that name.
    """

    def __init__(
        self,
        document: Document,
        tab: str,
        title: str,
        label_width: float = 26,
        role: SheetRole = SheetRole.STORY,
        description: str = "",
    ) -> None:
        self.document, self.role, self.description = document, role, description
        self.sheet = document.book.sheet(tab)
        self.suffix = ""
        self.label_width = label_width
        self.span = 1 + math.ceil((PROSE_WIDTH - label_width) / theme.COLUMN_WIDTH)
        self.top = self.sheet.values(1, 1, title, theme.TITLE)
        self.printed = Printed(at_all=role is not SheetRole.WORKING)
        self._formatted: dict[tuple[str, str], list[Ref]] = defaultdict(list)
        self._widths = {1: label_width}
        self._progress = _Progress(right=self.span)
        self.set_height(1, 2)
        document.pages.append(self)

    @property
    def row(self) -> int:
        return self._progress.row

    def suffixed(self, suffix: str) -> Page:
        """The same page, for a stage that is written again: its names end in the suffix."""
        page = copy.copy(self)
        page.suffix += suffix
        return page

    def name(self, name: str, cells: Ref) -> Ref:
        return self.document.book.name(name + self.suffix, cells)

    def heading(self, text: str) -> None:
        self.gap()
        self._progress.sections.append(self.row)
        self.sheet.values(self.row, 1, [[text, *[None] * (self.span - 1)]], theme.HEADING)
        self.set_height(self.row, 1.3)
        self.gap()

    def note(self, text: str, style: Style = theme.PROSE) -> Ref:
        return self._paragraph(self.sheet.values(self.row, 1, text, style), text, style)

    def live_note(
        self, formula: object, like: str, style: Style = theme.PROSE, name: str | None = None
    ) -> Ref:
        """A paragraph from a formula, with room for a text as long as `like`.

        Merged cells cannot hold an array formula, so this one must work without being one.
        """
        return self.reserve_note(like, style, name)(formula)

    def reserve_note(
        self, like: str, style: Style = theme.PROSE, name: str | None = None
    ) -> Callable[[object], Ref]:
        """Room for a live note whose cells do not exist yet. Call the result with its formula."""
        top = self._paragraph(Ref(self.sheet.title, self.row, 1), like, style).top
        return lambda formula: self.put(top, 1, formula, style=style, name=name, array=False)

    def side_note(self, cells: Ref, formula: str, style: Style) -> None:
        """A paragraph from a formula, in the free cells beside a table."""
        placed = self.put(cells.top, cells.left, formula, style=style, array=False)
        self._wrap(cells, str(self.document.values(placed).item()), style)

    def show_formula(self, formula: str, lead: str = "") -> None:
        self.note(f"{lead and lead + ':  '}={formula}", theme.CODE)

    def gap(self, rows: int = 1) -> None:
        self._progress.row += rows

    def table(self, labels: Captions | int, corner: str = "", per_row: bool = False) -> SheetTable:
        """Room for a header and these rows; a count gives rows with no labels."""
        if self.row == self._progress.table_end:
            self.gap()
        table = SheetTable(self, self.row, labels, corner, per_row)
        self.gap(table.rows + 1)
        self._progress.table_end = self.row
        return table

    def matrix(
        self,
        name: str,
        formula: str,
        rows: Captions,
        columns: Captions,
        style: Style = theme.NUMBER,
    ) -> Ref:
        """A named matrix with its formula shown above it."""
        if self.row == self._progress.table_end:
            self.gap()
        self.show_formula(formula, name + self.suffix)
        return self.table(rows).formula(columns, formula, name, style)

    def fact(
        self,
        label: str,
        formula: object,
        name: str | None = None,
        style: Style = theme.NUMBER,
        remark: str = "",
        result: object = None,
    ) -> Ref:
        """A labelled number on a row of its own."""
        self._label_row(label, remark)
        return self.put(self.row - 1, 2, formula, style=style, name=name, result=result)

    def text(self, label: str, formula: str, name: str | None = None) -> Ref:
        """A labelled text. It is a plain formula: an array formula's text ends at 255 letters."""
        self._label_row(label, "")
        return self.put(self.row - 1, 2, formula, style=theme.REMARK, name=name, array=False)

    def worked_fact(self, label: str, formula: str, name: str, style: Style = theme.NUMBER) -> Ref:
        """The same, with its formula shown beside it."""
        return self.fact(label, formula, name, style, f"={formula}")

    def input(
        self, label: str, value: object, name: str, remark: str = "", style: Style = theme.INPUT
    ) -> Ref:
        self._label_row(label, remark)
        return self.name(name, self.sheet.values(self.row - 1, 2, value, style))

    def link(self, target: Page, description: str) -> None:
        cell = self.sheet.values(self.row, 1, target.sheet.title, theme.LINK)
        self.sheet.link(cell, target.top)
        self.sheet.values(self.row, 2, description, Style(color=theme.MUTED))
        self.gap()

    def plots(self, plots: Sequence[Plot], across: int = 2) -> None:
        """Charts, one or two to a row, each with its caption under it."""
        half = 1 + round((self._width(1, self.span) / 2 - self.label_width) / theme.COLUMN_WIDTH)
        places = [(1, self.span)] if across == 1 else [(1, half), (half + 1, self.span - half)]
        height = CHART_ROWS if across > 1 else CHART_ROWS + 5
        for first in range(0, len(plots), across):
            if first:
                self._progress.sections.append(self.row)
            for plot, (left, columns) in zip(plots[first : first + across], places, strict=False):
                self.sheet.chart(
                    plot.scatter, Ref(self.sheet.title, self.row, left, height, columns)
                )
                caption = self.sheet.values(self.row + height, left, plot.caption, theme.ASIDE)
                self._wrap(caption.resized(1, columns), plot.caption, theme.ASIDE)
            self.gap(height + 2)

    def put(
        self,
        top: int,
        left: int,
        formula: object,
        shape: tuple[int, int] = (1, 1),
        style: Style = theme.NUMBER,
        name: str | None = None,
        result: object = None,
        array: bool = True,
        per_row: bool = False,
        hidden: str = "",
    ) -> Ref:
        """A formula at a given place: filled down if it has an @, else over the whole shape."""
        ref = Ref(self.sheet.title, top, left, *shape)
        text = str(formula)
        if per_row and self.document.stored_results:
            self.sheet.values(top, left, self.document.stored_results.value(ref), style)
        elif array and "@" in _without_text(text):
            self.sheet.fill(top, left, text, ref.rows, style, result)
        else:
            self.sheet.formula(top, left, text, shape, style, result, array)
        return self.register(ref, style, name, hidden)

    def register(self, ref: Ref, style: Style, name: str | None, hidden: str = "") -> Ref:
        """Takes in cells that were placed. Their numbers do not show where `hidden` holds."""
        self._progress.right = max(self._progress.right, ref.right)
        zero = str(style.zero_below or 0) if isinstance(style, theme.AutoDigits) else ""
        if hidden or zero:
            self._formatted[hidden, zero].append(ref)
        return self.name(name, ref) if name else ref

    def labels(self, top: int, left: int, labels: Captions, style: Style, across: bool) -> Ref:
        if not isinstance(labels, Live):
            return self.sheet.values(top, left, [list(labels)] if across else list(labels), style)
        style = style.but(number_format=labels.number_format)
        if across:
            return self.put(top, left, f"TRANSPOSE({labels.formula})", (1, len(labels)), style)
        return self.put(top, left, labels.formula, (len(labels), 1), style)

    def header(self, top: int, left: int, labels: Captions, style: Style = theme.HEADER) -> Ref:
        for column, label in enumerate([] if isinstance(labels, Live) else labels, left):
            # Wrapping would cut a long word in two, so the column widens for it.
            longest = max(map(len, label.split()), default=0)
            longest = len(label) if len(label) < SHORT_HEADER else longest
            self.widen(Ref(self.sheet.title, top, column), min(longest + 1, LONGEST_WORD))
            if len(label) > (width := round(self._width(column))):
                self.set_height(top, min(len(textwrap.wrap(label[:200], width)), 5))
        return self.labels(top, left, labels, style, across=True)

    def set_height(self, row: int, lines: float) -> None:
        """Rows only grow, so that a header is as tall as its longest label needs."""
        dimension = self.sheet.openpyxl.row_dimensions[row]
        wanted = min(lines * theme.LINE_HEIGHT + 2, MAX_ROW_HEIGHT)
        dimension.height = max(dimension.height or 0, wanted)

    def widen(self, cells: Ref, width: float) -> None:
        if width > self._width(cells.left):
            self._widths[cells.left] = min(width, MAX_COLUMN_WIDTH)

    def hide(self, cells: Ref) -> None:
        """Hides these cells' columns. Later paragraphs reach further, to keep their width."""
        for column in range(cells.left, cells.right + 1):
            self._widths[column] = 0
            self.sheet.openpyxl.column_dimensions[column_letter(column)].hidden = True
        self.span += cells.columns
        self._progress.right = max(self._progress.right, self.span)

    def _label_row(self, label: str, remark: str) -> None:
        self.sheet.values(self.row, 1, label, theme.LABEL)
        if remark:
            self.sheet.values(self.row, 3, remark, theme.REMARK)
        self.gap()

    def _paragraph(self, ref: Ref, text: str, style: Style) -> Ref:
        self._wrap(ref.resized(1, self.span), text, style)
        self.gap()
        return ref

    def _wrap(self, cells: Ref, text: str, style: Style) -> None:
        """Excel does not fit the height of merged cells, so it is estimated here."""
        from openpyxl.worksheet.cell_range import CellRange

        self.sheet.openpyxl.merged_cells.ranges.add(CellRange(cells.local))
        per_width = 0.82 if style.font != theme.PROSE.font else 0.92 if style.bold else 1.08
        letters = self._width(cells.left, cells.columns) * per_width
        lines = len(textwrap.wrap(text[:4000], int(letters))) or 1
        self.set_height(cells.bottom, lines * max(style.size, 11) / 11 - (cells.rows - 1))

    def _width(self, left: int, columns: int = 1) -> float:
        return sum(self._widths.get(k, theme.COLUMN_WIDTH) for k in range(left, left + columns))

    def finish(self) -> None:
        sheet = self.sheet.openpyxl
        sheet.sheet_view.showGridLines = False
        sheet.sheet_format.defaultColWidth = theme.COLUMN_WIDTH
        for column, width in self._widths.items():
            sheet.column_dimensions[column_letter(column)].width = width or theme.COLUMN_WIDTH
        sheet.sheet_properties.tabColor = f"FF{TAB_COLORS.get(self.role, theme.ACCENT)}"
        for (hidden, zero), blocks in self._formatted.items():
            format_numbers(self.sheet, blocks, hidden, zero)
        rows = min(self.row - 1, self.printed.rows or self.row)
        used = Ref(self.sheet.title, 1, 1, rows, self.printed.columns or self._progress.right)
        sections = [row for row in self._progress.sections if row < rows]
        set_up_printing(self.sheet, used, self._width(1, used.columns), sections)
        if not self.printed.at_all:
            skip_in_printing(self.sheet, Ref(self.sheet.title, 1, self.span + 1))


def _without_text(formula: str) -> str:
    return "".join(formula.split('"')[::2])
