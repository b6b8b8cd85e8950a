"""Rows that the sheet shows to be summaries: by their formulas, or by a PivotTable's definition."""

import re

import numpy as np

from xlreg.data.columns.spelling import Content
from xlreg.data.columns.typed import Field
from xlreg.data.formats.grid import Extras
from xlreg.data.places import column_letter
from xlreg.data.table import Table

# A reference after ! or a dot is to another sheet.
_RANGE = re.compile(r"(?<![\w!.:])([A-Z]{1,3})(\d+):\1(\d+)")
_CELL = re.compile(r"(?<![\w!.:])([A-Z]{1,3})(\d+)(?![\d:(])")
_TABLE_COLUMN = re.compile(r"[(,;]\w*\[([^\[\]]+)\]")  # SUBTOTAL(109,Cars[Price])


def stated_summaries(table: Table, extras: Extras) -> list[int]:
    """A row needs more aggregates of its own columns than numbers that were typed or counted on."""
    if not (table.n_rows and (extras.formulas or extras.group_rows)):
        return []
    fields = {each.place.line or 0: each for each in table.fields}
    numbers, span = table.row_numbers, range(table.row_numbers[0], table.row_numbers[-1] + 1)
    groups = [row for row, columns in extras.group_rows if any(j in columns for j in fields)]
    found: list[int] = np.flatnonzero(np.isin(numbers, groups)).tolist()
    for row in np.flatnonzero(np.isin(numbers, list(extras.formulas))).tolist():
        cells = extras.formulas[numbers[row]]
        reads = [_own_rows(text, fields[j], span) for j, text in cells.items() if j in fields]
        if aggregates := sum(count > 2 for count in reads):
            typed = [f.cells.contents[row] for j, f in fields.items() if j not in cells]
            if aggregates > sum(c >= Content.NUMBER for c in typed) + reads.count(1) + reads.count(
                2
            ):
                found.append(row)
    return found


def _own_rows(formula: str, field: Field, span: range) -> int:
    """How many cells of its own column a formula names; many, if it aggregates a range there."""
    formula, own = formula.replace("$", ""), column_letter(field.place.line or 1)
    ranges = [(int(top), int(end)) for name, top, end in _RANGE.findall(formula) if name == own]
    overlaps = any(top <= span[-1] and end >= span[0] for top, end in ranges)
    if overlaps or field.name in _TABLE_COLUMN.findall(formula):
        return len(span)
    return len({row for name, row in _CELL.findall(formula) if name == own and int(row) in span})
