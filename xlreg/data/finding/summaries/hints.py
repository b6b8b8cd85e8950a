"""What the texts in a table's rows hint at: Total, Average, or no name at all."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlreg.data.columns.cells import Cells
from xlreg.data.columns.spelling import Content, content_of_shape, summary_word
from xlreg.data.columns.typed import Field
from xlreg.data.table import Table

END_ROWS = 8  # at the top or the bottom, among which statistics such as the median may stand
_MOST_SHAPES = 10_000  # of a column's texts, that are searched for a label


class Label(NamedTuple):
    field: Field
    text: str
    kind: str  # as `summary_word` tells them apart
    is_bare: bool  # "Total" but not "Total Wine"


class RowLabels(dict[int, Label]):
    def __init__(self, table: Table, fields: Sequence[Field], margins: Sequence[Field]) -> None:
        """`fields` are the table's own, and `margins` the columns next to it."""
        if table.index is not None and isinstance(table.index[-1], str):
            # This is where `frame.loc["Total"] = ...` puts its label.
            fields = [*fields, Field("the index", Cells.of(table.index.tolist()), fields[0].place)]
        self.hinted = np.zeros(table.n_rows, bool)  # by a label, or by lacking the usual name
        for each in (each for each in fields if each.cells.ids is not None):
            self.update(_labels(each))
            if 2 * (each.cells.contents == Content.TEXT).sum() > table.n_rows:
                self.hinted |= each.cells.contents == Content.BLANK
        for margin in (each for each in margins if len(each.cells.texts)):
            cells = margin.cells.take(table.input_rows - margin.position(0))
            labels = _labels(margin._replace(cells=cells))
            if len(labels) == np.count_nonzero(cells.contents):  # or else it is another table
                self.update({row: x._replace(is_bare=False) for row, x in labels.items()})
        self.uses = Counter(label.text for label in self.values())
        self.labelled = np.zeros(table.n_rows, bool)  # as a sum or a mean
        self.labelled[[row for row, label in self.items() if label.kind != "other"]] = True
        self.hinted |= self.labelled

    def own(self, row: int) -> Label | None:
        """The row's label, unless other rows share it."""
        label = self.get(row)
        return label if label and self.uses[label.text] == 1 else None


def _labels(field: Field) -> dict[int, Label]:
    cells, found = field.cells, dict[int, Label]()
    assert cells.ids is not None
    shapes, codes = cells.texts.shapes
    last = cells.ids[-END_ROWS:]
    searched = {*range(min(len(shapes), _MOST_SHAPES)), *codes[last[last >= 0]].tolist()}
    words = {
        i: word
        for i in searched  # "2024 Total" is a label, but "5 min" is a number
        if (word := summary_word(shapes[i]))
        and (word["sum"] or content_of_shape(shapes[i]) == Content.TEXT)
    }
    if not words:
        return found
    rows = np.flatnonzero(np.append(np.isin(codes, list(words)), False)[cells.ids])
    # A text that follows itself is a level, as Average is among ratings.
    levels = cells.ids[rows[1:]][(np.diff(rows) == 1) & (np.diff(cells.ids[rows]) == 0)]
    for row in rows[~np.isin(cells.ids[rows], levels)].tolist():
        word = words[codes[cells.ids[row]]]
        is_bare = word[0] == word.string != "n"  # which alone is more likely No, or North
        found[row] = Label(field, cells.text(row), word.lastgroup or "", is_bare)
    return found
