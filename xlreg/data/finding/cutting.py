"""Cutting a table out of its grid, once its header row is known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from xlreg.data.columns.cells import Cells, content_of, text_of
from xlreg.data.columns.spelling import Content, fold, unique_name
from xlreg.data.columns.texts import Ints
from xlreg.data.columns.typed import Field
from xlreg.data.finding.header import SAMPLE_ROWS, contents_of, first_filled
from xlreg.data.finding.request import Request, Rules
from xlreg.data.finding.rows import keep_data
from xlreg.data.finding.summaries.formulas import stated_summaries
from xlreg.data.finding.summaries.search import without_totals
from xlreg.data.finding.tidying import fill_merged
from xlreg.data.formats.grid import Grid
from xlreg.data.limits import HEAD_ROWS
from xlreg.data.places import column_letter
from xlreg.data.table import Table
from xlreg.errors import DataError, LimitError

NO_HEADER = -1
_UNHEADED = "No header row was found, so the columns go by their letters."


def cut_table(grid: Grid, header: int, run: Sequence[int], request: Request) -> Table:
    """The table under this row. `run` picks one of several that stand side by side."""
    headed = header != NO_HEADER
    heads = list(map(text_of, grid.rows[header])) if headed else [""] * grid.width
    keys = list(map(fold, heads))
    start = header + 1 if headed else _first_data_row(grid)
    width = grid.counts[header] if grid.counts and headed else grid.width
    wanted = _table_columns(grid, heads[:width], start, request, run)
    if request.others and len(wanted) > (request.most_columns or len(wanted)):
        raise LimitError(
            f"{grid.source or 'The range'} has {len(wanted):,} columns, past the limit of "
            f"{request.most_columns:,} for a model that takes them all. Name the ones to use."
        )
    named = [j for j in wanted if keys[j] in request.keys] or wanted
    strangers = _strangers(wanted, heads, named) if headed else set()
    margins = [j for j in (wanted[0] - 1, wanted[-1] + 1) if 0 <= j < grid.width and not heads[j]]
    complete = request.others or not grid.partial or not request.keys <= set(keys)
    if not complete:  # the first column and the first of words are kept for a totals row's label
        words = (contents_of(grid.rows[start : start + SAMPLE_ROWS]) == Content.TEXT).any(axis=0)
        wanted = sorted({wanted[0], int(words.argmax()), *named}.intersection(wanted))
    grid = fill_merged(grid, start, wanted if request.others else named, named)
    overflow = [width] if width < grid.width else []
    # Read in the model's order, the predictors lie side by side and need no second copy.
    rank = {fold(name): i for i, name in enumerate(request.columns)} if grid.partial else {}
    order = sorted({*wanted, *overflow, *margins}, key=lambda j: (rank.get(keys[j], len(rank)), j))
    cells = dict(zip(order, grid.columns(start, grid.filled_height(), order), strict=True))
    positions, taken = np.arange(start, start + len(cells[order[0]])), set(keys)
    names = {j: heads[j] or unique_name(_letter_name(grid, j), taken) for j in sorted(order)}
    placed = {j: Field(name, cells[j], grid.places[j], positions) for j, name in names.items()}
    if headed and len(wanted) > 1 and not heads[wanted[0]] and _counts_rows(cells[wanted[0]]):
        wanted = wanted[1:]
    fields = _told_apart([placed[j] for j in wanted], taken)
    notes = grid.notes if headed or request.reading.header == 0 else (*grid.notes, _UNHEADED)
    neighbours, height = grid.samples(start) or fields, max(grid.height, start + len(positions))
    given = replace(request.reading.conventions, usual_mark=grid.usual_mark, neighbours=neighbours)
    table = Table(fields, height, notes, grid.source, request.path, given)
    if grid.first_row > grid.places[0].steps[0]:
        table = table.take(np.flatnonzero(table.row_numbers >= grid.first_row))
    rules = Rules(
        used=request.columns,
        chosen=request.chosen or grid.excluded is not None,
        drop_empty=complete,
        margins=[placed[j] for j in margins],
        strangers=[names[j] for j in wanted if j in strangers],
        header=grid.places[0].steps[header] if headed else 0,
    )
    table = keep_data(table, rules)
    if not request.keep_totals:
        table = without_totals(
            table, replace(rules, summaries=stated_summaries(table, grid.extras))
        )
    for j in overflow:
        if cells[j].contents.any():
            _refuse_overflow(placed[j], table.input_rows - start)
    return _without_hidden(table, grid, request)


def _strangers(wanted: Sequence[int], heads: Sequence[str], named: Sequence[int]) -> set[int]:
    """Columns without a header, those that label them, and those beyond: a ToolPak's output."""
    bare = {j for j in wanted[1:] if not heads[j]}
    apart = {*bare, *(j - 1 for j in bare)} - set(named if len(named) < len(wanted) else ())
    runs = (list(run) for _, run in groupby(wanted, apart.__contains__))
    return {j for run in runs if set(named).isdisjoint(run) for j in run}


def _told_apart(fields: list[Field], taken: set[str]) -> list[Field]:
    """Numbers a column of one value, or of correlations, where another of its name holds data."""
    counts = Counter(each.name for each in fields)
    twins = {j: each.cells for j, each in enumerate(fields) if counts[each.name] > 1}
    heads = {
        j: list(filter(None, map(c.text, range(len(c))[:HEAD_ROWS]))) for j, c in twins.items()
    }
    side = len(fields) - len(counts)  # of a square table of the repeated names
    varies = {j: len(set(texts)) > 1 and len(texts) > side for j, texts in heads.items()}
    with_data = {fields[j].name for j in varies if varies[j]}
    return [
        f._replace(name=unique_name(f.name, taken)) if f.name in with_data and not varies[j] else f
        for j, f in enumerate(fields)
    ]


def _without_hidden(table: Table, grid: Grid, request: Request) -> Table:
    """Leaves out the rows that the sheet excludes, and if asked those that it hides."""
    if grid.excluded is not None:
        out = np.isin(table.row_numbers, grid.excluded)
        note = f"Read a worked workbook's data. Rows left out by its Include column: {out.sum():,}."
        table = table.take(np.flatnonzero(~out), [note])
    numbers = grid.extras.hidden
    if not numbers or not (hidden := np.isin(table.row_numbers, numbers)).any():
        return table
    which = f"{hidden.sum():,} hidden or filtered {'row' if hidden.sum() == 1 else 'rows'}"
    which += f", from {table.row_label(int(hidden.argmax()))}"
    if request.reading.visible_only:
        return table.take(np.flatnonzero(~hidden), [f"Left out {which}."])
    note = f"Used {which}; visible_only=True (--visible-only) leaves such rows out."
    return replace(table, notes=(*table.notes, note))


def _refuse_overflow(beyond: Field, rows: Ints) -> None:
    if (filled := beyond.cells.contents[rows] != Content.BLANK).any():
        raise DataError(
            f"{beyond.holds(rows[filled.argmax()])}, beyond the header's last column, so the cells "
            "of its row may have shifted. Put quotation marks round any value with the separator."
        )


def _first_data_row(grid: Grid) -> int:
    """In a table without a header, the first row under any title."""
    top = first_filled(grid.rows)
    contents = contents_of(grid.rows[top : top + SAMPLE_ROWS])
    return top + int(((contents >= Content.NUMBER).any(axis=1) | contents.all(axis=1)).argmax())


def _letter_name(grid: Grid, j: int) -> str:
    place = grid.places[j]
    return f"row {place.line or j + 1}" if place.across else column_letter(place.line or j + 1)


def _counts_rows(cells: Cells) -> bool:
    """Whether a column without a header is the row index that pandas and R write."""
    head = [cells.text(i) for i in range(min(len(cells), SAMPLE_ROWS))]
    return any(head == [str(i + first) for i in range(len(head))] for first in (0, 1))


def runs_of_columns(grid: Grid, header: int) -> list[list[int]]:
    """The groups of columns that empty ones set apart, from this row down."""
    rows = grid.rows[header : header + HEAD_ROWS]
    in_use = groupby(range(grid.width), lambda j: any(row[j] not in (None, "") for row in rows))
    return [list(run) for used, run in in_use if used]


def _table_columns(
    grid: Grid, heads: Sequence[str], start: int, request: Request, only: Sequence[int]
) -> list[int]:
    """The table's own columns, without empty ones and whatever lies beside it."""
    every = range(len(heads))
    rows = grid.rows[start : start + HEAD_ROWS]
    if all(heads) or not rows:
        return list(every) or [0]
    rows = [row for row in rows if any(content_of(cell) >= Content.NUMBER for cell in row)] or rows
    filled = np.array([[row[j] not in (None, "") for j in every] for row in rows])
    if not any(heads):
        return [j for j in every if filled[:, j].any()] or [0]
    headed = np.array([bool(head) for head in heads])
    runs = [list(only)] if only else runs_of_columns(grid, start - 1)
    runs = [[j for j in run if j in every] for run in runs if run[0] in every]
    named = [run for run in runs if any(fold(heads[j]) in request.keys for j in run)]
    main = named or [
        max(runs, key=lambda run: (filled[:, run] & headed[run]).sum() + headed[run].sum())
    ]
    cases = filled[:, [j for run in main for j in run if headed[j]]].any(axis=1)

    def in_step(columns: list[int]) -> bool:
        """Whether columns are filled in nearly the same rows as the table."""
        return bool(10 * (filled[:, columns].any(axis=1) != cases).sum() <= cases.sum())

    runs = [run for run in runs if run in main or (headed[run].all() and in_step(run))]
    return [j for run in runs for j in run if headed[j] or in_step([j])]
