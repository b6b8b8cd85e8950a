"""Whether a row's numbers sum up other rows, and how unlikely that would be by chance.

Evidence is counted in bits: 10 bits is a coincidence of about one in a thousand.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlreg.data.columns.texts import Bools, Floats, Ints

# Longer blocks are tried only for a row that is labelled, or that `may_sum_far` lets through.
SHORT_BLOCK = 1_000
FIRST_ROWS = 4  # at each end of a table, that may be totals of groups within groups
_BITS_PER_MISMATCH = 2
PARTS_ROUNDING = 0.002  # the most by which a total may miss the sum of its rounded parts
_SMALL_COUNT = 30  # whole numbers up to this add up all the time
_SAMPLE = 10_000  # of a block's rows, which show its spread and its digits
_STRIDE = 10  # rows between the running means that are looked at; the slack covers the rest
_SCALES = 10.0 ** np.arange(23)  # the powers of ten that a double holds exactly


class Match(NamedTuple):
    size: int  # how many rows are summed up
    bits: float
    digit_bits: float  # all that counts where the block was cut to suit the row
    has_sums: bool  # and not means alone
    at_edge: bool


def may_sum_near(columns: Sequence[Floats]) -> bool:
    """A quick look at both ends, which spares most tables the search: do two columns agree?"""
    most = SHORT_BLOCK + FIRST_ROWS
    head = np.array([[c[:most] for c in columns], [c[: -most - 1 : -1] for c in columns]])
    values, totals = head[..., :FIRST_ROWS, None], head.cumsum(axis=2)
    if np.isnan(totals[..., -1]).any():
        return True
    sums = totals[:, :, None] - totals[..., :FIRST_ROWS, None]  # by end, column, first and last row
    sizes = np.arange(float(head.shape[2])) - np.arange(values.shape[2])[:, None]
    slack = tolerance(values) + 1e-9 * np.abs(values).max(axis=2, keepdims=True)
    is_sum = np.abs(sums - values) <= slack + PARTS_ROUNDING * np.abs(values)
    agreeing = (is_sum | (np.abs(sums / sizes - values) <= slack)).sum(axis=1, dtype=np.int8)
    return bool((agreeing * (sizes > 0)).max() >= min(2, len(columns)))


def may_sum_far(columns: Sequence[Floats]) -> bool:
    """A long block's sum dwarfs the rows next to it, and its mean is among the running means."""
    if len(columns[0]) <= SHORT_BLOCK:
        return False
    sizes = np.abs(np.nan_to_num([column[:SHORT_BLOCK] for column in columns]))
    if (sizes[:, :FIRST_ROWS].max(axis=1) > 2 * sizes[:, FIRST_ROWS:].max(axis=1)).any():
        return True
    possible = np.ones(FIRST_ROWS, bool)
    for column in columns:
        values = column[:FIRST_ROWS]
        column = column if np.isfinite(column.sum()) else column[np.isfinite(column)]
        if len(column) > SHORT_BLOCK:
            counts = np.arange(_STRIDE, len(column) + 1, _STRIDE)
            sums = np.einsum("ij->i", column[: counts[-1]].reshape(-1, _STRIDE)).cumsum()
            means = (sums / counts)[counts >= SHORT_BLOCK]
            slack = np.ptp(column[:SHORT_BLOCK]) * _STRIDE / SHORT_BLOCK + tolerance(values)
            possible &= ~((values < means.min() - slack) | (values > means.max() + slack))
        if not possible.any():
            return False
    return True


def summing_rows(columns: Sequence[Floats]) -> Ints:
    """The rows, anywhere, that in two columns are the sums of the same rows after them."""
    if len(columns := [column for column in columns if not (column < 0).any()]) < 2:
        return np.empty(0, np.intp)
    amounts = np.nan_to_num(columns)
    totals, slack = amounts.cumsum(axis=1), PARTS_ROUNDING * amounts
    # Running totals only rise, so a search finds where a row's block would have to end.
    ends = np.array(list(map(np.searchsorted, totals, totals + amounts - slack)))
    reached = np.take_along_axis(totals, np.minimum(ends, totals.shape[1] - 1), axis=1)
    is_sum = (np.abs(reached - totals - amounts) <= slack) & (ends > np.arange(len(ends.T)) + 1)
    is_sum &= (amounts > _SMALL_COUNT) | (amounts % 1 > 0)
    ends = np.sort(np.where(is_sum, ends, np.nan), axis=0)
    return np.flatnonzero((ends[1:] == ends[:-1]).any(axis=0))


def _compare(values: Floats, parts: Floats, ends: Ints) -> tuple[Bools, Bools, Bools, Floats]:
    """By end and column: whether it has numbers, is the sum, agrees at all, and is how far off."""
    parts, starts = parts[: ends[-1] + 1], np.append(0, ends[:-1] + 1)
    sums = np.add.reduceat(parts, starts).cumsum(axis=0)
    counts = np.repeat(ends[:, None] + 1, len(values), axis=1)
    for j in np.flatnonzero(~np.isfinite(sums[-1])):  # the columns with gaps
        known = np.isfinite(parts[:, j])
        counts[:, j] = np.add.reduceat(known, starts, dtype=int).cumsum()
        sums[:, j] = np.add.reduceat(np.where(known, parts[:, j], 0), starts).cumsum()
    compared = np.isfinite(values) & (2 * counts > ends[:, None] + 1)
    rounding = tolerance(values) + 1e-9 * np.abs(sums[0])
    of_parts = np.minimum(0.5 * _units(values) * np.sqrt(counts), PARTS_ROUNDING * np.abs(values))
    of_parts *= counts > 1  # or else the serial number 371 would be the sum of 370
    off_sum, off_mean = np.abs(sums - values), np.abs(sums / counts - values)
    is_sum = compared & (off_sum <= rounding + of_parts) & (values != 0)
    agrees = is_sum | (compared & (off_mean <= rounding))
    return compared, is_sum, agrees, np.where(agrees, np.where(is_sum, off_sum, off_mean), 0)


def best_match(values: Floats, parts: Floats, edges: Bools, labelled: bool) -> Match | None:
    """The first rows of `parts` whose sums or means are `values`, if there are such rows.

    `edges` marks the rows after which a block would naturally end.
    """
    every = np.arange(len(parts))
    tried = edges | (every < SHORT_BLOCK)
    if len(parts) > SHORT_BLOCK and not labelled:  # the most outsized column finds the other ends
        j = np.nan_to_num(np.abs(values) / np.fmax.reduce(np.abs(parts[:SHORT_BLOCK]))).argmax()
        tried |= _compare(values[[j]], parts[:, [j]], every)[2][:, 0]
    return _best(values, parts, np.flatnonzero(tried), edges[tried], labelled)


def whole_match(values: Floats, parts: Floats, labelled: bool) -> Match | None:
    """As `best_match`, where the block is known to be all of `parts`."""
    ends = np.array([len(parts) - 1])
    return _best(values, parts, ends, np.array([True]), labelled) if len(parts) > 1 else None


def _best(values: Floats, parts: Floats, ends: Ints, edges: Bools, labelled: bool) -> Match | None:
    """A total may also hold a ratio or a year, so columns may disagree beside a label or two sums.

    Beside means alone they may not: that is a case whose gaps were filled in, or a centre point.
    """
    compared, is_sum, agrees, off = _compare(values, parts, ends)
    right, wrong = agrees.sum(axis=1), (compared & ~agrees).sum(axis=1)
    tolerant = (ends > 0) & (labelled | (is_sum.sum(axis=1) > 1))
    possible = (right > 0) & ((wrong == 0) | tolerant)
    if not possible.any():
        return None
    units = _units(values)
    inexact = np.tanh((off / units).sum(axis=1))
    i = int(np.argmax(possible * (right + edges / 2 + (ends > 0) / 4 - inexact / 8)))
    telling = np.flatnonzero(agrees[i] if labelled or not wrong[i] else is_sum[i])
    block, widths = parts[: ends[i] + 1], np.maximum(units, 2 * off[i])
    digits, outlying = np.array(
        [_bits(values[j], block[:, j], widths[j], is_sum[i, j]) for j in telling]
    ).T
    has_sums = bool(is_sum[i].any())
    if labelled and not has_sums:  # the columns of two or three rows nearly always go together
        own = np.ones(len(telling))
    else:
        own = _independence(block[:_SAMPLE, telling], centred=not has_sums and len(block) > 2)
    digit_bits = np.maximum(digits + np.log2(own), 0).sum() - _BITS_PER_MISMATCH * wrong[i]
    bits = digit_bits + own @ (outlying - digits)
    return Match(int(ends[i]) + 1, bits, digit_bits, has_sums, bool(edges[i]))


def _independence(block: Floats, centred: bool) -> Floats:
    """From 1 down to 0 for a column that follows from an earlier one, as a cost from its count."""
    block = np.nan_to_num(
        block - centred * np.nansum(block, axis=0) / np.isfinite(block).sum(axis=0)
    )
    block = np.nan_to_num(block / np.linalg.norm(block, axis=0))
    cosines = np.abs(np.triu(block.T @ block, 1)).max(axis=0)
    sines = np.sqrt(np.maximum(1 - cosines**2, 0))
    # From the third column on, what little rounding leaves unexplained would add up.
    return np.asarray(np.minimum(4 * sines, 1) ** np.minimum(np.arange(len(sines)), 2))


def _bits(value: float, parts: Floats, width: float, is_sum: bool) -> Floats:
    """How unlikely it is that one more case like `parts` falls within `width` of the value.

    First by its digits alone, and then by how far out the value lies as well.
    """
    parts = parts[np.isfinite(parts)][:: 1 + len(parts) // _SAMPLE]
    scale = max(abs(value), np.abs(parts).max()) or 1
    step = 10.0 ** (math.floor(math.log10(scale)) - 9)
    # Prices in hundreds coincide as easily as small whole numbers do.
    grain = np.gcd.reduce(np.round(np.append(parts, value) / step).astype(np.int64))
    width = max(width, step * grain)
    spread = width + (np.abs(parts).max() if is_sum else np.ptp(parts))
    chances = width / spread / np.array([1, 1 + (2 * (value - parts.mean()) / spread) ** 2])
    repeats = np.mean(parts == value) if len(parts) > 1 else 0
    # One column of a few rows may add up for reasons of its own: log 6 is log 2 + log 3.
    least = max(repeats, 2.0 ** -(6 + 2 * min(len(parts), 20)))
    return np.asarray(-np.log2(np.maximum(chances, least)))


def _units(values: Floats) -> Floats:
    """What each value's last digit stands for."""
    each = values[..., None]
    is_exact = np.rint(each * _SCALES) / _SCALES == each
    return np.where(is_exact.any(axis=-1), 1 / _SCALES[is_exact.argmax(axis=-1)], 1e-300)


def tolerance(values: Floats) -> Floats:
    """How far each value may lie from the number that it was rounded from."""
    slack: Floats = np.minimum(0.51 * _units(values), 0.02 * np.abs(values))
    return slack + 1e-9 * np.abs(values)


def are_statistics(values: Floats, data: Floats) -> bool:
    """Whether the values are all one statistic of their columns, such as the median."""
    filled = np.isfinite(values) & (np.isfinite(data).sum(axis=0) > 1)
    columns = [column[np.isfinite(column)] for column in data.T[filled]]
    found = np.array([_statistics(column) for column in columns]).T
    values = values[filled]
    return bool(columns and (np.abs(found - values) <= tolerance(values)).all(axis=1).any())


def _statistics(v: Floats) -> list[float]:
    spreads = [spread(ddof=ddof) for spread in (v.std, v.var) for ddof in (0, 1)]
    standard_error = spreads[1] / math.sqrt(len(v))
    centres = [v.sum(), v.mean(), float(np.median(v))]
    return [*centres, v.min(), v.max(), np.ptp(v), len(v), standard_error, *spreads]
