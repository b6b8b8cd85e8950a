"""What was done to the data and the model on the way to the answer, and why."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from xlreg.data import fold
from xlreg.model import (
    INTERCEPT,
    OTHER,
    Category,
    Design,
    Filled,
    Lag,
    Outcome,
    Positions,
    Role,
    Sample,
    Trading,
    quoted,
)
from xlreg.report.certainty import is_overconfident, overdispersion, related_errors
from xlreg.report.offers import can_be_a_series, remedies
from xlreg.report.subjects import Subjects
from xlreg.report.wording import MOST_NAMED, count, listing, number
from xlreg.stats import Analysis, NeweyWest, Regression, holdout_of

EXACT_FIT = "This is an exact fit: tests are undefined."
# In a small table some row nearly always has a Cook's distance above 1, which is then no news.
ROWS_TO_DOMINATE = 20
DOMINATES = "The case in {row} pulls the fit far on its own (Cook's distance above 1): check it."
FEW_CLUSTERS = 30


def all_notes(fit: Analysis) -> tuple[str, ...]:
    return (*facts(fit), *(offer.note for offer in remedies(fit)))


def facts(fit: Analysis) -> tuple[str, ...]:
    """The notes, other than those that offer a remedy."""
    return (
        *reading_notes(fit.design),
        *_left_out(fit.design),
        *model_notes(fit),
        *([EXACT_FIT] if fit.exact else _lone_rows(fit)),
        *_dominant_row(fit),
        *_duplicates(fit),
        *outcome_note(fit),
        *method_notes(fit),
        *_related_in_groups(fit),
    )


def reading_notes(design: Design) -> list[str]:
    notes = (*design.table.notes, *(note for column in design.inputs for note in column.notes))
    return list(dict.fromkeys(notes))


def single_levels(design: Design) -> Iterator[str]:
    for name, levels in design.coding.levels.items():
        if len(levels) == 1:
            yield f'{name} is "{levels[0]}" in every row, so it explains nothing.'


def model_notes(fit: Regression) -> Iterator[str]:
    yield from single_levels(fit.design)
    reasons: dict[str, list[str]] = {}
    for position, sources in fit.determined_by.items():
        reasons.setdefault(_why_dropped(fit, position, sources), []).append(fit.terms[position])
    for reason, terms in reasons.items():
        if len(terms) == 1:
            yield f"{terms[0]} {reason}, so it was dropped."
        else:
            yield f"Each of {listing(terms)} {reason}, so they were dropped."


def outcome_note(fit: Regression) -> Iterator[str]:
    if isinstance(response := fit.response, Outcome):
        yield (
            f'{response.label} has two labels: "{response.yes}" counts as yes, and '
            f'"{response.no}" as no.'
        )


def method_notes(fit: Analysis) -> Iterator[str]:
    """How the model and its options were understood."""
    design = fit.design
    if fit.family.gives_chances and len(design.model.predictors) > 1:
        yield f"A typical case has {Subjects(fit).typical_in_words()}."
    yield from _time(design.sample)
    yield from _build_up(fit)
    yield from _filled_and_pooled(design)
    if held := len(design.sample.rows(Role.HELD_OUT)):
        which = "the last in time" if design.sample.timeline else "drawn at random"
        yield f"{count(held, 'row')} held out of the fit to test it, {which}."
        if (holdout := holdout_of(fit)) and holdout.is_one_step:
            yield (
                "Each held-out row is predicted one period ahead, from the actual values before it."
            )
    if isinstance(covariance := fit.spec.covariance, NeweyWest):
        strong = f"The errors are strongly autocorrelated (Durbin-Watson {fit.durbin_watson:.2f}). "
        lags = count(len(covariance.tapers(fit.n)), "lag")
        yield (
            f"{strong * fit.is_autocorrelated}The standard errors are Newey and West's, "
            f"with {lags}."
        )
    if clusters := design.cluster_count:
        few = " With so few, the standard errors may be much too small." * (clusters < FEW_CLUSTERS)
        yield f"{fit.spec.cluster} makes {clusters:,} clusters.{few}"
        if design.untestable.any():
            terms = listing(list(compress(fit.terms, design.untestable)))
            yield (
                f"No standard error for {terms}: one cluster alone cannot show how much it varies."
            )
    if (
        not fit.family.is_least_squares
        and design.weights is not None
        and (covariance.is_robust or held)
    ):
        yield "Robust errors and a hold-out take each row as one case, whatever its weight."
    if fit.is_overdispersed and covariance.is_robust:
        yield overdispersion(fit)


def _related_in_groups(fit: Analysis) -> Iterator[str]:
    if is_overconfident(fit) and not can_be_a_series(fit):
        yield f"{related_errors(fit)} If the rows come in groups, name their column in cluster."


def _build_up(fit: Analysis) -> Iterator[str]:
    """A lagged response carries each effect on into later periods."""
    features = enumerate(fit.design.coding.features, fit.intercept)
    own = [(j, f.parts) for j, f in features if set(f.columns) & set(fit.response.columns)]
    is_plain = all(
        len(p) == 1 and type(p[0]) is Lag and p[0].argument == fit.response for _, p in own
    )
    if own and fit.design.sample.timeline and len(own) < len(fit.design.coding.features):
        carried = sum(fit.x_coef[j] for j, _ in own)
        is_known = is_plain and abs(carried) < 1 and fit.family.is_least_squares
        size = f", to about {number(1 / (1 - carried), 2)} times as much" if is_known else ""
        yield (
            f"{fit.response.label} depends on its own past, so a lasting change builds up from its "
            f"first effect{size}."
        )


def _time(sample: Sample) -> Iterator[str]:
    if (timeline := sample.timeline) is None:
        return
    if timeline.column is None:
        yield "No column gives the time, so the rows are taken in their order, the oldest first."
    else:
        periods = np.sort(timeline.periods[timeline.periods >= 0])
        unit, (first, last) = timeline.spacing.unit, timeline.labels(periods[[0, -1]])
        yield f"{timeline.name} orders the rows, one to a {unit}, from {first} to {last}."
        if absent := int(periods[-1]) + 1 - len(periods):
            (gap,) = timeline.labels(periods[:-1][np.diff(periods) > 1][:1] + 1)
            yield f"{count(absent, unit)} without a row, the first {gap}. No lag jumps such a gap."
        if isinstance(timeline.spacing, Trading) and timeline.spacing.holidays:
            yield (
                f"{count(len(timeline.spacing.holidays), 'weekday')} without a row taken for "
                "holidays, not gaps."
            )
    if waiting := len(sample.rows(Role.FORECAST)):
        yield f"{count(waiting, 'row')} at the end without a value, to be forecast."


def _filled_and_pooled(design: Design) -> Iterator[str]:
    source, rows = design.sample.source, design.positions
    for each in design.model.predictors:
        filling = each.value if isinstance(each, Filled) else getattr(each, "fill", None)
        if filling is not None and each.columns:
            column = (source.labels if each.reads_labels else source.numbers)[each.columns[0]]
            shown = quoted(filling) if isinstance(filling, str) else f"{filling:g}"
            if gaps := int(np.isin(column.missing, rows).sum()):
                yield f"{column.name}: {count(gaps, 'gap')} taken as {shown}."
        if isinstance(each, Category) and each.pool:
            labels, kept = each.read(source), set(map(fold, design.coding.levels[each.label]))
            seen = (labels.levels[code] for code in np.unique(labels.codes[rows]).tolist())
            if pooled := [level for level in seen if fold(level) not in kept]:
                yield (
                    f"{each.label}: {OTHER} stands for {listing(pooled)}, with under "
                    f"{each.pool:,} rows each."
                )
            elif (sizes := np.bincount(design.cases.codes[each.label])).min() < each.pool:
                yield (
                    f"{each.label}: only {design.coding.levels[each.label][sizes.argmin()]} has "
                    f"under {each.pool:,} rows, so there is none to pool it with."
                )


def _why_dropped(fit: Regression, position: int, sources: tuple[int, ...]) -> str:
    owners = {j: term for term, span in fit.design.coding.positions.items() for j in span}
    # A whole category is named once, unless the dropped column is one of its own.
    names = [
        owners[j].label if j in owners and owners[j] != owners[position] else fit.terms[j]
        for j in sources
        if j in owners
    ]
    if not names:
        return f"is constant, like the {INTERCEPT}" if sources else "is 0 in every row"
    return f"follows from {listing(list(dict.fromkeys(names)))}"


def _left_out(design: Design) -> Iterator[str]:
    sample = design.sample
    found = list(sample.left_out_by()) if sample.exclusions else []
    by_cell = [each for each in found if each.cause in ("gap", "weight")]
    if by_cell:
        rows = np.sort(np.concatenate([each.rows for each in by_cell]))
        reasons = [sample.reason(row) for row in rows[:MOST_NAMED].tolist()]
        yield f"{count(len(rows), 'row')} left out: {listing(reasons, len(rows))}."
        yield from _lost_levels(design, rows)
        if len(rows) > MOST_NAMED or len(by_cell) > 1:
            costs = {
                each.input.columns[0]: int(np.isin(each.rows, rows).sum())
                for each in sample.exclusions
                if each.cause == "gap" and each.input and each.input.columns
            }
            for name in sorted(costs, key=lambda name: -costs[name])[:1]:
                yield f"{name} cost the most rows: it has no value in {costs[name]:,} of them."
    for cause, rows, _ in found:
        if cause == "where":
            yield f"{count(len(rows), 'row')} left out by the condition {sample.options.where}."
    if lagging := [each for each in found if each.cause == "lag"]:
        rows = np.concatenate([each.rows for each in lagging])
        yield (
            f"{count(len(rows), 'row')} left out for want of an earlier value: "
            f"{sample.reason(int(rows.min()))}."
        )


def _lost_levels(design: Design, left_out: Positions) -> Iterator[str]:
    """Gaps are seldom random: they may take a whole kind of case out of the model."""
    for each in design.model.predictors:
        if isinstance(each, Category) and each.reads_labels:
            labels = each.read(design.sample.source)
            lost = np.setdiff1d(labels.codes[left_out], labels.codes[design.positions])
            if names := [quoted(labels.levels[code]) for code in lost[lost >= 0].tolist()]:
                yield f"No row is left to fit for {each.label} {listing(names)}."


def _lone_rows(fit: Analysis) -> Iterator[str]:
    if total := len(fit.lone_rows):
        rows = [fit.design.row_label(row) for row in fit.lone_rows[:MOST_NAMED].tolist()]
        yield (
            f"Leverage is 1 in {listing(rows, total)}. Such a row, like a category's only member, "
            "sets a coefficient alone, and no other row can check it."
        )


def _dominant_row(fit: Analysis) -> Iterator[str]:
    if fit.n >= ROWS_TO_DOMINATE and (fit.cooks_distance > 1).any():
        yield DOMINATES.format(row=fit.design.row_label(int(fit.influential[0])))


def _duplicates(fit: Analysis) -> Iterator[str]:
    # Rows of a few labels and a yes or no are bound to repeat.
    if fit.family.is_least_squares and fit.duplicates:
        yield (
            f"{count(fit.duplicates, 'duplicate row')} kept: the same as an earlier row in every "
            "column of the model."
        )
