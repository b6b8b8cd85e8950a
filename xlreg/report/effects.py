"""What each predictor does, in words.

Every sentence compares two cases that differ in one predictor, with the others at typical values.
So a curve or an interaction is read where the data is, and never at some distant 0.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from xlreg.model import (
    Call,
    Category,
)
from xlreg.report.effect import INCLUDES, Blank, Effect, Part, Piece
from xlreg.report.equation import outcome_text
from xlreg.report.moves import Move, moves
from xlreg.report.subjects import LOG_BASES, Subjects
from xlreg.report.units import unit_of, value_of
from xlreg.report.wording import listing
from xlreg.stats import Analysis

MOST_LEVELS_APART = 12  # of a category within each of whose levels a slope is given


def effects(fit: Analysis, all_kept: bool = False) -> list[Effect]:
    """With `all_kept`, as if no column had been dropped."""
    subjects = Subjects(fit)
    found = [effect for subject in subjects for effect in _effects_of(subjects, subject)]
    if all_kept or not fit.determined_by:
        return found
    return [checked for effect in found if (checked := _despite_dropped(subjects, effect))]


def _despite_dropped(subjects: Subjects, effect: Effect) -> Effect | None:
    """The data shows a change only if it keeps to each rule by which a column was dropped."""
    fit, weights, features = subjects.fit, effect.weights, subjects.design.coding.features
    if not any(fit.kept[j] for j in weights):
        return None
    broken = []
    for j, sources in fit.determined_by.items():
        terms = [
            -weights.get(j, 0.0),
            *(fit.relations[j][k] * weights[k] for k in sources if k in weights),
        ]
        if abs(sum(terms)) > 1e-6 * sum(map(abs, terms)):
            broken.append(j)
    if not broken:
        return effect
    names = listing([fit.terms[j] for j in broken])
    if not set(broken) & subjects.columns_of(effect.about).keys():
        return replace(effect, pieces=(*effect.pieces, INCLUDES.format(terms=names)))
    if len(weights) == 1 and all(len(features[j - fit.intercept].parts) == 1 for j in broken):
        text = f"{fit.terms[min(weights)]} cannot be told apart from {names}."
        return Effect(effect.about, (text,), {})
    return None


def _effects_of(subjects: Subjects, subject: Part) -> Iterator[Effect]:
    settings = [held := subjects.partners(subject)]
    split = next((partner for partner in held if isinstance(partner, Category)), None)
    if split and not isinstance(subject, Category):
        levels = subjects.levels(split)
        if len(levels) <= MOST_LEVELS_APART:
            settings = [held | {split: level.code} for level in levels]
    found = list(moves(subjects, subject, is_only=len(settings) == 1))
    ends, columns = (
        np.array([move[:2] for move in found]).reshape(-1, 2).T,
        subjects.columns_of(subject),
    )
    for setting in settings:
        before, after = (subjects.rows(subject, values, setting) for values in ends)
        for move, changes in zip(found, after - before, strict=True):
            weights = {j: w for j, w in zip(columns, changes.tolist(), strict=True) if w}
            if weights and np.isfinite(changes).all():
                pieces = (*_words(subjects.fit, move), *_ending(subjects, subject, move, setting))
                yield _measured(subjects, Effect(subject, pieces, weights), move, setting)


def _measured(subjects: Subjects, effect: Effect, move: Move, held: Mapping[Part, float]) -> Effect:
    """With what turns its change in the line into two chances, or into a percentage."""
    fit, offset = subjects.fit, subjects.design.model.offset
    if fit.family.gives_chances:
        start = subjects.row_with({**held, effect.about: move.start})
        return replace(effect, start=start, shift=subjects.typical(offset) if offset else 0.0)
    if factor := _outcome(fit)[1]:
        scaled = {j: weight * factor for j, weight in effect.weights.items()}
        return replace(effect, weights=scaled, is_percentage=True)
    return effect


def _words(fit: Analysis, move: Move) -> tuple[Piece, ...]:
    this, that, before, after = move.this, move.that, Blank.BEFORE, Blank.AFTER
    if fit.family.gives_chances:
        chance = f"chance {outcome_text(fit)}"
        if that:
            return f"The {chance} is ", after, " ", *this, ", against ", before, " ", *that
        return *this, (" raises ", " cuts "), f"the {chance} from ", before, " to ", after
    outcome, factor = _outcome(fit)
    sign, unit = ("", "%") if factor else unit_of(fit.design, fit.response)
    amount = sign, Blank.AMOUNT, unit
    if that:
        return f"{outcome} is ", *amount, (" higher ", " lower "), *this, " than ", *that
    return *this, (" raises ", " lowers "), f"{outcome} by ", *amount


def _ending(
    subjects: Subjects, subject: Part, move: Move, held: Mapping[Part, float]
) -> Iterator[Piece]:
    design, model = subjects.design, subjects.design.model
    for place, (partner, value) in enumerate(held.items()):
        yield f"{' and' if place else ', where'} {partner.label} is "
        if isinstance(partner, Category):
            yield subjects.levels(partner)[int(value)]
        else:
            yield value_of(design, partner, value)
    if model.offset and set(model.offset.columns) & set(subject.columns):
        yield ", apart from the offset"
    own = set(subjects.fit.response.columns)
    is_carried = design.sample.timeline and own & set(model.columns)
    yield ", at first." if is_carried and not (own & set(subject.columns) or move.that) else "."


def _outcome(fit: Analysis) -> tuple[str, float]:
    """What changes; and if it changes by a percentage, the logarithm of the logarithm's base."""
    response, offset = fit.response, fit.design.model.offset
    if fit.family.gives_counts:
        if isinstance(offset, Call) and offset.function == "ln":
            return f"{response.label} per {offset.argument.label}", 1.0
        return response.label, 1.0
    if isinstance(response, Call) and response.function in LOG_BASES:
        return response.argument.label, LOG_BASES[response.function]
    return response.label, 0.0
