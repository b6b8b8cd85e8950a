"""The worksheet functions. From Python they take lists of rows, and return lists of rows."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np

from xlreg import api, matrix, report
from xlreg.addin import linest, shapes, spill
from xlreg.addin.arguments import (
    Argument,
    aligned,
    cells_of,
    extent,
    flag,
    numbers,
    single,
    text_or_range,
    whole_number,
)
from xlreg.addin.registry import Function, register
from xlreg.addin.regressions import (
    fit_all,
    for_each,
    gathered,
    predictions,
    residuals_in_line,
    summary,
    with_weights,
)
from xlreg.addin.spill import Rows
from xlreg.api import Fit, Spec
from xlreg.errors import ModelError

FUNCTIONS: dict[str, Function] = {}
worksheet_function = partial(register, FUNCTIONS)

Y = Annotated[Argument, {"doc": 'The values to explain, or model text such as "Price ~ Mileage".'}]
X = Annotated[
    Argument,
    {"doc": "The predictors (default 1, 2, 3, ...), or for model text the table with its headers."},
]
Intercept = Annotated[Argument, {"doc": "FALSE to leave the intercept out. Default: TRUE."}]
Weights = Annotated[Argument, {"doc": "A weight for each row, or the header of their column."}]
Robust = Annotated[Argument, {"doc": Spec.options()["robust"].help}]
Confidence = Annotated[Argument, {"doc": "The level of the ranges. Default: 0.95."}]
Options = Annotated[
    Argument,
    {"doc": 'Further options: names and values in two columns, or text such as "holdout=0.2".'},
]
Table = Annotated[Argument, {"doc": "The data, with its headers."}]
Matrix = Annotated[Argument, {"doc": "A matrix, with a number in every cell."}]


def _after_fitting(lay_out: Callable[[list[Fit]], Rows]) -> Callable[..., Rows]:
    """Gives a function of the fits, one for each response, the arguments that make them."""

    def function(
        y: Y,
        x: X = None,
        intercept: Intercept = None,
        weights: Weights = None,
        robust: Robust = None,
        confidence: Confidence = None,
        options: Options = None,
    ) -> Rows:
        given = gathered(options, intercept=intercept, robust=robust, confidence=confidence)
        return lay_out(fit_all(y, x, weights, given))

    function.__name__ = function.__qualname__ = lay_out.__name__
    function.__doc__ = lay_out.__doc__
    return function


@worksheet_function(shapes.summary)
@_after_fitting
def REGRESS(fits: list[Fit]) -> Rows:
    """A labelled regression: a row for each term, then the fit's statistics and notes.

    The columns are term, coefficient, standard error, t, p, lower and upper. Notes name the rows
    that were left out and the terms that were dropped.
    """
    return for_each(fits, summary)


@worksheet_function(shapes.summary)
@_after_fitting
def REG_SUMMARY(fits: list[Fit]) -> Rows:
    """REGRESS under a second name, for an Excel in which another add-in has taken the first."""
    return for_each(fits, summary)


@worksheet_function(shapes.coefficients)
@_after_fitting
def REG_COEF(fits: list[Fit]) -> Rows:
    """The coefficients as a bare column, intercept first, ready for MMULT.

    A dropped term is 0. Several responses give a column each.
    """
    return spill.matrix(np.column_stack([np.nan_to_num(fit.coef) for fit in fits]))


@worksheet_function(shapes.statistics)
@_after_fitting
def REG_STATS(fits: list[Fit]) -> Rows:
    """R squared, the residual standard error, the F test and the counts, each beside its label."""
    return for_each(fits, lambda fit: spill.table(report.statistics(fit)))


@worksheet_function(shapes.anova)
@_after_fitting
def REG_ANOVA(fits: list[Fit]) -> Rows:
    """The analysis of variance: how much of y's variation the model explains."""
    return for_each(fits, lambda fit: spill.table(report.variation(fit)))


@worksheet_function(shapes.term_tests)
@_after_fitting
def REG_TERMS(fits: list[Fit]) -> Rows:
    """One F test for each whole term: does Make matter, with all its levels together?"""
    return for_each(fits, lambda fit: spill.table(report.term_tests(fit)))


@worksheet_function(shapes.residuals)
@_after_fitting
def REG_RESID(fits: list[Fit]) -> Rows:
    """Actual, fitted, residual, leverage, studentized residual and Cook's distance for each row.

    Enter it level with the input's first row, and each result lies beside its own row. It has
    a header if the input has. A row that was left out is #N/A, which charts do not draw.
    """
    return residuals_in_line(fits)


@worksheet_function()
@_after_fitting
def REG_DIAGNOSTICS(fits: list[Fit]) -> Rows:
    """Term tests, VIF, Durbin-Watson, Breusch-Pagan, duplicates and the most influential rows."""
    return for_each(fits, lambda fit: spill.sections(report.diagnostics(fit)))


@worksheet_function()
@_after_fitting
def REG_WORDS(fits: list[Fit]) -> Rows:
    """The equation, then what each coefficient means in a sentence with its units, then notes."""
    texts = [text for fit in fits for text in (report.equation(fit), *fit.sentences, *fit.notes)]
    return [[line] for line in spill.lines(texts)]


@worksheet_function(shapes.design)
@_after_fitting
def REG_DESIGN(fits: list[Fit]) -> Rows:
    """The matrix X under its terms' labels: the column of ones, transforms and coded categories.

    It has a row for each row that was used.
    """
    return [list(fits[0].terms), *spill.matrix(fits[0].design.as_written().x_with_ones())]


@worksheet_function()
@_after_fitting
def REG_STEPS(fits: list[Fit]) -> Rows:
    """Every matrix stage from X and y to the coefficients and their standard errors, labelled."""
    return for_each(fits, lambda fit: spill.sections(report.steps(fit)))


@worksheet_function(shapes.predictions)
def REG_PREDICT(
    y: Y,
    x: X,
    new_x: Annotated[Argument, {"doc": "The new cases: under x's headers, or in x's order."}],
    intercept: Intercept = None,
    weights: Weights = None,
    robust: Robust = None,
    confidence: Confidence = None,
    new_weights: Annotated[
        Argument, {"doc": "The new cases' weights. Default: the median of the weights."}
    ] = None,
    options: Options = None,
) -> Rows:
    """A prediction for each new case, with ranges for one case and for the line, and any warning.

    A logged response comes back in its own units, as both the typical and the average value.
    Several responses stand side by side. A bad case fails only its own row, with the reason.
    """
    new_x, new_weights = aligned(new_x, text_or_range(new_weights))
    if extent(new_weights) == (1, 1):
        new_weights = single(new_weights, "new_weights")
    given = gathered(options, intercept=intercept, robust=robust, confidence=confidence)
    fits = fit_all(y, x, weights, given)
    quotes = [fit.predict(new_x, new_weights, skip_bad=True) for fit in fits]
    rows = spill.beside(list(map(predictions, quotes)))
    return spill.with_notes(rows, quotes[0].remarks)


@worksheet_function(shapes.forecasts)
def REG_FORECAST(
    y: Y,
    x: X = None,
    ahead: Annotated[
        Argument,
        {"doc": "How many periods, or a table of them. Default: the last rows with y blank."},
    ] = None,
    options: Options = None,
) -> Rows:
    """A forecast for each coming period, with its ranges. Model text may use trend() and lag().

    The table's column of dates orders the rows; name another with the option time.
    """
    if extent(ahead) == (1, 1):
        ahead = single(ahead, "ahead") and whole_number(ahead, "ahead")
    fits = fit_all(y, x, None, {"time": True} | gathered(options))
    rows = spill.beside([predictions(fit.forecast(ahead)) for fit in fits])
    return spill.with_notes(rows, fits[0].notes)


@worksheet_function()
def REG_SELECT(
    model: Annotated[Argument, {"doc": 'The candidates, as model text. "Price ~ ." tries all.'}],
    table: Table,
    criterion: Annotated[
        Argument, {"doc": '"BIC", or "AIC" for a larger model. Default: BIC.'}
    ] = None,
    options: Options = None,
) -> Rows:
    """Chooses the predictors: each step of a search, the model's text, and its error."""
    criterion = single(criterion, "criterion", default="bic")
    found = api.select(
        single(model, "model", ""), aligned(table)[0], criterion, **gathered(options)
    )
    return spill.sections(found.search_sections())


@worksheet_function()
def REG_CORR(table: Table, options: Options = None) -> Rows:
    """The correlation of each pair of columns of numbers, from the rows that have both."""
    found = api.correlate(aligned(table)[0], **gathered(options))
    return spill.table(report.correlations(found.names, found.matrix))


@worksheet_function(shapes.comparison)
def REG_COMPARE(
    models: Annotated[Argument, {"doc": "Cells that each hold the text of a model."}],
    table: Table,
    intercept: Intercept = None,
    weights: Weights = None,
    robust: Robust = None,
    options: Options = None,
) -> Rows:
    """A row for each model, all on the same rows: leave-one-out error, AIC, and F where nested."""
    texts = [text for text in cells_of(models) if text not in (None, "")]
    table, weights = aligned(table, text_or_range(weights))
    given = gathered(options, intercept=intercept, robust=robust)
    compared = api.compare(texts, table, **with_weights(given, weights))
    rows = spill.table(report.comparison(compared.fits, compared.scores))
    return spill.with_notes(rows, compared.notes)


@worksheet_function(shapes.linest)
def REG_LINEST(
    y: Y,
    x: X = None,
    constant: Intercept = None,
    stats: Annotated[Argument, {"doc": "TRUE for all five rows. Default: FALSE."}] = None,
) -> Rows:
    """LINEST's own layout, last predictor first, as a drop-in replacement."""
    given = {"intercept": flag(constant, "constant", default=True), "family": "linear"}
    fit, *others = fit_all(*linest.one_variable(y, x), None, given)
    if others:
        raise ModelError("LINEST's layout has room for one response. Use REGRESS for several.")
    return linest.layout(fit)[: 5 if flag(stats, "stats", default=False) else 1]


@worksheet_function(shapes.transposed)
def MAT_TRANSPOSE(a: Matrix) -> Rows:
    """The matrix with its rows and columns swapped."""
    return spill.matrix(matrix.transpose(numbers(a, "a")))


@worksheet_function(shapes.product)
def MAT_MULT(
    a: Matrix, b: Matrix, *more: Annotated[Argument, {"doc": "A further matrix to multiply by."}]
) -> Rows:
    """The product of two or more matrices, in the order given."""
    spill.check_size(shapes.product(a, b, *more))
    others = [numbers(m, f"matrix {n}") for n, m in enumerate(more, start=3) if m is not None]
    return spill.matrix(matrix.multiply(numbers(a, "a"), numbers(b, "b"), *others))


@worksheet_function(shapes.transposed)
def MAT_INVERSE(a: Matrix) -> Rows:
    """The inverse of a square matrix. A singular one is an error, whatever rounding suggests."""
    return spill.matrix(matrix.inverse(numbers(a, "a")))


@worksheet_function(shapes.solution)
def MAT_SOLVE(
    a: Matrix, b: Annotated[Argument, {"doc": "The right-hand side: one column or several."}]
) -> Rows:
    """The x for which ax = b; by least squares when a has more rows than columns."""
    spill.check_size(shapes.solution(a, b))
    return spill.matrix(matrix.solve(numbers(a, "a"), numbers(b, "b")))


@worksheet_function(shapes.gram)
def MAT_GRAM(a: Matrix) -> Rows:
    """The transpose of a matrix times the matrix itself: the left side of the normal equations."""
    spill.check_size(shapes.gram(a))
    return spill.matrix(matrix.gram(numbers(a, "a")))


@worksheet_function(shapes.transposed)
def MAT_PINV(a: Matrix) -> Rows:
    """The pseudoinverse, which every matrix has. Times y, it gives least-squares coefficients."""
    return spill.matrix(matrix.pinv(numbers(a, "a")))


@worksheet_function()
def MAT_DET(a: Matrix) -> Rows:
    """The determinant of a square matrix."""
    return spill.matrix(matrix.det(numbers(a, "a")))


@worksheet_function(shapes.identity)
def MAT_IDENTITY(size: Annotated[Argument, {"doc": "The number of rows and of columns."}]) -> Rows:
    """The matrix with ones on its diagonal and zeros elsewhere."""
    spill.check_size(shapes.identity(size))
    return spill.matrix(matrix.identity(whole_number(size, "size")))


@worksheet_function()
def MAT_COND(a: Matrix) -> Rows:
    """The condition number: solving with this matrix can magnify errors so many times."""
    return spill.matrix(matrix.cond(numbers(a, "a")))


@worksheet_function()
def MAT_EXPLAIN(
    a: Matrix,
    b: Matrix,
    row: Annotated[Argument, {"doc": "The row of the product, counted from 1."}],
    column: Annotated[Argument, {"doc": "The column of the product, counted from 1."}],
) -> Rows:
    """One cell of the product of a and b, spelled out: 1×1 + 2×2 + 5×5 = 30."""
    place = whole_number(row, "row"), whole_number(column, "column")
    return [[matrix.explain(numbers(a, "a"), numbers(b, "b"), *place)]]


# So that a user's own xlwings project can say `from xlreg.addin.functions import *`.
__all__ = list(FUNCTIONS)
