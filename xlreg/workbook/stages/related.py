"""Whether each row's error is much like the one before, by `stats.Analysis.is_autocorrelated`."""

from typing import NamedTuple

import numpy as np

from xlreg.model import Input
from xlreg.stats.diagnostics import DRIFT, ROWS_TO_CORRELATE
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.text import when
from xlreg.workbook.stages.rows import RowStates
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


class Related(NamedTuple):
    durbin_watson: Ref  # blank where there is none
    is_found: Ref  # 1 or 0


def write_related(model: Solved) -> Related:
    page, rows = model.at.page, model.inputs.rows
    page.heading("Are the errors related?")
    has_residuals = f"({model.squares.is_exact}=0)*({model.counts.df_residual}>0)=1"
    formula = model.verdict.shown(when(has_residuals, _write_durbin_watson(model)))
    watson = page.fact("Durbin-Watson", formula)
    is_low = f"AND({watson}<{model.fit.related_below},{rows.count}>={ROWS_TO_CORRELATE})"
    found = f"IF(ISNUMBER({watson}),1*{is_low},0)"
    if not rows.periods:  # they are then a series only if a predictor creeps along as time would
        is_strong = page.fact("Strongly?", found, style=theme.PLAIN)
        keys = [each.key for each in model.fit.design.model.predictors if isinstance(each, Input)]
        tests = [f"IF({is_strong}=1,{_drifts(rows, rows.numbers[key])},0)" for key in keys]
        found = "0"
        if tests:
            found = f"MAX({page.table(keys).cells('Drifts?', tests, style=theme.PLAIN)})"
    return Related(watson, page.fact("Errors related?", found, "errors_related", theme.PLAIN))


def _write_durbin_watson(model: Solved) -> str:
    """Gives its formula. It needs each used row's neighbour, so gaps carry the last residual."""
    table, values = model.at.table, model.inputs.document.values
    errors, used = model.uncertainty.cells.errors, model.inputs.rows.used
    carried = table.page.name("carried_error", table.reserve("Last residual"))
    table.put(carried[0, 0], errors[0, 0])
    last_used = np.maximum.accumulate(np.where(values(used)[:, 0] == 1, np.arange(table.rows), 0))
    formula = f"IF(@{used[1:, :]}=1,@{errors[1:, :]},@{carried[:-1, :]})"
    table.put(carried[1:, :], formula, result=values(errors)[last_used][1:])
    # Rows before the first used one carry 0, and the step up from that is no step between rows.
    false_step = f"INDEX({errors},MATCH(1,{used},0),1)^2-{carried[0, 0]}^2"
    return f"(SUMXMY2({carried[1:, :]},{carried[:-1, :]})-({false_step}))/SUMSQ({errors})"


def _drifts(rows: RowStates, cells: Ref) -> str:
    """A formula for 1 or 0. The cells of a row that is left out may hold anything."""
    pairs = f"{rows.used[1:, :]}*{rows.used[:-1, :]}=1"
    steps, x = f"IF({pairs},{cells[1:, :]}-{cells[:-1, :]},0)", f"IF({rows.used}=1,1*{cells},0)"
    spread = f"SUMSQ(({x}-SUM({x})/{rows.count})*{rows.used})"
    mostly_moves = f"(SUM(1*({steps}<>0))>({rows.count}-1)/2)"
    return f"IFERROR({mostly_moves}*(SUMSQ({steps})<{DRIFT}^2*{spread}),0)"
