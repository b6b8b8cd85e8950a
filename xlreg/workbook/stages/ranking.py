"""The rows in the order of their chances, cut at even steps: the ROC curve, and its area."""

from typing import NamedTuple

import numpy as np

from xlreg.report.charts import MAX_QUANTILES
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import NOWHERE
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref

TIE = "1E+9"  # lines that agree when rounded to one part in this many count as equal


class Ranking(NamedTuple):
    """A row for each cut-off, the first above every row. They add up the rows that reach it."""

    key: Ref  # for each row of the data
    cuts: Ref
    yes: Ref
    no: Ref
    auc: Ref

    @property
    def caveat(self) -> str:
        """The area is exact only where every row has a cut-off of its own."""
        cuts = self.cuts.rows - 1
        text = f"The area comes from {cuts} cut-offs, so it is good to about three decimals."
        return text * (cuts < self.key.rows)


def write_ranking(page: Page, model: Solved) -> Ranking | None:
    if model.likelihood is None or not model.fit.family.gives_chances:
        return None
    rows, y = model.inputs.rows, model.likelihood.outcomes.y
    return rank_rows(page, model.at.table, rows.used, rows.weights.column, model.likelihood.line, y)


def rank_rows(page: Page, rows: SheetTable, used: Ref, weights: Ref, line: Ref, y: Ref) -> Ranking:
    """The columns are as tall as `rows`, and `weights` holds 0 wherever `used` does."""
    rounded = f"IF({used}=1,INT({line}*{TIE}+0.5)/{TIE},-{NOWHERE})"
    key = rows.formula("Ranked by", rounded, "ranking_key")
    count = min(rows.rows, MAX_QUANTILES)
    page.heading("The cut-offs")
    table = page.table(count + 1)
    number = table.values("Cut-off", np.arange(count + 1), style=theme.LABEL)
    # LARGE reads the whole column, so it stands on a fixed number of rows, never on every row.
    rank = f"INT((@{number}*SUM({used})+{count - 1})/{count})"
    cuts = table.formula("Log odds", f"IF(@{number}=0,{NOWHERE},LARGE({key},{rank}))")
    yes, no = (
        table.cells(label, [reaching(weights, key, cuts[k, 0], each) for k in range(table.rows)])
        for label, each in (("Yes", y), ("No", f"(1-{y})"))
    )
    # Each no counts the yeses above it, and half of those between the same two cut-offs.
    pairs = f"SUMPRODUCT({no[1:, :]}-{no[:-1, :]},{yes[1:, :]}+{yes[:-1, :]})/2"
    page.gap()
    auc = page.fact("Area under the curve", f"{pairs}/{yes[-1, 0]}/{no[-1, 0]}", "roc_area")
    return Ranking(key, cuts, yes, no, auc)


def reaching(weights: Ref, key: object, cut: object, values: object) -> str:
    """The weighted sum of the values, over the rows whose key is at least the cut-off."""
    return f"SUMPRODUCT({weights},({key}>={cut})*{values})"
