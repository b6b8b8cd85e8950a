"""What a least-squares fit gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from xlreg.matrix.exact import Flags, Floats
from xlreg.matrix.problem import COLUMN_ROUNDING, LowParts, lengths

RowMap = Callable[[Floats, LowParts], Floats]


@dataclass(frozen=True, eq=False)
class Solution:
    """p coefficients, the intercept first, for each of m responses."""

    kept: Flags  # (p,) False for a column that earlier kept columns determine
    determined_by: dict[int, tuple[int, ...]]  # each such column, and the columns it is made of
    coef: Floats  # (p, m), 0 where dropped
    residuals: Floats  # (n, m), unweighted
    sse: Floats  # (m,) weighted
    exact: Flags  # (m,) the residuals were only the inputs' rounding, and have been set to 0
    root: Floats  # (p, rank), upper triangular: (XᵀWX)⁻¹ = root rootᵀ
    effects: Floats  # (rank, m): coef = root effects
    _times_coef: RowMap = field(repr=False)
    _times_root: RowMap = field(repr=False)

    @property
    def rank(self) -> int:
        return int(self.root.shape[1])

    @cached_property
    def unit_stderr(self) -> Floats:
        """The standard errors that a residual standard deviation of 1 would give."""
        return lengths(self.root.T)

    def predict(self, x: Floats, x_low: LowParts = None) -> Floats:
        """[1 x] coef, accurate even where its terms cancel."""
        return self._times_coef(x, x_low)

    def orthonormal(self, x: Floats, x_low: LowParts = None) -> Floats:
        """[1 x] root, likewise. For the fitted rows, times √weights, this is the Q of X = QR."""
        return self._times_root(x, x_low)


def ingredients(
    relations: Floats, kept: Flags, root: Floats, sizes: Floats
) -> dict[int, tuple[int, ...]]:
    """For each dropped column, the kept ones that it is made of.

    `relations` has a column for each dropped one: the combination of columns that comes to nothing.
    """
    found = {}
    for place, j in enumerate((~kept).nonzero()[0].tolist()):
        relation, earlier = relations[:, place], np.flatnonzero(kept[:j])
        # Leaving a column out of a fit lengthens the residual by |coefficient| / unit_stderr.
        loss = np.abs(relation[earlier]) / lengths(root[earlier, : len(earlier)].T)
        terms = np.abs(relation * sizes)
        rounding = COLUMN_ROUNDING * lengths(terms[:, None])[0]
        # Either of two nearly equal columns can be left out at no loss, so a column also counts if
        # its term is large.
        needed = (loss > rounding) | (terms[earlier] > 0.01 * terms[j])
        found[j] = tuple(earlier[needed].tolist())
    return found
