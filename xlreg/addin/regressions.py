"""From worksheet arguments to fits, and from several fits to one spill."""

from collections.abc import Callable
from typing import Any

import numpy as np

from xlreg import api, report
from xlreg.addin import spill
from xlreg.addin.arguments import Argument, aligned, named_values, single, text_or_range
from xlreg.addin.spill import Rows
from xlreg.api import Fit, Quote
from xlreg.errors import ModelError
from xlreg.report import layouts


def gathered(options: Argument, **arguments: Argument) -> dict[str, Any]:
    """The options by name, from the last argument and from those that have one of their own."""
    given = {name: single(argument, name) for name, argument in arguments.items()}
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in named_values(options):
        if name in given and name != "missing":
            raise ModelError(f"{name} is given twice. Give it once.")
        given[name] = [*given.get(name, []), value] if name == "missing" else value
    return given


def fit_all(y: Argument, x: Argument, weights: Argument, options: dict[str, Any]) -> list[Fit]:
    """A fit for each response."""
    y, x, weights = aligned(text_or_range(y), x, text_or_range(weights))
    if y is None:
        raise ModelError('y is blank. Give a range, or model text such as "Price ~ Mileage".')
    if isinstance(y, str) and x is None:
        raise ModelError("Model text needs its table, with the headers, as the second argument.")
    return api.each_fit(api.regress(y, x, **with_weights(options, weights)))


def with_weights(options: dict[str, Any], weights: Argument) -> dict[str, Any]:
    """They may be a range, so they come apart from the options that are single values."""
    if weights is not None and "weights" in options:
        raise ModelError("weights is given twice. Give it once.")
    return {"weights": weights} | options


def summary(fit: Fit) -> Rows:
    grids = [report.coefficients(fit), report.statistics(fit)]
    grids += [report.ratios(fit)] if not fit.family.is_least_squares else []
    grids += [report.holdout(fit.holdout)] if fit.holdout else []
    return spill.with_notes(spill.stacked(map(spill.table, grids)), fit.notes)


def for_each(fits: list[Fit], lay_out: Callable[[Fit], Rows]) -> Rows:
    """Several responses' tables go one under another, each below its name."""
    if len(fits) == 1:
        return spill.padded(lay_out(fits[0]))
    return spill.stacked([[fit.response.label], *lay_out(fit)] for fit in fits)


def residuals_in_line(fits: list[Fit]) -> Rows:
    """Each case's row at the place that it has in the input, under a header if the input has."""
    design, columns = fits[0].design, layouts.RESIDUALS.columns(fits[0])
    places, height = design.table.input_rows, design.table.input_height
    header: list[spill.Cell] = [
        f"{fit.response.label}: {column.label}" if fits[1:] else column.label
        for fit in fits
        for column in columns.values()
    ]
    first, last = int(places[0]), int(places[-1])
    values = np.full((last + 1 - first, len(header)), np.nan)
    values[places[design.positions] - first] = np.column_stack(
        [getattr(fit, key) for fit in fits for key in columns]
    )
    blank: Rows = [[""] * len(header) for _ in range(height - len(values))]
    rows = [*blank[:first], *spill.matrix(values), *blank[first:]]
    if first:
        rows[first - 1] = header
    return list(map(list, zip(*rows, strict=True))) if design.table.fields[0].place.across else rows


def predictions(quote: Quote) -> Rows:
    *numbers, warning = layouts.PREDICTIONS.columns(quote.fit).values()
    if quote.times:
        return spill.table(report.predictions(quote))
    rows = spill.matrix(np.column_stack([getattr(quote, column.key) for column in numbers]))
    for row, text in zip(rows, quote.warnings, strict=True):
        row.append(text)
    return [[column.label for column in (*numbers, warning)], *rows]
