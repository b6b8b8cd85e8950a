"""Gram-Schmidt worked on the Gram matrix: a Cholesky factorization that can pass columns over."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlreg.matrix.exact import Flags, Floats

# A bound on the relative error of a computed Gram matrix.
GRAM_NOISE = 1e-14


class Sweep(NamedTuple):
    """Each column with its part along the earlier pivots taken out."""

    steps: Floats  # unit upper triangular: column j is the combination that leaves the remainder
    squares: Floats  # each remainder's squared length
    pivots: Flags  # which of the first p columns were taken out of the later ones

    def root(self) -> Floats:
        """The combinations of the first p columns that are orthonormal."""
        chosen = self.pivots.nonzero()[0]
        root: Floats = self.steps[: len(self.pivots), chosen] / np.sqrt(self.squares[chosen])
        return root

    def cancelled(self, gram: Floats) -> Floats:
        """The squared size of the terms that cancel to leave each remainder."""
        return gram.diagonal() @ self.steps**2


def sweep(gram: Floats, p: int, negligible: Callable[[Floats, float], bool] | None = None) -> Sweep:
    """Take the first p columns in order, but none whose remainder is noise or `negligible`."""
    diagonal = gram.diagonal()
    factor, root = np.zeros((p, len(gram))), np.zeros((p, p))
    steps, squares, pivots = np.eye(len(gram)), diagonal.copy(), np.zeros(p, dtype=bool)
    for j in range(p):
        above = factor[:j, j]
        steps[:j, j] = -(root[:j, :j] @ above)
        step = steps[: j + 1, j]
        row = gram[j, j:] - above @ factor[:j, j:]
        squares[j] = row[0]
        is_clear = row[0] > 100 * GRAM_NOISE * (step**2 @ diagonal[: j + 1])
        if is_clear and not (negligible and negligible(step, row[0])):
            pivots[j] = True
            factor[j, j:] = row / row[0] ** 0.5
            root[: j + 1, j] = step / row[0] ** 0.5
    steps[:p, p:] = -(root @ factor[:, p:])
    squares[p:] -= (factor[:, p:] ** 2).sum(axis=0)
    return Sweep(steps, np.maximum(squares, 0), pivots)


def inverse_factor(gram: Floats) -> Floats | None:
    """The inverse of the upper Cholesky factor, by LAPACK, or None if there is no such factor."""
    try:
        factor = np.asarray(np.linalg.cholesky(gram).T, dtype=np.float64)
        _invert_triangle(factor)
    except np.linalg.LinAlgError:
        return None
    return factor


def _invert_triangle(upper: Floats) -> None:
    """In place. By halves, because numpy inverts a triangle as slowly as a full matrix."""
    if len(upper) <= 48:
        upper[...] = np.linalg.inv(upper)
        return
    half = len(upper) // 2
    first, corner, last = upper[:half, :half], upper[:half, half:], upper[half:, half:]
    _invert_triangle(first)
    _invert_triangle(last)
    np.matmul(-(first @ corner), last, out=corner)


def amplification(root: Floats, sizes: Floats) -> float:
    """How much the variances, diag(root rootᵀ), magnify an error in the Gram matrix.

    It is about twice the greatest variance inflation factor. `sizes` are the columns' lengths.
    """
    unit = root * sizes[:, None]
    inverse = unit @ unit.T
    variances = np.maximum(inverse.diagonal(), 1.0)
    return float((np.vecdot(inverse, inverse) / variances).max(initial=1.0))
