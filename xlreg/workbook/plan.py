"""What a workbook is to hold, and whether it can."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from xlreg.api import Comparison, Fit, regress
from xlreg.errors import LimitError, ModelError
from xlreg.model import (
    NO_PERIOD,
    CalendarPart,
    Category,
    Design,
    Input,
    Positions,
    Role,
    Timeline,
    Year,
)
from xlreg.stats.forecasting import MAX_STEPS, forecast, last_known
from xlreg.workbook.as_written import AsWritten, quote_from
from xlreg.workbook.stages.sources import DataColumn, sources_of, time_header
from xlreg.workbook.writing import Result, fits_of
from xlreg.xlsx import MAX_ROWS

SMALL_ROWS, SMALL_COEFFICIENTS = 12, 8
MOST_PRINTED_ROWS = 200  # a sheet with a line for each of more rows is not printed unasked
MAX_LIVE_ENTRIES = 2_000_000  # of X, over all the models
MAX_ENTRIES = 25_000_000
MAX_WORKED_COEFFICIENTS = 500
MAX_DATA_ROWS = MAX_ROWS - 76  # the rest is for what stands above and below a table


@dataclass(frozen=True, eq=False)
class Plan:
    """`fits` has one fit per response of the model that is worked in full.

    A template has no rows. Its fit is of stand-in numbers and gives only the shape, so sheets take
    what they quote from `as_written`. `formulas` makes some columns of Data formulas, and
    `first_case` is what Predict starts with. `steps` is how many periods of a series are forecast:
    see `horizon`.
    """

    fits: tuple[Fit, ...]
    comparison: Comparison | None = None
    spare_rows: int = 0
    title: str = "Linear regression"
    formulas: Mapping[str, str] = field(default_factory=dict)
    first_case: Mapping[str, object] = field(default_factory=dict)
    steps: int | None = None
    has_rows: bool = True

    @property
    def fit(self) -> Fit:
        return self.fits[0]

    @property
    def design(self) -> Design:
        return self.fit.design

    @cached_property
    def as_written(self) -> AsWritten:
        return quote_from(self.fits) if self.has_rows else AsWritten()

    @property
    def free_headers(self) -> tuple[str, ...]:
        return () if self.has_rows else tuple(self.by_header)

    @property
    def rivals(self) -> list[Fit]:
        """The compared models that are not worked in full."""
        return [fit for fit in (self.comparison.fits if self.comparison else ()) if fit != self.fit]

    @property
    def model_fits(self) -> list[Fit]:
        """One for each model."""
        return [self.fit, *self.rivals]

    @property
    def designs(self) -> list[Design]:
        return [fit.design for fit in self.model_fits]

    @property
    def readers(self) -> list[Input | Category]:
        return list(dict.fromkeys(self.design.sample.inputs))

    @cached_property
    def by_header(self) -> dict[str, DataColumn]:
        """The columns of Data by their headers, and every category by its label."""
        return {source.header: source for source in sources_of(self.designs)}

    @cached_property
    def data_columns(self) -> list[DataColumn]:
        """The columns of Data."""
        return [source for source in self.by_header.values() if source.is_on_data]

    @property
    def categories(self) -> list[DataColumn]:
        return [source for source in self.by_header.values() if source.levels]

    @property
    def timeline(self) -> Timeline | None:
        return self.design.sample.timeline

    @cached_property
    def time_header(self) -> str | None:
        return time_header(self.design)

    @property
    def time(self) -> DataColumn:
        """Only a series has it."""
        return self.by_header[str(self.time_header)]

    @cached_property
    def held_out(self) -> Positions:
        return self.design.sample.rows(Role.HELD_OUT)

    @cached_property
    def order(self) -> Positions:
        """The table's rows that go on Data.

        A series runs oldest first, after any rows without a time. If the table holds other series
        too, their rows stay behind, since they would pass for this one's neighbours.
        """
        if not self.timeline:
            return np.arange(self.design.table.n_rows if self.has_rows else 0)
        periods = self.timeline.periods
        rows = np.flatnonzero(self.design.sample.chosen | (periods > NO_PERIOD))
        return rows[np.argsort(periods[rows], kind="stable")]

    @cached_property
    def horizon(self) -> int:
        """Unless `steps` says: to the last row that awaits a value, or else a season if it can."""
        if not self.timeline:
            return 0
        if self.steps is not None:
            return self.steps
        if len(waiting := self.design.sample.rows(Role.FORECAST)):
            return int(self.timeline.periods[waiting].max()) - last_known(self.fit)
        with suppress(ModelError):  # a predictor's coming values are not known
            return len(forecast(self.fit, self.design.season).typical)
        return 0

    @cached_property
    def added_times(self) -> np.ndarray:
        """Of the rows that Data gains, for periods to come."""
        if not self.timeline:
            return np.empty(0)
        last = last_known(self.fit) + self.horizon
        return self.timeline.times(np.arange(self.timeline.periods.max(), last) + 1)

    @property
    def height(self) -> int:
        return max(len(self.order) + len(self.added_times) + self.spare_rows, 2)

    @property
    def is_weighted(self) -> bool:
        return self.design.weights is not None

    @property
    def is_small(self) -> bool:
        return self.height <= SMALL_ROWS and len(self.fit.terms) <= SMALL_COEFFICIENTS

    @property
    def has_printable_rows(self) -> bool:
        return self.height <= MOST_PRINTED_ROWS

    @property
    def entries(self) -> int:
        return self.height * sum(len(fit.terms) for fit in self.model_fits)

    @property
    def is_live(self) -> bool:
        return self.entries <= MAX_LIVE_ENTRIES

    @property
    def label_width(self) -> int:
        return min(max(26, *(len(term) + 2 for term in self.fit.terms)), 48)

    def format_of(self, label: str) -> str | None:
        """The number format of a column, if the label is that of one."""
        return self.by_header[label].number_format if label in self.by_header else None

    def padded(self, values: np.ndarray, blank: object = 0) -> np.ndarray:
        """A value per row of the table, in the order of Data, with `blank` in each further row."""
        spare = np.full(self.height - len(self.order), blank, values.dtype)
        return np.concatenate([values[self.order], spare])

    def cells(self, source: DataColumn) -> np.ndarray:
        """A column as it is written on Data."""
        cells = self.padded(source.cells, None)
        if source.header == self.time_header:
            cells[len(self.order) :][: len(self.added_times)] = self.added_times
        return cells

    def present(self, source: DataColumn) -> np.ndarray:
        is_time = source.header == self.time_header
        return ~np.isnan(self.cells(source)) if is_time else self.padded(source.present)

    def level_numbers(self, source: DataColumn) -> np.ndarray | None:
        """Of a category that is read from a column of labels."""
        numbers = source.level_numbers
        if numbers is None or source.header == self.time_header:
            return None
        return self.padded(numbers, source.gap_number)

    def check_limits(self) -> None:
        if self.steps is not None and not self.timeline:
            raise ModelError("steps is for a series. Name the column that orders the rows as time.")
        self._check_dates()
        widest = max(len(fit.terms) for fit in self.model_fits)
        for amount, limit, what in (
            (self.height, MAX_DATA_ROWS, "rows"),
            (widest, MAX_WORKED_COEFFICIENTS, "coefficients"),
            (self.entries, MAX_ENTRIES, "entries in X (rows times coefficients)"),
        ):
            if amount > limit:
                raise LimitError(
                    f"A workbook holds at most {limit:,} {what}, and this one needs {amount:,}. "
                    "Use a sample or a smaller model for it; the fit itself can be larger."
                )
        if any(fit.rank == 0 for fit in self.model_fits):
            raise ModelError("Every column of X is 0, so there are no steps to show.")

    def _check_dates(self) -> None:
        dated = {e.columns[0] for e in self.readers if isinstance(e, CalendarPart | Year)}
        if self.timeline and self.timeline.spacing.counts_by_calendar:
            dated.add(self.timeline.name)
        for header in sorted(dated):
            if (self.by_header[header].cells < 1).any():
                raise LimitError(
                    f"{header} has dates before 1900, which a spreadsheet's calendar lacks. For a "
                    "workbook, give the time in numbers, such as 185001 for January 1850, and "
                    "write season(12) for the months."
                )


def plan_for(result: Result, spare_rows: float = 0, steps: float | None = None) -> Plan:
    for name, count in (("spare_rows", spare_rows), ("steps", steps or 0)):
        if isinstance(count, str) or count < 0 or count % 1:
            raise ModelError(f"{name} is a whole number from 0 up, not {count!r}.")
    if steps and steps > MAX_STEPS:
        raise LimitError(f"A forecast reaches at most {MAX_STEPS:,} periods ahead, not {steps:,}.")
    fits = tuple(fits_of(result))
    comparison = result if isinstance(result, Comparison) else None
    ahead = None if steps is None else int(steps)
    plan = Plan(fits, comparison, int(spare_rows), steps=ahead)
    family = plan.fit.family
    return replace(plan, title=family.title) if not family.is_least_squares else plan


def template_plan(predictors: int, rows: int) -> Plan:
    stand_in = np.random.default_rng(0).normal(size=(2 * predictors + 2, predictors + 1))
    return Plan((regress(stand_in[:, 0], stand_in[:, 1:]),), spare_rows=rows, has_rows=False)
