"""Cells' values in numpy, and Excel's rules for turning one kind into another.

A rectangle of values is a 2-D array: of floats or of booleans where it can be, and otherwise of
objects (float, bool, str, and None for a blank). An error is a NaN whose low bits say which.
"""

import math
import re
import struct
from collections.abc import Callable
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlreg.xlsx.text import storable

Value: TypeAlias = float | bool | str | None
Values: TypeAlias = NDArray[Any]

# An ordinary NaN has no low bits, and so is #NUM!.
ERROR_TEXTS = ("#NUM!", "#N/A", "#DIV/0!", "#VALUE!", "#REF!")
ERRORS: dict[str, float] = {
    text: struct.unpack("d", struct.pack("Q", 0x7FF8 << 48 | code))[0]
    for code, text in enumerate(ERROR_TEXTS)
}
BAD_NUMBER, NOT_AVAILABLE, DIVISION_BY_ZERO, BAD_VALUE, BAD_REFERENCE = ERRORS.values()

_NUMERAL = re.compile(r" *[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)? *")


def error_codes(errors: Values) -> Values:
    """Each NaN's place in ERROR_TEXTS."""
    return (errors.view(np.int64) & 7) % len(ERROR_TEXTS)


def as_values(data: object, *, nan_is_blank: bool) -> Values:
    """A scalar, a column or rows, as a rectangle of values."""
    numeric = isinstance(data, np.ndarray) and data.dtype.kind in "fiu"
    cells = np.asarray(data, dtype=float if numeric else object)
    if cells.ndim < 2:
        cells = cells.reshape(-1, 1)
    if cells.ndim > 2:
        raise ValueError(f"a block has rows and columns, but this has the shape {cells.shape}")
    if numeric and np.isfinite(cells).all():
        return cells

    def as_value(item: object) -> Value:
        if isinstance(item, str):
            return storable(str(item))
        if isinstance(item, bool | np.bool_):
            return bool(item)
        if isinstance(item, float | Real):
            if math.isnan(item) and nan_is_blank:
                return None
            return BAD_NUMBER if math.isinf(item) else float(item)
        if item is None:
            return None
        raise TypeError(f"a cell cannot hold {item!r}")

    return each(as_value, cells)


def single(value: Value) -> Values:
    return np.array([[value]], dtype=type(value) if type(value) in (float, bool) else object)


def narrowed(cells: Values) -> Values:
    """The same values as floats or booleans, if they are all of that one kind."""
    if cells.dtype != object or isinstance(cells.flat[0], str):
        return cells
    kinds = set(map(type, cells.ravel().tolist()))
    return cells.astype(kinds.pop()) if kinds in ({float}, {bool}) else cells


def each(function: Callable[..., Value], *arguments: Values) -> Values:
    """A function of single values, applied cell by cell."""
    if all(argument.size == 1 for argument in arguments):
        return single(function(*[argument.item() for argument in arguments]))
    if is_long(*arguments):
        # A long column of text is a few labels, many times over.
        function = lru_cache(maxsize=None, typed=True)(function)
    with np.errstate(invalid="ignore"):
        return narrowed(np.frompyfunc(function, len(arguments), 1)(*arguments))


def is_long(*arguments: Values) -> bool:
    """Whether there are cells enough to repay some preparing."""
    return any(argument.size > 64 for argument in arguments)


def _for_others(function: Callable[[Value], float], cells: Values) -> Values:
    """Numbers and errors as they are, and the function of each text, boolean and blank."""
    if not is_long(cells):
        return each(lambda value: value if type(value) is float else function(value), cells)
    # A long column is often numbers but for a few gaps, and then only those need Python.
    cells = cells.astype(object)
    others = np.array([type(cell) is not float for cell in cells.flat]).reshape(cells.shape)
    if others.any():
        cells[others] = each(function, cells[others].reshape(-1, 1)).ravel()
    return cells.astype(float)


def is_error(value: Value) -> bool:
    return value != value


def as_numbers(cells: Values) -> Values:
    """As arithmetic reads them: a blank is 0, TRUE is 1, and text must spell a number."""
    if cells.dtype != object:
        return cells.astype(float, copy=False)
    return _for_others(as_number, cells)


def as_number(value: Value) -> float:
    if isinstance(value, str) and not _NUMERAL.fullmatch(value):
        return BAD_VALUE
    return float(value or 0)


def only_numbers(cells: Values, otherwise: float) -> Values:
    """Numbers and errors as they are, and `otherwise` for text, booleans and blanks."""
    if cells.dtype == float:
        return cells
    return _for_others(lambda _: otherwise, cells)


def as_text(value: Value) -> str:
    """As & reads it."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return value or ""
    short = f"{value + 0.0:.15G}"
    if "E" not in short:
        return short
    # Excel writes a number out in full while that takes at most 20 characters.
    full = np.format_float_positional(float(short), trim="-")
    return full if len(full.lstrip("-")) <= 20 else short
