"""Forecasts from an origin, a row for each step. The cells follow stats/forecasting.py."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from xlreg.model import Category, Earlier, Input, response_columns, undifferenced
from xlreg.stats.forecasting import fed_back
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import errors_in_rows
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.design import CaseCells
from xlreg.workbook.stages.feedback import Feedback
from xlreg.workbook.stages.gaps import UNKNOWN, are_known, value_in_row
from xlreg.workbook.stages.line import LineAtCases, write_line
from xlreg.workbook.stages.periods import Periods
from xlreg.workbook.stages.ranges import Ranges
from xlreg.workbook.stages.reading import Reader
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


class Ahead(NamedTuple):
    """Its columns have a cell for each step."""

    table: SheetTable
    origin: Ref  # the last period whose response is used
    step: Ref
    period: Ref
    row: Ref  # the period's position on Data, or 0
    time: Ref
    cases: CaseCells
    line: LineAtCases  # before any diff() is undone, and without the echoes
    results: Mapping[str, Ref]  # by the attributes of a prediction; empty text where unknown

    def of_row(self, column: Ref, otherwise: str = UNKNOWN) -> str:
        """A formula to fill down, which gives each step its row's value in a per-row column."""
        return value_in_row(column, self.row, otherwise)


def write_ahead(
    page: Page, model: Solved, periods: Periods, origin: Ref, steps: int, is_one_step: bool = False
) -> Ahead:
    """With `is_one_step`, each step reads the actual responses before it, and none is fed back."""
    table, style = page.table(max(steps, 2)), theme.PLAIN  # IronCalc cannot INDEX a single cell
    step = table.values("Step", np.arange(1, table.rows + 1), style=theme.LABEL)
    unknown = set() if is_one_step else response_columns(model.fit.design)
    past = _Past(table, model, periods, origin, step, unknown)
    time, (period, row) = past.cells(0, model.inputs.plan.time.header), past.place(0)

    numbers, levels = _write_inputs(past, model)
    fed = [] if is_one_step else fed_back(model.fit)
    given = {key: cells for key, cells in numbers.items() if key not in {e.key for e in fed}}
    has_levels = "".join(f"*({cells}>0)" for cells in levels.values())
    ready = table.formula(
        "Inputs known?", are_known(step, *given.values()) + has_levels, None, style
    )
    cases, feedback = CaseCells(ready, numbers, levels), None
    if fed:
        feedback = Feedback(table, model, cases, step)
        cases = feedback.cases

    line = write_line(table, model, cases)
    height = table.formula(
        "With earlier periods", f"{line.line}{model.columns.carried(model.fit, cases)}"
    )
    line_variance, shocks = feedback.spread(line.z) if feedback else (line.variance, 1)
    scatter = f"{shocks}*{_write_case_variance(page, model)}"
    ranges = Ranges(model.fit.scale, height, line_variance, scatter, model.counts.t_multiplier)
    sound = f"{model.verdict.all_well}*{cases.ready}*({errors_in_rows(line.x)}=0)"
    defined = table.formula("Defined?", sound, style=style)
    results = {}
    for key in ("typical", "mean", "lower", "upper", "mean_lower", "mean_upper"):
        has_range = f"*({model.has_errors})" * (key != "typical")
        value = when(f"{defined}{has_range}=1", ranges.formula(key))
        results[key] = table.formula(
            key.replace("_", " ").capitalize(), or_blank(value), f"step_{key}"
        )
    return Ahead(
        table, origin, step, period, row, page.name("step_time", time), cases, line, results
    )


@dataclass
class _Past:
    """Data's cells as they stand so many periods before each step. Each column is written once."""

    table: SheetTable
    model: Solved
    periods: Periods
    origin: Ref
    step: Ref
    unknown: set[str]  # the columns that are not read after the origin

    def __post_init__(self) -> None:
        self.place, self.cells = cache(self._place), cache(self._cells)

    def reader(self, distance: int, each: Input | Category) -> Reader:
        cells = {header: self.cells(distance, header) for header in each.columns}
        return Reader(self.table, self.model.inputs.rows.levels, cells, self.place(distance)[0])

    def _place(self, distance: int) -> tuple[Ref, Ref]:
        """The period, and its row."""
        before, number = _before(distance), f"{self.origin}+{self.step}-{distance}"
        period = self.table.formula(f"Period{before}", number, style=theme.PLAIN)
        found = self.periods.row_at(f"@{period}")
        return period, self.table.formula(f"Row{before}", found, style=theme.PLAIN)

    def _cells(self, distance: int, header: str) -> Ref:
        inputs, (period, row) = self.model.inputs, self.place(distance)
        cell, is_there = f"INDEX({inputs.data.columns[header]},@{row},1)", f"@{row}>0"
        if header in self.unknown:
            is_there = f"@{row}*(@{period}<={self.origin})>0"
        is_time = header == inputs.plan.time_header
        otherwise = self.periods.time_of(f"@{period}") if is_time else '""'
        # A blank would come through INDEX as 0.
        formula = f'IFERROR(IF({is_there},IF({cell}="","",{cell}),{otherwise}),"")'
        code = inputs.plan.by_header[header].number_format.replace("@", "General")
        style = theme.PLAIN.but(number_format=code)
        return self.table.formula(f"{header}{_before(distance)} on Data", formula, style=style)


def _before(distance: int) -> str:
    return f", {distance} before" if distance else ""


def _write_inputs(past: _Past, model: Solved) -> tuple[dict[str, Ref], dict[str, Ref]]:
    """The numbers and the levels, from Data and the calendar alone."""
    numbers, levels, carried = {}, {}, undifferenced(model.fit.response)[1]
    wanted = (*model.fit.design.model.predictors, *(carried.inputs if carried else ()))
    for each in dict.fromkeys(wanted):
        if isinstance(each, Category):
            formula = past.reader(0, each).level_formula(each, with_rows=True)
            levels[each.label] = past.table.formula(each.label, formula, style=theme.PLAIN)
        else:
            now, distance = (each.now, each.distance) if isinstance(each, Earlier) else (each, 0)
            numbers[each.key] = past.reader(distance, now).number(now, each.label)
    return numbers, levels


def _write_case_variance(page: Page, model: Solved) -> object:
    """Weights have no natural unit, so a period to come is taken to be like the middle row."""
    rows = model.inputs.rows
    if model.likelihood:
        return 0
    if rows.weights.are_equal:
        return model.squares.variance
    middles = (f"LARGE({rows.weights.column},INT(({rows.count}+{k})/2))" for k in (1, 2))
    variance = f"IFERROR(2*{model.squares.variance}/({'+'.join(middles)}),0)"
    return page.fact("Variance at the median weight", variance)
