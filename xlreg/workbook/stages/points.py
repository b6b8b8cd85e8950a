"""The points that charts draw, on the Chart data sheet."""

from typing import NamedTuple

import numpy as np

from xlreg.report.charts import MAX_POINTS
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.stages.inputs import Inputs
from xlreg.xlsx import Ref, Series


class Points(NamedTuple):
    """A table with a row per point."""

    table: SheetTable
    all_well: Ref
    cell: str  # the formula for a point's value, with {0} for a per-row column

    def pick(self, header: str, *columns: object, formula: str = "{}") -> Ref:
        """Adds a column of points from per-row columns; `formula` has a {} for each."""
        value = formula.format(*map(self.cell.format, columns))
        return self.table.formula(header, f"IF({self.all_well}=1,{value},NA())", style=theme.PLAIN)


def open_chart_data(inputs: Inputs) -> Page:
    what = "The points that the charts draw"
    page = Page(inputs.document, "Chart data", "Chart data", 26, SheetRole.WORKING, f"{what}.")
    page.note(
        f"{what}: every row, or {MAX_POINTS:,} spread evenly over a longer table together with the "
        "most influential ones. A row that is left out is not drawn: its place repeats the first "
        "row that is used."
    )
    return page


def write_points(page: Page, inputs: Inputs, all_well: Ref, outliers: Ref | None = None) -> Points:
    rows = inputs.rows
    page.gap()
    first = page.fact("First row used", f"IFERROR(MATCH(1,{rows.used},0),1)", style=theme.PLAIN)
    if inputs.plan.height <= MAX_POINTS:
        cell = f"IF({rows.used}=1,{{0}},INDEX({{0}},{first},1))"
        return Points(page.table(rows.labels), all_well, cell)
    stride = page.fact("Rows per point", f"MAX(1,MAX({rows.position}*{rows.used})/{MAX_POINTS})")
    table = page.table(MAX_POINTS + (outliers.rows if outliers else 0))
    number = table.values("Point", np.arange(1, table.rows + 1), style=theme.LABEL)
    spread = f"INT((@{number}-1)*{stride})+1"
    if outliers:
        spread = f"IF(@{number}>{MAX_POINTS},INDEX({outliers},@{number}-{MAX_POINTS},1),{spread})"
    wanted = table.formula("Row wanted", spread, style=theme.PLAIN)
    is_drawn = f"IF(@{wanted}>0,INDEX({rows.used},@{wanted},1),0)=1"
    drawn = table.formula("Row drawn", f"IF({is_drawn},@{wanted},{first})", style=theme.PLAIN)
    return Points(table, all_well, f"INDEX({{0}},@{drawn},1)")


def dots(x: Ref, y: Ref) -> Series:
    return Series("Rows", x, y, color=theme.ACCENT, size=6 if x.rows <= 100 else 3)


def guide(name: str, x: Ref, y: Ref, dashed: bool = False) -> Series:
    return Series(name, x, y, line=True, markers=False, color=theme.CONTRAST, dashed=dashed)


def write_span(page: Page, values: Ref) -> tuple[SheetTable, Ref]:
    table = page.table(["Lowest", "Highest"])
    return table, table.cells("End of a line", [f"MIN({values})", f"MAX({values})"])


def straight_line(page: Page, x: Ref, coefficients: Ref) -> tuple[Ref, Ref]:
    """The two ends of a one-predictor fit, over the points `x`."""
    table, ends = write_span(page, x)
    return ends, table.formula("The line", f"{coefficients[0, 0]}+{coefficients[1, 0]}*{ends}")
