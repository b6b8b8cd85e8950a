"""Least squares: in plain doubles where they keep 13 digits, else in extended precision."""

import numpy as np

from xlreg.matrix.exact import Floats
from xlreg.matrix.extended_precision import extended_precision_fit
from xlreg.matrix.operands import finite
from xlreg.matrix.plain_precision import plain_precision_fit
from xlreg.matrix.problem import LowParts, Problem
from xlreg.matrix.solution import Solution

# To broadcast over rows that are short beside its buffer, numpy first copies them there. At the
# usual size it copies rows of hundreds, which is slower. The setting ends with its `errstate`.
BUFFER_SIZE = 128


def least_squares(
    x: Floats,
    y: Floats,
    *,
    intercept: bool,
    weights: Floats | None = None,
    x_low: LowParts = None,
    polish: bool = True,
) -> Solution:
    """Fit each column of y (n×m) on x (n×k, without a column of ones). Neither is changed.

    The numbers must be finite and the weights positive. `x_low()` gives the n×k low-order parts
    that rounding took from powers and products; it is called only if they could matter.
    `polish` spends a further pass, where one is needed, on the last digits of a coefficient that is
    tiny beside its standard error. The fitted line gains nothing by it.
    """
    problem = Problem(x, y, bool(intercept), weights, x_low, polish)
    # The plain fit checks for overflow itself and gives up, so numpy need not warn of it.
    with np.errstate(all="ignore"):
        np.setbufsize(BUFFER_SIZE)
        solution = plain_precision_fit(problem) or extended_precision_fit(problem)
    finite(solution.coef)
    return solution
