"""One model solved, stage by stage, and what the sheets are given of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xlreg.api import Fit
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.text import when
from xlreg.workbook.stages import estimates
from xlreg.workbook.stages.basis import Gram, Projection, write_basis, write_gram, write_projection
from xlreg.workbook.stages.design import Columns, Matrices, data_cases
from xlreg.workbook.stages.dropped import Dropped, write_dropped
from xlreg.workbook.stages.factor import Factor
from xlreg.workbook.stages.inputs import Inputs, WorkingSheets
from xlreg.workbook.stages.likelihood import Maximum, write_deviances, write_maximum
from xlreg.workbook.stages.model_guards import Verdict, write_verdict
from xlreg.workbook.stages.separation import write_failures
from xlreg.xlsx import Ref


@dataclass(frozen=True)
class Solved:
    """The cells of one response of one model.

    A model with a `likelihood` ends in a weighted regression too. Its `gram` and `projection` are
    those of that regression, and its `squares` are deviances.
    """

    fit: Fit
    at: WorkingSheets  # for further workings; its suffix tells this model's names from the others'
    gram: Gram
    leverage: Ref
    counts: estimates.Counts
    projection: Projection
    squares: estimates.Squares
    uncertainty: estimates.Uncertainty
    statistics: estimates.Statistics
    verdict: Verdict
    dropped: Dropped
    likelihood: Maximum | None = None

    @property
    def design(self) -> Matrices:
        return self.gram.basis.design

    @property
    def columns(self) -> Columns:
        return self.design.columns

    @property
    def factor(self) -> Factor:
        return self.gram.basis.factor

    @property
    def inputs(self) -> Inputs:
        return self.columns.inputs

    @property
    def actual(self) -> Ref:
        return self.likelihood.outcomes.y if self.likelihood else self.projection.y

    @property
    def residuals(self) -> Ref:
        return self.likelihood.residuals if self.likelihood else self.projection.residuals

    @property
    def fitted(self) -> Ref | str:
        return self.likelihood.mean if self.likelihood else f"({self.actual}-{self.residuals})"

    @property
    def amounts(self) -> tuple[str, str]:
        """Each row's actual and fitted value, in the units of the quantity itself."""
        if self.likelihood:
            return str(self.actual), str(self.fitted)
        carried = self.columns.carried(self.fit, data_cases(self.inputs))
        actual, fitted = (self.in_own_units(f"{y}{carried}") for y in (self.actual, self.fitted))
        return actual, fitted

    @property
    def has_errors(self) -> str:
        """A condition. Least squares needs rows to spare, from which to estimate the variance."""
        return "TRUE" if self.likelihood else f"{self.counts.df_residual}>0"

    def statistic(self, f: object, df: object) -> str:
        """What a test reports: F, or where the variance is known, chi-squared."""
        return when(f"ISNUMBER({f})", f"{f}*{df}") if self.likelihood else str(f)

    def tail(self, statistic: object, df: object) -> str:
        if self.likelihood:
            return when(f"ISNUMBER({statistic})", f"CHISQ.DIST.RT({statistic},{df})")
        return self.counts.f_tail(statistic, df)

    def in_own_units(self, line: object) -> str:
        """A value of the response, such as ln(Price), as the quantity that it was made from."""
        return self.fit.scale.typical.formula({"line": f"({line})"})


def solve(
    at: WorkingSheets, design: Matrices, fits: Sequence[Fit], store_z: bool = True
) -> Iterator[Solved]:
    """`fits` has a fit for each response. The names of the second end in _2, and so on."""
    if not fits[0].family.is_least_squares:
        yield _solve_in_rounds(at, design, fits[0])
        return
    inputs = design.columns.inputs
    basis = write_basis(at, design, inputs.rows.weights, store_z)
    gram = write_gram(at.page, basis, inputs.rows.weights)
    leverage = at.table.formula("Leverage", gram.leverage, "leverage", theme.FIXED)
    counts = estimates.write_counts(at.page, gram, fits[0])
    dropped = write_dropped(at.page, basis, fits[0])
    verdict = write_verdict(at.page, gram, fits[0])
    for place, fit in enumerate(fits):
        own, label = at.suffixed(f"_{place + 1}" if place else ""), fit.response.label
        own.page.heading(f"The answer for {label}")
        y = own.page.name("y", design.y[:, place])
        line = write_projection(own, gram, y, inputs.data.label(label))
        squares = estimates.write_squares(own.page, gram, line, counts)
        yield _with_errors(fit, own, gram, leverage, counts, line, squares, verdict, dropped)


def _solve_in_rounds(at: WorkingSheets, design: Matrices, fit: Fit) -> Solved:
    basis = write_basis(at, design, design.columns.inputs.rows.weights)
    maximum = write_maximum(at, basis, fit)
    gram, squares = maximum.gram, write_deviances(at.page, maximum)
    leverage = at.table.formula("Leverage", gram.leverage, "leverage", theme.FIXED)
    counts = estimates.write_counts(at.page, gram, fit)
    dropped = write_dropped(at.page, basis, fit)
    verdict = write_verdict(at.page, gram, fit, write_failures(at, maximum, fit), digits=9)
    at.page.heading(f"The answer for {fit.response.label}")
    model = _with_errors(
        fit, at, gram, leverage, counts, maximum.projection, squares, verdict, dropped
    )
    return replace(model, likelihood=maximum)


def _with_errors(
    fit: Fit,
    at: WorkingSheets,
    gram: Gram,
    leverage: Ref,
    counts: estimates.Counts,
    line: Projection,
    squares: estimates.Squares,
    verdict: Verdict,
    dropped: Dropped,
) -> Solved:
    cells = estimates.write_error_cells(at.table, gram, line, leverage, squares.variance, counts)
    uncertainty = estimates.write_uncertainty(at, fit, gram, cells)
    tests = estimates.write_statistics(at.page, fit, line, squares, uncertainty.covariance, counts)
    return Solved(
        fit, at, gram, leverage, counts, line, squares, uncertainty, tests, verdict, dropped
    )
