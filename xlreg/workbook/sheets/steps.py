"""The textbook's stages: on one sheet for a small problem, else a sheet per group."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlreg.report.stages import STAGES, stage
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.cofactors import write_inverse_by_hand
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.product import Operand, write_product
from xlreg.workbook.layout.table import Captions, Live
from xlreg.workbook.layout.text import when
from xlreg.workbook.stages.design import Columns, Matrices, data_cases, write_design
from xlreg.workbook.stages.dropped import LONGEST_NOTE
from xlreg.workbook.stages.inputs import Inputs
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref, Style, quote

PREVIEW_ROWS = 6
X_FOR_ROUNDS = (
    "X has a row for each case and a column for each coefficient. y holds the outcomes: counts, or "
    "1 for a yes and 0 for a no. We want the b under which those outcomes are likeliest."
)
UNDEFINED = '"undefined"'
SINGULAR = (
    "XᵀX is singular, so the row and column of each dropped term are left out of the inverse. "
    "They hold zeros, and so does that term's b. "
)


class Textbook(NamedTuple):
    inverse: Ref
    identity: Ref
    b: Ref  # a column for each response


def write_design_step(columns: Columns) -> tuple[Page, Callable[[object], Ref], Matrices]:
    """Gives the sheet, what puts the workbook's message on it, and X and y."""
    inputs, plan = columns.inputs, columns.inputs.plan
    tab, title, description = (
        ("Steps", "From X and y to the answer", "Every matrix, as it is done by hand.")
        if plan.is_small
        else ("X and y", "The problem as matrices", "The design matrix and the response.")
    )
    page, show_problem = inputs.open_page(tab, title, SheetRole.TEXTBOOK, description)
    page.printed.at_all = plan.has_printable_rows
    if not plan.fit.family.is_least_squares:
        page.heading("X and y")
        page.note(X_FOR_ROUNDS)
    else:
        _introduce(page, inputs, "X")
    page.note("A row that is left out holds hidden zeros, which add nothing to a sum.", theme.ASIDE)
    for feature in columns.coding.features[:1]:
        page.show_formula(columns.formula(feature, data_cases(inputs)), "A typical column")
    table = inputs.row_table(page, "X and y")
    if not plan.is_small:
        table.freeze()
    return page, show_problem, write_design(table, columns, plan.fits)


def write_later_steps(worked: Worked, first_page: Page) -> Textbook:
    inputs, models = worked.inputs, [response.model for response in worked.responses]
    equations, fitting, errors = (
        first_page if inputs.plan.is_small else worked.page(*words, SheetRole.TEXTBOOK)
        for words in (
            ("Normal equations", "Solving for b", "Xᵀ, XᵀX, its inverse, Xᵀy and b."),
            ("Residuals", "How well it fits", "Fitted values, residuals and the error."),
            ("Errors", "How sure it is", "Sums of squares and standard errors."),
        )
    )
    fitting.printed.at_all = inputs.plan.has_printable_rows
    textbook = _write_normal_equations(equations, worked.model)
    residuals = _write_fitted(fitting, models, textbook.b)

    def page_for(model: Solved) -> Page:
        if len(models) > 1:
            errors.note(f"For {model.fit.response.label}", theme.EQUATION)
        return errors.suffixed(model.at.page.suffix)

    _introduce(errors, inputs, "squares")
    variances = [_write_squares(page_for(m), m, textbook.b, residuals) for m in models]
    _introduce(errors, inputs, "covariance")
    for model, variance in zip(models, variances, strict=True):
        _write_covariance(page_for(model), model, textbook, variance)
    return textbook


def _introduce(page: Page, inputs: Inputs, key: str) -> None:
    described = stage(key, inputs.plan.is_weighted)
    page.heading(f"{list(STAGES).index(key) + 1}. {described.title}")
    page.note(described.explanation)


def _responses(inputs: Inputs) -> Captions:
    first, *others = (fit.response.label for fit in inputs.plan.fits)
    return [first, *others] if others else inputs.data.label(first)


def _own(model: Solved, cells: Ref) -> Ref:
    """One response's column of cells that have a column for each."""
    return cells[:, model.inputs.plan.fits.index(model.fit)] if cells.columns > 1 else cells


def _left_over(model: Solved) -> Style:
    """Shows an exact fit's rounding noise as 0."""
    return theme.NUMBER.but(zero_below=model.squares.noise_floor)


def _write_normal_equations(page: Page, model: Solved) -> Textbook:
    inputs, design, weights = model.inputs, model.design, model.gram.weights
    plan, terms, rows = inputs.plan, model.columns.labels, inputs.rows.labels
    t = "XᵀW" if plan.is_weighted else "Xᵀ"

    def product(key: str, name: str, title: str, left: Operand, right: Operand) -> Operand:
        _introduce(page, inputs, key)
        if plan.is_small:
            cells = write_product(page, name, left, right, title)
        else:
            formula = f"MMULT({left.cells},{right.cells})"
            style = theme.FIXED if key == "identity" else theme.NUMBER
            cells = page.matrix(name, formula, left.rows, right.columns, style)
        return Operand(title, cells, left.rows, right.columns)

    def preview(name: str, formula: str) -> Ref:
        page.note(f"Preview: the first {count} of its {plan.height:,} columns.", theme.ASIDE)
        first_rows = Live(inputs.rows.label_cells[:count, :], count, theme.ROW_NUMBER)
        return page.matrix(name, formula, terms, first_rows)

    _introduce(page, inputs, "Xt")
    transpose: Ref | str = f"TRANSPOSE({weights.times(design.x)})"
    if plan.is_small:
        style = theme.suited_to(page.document.values(design.x))
        transpose = page.matrix("Xt", str(transpose), terms, rows, style)
    else:
        count = min(PREVIEW_ROWS, plan.height)
        first = f"{design.x[:count, :]}" + f"*{weights.column[:count, :]}" * plan.is_weighted
        first_columns = preview("Xt_preview", f"TRANSPOSE({first})")
    xt = Operand(t, transpose, terms, rows)
    xtx = product("XtX", "XtX", f"{t}X", xt, Operand("X", design.x, rows, terms))
    inverse = Operand(f"({t}X)⁻¹", _write_inverse(page, model, xtx.placed), terms, terms)
    identity = product("identity", "identity_check", "I", inverse, xtx)
    if plan.is_small:
        product("pseudoinverse", "pseudoinverse", f"{inverse.title}{t}", inverse, xt)
    else:
        _introduce(page, inputs, "pseudoinverse")
        preview("pseudoinverse_preview", f"MMULT({inverse.cells},{first_columns})")
    xty = product("Xty", "Xty", f"{t}y", xt, Operand("y", design.y, rows, _responses(inputs)))
    return Textbook(inverse.placed, identity.placed, product("b", "b", "b", inverse, xty).placed)


def _write_inverse(page: Page, model: Solved, xtx: Ref) -> Ref:
    terms, is_small = model.columns.labels, model.inputs.plan.is_small
    _introduce(page, model.inputs, "inverse")
    all_in_use = f"{model.factor.rank}={len(terms)}"
    why = f'IF({all_in_use},"",{quote(SINGULAR)}&{model.dropped.note})'
    page.live_note(model.verdict.shown(why), LONGEST_NOTE, theme.ASIDE)
    style: Style = theme.NUMBER
    if is_small:
        style = theme.suited_to(np.linalg.pinv(np.nan_to_num(page.document.values(xtx))))
    page.show_formula(f"MINVERSE({xtx})", "XtX_inverse")
    formula = f"IF({all_in_use},MINVERSE({xtx}),{model.factor.inverted(xtx)})"
    inverse = page.table(terms).formula(terms, formula, "XtX_inverse", style)
    if is_small and len(terms) in (2, 3):
        write_inverse_by_hand(page, xtx, terms)
    return inverse


def _write_fitted(page: Page, models: list[Solved], b: Ref) -> Ref:
    """Gives the residuals, which hold text in a row that is left out."""
    inputs, design, terms = models[0].inputs, models[0].gram.basis.design, models[0].columns.labels
    rows, several = inputs.rows, len(models) > 1
    labels = [f" {model.fit.response.label}" * several for model in models]

    _introduce(page, inputs, "fitted")
    xb = f"MMULT({design.x},{b})"
    if inputs.plan.is_small:
        x = Operand("X", design.x, rows.labels, terms)
        xb = str(write_product(page, "Xb", x, Operand("b", b, terms, _responses(inputs)), "Xb"))
        page.gap()
    page.show_formula(xb, "fitted")
    page.show_formula(f"{design.y}-fitted", "residuals")
    lengths = page.table([f"Length of the error{several * ' in'}{label}" for label in labels])
    table = page.table(rows.labels, per_row=True)
    table.formula([f"Actual{label}" for label in labels], rows.shown(design.y))
    fitted = table.formula([f"Fitted{label}" for label in labels], rows.shown(xb), "fitted")
    residuals = table.formula(
        [f"Residual{label}" for label in labels],
        rows.shown(f"{design.y}-{fitted}"),
        "residuals",
        _left_over(models[0]),
    )
    cells = lengths.reserve("√Σ residual²")
    for k, model in enumerate(models):
        root = f"SQRT({_sum_of_squares(model, residuals)})"
        lengths.suffixed(model.at.page.suffix).put(
            cells[k, 0], root, "error_length", _left_over(model)
        )
    if not inputs.plan.is_small:
        table.freeze()
    return residuals


def _sum_of_squares(model: Solved, residuals: Ref) -> str:
    own, weights = _own(model, residuals), model.gram.weights
    return f"SUMSQ({own})" if weights.are_equal else f"SUMPRODUCT({weights.column},{own},{own})"


def _write_squares(page: Page, model: Solved, b: Ref, residuals: Ref) -> Ref:
    """Gives the variance of the errors."""
    weights, df, small = model.gram.weights, model.counts.df_residual, _left_over(model)
    weight, design = weights.column, model.design
    y, fitted = str(_own(model, design.y)), f"MMULT({design.x},{_own(model, b)})"
    if model.fit.intercept:
        mean = page.worked_fact("Mean of y", f"SUMPRODUCT({weight},{y})/{weights.total}", "mean_y")
        y, fitted = f"({y}-{mean})", f"({fitted}-{mean})"
    else:
        page.note("With no intercept, variation is measured from 0 (uncentred).", theme.ASIDE)
    explained = page.worked_fact("Explained", f"SUMPRODUCT({weight},{fitted}^2)", "ss_regression")
    left = page.worked_fact("Residual", _sum_of_squares(model, residuals), "ss_residual", small)
    total = page.worked_fact("Total", f"SUMPRODUCT({weight},{y}^2)", "ss_total")
    page.worked_fact("R²", f"IFERROR({explained}/{total},{UNDEFINED})", "explained_share")
    return page.worked_fact("s²", f"IF({df}>0,{left}/{df},{UNDEFINED})", "s_squared", small)


def _write_covariance(page: Page, model: Solved, textbook: Textbook, variance: Ref) -> None:
    terms, inverse = model.columns.labels, textbook.inverse
    classical = f"IFERROR({variance}*{inverse},{UNDEFINED})"
    covariance = page.matrix("covariance", classical, terms, terms, _left_over(model))
    write_standard_errors(page, model, inverse, covariance, _own(model, textbook.b))


def write_standard_errors(page: Page, model: Solved, inverse: Ref, covariance: Ref, b: Ref) -> None:
    """From the classical covariance, or else from a sandwich between the inverse of XᵀWX."""
    terms, kind = model.columns.labels, model.fit.spec.covariance
    if kind.is_robust:
        page.gap()
        page.note(kind.explanation)
        x = model.gram.weights.root_times(model.design.x)
        sandwich = (
            f"MMULT(MMULT({inverse},{kind.filling_formula(model.uncertainty.cells, x)}),{inverse})"
        )
        defined = f"IF({model.has_errors},{sandwich},{UNDEFINED})"
        covariance = page.matrix("robust_covariance", defined, terms, terms)
    page.gap()
    page.show_formula(f"SQRT(INDEX({covariance},j,j))", "Standard error j")
    roots = [
        when(
            f"IFERROR({model.factor.in_use[0, j - 1]},1)=1",
            f"IFERROR(SQRT({index(covariance, j, j)}),{UNDEFINED})",
        )
        for j in range(1, len(terms) + 1)
    ]
    table, is_small = page.table(terms), model.inputs.plan.is_small
    style = theme.suited_to(page.document.values(b)) if is_small else theme.NUMBER
    table.formula("b", b, style=style)
    table.cells("Standard error", roots, "textbook_std_errors", _left_over(model))
