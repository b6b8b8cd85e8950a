"""A matrix's columns made nearly orthonormal, after which ordinary arithmetic loses nothing."""

from typing import NamedTuple

import numpy as np

from xlreg.matrix.cholesky import inverse_factor
from xlreg.matrix.exact import (
    Floats,
    are_moderate,
    first_slice,
    panel_product,
    panels_of,
    reciprocal_power_of_two,
)
from xlreg.matrix.operands import finite
from xlreg.matrix.problem import bands, lengths

# Up to about this condition number, one Cholesky factor, cut to a single slice, leaves the columns
# within a tenth or so of orthonormal.
MAX_CONDITION = 4e6


class Orthogonalized(NamedTuple):
    triangle: Floats
    columns: Floats  # matrix × triangle, right to the last digit and nearly orthonormal

    @np.errstate(all="ignore")
    def left_inverse(self) -> Floats:
        gram = self.columns.T @ self.columns
        return finite(np.linalg.solve(gram, self.triangle.T).T @ self.columns.T)


@np.errstate(all="ignore")  # an overflow fails the check
def orthogonalized(matrix: Floats, row_scale: Floats | float = 1.0) -> Orthogonalized | None:
    """Of matrix × row_scale. None if the columns are too nearly dependent for a single step.

    The work is done in place, because fresh memory takes as long to get as to compute in.
    """
    columns = matrix * row_scale
    scale = reciprocal_power_of_two(lengths(columns))
    if not are_moderate(scale):
        return None
    columns *= scale
    triangle = inverse_factor(columns.T @ columns)
    if triangle is None or not len(scale) ** 0.5 * np.linalg.norm(triangle) <= MAX_CONDITION:
        return None
    # Any triangle near this one will do, and with a single slice the product takes two steps.
    first_slice(triangle, left=False, out=triangle)
    panels = panels_of(triangle)
    for rows in bands(*columns.shape):
        band = columns[rows]
        parts = np.empty((2, *band.shape))
        np.subtract(band, first_slice(band, left=True, out=parts[0]), out=parts[1])
        products = panel_product(np.reshape(parts, (-1, len(scale))), triangle, panels)
        np.add(products[: len(band)], products[len(band) :], out=band)
    triangle *= scale[:, None]
    return Orthogonalized(triangle, columns)
