"""What a column's texts spell, and so whether the column is meant as numbers or as labels."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from xlreg.data.columns.dates import Dates, date_pattern
from xlreg.data.columns.spelling import (
    GAP_MARKS,
    Content,
    content_of_shape,
    fold,
    is_measure,
    spelling,
    unit_key,
)
from xlreg.data.columns.texts import Bools, Group, Ints
from xlreg.data.columns.typed import Field

_MOST_NAMES = 30  # with more different numbers before it, even an unknown word is a unit


class Census:
    """A column's texts in groups of one shape: numbers, dates and truth values."""

    def __init__(self, field: Field) -> None:
        self.field, self.name, self.cells = field, field.name, (cells := field.cells)
        self.ids = np.full(len(cells), -1) if cells.ids is None else cells.ids
        self.counts = np.bincount(self.ids + 1, minlength=len(cells.texts) + 1)[1:]
        periods = self._holds_periods()
        groups = self._groups(Content.TEXT if periods else Content.NUMBER)
        self.words: Bools = (cells.contents == Content.TEXT) & (not periods)
        self.numbers = [
            (group, number)
            for group, content in groups
            if content in (Content.NUMBER, Content.SUFFIXED) and (number := spelling(group.shape))
        ]
        self.dates = [Dates(g) for g, content in groups if content in (Content.DATE, Content.TEXT)]
        self.truths = [group for group, content in groups if content == Content.BOOLEAN]
        self.units: Counter[str] = Counter()
        for group, number in self.numbers:
            if number.unit:
                self.units[number.unit] += int(self.counts[group.members].sum())

    def texts_of(self, content: Content) -> Ints:
        """The positions of the texts with this content that some cell holds."""
        return np.flatnonzero((self.cells.text_contents == content) & (self.counts > 0))

    def rows(self, texts: Iterable[Ints]) -> Bools:
        """The rows that hold any of these texts."""
        chosen = np.zeros(len(self.counts) + 1, bool)
        for some in texts:
            chosen[some] = True
        return chosen[self.ids]

    def _holds_periods(self) -> bool:
        shapes, codes = self.cells.texts.shapes
        used = np.flatnonzero(np.bincount(codes[self.texts_of(Content.TEXT)]))
        return bool(len(used)) and all(date_pattern(shapes[code], periods=True) for code in used)

    def _groups(self, least: Content) -> list[tuple[Group, Content]]:
        shapes, codes = self.cells.texts.shapes
        used = np.flatnonzero(self.counts * (self.cells.text_contents >= least))
        codes = codes[used].astype(np.min_scalar_type(len(shapes)))  # small integers sort fastest
        order = np.argsort(codes, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(used) else []
        groups = (self.cells.texts.group(shapes[codes[run[0]]], used[run]) for run in runs)
        return [(group, content_of_shape(group.shape)) for group in groups]

    def labels(self) -> Bools:
        """The rows that hold words, or labels that only look like numbers or dates."""
        suffixed = self.cells.contents == Content.SUFFIXED
        rows: Bools = self.words | (suffixed & self._suffixes_are_names())
        if self.dates_are_codes():
            rows |= self.rows(some.members for some in self.dates)
        # 50-, 55- and 60- are bands, though a ledger may put the minus after some of its amounts.
        bands = [group.members for group, _ in self.numbers if re.fullmatch("0+- *", group.shape)]
        if sum(map(len, bands)) < 2:
            return rows
        banded = self.rows(bands)
        return rows | banded if banded[self.cells.contents == Content.NUMBER].all() else rows

    def spelled_unit(self, unit: str) -> tuple[str, Ints]:
        """A shape hides a unit's digits. This gives them back, with the texts that have others."""
        key, size = unit_key(unit), len(unit.split()[-1])
        texts = np.concatenate([g.members for g, n in self.numbers if unit_key(n.unit) == key])
        ends = [self.cells.texts[i].rstrip(") \t\xa0")[-size:] for i in texts]
        usual = Counter(ends).most_common(1)[0][0]
        return unit[:-size] + usual, texts[np.char.lower(ends) != usual.lower()]

    def _suffixes_are_names(self) -> bool:
        """Whether the words after numbers make labels, as in 3 Series, and are no unit."""
        suffixed = [(group, number) for group, number in self.numbers if number.suffixed]
        if not suffixed:
            return False
        distinct = sum(len(group.members) for group, _ in suffixed)
        words = len({unit_key(number.unit) for _, number in suffixed})
        if words > 1 and distinct < 1.5 * words:  # nearly each has its own, as 1st and 2nd do
            return True
        unit, count = self.units.most_common(1)[0]
        if "0" in unit and 2 * self.counts[self.spelled_unit(unit)[1]].sum() >= count:  # 1991 W06
            return True
        shapes = {group.shape.strip() for group, _ in suffixed}
        # 20s, 320d and 4K are less often seconds, days and thousands.
        is_unit = is_measure(unit) and not all(re.fullmatch("0+[sd]|0K", shape) for shape in shapes)
        if is_unit or distinct > _MOST_NAMES:
            return False
        if shapes == {"0000s"} or all(shape.count("0") == 1 for shape in shapes):
            return True
        # A name is joined to its number or has a capital: 320i and 200 Series, but 74 seats.
        is_named = any(" " not in shape for shape in shapes) or (unit.istitle() and len(unit) > 2)
        # Measurements seldom repeat in so small a set.
        return is_named and unit.isascii() and 4 * distinct <= 3 * self.units.total()

    def dates_are_codes(self) -> bool:
        codes = sum(int(some.are_codes().sum()) for some in self.dates)
        return 2 * codes > sum(len(some.members) for some in self.dates)

    def distinct(self, rows: Bools) -> int:
        ids = self.ids[rows]
        return len(np.unique(ids[ids >= 0])) + len(np.unique(self.cells.numbers[rows][ids < 0]))


def holds_numbers(field: Field) -> bool:
    """Whether a column is meant as numbers, so that other text in it is a slip and no label."""
    cells = field.cells
    if cells.ids is None or cells.declared:
        return not cells.declared
    census = Census(field)
    labels = census.labels()
    numbers = (cells.contents >= Content.TEXT) & ~labels
    if not numbers.any():  # without numbers beside them, * and ** are labels
        marks = (fold(cells.texts[i]) for i in census.texts_of(Content.MARKER))
        return not labels.any() and all(mark in GAP_MARKS for mark in marks)
    # Many gaps that all say "unknown" do not make the measurements beside them labels.
    most = bool(numbers.sum() >= labels.sum())
    return most or census.distinct(numbers) > 2 * census.distinct(labels)
