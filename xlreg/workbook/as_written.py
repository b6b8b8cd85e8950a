"""What a workbook quotes from xlreg's own fit, which does not follow edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from xlreg.api import Fit
from xlreg.report.effect import Effect
from xlreg.report.effects import effects
from xlreg.report.notes import method_notes, outcome_note
from xlreg.report.offers import for_overdispersion, other_family
from xlreg.stats.typical import middle_row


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
    """Related errors are not among them: the Summary follows those live."""
    offers = *other_family(fit), *for_overdispersion(fit)
    return [*method_notes(fit), *(offer.note for offer in offers)]
