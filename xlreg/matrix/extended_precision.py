"""Least squares for any data, however ill-conditioned, and the test for dependent columns.

A triangular basis T, held in twice a double's precision, is improved until the columns of
Z = [1 x y] T are nearly orthogonal. Z comes from error-free products, so it is right to the last
digit however much cancels, and the Cholesky factor of its Gram matrix then loses nothing. Each
round gains about six digits of conditioning. On a tall matrix the first rounds use a sample of the
rows, so that one round over all of them is usually enough.

T has ones on its diagonal, so column j of Z is what remains of column j after a fit on the earlier
ones. If that is no more than the rounding of the numbers that went into it, the column is dropped,
or, for a response, the fit is exact.
"""

from typing import NamedTuple

import numpy as np

from xlreg.errors import MatrixError
from xlreg.matrix.cholesky import GRAM_NOISE, amplification, sweep
from xlreg.matrix.exact import Flags, Floats, Pair, depth_for, matrix_product
from xlreg.matrix.problem import COLUMN_ROUNDING, RESPONSE_ROUNDING, Problem, lengths, middle
from xlreg.matrix.scaled import ExactMap, Scaled
from xlreg.matrix.solution import Solution, ingredients

# A remainder this small beside its terms counts as nothing, even among whole numbers.
RESOLUTION = 1e-22
# The most that the last round may magnify the rounding of its Gram matrix.
MAX_AMPLIFICATION = 16


class Progress(NamedTuple):
    basis: Pair
    remainders: Floats  # the lengths of the columns of Z
    vanished: Flags  # dropped columns and exact responses
    depth: int  # what products with this basis need
    is_final: bool


def extended_precision_fit(problem: Problem) -> Solution:
    data = Scaled(problem)
    state = Progress(
        Pair(np.eye(problem.width)), data.sizes, np.zeros(problem.width, bool), 1, False
    )
    sample_step = problem.n // max(12 * problem.p, 1000) | 1
    if sample_step > 1:
        state = _converge(data, state, sample_step)
    state = _converge(data, state, 1)
    if not state.is_final:
        raise MatrixError("The columns are too nearly dependent to tell apart. Use fewer of them.")
    return _solution(data, state)


def _converge(data: Scaled, state: Progress, step: int) -> Progress:
    for _ in range(20 + data.problem.p):
        state = _improve(data, state, step)
        if state.is_final:
            break
    return state


def _improve(data: Scaled, state: Progress, step: int) -> Progress:
    p = data.problem.p
    gram = data.gram(state.basis, state.depth, step)

    def negligible(steps: Floats, square: float) -> bool:
        combination = state.basis.high[:, : len(steps)] @ steps[:, None]
        return bool(square**0.5 <= _rounding(data, combination, np.sqrt([square]))[0])

    swept = sweep(gram, p, negligible)
    basis = matrix_product(state.basis, Pair(swept.steps))
    cancelled = swept.cancelled(gram)
    remainders = np.sqrt(
        swept.squares + GRAM_NOISE * cancelled * (swept.squares < 1e-9 * cancelled)
    )
    rounding = np.concatenate(
        [
            _rounding(data, basis.high[:, :p], remainders[:p]),
            _response_rounding(data, basis.high[:, p:], remainders[p:]),
        ]
    )
    vanished = remainders <= rounding
    vanished[:p] &= ~swept.pivots

    # A remainder that is kept needs 15 digits. One that has vanished needs only 3, to show that it
    # is below the rounding, so it counts as 1e12 times that when the depth is chosen.
    wanted = np.where(vanished, 1e12 * rounding, remainders)
    growth = lengths(basis.high) / np.where(wanted > 0, wanted, np.inf)
    depth = depth_for(growth.max())

    # A combination that uses a column which has now been dropped is reset, and found afresh.
    uses_dropped = np.triu(basis.high, 1)[:p][vanished[:p]].any(axis=0)
    if uses_dropped.any():
        basis = basis.scaled(np.where(uses_dropped, 0.0, 1.0)) + Pair(np.diag(uses_dropped * 1.0))

    resolved = np.concatenate(
        [swept.pivots, cancelled[p:] <= MAX_AMPLIFICATION * swept.squares[p:]]
    )
    is_final = bool(
        (resolved | vanished).all()
        and not uses_dropped.any()
        and depth <= state.depth
        and amplification(swept.root(), np.sqrt(gram.diagonal()[:p])) <= MAX_AMPLIFICATION
    )
    return Progress(basis, remainders, vanished, depth, is_final)


def _rounding(
    data: Scaled, combinations: Floats, remainders: Floats, relative: float = COLUMN_ROUNDING
) -> Floats:
    """How long a remainder the rounding of the inputs could leave in these combinations."""
    terms = combinations * data.sizes[:, None]
    size = np.linalg.norm(terms, axis=0)
    if (remainders > relative * size).all():  # no need to look for whole numbers
        return np.asarray(relative * size)
    rounded = np.linalg.norm(terms[~data.problem.whole], axis=0)
    return np.asarray(np.maximum(relative * rounded, RESOLUTION * size))


def _response_rounding(data: Scaled, combinations: Floats, remainders: Floats) -> Floats:
    rounding = _rounding(data, combinations, remainders, RESPONSE_ROUNDING)
    if data.problem.low is None:
        return rounding
    # Powers of one number share its rounding, which cancels as they do. Counting each on its own
    # would pass off a true residual as rounding.
    floor = RESOLUTION * lengths(combinations)
    most: Floats = np.maximum(1e-12 * data.sizes[data.problem.p :], floor)
    return np.asarray(np.minimum(rounding, most))


def _solution(data: Scaled, state: Progress) -> Solution:
    problem, p = data.problem, data.problem.p
    x_scale, y_scale = data.scale[:p], data.scale[p:]
    kept, exact = ~state.vanished[:p], state.vanished[p:]
    chosen = np.flatnonzero(kept)
    root = matrix_product(
        state.basis.at(np.s_[:p, chosen]), Pair(np.diag(1 / state.remainders[chosen]))
    )
    # y is centred first, or rounding in the effect of a large mean would swamp the other effects.
    centre = middle(problem.y) * y_scale * problem.intercept
    coef, residuals, effects = data.refine(root, state.basis.at(np.s_[:p, p:]).scaled(-1), centre)
    if problem.intercept:
        effects[0] += centre * state.remainders[0] / x_scale[0]
    residuals[:, exact] = 0.0
    relations = state.basis.high[:p, :p][:, ~kept]
    return Solution(
        kept=kept,
        determined_by=ingredients(relations, kept, root.high, data.sizes[:p]),
        coef=coef.high * x_scale[:, None] / y_scale + 0.0,  # adding 0 turns −0 into 0
        residuals=residuals / y_scale,
        sse=np.where(exact, 0.0, state.remainders[p:] / y_scale / data.weight_scale) ** 2,
        exact=exact,
        root=root.high * x_scale[:, None] * data.weight_scale,
        effects=effects / y_scale / data.weight_scale,
        _times_coef=ExactMap(problem.intercept, x_scale, coef, 1 / y_scale, state.depth),
        _times_root=ExactMap(problem.intercept, x_scale, root, data.weight_scale, state.depth),
    )
