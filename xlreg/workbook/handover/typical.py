"""The typical case, from which a calculator starts. It sums up many rows, and is none of them."""

import math
from collections.abc import Sequence

import numpy as np

from xlreg.api import Fit
from xlreg.matrix import Floats
from xlreg.model import Category, Filled
from xlreg.stats.evidence import FEW_ROWS
from xlreg.workbook.stages.sources import DataColumn

LEAST_GROUP = 4 * FEW_ROWS


def typical_case(fit: Fit, sources: Sequence[DataColumn]) -> dict[str, object]:
    """The commonest label of each category in turn, and the middle value of each number.

    Each is taken among the rows that have the labels so far, or the mix might never occur.
    """
    design, case = fit.design, {}
    rows, by_header = design.positions, {source.header: source for source in sources}
    for each in design.model.predictors:
        if isinstance(each, Category) and each.reads_labels:
            labels, source = each.read(design.sample.source), by_header[each.column]
            code = np.bincount(labels.codes[rows]).argmax()
            alike = rows[labels.codes[rows] == code]
            is_typed = source.present[alike[0]]
            case[each.column] = source.cells[alike[0]] if is_typed else labels.levels[code]
            rows = alike if len(alike) >= LEAST_GROUP else rows
    fills = {each.name: each.value for each in design.model.predictors if isinstance(each, Filled)}
    for header, source in by_header.items():
        if header not in case:
            case[header] = _middle(np.nan_to_num(source.cells[rows], nan=fills.get(header, 0)))
    return case


def _middle(values: Floats) -> float:
    """The median, rounded unless many rows share it."""
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="lower").tolist()
    if np.count_nonzero(values == middle) >= FEW_ROWS or low == high:
        return float(middle)
    return float(round(middle, 1 - math.floor(math.log10(high - low))))
