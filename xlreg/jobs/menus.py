"""The forms that each column can take in a model, each only where it suits the data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xlreg.data import Labels, Numbers, Table
from xlreg.errors import XlregError
from xlreg.model import Category, Timeline, is_series, spell, time_column, timeline_of
from xlreg.report.offers import POOL_BELOW

MOST_LEVELS = 60
IN_TIME = "In time"


class Form(NamedTuple):
    """An entry in a column's menu. Entries of one `group` stand under that heading."""

    label: str
    term: str
    group: str = ""


class Menus(NamedTuple):
    """A column's forms on each side of the model. The first of each is the column as it is."""

    response: Sequence[Form]
    predictor: Sequence[Form]


@lru_cache(maxsize=1)
def series_in(table: Table, time: str | bool | None) -> Timeline | None:
    """The timeline that the user named, or else one that the table plainly has."""
    with suppress(XlregError):
        if isinstance(time, str):
            return timeline_of(table.numbers(time))
        if (column := time_column(table)) and is_series(column):
            return timeline_of(column)
    return None


@lru_cache(maxsize=1)
def menus_for(table: Table, time: str | None, is_count: bool) -> dict[str, Menus]:
    """`time` names the column that orders a series. `is_count` is said of the response."""
    return {name: _menus(table, name, time not in (None, name), is_count) for name in table.names}


def _menus(table: Table, name: str, varies_in_time: bool, is_count: bool) -> Menus:
    plain = Form("as it is", term := spell(name))
    try:
        column = table.column(name)
    except XlregError:  # picking it will bring up its question
        return Menus([plain], [plain])
    if isinstance(column, Labels):
        return Menus(_outcomes(column, term), [Form("category", term), *_of_labels(column)])
    if column.kind == "date":
        parts = ("year", "quarter", "month", "weekday")
        calendar = (Form(part, f"{part}({term})") for part in parts)
        return Menus([plain], [plain, *calendar, *_of_numbers(table, column)])
    is_positive = column.kind == "number" and not (column.values <= 0).any()
    either = [plain, *[Form("log", f"ln({term})")] * is_positive]
    others = [*_of_numbers(table, column)]
    if len(column.missing):
        others.append(Form("gaps as 0", f"fill({term}, 0)"))
    if is_count and is_positive:
        others.append(Form("exposure", f"offset(ln({term}))"))
    if varies_in_time:
        others.append(Form("one before", f"lag({term})", IN_TIME))
        either.append(Form("change", f"diff({term})", IN_TIME))
    return Menus(either, [*either, *others])


def _outcomes(column: Labels, term: str) -> list[Form]:
    if len(column.levels) != 2:
        return []
    pairs = (column.levels, column.levels[::-1])
    chances = (Form(yes, Category(column.name, no).spelled, "The chance of") for yes, no in pairs)
    return [Form("yes or no", term), *chances]


def _of_labels(column: Labels) -> Iterator[Form]:
    counts = np.bincount(column.codes[column.codes >= 0], minlength=1)
    if 1 < np.count_nonzero(counts < POOL_BELOW) < len(counts):
        yield Form("pool rare ones", Category(column.name, pool=POOL_BELOW).spelled)
    if len(column.missing):
        yield Form("gaps as None", Category(column.name, fill="None").spelled)
    yield from _bases(column)


def _of_numbers(table: Table, column: Numbers) -> Iterator[Form]:
    values = column.values[np.isfinite(column.values)]
    # The first rows mostly show already that there are too many values for a category.
    if (distinct := len(np.unique(values[:1000]))) <= MOST_LEVELS:
        distinct = len(np.unique(values))
    for degree, label in ((2, "curve"), (3, "cubic curve")):
        if distinct > degree:
            yield Form(label, f"poly({spell(column.name)}, {degree})")
    if 1 < distinct <= min(MOST_LEVELS, table.n_rows / 2):
        yield Form("category", Category(column.name).spelled)
        yield from _bases(table.labels(column.name))


def _bases(column: Labels) -> Iterator[Form]:
    for level in column.levels if len(column.levels) <= MOST_LEVELS else ():
        yield Form(f"base {level}", Category(column.name, level).spelled, "Compared with")
