"""A model's inputs, worked out from some rows' cells: the data's own, or new cases."""

from collections.abc import Mapping
from typing import NamedTuple

from xlreg.model import Category, Constant, Filled, Input, Outcome, Trend, Variable, Year
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import is_number
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.stages.gaps import UNKNOWN, is_missing
from xlreg.workbook.stages.levels import Levels
from xlreg.xlsx import Ref


class Reader(NamedTuple):
    """Writes a column on the `table` for each input that it is asked for."""

    table: SheetTable
    levels: Mapping[str, Levels]  # by the category's label
    cells: Mapping[str, Ref]  # by header
    periods: Ref | None = None

    def number(self, each: Input, label: str = "") -> Ref:
        """Text where the input has no value. A lag is not worked out here: it needs other rows."""
        return self.table.formula(label or each.label, self._formula(each), style=theme.PLAIN)

    def level_formula(self, category: Category, with_rows: bool = False) -> str:
        cells = self.cells[category.column] if category.columns else self.periods
        assert cells
        return self.levels[category.label].number_of(cells, with_rows)

    def _formula(self, each: Input) -> str:
        if isinstance(each, Trend):
            return f"IFERROR(@{self.periods}+1,{UNKNOWN})"
        (header,) = each.columns
        cells = self.cells[header]
        match each:
            case Variable():
                test, value = is_number(cells), f"1*{cells}"
            case Filled():
                gap = is_missing(cells)
                test = f"{is_number(cells)}+{gap}"
                value = f"IF({gap}=1,{Constant(each.value).formula({})},1*{cells})"
            case Year():  # filled down, since IronCalc's date functions take no arrays
                value = f"YEAR(@{cells})"
                test = f"ISNUMBER(@{cells})*ISNUMBER({value})"
            case Outcome():
                # Inside IF's branch, LibreOffice would match all the labels again for every row.
                level = self.levels[header].number_of(cells)
                test = str(self.table.formula(f"{header}: level", level, style=theme.PLAIN))
                value = f"{test}-1"
            case _:
                raise TypeError(f"{each.label} is not read from a row's own cells")
        return f"IF({test}>0,{value},{UNKNOWN})"
