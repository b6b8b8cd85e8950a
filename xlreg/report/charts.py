"""A fit's charts as plain points, for a door that draws them itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from xlreg.errors import XlregError
from xlreg.matrix import Floats
from xlreg.model import Source, Variable, code_new_rows, undifferenced
from xlreg.report.captions import (
    CAPTIONS,
    CURVE,
    OVER_TIME,
    RESIDUALS_AGAINST,
    TITLES,
    curve_caption,
)
from xlreg.stats import Analysis, actual_values, forecast, holdout_of
from xlreg.stats.distributions import normal_quantile
from xlreg.stats.prediction import line_and_basis, with_ranges

MAX_POINTS = 1_000
MAX_QUANTILES = 200
MAX_PREDICTOR_CHARTS = 20
MAX_BARS = 12
CALIBRATION_GROUPS = 10
MAX_LAGS = 24
ROWS_PER_POINT = 4  # at the least, behind each group or lag of a small table
AxisKind = Literal["number", "date", "percent", "category"]


@dataclass(frozen=True)
class Axis:
    """Dates are Excel's serial days. Categories stand at 0, 1, 2 and so on."""

    title: str
    kind: AxisKind = "number"
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Series:
    """A band runs from `y` up to `y_high`. `rows` are the points' numbers in the source."""

    name: str
    mark: Literal["points", "line", "band", "bars"]
    x: Sequence[float]
    y: Sequence[float]
    y_high: Sequence[float] = ()
    rows: Sequence[int] = ()


@dataclass(frozen=True)
class Chart:
    """The `main` ones tell the answer; the others check it."""

    title: str
    caption: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    main: bool = False


def charts(fit: Analysis) -> list[Chart]:
    drawn = drawn_rows(fit)
    if fit.family.gives_chances:
        return [
            *_fitted_curve(fit, drawn),
            *_chance_charts(fit, drawn),
            *importance_chart(fit),
            *_time_charts(fit),
        ]
    return [
        *_time_charts(fit),
        *_fitted_curve(fit, drawn),
        _actual(fit, drawn),
        *importance_chart(fit),
        *_residual_charts(fit, drawn),
    ]


def drawn_rows(fit: Analysis) -> NDArray[np.intp]:
    """Every used row, or an even spread of them together with the most influential."""
    spread = np.linspace(0, fit.n - 1, min(fit.n, MAX_POINTS)).astype(np.intp)
    return np.union1d(spread, fit.influential)


def points(fit: Analysis, drawn: NDArray[np.intp], x: np.ndarray, y: Floats) -> Series:
    return Series(
        "Rows", "points", x[drawn].tolist(), y[drawn].tolist(), rows=fit.rows[drawn].tolist()
    )


def diagonal(name: str, values: Sequence[float]) -> Series:
    ends = [min(values), max(values)]
    return Series(name, "line", ends, ends)


def _titled(
    key: str,
    series: list[Series],
    x: AxisKind = "number",
    y: AxisKind = "number",
    main: bool = False,
) -> Chart:
    title, x_title, y_title = TITLES[key]
    return Chart(title, CAPTIONS[key], Axis(x_title, x), Axis(y_title, y), series, main)


def calibration_groups(fit: Analysis) -> int:
    return min(CALIBRATION_GROUPS, fit.n // ROWS_PER_POINT + 1)


def lags_drawn(fit: Analysis) -> int:
    return min(MAX_LAGS, fit.n // ROWS_PER_POINT)


def importance_chart(fit: Analysis) -> Iterator[Chart]:
    losses = dict(list(fit.importance.items())[:MAX_BARS])
    if len(losses) > 1:
        bars = Series("Lost without it", "bars", [*range(len(losses))], [*losses.values()])
        axes = Axis("Term", "category", tuple(losses)), Axis(bars.name, "percent")
        yield Chart("What matters most", CAPTIONS["importance"], *axes, [bars], main=True)


def _actual(fit: Analysis, drawn: NDArray[np.intp]) -> Chart:
    dots = points(fit, drawn, fit.in_own_units(fit.line), fit.actual)
    axes = Axis("Fitted"), Axis(fit.scale.quantity.label)
    series = [dots, diagonal("Equal", dots.x)]
    return Chart("Actual against fitted", CAPTIONS["actual"], *axes, series, main=True)


def _fitted_curve(fit: Analysis, drawn: NDArray[np.intp]) -> Iterator[Chart]:
    """With one number to explain it by, the fit itself can be drawn."""
    design, (first, *others) = fit.design, fit.design.model.predictors or [None]
    if others or not isinstance(first, Variable) or undifferenced(fit.response)[1]:
        return
    x, column = design.cases.numbers[first.key], design.sample.source.numbers[first.name]
    along = np.linspace(x.min(), x.max(), MAX_QUANTILES)
    source = Source(
        len(along), {first.name: replace(column, values=along, missing=np.empty(0, int))}, {}
    )
    new = code_new_rows(
        design,
        replace(source, period_labels=lambda periods: [""], periods=np.arange(len(along))),
        skip_bad=True,
    )
    typical, *_, lower, upper = with_ranges(
        fit, new, new.rows, *line_and_basis(fit, new), np.zeros(len(new.rows))
    )
    at = along[new.rows].tolist()
    series = [points(fit, drawn, x, fit.actual), Series("Fit", "line", at, typical.tolist())]
    series += [Series("Its range", "band", at, lower.tolist(), upper.tolist())] * (not fit.exact)
    axis = Axis(first.name, "date" if column.kind == "date" else "number")
    yield Chart(
        CURVE,
        curve_caption(fit),
        axis,
        Axis(fit.scale.quantity.label),
        series,
        main=True,
    )


def _residual_charts(fit: Analysis, drawn: NDArray[np.intp]) -> Iterator[Chart]:
    design = fit.design
    residual = Axis("Residual" if design.weights is None else "Weighted residual")

    def against(what: str, caption: str, axis: Axis, x: np.ndarray) -> Chart:
        dots = points(fit, drawn, x, fit.weighted_residuals)
        return Chart(RESIDUALS_AGAINST + what, CAPTIONS[caption], axis, residual, [dots])

    yield against("fitted", "residuals", Axis("Fitted"), fit.fitted)
    if fit.family.is_least_squares:
        yield from _quantiles(fit)
    yield against("leverage", "leverage", Axis("Leverage"), fit.leverage)
    for name in design.coding.columns[:MAX_PREDICTOR_CHARTS]:
        if name in design.cases.numbers:
            is_date = design.table.numbers(name).kind == "date"
            axis = Axis(name, "date" if is_date else "number")
            yield against(name, "number", axis, design.cases.numbers[name])
        elif name in design.cases.codes:
            axis = Axis(name, "category", design.coding.levels[name])
            yield against(name, "category", axis, design.cases.codes[name])


def _quantiles(fit: Analysis) -> Iterator[Chart]:
    ranked = np.sort(fit.standardized[np.isfinite(fit.standardized)])
    if len(ranked):
        ranks = np.linspace(0, len(ranked) - 1, min(len(ranked), MAX_QUANTILES)).round().astype(int)
        normal = normal_quantile((ranks + 0.5) / len(ranked)).tolist()
        series = [
            Series("Rows", "points", normal, ranked[ranks].tolist()),
            diagonal("Normal", normal),
        ]
        yield _titled("quantiles", series)


def _chance_charts(fit: Analysis, drawn: NDArray[np.intp]) -> Iterator[Chart]:
    weights = fit.design.row_weights
    along = np.linspace(fit.line.min(), fit.line.max(), MAX_QUANTILES)
    curve = Series(
        "Chance", "line", along.tolist(), fit.scale.typical.evaluate({"line": along}).tolist()
    )
    series = [points(fit, drawn, fit.line, fit.y), curve]
    yield _titled("s_curve", series, y="percent", main=True)

    _, ranks = np.unique(-fit.line, return_inverse=True)
    caught = [np.r_[0, np.cumsum(np.bincount(ranks, weights * y))] for y in (1 - fit.y, fit.y)]
    picks = np.unique(np.linspace(0, len(caught[0]) - 1, MAX_QUANTILES).astype(int))
    curve = Series("Model", "line", *((each[picks] / each[-1]).tolist() for each in caught))
    yield _titled("roc", [curve, diagonal("Guessing", [0, 1])], "percent", "percent", main=True)

    groups = np.array_split(np.argsort(fit.line, kind="stable"), calibration_groups(fit))
    said, seen = (
        [np.average(y[g], weights=weights[g]).item() for g in groups] for y in (fit.fitted, fit.y)
    )
    series = [Series("Groups of rows", "points", said, seen), diagonal("Equal", said)]
    yield _titled("calibration", series, "percent", "percent")


def _time_charts(fit: Analysis) -> Iterator[Chart]:
    design, timeline = fit.design, fit.design.sample.timeline
    if timeline is None:
        return
    time = Axis(
        timeline.name, "date" if timeline.column and timeline.column.kind == "date" else "number"
    )

    def over_time(
        name: str, mark: Literal["points", "line", "band"], periods: np.ndarray, *values: Floats
    ) -> Series:
        order = np.argsort(periods)
        order = order[np.isfinite(values[0][order]) & (periods[order] >= 0)][-MAX_POINTS:]
        return Series(
            name,
            mark,
            timeline.times(periods[order]).tolist(),
            *(v[order].tolist() for v in values),
        )

    series = [
        over_time("Actual", "points", timeline.periods, actual_values(fit)),
        over_time("Fitted", "line", design.periods, fit.in_own_units(fit.line)),
    ]
    quotes = {"Held out": held_out.prediction} if (held_out := holdout_of(fit)) else {}
    with suppress(XlregError):  # it needs predictors that the table does not have
        quotes["Forecast"] = forecast(fit)
    for name, quote in quotes.items():
        assert quote.periods is not None
        series.append(over_time(f"{name}: range", "band", quote.periods, quote.lower, quote.upper))
        series.append(over_time(name, "line", quote.periods, quote.typical))
    series = [each for each in series if each.x]
    yield Chart(
        "Over time", CAPTIONS["forecast"], time, Axis(fit.scale.quantity.label), series, main=True
    )

    series = [over_time("Residual", "line", design.periods, fit.weighted_residuals)]
    yield Chart(OVER_TIME, CAPTIONS["over_time"], time, Axis("Residual"), series)
    if not fit.exact and (lags := list(range(1, lags_drawn(fit) + 1))):
        series = [Series("Autocorrelation", "bars", lags, fit.autocorrelations(len(lags)).tolist())]
        ends, bound = [0.5, len(lags) + 0.5], 2 / fit.n**0.5
        series += [Series("By chance", "line", ends, [edge, edge]) for edge in (bound, -bound)]
        yield _titled("autocorrelation", series)
