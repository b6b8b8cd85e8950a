"""What the Summary says while there is cause to doubt the answer. All of it follows edits."""

from collections.abc import Iterator

from xlreg.model import Outcome
from xlreg.report.certainty import (
    ALLOWED_FOR,
    OVERDISPERSION,
    RELATED,
    RELATED_ERRORS,
    TOO_SURE,
    WHY_RELATED,
)
from xlreg.report.notes import DOMINATES, EXACT_FIT, ROWS_TO_DOMINATE
from xlreg.report.offers import ALLOW_FOR_RELATED
from xlreg.stats.diagnostics import OVERDISPERSED, OVERDISPERSED_P
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.text import first_of, live, short, significant, when
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Response
from xlreg.xlsx import Ref, quote

ESTIMATED = "The data has changed, so the shares lost are now estimates from Wald's test."


def write_cautions(response: Response) -> str:
    """Each gets a named cell among the workings. Gives the formula for them all, as a paragraph."""
    model, page = response.model, response.model.at.page
    page.heading("Cautions")
    cells = [
        str(page.text(label, model.verdict.shown(text), name))
        for label, name, text in _cautions(response)
    ]
    return "TRIM(" + '&" "&'.join(cells) + ")"


def _cautions(response: Response) -> Iterator[tuple[str, str, object]]:
    model = response.model
    yield "Dropped columns", "dropped", model.dropped.note
    yield "The rows", "caution", _about_rows(response)
    if model.likelihood and not isinstance(model.fit.response, Outcome):
        yield "Dispersion", "overdispersion", _overdispersion(model, model.likelihood.dispersion)
    yield "Related errors", "related", _related_errors(response)
    if model.likelihood and response.terms and len(response.terms.labels) > 1:
        yield "Refits", "estimated", when(f"{model.likelihood.is_unedited}=0", quote(ESTIMATED))


def _about_rows(response: Response) -> str:
    model, influence = response.model, response.influence
    row = index(model.inputs.data.source_row, influence.positions[0, 0])
    dominates = (
        f"AND({model.inputs.rows.count}>={ROWS_TO_DOMINATE},MAX({influence.cooks_distance})>1)"
    )
    return first_of(
        (f"{model.squares.is_exact}=1", quote(EXACT_FIT)),
        (dominates, live(DOMINATES, row=f'"source row "&{row}')),
    )


def _overdispersion(model: Solved, dispersion: Ref) -> str:
    fit, y, df = model.fit, model.actual, model.counts.df_residual
    tests = (
        f"({dispersion}>{OVERDISPERSED})*(CHISQ.DIST.RT({dispersion}*{df},{df})<{OVERDISPERSED_P})"
    )
    if fit.family.gives_chances:  # a share of several trials can be, but not one yes or no
        tests += f"*SIGN(SUMPRODUCT({y},1-{y}))"
    flag = model.at.page.fact("Overdispersed?", f"IFERROR({tests},0)", style=theme.PLAIN)
    text = live(
        OVERDISPERSION,
        response=short(fit.response.label),
        times=significant(dispersion, 3),
        family=quote(fit.family.title),
        effect=quote(ALLOWED_FOR if fit.spec.covariance.is_robust else TOO_SURE),
    )
    return when(f"{flag}=1", text)


def _related_errors(response: Response) -> str:
    remedy = ALLOW_FOR_RELATED._replace(label="Or write the workbook again, and allow for it")
    effect = f"{TOO_SURE} {WHY_RELATED} {remedy}."
    if response.model.fit.spec.covariance.allows_for_related_errors:
        effect = ALLOWED_FOR
    watson = f"FIXED({response.related.durbin_watson},2)"
    text = live(RELATED_ERRORS, watson=watson, effect=quote(effect))
    return when(f"{response.related.is_found}=1", text)


def doubt_from_related_errors(response: Response) -> str:
    """The formula for what ends a sentence whose effect would otherwise be called sure."""
    if response.model.fit.spec.covariance.allows_for_related_errors:
        return '""'
    return when(f"{response.related.is_found}=1", quote(RELATED))
