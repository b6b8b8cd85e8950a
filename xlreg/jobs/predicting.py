"""The panels that look ahead: one case, a file of them, or a forecast of so many periods."""

from collections.abc import Iterator

import numpy as np

from xlreg import report, stats
from xlreg.api import Fit, Quote
from xlreg.data import Numbers
from xlreg.errors import ModelError, Question
from xlreg.jobs import views
from xlreg.jobs.request import Request
from xlreg.jobs.views import Plain
from xlreg.model import Category, Role, as_typed
from xlreg.report.wording import listing
from xlreg.stats.typical import middle_row
from xlreg.workbook import PREDICTION_SUFFIXES

CASES_SHOWN = 8


def panels(fit: Fit) -> Iterator[Plain]:
    sample = fit.design.sample
    is_waiting = len(sample.rows(Role.FORECAST))  # such rows are forecast in the report itself
    if fit.case_columns and not (is_waiting and fit.needs_history):
        title = "Forecast the next period" if fit.needs_history else "Try a case"
        yield views.panel("predict", title, _case_fields(fit), is_open=True)
    if fit.case_columns and not fit.needs_history:
        about = f"It needs {listing(fit.case_columns)} among its headers."
        yield views.panel(
            "score", "Predict a file", [views.file_field("cases", "New cases", about)]
        )
    if sample.timeline and not stats.needed_columns(fit) and not is_waiting:
        label = f"{sample.timeline.spacing.unit.capitalize()}s ahead"
        steps = views.field("steps", label, str(sample.timeline.season))
        yield views.panel("forecast", "Forecast", [steps], is_open=True)


def predict(request: Request) -> Plain:
    """One case, whose values are the request's inputs."""
    headline, sections = list[str](), list[report.Section]()
    for fit in request.fits:
        quote = fit.predict({name: [value] for name, value in request.inputs.items()})
        warnings = [f"{warning}." for warning in quote.warnings if warning]
        sections.append(report.Remarks("Take care", [*warnings, *quote.remarks]))
        if np.isfinite(quote.typical[0]):
            headline += _in_words(quote)
            sections.append(report.predictions(quote).without("warnings"))
    return views.view(views.sections(sections), headline)


def score(request: Request) -> Plain:
    """A first look at a file of cases with their predictions, and the ways to download them."""
    if not request.inputs.get("cases"):
        return views.view()
    try:
        cases = request.cases
        quotes = [fit.predict(cases, skip_bad=True) for fit in request.fits]
    except Question as question:
        return {"error": _about_cases(question, request.inputs["cases"])}
    parts = (part for quote in quotes for part in report.prediction_summary(quote, CASES_SHOWN))
    downloads = (
        views.download(f"Download predictions as {suffix}", "predictions", suffix=suffix)
        for suffix in PREDICTION_SUFFIXES
    )
    return views.view(views.sections(list(parts)), report.tally(quotes)[:1], downloads=downloads)


def _about_cases(question: Question, file: Plain) -> Plain:
    """The answer is kept with the cases' file, so that the fitted table is still read as it was."""
    choices = [
        {"label": label, "inputs": {"cases": file | {"options": {**file["options"], **options}}}}
        for label, options in question.choices
    ]
    return views.problem(question) | {"choices": views.plain(choices)}


def forecast(request: Request) -> Plain:
    steps = str(request.inputs["steps"]).strip()
    if not steps.isdecimal():
        raise ModelError("Type how many periods to forecast, as a whole number.")
    parts = (report.prediction_summary(fit.forecast(int(steps)), None) for fit in request.fits)
    download = views.download("Download this forecast", "workbook", ahead=int(steps))
    sections = views.sections([section for part in parts for section in part])
    return views.view(sections, downloads=[download])


def _in_words(quote: Quote) -> Iterator[str]:
    grid = report.predictions(quote).without("times")
    header, (row,), _ = report.laid_out(grid)
    cells = {column.key: text for column, text in zip(grid.columns, row, strict=True)}
    level = report.shown(quote.fit.spec.confidence, "percent")
    yield f"{header[0]}{''.join(f' for {time}' for time in quote.times)}: {row[0]}"
    if cells.get("lower"):
        yield f"{level} of cases like this one lie between {cells['lower']} and {cells['upper']}."
    elif cells.get("mean_lower"):
        yield f"Its {level} range is {cells['mean_lower']} to {cells['mean_upper']}."


def _case_fields(fit: Fit) -> Iterator[Plain]:
    design, row = fit.design, _first_case(fit)
    for name in fit.case_columns:
        if levels := design.coding.levels.get(name):
            (category,) = {each for each in design.model.inputs if each.label == name}
            assert isinstance(category, Category)
            code = category.codes(category.read(design.sample.source), levels)[row]
            menu = {level: level for level in levels}
            yield views.field(name, name, levels[max(code, 0)], menu=menu)
            continue
        column = design.table.numbers(name)
        values = column.values[design.positions]
        known = values[np.isfinite(values)]
        ends = [_typed(column, end(known)) for end in (np.min, np.max) if len(known)]
        span = f"{' to '.join(ends)} {column.unit}".strip()
        yield views.field(name, name, _typed(column, column.values[row]), span)


def _first_case(fit: Fit) -> int:
    """A row of the table, so a case that can occur: the latest of a series, or a middling one."""
    design, sample = fit.design, fit.design.sample
    if sample.timeline:
        rows = np.concatenate([design.positions, sample.rows(Role.HELD_OUT)])
        return int(rows[sample.source.periods[rows].argmax()])
    return middle_row(fit)


def _typed(column: Numbers, value: float) -> str:
    """As it must be typed to be read like the column's own cells."""
    return "" if np.isnan(value) else as_typed(column, value).replace(".", column.decimal or ".")
