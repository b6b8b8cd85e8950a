"""The real Windows path, which tests/test_windows.py runs on Windows Python under Wine.

The installed add-in's VBA calls xlwings' real DLL, which starts the real COM server. Only Excel
is missing. This file changes the registry, so pytest does not collect it unasked.
"""

import io
import os
import sys
import winreg
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import pywintypes
from click.testing import CliRunner
from pyopenvba.interpreter import MISSING, VBAArray, VBAErrorValue, parse_module
from xlwings import udfs

from tests.addin.cells import TABLE, X, Y, close, notes, row_of
from tests.addin.com import RealDll
from tests.addin.vba import Excel, array
from xlreg.addin import functions
from xlreg.addin.excel import environment, vba
from xlreg.addin.functions import FUNCTIONS
from xlreg.cli.addin import app

RANGE = "{00020846-0000-0000-C000-000000000046}"
EXCEL_KEY = r"Software\Microsoft\Office\16.0\Excel"
DEFENDER_KEY = (
    r"Software\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
)


def addin(command):
    return CliRunner().invoke(app, [command], catch_exceptions=False)


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """The current folder is like an opened workbook's, and holds a module that must not load."""
    folder = tmp_path_factory.mktemp("Zoë Müller")
    (folder / "numpy.py").write_text("raise SystemExit")
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("APPDATA", "LOCALAPPDATA", "PYTHONPATH"):
            patch.setenv(variable, str(folder))
        patch.chdir(folder)
        yield folder


@pytest.fixture(scope="module")
def dll():
    return RealDll()


@pytest.fixture(scope="module")
def excel(home, dll):
    addin("install")
    excel = Excel(environment.installed_addin(), dll)
    excel.fill("A1", TABLE)
    return excel


def test_ranges_with_a_blank_and_an_na(excel):
    excel.fill("A6", [[None, 7], ["=NA()", 8]])
    rows = excel.call("REGRESS", excel.range("A:A"), excel.range("B:B"))
    assert row_of(rows, "x")[:2] == pytest.approx([1, 0.1**0.5])
    assert "Sheet1!A6" in notes(rows)
    assert "Sheet1!A7" in notes(rows)


def test_text_dates_and_booleans(excel):
    days = ["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"]
    columns = [["day", *days], ["town", "Łódź", "Köln", "Köln", "Łódź"], ["y", 1, 3, 4, 5]]
    excel.fill("D1", zip(*columns, strict=True))
    rows = excel.call("REG_DESIGN", "y ~ day + town", excel.range("D1:F5"), False)
    assert rows[:2] == [["day", "town[Köln]", "town[Łódź]"], [45292, 0, 1]]


@pytest.mark.parametrize(("code", "text"), [(2007, "#DIV/0!"), (2045, "#SPILL!"), (2050, "#CALC!")])
def test_an_error_cell_gives_real_errors_and_the_cause(excel, code, text):
    rows = excel.call("REG_COEF", array([[1.0], [VBAErrorValue(code)], *Y[2:]]), array(X))
    assert [row[0] for row in rows] == ["<#VALUE!>"] * 2
    assert text in rows[0][1]


def test_one_cell_one_row_and_one_column_keep_their_shapes(excel):
    assert excel.call("MAT_DET", 3.0) == [[3]]
    assert excel.call("MAT_TRANSPOSE", array(X)) == [[0, 1, 2, 3]]
    assert excel.call("MAT_TRANSPOSE", array([[1.0, 2.0]])) == [[1], [2]]


def test_more_than_65536_rows_cross_both_ways(excel):
    rows = excel.call("MAT_MULT", array([[float(i)] for i in range(66_000)]), 2.0)
    assert rows == [[2 * i] for i in range(66_000)]


def test_one_server_serves_and_comes_back_after_a_crash(excel, dll):
    def server_id():
        assert excel.call("MAT_DET", 2.0) == [[2]]
        return dll.invoke("Str", dll.invoke("Eval", "__import__('os').getpid()"))

    first = server_id()
    assert server_id() == first
    os.kill(int(first), 9)
    assert server_id() != first


def test_the_server_does_not_wait_for_libraries_that_it_never_uses(excel, dll):
    assert excel.call("REG_COEF", array(Y), array(X)) == close([[1.5], [1]])
    loaded = "{'pandas', 'polars', 'numpy'} & set(__import__('sys').modules)"
    assert dll.invoke("Str", dll.invoke("Eval", loaded)) == "{'numpy'}"


def test_python_from_the_store_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\Python.3.12")
    assert "Microsoft Store" in addin("doctor").output


def test_doctor_passes_a_sound_installation(excel):
    result = addin("doctor")
    assert (result.exit_code, result.output.count("ok  ")) == (0, 6), result.output


def test_doctor_names_each_fault_and_its_cure(excel, home, monkeypatch):
    monkeypatch.setattr(vba, "stamp", lambda: "newer")
    monkeypatch.setattr(environment, "SERVER", "a_module_that_is_gone")
    monkeypatch.setenv("LOCALAPPDATA", str(home / "local"))
    (home / "local" / "Packages" / "Microsoft.Office.Desktop_8wekyb3d8bbwe").mkdir(parents=True)
    crashed = bytes(12) + str(environment.installed_addin()).encode("utf-16-le")
    user, machine = winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE
    settings = {
        (user, rf"{EXCEL_KEY}\Security"): ("RequireAddinSig", 0, winreg.REG_DWORD, 1),
        (user, rf"{EXCEL_KEY}\Resiliency\DisabledItems"): ("1A2B", 0, winreg.REG_BINARY, crashed),
        (machine, DEFENDER_KEY): ("D4F940AB-401B-4EFC-AADC-AD5F3C50688A", 0, winreg.REG_SZ, "1"),
    }
    try:
        for key, value in settings.items():
            with winreg.CreateKey(*key) as opened:
                winreg.SetValueEx(opened, *value)
        result = addin("doctor")
    finally:
        for key in settings:
            winreg.DeleteKey(*key)
    assert result.exit_code == 1
    causes = [
        "another version",
        "Microsoft Store",
        "be signed",
        "Disabled Items",
        "child processes",
        "No module named",
    ]
    assert [cause for cause in causes if cause not in result.output] == []


def test_doctor_reports_a_server_that_stops_at_once(excel, monkeypatch):
    monkeypatch.setattr(environment, "PYTHON_FLAGS", ("-c", "pass"))
    assert "FAIL  The server starts: Python process exited" in addin("doctor").output


def test_python_in_a_folder_outside_the_code_page_goes_by_its_short_name(home, monkeypatch):
    python = home / "数据" / "pythonw.exe"
    python.parent.mkdir()
    python.touch()
    monkeypatch.setattr(sys, "executable", str(python))
    assert "数据" not in environment.interpreter()
    assert python.samefile(environment.interpreter())


def test_uninstall_removes_exactly_what_was_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path))
    addin("install")
    other = environment.installed_addin().with_name("PERSONAL.XLSB")
    other.touch()
    addin("uninstall")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [other]
    assert "not installed" in addin("uninstall").output


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's own xlwings project, as docs/addin.md describes it."""
    (tmp_path / "my_book.py").write_text("from xlreg.addin.functions import *\n")
    monkeypatch.syspath_prepend(tmp_path)
    return "my_book"


def test_stock_import_writes_a_wrapper_for_each_function(project):
    source, module = io.StringIO(), udfs.get_udf_module(project, None)
    udfs.generate_vba_wrapper(project, module, source, SimpleNamespace(Name="my_book.xlsm"))
    parsed = parse_module(source.getvalue())
    assert {procedure.name for procedure in parsed.procedures} == set(FUNCTIONS)
    declared = functions.REGRESS.__xlfunc__
    assert declared["ret"]["doc"] == FUNCTIONS["REGRESS"].summary
    assert [a["doc"] for a in declared["args"]] == [p.help for p in FUNCTIONS["REGRESS"].parameters]


def test_stock_calls_never_read_an_error_as_a_number(excel, dll):
    def call(name, *arguments):
        assert excel.call("MAT_DET", 1.0) == [[1]]
        return dll.call(
            functions.__name__, name, VBAArray([(0, len(arguments) - 1)], items=arguments)
        ).items

    assert call("REG_COEF", array(Y), array(X), MISSING) == pytest.approx([1.5, 1])
    assert call("MAT_MULT", 2.0, 3.0, array([[1.0, 2.0]])) == [6, 12]
    *errors, cause, _ = call("REG_COEF", array([[1.0], [VBAErrorValue(2045)], *Y[2:]]), array(X))
    assert errors == ["#VALUE!"] * 2
    assert "#SPILL!" in cause


def whole_column(column, values):
    """Just enough of Excel's Range for xlwings to take it for one."""
    cells = MagicMock(Row=1, Column=column)
    cells._oleobj_.GetTypeInfo().GetTypeAttr().iid = pywintypes.IID(RANGE)
    sheet, cells.Areas = cells.Worksheet, [cells]
    cells.Rows.Count, cells.Columns.Count = 1_048_576, 1
    sheet.Name, sheet.Rows.Count, sheet.Columns.Count = "Data", 1_048_576, 16_384
    sheet.UsedRange.Row, sheet.UsedRange.Rows.Count = 1, 6
    sheet.Cells = lambda row, column: row
    sheet.Range = lambda top, bottom: SimpleNamespace(Value2=values[top - 1 : bottom])
    return cells


def test_stock_calls_trim_whole_columns_and_name_cells(project):
    y = whole_column(1, ((1.0,), (3.0,), (4.0,), (4.0,), (-2146826246,), (None,), (99.0,)))
    x = whole_column(2, ((0.0,), (1.0,), (2.0,), (3.0,), (4.0,), (None,), (99.0,)))
    rows = udfs.call_udf(project, "REGRESS", (y, x))
    assert [row[:2] for row in rows[1:3]] == close([["Intercept", 1.5], ["x", 1]])
    assert "Data!A5" in notes(rows)
