"""The extension, installed by the command and run in headless Calc."""

import json
import math
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.utils import absolute_coordinate, range_boundaries
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula

from tests.addin.cells import TABLE, close, row_of
from tests.hosts import require, require_libreoffice
from xlreg.addin.calc import extension, worker
from xlreg.addin.excel import self_check
from xlreg.addin.functions import FUNCTIONS
from xlreg.cli.addin import app
from xlreg.data import CellError

# Each function's arguments: a range of the sheet's table, or a constant.
Y, X = "A2:A5", "B2:B5"
ARGUMENTS = {
    "REG_PREDICT": [Y, X, 4],
    "REG_COMPARE": ["y ~ x", "A1:B5"],
    "REG_FORECAST": ["y ~ trend()", "A1:B5", 2],
    "REG_SELECT": ["y ~ x", "A1:B6"],
    "REG_CORR": ["A1:B5"],
    "MAT_MULT": ["A2:B3", "A2:B3", "A4:B5"],
    "MAT_SOLVE": [X, Y],
    "MAT_IDENTITY": ["A3:A3"],
    "MAT_EXPLAIN": ["A2:B3", "A2:B3", 2, 1],
}


def private_libreoffice(folder):
    """Bootstrap variables that move both the user's extensions and the shared ones, for root."""
    return {
        "UserInstallation": (folder / "profile").as_uri(),
        "UNO_SHARED_PACKAGES_CACHE": (folder / "shared").as_uri(),
    }


def addin(command, variables):
    """As from a shell in which xlreg's environment is active."""
    active = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    return CliRunner().invoke(app, [command, "--host", "libreoffice"], env=variables | active)


class Calc:
    def __init__(self, driver):
        self.driver = driver

    def do(self, **step):
        print(json.dumps(step), file=self.driver.stdin, flush=True)
        self.rows = json.loads(self.driver.stdout.readline())

    def enter(self, formula, shape):
        self.shape = shape
        self.do(arrays={f"E1:{chr(ord('D') + shape[1])}{shape[0]}": formula})
        return self.result

    @property
    def result(self):
        return [row[4 : 4 + self.shape[1]] for row in self.rows[: self.shape[0]]]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    soffice, python = require_libreoffice()
    variables = private_libreoffice(tmp_path_factory.mktemp("calc"))
    installed = addin("install", variables)
    assert installed.exit_code == 0, installed.exception
    command = [python, "-I", "-B", Path(__file__).with_name("calc_driver.py"), soffice]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, env=os.environ | variables | {"PATH": os.defpath}, **pipes
    ) as driver:
        yield Calc(driver)


@pytest.fixture
def calc(office):
    cells = {f"{'AB'[j]}{i}": v for i, row in enumerate(TABLE, 1) for j, v in enumerate(row)}
    office.do(open="private:factory/scalc", cells=cells)
    return office


def from_python(name, arguments, table):
    def read(argument):
        if ":" not in str(argument):
            return argument
        left, top, right, bottom = range_boundaries(argument)
        return [row[left - 1 : right] for row in table[top - 1 : bottom]]

    rows = FUNCTIONS[name].run(*map(read, arguments))
    assert CellError("#VALUE!") not in rows[0]
    return [[cell.text if isinstance(cell, CellError) else cell for cell in row] for row in rows]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_follows_an_edit(calc, name):
    arguments = ARGUMENTS.get(name, ["A2:B3"] if name.startswith("MAT") else [Y, X])
    table = [*TABLE, [7.0, 5.0]]  # a search needs five rows
    calc.do(cells={"A6": 7.0, "B6": 5.0})
    before = from_python(name, arguments, table)
    after = from_python(name, arguments, [*table[:2], [2.0, 1.5], *table[3:]])
    assert before != after
    typed = ";".join(json.dumps(a) if "~" in str(a) else str(a) for a in arguments)
    assert calc.enter(f"={name}({typed})", (len(before), len(before[0]))) == close(before)
    calc.do(cells={"A3": 2.0, "B3": 1.5})
    assert [row[: len(after[0])] for row in calc.result[: len(after)]] == close(after)


def test_the_functions_nest_in_each_other_and_in_calcs_own(calc):
    x = "B2:B5^{0;1}"
    formula = f"=MMULT(MAT_MULT(MAT_INVERSE(MAT_GRAM({x}));MAT_TRANSPOSE({x}));A2:A5)"
    assert calc.enter(formula, (2, 1)) == close([[1.5], [1]])


def test_whole_columns_and_a_blank_cell(calc):
    calc.do(cells={"A3": None})
    assert row_of(calc.enter("=REGRESS(A:A;B:B)", (3, 2)), "x") == pytest.approx([15 / 14])


def test_an_argument_can_be_skipped(calc):
    assert calc.enter("=REG_LINEST(A2:A5;B2:B5;;TRUE())", (4, 2))[3] == pytest.approx([10, 2])


def test_a_range_with_an_error_cell_is_an_error(calc):
    calc.do(cells={"A3": "=1/0"})
    assert calc.enter("=REG_COEF(A2:A5;B2:B5)", (2, 1)) == [["#NUM!"]] * 2


def test_an_array_with_an_error_is_that_error(calc):
    calc.do(cells={"A3": "=NA()"})
    assert calc.enter("=REG_COEF(A2:A5*1;B2:B5)", (2, 1)) == [["#N/A"]] * 2
    assert worker.read_argument(((math.nan,),)).rows == [[CellError("#VALUE!")]]


def test_ifna_lets_rows_be_left_out(calc):
    calc.do(cells={"A3": "=NA()", "B6": 9.0})
    assert calc.enter('=REG_COEF(IFNA(A2:A6;"");B2:B6)', (2, 1)) == close([[17 / 14], [15 / 14]])


def test_the_formulas_of_check_install_give_their_answers(calc, tmp_path):
    book = openpyxl.Workbook()
    results, points = book.active, book.create_sheet("Points")
    for row in self_check.POINTS:
        points.append(row)
    for (cell,) in points[self_check.NAMES["many"]]:
        cell.value = 1
    for name, cells in self_check.NAMES.items():
        book.defined_names.add(DefinedName(name, attr_text=f"Points!{absolute_coordinate(cells)}"))
    for row, (formula, _) in enumerate(self_check.checks(), 1):
        # In a file, Calc knows an extension's functions only by their full names.
        text = re.sub(r"\b(?=REG|MAT_)", "ORG.XLREG.FUNCTIONS.", formula)
        results[f"A{row}"] = ArrayFormula(f"A{row}", f"={text}")
    book.save(tmp_path / "checks.xlsx")
    calc.do(open=(tmp_path / "checks.xlsx").as_uri(), recalculate=True)
    assert calc.rows == close([[expected] for _, expected in self_check.checks()])


def test_a_failure_is_real_errors_and_its_cause(calc):
    rows = calc.enter("=MAT_INVERSE({1;2|2;4})", (2, 3))
    assert [row[:2] for row in rows] == [["#NUM!"] * 2] * 2
    assert "singular" in rows[0][2]


def descendants(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield int(child)
            yield from descendants(child)


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for the worker in /proc")
def test_one_worker_serves_and_comes_back_after_a_crash(calc):
    assert calc.enter("=MAT_DET(A2:B3)", (1, 1)) == [[1]]
    ours = descendants(calc.driver.pid)
    (serving,) = [p for p in ours if extension.WORKER in Path(f"/proc/{p}/cmdline").read_text()]
    os.kill(serving, signal.SIGKILL)
    calc.do(cells={"A2": 5.0})
    assert calc.result == [[5]]


def test_doctor_follows_install_upgrade_and_uninstall(tmp_path, monkeypatch):
    require_libreoffice()
    require("unopkg")
    variables = private_libreoffice(tmp_path)
    assert addin("install", variables).exit_code == 0
    healthy = addin("doctor", variables)
    assert (healthy.exit_code, healthy.output.count("ok  ")) == (0, 3), healthy.output
    monkeypatch.setattr(extension, "stamp", lambda: "newer")
    stale = addin("doctor", variables)
    assert stale.exit_code == 1
    assert "another version" in stale.output
    assert "Removed" in addin("uninstall", variables).output
    assert "not installed" in addin("uninstall", variables).output
