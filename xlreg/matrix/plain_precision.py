"""Least squares for well-conditioned data, in two passes over the rows and without copying them.

The first pass forms the Gram matrix of the columns, shifted to near their middles, and Cholesky's
method solves it. The second finds the residuals and corrects the coefficients by them. Correlated
columns cost one pass more, which repeats Cholesky's method on their orthogonalized form. A column
that seems to follow from others is fitted like a response, so that its own residuals can confirm
it. Wherever 13 digits are in doubt the fit gives up and returns None.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlreg.matrix.cholesky import amplification, inverse_factor, sweep
from xlreg.matrix.exact import Flags, Floats, Pair, exact_sum
from xlreg.matrix.problem import COLUMN_ROUNDING, SAFE_SQUARE, Problem
from xlreg.matrix.scaled import Scaled
from xlreg.matrix.shifted import Shifted, ShiftedMap
from xlreg.matrix.solution import Solution, ingredients

# The greatest `amplification` at which one Cholesky factorization keeps 13 digits, and two.
ONCE_IS_ENOUGH, TWICE_IS_ENOUGH = 25, 50_000


class Factors(NamedTuple):
    """The shifted columns, factorized."""

    kept: Flags
    root: Floats
    targets: NDArray[np.intp]  # the columns to be fitted: the dropped ones, then the responses
    effects: Floats  # of each target
    sizes: Floats  # the columns' lengths
    raw_sizes: Floats  # their lengths before the shift, to within a small factor


def plain_precision_fit(problem: Problem) -> Solution | None:
    if problem.n <= problem.p:
        return None
    data = Shifted(problem)
    factors = _factorize(data)
    return None if factors is None else _fit_targets(data, factors)


def _factorize(data: Shifted) -> Factors | None:
    problem, p = data.problem, data.problem.p
    gram = data.gram()
    sizes = np.sqrt(gram.diagonal())
    raw_sizes = np.hypot(sizes, data.shift * sizes[0])
    if not _is_in_range(data, sizes, raw_sizes):
        return None
    kept, root = _cholesky_root(gram[:p, :p])
    amplified = amplification(root, sizes[:p])
    may_be_rounding = np.count_nonzero(_size(root, raw_sizes[:p]) > 1e13)  # all that a column adds
    if (
        amplified > TWICE_IS_ENOUGH
        or may_be_rounding
        or _needs_low_parts(problem, sizes, raw_sizes)
    ):
        return None
    targets = np.array([*(~kept).nonzero()[0], *range(p, problem.width)])
    effects = root.T @ gram[:p].take(targets, 1)
    if amplified > ONCE_IS_ENOUGH:
        rank = root.shape[1]
        basis = np.eye(problem.width)[:, [*kept.nonzero()[0], *targets]]
        basis[:p, :rank] = root
        gram = data.gram_of(basis)
        repair = _cholesky_root(gram[:rank, :rank])[1]
        root, effects = root @ repair, repair.T @ gram[:rank, rank:]
    return Factors(kept, root, targets, effects, sizes, raw_sizes)


def _fit_targets(data: Shifted, factors: Factors) -> Solution | None:
    """Fit each target on the kept columns before it."""
    problem, p = data.problem, data.problem.p
    kept, root, targets, effects, sizes, raw_sizes = factors
    suspects, responses = slice(p - root.shape[1]), slice(p - root.shape[1], None)
    earlier = kept.nonzero()[0][:, None] < targets
    combinations, correction = np.zeros((2, problem.width, len(targets)))
    combinations[:p] = -(root @ (effects * earlier))
    combinations[targets, np.arange(len(targets))] = 1.0
    terms, raw_terms = _size(combinations, sizes)[responses], _size(combinations, raw_sizes)
    if suspects.stop and (data.rough_lengths(combinations) > 1e-12 * raw_terms)[suspects].any():
        return None

    residuals, moments, squares = data.remainders(combinations)
    missed = root.T @ moments * earlier
    correction[:p] = -(root @ missed)
    squares = np.maximum(squares - np.vecdot(missed.T, missed.T), 0)
    left = np.sqrt(squares)
    # Give up on a nearly exact fit: a residual is the difference of large terms, and has few digits
    # if it is small beside them. More rows allow a smaller one, as errors average out of the sum of
    # squares, but only up to a point, since each residual is reported too.
    least = np.maximum(
        terms * (0.01 / min(problem.n - p, 900) ** 0.5), 1e-13 * raw_terms[responses]
    )
    if np.count_nonzero(left[responses] <= least):
        return None
    if suspects.stop and not _are_rounding(
        problem, targets[suspects], left[suspects], raw_terms[suspects]
    ):
        return None

    shifted = Pair(*exact_sum(combinations, correction))
    solved = data.unshifted(shifted)
    coef, line = solved.at((slice(p), responses)).scaled(-1), -shifted.high[:p, responses]
    raw_root, effects = root.copy(), (effects + missed)[:, responses]
    if problem.intercept:
        raw_root[0] -= data.shift[:p] @ root
        effects[0] += data.shift[p:] * sizes[0]
        line[0] += data.shift[p:]
    # An effect's error has two sources: rounding in the residuals, and in their products with x.
    growth = _size(root, sizes[:p]).max(initial=1.0)
    noise = 1e-16 * np.hypot(terms, left[responses] * (growth * max(data.height / 1000, 1)))
    if problem.polish and _needs_refining(problem, noise, raw_root, coef.high):
        coef = _refined(problem, data.unshifted(Pair(root)), coef)
    return Solution(
        kept=kept,
        determined_by=ingredients(solved.high[:p, suspects], kept, raw_root, raw_sizes[:p]),
        coef=coef.high + 0.0,  # adding 0 turns −0 into 0
        residuals=residuals,
        sse=squares[responses],
        exact=np.zeros(len(terms), dtype=bool),
        root=raw_root,
        effects=effects,
        _times_coef=ShiftedMap(problem.intercept, data.shift[data.in_x], line),
        _times_root=ShiftedMap(problem.intercept, data.shift[data.in_x], root),
    )


def _size(combinations: Floats, sizes: Floats) -> Floats:
    """The root of the sum of the squared lengths of each combination's terms."""
    terms = combinations.T * sizes
    return np.asarray(np.sqrt(np.vecdot(terms, terms)))


def _is_in_range(data: Shifted, sizes: Floats, raw_sizes: Floats) -> bool:
    """Whether no square is near overflow, and each that is about 0 belongs to a constant column."""
    problem, least = data.problem, SAFE_SQUARE**0.5
    if not sum(raw_sizes.tolist()) < 1 / least or (problem.intercept and sizes[0] < least):
        return False
    tiny = [j for j, size in enumerate(sizes.tolist()) if size < least]
    return all((problem.column(j) == data.shift[j]).all() for j in tiny)


def _cholesky_root(gram: Floats) -> tuple[Flags, Floats]:
    """Which columns stand clear of the earlier ones, and the inverse of their Cholesky factor."""
    root = inverse_factor(gram)  # quicker than a sweep, but it cannot pass a column over
    if root is not None and (kept := root.diagonal() ** 2 * gram.diagonal() < 1e6).all():
        return kept, root
    swept = sweep(gram, len(gram))
    return swept.pivots, swept.root()


def _needs_low_parts(problem: Problem, sizes: Floats, raw_sizes: Floats) -> bool:
    """Whether a power or a product was rounded, and has a mean far greater than its spread.

    Subtracting that mean would leave the rounding large beside what remains.
    """
    if problem.x_low is None:
        return False
    columns = (raw_sizes > 4 * sizes)[problem.intercept : problem.p]
    return bool(columns.any() and problem.low is not None and problem.low[:, columns].any())


def _are_rounding(problem: Problem, columns: NDArray[np.intp], left: Floats, terms: Floats) -> bool:
    """Whether what is left of these columns is surely no more than rounding."""
    if (left > COLUMN_ROUNDING * terms).any():
        return False
    # Large whole numbers can differ by less than this pass can see, and yet not by rounding.
    total_weight = problem.n if problem.weights is None else problem.weights.sum()
    large = columns[terms > 1e6 * total_weight**0.5]
    return not (len(large) and problem.whole[large].any())


def _needs_refining(problem: Problem, noise: Floats, root: Floats, coef: Floats) -> bool:
    """Whether this much noise in the effects could cost a small coefficient its digits.

    The limit is looser on a large problem, where the noise mostly averages out over the rows and a
    further pass would take long.
    """
    bound = np.sqrt(np.vecdot(root, root))[:, None] * noise
    return bool(np.count_nonzero(bound > (5e-14 if problem.is_small else 3e-10) * np.abs(coef)))


def _refined(problem: Problem, root: Pair, coef: Pair) -> Pair:
    data = Scaled(problem)
    x_scale, y_scale = data.scale[: problem.p, None], data.scale[problem.p :]
    root = root.scaled(1 / x_scale / data.weight_scale)
    better = data.refine(root, coef.scaled(y_scale / x_scale), np.zeros_like(y_scale))[0]
    return better.scaled(x_scale / y_scale)
