"""Counting the rows that repeat an earlier one."""

import random
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlreg.matrix import Floats


def count_duplicates(x: Floats, y: Floats) -> int:
    keys = np.sort(_row_keys(x, y))
    return int(np.count_nonzero(keys[1:] == keys[:-1]))


def _row_keys(x: Floats, y: Floats, block: int = 4096) -> NDArray[np.uint64]:
    """A 64-bit hash of each row, which is far quicker to sort than the rows themselves."""
    multipliers = _odd_numbers(x.shape[1] + y.shape[1])
    keys = np.empty(len(x), np.uint64)
    for start in range(0, len(x), block):
        rows = slice(start, start + block)
        bits = (np.hstack([x[rows], y[rows]]) + 0.0).view(np.uint64)  # adding 0 turns −0 into 0
        # Round numbers differ only in their top bits, which a product would push out.
        bits ^= bits >> np.uint64(32)
        keys[rows] = bits @ multipliers
    return keys


@lru_cache(maxsize=16)
def _odd_numbers(count: int) -> NDArray[np.uint64]:
    # Not from numpy.random, which a command would load for this alone.
    return np.frombuffer(random.Random(0).randbytes(8 * count), np.uint64) | np.uint64(1)
