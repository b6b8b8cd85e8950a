"""A prediction and its ranges as formulas, for every family and for every kind of workbook."""

from typing import NamedTuple

from xlreg.model import Scale

# For each end of a range: its side of the line, and whether it takes in one case's scatter.
ENDS = {
    "lower": ("-", True),
    "upper": ("+", True),
    "mean_lower": ("-", False),
    "mean_upper": ("+", False),
}


class Ranges(NamedTuple):
    """Each field but `scale` is a reference or a formula, with a value for each case or for all."""

    scale: Scale
    line: object  # with any offset
    line_variance: object
    case_variance: object  # of one case about the line; 0 for a chance or an expected count
    multiplier: object

    def formula(self, key: str) -> str:
        """For the attribute of a prediction that has this name, in the response's own units."""
        if key == "mean":
            parts = {"line": f"({self.line})", "variance": f"({self.case_variance})"}
            return self.scale.mean.formula(parts)
        line = str(self.line)
        if key != "typical":
            sign, is_for_case = ENDS[key]
            scatter = f"+{self.case_variance}" if is_for_case else ""
            line += f"{sign}{self.multiplier}*SQRT({self.line_variance}{scatter})"
        return self.scale.typical.formula({"line": f"({line})"})
