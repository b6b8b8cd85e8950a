"""A first model to try on a table."""

import re
from contextlib import suppress

import numpy as np

from xlreg.data import Labels, Numbers, Table
from xlreg.errors import XlregError
from xlreg.model import (
    Call,
    Category,
    Expression,
    Model,
    Variable,
    build_designs,
    is_series,
    time_column,
    timeline_of,
    written,
)
from xlreg.model.terms import Factor
from xlreg.report.offers import POOL_BELOW, seasonal_terms
from xlreg.report.screening import MOST_LOST, looks_like_id, readable_columns
from xlreg.stats import Regression, Spec

MOST_SUGGESTED, MOST_LEVELS = 8, 40
_RESPONSE = re.compile(r"(?i)price|cost|sales|revenue|score|target|outcome|churn|sold|survived|^y$")


def suggest(table: Table) -> str:
    """A model that runs; empty if there is nothing to explain."""
    columns = [column for column in readable_columns(table) if not looks_like_id(column)]
    time = _series_time(table)
    columns = [column for column in columns if not time or column.name != time.name]
    if (response := (time and _awaited(columns, time)) or _likely_response(columns)) is None:
        return ""
    y = (
        response.values
        if isinstance(response, Numbers)
        else np.where(response.codes < 0, np.nan, response.codes)
    )
    terms = seasonal_terms(timeline_of(time)) if time else []
    terms += _strongest([column for column in columns if column is not response], y)
    while True:
        model = Model((_in_suitable_units(response),), tuple((term,) for term in terms), True, "")
        if not terms or _runs(model, table):
            return written(model, table)
        terms.pop()


def _series_time(table: Table) -> Numbers | None:
    with suppress(XlregError):
        if (time := time_column(table)) and is_series(time):
            return time
    return None


def _awaited(columns: list[Numbers | Labels], time: Numbers) -> Numbers | None:
    """In a series, a column that is blank in just the last periods is there to be forecast."""
    latest_first = np.argsort(-time.values)
    found = [
        column
        for column in columns
        if isinstance(column, Numbers)
        and 0 < len(column.missing) < len(latest_first) / 2
        and set(column.missing) == set(latest_first[: len(column.missing)])
    ]
    return found[0] if len(found) == 1 else None


def _likely_response(columns: list[Numbers | Labels]) -> Numbers | Labels | None:
    numbers = [
        c
        for c in columns
        if isinstance(c, Numbers) and c.kind != "date" and len(c.missing) < len(c.values) / 2
    ]
    outcomes = [c for c in columns if isinstance(c, Labels) and len(c.levels) == 2]
    candidates: list[Numbers | Labels] = [*numbers, *outcomes]
    named = [column for column in candidates if _RESPONSE.search(column.name)]
    named.sort(key=lambda column: "price" not in column.name.lower())
    candidates = [*named, *numbers[::-1], *outcomes[::-1]]
    return candidates[0] if candidates else None


def _in_suitable_units(response: Numbers | Labels) -> Expression:
    """Amounts with a long tail of large ones, as prices have, are best explained in percentages."""
    plain = Variable(response.name)
    if isinstance(response, Labels):
        return plain
    values = np.delete(response.values, response.missing)
    has_tail = values.min() > 0 and values.mean() > 1.1 * np.median(values)
    return Call("ln", plain) if has_tail and len(np.unique(values)) >= 30 else plain


def _strongest(columns: list[Numbers | Labels], y: np.ndarray) -> list[Factor]:
    """Those most related to y, so long as their gaps and coefficients leave rows enough."""
    complete, known = ~np.isnan(y), int((~np.isnan(y)).sum())
    chosen, room = list[Factor](), max(known // 3, min(known - 2, 2))
    for column in sorted(columns, key=lambda column: -_strength(column, y)):
        rest = complete.copy()
        rest[column.missing] = False
        term, width = (
            _category(column, rest) if isinstance(column, Labels) else (Variable(column.name), 1)
        )
        if (
            0 < width <= room
            and rest.sum() >= (1 - MOST_LOST) * known
            and len(chosen) < MOST_SUGGESTED
        ):
            complete, room = rest, room - width
            chosen.append(term)
    return chosen


def _category(column: Labels, rows: np.ndarray) -> tuple[Category, int]:
    """With its number of coefficients, which is 0 if it is of no use."""
    counts = np.bincount(column.codes[rows], minlength=len(column.levels))
    least = POOL_BELOW if rows.sum() >= 10 * POOL_BELOW else 3
    common = counts[counts >= least]
    if len(common) > MOST_LEVELS or common.sum() < 0.8 * rows.sum():
        return Category(column.name), 0
    if np.count_nonzero(counts) - len(common) > 1:
        return Category(column.name, pool=least), len(common)
    base = column.levels[counts.argmax()] if counts[0] < counts.max() / 2 else None
    return Category(column.name, base), int(np.count_nonzero(counts)) - 1


def _strength(column: Numbers | Labels, y: np.ndarray) -> float:
    """The share of y's variation that the column explains on its own."""
    rows = np.setdiff1d(np.flatnonzero(~np.isnan(y)), column.missing, assume_unique=True)
    if len(rows) < 2:
        return 0.0
    with np.errstate(all="ignore"):
        y = y[rows] - y[rows].mean()
        if isinstance(column, Numbers):
            return float(np.nan_to_num(np.corrcoef(column.values[rows], y)[0, 1] ** 2))
        sums, sizes = np.bincount(column.codes[rows], y), np.bincount(column.codes[rows])
        return float(np.nan_to_num(np.nansum(sums**2 / sizes) / (y @ y) - len(sizes) / len(y)))


def _runs(model: Model, table: Table) -> bool:
    with suppress(XlregError):
        (design,) = build_designs([model], table, Spec())
        family = Spec().family_for(design.model)
        return Regression(Spec(), family, family.estimate(design)).df_resid > 0
    return False
