"""What a calculator's form and its list have in common."""

from typing import NamedTuple

from xlreg.api import Fit
from xlreg.report.layouts import PREDICTIONS
from xlreg.workbook.cases.lookups import Lookups
from xlreg.workbook.cases.reading import Form
from xlreg.workbook.handover.frozen import Frozen
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.stages.sources import DataColumn
from xlreg.xlsx import Ref, Style


class Calculator(NamedTuple):
    """One response's part of the workbook."""

    document: Document
    number: str  # ends the titles of its tabs, after the first response
    model: Frozen
    weight: DataColumn | None  # where a case's range depends on it
    amount: Style  # of a difference between estimates
    style: Style  # of an estimate

    @property
    def lookups(self) -> Lookups:
        return self.model.lookups

    @property
    def fit(self) -> Fit:
        return self.lookups.fit

    @property
    def asked(self) -> list[DataColumn]:
        """In the order of a case's cells, with the weight last unless it is a predictor too."""
        own = self.lookups.sources
        return [*own, self.weight] if self.weight and self.weight not in own else list(own)

    @property
    def results(self) -> dict[str, tuple[str, str]]:
        """By the end of its name: a result's label, and the attribute of a prediction."""
        columns = PREDICTIONS.columns(self.fit)
        label, ends = f"Estimated {self.fit.scale.quantity.label}", ""
        if "lower" not in columns:  # a chance or a count has no range for one case
            label, ends = columns["mean"].label, "mean_"
        return {
            "": (label, "typical"),
            "_low": ("Low end", f"{ends}lower"),
            "_high": ("High end", f"{ends}upper"),
        }

    def form(self, cells: Ref, moved: Ref | None = None) -> Form:
        weights = cells[:, self.asked.index(self.weight)] if self.weight else None
        return Form(cells[:, : len(self.lookups.sources)], weights, moved)

    def page(self, tab: str, title: str, role: SheetRole, label_width: float = 26) -> Page:
        return open_page(self.document, self.number, tab, title, role, label_width)

    def choices(self, source: DataColumn) -> Ref | None:
        choices = self.lookups.choices.get(source.header)
        return choices.names if choices else None


def open_page(
    document: Document, number: str, tab: str, title: str, role: SheetRole, label_width: float = 26
) -> Page:
    page = Page(document, f"{tab} {number}".strip(), title, label_width, role)
    return page.suffixed(number and f"_{number}")
