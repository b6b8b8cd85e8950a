"""A fitted model as constants on a sheet, and cases worked out from them."""

import math
from typing import NamedTuple

import numpy as np

from xlreg.api import Fit
from xlreg.matrix import Floats
from xlreg.model import INTERCEPT, Indicator
from xlreg.stats import usual_weight
from xlreg.stats.evidence import FEW_ROWS, RULE_TOLERANCE, groups, usual_estimates
from xlreg.workbook.cases.doubts import MOST_NAMED, Judged, Placed, Rules, write_doubts
from xlreg.workbook.cases.lookups import Headers, Lookups, write_lookups
from xlreg.workbook.cases.reading import Form, write_reading
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import row_sums
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.design import CaseCells
from xlreg.workbook.stages.levels import write_levels
from xlreg.workbook.stages.ranges import Ranges
from xlreg.workbook.stages.sources import DataColumn
from xlreg.xlsx import Ref


class Determined(NamedTuple):
    """A row for each column of X that the others determine."""

    names: Ref
    spans: Ref
    rules: Ref  # X times one of these is 0 for a case that follows the rule


class Frozen(NamedTuple):
    lookups: Lookups
    coefficients: Ref
    root: Ref  # turns a row of X into one of Z, whose squared length is the case's leverage
    spread: Ref | None  # of robust errors: Z times this has the line's variance for that length
    variance: Ref
    multiplier: Ref
    dropped: Determined | None
    usual_estimates: Ref | None


class CaseEstimates(NamedTuple):
    ranges: Ranges
    judged: Judged

    def formula(self, key: str) -> str:
        """For a column with a cell for each case."""
        return or_blank(when(f"{self.judged.defined}=1", self.ranges.formula(key)))


def write_frozen(page: Page, fit: Fit, sources: dict[str, DataColumn]) -> Frozen:
    labels = [label[:120] for label in fit.design.coding.column_labels]
    page.heading("The fit")
    variance = page.fact("Variance of the errors", repr(fit.variance), "error_variance")
    multiplier = page.fact("Multiplier for the ranges", repr(fit.t_multiplier), "t_multiplier")
    page.gap()
    table, z = page.table(labels, "Column of X"), [f"Z{k}" for k in range(1, fit.rank + 1)]
    coefficients = table.values("Coefficient", fit.x_coef, "x_coefficients")
    root, spread = table.values(z, fit.x_root, "to_Z", theme.PLAIN), None
    if not fit.is_classical:
        # A triangular root is as good as any other, and half of it is zeros.
        triangle = _rounded(np.linalg.qr(fit.spread.T).R.T, 11)
        spread = page.table(z, "Robust errors").values(z, triangle, "robust_spread", theme.PLAIN)
    dropped = _write_dropped(page, fit, labels) if fit.determined_by else None
    levels = {label: write_levels(page, sources[label], 1) for label in fit.design.coding.levels}
    lookups = write_lookups(page, fit, sources, levels, Headers(), z)
    _fill_lookups(page, lookups)
    ends = _write_usual_estimates(page, *usual) if (usual := usual_estimates(fit)) else None
    return Frozen(lookups, coefficients, root, spread, variance, multiplier, dropped, ends)


def _write_usual_estimates(page: Page, low: float, high: float) -> Ref:
    """Widened to round numbers, by at most a hundredth of their span: each is some row's y."""
    step = 10.0 ** (math.floor(math.log10(high - low or 1)) - 2)
    ends = [step * math.floor(low / step), step * math.ceil(high / step)]
    return page.table(["Lowest", "Highest"]).values("Usual estimate", ends, style=theme.PLAIN)


def _write_dropped(page: Page, fit: Fit, labels: list[str]) -> Determined:
    page.heading("Columns that the others determine")
    places, table = list(fit.relations), page.table(len(fit.relations))
    seen = fit.design.x[:, [place - fit.intercept for place in places]]
    rules = np.eye(len(labels))[places] - np.array(list(fit.relations.values()))
    spans = np.ptp(seen, axis=0) + RULE_TOLERANCE * np.abs(seen).max(axis=0)
    return Determined(
        table.values("Column", [fit.terms[place][:120] for place in places], style=theme.LABEL),
        table.values("Span", spans),
        table.values(labels, rules, style=theme.PLAIN),
    )


def _fill_lookups(page: Page, lookups: Lookups) -> None:
    def fill(cells: Ref, values: object) -> None:
        page.sheet.values(cells.top, cells.left, values, theme.PLAIN)

    fit = lookups.fit
    for spans in lookups.spans:
        seen = [fit.design.cases.numbers[each.key] for each in spans.inputs]
        fill(spans.lowest, [values.min() for values in seen])
        fill(spans.highest, [values.max() for values in seen])
    found = groups(fit)
    for label, levels in lookups.levels.items():
        fill(levels.counts, found[label].sizes)
    parts = (found[label] for label in lookups.groups.rows_of)
    sizes, centres, reach = map(np.concatenate, zip(*parts, strict=True))
    # The centre of a few rows would say too much about them, and their number is warning enough.
    is_shown = sizes >= FEW_ROWS
    centres = _rounded(centres * is_shown[:, None], 7)
    fill(lookups.groups.sizes, sizes)
    fill(lookups.groups.reach, reach * is_shown)
    fill(lookups.groups.centre_squares, np.vecdot(centres, centres))
    fill(lookups.groups.pulls, centres)


def _rounded(matrix: Floats, digits: int) -> Floats:
    """To so many digits of the largest entry. Digits that change nothing would fill the file."""
    return np.round(matrix, digits - math.ceil(math.log10(np.abs(matrix).max() or 1)))


def write_estimates(
    table: SheetTable, model: Frozen, form: Form, most_named: int = MOST_NAMED
) -> CaseEstimates:
    """`table` has a row for each of the form's cases."""
    fit, reading = model.lookups.fit, write_reading(table, model.lookups, form)
    cases, cells = reading.cases, _write_x(table, fit, reading.cases)
    x = f"IFERROR({cells},0)"  # one error would spread through MMULT to every case

    z = f"MMULT({x},{model.root})"
    height = f"MMULT({x},{model.coefficients})"
    if offset := fit.design.model.offset:
        height += f"+IF({cases.ready}=1,{offset.formula(_spelled(cases))},0)"
    line = table.formula("The line", height, "case_line")
    leverage = table.formula("Leverage", row_sums(f"{z}^2", model.root), "case_leverage")
    spread = f"{model.variance}*{leverage}"
    if model.spread:
        spread = row_sums(f"MMULT({z},{model.spread})^2", model.spread)
    variance = table.formula("The line's variance", spread, "case_variance")
    rules = None
    if dropped := model.dropped:
        gaps = f"MMULT({x},TRANSPOSE({dropped.rules}))"
        sizes = f"MMULT(ABS({x}),TRANSPOSE(ABS({dropped.rules})))"
        rules = Rules(dropped.names, gaps, sizes, f"TRANSPOSE({dropped.spans})")
    placed = Placed(cells, line, z, leverage, rules, fit.n, int(fit.exact), model.usual_estimates)
    weights = reading.weights or repr(usual_weight(fit))
    scatter = f"{model.variance}/{weights}" if fit.family.case_variance(fit) else 0
    return CaseEstimates(
        Ranges(fit.scale, line, variance, scatter, model.multiplier),
        write_doubts(table, model.lookups, reading, placed, most_named),
    )


def _write_x(table: SheetTable, fit: Fit, cases: CaseCells) -> Ref:
    def has_level(level: Indicator) -> str:
        return f"({cases.level_numbers[level.column]}={level.code + 1})"

    coding, numbers = fit.design.coding, _spelled(cases)
    x = table.page.name("case_X", table.ahead(len(coding.labels)))
    if coding.intercept:
        table.formula(INTERCEPT, cases.ready, style=theme.PLAIN)
    for feature in coding.features:
        formula = f"IF({cases.ready}=1,{feature.formula(numbers, has_level)},0)"
        table.formula(feature.label, formula, style=theme.PLAIN)
    return x


def _spelled(cases: CaseCells) -> dict[str, str]:
    return {key: str(cells) for key, cells in cases.numbers.items()}
