"""Results as the rectangles of cells that a function spills."""

import math
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np

from xlreg.addin.arguments import Argument, areas_of
from xlreg.data import CellError
from xlreg.errors import LimitError
from xlreg.matrix import Floats
from xlreg.report import Grid, Remarks, Section

Cell = float | str | CellError
Rows = list[list[Cell]]
Shape = tuple[int, int]

UNDEFINED = CellError("#N/A")
BAD_NUMBER = CellError("#NUM!")
BAD_VALUE = CellError("#VALUE!")
MAX_CELLS = 20_000_000
# Excel turns a whole array from VBA into #VALUE! if one text in it is longer than this.
MAX_TEXT = 255


def cell(value: str | float) -> Cell:
    if isinstance(value, str):
        return value
    if math.isfinite(value):
        return float(value)
    return UNDEFINED if math.isnan(value) else BAD_NUMBER


def matrix(values: Floats | float) -> Rows:
    """Far quicker for many rows than `table`: it makes each row once, and tests no single cell."""
    grid = np.atleast_2d(values)
    rows: Rows = grid.tolist()
    for row, column in np.argwhere(~np.isfinite(grid)).tolist():
        rows[row][column] = cell(grid[row, column])
    return rows


def table(grid: Grid) -> Rows:
    rows = zip(grid.header, *grid.rows, strict=True) if grid.turned else [grid.header, *grid.rows]
    # Only a finite float equals itself after subtraction; the test spares a call for most cells.
    return [[v if type(v) is float and v - v == 0 else cell(v) for v in row] for row in rows]


def lines(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in textwrap.wrap(text, MAX_TEXT)]


def with_notes(rows: Rows, notes: Iterable[str], label: str = "Note") -> Rows:
    """Each is in the last column, to run on past the spill: empty text would cut it off."""
    between = [""] * (len(rows[0]) - 2)
    said: Rows = [[label, *between, line] for line in lines(notes)]
    return stacked([rows, said]) if said else rows


def sections(parts: Sequence[Section]) -> Rows:
    """Titled tables one under another, and then the remarks."""
    rows = stacked([[part.title], *table(part)] for part in parts if isinstance(part, Grid))
    for part in parts:
        rows = with_notes(rows, part.lines, part.title) if isinstance(part, Remarks) else rows
    return rows


def stacked(blocks: Iterable[Rows]) -> Rows:
    """With an empty row between blocks. Empty text pads them, since Excel shows Empty as 0."""
    rows = [row for block in blocks if block for row in ([], *block)][1:]
    return padded(rows)


def padded(rows: Rows) -> Rows:
    width = max(map(len, rows))
    return [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]


def beside(blocks: Sequence[Rows]) -> Rows:
    if len(blocks) == 1:
        return blocks[0]
    return [[cell for row in rows for cell in row] for rows in zip(*blocks, strict=True)]


def check_size(shape: Shape) -> None:
    """For the functions whose result can be far larger than their arguments."""
    if shape[0] * shape[1] > MAX_CELLS:
        size = f"{shape[0]:,}×{shape[1]:,}"
        raise LimitError(f"The result would be {size}, and the limit is {MAX_CELLS:,} cells.")


def failure(cause: str, shape: Shape = (1, 1), error: CellError = BAD_VALUE) -> Rows:
    """Errors in the result's shape, so that formulas which point into it fail too; then why."""
    height, width = shape if 0 < shape[0] * shape[1] <= MAX_CELLS else (1, 1)
    why = lines([cause])
    why += [""] * (height - len(why))
    return [[*[error] * width, line] for line in why]


def inherited_failure(arguments: Iterable[Argument]) -> tuple[str, CellError] | None:
    """The cause and the error of a nested call that failed, which explain the outer failure."""
    for area in (area for argument in arguments for area in areas_of(argument)):
        *errors, cause = area.rows[0] or [None]
        failed = errors and all(error in (BAD_VALUE, BAD_NUMBER) for error in errors)
        if area.top is None and failed and isinstance(cause, str) and cause:
            return " ".join(str(row[-1]) for row in area.rows).strip(), errors[0]
    return None
