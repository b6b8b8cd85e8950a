"""A calculator's List sheet, which prices many cases at once."""

from xlreg.workbook.cases.doubts import MOST_NAMED
from xlreg.workbook.cases.reading import write_moved
from xlreg.workbook.handover.calculator import Calculator
from xlreg.workbook.handover.frozen import write_estimates
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.rules import drop_down, highlight
from xlreg.workbook.layout.text import when
from xlreg.xlsx import Ref, column_letter, quote

LISTED_CASES = 1000
FEW_COEFFICIENTS = 50
WARNING_WIDTH = 50


def write_list(calculator: Calculator) -> None:
    asked, label = calculator.asked, calculator.fit.scale.quantity.label
    page = calculator.page("List", f"Estimate {label} for a list", SheetRole.ANALYSIS, 7)
    page.printed.at_all = False
    page.span = 2 + len(calculator.results)
    page.widen(Ref(page.sheet.title, 1, page.span), WARNING_WIDTH)
    page.note(
        f"Type or paste up to {LISTED_CASES:,} cases in the yellow cells, in the order of their "
        "headers. Copy cells; do not cut them. The Calculator sheet says what to enter.",
        theme.ASIDE,
    )
    show_excess = page.reserve_note("x", theme.ALERT, "list_problem")
    table = page.table(LISTED_CASES)
    corner = table.values("Case", range(1, LISTED_CASES + 1), style=theme.LABEL)
    results = {name: table.reserve(label) for name, (label, _) in calculator.results.items()}
    alert = theme.TEXT.but(color=theme.ALERT.color, wrap=True)
    warnings = table.reserve("Warning", alert)
    cells = page.name("list_cases", table.reserve([source.header for source in asked]))
    table.freeze()
    _mark_inputs(page, calculator, cells)
    below = Ref(cells.sheet, cells.bottom + 1, cells.left, LISTED_CASES, cells.columns)
    excess = f"Only the first {LISTED_CASES:,} cases have estimates. Do the rest in a second turn."
    show_excess(when(f"COUNTA({below})>0", quote(excess)))

    working = calculator.page("List steps", "The list, worked out", SheetRole.WORKING, 12)
    working = working.suffixed("_list")
    moved = write_moved(working, [cells[:, k] for k in range(cells.columns)], corner)
    form = calculator.form(cells, moved)
    # Each doubt that is named takes a thousand long formulas, for which a wide model has no room.
    most_named = MOST_NAMED if len(calculator.fit.terms) <= FEW_COEFFICIENTS else 1
    found = write_estimates(working.table(LISTED_CASES), calculator.model, form, most_named)
    for name, (_, key) in calculator.results.items():
        style = calculator.style.but(bold=not name)
        table.put(results[name], found.formula(key), f"list_estimate{name}", style)
    table.put(warnings, found.judged.warning, "list_warning", alert)


def _mark_inputs(page: Page, calculator: Calculator, cells: Ref) -> None:
    """By rules and whole columns, since a style on each empty cell would double the file."""
    from openpyxl.styles import Alignment

    highlight(page.sheet, cells, "TRUE", theme.INPUT_FILL, theme.RULE)
    for place, source in enumerate(calculator.asked):
        column = cells[:, place]
        page.widen(column, max(source.width, theme.COLUMN_WIDTH + 1))
        dimension = page.sheet.openpyxl.column_dimensions[column_letter(column.left)]
        dimension.number_format, dimension.alignment = source.number_format, Alignment("right")
        if choices := calculator.choices(source):
            drop_down(page.sheet, column, str(choices))
