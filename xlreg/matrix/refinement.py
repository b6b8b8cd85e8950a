"""Square systems by numpy's inverse, corrected until every entry has all its digits.

The residuals come from error-free products, so each correction gains as many digits as the inverse
has. One is usually enough. A column with an entry far smaller than the rest gets more.
"""

from typing import NamedTuple

import numpy as np

from xlreg.matrix.exact import (
    Flags,
    Floats,
    Pair,
    Sliced,
    are_moderate,
    product_error,
    reciprocal_power_of_two,
)
from xlreg.matrix.problem import bands, lengths

ROUNDING = 2.0**-53
# The greatest relative error in the inverse that is accepted. It stands for a condition number of
# 1e12, which is over a hundred times short of any that the least-squares solver calls singular.
MAX_INVERSE_ERROR = 1e-4
# The slices in the residuals' products, for each correction after the first.
LATER_DEPTHS = (2, 3, 3, 3, 3, 3, 3)
# An entry this small beside the terms that cancel to leave it is a 0 blurred by 32-digit rounding.
BLURRED_ZERO = 1e-30


class Inverted(NamedTuple):
    """A square matrix, and its inverse as numpy finds it."""

    matrix: Floats
    inverse: Floats
    longest_row: float
    spread: Floats  # how much each unknown magnifies a residual
    error: float  # the share of a residual that a correction leaves

    def doubtful(self, x: Floats, depth: int, residuals: Floats | None = None) -> Flags:
        """The entries that may be wrong in the last digit, after a correction by `residuals`.

        Without them: those that no number of corrections at this depth could vouch for.
        """
        noise = product_error(len(x), depth) * self.longest_row * lengths(x)
        if residuals is not None:
            noise += self.error * lengths(residuals)
        return ~(np.outer(self.spread, noise / (2 * ROUNDING)) <= np.abs(x))


@np.errstate(all="ignore")  # an overflow fails the checks
def refined_solution(matrix: Floats, right: Floats | None) -> Floats | None:
    """The solution, or without `right` the inverse.

    None if the matrix may be called singular, or an entry does not settle.
    """
    row_scale = reciprocal_power_of_two(lengths(matrix.T))[:, None]
    scaled = matrix * row_scale
    column_scale = reciprocal_power_of_two(lengths(scaled))
    if not are_moderate(row_scale, column_scale):
        return None
    if right is not None and not are_moderate(reciprocal_power_of_two(lengths(right))):
        return None
    scaled *= column_scale
    system = _inverted(scaled)
    if system is None:
        return None
    if right is None:
        # An inverse is corrected where it lies, since fresh memory is slow to get.
        targets, x, units = np.eye(len(matrix), dtype=bool), system.inverse, row_scale.T
    else:
        targets = right * row_scale
        x, units = system.inverse @ targets, np.ones(1)
    again = _correct_once(system, targets, x)
    if again.any():
        settled = _settled(system, targets[:, again] * 1.0, Pair(x[:, again]))
        if settled is None:
            return None
        x[:, again] = settled
    x *= units
    x *= column_scale[:, None]
    x += 0.0  # turns −0 into 0
    return x


def _inverted(matrix: Floats) -> Inverted | None:
    try:
        inverse = np.asarray(np.linalg.inv(matrix), dtype=np.float64)
    except np.linalg.LinAlgError:
        return None
    rows, spread = lengths(matrix.T), lengths(inverse.T)
    # The condition number foretells the error unless the entries grew during elimination. That is
    # rare, and shows in the residual of a right-hand side with no pattern.
    foretold = ROUNDING * np.linalg.norm(rows) * np.linalg.norm(spread)
    trial = patternless(len(matrix))
    error = float(foretold + np.linalg.norm(matrix @ (inverse @ trial) - trial))
    if not error <= MAX_INVERSE_ERROR:
        return None
    return Inverted(matrix, inverse, rows.max(), spread, error)


def _correct_once(system: Inverted, right: Floats | Flags, solution: Floats) -> Flags:
    """Corrects the solution in place, and says which of its columns need more."""
    left, again = Sliced(Pair(system.matrix), 1, left=True), []
    for band in bands(*right.T.shape):
        x = solution[:, band]
        exact, rest = left.terms(Sliced(Pair(x), 1, left=False))
        residuals = np.subtract(right[:, band], exact, out=exact)
        residuals -= rest
        x += system.inverse @ residuals
        again.append(system.doubtful(x, 1, residuals).any(axis=0))
    return np.concatenate(again)


def _settled(system: Inverted, right: Floats, x: Pair) -> Floats | None:
    """Correct in 32 digits, setting each column aside once none of its entries is in doubt."""
    matrix, inverse = system.matrix, system.inverse
    solution, unsettled = np.empty_like(right), np.arange(right.shape[1])
    for depth in LATER_DEPTHS:
        residuals, sliced = np.empty_like(right), Sliced(x, depth, left=False)
        for rows in bands(*matrix.shape):
            high, low = Sliced(Pair(matrix[rows]), depth, left=True).times(sliced).parts()
            residuals[rows] = (right[rows] - high) - low
        correction = inverse @ residuals
        x += Pair(correction)
        size, doubtful = np.abs(x.high), system.doubtful(x.high, depth, residuals)
        if doubtful.any():
            is_zero = doubtful & (size <= BLURRED_ZERO * (abs(inverse) @ (abs(matrix) @ size)))
            x.high[is_zero] = 0.0
            doubtful &= ~is_zero
            # An entry that corrections no longer move is not on its way to 0. If it is also too
            # small for the deepest product to vouch for, more rounds would be wasted.
            holds_still = doubtful & (np.abs(correction) < 1e-6 * size)
            if (holds_still & system.doubtful(x.high, LATER_DEPTHS[-1])).any():
                return None
        solution[:, unsettled] = x.high
        again = doubtful.any(axis=0)
        if not again.any():
            return solution
        unsettled, right, x = unsettled[again], right[:, again], x.at(np.s_[:, again])
    return None


def patternless(n: int) -> Floats:
    """A column that no matrix's columns are likely to fit, and that is the same on every run."""
    return np.sin(np.arange(1.0, n + 1) ** 2)[:, None]
