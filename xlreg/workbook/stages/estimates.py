"""A response's least-squares estimates and their uncertainty, from the basis."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from xlreg.api import Fit
from xlreg.stats.covariance import NeweyWest
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import wald
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.basis import Gram, Projection
from xlreg.workbook.stages.design import Columns
from xlreg.workbook.stages.inputs import WorkingSheets
from xlreg.xlsx import Ref

LAGS_PER_FORMULA = 20


class Counts(NamedTuple):
    rank: Ref
    df_model: Ref
    df_residual: Ref
    test_df: Ref  # of the tests and ranges
    t_multiplier: Ref

    def f_tail(self, f: object, df: object) -> str:
        return when(f"ISNUMBER({f})", f"F.DIST.RT({f},{df},{self.test_df})")


@dataclass(frozen=True)
class ErrorCells:
    """What a covariance's formulas read: see `stats.CovarianceCells`."""

    table: SheetTable
    errors: Ref
    leverage: Ref
    variance: Ref
    rows_used: Ref
    df_residual: Ref
    columns: Columns
    _written: dict[str, Ref] = field(default_factory=dict)

    def per_row(self, name: str, label: str, formula: str) -> Ref:
        if name not in self._written:
            self._written[name] = self.table.formula(label, formula, name)
        return self._written[name]

    def nearby_products(self, scores: str, kind: NeweyWest) -> Ref | None:
        """Rows run in time order, so one that is k periods back lies at most k rows above."""
        inputs, labels = self.columns.inputs, self._score_labels
        page, periods, total = inputs.workings.page, inputs.rows.periods, None
        assert periods
        most = min(len(kind.tapers(self.table.rows)), self.table.rows - 1)
        if not most:
            return None
        stored, clock = self.table.formula(labels, scores), periods.clock
        page.gap()
        lags = page.fact("Newey-West lags", kind.lags_formula(self.rows_used), style=theme.COUNT)
        for first in range(1, most + 1, LAGS_PER_FORMULA):
            products = [str(total)] if total else []
            for k in range(first, min(first + LAGS_PER_FORMULA, most + 1)):
                taper = f"(1-({clock[k:, :]}-{clock[:-k, :]})/({lags}+1))"
                tapered = f"{stored[k:, :]}*({taper}+ABS({taper}))/2"  # no taper is below 0
                products.append(f"MMULT(TRANSPOSE({tapered}),{stored[:-k, :]})")
            total = page.table(labels, "Times earlier scores").formula(labels, "+".join(products))
        return total

    def cluster_sums(self, scores: str) -> Ref:
        clusters, labels = self.columns.inputs.rows.clusters, self._score_labels
        assert clusters
        return clusters.grouping.write_sums(self.table, self.table.formula(labels, scores), labels)

    @property
    def clusters_used(self) -> Ref | None:
        clusters = self.columns.inputs.rows.clusters
        return clusters.count if clusters else None

    @property
    def _score_labels(self) -> list[str]:
        return [f"Score {number}" for number in range(1, len(self.columns.labels) + 1)]


class Squares(NamedTuple):
    spread: Ref  # y's length around its mean
    is_exact: Ref
    noise_floor: Ref
    residual: Ref
    regression: Ref
    variance: Ref


class Uncertainty(NamedTuple):
    cells: ErrorCells
    covariance: Ref  # of the effects
    std_errors: Ref


class Statistics(NamedTuple):
    r2: Ref
    adjusted_r2: Ref
    anova_f: Ref
    f: Ref  # by the fit's own kind of covariance


def write_counts(page: Page, gram: Gram, fit: Fit) -> Counts:
    page.heading("Counts")
    rank, rows = gram.basis.factor.rank, gram.basis.design.columns.inputs.rows.count
    slopes = f"{rank}-1" if fit.intercept else str(rank)
    df_model = page.worked_fact("Regression df", slopes, "df_model", theme.COUNT)
    df_residual = page.worked_fact("Residual df", f"{rows}-{rank}", "df_residual", theme.COUNT)
    clusters = gram.basis.design.columns.inputs.rows.clusters
    evidence = f"{clusters.count}-1" if clusters else str(df_residual)
    test_df = page.worked_fact("df of the tests", evidence, "test_df", theme.COUNT)
    quantile = f"T.INV.2T(1-{fit.spec.confidence!r},MAX({test_df},1))"
    label = "t for the ranges"
    if math.isinf(fit.test_df):
        label, quantile = "z for the ranges", f"NORM.S.INV((1+{fit.spec.confidence!r})/2)"
    multiplier = page.worked_fact(label, quantile, "t_multiplier")
    return Counts(rank, df_model, df_residual, test_df, multiplier)


def write_squares(page: Page, gram: Gram, line: Projection, counts: Counts) -> Squares:
    """What is left over counts as nothing if it is no more than rounding.

    That is the rounding of the values themselves, of the solver, and of large terms that cancel.
    """
    weights, used = gram.weights, gram.basis.design.columns.inputs.rows.used

    def length(column: object) -> str:
        return f"SQRT(SUMPRODUCT({weights.column},{column},{column}))"

    page.gap()
    spread = page.fact("Length around the mean", length(f"{line.y}-{used}*{line.mean}"), "y_spread")
    error = page.fact("Length of the residuals", length(line.residuals), "y_error")
    terms = f"4E-15*SUMPRODUCT({gram.basis.factor.scaling.sizes},ABS({line.coefficients}))"
    rounding = f"4E-16*{length(line.y)}+1E-13*{spread}+MIN({terms},1E-6*{spread})"
    exact = f"1*OR({error}<={rounding},{counts.df_residual}<1)"
    is_exact = page.fact("Exact fit?", exact, "is_exact", theme.PLAIN)
    floor = page.worked_fact("Rounding noise is below", f"{is_exact}*1E-9*{spread}", "noise_floor")
    sse = page.worked_fact("Residual sum of squares", f"(1-{is_exact})*{error}^2", "solver_sse")
    explained = f"SUMPRODUCT({line.effects},MMULT({gram.matrix},{line.effects}))"
    varies = f"({spread}>4E-16*ABS({line.mean})*SQRT({weights.total}))*({counts.df_model}>0)"
    ssr = page.fact("Regression sum of squares", f"{varies}*{explained}", "solver_ssr")
    mean_square = f"{sse}/MAX({counts.df_residual},1)"
    variance = page.worked_fact("Variance of the errors", mean_square, "error_variance")
    return Squares(spread, is_exact, floor, sse, ssr, variance)


def write_error_cells(
    table: SheetTable, gram: Gram, line: Projection, leverage: Ref, variance: Ref, counts: Counts
) -> ErrorCells:
    errors = line.residuals
    if not gram.weights.are_equal:
        errors = table.formula("Weighted residual", gram.weights.root_times(errors), "y_errors")
    columns = gram.basis.design.columns
    rows_used = columns.inputs.rows.count
    return ErrorCells(table, errors, leverage, variance, rows_used, counts.df_residual, columns)


def write_uncertainty(at: WorkingSheets, fit: Fit, gram: Gram, cells: ErrorCells) -> Uncertainty:
    """A dropped column's effect is 0. It is given a variance, so that tests can invert the rest."""
    basis, kind = gram.basis, fit.spec.covariance
    columns, z = basis.design.columns, basis.design.columns.z_labels
    covariance = f"{cells.variance}*{gram.inverse}"
    if kind.is_robust:
        filling = kind.filling_formula(cells, gram.weights.root_times(basis.z))
        covariance = f"SIGN({cells.variance})*MMULT(MMULT({gram.inverse},{filling}),{gram.inverse})"
    at.page.gap()
    padded = f"{covariance}+{cells.variance}*{basis.factor.padding}"
    of_effects = at.page.matrix("effects_covariance", padded, z, z)
    roots = f"SQRT(ABS({columns.sandwich_diagonal(basis.from_z, of_effects)}))"
    errors = at.page.matrix("solver_std_errors", roots, columns.labels, ["Standard error"])
    return Uncertainty(cells, of_effects, errors)


def write_statistics(
    page: Page, fit: Fit, line: Projection, squares: Squares, covariance: Ref, counts: Counts
) -> Statistics:
    def defined(label: str, formula: str, name: str) -> Ref:
        return page.fact(label, or_blank(formula), name)

    page.gap()
    ssr, df_model, df_residual = squares.regression, counts.df_model, counts.df_residual
    r2 = defined("R²", f"{ssr}/({ssr}+{squares.residual})", "solver_r2")
    shrunk = f"1-(1-{r2})*({df_model}+{df_residual})/{df_residual}"
    adjusted = defined("Adjusted R²", shrunk, "solver_adjusted_r2")
    f = anova_f = defined("F", f"{ssr}/{df_model}/{squares.variance}", "anova_f")
    if fit.spec.covariance.is_robust and fit.design.coding.features:
        # Z is triangular in X, so the slopes are all 0 exactly when the later effects are.
        slopes = slice(int(fit.intercept), None)
        robust = f"{wald(line.effects[slopes, :], covariance[slopes, slopes])}/{df_model}"
        f = defined("Robust F", when(f"{squares.is_exact}=0", robust), "robust_f")
    return Statistics(r2, adjusted, anova_f, f)
