"""The second half of the sums lesson: a line, two curves and a wave through sunspot counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xlreg.examples import lesson
from xlreg.examples.lesson import entries, equation
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import is_number
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.text import first_of, or_blank
from xlreg.workbook.stages.gaps import gap_marks, is_missing
from xlreg.xlsx import Ref, Scatter, Series, quote

CURVE_POINTS = 117
# Whole cycles are taken off first, so that the sine is exactly 0 at the end of each.
ANGLE = "2*PI()*({t}/cycle_years-INT({t}/cycle_years))"
CREDIT = (
    "Data: yearly sunspot numbers for 1956 to 1985, from the US National Geophysical Data Center "
    "(public domain), as given in statsmodels."
)


@dataclass(frozen=True)
class Shape:
    """`columns` maps the label of each column after the ones to its formula in {t}."""

    name: str
    columns: Mapping[str, str]
    color: str

    @property
    def key(self) -> str:
        return self.name.lower()


SHAPES = (
    Shape("Line", {"t": "{t}"}, theme.CONTRAST),
    Shape("Quadratic", {"t": "{t}", "t²": "{t}^2"}, lesson.GREEN),
    Shape("Logarithmic", {"ln(t)": "LN({t})"}, lesson.PURPLE),
    Shape("Wave", {"sine": f"SIN({ANGLE})", "cosine": f"COS({ANGLE})"}, theme.CONTRAST),
)


@dataclass(frozen=True)
class Counts:
    """The cells that every fit reads. `t` and `y` are 0 in a year that is not used."""

    year: Ref
    used: Ref
    t: Ref
    y: Ref
    first_year: Ref
    total: Ref  # the squared misses of the average
    problem: Ref


@dataclass(frozen=True)
class Fitted:
    shape: Shape
    solution: list[Ref]
    misses: Ref


def write_sunspots(page: Page, workings: Page, chart_data: Page) -> None:
    page.note(
        "Astronomers have counted the dark spots on the Sun for centuries. Here are thirty years "
        "of their counts. We number the years t = 1, 2, 3, … and fit a line by the same sums as "
        "before. Then we try a quadratic, which adds a column of t², and a logarithmic curve, "
        "which puts ln(t) in the place of t."
    )
    page.note(CREDIT, theme.ASIDE)
    counts = _write_counts(workings)
    page.live_note(counts.problem, "x", theme.ALERT)
    points, grid = _write_chart_points(chart_data, counts)
    fits = [_write_fit(workings.suffixed(f"_{shape.key}"), shape, counts) for shape in SHAPES]
    curves = [_write_curve(chart_data, grid, fit) for fit in fits]

    def plot(shown: Sequence[Series], caption: str) -> None:
        scatter = Scatter(None, "Year", "Sunspots, y", [points, *shown], True, x_format="0")
        page.plots([Plot(scatter, caption)], across=1)

    page.heading("1. A line and two curves")
    plot(curves[:-1], "The counts rise and fall again and again. None of the three can do that.")
    _write_scores(page, fits[:-1], counts.total)
    page.note(
        "R² is the share of the flat line's squared misses that a fit gets rid of: 1 is perfect, "
        "and 0 is no better than the average. The sums did nothing wrong. This is the best line "
        "there is, and it is still a poor one. The curves do a little better, mostly by bending up "
        "towards the high peak at the start."
    )
    page.link(workings, "The counts, and each fit's columns and sums.")

    page.heading("2. A shape that suits the data")
    page.note(
        "The picture suggests a wave that repeats about every eleven years. So use a sine and a "
        "cosine of that length as the columns; mixing the two lets the peaks fall anywhere. This "
        "has no more unknowns than the quadratic, and the method is the same."
    )
    page.input("Years in a cycle", 11, "cycle_years", "Try 10 or 12, and watch R².")
    page.gap()
    plot(curves[-1:], "Choosing the right columns matters more than adding more of them.")
    _write_scores(page, fits[-1:], counts.total)


def _write_counts(page: Page) -> Counts:
    source = lesson.read_columns("sunspots.csv")
    page.note(f"{CREDIT} Change any of them, or clear a cell to leave its year out.")
    page.heading("The counts")
    table = page.table(len(source["Year"]))
    year = table.values("Year", source["Year"], "spot_year", theme.INPUT)
    count = table.values("Sunspots", source["Sunspots"], "spot_count", theme.INPUT)
    used = table.formula("Used", f"{is_number(year)}*{is_number(count)}", "spot_used", theme.PLAIN)
    t = table.formula("t", f"IF({used}=1,{year}-first_year+1,0)", "spot_t", theme.PLAIN)
    y = table.formula("y", f"IF({used}=1,1*{count},0)", "spot_y", theme.PLAIN)
    page.gap()
    first = page.fact("First year", f"MIN(IF({used}=1,{year},1E+300))", "first_year", theme.PLAIN)
    mean = page.fact("Average count", f"SUM({y})/SUM({used})", "spot_mean")
    total = page.fact("Its squared misses", f"SUMSQ({y}-{used}*{mean})", "spot_total")
    marks = quote(gap_marks())
    strays = "+".join(f"SUM(1-{is_number(c)}-{is_missing(c, marks)})" for c in (year, count))
    message = first_of(
        (f"{strays}>0", quote(f"A year or a count on {page.sheet.title} is not a number.")),
        (f"SUM({used})<3", quote(f"These fits need at least three years on {page.sheet.title}.")),
    )
    problem = page.put(page.row, 1, message, style=theme.ALERT.but(wrap=False), name="spot_problem")
    page.gap()
    return Counts(year, used, t, y, first, total, problem)


def _write_fit(page: Page, shape: Shape, counts: Counts) -> Fitted:
    page.heading(f"{shape.name}: the sums and the fit")
    page.note(
        "Each row of the small table is a normal equation. Its entries are sums: the column named "
        "on the left times the column named above, added over all the years. The solution "
        "satisfies all the equations at once, and has a coefficient for each column."
    )
    labels, used, y = ["1", *shape.columns], counts.used, counts.y
    equations = page.table(labels, "Sums")
    table = page.table(y.rows)
    table.formula("Year", f'IF({used}=1,{counts.year},"left out")', style=theme.LABEL)
    table.show_only(used)
    x = page.name("spot_X", table.ahead(len(labels)))
    table.formula("1", used, style=theme.PLAIN)
    for label, formula in shape.columns.items():
        style = theme.PLAIN if "(" not in formula else theme.FIXED
        table.formula(label, f"IF({used}=1,{formula.format(t=counts.t)},0)", style=style)
    table.formula("y", y, style=theme.PLAIN)

    sums = equations.formula(labels, f"MMULT(TRANSPOSE({x}),{x})", "spot_sums", theme.TWO_PLACES)
    right = equations.formula("y", f"MMULT(TRANSPOSE({x}),{y})", "spot_right", theme.TWO_PLACES)
    equations.gap()
    trusted = f'(SUM(ABS({sums}*MINVERSE({sums})))<{lesson.MAX_CONDITION})*({counts.problem}="")'
    solved = f"IF({trusted}=1,MMULT(MINVERSE({sums}),{right}),NA())"
    solution = equations.formula("Solution", solved, "spot_solution", theme.RESULT)
    fitted = table.formula("Fitted", f"MMULT({x},{solution})", style=theme.TWO_PLACES)
    misses = table.formula("Miss", f"{y}-{fitted}", "spot_misses", theme.TWO_PLACES)
    return Fitted(shape, entries(solution), misses)


def _write_chart_points(page: Page, counts: Counts) -> tuple[Series, tuple[Ref, Ref]]:
    """The counts, and the t and year of the places where the curves are drawn."""
    page.heading("The sunspots")
    table = page.table(counts.y.rows)
    years = table.formula("Year", f"IF({counts.used}=1,{counts.year},NA())", style=theme.PLAIN)
    spots = table.formula("Count", f"IF({counts.used}=1,{counts.y},NA())", style=theme.PLAIN)
    table = page.table(CURVE_POINTS)
    share = table.values("Share of the way", np.linspace(0, 1, CURVE_POINTS))
    t = table.formula("t", f"1+{share}*(MAX({counts.t})-1)")
    grid = t, table.formula("Year", f"{counts.first_year}+{t}-1")
    return Series("Counts", years, spots, size=6), grid


def _write_curve(page: Page, grid: tuple[Ref, Ref], fit: Fitted) -> Series:
    (t, years), shape = grid, fit.shape
    columns = ["1", *(formula.format(t=t) for formula in shape.columns.values())]
    height = "+".join(f"{b}*{column}" for b, column in zip(fit.solution, columns, strict=True))
    left = years.left + 1 + SHAPES.index(shape)
    page.header(t.top - 1, left, [shape.name])
    curve = page.put(t.top, left, height, t.shape)
    return Series(shape.name, years, curve, True, False, shape.color, width=2)


def _write_scores(page: Page, fits: Sequence[Fitted], of_average: Ref) -> None:
    table = page.table([fit.shape.name for fit in fits], "Fit")
    squares, shares, equations = [], [], []
    for fit in fits:
        total = f"SUMSQ({fit.misses})"
        text = equation("y", list(zip(fit.solution, ["", *fit.shape.columns], strict=True)))
        squares.append(or_blank(total))
        shares.append(or_blank(f"1-{total}/{of_average}"))
        equations.append(f'IFERROR({text},"These years do not settle this fit.")')
    table.cells("Sum of squared misses", squares, style=theme.COUNT)
    cells = table.cells("R²", shares, style=theme.FIXED)
    for fit, cell in zip(fits, entries(cells), strict=True):
        page.name(f"spot_r2_{fit.shape.key}", cell)
    table.cells("Equation", equations, style=theme.REMARK.but(color=theme.ACCENT, align="left"))
    page.gap()
