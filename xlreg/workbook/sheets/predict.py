"""The Predict sheet: the reader fills in a case, and reads its value, range and warnings."""

from dataclasses import replace
from typing import NamedTuple

from xlreg.api import Fit
from xlreg.model import Year
from xlreg.report.layouts import PREDICTIONS
from xlreg.report.wording import percent
from xlreg.stats import usual_weight
from xlreg.workbook.cases.doubts import write_doubts
from xlreg.workbook.cases.live import write_live_lookups, write_placed
from xlreg.workbook.cases.lookups import Lookups
from xlreg.workbook.cases.reading import Form, write_moved, write_reading
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.rules import drop_down
from xlreg.workbook.layout.table import Captions, SheetTable
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.line import write_line
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.stages.sources import DataColumn
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref

CASES = [f"Case {number}" for number in range(1, 11)]
GUIDES = ("Lowest in the data", "Highest in the data", "Needed?")
MOST_INPUTS_BESIDE_RESULTS = 5  # with more, the results would be off the screen


class PredictCells(NamedTuple):
    inputs: dict[str, Ref]  # by header
    results: dict[str, Ref]  # by the attribute of a prediction


def write_predict(worked: Worked) -> list[PredictCells]:
    fit = worked.model.fit
    if fit.needs_history or not fit.case_columns:
        return []
    lookups = write_live_lookups(worked.model)  # they depend on X alone, so serve every response
    return [_write_sheet(worked, response.model, lookups) for response in worked.responses]


def _write_sheet(worked: Worked, model: Solved, lookups: Lookups) -> PredictCells:
    page = worked.page_for(model, "Predict", "Fill in a case and read its prediction.", 18)
    lookups = replace(lookups, fit=model.fit)
    fit, all_well = model.fit, model.verdict.all_well
    level = percent(fit.spec.confidence)
    page.heading(f"Fill in a case, and read its prediction with {level} ranges")
    page.note(_how_to_read(fit))
    results = table = page.table(CASES)
    cells = page.name("case_cells", table.ahead(len(lookups.sources)))
    typed = [_write_input(table, model, lookups, source) for source in lookups.sources]
    weights = None
    if model.inputs.plan.is_weighted and fit.family.is_least_squares:
        usual = [usual_weight(fit)] * len(CASES)
        weights = table.values("Weight", usual, "case_weight", theme.INPUT)
        typed.append(weights)
    _write_guides(page, lookups)
    if cells.columns > MOST_INPUTS_BESIDE_RESULTS:
        page.gap()
        results = page.table(CASES)
    page.printed.rows = page.row - 1

    page.heading("How it is worked")
    page.note(
        "Each case becomes a row like those of X, and that row times the coefficients is the "
        "line. The line's variance comes from the covariance of the coefficients; one case adds "
        "the variance of an error. A range reaches t standard deviations each way.",
        theme.ASIDE,
    )
    form = Form(cells, weights, write_moved(page, typed, table.labels))
    reading = write_reading(page.table(CASES), lookups, form)
    line = write_line(page.table(CASES), model, reading.cases)
    checks = page.table(CASES)
    judged = write_doubts(checks, lookups, reading, write_placed(checks, line, reading.cases))

    columns, quantity = PREDICTIONS.columns(fit), fit.scale.quantity.label
    warnings, placed = columns.pop("warnings"), {}
    for key, column in columns.items():
        formula = when(f"{judged.defined}*{all_well}=1", line.prediction(key, reading.weights))
        style = theme.BY_KIND[column.kind].but(bold=key in ("typical", "mean"))
        header: Captions = [column.label]
        if key == "typical":
            header = model.inputs.data.label(quantity, column.label.removesuffix(quantity))
        placed[key] = results.formula(header, or_blank(formula), f"predicted_{key}", style)
    warning = when(f"{all_well}=1", judged.warning)
    placed["warnings"] = results.formula(
        warnings.label, warning, "predicted_warning", theme.WARNING
    )
    page.printed.columns = max(results.column + 2, typed[-1].right)
    return PredictCells(dict(zip((s.header for s in lookups.sources), typed, strict=False)), placed)


def _write_input(table: SheetTable, model: Solved, lookups: Lookups, source: DataColumn) -> Ref:
    inputs, first = model.inputs, None
    # A row of the data is sure to be a combination that the model has seen.
    if (row := inputs.plan.as_written.middle_row) is not None:
        first = inputs.plan.first_case.get(source.header, source.cells[row])
    style = theme.INPUT.but(number_format=source.number_format)
    header = inputs.data.label(source.header)
    cells = table.values(header, [first, *[None] * (table.rows - 1)], f"input_{source.key}", style)
    table.page.widen(cells, source.width)
    if choices := lookups.choices.get(source.header):
        drop_down(table.page.sheet, cells, str(choices.names))
    return cells


def _write_guides(page: Page, lookups: Lookups) -> None:
    """Under each input that is a number: its unit, its range in the data, and whether it counts."""
    label_style, style = (each.but(color=theme.MUTED) for each in (theme.LABEL, theme.PLAIN))
    columns = {source.header: left for left, source in enumerate(lookups.sources, 2)}
    if any(units := [source.unit or None for source in lookups.sources]):
        page.sheet.values(page.row, 1, "Unit, not to be typed", label_style)
        page.sheet.values(page.row, 2, [units], style)
        page.gap()
    guides = {}
    for spans in reversed(lookups.spans):
        for k, each in enumerate(spans.inputs):
            source = lookups.sources[columns[each.name] - 2]
            code = "General" if isinstance(each, Year) else source.number_format
            cells = (
                spans.lowest[k, 0],
                spans.highest[k, 0],
                spans.wanted[k, 0] if source.is_needed else 0,
            )
            guides[each.name] = zip(cells, (code, code, '"yes";;"no"'), strict=True)
    if not guides:
        return
    page.sheet.values(page.row, 1, GUIDES, label_style)
    for header, guide in guides.items():
        for row, (cell, code) in enumerate(guide, page.row):
            page.put(row, columns[header], cell, style=style.but(number_format=code))
    page.gap(len(GUIDES))


def _how_to_read(fit: Fit) -> str:
    if not fit.family.is_least_squares:
        what = fit.family.mean_name
        return f"The range shows how well the {what} is known, not where a single case will fall."
    ranges = (
        "The range for one case says where a single new observation is likely to fall. The range "
        "for the line is narrower: it shows only how well the fit itself is known."
    )
    if not fit.scale.function:
        return ranges
    return (
        f"The model explains {fit.response.label}, and the results are converted back. Half of "
        f"such cases lie above the typical value; the average is a little higher. {ranges}"
    )
