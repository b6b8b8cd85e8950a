"""A table's cells as its source spelled them, for handing them back beside some results."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlreg.data.columns.cells import Cells
from xlreg.data.columns.texts import Ints
from xlreg.data.formats.delimited import TextFile
from xlreg.data.sources import sheet_names
from xlreg.data.table import Table


class Spelled(NamedTuple):
    """A column as its different texts and numbers, and each row's place among them."""

    name: str
    values: list[str | float]  # "" for a blank
    places: Ints

    def rows(self, values: list[Any]) -> NDArray[np.object_]:
        """For each row, what these give in the place of the column's own values."""
        return np.array(values, object)[self.places]


class Verbatim(NamedTuple):
    columns: list[Spelled]
    separator: str | None  # of a text file, all of whose cells are texts


def verbatim(table: Table, encoding: str | None = None) -> Verbatim:
    cells, separator = [each.cells for each in table.fields], None
    if table.path and not sheet_names(table.path):
        file = TextFile(table.path, encoding, table.names)
        separator = file.separator
        # A large file's numbers were parsed as it was read, which turns 007 into 7.
        parsed = [j for j, each in enumerate(cells) if not np.isnan(each.numbers).all()]
        lines = [(table.fields[j].place.line or 1) - 1 for j in parsed]
        for j, texts in zip(parsed, _read_again(file, lines, table.row_numbers), strict=True):
            cells[j] = Cells.of(texts)
    names = (each.name for each in table.fields)
    return Verbatim(list(map(_spelled, names, cells)), separator)


def _read_again(file: TextFile, lines: list[int], row_numbers: Ints) -> list[list[str]]:
    columns: list[list[str]] = [[] for _ in lines]
    wanted = set(row_numbers.tolist())
    for number, (_, record) in enumerate(file.records() if lines else (), 1):
        if number in wanted:
            for texts, line in zip(columns, lines, strict=True):
                texts.append(record[line] if line < len(record) else "")
    return columns


def _spelled(name: str, cells: Cells) -> Spelled:
    texts, is_number = ["", *cells.texts.tolist()], ~np.isnan(cells.numbers)
    places = np.zeros(len(cells), np.intp) if cells.ids is None else cells.ids + 1
    numbers, among = np.unique(cells.numbers[is_number], return_inverse=True)
    places[is_number] = len(texts) + among
    return Spelled(name, [*texts, *numbers.tolist()], places)
