"""Charts of a series: their axis of time, and the residuals along it."""

import math
from collections.abc import Sequence

import numpy as np

from xlreg.model import calendar
from xlreg.report.captions import CAPTIONS, OVER_TIME, TITLES
from xlreg.report.charts import lags_drawn
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.stages.periods import Periods
from xlreg.workbook.stages.points import guide
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref, Scatter, Series

LEAP_YEAR = 366  # days between ticks; with fewer, one could fall on the last day of a year
MOST_TICKS = 7


def write_times(page: Page, model: Solved, periods: Periods) -> tuple[SheetTable, Ref]:
    """A table of points with a line for each row of Data, and its first column."""
    table = page.table(periods.times.rows, per_row=True)
    time = f"IF(ISNUMBER(@{periods.numbers}),@{periods.times},NA())"
    code = model.inputs.plan.time.number_format
    return table, table.formula("Time", time, style=theme.LABEL.but(number_format=code))


def time_chart(
    model: Solved, title: str, y_title: str, series: Sequence[Series], legend: bool = False
) -> Scatter:
    """The axis is given its start, since Excel would start dates from 1900. Its end is free."""
    plan = model.inputs.plan
    source = plan.time
    times, code, step = plan.cells(source), source.number_format, None
    start, span = float(np.nanmin(times)), float(np.nanmax(times) - np.nanmin(times))
    if source.calendar_kind == "date" and span > 3 * LEAP_YEAR:
        start = float(calendar.serials(calendar.days(np.array(start)).astype("M8[Y]")))
        code, step = "yyyy", LEAP_YEAR * math.ceil(span / LEAP_YEAR / MOST_TICKS)
    elif source.calendar_kind == "date" and span > MOST_TICKS:
        code, step = "yyyy-mm-dd", math.ceil(span / 4)
    return Scatter(
        title, source.header, y_title, series, legend, (start, None), x_format=code, x_step=step
    )


def residual_plots(page: Page, model: Solved) -> list[Plot]:
    """For Diagnostics. `page` takes their points."""
    if not (periods := model.inputs.rows.periods):
        return []
    page = page.suffixed(model.at.page.suffix)
    errors, rows = model.uncertainty.cells.errors, model.inputs.rows
    table, times = write_times(page, model, periods)
    drawn = f"IF({model.verdict.all_well}*{rows.used}=1,(1-{model.squares.is_exact})*{errors},NA())"
    line = Series("Residual", times, table.formula("Residual", drawn), line=True, markers=False)
    scatter = time_chart(model, OVER_TIME, "Residual", [line])
    return [Plot(scatter, CAPTIONS["over_time"]), _autocorrelation_plot(page, model, periods.clock)]


def _autocorrelation_plot(page: Page, model: Solved, clock: Ref) -> Plot:
    errors, count = model.uncertainty.cells.errors, max(lags_drawn(model.fit), 1)

    def correlation(lag: int) -> str:
        """The row of an earlier period lies that many rows above, or fewer after a gap."""
        products = (
            f"SUMPRODUCT(({clock[k:, :]}-{clock[:-k, :]}={lag})*{errors[k:, :]},{errors[:-k, :]})"
            for k in range(1, lag + 1)
        )
        is_defined = f"{model.verdict.all_well}*(1-{model.squares.is_exact})=1"
        return f"IF({is_defined},({'+'.join(products)})/SUMSQ({errors}),NA())"

    lags, table = range(1, count + 1), page.table(count)
    table.values("Periods apart", np.array(lags), style=theme.LABEL)
    found = table.cells("Autocorrelation", [*map(correlation, lags)], "autocorrelations")
    # An XY chart has no bars, so one line runs along 0, and up to each value and back.
    stems = page.table(3 * count)
    x = stems.values("Periods apart", np.repeat(lags, 3), style=theme.LABEL)
    y = stems.cells("Bar", [end for k in range(count) for end in ("0", found[k, 0], "0")])
    series = [Series("Autocorrelation", x, y, line=True, markers=False, width=2.5)]
    edges = page.table(2)
    ends = edges.values("Periods apart", [0.5, count + 0.5], style=theme.LABEL)
    for bound in (2, -2):
        by_chance = f"{bound}/SQRT(MAX({model.inputs.rows.count},1))"
        series.append(guide("By chance", ends, edges.formula("By chance", by_chance), dashed=True))
    scatter = Scatter(*TITLES["autocorrelation"], series, x_range=(0, count + 1))
    return Plot(scatter, CAPTIONS["autocorrelation"])
