"""The state of each row of Data: whether it is used, and if not, why."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import NOWHERE, is_number
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.rules import highlight
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.plan import Plan
from xlreg.workbook.stages.data import TEST, DataCells
from xlreg.workbook.stages.gaps import are_known, is_missing
from xlreg.workbook.stages.periods import Periods
from xlreg.xlsx import Ref


class State(IntEnum):
    """A row above USED is left out, and from NOT_A_NUMBER on it stops the answer."""

    FORECAST = -2
    HELD_OUT = -1
    EMPTY = 0
    USED = 1
    EXCLUDED = 2
    MISSING = 3
    WEIGHTLESS = 4
    NO_EARLIER = 5
    NOT_A_NUMBER = 6
    UNKNOWN_LEVEL = 7
    NEGATIVE_WEIGHT = 8
    BAD_INCLUDE = 9
    OFF_THE_GRID = 10
    OUT_OF_ORDER = 11


# A row takes the first of these that fits it. Its time matters even if Include is 0, since its
# neighbours still read it.
_PRECEDENCE = (
    State.EMPTY,
    State.BAD_INCLUDE,
    State.OFF_THE_GRID,
    State.OUT_OF_ORDER,
    State.EXCLUDED,
    State.FORECAST,
    State.MISSING,
    State.NOT_A_NUMBER,
    State.WEIGHTLESS,
    State.NEGATIVE_WEIGHT,
    State.NO_EARLIER,
    State.UNKNOWN_LEVEL,
)
HELD_OUT_FILL, FORECAST_FILL = "BDD7EE", "E2EFDA"
STATE_LEGEND = (
    "State: -2 forecast, -1 held out, 0 empty, 1 used, 2 Include is 0, 3 a value is missing, 4 the "
    "weight is 0, 5 a lag has no value, 6 not a number, 7 an unknown category, 8 a negative "
    "weight, 9 Include is neither 1 nor 0, 10 a time between periods, 11 a time out of order."
)


class ColumnStates(NamedTuple):
    """A row for each column of the data."""

    is_read: Ref  # 0 for a predictor whose whole column is empty, which then costs no rows
    is_needed: Ref  # the same, and 0 too where a gap is filled or only later rows read the column
    gap_marks: Ref


def write_time_tests(
    page: Page, plan: Plan, data: DataCells, position: Ref, periods: Periods
) -> dict[State, str]:
    headers = {name for fit in plan.fits for name in fit.response.columns}
    given = "+".join(f"1-{is_missing(data.columns[header])}" for header in sorted(headers))
    has_time = are_known(periods.numbers)
    page.gap()
    found = f"MAX({position}*{has_time}*({given}>0))"
    last = page.fact("Last row with a response", found, "last_response", theme.PLAIN)
    return {
        State.OFF_THE_GRID: str(periods.is_off_grid),
        State.OUT_OF_ORDER: str(periods.is_out_of_order),
        State.FORECAST: f"({position}>{last})*{has_time}",
    }


def write_state(
    page: Page,
    table: SheetTable,
    plan: Plan,
    data: DataCells,
    position: Ref,
    tests: Mapping[State, str],
) -> Ref:
    formula = _first_state(tests)
    if len(plan.held_out):
        before = table.formula("State before holding out", formula, style=theme.PLAIN)
        # A level that only held-out rows have is no fault: those rows just cannot be predicted.
        usable = f"(({before}={State.USED:d})+({before}={State.UNKNOWN_LEVEL:d}))"
        wanted = _is_test(data)
        if data.hold_out:
            first = f"IFERROR(LARGE({usable}*{position},{data.hold_out}),{NOWHERE})"
            first = f"IF({data.hold_out}=0,{NOWHERE},{first})"
            wanted = f"({position}>={page.fact('First row held out', first, style=theme.POSITION)})"
        formula = f"{before}+{usable}*{wanted}*({State.HELD_OUT:d}-{before})"
    return table.formula("State", formula, "row_state", theme.PLAIN)


def _is_test(data: DataCells) -> str:
    return f'IFERROR(1*(LOWER(TRIM({data.include}))="{TEST}"),0)'


def write_column_states(page: Page, plan: Plan, data: DataCells) -> ColumnStates:
    page.heading("The columns of the data")
    page.note("A predictor whose column is wholly empty is not read.", theme.ASIDE)
    table = page.table(data.captions(len(plan.data_columns)))
    responses = (part for fit in (*plan.fits, *plan.rivals) for part in fit.response.columns)
    options = plan.design.sample.options
    required = {*responses, options.weights, options.cluster, plan.time_header}
    tests = ["1" if h in required else f"SIGN(COUNTA({c}))" for h, c in data.columns.items()]
    results = [float(s.header in required or plan.present(s).any()) for s in plan.data_columns]
    is_read = table.cells("Read?", tests, "columns_read", theme.PLAIN, results)
    marks = table.values(
        "Gap marks", [s.gap_marks for s in plan.data_columns], "gap_marks", theme.REMARK
    )
    if all(source.is_needed for source in plan.data_columns):
        return ColumnStates(is_read, is_read, marks)
    needed = [is_read[k, 0] if s.is_needed else "0" for k, s in enumerate(plan.data_columns)]
    return ColumnStates(
        is_read, table.cells("Needed?", needed, "columns_needed", theme.PLAIN), marks
    )


def write_cell_tests(
    table: SheetTable, plan: Plan, data: DataCells, columns: ColumnStates
) -> dict[State, str]:
    """Gives the tests for the states that follow from each row's counts of numbers and of gaps.

    The counts are given their results: working them out from mixed cells would be slow.
    """
    read, numbers_read = columns.is_read, columns.is_read[: data.numbers.columns, :]
    present = np.column_stack([plan.present(source) for source in plan.data_columns])
    flags = table.page.document.values(read)[:, 0]
    counted = f"MMULT({is_number(data.numbers)},{numbers_read})"
    known = present[:, : numbers_read.rows].sum(axis=1)
    numbers = table.formula("Numbers", counted, "row_numbers", theme.PLAIN, known)
    missing = is_missing(data.cells, f"TRANSPOSE({columns.gap_marks})")
    gaps = needed_gaps = table.formula(
        "Missing values", f"MMULT({missing},{read})", "row_gaps", theme.PLAIN, ~present @ flags
    )
    too_few = f"{numbers}<SUM({numbers_read})"
    if columns.is_needed != read:
        known = ~present @ table.page.document.values(columns.is_needed)[:, 0]
        counted = f"MMULT({missing},{columns.is_needed})"
        needed_gaps = table.formula("Of them, needed", counted, style=theme.PLAIN, result=known)
        known = (~present[:, : numbers_read.rows]).sum(axis=1)
        counted = f"MMULT({is_missing(data.numbers)},{numbers_read})"
        number_gaps = table.formula("Of them, numbers", counted, style=theme.PLAIN, result=known)
        too_few = f"{number_gaps}+{too_few}"
    include = f"1*{data.include}"  # which makes numbers of TRUE and FALSE
    tested = f"+{_is_test(data)}" if len(plan.held_out) and not data.hold_out else ""
    return {
        State.EMPTY: f"{gaps}=SUM({read})",
        State.BAD_INCLUDE: f"IFERROR(({include}=0)+({include}=1),0){tested}=0",
        State.EXCLUDED: f"IFERROR(1*({include}=0),0)",
        State.MISSING: f"{needed_gaps}>0",
        State.NOT_A_NUMBER: too_few if data.number_count else "0",
    }


def _first_state(tests: Mapping[State, str]) -> str:
    """The first state whose test holds. As nested IFs it takes LibreOffice quadratic time."""
    formula = f"{State.USED:d}"
    for state in sorted(tests, key=_PRECEDENCE.index, reverse=True):
        formula = f"{state:d}+(1-({tests[state]}))*({formula}{-state:+d})"
    return formula


def mark_rows(plan: Plan, data: DataCells, states: Ref) -> None:
    state, rows = f"INDEX({states},ROW()-ROW($A${data.table.top}),1)", data.table[1:, :]
    highlight(data.page.sheet, rows, f"{state}>={State.NOT_A_NUMBER:d}", theme.FAULT_FILL)
    highlight(data.page.sheet, rows, f"{state}>{State.USED:d}", theme.LEFT_OUT_FILL)
    if len(plan.held_out):
        highlight(data.page.sheet, rows, f"{state}={State.HELD_OUT:d}", HELD_OUT_FILL)
    if plan.timeline:
        highlight(data.page.sheet, rows, f"{state}={State.FORECAST:d}", FORECAST_FILL)
