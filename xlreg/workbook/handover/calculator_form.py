"""A calculator's form: one case, its estimate, and what moves it from the typical case."""

from xlreg import report
from xlreg.api import Fit
from xlreg.model import Category, Filled, Variable, Year
from xlreg.report.wording import count, percent
from xlreg.stats.typical import middle_value, typical_case
from xlreg.workbook.handover.calculator import Calculator
from xlreg.workbook.handover.frozen import write_estimates
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.rules import drop_down
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.sources import DataColumn
from xlreg.xlsx import Ref, quote

FORM_WIDTHS = (20, 28, 18, 24)  # after the labels
LONGEST_ARRAY_TEXT = 255  # before Excel 365; a longer label needs a formula that is filled down
LONG_WARNING = "x" * 200


def write_form(calculator: Calculator, whole: Fit) -> None:
    fit, results, style = calculator.fit, calculator.results, calculator.style
    width = min(max(30, *(len(s.header) + 2 for s in calculator.asked)), 48)
    page = calculator.page(
        "Calculator", f"Estimate {fit.scale.quantity.label}", SheetRole.ANSWER, width
    )
    page.span = page.printed.columns = 1 + len(FORM_WIDTHS)
    for column, letters in enumerate(FORM_WIDTHS, 2):
        page.widen(Ref(page.sheet.title, 1, column), letters)
    page.note("Change the yellow cells, and the estimate follows.", theme.ASIDE)
    page.heading("The estimate")
    answer = page.row
    page.gap(len(results))
    page.note(_range_in_words(fit), theme.ASIDE)
    show_warning = page.reserve_note(LONG_WARNING, theme.ALERT, "estimate_warning")

    values, warnings = _write_case(page, calculator)

    for row, (name, (label, _)) in enumerate(results.items(), answer):
        look = {} if name else {"bold": True, "size": 16, "color": theme.ACCENT}
        page.sheet.values(row, 1, label, theme.LABEL.but(bold=not name, wrap=True))
        page.put(row, 2, values[name][-1, 0], style=style.but(**look), name=f"estimate{name}")
    page.set_height(answer, 2)
    estimate, last = values[""][-1, 0], warnings[-1, 0]
    show_warning(when(f'{last}<>""', f'IF({estimate}="","No estimate: ","Take care: ")&{last}'))
    page.heading("How good is it?")
    for line in _about(whole):
        page.note(line)


def _write_case(page: Page, calculator: Calculator) -> tuple[dict[str, Ref], Ref]:
    """The inputs and their moves. Gives what `_write_steps` does."""
    page.heading("Your case")
    asked, style = calculator.asked, calculator.style
    table = page.table([source.header for source in asked], "Input")
    typed, hints, usual = map(table.reserve, ("Your case", "What to enter", "A typical case"))
    moves = table.reserve("Moves the estimate by")
    for place, source in enumerate(asked):
        own, value = (
            theme.PLAIN.but(number_format=source.number_format),
            _typical_cell(calculator.fit, source),
        )
        cell = page.sheet.values(
            typed.top + place, typed.left, value, theme.INPUT.but(number_format=own.number_format)
        )
        page.name(f"input_{source.key}", cell)
        page.sheet.values(cell.top, usual.left, value, own.but(color=theme.MUTED))
        hint = _hint(calculator, source)
        page.put(cell.top, hints.left, hint, style=theme.PLAIN.but(color=theme.MUTED), array=False)
        if choices := calculator.choices(source):
            drop_down(page.sheet, cell, str(choices))

    values, warnings = _write_steps(calculator, typed, usual)
    steps = values[""]
    code = calculator.amount.number_format
    signed = style.but(number_format=f'+{code};-{code};"–"')
    move = or_blank(f"{steps[1:, :]}-{steps[:-1, :]}")
    table.put(moves, when(f'{steps[-1, 0]}<>""', move), "moves", signed)
    for label, cell, name in (
        ("Estimate for the typical case", steps[0, 0], "typical_estimate"),
        ("With all the moves: your case", steps[-1, 0], None),
    ):
        page.sheet.values(page.row, usual.left, label, theme.SIDE_LABEL)
        page.put(page.row, moves.left, cell, style=style.but(bold=not name), name=name)
        page.gap()
    page.note(
        "The moves lead from the typical case to yours, changing one input at a time from the top "
        "down. They show what goes with what in the data, which need not be cause and effect.",
        theme.ASIDE,
    )
    return values, warnings


def _typical_cell(fit: Fit, source: DataColumn) -> object:
    own = {each: v for each, v in typical_case(fit).items() if each.columns == (source.header,)}
    for each, value in own.items():
        if isinstance(each, Category) and each.reads_labels:
            level = fit.design.coding.levels[each.label][int(value)]
            return dict(zip(source.levels, source.level_cells, strict=True))[level]
        if isinstance(each, Variable | Filled):
            return value
    return middle_value(fit.design.row_weights)


def _write_steps(calculator: Calculator, typed: Ref, usual: Ref) -> tuple[dict[str, Ref], Ref]:
    """Gives each result and the warning, for the typical case and after each input is changed."""
    page = calculator.page("Steps", "From the typical case to yours", SheetRole.WORKING, 12)
    table = page.table(typed.rows + 1)
    step = table.values("Inputs changed", range(table.rows), style=theme.LABEL)
    cells = table.ahead(typed.rows)
    for place, source in enumerate(calculator.asked):
        own, start = (
            when(f'{column[place, 0]}<>""', column[place, 0]) for column in (typed, usual)
        )
        style = theme.PLAIN.but(number_format=source.number_format.replace("@", "General"))
        at = "@" * (source.width > LONGEST_ARRAY_TEXT)
        table.formula(source.header, f"IF({at}{step}>{place},{own},{start})", style=style)
    found = write_estimates(table, calculator.model, calculator.form(cells))
    values = {
        name: table.formula(label, found.formula(key), style=calculator.style)
        for name, (label, key) in calculator.results.items()
    }
    return values, table.formula("Warning", found.judged.warning, style=theme.REMARK)


def _hint(calculator: Calculator, source: DataColumn) -> str:
    """A formula for what may be entered."""
    readers = [e for e in calculator.fit.design.model.predictors if source.header in e.columns]
    optional = ", or blank" * (not source.is_needed or not readers)
    if calculator.choices(source):
        return quote(f"pick from the list{optional}")
    for spans in calculator.lookups.spans:
        for place, each in enumerate(spans.inputs):
            if each.name == source.header and not isinstance(each, Year):
                unit = source.unit and f" ({source.unit})"
                return f"{spans.in_words[place, 0]}&{quote(unit + optional)}"
    return quote("a date" if readers else f"the case's weight{optional}")


def _range_in_words(fit: Fit) -> str:
    level = percent(fit.spec.confidence)
    if not fit.family.is_least_squares:
        what = "chance" if fit.family.gives_chances else "average"
        return f"The data puts the true {what} for such cases between the two ends ({level} sure)."
    half = " Half lie above the estimate, and half below." if fit.scale.function else ""
    return f"About {level} of cases like this one lie between the two ends.{half}"


def _about(fit: Fit) -> list[str]:
    lines = report.headline(fit)
    if fit.spec.where:
        lines.append(f"It was fitted only to rows where {fit.spec.where}.")
    if lone := len(fit.lone_rows):
        lines.append(
            f"It leaves out {count(lone, 'row')} unlike any other, such as the only one of a kind, "
            "which could otherwise be worked out from this file."
        )
    return [*lines, "This file holds the fitted model, and none of the rows that it was fitted to."]
