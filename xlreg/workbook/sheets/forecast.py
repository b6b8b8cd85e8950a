"""The Forecast sheet: a series with its fit, its test on held-out periods, and what comes next."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from xlreg.report.layouts import FORECASTS
from xlreg.report.tables import THIS_MODEL
from xlreg.report.wording import percent
from xlreg.stats.forecasting import WITHOUT_NEWEST
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.text import first_of, when
from xlreg.workbook.sheets.forecast_warnings import write_warnings
from xlreg.workbook.sheets.holdout import write_errors
from xlreg.workbook.sheets.over_time import time_chart, write_times
from xlreg.workbook.stages.ahead import Ahead
from xlreg.workbook.stages.held_out import Guess, HeldOut
from xlreg.workbook.stages.periods import Periods
from xlreg.workbook.stages.series import (
    Forecasts,
    Trial,
    write_naive,
)
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.stages.states import State
from xlreg.workbook.worked import Response, Worked
from xlreg.xlsx import Ref, Series, Style, quote

HELD_OUT_COLOR, FORECAST_COLOR, FITTED_COLOR = theme.CONTRAST, "2E7D32", "7FA6CC"
WARNING_WIDTH = 26
NOTHING_TO_FORECAST = (
    "No period is forecast. To have one, give it a row at the end of Data, with its predictors and "
    "with the response blank. If there is no room, write the workbook with steps (--steps)."
)
BEYOND_REACH = (
    "Data has more such periods than this workbook has room to forecast, so the later ones are "
    "passed over. Have xlreg write a new workbook from this one."
)


class _Stretch(NamedTuple):
    """Forecasts, of which those that are flagged as `shown` are for the reader."""

    name: str
    key: str  # ends a defined name
    ahead: Ahead
    shown: Ref
    color: str


class ForecastCells(NamedTuple):
    coming: dict[str, Ref]  # by the attribute of a prediction
    errors: dict[str, Ref]  # by that of `stats.Errors`: the model's, above the naive forecasts'


def write_forecast(worked: Worked) -> list[ForecastCells]:
    return [
        _write_sheet(worked, each, each.forecasts) for each in worked.responses if each.forecasts
    ]


def _write_sheet(worked: Worked, response: Response, forecasts: Forecasts) -> ForecastCells:
    description = "The series, its test and what comes next."
    page = worked.page_for(response.model, "Forecast", description, 20)
    model, periods, actual = response.model, forecasts.periods, forecasts.actual
    plan, state, coming = model.inputs.plan, model.inputs.rows.state, forecasts.coming
    waits = f"({coming.of_row(state, '0')}={State.FORECAST:d})"
    wanted = f"{model.verdict.all_well}*SIGN((@{coming.step}<={plan.horizon})+{waits})"
    shown = coming.table.formula("Shown?", wanted, style=theme.PLAIN)
    stretches = [_Stretch("Forecast", "forecast", coming, shown, FORECAST_COLOR)]
    if trial := forecasts.trial:
        stretches.insert(
            0, _Stretch("Held out", "held_out", trial.ahead, trial.scored, HELD_OUT_COLOR)
        )
    is_fitted = f"{model.verdict.all_well}*{model.inputs.rows.used}=1"
    fitted = model.at.table.formula("Fitted", when(is_fitted, model.amounts[1]))

    page.gap()
    page.plots([_plot(worked.chart_data, model, periods, actual, fitted, stretches)], across=1)
    results, errors = _write_coming(page, model, periods, stretches[-1]), {}
    if trial and response.held_out:
        naive = write_naive(trial, periods, actual, model.fit.design.season)
        errors = _write_trial(page, model, trial, response.held_out, naive)
    if not plan.has_printable_rows:
        page.printed.rows = page.row - 1
    _write_history(page, model, periods, actual, fitted, stretches)
    return ForecastCells(results, errors)


def _range_keys(model: Solved) -> tuple[str, str]:
    """A chance or an expected count has a range only for the line."""
    return ("mean_lower", "mean_upper") if model.likelihood else ("lower", "upper")


def _time_style(model: Solved) -> Style:
    plan = model.inputs.plan
    return theme.LABEL.but(number_format=plan.time.number_format)


def _plot(
    page: Page, model: Solved, periods: Periods, actual: Ref, fitted: Ref, stretches: list[_Stretch]
) -> Plot:
    table, times = write_times(page, model, periods)

    def drawn(values: Ref, flags: object) -> str:
        return f"IF({flags}=1,IFERROR(1*{values},NA()),NA())"

    inputs, well = model.inputs, model.verdict.all_well
    points = table.formula("Actual", drawn(actual, well), style=theme.PLAIN)
    line = table.formula("Fitted", drawn(fitted, f"{well}*{inputs.rows.used}"), style=theme.PLAIN)
    series = [
        Series("Actual", times, points, size=4 if times.rows <= 100 else 3),
        Series("Fitted", times, line, line=True, markers=False, color=FITTED_COLOR),
    ]
    for stretch in stretches:
        ahead, table = stretch.ahead, page.table(stretch.shown.rows)
        x = table.formula("Time", drawn(ahead.time, stretch.shown), style=_time_style(model))
        is_short = page.document.values(stretch.shown).sum() < 4  # a lone point makes no line
        for key, name in zip(("typical", *_range_keys(model)), (stretch.name, "", ""), strict=True):
            y = table.formula(name or "Range", drawn(ahead.results[key], stretch.shown))
            edge = Series(name, x, y, True, is_short, stretch.color, size=3, dashed=True, width=1)
            series.append(replace(edge, dashed=False, width=2) if name else edge)
    quantity = model.fit.scale.quantity.label
    scatter = time_chart(model, f"{quantity} over time", quantity, series, legend=True)
    level, tested = percent(model.fit.spec.confidence), len(stretches) > 1
    inside = " The actual values of held-out periods should mostly lie between them." * tested
    return Plot(scatter, f"The dashed lines are the {level} range for each period.{inside}")


def _write_coming(page: Page, model: Solved, periods: Periods, stretch: _Stretch) -> dict[str, Ref]:
    fit, ahead, rows = model.fit, stretch.ahead, model.inputs.rows
    page.heading(FORECASTS.heading(fit))
    page.note(
        f"When a period's {fit.scale.quantity.label} is known, type it into its row on Data. The "
        "model is fitted again, and the forecast starts a period later."
    )
    last = f"MAX(({rows.state}={State.FORECAST:d})*({periods.clock}-{ahead.origin}))"
    reach = ahead.table.page.fact("Steps to the last row", last, style=theme.PLAIN)
    remark = first_of(
        (f"SUM({stretch.shown})=0", quote(NOTHING_TO_FORECAST)),
        (f"{reach}>{ahead.step.rows}", quote(BEYOND_REACH)),
    )
    page.live_note(model.verdict.shown(remark), NOTHING_TO_FORECAST, theme.ASIDE, "forecast_note")
    if rows.held_out:
        stale = when(f"SUM({rows.held_out})>0", quote(WITHOUT_NEWEST))
        page.live_note(model.verdict.shown(stale), WITHOUT_NEWEST, theme.CAUTION, "without_newest")
    columns, table = FORECASTS.columns(fit), page.table(ahead.step.rows)

    def shown(cells: Ref) -> str:
        return when(f"{stretch.shown}=1", cells)

    columns.pop("times")
    header, warnings = model.inputs.plan.time.header, columns.pop("warnings")
    table.formula(header, shown(ahead.time), "forecast_times", _time_style(model))
    placed = {}
    for key, column in columns.items():
        style = theme.BY_KIND[column.kind].but(bold=key in ("typical", "mean"))
        placed[key] = table.formula(
            column.label, shown(ahead.results[key]), f"forecast_{key}", style
        )
    page.widen(table.ahead(), WARNING_WIDTH)
    table.formula(warnings.label, shown(write_warnings(ahead)), "forecast_warning", theme.WARNING)
    return placed


def _write_trial(
    page: Page, model: Solved, trial: Trial, held_out: HeldOut, naive: Mapping[str, Ref]
) -> dict[str, Ref]:
    guesses = {THIS_MODEL: held_out.guess} | {name: Guess(cells) for name, cells in naive.items()}
    errors = write_errors(page, model.fit, held_out.tested, guesses)
    how = "all are forecast from the last one that is"
    if trial.is_one_step:
        how = "each is predicted from the actual values before it"
    page.note(
        f"These periods are not fitted, and {how}. A model is "
        "worth having if it misses by less than the guesses that take no model.",
        theme.ASIDE,
    )
    beyond = when(
        f"SUM({trial.is_held_out})<SUM({model.inputs.rows.held_out})", quote(BEYOND_REACH)
    )
    page.live_note(model.verdict.shown(beyond), BEYOND_REACH, theme.ALERT, "holdout_note")
    return errors


def _write_history(
    page: Page, model: Solved, periods: Periods, actual: Ref, fitted: Ref, stretches: list[_Stretch]
) -> None:
    page.heading("Period by period")
    table, well = page.table(periods.times.rows, per_row=True), model.verdict.all_well
    time = when(f"ISNUMBER(@{periods.numbers})", f"@{periods.times}")
    table.formula(model.inputs.plan.time.header, time, "series_times", _time_style(model))
    for label, name, cells in (("Actual", "actual", actual), ("Fitted", "fitted", fitted)):
        value = when(f"{well}*ISNUMBER(@{cells})=1", f"@{cells}")
        table.formula(label, value, f"series_{name}")

    def at_period(key: str, among: list[_Stretch]) -> str:
        """From the stretch that shows the row's period, if any does."""
        cases = []
        for stretch in among:
            step = f"(@{periods.clock}-{stretch.ahead.origin})"
            is_shown = f"IF({step}>0,IFERROR(INDEX({stretch.shown},{step},1),0),0)"
            value = f"INDEX({stretch.ahead.results[key]},{step},1)"
            cases.append((f"ISNUMBER(@{periods.numbers})*{is_shown}=1", value))
        return first_of(*cases)

    for stretch in stretches:
        name = f"series_{stretch.key}"
        table.formula(stretch.name, at_period("typical", [stretch]), name, theme.RESULT)
    lower, upper = _range_keys(model)
    table.formula("Lower", at_period(lower, stretches), "series_lower")
    table.formula("Upper", at_period(upper, stretches), "series_upper")
