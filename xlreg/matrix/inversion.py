"""Solving, inverting and determinants.

A matrix that is clearly regular takes a short route: exact fractions if it is small, and otherwise
numpy's answer with a correction. Any other takes the long route, by the least-squares solver.
Only that calls a matrix singular, by the same test as drops a column from a fit.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from xlreg.errors import MatrixError, SingularError
from xlreg.matrix.exact import Floats, reciprocal_power_of_two
from xlreg.matrix.operands import as_array, as_matrix, as_square, columns, finite, shape, too_large
from xlreg.matrix.orthogonal import Orthogonalized, orthogonalized
from xlreg.matrix.problem import lengths
from xlreg.matrix.rational import rational_determinant, rational_solution
from xlreg.matrix.refinement import patternless, refined_solution
from xlreg.matrix.solution import Solution
from xlreg.matrix.solver import least_squares

# The solver's work grows with the square of the number of responses, so it gets them in batches.
_BATCH = 256


def solve(a: ArrayLike, b: ArrayLike) -> Floats:
    """The x for which a x = b, or that comes nearest if `a` is tall. It is flat if b is."""
    matrix, right = as_matrix(a), as_array(b)
    if len(matrix) != len(right):
        raise MatrixError(
            f"A {shape(matrix)} matrix cannot be solved for a {shape(right)} right-hand side: "
            "they need the same number of rows."
        )
    if len(matrix) < matrix.shape[1]:
        raise SingularError(
            f"The {shape(matrix)} matrix has fewer rows than columns, so the system is singular "
            "and has no single answer. Add equations, or use the pseudo-inverse."
        )
    sides = columns(right)
    solution = _short_solve(matrix, sides) if len(matrix) == matrix.shape[1] else None
    solution = _long_solve(matrix, sides) if solution is None else solution
    return solution[:, 0] if right.ndim == 1 else solution


def inverse(a: ArrayLike) -> Floats:
    matrix = as_square(a, "an inverse")
    inverted = _short_solve(matrix)
    return _long_solve(matrix, np.eye(len(matrix))) if inverted is None else inverted


def pinv(a: ArrayLike) -> Floats:
    """The Moore-Penrose pseudo-inverse, which every matrix has."""
    matrix = as_matrix(a)
    if len(matrix) < matrix.shape[1]:
        return pinv(matrix.T).T
    if (inverted := _short_inverse(matrix)) is not None:
        return inverted
    solution = _fit(matrix)[0]
    if not solution.determined_by:
        return _long_inverse(matrix, solution)
    if solution.rank == 0:
        return np.zeros(matrix.T.shape)
    # The longest columns are the ones to keep, so that the others are small multiples of them.
    order = np.argsort(-lengths(matrix), kind="stable")
    by_length = least_squares(matrix[:, order], patternless(len(matrix)), intercept=False)
    kept = order[by_length.kept] if by_length.determined_by else np.flatnonzero(solution.kept)
    dropped = np.setdiff1d(order, kept)
    # matrix = kept columns × parts, so its pseudo-inverse is the product of theirs, reversed.
    parts = np.eye(matrix.shape[1])[kept]
    parts[:, dropped] = _long_solve(matrix[:, kept], matrix[:, dropped])
    return pinv(parts) @ pinv(matrix[:, kept])


def cond(a: ArrayLike) -> float:
    """The largest singular value over the smallest: infinity for a singular matrix."""
    matrix = as_matrix(a)
    if len(matrix) < matrix.shape[1]:
        matrix = matrix.T
    # An SVD finds only the largest singular value accurately, so the smallest comes by inverting.
    inverted = _short_inverse(matrix)
    if inverted is None:
        solution = _fit(matrix)[0]
        if solution.determined_by:
            return math.inf
        inverted = _long_inverse(matrix, solution)
    return float(np.linalg.norm(matrix, 2)) * float(np.linalg.norm(inverted, 2))


def det(a: ArrayLike) -> float:
    """The determinant: 0 for a singular matrix, and a whole number for a matrix of them."""
    matrix = as_square(a, "a determinant")
    value, is_regular = rational_determinant(matrix)
    if value is None or not is_regular:
        rounded = _rounded_determinant(matrix)  # 0 if the matrix counts as singular
        value = rounded if value is None or rounded == 0 else value
    try:
        result = float(value)
    except OverflowError:
        raise too_large() from None
    is_whole = all((part == np.rint(part)).all() for part in (matrix[0], matrix))  # a glance first
    return float(round(result)) if is_whole else result


def _short_solve(square: Floats, right: Floats | None = None) -> Floats | None:
    """Without `right`, the inverse."""
    for route in (rational_solution, refined_solution):
        if (solution := route(square, right)) is not None:
            return finite(solution)
    return None


def _long_solve(matrix: Floats, right: Floats) -> Floats:
    answers, size = [], max(_BATCH, matrix.shape[1])
    for start in range(0, right.shape[1], size):
        solution = _fit(matrix, right[:, start : start + size])[0]
        if solution.determined_by:
            raise SingularError(f"The {shape(matrix)} matrix is singular: {_why(solution)}.")
        answers.append(solution.coef)
    return np.hstack(answers)


def _short_inverse(matrix: Floats) -> Floats | None:
    """The pseudo-inverse of a square or tall matrix, if its columns are clearly independent."""
    if len(matrix) == matrix.shape[1]:
        return _short_solve(matrix)
    factors = orthogonalized(matrix)
    return None if factors is None else factors.left_inverse()


def _long_inverse(matrix: Floats, solution: Solution) -> Floats:
    """The same, given a fit that kept every column."""
    if len(matrix) == matrix.shape[1]:
        return _long_solve(matrix, np.eye(len(matrix)))
    return Orthogonalized(solution.root, solution.orthonormal(matrix)).left_inverse()


def _rounded_determinant(matrix: Floats) -> Fraction:
    """As a fraction, because the factors may be out of a double's range though it is not."""
    row_scale = reciprocal_power_of_two(lengths(matrix.T))[:, None]
    factors = orthogonalized(matrix, row_scale)
    if factors is None:
        solution, row_scale = _fit(matrix)
        if solution.determined_by:
            return Fraction(0)
        factors = Orthogonalized(solution.root, solution.orthonormal(matrix * row_scale))
    divisors = [*factors.triangle.diagonal().tolist(), *row_scale[:, 0].tolist()]
    above, below = zip(*map(float.as_integer_ratio, divisors), strict=True)
    return Fraction(np.linalg.det(factors.columns)) * Fraction(math.prod(below), math.prod(above))


def _fit(matrix: Floats, right: Floats | None = None) -> tuple[Solution, Floats]:
    """A fit of `right` on the matrix, and the factors that the rows were multiplied by first."""

    def fit(row_scale: Floats) -> tuple[Solution, Floats]:
        y = patternless(len(matrix)) if right is None else right * row_scale
        return least_squares(matrix * row_scale, y, intercept=False), row_scale

    plain = fit(np.ones((len(matrix), 1)))
    if not plain[0].determined_by or len(matrix) != matrix.shape[1]:
        return plain
    # The solver ignores the columns' units. In a square system the rows' must not matter either.
    balanced = fit(_balance(matrix))
    return balanced if balanced[0].rank > plain[0].rank else plain


def _balance(matrix: Floats) -> Floats:
    """Row factors that give about the least condition number (Bauer's scaling, by power steps)."""
    scale = reciprocal_power_of_two(np.abs(matrix).max(axis=1, keepdims=True))
    try:
        inverted = np.abs(np.linalg.inv(matrix * scale))
    except np.linalg.LinAlgError:
        return scale
    sizes = np.ones_like(scale)
    with np.errstate(all="ignore"):
        for _ in range(8):
            sizes = np.abs(matrix * scale) @ (inverted @ sizes)
            sizes /= sizes.max()
        better = scale * reciprocal_power_of_two(sizes)
        return better if np.isfinite(matrix * better).all() else scale


def _why(solution: Solution) -> str:
    column, sources = next(iter(solution.determined_by.items()))
    if not sources:
        return f"column {column + 1} is all zeros"
    if len(sources) > 6:
        return f"column {column + 1} follows from the columns before it"
    *others, last = (str(source + 1) for source in sources)
    named = f"columns {', '.join(others)} and {last}" if others else f"column {last}"
    return f"column {column + 1} follows from {named}"
