"""The Holdout sheet: how well the model predicts the rows that were kept out of its fit."""

from collections.abc import Mapping

from xlreg.api import Fit
from xlreg.report.layouts import HOLDOUT
from xlreg.report.tables import THIS_MODEL
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import or_blank
from xlreg.workbook.stages.held_out import Guess, Tested, error_formulas
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref


def write_holdout(worked: Worked) -> None:
    for response in worked.responses:
        model, held_out = response.model, response.held_out
        if not held_out or response.forecasts:  # a series is tested on its Forecast sheet
            continue
        page = worked.page_for(model, "Holdout", "The errors on rows that the fit has not seen.")
        page.note(
            "A model always flatters the rows that it was fitted to. The rows whose Include reads "
            "test are kept out of the fit and then predicted, so these errors are what to expect "
            "of new cases. A row whose level no fitted row has cannot be predicted, and does not "
            "count."
        )
        write_errors(page, model.fit, held_out.tested, {THIS_MODEL: held_out.guess})


def write_errors(
    page: Page, fit: Fit, tested: Tested, guesses: Mapping[str, Guess]
) -> dict[str, Ref]:
    """A row for each guess, with the columns of `stats.Errors`."""
    page.heading(HOLDOUT.heading(fit))
    corner, *columns = HOLDOUT.columns(fit).values()
    table = page.table(list(guesses), corner.label)
    errors = [error_formulas(tested, guess) for guess in guesses.values()]
    placed = {}
    for column in columns:
        formulas = [or_blank(each[column.key]) if column.key in each else None for each in errors]
        placed[column.key] = table.report(column, formulas, f"holdout_{column.key}")
    return placed
