"""What the model as a whole, and each of its terms, adds to the fit."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlreg.matrix import Floats, lengths
from xlreg.model import Term
from xlreg.stats.family import Test
from xlreg.stats.regression import Regression, frozen, ratio


@dataclass(frozen=True, eq=False, repr=False)
class TestedRegression(Regression):
    @cached_property
    def overall_test(self) -> Test:
        if self.is_classical:
            return self.tested(*self._explained)
        return self.wald_test(np.eye(self.rank)[:, self.intercept :])

    @property
    def f(self) -> float:
        return getattr(self.overall_test, "f", math.nan)

    @property
    def chi2(self) -> float:
        return getattr(self.overall_test, "chi2", math.nan)

    @property
    def f_p(self) -> float:
        return self.overall_test.p

    @property
    def null_deviance(self) -> float:
        return self.deviance + self._explained[1]

    @property
    def r2(self) -> float:
        """The share of the deviance that the model explains."""
        return ratio(self._explained[1], self.null_deviance)

    @cached_property
    def term_tests(self) -> dict[str, Test]:
        """Each whole term, given every term that does not contain it (type II)."""
        if self.is_classical:
            return {label: self.tested(*lost) for label, lost in self._losses.items()}
        terms, spread = self.design.coding.terms, self.spread / self.sigma
        return {term.label: self.wald_test(self.directions_of(term, spread)) for term in terms}

    @cached_property
    def importance(self) -> dict[str, float]:
        """The share of y's variation that is lost without each term, largest first."""
        shares = {
            label: ratio(lost, self.null_deviance) for label, (_, lost) in self._losses.items()
        }
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    @cached_property
    def _explained(self) -> tuple[int, float]:
        return self.family.lost_without(self, None)

    @cached_property
    def _losses(self) -> dict[str, tuple[int, float]]:
        return {
            term.label: self.family.lost_without(self, term) for term in self.design.coding.terms
        }

    @cached_property
    def std_coef(self) -> Floats:
        """Each coefficient in standard deviations of y for each one of its column."""
        weights = self.design.row_weights
        columns = self.design.as_written().x_with_ones()
        spreads = lengths(columns - weights @ columns / weights.sum(), weights)
        spread_of_y = lengths((self.y - weights @ self.y / weights.sum())[:, None], weights)[0]
        if not self.family.is_least_squares:  # the line has no units to take out
            spread_of_y = weights.sum() ** 0.5
        spreads[: self.intercept] = np.nan
        return frozen(self.coef * spreads / (spread_of_y or math.nan))

    @cached_property
    def term_vif(self) -> dict[str, float]:
        """By how much the other terms inflate the variance of each term's coefficients.

        For a term with several columns it is Fox and Monette's generalised VIF, to the power 1/df.
        That does not depend on which level is the base, whereas each column's own VIF does.
        """
        design, weights = self.design, self.working_weights
        mean = weights @ design.x / weights.sum() * self.intercept
        found = {}
        for term, span in design.coding.positions.items():
            kept = np.array([j for j in span if self.kept[j]], np.intp)
            own = kept - self.intercept
            centred = design.x[:, own] - mean[own]
            volumes = _log_volume(self.estimates.whitened(centred)) + _log_volume(
                self.x_root[kept].T
            )
            found[term.label] = math.exp(2 * volumes / len(kept)) if len(kept) else math.nan
        return found

    @cached_property
    def vif(self) -> Floats:
        """For each coefficient, that of its term."""
        widths = [len(term.features) for term in self.design.coding.terms]
        repeated = np.repeat(list(self.term_vif.values()), np.array(widths, np.intp))
        return self._per_term(np.concatenate([[np.nan] * self.intercept, repeated]))

    def columns_of(self, term: Term) -> tuple[list[int], list[int]]:
        """The term's own columns, and those of the interactions that hold it."""
        positions = self.design.coding.positions
        return [*positions[term]], [
            j for t in positions if term.is_part_of(t) for j in positions[t]
        ]

    def directions_of(self, term: Term, spread: Floats) -> Floats:
        """Those that the term alone adds, uncorrelated with what its interactions add."""
        own, above = self.columns_of(term)
        directions, known = self._beyond_the_rest(own + above), self._beyond_the_rest(above)
        if not known.size:
            return directions
        overlap = (spread.T @ known).T @ (spread.T @ directions)
        return np.asarray(directions @ np.linalg.svd(overlap)[2][known.shape[1] :].T)

    def _returning(self, columns: list[int]) -> list[int]:
        """The dropped columns that would count again if these were taken out of the model."""
        sources, gone = self.solution.determined_by.items(), set(columns)
        return [j for j, by in sources if j not in gone and gone.intersection(by)]

    def _beyond_the_rest(self, columns: list[int]) -> Floats:
        """Unit directions, among the effects, that the model cannot reach without these columns."""
        solution = self.solution
        kept = [j for j in columns if solution.kept[j]]
        # Row j of the root is perpendicular to every kept column but the j-th.
        directions = np.linalg.qr(solution.root[kept].T / solution.unit_stderr[kept])[0]
        if returning := self._returning(columns):
            reach = np.array([self.estimates.dropped[j] for j in returning]) @ directions
            _, sizes, turn = np.linalg.svd(reach / np.hypot.reduce(reach, axis=1, keepdims=True))
            directions = directions @ turn[np.count_nonzero(sizes > 1e-8) :].T
        return np.asarray(directions)


def _log_volume(columns: Floats) -> float:
    """The logarithm of the volume that the columns span."""
    if columns.shape[1] > 1:
        columns = np.diag(np.diag(np.linalg.qr(columns, "r")))
    return float(np.log(lengths(columns)).sum())
