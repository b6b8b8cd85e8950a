"""A column's texts in one buffer, so that all those of one shape are read at once."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

_TO_SHAPE = bytes.maketrans(b"123456789", b"0" * 9)
_WIDE_NUMBER = re.compile(r"(?<![^\0])[０-９．，－％.,-]+(?=\0)")  # as typed in East Asia
_COMMON_SHAPES = 3
_FEW = 50
_SAMPLE = 2_000


def as_slice(rows: Ints) -> slice | Ints:
    """Rising rows as a slice if they have no gaps, since that takes them without a copy."""
    is_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return slice(rows[0], rows[-1] + 1) if is_run else rows


def factorize(values: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct values, and each value's position among them."""
    positions = {value: i for i, value in enumerate(dict.fromkeys(values))}
    return list(positions), np.fromiter(map(positions.__getitem__, values), np.intp, len(values))


def _seldom_repeat(values: "Sequence[str] | pl.Series") -> bool:
    """Storing each text once pays for labels, but for prices it is most of the work."""
    return len(set(values[:_SAMPLE])) > 0.95 * _SAMPLE


def store(values: Sequence[str]) -> tuple["Texts", Ints]:
    """The texts, and each value's position among them."""
    texts, ids = (values, np.arange(len(values))) if _seldom_repeat(values) else factorize(values)
    return Texts.of(texts), ids


def store_series(values: "pl.Series") -> tuple["Texts", Ints]:
    """As `store`, with -1 for a null."""
    import polars as pl

    filled, texts = values.drop_nulls().cast(pl.String), Texts(b"")
    if _seldom_repeat(filled):
        texts = Texts(filled.str.join("\0").cast(pl.Binary).item() + b"\0")
    codes = np.arange(len(filled))
    if len(texts) != len(filled):  # they repeat, or a cell holds a NUL of its own
        distinct = filled.unique(maintain_order=True)
        texts = Texts.of(distinct.to_list())
        codes[:] = filled.cast(pl.Enum(distinct)).to_physical().to_numpy()
    if len(filled) == len(values):
        return texts, codes
    ids = np.full(len(values), -1)
    ids[values.is_not_null().arg_true().to_numpy()] = codes
    return texts, ids


class Texts:
    def __init__(self, buffer: bytes) -> None:
        """`buffer` is UTF-8, with a NUL after each text."""
        if b"\xef" in buffer:  # the first byte of every full-width digit
            narrow = _WIDE_NUMBER.sub(
                lambda m: unicodedata.normalize("NFKC", m[0]), buffer.decode()
            )
            buffer = narrow.encode()
        self._buffer = buffer
        self._bytes = np.frombuffer(buffer, np.uint8)
        self._bounds = np.concatenate([[0], np.flatnonzero(self._bytes == 0) + 1])

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        stored = cls("\0".join([*texts, ""]).encode(errors="replace"))
        return (
            stored if len(stored) == len(texts) else cls.of([t.replace("\0", " ") for t in texts])
        )

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, index: int) -> str:
        return self._buffer[self._bounds[index] : self._bounds[index + 1] - 1].decode()

    def tolist(self) -> list[str]:
        return self._buffer.decode().split("\0")[:-1]

    @cached_property
    def shapes(self) -> tuple[list[str], Ints]:
        """The distinct shapes, and each text's position among them."""
        buffer = self._buffer.translate(_TO_SHAPE)
        sizes = np.diff(self._bounds)
        shapes: dict[bytes, int] = {}
        codes = np.empty(len(self), np.intp)
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            members = np.flatnonzero(sizes == size)
            windows = np.ndarray(len(buffer) - size + 1, f"V{size}", buffer, strides=1)
            texts = windows[self._bounds[members]].view(f"S{size}")
            # Texts of one size mostly share a shape or two, which whole-array comparisons find.
            for _ in range(_COMMON_SHAPES):
                if len(members) > _FEW:
                    codes[members] = shapes.setdefault(bytes(texts[0]), len(shapes))
                    others = np.flatnonzero(texts != texts[0])
                    members, texts = members[others], texts[others]
            codes[members] = [shapes.setdefault(text, len(shapes)) for text in texts.tolist()]
        return [shape.decode() for shape in shapes], codes

    def group(self, shape: str, members: Ints) -> "Group":
        return Group(shape, members, self._bytes, self._bounds[members])


class Group(NamedTuple):
    """Texts of one shape, which therefore have their digits in the same places."""

    shape: str
    members: Ints
    buffer: NDArray[np.uint8]
    starts: Ints

    def digits(self, start: int, stop: int) -> list[NDArray[np.uint8]]:
        """For each digit in this span of the shape, every text's character there."""
        places = (i for i in range(start, stop) if self.shape[i] == "0")
        return [self.buffer[len(self.shape[:i].encode()) :].take(self.starts) for i in places]

    def integers(self, start: int, stop: int) -> NDArray[np.int64]:
        """What the digits in this span spell, marks aside; 0 for an empty span."""
        total = np.zeros(len(self.starts), np.int64)
        for digit in self.digits(start, stop):
            total *= 10
            total += digit - ord("0")
        return total
