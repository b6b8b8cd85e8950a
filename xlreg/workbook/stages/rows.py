"""The first columns of the Rows sheet: each row's inputs, its state and its weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from xlreg.model import Category, Earlier, Variable
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import row_sums
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.rules import drop_down
from xlreg.workbook.layout.table import Live, SheetTable
from xlreg.workbook.plan import Plan
from xlreg.workbook.stages.clusters import Clusters, write_clusters
from xlreg.workbook.stages.data import DataCells
from xlreg.workbook.stages.gaps import are_known, value_in_row
from xlreg.workbook.stages.levels import Levels, write_levels
from xlreg.workbook.stages.periods import Periods, write_periods
from xlreg.workbook.stages.reading import Reader
from xlreg.workbook.stages.states import (
    ColumnStates,
    State,
    mark_rows,
    write_cell_tests,
    write_column_states,
    write_state,
    write_time_tests,
)
from xlreg.xlsx import Ref


class Weights(NamedTuple):
    """A weight for each row, which is 0 where the row is left out."""

    column: Ref
    total: Ref
    are_equal: bool = False

    def times(self, rows: object) -> str:
        """Of an array that is 0 wherever a row is left out."""
        return str(rows) if self.are_equal else f"{rows}*{self.column}"

    def root_times(self, rows: object) -> str:
        return str(rows) if self.are_equal else f"{rows}*SQRT({self.column})"


@dataclass(frozen=True)
class RowStates:
    position: Ref
    state: Ref
    used: Ref
    held_out: Ref | None  # 1 for a complete row that tests the fit
    why_blank: Ref  # what a sheet shows for a row that is not used
    label_cells: Ref
    count: Ref
    weights: Weights
    columns: ColumnStates
    numbers: Mapping[str, Ref]  # the models' inputs by their keys, and Data's columns by header
    levels: Mapping[str, Levels]  # by the category's label
    level_numbers: Mapping[str, Ref]
    level_block: Ref | None  # the same, side by side
    periods: Periods | None
    clusters: Clusters | None

    @property
    def labels(self) -> Live:
        return Live(self.label_cells, self.label_cells.rows, theme.ROW_NUMBER)

    def shown(self, values: object) -> str:
        """Per-row values for the reader, with words in the place of a left-out row's 0."""
        return f"IF({self.used}=1,{values},{self.why_blank})"

    def extreme(self, function: str, values: object, counts: object = None) -> str:
        """The MIN or the MAX over the rows that are used, or over those where `counts` is 1."""
        never = "1E+300" if function == "MIN" else "-1E+300"
        return f"IF({self.count}>0,{function}(IF({counts or self.used}=1,1*{values},{never})),0)"


def write_rows(page: Page, table: SheetTable, plan: Plan, data: DataCells) -> RowStates:
    """The first columns of the Rows sheet, whose `table` has none yet."""
    style, label_style = theme.PLAIN, theme.LABEL.but(number_format=theme.ROW_NUMBER)
    labels = table.reserve("Source", label_style)
    places = f"ROW({data.include})-MIN(ROW({data.include}))+1"
    position = table.formula("Position", places, "row_position", style)
    columns = write_column_states(page, plan, data)
    tests = write_cell_tests(table, plan, data, columns)
    periods = None
    if plan.timeline:
        periods = write_periods(page, table, plan.timeline, data.columns[plan.time.header])
        tests |= write_time_tests(page, plan, data, position, periods)
    weight = data.columns.get(plan.design.weights_column or "")
    if weight:
        tests[State.WEIGHTLESS] = f"IFERROR(1*(1*{weight}=0),0)"
        tests[State.NEGATIVE_WEIGHT] = f"IFERROR(1*(1*{weight}<0),0)"

    levels = _write_level_lists(page, plan, data, columns)
    reader = Reader(table, levels, data.columns, periods.numbers if periods else None)
    block, level_numbers = _write_level_numbers(page, plan, reader)
    numbers = _write_numbers(plan, reader, periods)
    if block:
        tests[State.UNKNOWN_LEVEL] = f"{row_sums(f'1*({block}=0)', block)}>0"
    if lags := [numbers[each.key] for each in plan.readers if isinstance(each, Earlier)]:
        tests[State.NO_EARLIER] = f"1-{are_known(*lags)}"

    state = write_state(page, table, plan, data, position, tests)
    used = table.formula("Used", f"1*({state}={State.USED:d})", "row_used", style)
    note = f'IF({state}>{State.USED:d},"left out","")'
    held_out = None
    if len(plan.held_out):
        held_out = table.formula(
            "Held out", f"1*({state}={State.HELD_OUT:d})", "row_held_out", style
        )
        note = f'IF({held_out}=1,"held out",{note})'
    if periods:
        note = f'IF({state}={State.FORECAST:d},"forecast",{note})'
    why_blank = table.formula("Note", note, "row_note", style)
    labels = table.put(
        labels, f"IF({used}=1,{data.source_row},{why_blank})", "row_label", label_style
    )
    for header, each in levels.items():
        counts = f"MMULT(1*({each.numbers}=TRANSPOSE({level_numbers[header]})),{used})"
        page.put(each.counts.top, each.counts.left, counts, each.counts.shape, theme.COUNT)
    mark_rows(plan, data, state)

    table.show_only(used)
    page.heading("The rows")
    count = page.worked_fact("Rows used", f"SUM({used})", "rows_used", theme.COUNT)
    if weight:
        column = table.formula("Weight", f"IF({used}=1,1*{weight},0)", "row_weight", style)
    else:
        column = page.name("row_weight", used)
    total = page.fact("Their total weight", f"IF({count}>0,SUM({column}),1)", "total_weight")
    clustered = data.columns.get(plan.design.sample.options.cluster or "")
    return RowStates(
        position=position,
        state=state,
        used=used,
        held_out=held_out,
        why_blank=why_blank,
        label_cells=labels,
        count=count,
        weights=Weights(column, total, are_equal=not weight),
        columns=columns,
        numbers=numbers,
        levels=levels,
        level_numbers=level_numbers,
        level_block=block,
        periods=periods,
        clusters=write_clusters(page, table, clustered, used, position) if clustered else None,
    )


def _write_level_lists(
    page: Page, plan: Plan, data: DataCells, columns: ColumnStates
) -> dict[str, Levels]:
    is_read = {header: columns.is_read[place, 0] for place, header in enumerate(data.columns)}
    levels = {s.header: write_levels(page, s, is_read.get(s.header, 1)) for s in plan.categories}
    for source in plan.categories:
        if source.is_on_data and not source.other_number:
            drop_down(
                data.page.sheet, data.columns[source.header], str(levels[source.header].names)
            )
    return levels


def _write_level_numbers(
    page: Page, plan: Plan, reader: Reader
) -> tuple[Ref | None, dict[str, Ref]]:
    if not plan.categories:
        return None, {}
    block, numbers = page.name("row_levels", reader.table.ahead(len(plan.categories))), {}
    for source in plan.categories:
        assert source.category
        numbers[source.header] = reader.table.formula(
            f"Level of {source.header}",
            reader.level_formula(source.category),
            f"level_{source.key}",
            theme.PLAIN,
            plan.level_numbers(source),
        )
    return block, numbers


def _write_numbers(plan: Plan, reader: Reader, periods: Periods | None) -> dict[str, Ref]:
    numbers, table = dict(reader.cells), reader.table
    read = cache(reader.number)

    @cache
    def rows_before(distance: int) -> Ref:
        assert periods
        found = periods.row_at(f"(@{periods.numbers}-{distance})")
        return table.formula(f"Row {distance} before", found, style=theme.PLAIN)

    for each in plan.readers:
        if isinstance(each, Earlier):
            value = value_in_row(read(each.now), rows_before(each.distance))
            numbers[each.key] = table.formula(each.label, value, style=theme.PLAIN)
        elif not isinstance(each, Variable | Category):
            numbers[each.key] = read(each)
    return numbers
