"""A logistic or Poisson model where its rounds end: one last weighted regression, and its fit."""

from typing import NamedTuple

from xlreg.api import Fit
from xlreg.model import Outcome
from xlreg.stats.likelihood import LEAST_VARIANCE, Likelihood
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import or_blank
from xlreg.workbook.stages.basis import Basis, Gram, Projection, write_gram
from xlreg.workbook.stages.estimates import Squares
from xlreg.workbook.stages.inputs import WorkingSheets
from xlreg.workbook.stages.outcomes import Outcomes
from xlreg.workbook.stages.rounds import LEAST_ROUNDS, Rounds, write_rounds
from xlreg.workbook.stages.rows import Weights
from xlreg.xlsx import Ref


class Maximum(NamedTuple):
    """The line with the greatest likelihood. The first cells have an entry for each row."""

    outcomes: Outcomes
    rounds: Rounds
    line: Ref  # with any offset
    mean: Ref
    residuals: Ref
    gram: Gram
    projection: Projection  # of the working response
    has_settled: Ref
    deviance: Ref
    null_deviance: Ref
    aic: Ref
    dispersion: Ref
    is_unedited: Ref  # 1 while this is the fit for which the workbook was written


def write_maximum(at: WorkingSheets, basis: Basis, fit: Fit) -> Maximum:
    page, table, design = at.page, at.table, basis.design
    rows, z, family = design.columns.inputs.rows, basis.z, fit.family
    assert isinstance(family, Likelihood)
    assert isinstance(z, Ref)
    outcomes = Outcomes(family, page.name("y", design.y), rows.weights.column, design.offset)
    start = table.formula("Starting line", f"{rows.used}*{outcomes.start}", "starting_line")
    count = max(LEAST_ROUNDS, 2 * fit.rounds)
    page.heading("The rounds")
    page.note(
        "Each round is a weighted regression on Z, which gives a step towards the answer. If a "
        "step lowers the likelihood, the next takes half of it back."
    )
    rounds = write_rounds(page, outcomes, start, z, basis.factor.inverted, count)
    has_settled, null_line = str(rounds.has_settled), outcomes.with_offset(f"0*{rows.used}")
    if fit.intercept:
        page.heading("The rounds for the intercept alone")
        alone = page.suffixed("_alone")
        null = write_rounds(alone, outcomes, start, rows.used, "1/{}".format, count)
        has_settled += f"*{null.has_settled}"
        null_line = outcomes.with_offset(f"({rows.used}*{null.answer})")

    page.heading("Where the rounds end")
    effects = page.matrix("y_effects", str(rounds.answer), design.columns.z_labels, ["Effect"])
    line = table.formula(family.line_name, outcomes.with_offset(f"MMULT({z},{effects})"), "line")
    mean = table.formula(family.mean_header, f"{rows.used}*{outcomes.mean(line)}", "line_mean")
    variance = f"({outcomes.variance(mean)}+{LEAST_VARIANCE:.0E})"
    weight = table.formula("Working weight", f"{outcomes.weights}*{variance}", "working_weight")
    misses = table.formula("Residual", f"{outcomes.y}-{mean}")
    residuals = table.formula("Working residual", f"{misses}/{variance}", "y_residuals")
    working_y = table.formula("Working response", f"{outcomes.without_offset(line)}+{residuals}")
    gram = write_gram(page, basis, Weights(weight, page.fact("Total weight", f"SUM({weight})")))
    back = f"MMULT({basis.from_z},{effects})"
    coefficients = page.matrix("y_coefficients", back, design.columns.labels, ["Coefficient"])
    projection = Projection(
        working_y, page.fact("Taken off the line", "0"), effects, coefficients, residuals
    )

    def deviance_at(line: object) -> str:
        return f"MAX(0,2*{outcomes.total(f'{outcomes.saturated}-{outcomes.varying(line)}')})"

    deviance = page.fact("Deviance", deviance_at(line), "solver_deviance")
    likelihood = str(rounds.likelihoods[-1, 0])
    if not isinstance(fit.response, Outcome):  # for two labels the rest is 0
        rest = family.constant_formula.format(y=f"@{outcomes.y}", weight=f"@{outcomes.weights}")
        likelihood += f"+SUM({table.formula('Rest of the log-likelihood', rest)})"
    rank = basis.factor.rank
    pearson = f"SUMPRODUCT({weight},{residuals},{residuals})/({rows.count}-{rank})"
    is_same = f"ABS({deviance}-{fit.deviance!r})<1E-9*(1+{deviance})"
    unedited = f"IFERROR(({is_same})*({rows.count}={fit.n})*({rank}={fit.rank}),0)"
    return Maximum(
        outcomes,
        rounds,
        line,
        mean,
        misses,
        gram,
        projection,
        has_settled=page.fact("Settled?", has_settled, "has_settled", theme.PLAIN),
        deviance=deviance,
        null_deviance=page.fact("Null deviance", deviance_at(null_line), "null_deviance"),
        aic=page.fact("AIC", f"2*{rank}-2*({likelihood})", "solver_aic"),
        dispersion=page.fact("Dispersion", or_blank(pearson), "solver_dispersion"),
        is_unedited=page.fact("The fit as written?", unedited, "is_unedited", theme.PLAIN),
    )


def write_deviances(page: Page, maximum: Maximum) -> Squares:
    """Deviances stand in for sums of squares. The variance is known, and no fit counts as exact."""
    zero = maximum.projection.mean
    return Squares(
        spread=page.fact("Length of the line", f"SQRT(SUMSQ({maximum.projection.effects}))"),
        is_exact=zero,
        noise_floor=zero,
        residual=maximum.deviance,
        regression=page.fact(
            "Deviance explained", f"MAX(0,{maximum.null_deviance}-{maximum.deviance})"
        ),
        variance=page.fact("Variance of the errors", "1", "error_variance"),
    )
