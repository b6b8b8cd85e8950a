"""Raw cells, and the one form that every source's columns are brought to."""

import datetime as dt
import operator
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from xlreg.data.columns.dates import time_text
from xlreg.data.columns.spelling import Content, content_of_shape, shape_of, trim
from xlreg.data.columns.texts import Bools, Floats, Ints, Texts, store

Kind = Literal["number", "date", "time", "boolean"]
RawRows = Sequence[Sequence[Any]]
Contents = NDArray[np.int8]

_NO_TEXTS = Texts(b"")


@dataclass(frozen=True)
class CellError:
    """An error cell, such as CellError("#DIV/0!")."""

    text: str


@dataclass(frozen=True)
class Area:
    """A rectangle of raw cells, with the 1-based place of the first where it came from a sheet."""

    rows: RawRows
    sheet: str | None = None
    top: int | None = None
    left: int | None = None


def is_scalar(value: object) -> bool:
    zero_dimensional = getattr(value, "ndim", None) == 0
    return zero_dimensional or isinstance(value, str | bytes) or not isinstance(value, Iterable)


def plain(cell: Any) -> float | str:
    """A cell as a number or as the text that a CSV file would hold, so one rule reads both."""
    if type(cell) is float:
        return cell if cell == cell else ""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is np.ma.masked:
        return ""
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, dt.date):
        return cell.isoformat()
    if isinstance(cell, dt.time):
        return cell.replace(tzinfo=None).isoformat()
    if isinstance(cell, dt.timedelta | np.timedelta64):
        day = dt.timedelta(1) if isinstance(cell, dt.timedelta) else np.timedelta64(1, "D")
        days = float(operator.truediv(cell, day))
        return time_text(days) if days == days else ""
    if isinstance(cell, Real | Decimal):
        try:
            number = float(cell)
            # As text, a long account number keeps the digits that a double would round away.
            return str(cell) if abs(number) >= 2**53 and str(cell).isdecimal() else plain(number)
        except (OverflowError, ValueError):
            return "#NUM!"
    if type(cell).__name__ == "CellError":  # ours or calamine's
        text: str = cell.text if isinstance(cell, CellError) else cell.value
        return text if content_of(text) in (Content.ERROR, Content.MARKER) else "#ERROR!"
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def content_of(cell: Any) -> Content:
    value = plain(cell)
    return content_of_shape(shape_of(value)) if isinstance(value, str) else Content.NUMBER


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def text_of(cell: Any) -> str:
    value = plain(cell)
    return trim(value) if isinstance(value, str) else number_text(value)


# Never changed, but not frozen: that takes four times as long to build, for every column.
@dataclass(eq=False)
class Cells:
    """One column before it is typed: each cell is a number, a text or blank."""

    numbers: Floats  # NaN where the cell is not a number
    ids: Ints | None = None  # each cell's position in `texts`, or -1
    texts: Texts = _NO_TEXTS
    kind: Kind = "number"
    finite: bool = False  # known to hold finite numbers only
    declared: bool = False  # a categorical, with its levels in the order of `texts`
    decimal: str = ""  # the mark by which `numbers` were parsed, if they were
    note: str = ""
    block: Floats | None = None  # the 2-D array that `numbers` is a column of
    slot: int = 0  # and which column

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Cells":
        types = set(map(type, values))
        if types <= {float, int, type(None)}:
            with suppress(OverflowError):
                numbers = np.array(values, np.float64)
                if int not in types or not (np.abs(numbers) >= 2**53).any():  # see `plain`
                    return cls(numbers)
        if types == {str}:
            return cls.coded(*store(values))
        values = [v if type(v) is float else plain(v) for v in values]
        rows = [i for i, value in enumerate(values) if type(value) is not float]
        texts, codes = store([values[i] for i in rows])
        for i in rows:
            values[i] = np.nan
        ids = np.full(len(values), -1)
        ids[rows] = codes
        return cls(np.array(values, np.float64), ids if rows else None, texts)

    @classmethod
    def coded(cls, texts: Texts, ids: Ints, declared: bool = False) -> "Cells":
        return cls(np.broadcast_to(np.nan, len(ids)), ids, texts, declared=declared)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: slice | Ints) -> "Cells":
        ids = None if self.ids is None else self.ids[rows]
        return replace(self, numbers=self.numbers[rows], ids=ids, block=None)

    def blanked(self, rows: Bools) -> "Cells":
        ids = None if self.ids is None else np.where(rows, -1, self.ids)
        numbers = np.where(rows, np.nan, self.numbers)
        return replace(self, numbers=numbers, ids=ids, finite=False, block=None)

    def text(self, row: int) -> str:
        """The cell as a message shows it."""
        if self.ids is not None and self.ids[row] >= 0:
            return trim(self.texts[self.ids[row]])
        return text_of(self.numbers[row])

    @cached_property
    def text_contents(self) -> Contents:
        shapes, codes = self.texts.shapes
        return np.array([content_of_shape(shape) for shape in shapes], np.int8)[codes]

    @cached_property
    def contents(self) -> Contents:
        if self.finite:
            return np.full(len(self), Content.NUMBER.value, np.int8)
        contents = ~np.isnan(self.numbers) * np.int8(Content.NUMBER)
        if self.ids is not None:
            contents += np.append(self.text_contents, np.int8(Content.BLANK))[self.ids]
        return contents
