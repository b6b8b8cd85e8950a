"""Which rows share a cluster, and sums over each.

To find a cluster's rows takes a search of all the rows, which is slow if there are many clusters.
So while the labels stand as they were written, the rows are visited in an order that was worked out
then, in which each cluster is one run. Only after an edit of the labels are they searched.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.xlsx import Ref


class Grouping(NamedTuple):
    position: Ref
    is_as_written: Ref
    order: Ref  # of the rows, cluster by cluster, as written
    starts: Ref  # 1 where a cluster starts in that order
    ends: Ref
    firsts: Ref  # after an edit: the position of the first row with the same label

    def write_sums(self, table: SheetTable, block: Ref, labels: list[str]) -> Ref:
        """Columns in which each cluster's sum stands in one row, and all other rows hold 0."""
        running = [self._write_running(table, block[:, k], text) for k, text in enumerate(labels)]
        sums = table.ahead(len(labels))
        for k, label in enumerate(labels):
            searched = f"SUMIF({self.firsts},@{self.position},{block[:, k]})"
            after_edit = f"IF(@{self.firsts}=@{self.position},{searched},0)"
            formula = f"IF({self.is_as_written}=1,@{self.ends}*@{running[k]},{after_edit})"
            table.formula(f"{label}, by cluster", formula)
        return sums

    def _write_running(self, table: SheetTable, column: Ref, label: str) -> Ref:
        cells, values = table.reserve(f"{label}, running"), table.page.document.values
        formula = f"INDEX({column},@{self.order},1)+IF(@{self.starts}=1,0,@{cells.shifted(-1)})"
        # The book calculates whole columns, so not one that reads itself.
        ordered = values(column)[values(self.order)[:, 0].astype(int) - 1, 0]
        runs = np.split(ordered, np.flatnonzero(values(self.starts))[1:])
        return table.put(cells, formula, result=np.concatenate([*map(np.cumsum, runs)]))


@dataclass(frozen=True)
class Clusters:
    grouping: Grouping
    count: Ref  # of those with a row that is used


def write_clusters(page: Page, table: SheetTable, cells: Ref, used: Ref, position: Ref) -> Clusters:
    text, style = f"LEFT(LOWER(TRIM(@{cells})),250)", theme.PLAIN
    for wildcard, stand_in in zip("~*?", "≈×¿", strict=True):  # MATCH would take them for patterns
        text = f'SUBSTITUTE({text},"{wildcard}","{stand_in}")'
    keys = table.formula("Cluster", f'"in "&IFERROR({text},"")', "row_cluster", theme.TEXT)
    written = page.document.values(keys)[:, 0]
    then = table.values("As written", written, style=theme.TEXT)
    same = f"1*(SUM(1*({keys}<>{then}))=0)"
    is_as_written = page.fact("Clusters as written?", same, "clusters_as_written", style)

    codes = np.unique(written, return_inverse=True)[1]
    order = np.argsort(codes, kind="stable")
    starts = 1.0 * (np.diff(codes[order], prepend=-1) > 0)
    first = f"IF({is_as_written}=1,0,MATCH(@{keys},{keys},0))"
    grouping = Grouping(
        position,
        is_as_written,
        table.values("Rows by cluster", order + 1, style=style),
        table.values("Starts one?", starts, style=style),
        table.values("Ends one?", np.roll(starts, -1), style=style),
        table.formula("First row of its cluster", first, "cluster_first", style),
    )
    counted = f"SUM(SIGN({grouping.write_sums(table, used, ['Used'])}))"
    return Clusters(grouping, page.fact("Clusters", counted, "clusters_used", theme.COUNT))
