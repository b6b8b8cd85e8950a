"""The Correlations sheet: how closely each pair of the model's numbers move together."""

from xlreg.model import Expression, Polynomial
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import Live
from xlreg.workbook.layout.text import or_blank
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref

SHADES = {-1: "F4B183", 0: "FFFFFF", 1: "9DC3E6"}


def write_correlations(worked: Worked) -> None:
    model = worked.model
    places = _number_places(model)
    if len(places) < 2:
        return
    page = worked.page("Correlations", "Correlations", "Which numbers move together.")
    page.note(
        "1 means that two columns rise together along a straight line, −1 that one falls as the "
        "other rises, and 0 that no line links them. Predictors near 1 or −1 say much the same "
        "thing, so the fit can hardly tell their effects apart. All the rows that are used count "
        "alike."
    )
    fits, data = worked.inputs.plan.fits, worked.inputs.data
    names = [data.label_formula(fit.response.label) for fit in fits]
    names += [str(model.columns.names[place, 0]) for place in places]
    workings = model.at.page
    workings.heading("Sums for the correlations")
    labels = workings.table(len(names)).cells("Column", names, style=theme.LABEL)
    captions = Live(labels, labels.rows)
    products = _write_products(workings, model, places, captions)
    rows = f"ROW({products})"
    lengths = f"SQRT(MMULT({products}*({rows}=TRANSPOSE({rows})),{rows}^0))"
    ratios = or_blank(f"{products}/{lengths}/TRANSPOSE({lengths})")
    style = theme.TWO_PLACES.but(align="center")
    table = page.table(captions)
    _shade(page, table.formula(captions, model.verdict.shown(ratios), "correlation_table", style))
    page.set_height(table.header_row, min(4, 1 + max(map(len, model.fit.terms)) // 13))


def _number_places(model: Solved) -> list[int]:
    """The columns of X that are a number by itself, such as x or ln(x), and not its powers."""
    coding = model.columns.coding
    return [
        span.start
        for term, span in coding.positions.items()
        if span and len(term.factors) == 1 and isinstance(term.factors[0], Expression | Polynomial)
    ]


def _write_products(page: Page, model: Solved, places: list[int], captions: Live) -> Ref:
    """The sums of products about the means, of the responses and then of these columns of X."""
    design, rows = model.design, model.inputs.rows
    wanted = page.table(["Column of X"]).values(
        captions, [[0] * design.y.columns + [place + 1 for place in places]], style=theme.PLAIN
    )
    y_places = f"TRANSPOSE(COLUMN({design.y}))-MIN(COLUMN({design.y}))"
    picked = (
        f"MMULT({design.x},1*(TRANSPOSE({model.columns.number})={wanted}))"
        f"+MMULT({design.y},1*({y_places}=COLUMN({wanted})-MIN(COLUMN({wanted}))))"
    )

    def mean(of: str) -> str:
        return f"MMULT(TRANSPOSE({rows.used}),{of})/MAX({rows.count},1)"

    # The second pass makes the mean of a constant column exact, so that it has no correlations.
    rough = page.table(["Rough mean"]).formula(captions, mean(picked))
    means = page.table(["Mean"]).formula(captions, f"{rough}+{mean(f'{picked}-{rough}')}")
    centred = f"({picked}-{rows.used}*{means})"
    return page.table(captions).formula(captions, f"MMULT(TRANSPOSE({centred}),{centred})")


def _shade(page: Page, cells: Ref) -> None:
    from openpyxl.formatting.rule import ColorScale, FormatObject, Rule
    from openpyxl.styles import Color

    scale = ColorScale(
        [FormatObject("num", value) for value in SHADES],
        [Color(f"FF{color}") for color in SHADES.values()],
    )
    page.sheet.openpyxl.conditional_formatting.add(
        cells.local, Rule("colorScale", colorScale=scale)
    )
