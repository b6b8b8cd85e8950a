"""What is asked of the search for a table, and what it asks back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from xlreg.data.columns.cells import content_of
from xlreg.data.columns.spelling import Content, fold
from xlreg.data.columns.texts import Ints
from xlreg.data.columns.typed import Field
from xlreg.data.finding.header import names_in
from xlreg.data.places import Window, column_letter
from xlreg.data.reading import Reading
from xlreg.data.table import Table
from xlreg.errors import Choice, DataError, Question


@dataclass(frozen=True)
class Request:
    columns: Sequence[str]  # the names that the model uses
    others: bool  # further columns may be asked for
    reading: Reading
    keep_totals: bool
    most_columns: int | None
    path: Path | None

    @cached_property
    def keys(self) -> set[str]:
        return set(map(fold, self.columns))

    @cached_property
    def words(self) -> set[str]:
        return {key for key in self.keys if content_of(key) == Content.TEXT}

    @property
    def chosen(self) -> bool:
        return not self.path or bool(self.reading.range)

    def named_in(self, cells: Iterable[Any]) -> bool:
        return names_in(cells, self.keys) == len(self.keys)

    def up_to_header(self, window: Window) -> Window:
        """A header may lie above the range, as that of several stacked blocks does."""
        header = self.reading.header
        if header is True or not header:
            return window
        return window._replace(top=min(header, window.top))


@dataclass(frozen=True)
class Rules:
    """What is known of a table when its rows are sorted into cases and the rest."""

    used: Sequence[str] = ()  # the model's columns; all, if there are none
    chosen: bool = True  # the user selected these rows, so they cannot be asked for a range
    drop_empty: bool = False  # an empty row is spacing, and no case with missing values
    summaries: Sequence[int] = ()  # rows that the sheet itself shows to be such
    margins: Sequence[Field] = ()  # columns next to the table, which may hold a total's label
    strangers: Sequence[str] = ()  # columns that touch the table, but seem to be another's
    header: int = 0  # its row number, if there is one


def block_choice(
    table: Table, rows: Ints, header: int, words: str | None = "", apart: bool = False
) -> Choice:
    """The choice of these rows. Their header is part of the range, unless it lies `apart`."""
    place, lines = table.fields[0].place, [each.place.line or 1 for each in table.fields]
    first, last = table.row_numbers[rows[[0, -1]]].tolist()
    corners = [(min(lines), first if apart or not header else header), (max(lines), last)]
    cells = ":".join(
        f"{column_letter(i)}{j}" if place.across else f"{column_letter(j)}{i}" for j, i in corners
    )
    options = {"sheet": place.sheet, "range": cells, "header": apart and header}
    size = f"{len(rows):,} {'columns' if place.across else 'rows'}"
    label = f"{words}, {cells}" if words else cells
    return Choice(f"{label} ({size})", {name: value for name, value in options.items() if value})


def ask(table: Table, cause: str, choices: Iterable[Choice]) -> DataError:
    """A question about a file. Cells that were selected have no option to set."""
    if table.path:
        return Question(f"{cause}. Which rows are the data?", list(choices))
    return DataError(f"{cause}. Select the rows of one table.")
