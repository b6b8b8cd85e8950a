"""A model tried on the rows that were kept out of its fit, and how far it misses them."""

from typing import NamedTuple

from xlreg.report.layouts import HOLDOUT
from xlreg.stats.holdout import LEAST_CHANCE
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import errors_in_rows, is_number
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.design import held_out_cases
from xlreg.workbook.stages.inputs import Inputs
from xlreg.workbook.stages.line import write_line
from xlreg.workbook.stages.ranking import rank_rows
from xlreg.workbook.stages.series import Trial
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


class Tested(NamedTuple):
    """Columns as tall as those of a guess. A row with text for a value is passed over."""

    scored: Ref  # 1 or 0
    actual: Ref
    weights: Ref | None = None
    times: Ref | None = None  # of a series


class Guess(NamedTuple):
    predicted: Ref
    lower: Ref | None = None
    upper: Ref | None = None
    auc: Ref | None = None  # one cell


class HeldOut(NamedTuple):
    tested: Tested
    guess: Guess

    def error(self, key: str) -> str:
        """The formula for an attribute of `stats.Errors`. It is blank while no row is scored."""
        return or_blank(error_formulas(*self)[key])


def open_held_out_rows(inputs: Inputs) -> SheetTable:
    page = Page(inputs.document, "Held-out rows", "Held-out rows", 12, SheetRole.WORKING)
    table = page.table(inputs.rows.labels, per_row=True)
    table.freeze()
    return table


def write_tested_rows(table: SheetTable, model: Solved) -> HeldOut:
    fit, inputs = model.fit, model.inputs
    cases = held_out_cases(inputs, table)
    weights = inputs.data.columns.get(fit.design.weights_column or "")
    line = write_line(table, model, cases)
    sound = f"{cases.ready}*{model.verdict.all_well}*({errors_in_rows(line.x)}=0)"
    scored = table.formula("Scored?", sound, "row_scored", theme.PLAIN)

    def column(label: str, formula: str) -> Ref:
        return table.formula(label, or_blank(when(f"{scored}=1", formula)))

    actual = column("Actual", model.columns.value(fit.scale.quantity, cases))
    keys = ["typical", "lower", "upper"] if "coverage" in HOLDOUT.columns(fit) else ["typical"]
    found = {key: column(key.capitalize(), line.prediction(key, weights)) for key in keys}
    tested = Tested(scored, actual, weights)
    auc = _write_auc(model.at.page.suffixed("_held"), table, model, tested, line.line)
    return HeldOut(tested, Guess(found["typical"], found.get("lower"), found.get("upper"), auc))


def score_trial(model: Solved, trial: Trial) -> HeldOut:
    tested, ahead = Tested(trial.scored, trial.actual, trial.weights, trial.ahead.time), trial.ahead
    auc = _write_auc(ahead.table.page, ahead.table, model, tested, ahead.line.line)
    results = ahead.results
    return HeldOut(tested, Guess(results["typical"], results["lower"], results["upper"], auc))


def _write_auc(
    page: Page, rows: SheetTable, model: Solved, tested: Tested, line: Ref
) -> Ref | None:
    if not model.fit.family.gives_chances:
        return None
    y, weights = (
        rows.formula(label, f"IF({tested.scored}=1,1*{cells},0)", style=theme.PLAIN)
        for label, cells in (("Yes?", tested.actual), ("Counts for", tested.weights or 1))
    )
    return rank_rows(page, rows, tested.scored, weights, line, y).auc


def error_formulas(tested: Tested, guess: Guess) -> dict[str, str]:
    y, predicted = tested.actual, guess.predicted
    counts = f"{tested.scored}*{is_number(y)}*{is_number(predicted)}"

    def total(values: object) -> str:
        return f"SUM(IF({counts}=1,{values},0))"

    def mean(values: str) -> str:
        weights = f"1*{tested.weights or 1}"
        return f"{total(f'{weights}*{values}')}/{total(weights)}"

    def log_of(chance: object) -> str:
        return f"LN(IF({chance}>{LEAST_CHANCE:.0E},{chance},{LEAST_CHANCE:.0E}))"

    errors = {
        "n": f"SUM({counts})",
        "rmse": f"SQRT({mean(f'({y}-{predicted})^2')})",
        "mae": mean(f"ABS({y}-{predicted})"),
        "mape": mean(f"ABS(1-{predicted}/{y})"),
        "log_loss": mean(f"(-{y}*{log_of(predicted)}-(1-{y})*{log_of(f'1-{predicted}')})"),
    }
    if guess.lower:
        inside = f"({guess.lower}<={y})*({y}<={guess.upper})"
        errors["coverage"] = f"{total(inside)}/SUM({counts})"
    return errors | ({"auc": str(guess.auc)} if guess.auc else {})
