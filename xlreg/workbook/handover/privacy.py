"""What keeps the rows of the data from being worked out from a calculator."""

import numpy as np

from xlreg.api import Fit, each_fit
from xlreg.api.results import fit_design
from xlreg.errors import ModelError


def without_lone_rows(fit: Fit) -> Fit:
    """Leaves out each row that has a coefficient to itself, as a level's only row has.

    It could be worked out from the coefficients and their covariance, and it tells nothing about
    other cases.
    """
    if len(fit.lone_rows) == fit.n:
        raise ModelError(
            "The model has a coefficient for every row, so a calculator would give the rows away. "
            "Add rows or remove terms."
        )
    if not len(fit.lone_rows):
        return fit
    others = np.isin(np.arange(fit.n), fit.lone_rows, invert=True)
    return each_fit(fit_design(fit.spec, fit.design.keeping(others)))[fit.which]


def refuse_pairs(fit: Fit) -> None:
    """A robust covariance adds a second sum over a level's rows, and two sums give two rows."""
    for label, codes in () if fit.is_classical else fit.design.cases.codes.items():
        for code in np.flatnonzero(np.bincount(codes) == 2)[:1].tolist():
            raise ModelError(
                f"Only 2 rows have {label} {fit.design.coding.levels[label][code]}, and with "
                "robust or clustered errors they could be worked out from a calculator. Merge "
                "them with other rare levels, as pool(make, 20) does, or leave them out."
            )
