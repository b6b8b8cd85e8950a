"""A near answer to a large likelihood, so that one full round is enough to finish it.

A round costs rows × columns². A sample of the rows gives XᵀWX well enough to steer by, and then
each step needs only the slope of the likelihood, which costs rows × columns. Nothing rests on this:
the rounds that follow check the answer, and go on if it falls short.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from xlreg.errors import XlregError
from xlreg.matrix import Floats
from xlreg.stats.separation import Separated

if TYPE_CHECKING:
    from xlreg.stats.likelihood import Likelihood, Outcomes

# A larger sample costs more to fit and saves steps. These are about where the two balance.
LEAST_SAMPLE, ROWS_PER_COLUMN, LONGEST_STRIDE = 10_000, 100, 15
# The sample's own error makes a close fit of it pointless. But this must be below 1, the step that
# a line takes round after round while it is still far from a rare outcome.
ROUGHLY = 0.8
MOST_STEPS = 25
# Entries of X: enough for BLAS to share among its threads, and few enough to stay in the cache from
# the line to the slope.
_BLOCK = 500_000


def near_line(family: Likelihood, x: Floats, outcomes: Outcomes, settled: float) -> Floats | None:
    """None if X is small, or the sample is no guide to the whole."""
    stride = min(len(x) // max(LEAST_SAMPLE, ROWS_PER_COLUMN * x.shape[1]), LONGEST_STRIDE)
    if stride < 3 or not outcomes.intercept:
        return None
    rows = slice(None, None, stride | 1)
    try:
        sample = family.rounds(np.array(x[rows]), outcomes.take(rows), settled=ROUGHLY).solution
    except (Separated, XlregError):
        return None
    if sample.rank < len(sample.coef):
        return None
    # In these coordinates XᵀWX is nearly the identity, so the slope itself is nearly Newton's step.
    root, line = sample.root / (stride | 1) ** 0.5, np.empty(len(x))
    places, slopes = [np.zeros(sample.rank)], []
    for _ in range(MOST_STEPS):
        slopes.append(
            root.T @ _slope(family, x, outcomes, sample.coef[:, 0] + root @ places[-1], line)
        )
        size = float(np.linalg.norm(slopes[-1]))
        if not size <= 2 * np.linalg.norm(slopes[0]):
            return None
        # A step of this length moves a usual row's line by √(columns/rows) of it.
        if 10 * size * (sample.rank / len(x)) ** 0.5 < settled:
            break
        places.append(_extrapolated(np.array(places[-6:]), np.array(slopes[-6:])))
    return line


def _slope(family: Likelihood, x: Floats, outcomes: Outcomes, coef: Floats, line: Floats) -> Floats:
    """Xᵀw(y − mean). It leaves the line in `line`."""
    slope, height = np.zeros(len(coef)), _BLOCK // max(x.shape[1], 1)
    for start in range(0, len(x), height):
        rows = slice(start, start + height)
        block, part = x[rows], outcomes.take(rows)
        line[rows] = block @ coef[1:] + (coef[0] + part.offset)
        misses = (part.y - family.mean(line[rows])) * part.weights
        slope[0] += misses.sum()
        slope[1:] += misses @ block
    return slope


def _extrapolated(places: Floats, slopes: Floats) -> Floats:
    """Anderson's method: step from the blend of the last few places whose slopes cancel best."""
    blend = np.linalg.lstsq(np.diff(slopes, axis=0).T, slopes[-1])[0]
    return np.asarray(places[-1] + slopes[-1] - blend @ np.diff(places + slopes, axis=0))
