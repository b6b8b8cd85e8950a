"""What a workbook quotes from xlreg's own fit, which does not follow edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from xlreg.api import Fit
from xlreg.errors import Choice
from xlreg.report.effect import Effect
from xlreg.report.effects import effects
from xlreg.report.notes import method_notes, outcome_note
from xlreg.report.offers import remedies
from xlreg.stats.typical import middle_row

HAC = {"robust": "HAC"}  # the remedy for related errors, which the Summary offers live


@dataclass(frozen=True)
class AsWritten:
    """A template's is empty."""

    model: str = ""
    subtitles: Sequence[str] = ()
    notes: Sequence[str] = ()
    fits: Sequence[Fit] = ()
    effects: Mapping[Fit, list[Effect]] = field(default_factory=dict)
    duplicates: int | None = None
    middle_row: int | None = None  # its place in the table


def quote_from(fits: Sequence[Fit]) -> AsWritten:
    fit, design = fits[0], fits[0].design
    weights = f", weighted by {design.weights_column}" if design.weights_column else ""
    source = f", on {design.table.source}" if design.table.source else ""
    return AsWritten(
        model=design.model.text,
        subtitles=[f"{design.model.text}{weights}{source}", *outcome_note(fit)],
        notes=list(dict.fromkeys(note for each in fits for note in _notes(each))),
        fits=fits,
        effects={each: effects(each, all_kept=True) for each in fits},
        duplicates=fit.duplicates,
        middle_row=middle_row(fit),
    )


def _notes(fit: Fit) -> list[str]:
    offers = (each for each in remedies(fit) if each.options != HAC)
    return [*method_notes(fit), *(f"{o.text} {Choice(o.button, o.options)}." for o in offers)]
