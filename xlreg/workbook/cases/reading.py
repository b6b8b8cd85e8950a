"""Typed cells as cases: their numbers and levels, and what keeps a case from being predicted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xlreg.model import Variable
from xlreg.model.new_rows import COUNTS_AS_OTHER
from xlreg.stats import usual_weight
from xlreg.workbook.cases.faults import Faults
from xlreg.workbook.cases.lookups import Lookups
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import has_moved, is_number, row_sums
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import Branch, live, short
from xlreg.workbook.stages.design import CaseCells
from xlreg.workbook.stages.gaps import is_missing
from xlreg.workbook.stages.levels import spelling
from xlreg.workbook.stages.reading import Reader
from xlreg.xlsx import Ref, quote


class Form(NamedTuple):
    """A row for each case, and a column for each of the lookups' sources."""

    cells: Ref
    weights: Ref | None = None
    moved: Ref | None = None  # 1 once input cells have been cut and pasted


class ReadCases(NamedTuple):
    cases: CaseCells
    weights: Ref | None
    blocks: Sequence[Ref]  # the values of the inputs of each of the lookups' spans
    in_group: str  # 1 or 0, in a column for each of the lookups' groups
    stops: Sequence[Branch]  # the first that holds is all that is said of its case
    remarks: Sequence[Branch]


def write_moved(page: Page, columns: Sequence[Ref], corner: Ref) -> Ref:
    listing = page.table([f"Input {k}" for k in range(1, len(columns) + 1)])
    tests = [has_moved(cells, corner) for cells in columns]
    return listing.cells("Cut or moved?", tests, "inputs_moved", theme.PLAIN)


def write_reading(table: SheetTable, lookups: Lookups, form: Form) -> ReadCases:
    """`table` has a row for each case."""
    cells, style = form.cells, theme.PLAIN
    typed = {source.header: cells[:, place] for place, source in enumerate(lookups.sources)}
    count = row_sums(f'IFERROR(1*({cells}<>""),1)', cells)
    filled = table.formula("Cells filled", count, "case_filled", style)
    sound, stops = [f"({filled}>0)"], [(f"@{filled}=0", '""')]
    if form.moved:
        sound.append(f"(SUM({form.moved})=0)")
        stops.insert(0, (f"SUM({form.moved})>0", '"Input cells were cut or moved. Undo that."'))

    def require(label: str, flags: str, names: Ref, complaint: str = "") -> None:
        faults = Faults.find(table, label, flags, names)
        sound.append(faults.none)
        stops.append(faults.first(quote(complaint)))

    if columns := lookups.numbers:
        block = cells[:, : columns.names.rows]
        lacking = f"(1-{is_number(block)})*TRANSPOSE({columns.wanted})"
        if lookups.derived:
            lacking += f"*(1-{is_missing(block)}*TRANSPOSE({columns.may_be_blank}))"
        require("Not a number", lacking, columns.names, " needs a plain number")
    reader = Reader(table, lookups.levels, typed)
    numbers, blocks = _write_numbers(reader, lookups)
    remarks = list(_unseen_labels(reader, lookups))

    levels, level_numbers = _write_levels(reader, lookups)
    groups = lookups.groups
    owns = f"1*(TRANSPOSE(COLUMN({levels}))-MIN(COLUMN({levels}))+1=TRANSPOSE({groups.categories}))"
    in_group = f"(MMULT({levels},{owns})=TRANSPOSE({groups.numbers}))"
    if lookups.complaints:
        require("Not a level", f"1*({levels}=0)", lookups.complaints)
        empty = f"{in_group}*TRANSPOSE(1*({groups.sizes}=0))"
        require("Level without rows", empty, groups.names, " has no rows in the fit")

    weights = None
    if form.weights:
        given = f"IF({is_number(form.weights)}=1,1*{form.weights},0)"
        formula = f'IFERROR(IF({form.weights}="",{usual_weight(lookups.fit)!r},{given}),0)'
        weights = table.formula("Weight", formula, style=style)
        sound.append(f"({weights}>0)")
        stops.append((f"@{weights}<=0", '"the weight must be a number above 0"'))
    ready = table.formula("Ready?", "*".join(["1", *sound]), "case_ready", style)
    return ReadCases(
        CaseCells(ready, numbers, level_numbers), weights, blocks, in_group, stops, remarks
    )


def _write_numbers(reader: Reader, lookups: Lookups) -> tuple[dict[str, Ref], list[Ref]]:
    numbers, blocks = {}, []
    for spans in lookups.spans:
        for each in spans.inputs:
            is_plain = isinstance(each, Variable)
            numbers[each.key] = reader.cells[each.name] if is_plain else reader.number(each)
        first = numbers[spans.inputs[0].key]
        blocks.append(first.resized(first.rows, len(spans.inputs)))
    return numbers, blocks


def _write_levels(reader: Reader, lookups: Lookups) -> tuple[Ref, dict[str, Ref]]:
    """Gives the level numbers side by side, and by the category's label."""
    table, categories = reader.table, lookups.categories
    if not categories:
        return table.values("Group", [1] * table.rows, style=theme.PLAIN), {}
    block = table.page.name("case_levels", table.ahead(len(categories)))
    return block, {
        each.label: table.formula(each.label, reader.level_formula(each), style=theme.PLAIN)
        for each in categories
    }


def _unseen_labels(reader: Reader, lookups: Lookups) -> Iterator[Branch]:
    """Of the labels that count as Other, those that are not in the data either."""
    for header, choices in lookups.choices.items():
        source, cells = lookups.levels[header].source, reader.cells[header]
        if not source.other_number:
            continue
        spelled = spelling(header, choices.labels).format
        same = f"IFERROR(1*EXACT({spelled(cells)},TRANSPOSE({spelled(choices.names)})),0)"
        is_gap = is_missing(cells, quote(source.gap_marks))
        formula = f"(MMULT({same},ROW({choices.names}))=0)*(1-{is_gap})"
        unseen = reader.table.formula(f"New {header}?", formula, style=theme.PLAIN)
        few = "no row has" if choices.is_complete else "too few rows have"
        label = f'IFERROR(TRIM(@{cells}),"#")'
        text = live(COUNTS_AS_OTHER, rows_have=quote(few), category=short(header, 100), label=label)
        yield f"@{unseen}=1", text
