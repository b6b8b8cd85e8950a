"""`correlate`: how a table's columns of numbers go together."""

from dataclasses import dataclass
from typing import Any

from xlreg import report, stats
from xlreg.api.results import Printable
from xlreg.data import Numbers, Reading, as_table
from xlreg.errors import ModelError
from xlreg.matrix import Floats
from xlreg.options import with_keywords
from xlreg.report.screening import readable_columns


@dataclass(frozen=True, eq=False, repr=False)
class Correlations(Printable):
    names: tuple[str, ...]
    matrix: Floats

    def sections(self) -> list[report.Section]:
        return [report.correlations(self.names, self.matrix)]


@with_keywords(Reading)
def correlate(table: object, **options: Any) -> Correlations:
    """The correlation of each pair of a table's columns of numbers."""
    columns = readable_columns(as_table(table, reading=Reading.of(options)))
    numbers = [column for column in columns if isinstance(column, Numbers)]
    if not numbers:
        raise ModelError("The table has no column of numbers to correlate.")
    matrix = stats.correlations([column.values for column in numbers])
    return Correlations(tuple(column.name for column in numbers), matrix)
