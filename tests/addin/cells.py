"""Small inputs with known answers, and ways to look at a spill."""

import pytest

from xlreg.data import Area, CellError

# The points (0, 1), (1, 3), (2, 4), (3, 4), whose line is 1.5 + x by hand.
Y = [[1.0], [3.0], [4.0], [4.0]]
X = [[0.0], [1.0], [2.0], [3.0]]
TABLE = [["y", "x"], [1.0, 0.0], [3.0, 1.0], [4.0, 2.0], [4.0, 3.0]]
NA, VALUE, NUM = CellError("#N/A"), CellError("#VALUE!"), CellError("#NUM!")


def on_sheet(rows, top=1, left=1):
    return Area(rows, "Data", top, left)


def close(rows, tolerance=1e-9):
    """Compares rows of numbers, texts and errors."""

    def loose(cell):
        is_number = isinstance(cell, int | float)
        return pytest.approx(cell, rel=tolerance, abs=1e-12) if is_number else cell

    return [list(map(loose, row)) for row in rows]


def row_of(rows, label):
    return next(row[1:] for row in rows if row[0] == label)


def notes(rows):
    return " ".join(row[-1] for row in rows if row[0] == "Note")


def cause(rows):
    """The words beside a failure, once every other cell is seen to be an error."""
    assert {cell for row in rows for cell in row[:-1]} in ({VALUE}, {NUM}), rows
    return " ".join(row[-1] for row in rows).strip()
