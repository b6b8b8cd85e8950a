"""The textbook's route for a logistic or Poisson model: weighted least squares, repeated."""

import re

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import first_of, or_blank, when
from xlreg.workbook.sheets.steps import write_standard_errors
from xlreg.workbook.stages.likelihood import Maximum
from xlreg.workbook.stages.rounds import SETTLED
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref, Style

ROUNDS_IN_FULL = 2
MOST_ROWS_BEFORE_MATRICES = 40  # a longer table gets a sheet of its own, or it would bury them
COEFFICIENTS_FOLLOWED = 4
BARE = Style(align="right")


def write_round_steps(worked: Worked, maximum: Maximum, first_page: Page) -> None:
    model, plan = worked.model, worked.inputs.plan
    page = first_page
    if not plan.is_small:
        description = "The first rounds in full, and the later ones converging."
        page = worked.page("Rounds", "Least squares, repeated", description, SheetRole.TEXTBOOK)
    page.heading("Why it takes rounds")
    page.note(maximum.outcomes.family.why_rounds)
    last = None
    for number in range(1, ROUNDS_IN_FULL + 1):
        rows_page = page
        if plan.height > MOST_ROWS_BEFORE_MATRICES:
            title, description = f"Round {number}, row by row", "Each row's weight and response."
            rows_page = worked.page(f"Round {number}", title, description, SheetRole.TEXTBOOK)
            rows_page.printed.at_all = plan.has_printable_rows
        page.heading(f"Round {number}")
        last = _write_round(page.suffixed(f"_{number}"), rows_page, model, maximum, last)
    _write_convergence(page, model, maximum)
    description = "Standard errors, from the last round's weights."
    _write_errors(worked.page("Errors", "How sure it is", description, SheetRole.TEXTBOOK), model)


def _write_round(
    page: Page, rows_page: Page, model: Solved, maximum: Maximum, last: Ref | None
) -> Ref:
    """One round in X itself, from the `last` one's coefficients. Gives the new ones.

    The rows go on `rows_page`, which may be the same sheet.
    """
    terms, x, suffix = model.columns.labels, model.design.x, page.suffix
    is_apart = rows_page.sheet is not page.sheet
    page.note(
        (
            "Start from the last round's b. "
            if last
            else "There is no b yet, so each row starts from its own outcome, softened by a half. "
        )
        + "The weight w is the outcome's variance there. The working response z is where the line "
        "would have to be to meet the outcome, if the curve were straight."
        + (f" The rows are on the sheet {rows_page.sheet.title}." if is_apart else "")
    )
    for name, formula in _row_formulas(model, maximum, last, suffix).items():
        page.show_formula(formula, name + suffix)
    table = model.inputs.row_table(rows_page.suffixed(suffix) if is_apart else page)
    weight, working = write_round_rows(table, model, maximum, last)
    if is_apart:
        table.freeze()

    page.gap()
    page.note("Now regress z on X with those weights, as for any weighted least squares.")
    weighted = f"TRANSPOSE({x}*{weight})"
    xtwx = page.matrix("XtWX", f"MMULT({weighted},{x})", terms, terms)
    xtwz = page.matrix("XtWz", f"MMULT({weighted},{working})", terms, ["XᵀWz"])
    page.gap()
    page.show_formula(f"MMULT(MINVERSE({xtwx}),{xtwz})", f"b{suffix}")
    table = page.table(terms)
    b = table.formula("b", f"MMULT({model.factor.inverted(xtwx)},{xtwz})", "b", theme.RESULT)
    if last:
        table.formula("Step from the last b", f"{b}-{last}", "step")
    return b


def write_round_rows(
    table: SheetTable, model: Solved, maximum: Maximum, last: Ref | None
) -> tuple[Ref, Ref]:
    """Gives the weights and the working response."""
    family, used = maximum.outcomes.family, model.inputs.rows.used
    labels = family.line_name, family.mean_header, "Weight, w", "Working response, z"
    formulas = _row_formulas(model, maximum, last, table.page.suffix)
    table.formula("Outcome, y", model.actual, style=theme.PLAIN)
    *_, weight, working = (
        table.formula(label, f"IF({used}=1,{formula},0)", name, theme.FIXED)
        for label, (name, formula) in zip(labels, formulas.items(), strict=True)
    )
    return weight, working


def _row_formulas(model: Solved, maximum: Maximum, last: Ref | None, suffix: str) -> dict[str, str]:
    """By the name of each column. They are shown before they are placed, so they go by names."""
    outcomes, x = maximum.outcomes, model.design.x
    line, mean = f"line{suffix}", f"mean{suffix}"
    family, names = outcomes.family, {"line": line, "mean": mean, "y": str(outcomes.y)}
    # The family's own text, which has only the brackets that a person would write.
    start, curve, variance = (
        re.sub("[a-z]+", lambda word: names.get(word[0], word[0].upper()), text.replace(" ", ""))
        for text in (family.start_text, family.mean_text, family.variance_text)
    )
    return {
        "line": outcomes.with_offset(f"MMULT({x},{last})") if last else start,
        "mean": curve,
        "w": variance if model.inputs.rows.weights.are_equal else f"{outcomes.weights}*{variance}",
        "z": f"{outcomes.without_offset(line)}+({outcomes.y}-{mean})/({variance})",
    }


def _write_convergence(page: Page, model: Solved, maximum: Maximum) -> None:
    rounds, outcomes, terms = maximum.rounds, maximum.outcomes, model.columns.labels
    count = min(len(terms), COEFFICIENTS_FOLLOWED)
    page.heading("Round after round")
    page.note(
        "The Solver sheet works every round in the same way, by a route that keeps more digits. "
        "The deviance measures the misfit, as the sum of squares does for a straight line. Near "
        "the end each move is about the square of the one before. The rounds stop when no row's "
        f"line moves by {float(SETTLED):.7f}."
        + (f" Only the first {count} coefficients are shown." if count < len(terms) else "")
    )
    saturated = model.at.page.fact("Greatest log-likelihood", outcomes.total(outcomes.saturated))
    taken = f"MATCH(1,{rounds.settled},0)"
    said = first_of(
        (f"{rounds.has_settled}=1", f'"It settles in "&{taken}&" rounds."'),
        otherwise='"It does not settle."',
    )
    page.live_note(said, "x", theme.EQUATION, "rounds_taken")
    table, places = page.table(rounds.settled.rows), range(rounds.settled.rows)

    def column(header: str, values: list[str], style: Style, name: str | None = None) -> None:
        """Blank for the rounds that were not needed."""
        cells = [
            or_blank(when(f"{rounds.settled[max(k - 1, 0), 0]}=0", value))
            for k, value in enumerate(values)
        ]
        table.cells(header, cells, name, style)

    number = theme.NUMBER.but(border="")
    column("Round", [str(k + 1) for k in places], BARE.but(align="left"))
    deviances = [f"2*({saturated}-{rounds.likelihoods[k, 0]})" for k in places]
    column("Deviance", deviances, number, "round_deviances")
    column("Largest move", [str(rounds.moves[k, 0]) for k in places], number)
    page.name("round_coefficients", table.ahead(count))
    for j, label in enumerate(model.columns.coding.column_labels[:count]):
        row = model.gram.basis.from_z[j, :]
        column(label, [f"SUM(MMULT({row},{rounds.effects[:, k]}))" for k in places], number)


def _write_errors(page: Page, model: Solved) -> None:
    terms, x, weights = model.columns.labels, model.design.x, model.gram.weights
    page.note(
        "At the answer, the inverse of XᵀWX is the covariance of the coefficients. There is no s² "
        "to estimate, since the model itself says how much each outcome varies. So a coefficient "
        "over its standard error is a z, and not a t. Each row's weight is on the Rows sheet."
    )
    xtwx = page.matrix("XtWX", f"MMULT(TRANSPOSE({weights.times(x)}),{x})", terms, terms)
    page.gap()
    page.show_formula(f"MINVERSE({xtwx})", "covariance")
    inverse = page.table(terms).formula(terms, model.factor.inverted(xtwx), "covariance")
    write_standard_errors(page, model, inverse, inverse, model.projection.coefficients)
