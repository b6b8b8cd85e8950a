"""The lesson in which a straight line comes from four sums, and then meets data that defeat it."""

from collections.abc import Sequence

from xlreg.api import regress
from xlreg.examples import lesson, sunspots
from xlreg.examples.lesson import entries, equation, say, sentence, without_noise
from xlreg.workbook.assembly import work
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.plan import Plan, plan_for
from xlreg.workbook.sheets.sums import SUMS, write_sums
from xlreg.workbook.stages.points import guide
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Book, Ref, Scatter, Series

TITLE = "A straight line from four sums"
GUESS = {"a": 10, "b": 2}
CREDIT = (
    "Data: average weights of American women aged 30 to 39, by height, from The World Almanac and "
    "Book of Facts (1975), as given in R's table “women”."
)
GOOD_AND_BAD = {
    "A straight line is good for": (
        "Steady change. Where each step in x brings about the same change in y, two numbers say "
        "it all, and the slope has a plain meaning, such as pounds per inch.",
        "Little data and little effort. Four sums give one best answer, which anyone can check.",
        "Estimates within the range of the data, and a yardstick that any fancier model must beat.",
    ),
    "A straight line is bad for": (
        "Cycles, bends and ceilings. The sums give a line whatever the data look like, and never "
        "complain. Always draw the points.",
        "Wild points. A miss counts by its square, so one bad value can drag the whole line.",
        "Going far beyond the data. At a height of two feet, our line's weight is negative.",
        "Proving a cause. A slope says that x and y move together, and does not say why.",
    ),
}


def build() -> Book:
    # As bare columns, so that the rows are numbered from 1 and not by the file's lines.
    plan = plan_for(regress("Weight ~ Height", lesson.read_columns("women.csv")))
    document = Document(TITLE)
    page = Page(document, "Lesson", TITLE)
    second = Page(document, "Sunspots", "When a line is the wrong shape")
    workings = Page(document, "Sunspot fits", "The sunspot counts, and four fits")
    worked = work(document, plan)
    lesson.allow_for_rounding(worked)

    page.note(
        "Taller people tend to weigh more. How much more, per inch? We look for the line "
        "y = a + b·x, with x the height in inches and y the weight in pounds. It takes no more "
        "than adding, multiplying and two divisions. The table is on the Data sheet: change it "
        "there, and every number here follows."
    )
    page.note(CREDIT, theme.ASIDE)
    lesson.show_problem(page)
    best = entries(worked.cells_of(write_sums))
    _write_why_squares(page, plan, _write_guess(page, worked, best), best)
    _write_columns(page, plan)
    _write_normal_equations(page)
    _write_cramer(page, best)
    _write_matrices(page, plan)
    page.link(second, "Next: data that no straight line can follow.")

    sunspots.write_sunspots(second, workings, worked.chart_data)
    for heading, points in GOOD_AND_BAD.items():
        second.heading(heading)
        for point in points:
            second.note(f"•  {point}")
    lesson.write_ending(
        second,
        worked,
        "Type up to fifteen pairs of your own on the Data sheet, or up to thirty years on the "
        "Sunspot fits sheet, and clear the rest. For more, paste them into the blank template for "
        "one predictor, or run xlreg fit on your file. Both have the Sums sheet.",
    )
    return document.finish()


def _write_guess(page: Page, worked: Worked, best: list[Ref]) -> list[Ref]:
    """A line is its intercept and its slope. Gives the reader's."""
    page.heading("1. Try it by eye")
    page.note(
        "Move the dashed line by typing its two numbers. The solid line is the one that we are "
        "about to work out. To call it the best, we first need a way to score a line."
    )
    guess = [
        page.input("Your intercept, a", GUESS["a"], "guess_a", "Slides the line up or down."),
        page.input("Your slope, b", GUESS["b"], "guess_b", "Pounds per inch."),
    ]
    page.gap()
    chart_data, points = worked.chart_data, worked.responses[0].points
    x, y = points.pick("x", "each_x"), points.pick("y", "each_y")
    chart_data.heading("The lesson's picture")
    ends = chart_data.table(["Lowest", "Highest"])
    along = ends.cells("x", [f"MIN({x})", f"MAX({x})"])
    heights = ends.formula("Best line", "IF(is_sound=1,{}+{}*{},NA())".format(*best, along))
    yours = ends.formula("Your line", "{}+{}*{}".format(*guess, along))
    series = [
        Series("The table", x, y, color=theme.ACCENT, size=7),
        guide("Best line", along, heights),
        Series("Your line", along, yours, True, False, lesson.GREEN, dashed=True),
    ]
    caption = "A miss is the upright gap from the line to a point: the actual y minus the line's."
    page.plots([Plot(Scatter(None, "Height, x", "Weight, y", series, legend=True), caption)], 1)
    return guess


def _write_why_squares(page: Page, plan: Plan, guess: list[Ref], best: list[Ref]) -> None:
    page.heading("2. Why the misses are squared")
    page.note(
        "Could we just add up the misses? Imagine a flat line that gives everyone the average "
        "weight. It ignores height, yet its misses add up to 0, because those above cancel those "
        "below. Squares are never negative, so nothing cancels, and the three lines fall into a "
        "sensible order. Try as you like: your sum of squares will not go below the best line's."
    )
    lines: dict[str, Sequence[object]] = {
        "your": guess,
        "flat": ("sum_y/sum_count", 0),
        "best": best,
    }
    table, sums = lesson.row_table(page, plan), {}
    for name, (intercept, slope) in lines.items():
        miss = without_noise(f"each_y-each_count*{intercept}-{slope}*each_x")
        misses = table.formula(f"Miss from {name} line", miss, style=theme.TWO_PLACES)
        squares = table.formula("Squared", f"{misses}^2", style=theme.TWO_PLACES)
        sums[f"misses_{name}"] = misses, without_noise(f"SUM({misses})")
        sums[f"squares_{name}"] = squares, f"SUM({squares})"
    lesson.totals(page, sums, theme.TWO_PLACES)
    page.note(
        "Dropping the minus signs would also stop the cancelling. Squares are the usual choice "
        "because their sum is a smooth bowl with one lowest point, which a formula can find. They "
        "also count one large miss as worse than several small ones."
    )


def _write_columns(page: Page, plan: Plan) -> None:
    page.heading("3. Two more columns, and their sums")
    page.note(
        "Beside each x and y, write x² and the product xy. Then add up each column. The sign Σ "
        "means “the sum of”, and n is the number of rows."
    )
    table, sums = lesson.row_table(page, plan), {}
    for key, label in SUMS.items():
        header = "Used" if key == "count" else label.removeprefix("Σ")
        column = table.formula(header, f"each_{key}", style=theme.PLAIN)
        sums[f"lesson_sum_{key}"] = column, f"sum_{key}"
    lesson.totals(page, sums, theme.PLAIN)


def _write_normal_equations(page: Page) -> None:
    page.heading("4. The two normal equations")
    page.note(
        "We want the a and b that make S = Σ(y − a − b·x)² least. At the bottom of a bowl the "
        "ground is level: a tiny change in a or in b leaves S as it is. The rates of change, or "
        "derivatives, are −2·Σ(y − a − b·x) and −2·Σ[x·(y − a − b·x)]. Set each to 0, divide by "
        "−2, and split the sums. Each of the n rows holds one a, which makes n·a:"
    )
    page.note("n·a + (Σx)·b = Σy", theme.EQUATION)
    page.note("(Σx)·a + (Σx²)·b = Σxy", theme.EQUATION)
    page.note("Now put in the sums from the table.")
    for row, keys in enumerate((("count", "x", "y"), ("x", "xx", "xy")), 1):
        spelled = sentence("{}·a + {}·b = {}", *(f"sum_{key}" for key in keys))
        say(page, spelled, f"normal_equation_{row}")


def _write_cramer(page: Page, best: list[Ref]) -> None:
    page.heading("5. Solve them by Cramer's rule")
    page.note(
        "The determinant of four numbers in a square is top left times bottom right, minus top "
        "right times bottom left. We need three. D takes the numbers that multiply a and b. For "
        "Da, the right-hand sides replace a's column; for Db, they replace b's."
    )
    of_a, of_b, right = ("sum_count", "sum_x"), ("sum_x", "sum_xx"), ("sum_y", "sum_xy")
    for label, name, first, second in (
        ("D", "determinant", of_a, of_b),
        ("Da", "determinant_a", right, of_b),
        ("Db", "determinant_b", of_a, right),
    ):
        table = page.table(["First equation", "Second equation"], label)
        for column in (first, second):
            header = {of_a: "a's column", of_b: "b's column", right: "Right side"}[column]
            table.cells(header, column, style=theme.PLAIN)
        factors = first[0], second[1], second[0], first[1]
        say(page, sentence(label + " = {}×{} − {}×{} = {}", *factors, name), f"{name}_spelled")
        page.gap()
    page.note("Each unknown is its own determinant divided by D.")
    a, b = best
    for letter, value in (("a", a), ("b", b)):
        division = f"{letter} = D{letter} / D = {{}} / {{}} = {{}}"
        say(page, sentence(division, f"determinant_{letter}", "determinant", value, digits=7))
    say(page, equation("y", [(a, ""), (b, "x")]), "best_equation")
    page.note(
        "The slope b is the answer to our question: so many pounds for each inch. The intercept a "
        "only sets the line's level, since nobody is 0 inches tall. If every x were the same, D "
        "would be 0, and no one line would be best."
    )


def _write_matrices(page: Page, plan: Plan) -> None:
    terms = plan.fit.terms
    page.heading("6. The matrices say the same")
    page.note(
        "Later sheets solve this problem with matrices, from a table X that holds a column of "
        "ones beside x. Look at what it finds in XᵀX and Xᵀy: our sums. It is solving the same two "
        "equations, in a way that also works for many predictors."
    )
    lesson.side_by_side(page, terms, "XᵀX and Xᵀy", (terms, "XtX"), ("Xᵀy", "Xty"))
    table = page.table(["a, the intercept", "b, the slope"])
    for header, name in (("By sums", "cramer"), ("By matrices", "b")):
        table.formula(
            header, lesson.coefficients(name), header.lower().replace(" ", "_"), theme.RESULT
        )
    page.gap()
