"""The columns of each table of results. Cells, sheets, the page and the terminal all use these."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from xlreg.report.equation import outcome_text
from xlreg.report.sections import Cell, Column, Grid, Kind
from xlreg.report.wording import percent
from xlreg.stats import Regression
from xlreg.stats.regression import once_per_fit


class Needs(IntEnum):
    NOTHING = auto()
    SQUARES = auto()
    PLAIN = auto()  # least squares on the quantity itself
    TRANSFORMED = auto()
    LIKELIHOOD = auto()
    CHANCES = auto()
    AMOUNTS = auto()  # anything but chances
    COUNTS = auto()
    TIME = auto()
    NO_TIME = auto()
    HELD_OUT = auto()


Words = tuple[tuple[str, str], ...]  # what fills each blank of a label
_USUAL = {Needs.NOTHING, Needs.SQUARES, Needs.PLAIN, Needs.AMOUNTS, Needs.NO_TIME}


class Slot(NamedTuple):
    """A column whose label has blanks, and which is there only if the fit has what it `needs`."""

    key: str
    kind: Kind
    label: str
    needs: Needs = Needs.NOTHING


@dataclass(frozen=True)
class Layout:
    key: str
    title: str
    slots: tuple[Slot, ...]
    turned: bool = False

    def columns(self, fit: Regression) -> dict[str, Column]:
        return {column.key: column for column in _columns(self.slots, *_setting(fit))}

    def heading(self, fit: Regression) -> str:
        return self.title.format_map(dict(_setting(fit)[1]))

    def grid(self, fit: Regression, rows: Sequence[Sequence[Cell]]) -> Grid:
        columns = tuple(self.columns(fit).values())
        return Grid(self.heading(fit), columns, rows, self.key, self.turned)

    def shape(self, rows: int = 1) -> tuple[int, int]:
        """The cells that it takes for a plain least-squares fit, labels included."""
        width = sum(slot.needs in _USUAL for slot in self.slots)
        return (width, rows + 1) if self.turned else (rows + 1, width)


@once_per_fit
def _setting(fit: Regression) -> tuple[frozenset[Needs], Words]:
    return frozenset(_traits(fit)), tuple(_words(fit).items())


@lru_cache(maxsize=64)  # a sheet of formulas asks for the same few again and again
def _columns(slots: tuple[Slot, ...], traits: frozenset[Needs], words: Words) -> list[Column]:
    wanted = (slot for slot in slots if slot.needs in traits)
    return [Column(slot.key, slot.kind, slot.label.format_map(dict(words))) for slot in wanted]


def _traits(fit: Regression) -> set[Needs]:
    family = fit.family
    traits = {
        Needs.NOTHING,
        Needs.SQUARES if family.is_least_squares else Needs.LIKELIHOOD,
        Needs.CHANCES if family.gives_chances else Needs.AMOUNTS,
        Needs.TIME if fit.design.sample.timeline else Needs.NO_TIME,
    }
    if family.is_least_squares:
        traits.add(Needs.TRANSFORMED if fit.scale.function else Needs.PLAIN)
    if family.gives_counts:
        traits.add(Needs.COUNTS)
    if fit.spec.holdout:
        traits.add(Needs.HELD_OUT)
    return traits


def _words(fit: Regression) -> dict[str, str]:
    errors = fit.spec.covariance.name
    return {
        "errors": errors and f" ({errors})",
        "level": percent(fit.spec.confidence),
        "uncentred": "" if fit.intercept else " (uncentred)",
        "quantity": fit.scale.quantity.label,
        "in_scale": f", in {fit.response.label}" if fit.scale.function else "",
        "outcome": outcome_text(fit) if fit.family.gives_chances else "",
        "ratio": fit.family.ratio_name,
        "time": fit.design.sample.timeline.name if fit.design.sample.timeline else "",
        "n": f"{fit.n:,}",
    }


_TERM, _P = Slot("terms", "text", "Term"), Slot("p", "p", "p")
_F = Slot("f", "number", "F{errors}", Needs.SQUARES)
_CHI2 = Slot("chi2", "number", "Chi-squared{errors}", Needs.LIKELIHOOD)

COEFFICIENTS = Layout(
    "coefficients",
    "Coefficients",
    (
        _TERM,
        Slot("coef", "number", "Coefficient"),
        Slot("stderr", "number", "Standard error{errors}"),
        Slot("t", "statistic", "t", Needs.SQUARES),
        Slot("z", "statistic", "z", Needs.LIKELIHOOD),
        _P,
        Slot("lower", "number", "Lower {level}"),
        Slot("upper", "number", "Upper {level}"),
    ),
)
RATIOS = Layout(
    "ratios",
    "{ratio}s",
    (
        _TERM,
        Slot("ratios", "number", "{ratio}"),
        Slot("ratio_lower", "number", "Lower {level}"),
        Slot("ratio_upper", "number", "Upper {level}"),
    ),
)
STATISTICS = Layout(
    "statistics",
    "Fit",
    (
        Slot("r2", "share", "R²{uncentred}", Needs.SQUARES),
        Slot("adj_r2", "share", "Adjusted R²{uncentred}", Needs.SQUARES),
        Slot("sigma", "number", "Residual standard error", Needs.SQUARES),
        _F,
        Slot("f_p", "p", "Significance F", Needs.SQUARES),
        Slot("r2", "share", "Deviance explained", Needs.LIKELIHOOD),
        Slot("auc", "share", "Area under the ROC curve", Needs.CHANCES),
        Slot("dispersion", "statistic", "Dispersion", Needs.COUNTS),
        Slot("deviance", "number", "Deviance", Needs.LIKELIHOOD),
        Slot("aic", "number", "AIC", Needs.LIKELIHOOD),
        _CHI2,
        Slot("f_p", "p", "Significance", Needs.LIKELIHOOD),
        Slot("n", "count", "Rows used"),
        Slot("df_resid", "count", "Residual df"),
    ),
    turned=True,
)
ANOVA = Layout(
    "anova",
    "Analysis of variance",
    (
        Slot("source", "text", "Source"),
        Slot("df", "count", "df"),
        Slot("squares", "number", "Sum of squares"),
        Slot("mean_square", "number", "Mean square"),
        Slot("f", "number", "F"),
        _P,
    ),
)
DEVIANCE = Layout(
    "anova",
    "Analysis of deviance",
    (
        Slot("source", "text", "Source"),
        Slot("df", "count", "df"),
        Slot("deviance", "number", "Deviance"),
        _P,
    ),
)
ANOVA_SOURCES = ("Regression", "Residual", "Total")
TERM_TESTS = Layout(
    "term_tests",
    "Does each term matter, given the others?",
    (_TERM, Slot("df", "count", "df"), _F, _CHI2, _P),
)
IMPORTANCE = Layout(
    "importance",
    "What matters most",
    (
        _TERM,
        Slot("importance", "share", "R² lost without it", Needs.SQUARES),
        Slot("importance", "share", "Share of deviance lost without it", Needs.LIKELIHOOD),
        Slot("std_coef", "statistic", "Standardised coefficient"),
    ),
)
INFLATION = Layout("inflation", "Variance inflation", (_TERM, Slot("vif", "statistic", "VIF")))
CHECKS = Layout(
    "checks",
    "Checks",
    (
        Slot("durbin_watson", "share", "Durbin-Watson"),
        Slot("breusch_pagan", "number", "Breusch-Pagan", Needs.SQUARES),
        Slot("breusch_pagan_p", "p", "Breusch-Pagan p", Needs.SQUARES),
        Slot("duplicates", "count", "Duplicate rows"),
    ),
    turned=True,
)
RESIDUALS = Layout(
    "residuals",
    "Residuals",
    (
        Slot("y", "number", "Actual"),
        Slot("fitted", "number", "Fitted"),
        Slot("residuals", "number", "Residual"),
        Slot("leverage", "share", "Leverage"),
        Slot("studentized", "number", "Studentized residual"),
        Slot("cooks_distance", "number", "Cook's distance"),
    ),
)
INFLUENCE = Layout(
    "influence",
    "Most influential rows{in_scale}",
    (Slot("source", "text", "Source"), *RESIDUALS.slots),
)
PREDICTIONS = Layout(
    "predictions",
    "Predictions with {level} ranges",
    (
        Slot("typical", "number", "Predicted {quantity}", Needs.PLAIN),
        Slot("typical", "number", "Typical {quantity}", Needs.TRANSFORMED),
        Slot("mean", "number", "Average {quantity}", Needs.TRANSFORMED),
        Slot("lower", "number", "One case: lower", Needs.SQUARES),
        Slot("upper", "number", "One case: upper", Needs.SQUARES),
        Slot("mean_lower", "number", "The line: lower", Needs.SQUARES),
        Slot("mean_upper", "number", "The line: upper", Needs.SQUARES),
        Slot("mean", "percent", "Chance {outcome}", Needs.CHANCES),
        Slot("mean_lower", "percent", "Lower", Needs.CHANCES),
        Slot("mean_upper", "percent", "Upper", Needs.CHANCES),
        Slot("mean", "number", "Expected {quantity}", Needs.COUNTS),
        Slot("mean_lower", "number", "Lower", Needs.COUNTS),
        Slot("mean_upper", "number", "Upper", Needs.COUNTS),
        Slot("warnings", "text", "Warning"),
    ),
)
FORECASTS = Layout(
    "forecasts",
    "Forecast with {level} ranges",
    (Slot("times", "date", "{time}"), *PREDICTIONS.slots),
)
HOLDOUT = Layout(
    "holdout",
    "On the rows held out",
    (
        Slot("name", "text", "Predicted by"),
        Slot("n", "count", "Rows"),
        Slot("rmse", "number", "RMSE"),
        Slot("mae", "number", "Average miss"),
        Slot("mape", "percent", "Average miss in percent", Needs.AMOUNTS),
        Slot("coverage", "percent", "Inside the {level} range", Needs.SQUARES),
        Slot("auc", "share", "Area under the ROC curve", Needs.CHANCES),
        Slot("log_loss", "share", "Log loss", Needs.CHANCES),
    ),
)
COMPARISON = Layout(
    "comparison",
    "Models compared on the same {n} rows",
    (
        Slot("model", "text", "Model"),
        Slot("rank", "count", "Coefficients"),
        Slot("r2", "share", "R²", Needs.SQUARES),
        Slot("adj_r2", "share", "Adjusted R²", Needs.SQUARES),
        Slot("deviance", "number", "Deviance", Needs.LIKELIHOOD),
        Slot("loo_rmse", "number", "Leave-one-out RMSE ({quantity})", Needs.NO_TIME),
        Slot("loo_mae", "number", "Leave-one-out MAE ({quantity})", Needs.NO_TIME),
        Slot("forecast_rmse", "number", "Forecast RMSE ({quantity})", Needs.TIME),
        Slot("forecast_mae", "number", "Forecast MAE ({quantity})", Needs.TIME),
        Slot("holdout_rmse", "number", "Held-out RMSE ({quantity})", Needs.HELD_OUT),
        Slot("aic", "number", "AIC"),
        Slot("nested", "text", "Extends"),
        _F,
        _CHI2,
        _P,
    ),
)
