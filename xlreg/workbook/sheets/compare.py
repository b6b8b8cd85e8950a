"""The Compare sheet: several models, each solved live, in the same units."""

import math
from dataclasses import replace
from typing import NamedTuple

from xlreg.api import Comparison
from xlreg.report.layouts import COMPARISON
from xlreg.report.summaries import HOW_TO_COMPARE, HOW_TO_COMPARE_FORECASTS, NO_WINNER, has_winner
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import wald
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.data import LONGEST_MESSAGE
from xlreg.workbook.stages.design import data_cases
from xlreg.workbook.stages.held_out import HeldOut, score_trial, write_tested_rows
from xlreg.workbook.stages.influence import is_lone
from xlreg.workbook.stages.series import write_actual, write_trial
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref

# The ends of defined names, where they are not the column's key.
NAMES = {"rank": "coefficients", "adj_r2": "adjusted_r2", "loo_rmse": "rmse", "loo_mae": "mae"}
FORECAST_ERRORS = ("forecast_rmse", "forecast_mae")
AS_WRITTEN = (
    "Those errors take many refits, so they are xlreg's values from when the workbook was written, "
    "and do not follow edits. The other columns do."
)


class CompareCells(NamedTuple):
    columns: dict[str, Ref]  # by key, with a row for each model
    held_out: list[HeldOut]  # for each model, if any rows are


def write_compare(worked: Worked) -> CompareCells | None:
    inputs, result = worked.inputs, worked.inputs.plan.comparison
    if not result:
        return None
    models = [worked.models[fit] for fit in result.fits]
    rows = _write_rows(worked, result, models)
    held_out = [_write_held_out(worked, model) for model in models if inputs.rows.held_out]
    for row, model, own in zip(rows, models, held_out, strict=False):
        row["holdout_rmse"] = model.at.page.fact("Held-out RMSE", own.error("rmse"))
    page = worked.page("Compare", "Models compared", "The models side by side.")
    page.note(
        f"{HOW_TO_COMPARE_FORECASTS} {AS_WRITTEN}" if inputs.plan.timeline else HOW_TO_COMPARE
    )
    page.note(
        "Where a model contains a smaller one, p tests whether the extra terms help. The other "
        f"sheets work model {result.fits.index(worked.model.fit) + 1} in full."
    )
    page.heading("The models")
    names = [f"Model {number}" for number in range(1, len(models) + 1)]
    for name, fit in zip(names, result.fits, strict=True):
        page.note(f"{name}: {fit.design.model.text}")

    page.heading("On the same rows")
    columns, placed = COMPARISON.columns(worked.model.fit), {}
    table = page.table(names, columns.pop("model").label)
    for key, column in columns.items():
        cells = [
            model.verdict.shown(row[key]) if key in row else ""
            for model, row in zip(models, rows, strict=True)
        ]
        if key in FORECAST_ERRORS:
            column = replace(column, label=f"{column.label}, as written")
        placed[key] = table.report(column, cells, f"compared_{NAMES.get(key, key)}")
    page.gap()
    if has_winner(result.fits):
        errors = placed.get("forecast_rmse") or placed["loo_rmse"]
        verdict = " forecast best, as written." if inputs.plan.timeline else " predicts best."
        best = f'IF(COUNT({errors})>0,"Model "&MATCH(MIN({errors}),{errors},0)&"{verdict}","")'
        page.live_note(best, "x", theme.EQUATION, "best_model")
    else:
        page.name("best_model", page.note(NO_WINNER, theme.EQUATION))
    for name, model in zip(names, models, strict=True):
        news = f"IF({model.verdict.all_well}=1,{model.dropped.note},{model.verdict.problem})"
        line = when(f'AND({news}<>"",{inputs.problem}="")', f'"{name}: "&{news}')
        page.live_note(line, LONGEST_MESSAGE, theme.ASIDE)
    return CompareCells(placed, held_out)


def _write_rows(
    worked: Worked, result: Comparison, models: list[Solved]
) -> list[dict[str, object]]:
    """Gives each model's cells by the keys of the table's columns."""
    inputs, rows = worked.inputs, [_write_scores(model) for model in models]
    if inputs.plan.timeline:
        for row, score in zip(rows, result.scores, strict=True):
            errors = {key: getattr(score, key) for key in FORECAST_ERRORS}
            row |= {
                key: repr(error).upper() for key, error in errors.items() if math.isfinite(error)
            }
    else:
        flags = "*".join([str(inputs.rows.used), *(f"(1-{is_lone(m.leverage)})" for m in models)])
        counted = inputs.workings.table.formula(
            "Counts in comparing?", flags, "comparable", theme.PLAIN
        )
        for row, model in zip(rows, models, strict=True):
            row |= _write_leave_one_out(model, counted)
    for row, model, score in zip(rows, models, result.scores, strict=True):
        if score.nested is not None:
            statistic, df = _write_nested_test(model, models[score.nested])
            row["nested"] = f'"model {score.nested + 1}"'
            row["chi2" if model.likelihood else "f"] = statistic
            row["p"] = model.tail(statistic, df)
    return rows


def _write_scores(model: Solved) -> dict[str, object]:
    page, rows, counts = model.at.page, model.inputs.rows, model.counts
    page.heading("For comparing")
    if likelihood := model.likelihood:
        return {"rank": counts.rank, "deviance": likelihood.deviance, "aic": likelihood.aic}
    carried = model.columns.carried(model.fit, data_cases(model.inputs))
    stretch = model.fit.scale.stretch.formula({"line": f"({model.projection.y}{carried})"})
    jacobian = f"SUM(IF({rows.used}=1,LN({stretch}*SQRT({rows.weights.column})),0))"
    n, sse = rows.count, model.squares.residual
    aic = f"{n}*(LN(2*PI()*{sse}/{n})+1)-2*{jacobian}+2*{counts.rank}"
    return {
        "rank": counts.rank,
        "r2": model.statistics.r2,
        "adj_r2": model.statistics.adjusted_r2,
        "aic": page.fact("AIC", or_blank(aic), "aic"),
    }


def _write_leave_one_out(model: Solved, counted: Ref) -> dict[str, object]:
    page, line, weight = model.at.page, model.projection, model.inputs.rows.weights.column
    actual = model.columns.value(model.fit.scale.quantity, data_cases(model.inputs))
    offset = model.design.offset
    alone = f"{line.y}-{line.residuals}/(1-{model.leverage}){f'+{offset}' if offset else ''}"
    missed = f"IF({counted}=1,{actual}-{model.in_own_units(alone)},0)"
    errors = model.at.table.formula("Leave-one-out error", missed, "loo_errors")
    total = f"SUMPRODUCT({weight},{counted})"
    rmse = f"SQRT(SUMPRODUCT({weight},{errors},{errors})/{total})"
    mae = f"SUMPRODUCT({weight},ABS({errors}))/{total}"
    return {
        "loo_rmse": page.fact("Leave-one-out RMSE", or_blank(rmse), "loo_rmse"),
        "loo_mae": page.fact("Leave-one-out MAE", or_blank(mae), "loo_mae"),
    }


def _write_held_out(worked: Worked, model: Solved) -> HeldOut:
    page, rows = model.at.page, model.inputs.rows
    if model is worked.model and (own := worked.responses[0].held_out):
        return own
    if rows.periods:
        return score_trial(model, write_trial(page, model, rows.periods, write_actual(model)))
    # The model's own table would hide these numbers, since their rows are not fitted.
    return write_tested_rows(model.at.table.suffixed("_held").show_only(str(rows.held_out)), model)


def _write_nested_test(model: Solved, smaller: Solved) -> tuple[Ref, Ref]:
    """The statistic, and its degrees of freedom."""
    page, extra = model.at.page, f"{model.counts.rank}-{smaller.counts.rank}"
    df = page.fact("Extra coefficients", extra, "nested_df", theme.COUNT)
    if model.likelihood and smaller.likelihood and model.fit.is_classical:
        statistic = f"MAX(0,{smaller.likelihood.deviance}-{model.likelihood.deviance})"
    else:
        statistic = model.statistic(_write_nested_f(model, smaller, df), df)
    is_defined = f"{smaller.verdict.all_well}*{df}>0"
    return page.fact("Against the smaller", or_blank(when(is_defined, statistic))), df


def _write_nested_f(model: Solved, smaller: Solved, df: Ref) -> Ref:
    """From the distance between the effects and the nearest that `smaller` can reach."""
    page, z, fewer = model.at.page, model.columns.z_labels, smaller.columns.z_labels
    covariance, defined = model.uncertainty.covariance, f"{model.squares.is_exact}=0"
    reach = page.matrix("reach", model.gram.effects_of(smaller.gram.basis.z), z, fewer)
    effects = page.matrix("all_effects", model.gram.effects_of(model.projection.y), z, ["Effect"])
    by_certainty = f"MMULT(TRANSPOSE({reach}),MINVERSE({covariance}))*{model.squares.variance}"
    weighed = page.matrix("reach_weighed", f"IF({defined},{by_certainty},0)", fewer, z)
    inverse = f"MINVERSE(MMULT({weighed},{reach})+{smaller.factor.padding})"
    nearest = f"MMULT({reach},MMULT({inverse},MMULT({weighed},{effects})))"
    beyond = page.matrix("beyond_reach", f"IF({defined},{effects}-{nearest},0)", z, ["Effect"])
    statistic = when(defined, f"{wald(beyond, covariance)}/{df}")
    return page.fact("F against the smaller", or_blank(statistic), "nested_f")
