"""Forecasts. A response that depends on its own past is fed back, and its ranges widen."""

from dataclasses import replace

import numpy as np

from xlreg.data import Numbers, Table, fold
from xlreg.errors import LimitError, ModelError
from xlreg.matrix import Floats
from xlreg.model import (
    NO_PERIOD,
    Cases,
    Category,
    Earlier,
    Positions,
    Role,
    Source,
    Timeline,
    Variable,
    code_new_rows,
    extended,
    response_columns,
)
from xlreg.stats.diagnostics import Analysis
from xlreg.stats.prediction import (
    Prediction,
    case_weights,
    line_and_basis,
    usual_weight,
    warnings_for,
    with_ranges,
)

MAX_STEPS = 100_000
MAX_FED_BACK = 2_000  # each step's error reaches all later ones, so the work grows as the square
WITHOUT_NEWEST = (
    "The newest rows are held out, so the model has not learnt from them. Once the test satisfies "
    "you, forecast without a hold-out."
)


def forecast(
    fit: Analysis, ahead: int | Table | None = None, weights: Numbers | None = None
) -> Prediction:
    """So many periods, or those of a table of cases, or by default the rows that await a value."""
    sample, timeline = fit.design.sample, _timeline(fit)
    origin, waiting = last_known(fit), np.sort(sample.source.periods[sample.rows(Role.FORECAST)])
    if isinstance(ahead, Table):
        given = _given(fit, ahead, origin)
        own = None if weights is None else case_weights(weights)
        return replace(
            forecast_periods(fit, given.periods, origin, given, own), inputs=given.columns
        )
    if ahead is None and len(waiting):
        return forecast_periods(fit, waiting, origin)
    steps = timeline.season if ahead is None else ahead
    if not 1 <= steps <= MAX_STEPS:
        raise LimitError(
            f"A forecast reaches from 1 to {MAX_STEPS:,} periods ahead, not {steps:,}."
        )
    result = forecast_periods(fit, origin + np.arange(1, steps + 1), origin)
    for step in np.flatnonzero(np.isnan(result.typical))[:1].tolist():
        raise ModelError(
            f"{result.quantity} cannot be forecast for {result.times[step]}: "
            f"{result.warnings[step]}. "
            f"{_advice(fit, step + 1)}"
        )
    return result


def _advice(fit: Analysis, steps: int) -> str:
    if can_look_ahead(fit, steps):
        return (
            "Give the coming values in a table, or add them as rows with "
            f"{fit.scale.quantity.label} blank."
        )
    return "Only a single column, fitted by least squares, is fed back: forecast fewer periods."


def can_look_ahead(fit: Analysis, steps: int) -> bool:
    """Whether every lag of the response is known, or can be fed back, so far ahead."""
    unknown, fed = response_columns(fit.design), fed_back(fit)
    short = [each for each in _lags(fit) if each.distance < steps and unknown & set(each.columns)]
    return not short or (steps <= MAX_FED_BACK and all(each in fed for each in short))


def fed_back(fit: Analysis) -> list[Earlier]:
    """The lags of the response in which a forecast can stand for the value itself."""
    quantity = fit.scale.quantity
    if not (isinstance(quantity, Variable) and fit.family.is_least_squares):
        return []
    return [each for each in _lags(fit) if each.now == quantity]


def _lags(fit: Analysis) -> list[Earlier]:
    return [each for each in fit.design.model.inputs if isinstance(each, Earlier)]


def needed_columns(fit: Analysis) -> tuple[str, ...]:
    """Those that neither the calendar nor the feeding back supplies."""
    time = _timeline(fit).column
    known = response_columns(fit.design) | ({time.name} if time else set())
    return tuple(name for name in fit.design.model.columns if name not in known)


def last_known(fit: Analysis) -> int:
    sample = fit.design.sample
    known = ~np.isnan(fit.scale.quantity.evaluate(_read(fit, sample.source).numbers))
    return int(sample.source.periods[known & sample.chosen].max())


def forecast_periods(
    fit: Analysis,
    wanted: Positions,
    origin: int,
    given: Source | None = None,
    weights: Floats | None = None,
) -> Prediction:
    """Nothing of the response after the `origin` is used."""
    source = extended(fit.design, wanted, origin, given)
    rows, first = wanted - source.periods[0], origin + 1 - int(source.periods[0])
    feedback = _Feedback(fit, source, first)
    if feedback.inputs and first < source.count:
        source = feedback.filled_in()
    needed = (
        np.union1d(rows, np.arange(first, source.count)) if feedback.inputs else np.unique(rows)
    )
    new = code_new_rows(fit.design, source, needed, skip_bad=True)
    line, basis = line_and_basis(fit, new)
    line += fit.carried_by(_read(fit, source).take(new.rows))
    row_weights = np.full(source.count, usual_weight(fit))
    if weights is not None:
        row_weights[rows] = weights
    variance = fit.family.case_variance(fit) / row_weights[new.rows]
    if feedback.inputs and (ahead := new.rows >= first).any():
        steps = new.rows[ahead] - first
        echoes = feedback.echoes()[np.ix_(steps, steps)]
        basis[ahead], variance[ahead] = echoes @ basis[ahead], echoes**2 @ variance[ahead]
    for row in new.rows[np.isnan(line)].tolist():
        new.remarks[row].append(f"an earlier {fit.scale.quantity.label} is not known")
    found = with_ranges(fit, new, rows, line, basis, variance)
    remarks = (WITHOUT_NEWEST,) if origin > fit.design.periods.max() and fit.spec.holdout else ()
    return Prediction(fit, (), *found, warnings_for(fit, new, rows, line), remarks, wanted)


def _timeline(fit: Analysis) -> Timeline:
    assert fit.design.sample.timeline is not None
    return fit.design.sample.timeline


def _given(fit: Analysis, table: Table, origin: int) -> Source:
    """Cases without the time column are the next periods, in their order."""
    timeline, own, present = _timeline(fit), fit.design.sample.source, set(map(fold, table.names))
    readers = [
        each
        for each in fit.design.model.predictors
        for name in each.columns
        if name in needed_columns(fit) and (fold(name) in present or not each.counts_periods)
    ]
    source = Source.read(table, readers, like=own)
    if timeline.column is None or fold(timeline.name) not in present:
        return source.at_periods(origin + np.arange(1, table.n_rows + 1))
    times = table.numbers(timeline.name, like=own.numbers[timeline.name])
    if len(np.unique(times.values)) < len(times.values):
        raise ModelError(
            "The cases are one run of periods, so each time may stand once. Predict each scenario "
            "on its own."
        )
    periods = timeline.periods_of(times)
    for row in np.flatnonzero(periods == NO_PERIOD)[:1].tolist():
        raise ModelError(
            f"{times.address(row)} {times.why_missing(row)}, but a forecast needs its time."
        )
    return source.at_periods(periods)


def _read(fit: Analysis, source: Source) -> Cases:
    numbers, codes = {}, {}
    for each in fit.design.model.inputs:
        if isinstance(each, Category):
            codes[each.label] = each.codes(each.read(source), fit.design.coding.levels[each.label])
        else:
            numbers[each.key] = each.read(source).copy()
    return Cases(source.count, numbers, codes)


class _Feedback:
    """The periods from row `first` on, in which forecasts stand in for the response's lags."""

    def __init__(self, fit: Analysis, source: Source, first: int) -> None:
        self.fit, self.source, self.first = fit, source, first
        self.inputs = fed_back(fit)
        self.cases = _read(fit, source)
        if self.inputs and source.count - first > MAX_FED_BACK:
            raise LimitError(
                f"A response that feeds back is forecast at most {MAX_FED_BACK:,} periods ahead, "
                f"not {source.count - first:,}."
            )

    def filled_in(self) -> Source:
        name = self.fit.scale.quantity.label
        column = self.source.numbers[name]
        values = column.values.copy()
        for row in range(self.first, self.source.count):
            values[row] = self._typical(self._level(self.cases.take(np.array([row]))))[0]
            for each in self.inputs:
                self.cases.numbers[each.key][row + each.distance :][:1] = values[row]
        column = replace(column, values=values, missing=np.flatnonzero(np.isnan(values)))
        return replace(self.source, numbers={**self.source.numbers, name: column})

    def echoes(self) -> Floats:
        """How much of each step's error (by column) there is in each step's forecast (by row)."""
        cases = self.cases.take(np.arange(self.first, self.source.count))
        levels, slopes = self._level(cases), {}
        # Exact where the lags enter in a straight line, and otherwise right for a usual error.
        nudge = self.fit.sigma if self.fit.sigma > 0 else 1.0
        for each in (each for each in self.inputs if each.distance < cases.count):
            later = cases.take(np.arange(each.distance, cases.count))
            up, down = (
                self._level(
                    replace(later, numbers={**later.numbers, each.key: self._typical(moved)})
                )
                for moved in levels[: later.count] + np.array([[nudge], [-nudge]])
            )
            slope = (up - down) / (2 * nudge)
            slopes[each.distance] = np.where(
                np.isfinite(levels[each.distance :] + levels[: later.count]), slope, 0.0
            )
        echoes = np.eye(cases.count)
        for step in range(cases.count):
            for distance, slope in slopes.items():
                if distance <= step:
                    echoes[step] += slope[step - distance] * echoes[step - distance]
        return echoes

    def _level(self, cases: Cases) -> Floats:
        """The response with any diff() undone, but still in its logarithm."""
        fit = self.fit
        line = fit.design.coding.matrix(cases) @ fit.x_coef[fit.intercept :]
        line += fit.x_coef[: fit.intercept].sum() + fit.carried_by(cases)
        for codes in cases.codes.values():
            line[codes < 0] = np.nan
        return line

    def _typical(self, level: Floats) -> Floats:
        return self.fit.scale.typical.evaluate({"line": level})
