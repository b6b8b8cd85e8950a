"""The tables of results: each layout, filled in from a fit."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from xlreg.matrix import Floats
from xlreg.model import Term
from xlreg.report import layouts
from xlreg.report.layouts import ANOVA_SOURCES, Layout
from xlreg.report.sections import Cell, Column, Grid
from xlreg.report.wording import percent as percent
from xlreg.stats import Analysis, Holdout, Prediction, Regression, Score, holdout_of, ratio
from xlreg.stats.distributions import chi_squared_p_value

THIS_MODEL = "This model"


def coefficients(fit: Regression) -> Grid:
    return _from_arrays(layouts.COEFFICIENTS, fit, fit)


def ratios(fit: Regression, without: Collection[Term] = ()) -> Grid:
    """The intercept has none: it is no ratio of two cases."""
    grid, spans = _from_arrays(layouts.RATIOS, fit, fit), fit.design.coding.positions.items()
    return layouts.RATIOS.grid(
        fit, [grid.rows[j] for term, span in spans if term not in without for j in span]
    )


def statistics(fit: Analysis) -> Grid:
    return _from_values(layouts.STATISTICS, fit, fit)


def variation(fit: Analysis) -> Grid:
    """How much of y's variation the model explains: by squares, or else by deviance."""
    if fit.family.is_least_squares:
        return anova(fit)
    df, explained = fit.df_model, fit.null_deviance - fit.deviance
    regression, residual, total = ANOVA_SOURCES
    rows: list[Sequence[Cell]] = [
        (regression, df, explained, chi_squared_p_value(explained, df)),
        (residual, fit.df_resid, fit.deviance, ""),
        (total, df + fit.df_resid, fit.null_deviance, ""),
    ]
    return layouts.DEVIANCE.grid(fit, rows)


def anova(fit: Regression) -> Grid:
    """The split of the sums of squares, whose F is the classical one even with robust errors."""
    regression, residual, total = ANOVA_SOURCES
    mean_square = ratio(fit.ss_model, fit.df_model)
    rows: list[Sequence[Cell]] = [
        (regression, fit.df_model, fit.ss_model, mean_square, *fit.anova_test[1:]),
        (residual, fit.df_resid, fit.ss_resid, fit.variance, "", ""),
        (total, fit.df_model + fit.df_resid, fit.ss_total, "", "", ""),
    ]
    return layouts.ANOVA.grid(fit, rows)


def term_tests(fit: Analysis) -> Grid:
    return layouts.TERM_TESTS.grid(fit, [(term, *test) for term, test in fit.term_tests.items()])


def importance(fit: Analysis) -> Grid:
    """Only a term with one column has a standardised coefficient to show."""
    spans = {term.label: span for term, span in fit.design.coding.positions.items()}
    rows = [
        (term, loss, float(fit.std_coef[spans[term][0]]) if len(spans[term]) == 1 else math.nan)
        for term, loss in fit.importance.items()
    ]
    return layouts.IMPORTANCE.grid(fit, rows)


def inflation(fit: Analysis) -> Grid:
    return layouts.INFLATION.grid(fit, list(fit.term_vif.items()))


def checks(fit: Analysis) -> Grid:
    return _from_values(layouts.CHECKS, fit, fit)


def influence(fit: Analysis) -> Grid:
    labels = [fit.design.row_label(row) for row in fit.influential.tolist()]
    columns = (getattr(fit, key)[fit.influential] for key in layouts.RESIDUALS.columns(fit))
    return layouts.INFLUENCE.grid(fit, by_row(labels, *columns))


def predictions(quote: Prediction) -> Grid:
    return _from_arrays(layouts.FORECASTS if quote.times else layouts.PREDICTIONS, quote.fit, quote)


def holdout(held_out: Holdout) -> Grid:
    fit = held_out.prediction.fit
    _, *keys = layouts.HOLDOUT.columns(fit)
    tested = {THIS_MODEL: held_out, **held_out.rivals}
    return layouts.HOLDOUT.grid(
        fit, [(name, *(getattr(e, key) for key in keys)) for name, e in tested.items()]
    )


def correlations(names: Sequence[str], matrix: Floats) -> Grid:
    columns = [Column("names", "text", ""), *(Column(name, "statistic", name) for name in names)]
    return Grid("Correlations", columns, by_row(names, *matrix.T), "correlations")


def comparison(fits: Sequence[Analysis], scores: Sequence[Score]) -> Grid:
    keys = layouts.COMPARISON.columns(fits[0])

    def row(fit: Analysis, score: Score) -> list[Cell]:
        nested = "" if score.nested is None else f"model {score.nested + 1}"
        own = vars(score) | score.test._asdict() | {"model": fit.spec.model, "nested": nested}
        own |= {"holdout_rmse": held.rmse} if (held := holdout_of(fit)) else {}
        return [own[key] if key in own else getattr(fit, key) for key in keys]

    return layouts.COMPARISON.grid(fits[0], list(map(row, fits, scores)))


def number_columns(labels: Sequence[str]) -> list[Column]:
    return [Column(label, "number", label) for label in labels]


def by_row(*columns: Sequence[Cell] | np.ndarray) -> list[Sequence[Cell]]:
    lists = (each.tolist() if isinstance(each, np.ndarray) else each for each in columns)
    return list(zip(*lists, strict=True))


def _from_arrays(layout: Layout, fit: Regression, source: object) -> Grid:
    """Each column is the source's attribute of that name."""
    return layout.grid(fit, by_row(*(getattr(source, key) for key in layout.columns(fit))))


def _from_values(layout: Layout, fit: Regression, source: object) -> Grid:
    return layout.grid(fit, [[getattr(source, key) for key in layout.columns(fit)]])
