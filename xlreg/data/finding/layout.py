"""Which sheet and which row are meant, judged by the names that the model uses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from xlreg.data.columns.cells import content_of, text_of
from xlreg.data.columns.spelling import Content, fold
from xlreg.data.finding import header as headers
from xlreg.data.finding.cutting import NO_HEADER, cut_table, runs_of_columns
from xlreg.data.finding.header import SAMPLE_ROWS, contents_of, first_filled, guess_header, names_in
from xlreg.data.finding.request import Request, block_choice
from xlreg.data.finding.tidying import lower_names, with_year_named, without_top_comments
from xlreg.data.formats.grid import Grid
from xlreg.data.limits import HEAD_ROWS
from xlreg.data.places import listed
from xlreg.data.table import Table
from xlreg.errors import DataError, Question

_ROWS_TO_DATA = 5  # under a header there may be units and an empty row


class _Candidate(NamedTuple):
    grid: Grid
    header: int
    run: Sequence[int]  # its columns, where the row heads several tables


def find_table(grids: Sequence[Grid], request: Request) -> Table:
    """The one table that the request fits."""
    filled = [grid for grid in grids if first_filled(grid.rows) < grid.height]
    if not filled:
        raise DataError(f"{grids[0].source or 'The range'} is empty.")
    if unstated := request.reading.header is None:
        filled = [without_top_comments(grid, request.keys) for grid in filled]
    tiered = (lower_names(grid, request.keys) for grid in filled if grid.extras.merges)
    found = list(_candidates(filled, request)) or list(_candidates(tiered, request))
    if unstated and not found:
        short = [with_year_named(g, request.keys) for g in filled if g.height < HEAD_ROWS]
        turned = [grid.transposed() for grid in short if _runs_across(grid, request)]
        found = list(_candidates(turned, request))
        filled = turned if not request.columns and len(turned) == len(filled) else filled
    return _only(found, request) if found else _best_guess(filled, request)


def _candidates(grids: Iterable[Grid], request: Request) -> Iterator[_Candidate]:
    """Each row that has all the names, and numbers under one of them."""
    for grid in grids if request.columns else ():
        for row in _possible_headers(grid, request):
            heads = grid.rows[row]
            named = [j for j, cell in enumerate(heads) if names_in([cell], request.keys)]
            below = (cells[j] for cells in grid.rows[row + 1 : row + SAMPLE_ROWS] for j in named)
            if request.named_in(heads) and any(content_of(c) >= Content.NUMBER for c in below):
                runs = runs_of_columns(grid, row) if len(named) > len(request.keys) else []
                runs = [run for run in runs if request.named_in(heads[j] for j in run)]
                yield from (_Candidate(grid, row, run) for run in (runs if runs[1:] else [[]]))
                if request.chosen:
                    break


def _possible_headers(grid: Grid, request: Request) -> Iterator[int]:
    if request.reading.header is not None:
        if (row := _stated_header(grid, request.reading.header)) not in (None, NO_HEADER):
            yield row
        return
    guess, top = guess_header(grid.rows), first_filled(grid.rows)
    if not request.words:  # numbers name columns only where a header would be
        yield top if guess is None else guess
        return
    # A title that happens to be a column's name is not the header.
    is_titled = guess is not None and len(request.keys) == 1 and request.named_in(grid.rows[guess])
    first = guess if guess and is_titled else top
    word = min(request.words)
    for row in range(first, min(grid.height, HEAD_ROWS)):
        if row in (guess, top):
            yield row
        elif word in fold("\n".join([cell for cell in grid.rows[row] if isinstance(cell, str)])):
            # A row of data has no words right above numbers.
            own, *under = contents_of(grid.rows[row : row + _ROWS_TO_DATA + 1])
            if any(((own == Content.TEXT) & (each >= Content.NUMBER)).any() for each in under):
                yield row


def _runs_across(grid: Grid, request: Request) -> bool:
    """Whether the variables are in rows, with their names in a column."""
    rows = [row[:SAMPLE_ROWS] for row in grid.rows]
    if request.columns:
        return any(map(request.named_in, zip(*rows, strict=True)))
    if grid.width <= grid.height or guess_header(grid.rows) is not None:
        return False
    numbers = contents_of(rows) >= Content.NUMBER
    return not numbers[:, 0].any() and bool(numbers[:, 1:].mean() > 0.5)


def _only(found: Sequence[_Candidate], request: Request) -> Table:
    """The first table of data, provided that the others hold the same."""
    found = [each for each in found if not _holds_statistics(each, request)] or found
    tables = {cut_table(*each, request): each.grid.places[0] for each in found}
    first, *others = [table for table in tables if table.n_rows] or tables
    for other, name in product(others, request.columns):
        if not first.field(name).same_cells(other.field(name)):
            one, two = (table.field(name).address(0) for table in (first, other))
            cause = f"Two tables have these columns, with different data from {one} and from {two}."
            if not request.path:
                raise DataError(f"{cause} Select one.")
            choices = [
                block_choice(table, np.arange(table.n_rows), place.steps[each.header], place.sheet)
                for (table, place), each in zip(tables.items(), found, strict=True)
                if table.n_rows
            ]
            raise Question(cause, choices)
    return first


def _holds_statistics(found: _Candidate, request: Request) -> bool:
    """Whether its rows are named as in a table of correlations, under the names or just before."""
    heads, *rows = found.grid.rows[found.header : found.header + _ROWS_TO_DATA + 1]
    keys = [fold(text_of(head)) for head in heads]
    named = [j for j in found.run or range(len(heads)) if keys[j] in request.keys]
    first = next((j for j in reversed(range(named[0])) if not keys[j]), 0)
    columns = range(max(first - 1, 0), named[-1] + 1)
    labels = ([row[j] for row in rows if text_of(row[j])][:2] for j in columns)
    return any(headers.names_statistics(two, keys) for two in labels)


def _best_guess(grids: Sequence[Grid], request: Request) -> Table:
    """The table with the most of the names, and among equals the first that looks like data."""

    def likelihood(grid: Grid, row: int) -> tuple[int, ...]:
        names = 0 if row == NO_HEADER else names_in(grid.rows[row], request.keys)
        cases = (contents_of(grid.rows[row + 1 : row + SAMPLE_ROWS]) >= Content.NUMBER).any(axis=-1)
        # A cover sheet has few numbers, and a report's rows are uneven.
        is_data = bool(cases.sum() > max(1, 0.8 * cases.size))
        return names, is_data, row <= first_filled(grid.rows) + _ROWS_TO_DATA, bool(cases.any())

    options = [(g, row) for g in grids if (row := _likeliest_header(g, request)) is not None]
    if not options:
        raise DataError(
            f"Row {request.reading.header} cannot be the header: it is not among the first "
            f"{HEAD_ROWS:,} rows of the data. Correct header= (--header)."
        )
    grid, row = max(options, key=lambda option: likelihood(*option))
    table = cut_table(grid, row, (), request)
    if not table.n_rows:
        raise DataError(f"{grid.source or 'The range'} has no rows of data under its header.")
    others = [other.places[0].sheet or "" for other in grids if other is not grid]
    note = f"Read {grid.source}; sheet= (--sheet) chooses {listed(others)} instead."
    return replace(table, notes=(note, *table.notes)) if others else table


def _stated_header(grid: Grid, header: int) -> int | None:
    if header is True or not header:
        return first_filled(grid.rows) if header else NO_HEADER
    steps = grid.places[0].steps[: grid.height]
    return steps.index(header) if header in steps else None


def _likeliest_header(grid: Grid, request: Request) -> int | None:
    if request.reading.header is not None:
        return _stated_header(grid, request.reading.header)
    top, guess = first_filled(grid.rows), guess_header(grid.rows)
    rows = grid.rows[top : top + SAMPLE_ROWS]
    names = [names_in(row, request.words) for row in rows] if request.words else [0]
    if any(names):
        return top + max(range(len(rows)), key=lambda i: (names[i], top + i == guess))
    if guess is not None:
        return guess
    return NO_HEADER if headers.numeric_columns(contents_of(rows)).any() else top
