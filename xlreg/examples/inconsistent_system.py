"""The lesson in which Ax = b has no solution, and multiplying by Aᵀ gives the next best thing."""

from dataclasses import dataclass

import numpy as np

from xlreg.api import regress
from xlreg.examples import lesson
from xlreg.examples.lesson import BOLD, entries, equation, say, sentence, without_noise
from xlreg.workbook.assembly import work
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.product import Operand, write_product
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.plan import plan_for
from xlreg.workbook.stages.points import guide
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Book, Ref, Scatter, Series, quote

TITLE = "When the equations have no solution"
POINTS = {"x": [0, 1, 2, 3], "y": [1, 3, 4, 4]}
ROWS = [f"Point {number}" for number in range(1, 5)]
LINE, PARABOLA = ["c", "m"], ["c", "m", "q"]
CURVE_POINTS = 31


@dataclass(frozen=True)
class System:
    """Ax = b, for the line or for the parabola."""

    a: Ref
    b: Ref
    gram: Ref  # AᵀA
    used: Ref  # 1 for each point that is not left out
    allowance: lesson.Allowance

    def without_noise(self, formula: str, scale: str = "") -> str:
        return without_noise(formula, scale, self.allowance.rounding)

    def say(self, page: Page, formula: str, name: str) -> None:
        say(page, formula, name, self.allowance.is_sound)


def build() -> Book:
    plan = plan_for(regress("y ~ x", POINTS))
    document = Document(TITLE)
    line = Page(document, "Lesson", TITLE)
    parabola = Page(document, "Parabola", "The same steps, for a parabola")
    worked = work(document, plan)
    chart_data = worked.chart_data

    line.note(
        "We want a straight line through four points. It turns out that there is none, and that "
        "one multiplication gives us the line that comes closest. The points are on the Data "
        "sheet: change them there, and every number here follows."
    )
    lesson.show_problem(line)
    a, b = _write_system(line, worked.model)
    _write_contradiction(line, a, b, worked.model.squares.is_exact)
    system, solution = _write_line(line, worked.model, a, b)
    _write_right_angles(line, a, _write_error(line, system, solution))
    points = worked.responses[0].points
    x, y = points.pick("x", a[:, 1]), points.pick("y", worked.model.projection.y)
    _write_chart(line, chart_data, solution, x, y, "7. The picture", "The line")
    line.link(parabola, "Next: give the line a bend, and the contradiction goes away.")

    solution = _write_parabola(parabola.suffixed("_parabola"), worked.model, system)
    _write_chart(parabola, chart_data, solution, x, y, "5. The picture", "The parabola")
    parabola.note(
        "Take care: meeting every point is no proof of a good model. With as many unknowns as "
        "points, a curve can meet any values at all, noise included, and say nothing about the "
        "next point."
    )
    lesson.write_ending(
        parabola,
        worked,
        "Type any four points on the Data sheet. For more, paste them into a blank template or run "
        "xlreg fit on your file; a column of x² beside x, or the model y ~ x + x^2, gives the "
        "parabola. Those sheets use the letters of statistics: our A is their X, our b is their y, "
        "and our solution x̂ is their b.",
    )
    return document.finish()


def _write_system(page: Page, model: Solved) -> tuple[Ref, Ref]:
    page.heading("1. Four points make four equations")
    page.note(
        "A line is y = m·x + c, with slope m and intercept c. To pass through a point it must give "
        "that point's y at that point's x. So each point makes one demand on c and m."
    )
    table, design, used = page.table(ROWS), model.gram.basis.design, model.inputs.rows.used
    x = table.formula("x", design.x[:, 1], style=theme.PLAIN)
    y = table.formula("y", design.y, style=theme.PLAIN)
    demands = [
        f'IF(INDEX({used},{k + 1},1)=1,{sentence("c + {}·m = {}", x[k, 0], y[k, 0])},"left out")'
        for k in range(len(ROWS))
    ]
    table.cells("Its equation", demands, "demands", theme.TEXT)
    page.gap()
    page.note(
        "Put the numbers that multiply c and m in a matrix A, and the right-hand sides in a column "
        "b. The four equations are then one: Ax = b. By custom the x in it is the column of "
        "unknowns, c above m, and not a point's x."
    )
    table = page.table(ROWS, "A and b")
    a = table.formula(LINE, design.x, "matrix_A", theme.PLAIN)
    table.gap()
    return a, table.formula("b", design.y, "vector_b", theme.PLAIN)


def _write_contradiction(page: Page, a: Ref, b: Ref, is_exact: Ref) -> None:
    page.heading("2. Try to solve them")
    page.note(
        "Two unknowns are used up by two equations. The first two points settle c and m, and the "
        "other two must take what they get."
    )
    slope = f"({b[1, 0]}-{b[0, 0]})/({a[1, 1]}-{a[0, 1]})"
    both_used = f"{a[0, 0]}*{a[1, 0]}=1"
    m = page.fact(
        "m, from points 1 and 2", or_blank(when(both_used, slope)), "first_m", theme.PLAIN
    )
    c = page.fact("c, from point 1", or_blank(f"{b[0, 0]}-{m}*{a[0, 1]}"), "first_c", theme.PLAIN)
    page.gap()
    table = page.table(ROWS)
    table.formula("Asks for", b, style=theme.PLAIN)
    gets = without_noise(f"{c}*{a[:, 0]}+{m}*{a[:, 1]}")
    table.formula("Gets", or_blank(gets), "first_gets", theme.PLAIN)
    page.gap()
    verdicts = (
        quote("These points do lie on one line, so this time the system is consistent."),
        quote("No c and m satisfy every equation. The system is inconsistent."),
    )
    say(page, "IF({}=1,{},{})".format(is_exact, *verdicts), "consistency")


def _write_line(page: Page, model: Solved, a: Ref, b: Ref) -> tuple[System, Ref]:
    page.heading("3. Multiply both sides by Aᵀ")
    page.note(
        "If Ax cannot equal b, let it come as near as it can. The recipe is to multiply both "
        "sides, from the left, by Aᵀ, which is A with its rows turned into columns. That gives "
        "AᵀAx̂ = Aᵀb, the normal equations, which always have a solution. The hat on x̂ marks it "
        "as the best we can do. Step 6 shows why this works."
    )
    at = page.matrix("At", f"TRANSPOSE({a})", LINE, ROWS, theme.PLAIN)
    page.gap()
    page.note(
        "First the left side. Each entry of a product is the row to its left times the column "
        "above it: multiply in pairs, then add."
    )
    transposed = Operand("Aᵀ", at, LINE, ROWS)
    gram = write_product(page, "AtA", transposed, Operand("A", a, ROWS, LINE), "AᵀA")
    page.gap()
    page.note("Then the right side.")
    right = write_product(page, "Atb", transposed, Operand("b", b, ROWS, ["b"]), "Aᵀb")

    page.heading("4. Solve the two equations that are left")
    system = _system(page, model, a, b, gram)
    solution = _solve(page, system, LINE, at, right)
    c, m = entries(solution)
    say(page, equation("y", [(m, "x"), (c, "")]), "best_equation")
    return system, solution


def _system(page: Page, model: Solved, a: Ref, b: Ref, gram: Ref) -> System:
    workings = model.at.page.suffixed(page.suffix)
    allowance = lesson.write_allowance(workings, gram, f"MINVERSE({gram})", b)
    return System(a, b, gram, model.inputs.rows.used, allowance)


def _solve(page: Page, system: System, unknowns: list[str], at: Ref, right: Ref) -> Ref:
    gram, used, is_sound = system.gram, system.used, f"{system.allowance.is_sound}=1"
    page.note("Written out, AᵀAx̂ = Aᵀb has one equation for each unknown.")
    text = " + ".join(f"{{}}·{unknown}" for unknown in unknowns) + " = {}"
    for row in range(gram.rows):
        numbers = [gram[row, column] for column in range(gram.columns)]
        system.say(page, sentence(text, *numbers, right[row, 0]), f"normal_equation_{row + 1}")

    page.note("The inverse of AᵀA undoes it, and leaves x̂ = (AᵀA)⁻¹Aᵀb.")
    inverse = page.matrix("AtA_inverse", f"MINVERSE({gram})", unknowns, unknowns, theme.PLAIN)
    solved = system.without_noise(f"MMULT({inverse},{right})", f"*SQRT(MMULT({at}*{at},{used}))")
    table = page.table(unknowns)
    solution = table.formula("x̂", f"IF({is_sound},{solved},NA())", "x_hat", BOLD)
    pairs, spelled = " + ".join(["{}×{}"] * len(unknowns)), []
    for row in range(inverse.rows):
        factors = [c for k, entry in enumerate(entries(right)) for c in (inverse[row, k], entry)]
        spelled.append(when(is_sound, sentence(pairs, *factors, digits=6)))
    table.cells("From", spelled, "x_hat_spelled", theme.REMARK.but(align="left"))
    page.gap()
    return solution


def _write_error(page: Page, system: System, solution: Ref) -> Ref:
    page.heading("5. Measure the error")
    page.note(
        "Ax̂ is what the line gives at each point, and e = b − Ax̂ is how far each point lies "
        "above it. These four numbers make the error vector. Its length comes as in Pythagoras: "
        "square, add, and take the root. No other line has a shorter one, hence the name least "
        "squares."
    )
    return _write_error_table(page, system, solution)[0]


def _write_error_table(page: Page, system: System, solution: Ref) -> tuple[Ref, Ref]:
    """Gives the error and its length."""
    table = page.table(ROWS).show_only(system.used)
    table.formula("b", system.b, style=theme.PLAIN)
    product = system.without_noise(f"MMULT({system.a},{solution})")
    reached = table.formula("Ax̂", product, "reached", theme.PLAIN)
    gaps = system.without_noise(f"{system.b}-{reached}")
    error = table.formula("e = b − Ax̂", gaps, "error_vector", theme.PLAIN)
    squares = table.formula("e²", f"{error}^2", style=theme.PLAIN)
    [total] = lesson.totals(page, {"squared_length": (squares, f"SUM({squares})")})
    return error, page.worked_fact("Length of e", f"SQRT({total})", "length_of_e", BOLD)


def _write_right_angles(page: Page, a: Ref, error: Ref) -> None:
    page.heading("6. The error is perpendicular to A's columns")
    page.note(
        "Two vectors are perpendicular when their entries, multiplied in pairs, add up to 0. Try "
        "e with each column of A."
    )
    table, sums = page.table(ROWS), {}
    table.formula("e", error, style=theme.PLAIN)
    for k, unknown in enumerate(LINE):
        column = table.formula(f"Column {unknown}", a[:, k], style=theme.PLAIN)
        pairs = table.formula(f"e × column {unknown}", f"{error}*{column}", style=theme.PLAIN)
        total = without_noise(f"SUM({pairs})", f"/SQRT(SUMSQ({column}))")
        sums[f"e_dot_{unknown}"] = pairs, total
    lesson.totals(page, sums)
    page.note(
        "This is why the recipe works. Every Ax is a mix of A's two columns, and all those mixes "
        "form a plane. b lies off that plane, and the shortest way from a point to a plane meets "
        "it at a right angle. The two sums above are Aᵀe, so we need Aᵀ(b − Ax̂) = 0. Multiply "
        "that out, and you have AᵀAx̂ = Aᵀb."
    )


def _write_parabola(page: Page, model: Solved, line: System) -> Ref:
    page.note(
        "Let the curve bend: y = c + m·x + q·x². It is no longer a straight line, but each unknown "
        "is still just multiplied by a known number, and that is all that the method needs."
    )
    lesson.show_problem(page, f"is_sound{page.suffix}")
    page.heading("1. Write Ax = b")
    page.note("A gains a column for q, which holds each point's x². b is as before.")
    table = page.table(ROWS, "A and b")
    a = page.name("matrix_A", table.ahead(len(PARABOLA)))
    table.formula(LINE, line.a, style=theme.PLAIN)
    table.formula("q", f"{line.a[:, 1]}^2", style=theme.PLAIN)
    table.gap()
    table.formula("b", line.b, style=theme.PLAIN)

    page.heading("2. Multiply both sides by Aᵀ")
    at = page.matrix("At", f"TRANSPOSE({a})", PARABOLA, ROWS, theme.PLAIN)
    gram = page.matrix("AtA", f"MMULT({at},{a})", PARABOLA, PARABOLA, theme.PLAIN)
    right = page.matrix("Atb", f"MMULT({at},{line.b})", PARABOLA, ["b"], theme.PLAIN)

    page.heading("3. Solve the three equations")
    system = _system(page, model, a, line.b, gram)
    solution = _solve(page, system, PARABOLA, at, right)
    terms = list(zip(entries(solution), ["", "x", "x²"], strict=True))
    system.say(page, equation("y", terms), "best_equation")

    page.heading("4. Measure the error")
    _, length = _write_error_table(page, system, solution)
    page.gap()
    verdicts = (
        quote("The error is 0: the parabola meets every point, so this system is consistent."),
        quote("This system is inconsistent too, and the parabola is the one that comes closest."),
    )
    system.say(page, "IF(SIGN({})=0,{},{})".format(length, *verdicts), "consistency")
    page.note(
        "Four equations in three unknowns seldom agree. The points that we began with happen to "
        "lie on a parabola; move one of them on the Data sheet, and an error appears."
    )
    return solution


def _write_chart(
    page: Page, chart_data: Page, solution: Ref, x: Ref, y: Ref, heading: str, name: str
) -> None:
    def height(at: Ref) -> str:
        first, *rest = entries(solution)
        return "+".join([str(first), *(f"{b}*{at}^{power}" for power, b in enumerate(rest, 1))])

    chart_data.gap()
    table = chart_data.table(CURVE_POINTS)
    share = table.values("Share of the way", np.linspace(-0.05, 1.05, CURVE_POINTS))
    along = table.formula("x", f"MIN({x})+{share}*(MAX({x})-MIN({x}))")
    curve = guide(name, along, table.formula(name, height(along)))
    gaps = [
        [(str(at), str(actual)), (str(at), height(at))]
        for at, actual in zip(entries(x), entries(y), strict=True)
    ]
    errors = lesson.strokes(chart_data, "Errors", gaps)
    series = [
        curve,
        Series("Errors", *errors, line=True, markers=False, color=lesson.GREEN, width=2.25),
        Series("The points", x, y, color=theme.ACCENT, size=8),
    ]
    page.heading(heading)
    caption = "Each entry of e is the upright gap between a point and the fit, if there is one."
    page.plots([Plot(Scatter(None, "x", "y", series, legend=True), caption)], across=1)
