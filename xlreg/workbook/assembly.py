"""Which sheets a workbook has. Their tabs stand in the order of their roles, then of writing."""

from collections.abc import Callable

from xlreg.workbook.layout.document import Document
from xlreg.workbook.models import work_models
from xlreg.workbook.plan import Plan
from xlreg.workbook.sheets.chances import write_chances
from xlreg.workbook.sheets.compare import write_compare
from xlreg.workbook.sheets.correlations import write_correlations
from xlreg.workbook.sheets.diagnostics import write_diagnostics
from xlreg.workbook.sheets.forecast import write_forecast
from xlreg.workbook.sheets.holdout import write_holdout
from xlreg.workbook.sheets.predict import write_predict
from xlreg.workbook.sheets.summary import write_summary
from xlreg.workbook.sheets.sums import write_sums
from xlreg.workbook.stages.inputs import write_inputs
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Book

# Each reads only `Worked`, and writes nothing if the workbook has no use for it. Their order is
# that of the tabs, but for the Summary, which lists the others and so is written last.
SHEETS: tuple[Callable[[Worked], object], ...] = (
    write_forecast,
    write_predict,
    write_chances,
    write_diagnostics,
    write_holdout,
    write_correlations,
    write_compare,
    write_sums,
    write_summary,
)


def build(plan: Plan) -> Book:
    plan.check_limits()
    book = _build(plan, None)
    # The live book is only calculated, to give its per-row results to the one that is saved.
    return book if plan.is_live else _build(plan, book)


def _build(plan: Plan, stored_results: Book | None) -> Book:
    document = Document(plan.as_written.model or plan.title, stored_results)
    work(document, plan)
    return document.finish()


def work(document: Document, plan: Plan) -> Worked:
    """Adds all the sheets of a worked regression."""
    inputs = write_inputs(document, plan)
    worked = work_models(inputs)
    inputs.data.show_problem(worked.model.verdict.problem)
    return worked._replace(sheets={write: write(worked) for write in SHEETS})
