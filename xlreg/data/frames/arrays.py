"""NumPy arrays as private columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlreg.data.columns.cells import Cells, Kind
from xlreg.data.columns.dates import serial_days
from xlreg.errors import DataError

_CELLS_IN_CACHE = 65_536


def block_columns(array: NDArray[Any], kind: Kind = "number") -> list[Cells]:
    """Copies a 2-D array, looking for gaps in each piece while that piece is in the cache."""
    by_column = array.flags.f_contiguous
    block = np.empty(array.shape, order="F" if by_column else "C")
    source, copy = (array.T, block.T) if by_column else (array, block)
    step = _CELLS_IN_CACHE // max(len(source.T), 1) + 1
    with_gaps: set[int] = set()
    for start in range(0, len(copy), step):
        piece = copy[start : start + step]
        piece[...] = source[start : start + step]
        if np.count_nonzero(good := np.isfinite(piece)) < good.size:
            found = np.flatnonzero(~good.all(axis=1 if by_column else 0))
            with_gaps.update((found + start if by_column else found).tolist())
    block.flags.writeable = False
    return [
        Cells(column, kind=kind, finite=j not in with_gaps, block=block, slot=j)
        for j, column in enumerate(block.T)
    ]


def array_columns(array: NDArray[Any]) -> list[Cells]:
    """The columns of a 2-D array of any type."""
    kind = array.dtype.kind
    if np.ma.isMaskedArray(array):
        gaps = np.ma.getmaskarray(array)
        if kind in "fiu":
            return block_columns(np.where(gaps, np.nan, np.ma.getdata(array)))
        gap = array.dtype.type("NaT") if kind in "Mm" else np.array(None)
        return array_columns(np.where(gaps, gap, np.ma.getdata(array)))
    array = np.asarray(array)
    if kind in "fiub":
        return block_columns(array, "boolean" if kind == "b" else "number")
    if kind == "M":
        return block_columns(serial_days(array), "date")
    if kind == "m":
        return block_columns(array / np.timedelta64(1, "D"), "time")
    if kind == "c":
        raise DataError("Complex numbers cannot be fitted. Pass their real parts.")
    return [Cells.of(column.tolist()) for column in array.T]
