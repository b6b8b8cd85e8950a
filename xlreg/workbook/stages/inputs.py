"""The stages that every family of models starts with: the data, its rows, and their checks."""

from collections.abc import Callable
from typing import NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.plan import Plan
from xlreg.workbook.stages.data import LONGEST_MESSAGE, NOT_LIVE, DataCells, write_data
from xlreg.workbook.stages.data_guards import write_data_problem, write_left_out
from xlreg.workbook.stages.rows import RowStates, write_rows
from xlreg.workbook.stages.slips import Extremes, write_extremes, write_slip
from xlreg.workbook.stages.states import STATE_LEGEND
from xlreg.xlsx import Ref


class WorkingSheets(NamedTuple):
    """Where a model is worked out: its Solver sheet, and the table on its Rows sheet."""

    page: Page
    table: SheetTable

    def suffixed(self, suffix: str) -> "WorkingSheets":
        return WorkingSheets(self.page.suffixed(suffix), self.table.suffixed(suffix))


class Inputs(NamedTuple):
    document: Document
    plan: Plan
    workings: WorkingSheets
    data: DataCells
    rows: RowStates
    extremes: Extremes | None
    left_out: Ref  # a sentence
    problem: Ref  # a message, or empty text

    def row_table(self, page: Page, corner: str = "") -> SheetTable:
        """A table with a line for each row of the data, in which left-out rows show no numbers."""
        return page.table(self.rows.labels, corner, per_row=True).show_only(self.rows.used)

    def open_page(
        self, tab: str, title: str, role: SheetRole, description: str, label_width: int = 0
    ) -> tuple[Page, Callable[[object], Ref]]:
        """A sheet for the reader, and what puts the workbook's message at its top."""
        width = label_width or self.plan.label_width
        page = Page(self.document, tab, title, width, role, description)
        show_problem = page.reserve_note(LONGEST_MESSAGE, theme.ALERT)
        if not self.plan.is_live:
            page.note(NOT_LIVE, theme.ALERT)
        return page, show_problem


def write_inputs(document: Document, plan: Plan) -> Inputs:
    data = write_data(document, plan)
    solver = "The accurate route from which the Summary takes its numbers."
    page = Page(document, "Solver", "Solver", plan.label_width, SheetRole.WORKING, solver)
    per_row = "The solver's working for each row."
    rows_page = Page(document, "Rows", "Rows", 12, SheetRole.WORKING, per_row)
    rows_page.note(f"{per_row} {STATE_LEGEND}")
    table = rows_page.table(plan.height, per_row=True)
    table.freeze()

    rows = write_rows(page, table, plan, data)
    extremes = write_extremes(page, plan, data, rows) if data.number_count else None
    left_out = write_left_out(page, plan, data, rows)
    slip = write_slip(page, table, plan, data, rows, extremes)
    problem = write_data_problem(page, plan, data, rows, slip)
    return Inputs(
        document, plan, WorkingSheets(page, table), data, rows, extremes, left_out, problem
    )


def open_workings(inputs: Inputs, number: int, suffix: str) -> WorkingSheets:
    """A Solver and a Rows sheet for a further model."""
    page, rows_page = (
        Page(inputs.document, f"{tab} {number}", f"{tab} {number}", width, SheetRole.WORKING)
        for tab, width in (("Solver", inputs.plan.label_width), ("Rows", 12))
    )
    table = inputs.row_table(rows_page)
    table.freeze()
    return WorkingSheets(page, table).suffixed(suffix)
