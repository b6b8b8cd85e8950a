"""X and y as formulas. A row that is left out becomes a row of zeros, which adds nothing.

X has every column of the model, dropped or not, since an edit can change which are dropped.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlreg.api import Fit
from xlreg.model import (
    INTERCEPT,
    Coding,
    Earlier,
    Expression,
    Feature,
    Indicator,
    Input,
    undifferenced,
)
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import first_place, index
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import Captions, SheetTable
from xlreg.workbook.stages.inputs import Inputs
from xlreg.xlsx import Ref


@dataclass(frozen=True)
class CaseCells:
    """Rows to be coded like X: the data's own, or new ones.

    Numbers go by an input's key, which for a plain column is its header, and levels by label.
    """

    ready: Ref  # 1 for a row that has every input
    numbers: Mapping[str, Ref]
    level_numbers: Mapping[str, Ref]

    def row(self, place: int) -> "CaseCells":
        numbers, levels = (
            {key: cells[place, 0] for key, cells in columns.items()}
            for columns in (self.numbers, self.level_numbers)
        )
        return CaseCells(self.ready[place, 0], numbers, levels)


class Columns(NamedTuple):
    """The columns of X, and how a row of inputs is coded into them."""

    inputs: Inputs
    coding: Coding
    labels: Captions
    names: Ref  # the same, as a column of cells
    ones: Ref  # a column
    number: Ref  # a row: 1, 2, 3, ...
    bases: Mapping[str, Ref]  # by header, the number of the level that is now the base

    @property
    def identity(self) -> str:
        return f"(TRANSPOSE({self.number})={self.number})"

    @property
    def z_labels(self) -> list[str]:
        return [f"Z{number}" for number in range(1, self.number.columns + 1)]

    def diagonal(self, matrix: object) -> str:
        """As a column."""
        return f"MMULT({matrix}*{self.identity},{self.ones})"

    def sandwich_diagonal(self, bread: object, filling: object) -> str:
        """The diagonal of bread·filling·breadᵀ as a column, without the matrix itself."""
        return f"MMULT(MMULT({bread},{filling})*{bread},{self.ones})"

    def is_read(self, feature: Feature) -> str:
        """0 while a column that the feature needs is empty."""
        headers, flags = list(self.inputs.data.columns), self.inputs.rows.columns.is_read
        read = (str(flags[headers.index(name), 0]) for name in feature.columns if name in headers)
        return "*".join(read) or "1"

    def formula(self, feature: Feature, cases: CaseCells, contrasts: Sequence[str] = ()) -> str:
        """`contrasts` are the categories that this feature compares with their base."""

        def has_level(level: Indicator) -> str:
            number = level_number(self.inputs, level.column, level.level)
            test = f"({cases.level_numbers[level.column]}={number})"
            # A level that has taken over as the base needs no column of its own.
            is_not_base = f"*({self.bases[level.column]}<>{number})"
            return test + is_not_base * (level.column in contrasts)

        def number(each: Input) -> str:
            cells = cases.numbers[each.key]
            # A lag without a value is text, which must become an error before it meets MMULT.
            return f"(1*{cells})" if isinstance(each, Earlier) else str(cells)

        numbers = {each.key: number(each) for each in feature.inputs}
        # An empty column gives zeros by itself, but its logarithm, say, would not.
        ready = cases.ready if feature.is_as_typed else f"{cases.ready}*{self.is_read(feature)}"
        return f"IF({ready}=1,{feature.formula(numbers, has_level)},0)"

    def value(self, expression: Expression, cases: CaseCells) -> str:
        """Of a response or an offset. It is 0 in a row that is not ready."""
        return self.formula(Feature((expression,)), cases)

    def carried(self, fit: Fit, cases: CaseCells) -> str:
        """What earlier periods add to the line to undo a diff(): empty, or a plus and a formula."""
        carried = undifferenced(fit.response)[1]
        return f"+{self.value(carried, cases)}" if carried else ""

    def write_x(
        self, table: SheetTable, cases: CaseCells, name: str, zeros: Collection[Feature] = ()
    ) -> Ref:
        x = table.page.name(name, table.ahead(len(self.labels)))
        if self.coding.intercept:
            table.formula(INTERCEPT, cases.ready, style=theme.PLAIN)
        for feature, contrasts in contrasts_of(self.coding).items():
            formula = "0" if feature in zeros else self.formula(feature, cases, contrasts)
            self.write_column(table, feature, formula)
        return x

    def write_column(self, table: SheetTable, feature: Feature, formula: str) -> None:
        header = self.inputs.data.label(feature.label)
        table.formula(header, formula, style=theme.PLAIN if feature.is_as_typed else theme.NUMBER)


class Matrices(NamedTuple):
    columns: Columns
    x: Ref
    y: Ref  # a column for each response
    offset: Ref | None = None


def level_number(inputs: Inputs, column: str, level: str) -> int:
    return inputs.plan.by_header[column].levels.index(level) + 1


def contrasts_of(coding: Coding) -> dict[Feature, list[str]]:
    """For each feature, the categories whose base level its term leaves out."""
    contrasts: dict[Feature, list[str]] = {}
    for term in coding.terms:
        levels = [p for feature in term.features for p in feature.parts if isinstance(p, Indicator)]
        without_base = {p.column for p in levels} - {p.column for p in levels if p.code == 0}
        contrasts |= dict.fromkeys(term.features, sorted(without_base))
    return contrasts


def data_cases(inputs: Inputs) -> CaseCells:
    return CaseCells(inputs.rows.used, inputs.rows.numbers, inputs.rows.level_numbers)


def held_out_cases(inputs: Inputs, table: SheetTable) -> CaseCells:
    """The held-out rows that can be predicted: those whose levels all have rows in the fit."""
    rows = inputs.rows
    seen = "".join(
        f"*IF(@{numbers}>0,SIGN({index(rows.levels[label].counts, f'@{numbers}')}),0)"
        for label, numbers in rows.level_numbers.items()
    )
    ready = table.formula("Tested?", f"@{rows.held_out}{seen}", "row_tested", theme.PLAIN)
    return CaseCells(ready, rows.numbers, rows.level_numbers)


def write_columns(page: Page, inputs: Inputs, coding: Coding) -> Columns:
    page.heading("The columns of X")
    count, data = len(coding.column_labels), inputs.data
    table = page.table(count)
    texts = [text[:120] for text in coding.column_labels]
    names, following = data.write_labels(table, "Term", texts, "term_names")
    labels = following or coding.column_labels
    ones = table.values("Ones", np.ones(count), "column_ones", theme.PLAIN)
    places = [np.arange(1, count + 1)]
    number = page.table(["Number"]).values(labels, places, "column_number", theme.PLAIN)
    page.gap()
    bases = {}
    for header, (base, *_) in coding.levels.items():
        levels, wanted = inputs.rows.levels[header], level_number(inputs, header, base)
        # As in a fresh fit, the first level with rows stands in for a base that has none.
        stays = f"OR({index(levels.counts, wanted)}>0,SUM({levels.counts})=0)"
        formula = f"IF({stays},{wanted},{first_place(levels.counts, levels.numbers)})"
        name = f"base_{inputs.plan.by_header[header].key}"
        bases[header] = page.fact(f"Base of {header}", formula, name, theme.PLAIN)
    return Columns(inputs, coding, labels, names, ones, number, bases)


def write_design(table: SheetTable, columns: Columns, fits: Sequence[Fit]) -> Matrices:
    """`fits` has a fit for each response."""
    cases = data_cases(columns.inputs)
    x = columns.write_x(table, cases, "design_X")
    table.gap()
    y = table.page.name("response_y", table.ahead(len(fits)))
    for fit in fits:
        response = Feature((fit.response,))
        columns.write_column(table, response, columns.formula(response, cases))
    offset = fits[0].design.model.offset
    shifts = table.formula("Offset", columns.value(offset, cases), "row_offset") if offset else None
    return Matrices(columns, x, y, shifts)
