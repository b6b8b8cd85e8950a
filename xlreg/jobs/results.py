"""The jobs that fit: the report, its checks, a search, a comparison, and the workbook."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from xlreg import api, report
from xlreg.api import Fit, Spec
from xlreg.data import Reading
from xlreg.errors import ModelError
from xlreg.jobs import predicting, views
from xlreg.jobs.describing import option_field
from xlreg.jobs.request import Request
from xlreg.jobs.views import Plain
from xlreg.options import as_number
from xlreg.report.hits import CUT_OFF, TITLE
from xlreg.report.wording import percent
from xlreg.workbook import write_calculator, write_predictions, write_workbook

# The summary's sections that are read first, in order. Those for specialists go with the checks.
_FIRST = ("forecasts", "forecasts notes", "holdout", "sentences", "coefficients")
_WITH_CHECKS = ("equation", "anova")
_AMONG = {"all": "every column", "ticked": "the ticked ones"}
_CRITERIA = {"bic": "fewer (BIC)", "aic": "more (AIC)"}


def fit(request: Request) -> Plain:
    if not request.model.strip():
        raise ModelError(
            "Pick a column to explain: one of numbers, or of two labels like Yes and No."
        )
    fits = request.fits
    offers = report.offers(fits[0])
    can_hand_over = fits[0].case_columns and not fits[0].needs_history
    for_colleague = [views.download("Download calculator", "calculator")] if can_hand_over else []
    found = views.view(
        sections=(section for each in fits for section in _report(each)),
        headline=(line for each in fits for line in report.headline(each)),
        offers=[*map(_offer, offers), *_options_in_use(request)],
        downloads=[views.download("Download workbook", "workbook"), *for_colleague],
    )
    search = [
        views.field("among", "Choose among", "all", menu=_AMONG),
        views.field("criterion", "Lean towards", "bic", menu=_CRITERIA),
    ]
    cut_off = views.field("cut_off", "Cut-off", percent(CUT_OFF), "Such as 30% or 0.3")
    panels = [
        *[views.panel("hits", TITLE, [cut_off], is_open=True)] * fits[0].family.gives_chances,
        *predicting.panels(fits[0]),
        views.panel("checks", "Check the model"),
        *[views.panel("select", "Choose predictors for me", search, is_slow=True)] * (not fits[1:]),
        views.panel("recipes", "Copy the formula, command or Python"),
    ]
    return found | {"panels": panels}


def hits(request: Request) -> Plain:
    cut_off = as_number("The cut-off", request.inputs["cut_off"])
    return views.view(views.sections(report.hits_and_misses(request.fits[0], cut_off)))


def checks(request: Request) -> Plain:
    sections = []
    for each in request.fits:
        sections += views.gallery(chart for chart in report.charts(each) if not chart.main)
        others = [section for section in report.summary(each) if section.key in _WITH_CHECKS]
        sections += views.sections([*report.diagnostics(each), *others])
    return views.view(sections)


def select(request: Request) -> Plain:
    candidates = request.model + " + ." * (request.inputs.get("among") == "all")
    spec, criterion = (
        replace(request.spec, model=candidates),
        request.inputs.get("criterion", "bic"),
    )
    found = api.select_spec(spec, request.table, Reading(), criterion)
    sections = [section for section in found.search_sections() if section.key != "model"]
    offer = views.offer(found.model, {"label": "Use this model", "model": found.model})
    return views.view(views.sections(sections), offers=[offer])


def compare(request: Request) -> Plain:
    """The page lists the models itself. A winner's name leads, in place of its note."""
    comparison = request.comparison
    verdict = [comparison.verdict] if comparison.winner else []
    sections = views.sections([part for part in comparison.sections() if part.key != "models"])
    sections[-1]["lines"] = [line for line in sections[-1]["lines"] if line not in verdict]
    download = views.download("Download the comparison", "workbook")
    return views.view(sections, verdict, downloads=[download])


def workbook(request: Request) -> Plain:
    """The worked workbook: of the comparison if the request has models to compare."""
    result = request.comparison if request.models else request.result
    name = _named(request, "comparison" if request.models else "regression")
    steps = request.inputs.get("ahead")
    return saved(
        name, lambda path: write_workbook(result, path, steps=steps, progress=request.progress)
    )


def calculator(request: Request) -> Plain:
    return saved(_named(request, "calculator"), lambda path: write_calculator(request.result, path))


def predictions(request: Request) -> Plain:
    file = request.inputs["cases"]
    encoding = file["options"].get("encoding", request.reading.encoding)
    return saved(
        f"{Path(file['path']).stem}-predictions{request.inputs['suffix']}",
        lambda path: write_predictions(request.result, request.cases, path, encoding=encoding),
    )


def _named(request: Request, kind: str) -> str:
    return f"{Path(request.file_name or 'xlreg').stem}-{kind}.xlsx"


def saved(name: str, write: Callable[[Path], object]) -> Plain:
    """What a writer of files writes, as a download."""
    with TemporaryDirectory() as folder:
        write(path := Path(folder, "download").with_suffix(Path(name).suffix))
        return {"name": name, "content": path.read_bytes()}


def _report(fit: Fit) -> list[Plain]:
    """The notes, without the remedies, which have buttons; the main charts; and the rest."""

    def place(section: report.Section) -> int:
        return _FIRST.index(section.key) if section.key in _FIRST else len(_FIRST)

    elsewhere = ("notes", *_WITH_CHECKS)
    summary = sorted((s for s in report.summary(fit) if s.key not in elsewhere), key=place)
    notes = report.Remarks("Notes", report.facts(fit))
    charts = views.gallery(chart for chart in report.charts(fit) if chart.main)
    return [*views.sections([notes]), *charts, *views.sections(summary)]


def _offer(offer: report.Offer) -> Plain:
    choice = {"label": offer.button, "options": dict(offer.options)}
    return views.offer(offer.text, choice | ({"model": offer.model} if offer.model else {}))


def _options_in_use(request: Request) -> Iterator[Plain]:
    """An option that a button set stays in sight, where it can be changed or taken back."""
    if in_use := [Spec.options()[name] for name in request.spec.given()]:
        fields = (option_field(each, request.options, request.table.names) for each in in_use)
        reset = {"label": "Reset", "options": {each.name: each.default for each in in_use}}
        yield views.offer("Options in use", reset, fields=(f | {"help": ""} for f in fields))
