"""Cells and ranges as people type them, and as messages name them."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from xlreg.data.limits import MAX_COLUMNS, MAX_ROWS

_RANGE = re.compile(":".join([r"([A-Za-z]{0,3})([1-9][0-9]{0,8})?"] * 2))


@cache
def column_letter(column: int) -> str:
    """The letters of a 1-based column number."""
    ahead, last = divmod(column - 1, 26)
    return (column_letter(ahead) if ahead else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**i for i, c in enumerate(reversed(letters.upper())))


def cell_address(sheet: str | None, row: int, column: int) -> str:
    cell = f"{column_letter(column)}{row}"
    if not sheet:
        return cell
    return (
        f"{sheet}!{cell}" if sheet.isidentifier() else "'" + sheet.replace("'", "''") + f"'!{cell}"
    )


def quoted(text: str) -> str:
    """A user's text, short and printable enough for a message."""
    shown = "".join(c if c.isprintable() else " " for c in text[:60])
    return f'"{shown}…"' if len(text) > 60 else f'"{shown}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(map(quoted, names[:most])) + (" and more" if len(names) > most else "")


class Place(NamedTuple):
    """Where one variable's cells came from."""

    steps: Sequence[int]  # each cell's row; its column where the variable runs across
    line: int | None = None  # the column (or row) that they share; None off a sheet
    sheet: str | None = None
    across: bool = False

    def address(self, position: int, name: str) -> str:
        if self.line is None:
            return f"{self.row_label(position)} of {name}"
        step = self.steps[position]
        row, column = (self.line, step) if self.across else (step, self.line)
        return cell_address(self.sheet, row, column)

    def row_label(self, position: int) -> str:
        step = self.steps[position]
        if not self.across:
            return f"row {step}"
        return f"column {step if self.line is None else column_letter(step)}"


class Window(NamedTuple):
    """1-based, with both ends included."""

    sheet: str | None = None
    top: int = 1
    left: int = 1
    bottom: int = MAX_ROWS + 1
    right: int = MAX_COLUMNS


def parse_range(text: str) -> Window | None:
    """From B2:D40, A:D, 3:90 or 'My sheet'!$B$2:$D$40."""
    sheet, _, cells = text.strip().removeprefix("=").rpartition("!")
    match = _RANGE.fullmatch(cells.replace("$", "").replace(" ", ""))
    if not match or not (match[1] or match[2]) or not (match[3] or match[4]):
        return None
    if sheet.startswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    whole = Window()
    top, bottom = sorted([int(match[2] or whole.top), int(match[4] or whole.bottom)])
    left, right = sorted([column_number(match[1]) or 1, column_number(match[3]) or whole.right])
    return Window(sheet or None, top, left, bottom, right)
