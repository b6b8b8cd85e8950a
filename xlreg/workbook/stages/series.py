"""A series' forecasts: of the periods to come, and of those that were held out to test the fit."""

from typing import NamedTuple

from xlreg.model import Variable
from xlreg.stats.forecasting import can_look_ahead
from xlreg.stats.holdout import naive_cycles
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.stages.ahead import Ahead, write_ahead
from xlreg.workbook.stages.feedback import MOST_FED_BACK
from xlreg.workbook.stages.gaps import UNKNOWN, are_known, value_in_row
from xlreg.workbook.stages.inputs import Inputs
from xlreg.workbook.stages.periods import LONG_AGO, Periods
from xlreg.workbook.stages.reading import Reader
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.stages.states import State
from xlreg.xlsx import Ref

FURTHER_HELD_OUT = 12  # periods that the reader can add to those held out


class Trial(NamedTuple):
    """The held-out periods, all forecast from the last fitted one. Columns go by step."""

    ahead: Ahead
    is_held_out: Ref
    scored: Ref  # 1 if it also has a forecast
    actual: Ref
    weights: Ref | None
    is_one_step: bool  # as in `stats.Holdout`


class Forecasts(NamedTuple):
    periods: Periods
    actual: Ref
    coming: Ahead
    trial: Trial | None


def write_forecasts(steps: Page, model: Solved, periods: Periods) -> Forecasts:
    actual = write_actual(model)
    coming = _write_coming(steps, model, periods, actual)
    trial = write_trial(steps, model, periods, actual) if model.inputs.rows.held_out else None
    return Forecasts(periods, actual, coming, trial)


def open_steps(inputs: Inputs, tab: str = "Forecast steps") -> Page:
    page = Page(
        inputs.document, tab, tab, 26, SheetRole.WORKING, "How each forecast is worked out."
    )
    page.note(
        "Each step is a period after the origin, and becomes a row like those of X. No actual "
        "response after the origin is read: where the model needs one, the forecast stands in, and "
        "its error echoes on into the later steps and widens their ranges."
    )
    return page


def write_actual(model: Solved) -> Ref:
    """For every row that has it, used or not, in the response's own units."""
    inputs, table, quantity = model.inputs, model.at.table, model.fit.scale.quantity
    reader, known = Reader(table, inputs.rows.levels, inputs.data.columns), inputs.rows.numbers
    cells = {
        each.key: str(reader.number(each) if isinstance(each, Variable) else known[each.key])
        for each in quantity.inputs
    }
    return table.formula("Actual", f"IFERROR(1*{quantity.formula(cells)},{UNKNOWN})", "row_actual")


def _write_coming(page: Page, model: Solved, periods: Periods, actual: Ref) -> Ahead:
    """At least a season is worked out, for rows whose response the reader clears."""
    plan, state = model.inputs.plan, model.inputs.rows.state
    page.heading(f"The periods to come, for {model.fit.response.label}")
    known = f"{are_known(actual, periods.numbers)}*({state}<>{State.EXCLUDED:d})"
    steps = max(plan.horizon, min(plan.design.season, MOST_FED_BACK))
    page = page.suffixed("_coming")
    return write_ahead(page, model, periods, _last(page, periods, known), steps)


def write_trial(page: Page, model: Solved, periods: Periods, actual: Ref) -> Trial:
    plan, rows = model.inputs.plan, model.inputs.rows
    assert rows.held_out
    page.heading(f"The periods held out, for {model.fit.design.model.text}")
    span = int(periods.timeline.periods[plan.held_out].max() - plan.design.periods.max())
    steps = max(span, min(span + FURTHER_HELD_OUT, MOST_FED_BACK))
    is_one_step = not can_look_ahead(model.fit, span)
    page = page.suffixed("_held")
    ahead = write_ahead(page, model, periods, _last(page, periods, rows.used), steps, is_one_step)
    table, weight = ahead.table, model.inputs.data.columns.get(plan.design.weights_column or "")
    is_held_out = table.formula("Held out?", ahead.of_row(rows.held_out, "0"), style=theme.PLAIN)
    scored = f"@{is_held_out}*ISNUMBER(@{ahead.results['typical']})"
    return Trial(
        ahead,
        is_held_out,
        table.formula("Scored?", scored, "step_scored", theme.PLAIN),
        table.formula("Actual", ahead.of_row(actual)),
        table.formula("Weight", ahead.of_row(weight, "0")) if weight else None,
        is_one_step,
    )


def write_naive(trial: Trial, periods: Periods, actual: Ref, season: int) -> dict[str, Ref]:
    """The forecasts that take no model, by their names."""
    guesses, ahead = {}, trial.ahead
    for name, cycle in naive_cycles(season).items():
        before = f"{ahead.origin}-MOD(-@{ahead.step},{cycle})"
        found = periods.row_at(f"(@{ahead.period}-{cycle})" if trial.is_one_step else f"({before})")
        row = ahead.table.formula("From row", found, style=theme.PLAIN)
        guesses[name] = ahead.table.formula(name, value_in_row(actual, row))
    return guesses


def _last(page: Page, periods: Periods, flags: object) -> Ref:
    last = f"MAX(IF({flags}=1,{periods.clock},{LONG_AGO:.0f}))"
    origin = page.fact("From period", f"IF(SUM({flags})>0,{last},0)", "origin", theme.PLAIN)
    page.gap()
    return origin
