"""The answer in three sentences: how well it fits, the typical miss, and what matters most."""

import math

import numpy as np

from xlreg.report.hits import calls
from xlreg.report.units import amount_of
from xlreg.report.wording import count, listing, percent
from xlreg.stats import Analysis, holdout_of

MOST_IMPORTANT = 3
NEARLY_ALL = 0.9995  # a larger R² would be rounded to 100%, so it gets more digits
# A workbook fills these blanks with formulas.
EXPLAINS = "The model explains {share} of the variation in {response}{around}, over {rows}."
AROUND_ZERO = " around 0"
MISSES = "On average it misses {quantity} by {amount}{held_out}."
MISSES_HELD_OUT = ", and on rows held out by {amount}"
RANKS = (
    "Over {rows}, the model gives a yes a higher chance than a no {share} of the time{held_out}."
)
RANKS_HELD_OUT = ", and on rows held out {share}"
CALLS = (
    "Guessing the likelier outcome is right for {right} of the rows, against {same} for always "
    "guessing the commoner one."
)


def headline(fit: Analysis) -> list[str]:
    return [line for line in (_how_well(fit), _typical_miss(fit), _what_matters(fit)) if line]


def _how_well(fit: Analysis) -> str:
    if math.isnan(fit.r2):
        return f"{fit.response.label} is the same in every row."
    if fit.family.gives_chances:
        auc = held_out.auc if (held_out := holdout_of(fit)) else math.nan
        unseen = "" if math.isnan(auc) else RANKS_HELD_OUT.format(share=percent(auc, 3))
        return RANKS.format(rows=count(fit.n, "row"), share=percent(fit.auc, 3), held_out=unseen)
    return EXPLAINS.format(
        share=percent(fit.r2, 3 if fit.r2 < NEARLY_ALL else 6),
        response=fit.response.label,
        around="" if fit.intercept else AROUND_ZERO,
        rows=count(fit.n, "row"),
    )


def _typical_miss(fit: Analysis) -> str:
    if fit.exact:
        return ""
    if fit.family.gives_chances:
        counts = calls(fit) / fit.design.row_weights.sum()
        right, same = percent(counts.trace(), 3), percent(counts.sum(axis=1).max(), 3)
        return CALLS.format(right=right, same=same)
    miss = float(
        np.average(np.abs(fit.actual - fit.in_own_units(fit.line)), weights=fit.design.weights)
    )
    quantity = fit.scale.quantity
    held_out = holdout_of(fit)
    unseen = (
        MISSES_HELD_OUT.format(amount=amount_of(fit.design, quantity, held_out.mae))
        if held_out and held_out.n
        else ""
    )
    amount = amount_of(fit.design, quantity, miss)
    return MISSES.format(quantity=quantity.label, amount=amount, held_out=unseen)


def _what_matters(fit: Analysis) -> str:
    terms = [term for term, loss in fit.importance.items() if loss > 0][:MOST_IMPORTANT]
    return f"{terms[0]} matters most, then {listing(terms[1:])}." if terms[1:] else ""
