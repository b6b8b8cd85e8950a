"""Typed columns, and the raw, placed column that they are read from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from xlreg.data.columns.cells import Cells, Kind, number_text
from xlreg.data.columns.dates import date_text, time_text
from xlreg.data.columns.texts import Bools, Floats, Ints
from xlreg.data.places import Place, quoted
from xlreg.errors import Choice, Question

_CELLS_NAMED = 3
_LONGEST_TIME = 10  # days; a longer time is clearer as a number of days than in hours
_LAST_DAY = 2_958_466  # the day after 31 December 9999


class Field(NamedTuple):
    """A named column of raw cells that knows where each came from."""

    name: str
    cells: Cells
    place: Place
    positions: Ints | None = None  # of each cell along `place`, once rows have been taken out

    def position(self, row: int) -> int:
        return row if self.positions is None else int(self.positions[row])

    def address(self, row: int) -> str:
        return self.place.address(self.position(row), self.name)

    def row_label(self, row: int) -> str:
        return self.place.row_label(self.position(row))

    def holds(self, row: int) -> str:
        return f"{self.address(row)} holds {quoted(self.cells.text(row))}"

    def holding(self, rows: Bools) -> str:
        """What the first few of these rows hold, and how many more there are."""
        every = np.flatnonzero(rows)
        *cells, last = map(self.holds, every[:_CELLS_NAMED].tolist())
        more = f" ({len(every):,} such cells in all)" if len(every) > _CELLS_NAMED else ""
        return f"{', '.join(cells)} and {last}{more}" if cells else last

    def question(self, row: int, cause: str, choices: Sequence[Choice]) -> Question:
        return Question(cause, choices, self.place.steps[self.position(row)], self.name)

    def same_cells(self, other: "Field") -> bool:
        a, b = self.cells, other.cells
        if not np.array_equal(a.numbers, b.numbers, equal_nan=True):
            return False
        return a.ids is b.ids is None or all(a.text(i) == b.text(i) for i in range(len(a)))


@dataclass(frozen=True)
class Conventions:
    """What the user or the file says about how cells are to be read."""

    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()  # further gap marks, such as "unknown" or "-999"
    skip_bad: bool = False  # a cell that cannot be read is a gap, and a note names it
    minutes_first: bool | None = None  # 58:30 is minutes and seconds
    usual_mark: str = ""  # "," in a file of semicolons
    neighbours: Sequence[Field] = ()  # whose digits may prove the decimal mark


UNSTATED = Conventions()


# Not frozen, for the same reason as Cells.
@dataclass(eq=False)
class Column:
    source: Field = field(repr=False)
    missing: Ints
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.source.name

    def address(self, row: int) -> str:
        return self.source.address(row)

    def why_missing(self, row: int) -> str:
        text = self.source.cells.text(row)
        return f"holds {quoted(text)}" if text else "is blank"


@dataclass(eq=False)
class Numbers(Column):
    values: Floats  # NaN where missing
    kind: Kind = "number"
    unit: str = ""
    # How the column's texts were read, so that new cases are read in the same way.
    decimal: str | None = None
    day_first: bool | None = None
    minutes_first: bool | None = None
    period: str = ""  # "month" or "quarter", where the dates are spelled without a day

    def take(self, rows: slice | Ints, source: Field) -> "Numbers":
        values = self.values[rows]
        return replace(self, source=source, values=values, missing=np.flatnonzero(np.isnan(values)))

    def shown(self, value: float) -> str:
        """A value as the column's cells would show it: a date as a date, not as a serial day."""
        if self.kind == "date" and abs(value) < _LAST_DAY:
            return date_text(value, self.period)
        if self.kind == "time" and abs(value) < _LONGEST_TIME:
            return time_text(value, places=3)
        return number_text(value)


@dataclass(eq=False)
class Labels(Column):
    levels: tuple[str, ...]
    codes: Ints  # -1 where missing
    numbers: Numbers | None = None  # where the levels are the values of these numbers
