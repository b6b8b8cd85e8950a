"""A table before it has a model: what each of its columns holds."""

import numpy as np

from xlreg.data import Labels, Table
from xlreg.errors import XlregError
from xlreg.model import (
    as_typed,
)
from xlreg.report.sections import Cell, Column, Grid, Remarks, Section

_COLUMNS = (
    Column("name", "text", "Column"),
    Column("kind", "text", "Kind"),
    Column("gaps", "count", "Gaps"),
    Column("values", "text", "Values"),
)


def survey(table: Table) -> list[Section]:
    rows, problems = [], []
    for name in table.names:
        try:
            rows.append(describe(table, name))
        except XlregError as error:
            rows.append((name, "unclear", "", "see below"))
            problems.append(f"{name}: {error}")
    return [
        Grid(f"{table.source}: {table.n_rows:,} rows", _COLUMNS, rows, "columns"),
        Remarks("Notes", [*table.notes, *problems], "notes"),
    ]


def describe(table: Table, name: str) -> tuple[Cell, ...]:
    column = table.column(name)
    gaps = len(column.missing)
    if gaps == table.n_rows:
        return name, "empty", gaps, ""
    if isinstance(column, Labels):
        first = ", ".join(level[:20] for level in column.levels[:3])
        more = ", ..." if len(column.levels) > 3 else ""
        return name, "category", gaps, f"{len(column.levels):,} different: {first}{more}"
    kind = f"{column.kind} ({column.unit})" if column.unit else column.kind
    ends = (np.nanmin(column.values), np.nanmax(column.values))
    return name, kind, gaps, " to ".join(as_typed(column, end, 7) for end in ends)
