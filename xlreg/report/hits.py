"""Hits and misses: what follows from calling a row yes if its chance reaches a cut-off."""

from typing import NamedTuple

import numpy as np

from xlreg.errors import ModelError
from xlreg.matrix import Floats
from xlreg.report.equation import outcome_text
from xlreg.report.sections import Column, Grid, Kind, Remarks, Section
from xlreg.stats import Regression, ratio

Cells = tuple[tuple[int, int], ...]  # in the table, whose rows are WAS and whose columns CALLED


class Share(NamedTuple):
    name: str
    label: str
    part: Cells
    rest: Cells  # with the part, the whole
    remark: str


TITLE, CUT_OFF = "Hits and misses", 0.5
BAD_CUT_OFF = "The cut-off is a chance: type one from 0% to 100%."
WAS, CALLED = ("Was yes", "Was no"), ("Called yes", "Called no")
_HIT, _MISS, _ALARM, _ALL_CLEAR = (0, 0), (0, 1), (1, 0), (1, 1)
SHARES = (
    Share(
        "accuracy",
        "Called rightly",
        (_HIT, _ALL_CLEAR),
        (_MISS, _ALARM),
        "Of all rows: the accuracy.",
    ),
    Share("sensitivity", "Yeses caught", (_HIT,), (_MISS,), "Of the yeses: the sensitivity."),
    Share(
        "false_alarms", "False alarms", (_ALARM,), (_ALL_CLEAR,), "Of the noes: 1 − specificity."
    ),
    Share(
        "precision", "Right when it says yes", (_HIT,), (_ALARM,), "Of those calls: the precision."
    ),
)


def how_called(fit: Regression) -> str:
    return (
        f"Call a row yes if its chance {outcome_text(fit)} is at least the cut-off. A lower "
        "cut-off catches more of the yeses, and raises more false alarms."
        + ("" if fit.design.weights is None else " Each row counts by its weight.")
    )


def calls(fit: Regression, cut_off: float = CUT_OFF) -> Floats:
    if not fit.family.gives_chances:
        raise ModelError('Hits and misses are for a yes or no. Fit one with family="logistic".')
    if not 0 <= cut_off <= 1:
        raise ModelError(BAD_CUT_OFF)
    # A fitted value is y less its residual, which can round a chance of 0 to just below.
    is_called = fit.fitted.clip(0, 1) >= cut_off
    was = np.array([fit.y, 1 - fit.y]) * fit.design.row_weights
    return np.asarray(was @ np.column_stack([is_called, ~is_called]))


def hits_and_misses(fit: Regression, cut_off: float = CUT_OFF) -> list[Section]:
    counts = calls(fit, cut_off)

    def share(each: Share) -> float:
        part, rest = (sum(float(counts[at]) for at in cells) for cells in (each.part, each.rest))
        return ratio(part, part + rest)

    kind: Kind = "number" if (counts.round(6) % 1).any() else "count"
    columns = [Column("was", "text", ""), *(Column(c, kind, c) for c in (*CALLED, "All"))]
    rows = [(was, *row, sum(row)) for was, row in zip(WAS, counts.tolist(), strict=True)]
    measures = [
        Column("measure", "text", "Measure"),
        Column("share", "percent", "Share"),
        Column("remark", "text", ""),
    ]
    shares = [(each.label, share(each), each.remark) for each in SHARES]
    return [
        Grid(f"On the rows fitted, at a cut-off of {100 * cut_off:g}%", columns, rows, "hits"),
        Grid("As shares", measures, shares, "shares"),
        Remarks("Notes", [how_called(fit)], "notes"),
    ]
