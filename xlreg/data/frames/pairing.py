"""y, x and weights, given apart as LINEST takes them, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from xlreg.data.columns.cells import Cells, content_of, is_scalar
from xlreg.data.columns.spelling import Content, fold, unique_name
from xlreg.data.columns.typed import UNSTATED, Conventions, Field
from xlreg.data.finding.header import first_filled, guess_header
from xlreg.data.finding.request import Rules
from xlreg.data.finding.rows import keep_data
from xlreg.data.finding.summaries.search import without_totals
from xlreg.data.formats.grid import Grid, as_areas, grids, side_by_side
from xlreg.data.frames import dataframes
from xlreg.data.frames.arrays import array_columns
from xlreg.data.frames.dataframes import as_fields, check_indexes, index_of, unequal
from xlreg.data.places import Place, quoted
from xlreg.data.table import Table
from xlreg.errors import DataError


class Paired(NamedTuple):
    table: Table
    responses: tuple[str, ...]
    predictors: tuple[str, ...]
    weights: str | None


@dataclass
class _Part:
    """One argument, or one area of it: a range, or columns that have no header to find."""

    role: str
    data: Grid | Sequence[Field]
    start: int = 0  # the first row under the header

    def __post_init__(self) -> None:
        self.grid = self.data if isinstance(self.data, Grid) else None
        self.height = self.data.height if isinstance(self.data, Grid) else len(self.data[0].cells)

    @property
    def length(self) -> int:
        return self.height - self.start

    @property
    def filled_length(self) -> int:
        """The length without the empty rows at the end of a range."""
        return max(self.grid.filled_height() - self.start, 0) if self.grid else self.length

    def fields(self, count: int) -> Sequence[Field]:
        data = self.data
        return data.fields(self.start, self.start + count) if isinstance(data, Grid) else data


def pair(y: Any, x: Any = None, weights: Any = None, conventions: Conventions = UNSTATED) -> Paired:
    """`weights` are values, or the name of one of x's columns."""
    check_indexes({"y": index_of(y), "x": index_of(x), "weights": index_of(weights)})
    first, *_ = parts = _split(y, "y")
    if x is not None:
        parts += _split(x, "x", first.height, bool(first.grid and first.grid.places[0].across))
    if weights is not None and not isinstance(weights, str):
        parts += _split(weights, "weights", first.height)
    notes = _find_headers(parts)
    count, taken = _common_length(parts), set[str]()
    named = {role: _named(parts, role, count, taken) for role in ("y", "x", "weights")}
    responses, predictors, weight = (tuple(f.name for f in some) for some in named.values())
    if len(weight) > 1:
        raise DataError(f"weights must be one column, but has {len(weight)}.")
    fields = [each for some in named.values() for each in some]
    if has_texts := any(each.cells.ids is not None for each in fields):
        conventions = replace(conventions, neighbours=fields)
    table = Table(fields, first.height, notes, conventions=conventions, index=index_of(y))
    if any(part.grid for part in parts):
        rules = Rules(responses + predictors)
        table = without_totals(keep_data(table, rules), rules)
    elif has_texts or table.index is not None:
        table = without_totals(table, Rules())
    if x is None:
        predictors = (unique_name("x", taken),)
        counter = as_fields(predictors, [_counter(named["y"], table)])
        table = replace(table, fields=[*table.fields, *counter])
    if isinstance(weights, str):
        weight = (table.find(weights),)
        predictors = tuple(name for name in predictors if name != weight[0])
    return Paired(table, responses, predictors, weight[0] if weight else None)


def with_column(table: Table, values: Any, name: str) -> tuple[Table, str]:
    """The table with one more column, and the name that the column got.

    The values match either the table's rows or the whole range that it was read from.
    """
    check_indexes({"The table": table.index, name: index_of(values)})
    part, *_ = parts = _split(values, name, table.n_rows)
    _find_headers(parts)
    field, *more = [field for each in parts for field in each.fields(each.length)]
    if more:
        raise DataError(f"{name} must be one column.")
    first = int(table.input_rows[0]) if table.n_rows else 0
    spanned = table.input_rows - first
    if part.height == table.input_height and first >= part.start:
        rows = table.input_rows - part.start
    elif table.n_rows in (part.filled_length, part.length):
        rows = np.arange(table.n_rows)
    elif table.n_rows and part.length in (spanned[-1] + 1, table.input_height - first):
        rows = spanned
    else:
        raise unequal("The table", table.n_rows, name, part.filled_length)
    name = unique_name(field.name or name, set(map(fold, table.names)))
    added = Field(name, field.cells.take(rows), field.place, rows + part.start)
    return replace(table, fields=[*table.fields, added]), name


def _split(source: Any, role: str, count: int | None = None, across: bool = False) -> list[_Part]:
    """An argument's areas or columns.

    `count` cases are expected, which tells rows from columns; `across` settles it for a square.
    """
    if isinstance(source, np.ndarray) and not source.dtype.names:
        if source.ndim not in (1, 2) or source.shape[1:] == (0,):
            raise DataError(f"{role} must be a column or a table, but its shape is {source.shape}.")
        if source.ndim == 1:
            source = source[:, None]
        elif _runs_across(len(source), source.shape[1], count) and len(source) + 1 != count:
            source = source.T
        return [_Part(role, as_fields([""] * source.shape[1], array_columns(source)))]
    if isinstance(source, Table):
        return [_Part(role, source.fields)]
    if fields := dataframes.frame_fields(source, role):
        return [_Part(role, fields)]
    if areas := as_areas(source):
        if any(len(set(map(len, area.rows))) > 1 for area in areas):
            raise DataError(f"The rows of {role} differ in length. Use None for a blank cell.")
        if len(areas) > 1 and {(a.top, len(a.rows)) for a in areas} == {(areas[0].top, 1)}:
            pieces_of_a_row = [grid for area in areas for grid in grids([area])]
            return [_Part(role, side_by_side(pieces_of_a_row).transposed())]
        return [_Part(role, _upright(grid, count, across)) for grid in grids(areas)]
    if is_scalar(source):
        raise DataError(
            f"{role} must be a range or a list of values, but is {quoted(str(source))}."
        )
    if isinstance(source, list | tuple) and source and isinstance(source[0], str):
        return [_Part(role, Grid([[cell] for cell in source], [Place(range(1, len(source) + 1))]))]
    cells = dataframes.column_cells(source, role)
    return [_Part(role, as_fields([getattr(source, "name", None)], [cells]))]


def _runs_across(height: int, width: int, count: int | None) -> bool:
    if count is None:
        return width > height and (height == 1 or width > 2 * height)
    return abs(width - count) <= 1 and abs(width - count) < abs(height - count) and width > height


def _upright(grid: Grid, count: int | None, across: bool) -> Grid:
    follows_y = across and grid.width == count
    return grid.transposed() if follows_y or _runs_across(grid.height, grid.width, count) else grid


def _find_headers(parts: Sequence[_Part]) -> tuple[str, ...]:
    """Sets where each part's data starts, and returns notes on what could be mistaken."""
    ranges, notes = [(part, part.grid) for part in parts if part.grid], []
    for part, grid in ranges:
        header = guess_header(grid.rows)
        part.start = 0 if header is None else header + 1
    for part, grid in ranges:
        # Ranges of one height start together, so numbers beside a header are a header too.
        other, beside = max(ranges, key=lambda r: r[0].start * (r[0].height == part.height))
        own, its = grid.places[0], beside.places[0]
        starts_lower = own.line and its.line and own.steps[0] == its.steps[0] + 1
        if other.height == part.height and part.start < other.start and not starts_lower:
            part.start = other.start
            if max(map(content_of, grid.rows[part.start - 1])) >= Content.NUMBER:
                notes.append(
                    f"The numbers in {own.row_label(part.start - 1)} of {part.role} were "
                    f"read as its header, because {other.role} has a header there."
                )
    for part, grid in ranges:
        # Nothing in a column of labels shows its header, but for being one row too many.
        top = first_filled(grid.rows)
        longer = any(other.length == part.height - top - 1 for other in parts)
        if not part.start and longer and max(map(content_of, grid.rows[top])) == Content.TEXT:
            part.start = top + 1
    return tuple(notes)


def _common_length(parts: Sequence[_Part]) -> int:
    """How many rows all the parts have, apart from the empty ones at the end of a range."""
    count, at = max((part.filled_length, -i) for i, part in enumerate(parts))
    for i, part in enumerate(parts):
        if part.length < count:
            short, long = (part.role, part.length), (parts[-at].role, count)
            raise unequal(*short, *long) if i < -at else unequal(*long, *short)
    if not count:
        raise DataError("y holds no values.")
    return count


def _named(parts: Sequence[_Part], role: str, count: int, taken: set[str]) -> list[Field]:
    fields = [field for part in parts if part.role == role for field in part.fields(count)]
    several = len(fields) > 1
    return [
        Field(unique_name(name or (f"{role}{j}" if several else role), taken), cells, place, rows)
        for j, (name, cells, place, rows) in enumerate(fields, 1)
    ]


def _counter(responses: Sequence[Field], table: Table) -> Cells:
    """LINEST's x where none is given: 1, 2, 3, ... Blank rows on top keep their numbers."""
    above = int(table.input_rows[0]) - responses[0].position(0) if table.n_rows else 0
    filled = np.any([each.cells.take(slice(above)).contents for each in responses], axis=0)
    return Cells(np.arange(1.0, table.n_rows + 1) + (above - filled.sum()), finite=True)
