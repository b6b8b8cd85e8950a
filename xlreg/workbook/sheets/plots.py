"""The charts of the Diagnostics sheet."""

from typing import Any

import numpy as np

from xlreg.model import Outcome, Variable
from xlreg.report.captions import CAPTIONS, CURVE, RESIDUALS_AGAINST, TITLES, curve_caption
from xlreg.report.charts import MAX_PREDICTOR_CHARTS, MAX_QUANTILES
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import errors_in_rows
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.stages.design import CaseCells, data_cases
from xlreg.workbook.stages.line import write_line
from xlreg.workbook.stages.points import dots, guide, write_span
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.stages.sources import DataColumn
from xlreg.workbook.worked import Response
from xlreg.xlsx import Ref, Scatter, Series

BAND_POINTS = 41
MOST_LEVELS_NAMED = 24
LETTERS_ACROSS = 36  # that fit side by side under a chart


def has_chances(model: Solved) -> bool:
    return model.fit.family.gives_chances


def only_number(model: Solved) -> DataColumn | None:
    """The column of numbers on which alone the line depends, so that the fit can be drawn."""
    coding, text = model.columns.coding, model.fit.design.model
    as_typed = all(isinstance(each, Variable | Outcome) for each in text.inputs)
    is_alone = len(coding.columns) == 1 and as_typed and not text.offset
    names = coding.number_columns if is_alone else ()
    return next((model.inputs.plan.by_header[name] for name in names), None)


def diagnostic_plots(response: Response) -> list[Plot]:
    model, points = response.model, response.points
    inputs, coding = model.inputs, model.columns.coding
    page = points.table.page.suffixed(model.at.page.suffix)
    errors, inexact = model.uncertainty.cells.errors, f"(1-{model.squares.is_exact})*{{}}"
    residual = points.pick("Residual", errors, formula=inexact)
    leverage = points.pick("Leverage", model.leverage)
    residual_title = "Residual" if model.gram.weights.are_equal else "Weighted residual"

    def against(what: str, caption: str, x: Ref, *more: Series, **axis: Any) -> Plot:
        title, x_title = (inputs.data.chart_title(page, what, b) for b in (RESIDUALS_AGAINST, ""))
        x_title = x_title if what in coding.columns else what.capitalize()
        series = [dots(x, residual), *more]
        return Plot(Scatter(title, x_title, residual_title, series, **axis), CAPTIONS[caption])

    if has_chances(model):  # the residuals of a yes or no lie in two bands, whatever the model
        return [against("leverage", "leverage", leverage)]
    fitted = points.pick("Fitted", model.actual, model.residuals, formula="{}-{}")
    actual, typical = _amounts(response, fitted)
    plots = [
        _actual_plot(page, model, typical, actual),
        against("fitted", "residuals", fitted),
        *([] if model.likelihood else [_quantile_plot(page, response)]),
        against("leverage", "leverage", leverage),
    ]
    drawn = {*coding.number_columns, *coding.levels}
    sources = [source for source in inputs.plan.by_header.values() if source.header in drawn]
    for source in sources[:MAX_PREDICTOR_CHARTS]:
        header = source.header
        if header in coding.number_columns:
            x = points.pick(header, inputs.data.columns[header], formula="IFERROR(1*{},NA())")
            plots.append(against(header, "number", x, x_format=source.number_format))
            if source is only_number(model):
                plots.insert(0, band_plot(page, model, source, x, actual))
        else:
            x = points.pick(header, inputs.rows.level_numbers[header])
            names, ends = _level_names(page, source, residual), (0.5, len(source.levels) + 0.5)
            plots.append(against(header, "category", x, *names, x_range=ends, x_format='""'))
    return plots


def _level_names(page: Page, source: DataColumn, residuals: Ref) -> list[Series]:
    """An XY chart's axis holds only numbers, so each name is the label of an unseen point."""
    step = -(-len(source.levels) // MOST_LEVELS_NAMED)
    names = [level[:14] for level in source.levels[::step]]
    table = page.table(names)
    places = table.values("Place", np.arange(len(names)) * step + 1, style=theme.PLAIN)
    foot = table.formula("Foot", f"MIN({residuals})-0.1*(MAX({residuals})-MIN({residuals}))")
    angle = 0 if max(map(len, names)) * len(names) <= LETTERS_ACROSS else 90
    room = table.formula("Room", f"{foot}-{0.5 if angle else 0.1}*(MAX({residuals})-{foot})")
    labels = [
        Series(name, places[k, 0], foot[k, 0], markers=False, label_angle=angle)
        for k, name in enumerate(names)
    ]
    return [*labels, Series("Room for the names", places, room, markers=False)]


def _amounts(response: Response, fitted: Ref) -> tuple[Ref, Ref]:
    """In the response's own units: on an axis that starts at 0, logarithms would look flat."""
    model, points = response.model, response.points
    if model.likelihood or model.fit.scale.quantity == model.fit.response:
        return points.pick("Actual", model.actual), fitted
    y = model.actual
    if carried := model.columns.carried(model.fit, data_cases(model.inputs)):
        y = model.at.table.formula("Before diff()", f"{y}{carried}")
    actual, typical = (
        points.pick(label, y, model.residuals, formula=model.in_own_units(value))
        for label, value in (("Actual", "{0}"), ("Typical", "{0}-{1}"))
    )
    return actual, typical


def _actual_plot(page: Page, model: Solved, fitted: Ref, actual: Ref) -> Plot:
    quantity = model.fit.scale.quantity
    _, diagonal = write_span(page, fitted)
    series = [dots(fitted, actual), guide("Equal", diagonal, diagonal)]
    title, code = (
        model.inputs.data.chart_title(page, quantity.label),
        model.inputs.plan.format_of(quantity.label),
    )
    word = "expected" if model.likelihood else "fitted"
    scatter = Scatter(
        f"Actual against {word}", word.capitalize(), title, series, x_format=code, y_format=code
    )
    return Plot(scatter, CAPTIONS["actual"])


def _quantile_plot(page: Page, response: Response) -> Plot:
    influence, count = response.influence, min(response.model.inputs.plan.height, MAX_QUANTILES)
    page.gap()
    ranked = page.fact("Residuals to rank", f"SUM({influence.testable})", "ranked", theme.COUNT)
    stride = page.fact("Ranks per point", f"MAX(1,({ranked}-1)/{count - 1})", "rank_stride")
    table = page.table(count)
    number = table.values("Point", np.arange(1, count + 1), style=theme.LABEL)
    # SMALL reads the whole column, so it stands on a fixed number of rows, never on every row.
    spread = f"IF(@{number}>{ranked},{ranked},INT(1.5+(@{number}-1)*{stride}))"
    rank = table.formula("Rank", spread, style=theme.PLAIN)
    shown = f"IF({response.points.all_well}=1,IF({ranked}>0,{{}},0),NA())"
    normal = table.formula("Normal quantile", shown.format(f"NORM.S.INV((@{rank}-0.5)/{ranked})"))
    sample = table.formula("Residual", shown.format(f"SMALL({influence.standardized},@{rank})"))
    _, line = write_span(page, normal)
    series = [dots(normal, sample), guide("Normal", line, line)]
    return Plot(Scatter(*TITLES["quantiles"], series), CAPTIONS["quantiles"])


def band_plot(page: Page, model: Solved, source: DataColumn, x: Ref, actual: Ref) -> Plot:
    page, quantity = page.suffixed("_band"), model.fit.scale.quantity
    inputs, place = model.inputs, model.inputs.plan.data_columns.index(source)
    assert inputs.extremes
    low, high = inputs.extremes.lowest[place, 0], inputs.extremes.highest[place, 0]
    page.gap()
    table = page.table(BAND_POINTS)
    share = table.values("Share of the way", np.linspace(0, 1, BAND_POINTS), style=theme.LABEL)
    ready = table.values("Ready?", np.ones(BAND_POINTS), style=theme.PLAIN)
    grid = table.formula(source.header, f"{low}+{share}*({high}-{low})")
    line = write_line(table, model, CaseCells(ready, {source.header: grid}, {}))
    # A point of the grid can miss a term's domain, as 0 does for 1/x.
    drawn = f"{model.verdict.all_well}*({errors_in_rows(line.x)}=0)=1"
    series = [dots(x, actual)]
    for key, label in (("typical", "Fit"), ("mean_lower", "Lower"), ("mean_upper", "Upper")):
        heights = table.formula(label, f"IFERROR(IF({drawn},1*{line.prediction(key)},NA()),NA())")
        series.append(guide(label, grid, heights, dashed=key != "typical"))
    x_title, y_title = (
        inputs.data.chart_title(page, name) for name in (source.header, quantity.label)
    )
    formats: dict[str, Any] = {
        "x_format": source.number_format,
        "y_format": model.inputs.plan.format_of(quantity.label),
    }
    if has_chances(model):
        y_title, formats = "Chance", formats | {"y_format": "0%", "y_range": (0, 1)}
    return Plot(Scatter(CURVE, x_title, y_title, series, **formats), curve_caption(model.fit))
