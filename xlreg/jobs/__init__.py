"""What the page and the ribbon ask of xlreg: plain data in, and plain data or bytes out.

Those doors only gather and show. docs/page.md lists the jobs, and says how to add to them.
"""

from collections.abc import Callable, Mapping
from typing import Any

from xlreg.errors import XlregError
from xlreg.jobs import describing, examples, picking, predicting, recipes, results
from xlreg.jobs.request import Progress, Request
from xlreg.jobs.views import Plain, problem

JOBS: dict[str, Callable[[Request], Plain]] = {
    "examples": examples.examples,
    "lesson": examples.lesson,
    "describe": describing.describe,
    "picks": picking.picks,
    "fit": results.fit,
    "checks": results.checks,
    "hits": results.hits,
    "select": results.select,
    "predict": predicting.predict,
    "score": predicting.score,
    "forecast": predicting.forecast,
    "compare": results.compare,
    "workbook": results.workbook,
    "calculator": results.calculator,
    "predictions": results.predictions,
    "formula": recipes.formula,
    "recipes": recipes.recipes,
}
_NO_MEMORY = "There is not enough memory for this. Use fewer rows, predictors or categories."


def run(job: str, given: Mapping[str, Any], progress: Progress | None = None) -> Plain:
    """Runs a job on a request's fields. What input can cause comes back as {"error": problem}."""
    request = Request(**given, progress=progress)
    try:
        return JOBS[job](request)
    except XlregError as error:
        return {"error": problem(error, request.table_if_read)}
    except MemoryError:
        return {"error": problem(XlregError(_NO_MEMORY))}
