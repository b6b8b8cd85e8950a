"""What Python asks the ribbon's VBA to do. steps.bas and dialog.cls know the verbs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xlreg.data.places import column_letter


class Step(NamedTuple):
    verb: str
    target: str = ""
    value: str | float = ""


def address(row: int, column: int) -> str:
    return f"{column_letter(column)}{row}"


def values(top: int, left: int, rows: Iterable[Iterable[str | float]]) -> Iterator[Step]:
    """The apostrophe keeps Excel from reading a text as a formula, a number or a date."""
    for row, cells in enumerate(rows, top):
        for column, cell in enumerate(cells, left):
            value = f"'{cell}" if isinstance(cell, str) else float(cell)
            yield Step("value", address(row, column), value)
