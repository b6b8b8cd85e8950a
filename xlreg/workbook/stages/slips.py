"""Edits that leave a table of valid numbers, but one that is very likely not what was meant.

Each check is a judgement, so none applies to the data as it was written, and the reader can turn
them off.
"""

from typing import NamedTuple

import numpy as np

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import NOWHERE, first_place, is_number
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import first_of, or_blank, when
from xlreg.workbook.plan import Plan
from xlreg.workbook.stages.data import FINGERPRINT_PLACES, DataCells, fingerprint_weights
from xlreg.workbook.stages.data_guards import data_row
from xlreg.workbook.stages.rows import RowStates
from xlreg.workbook.stages.sources import DataColumn
from xlreg.workbook.stages.states import State
from xlreg.xlsx import Ref, quote

FEWEST_ROWS = 3  # with fewer other rows, nothing can be called unusual
STRAY_RANGES = 10  # a stray lies this many times the range of the other values beyond them
MOST_STRAYS = 3  # at one end of a column; more than this are taken for a group of their own


class Extremes(NamedTuple):
    """Over the rows that are used, with a row for each column of numbers."""

    lowest: Ref
    highest: Ref


class _Edits(NamedTuple):
    changed: Ref  # for each used row, which of its two fingerprints differ from those written
    any: Ref


def write_extremes(page: Page, plan: Plan, data: DataCells, rows: RowStates) -> Extremes:
    page.heading("The range of each column")
    table, sources = _number_table(page, data), plan.data_columns[: data.numbers.columns]

    def extreme(header: str, function: str) -> Ref:
        each = [
            rows.extreme(function, data.columns[s.header], _counts(data, rows, s)) for s in sources
        ]
        return table.cells(header, each)

    return Extremes(extreme("Lowest", "MIN"), extreme("Highest", "MAX"))


def write_slip(
    page: Page,
    table: SheetTable,
    plan: Plan,
    data: DataCells,
    rows: RowStates,
    extremes: Extremes | None,
) -> Ref:
    """Gives the message about the first slip, which is empty if there is none."""
    page.heading("Has an edit gone wrong?")
    edits = _write_edits(page, table, plan, data, rows)
    slips = [_left_over_rows(page, data, rows, edits)]
    if extremes:
        slips.append(_summary_row(page, data, rows, edits))
        slips.append(_stray_value(page, plan, data, rows, extremes))
    found = first_of(*slips)
    page.gap()
    slip = page.fact("The first slip", or_blank(found), style=theme.REMARK)
    way_out = quote(f" If the data is right, set {data.slips_wanted.local} on Data to No.")
    message = when(f'AND({slip}<>"",{data.slips_wanted}<>"No")', f"{slip}&{way_out}")
    return page.text("Message", message)


def _counts(data: DataCells, rows: RowStates, source: DataColumn) -> str:
    """1 for each used row that has a number in the column."""
    cells = data.columns[source.header]
    return str(rows.used) if source.is_needed else f"{rows.used}*{is_number(cells)}"


def _number_table(page: Page, data: DataCells) -> SheetTable:
    return page.table(data.captions(data.numbers.columns))


def _write_edits(
    page: Page, table: SheetTable, plan: Plan, data: DataCells, rows: RowStates
) -> _Edits:
    weights, count = fingerprint_weights(plan), data.number_count
    mix = page.table(len(weights)).values(["Weight in check 1", "In check 2"], weights)
    now = f"MMULT(IFERROR(1*{data.numbers},0),{mix[:count, :]})" if count else "0"
    if rows.level_block:
        now += f"+MMULT({rows.level_block},{mix[count:, :]})"
    drift, rounding = f"({now}-{data.fingerprints})", f"1E-{FINGERPRINT_PLACES}"
    headers, flags = ["y changed?", "Others changed?"], f"{rows.used}*(ABS({drift})>{rounding})"
    changed = table.formula(headers, flags, "row_changed", theme.PLAIN, result=0)
    # Sorting without the hidden columns changes every row, but not the sum over the rows.
    differs = f"SIGN(SUM({changed}))*(ABS(SUM({drift}))>{plan.height}*{rounding})"
    page.gap()
    return _Edits(changed, page.fact("Edited?", differs, "is_edited", theme.PLAIN, result=0))


def _left_over_rows(page: Page, data: DataCells, rows: RowStates, edits: _Edits) -> tuple[str, str]:
    """A shorter table was pasted if the rows down to some point are new, and all after are old."""
    y, others = edits.changed[:, 0], edits.changed[:, 1]

    def count(label: str, formula: str) -> Ref:
        return page.fact(label, formula, style=theme.COUNT)

    last = count("Last changed row", f"MAX(SIGN({y}+{others})*{rows.position})")
    above = count("Rows used down to it", f"SUM({rows.used}*({rows.position}<={last}))")
    replaced = count("Changed in y and elsewhere", f"SUMPRODUCT({y},{others})")
    new_rows = f"({replaced}>={FEWEST_ROWS})*({replaced}>={above}/2)"
    # A new table may have the old one's x, such as its months. That takes more evidence.
    new_y = f"(SUM({y})>=10)*(SUM({y})>=0.9*{above})*({rows.count}>{above}+1)"
    advice = quote(
        " on, the rows are old, but those above are new. If you pasted a shorter table, clear the "
        "old rows."
    )
    test = f"{edits.any}*({rows.count}>{above})*({new_rows}+{new_y})>0"
    return test, f'"From "&{data_row(data, f"{last}+1")}&{advice}'


def _summary_row(page: Page, data: DataCells, rows: RowStates, edits: _Edits) -> tuple[str, str]:
    """A row in which each number is the total or the average of its column.

    A total can stand anywhere, but has the largest y. An average is suspected only at an end of
    the table, since a real row can lie at the centre of a designed experiment.
    """
    values, table = f"IFERROR(1*{data.numbers},0)", _number_table(page, data)

    def column_sums(header: str, cells: str, flags: object) -> Ref:
        return table.formula(header, f"IF({edits.any}=1,MMULT(TRANSPOSE({cells}),{flags}),0)")

    totals, means = [], []
    for kind, flags in (
        ("all", f"SIGN({rows.position})"),
        ("included", f"1*({rows.state}<>{State.EXCLUDED:d})"),
        ("used", rows.used),
    ):
        total = column_sums(f"Sum of {kind}", values, flags)
        count = column_sums("Count", is_number(data.numbers), flags)
        # The sums take in the suspected row itself, and perhaps a row of averages under it.
        totals += [f"{total}/2", f"{total}/(2+1/({count}-2+1E-9))"]
        means.append(f"{total}/({count}+1E-9)")
    spread = column_sums("Sum of distances", f"ABS({values}-TRANSPOSE({means[-1]}))", rows.used)
    read = rows.columns.is_read[: table.rows, :]
    # A pasted figure may be rounded. In a single column that much room would be met by chance.
    room = f"IF(SUM({read})>1,0.02,1E-6)*{spread}/({rows.count}+1E-9)+1E-8*ABS({means[-1]})"
    room = str(table.formula("Near enough", room))

    y = f"{rows.used}*ABS(IFERROR(1*{data.numbers[:, 0]},0))"
    suspects = page.table(["First row", "Last row", "Largest y"])
    ends = [first_place(rows.used, rows.position), f"MAX({rows.used}*{rows.position})"]
    largest = f"IF({edits.any}=1,MAX(({y}=MAX({y}))*{rows.position}),1)"
    places = suspects.cells("Position", [*ends, largest], style=theme.POSITION)
    tests = []
    for k, targets in enumerate([totals + means, totals + means, totals]):
        row = f"TRANSPOSE(IFERROR(1*INDEX({data.numbers},{places[k, 0]},0),0))"
        near = "+".join(f"(ABS({row}-{target})<={room})" for target in targets)
        is_new = f"(SUM(INDEX({edits.changed},{places[k, 0]},0))>0)"
        y_varies = f"({spread[0, 0]}>1E-6*ABS({total[0, 0]}))"
        tests.append(f"IF({edits.any}=1,{is_new}*{y_varies}*(SUM({read}*({near}=0))=0),0)")
    found = suspects.cells("A summary?", tests, style=theme.PLAIN)
    place = first_place(found, places)
    advice = quote(" is the total or the average of the others. Clear it, or set its Include to 0.")
    return f"SUM({found})*({rows.count}>{FEWEST_ROWS})>0", f"{data_row(data, place)}&{advice}"


def _stray_value(
    page: Page, plan: Plan, data: DataCells, rows: RowStates, extremes: Extremes
) -> tuple[str, str]:
    """A value beyond any that was written, which a wide gap parts from the rest of its column."""
    table, sources = _number_table(page, data), plan.data_columns[: data.numbers.columns]
    strays = []
    # The low end is the high end of the column with its sign changed.
    for word, sign, end, other_end in (
        ("high", 1, extremes.highest, extremes.lowest),
        ("low", -1, extremes.lowest, extremes.highest),
    ):
        written = [np.nanmax(sign * plan.cells(s), initial=-1e300) for s in sources]
        limits = table.values(f"Written limit, {word}", written)
        formulas = []
        for k, source in enumerate(sources):
            cells = data.columns[source.header]
            values = f"IF({_counts(data, rows, source)}=1,{sign}*{cells},-1E+300)"
            top, bottom = f"{sign}*{end[k, 0]}", f"{sign}*{other_end[k, 0]}"
            gaps = "+".join(
                _is_gap(values, rank, bottom, rows.count) for rank in range(1, MOST_STRAYS + 1)
            )
            place = first_place(f"1*({values}={top})", rows.position)
            is_new = f"({rows.count}>{FEWEST_ROWS})*({top}>{limits[k, 0]})>0"
            formulas.append(f"IF({is_new},IF({gaps}>0,{place},{NOWHERE}),{NOWHERE})")
        strays.append(table.cells(f"Stray, {word}", formulas, style=theme.POSITION))
    high, low = strays
    first = f"MIN({high},{low})"
    column = first_place(f"({high}={first})+({low}={first})", f"ROW({high})-ROW({high[0, 0]})+1")
    advice = quote(" is very far from the rest of its column. Correct it, or set Include to 0.")
    where = f'{data_row(data, first)}&": "&{data.header(column)}'
    return f"{first}<{NOWHERE}", f"{where}&{advice}"


def _is_gap(values: str, rank: int, bottom: str, count: Ref) -> str:
    """1 if the value of this rank lies far above the next. A few values spread less, by chance."""
    above, below, rest = (
        f"LARGE({values},{rank})",
        f"LARGE({values},{rank + 1})",
        f"({count}-{rank})",
    )
    ranges = f"MAX({STRAY_RANGES},{6 * STRAY_RANGES}/{rest})"
    enough = f"({rest}>={FEWEST_ROWS * rank})"
    return f"IFERROR({enough}*(({above}-{bottom})/({below}-{bottom})>1+{ranges}),0)"
