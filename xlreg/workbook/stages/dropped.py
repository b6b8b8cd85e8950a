"""Which columns are dropped as the data stands now, and why, in words."""

from typing import NamedTuple

from xlreg.api import Fit
from xlreg.model import Indicator
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import NOWHERE, first_place, index, joined, write_first_places
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import first_of, short, when
from xlreg.workbook.stages.basis import Basis
from xlreg.workbook.stages.design import contrasts_of, level_number
from xlreg.xlsx import Ref, quote

LISTED = 4
EMPTY, BASE = '"empty"', '"base"'
LONGEST_NOTE = "x" * 50 * LISTED


class Dropped(NamedTuple):
    kinds: Ref  # for each column of X: "", "empty", "base" or "dropped"
    is_as_written: Ref  # 1 while the columns in use are those that xlreg kept
    note: Ref


def write_dropped(page: Page, basis: Basis, fit: Fit) -> Dropped:
    columns, factor = basis.design.columns, basis.factor
    inputs, places = columns.inputs, f"TRANSPOSE({columns.number})"
    page.heading("Which columns are dropped?")
    kinds = ['""'] * columns.coding.intercept
    for place, (feature, contrasts) in enumerate(contrasts_of(columns.coding).items(), len(kinds)):
        levels = (p for p in feature.parts if isinstance(p, Indicator) and p.column in contrasts)
        is_base = [
            (f"{columns.bases[p.column]}={level_number(inputs, p.column, p.level)}", BASE)
            for p in levels
        ]
        in_use = (f"{factor.in_use[0, place]}=1", '""')
        is_empty = (f"{columns.is_read(feature)}=0", EMPTY)
        kinds.append(first_of(in_use, is_empty, *is_base, otherwise='"dropped"'))
    table = page.table(columns.labels)
    written = table.values("Kept when written?", 1.0 * fit.kept, style=theme.PLAIN)
    kind = table.cells("Now", kinds, "column_kinds", theme.PLAIN)
    # A column that was never filled in is no news, and a new base gets a sentence of its own.
    plan = inputs.plan
    filled = {name for name, column in plan.by_header.items() if column.present[plan.order].any()}
    flags = [1.0 * filled.issuperset(feature.columns) for feature in columns.coding.features]
    was_filled = table.values(
        "Filled when written?", [1.0] * columns.coding.intercept + flags, style=theme.PLAIN
    )
    news = f'(({kind}="dropped")+({kind}={EMPTY})*{was_filled})'
    count = page.fact("To be named", f"SUM(1*{news})", style=theme.COUNT)

    listing = page.table([f"Dropped, number {k}" for k in range(1, LISTED + 1)])
    firsts = write_first_places(listing, news, places)
    reasons = [_why(basis, firsts[k, 0]) for k in range(LISTED)]
    texts = [joined(listing.cells("Why", reasons, style=theme.REMARK))]
    texts.append(when(f"{count}>{LISTED}", '"Others are dropped too. "'))
    for header, (base, *_) in columns.coding.levels.items():
        now, names = columns.bases[header], inputs.rows.levels[header].texts
        start = short(f"No row has {header} {base}, so its levels are compared with ", 160)
        moved = f"{now}<>{level_number(inputs, header, base)}"
        text = when(moved, f'{start}&{index(names, now)}&". "')
        texts.append(str(page.text("New base", text)))
    same = f"1*(SUM(ABS({written}-TRANSPOSE({factor.in_use})))=0)"
    return Dropped(
        kind,
        page.fact("As written?", f"IFERROR({same},0)", "is_as_written", theme.PLAIN),
        page.text("In words", f'IFERROR(TRIM({"&".join(texts)}),"")'),
    )


def _why(basis: Basis, place: Ref) -> str:
    columns, factor = basis.design.columns, basis.factor
    makers = index(factor.determines, 0, place)
    first = index(columns.names, first_place(makers, f"TRANSPOSE({columns.number})"))
    others = when(f"SUM({makers})>1", '" and other columns"')
    reason = first_of(
        (f"SIGN({index(factor.scaling.sizes, place)})=0", quote(" is empty or 0 in every row")),
        (f"SUM({makers})=0", quote(" is constant")),
        otherwise=f'" follows from "&LEFT({first},80)&{others}',
    )
    name = f"LEFT({index(columns.names, place)},80)"
    return when(f"{place}<{NOWHERE}", f'{name}&{reason}&", so it is dropped. "')
