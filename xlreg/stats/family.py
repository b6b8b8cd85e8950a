"""What kind of outcome is explained. A family gives its estimates, its tests and its words."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xlreg.errors import ModelError
from xlreg.matrix import Floats, least_squares
from xlreg.model import Design, Expression, Scale, Term, scale_of
from xlreg.stats.distributions import f_p_value
from xlreg.stats.estimates import Estimates

if TYPE_CHECKING:
    from xlreg.stats.regression import Regression
    from xlreg.stats.term_tests import TestedRegression


class FTest(NamedTuple):
    df: int
    f: float
    p: float


class Chi2Test(NamedTuple):
    df: int
    chi2: float
    p: float


Test = FTest | Chi2Test


class Family(ABC):
    name: str  # as the option spells it
    title: str
    is_least_squares = False
    gives_chances = False  # the mean is a chance, which brings odds ratios and the ROC curve
    gives_counts = False
    mean_name = "average"  # what is predicted, as it stands in a sentence
    ratio_name = "Ratio"  # what exp(coefficient) is called

    def estimate(self, design: Design, polish: bool = True) -> Estimates:
        """Without `polish`, a coefficient that is nearly 0 may keep fewer digits."""
        estimates = self.solve(design, polish)
        kept, uncentring = estimates.solution.kept, design.coding.uncentring
        # A dropped column has no coefficient to take its share of a centred polynomial.
        if uncentring is not None and uncentring[~kept][:, kept].any():
            return self.solve(design.as_written(), polish)
        return estimates

    @abstractmethod
    def solve(self, design: Design, polish: bool) -> Estimates: ...

    @abstractmethod
    def scale(self, response: Expression) -> Scale:
        """The way from the fitted line to the response's own units."""

    @abstractmethod
    def residuals(self, fit: Regression) -> Floats: ...

    @abstractmethod
    def variance(self, fit: Regression) -> float:
        """Of the weighted residuals."""

    @abstractmethod
    def case_variance(self, fit: Regression) -> float:
        """How far one case with a weight of 1 scatters about the line."""

    @abstractmethod
    def test_df(self, df: int) -> float:
        """`df` if the variance is estimated. If it is known, infinity, which makes t a z."""

    @abstractmethod
    def test(self, df: int, squared_distance: float, test_df: float) -> Test: ...

    @abstractmethod
    def deviance(self, fit: Regression) -> float: ...

    @abstractmethod
    def lost_without(self, fit: TestedRegression, term: Term | None) -> tuple[int, float]:
        """The degrees of freedom and the deviance that a term accounts for, or for None all do."""

    @abstractmethod
    def log_likelihood(self, fit: Regression) -> float: ...

    def __repr__(self) -> str:
        return self.name


class LeastSquares(Family):
    name, title = "linear", "Regression"
    is_least_squares = True

    def solve(self, design: Design, polish: bool) -> Estimates:
        if offset := design.model.offset:
            raise ModelError(
                'offset() is for family="poisson" or "logistic". For least squares, take it from '
                f"the response: I({design.model.responses[0].spelled} - {offset.spelled})."
            )
        solution = least_squares(
            design.x,
            design.y,
            intercept=design.coding.intercept,
            weights=design.weights,
            x_low=design.x_low,
            polish=polish,
        )
        return Estimates(design, solution, design.weights)

    def scale(self, response: Expression) -> Scale:
        return scale_of(response)

    def residuals(self, fit: Regression) -> Floats:
        return fit.working_residuals

    def variance(self, fit: Regression) -> float:
        return fit.ss_resid / fit.df_resid if fit.df_resid else math.nan

    def case_variance(self, fit: Regression) -> float:
        return fit.variance

    def test_df(self, df: int) -> float:
        return df

    def test(self, df: int, squared_distance: float, test_df: float) -> FTest:
        f = squared_distance / df if df else math.nan
        return FTest(df, f, f_p_value(f, df, test_df))

    def deviance(self, fit: Regression) -> float:
        return fit.ss_resid

    def lost_without(self, fit: TestedRegression, term: Term | None) -> tuple[int, float]:
        if term is None:
            return fit.df_model, fit.ss_model
        lost = fit.effects @ fit.directions_of(term, np.eye(fit.rank))
        return len(lost), float(lost @ lost)

    def log_likelihood(self, fit: Regression) -> float:
        """Of the quantity itself, so that log and plain models compare."""
        if fit.exact:
            return math.nan
        stretch = np.broadcast_to(fit.scale.stretch.evaluate({"line": fit.y + fit.carried}), fit.n)
        jacobian = float(np.log(fit.estimates.whitened(stretch)).sum())
        return jacobian - fit.n / 2 * (math.log(2 * math.pi * fit.ss_resid / fit.n) + 1)


LEAST_SQUARES = LeastSquares()
