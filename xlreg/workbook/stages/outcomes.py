"""A logistic or Poisson model's formulas for each row, given the line there."""

from typing import NamedTuple

from xlreg.model import parse_arithmetic
from xlreg.stats.likelihood import Likelihood
from xlreg.xlsx import Ref


class Outcomes(NamedTuple):
    """In a row that is left out, each of these columns holds 0."""

    family: Likelihood
    y: Ref
    weights: Ref
    offset: Ref | None

    @property
    def start(self) -> str:
        """The line to start from, which comes from each row's own outcome."""
        return parse_arithmetic(self.family.start_text).formula({"y": str(self.y)})

    def with_offset(self, line: object) -> str:
        return f"({line}+{self.offset})" if self.offset else str(line)

    def without_offset(self, line: object) -> str:
        return f"({line}-{self.offset})" if self.offset else str(line)

    def mean(self, line: object) -> str:
        """EXP overflows where the log odds are far below 0, and the chance there is 0."""
        mean = parse_arithmetic(self.family.mean_text).formula({"line": str(line)})
        return f"IFERROR({mean},0)"

    def variance(self, mean: object) -> str:
        return parse_arithmetic(self.family.variance_text).formula({"mean": str(mean)})

    def varying(self, line: object) -> str:
        return f"({self.family.varying_formula.format(y=self.y, line=line)})"

    @property
    def saturated(self) -> str:
        return f"({self.family.saturated_formula.format(y=self.y)})"

    def total(self, each: object) -> str:
        return f"SUMPRODUCT({self.weights},{each})"
