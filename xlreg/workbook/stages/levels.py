"""A category's levels, and each cell's place among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlreg.errors import LimitError
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.page import Page
from xlreg.workbook.stages.gaps import is_missing
from xlreg.workbook.stages.sources import DataColumn
from xlreg.xlsx import Ref, quote

ENDS = 120  # before Excel 365, an array formula fails on a text of over 255 letters


class Levels(NamedTuple):
    names: Ref  # as the Data sheet holds them
    texts: Ref  # as sentences spell them: a date is not its serial number
    numbers: Ref
    counts: Ref  # of the rows that are used
    is_read: Ref | int  # 0 while the whole column is empty
    source: DataColumn
    by_place: Ref | None  # of a month or a season: the level at each place in its cycle, or 0

    def number_of(self, cells: Ref, with_rows: bool = False) -> str:
        """Each cell's level: 0 if it is unknown, and -1 throughout if the column is not read.

        The cells of a month are dates, and those of a season periods.
        `with_rows` takes a level that has no rows for unknown. MATCH is avoided, since it would
        take * and ? for wildcards.
        """
        source = self.source

        def number(level: object) -> str:
            has_rows = f"IF({level}>0,{level}*SIGN({index(self.counts, level)}),0)"
            return has_rows if with_rows and level else str(level)

        if source.category and (cycle := source.category.cycle):
            level = f"INDEX({self.by_place},{cycle.place_formula.format(f'@{cells}')},1)"
            return f"IF(ISNUMBER(@{cells}),IFERROR({number(level)},0),0)"
        text, other = spelling(source.header, source.levels), number(source.other_number)
        same = f"EXACT({text.format(cells)},TRANSPOSE({text.format(self.names)}))"
        numbers = f"{self.numbers}*SIGN({self.counts})" if with_rows else self.numbers
        if source.other_number or source.gap_number:
            listed = f"MMULT(IFERROR(1*{same},0),{numbers}-{other})+{other}"
            gap = is_missing(cells, quote(source.gap_marks))
            return f"IF({gap}=1,{number(source.gap_number)},{listed})"
        return f"MMULT(IFERROR(1*{same},0),{numbers})+{self.is_read}-1"


def write_levels(page: Page, source: DataColumn, is_read: Ref | int) -> Levels:
    """The counts are only reserved, since they depend on which rows are used."""
    page.heading(f"The levels of {source.header}")
    table = page.table(len(source.levels))
    style = theme.LABEL.but(number_format=source.number_format)
    return Levels(
        table.values("Level", list(source.level_cells), f"levels_{source.key}", style),
        table.values("As text", [level[:ENDS] for level in source.levels], style=theme.TEXT),
        table.values("Number", np.arange(1, table.rows + 1), style=theme.PLAIN),
        page.name(f"counts_{source.key}", table.reserve("Rows used")),
        is_read,
        source,
        _write_places(page, source),
    )


def _write_places(page: Page, source: DataColumn) -> Ref | None:
    if not source.category or not (cycle := source.category.cycle):
        return None
    numbers = {level: number for number, level in enumerate(source.levels, 1)}
    places = [numbers.get(level, 0) for level in cycle.levels]
    return page.table(cycle.levels).values("Level number", places, style=theme.PLAIN)


def spelling(name: str, texts: Sequence[str]) -> str:
    """A formula with {0} for cells, which gives the text by which these levels are told apart."""
    levels = {level.lower() for level in texts}
    if levels <= {"0", "1"} or levels <= {"false", "true"}:  # TRUE and 1 are then one level
        return 'SUBSTITUTE(SUBSTITUTE(LOWER(TRIM({0})),"true","1"),"false","0")'
    if max(map(len, levels)) <= 2 * ENDS:
        return "LOWER(TRIM({0}))"
    if len({level[:ENDS] + level[-ENDS:] for level in levels}) < len(levels):
        raise LimitError(
            f"A workbook tells levels apart by their first and last {ENDS} letters, and two of "
            f"{name} agree in those. Shorten them."
        )
    return f"LOWER(TRIM(LEFT({{0}},{ENDS})&RIGHT({{0}},{ENDS})))"
