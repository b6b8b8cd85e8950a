"""The lesson on maps Ax + b with several outputs, and on finding A and b from data."""

from dataclasses import dataclass, replace

import numpy as np

from xlreg.api import regress
from xlreg.examples import lesson
from xlreg.examples.lesson import BOLD, entries, equation, sentence, without_noise
from xlreg.workbook.assembly import work
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.product import Operand, write_product
from xlreg.workbook.layout.text import or_blank
from xlreg.workbook.plan import Plan, plan_for
from xlreg.xlsx import Book, Ref

TITLE = "Several outputs at once"
INPUTS, OUTPUTS = ["x1", "x2", "x3"], ["y1", "y2"]
A, B = [[1, 3, 5], [2, 4, 6]], [5, 8]
OBSERVED = [21, 29]
CASES = [[4, 2, 1], [1, 0, 2], [0, 3, 1], [2, 1, 4], [5, 4, 0], [3, 5, 3], [1, 2, 5], [6, 1, 2]]
# With the dial at 1, the first case is the observation of the first page.
NOISE = [
    [1, -1],
    [-0.5, 0.8],
    [0.7, 0.3],
    [-1.2, -0.4],
    [-0.6, 1.1],
    [0.2, -0.9],
    [0.9, 0.6],
    [-0.4, -0.2],
]


@dataclass(frozen=True)
class _Map:
    """What the reader types."""

    a: Ref
    b: Ref
    x: Ref

    def output(self, row: int, each: str = "") -> str:
        """One component, on the Data sheet's inputs; `each` is "@" to fill down."""
        terms = [f"{self.a[row, k]}*{each}data_{name}" for k, name in enumerate(INPUTS)]
        return "+".join([*terms, str(self.b[row, 0])])


def build() -> Book:
    x = np.array(CASES)
    columns = dict(zip(OUTPUTS + INPUTS, np.c_[x @ np.transpose(A) + B, x].T, strict=True))
    fits = regress("y1 + y2 ~ x1 + x2 + x3", columns)
    document = Document(TITLE)
    page = Page(document, "Lesson", TITLE)
    regression = Page(document, "Finding A and b", "Finding A and b from data")
    page.note(
        "Often the same inputs drive more than one result: three settings of a furnace, say, and "
        "both its heat and its fuel bill. An affine map, f(x) = Ax + b, handles them together. "
        "This page runs such a map forwards, and the next one finds it from data. Change any "
        "shaded cell and the rest follows."
    )
    typed, mapped = _write_map(page)
    whole = _write_one_matrix(page, typed)
    _write_components(page, whole)
    _write_error(page, mapped)
    page.link(regression, "Next: the regression that all this leads up to.")

    # The Data sheet is made from the noise, so that must stand before it is worked.
    plan = plan_for(fits)
    _write_cases(regression, plan)
    found = _write_recovered(regression, _write_normal_equations(regression, plan))
    dial, pushes = _write_noise(regression, plan, typed, f"{found}-{whole}")
    made = {
        name: f"{typed.output(row, '@')}+{dial}*@{pushes[:, row]}"
        for row, name in enumerate(OUTPUTS)
    }
    worked = work(document, replace(plan, formulas=made))
    lesson.allow_for_rounding(worked)
    lesson.write_ending(
        regression,
        worked,
        "Type your own eight cases over all five columns of the Data sheet, and this page finds "
        "their A and b. For a table of any size, run xlreg fit on your file with a model such as "
        "y1 + y2 ~ x1 + x2 + x3.",
    )
    return document.finish()


def _write_map(page: Page) -> tuple[_Map, Ref]:
    """Gives the map, and what it makes of the input."""
    page.heading("1. The map and an input")
    page.note(
        "A has a row for each output and a column for each input. b has an entry for each output: "
        "it is what comes out when every input is 0."
    )
    table = page.table(OUTPUTS, "A and b")
    a = table.values(INPUTS, A, "matrix_A", theme.INPUT)
    table.gap()
    b = table.values("b", B, "vector_b", theme.INPUT)
    x = page.table(INPUTS, "The input").values("x", CASES[0], "vector_x", theme.INPUT)

    page.heading("2. Multiply, then shift")
    page.note(
        "Each entry of Ax is the row of A to its left times the column x above it: multiply in "
        "pairs, then add."
    )
    left, right = Operand("A", a, OUTPUTS, INPUTS), Operand("x", x, INPUTS, ["Value"])
    product = write_product(page, "A_times_x", left, right, "Ax")
    page.gap()
    page.note("Adding b then shifts each output by a fixed amount.")
    table = page.table(OUTPUTS)
    table.formula("Ax", product, style=theme.PLAIN)
    table.formula("b", b, style=theme.PLAIN)
    return _Map(a, b, x), table.formula("Ax + b", f"{product}+{b}", "mapped", BOLD)


def _write_one_matrix(page: Page, typed: _Map) -> Ref:
    page.heading("3. The same with one matrix")
    page.note(
        "Put b beside A as one more column, and put a 1 under x. In the product, b meets that 1 "
        "and is simply added. The shift has become part of the multiplication, and one matrix, "
        "[A b], holds the whole map."
    )
    table = page.table(OUTPUTS, "[A b]")
    whole = page.name("A_with_b", table.ahead(len(INPUTS) + 1))
    table.formula(INPUTS, typed.a, style=theme.PLAIN)
    table.formula("b", typed.b, style=theme.PLAIN)
    inner = [*INPUTS, "b"]
    cells = [*entries(typed.x), "1"]
    x = page.table([*INPUTS, "The extra 1"]).cells("x with a 1", cells, "x_with_1", theme.PLAIN)
    page.gap()
    left = Operand("[A b]", whole, OUTPUTS, inner)
    right = Operand("x with a 1", x, [*INPUTS, "1"], ["Value"])
    write_product(page, "mapped_at_once", left, right, "f(x)")
    return whole


def _write_components(page: Page, whole: Ref) -> None:
    page.heading("4. One function for each output")
    page.note(
        "An output uses its own row of [A b] and no other. So the map is really two ordinary "
        "equations side by side, called its component functions."
    )
    _write_equations(page, whole, "f{}(x)", "component")


def _write_equations(page: Page, matrix: Ref, left: str, name: str) -> None:
    for row in range(matrix.rows):
        terms = [(matrix[row, k], symbol) for k, symbol in enumerate([*INPUTS, ""])]
        text = or_blank(equation(left.format(row + 1), terms))
        page.live_note(text, "x", theme.EQUATION, f"{name}_{row + 1}")


def _write_error(page: Page, mapped: Ref) -> None:
    page.heading("5. Compare with an observation")
    page.note(
        "Suppose that we measure the two outputs and get y. The error here is fitted minus "
        "observed, so a negative entry says that the map came out too low, and a positive one too "
        "high. A residual is the opposite, observed minus fitted. Squaring makes them agree."
    )
    table = page.table(OUTPUTS, "Fitted minus observed")
    table.formula("Fitted, f(x)", mapped, style=theme.PLAIN)
    observed = table.values("Observed, y", OBSERVED, "observed", theme.INPUT)
    gap = f"{mapped}-{observed}"
    tidy = f"IF(ABS({gap})>1E-13*ABS({mapped}),{gap},0)"
    error = table.formula("Error, f(x) − y", tidy, "map_error", BOLD)
    table.formula("Residual", f"0-{error}", "map_residual", theme.PLAIN)
    squares = table.formula("Squared", f"{error}^2", style=theme.PLAIN)
    [total] = lesson.totals(page, {"squared_error": (squares, f"SUM({squares})")})
    spelled = sentence("Squared error: {}² + {}² = {}", *entries(error), total, digits=6)
    page.live_note(or_blank(spelled), "x", theme.EQUATION, "squared_error_spelled")
    page.note("That is the squared length of the error vector: one number for both outputs.")
    page.gap()


def _write_cases(page: Page, plan: Plan) -> None:
    page.note(
        "So far we knew the map and worked out its outputs. Regression turns this round: we know "
        "inputs and outputs, and look for the A and b whose squared errors, added over all the "
        "cases, are least."
    )
    lesson.show_problem(page)
    page.heading("1. Eight cases")
    page.note(
        "We made up the inputs, which are on the Data sheet. The outputs come from the A and b of "
        "the first page, so we know what the answer should be. Now pretend that we do not."
    )
    table = lesson.row_table(page, plan)
    for name in INPUTS + OUTPUTS:
        table.formula(name, f"data_{name}", style=BOLD if name in OUTPUTS else theme.PLAIN)


def _write_normal_equations(page: Page, plan: Plan) -> Ref:
    terms = plan.fit.terms
    page.heading("2. Stack the cases")
    page.note(
        "Each case's x, with its extra 1, becomes a row of X, and its outputs become a row of Y. "
        "Regression puts the 1 first and calls its coefficient the intercept. We want XB close to "
        "Y, where B has a column of unknowns for each output."
    )
    lesson.side_by_side(
        page, lesson.row_labels(plan), "X and Y", (terms, "design_X"), (OUTPUTS, "response_y")
    )

    page.heading("3. Solve for both outputs together")
    page.note(
        "The total squared error is y1's part plus y2's part, and each depends on its own column "
        "of B. So each is an ordinary regression, solved by multiplying both sides by Xᵀ: "
        "XᵀXB = XᵀY. The two share X, so one inverse serves both: B = (XᵀX)⁻¹XᵀY. The Steps sheet, "
        "which calls this matrix b, lays out every product."
    )
    lesson.side_by_side(page, terms, "XᵀX and XᵀY", (terms, "XtX"), (OUTPUTS, "Xty"))
    table = page.table(terms, "(XᵀX)⁻¹ and B")
    table.formula(terms, "XtX_inverse")
    table.gap()
    return table.formula(OUTPUTS, lesson.coefficients("b"), "solved_B", theme.RESULT)


def _write_recovered(page: Page, solved: Ref) -> Ref:
    page.heading("4. Read off A and b")
    page.note(
        "Turn B on its side, so that each output has a row again, and move the intercepts to the "
        "end. That is [A b]. With no noise it is the very map that made the data."
    )
    table = page.table(OUTPUTS, "Found")
    found = page.name("found", table.ahead(len(INPUTS) + 1))
    table.formula(INPUTS, f"TRANSPOSE({solved[1:, :]})", "found_A", theme.RESULT)
    table.formula("b", f"TRANSPOSE({solved[0, :]})", "found_b", theme.RESULT)
    page.gap()
    _write_equations(page, found, "y{}", "found_equation")
    return found


def _write_noise(page: Page, plan: Plan, typed: _Map, difference: str) -> tuple[Ref, Ref]:
    """Gives the dial and the pushes."""
    page.heading("5. Add noise")
    page.note(
        "Real outputs are never exact. The dial gives each one a fixed push, and the map that we "
        "find drifts away from the one that you typed."
    )
    dial = page.input("Noise dial", 0, "noise_dial", "Try 1: the first case gets the push (1, −1).")
    page.gap()
    drift = or_blank(without_noise(difference))
    page.table(OUTPUTS, "Found minus typed").formula([*INPUTS, "b"], drift, "drift")
    page.gap()
    page.note(
        "Here is each case's squared error, as on the first page, under both maps. With noise, the "
        "map that we found has the smaller total. No map suits these eight cases better, not even "
        "the one that made them."
    )
    table, sums = lesson.row_table(page, plan), {}
    pushes = table.values(
        [f"Push on {name}" for name in OUTPUTS], NOISE, "noise_pattern", theme.INPUT
    )
    errors = {
        "typed": [
            f"IF(row_used=1,{typed.output(row)}-data_{name},0)" for row, name in enumerate(OUTPUTS)
        ],
        "found": [
            f"(INDEX(response_y,0,{row + 1})-INDEX(Xb,0,{row + 1}))" for row in range(len(OUTPUTS))
        ],
    }
    for name, parts in errors.items():
        squared = "+".join(f"{without_noise(part)}^2" for part in parts)
        squares = table.formula(f"Squared error, {name} map", squared, style=theme.FIXED)
        sums[f"total_error_{name}"] = squares, f"SUM({squares})"
    lesson.totals(page, sums, theme.FIXED)
    return dial, pushes
