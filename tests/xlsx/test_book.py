import os
import subprocess
import sys
from xml.etree.ElementTree import canonicalize
from zipfile import ZIP64_VERSION, ZipFile

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from tests.engines import ENGINES, audit, stored
from xlreg.errors import LimitError
from xlreg.xlsx import MAX_COLUMNS, MAX_ROWS, NOT_AVAILABLE, Book, Ref, Style


@pytest.fixture
def book():
    return Book()


@pytest.fixture
def sheet(book):
    return book.sheet("Sheet")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def test_doubles_are_written_exactly(book, sheet, path):
    bits = np.random.default_rng(0).integers(0, 2**64, (3000, 50), np.uint64)
    numbers = np.nan_to_num(bits.view(float))
    sheet.values(1, 1, numbers)
    rows = (
        CalamineWorkbook.from_path(book.save(path))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert np.array_equal(rows, numbers)


def test_each_kind_of_value_keeps_its_kind(book, sheet, path):
    row = [1, np.float32(0.5), "a", np.str_("b"), True, np.False_, None, np.nan, np.inf]
    ref = sheet.values(2, 2, [row])
    [read] = stored(book.save(path))[ref]
    assert repr(read) == repr([1.0, 0.5, "a", "b", True, False, None, None, "#NUM!"])


def test_given_errors_are_stored_as_error_cells(book, sheet, path):
    ref = sheet.formula(1, 1, "{#NUM!;#N/A}", (2, 1), result=np.array([np.nan, NOT_AVAILABLE]))
    assert stored(book.save(path))[ref] == [["#NUM!"], ["#N/A"]]


def test_formulas_are_spelled_as_excel_stores_them(book, sheet, path):
    book.name("xs", book.sheet("The data").values(5, 2, np.linspace(0.1, 0.9, 300)))
    short = sheet.formula(1, 1, "NORM.S.INV({0.1;0.2})", (2, 1))
    sheet.fill(1, 2, f'@{short}+{short[0, 0]}&"@xs"', 2)
    sheet.fill(1, 3, "T.DIST.2T(@xs,COUNT(xs))", 300)
    sheet.formula(1, 4, "1<2", array=False)
    read = openpyxl.load_workbook(book.save(path))
    cells = read["Sheet"]
    assert (cells["A1"].value.ref, cells["A1"].value.text) == (
        "A1:A2",
        "=_xlfn.NORM.S.INV({0.1;0.2})",
    )
    assert cells["B2"].value == '=A2+$A$1&"@xs"'
    assert cells["C300"].value == "=_xlfn.T.DIST.2T('The data'!B304,COUNT(xs))"
    assert cells["D1"].value == "=1<2"
    assert read.calculation.fullCalcOnLoad


@pytest.mark.parametrize("engine", ENGINES)
def test_tall_blocks_carry_on_across_the_bands_that_they_are_written_in(book, sheet, path, engine):
    # One far cell makes every band wide, and so only a few rows tall.
    sheet.values(1, 400, [None] * 600)
    book.name("xs", sheet.values(3, 1, np.arange(600)))
    book.name("labels", sheet.fill(2, 2, 'IF(MOD(@xs,3)=0,"three",@xs)', 600))
    book.name("squares", sheet.formula(1, 3, "xs^2", (600, 1)))
    book.save(path)
    assert stored(path).cells() == engine(path).cells()
    assert stored(path)["labels"][-3:] == [["three"], [598], [599]]


def test_styles_and_sheet_settings_reach_the_file(book, sheet, path):
    heading = Style("0.0%", bold=True, color="FFFFFF", fill="1F4E79", indent=1, border="b")
    ref = sheet.values(1, 1, [[0.5, None]], [heading, heading.but(italic=True, wrap=True)])
    sheet.link(ref[0, 0], Ref("Sheet", 9, 1))
    sheet.openpyxl.row_dimensions[1].height = 30
    sheet.openpyxl.row_dimensions[7].height = 4
    sheet.openpyxl.merge_cells("A3:C3")
    sheet.openpyxl.freeze_panes = "A2"
    book.sheet("Empty")
    cells = openpyxl.load_workbook(book.save(path))["Sheet"]
    first, second = cells["A1"], cells["B1"]
    assert (first.number_format, first.font.b, first.fill.fgColor.rgb) == ("0.0%", True, "FF1F4E79")
    assert (first.border.bottom.style, first.border.top.style) == ("thin", None)
    assert (second.value, second.font.i, second.alignment.wrap_text) == (None, True, True)
    assert first.hyperlink.location == "Sheet!A9"
    assert [cells.row_dimensions[row].height for row in (1, 7)] == [30, 4]
    assert (str(cells.merged_cells), cells.freeze_panes) == ("A3:C3", "A2")
    assert audit(path) == []


def test_a_spill_is_marked_as_in_a_file_that_excel_saved(book, sheet, path, reference_data):
    sheet.spill(1, 1, "_xlfn.SEQUENCE(2)", [1, 2])
    ours = ZipFile(book.save(path))
    excels = ZipFile(reference_data / "excel" / "ironcalc_DynamicArrays.xlsx")
    assert canonicalize(ours.read("xl/metadata.xml")) == canonicalize(
        excels.read("xl/metadata.xml")
    )
    assert b'cm="1"><f t="array" ref="A1:A2">' in ours.read("xl/worksheets/sheet1.xml")
    assert audit(path) == []


def save_in_a_new_process(path, **environment):
    script = (
        "import sys; from xlreg.xlsx import Book; book = Book();"
        "book.sheet('A').values(1, 1, ['x', 'y', 'z', 1.5]); book.save(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", script, path], env=os.environ | environment, check=True)


def test_equal_books_give_equal_bytes_with_no_date_in_them(tmp_path):
    for seed in "12":
        save_in_a_new_process(tmp_path / seed, PYTHONHASHSEED=seed)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert {part.date_time[0] for part in ZipFile(tmp_path / "1").infolist()} == {1980}


def test_a_sheet_is_written_without_lxml_too(path):
    save_in_a_new_process(path, OPENPYXL_LXML="False")
    assert stored(path)["A!A1:A4"] == [["x"], ["y"], ["z"], [1.5]]
    assert audit(path) == []


def test_progress_rises_to_the_number_of_cells(book, sheet, path):
    sheet.values(1, 1, np.ones((30_000, 10)))
    reports = []
    book.save(path, progress=lambda done, total: reports.append((done, total)))
    assert len(reports) > 1
    assert reports == sorted(reports)
    assert reports[-1] == (300_000, 300_000)


def test_overlapping_blocks_are_refused(sheet):
    sheet.values(2, 2, np.ones((3, 3)))
    sheet.values(5, 2, 1)
    with pytest.raises(ValueError, match="overlaps"):
        sheet.formula(1, 1, "1", (2, 2))


def test_excels_limits_are_refused_as_the_block_is_placed(sheet):
    sheet.values(MAX_ROWS, MAX_COLUMNS, 1)
    with pytest.raises(LimitError, match="1,048,577 rows"):
        sheet.values(MAX_ROWS, 1, [1, 2])
    with pytest.raises(LimitError, match="16,385 columns"):
        sheet.formula(1, MAX_COLUMNS, "1", (1, 2))
    with pytest.raises(LimitError, match="8,192"):
        sheet.formula(1, 1, "1+" * 4096 + "1")


@pytest.mark.parametrize(
    "name", ["x1", "Xa2", "R", "c", "rc", "R2", "R1C1", "TRUE", "2b", "a b", ""]
)
def test_a_name_that_excel_would_misread_is_refused(book, name):
    with pytest.raises(ValueError, match="would not read"):
        book.name(name, Ref("Sheet", 1, 1))


def test_a_name_is_defined_once_whatever_its_case(book):
    book.name("XtX", Ref("Sheet", 1, 1))
    with pytest.raises(ValueError, match="already defined"):
        book.define("xtx", "1")


@pytest.mark.parametrize("title", ["", "a/b", "[a]", "'a", "a'", "History", "x" * 32, "SHEET"])
def test_a_title_that_excel_forbids_is_refused(book, sheet, title):
    with pytest.raises(ValueError, match=r"does not allow|already"):
        book.sheet(title)


def test_a_sheet_that_may_pass_two_gigabytes_is_written_as_zip64(book, sheet, path, monkeypatch):
    monkeypatch.setattr("xlreg.xlsx.archive._ZIP64_FROM", 1000)
    sheet.values(1, 1, np.arange(100))
    part = ZipFile(book.save(path)).getinfo("xl/worksheets/sheet1.xml")
    assert part.extract_version == ZIP64_VERSION
    assert stored(path).number("Sheet!A100") == 99


def test_a_formula_that_excel_could_not_load_is_refused(sheet):
    sheet.formula(1, 1, "ABS((" * 64 + "1" + "))" * 64)
    sheet.formula(2, 1, f"SUM({{{'1,' * 300}1}}{',1' * 254})")
    with pytest.raises(LimitError, match="64 levels"):
        sheet.formula(3, 1, "ABS(" * 65 + "1" + ")" * 65)
    with pytest.raises(LimitError, match="255 arguments"):
        sheet.formula(3, 1, f"SUM(1{',1' * 255})")
    with pytest.raises(ValueError, match="use quote"):
        sheet.formula(3, 1, f'"{"a" * 256}"')


def test_an_array_formula_in_merged_cells_is_refused(book, sheet, path):
    sheet.formula(1, 1, "1+1")
    sheet.openpyxl.merge_cells("A1:C1")
    with pytest.raises(ValueError, match="merged cells"):
        book.save(path)
