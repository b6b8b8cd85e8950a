"""A table's rows as candidates for being summaries, with the evidence that each needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from xlreg.data.columns.cells import Cells
from xlreg.data.columns.numbers import read_numbers
from xlreg.data.columns.spelling import Content, fold
from xlreg.data.columns.texts import Floats, Ints, as_slice
from xlreg.data.columns.typed import Field, Numbers
from xlreg.data.finding.header import numeric_columns
from xlreg.data.finding.request import Rules
from xlreg.data.finding.summaries.hints import RowLabels
from xlreg.data.table import Table
from xlreg.errors import DataError

# The evidence that makes a summary, in bits: bare, with a hint, and with a label that fits.
BARE, HINTED, LABELLED = 16, 10, 3
_MOST_COLUMNS = 8  # that are compared
_MOST_SEARCHED = 10_000  # rows, among which a summary without a label is looked for anywhere


class Candidates:
    def __init__(self, table: Table, rules: Rules) -> None:
        self.table, self.keys = table, set(map(fold, rules.used))
        self.fields = [each for each in table.fields if each.name not in rules.strangers]
        self.fields.sort(key=lambda each: fold(each.name) not in self.keys)
        self.columns = list(islice(_number_columns(table, self.fields), _MOST_COLUMNS))
        numbered = np.full(table.n_rows, any(each.cells.finite for each in self.fields))
        for column in () if numbered[0] else self.columns:
            numbered |= np.isfinite(column)
        self.rows = np.flatnonzero(numbered)
        self.labels = RowLabels(table, self.fields, rules.margins)
        self.is_short = table.n_rows <= _MOST_SEARCHED
        self.found = np.zeros(table.n_rows, bool)
        self.found[list(rules.summaries)] = True
        self.near_misses: set[int] = set()
        self.among_cases: set[int] = set()  # summaries that do not end the rows that they sum up

    def cases(self) -> Ints:
        """The rows with numbers, but for the summaries that are known so far."""
        return self.rows[~self.found[self.rows]] if self.found.any() else self.rows

    def columns_at(self, rows: Ints) -> list[Floats]:
        """For rows that rise or fall."""
        step = -1 if len(rows) and rows[0] > rows[-1] else 1
        picks = as_slice(rows[::step])
        return [column[picks][::step] for column in self.columns]

    def numbers(self, rows: Ints) -> Floats:
        return np.array(self.columns_at(rows)).T

    def values(self, row: int) -> Floats:
        return np.array([column[row] for column in self.columns])


def is_numeric(cells: Cells) -> bool:
    return cells.ids is None or bool(numeric_columns(cells.contents))


def _number_columns(table: Table, fields: Sequence[Field]) -> Iterator[Floats]:
    """With any words in them, such as a label, as gaps."""
    for each in filter(lambda each: is_numeric(each.cells), fields):
        if each.cells.ids is None:
            yield each.cells.numbers
            continue
        with suppress(DataError):
            if (words := np.isin(each.cells.contents, (Content.TEXT, Content.ERROR))).any():
                bare = each._replace(cells=each.cells.blanked(words))
                yield read_numbers(bare, table.conventions).values
            elif isinstance(column := table.column(each.name), Numbers):
                yield column.values  # which the table keeps for the fit
