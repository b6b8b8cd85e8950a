"""Families that are fitted by maximum likelihood: weighted least squares, round after round.

Each round takes the line so far, gives every row the weight of its variance there, and regresses
`line + (y - mean)/variance` on X. That is Newton's method, so the correct digits double each time.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from xlreg.errors import DataError, ModelError
from xlreg.matrix import Floats, LowParts, Solution, least_squares
from xlreg.model import Design, Expression, Scale, Term, parse_arithmetic
from xlreg.stats.distributions import chi_squared_p_value
from xlreg.stats.estimates import Estimates
from xlreg.stats.family import Chi2Test, Family
from xlreg.stats.separation import Separated, explain_separation, refuse_one_sided_levels
from xlreg.stats.warm_start import near_line

if TYPE_CHECKING:
    from xlreg.stats.regression import Regression
    from xlreg.stats.term_tests import TestedRegression

MAX_ROUNDS = 60
SETTLED = 1e-11  # no row's line moves further than this in the last round
SETTLED_IF_LARGE = 1e-9  # the furthest of very many rows moves far more than they do on average
# Rounding keeps some fits from settling so far. A step this small that fails to shrink is noise.
NOISE = 1e-7
LEAST_VARIANCE = 1e-40
SEPARATION_ROUND = 7  # an ordinary fit has nearly settled by then
# A workbook says these too.
NOT_SETTLED = (
    "The fit did not settle in {rounds} rounds, so it has no answer to trust. Some predictors "
    "nearly decide the outcome"
)
NOTHING_TO_EXPLAIN = (
    "{response} is the same in every row that is used, so there is nothing to explain."
)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What a likelihood is worked out from, apart from X."""

    y: Floats
    weights: Floats | float
    offset: Floats | float
    intercept: bool

    @classmethod
    def of(cls, design: Design) -> Outcomes:
        weights = 1.0 if design.weights is None else design.weights
        offset = 0.0 if design.offset is None else design.offset
        return cls(design.y[:, 0], weights, offset, design.coding.intercept)

    def take(self, rows: np.ndarray | slice) -> Outcomes:
        weights = self.weights if isinstance(self.weights, float) else self.weights[rows]
        offset = self.offset if isinstance(self.offset, float) else self.offset[rows]
        return Outcomes(self.y[rows], weights, offset, self.intercept)


@dataclass(frozen=True, eq=False)
class Round:
    """The weighted regression of one round, and the line that it gives, offset included."""

    solution: Solution
    weights: Floats
    working_y: Floats
    line: Floats
    number: int


class Likelihood(Family):
    # Model text, in which `line` is the fitted line, `mean` its mean and `y` the response. They
    # give the workbook its formulas.
    mean_text: str
    variance_text: str
    start_text: str
    # Excel's formulas for the three parts of a row's log-likelihood, with blanks for the cells.
    varying_formula: str  # `row_likelihoods`
    saturated_formula: str
    constant_formula: str
    line_name: str  # as headers
    mean_header: str
    why_rounds: str  # for the reader of a workbook
    rule: str  # what the response must be
    bounds: tuple[float, float]

    @abstractmethod
    def mean(self, line: Floats) -> Floats: ...

    @abstractmethod
    def variance_at(self, line: Floats) -> Floats: ...

    @abstractmethod
    def row_likelihoods(self, y: Floats, line: Floats) -> Floats:
        """The part of each row's log-likelihood that depends on the line."""

    @abstractmethod
    def saturated(self, y: Floats) -> Floats:
        """The same for a line through every row."""

    @abstractmethod
    def constant(self, outcomes: Outcomes) -> float:
        """The rest of the log-likelihood."""

    def solve(self, design: Design, polish: bool) -> Estimates:
        """The working response is itself rounded, so no polish could add a digit."""
        outcomes = Outcomes.of(design)
        self._check_response(design)
        refuse_one_sided_levels(design, self.bounds)
        try:
            last = self.converge(design.x, outcomes, x_low=design.x_low)
        except Separated as found:
            raise explain_separation(design, found) from None
        residuals = (last.working_y - last.line + outcomes.offset)[:, None]
        squares = np.vecdot(last.weights * residuals.T, residuals.T)
        solution = replace(last.solution, residuals=residuals, sse=squares, exact=np.zeros(1, bool))
        return Estimates(design, solution, last.weights, last.line, last.number)

    def converge(
        self, x: Floats, outcomes: Outcomes, x_low: LowParts = None, settled: float = SETTLED
    ) -> Round:
        line = near_line(self, x, outcomes, max(settled, SETTLED_IF_LARGE))
        settled = settled if line is None else max(settled, SETTLED_IF_LARGE)
        return self.rounds(x, outcomes, line, x_low, settled)

    def rounds(
        self,
        x: Floats,
        outcomes: Outcomes,
        line: Floats | None = None,
        x_low: LowParts = None,
        settled: float = SETTLED,
    ) -> Round:
        """`line` is a guess to start from, which X need not be able to make."""
        line = (
            parse_arithmetic(self.start_text).evaluate({"y": outcomes.y}) if line is None else line
        )
        likelihood, last_size = -math.inf, math.inf
        for number in range(1, MAX_ROUNDS + 1):
            found = self.round(x, outcomes, line, number, x_low)
            step = found.line - line
            size = float(np.abs(step).max())
            if size < settled or last_size / 2 < size < NOISE:
                return found
            if (
                number >= SEPARATION_ROUND
                and (rows := self._separated(outcomes.y, step)) is not None
            ):
                raise Separated(rows, found.solution)
            line, likelihood = self._climb(outcomes, line, step, likelihood)
            last_size = size
        raise ModelError(
            f"{NOT_SETTLED.format(rounds=MAX_ROUNDS)}: use fewer terms, or pool rare levels."
        )

    def round(
        self, x: Floats, outcomes: Outcomes, line: Floats, number: int = 1, x_low: LowParts = None
    ) -> Round:
        weights, working_y = self.working(outcomes, line)
        solution = least_squares(
            x,
            working_y[:, None],
            intercept=outcomes.intercept,
            weights=weights,
            x_low=x_low,
            polish=False,
        )
        return Round(
            solution, weights, working_y, solution.predict(x, x_low)[:, 0] + outcomes.offset, number
        )

    def working(self, outcomes: Outcomes, line: Floats) -> tuple[Floats, Floats]:
        """The weights and the response of the next round."""
        variance = self.variance_at(line)
        np.maximum(variance, LEAST_VARIANCE, out=variance)
        working_y = (outcomes.y - self.mean(line)) / variance
        working_y += line - outcomes.offset
        variance *= outcomes.weights
        return variance, working_y

    def deviance_at(self, outcomes: Outcomes, line: Floats) -> float:
        shortfall = self.saturated(outcomes.y) - self.row_likelihoods(outcomes.y, line)
        return max(2 * float(np.sum(outcomes.weights * shortfall)), 0.0)

    def _climb(
        self, outcomes: Outcomes, line: Floats, step: Floats, before: float
    ) -> tuple[Floats, float]:
        """Far from the answer a full step can overshoot, so it is halved until it gains."""
        for _ in range(30):
            after = float(np.sum(outcomes.weights * self.row_likelihoods(outcomes.y, line + step)))
            if after >= before - 1e-9 * abs(before):
                break
            step = step / 2
        return line + step, after

    def _separated(self, y: Floats, step: Floats) -> np.ndarray | None:
        """The rows that this step takes towards certainty, if it costs no other row anything."""
        towards = (y == self.bounds[1]) * 1.0 - (y == self.bounds[0])
        gains = np.where(towards == 0, -np.abs(step), towards * step)
        is_free = gains.max() > 0.1 and gains.min() > -1e-8 * gains.max()
        return np.flatnonzero(gains > 1e-4 * gains.max()) if is_free else None

    def _check_response(self, design: Design) -> None:
        (response, *others), y = design.model.responses, design.y[:, 0]
        if others:
            raise ModelError(f"A {self.name} model has one response. Fit each on its own.")
        for row in np.flatnonzero((y < self.bounds[0]) | (y > self.bounds[1]))[:1].tolist():
            cell = design.table.field(response.columns[0]).address(int(design.positions[row]))
            raise DataError(f"{cell} makes {response.label} {y[row]:g}, but {self.rule}.")
        if y.min() == y.max() and y[0] in self.bounds:
            raise ModelError(NOTHING_TO_EXPLAIN.format(response=response.label))

    def scale(self, response: Expression) -> Scale:
        mean = parse_arithmetic(self.mean_text)
        return Scale(response, "", mean, mean, parse_arithmetic("1"))

    def residuals(self, fit: Regression) -> Floats:
        return fit.y - self.mean(fit.line)

    def variance(self, fit: Regression) -> float:
        return 1.0

    def case_variance(self, fit: Regression) -> float:
        """None on the line's scale: a range is that of the chance, or of the expected count."""
        return 0.0

    def test_df(self, df: int) -> float:
        return math.inf

    def test(self, df: int, squared_distance: float, test_df: float) -> Chi2Test:
        chi2 = squared_distance if df else math.nan
        return Chi2Test(df, chi2, chi_squared_p_value(chi2, df))

    def deviance(self, fit: Regression) -> float:
        return self.deviance_at(Outcomes.of(fit.design), fit.line)

    def lost_without(self, fit: TestedRegression, term: Term | None) -> tuple[int, float]:
        """By fitting again without it, which makes the test a likelihood-ratio test."""
        own, above = fit.columns_of(term) if term else ([*range(fit.intercept, len(fit.terms))], [])
        rank, deviance = self._refit(fit, above)
        smaller_rank, larger_deviance = self._refit(fit, own + above)
        return rank - smaller_rank, max(larger_deviance - deviance, 0.0)

    def _refit(self, fit: Regression, without: list[int]) -> tuple[int, float]:
        if not without:
            return fit.rank, fit.deviance
        outcomes = Outcomes.of(fit.design)
        x = np.delete(fit.design.x, np.array(without) - fit.intercept, axis=1)
        if not (x.size or fit.intercept):
            return 0, self.deviance_at(outcomes, np.zeros(fit.n) + outcomes.offset)
        last = self.converge(x, outcomes)
        return last.solution.rank, self.deviance_at(outcomes, last.line)

    def log_likelihood(self, fit: Regression) -> float:
        outcomes = Outcomes.of(fit.design)
        varying = np.sum(outcomes.weights * self.row_likelihoods(fit.y, fit.line))
        return float(varying) + self.constant(outcomes)


class Logistic(Likelihood):
    name, title = "logistic", "Logistic regression"
    gives_chances = True
    mean_name, mean_header, line_name, ratio_name = "chance", "Chance", "Log odds", "Odds ratio"
    mean_text, variance_text = "1/(1 + exp(-line))", "mean*(1 - mean)"
    start_text = "ln((y + 0.5)/(1.5 - y))"
    # y·line − ln(1 + exp(line)), written so that it cannot overflow.
    varying_formula = "{y}*{line}-({line}+ABS({line}))/2-LN(1+EXP(-ABS({line})))"
    saturated_formula = "{y}*LN({y}+({y}=0))+(1-{y})*LN((1-{y})+((1-{y})=0))"
    constant_formula = "GAMMALN({weight}+1)-GAMMALN({weight}*{y}+1)-GAMMALN({weight}*(1-{y})+1)"
    why_rounds = (
        "The line Xb gives each row's log odds, and the S-curve turns those into a chance. No "
        "formula gives the best b at once. But near any guess the curve is almost straight, so "
        "weighted least squares can improve the guess. Rows near 50% weigh most, since a change in "
        "the line moves their chance most. Repeat, and the guesses settle."
    )
    rule, bounds = "a logistic model needs two labels, or numbers from 0 to 1", (0.0, 1.0)

    def mean(self, line: Floats) -> Floats:
        with np.errstate(over="ignore"):
            odds_against = np.exp(-line)
        odds_against += 1
        return np.reciprocal(odds_against, out=odds_against)

    def variance_at(self, line: Floats) -> Floats:
        # The same as mean·(1 − mean), whose second factor would round to 0.
        with np.errstate(over="ignore"):
            return np.asarray(0.5 / (np.cosh(line) + 1))

    def row_likelihoods(self, y: Floats, line: Floats) -> Floats:
        return np.asarray(y * line - np.maximum(line, 0) - np.log1p(np.exp(-np.abs(line))))

    def saturated(self, y: Floats) -> Floats:
        return _x_log_x(y) + _x_log_x(1 - y)

    def constant(self, outcomes: Outcomes) -> float:
        """A share stands for that many of its weight's trials, which can come in any order."""
        shares = (outcomes.y > 0) & (outcomes.y < 1)
        trials, y = np.broadcast_to(outcomes.weights, shares.shape)[shares], outcomes.y[shares]
        ways = (
            _log_factorial(trials) - _log_factorial(trials * y) - _log_factorial(trials * (1 - y))
        )
        return float(ways.sum())


class Poisson(Likelihood):
    name, title = "poisson", "Poisson regression"
    gives_counts = True
    mean_name, mean_header = "expected count", "Expected"
    line_name, ratio_name = "Log of the count", "Rate ratio"
    mean_text, variance_text, start_text = "exp(line)", "mean", "ln(y + 0.5)"
    varying_formula, saturated_formula = "{y}*{line}-EXP({line})", "{y}*LN({y}+({y}=0))-{y}"
    constant_formula = "-{weight}*GAMMALN({y}+1)"
    why_rounds = (
        "The line Xb gives the logarithm of each row's expected count. No formula gives the best b "
        "at once. But near any guess the curve is almost straight, so weighted least squares can "
        "improve the guess. Rows with large counts weigh most, since their logarithms are the "
        "surest. Repeat, and the guesses settle."
    )
    rule, bounds = "a count cannot be negative", (0.0, math.inf)

    def mean(self, line: Floats) -> Floats:
        return np.exp(np.minimum(line, 300))

    def variance_at(self, line: Floats) -> Floats:
        return self.mean(line)

    def row_likelihoods(self, y: Floats, line: Floats) -> Floats:
        return y * line - self.mean(line)

    def saturated(self, y: Floats) -> Floats:
        return _x_log_x(y) - y

    def constant(self, outcomes: Outcomes) -> float:
        return -float(np.sum(outcomes.weights * _log_factorial(outcomes.y)))


LOGISTIC, POISSON = Logistic(), Poisson()


def area_under_roc(y: Floats, chances: Floats, weights: Floats | float = 1.0) -> float:
    """How often a yes has a higher chance than a no. Ties count as half."""
    _, ranks = np.unique(chances, return_inverse=True)
    yes, no = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
    pairs = float(yes.sum() * no.sum())
    return float(yes @ (np.cumsum(no) - no / 2)) / pairs if pairs else math.nan


def _x_log_x(x: Floats) -> Floats:
    return np.asarray(x * np.log(np.where(x > 0, x, 1.0)))


def _log_factorial(x: Floats) -> Floats:
    values, places = np.unique(x, return_inverse=True)
    return np.array([math.lgamma(value + 1) for value in values.tolist()])[places]
