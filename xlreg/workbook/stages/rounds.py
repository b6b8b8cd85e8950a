"""Newton's method, a fixed number of rounds of it, with no Solver and no circular reference.

A round stores only its step and its effects, and nothing for each row. Once a step is too small to
matter, the later rounds are skipped, so those held in reserve for edits cost next to nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import first_of
from xlreg.workbook.stages.outcomes import Outcomes
from xlreg.xlsx import Ref

LEAST_ROUNDS = 25
# No row's line moves further than this in the last round. What is left is about its square.
SETTLED = "1E-7"


class Rounds(NamedTuple):
    """The matrices have a column for each round, and the others a row."""

    steps: Ref
    effects: Ref
    likelihoods: Ref  # the part of the log-likelihood that depends on the line
    moves: Ref  # the furthest that any row's line moved
    settled: Ref

    @property
    def answer(self) -> Ref:
        return self.effects[:, -1]

    @property
    def has_settled(self) -> Ref:
        return self.settled[-1, 0]


def write_rounds(
    page: Page, outcomes: Outcomes, start: Ref, z: Ref, inverted: Callable[[str], str], count: int
) -> Rounds:
    """Fits the columns `z` from the line `start`. `inverted` gives the inverse of ZᵀWZ."""
    names = [f"Round {number}" for number in range(1, count + 1)]
    labels = [f"Z{number}" for number in range(1, z.columns + 1)]
    steps = page.name("round_steps", page.table(labels, "Steps").reserve(names))
    effects = page.name("round_effects", page.table(labels, "Effects").reserve(names))
    table = page.table(names)
    headers = ("Log-likelihood", "Overshot?", "Largest move", "Settled?")
    likelihoods, overshot, moves, settled = map(table.reserve, headers)

    def put(cells: Ref, formula: str) -> None:
        style = theme.PLAIN if cells.left in (overshot.left, settled.left) else theme.NUMBER
        page.put(cells.top, cells.left, formula, cells.shape, style)

    def line(k: int) -> str:
        return outcomes.with_offset(f"MMULT({z},{effects[:, k]})")

    def newton(line: object, unmade: object = None) -> str:
        """`unmade` is the part of the line that the effects so far do not make."""
        mean, weights = outcomes.mean(line), outcomes.weights
        variance = outcomes.variance(mean)
        gram = f"MMULT(TRANSPOSE({z}*({weights}*{variance})),{z})"
        gap = f"{outcomes.y}-{mean}" + (f"+{variance}*{unmade}" if unmade else "")
        return f"MMULT({inverted(gram)},TRANSPOSE(MMULT(TRANSPOSE({weights}*({gap})),{z})))"

    def likelihood(k: int) -> str:
        return f"IFERROR({outcomes.total(outcomes.varying(line(k)))},-1E+300)"

    put(steps[:, 0], newton(start, outcomes.without_offset(start)))
    put(effects[:, 0], str(steps[:, 0]))
    put(likelihoods[0, 0], likelihood(0))
    put(moves[0, 0], f"MAX(ABS({line(0)}-{start})*SIGN({outcomes.weights}))")
    put(overshot[0, 0], "0")
    put(settled[0, 0], "0")
    for k in range(1, count):
        is_done, last = f"{settled[k - 1, 0]}=1", steps[:, k - 1]
        # A step that overshot is half taken back, and then half of the rest, until it gains.
        back = f"{last}*({overshot[max(k - 2, 0), 0]}-0.5)"
        cases = (is_done, f"0*{last}"), (f"{overshot[k - 1, 0]}=1", back)
        put(steps[:, k], first_of(*cases, otherwise=newton(line(k - 1))))
        put(effects[:, k], f"{effects[:, k - 1]}+{steps[:, k]}")
        put(likelihoods[k, 0], f"IF({is_done},{likelihoods[k - 1, 0]},{likelihood(k)})")
        best = f"MAX({likelihoods[:k, 0]})"
        put(overshot[k, 0], f"1*({likelihoods[k, 0]}<{best}-1E-9*(1+ABS({best})))")
        put(moves[k, 0], f"IF({is_done},0,MAX(ABS(MMULT({z},{steps[:, k]}))))")
        is_small = f"({moves[k, 0]}<{SETTLED})*(1-{overshot[k - 1, 0]})"
        put(settled[k, 0], f"IFERROR({is_small},0)")
    return Rounds(steps, effects, likelihoods, moves, settled)
