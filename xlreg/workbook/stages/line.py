"""The fitted line at new cases, with its ranges, for Predict and the charts."""

from typing import NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import when
from xlreg.workbook.stages.design import CaseCells
from xlreg.workbook.stages.ranges import Ranges
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


class LineAtCases(NamedTuple):
    model: Solved
    x: Ref
    z: Ref
    line: Ref  # with any offset
    variance: Ref  # of the line

    def prediction(self, key: str, weights: Ref | None = None) -> str:
        """The formula for one of a prediction's attributes, in the response's own units."""
        model, counts = self.model, self.model.counts
        scatter = f"{model.squares.variance}/{weights}" if weights else model.squares.variance
        scatter = "0" if model.likelihood else scatter
        ranges = Ranges(model.fit.scale, self.line, self.variance, scatter, counts.t_multiplier)
        formula = ranges.formula(key)
        return formula if key == "typical" else when(model.has_errors, formula)


def write_line(table: SheetTable, model: Solved, cases: CaseCells) -> LineAtCases:
    columns = model.columns
    x = columns.write_x(table, cases, "case_X")
    table.gap()
    line, variance = table.reserve("The line"), table.reserve("Its variance")
    table.gap()
    # One error would spread through MMULT to every case.
    centred = f"IFERROR({model.factor.scaling.centred(x, cases.ready)},0)"
    in_z = f"MMULT({centred},{model.gram.basis.to_z})"
    z = table.formula(columns.z_labels, in_z, "case_Z", theme.FIXED)
    height = f"{cases.ready}*{model.projection.mean}+MMULT({z},{model.projection.effects})"
    if offset := model.fit.design.model.offset:
        height += f"+{columns.value(offset, cases)}"
    spread = f"ABS({columns.sandwich_diagonal(z, model.uncertainty.covariance)})"
    return LineAtCases(
        model,
        x,
        z,
        table.put(line, height, "case_line"),
        table.put(variance, spread, "case_variance"),
    )
