"""`select`: a search for the predictors that earn their place."""

from dataclasses import dataclass, replace
from typing import Any

from xlreg import report, stats
from xlreg.api.requests import split_options, table_for
from xlreg.api.results import Fit, Printable, each_fit, fit_design
from xlreg.data import Reading
from xlreg.errors import ModelError
from xlreg.model import (
    build_design,
    build_designs,
    draw_sample,
    written,
)
from xlreg.options import with_keywords
from xlreg.report.screening import candidates
from xlreg.report.search import rows_lost, search_notes, search_summary
from xlreg.stats import Spec

ROWS_TO_SEARCH = 5


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Printable):
    best: Fit
    criterion: str
    steps: tuple[stats.Step, ...]
    cv_rmse: float  # in y's own units
    notes: tuple[str, ...]

    @property
    def model(self) -> str:
        return self.best.spec.model

    def search_sections(self) -> list[report.Section]:
        return search_summary(self.best, self.criterion, self.steps, self.cv_rmse, self.notes)

    def sections(self) -> list[report.Section]:
        return [*self.search_sections(), report.importance(self.best), *self.best.sections()]


@with_keywords(Spec, Reading)
def select(model: str, table: object, criterion: str = "bic", **options: Any) -> Selection:
    """Searches among the model's terms, forwards and backwards, for the least BIC or AIC."""
    spec, reading = split_options(options, model)
    return select_spec(spec, table, reading, criterion)


def select_spec(spec: Spec, source: object, reading: Reading, criterion: str = "bic") -> Selection:
    if (criterion := str(criterion).strip().lower()) not in stats.PENALTIES:
        raise ModelError(f'criterion is "bic" or "aic", not "{criterion}".')
    if not isinstance(spec.model, str):
        raise ModelError('Give the candidates as model text: "y ~ a + b", or "y ~ ." for all.')
    table, spec = table_for(spec, [spec.model], source, reading)
    model, set_aside = candidates(spec, table)
    sample = draw_sample([model], table, spec)
    (start,) = each_fit(fit_design(spec, build_design(replace(model, products=()), sample)))
    if start.n < ROWS_TO_SEARCH:
        gaps = " ".join(rows_lost(sample, start.n, 0))
        raise ModelError(
            (
                f"A search needs {ROWS_TO_SEARCH} complete rows, and there are {start.n}. {gaps}"
            ).strip()
        )
    found = stats.search(build_design(model, sample), start, criterion)
    model = replace(model, products=tuple(term.factors for term in found.terms))
    model = replace(model, text=written(model, table))
    # The rows that other candidates cost come back, unless that would change which are held out.
    design = build_design(model, sample) if spec.holdout else build_designs([model], table, spec)[0]
    (best,) = each_fit(fit_design(spec, design))
    notes = (*set_aside, *rows_lost(sample, start.n, best.n), *search_notes(best, found))
    return Selection(best, criterion, found.steps, found.cv_rmse, notes)
