"""The top of the Summary: how well the model fits, its typical miss, and what matters most."""

from xlreg.report.headline import (
    AROUND_ZERO,
    CALLS,
    EXPLAINS,
    MISSES,
    MISSES_HELD_OUT,
    NEARLY_ALL,
    RANKS,
    RANKS_HELD_OUT,
    headline,
)
from xlreg.report.layouts import IMPORTANCE
from xlreg.report.units import unit_of
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import grouped, live, or_blank, short, significant, when
from xlreg.workbook.stages.ranking import Ranking
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.stages.terms import Terms
from xlreg.workbook.worked import Response
from xlreg.xlsx import Ref, quote

TERMS_RANKED = 5
NEXT = "Its forecast for the next period is {amount}. The Forecast sheet gives the range."


def write_headline(page: Page, response: Response) -> None:
    model = response.model
    texts = _in_chances(response, response.ranking) if response.ranking else _in_amounts(response)
    written = [*headline(model.fit), ""]
    for name, text, like in zip(("how_well", "how_far"), texts, written, strict=False):
        formula = model.verdict.shown(or_blank(text))
        page.live_note(formula, like, theme.EQUATION, name)
    if response.forecasts and model.inputs.plan.horizon:
        _write_next(page, model, response.forecasts.coming.results["typical"][0, 0])
    if response.terms and len(response.terms.labels) > 1:
        _write_importance(page, model, response.terms)


def _in_chances(response: Response, ranking: Ranking) -> tuple[str, str]:
    model = response.model
    y, weights = model.actual, model.inputs.rows.weights
    is_right = f"({model.fitted}>=0.5)*{y}+({model.fitted}<0.5)*(1-{y})"
    hits, yes = (
        model.at.page.fact(label, f"SUMPRODUCT({weights.column},{each})/{weights.total}", name)
        for label, each, name in (
            ("Share called rightly", is_right, "share_right"),
            ("Share that is yes", y, "share_yes"),
        )
    )
    unseen = '""'
    if auc := response.held_out and response.held_out.guess.auc:
        unseen = when(f"ISNUMBER({auc})", live(RANKS_HELD_OUT, share=_percent(auc)))
    return (
        live(RANKS, rows=_rows(model), share=_percent(ranking.auc), held_out=unseen),
        live(CALLS, right=_percent(hits), same=_percent(f"MAX({yes},1-{yes})")),
    )


def _write_next(page: Page, model: Solved, forecast: Ref) -> None:
    amount = _percent(forecast) if model.fit.family.gives_chances else _amount(model, forecast)
    text = when(f"ISNUMBER({forecast})", live(NEXT, amount=amount))
    page.live_note(model.verdict.shown(text), NEXT, theme.EQUATION, "next_forecast")


def _percent(share: object) -> str:
    return f'{significant(f"(100*{share})", 3)}&"%"'


def _amount(model: Solved, cell: Ref) -> str:
    before, after = map(short, unit_of(model.fit.design, model.fit.scale.quantity))
    return f"{before}&{grouped(cell, 3)}&{after}"


def _rows(model: Solved) -> str:
    return f'FIXED({model.inputs.rows.count},0)&" rows"'


def _in_amounts(response: Response) -> tuple[str, str]:
    model = response.model
    fit, weights, r2 = model.fit, model.inputs.rows.weights, model.statistics.r2
    gap = "-".join(model.amounts)
    mean = f"(1-{model.squares.is_exact})*SUMPRODUCT({weights.column},ABS({gap}))/{weights.total}"
    model.at.page.gap()
    miss = model.at.page.fact("Average miss", mean, "average_miss")

    y, quantity = (
        model.inputs.data.label_formula(part.label) for part in (fit.response, fit.scale.quantity)
    )
    share = f'ROUND(100*{r2},IF({r2}<{NEARLY_ALL},1,4))&"%"'
    around = quote("" if fit.intercept else AROUND_ZERO)
    unseen = '""'
    if response.held_out:
        held = model.at.page.fact("Average miss, held out", response.held_out.error("mae"))
        unseen = when(f"ISNUMBER({held})", live(MISSES_HELD_OUT, amount=_amount(model, held)))
    return (
        live(EXPLAINS, share=share, response=y, around=around, rows=_rows(model)),
        live(MISSES, quantity=quantity, amount=_amount(model, miss), held_out=unseen),
    )


def _write_importance(page: Page, model: Solved, terms: Terms) -> None:
    count, loss = min(TERMS_RANKED, len(terms.labels)), terms.loss
    place = f"(ROW({loss})-ROW({loss[0, 0]})+1)"
    # The tiny slope ranks equal terms in their order, where otherwise one would be named twice.
    key = f"IFERROR(1+{loss}-{place}*1E-12,-1)"
    found = [f"MAX(({key}=LARGE({key},{k}))*({key}>=0)*{place})" for k in range(1, count + 1)]
    listing = model.at.page.table([f"Matters most, number {k}" for k in range(1, count + 1)])
    places = listing.cells("Term", found, style=theme.PLAIN)

    def ranked(column: object) -> str:
        return model.verdict.shown(when(f"@{places}>0", f"INDEX({column},@{places},1)"))

    page.heading(IMPORTANCE.heading(model.fit))
    columns, table = IMPORTANCE.columns(model.fit), page.table(count)
    table.formula(columns["terms"].label, ranked(terms.labels.formula), "ranked_terms", theme.LABEL)
    page.widen(table.ahead(), len(columns["importance"].label))
    table.report(columns["importance"], ranked(loss), "importance")
