"""The command as a real process, on a machine that runs short or a user who stops it."""

import os
import signal
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pytest

import xlreg
from xlreg.examples.used_cars import CARS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits")

FIT = ["fit", CARS, "Price ~ Mileage + Make", "-o", "out.xlsx"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def run(folder):
    """Runs `python -m xlreg` after some lines of Python that set the scene."""

    def run(arguments, scene="", stdout=subprocess.PIPE):
        script = (
            "import atexit, os, resource, runpy, signal, sys\n"
            "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            f"{scene}\nrunpy.run_module('xlreg', run_name='__main__')"
        )
        return subprocess.run(
            [sys.executable, "-B", "-c", script, *arguments],
            cwd=folder,
            # Each of its threads would count against a limit on memory.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    return run


def limit(name, size):
    return f"resource.setrlimit(resource.{name}, ({size}, {size}))"


def signal_at(event, subject, name):
    """Sends a signal as Python raises an audit event, such as the import of a module."""
    hook = f"event == {event!r} and {subject!r} in str(args) and signal.raise_signal(signal.{name})"
    return f"sys.addaudithook(lambda event, args: {hook})"


def write_table(path, rows, levels):
    random = np.random.default_rng(0)
    table = np.column_stack([random.normal(size=(rows, 2)), np.arange(rows) % levels])
    np.savetxt(path, table, "%.4f", ",", header="y,x,group", comments="")
    return path


def test_a_small_file_needs_no_heavy_library(run, folder):
    ended = run(FIT, "atexit.register(lambda: print(*sys.modules))")
    loaded = set(ended.stdout.splitlines()[-1].split())
    assert {"numpy", "openpyxl"} <= loaded
    assert not loaded & {"numpy.random", "pandas", "PIL.Image", "polars", "scipy", "xlwings"}
    assert (folder / "out.xlsx").exists()


def test_running_out_of_memory_is_explained(run, folder, tmp_path):
    table = write_table(tmp_path / "wide.csv", rows=400_000, levels=190)
    ended = run(["fit", table, "y ~ x + cat(group)", "-o", "out.xlsx"], limit("RLIMIT_AS", 2**29))
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1), ended.stderr
    assert "run out of memory" in ended.stderr
    assert list(folder.iterdir()) == []


def test_too_little_memory_to_start_is_explained(run):
    ended = run(FIT, limit("RLIMIT_AS", 40 * 2**20))
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1), ended.stderr
    assert "memory" in ended.stderr


@pytest.mark.parametrize("room", [0, 5_000, 200_000])
def test_a_full_disk_is_explained_and_the_old_file_is_kept(run, folder, room):
    (folder / "out.xlsx").write_bytes(b"old")
    ended = run([*FIT, "--force"], limit("RLIMIT_FSIZE", room))
    assert (ended.returncode, ended.stderr) == (
        1,
        "Error: Cannot write out.xlsx: File too large.\n",
    )
    assert [file.read_bytes() for file in folder.iterdir()] == [b"old"]


@pytest.mark.parametrize("arguments", [FIT[:3], ["--help"]], ids=["fit", "help"])
def test_printing_to_a_full_disk_is_explained(run, folder, arguments):
    with (folder / "printed.txt").open("w") as file:
        ended = run(arguments, limit("RLIMIT_FSIZE", 0), stdout=file)
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1), ended.stderr
    assert "File too large" in ended.stderr


def test_a_closed_pipe_does_not_cost_the_workbook(run, folder):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        ended = run(FIT, stdout=pipe)
    assert (ended.returncode, ended.stderr.strip()) == (0, "Wrote out.xlsx")
    assert ZipFile(folder / "out.xlsx").testzip() is None


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize(
    ("event", "subject"),
    [
        ("import", "numpy"),
        ("import", "numpy.exceptions"),
        ("import", "openpyxl"),
        ("open", "cars.csv"),
        ("os.rename", "out.xlsx"),
    ],
)
def test_a_run_that_is_stopped_ends_quietly_and_leaves_nothing(run, folder, event, subject, name):
    ended = run(FIT, signal_at(event, subject, name))
    number = getattr(signal, name)
    assert ended.returncode in (-number, 128 + number)
    assert (ended.stderr, list(folder.iterdir())) == ("", [])


def test_every_public_name_loads_on_first_use():
    script = "import xlreg; xlreg.errors.DataError; from xlreg import *; print(*dir())"
    names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(xlreg.__all__) <= set(names) & set(dir(xlreg))
    assert not hasattr(xlreg, "regres")
