"""Reasons to doubt a prediction: the data holds nothing, or too little, that is like the case."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from xlreg.matrix import Floats
from xlreg.matrix.problem import blocks
from xlreg.model import Category, NewRows, OfColumn, Year, as_typed
from xlreg.stats.diagnostics import Analysis
from xlreg.stats.regression import once_per_fit

NO_RANGES = "the fit is exact, so it cannot tell how far off a new case may be"
NOT_A_CHANCE = 'a chance lies between 0 and 1, which family="logistic" would keep to'
# A workbook fills these blanks with formulas.
OUTSIDE = "{name} = {value} is outside the data ({span})"
BREAKS_RULE = "no row has this combination, and the effect of {term} on it is unknown"
THIN = "only {count} {rows_have} {group}"
UNLIKE = "no row{among} is like this combination"
PAST_RESPONSE = "the estimate is {side} every {quantity} in the data"
RULE_TOLERANCE = 1e-6  # of a dropped column's size; a case that strays further breaks its rule
FEW_ROWS = 5
ROWS_TO_JUDGE = 30  # in a smaller table every level is rare and every case unusual
# A case is unlike a group if it is this much further out than any of its rows (in squares), and
# further than most rows are from their own group.
BEYOND, MOST_ROWS = 1.5, 0.95
ROUNDING = 1e-9  # a squared distance below this share of the largest centre's may be only rounding
ROOM_FOR_ROUNDING = 1e-12  # of y's size: an exact fit must not pass its own highest row
Doubts = Iterator[tuple[int, str]]


class Groups(NamedTuple):
    """Where each level's rows lie in the fit's basis, in which a squared length is a leverage."""

    sizes: np.ndarray
    centres: Floats
    reach: Floats  # the greatest squared distance from the centre that is still usual


def doubts(fit: Analysis, new: NewRows, line: Floats) -> Doubts:
    """Each with its case's place among the new rows, at which the fit has the height `line`."""
    outside = list(_outside(fit, new))
    yield from outside
    if fit.exact:
        yield from ((case, NO_RANGES) for case in range(len(new.rows)))
    if fit.is_straight_line_for_chances:
        yield from _where((line < 0) | (line > 1), NOT_A_CHANCE)
    is_judged = fit.n >= ROWS_TO_JUDGE and not fit.design.sample.timeline
    if is_judged or fit.determined_by:
        basis = fit.estimates.basis_at(new)
        unknown = list(_broken_patterns(fit, new, basis))
        yield from unknown
        if is_judged:
            yield from _thin(fit, new, basis, {case for case, _ in outside + unknown})
    if ends := usual_estimates(fit):
        estimates = np.array(fit.in_own_units(line))
        estimates[[case for case, _ in outside]] = np.nan  # the cause has been named already
        for side, flags in (("below", estimates < ends[0]), ("above", estimates > ends[1])):
            text = PAST_RESPONSE.format(side=side, quantity=fit.scale.quantity.label)
            yield from _where(flags, text)


@once_per_fit
def usual_estimates(fit: Analysis) -> tuple[float, float] | None:
    """The lowest and the highest y, with room for rounding.

    None for a series, which may well reach new heights, and for chances, which have their bounds.
    """
    if fit.design.sample.timeline or fit.family.gives_chances or fit.is_straight_line_for_chances:
        return None
    low, high = float(fit.actual.min()), float(fit.actual.max())
    room = ROOM_FOR_ROUNDING * (abs(low) + abs(high))
    return low - room, high + room


@once_per_fit
def groups(fit: Analysis) -> dict[str, Groups]:
    """By each category's label. Without any, all the rows are one group, labelled ""."""
    basis, found = fit.solution.orthonormal(fit.design.x, fit.design.x_low), {}
    for label, codes in (fit.design.cases.codes or {"": np.zeros(fit.n, int)}).items():
        count = len(fit.design.coding.levels.get(label, [""]))
        sizes = np.bincount(codes, minlength=count)
        centres = np.array([np.bincount(codes, column, count) for column in basis.T]).T
        centres = centres.reshape(count, fit.rank) / np.maximum(sizes, 1)[:, None]
        distances, furthest = _distances(basis, centres, codes), np.zeros(count)
        np.maximum.at(furthest, codes, distances)
        usual = np.quantile(distances, MOST_ROWS) + ROUNDING * np.vecdot(centres, centres).max()
        found[label] = Groups(sizes, centres, np.maximum(BEYOND * furthest, usual))
    return found


def _distances(basis: Floats, centres: Floats, codes: np.ndarray) -> Floats:
    apart = (basis[rows] - centres[codes[rows]] for rows in blocks(*basis.shape))
    return np.concatenate([[], *(np.vecdot(block, block) for block in apart)])


def _where(flags: np.ndarray, text: str) -> Doubts:
    return ((case, text) for case in np.flatnonzero(flags).tolist())


def _outside(fit: Analysis, new: NewRows) -> Doubts:
    timeline = fit.design.sample.timeline
    for each in fit.design.model.predictors:
        if isinstance(each, Category) or not isinstance(each, OfColumn):
            continue
        if (
            timeline and timeline.column and timeline.name == each.name
        ):  # a forecast is always later than the data
            continue
        seen, values = fit.design.cases.numbers[each.key], new.cases.numbers[each.key]
        column = fit.design.sample.source.numbers[each.name]
        shown = "{:g}".format if isinstance(each, Year) else partial(as_typed, column)
        span = f"{shown(seen.min())} to {shown(seen.max())}"
        name = each.label if isinstance(each, Year) else each.name
        for case in np.flatnonzero((values < seen.min()) | (values > seen.max())).tolist():
            yield case, OUTSIDE.format(name=name, value=shown(values[case]), span=span)


def _broken_patterns(fit: Analysis, new: NewRows, basis: Floats) -> Doubts:
    """The cases that do not follow the rule by which the kept columns determine a dropped one."""
    for position in fit.determined_by:
        seen, actual = (x[:, position - fit.intercept] for x in (fit.design.x, new.x))
        size = np.ptp(seen) + RULE_TOLERANCE * (np.abs(seen).max() + np.abs(actual))
        yield from _where(
            np.abs(actual - basis @ fit.estimates.dropped[position]) > RULE_TOLERANCE * size,
            BREAKS_RULE.format(term=fit.terms[position]),
        )


def _thin(fit: Analysis, new: NewRows, basis: Floats, already_doubted: set[int]) -> Doubts:
    for label, (sizes, centres, reach) in groups(fit).items():
        codes = new.cases.codes.get(label, np.zeros(len(basis), int))
        levels = fit.design.coding.levels.get(label, ())
        for case in np.flatnonzero(sizes[codes] < FEW_ROWS).tolist():
            size = sizes[codes[case]]
            already_doubted.add(case)
            have, group = "row has" if size == 1 else "rows have", f"{label} {levels[codes[case]]}"
            yield case, THIN.format(count=size, rows_have=have, group=group)
        for case in np.flatnonzero(_distances(basis, centres, codes) > reach[codes]).tolist():
            if case not in already_doubted:
                already_doubted.add(case)
                among = f" with {label} {levels[codes[case]]}" if label else ""
                yield case, UNLIKE.format(among=among)
