"""The options that decide which rows and columns X has."""

from dataclasses import dataclass

from xlreg.errors import ModelError
from xlreg.options import Options, option


def _holdout(amount: float) -> float | None:
    if amount < 0 or (amount > 1 and amount % 1):
        raise ModelError(f"holdout is a number of rows, or a share such as 0.2; it is {amount:g}.")
    return int(amount) if amount >= 1 else amount or None


@dataclass(frozen=True)
class DesignOptions(Options):
    """From Python, an option that names a column may instead be that column's values."""

    intercept: bool = option("switch", "Intercept", "Fit a constant term.", True)
    weights: str | None = option("column", "Weights", "The column of precision weights.")
    where: str | None = option(
        "text",
        "Only rows where",
        'Keep the rows that meet this: year >= 2015 and fuel <> "CNG".',
        check=str,
    )
    # True asks for the table's own time column, or else its row order.
    time: str | bool | None = option(
        "column", "Time", "The column that orders the rows: dates, years or period numbers."
    )
    holdout: float | None = option(
        "number",
        "Hold out",
        "Rows to test on and not fit: a count, or a share such as 0.2. With time, the last ones.",
        check=_holdout,
    )
    cluster: str | None = option(
        "column", "Cluster by", "Let errors be related within each value of this column."
    )

    @property
    def needs_time(self) -> bool:
        return self.time is True

    @property
    def wants_two_outcomes(self) -> bool:
        return False

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the options name, and which "." therefore leaves out."""
        return tuple(c for c in (self.weights, self.time, self.cluster) if isinstance(c, str))
