"""Which of a table's columns are of use as predictors."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from xlreg.data import Labels, Numbers, Table
from xlreg.errors import ModelError, XlregError
from xlreg.model import (
    Model,
    mentions,
    parse,
    rows_where,
    settled,
)
from xlreg.report.wording import listing
from xlreg.stats import Spec

MOST_LOST = 0.25  # the share of the rows that gaps may cost
_ID = re.compile(
    r"(?i)(^|[^a-z])(p?id|no|nr|number|index|key|order|row(names?)?|zip|phone)$|(?-i:[a-z]ID$)"
)


def readable_columns(table: Table) -> list[Numbers | Labels]:
    columns = []
    for name in table.names:
        with suppress(XlregError):
            columns.append(table.column(name))
    return [column for column in columns if len(column.missing) < table.n_rows]


def looks_like_id(column: Numbers | Labels) -> bool:
    """Names, or whole numbers that differ in every row under a header such as ID."""
    if isinstance(column, Labels):
        return len(column.levels) > max(0.5 * (len(column.codes) - len(column.missing)), 2)
    values = np.delete(column.values, column.missing)
    return (
        bool(_ID.search(column.name))
        and not (values % 1).any()
        and len(np.unique(values)) > 0.9 * len(values)
    )


def candidates(spec: Spec, table: Table) -> tuple[Model, list[str]]:
    """Of the columns that "." brings in, those that are of no use are set aside, with a note."""
    model, named = (
        parse(spec.model, table, spec),
        set(map(table.find, mentions(spec.model).columns)),
    )
    if len(model.responses) > 1 or not model.intercept:
        raise ModelError("A search needs a model with one response and an intercept.")
    chosen = rows_where(spec.where, table) if spec.where else np.ones(table.n_rows, bool)
    brought = {name for product in model.products for f in product for name in f.columns} - named
    reasons = {
        name: why
        for name in table.names
        if name in brought and (why := _why_unusable(table, name, chosen))
    }
    products = (p for p in model.products if not any(reasons.keys() & f.columns for f in p))
    notes = [
        f"Set aside {why}: {listing([name for name in reasons if reasons[name] == why])}."
        for why in dict.fromkeys(reasons.values())
    ]
    return settled(replace(model, products=tuple(products)), table, spec), notes


def _why_unusable(table: Table, name: str, chosen: np.ndarray) -> str:
    try:
        column = table.column(name)
    except XlregError:
        return "for cells that cannot be read as they are"
    if chosen[column.missing].sum() > MOST_LOST * chosen.sum():
        return "for gaps in over a quarter of the rows, which fill() would mend"
    has_many = not isinstance(column, Numbers) and len(column.levels) > max(100, table.n_rows / 20)
    return "as names or IDs" if has_many or looks_like_id(column) else ""
