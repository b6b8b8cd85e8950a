"""Named, typed columns that remember where each row came from."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from xlreg.data.columns.census import holds_numbers
from xlreg.data.columns.gaps import without_marks
from xlreg.data.columns.labels import read_labels
from xlreg.data.columns.numbers import read_numbers
from xlreg.data.columns.spelling import fold
from xlreg.data.columns.texts import Floats, Ints, as_slice
from xlreg.data.columns.typed import Conventions, Field, Labels, Numbers
from xlreg.data.places import column_letter, listed, quoted
from xlreg.errors import DataError

_EVERY_ROW = slice(None)


def _shared_block(columns: Sequence[Numbers]) -> Floats | None:
    """The array in which these columns already lie side by side, if there is one."""
    if not columns or (block := columns[0].source.cells.block) is None:
        return None
    first = columns[0].source.cells.slot
    for slot, column in enumerate(columns, first):
        cells = column.source.cells
        if cells.numbers is not column.values or cells.slot != slot or cells.block is not block:
            return None
    shared = block[:, first : first + len(columns)]
    return shared if shared.flags.forc else None


# Not frozen, for the same reason as Cells.
@dataclass(eq=False, repr=False)
class Table:
    """Columns are typed when first asked for, so one that is never used never raises an error."""

    fields: Sequence[Field]
    input_height: int
    notes: tuple[str, ...] = ()
    source: str = ""
    path: Path | None = None
    conventions: Conventions = field(default_factory=Conventions)
    index: Any = None  # of the pandas object that it came from
    _typed: dict[str, Numbers | Labels] = field(default_factory=dict, init=False)
    _forced: dict[str, Numbers] = field(default_factory=dict, init=False)  # asked for as numbers
    _found: dict[str, Field] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, fields: Sequence[Field], conventions: Conventions, index: Any = None) -> "Table":
        """Columns that need no finding. One without a name goes by its letter."""
        fields = [
            f if f.name else f._replace(name=column_letter(j)) for j, f in enumerate(fields, 1)
        ]
        conventions = replace(conventions, neighbours=fields)
        return cls(fields, len(fields[0].place.steps), conventions=conventions, index=index)

    def __repr__(self) -> str:
        return f"<Table of {self.n_rows:,} rows: {', '.join(self.names)}>"

    @cached_property
    def _by_key(self) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for each in self.fields:
            found.setdefault(fold(each.name), []).append(each)
        return found

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self.fields))

    @property
    def n_rows(self) -> int:
        return len(self.fields[0].cells)

    @cached_property
    def input_rows(self) -> Ints:
        """Each row's 0-based position in the range that was given, header included."""
        positions = self.fields[0].positions
        return np.arange(self.n_rows) if positions is None else positions

    @cached_property
    def row_numbers(self) -> Ints:
        steps = self.fields[0].place.steps
        if isinstance(steps, range):
            return self.input_rows + steps.start
        return np.array(steps)[self.input_rows]

    def take(self, rows: Ints, notes: Sequence[str] = ()) -> "Table":
        """The table with only these rows, which are in order."""
        if len(rows) == self.n_rows and not notes:
            return self
        picks = as_slice(rows)
        # Fields mostly share one array of positions, and go on sharing it.
        moved = {id(f.positions): f.positions for f in self.fields}
        moved = {key: rows if own is None else own[picks] for key, own in moved.items()}
        fields = [
            Field(f.name, f.cells.take(picks), f.place, moved[id(f.positions)]) for f in self.fields
        ]
        taken = replace(self, fields=fields, notes=(*self.notes, *notes))
        for name, column in self._typed.items():
            if isinstance(column, Numbers):  # read in the search for totals, and slow to read again
                taken._typed[name] = column.take(picks, taken.field(name))
        return taken

    def read_by(self, given: Conventions) -> "Table":
        """The table with the user's conventions, beside what its own source shows."""
        own = self.conventions
        merged = replace(given, usual_mark=own.usual_mark, neighbours=own.neighbours)
        return replace(self, conventions=merged)

    def row_label(self, row: int) -> str:
        return self.fields[0].row_label(row)

    def field(self, name: str) -> Field:
        if name not in self._found:
            matches = self._by_key.get(fold(name), ())
            self._found[name] = matches[0] if len(matches) == 1 else self._only(name, matches)
        return self._found[name]

    def _only(self, name: str, matches: Sequence[Field]) -> Field:
        if not matches:
            raise DataError(self._no_such_column(name))
        # Headers such as X and x are told apart by their exact spelling.
        first, *others = [each for each in matches if each.name == name.strip()] or matches
        for other in others:
            if not first.same_cells(other):
                raise DataError(
                    f"Two different columns are headed {quoted(first.name)}, with data from "
                    f"{first.address(0)} and {other.address(0)}. Rename one."
                )
        return first

    def _no_such_column(self, name: str) -> str:
        missing = f"{self.source or 'The table'} has no column {quoted(name)}."
        if near := difflib.get_close_matches(fold(name), self._by_key, n=1):
            return f"{missing} Did you mean {quoted(self._by_key[near[0]][0].name)}?"
        return f"{missing} It has {listed(self.names)}."

    def find(self, name: str) -> str:
        """The column's own spelling of its name."""
        return self.field(name).name

    def column(self, name: str) -> Numbers | Labels:
        """The column as what it is meant to be, as a predictor that stands alone is read."""
        if name not in self._typed:
            field = self.field(name)
            if name != field.name:
                return self.column(field.name)
            if field.cells.finite or holds_numbers(without_marks(field, self.conventions.missing)):
                self._typed[name] = read_numbers(field, self.conventions, may_be_labels=True)
            else:
                self._typed[name] = read_labels(field, self.conventions)
        return self._typed[name]

    def labels(self, name: str, like: Labels | None = None) -> Labels:
        """Any column as labels. `like` is the fitted column."""
        if isinstance(typed := self._typed.get(name), Labels) and not like:
            return typed
        return read_labels(self.field(name), self.conventions, like)

    def numbers(self, name: str, like: Numbers | None = None) -> Numbers:
        """The column as numbers, or an error that names a cell. `like` is the fitted column."""
        if like:
            return read_numbers(self.field(name), self.conventions, like)
        if isinstance(typed := self._typed.get(name), Numbers):
            return typed
        if name not in self._forced:
            self._forced[name] = read_numbers(self.field(name), self.conventions)
        return self._forced[name]

    def matrix(self, names: Sequence[str], rows: slice | Ints = _EVERY_ROW) -> Floats:
        """These columns side by side; for all rows, not copied if they already lie so."""
        columns = [self.numbers(name) for name in names]
        if (shared := _shared_block(columns)) is not None:
            return shared[rows]
        height = len(range(self.n_rows)[rows] if isinstance(rows, slice) else rows)
        matrix = np.empty((height, len(columns)), order="F")
        for j, column in enumerate(columns):
            matrix[:, j] = column.values[rows]
        return matrix
