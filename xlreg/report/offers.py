"""What the data calls for: further steps that a dialog shows as buttons, and a report as notes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from xlreg.errors import Choice, XlregError
from xlreg.model import (
    CalendarPart,
    Category,
    Season,
    Timeline,
    Trend,
    find_timeline,
    is_series,
    time_column,
    timeline_of,
    written,
)
from xlreg.model.terms import Factor
from xlreg.report.certainty import is_overconfident, overdispersion, related_errors
from xlreg.report.wording import count, listing
from xlreg.stats import Analysis
from xlreg.stats.evidence import FEW_ROWS

ROWS_TO_HOLD_OUT = 50
POOL_BELOW = 20
ALLOW_FOR_RELATED = Choice("Allow for it in the errors", {"robust": "HAC"})
_CALENDAR_SEASONS = {
    "month": "month",
    "quarter": "quarter",
    "day": "weekday",
    "trading day": "weekday",
}


@dataclass(frozen=True)
class Offer:
    """Taking it sets these options, and the model if it has one."""

    text: str
    button: str
    options: Mapping[str, object] = field(default_factory=dict)
    model: str = ""

    @property
    def note(self) -> str:
        return f"{self.text} {Choice(self.button, self.options)}."


def offers(fit: Analysis) -> list[Offer]:
    return [*remedies(fit), *_for_series(fit), *_pooling(fit), *_holding_out(fit)]


def remedies(fit: Analysis) -> list[Offer]:
    """Those that mend something wrong with the fit as it is, and so are among its notes."""
    return [*other_family(fit), *for_related_errors(fit), *for_overdispersion(fit)]


def other_family(fit: Analysis) -> Iterator[Offer]:
    label, y = fit.response.label, fit.y
    if fit.spec.family is None and fit.is_straight_line_for_chances:
        yield Offer(
            f"{label} is only ever 0 or 1, and a straight line can give chances below 0 "
            "or above 1.",
            "Fit it as yes or no",
            {"family": "logistic"},
        )
    elif fit.spec.family is None and fit.family.is_least_squares and _looks_like_counts(y):
        yield Offer(
            f"{label} looks like a count, and a straight line can give counts below 0.",
            "Fit it as counts",
            {"family": "poisson"},
        )


def for_related_errors(fit: Analysis) -> Iterator[Offer]:
    if is_overconfident(fit) and can_be_a_series(fit):
        yield Offer(related_errors(fit), *ALLOW_FOR_RELATED)


def for_overdispersion(fit: Analysis) -> Iterator[Offer]:
    if fit.is_overdispersed and not fit.spec.covariance.is_robust:
        yield Offer(overdispersion(fit), "Allow for it in the errors", {"robust": "HC1"})


def can_be_a_series(fit: Analysis) -> bool:
    design = fit.design
    with suppress(XlregError):
        chosen = design.sample.chosen if fit.spec.where else None
        return bool(
            find_timeline([design.model], design.table, replace(fit.spec, robust="HAC"), chosen)
        )
    return False


def seasonal_terms(timeline: Timeline) -> list[Factor]:
    """A trend, and the calendar's cycle if the series is long enough to show it twice."""
    terms: list[Factor] = [Trend()]
    if 1 < timeline.season <= len(timeline.periods) / 2:
        has_dates = timeline.column is not None and timeline.column.kind == "date"
        part = _CALENDAR_SEASONS.get(timeline.spacing.unit) if has_dates else None
        terms.append(
            CalendarPart(timeline.name, function=part)
            if part
            else Season("", length=timeline.season)
        )
    return terms


def _looks_like_counts(y: np.ndarray) -> bool:
    return bool(
        len(y) >= 20 and y.min() == 0 and np.median(y) < y.mean() < 10 and not (y % 1).any()
    )


def _for_series(fit: Analysis) -> Iterator[Offer]:
    design, model = fit.design, fit.design.model
    if design.sample.timeline or fit.spec.where:
        return
    with suppress(XlregError):
        if (column := time_column(design.table, fit.response.columns)) and is_series(column):
            timeline = timeline_of(column)
            others = [p for p in model.products if all(column.name not in f.columns for f in p)]
            products = (*((term,) for term in seasonal_terms(timeline)), *others)
            yield Offer(
                f"{column.name} has a row for each {timeline.spacing.unit}, so this is a "
                "series in time.",
                "Forecast it",
                {"time": column.name},
                written(replace(model, products=products), design.table),
            )


def _pooling(fit: Analysis) -> Iterator[Offer]:
    design, model = fit.design, fit.design.model
    rare = [
        each
        for each in model.predictors
        if type(each) is Category and not each.pool and fit.n >= 10 * POOL_BELOW
        if (sizes := np.bincount(design.cases.codes[each.label])).min() < FEW_ROWS
        if np.count_nonzero(sizes < POOL_BELOW) > 1
    ]
    if rare:
        pooled: dict[Factor, Factor] = {
            each: replace(each, pool=POOL_BELOW, base=None) for each in rare
        }
        products = tuple(tuple(pooled.get(f, f) for f in product) for product in model.products)
        yield Offer(
            f"Some levels of {listing([each.label for each in rare])} have very few rows.",
            f"Pool those with under {POOL_BELOW}",
            model=written(replace(model, products=products), design.table),
        )


def _holding_out(fit: Analysis) -> Iterator[Offer]:
    timeline, text = fit.design.sample.timeline, "Test the model on rows that it has not seen."
    if (
        fit.spec.holdout is None
        and timeline
        and fit.n >= 3 * (last := max(fit.design.season, fit.n // 10, 1))
    ):
        last = fit.design.season if fit.design.season > 1 else last
        yield Offer(
            text, f"Hold out the last {count(last, timeline.spacing.unit)}", {"holdout": last}
        )
    elif fit.spec.holdout is None and fit.n >= ROWS_TO_HOLD_OUT:
        yield Offer(text, "Hold out a fifth", {"holdout": 0.2})
