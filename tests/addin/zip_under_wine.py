"""A user's way through the unpacked zip, which tests/test_windows.py runs under Wine.

This Python stands in for Excel alone: it runs the installed add-in's VBA, which loads the
installed DLL, which starts the installed Python. The tests follow on from each other.
"""

import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
import win32file

from tests.addin.cells import TABLE
from tests.addin.com import RealDll
from tests.addin.vba import Excel

UNPACKED = Path(os.environ["UNPACKED"])


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """The user has another Python too, with a library that must not load."""
    folder = tmp_path_factory.mktemp("Zoë Müller")
    site = folder / "Python" / "Python313" / "site-packages"
    site.mkdir(parents=True)
    (site / "numpy.py").write_text("raise SystemExit")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APPDATA", str(folder))
        patch.setenv("LOCALAPPDATA", str(folder / "Local"))
        patch.setenv("PYTHONPATH", str(site))
        yield folder


@pytest.fixture
def addin(home):
    return home / "Microsoft" / "Excel" / "XLSTART" / "xlreg.xlam"


def double_click(name, folder=UNPACKED):
    command = ["cmd", "/c", f"{name}.cmd"]
    run = partial(subprocess.run, command, cwd=folder, input=b"\n", capture_output=True)
    try:
        done = run()
    except OSError:  # Now and then Wine fails to start a process, with its error 1359.
        done = run()
    return done.returncode, (done.stdout + done.stderr).decode("cp1252", "replace")


def installations(home):
    return list(home.glob("Local/Programs/xlreg/*"))


def test_install_from_inside_the_zip_says_to_unpack_it(tmp_path):
    shutil.copy(UNPACKED / "Install.cmd", tmp_path)
    code, output = double_click("Install", tmp_path)
    assert (code, "Extract All" in output) == (1, True)


def test_install_replaces_an_earlier_one_and_the_doctor_passes_it(home, addin):
    earlier = home / "Local" / "Programs" / "xlreg" / "0.0.1-abcdef"
    (earlier / "python").mkdir(parents=True)
    addin.parent.mkdir(parents=True)
    addin.write_bytes(b"an earlier add-in")
    code, output = double_click("Install")
    assert (code, output.count("ok  "), "FAIL" in output) == (0, 6, False), output
    (installed,) = installations(home)
    assert installed != earlier


@pytest.mark.parametrize("name", ["Install", "Uninstall"])
def test_nothing_changes_while_excel_holds_the_addin(home, addin, name):
    before = installations(home), addin.read_bytes()
    held = win32file.CreateFile(str(addin), win32file.GENERIC_READ, 1, None, 3, 0, None)
    code, output = double_click(name)
    held.Close()
    assert (code, "Excel" in output, "Traceback" in output) == (1, True, False), output
    assert (installations(home), addin.read_bytes()) == before


def test_the_dialogs_request_comes_back_as_a_workbook(home, addin):
    def user(form):
        form.type("ModelBox", "y ~ z")
        form.press("Open the worked workbook")
        assert form.is_showing
        assert '"z"' in form.text("MessageText")
        form.type("ModelBox", "y ~ x")
        form.press("Open the worked workbook")

    dll = RealDll()
    excel = Excel(addin, dll)
    excel.fill("A1", TABLE)
    try:
        excel.click("XlregOpenDialog", user=user)
        assert excel.app.dialogs == []
        Path(os.environ["WORKBOOK"]).write_bytes(*excel.opened)
        assert excel.call("MAT_DET", 2.0) == [[2]]
        python = dll.invoke("Str", dll.invoke("Eval", "__import__('sys').prefix"))
        assert [Path(python).parent] == installations(home)
    finally:
        os.kill(int(dll.invoke("Str", dll.invoke("Eval", "__import__('os').getpid()"))), 9)
        dll.unload()


def test_uninstall_leaves_nothing(home):
    code, output = double_click("Uninstall")
    assert code == 0, output
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["numpy.py"]
