"""Which coefficients have no clustered error, because all their rows lie in one cluster."""

import numpy as np
from numpy.typing import NDArray

from xlreg.matrix import Floats
from xlreg.model.coding import Coding
from xlreg.model.source import Positions


def resting_on_one_cluster(coding: Coding, x: Floats, clusters: Positions) -> NDArray[np.bool_]:
    found, ones = np.zeros(len(coding.labels), bool), int(coding.intercept)
    few_rows = slice(None, None, len(x) // 100 | 1)

    def in_one(rows: NDArray[np.bool_] | np.bool_) -> bool:
        return bool(rows.any() and np.ptp(clusters[rows]) == 0)

    for term, span in coding.positions.items():
        columns = x[:, span.start - ones : span.stop - ones]
        # A few rows are enough to clear an ordinary measurement: it is neither 0 nor 1 in any of
        # them, and they lie in several clusters.
        if not span or ((columns[few_rows] % 1).all() and np.ptp(clusters[few_rows])):
            continue
        found[span] = [in_one(column != 0) for column in columns.T]
        # Every level is measured against the base level, whose rows are 0 in all these columns.
        base_is_in_one = len(term.factors) == 1 and in_one(~columns.any(axis=1))
        if base_is_in_one and np.isin(columns, (0, 1)).all():
            found[span], found[:ones] = True, True
    return found
