"""Predictions for new cases, with their ranges, in the response's own units."""

from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from xlreg.data import Labels, Numbers, Table
from xlreg.errors import DataError
from xlreg.matrix import Floats, lengths
from xlreg.matrix.problem import blocks
from xlreg.model import NewRows, Positions, Source, check_weights, code_new_rows
from xlreg.stats.diagnostics import Analysis
from xlreg.stats.evidence import doubts
from xlreg.stats.regression import Regression, frozen


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A value per case; NaN for a case that lacks an input."""

    fit: Analysis
    inputs: tuple[Numbers | Labels, ...]  # the cases, as they were read
    typical: Floats  # half of such cases lie above it
    mean: Floats  # their average
    lower: Floats  # the range for one new case
    upper: Floats
    mean_lower: Floats  # the range for the fitted line itself
    mean_upper: Floats
    warnings: tuple[str, ...]  # one per case, empty where all is well
    remarks: tuple[str, ...]  # on all the cases
    periods: Positions | None = None  # of a forecast

    @property
    def quantity(self) -> str:
        return self.fit.scale.quantity.label

    @property
    def times(self) -> tuple[str, ...]:
        """Each case's date or period, for a forecast."""
        timeline = self.fit.design.sample.timeline
        return tuple(timeline.labels(self.periods)) if timeline and self.periods is not None else ()

    @property
    def notes(self) -> tuple[str, ...]:
        names = self.times or [f"Case {number}" for number in range(1, len(self.warnings) + 1)]
        cases = zip(names, self.warnings, strict=True)
        return (*(f"{name}: {text}." for name, text in cases if text), *self.remarks)


def predict(
    fit: Analysis, table: Table, weights: Numbers | None = None, skip_bad: bool = False
) -> Prediction:
    source = Source.read(table, fit.design.model.predictors, like=fit.design.sample.source)
    new = code_new_rows(fit.design, source, skip_bad=skip_bad)
    remarks = [note for column in source.columns for note in column.notes]
    if weights is not None:
        if skip_bad:
            values = np.where(weights.values > 0, weights.values, np.nan)
            weights = replace(weights, values=values, missing=np.flatnonzero(np.isnan(values)))
        for case in weights.missing.tolist():
            new.remarks[case].append(f"{weights.address(case)} {weights.why_missing(case)}")
    elif fit.design.weights is not None and fit.family.case_variance(fit):
        remarks.append(
            f"The cases have no weights, so they take the median, {usual_weight(fit):g}."
        )
    given = np.full(source.count, usual_weight(fit)) if weights is None else case_weights(weights)
    variance = fit.family.case_variance(fit) / given[new.rows]
    wanted, (line, basis) = np.arange(source.count), line_and_basis(fit, new)
    found = with_ranges(fit, new, wanted, line, basis, variance)
    del basis  # the warnings reuse its memory
    return Prediction(
        fit, source.columns, *found, warnings_for(fit, new, wanted, line), tuple(remarks)
    )


def line_and_basis(fit: Regression, new: NewRows) -> tuple[Floats, Floats]:
    return fit.estimates.line_at(new)[:, fit.which] + new.offset, fit.estimates.basis_at(new)


def with_ranges(
    fit: Regression, new: NewRows, wanted: Positions, line: Floats, basis: Floats, variance: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    """A `Prediction`'s numbers for the `wanted` rows. `variance` is each case's own scatter."""
    # By blocks, so that many cases need no second array as large as their basis.
    errors = (lengths((basis[rows] @ fit.spread).T) for rows in blocks(*basis.shape))
    line_reach = fit.t_multiplier * np.concatenate([[], *errors])
    case_reach = np.hypot(line_reach, fit.t_multiplier * np.sqrt(variance))
    places = np.where(np.isin(wanted, new.rows), np.searchsorted(new.rows, wanted), -1)

    def for_wanted(values: Floats) -> Floats:
        return frozen(np.append(values, np.nan)[places])

    def typical(at: Floats) -> Floats:
        return for_wanted(fit.scale.typical.evaluate({"line": at}))

    return (
        typical(line),
        for_wanted(fit.scale.mean.evaluate({"line": line, "variance": variance})),
        typical(line - case_reach),
        typical(line + case_reach),
        typical(line - line_reach),
        typical(line + line_reach),
    )


def warnings_for(fit: Analysis, new: NewRows, wanted: Positions, line: Floats) -> tuple[str, ...]:
    by_row = {row: [*filter(None, texts)] for row, texts in new.remarks.items()}
    for case, doubt in doubts(fit, new, line):
        by_row.setdefault(int(new.rows[case]), []).append(doubt)
    joined = {row: "; ".join(dict.fromkeys(texts)) for row, texts in by_row.items()}
    return tuple(map(joined.get, wanted.tolist(), repeat("")))


def usual_weight(fit: Regression) -> float:
    """Weights have no natural unit, so a case without one is taken to be like the middle row."""
    return 1.0 if fit.design.weights is None else float(np.median(fit.design.weights))


def case_weights(weights: Numbers) -> Floats:
    check_weights(weights)
    for row in np.flatnonzero(weights.values == 0)[:1]:
        raise DataError(f"{weights.address(int(row))} is 0, but a new case needs a weight above 0.")
    return weights.values
