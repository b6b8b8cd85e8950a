"""The zip file is whole by Python's zipfile, which reads its directory, and by its own headers."""

import struct
import threading
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest

from xlreg.xlsx.archive import Part, write_archive

PIECES = {
    "empty": [],
    "folder/short": [b"a"],
    "whole chunks": [bytes(1000)] * 3,
    "long": [np.random.default_rng(k).integers(48, 58, 700, np.uint8).tobytes() for k in range(40)],
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("xlreg.xlsx.archive._CHUNK_BYTES", 1000)


def written(compact=False):
    file = BytesIO()
    write_archive(file, {name: Part(iter(pieces)) for name, pieces in PIECES.items()}, compact)
    return file


@pytest.mark.parametrize("compact", [False, True])
def test_parts_read_back_in_order_with_headers_that_match_the_directory(compact):
    file = written(compact)
    archive = ZipFile(file)
    assert archive.namelist() == list(PIECES)
    for entry in archive.infolist():
        assert archive.read(entry) == b"".join(PIECES[entry.filename])
        # The method, checksum and sizes of a local file header, by PKWARE's APPNOTE 4.3.7.
        header = struct.unpack_from("<8xH4x3I", file.getvalue(), entry.header_offset)
        assert header == (8, entry.CRC, entry.compress_size, entry.file_size)


@pytest.mark.parametrize("allowed", [0, 1])
def test_the_file_is_the_same_when_threads_run_out(monkeypatch, allowed):
    expected, start, started = written().getvalue(), threading.Thread.start, []

    def rationed(thread):
        if len(started) == allowed:
            raise RuntimeError("can't start new thread")
        started.append(start(thread))

    monkeypatch.setattr(threading.Thread, "start", rationed)
    assert written().getvalue() == expected
