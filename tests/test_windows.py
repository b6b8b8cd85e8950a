"""Most users are on Windows, so the core, the command and the add-in also run there, under Wine."""

import re
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from tests import engines
from tests.addin.cells import close
from tests.hosts import require
from tests.wine import CHECKOUT, windows_path, windows_python
from xlreg.addin.excel.standalone import parts
from xlreg.cli.addin import app

SUITES = {
    "matrix and statistics": ["matrix", "model", "stats", "report", "api"],
    "files and the command": ["data", "xlsx/test_output.py", "cli"],
    "worksheet functions": ["addin/test_functions.py"],
}
POINTS = "Größe,数量\n1,0\n3,1\n4,2\n4,3\n"


@pytest.fixture(scope="module")
def windows():
    return windows_python()


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    require("micromamba")
    path = tmp_path_factory.mktemp("standalone") / "xlreg-windows.zip"
    done = CliRunner().invoke(app, ["build", "--standalone", "-o", str(path)])
    assert done.exit_code == 0, done.exception
    return path


def run_tests(windows, paths, scratch, **variables):
    # faulthandler would report every exception that COM raises and catches.
    plugins = ["-p", "no:cacheprovider", "-p", "no:faulthandler"]
    plugins += ["-o", "addopts=--import-mode=importlib"]  # The project's own options need xdist.
    options = ["-q", "--tb=short", *plugins, "--basetemp", windows_path(scratch)]
    paths = [f"tests/{path}" for path in paths]
    done = windows.python("-m", "pytest", *options, *paths, cwd=CHECKOUT, CI="", **variables)
    assert done.returncode == 0, (done.stdout + done.stderr).decode("cp1252", "replace")


@pytest.mark.parametrize("suite", SUITES)
def test_passes_on_windows(windows, suite, tmp_path):
    run_tests(windows, SUITES[suite], tmp_path)


def test_the_addin_works_from_pip_and_from_the_zip(windows, standalone, tmp_path):
    """One test, since the first suite sets rules in the registry that would fail the second."""
    run_tests(windows, ["addin/under_wine.py"], tmp_path / "pip")
    unpacked, workbook = tmp_path / "Téléchargements (1)" / "xlreg & co", tmp_path / "fit.xlsx"
    shutil.unpack_archive(standalone, unpacked)
    places = {"UNPACKED": windows_path(unpacked), "WORKBOOK": windows_path(workbook)}
    run_tests(windows, ["addin/zip_under_wine.py"], tmp_path / "zip", **places)
    # The line through the points of tests.addin.cells is 1.5 + x, by hand.
    assert engines.libreoffice(workbook)["b"] == close([[1.5], [1]])


def test_the_zip_is_small_and_has_every_licence_and_nothing_of_xlwings_pro(standalone):
    assert standalone.stat().st_size <= 60_000_000
    with zipfile.ZipFile(standalone) as archive:
        names = archive.namelist()
    assert [name for name in names if re.search("xlwings/pro|xlwingslib|_PRO|polars/", name)] == []
    locks = parts.PYTHON_LOCK.read_text() + parts.WHEELS_LOCK.read_text()
    pinned = {name.replace("-", "_") for name in re.findall(r"(?m)^([\w-]+)=", locks)}
    licensed = {name.split("/")[1].split("-")[0] for name in names if name.startswith("licences/")}
    assert licensed == {"xlreg", *pinned}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "Zoë's données 2024"
    folder.mkdir()
    (folder / "mes points.csv").write_text(POINTS, "utf-8")
    return folder


def fit(folder, *options):
    return ["fit", windows_path(folder / "mes points.csv"), "Größe ~ 数量", *options]


@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "cp866"])
def test_fit_prints_in_a_legacy_code_page(windows, folder, code_page):
    done = windows.python("-m", "xlreg", *fit(folder), PYTHONIOENCODING=code_page)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "0.833333" in done.stdout.decode(code_page)


def test_fit_replaces_a_file_only_when_forced_and_never_a_locked_one(windows, folder):
    output = folder / "résultat final.xlsx"
    output.write_bytes(b"old")
    command = fit(folder, "-o", windows_path(output))
    refused = windows.python("-m", "xlreg", *command)
    assert refused.returncode != 0
    assert b"--force" in refused.stderr

    # As Excel holds a workbook: others may read it, but not write, rename or delete it.
    while_locked = (
        "import runpy, sys, win32file as w;"
        "held = w.CreateFile(sys.argv[-2], w.GENERIC_READ, 1, None, w.OPEN_EXISTING, 0, None);"
        "runpy.run_module('xlreg', run_name='__main__')"
    )
    locked = windows.python("-c", while_locked, *command, "--force")
    assert locked.returncode != 0
    assert b"open in Excel" in locked.stderr
    assert b"Traceback" not in locked.stderr
    assert output.read_bytes() == b"old"

    assert windows.python("-m", "xlreg", *command, "--force").returncode == 0
    assert output.read_bytes().startswith(b"PK")
    assert {path.name for path in folder.iterdir()} == {"mes points.csv", output.name}
