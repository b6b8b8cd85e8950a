"""Determinants and solutions of small square systems, with no rounding until the last step.

Every double is a whole number over a power of two, and Bareiss's elimination stays among whole
numbers. On a few rows Python does that sooner than numpy could check a rounded answer.
"""

import math
from fractions import Fraction
from operator import mul

import numpy as np

from xlreg.matrix.exact import Floats

Rows = list[list[int]]

# A determinant is worked exactly if its numbers stay within this many bits and rows.
MAX_BITS, MAX_ROWS = 2500, 100
# A system is solved exactly up to this many steps, which is the inverse of a 6×6 matrix.
MAX_STEPS = 6 * 6 * 12


def rational_determinant(matrix: Floats) -> tuple[Fraction | None, bool]:
    """The determinant, or None if it would take long; and whether it rules out "singular"."""
    if len(matrix) > MAX_ROWS:
        return None, False
    rows, denominator = _whole_numbers(matrix)
    if len(rows) * max(max(map(abs, row)) for row in rows).bit_length() > MAX_BITS:
        return None, False
    determinant = _eliminate(rows)[0]
    return Fraction(determinant, denominator ** len(rows)), _is_clearly_regular(rows, determinant)


def rational_solution(matrix: Floats, right: Floats | None) -> Floats | None:
    """The correctly rounded solution, or without `right` the inverse.

    None if it would take long, or the matrix may be called singular.
    """
    if matrix.size * (len(matrix) + (matrix if right is None else right).shape[1]) > MAX_STEPS:
        return None
    right = np.eye(len(matrix)) if right is None else right
    (rows, denominator), (targets, target_denominator) = map(_whole_numbers, (matrix, right))
    determinant, triangle = _eliminate([a + b for a, b in zip(rows, targets, strict=True)])
    if not _is_clearly_regular(rows, determinant):
        return None
    # By Cramer's rule each unknown times the determinant is whole. They are found last first.
    unknowns: Rows = [[] for _ in targets[0]]
    for solved, (pivot, *row) in enumerate(reversed(triangle)):
        for found, target in zip(unknowns, row[solved:], strict=True):
            found.insert(0, (determinant * target - sum(map(mul, row, found))) // pivot)
    divisor = determinant * target_denominator
    try:
        solution = [[u * denominator / divisor for u in row] for row in zip(*unknowns, strict=True)]
    except OverflowError:
        return np.full(right.shape, np.inf)
    return np.asarray(np.add(solution, 0.0))  # adding 0 turns −0 into 0


def _whole_numbers(matrix: Floats) -> tuple[Rows, int]:
    """Numerators, and their common denominator."""
    ratios = [list(map(float.as_integer_ratio, row)) for row in matrix.tolist()]
    common = max([below for row in ratios for _, below in row])
    return [[above * (common // below) for above, below in row] for row in ratios], common


def _eliminate(rows: Rows) -> tuple[int, Rows]:
    """The determinant of the first columns, and each pivot row from its pivot onwards."""
    rest, triangle, sign, divisor = rows.copy(), [], 1, 1
    while rest:
        place = 0
        while not rest[place][0]:
            place += 1
            if place == len(rest):
                return 0, []
        triangle.append(rest.pop(place))
        pivot, *top = triangle[-1]
        rest = [
            [(pivot * u - lead * v) // divisor for u, v in zip(row, top, strict=True)]
            for lead, *row in rest
        ]
        sign, divisor = sign * (-1) ** place, pivot
    return sign * divisor, triangle


def _is_clearly_regular(rows: Rows, determinant: int) -> bool:
    """Whether no column is within 1e-12 of following from the others.

    With columns of length 1, the smallest singular value is at least 0.6 times the determinant.
    """
    squares = [sum(map(mul, column, column)) for column in zip(*rows, strict=True)]
    return (determinant * 10**12) ** 2 > math.prod(squares)
