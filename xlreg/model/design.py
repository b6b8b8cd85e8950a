"""A model and a sample to X and y."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from xlreg.data import Labels, Numbers, Table
from xlreg.errors import DataError, LimitError, ModelError
from xlreg.matrix import Floats, LowParts
from xlreg.model.categories import Season
from xlreg.model.centring import centred
from xlreg.model.clusters import resting_on_one_cluster
from xlreg.model.coding import Coding, code
from xlreg.model.expressions import Expression, Variable
from xlreg.model.limits import MAX_DESIGN_CELLS, MAX_RESPONSE
from xlreg.model.options import DesignOptions
from xlreg.model.parser import Model
from xlreg.model.sample import Role, Sample, draw_sample
from xlreg.model.settling import settled
from xlreg.model.source import Positions, Source, as_typed
from xlreg.model.terms import Cases, Feature
from xlreg.model.tokens import spell

_Array = TypeVar("_Array", bound=np.ndarray)


@dataclass(frozen=True, eq=False)
class Design:
    """X has no column of ones, so that it can be the table's own array and not a second copy."""

    model: Model
    coding: Coding
    sample: Sample
    cases: Cases
    x: Floats
    y: Floats  # a column per response
    weights: Floats | None
    offset: Floats | None

    @property
    def table(self) -> Table:
        return self.sample.table

    @property
    def inputs(self) -> tuple[Numbers | Labels, ...]:
        """The table's columns that were read, for this model or one that it is compared with."""
        return self.sample.source.columns

    @property
    def weights_column(self) -> str | None:
        return self.sample.options.weights

    @cached_property
    def positions(self) -> Positions:
        """Where each row of X stands in the table."""
        return np.arange(self.table.n_rows)[self.sample.fitted]

    @cached_property
    def periods(self) -> Positions:
        """Each row's place in time, or without time in the table."""
        return (
            self.sample.source.periods[self.positions] if self.sample.timeline else self.positions
        )

    @property
    def season(self) -> int:
        """How many periods make a cycle: as season() says, or else as the calendar does."""
        stated = (each.length for each in self.model.predictors if isinstance(each, Season))
        return max(stated, default=self.sample.timeline.season if self.sample.timeline else 1)

    def in_time_order(self, values: _Array) -> _Array:
        return values[np.argsort(self.periods)] if self.sample.timeline else values  # type: ignore[return-value]

    @cached_property
    def clusters(self) -> Positions | None:
        name = self.sample.options.cluster
        return self.sample.source.labels[name].codes[self.sample.fitted] if name else None

    @cached_property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(np.count_nonzero(np.bincount(self.clusters)))

    @cached_property
    def untestable(self) -> np.ndarray:
        """The coefficients that rest on a single cluster, whose residuals then cancel exactly."""
        if self.clusters is None:
            return np.zeros(len(self.coding.labels), bool)
        return resting_on_one_cluster(self.coding, self.x, self.clusters)

    @cached_property
    def x_low(self) -> LowParts:
        return self.coding.rounded_away(self.cases, self.x)

    @property
    def row_weights(self) -> Floats:
        """Ones where there are no weights."""
        return np.ones(self.cases.count) if self.weights is None else self.weights

    def x_with_ones(self) -> Floats:
        return np.column_stack([np.ones((self.cases.count, int(self.coding.intercept))), self.x])

    def as_written(self) -> "Design":
        """With plain powers in X, where a polynomial was centred."""
        written = self.coding.written
        return replace(self, coding=written, x=written.matrix(self.cases)) if written else self

    def keeping(self, wanted: np.ndarray) -> "Design":
        """With only these rows of X, and the others held out. The columns stay as they are."""

        def part(values: Floats | None) -> Floats | None:
            return None if values is None else values[wanted]

        return replace(
            self,
            sample=self.sample.holding_out(self.positions[~wanted]),
            cases=self.cases.take(np.flatnonzero(wanted)),
            x=self.x[wanted],
            y=self.y[wanted],
            weights=part(self.weights),
            offset=part(self.offset),
        )

    def row_label(self, used_row: int) -> str:
        return self.table.row_label(int(self.positions[used_row]))


@lru_cache(maxsize=16)
def plain_model(responses: tuple[str, ...], predictors: tuple[str, ...], intercept: bool) -> Model:
    """The model that y and x stand for."""
    right = " + ".join(map(spell, predictors)) or "1"
    text = f"{' + '.join(map(spell, responses))} ~ {right}{'' if intercept else ' - 1'}"
    products = tuple((Variable(name),) for name in predictors)
    return Model(tuple(map(Variable, responses)), products, intercept, text)


def build_designs(models: Sequence[Model], table: Table, options: DesignOptions) -> list[Design]:
    """A design per model, all on the same rows: those that are complete for every model."""
    models = [settled(model, table, options) for model in models]
    sample = draw_sample(models, table, options)
    designs = [build_design(model, sample) for model in models]
    for design in designs:
        count, width = design.cases.count, len(design.coding.labels)
        if count < width:
            raise _too_few_rows(
                sample,
                f"The model has {width:,} coefficients but only {count:,} "
                f"{'row' if count == 1 else 'rows'} to fit them. Add rows or remove terms.",
            )
        if design.cluster_count == 1:
            raise ModelError(
                f"{options.cluster} is the same in every row, so it makes no clusters."
            )
    return designs


def build_design(model: Model, sample: Sample) -> Design:
    source, rows, weighted_by = sample.source, sample.fitted, sample.options.weights
    count = source.count if isinstance(rows, slice) else len(rows)
    if count == 0:
        raise _too_few_rows(sample, "There are 0 rows to fit.")
    levels, codes = {}, {}
    for category in model.categories:
        labels = category.read(source)
        levels[category.label] = category.levels(labels, rows)
        codes[category.label] = category.codes(labels, levels[category.label])[rows]
    coding = code(model, levels)
    _check_size(count, len(coding.labels))
    is_plain = bool(coding.terms) and coding.is_plain
    x = sample.table.matrix(coding.columns, rows) if is_plain else None
    numbers = {} if x is None else dict(zip(coding.columns, x.T, strict=True))
    for key, each in model.number_inputs.items():
        if key not in numbers:
            numbers[key] = each.read(source)[rows]
    cases = Cases(count, numbers, codes)
    if x is None:
        coding = centred(coding, cases)
        x = coding.matrix(cases)
        for feature, values in zip(coding.features, x.T, strict=True):
            _check_defined(feature, values, sample)
    responses = [_response(part, cases, sample) for part in model.responses]
    y = np.column_stack(responses) if responses[1:] else np.ascontiguousarray(responses[0])[:, None]
    offset = _response(model.offset, cases, sample) if model.offset else None
    weights = source.numbers[weighted_by].values[rows] if weighted_by else None
    return Design(model, coding, sample, cases, x, y, weights, offset)


def why_undefined(part: Feature | Expression, source: Source, row: int) -> str:
    cells = []
    for each in part.inputs:
        (at,) = each.rows_read(source, np.array([row])).tolist()
        for column in filter(None, map(source.numbers.get, each.columns)):
            cells.append(
                f"{source.address(column, at)} holds {as_typed(column, column.values[at])}"
            )
    return (
        f"{' and '.join(cells) or 'There is a period'}, for which {part.label} is undefined "
        "or too large"
    )


def _check_defined(part: Feature | Expression, values: Floats, sample: Sample) -> None:
    finite = np.isfinite(values)
    if not finite.all():
        row = int(sample.rows(Role.FITTED)[finite.argmin()])
        others = len(finite) - int(finite.sum()) - 1
        raise DataError(
            f"{why_undefined(part, sample.source, row)}"
            f"{f' (other rows like it: {others:,})' if others else ''}. "
            "Correct the cell, leave it blank, or change the model."
        )


def _response(response: Expression, cases: Cases, sample: Sample) -> Floats:
    values = response.evaluate(cases.numbers)
    if not isinstance(response, Variable):
        _check_defined(response, values, sample)
    size = max(values.max(), -values.min())
    if size and not 1 / MAX_RESPONSE <= size <= MAX_RESPONSE:
        raise LimitError(
            f"{response.label} reaches {size:.3g}, but its squares can be added up only if that "
            f"lies between {1 / MAX_RESPONSE:.0e} and {MAX_RESPONSE:.0e}. Change its units."
        )
    return values


def _too_few_rows(sample: Sample, problem: str) -> ModelError:
    if len(left_out := sample.rows(Role.LEFT_OUT)):
        reason = sample.reason(int(left_out[0]))
        problem += f" Rows left out: {len(left_out):,}, the first because {reason}."
    return ModelError(problem)


def _check_size(count: int, width: int) -> None:
    if width == 0:
        raise ModelError("The model has no terms and no intercept, so there is nothing to fit.")
    if count * width > MAX_DESIGN_CELLS:
        raise LimitError(
            f"X would have {count:,} rows by {width:,} columns; the limit is "
            f"{MAX_DESIGN_CELLS:,} entries. Use fewer rows or terms."
        )
