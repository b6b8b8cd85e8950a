"""How the coefficients' uncertainty is measured. Each kind gives its numbers and its formulas.

Every robust kind is a sandwich, (XᵀX)⁻¹ · filling · (XᵀX)⁻¹, and differs only in the filling.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from xlreg.errors import ModelError
from xlreg.matrix import Floats
from xlreg.matrix.problem import blocks
from xlreg.stats.estimates import LONE_ROW_TOLERANCE

if TYPE_CHECKING:
    from xlreg.stats.regression import Regression


class CovarianceCells(Protocol):
    """The cells that a filling's formulas read. In a row that is left out they hold 0."""

    @property
    def errors(self) -> object:
        """Each row's residual times the root of its weight."""

    @property
    def leverage(self) -> object: ...

    @property
    def variance(self) -> object: ...

    @property
    def rows_used(self) -> object: ...

    @property
    def df_residual(self) -> object: ...

    def per_row(self, name: str, label: str, formula: str) -> object:
        """Writes a named column beside the others, once, and gives its reference."""

    def nearby_products(self, scores: str, kind: NeweyWest) -> object:
        """The sum of each row's scores times those of earlier periods, tapered: a square matrix."""

    def cluster_sums(self, scores: str) -> object:
        """A row for each cluster, with the sum of its rows' scores. Any other rows hold 0."""

    @property
    def clusters_used(self) -> object: ...


@dataclass(frozen=True)
class Covariance:
    """The classical kind, s²(XᵀX)⁻¹, which takes the errors to be independent and of one size."""

    name: str = ""
    needs_time = False
    allows_for_related_errors = False

    @property
    def is_robust(self) -> bool:
        return bool(self.name)

    @property
    def explanation(self) -> str:
        return ""

    def df(self, fit: Regression) -> float:
        """The degrees of freedom of its tests and ranges."""
        return fit.family.test_df(fit.df_resid)

    def filling(self, fit: Regression) -> Floats:
        """For the fit's orthonormal basis, in which it is the covariance of the effects."""
        return fit.variance * np.eye(fit.rank)

    def filling_formula(self, cells: CovarianceCells, x: str) -> str:
        """The same for any matrix `x` whose rows carry the roots of their weights."""
        return f"{cells.variance}*MMULT(TRANSPOSE({x}),{x})"


@dataclass(frozen=True)
class Heteroskedastic(Covariance):
    """White's kind and its small-sample corrections: each row has an error size of its own."""

    leverage_power: int = 0
    counts_df: bool = False

    @property
    def explanation(self) -> str:
        return (
            f"Robust standard errors ({self.name}) do not assume that all errors have one "
            "variance. Each row's own squared residual stands in for its variance."
        )

    def filling(self, fit: Regression) -> Floats:
        share = fit.estimates.residual_share
        squares = fit.weighted_residuals**2 / share**self.leverage_power
        squares *= fit.n / max(fit.df_resid, 1) if self.counts_df else 1
        # A lone row's residual of 0 says nothing about its error, so the common estimate stands in.
        squares[np.isnan(share)] = fit.variance
        scores = fit.estimates.basis * np.sqrt(squares)[:, None]
        return scores.T @ scores

    def filling_formula(self, cells: CovarianceCells, x: str) -> str:
        square = f"{cells.errors}*{cells.errors}"
        if self.leverage_power:
            square += f"/(1-{cells.leverage})^{self.leverage_power}"
        if self.counts_df:
            square += f"*{cells.rows_used}/MAX({cells.df_residual},1)"
        formula = f"IF({cells.leverage}>1-{LONE_ROW_TOLERANCE:.0E},{cells.variance},{square})"
        squares = cells.per_row("robust_squares", f"Squared error ({self.name})", formula)
        return f"MMULT(TRANSPOSE({x}*{squares}),{x})"


@dataclass(frozen=True)
class NeweyWest(Covariance):
    """Errors up to `lags` periods apart may be related. Bartlett's weights taper their products."""

    lags: int | None = None
    needs_time = allows_for_related_errors = True

    @property
    def explanation(self) -> str:
        return (
            f"Newey-West standard errors ({self.name}) allow for errors that differ in size and "
            "resemble their neighbours in time. The products of nearby rows' residuals count too."
        )

    def tapers(self, rows: int) -> list[float]:
        lags = math.floor(4 * (rows / 100) ** (2 / 9)) if self.lags is None else self.lags
        return [1 - lag / (lags + 1) for lag in range(1, lags + 1)]

    def lags_formula(self, rows: object) -> str:
        return f"INT(4*({rows}/100)^(2/9))" if self.lags is None else str(self.lags)

    def filling(self, fit: Regression) -> Floats:
        order = np.argsort(fit.design.periods)
        periods, scores = fit.design.periods[order], _scores(fit)[order]
        nearby = np.zeros_like(scores)
        for lag, taper in enumerate(self.tapers(fit.n)[: periods[-1] - periods[0]], 1):
            before = np.searchsorted(periods, periods - lag)
            nearby += scores[before] * (taper * (periods[before] == periods - lag))[:, None]
        across = scores.T @ nearby
        return np.asarray((scores.T @ scores + across + across.T) * fit.n / max(fit.df_resid, 1))

    def filling_formula(self, cells: CovarianceCells, x: str) -> str:
        scores = f"({x}*{cells.errors})"
        own = f"MMULT(TRANSPOSE({scores}),{scores})"
        if across := cells.nearby_products(scores, self):
            own += f"+{across}+TRANSPOSE({across})"
        return f"({own})*{cells.rows_used}/MAX({cells.df_residual},1)"


@dataclass(frozen=True)
class Clustered(Covariance):
    """Errors may be related in any way within a cluster. The correction and the df are Stata's."""

    allows_for_related_errors = True

    @property
    def explanation(self) -> str:
        return (
            f"Standard errors {self.name} allow for errors that are related within each cluster. "
            "Its rows' scores are added up first, so each cluster counts as one piece of evidence."
        )

    def df(self, fit: Regression) -> float:
        return fit.family.test_df(fit.design.cluster_count - 1)

    def filling(self, fit: Regression) -> Floats:
        codes, count = fit.design.clusters, fit.design.cluster_count
        assert codes is not None
        sums = np.zeros((fit.rank, codes.max() + 1))
        for rows in blocks(*fit.basis.shape):  # which stay in the cache from column to column
            for total, column in zip(sums, fit.basis[rows].T, strict=True):
                np.add.at(total, codes[rows], column * fit.weighted_residuals[rows])
        return np.asarray(
            sums @ sums.T * (count / (count - 1) * (fit.n - 1) / max(fit.df_resid, 1))
        )

    def filling_formula(self, cells: CovarianceCells, x: str) -> str:
        sums, count = cells.cluster_sums(f"({x}*{cells.errors})"), cells.clusters_used
        correction = f"{count}/MAX({count}-1,1)*({cells.rows_used}-1)/MAX({cells.df_residual},1)"
        return f"MMULT(TRANSPOSE({sums}),{sums})*{correction}"


def _scores(fit: Regression) -> Floats:
    return fit.basis * fit.weighted_residuals[:, None]


CLASSICAL = Covariance()
_ROBUST = {
    kind.name: kind
    for kind in (
        Heteroskedastic("HC0"),
        Heteroskedastic("HC1", counts_df=True),
        Heteroskedastic("HC2", leverage_power=1),
        Heteroskedastic("HC3", leverage_power=2),
        NeweyWest("HAC"),
    )
}
ROBUST_KINDS = tuple(_ROBUST)


def covariance_named(name: str | None) -> Covariance:
    if name is None:
        return CLASSICAL
    if kind := _ROBUST.get(name.strip().upper()):
        return kind
    if lags := re.fullmatch(r"\s*HAC\s*\(\s*([0-9]{1,4})\s*\)\s*", name.upper()):
        return NeweyWest(f"HAC({int(lags[1])})", int(lags[1]))
    raise ModelError(f'robust is one of {", ".join(ROBUST_KINDS)} and HAC(lags), not "{name}".')
