"""The table's columns as the Data sheet holds them, each with a name for formulas."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from xlreg.data import Labels, Numbers, fold
from xlreg.errors import DataError, ModelError
from xlreg.model import Category, Design, Earlier, Filled, Outcome, level_codes
from xlreg.workbook.stages.gaps import gap_marks


@dataclass(frozen=True, eq=False)
class DataColumn:
    header: str
    key: str  # the end of its defined names: data_price, levels_make
    cells: NDArray[np.float64] | NDArray[np.object_]  # NaN or None where blank
    present: NDArray[np.bool_]
    is_number: bool
    number_format: str = "General"
    calendar_kind: Literal["date", "time"] | None = None  # if its cells are shown as such
    unit: str = ""
    is_needed: bool = True  # whether a gap leaves its row out
    category: Category | None = None
    levels: tuple[str, ...] = ()
    level_cells: tuple[str | float, ...] = ()
    level_numbers: NDArray[np.int32] | None = None  # from 1; 0 where blank or not a level

    @property
    def is_on_data(self) -> bool:
        """A month or a season is not: it is worked out, and only its levels mean anything here."""
        return not (self.category and self.category.cycle)

    @property
    def other_number(self) -> int:
        """The level of a label that is not listed, or 0."""
        return self.category.other_code(self.levels) + 1 if self.category else 0

    @property
    def gap_number(self) -> int:
        """The level of a gap, or 0."""
        if not self.category or self.category.fill is None:
            return 0
        numbers = {fold(level): number for number, level in enumerate(self.levels, 1)}
        return numbers.get(fold(self.category.fill), self.other_number)

    @property
    def gap_marks(self) -> str:
        fill = self.category and self.category.fill
        return gap_marks(tuple(level for level in self.levels if level != fill))

    @property
    def width(self) -> int:
        """In letters, of a column that shows its levels or dates in full."""
        return 3 + max([len(self.number_format), *(len(str(cell)) for cell in self.level_cells)])


def sources_of(designs: Sequence[Design]) -> list[DataColumn]:
    """The number columns, the columns of labels, and the categories that are worked out.

    In that order, so that each kind is one block of cells.
    """
    design = designs[0]
    numbers = {column.name: column for column in design.inputs if isinstance(column, Numbers)}
    labels = {column.name: column for column in design.inputs if isinstance(column, Labels)}
    coded = _coded(designs)
    cycles = [label for label, (category, _) in coded.items() if category.cycle]
    counted = [] if time_header(design) in (None, *numbers) else [str(time_header(design))]
    # A gap leaves its row out, unless it is filled or the column is read only by later rows.
    needed = {
        name
        for each in design.sample.inputs
        if not isinstance(each, Earlier | Filled) and getattr(each, "fill", None) is None
        for name in each.columns
    }
    sources, everywhere = [], np.ones(design.table.n_rows, bool)
    for header, key in _keys([*dict.fromkeys([*numbers, *counted, *labels, *cycles])]).items():
        if header in counted or header in cycles:
            places = np.arange(1.0, len(everywhere) + 1)
            source = DataColumn(header, key, places, everywhere, is_number=header in counted)
        else:
            column = numbers.get(header) or _as_numbers(design, labels[header])
            present = everywhere.copy()
            present[column.missing] = False
            unit = column.unit if isinstance(column, Numbers) and column.unit != "%" else ""
            source = DataColumn(
                header,
                key,
                _cells(column),
                present,
                is_number=header in numbers,
                number_format=_format(column),
                calendar_kind=_calendar_kind(column),
                unit=unit,
                is_needed=header in needed,
            )
        sources.append(_with_levels(source, design, *coded[header]) if header in coded else source)
    return sources


def time_header(design: Design) -> str | None:
    """Where only the rows' order tells the time, Data gains a column that counts them."""
    timeline = design.sample.timeline
    if not timeline or timeline.column:
        return timeline.name if timeline else None
    header, taken = timeline.name, {fold(column.name) for column in design.inputs}
    while fold(header) in taken:
        header += " number"
    return header


def _coded(designs: Sequence[Design]) -> dict[str, tuple[Category, tuple[str, ...]]]:
    """Each category with its levels, by its label. A yes-or-no outcome is one too."""
    coded: dict[str, tuple[Category, tuple[str, ...]]] = {}
    for design in designs:
        for each in design.model.inputs:
            if isinstance(each, Outcome):
                coded[each.name] = Category(each.name), (each.no, each.yes)
            elif isinstance(each, Category):
                levels = design.coding.levels[each.label]
                if set(coded.setdefault(each.label, (each, levels))[1]) != set(levels):
                    raise ModelError(
                        f"The models pool or fill {each.label} in different ways, and a workbook "
                        "has one list of levels for it. Write a workbook for each model."
                    )
    return coded


def _keys(headers: list[str]) -> Mapping[str, str]:
    keys: dict[str, str] = {}
    taken = {"table", "cells", "numbers", "headers", "problem", "form"}  # Excel owns Data_Form
    for place, header in enumerate(headers, 1):
        letters = unicodedata.normalize("NFKD", header).encode("ascii", "ignore").decode()
        # No underscore, so that a key never reads as another key with a page's suffix.
        first, *rest = re.findall("[A-Za-z0-9]+", letters) or ["column"]
        key = "".join([first, *map(str.capitalize, rest)])[:24]
        # In a file, _x2019_ is the escape for a character.
        key = re.sub("(?i)^(?=x[0-9a-f]{4})", "col", key)
        while key.lower() in taken:
            key += str(place)
        taken.add(key.lower())
        keys[header] = key
    return keys


def _as_numbers(design: Design, labels: Labels) -> Numbers | Labels:
    """cat(Doors) stays a column of numbers, so long as that tells the same levels apart."""
    try:
        column = design.table.column(labels.name)
    except DataError:
        return labels
    if isinstance(column, Labels) or not np.array_equal(column.missing, labels.missing):
        return labels
    distinct = len(np.unique(column.values[labels.codes >= 0]))
    return column if distinct == len(labels.levels) and not column.unit else labels


def _cells(column: Numbers | Labels) -> NDArray[np.float64] | NDArray[np.object_]:
    if isinstance(column, Numbers):
        return column.values
    return np.array([*column.levels, None], dtype=object)[column.codes]


def _calendar_kind(column: Numbers | Labels) -> Literal["date", "time"] | None:
    """Excel shows no negative times, and no dates before 1900."""
    if isinstance(column, Labels):
        return None
    if column.kind == "time" and not (column.values < 0).any():
        return "time"
    return "date" if column.kind == "date" and not (column.values < 1).any() else None


def _format(column: Numbers | Labels) -> str:
    if isinstance(column, Labels):
        return "@"  # or Excel would turn a typed 1-2 into a date, and 007 into 7
    if (kind := _calendar_kind(column)) == "time":
        return "[h]:mm:ss"
    if kind == "date":
        return "yyyy-mm-dd hh:mm" if (column.values % 1 > 0).any() else "yyyy-mm-dd"
    return "0.0#%" if column.unit == "%" else "General"


def _with_levels(
    source: DataColumn, design: Design, category: Category, levels: tuple[str, ...]
) -> DataColumn:
    source = replace(source, category=category, levels=levels, level_cells=levels)
    if category.cycle:
        return source
    columns = design.sample.source
    own = level_codes(columns.labels[source.header], levels)
    # A level that stands for gaps or for rare labels is in no cell, and keeps its own name.
    codes, rows = np.unique(own, return_index=True)
    first = dict(zip(codes.tolist(), source.cells[rows].tolist(), strict=True))
    cells = tuple(first.get(code, level) for code, level in enumerate(levels))
    numbers = category.codes(category.read(columns), levels) + 1
    return replace(source, level_cells=cells, level_numbers=numbers)
