"""Rectangles of cells, and how Excel spells them."""

import re
from dataclasses import dataclass, field
from functools import cache
from operator import index

from xlreg.data.places import column_letter, column_number

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384

_CELL = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]+)", re.IGNORECASE)
# In the R1C1 style, R, C and RC are references, and so is the start of R2_adjusted.
# Data_Form is one of Excel's built-in names.
_RESERVED = re.compile(r"(R|C|RC)([0-9].*)?|TRUE|FALSE|DATA_FORM|.*_X[0-9A-F]{4}.*")
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_.]{0,254}")


def is_name(word: str) -> bool:
    """Whether Excel reads a word as a name, and not as a reference in either of its styles."""
    cell = _CELL.fullmatch(word)
    if cell and column_number(cell[1]) <= MAX_COLUMNS and 0 < int(cell[2]) <= MAX_ROWS:
        return False
    return bool(_WORD.fullmatch(word)) and not _RESERVED.fullmatch(word.upper())


@cache
def sheet_prefix(title: str) -> str:
    bare = title.isalpha() and is_name(title)
    return f"{title}!" if bare else "'{}'!".format(title.replace("'", "''"))


@dataclass(frozen=True, slots=True)
class Ref:
    """A rectangle of cells. Its place counts from 1; indexing into it counts from 0."""

    sheet: str
    top: int
    left: int
    rows: int = 1
    columns: int = 1

    @classmethod
    def parse(cls, address: str, sheet: str = "") -> "Ref":
        """The cells at an address, which lie on `sheet` unless the address names its own."""
        title, _, cells = address.rpartition("!")
        if title.startswith("'"):
            title = title[1:-1].replace("''", "'")
        corners = _CELL.findall(cells)
        top, left = int(corners[0][1]), column_number(corners[0][0])
        bottom, right = int(corners[-1][1]), column_number(corners[-1][0])
        return cls(title or sheet, top, left, bottom - top + 1, right - left + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def bottom(self) -> int:
        return self.top + self.rows - 1

    @property
    def right(self) -> int:
        return self.left + self.columns - 1

    @property
    def local(self) -> str:
        return self._spelled("")

    def __str__(self) -> str:
        return sheet_prefix(self.sheet) + self._spelled("$")

    def __getitem__(self, key: tuple[int | slice, int | slice]) -> "Ref":
        down, rows = _span(key[0], self.rows)
        across, columns = _span(key[1], self.columns)
        return Ref(self.sheet, self.top + down, self.left + across, rows, columns)

    def resized(self, rows: int, columns: int) -> "Ref":
        return Ref(self.sheet, self.top, self.left, rows, columns)

    def shifted(self, down: int) -> "Ref":
        return Ref(self.sheet, self.top + down, self.left, self.rows, self.columns)

    def _spelled(self, anchor: str) -> str:
        first = f"{anchor}{column_letter(self.left)}{anchor}{self.top}"
        if self.rows == self.columns == 1:
            return first
        return f"{first}:{anchor}{column_letter(self.right)}{anchor}{self.bottom}"


@dataclass(frozen=True, slots=True)
class Named(Ref):
    """Cells that formulas call by their defined name. A part of them is a plain Ref again."""

    name: str = field(kw_only=True)

    def __str__(self) -> str:
        return self.name


def _span(key: int | slice, size: int) -> tuple[int, int]:
    if not isinstance(key, slice):
        return range(size)[index(key)], 1
    span = range(size)[key]
    if not span or span.step != 1:
        raise IndexError(f"{key} of {size} cells is not a rectangle")
    return span.start, len(span)
