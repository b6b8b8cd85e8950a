"""The cell writer gives the same cells with its accelerators and threads as without."""

import threading
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest

from tests.engines import stored
from xlreg.xlsx import NOT_AVAILABLE, Book

ROWS = 3000


@pytest.fixture(params=["accelerated", "bare"])
def book(request, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("xlreg.xlsx.archive._CHUNK_BYTES", 10_000)
    monkeypatch.setattr("xlreg.xlsx.cells._BAND_CELLS", 1000)
    if request.param == "bare":
        monkeypatch.setattr("xlreg.xlsx.cells.orjson", None)
        monkeypatch.setattr("xlreg.xlsx.archive.isal_zlib", None)
        monkeypatch.setattr(threading.Thread, "start", refuse)
    return Book()


def test_every_double_reads_back_exactly(book, tmp_path):
    bits = np.random.default_rng(1).integers(0, 2**64, (ROWS, 3), np.uint64)
    numbers = np.nan_to_num(bits.view(float))
    numbers[:2] = [[-0.0, 5e-324, 1.7976931348623157e308], [1e16, 1e-7, 0.1]]
    ref = book.sheet("A").values(2, 2, numbers)
    path = book.save(tmp_path / "book.xlsx")
    assert stored(path)[ref] == numbers.tolist()
    assert b"<v>-0.0<" not in ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_blocks_that_start_and_end_on_different_rows_keep_their_cells(book, tmp_path):
    sheet = book.sheet("A")
    kinds = [1.5, "100%", True, None, "a,b", "%d", 0.0, False]
    mixed = np.resize(np.array(kinds, object), (ROWS, 3))
    results = np.resize([2.5, NOT_AVAILABLE, -1], (700, 2))
    constants = sheet.values(5, 4, mixed)
    array = sheet.formula(400, 1, 'IF(1,2,"%b")', results.shape, result=results)
    read = stored(book.save(tmp_path / "book.xlsx"))
    assert repr(read[constants]) == repr(mixed.tolist())
    assert read[array] == np.resize(np.array([2.5, "#N/A", -1], object), (700, 2)).tolist()


def test_a_filled_formula_follows_its_rows_and_keeps_its_text(book, tmp_path):
    sheet = book.sheet("A")
    book.name("beside", sheet.values(3, 1, np.arange(ROWS)))
    book.name("lower", sheet.values(10, 2, np.arange(ROWS)))
    sheet.fill(3, 3, '(@beside+@lower)&"%d%…😀"', ROWS)
    path = book.save(tmp_path / "book.xlsx")
    formulas = [cell.value for cell in openpyxl.load_workbook(path)["A"]["C"][2 : ROWS + 2]]
    assert formulas == [f'=(A{row}+B{row + 7})&"%d%…😀"' for row in range(3, ROWS + 3)]
    assert stored(path)[f"A!C{ROWS + 2}"] == [[f"{2 * ROWS - 2}%d%…😀"]]


@pytest.mark.parametrize(("usual", "odd"), [(1.0, 2.0), (1.0, True), ("é", "e"), (None, 0.0)])
def test_one_odd_cell_among_rows_that_are_alike_is_kept(book, tmp_path, usual, odd):
    rows = [[usual, 7.0] for _ in range(ROWS)]
    rows[ROWS // 2][0] = odd
    ref = book.sheet("A").values(1, 1, rows)
    assert repr(stored(book.save(tmp_path / "book.xlsx"))[ref]) == repr(rows)
