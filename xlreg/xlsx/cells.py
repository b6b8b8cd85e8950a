"""Cells as XML: the one part of the file that openpyxl does not write.

It cannot store a formula together with its result, and it rounds doubles to 16 digits.

A sheet is cut into bands of rows that cross the same blocks. All rows of a band have the same
XML but for their numbers and values, so one join writes them, and no Python runs per number.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from xlreg.data.places import column_letter
from xlreg.xlsx.blocks import Block, Entry, Layout
from xlreg.xlsx.syntax import Resolver, check_length
from xlreg.xlsx.text import xml_text
from xlreg.xlsx.values import ERROR_TEXTS, Value, Values, error_codes

try:
    import orjson
except ImportError:  # It has no build for the browser.
    orjson = None  # type: ignore[assignment]

# A cell's type attribute, and the element that holds its value.
Content: TypeAlias = tuple[str, str]

# Few enough that a band's text stays in the processor's cache.
_BAND_CELLS = 20_000
_ERRORS = [(' t="e"', f"<v>{error}</v>") for error in ERROR_TEXTS]


class CellWriter:
    """Writes the cells of each sheet of a book, and last the table of the text in them."""

    def __init__(self, resolve: Resolver) -> None:
        self._resolve = resolve
        self._strings: list[str] = []
        self._constants = _Contents(self._shared_text)

    def rows(self, layout: Layout, attributes: Mapping[int, str]) -> Iterator[tuple[bytes, int]]:
        """A calculated sheet's rows, in pieces, each with the number of cells in it."""
        for rows, blocks in _bands(layout, attributes):
            band = _Band(rows)
            band.write('<row r="', band.row_numbers(), f'"{attributes.get(rows.start, "")}>')
            for block in blocks:
                contents = _Contents(_result_text) if block.formula else self._constants
                band.add(block, self._resolve, contents)
            band.write("</row>")
            yield band.xml(), len(rows) * sum(block.ref.columns for block in blocks)

    def shared_strings(self) -> str:
        return "".join([f"<si>{_element('t', text)}</si>" for text in self._strings])

    def _shared_text(self, text: str) -> Content:
        self._strings.append(text)
        return ' t="s"', f"<v>{len(self._strings) - 1}</v>"


def _bands(layout: Layout, attributes: Mapping[int, str]) -> Iterator[tuple[range, list[Block]]]:
    """Runs of rows that are alike, each with the blocks that it crosses, from left to right."""
    starting: dict[int, list[Block]] = {}
    edges = {edge for row in attributes for edge in (row, row + 1)}
    for block in layout.blocks:
        starting.setdefault(block.ref.top, []).append(block)
        edges |= {block.ref.top, block.ref.bottom + 1}
        if block.entry in (Entry.ARRAY, Entry.SPILL):
            # Only its first row holds the formula.
            edges.add(block.ref.top + 1)
    crossed: list[Block] = []
    for top, end in pairwise(sorted(edges)):
        crossed = [block for block in crossed if block.ref.bottom >= top] + starting.get(top, [])
        crossed.sort(key=lambda block: block.ref.left)
        if crossed or top in attributes:
            height = _BAND_CELLS // (1 + sum(block.ref.columns for block in crossed)) + 1
            for start in range(top, end, height):
                yield range(start, min(start + height, end)), crossed


class _Contents(dict[Value, Content]):
    """The content of each value that is not a number. New text is added as it comes."""

    def __init__(self, content_of: Callable[[str], Content]) -> None:
        self[None] = "", ""
        self[False], self[True] = (' t="b"', "<v>0</v>"), (' t="b"', "<v>1</v>")
        self._content_of = content_of

    def __missing__(self, text: str) -> Content:
        self[text] = content = self._content_of(text)
        return content


class _Band:
    """The XML of some rows: texts that all share, and between them fields that differ by row."""

    def __init__(self, rows: range) -> None:
        self.rows = rows
        self._row_numbers: dict[int, list[str]] = {}
        self._texts = [""]
        self._fields: list[list[str]] = []

    def row_numbers(self, shift: int = 0) -> list[str]:
        """Those of the band, or of as many rows a little further down."""
        if shift not in self._row_numbers:
            numbers = np.arange(self.rows.start + shift, self.rows.stop + shift)
            self._row_numbers[shift] = _listed(numbers).split(",")
        return self._row_numbers[shift]

    def write(self, *pieces: str | list[str]) -> None:
        for piece in pieces:
            if isinstance(piece, str):
                self._texts[-1] += piece
            elif len(piece) == 1:  # One value serves every row.
                self._texts[-1] += piece[0]
            else:
                self._fields.append(piece)
                self._texts.append("")

    def add(self, block: Block, resolve: Resolver, contents: _Contents) -> None:
        assert block.values is not None
        ref, height = block.ref, len(self.rows)
        skipped = self.rows.start - ref.top
        cells = block.values[skipped : skipped + height]
        if height > 1 and _rows_are_alike(cells):
            cells, height = cells[:1], 1
        kinds, values = _spell_cells(cells.ravel("F"), contents)
        styles = [block.style] * ref.columns if isinstance(block.style, int) else block.style
        for across, style in enumerate(styles):
            column = slice(across * height, (across + 1) * height)
            letter = column_letter(ref.left + across)
            self.write(f'<c r="{letter}', self.row_numbers(), f'" s="{style}"')
            if kinds:
                self.write(kinds[column])
            if block.formula and block.entry is Entry.FILL:
                self._add_filled(block.formula.spelling(resolve), block)
            elif block.formula and skipped == across == 0:
                mark = ' cm="1"' if block.entry is Entry.SPILL else ""
                text = xml_text(block.formula.spelled)
                self.write(f'{mark}><f t="array" ref="{ref.local}">{text}</f>')
            else:
                self.write(">")
            if kinds:
                self.write(values[column], "</c>")
            else:
                self.write("<v>", values[column], "</v></c>")

    def _add_filled(self, pieces: list[str | int], block: Block) -> None:
        """Each row gets its formula in full: Excel shares none that refers to another sheet."""
        ref = block.ref
        last = [piece if isinstance(piece, str) else str(piece + ref.rows - 1) for piece in pieces]
        check_length("".join(last), ref)
        self.write("><f>")
        for piece in pieces:
            if isinstance(piece, str):
                # One letter beyond ASCII would make all of the band's text slower to join.
                self.write(xml_text(piece).encode("ascii", "xmlcharrefreplace").decode())
            else:
                self.write(self.row_numbers(piece - ref.top))
        self.write("</f>")

    def xml(self) -> bytes:
        row = [""] * (len(self._texts) + len(self._fields))
        row[::2] = self._texts
        pieces = row * len(self.rows)
        for place, field in enumerate(self._fields):
            pieces[2 * place + 1 :: len(row)] = field
        # Joining text and then encoding it is quicker than joining bytes.
        return "".join(pieces).encode()


def _rows_are_alike(cells: Values) -> bool:
    """By their bytes, since == takes TRUE for 1. The last row settles most cases at once."""
    first = cells[0].tobytes()
    return bool(first == cells[-1].tobytes() and first * len(cells) == cells.tobytes())


def _spell_cells(cells: Values, contents: _Contents) -> tuple[list[str] | None, list[str]]:
    """Each cell's type attribute and value element; or, if all are numbers, just their digits."""
    if cells.dtype == float:
        if np.isfinite(cells).all():
            return None, spell_numbers(cells).split(",")
        listed, others, numbers = [], [], cells
    else:
        listed = cells.tolist()
        others = [place for place, cell in enumerate(listed) if type(cell) is not float]
        if len(others) == len(listed):
            found = [contents[cell] for cell in listed]
            return [kind for kind, _ in found], [value for _, value in found]
        numbers = cells.copy()
        numbers[others] = 0
        numbers = numbers.astype(float)
    kinds = [""] * len(cells)
    values = f"<v>{spell_numbers(numbers)}</v>".replace(",", "</v>,<v>").split(",")
    for place in others:
        kinds[place], values[place] = contents[listed[place]]
    failed = np.flatnonzero(~np.isfinite(numbers))
    for place, code in zip(failed.tolist(), error_codes(numbers[failed]).tolist(), strict=True):
        kinds[place], values[place] = _ERRORS[code]
    return kinds, values


def spell_numbers(numbers: Values) -> str:
    """The shortest text that reads back as each double, with commas between."""
    with np.errstate(invalid="ignore"):
        whole = numbers.astype(np.int32)
    # Whole numbers need no ".0". Adding 0 turns -0, which Excel does not have, into 0.
    return _listed(whole if (whole == numbers).all() else numbers + 0.0)


def _listed(numbers: Values) -> str:
    if orjson:
        return orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY).decode()[1:-1]
    if sys.platform == "emscripten":  # JavaScript spells doubles several times as fast as repr.
        from js import TextEncoder
        from pyodide.ffi import to_js

        # The encoder takes an array as its text, which has commas between the numbers.
        return str(TextEncoder.new().encode(to_js(numbers)).to_bytes(), "ascii")
    return ",".join(map(repr, numbers.tolist()))


def _element(tag: str, text: str) -> str:
    space = ' xml:space="preserve"' if text != text.strip() or "\n" in text else ""
    return f"<{tag}{space}>{xml_text(text)}</{tag}>"


def _result_text(text: str) -> Content:
    return ' t="str"', _element("v", text)
