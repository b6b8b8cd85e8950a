"""A least-squares problem, the blocks of rows it is read in, and how exact its inputs are."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from xlreg.matrix.exact import Flags, Floats, Pair

LowParts = Callable[[], Floats] | None
Summand = TypeVar("Summand", Floats, Pair)

# The relative error allowed for in each input when a column is tested for following from others.
# It covers numbers that have been through a file with Excel's 15 digits.
COLUMN_ROUNDING = 2e-15
# The same for calling a fit exact. It is tighter, because a true residual must not be erased.
RESPONSE_ROUNDING = 5e-16
# Sums of squares between this and its reciprocal are far from underflow and overflow.
SAFE_SQUARE = 1e-250
# Blocks are a whole number of steps high, and narrow ones are multiplied a strip at a time.
_STEP, _STRIP = 256, 1024  # rows
_NARROW = 40  # columns


@dataclass
class Problem:
    """Columns are numbered across [1 x y], where the 1 is there only with an intercept."""

    x: Floats
    y: Floats
    intercept: bool
    weights: Floats | None
    x_low: LowParts
    polish: bool = True

    def __post_init__(self) -> None:
        self.n = len(self.y)
        self.p: int = self.x.shape[1] + self.intercept
        self.width: int = self.p + self.y.shape[1]

    @property
    def is_small(self) -> bool:
        """Whether extra care for a tiny coefficient costs no more than milliseconds."""
        return self.x.size <= 500_000

    @cached_property
    def low(self) -> Floats | None:
        low = None if self.x_low is None else self.x_low()
        return low if low is not None and low.any() else None

    def column(self, j: int) -> Floats:
        """A column of x or y."""
        return self.x[:, j - self.intercept] if j < self.p else self.y[:, j - self.p]

    @cached_property
    def whole(self) -> Flags:
        """The columns of whole numbers, such as counts, dates and their powers: never rounded."""
        in_x = _whole_columns(self.x, 1e15)
        if self.low is not None:
            extended = self.low.any(axis=0)
            both = _whole_columns(self.x, 1e30) & _whole_columns(self.low, 1e15)
            in_x = np.where(extended, both, in_x)
        return np.concatenate([np.ones(+self.intercept, bool), in_x, _whole_columns(self.y, 1e15)])


def _whole_columns(a: Floats, limit: float) -> Flags:
    """Past `limit` a number is whole merely because it has no digits left for a fraction."""
    whole = np.ones(a.shape[1], dtype=bool)
    for rows in blocks(*a.shape):
        block = a[rows][:, whole]
        whole[whole] = ((block == np.rint(block)) & (np.abs(block) < limit)).all(axis=0)
        if not whole.any():
            break
    return whole


def block_height(width: int, cells: int = 49_152) -> int:
    """Few enough rows to stay in the cache and keep sums short; enough to keep BLAS busy."""
    height = min(max(cells // max(width, 1), min(16 * width, 2048)), 4096)
    return height - height % (_STRIP if width <= _NARROW else _STEP)


def blocks(n: int, width: int, step: int = 1) -> Iterator[slice]:
    return spans(n, block_height(width) * step, step)


def bands(count: int, length: int) -> Iterator[slice]:
    """Groups of rows or columns of this length. Small temporary arrays are quicker to allocate."""
    return spans(count, max(65_536 // length, 128))


def spans(count: int, span: int, step: int = 1) -> Iterator[slice]:
    return (slice(start, start + span, step) for start in range(0, count, span))


def sum_over(parts: list[slice], term: Callable[[slice], Summand]) -> Summand:
    """Add by halves, so that rounding does not build up with the number of rows."""
    if len(parts) == 1:
        return term(parts[0])
    half = len(parts) // 2
    return sum_over(parts[:half], term) + sum_over(parts[half:], term)


def block_gram(block: Floats) -> Floats:
    """blockᵀ block.

    A narrow block goes in strips, which BLAS works on one thread. Several would gain nothing here,
    and on a busy machine they spend most of their time waiting for each other.
    """
    height, width = block.shape
    if width > _NARROW or height % _STRIP:
        return block.T @ block
    strips = block.reshape(height // _STRIP, _STRIP, width)
    return np.asarray((strips.mT @ strips).sum(axis=0))


def lengths(a: Floats, weights: Floats | None = None) -> Floats:
    """The length of each column, even where its square would overflow or underflow."""
    if weights is None:
        squares = np.einsum("ij,ij->j", a, a)
    else:
        squares = np.einsum("ij,ij,i->j", a, a, weights)
    result: Floats = np.sqrt(squares)
    for j in (~((squares > SAFE_SQUARE) & (squares < 1 / SAFE_SQUARE))).nonzero()[0].tolist():
        column = a[:, j] if weights is None else a[:, j] * np.sqrt(weights)
        largest = np.abs(column).max(initial=0.0)
        result[j] = largest * np.linalg.norm(column / largest) if largest else 0.0
    return result


def middle(*parts: Floats) -> Floats:
    """A value amid each column: halfway between the quartiles of a few rows, or 0 if that will do.

    Unlike a mean it leaves a constant column exactly 0 and whole numbers free of rounding.
    """
    sample = np.concatenate([a[:: len(a) // 64 | 1] for a in parts], axis=1)
    sample.sort(axis=0)
    quarter = len(sample) // 4
    return np.array([*map(_between, sample[quarter].tolist(), sample[-1 - quarter].tolist())])


def _between(lower: float, upper: float) -> float:
    if lower < 0 < upper:
        return 0.0
    # Adding and removing a large number keeps only the leading digits. The others would be rounded
    # off the same way in every row that the value is subtracted from, and so not average out.
    coarse = (upper - lower) * 2.0**44
    return (lower / 2 + upper / 2 + coarse) - coarse
