"""Sums and products that keep what rounding would lose, as a high and a low double.

Elementwise they are Knuth's two-sum and Dekker's product. Matrix products follow Ozaki, Ogita,
Oishi and Rump: each factor is cut into slices of so few bits that BLAS multiplies them without any
rounding, and only a small remainder is multiplied in the ordinary way. `depth` is the number of
slices; each adds about BITS_PER_SLICE bits to a double's 53.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BITS_PER_SLICE = 23
# Two slices of this many bits multiply to 50, which leaves room to add up several such products.
_SLICE_WIDTH = 25
_LEAST_PANEL_WIDTH = 52


@dataclass(slots=True)
class Pair:
    """An array in twice a double's precision, high + low. No low part means zeros."""

    high: Floats
    low: Floats | None = None

    def parts(self) -> tuple[Floats, Floats]:
        return self.high, np.zeros_like(self.high) if self.low is None else self.low

    def at(self, index: Any) -> "Pair":
        return Pair(self.high[index], None if self.low is None else self.low[index])

    def scaled(self, powers_of_two: Floats | float) -> "Pair":
        low = None if self.low is None else self.low * powers_of_two
        return Pair(self.high * powers_of_two, low)

    def transposed(self) -> "Pair":
        return Pair(self.high.T, None if self.low is None else self.low.T)

    def __add__(self, other: "Pair") -> "Pair":
        high, low = exact_sum(self.high, other.high)
        for part in (self.low, other.low):
            if part is not None:
                low += part
        return Pair(*exact_sum(high, low))


def exact_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    total = a + b
    b_taken = total - a
    return total, (a - (total - b_taken)) + (b - b_taken)


def exact_product(
    a_high: Floats, a_low: Floats | float, b_high: Floats | float, b_low: Floats | float
) -> tuple[Floats, Floats]:
    """(a_high + a_low) × (b_high + b_low) element by element, to about 32 digits."""
    product = a_high * b_high
    with np.errstate(over="ignore", invalid="ignore"):
        (a1, a2), (b1, b2) = _halves(a_high), _halves(b_high)
        error = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
        error += a_high * b_low + a_low * b_high
        # An overflow must stay an infinity, and not turn into a NaN.
        error = np.where(np.isfinite(error), error, 0.0)
        high = product + error
        return high, np.where(np.isfinite(high), error - (high - product), 0.0)


def exact_dot(row: Floats, matrix: Pair) -> Pair:
    """row × matrix, for numbers below 1e299. For a single row this is quicker than slicing."""
    whole, rest = matrix.parts()
    # Halves multiply without rounding, and fsum adds without it.
    products = np.array([*_halves(whole.T), rest.T])[:, None] * np.array(_halves(row))[:, None]
    columns = products.swapaxes(0, 2).reshape(whole.shape[1], -1).tolist()
    high = [math.fsum(terms) for terms in columns]
    low = [math.fsum([*terms, -total]) for terms, total in zip(columns, high, strict=True)]
    return Pair(np.array(high), np.array(low))


def _halves(a: Floats | float) -> tuple[Floats, Floats]:
    spread = np.multiply(a, 2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def depth_for(growth: float) -> int:
    """The depth that leaves 15 digits in a product whose terms are `growth` times its size."""
    bits = math.log2(min(max(growth / 16, 2.0), 2.0**90))
    return math.ceil(bits / BITS_PER_SLICE)


def product_error(places: int, depth: int) -> float:
    """About the most that a sliced sum of `places` products errs, over its factors' lengths."""
    unsliced = 2.0**-_SLICE_WIDTH * _finer(places) ** (depth - 1)
    return 2.0**-53 * max(math.sqrt(places) * unsliced, 2.0**-53)


def _finer(places: int) -> float:
    """Each slice's grid over the last one's, which leaves at most half a step in every place."""
    return 2.0 ** (math.ceil(math.log2(max(places, 4)) / 2) - 1 - _SLICE_WIDTH)


def _rounder(factor: Floats, left: bool) -> Floats:
    """For each row or column, the number that rounds it to the first slice's grid when added."""
    squares = np.einsum("ij,ij->i" if left else "ij,ij->j", factor, factor)
    # By Cauchy and Schwarz a sum of products is no greater than the product of the two lengths, so
    # a grid set by each length keeps every partial sum exact.
    rounder: Floats = np.ldexp(1.5, np.frexp(np.sqrt(squares))[1] + (52 - _SLICE_WIDTH))
    return rounder[:, None] if left else rounder


def _rounded(factor: Floats, rounder: Floats, out: Floats | None = None) -> Floats:
    part = np.add(factor, rounder, out=out)
    part -= rounder
    return part


def first_slice(factor: Floats, *, left: bool, out: Floats) -> Floats:
    return _rounded(factor, _rounder(factor, left), out)


class Sliced:
    """A factor cut into slices along the dimension that a product sums over."""

    def __init__(self, factor: Pair, depth: int, *, left: bool) -> None:
        rest, rounder = factor.high, _rounder(factor.high, left)
        finer = _finer(rest.shape[1 if left else 0])
        self.whole = factor.high
        self.panels = [] if left else panels_of(factor.high)
        self.slices: list[Floats] = []
        self.rests: list[Floats] = []
        for level in range(1, depth + 1):
            part = _rounded(rest, rounder)
            rest = rest - part
            rounder = rounder * finer
            self.slices.append(part)
            if level == depth or not left:
                self.rests.append(rest if factor.low is None else rest + factor.low)

    def terms(self, right: "Sliced") -> Iterator[Floats]:
        """Matrices that add up to self × right, largest first. All but the last are exact."""
        for level in range(len(self.slices)):
            for i in range(level + 1):
                yield panel_product(self.slices[i], right.slices[level - i], right.panels)
        tail = panel_product(self.rests[-1], right.whole, right.panels)
        for part, rest in zip(self.slices, reversed(right.rests), strict=True):
            tail += panel_product(part, rest, right.panels)
        yield tail

    def times(self, right: "Sliced") -> Pair:
        first, *others = self.terms(right)
        high, low = first, np.zeros_like(first)
        for term in others:
            high, error = exact_sum(high, term)
            low += error
        return Pair(*exact_sum(high, low))

    def rounded_times(self, right: "Sliced") -> Floats:
        """The high part alone. Terms that cancel lie on one grid, so they add without error."""
        terms = self.terms(right)
        total = next(terms)
        for term in terms:
            total += term
        return total


def panel_product(a: Floats, b: Floats, panels: list[tuple[slice, slice]]) -> Floats:
    """a × b, where b is 0 outside its panels."""
    # In column order, in which numpy is quickest on tall, narrow blocks.
    product = np.empty((len(a), b.shape[1]), order="F")
    for rows, band in panels:
        np.matmul(b[rows, band].T, a[:, rows].T, out=product[:, band].T)
    return product


def panels_of(matrix: Floats) -> list[tuple[slice, slice]]:
    """Bands of columns, each down to its last row that is not 0: a triangle is half the work."""
    width = max(_LEAST_PANEL_WIDTH, min(math.ceil(matrix.shape[1] / 4), 128))
    if matrix.shape[1] < 2 * width or matrix[-1, :width].any():
        return [np.s_[:, :]]
    bands = (slice(j, j + width) for j in range(0, matrix.shape[1], width))
    return [(slice(np.flatnonzero(matrix[:, b].any(axis=1)).max(initial=0) + 1), b) for b in bands]


def matrix_product(a: Pair, b: Pair, depth: int = 3) -> Pair:
    """a × b, with errors that are small beside the terms whatever the units of a's columns."""
    largest = np.abs(a.high).max(axis=0, initial=0.0)
    scale = reciprocal_power_of_two(largest)
    left, right = a.scaled(scale), b.scaled(np.where(largest > 0, 1 / scale, 0.0)[:, None])
    return Sliced(left, depth, left=True).times(Sliced(right, depth, left=False))


def reciprocal_power_of_two(sizes: Floats) -> Floats:
    """Factors that bring these sizes near 1 and change no digit."""
    return np.asarray(np.ldexp(1.0, -np.frexp(sizes)[1].clip(-1020, 1020)))


def are_moderate(*scales: Floats) -> bool:
    """Whether these lie so near 1 that the square of a product of two is well within range."""
    return all(scale.min() > 1e-60 and scale.max() < 1e60 for scale in scales)
