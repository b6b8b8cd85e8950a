"""Finding, for each case, the first few things at fault among many, and putting them in words."""

from collections.abc import Callable
from typing import NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.table import SheetTable
from xlreg.xlsx import Ref

SEPARATOR = "; "


class Faults(NamedTuple):
    """`places` has a column for the first fault, one for the second, and so on."""

    names: Ref  # a column, with a row for each thing that can be at fault
    places: list[Ref]  # past the last of the names where there is no such fault

    @classmethod
    def find(cls, table: SheetTable, label: str, flags: str, names: Ref, most: int = 1) -> "Faults":
        """`flags` gives 1 or 0, in a row for each case and a column for each name."""
        rows = f"ROW({names})"
        so_far = f"MMULT({flags},1*({rows}<=TRANSPOSE({rows})))"
        places = [
            table.formula(label, f"MMULT(1*({so_far}<{k}),{rows}^0)+1", style=theme.PLAIN)
            for k in range(1, min(most, names.rows) + 1)
        ]
        return cls(names, places)

    @property
    def none(self) -> str:
        """1 for each case that has no such fault."""
        return f"({self.places[0]}>{self.names.rows})"

    def first(self, after: str = '""') -> tuple[str, str]:
        """A condition to fill down, and the name of the first fault with something after it."""
        place = f"@{self.places[0]}"
        return f"{place}<={self.names.rows}", f"{index(self.names, place)}&{after}"

    def listed(self, words: Callable[[str, str], str]) -> list[tuple[str, str]]:
        """A condition and a text for each fault. `words` is given its name and its place."""
        return [
            (f"@{place}<={self.names.rows}", words(index(self.names, f"@{place}"), f"@{place}"))
            for place in self.places
        ]
