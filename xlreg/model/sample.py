"""Each source row's role in a fit, and the reason for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlreg.data import Numbers, Table
from xlreg.errors import DataError, ModelError
from xlreg.model.categories import Category
from xlreg.model.clock import runs_evenly, time_column
from xlreg.model.conditions import rows_where
from xlreg.model.derived import Earlier
from xlreg.model.expressions import Input, Variable
from xlreg.model.options import DesignOptions
from xlreg.model.parser import Model
from xlreg.model.source import NO_PERIOD, Positions, Source
from xlreg.model.timeline import Timeline, is_series, row_order, timeline_of


class Role(IntEnum):
    FITTED = 0
    HELD_OUT = 1
    FORECAST = 2
    LEFT_OUT = 3


class Exclusion(NamedTuple):
    """Rows that are left out for one cause. A row may have several; the first is its reason."""

    cause: Literal["where", "gap", "weight", "lag"]
    rows: Positions
    input: Input | Category | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table
    options: DesignOptions
    inputs: tuple[Input | Category, ...]  # all that the models and their options read from a row
    source: Source
    timeline: Timeline | None
    exclusions: tuple[Exclusion, ...]
    roles: NDArray[np.int8]

    @cached_property
    def fitted(self) -> Positions | slice:
        """A slice, which copies nothing, if all the rows are."""
        return self.rows(Role.FITTED) if np.count_nonzero(self.roles) else slice(None)

    @cached_property
    def chosen(self) -> NDArray[np.bool_]:
        """For each row of the table, whether it meets the condition `where`."""
        chosen = np.ones(self.table.n_rows, bool)
        for exclusion in self.exclusions:
            chosen[exclusion.rows] &= exclusion.cause != "where"
        return chosen

    def rows(self, role: Role) -> Positions:
        return np.flatnonzero(self.roles == role.value)

    def reason(self, row: int) -> str:
        """Why a row is left out."""
        cause, _, each = next(found for found in self.exclusions if row in found.rows)
        if each is None:
            return f"{self.table.row_label(row)} does not meet {self.options.where}"
        if cause == "weight":
            return f"{self.source.numbers[each.label].address(row)} is a weight of 0"
        no_period = f"{self.table.row_label(row)} has no earlier period for {each.label}"
        return each.why_missing(self.source, row) or no_period

    def left_out_by(self) -> Iterator[Exclusion]:
        """The exclusions, each with only the rows whose reason it is."""
        unexplained = self.roles == Role.LEFT_OUT
        for exclusion in self.exclusions:
            rows = exclusion.rows[unexplained[exclusion.rows]]
            unexplained[rows] = False
            if len(rows):
                yield exclusion._replace(rows=rows)

    def holding_out(self, rows: Positions) -> "Sample":
        roles = self.roles.copy()
        roles[rows] = Role.HELD_OUT
        return replace(self, roles=roles)


def draw_sample(models: Sequence[Model], table: Table, options: DesignOptions) -> Sample:
    """The rows that are complete for every one of the models."""
    inputs: list[Input | Category] = [each for model in models for each in model.inputs]
    inputs += [Variable(options.weights)] if options.weights else []
    inputs += [Category(options.cluster)] if options.cluster else []
    chosen = rows_where(options.where, table) if options.where else None
    timeline = find_timeline(models, table, options, chosen)
    if timeline and timeline.column:
        inputs.append(Variable(timeline.column.name))
    source = Source.read(table, inputs)
    source = source.at_periods(timeline.periods) if timeline else source
    exclusions = [] if chosen is None else [Exclusion("where", np.flatnonzero(~chosen))]
    exclusions += _incomplete(source, inputs, options)
    roles = np.zeros(table.n_rows, np.int8)
    for exclusion in exclusions:
        roles[exclusion.rows] = Role.LEFT_OUT
    if timeline:
        roles[_still_to_come(models[0], source, chosen)] = Role.FORECAST
    sample = Sample(table, options, tuple(inputs), source, timeline, tuple(exclusions), roles)
    return sample.holding_out(_held_out(sample)) if options.holdout else sample


def check_weights(weights: Numbers) -> None:
    for row in np.flatnonzero(weights.values < 0)[:1]:
        raise DataError(
            f"{weights.address(int(row))} holds {weights.values[row]:g}, but a weight cannot be "
            "negative. Correct it, or make it 0 to leave the row out."
        )


def find_timeline(
    models: Sequence[Model],
    table: Table,
    options: DesignOptions,
    chosen: NDArray[np.bool_] | None = None,
) -> Timeline | None:
    if isinstance(options.time, str):
        return timeline_of(table.numbers(options.time), chosen)
    dated = {name for model in models for name in model.date_columns}
    column = table.numbers(dated.pop()) if len(dated) == 1 else None
    if not (options.needs_time or any(model.counts_periods for model in models)):
        # The month of a sale is a predictor like any other, unless each period has one row.
        return timeline_of(column) if column and is_series(column) else None
    responses = [name for model in models for part in model.responses for name in part.columns]
    column = column or time_column(table, responses, chosen) or _lone_counter(models[0], table)
    return row_order(table.n_rows) if column is None else timeline_of(column, chosen)


def _lone_counter(model: Model, table: Table) -> Numbers | None:
    """The x of a plain y and x, if it goes 1, 2, 3 or the like."""
    match model.predictors:
        case [Variable(name)] if runs_evenly(table.numbers(name)):
            return table.numbers(name)
    return None


def _incomplete(
    source: Source, inputs: Sequence[Input | Category], options: DesignOptions
) -> list[Exclusion]:
    found = []
    for each in inputs:
        rows = each.read(source).missing if isinstance(each, Category) else each.gaps(source)
        if len(rows):
            found.append(Exclusion("lag" if isinstance(each, Earlier) else "gap", rows, each))
    if options.weights:
        check_weights(weights := source.numbers[options.weights])
        found.append(
            Exclusion("weight", np.flatnonzero(weights.values == 0), Variable(options.weights))
        )
    return sorted(found, key=lambda exclusion: exclusion.cause == "lag")


def _still_to_come(model: Model, source: Source, chosen: NDArray[np.bool_] | None) -> Positions:
    """The rows after the last one that has a response."""
    now = [
        each for part in model.responses for each in part.inputs if not isinstance(each, Earlier)
    ]
    known = np.any([~np.isnan(each.read(source)) for each in now], axis=0) if now else slice(None)
    later = source.periods > source.periods[known].max(initial=NO_PERIOD)
    return np.flatnonzero(later if chosen is None else later & chosen)


def _held_out(sample: Sample) -> Positions:
    """The last periods, or without time a share that is random but always the same."""
    usable, wanted = sample.rows(Role.FITTED), sample.options.holdout or 0
    count = max(round(wanted * len(usable)), 1) if wanted < 1 else int(wanted)
    if count >= len(usable):
        raise ModelError(
            f"holdout would keep {count:,} rows out of the fit, and there are only {len(usable):,}."
        )
    if sample.timeline:
        return usable[np.argsort(sample.source.periods[usable])[-count:]]
    return np.random.default_rng(0).permutation(usable)[:count]
