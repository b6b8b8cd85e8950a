"""The report of a search for predictors."""

from collections.abc import Iterator, Sequence

from xlreg.model import Sample
from xlreg.report.sections import Column, Grid, Remarks, Section
from xlreg.report.wording import MOST_NAMED, count, listing
from xlreg.stats import Analysis, Search, Step

AFTER_A_SEARCH = (
    "The p-values and ranges of a model that was searched for are too small: they do not know how "
    "many others were tried. Trust the cross-validated error, which repeats the whole search."
)


def search_summary(
    best: Analysis, criterion: str, steps: Sequence[Step], cv_rmse: float, notes: Sequence[str]
) -> list[Section]:
    error = Column("cv_rmse", "number", f"Cross-validated RMSE ({best.scale.quantity.label})")
    columns = (
        Column("action", "text", "Step"),
        Column("term", "text", "Term"),
        Column("coefficients", "count", "Coefficients"),
        Column("criterion", "number", criterion.upper()),
    )
    return [
        Grid("The search", columns, steps, "steps"),
        Remarks("The model chosen", [best.spec.model], "model"),
        Grid("On rows that the search has not seen", [error], [[cv_rmse]], "cv", turned=True),
        Remarks("About the search", notes, "search notes"),
    ]


def search_notes(best: Analysis, found: Search) -> Iterator[str]:
    if not best.family.is_least_squares and best.spec.weights:
        yield "BIC and the cross-validation take each row as one case, whatever its weight."
    if found.separating:
        yield (
            f"{listing(found.separating)} could not come in: it would decide the outcome for "
            "certain in some rows."
        )
    yield AFTER_A_SEARCH


def rows_lost(sample: Sample, searched: int, fitted_rows: int) -> Iterator[str]:
    gaps = [each for each in sample.exclusions if each.cause == "gap" and each.input]
    gaps.sort(key=lambda each: -len(each.rows))
    if costs := [
        f"{each.input.label} {len(each.rows):,}" for each in gaps[:MOST_NAMED] if each.input
    ]:
        yield (
            f"The search used the {count(searched, 'row')} that every candidate has. Rows lost to "
            f"gaps, by column: {listing(costs, len(gaps))}."
        )
    if fitted_rows > searched:
        yield f"The model chosen needs fewer columns, so it is fitted to {fitted_rows:,} rows."
