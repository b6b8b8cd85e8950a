"""A calculator: a form and a list that price new cases, with none of the data behind them."""

import math
from collections.abc import Sequence

import numpy as np

from xlreg.api import Fit
from xlreg.errors import LimitError, ModelError
from xlreg.report.units import unit_of
from xlreg.workbook.handover.calculator import Calculator, open_page
from xlreg.workbook.handover.calculator_form import write_form
from xlreg.workbook.handover.calculator_list import write_list
from xlreg.workbook.handover.frozen import write_frozen
from xlreg.workbook.handover.privacy import refuse_pairs, without_lone_rows
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import SheetRole
from xlreg.workbook.plan import MAX_WORKED_COEFFICIENTS
from xlreg.workbook.stages.sources import DataColumn, sources_of
from xlreg.xlsx import Book, Style


def build_calculator(fits: Sequence[Fit]) -> Book:
    _check(fits[0])
    document = Document(f"Calculator: {fits[0].design.model.text}")
    for place, whole in enumerate(fits, 1):
        fit, number = without_lone_rows(whole), str(place) * (place > 1)
        refuse_pairs(fit)
        sources = {source.header: source for source in sources_of([fit.design])}
        page = open_page(document, number, "Model", "The model", SheetRole.WORKING)
        page.note(fit.design.model.text, theme.CODE)
        page.note("The other sheets are worked out from these numbers. Leave them as they are.")
        model = write_frozen(page, fit, sources)
        amount = style = _amount_style(fit)
        if (own := sources.get(fit.scale.quantity.label)) and own.calendar_kind:
            style = amount.but(number_format=own.number_format)
        calculator = Calculator(document, number, model, _weight(fit, sources), amount, style)
        write_form(calculator, whole)
        write_list(calculator)
    return document.finish()


def _check(fit: Fit) -> None:
    if fit.needs_history:
        raise ModelError(
            "A calculator takes one case at a time, but lag(), diff(), trend() and season() need "
            "the periods before it. Use xlreg forecast, whose workbook has a Forecast sheet."
        )
    if not fit.case_columns:
        raise ModelError("The model has no predictors, so a calculator would have nothing to ask.")
    if len(fit.terms) > MAX_WORKED_COEFFICIENTS:
        raise LimitError(
            f"A calculator holds at most {MAX_WORKED_COEFFICIENTS} coefficients, and this model "
            f"has {len(fit.terms):,}. Pool the rare levels of a category: pool(make, 20)."
        )


def _weight(fit: Fit, sources: dict[str, DataColumn]) -> DataColumn | None:
    name = fit.design.weights_column
    return sources[name] if name and fit.family.case_variance(fit) else None


def _amount_style(fit: Fit) -> Style:
    """Enough digits to tell cases apart, and the response's own unit."""
    if fit.family.gives_chances:
        return theme.BY_KIND["percent"]
    spread = float(np.subtract(*np.quantile(fit.actual, [0.9, 0.1])) or np.abs(fit.actual).max())
    if not 1e-6 < spread < 1e12:
        return theme.PLAIN.but(number_format="0.000E+00")
    places = "0" * (2 - math.floor(math.log10(spread)))
    units = unit_of(fit.design, fit.scale.quantity)
    before, after = (unit and '"{}"'.format(unit.replace('"', "")) for unit in units)
    return theme.PLAIN.but(number_format=f"{before}#,##0{places and '.'}{places}{after}")
