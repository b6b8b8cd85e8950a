"""Which two cases a sentence compares: from what to what its subject changes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xlreg.model import (
    CalendarPart,
    Call,
    Category,
    Expression,
    Trend,
)
from xlreg.report.effect import Part, Piece
from xlreg.report.subjects import LOG_BASES, Subjects
from xlreg.report.units import amount_of, round_step, value_of


class Move(NamedTuple):
    """`this` names a step ("Each 10 of a"), or with `that` the cases at the end and the start."""

    start: float
    end: float
    this: tuple[Piece, ...]
    that: tuple[Piece, ...] = ()


def moves(subjects: Subjects, subject: Part, is_only: bool) -> Iterator[Move]:
    """`is_only` if they are not repeated for each level, which leaves room to follow a curve."""
    fit, design, timeline = subjects.fit, subjects.design, subjects.design.sample.timeline
    if isinstance(subject, Category):
        base, *others = subjects.levels(subject)
        # In a series, Feb needs no "month(Date)" before it.
        name = "" if isinstance(subject, CalendarPart) and timeline else f"{subject.label} "
        for level in others:
            yield Move(0, level.code, (f"for {name}", level), ("for ", base))
        return
    values, has_chances = subject.evaluate(design.cases.numbers), fit.family.gives_chances
    is_straight = all(
        part == subject or not set(part.inputs) & set(subject.inputs)
        for feature in subjects.columns_of(subject).values()
        for part in feature.parts
        if isinstance(part, Expression)
    )
    if isinstance(subject, Call) and subject.function in LOG_BASES:
        start = subjects.typical(subject) if has_chances else 0.0
        words = f"{'' if has_chances else 'Each '}10% more {subject.argument.label}"
        yield Move(start, start + math.log(1.1) / LOG_BASES[subject.function], (words,))
    elif fit.intercept and np.all((values == 0) | (values == 1)):
        yield Move(0, 1, (f"where {subject.label} is 1",), ("where it is 0",))
    elif has_chances or not is_straight:
        step = round_step(values)
        middles = np.quantile(values, [0.1, 0.5, 0.9] if is_only and not is_straight else [0.5])
        starts = np.minimum(np.floor(middles / step) * step, values.max() - step)
        for start in dict.fromkeys(np.maximum(starts, values.min()).tolist()):
            low, high = (value_of(design, subject, at) for at in (start, start + step))
            yield Move(start, start + step, (f"Going from {low} to {high} in {subject.label}",))
    elif isinstance(subject, Trend) and timeline:
        yield Move(0, 1, (f"Each {timeline.spacing.unit}",))
    else:
        size = amount_of(design, subject, step := round_step(values), 6)
        words = "increase of 1 in" if size == "1" else f"{size} of"
        yield Move(0, step, (f"Each {words} {subject.label}",))
