"""Each row's place in time. Data is written oldest first, and must stay in that order."""

from typing import NamedTuple

import numpy as np

from xlreg.model import Timeline
from xlreg.model.timeline import OFF_THE_GRID
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.stages.gaps import UNKNOWN, is_missing
from xlreg.xlsx import Ref

LONG_AGO = -1e8  # a period before any that a sheet's rows can reach


class Periods(NamedTuple):
    timeline: Timeline
    times: Ref  # the column on Data
    numbers: Ref  # from 0; text in a row that has no time
    clock: Ref  # the same, but such a row counts on from the row above, so that it always rises
    is_off_grid: Ref
    is_out_of_order: Ref
    holidays: Ref | None

    def row_at(self, period: str) -> str:
        """The position of a period's row, or 0. As the clock rises, MATCH can bisect it."""
        place = f"MATCH({period},{self.clock},1)"
        return f"IFERROR({place}*(INDEX({self.numbers},{place},1)={period}),0)"

    def time_of(self, period: str) -> str:
        return self.timeline.spacing.time_formula(period, str(self.holidays))


def write_periods(page: Page, table: SheetTable, timeline: Timeline, times: Ref) -> Periods:
    spacing, style, holidays = timeline.spacing, theme.PLAIN, None
    if days := spacing.listed_holidays:
        page.heading("The weekdays without trading")
        holidays = page.table(len(days)).values("Day", days, "holidays", theme.BY_KIND["date"])
    steps = spacing.period_formula(f"@{times}", str(holidays))
    exact = f"IF(ISNUMBER(@{times}),IFERROR({steps},{UNKNOWN}),{UNKNOWN})"
    exact = str(table.formula("Periods from the first", exact, "row_steps", style))
    rounded = f"IFERROR(INT(@{exact}+0.5),{UNKNOWN})"
    numbers = table.formula("Period", rounded, "row_period", style)
    off = f"IFERROR(1*(ABS(@{exact}-@{numbers})>{OFF_THE_GRID}),1-{is_missing(f'@{times}')})"
    is_off_grid = table.formula("Between periods?", off, "row_off_grid", style)

    clock = table.reserve("Clock", style)
    above = clock.shifted(-1)  # it starts at the header
    ticks = f"IF(ISNUMBER(@{numbers}),@{numbers},IFERROR(@{above}+1,{LONG_AGO:.0f}))"
    clock = table.put(clock, ticks, "row_clock", style, _ticks(page.document.values(numbers)))
    early = f"IFERROR(1*(@{numbers}-@{above}<1),0)"
    is_out_of_order = table.formula("Out of order?", early, "row_out_of_order", style)
    return Periods(timeline, times, numbers, clock, is_off_grid, is_out_of_order, holidays)


def _ticks(periods: np.ndarray) -> np.ndarray:
    """The clock's results. The book calculates whole columns, so not one that reads itself."""
    ticks = [LONG_AGO - 1]
    for period in periods[:, 0].tolist():
        ticks.append(period if isinstance(period, float) else ticks[-1] + 1)
    return np.array(ticks[1:])
