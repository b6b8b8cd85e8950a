"""Checks on a fit: on each row, and on its assumptions. All are linear in rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xlreg.matrix import Floats, least_squares, lengths
from xlreg.model import Input
from xlreg.stats.distributions import chi_squared_p_value
from xlreg.stats.duplicates import count_duplicates
from xlreg.stats.likelihood import area_under_roc
from xlreg.stats.regression import frozen, ratio
from xlreg.stats.term_tests import TestedRegression

MOST_INFLUENTIAL = 5
NO_DEVIATION = 1e-12  # a share of the residual variance this small is rounding
STRONG_AUTOCORRELATION, CLEAR_AUTOCORRELATION = 1.0, 1.4  # Durbin-Watson statistics
ROWS_TO_CORRELATE = 20
DRIFT = 0.7  # a column drifts if its steps from row to row are below this share of its spread
OVERDISPERSED, OVERDISPERSED_P = 1.5, 0.01


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(TestedRegression):
    """A regression with its diagnostics. Those for rows have a value per used row."""

    @cached_property
    def auc(self) -> float:
        if not self.family.gives_chances:
            return math.nan
        return area_under_roc(self.y, self.line, self.design.row_weights)

    @property
    def dispersion(self) -> float:
        """Pearson's chi-squared for each degree of freedom: near 1 if counts vary as assumed."""
        return ratio(self.ss_resid, self.df_resid)

    @property
    def is_overdispersed(self) -> bool:
        """A single yes or no cannot be; a count, or a share of several trials, can."""
        can_be = self.family.gives_counts or (self.family.gives_chances and (self.y % 1).any())
        return bool(
            can_be
            and self.dispersion > OVERDISPERSED
            and chi_squared_p_value(self.ss_resid, self.df_resid) < OVERDISPERSED_P
        )

    @property
    def leverage(self) -> Floats:
        return frozen(self.estimates.leverage)

    @cached_property
    def standardized(self) -> Floats:
        """Each residual in units of its own standard deviation."""
        sigma = self.sigma or math.nan
        return frozen(self.weighted_residuals / (sigma * np.sqrt(self.estimates.residual_share)))

    @cached_property
    def studentized(self) -> Floats:
        """The same, with the deviation estimated from the other rows."""
        if not self.family.is_least_squares:  # the deviation is known
            return self.standardized
        df = self.df_resid
        rest = df - self.standardized**2
        # Where the other rows fit exactly there is no deviation to divide by.
        rest[~(rest > NO_DEVIATION * df)] = np.nan
        return frozen(self.standardized * np.sqrt((df - 1) / rest))

    @cached_property
    def cooks_distance(self) -> Floats:
        estimates = self.estimates
        odds = estimates.leverage / estimates.residual_share
        return frozen(self.standardized**2 * odds / (estimates.solution.rank or math.nan))

    @cached_property
    def influential(self) -> NDArray[np.intp]:
        """The positions among the used rows of the largest Cook's distances, largest first."""
        distance = self.cooks_distance
        defined = np.flatnonzero(distance > 0)
        if len(defined) > MOST_INFLUENTIAL:
            least = np.partition(distance[defined], -MOST_INFLUENTIAL)[-MOST_INFLUENTIAL]
            defined = np.flatnonzero(distance >= least)
        return defined[np.argsort(-distance[defined], kind="stable")][:MOST_INFLUENTIAL]

    @cached_property
    def durbin_watson(self) -> float:
        steps = np.diff(self.design.in_time_order(self.weighted_residuals))
        return ratio(float(steps @ steps), self.ss_resid)

    def autocorrelations(self, most: int) -> Floats:
        """Of the weighted residuals 1, 2, ... periods apart."""
        periods, errors = map(
            self.design.in_time_order, (self.design.periods, self.weighted_residuals)
        )
        products = []
        for lag in range(1, most + 1):
            before = np.searchsorted(periods, periods - lag)
            products.append((errors * (periods[before] == periods - lag)) @ errors[before])
        return np.asarray(np.array(products) / (self.ss_resid or math.nan))

    @property
    def related_below(self) -> float:
        """The Durbin-Watson statistic below which errors count as related.

        By chance it is 2, give or take 2/√n. Rows that are known to be a series need less evidence.
        """
        if not self.design.sample.timeline:
            return STRONG_AUTOCORRELATION
        beyond_chance = round(2 - 6 / math.sqrt(self.n), 2)
        return min(max(beyond_chance, STRONG_AUTOCORRELATION), CLEAR_AUTOCORRELATION)

    @cached_property
    def is_autocorrelated(self) -> bool:
        """Whether the rows are a series, and each error is much like the one before.

        A table that is merely sorted by a category has such errors too. So without time, some
        predictor must also drift from row to row, as time itself would.
        """
        if self.n < ROWS_TO_CORRELATE or not self.durbin_watson < self.related_below:
            return False
        numbers = self.design.cases.numbers
        predictors = (each.key for each in self.design.model.predictors if isinstance(each, Input))
        return bool(self.design.sample.timeline) or any(_drifts(numbers[key]) for key in predictors)

    @cached_property
    def is_straight_line_for_chances(self) -> bool:
        is_linear = self.family.is_least_squares
        return is_linear and self.y.min() == 0 and self.y.max() == 1 and not (self.y % 1).any()

    @property
    def breusch_pagan(self) -> float:
        """Koenker's form, n·R² of the squared residuals on X, which does not assume normality."""
        return self._breusch_pagan[0]

    @property
    def breusch_pagan_p(self) -> float:
        return chi_squared_p_value(*self._breusch_pagan)

    @cached_property
    def duplicates(self) -> int:
        """How many rows repeat an earlier one in every column of X and y."""
        return count_duplicates(self.design.x, self.design.y)

    @cached_property
    def _breusch_pagan(self) -> tuple[float, int]:
        design = self.design
        if self.exact or not self.family.is_least_squares:
            return math.nan, 1
        squares = (self.weighted_residuals[:, None] / self.sigma) ** 2
        on_x = least_squares(design.x, squares, intercept=True, x_low=design.x_low, polish=False)
        if on_x.rank == 1 or np.ptp(squares) < 1e-9:
            return math.nan, 1
        explained = float(np.sum(on_x.effects[1:] ** 2))
        return self.n * explained / (explained + float(on_x.sse[0])), on_x.rank - 1


def _drifts(values: Floats) -> bool:
    steps, spread = np.diff(values), lengths((values - values.mean())[:, None])[0]
    return bool(np.mean(steps != 0) > 0.5 and lengths(steps[:, None])[0] < DRIFT * spread)
