"""What `regress` and `compare` give back: frozen results that print well."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from xlreg import report, stats
from xlreg.data import Numbers, Reading, Table, as_table, fold, new_cases, with_column
from xlreg.errors import ModelError
from xlreg.matrix import Floats
from xlreg.model import Design, build_designs
from xlreg.report.certainty import sentences
from xlreg.report.hits import CUT_OFF


class Printable(ABC):
    @abstractmethod
    def sections(self) -> list[report.Section]: ...

    def __repr__(self) -> str:
        return report.as_text(self.sections())

    def _repr_html_(self) -> str:
        return report.as_html(self.sections())


@dataclass(frozen=True, eq=False, repr=False)
class Report(Printable):
    parts: list[report.Section]

    def sections(self) -> list[report.Section]:
        return self.parts


@dataclass(frozen=True, eq=False, repr=False)
class Quote(stats.Prediction, Printable):
    @classmethod
    def of(cls, prediction: stats.Prediction) -> "Quote":
        return cls(**vars(prediction))

    def sections(self) -> list[report.Section]:
        return report.prediction_summary(self)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(stats.Analysis, Printable):
    """A fitted regression. docs/python.md lists what it holds."""

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return report.all_notes(self)

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        return tuple(sentences(self))

    @property
    def influential_rows(self) -> list[int]:
        """The source rows with the largest Cook's distances, largest first."""
        return [int(row) for row in self.rows[self.influential]]

    @property
    def diagnostics(self) -> Report:
        return Report(report.diagnostics(self))

    @property
    def in_full(self) -> Report:
        """The summary with every level of every category."""
        return Report(report.summary(self))

    @property
    def holdout(self) -> stats.Holdout | None:
        return stats.holdout_of(self)

    def hits_and_misses(self, cut_off: float = CUT_OFF) -> Report:
        """Of a yes or no, where a row is called yes if its chance is at least the cut-off."""
        return Report(report.hits_and_misses(self, cut_off))

    @property
    def needs_history(self) -> bool:
        """Whether a case can be predicted only as a period that follows the others."""
        return self.design.model.counts_periods

    @property
    def case_columns(self) -> tuple[str, ...]:
        """Those that a new case must give."""
        return stats.needed_columns(self) if self.needs_history else self.design.model.columns

    def predict(self, cases: object, weights: object = None, *, skip_bad: bool = False) -> Quote:
        """Predicts new cases: a dict of columns, a data frame, a file, or rows in x's order.

        In a weighted model a case's range depends on its weight, which comes from `weights` or
        from a column named like the fitted one. With `skip_bad` a bad case fails only its own row.
        """
        table = self._cases(cases, self.case_columns, skip_bad)
        given = self._case_weights(table, weights)
        if self.needs_history:
            return Quote.of(stats.forecast(self, table, given))
        return Quote.of(stats.predict(self, table, given, skip_bad))

    def forecast(self, ahead: object = None) -> Quote:
        """So many periods, or a table of them; by default the table's last rows with y blank."""
        if self.design.sample.timeline is None:
            spec = replace(self.spec, time=True)
            (design,) = build_designs([self.design.model], self.design.table, spec)
            return each_fit(fit_design(spec, design))[self.which].forecast(ahead)
        if ahead is None:
            return Quote.of(stats.forecast(self))
        if not isinstance(ahead, Real):
            table = self._cases(ahead, stats.needed_columns(self))
            return Quote.of(stats.forecast(self, table, self._case_weights(table, None)))
        if not float(ahead).is_integer():
            raise ModelError(f"A forecast takes a whole number of periods, not {ahead}.")
        return Quote.of(stats.forecast(self, int(float(ahead))))

    def sections(self) -> list[report.Section]:
        return report.summary(self, folded=True)

    def _cases(self, cases: object, columns: tuple[str, ...], skip_bad: bool = False) -> Table:
        table = new_cases(cases, columns, self.design.table.names)
        own, first = table.conventions, self.design.table.conventions
        missing, skip_bad = own.missing or first.missing, skip_bad or own.skip_bad or first.skip_bad
        return table.read_by(replace(own, missing=missing, skip_bad=skip_bad))

    def _case_weights(self, table: Table, weights: object) -> Numbers | None:
        fitted = self.design.weights_column
        if weights is None:
            present = fitted is not None and fold(fitted) in map(fold, table.names)
            return table.numbers(str(fitted)) if present else None
        if isinstance(weights, str):
            return table.numbers(weights)
        if isinstance(weights, int | float | np.number):
            weights = np.full(table.n_rows, weights)
        table, name = with_column(table, weights, "weights")
        return table.numbers(name)


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Mapping[str, Fit], Printable):
    """Several responses, fitted together: a mapping from each one's name to its `Fit`."""

    _by_name: dict[str, Fit]

    def __getitem__(self, name: str) -> Fit:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def sections(self) -> list[report.Section]:
        return [section for fit in self.values() for section in fit.sections()]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printable):
    """Models fitted to the same rows. Each array has a value per model, in the order given."""

    fits: tuple[Fit, ...]
    scores: tuple[stats.Score, ...]

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(fit.design.model.text for fit in self.fits)

    @property
    def best(self) -> Fit:
        """The fit with the least leave-one-out error, or with time the least forecast error."""
        return self.fits[report.best_model(self.fits, self.scores)]

    @property
    def winner(self) -> Fit | None:
        """The best, unless the errors are so related that leave-one-out cannot be trusted."""
        is_scored = not np.isnan(stats.ranking_errors(self.fits, self.scores)).all()
        return self.best if is_scored and report.has_winner(self.fits) else None

    @property
    def verdict(self) -> str:
        """The sentence that names the winner, or says why there is none."""
        return report.verdict(self.fits, self.scores)

    @property
    def forecast_rmse(self) -> Floats:
        return np.array([score.forecast_rmse for score in self.scores])

    @property
    def forecast_mae(self) -> Floats:
        return np.array([score.forecast_mae for score in self.scores])

    @property
    def loo_rmse(self) -> Floats:
        return np.array([score.loo_rmse for score in self.scores])

    @property
    def loo_mae(self) -> Floats:
        return np.array([score.loo_mae for score in self.scores])

    @property
    def aic(self) -> Floats:
        return np.array([fit.aic for fit in self.fits])

    @property
    def f(self) -> Floats:
        """Against the largest other model that each one contains; NaN where there is none."""
        return np.array([score.test[1] for score in self.scores])

    @property
    def p(self) -> Floats:
        return np.array([score.test.p for score in self.scores])

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(report.comparison_notes(self.fits, self.scores))

    def sections(self) -> list[report.Section]:
        return report.comparison_summary(self.fits, self.scores)


def fit_design(spec: stats.Spec, design: Design) -> Fit | Fits:
    spec = spec if spec.model == design.model.text else replace(spec, model=design.model.text)
    family = spec.family_for(design.model)
    estimates = family.estimate(design)
    responses = enumerate(design.model.responses)
    fits = {response.label: Fit(spec, family, estimates, which) for which, response in responses}
    return Fits(fits) if len(fits) > 1 else fits.popitem()[1]


def each_fit(result: Fit | Fits) -> list[Fit]:
    return [result] if isinstance(result, Fit) else list(result.values())


def read_cases(source: object, fit: Fit, reading: Reading, **own: Any) -> Table:
    """How the fitted table spells its cells carries over to the cases; where it lies does not."""
    reading = replace(replace(reading, sheet=None, range=None, header=None), **own)
    return as_table(source, fit.case_columns, reading=reading, keep_totals=True)
