"""Categories: where their labels come from, and which levels they have in a model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlreg.data import Labels, fold
from xlreg.data.columns.typed import Column
from xlreg.errors import LimitError, ModelError
from xlreg.matrix import Floats
from xlreg.model import calendar
from xlreg.model.derived import quoted
from xlreg.model.levels import Codes, level_codes, list_levels
from xlreg.model.limits import MAX_LEVELS
from xlreg.model.source import NO_PERIOD, Positions, Source
from xlreg.model.tokens import spell

OTHER = "Other"
# For each function of a date: its levels, and a date's place among them, which numpy counts from 0
# and the formula from 1.
CALENDAR_PARTS: dict[str, tuple[tuple[str, ...], Callable[[Floats], np.ndarray], str]] = {
    "month": (calendar.MONTHS, lambda dates: calendar.months(dates) % 12, "MONTH({})"),
    "quarter": (
        calendar.QUARTERS,
        lambda dates: calendar.months(dates) % 12 // 3,
        "INT((MONTH({})+2)/3)",
    ),
    "weekday": (calendar.WEEKDAYS, calendar.weekdays, "WEEKDAY({},2)"),
}


class Cycle(NamedTuple):
    """Levels that are worked out, and not read from cells."""

    levels: tuple[str, ...]
    place_formula: str  # a cell's place among them, counted from 1; {} stands for the cell


@dataclass(frozen=True)
class Category:
    """A column's own labels. A gap may `fill` as one, and levels under `pool` rows become Other."""

    column: str
    base: str | None = None
    pool: int = 0
    fill: str | None = None
    reads_labels = True
    counts_periods = False

    @property
    def label(self) -> str:
        return self.column

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def spelled(self) -> str:
        """As model text writes it."""
        text = bare = self._bare
        text = text if self.fill is None else f"fill({text}, {quoted(self.fill)})"
        text = f"pool({text}, {self.pool})" if self.pool else text
        if self.base is not None:
            return f"cat({text}, {quoted(self.base)})"
        return f"cat({text})" if text == bare and self.reads_labels else text

    @property
    def _bare(self) -> str:
        return spell(self.column)

    @property
    def cycle(self) -> Cycle | None:
        return None

    def read(self, source: Source) -> Labels:
        column = source.labels[self.column]
        if self.fill is None or not len(column.missing):
            return column
        keys = list(map(fold, column.levels))
        levels = column.levels if fold(self.fill) in keys else (*column.levels, self.fill)
        code = [*keys, fold(self.fill)].index(fold(self.fill))
        return _with_codes(column, levels, np.where(column.codes < 0, code, column.codes))

    def why_missing(self, source: Source, row: int) -> str:
        column = (source.labels if self.reads_labels else source.numbers)[self.column]
        return source.why_missing(column, row)

    def levels(self, labels: Labels, rows: Positions | slice) -> tuple[str, ...]:
        """Those that these rows hold, with the base first."""
        counts = np.bincount(labels.codes[rows], minlength=len(labels.levels)).tolist()
        present = {level: n for level, n in zip(labels.levels, counts, strict=True) if n}
        levels = [level for level, n in present.items() if n >= self.pool]
        base = max(levels, key=present.__getitem__) if self.pool and levels else None
        if fold(OTHER) not in map(fold, levels):
            # One rare level has none to be pooled with, and as Other would only lose its name.
            levels = [*levels, OTHER] if len(present) - len(levels) > 1 else list(present)
        if self.reads_labels:
            _check_is_category(self.column, len(levels), sum(counts))
        if (base := base if self.base is None else self.base) is not None:
            keys = list(map(fold, levels))
            if fold(base) not in keys:
                raise ModelError(
                    f'The base "{base}" is in no usable row of {self.label}, '
                    f"which has {list_levels(tuple(levels))}."
                )
            levels.insert(0, levels.pop(keys.index(fold(base))))
        return tuple(levels)

    def codes(self, labels: Labels, levels: tuple[str, ...]) -> Codes:
        """-1 for a gap, and for a level that is neither known nor pooled."""
        return level_codes(labels, levels, self.other_code(levels))

    def other_code(self, levels: tuple[str, ...]) -> int:
        keys = list(map(fold, levels))
        return keys.index(fold(OTHER)) if self.pool and fold(OTHER) in keys else -1


@dataclass(frozen=True)
class CalendarPart(Category):
    function: str = "month"
    reads_labels = False

    @property
    def label(self) -> str:
        return f"{self.function}({self.column})"

    @property
    def _bare(self) -> str:
        return f"{self.function}({spell(self.column)})"

    @property
    def cycle(self) -> Cycle:
        levels, _, formula = CALENDAR_PARTS[self.function]
        return Cycle(levels, formula)

    def read(self, source: Source) -> Labels:
        column = source.numbers[self.column]
        dates = calendar.dates_of(column, self.function)
        levels, place, _ = CALENDAR_PARTS[self.function]
        return _with_codes(column, levels, np.where(np.isnan(dates), -1, place(dates)))


@dataclass(frozen=True)
class Season(Category):
    """Each period's place in a cycle, for data without dates. It reads no column."""

    length: int = 12
    reads_labels = False
    counts_periods = True

    @property
    def label(self) -> str:
        return f"season({self.length})"

    @property
    def columns(self) -> tuple[str, ...]:
        return ()

    @property
    def _bare(self) -> str:
        return self.label

    @property
    def cycle(self) -> Cycle:
        return Cycle(tuple(map(str, range(1, self.length + 1))), f"MOD({{}},{self.length})+1")

    def read(self, source: Source) -> Labels:
        codes = np.where(source.periods > NO_PERIOD, source.periods % self.length, -1)
        return _with_codes(source.columns[0], self.cycle.levels, codes)

    def why_missing(self, source: Source, row: int) -> str:
        return ""


def merged(first: Category, second: Category) -> Category:
    """A category that the model mentions twice is one, with all that either mention says."""
    base, fill = (
        b if a is None else a for a, b in ((first.base, second.base), (first.fill, second.fill))
    )
    return replace(first, base=base, fill=fill, pool=max(first.pool, second.pool))


def _with_codes(column: Column, levels: tuple[str, ...], codes: np.ndarray) -> Labels:
    return Labels(column.source, np.flatnonzero(codes < 0), (), levels, codes)


def _check_is_category(name: str, levels: int, rows: int) -> None:
    advice = f'Leave it out of the model (after "." write "- {spell(name)}")'
    if levels == rows > 3 or levels > max(50, 0.9 * rows):
        raise ModelError(
            f"{name} has {levels:,} different values in {rows:,} rows, so it looks like an ID or a "
            f"name, not a category: it would give each row a coefficient of its own. {advice}."
        )
    if levels > MAX_LEVELS:
        raise LimitError(
            f"{name} has {levels:,} different values, and a category may have {MAX_LEVELS:,}: "
            f"each one needs a coefficient. {advice}, or write pool({spell(name)}, 20)."
        )
