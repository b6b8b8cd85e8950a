"""The checks on the Data sheet, which put a plain message in place of a wrong answer."""

from collections.abc import Iterator

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import (
    NOWHERE,
    first_column,
    first_place,
    has_moved,
    index,
    is_number,
    joined,
    write_first_places,
)
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import first_of, or_blank, short, when
from xlreg.workbook.plan import Plan
from xlreg.workbook.stages.data import DataCells
from xlreg.workbook.stages.gaps import is_missing
from xlreg.workbook.stages.rows import RowStates
from xlreg.workbook.stages.states import State
from xlreg.xlsx import MAX_ROWS, Ref, quote

ROWS_LISTED = 5
ROWS_WATCHED = 1_000  # under the table; whole columns take IronCalc seconds to count

_REASONS = {
    State.EXCLUDED: "Include is 0.",
    State.MISSING: " has no value.",
    State.WEIGHTLESS: "the weight is 0.",
    State.NO_EARLIER: "an earlier period that it needs has no value.",
    State.NOT_A_NUMBER: " holds something that is not a number. Correct it or leave it blank.",
    State.UNKNOWN_LEVEL: (
        " holds an unknown category. Pick one from the list, or set Include to 0. A new category "
        "needs a new workbook."
    ),
    State.NEGATIVE_WEIGHT: "a weight cannot be negative.",
    State.BAD_INCLUDE: "Include must be 1 or 0.",
}
_TIME_REASONS = {
    State.OFF_THE_GRID: " is not a time that keeps to the even steps of the others. Correct it.",
    State.OUT_OF_ORDER: (
        " repeats a period or is out of order. Give each period one row, and sort oldest first."
    ),
}


def data_row(data: DataCells, position: object) -> str:
    """A formula for the words "Data row 12"."""
    return f'"Data row "&(ROW({data.table[0, 0]})+{position})'


def write_left_out(page: Page, plan: Plan, data: DataCells, rows: RowStates) -> Ref:
    """Gives the sentence that names the first rows that are left out."""
    page.heading("What is left out?")
    is_out = f"({rows.state}>{State.USED:d})"
    count = page.fact("Rows left out", f"SUM(1*{is_out})", "rows_left_out", theme.COUNT)
    page.gap()
    table = page.table([f"Left out, number {k}" for k in range(1, ROWS_LISTED + 1)])
    places = write_first_places(table, is_out, rows.position)
    reasons = [f'" "&{_describe_row(plan, data, rows, places[k, 0])}' for k in range(table.rows)]
    listed = joined(table.cells("Why", reasons, style=theme.REMARK))
    start = f'{count}&IF({count}=1," row is"," rows are")&" left out."'
    more = when(f"{count}>{ROWS_LISTED}", '" The Data sheet shows them all in grey."')
    sentence = f'IF({count}=0,"No row is left out.",TRIM({start}&{listed}&{more}))'
    return page.text("In words", or_blank(sentence))


def write_data_problem(page: Page, plan: Plan, data: DataCells, rows: RowStates, slip: Ref) -> Ref:
    """Gives the message, which is empty if the data is in order."""
    page.heading("Is the data in order?")
    first = first_place(f"1*({rows.state}>={State.NOT_A_NUMBER:d})", rows.position)
    place = page.fact("First row at fault", first, style=theme.POSITION)
    fault = page.fact("Why", _describe_row(plan, data, rows, place), style=theme.REMARK)
    table = data.table
    # Where the headers are free, a pasted table that is too wide reaches the next column.
    around = table.resized(
        min(table.rows + ROWS_WATCHED, MAX_ROWS - table.top + 1),
        table.columns + bool(data.free_headers),
    )
    counted = f"COUNTA({around})-COUNTA({table})"
    outside = page.fact("Cells outside the table", counted, "cells_outside", theme.COUNT, result=0)
    page.gap()
    moved, renamed = _write_columns(page, data)
    damaged = quote(
        "Cells of the table on Data were moved, inserted or deleted. Undo that; to leave a row "
        "out, set its Include to 0."
    )
    message = first_of(
        (f"OR(ROWS({table})<>{table.rows},COLUMNS({table})<>{table.columns})", damaged),
        (f"SUM({moved})>0", damaged),
        (f"{outside}>0", quote(_outside_message(data))),
        *(_paste_cases(page, data) if data.free_headers else [renamed]),
        (f'{fault}<>""', fault),
        *_option_cases(data, rows),
        (f"{rows.count}=0", quote("The table on Data has no complete rows yet. Enter some there.")),
        otherwise=slip,
    )
    return page.text("Message", f"IFERROR({message},{damaged})", "data_problem")


def _option_cases(data: DataCells, rows: RowStates) -> Iterator[tuple[str, str]]:
    if count := data.hold_out:
        is_whole = f"IFERROR(({count}>=0)*({count}=INT({count})),0)"
        message = f"The rows to hold out, in {count.local} on Data, must be a whole number"
        yield f"{is_whole}=0", quote(f"{message} from 0 up.")
        is_short = f"OR({rows.count}=0,SUM({rows.held_out})<{count})"
        yield f"AND({count}>0,{is_short})", quote(f"{message} that leaves some to fit.")
    if rows.clusters:
        message = "All the rows are in one cluster. Clustered errors need at least two."
        yield f"{rows.clusters.count}=1", quote(message)


def _write_columns(page: Page, data: DataCells) -> tuple[Ref, tuple[str, str]]:
    """Gives which columns moved, and the case of a changed header: a paste in another order."""
    table = page.table(data.table.columns)
    written = table.values("Header", ["Include", *data.columns], "first_headers", theme.LABEL)
    tests = [has_moved(cells, data.table) for cells in (data.include, *data.columns.values())]
    moved = table.cells("Moved?", tests, "columns_moved", theme.PLAIN)
    now, then = (f"LOWER(TRIM(LEFT({cells},255)))" for cells in (data.table[0, :], written))
    same = f"EXACT(TRANSPOSE({now}),{then})"
    renamed = table.formula("Renamed?", f"IFERROR(1-{same},1)", "columns_renamed", theme.PLAIN)
    first = f"LEFT(INDEX({written},MATCH(1,{renamed},0),1),80)"
    advice = (
        " was changed. Put it back, and keep the columns in their order: the formulas rely on it."
    )
    return moved, (f"SUM({renamed})>0", f'"The header "&{first}&{quote(advice)}')


def _paste_cases(page: Page, data: DataCells) -> list[tuple[str, str]]:
    """The ways to misplace a table that is pasted together with its own headers."""
    headers, first_row = data.headers, data.cells[0, :]
    numbers = page.fact(
        "Numbers in the first row", f"SUM({is_number(first_row)})", style=theme.COUNT
    )
    cases = {
        f"COUNT({headers})>0": "The headers are numbers. Paste a bare table one row lower.",
        f"AND(COUNTA({first_row})>1,{numbers}=0)": (
            "The first row holds no numbers. Paste a table with headers one row higher."
        ),
        f'AND({headers[0, 0]}="x",{headers[0, 1]}="y")': (
            "The first column is the one that is explained. Paste y first, and x beside it."
        ),
    }
    return [(test, quote(message)) for test, message in cases.items()]


def _describe_row(plan: Plan, data: DataCells, rows: RowStates, position: Ref) -> str:
    def first_read(flags: str, block: Ref, is_read: Ref) -> str:
        read = f"TRANSPOSE({is_read[: block.columns, :]})"
        return data.header(first_column(f"{flags}*{read}", block))

    marks = f"TRANSPOSE({rows.columns.gap_marks})"
    missing = is_missing(f"INDEX({data.cells},{position},0)", marks)
    numbers = f"INDEX({data.numbers},{position},0)"
    not_number = f"(1-{is_number(numbers)}-{is_missing(numbers)})"
    columns = {
        State.MISSING: first_read(missing, data.cells, rows.columns.is_needed),
        State.NOT_A_NUMBER: first_read(not_number, data.numbers, rows.columns.is_read),
    }
    if levels := rows.level_block:
        names = ",".join(short(source.header) for source in plan.categories)
        unknown = first_column(f"1*(INDEX({levels},{position},0)=0)", levels)
        columns[State.UNKNOWN_LEVEL] = f'INDEX({{{names},""}},1,{unknown})'
    explained = dict(_REASONS)
    if plan.time_header:
        columns |= dict.fromkeys(_TIME_REASONS, short(plan.time_header))
        explained |= _TIME_REASONS
    state = index(rows.state, position)
    reasons = [
        (f"{state}={code:d}", (f"{columns[code]}&" if code in columns else "") + quote(reason))
        for code, reason in explained.items()
    ]
    where = f'{data_row(data, position)}&" (source row "&{index(data.source_row, position)}&"): "'
    return f'IF({position}={NOWHERE},"",{where}&{first_of(*reasons)})'


def _outside_message(data: DataCells) -> str:
    return (
        f"There are cells outside the table on Data, which ends at row {data.table.bottom:,} and "
        f"has room for {data.cells.columns} columns. Clear them. For a larger table, have xlreg "
        "write a workbook from the file that holds it."
    )
