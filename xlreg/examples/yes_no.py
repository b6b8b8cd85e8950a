"""The lesson in which a straight line fails to give a chance, and rounds of least squares do."""

import numpy as np

from xlreg.api import regress
from xlreg.data import read_table
from xlreg.examples import DATA, lesson
from xlreg.examples.lesson import entries, equation, say, sentence
from xlreg.workbook.assembly import work
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.plan import Plan
from xlreg.workbook.sheets.rounds import write_round_rows
from xlreg.workbook.stages.design import CaseCells
from xlreg.workbook.stages.likelihood import Maximum
from xlreg.workbook.stages.line import write_line
from xlreg.workbook.stages.points import guide
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Book, Ref, Scatter, Series

TITLE = "Yes or no: will an O-ring be damaged?"
FLIGHTS = DATA / "orings.csv"
THAT_MORNING = 31
ROUNDS_BY_HAND = 5
PERCENT = theme.BY_KIND["percent"]
CREDIT = (
    "Data: Dalal, Fowlkes and Hoadley, “Risk Analysis of the Space Shuttle: Pre-Challenger "
    "Prediction of Failure”, Journal of the American Statistical Association 84 (1989), as given "
    "in the table “SpaceShuttle” of R's vcd package."
)


def build() -> Book:
    table = read_table(FLIGHTS)
    # As bare columns, so that the rows are numbered from 1 and not by the file's lines.
    damaged = table.labels("Damaged")
    columns = {
        "Temperature": table.numbers("Temperature").values,
        "Damaged": [damaged.levels[code] for code in damaged.codes],
    }
    fit = regress("Damaged ~ Temperature", columns)
    plan = Plan((fit,), title=fit.family.title, first_case={"Temperature": THAT_MORNING})
    document = Document(TITLE)
    page = Page(document, "Lesson", TITLE)
    by_hand = Page(document, "By hand", "Each round by hand", 14)
    worked = work(document, plan)
    model = worked.model
    assert model.likelihood
    is_sound = model.at.page.fact(
        "Is the lesson sound?",
        f"{model.verdict.all_well}*{model.dropped.is_as_written}",
        "is_sound",
    )

    page.note(
        "Rubber O-rings sealed the joints of the space shuttle's boosters. On 7 of the 23 flights "
        "for which we have a record, some came back damaged. Challenger was to be launched on a "
        f"morning of {THAT_MORNING} °F, far colder than any before, and it was lost when a joint "
        "failed. What did the earlier flights say about the chance of damage? The table is on the "
        "Data sheet: change it there, and every number here follows."
    )
    page.note(CREDIT, theme.ASIDE)
    lesson.show_problem(page)
    asked, straight = _write_straight_line(page, model, is_sound)
    _write_log_odds(page)
    _write_curve(page, worked, model.likelihood, straight, asked)
    _write_answer(page, model, asked, is_sound)
    page.link(by_hand, "Next: how the curve is found, one round at a time.")

    _write_rounds(by_hand, model, model.likelihood, is_sound)
    lesson.write_ending(
        by_hand,
        worked,
        "Type up to 23 rows of your own on the Data sheet, with yes or no in the second column, "
        "and clear the rest. For a larger table or more predictors, run xlreg fit on your file: a "
        "response with two labels is fitted in this way unasked.",
    )
    return document.finish()


def _x(model: Solved) -> Ref:
    return model.gram.basis.design.x[:, 1]


def _write_straight_line(page: Page, model: Solved, is_sound: Ref) -> tuple[Ref, Ref]:
    """Gives the temperature that the reader asks about, and the line's two coefficients."""
    page.heading("1. Why a straight line fails")
    page.note(
        "Write 1 for a flight with damage and 0 for one without. The average of such numbers is a "
        "share, so a line through them ought to give the chance of damage at each temperature x. "
        "Least squares finds this one:"
    )
    x, workings = model.gram.basis.design.x, model.at.page
    workings.heading("The lesson's straight line")
    solved = f"MMULT(MINVERSE(MMULT(TRANSPOSE({x}),{x})),MMULT(TRANSPOSE({x}),{model.actual}))"
    straight = workings.matrix("straight_line", solved, model.columns.labels, ["b"])
    a, b = entries(straight)
    say(page, equation("chance", [(a, ""), (b, "x")]), "straight_equation")
    page.gap()
    asked = page.input("Temperature, °F", THAT_MORNING, "temperature", "Type another.")
    for label, at, name in (
        ("The line there", asked, "straight_chance"),
        ("On the warmest flight", f"MAX({_x(model)})", "straight_warmest"),
    ):
        height = when(f"{is_sound}=1", f"{a}+{b}*{at}")
        page.fact(label, or_blank(height), name, PERCENT)
    page.gap()
    page.note(
        "No chance is above 100% or below 0, but a sloping line must pass both. It also takes "
        "every flight to be equally uncertain, though one near 50% is far harder to call than one "
        "near 0."
    )
    return asked, straight


def _write_log_odds(page: Page) -> None:
    page.heading("2. A scale with no ends")
    page.note(
        "The odds are the chance of yes divided by the chance of no: 75% is 3 to 1. Odds have no "
        "upper end, and their logarithm has no lower end either. So a straight line in the log "
        "odds can never leave the scale. The last column is the way back."
    )
    chances = [0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99]
    table = page.table(len(chances))
    chance = table.values("Chance, p", chances, style=theme.INPUT.but(number_format="0%"))
    odds = table.formula("Odds, p/(1 − p)", f"{chance}/(1-{chance})", style=theme.FIXED)
    line = table.formula("Log odds, L", f"LN({odds})", "log_odds", theme.FIXED)
    table.formula("1/(1 + exp(−L))", f"1/(1+EXP(-{line}))", "and_back", PERCENT)


def _write_curve(page: Page, worked: Worked, maximum: Maximum, straight: Ref, asked: Ref) -> None:
    page.heading("3. The S-curve")
    page.note(
        "Logistic regression takes the log odds to be a + b·x, and picks the a and b under which "
        "what really happened was likeliest. Turned back into chances, that line is an S."
    )
    model, points, data = worked.model, worked.responses[0].points, worked.chart_data
    a, b = entries(model.projection.coefficients)
    say(page, equation("log odds", [(a, ""), (b, "x")]), "curve_equation")
    x, y = points.pick("x", _x(model)), points.pick("y", model.actual)
    data.heading("The lesson's picture")
    table = data.table(31)
    step = table.values("Step", np.linspace(0, 1, table.rows), style=theme.LABEL)
    low, high = f"MIN({x},{asked})", f"MAX({x},{asked})"
    along = table.formula("x", f"{low}+{step}*({high}-{low})")
    line = table.formula("Straight line", "{}+{}*{}".format(*entries(straight), along))
    curve = table.formula("S-curve", maximum.outcomes.mean(f"({a}+{b}*{along})"))
    series = [
        Series("Flights", x, y, color=theme.ACCENT, size=7),
        Series("Straight line", along, line, True, False, lesson.GREY, dashed=True),
        guide("S-curve", along, curve),
    ]
    scatter = Scatter(None, "Temperature, °F", "Chance of damage", series, True, y_format="0%")
    caption = "Flights with damage are at 100%, and the others at 0. Some dots hide others."
    page.plots([Plot(scatter, caption)], 1)


def _write_answer(page: Page, model: Solved, asked: Ref, is_sound: Ref) -> None:
    page.heading("4. The answer, and how far to trust it")
    workings = model.at.page.suffixed("_asked")
    table = workings.table(["The lesson's case"])
    ready = table.formula("Ready?", f"{is_sound}*ISNUMBER({asked})", style=theme.PLAIN)
    line = write_line(table, model, CaseCells(ready, {"Temperature": asked}, {}))
    style = PERCENT.but(number_format="0.00%")
    for label, key in (
        ("Chance of damage there", "mean"),
        ("95% range, from", "mean_lower"),
        ("95% range, to", "mean_upper"),
    ):
        shown = when(f"{ready}=1", line.prediction(key))
        page.fact(label, or_blank(shown), f"curve_{key}", style.but(bold=key == "mean"))
    page.gap()
    slope = model.projection.coefficients[1, 0]
    factor = sentence("Each degree warmer multiplies the odds by {}.", f"EXP({slope})", digits=3)
    say(page, factor, "odds_ratio")
    page.note(
        f"The range is wide because 23 flights are few. And {THAT_MORNING} °F is 22 degrees below "
        "the coldest of them, so the curve's shape is there an assumption, which no flight had "
        "tested. A damaged O-ring also did not always mean a lost shuttle. Still, nothing in the "
        "table suggests that a cold launch was safe."
    )


def _write_rounds(page: Page, model: Solved, maximum: Maximum, is_sound: Ref) -> None:
    page.note(
        "No formula gives a and b at once. But near any guess the S-curve is almost straight, so a "
        "weighted straight line can improve the guess. Each round takes the log odds L and the "
        "chance p of every flight, and adds two columns. The weight w = p·(1 − p) is largest near "
        "50%. The working response z = L + (y − p)/w is where the log odds would have to be to "
        "meet the outcome y. Then it fits a line to z from five sums."
    )
    lesson.show_problem(page, name="by_hand_problem")
    guesses: list[Ref] = []
    for number in range(1, ROUNDS_BY_HAND + 1):
        page.heading(f"Round {number}")
        page.note(
            f"L = a + b·x, with the a and b of round {number - 1}."
            if guesses
            else "There is no line yet, so start with p = 75% for a yes and 25% for a no."
        )
        own = page.suffixed(f"_hand{number}")
        guesses.append(_write_round(own, model, maximum, guesses[-1] if guesses else None))

    page.heading("They settle")
    page.note("Near the end, each round doubles the number of digits that are right.")
    table = page.table([*(f"Round {k}" for k in range(1, len(guesses) + 1)), "The Summary"])
    style = theme.PLAIN.but(number_format="0.00000000")
    for row, name in enumerate("ab"):
        values = [each[row, 0] for each in (*guesses, model.projection.coefficients)]
        cells = [when(f"{is_sound}=1", value) for value in values]
        table.cells(name, cells, f"settling_{name}", style)


def _write_round(page: Page, model: Solved, maximum: Maximum, last: Ref | None) -> Ref:
    table = model.inputs.row_table(page)
    x = table.formula("x", _x(model), style=theme.PLAIN)
    w, z = write_round_rows(table, model, maximum, last)
    factors = {"Σw": [w], "Σwx": [w, x], "Σwx²": [w, x, x], "Σwz": [w, z], "Σwxz": [w, x, z]}
    table = page.table(["Sums"])
    sw, swx, swxx, swz, swxz = (
        table.formula(label, f"SUMPRODUCT({','.join(map(str, each))})")
        for label, each in factors.items()
    )
    page.gap()
    if not last:
        page.note("The normal equations are Σw·a + Σwx·b = Σwz and Σwx·a + Σwx²·b = Σwxz:")
    for sums in ((sw, swx, swz), (swx, swxx, swxz)):
        say(page, sentence("{}·a + {}·b = {}", *sums, digits=7))
    determinant = f"({sw}*{swxx}-{swx}^2)"
    solved = [
        f"({swz}*{swxx}-{swx}*{swxz})/{determinant}",
        f"({sw}*{swxz}-{swx}*{swz})/{determinant}",
    ]
    return page.table(["a", "b"]).cells("By Cramer's rule", solved, "guess", theme.RESULT)
