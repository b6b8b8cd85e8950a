"""What a sentence can be about, and the rows of X for cases that differ in it."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from xlreg.matrix import Floats
from xlreg.model import (
    Call,
    Cases,
    Category,
    Expression,
    Feature,
    Indicator,
    Input,
    Operation,
    Term,
)
from xlreg.report.effect import Part
from xlreg.report.units import value_of
from xlreg.report.wording import listing
from xlreg.stats import Analysis
from xlreg.stats.typical import middle_value, typical_case

# What a change of 1 in each logarithm multiplies its argument by, as a natural logarithm.
LOG_BASES = {"ln": 1.0, "log10": math.log(10)}


class Subjects:
    def __init__(self, fit: Analysis) -> None:
        self.fit, self.design = fit, fit.design
        self.terms = fit.design.coding.terms

    @cached_property
    def terms_of(self) -> dict[Part, list[Term]]:
        """Each thing that can be changed on its own, with the terms that it is in.

        That is an expression such as ln(km), unless it is a curve or shares a column with
        another, in which case it is that column.
        """
        parts = {t: list(dict.fromkeys(p for f in t.features for p in f.parts)) for t in self.terms}
        users: dict[Expression, set[Expression]] = {}
        for part in {p for own in parts.values() for p in own if isinstance(p, Expression)}:
            for each in part.inputs:
                users.setdefault(each, set()).add(part)
        found: dict[Part, list[Term]] = {}
        for term, own in parts.items():
            subjects: list[Part] = []
            for part in (p for p in own if isinstance(p, Expression)):
                is_alone = not _is_curve(part) and all(
                    len(users[each]) == 1 for each in part.inputs
                )
                subjects += [part] if is_alone else part.inputs
            subjects += [factor for factor in term.factors if isinstance(factor, Category) and own]
            for subject in dict.fromkeys(subjects):
                found.setdefault(subject, []).append(term)
        return found

    @cached_property
    def subjects_of(self) -> dict[Term, list[Part]]:
        found: dict[Term, list[Part]] = {}
        for subject, terms in self.terms_of.items():
            for term in terms:
                found.setdefault(term, []).append(subject)
        return found

    def __iter__(self) -> Iterator[Part]:
        """A category that only gives some number a slope for each level is told with that slope."""
        for subject, terms in self.terms_of.items():
            by_levels = (all(isinstance(f, Category) for f in term.factors) for term in terms)
            if not isinstance(subject, Category) or any(by_levels):
                yield subject

    def columns_of(self, subject: Part) -> dict[int, Feature]:
        positions = self.design.coding.positions
        return {
            j: f
            for t in self.terms_of[subject]
            for j, f in zip(positions[t], t.features, strict=True)
        }

    def typical(self, subject: Part) -> float:
        """Its value in the typical case; for a category, the number of its level."""
        case = typical_case(self.fit)
        if isinstance(subject, Category):
            return case[subject]
        (value,) = subject.evaluate({each.key: np.array([case[each]]) for each in subject.inputs})
        if math.isfinite(value):
            return float(value)
        # Typical inputs can leave a term undefined, as equal ones do 1/(a - b).
        return middle_value(subject.evaluate(self.design.cases.numbers))

    def partners(self, subject: Part) -> dict[Part, float]:
        """The others in its terms, at their typical values."""
        terms = self.terms_of[subject]
        return {
            p: self.typical(p) for term in terms for p in self.subjects_of[term] if p != subject
        }

    def levels(self, category: Category) -> list[Indicator]:
        levels = enumerate(self.design.coding.levels[category.label])
        return [Indicator(category.label, level, code) for code, level in levels]

    def rows(self, subject: Part, values: Floats, held: Mapping[Part, float]) -> Floats:
        """The subject's columns of X, for cases in which it has each of the values."""
        given = {part: np.full(len(values), float(value)) for part, value in held.items()}
        given[subject] = values
        cases = Cases(
            len(values),
            {part.key: own for part, own in given.items() if isinstance(part, Input)},
            {part.label: given[part].astype(int) for part in given if isinstance(part, Category)},
        )
        features = self.columns_of(subject).values()
        rows = np.ones((len(values), len(features)))
        for column, feature in zip(rows.T, features, strict=True):
            for part in feature.parts:
                is_given = isinstance(part, Expression) and part in given
                column *= given[part] if is_given else Feature((part,)).evaluate(cases)  # type: ignore[index]
        return rows

    def row_with(self, changes: Mapping[Part, float]) -> Floats:
        """The row of X for the typical case with these changes."""
        row = self._typical_row.copy()
        for part, value in changes.items():
            self._set(row, part, value, changes)
        return row

    @cached_property
    def _typical_row(self) -> Floats:
        row = np.ones(len(self.design.coding.labels))
        for part in self.terms_of:
            self._set(row, part, self.typical(part), {})
        return row

    def _set(self, row: Floats, part: Part, value: float, others: Mapping[Part, float]) -> None:
        held = self.partners(part) | dict(others)
        row[[*self.columns_of(part)]] = self.rows(part, np.array([value]), held)[0]

    def typical_in_words(self) -> str:
        def described(part: Part) -> str:
            value = self.typical(part)
            if isinstance(part, Category):
                return f"{part.label} {self.levels(part)[int(value)].level}"
            if isinstance(part, Call) and part.function in LOG_BASES:
                value, part = math.exp(value * LOG_BASES[part.function]), part.argument
            return f"{part.label} {value_of(self.design, part, value)}"

        return listing(list(map(described, self.terms_of)))


def _is_curve(part: Expression) -> bool:
    is_power = isinstance(part, Operation) and part.operator == "^"
    is_bent = isinstance(part, Call) and part.function not in LOG_BASES
    return (is_power or is_bent) and len(part.inputs) == 1
