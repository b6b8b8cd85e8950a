"""A grid as it is meant: without comments, and with what merged cells and corners leave unsaid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from xlreg.data.columns.cells import content_of, text_of
from xlreg.data.columns.spelling import Content, fold
from xlreg.data.finding.header import SAMPLE_ROWS, holds_years, is_comment, names_in
from xlreg.data.formats.grid import Grid, is_blank
from xlreg.data.limits import HEAD_ROWS
from xlreg.data.places import quoted

# As accounts, R, the FAO and the World Bank head a year's column; or with a flag, as in 2024 (p).
_YEAR = re.compile(r"^(?:FY ?|[XY])?(\d{4}) ?(?:\[YR\1\]|\*+|\(?[A-Za-z]\)?)?$")


def _with_cells(grid: Grid, cells: dict[tuple[int, int], Any], *notes: str) -> Grid:
    rows = list(grid.rows)
    for (i, j), value in cells.items():
        rows[i] = [*rows[i][:j], value, *rows[i][j + 1 :]]
    return replace(grid, rows=rows, notes=(*grid.notes, *notes))


def _merged(grid: Grid) -> Iterator[tuple[int, int, int]]:
    """Each cell that a merge covers: its column, the row that holds the value, and its own row."""
    for column, first, last in sorted(grid.extras.merges):
        if place := grid.find(first, column):
            top, j = place
            yield from ((j, top, i) for i in range(grid.height)[top + 1 : top + 1 + last - first])


def fill_merged(grid: Grid, start: int, columns: Sequence[int], named: Sequence[int]) -> Grid:
    """The grid with each merged value of these columns in all its rows, from `start` down.

    A row needs a value of its own in a `named` column, or one tall case would count several times.
    """
    cells, note = {}, ""
    for j, top, i in _merged(grid):
        value, own = grid.rows[top][j], [grid.rows[i][k] for k in named]
        if top >= start and j in columns and value is not None and not is_blank(own):
            cells[i, j] = value
            note = note or f"{quoted(text_of(value))} at {grid.places[j].address(top, '')}"
    note = f"Merged cells, such as {note}, count for each of their rows."
    return _with_cells(grid, cells, note) if cells else grid


def lower_names(grid: Grid, keys: set[str]) -> Grid:
    """The grid with merged names in their last row too, where a tiered header has the others."""
    last = {(top, j): i for j, top, i in _merged(grid) if names_in([grid.rows[top][j]], keys)}
    return _with_cells(grid, {(i, j): grid.rows[top][j] for (top, j), i in last.items()})


def without_top_comments(grid: Grid, keys: set[str]) -> Grid:
    """The grid with empty rows for the # lines above the data. One of those may be the header."""
    if not any(is_comment(row[0]) for row in grid.rows[:SAMPLE_ROWS]):
        return grid
    rows = list(grid.rows)
    numbered = (i for i, r in enumerate(rows[:HEAD_ROWS]) if Content.NUMBER in map(content_of, r))
    top = next((i for i, row in enumerate(rows) if not (is_comment(row[0]) or is_blank(row))), 0)
    data = next((i for i in numbered if i >= top and text_of(rows[i][0])[:2] != "# "), 0)
    widths = [
        max((j for j, c in enumerate(r, 1) if text_of(c)), default=0) for r in rows[: data + 3]
    ]
    # Far above the data, a comment has as many words as it has columns by chance.
    possible = (i for i in range(data) if i >= min(top, data - 2) or names_in(rows[i], keys))
    header = max(
        (i for i in possible if widths[data] <= widths[i] <= max(widths[data:])),
        default=None,
        key=lambda i: (names_in(rows[i], keys), not is_comment(rows[i][0]), i),
    )
    for i in filter(lambda i: is_comment(rows[i][0]), range(data)):
        if i != header:
            rows[i] = [None] * grid.width
        elif fold(name := rows[i][0].lstrip("# ")) in keys:  # as numpy writes a header: # x,y
            rows[i] = [name, *rows[i][1:]]
    return replace(grid, rows=rows)


def with_year_named(grid: Grid, keys: set[str]) -> Grid:
    """The grid with Year as the name of a row of years, if the model uses that name."""
    if "year" in keys and not any(names_in(row[:3], {"year"}) for row in grid.rows):
        for i, heads in enumerate(grid.rows[:SAMPLE_ROWS]):
            row = [_YEAR.sub(r"\1", cell) if isinstance(cell, str) else cell for cell in heads]
            if holds_years(row):
                corner = list(map(content_of, row)).index(Content.NUMBER)
                cells = ["Year"] * corner + row[corner:]
                return _with_cells(grid, {(i, j): cell for j, cell in enumerate(cells)})
    return grid
