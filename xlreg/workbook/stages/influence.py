"""How each row bears on a fit: its scaled residual, its pull, and the rows that pull most."""

from typing import NamedTuple

from xlreg.stats import LONE_ROW_TOLERANCE, MOST_INFLUENTIAL
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.text import when
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


class Influence(NamedTuple):
    testable: Ref
    standardized: Ref
    cooks_distance: Ref
    positions: Ref  # of the most influential rows; 0 where there are fewer


def is_lone(leverage: Ref) -> str:
    return f"({leverage}>1-{LONE_ROW_TOLERANCE:.0E})"


def write_influence(model: Solved) -> Influence:
    table, rows, leverage = model.at.table, model.inputs.rows, model.leverage
    flags = f"{rows.used}*(1-{is_lone(leverage)})*(1-{model.squares.is_exact})"
    testable = table.formula("Can be checked?", flags, "testable", theme.PLAIN)
    scaled = f"{model.uncertainty.cells.errors}/SQRT({model.squares.variance}*(1-{leverage}))"
    standardized = table.formula(
        "Standardized residual", when(f"{testable}=1", scaled), "standardized"
    )
    distance = f"({scaled})^2*{leverage}/(1-{leverage})/{model.counts.rank}"
    cooks = table.formula("Cook's distance", f"IF({testable}=1,{distance},0)", "cooks_distance")

    model.at.page.heading("The most influential rows")
    # The tiny slope ranks equal rows in their order, where otherwise one would be named twice.
    key = f"{cooks}*(1-{rows.position}*1E-10)"
    ranks = range(1, MOST_INFLUENTIAL + 1)
    found = [f"IFERROR(MAX(({key}=LARGE({key},{k}))*({cooks}>0)*{rows.position}),0)" for k in ranks]
    listing = model.at.page.table([f"Number {k}" for k in ranks])
    positions = listing.cells("Position", found, "influential", theme.PLAIN)
    return Influence(testable, standardized, cooks, positions)
