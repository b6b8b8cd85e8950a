"""What a family's stages hand to the sheets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from xlreg.api import Fit
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.stages.held_out import HeldOut
from xlreg.workbook.stages.influence import Influence
from xlreg.workbook.stages.inputs import Inputs
from xlreg.workbook.stages.points import Points
from xlreg.workbook.stages.ranking import Ranking
from xlreg.workbook.stages.related import Related
from xlreg.workbook.stages.series import Forecasts
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.stages.terms import Terms

_Cells = TypeVar("_Cells")


class Response(NamedTuple):
    """A response of the model that is worked in full."""

    model: Solved
    influence: Influence
    terms: Terms | None  # a model of the mean alone has none
    points: Points
    ranking: Ranking | None  # of a yes or no
    related: Related
    forecasts: Forecasts | None  # of a series
    held_out: HeldOut | None


class Worked(NamedTuple):
    inputs: Inputs
    responses: Sequence[Response]
    models: Mapping[Fit, Solved]  # of each response and each compared model
    chart_data: Page
    sheets: Mapping[object, Any] = {}  # what each of `assembly.SHEETS` gave, once all are written

    @property
    def model(self) -> Solved:
        return self.responses[0].model

    def cells_of(self, sheet: Callable[["Worked"], _Cells | None]) -> _Cells:
        """For a lesson that quotes the sheet."""
        return cast(_Cells, self.sheets[sheet])

    def page(
        self,
        tab: str,
        title: str,
        description: str,
        role: SheetRole = SheetRole.ANALYSIS,
        width: int = 0,
    ) -> Page:
        """A sheet for the reader, headed by the workbook's message and listed on the Summary."""
        page, show_problem = self.inputs.open_page(tab, title, role, description, width)
        show_problem(self.model.verdict.problem)
        return page

    def page_for(self, model: Solved, tab: str, description: str, width: int = 0) -> Page:
        """The same, for one response, with that response's suffix on its names."""
        fits, title = self.inputs.plan.fits, tab
        if len(fits) > 1:
            label = model.fit.response.label
            title, description = f"{tab}: {label}", f"For {label}. {description}"
            tab += f" {fits.index(model.fit) + 1}"
        return self.page(tab, title, description, width=width).suffixed(model.at.page.suffix)
