"""What is placed on a sheet, and where."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from xlreg.errors import LimitError
from xlreg.xlsx.charts import Scatter
from xlreg.xlsx.ref import MAX_COLUMNS, MAX_ROWS, Ref
from xlreg.xlsx.syntax import Formula
from xlreg.xlsx.values import Values


class Entry(Enum):
    """How a formula is entered in its block."""

    ARRAY = auto()
    SPILL = auto()
    FILL = auto()


@dataclass(eq=False, slots=True)
class Block:
    """Constants, or a formula and its results, which are None until they are calculated."""

    ref: Ref
    style: int | list[int]
    values: Values | None
    formula: Formula | None = None
    entry: Entry | None = None


class Layout:
    """The blocks of one sheet, which never overlap, and its charts."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.charts: list[tuple[Scatter, Ref]] = []
        # Signed so that one comparison tests all four edges: top, left, -bottom, -right.
        self._edges = np.empty((4, 64), np.int32)
        self._exactly: dict[Ref, Block] = {}
        self.bottom = self.right = 0

    def add(self, block: Block) -> None:
        ref = block.ref
        if min(ref.top, ref.left, ref.rows, ref.columns) < 1:
            raise ValueError(f"{ref!r} is not a rectangle of cells")
        if ref.bottom > MAX_ROWS or ref.right > MAX_COLUMNS:
            raise LimitError(
                f"The sheet {ref.sheet} needs {ref.bottom:,} rows and {ref.right:,} columns, but "
                f"Excel allows {MAX_ROWS:,} and {MAX_COLUMNS:,}. Use fewer rows or terms."
            )
        if taken := self.within(ref):
            raise ValueError(f"{ref} overlaps {taken[0].ref}")
        if len(self.blocks) == self._edges.shape[1]:
            self._edges = np.hstack([self._edges, self._edges])
        self._edges[:, len(self.blocks)] = ref.top, ref.left, -ref.bottom, -ref.right
        self.blocks.append(block)
        self._exactly[ref] = block
        self.bottom, self.right = max(self.bottom, ref.bottom), max(self.right, ref.right)

    def within(self, ref: Ref) -> list[Block]:
        """The blocks that have a cell in the rectangle."""
        if ref.top > self.bottom or ref.left > self.right:
            return []
        if block := self._exactly.get(ref):
            return [block]
        limits = np.array([ref.bottom, ref.right, -ref.top, -ref.left], np.int32)[:, None]
        touching = np.logical_and.reduce(self._edges[:, : len(self.blocks)] <= limits)
        return [self.blocks[place] for place in touching.nonzero()[0].tolist()]


def overlap(a: Ref, b: Ref) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The cells that two rectangles share, as an index into each."""
    down, across = b.top - a.top, b.left - a.left
    top, bottom = max(down, 0), min(a.rows, down + b.rows)
    left, right = max(across, 0), min(a.columns, across + b.columns)
    return (
        (slice(top, bottom), slice(left, right)),
        (slice(top - down, bottom - down), slice(left - across, right - across)),
    )
