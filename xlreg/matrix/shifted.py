"""[1 x y] with its columns shifted to near their middles, and ordinary products with it."""

import math
from dataclasses import dataclass

import numpy as np

from xlreg.matrix.exact import Floats, Pair, exact_dot
from xlreg.matrix.problem import (
    LowParts,
    Problem,
    block_gram,
    block_height,
    lengths,
    middle,
    spans,
    sum_over,
)


@dataclass(frozen=True)
class ShiftedMap:
    """Rows to [1, x − shift] × matrix."""

    intercept: bool
    shift: Floats
    matrix: Floats

    def __call__(self, x: Floats, x_low: LowParts) -> Floats:
        result = np.empty((len(x), self.matrix.shape[1]))
        height = block_height(x.shape[1])
        shifted = _Subtraction(x[:height], self.shift)
        constants = _repeated(self.matrix[: self.intercept], result[:height])
        for rows in spans(len(x), height):
            block = np.matmul(shifted(x[rows]), self.matrix[self.intercept :], out=result[rows])
            if self.intercept:
                block += constants[: len(block)]
        return result


class _Subtraction:
    """Takes one row from every row of a block. Each result lasts until the next."""

    def __init__(self, first_block: Floats, shift: Floats) -> None:
        self.buffer = np.empty_like(first_block)
        self.shifts = _repeated(shift[None], self.buffer) if np.count_nonzero(shift) else None

    def __call__(self, block: Floats) -> Floats:
        if self.shifts is None:
            return block
        return np.subtract(block, self.shifts[: len(block)], out=self.buffer[: len(block)])


def _repeated(line: Floats, block: Floats, axis: int = 0) -> Floats:
    """A row or a column, filled out to the block's shape if numpy would be slow to broadcast it."""
    has_short_rows = 1 < block.shape[1] < 128 and block.flags.c_contiguous
    return line.repeat(block.shape[axis], axis) if has_short_rows else line


class Shifted:
    """[1 x y] − shift, a block of rows at a time.

    A block is in two parts, so that x can be used where it lies when it needs no shift: x itself,
    and the "side" [1 y], transposed.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        p, width, ones = problem.p, problem.width, +problem.intercept
        self.in_x = slice(ones, p)
        self.shift = np.zeros(width)
        if problem.intercept:
            self.shift[1:] = middle(problem.x, problem.y)
        # These blocks can be larger than others, because a pass makes only one copy of each.
        self.height = height = min(problem.n, block_height(width, cells=98_304))
        self.blocks = list(spans(problem.n, height))
        self._side = np.empty((ones + width - p, height))
        self._side[:ones] = 1.0
        self._shifted = _Subtraction(problem.x[:height], self.shift[self.in_x])
        self._latest: tuple[slice, Floats, Floats] | None = None

    def block(self, rows: slice) -> tuple[Floats, Floats]:
        """Both parts last until the next block is asked for, so a lone block is made only once."""
        if self._latest is None or self._latest[0] != rows:
            self._latest = rows, *self._make_block(rows)
        return self._latest[1:]

    def _make_block(self, rows: slice) -> tuple[Floats, Floats]:
        problem = self.problem
        x = self._shifted(problem.x[rows])
        side = self._side[:, : len(x)]
        np.subtract(problem.y[rows].T, self.shift[problem.p :, None], out=side[problem.intercept :])
        return x, side

    def gram(self) -> Floats:
        weights, width, k = self.problem.weights, self.problem.width, self.problem.x.shape[1]

        def term(rows: slice) -> Floats:
            x, side = self.block(rows)
            if weights is not None:
                roots = np.sqrt(weights[rows])
                self._latest = None  # weighting writes over it
                weighted = self._shifted.buffer[: len(x)]
                x = np.multiply(x, _repeated(roots[:, None], x, axis=1), out=weighted)
                side = side * roots
            gram = np.zeros((width, width))
            gram[:k, :k] = block_gram(x)
            if len(side) <= 3:  # BLAS takes so few rows sooner one by one than as a matrix
                gram[k:, :k] = (side[:, None] @ x)[:, 0]
                gram[k:, k:] = np.vecdot(side[:, None], side)
            else:
                gram[k:, :k], gram[k:, k:] = side @ x, side @ side.T
            return gram

        gram = sum_over(self.blocks, term)
        gram[:k, k:] = gram[k:, :k].T
        if self.problem.intercept:
            order = np.array([k, *range(k), *range(k + 1, width)])
            gram = gram.take(order, 0).take(order, 1)
        return gram

    def gram_of(self, combinations: Floats) -> Floats:
        """The Gram matrix of these combinations of the columns."""
        weights = self.problem.weights

        def term(rows: slice) -> Floats:
            image = self._image(*self.block(rows), combinations)
            if weights is not None:
                image *= np.sqrt(weights[rows])
            return block_gram(image.T)

        return sum_over(self.blocks, term)

    def rough_lengths(self, combinations: Floats) -> Floats:
        """Roughly how long each combination is, judging by the first block."""
        image = self._image(*self.block(self.blocks[0]), combinations).T
        weights = None if self.problem.weights is None else self.problem.weights[: len(image)]
        return lengths(image, weights) * math.sqrt(len(self.blocks))

    def remainders(self, combinations: Floats) -> tuple[Floats, Floats, Floats]:
        """Residuals, and what the combinations leave: products with [1 x], and sums of squares.

        The last combinations are the responses'; only their remainders are kept, as the residuals.
        """
        problem = self.problem
        m, ones = problem.y.shape[1], +problem.intercept
        residuals = np.empty((m, problem.n))

        def term(rows: slice) -> Floats:
            x, side = self.block(rows)
            image = self._image(x, side, combinations)
            residuals[:, rows] = image[-m:]
            weighted = image if problem.weights is None else image * problem.weights[rows]
            squares = np.vecdot(weighted, image)[:, None]
            return np.concatenate([weighted @ side[:ones].T, weighted @ x, squares], axis=1)

        sums = sum_over(self.blocks, term).T
        return residuals.T, sums[:-1], sums[-1]

    def unshifted(self, combinations: Pair) -> Pair:
        """The same combinations, of the columns as they were given. Only the first row changes."""
        if not self.problem.intercept:
            return combinations
        row = -self.shift[: len(combinations.high)]
        row[0] = 1.0
        high, low = np.array(combinations.parts())
        high[0], low[0] = exact_dot(row, combinations).parts()
        return Pair(high, low)

    def _image(self, x: Floats, side: Floats, combinations: Floats) -> Floats:
        """A block's value under each combination, a row for each."""
        image = combinations[self.in_x].T @ x.T
        p, ones = self.problem.p, +self.problem.intercept
        image += np.dot(combinations[p:].T, side[ones:])
        # The constant goes in last. Added to terms that have yet to cancel, it would lose the same
        # low digits in every row, and that error would not average out.
        if ones:
            image += combinations[:1].T
        return image
