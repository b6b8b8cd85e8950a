"""One sentence about one predictor, with blanks for its numbers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import numpy as np

from xlreg.matrix import Floats
from xlreg.model import (
    Category,
    Expression,
    Indicator,
)
from xlreg.report.wording import number, percent
from xlreg.stats import Analysis

INCLUDES = " This includes the effect of {terms}."


class Blank(Enum):
    AMOUNT = "the size of the change"
    BEFORE = "the first case's chance"
    AFTER = "the second case's chance"


# A pair of words is chosen from by the change's sign. An Indicator stands for its level's name.
Piece = str | tuple[str, str] | Indicator | Blank
Part = Expression | Category


@dataclass(frozen=True)
class Effect:
    """A sentence with blanks, which the workbook fills in live.

    The change in the line is the sum of `weights` times the coefficients of X's columns. It reads
    as it is, or as the percentage exp(change) - 1, or as a move between two chances, the first of
    which has the row `start` of X and the offset `shift`.
    """

    about: Part
    pieces: tuple[Piece, ...]
    weights: Mapping[int, float]
    is_percentage: bool = False
    start: Floats | None = None
    shift: float = 0.0

    @property
    def digits(self) -> int:
        return 2 if self.is_percentage else 3

    def change(self, coefficients: Floats) -> float:
        return math.fsum(weight * coefficients[j] for j, weight in self.weights.items())

    def sentence(self, fit: Analysis) -> str:
        change = self.change(fit.x_coef)
        size = 100 * math.expm1(min(change, 700)) if self.is_percentage else change
        blanks = {Blank.AMOUNT: number(abs(size), self.digits)}
        if self.start is not None:
            lines = self.start @ fit.x_coef + self.shift + np.array([0, change])
            chances = fit.scale.typical.evaluate({"line": lines.clip(-700, 700)}).tolist()
            digits = 2 if percent(chances[0], 2) != percent(chances[1], 2) else 3
            blanks = {
                Blank.BEFORE: percent(chances[0], digits),
                Blank.AFTER: percent(chances[1], digits),
            }

        def text(piece: Piece) -> str:
            if isinstance(piece, Blank | Indicator):
                return blanks[piece] if isinstance(piece, Blank) else piece.level
            return piece if isinstance(piece, str) else piece[change < 0]

        return "".join(map(text, self.pieces))
