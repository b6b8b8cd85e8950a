"""The typical case, from which the sentences and a calculator start; and the middle row."""

import math

import numpy as np

from xlreg.matrix import Floats
from xlreg.model import CalendarPart, Category, Input, Variable, Year
from xlreg.stats.evidence import FEW_ROWS
from xlreg.stats.regression import Regression, once_per_fit

LEAST_GROUP = 4 * FEW_ROWS


def middle_row(fit: Regression) -> int:
    """The place in the table of the median fitted value, whose case is sure to have occurred."""
    return int(fit.design.positions[np.argpartition(fit.fitted, fit.n // 2)[fit.n // 2]])


@once_per_fit
def typical_case(fit: Regression) -> dict[Input | Category, float]:
    """The number of the commonest level of each category in turn, and the middle of each number.

    Each is taken among the rows that have the levels so far, or the mix might never occur. A year
    or a month is that of the middle date, which the case holds too.
    """
    design, cases, rows = fit.design, fit.design.cases, np.arange(fit.n)
    if len(fit.lone_rows) < fit.n:  # a calculator must bear no trace of them
        rows = np.delete(rows, fit.lone_rows)
    # For a chance or a count, a row's weight is how many cases it stands for.
    counts = np.ones(fit.n) if fit.family.is_least_squares else design.row_weights
    case: dict[Input | Category, float] = {}
    for each in sorted(design.model.predictors, key=lambda each: not each.reads_labels):
        own = cases.codes[each.label] if isinstance(each, Category) else cases.numbers[each.key]
        if isinstance(each, CalendarPart | Year):
            dates = design.sample.source.numbers[each.columns[0]].values[design.positions[rows]]
            (date,) = _quantiles(dates, counts[rows], 0.5)
            case[Variable(each.columns[0])] = date
            case[each] = own[rows[dates == date][0]].item()
        elif isinstance(each, Category):
            case[each] = int(np.bincount(own[rows], counts[rows]).argmax())
            alike = rows[own[rows] == case[each]]
            rows = alike if each.reads_labels and counts[alike].sum() >= LEAST_GROUP else rows
        else:
            case.setdefault(each, middle_value(cases.numbers[each.key][rows], counts[rows]))
    return case


def middle_value(values: Floats, counts: Floats | None = None) -> float:
    """The median. Unless many cases share it, it is rounded, so that it gives no row away."""
    counts = np.ones(len(values)) if counts is None else counts
    low, middle, high = _quantiles(values, counts, 0.25, 0.5, 0.75)
    if counts[values == middle].sum() >= FEW_ROWS or low == high:
        return middle
    rounded = round(middle, 1 - math.floor(math.log10(high - low)))
    return rounded if low <= rounded <= high else middle


def _quantiles(values: Floats, counts: Floats, *shares: float) -> list[float]:
    """Each is a value that some row has."""
    weights = counts if np.ptp(counts) else None  # which spares a sort
    return list(map(float, np.quantile(values, shares, method="inverted_cdf", weights=weights)))
