"""A forecast of airline passengers, tested on two years that the models have not seen."""

from xlreg.api import compare
from xlreg.data import read_table
from xlreg.examples import DATA
from xlreg.workbook.assembly import work
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.text import when
from xlreg.workbook.plan import Plan
from xlreg.workbook.sheets.compare import write_compare
from xlreg.workbook.sheets.forecast import FITTED_COLOR, write_forecast
from xlreg.workbook.sheets.over_time import time_chart, write_times
from xlreg.workbook.sheets.summary import write_contents
from xlreg.workbook.stages.data import LONGEST_MESSAGE
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Book, Series

PASSENGERS = DATA / "passengers.csv"
TITLE = "How many will fly next year?"
MODELS = [
    "Passengers ~ trend()",
    "log(Passengers) ~ trend() + month(Month)",
    "log(Passengers) ~ poly(trend(), 2) + month(Month)",
    "log(Passengers) ~ poly(trend(), 6) + month(Month)",
]
CHAPTERS = {
    "1. A straight line": (
        "trend() counts the months. A line catches the growth, but not the summer peaks, nor that "
        "the peaks grow too."
    ),
    "2. Seasons, in percent": (
        "month() gives each month a level of its own. Taking the logarithm makes both the growth "
        "and the seasons percentages, so the peaks grow with the traffic."
    ),
    "3. Growth that slows": (
        "A steady percentage overshoots. The square of the trend lets the growth ease off, and "
        "that halves the miss."
    ),
    "4. Too much freedom": (
        "A trend of degree 6 has the highest R² of all, and the worst forecast. It bends to follow "
        "every wobble, and carries the last bend into the future. A closer fit is no proof of a "
        "better forecast: only a test on later months is."
    ),
}
CREDIT = (
    "Data: Box and Jenkins, Time Series Analysis: Forecasting and Control, 1976, Series G, as "
    "given in R's table AirPassengers."
)


def build() -> Book:
    table = read_table(PASSENGERS)
    comparison = compare(MODELS, table, holdout=24, robust="HAC")
    document = Document(TITLE)
    page = Page(document, "Story", TITLE)
    worked = work(document, Plan((comparison.best,), comparison))
    page.note(
        "The Data sheet has the world's international airline passengers, in thousands, for each "
        "month from 1949 to 1960. Four models are fitted to the first ten years, and each is "
        "tested on the last two. Every figure is a live formula; the prose describes the data as "
        "it came."
    )
    page.live_note(worked.model.verdict.problem, LONGEST_MESSAGE, theme.ALERT)
    for place, (heading, prose) in enumerate(CHAPTERS.items()):
        page.heading(heading)
        page.note(prose)
        _show_model(page, worked, place)
    _test_and_forecast(page, worked)
    write_contents(page, document.contents())
    page.gap()
    page.note(CREDIT, theme.ASIDE)
    return document.finish()


def _show_model(page: Page, worked: Worked, place: int) -> None:
    plan, forecasts = worked.inputs.plan, worked.responses[0].forecasts
    assert plan.comparison
    assert forecasts
    compared, held_out = worked.cells_of(write_compare)
    model = worked.models[plan.comparison.fits[place]]
    page.note(MODELS[place], theme.CODE)
    page.fact("R²", compared["r2"][place, 0], None, theme.FIXED, "On the fitted years.")
    miss, remark = compared["holdout_rmse"][place, 0], "RMSE, in thousands of passengers."
    page.fact("Miss on the last two years", miss, f"story_miss_{place + 1}", theme.RESULT, remark)
    page.gap()

    points, times = write_times(worked.chart_data, model, forecasts.periods)
    actual = points.formula("Actual", f"IFERROR(1*{forecasts.actual},NA())")
    line = f"IF({model.verdict.all_well}*{model.inputs.rows.used}=1,{model.amounts[1]},NA())"
    tested, guess = held_out[place]
    steps = worked.chart_data.table(tested.scored.rows)
    x, y = (
        steps.formula(f"Tested: {axis}", f"IF({tested.scored}=1,{c},NA())")
        for axis, c in (("x", tested.times), ("y", guess.predicted))
    )
    series = [
        Series("Actual", times, actual, size=3),
        Series("Fitted", times, points.formula("Fitted", line), True, False, FITTED_COLOR),
        Series("Forecast", x, y, True, False, theme.CONTRAST, width=2),
    ]
    chart = time_chart(model, f"Model {place + 1}", "Passengers", series, legend=True)
    page.plots([Plot(chart, "The forecast uses nothing from the last two years.")], across=1)


def _test_and_forecast(page: Page, worked: Worked) -> None:
    ((results, errors),) = worked.cells_of(write_forecast)
    page.heading("5. Is it better than a guess?")
    page.note(
        "Model 3 also wins on the Compare sheet, which judges from the first ten years alone, so "
        "the other sheets work it in full. It should beat a repeat of the last month or year."
    )
    misses = errors["rmse"]
    for place, label in enumerate(("Model 3", "Same as last month", "Same as last year")):
        page.fact(label, misses[place, 0], None, theme.RESULT, "RMSE on the last two years.")
    coverage, style = errors["coverage"][0, 0], theme.BY_KIND["percent"]
    page.fact("Inside its 95% range", coverage, None, style, "Of those months.")

    page.heading("6. Next year")
    page.note(
        "The Forecast sheet has each month of 1961 with its range. Now that the test is passed, "
        "type 0 for the rows held out, at the top of Data, so that the fit uses all twelve years. "
        "Then type a figure for January 1961 into its green row: the forecast moves on a month."
    )
    coming = results["typical"]
    total = when(f"COUNT({coming})={coming.rows}", f"SUM({coming})")
    page.fact("The next twelve months", total, "story_next_year", theme.COUNT, "Thousands.")
    page.note(
        "One month's error is much like the next, as Diagnostics shows, so the Summary's standard "
        "errors are Newey and West's, which allow for that. The ranges for single months take the "
        "model's shape to be right, and no data can promise that of the future."
    )
