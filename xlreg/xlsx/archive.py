"""A zip file whose parts are deflated in the background while their next pieces are being made."""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

try:
    from isal import isal_zlib
except ImportError:  # It has no build for the browser.
    isal_zlib = None  # type: ignore[assignment]

# A part over 2 GiB needs Zip64, which must be chosen before the part's size is known.
_ZIP64_FROM = 2**30
# A thread waits for Python's lock several times in each chunk, and for longer than it works.
# So chunks are large, and two threads take turns.
_CHUNK_BYTES = 2**22
_THREADS = 2
_CHUNKS_AHEAD = 4
_LAST_BLOCK = b"\x03\x00"  # An empty block that ends a deflated stream.


class Part(NamedTuple):
    """A file in the zip, whose pieces are not asked for until those before it are made."""

    pieces: Iterable[bytes]
    rough_size: int = 0


class _Chunk(NamedTuple):
    """A stretch of a part, with the part's checksum and size up to the stretch's end."""

    name: str
    pieces: list[bytes]
    checksum: int
    size: int


def write_archive(file: IO[bytes], parts: Mapping[str, Part], compact: bool) -> None:
    """Every part is dated 1980, as in Excel's own files, so that equal books give equal bytes."""
    quick: Any = isal_zlib or zlib
    # Z_FILTERED passes over short matches, which among digits cost more bits than they save.
    tight = partial(zlib.compressobj, 7, strategy=zlib.Z_FILTERED)
    new_packer = tight if compact else partial(quick.compressobj, 1)

    def deflated(chunk: _Chunk) -> _Chunk:
        # Streams that are flushed, but not finished, read as one when they are set end to end.
        packer = new_packer(wbits=-15)
        packed = packer.compress(b"".join(chunk.pieces)), packer.flush(zlib.Z_FULL_FLUSH)
        return chunk._replace(pieces=list(packed))

    chunks = (c for name, part in parts.items() for c in _chunks(name, part.pieces, quick.crc32))
    with ZipFile(file, "w") as archive, ThreadPoolExecutor(_THREADS) as threads:
        for name, of_part in groupby(_map_ahead(threads, deflated, chunks), lambda c: c.name):
            _add_deflated(archive, file, name, of_part, parts[name].rough_size > _ZIP64_FROM)


def _chunks(
    name: str, pieces: Iterable[bytes], crc32: Callable[[bytes, int], int]
) -> Iterator[_Chunk]:
    held, checksum, size, start = [], 0, 0, 0
    for piece in pieces:
        held.append(piece)
        checksum, size = crc32(piece, checksum), size + len(piece)
        if size - start >= _CHUNK_BYTES:
            yield _Chunk(name, held, checksum, size)
            held, start = [], size
    yield _Chunk(name, held, checksum, size)


def _map_ahead(
    threads: ThreadPoolExecutor, work: Callable[[_Chunk], _Chunk], chunks: Iterable[_Chunk]
) -> Iterator[_Chunk]:
    """As `threads.map`, which would take in all the chunks at once."""
    results: deque[Callable[[], _Chunk]] = deque()
    for chunk in chunks:
        try:
            results.append(threads.submit(work, chunk).result)
        except RuntimeError:  # A browser has no threads, and a process short of memory gets none.
            threads.shutdown(wait=False)
            results.append(partial(work, chunk))
        if len(results) > _CHUNKS_AHEAD:
            yield results.popleft()()
    yield from (result() for result in results)


def _add_deflated(
    archive: ZipFile, file: IO[bytes], name: str, chunks: Iterable[_Chunk], zip64: bool
) -> None:
    """zipfile deflates only with zlib. So it stores these bytes, and is then told what they are."""
    entry = ZipInfo(name)
    with archive.open(entry, "w", force_zip64=zip64) as stored:
        for chunk in chunks:
            stored.writelines(chunk.pieces)
        stored.write(_LAST_BLOCK)
    entry.compress_type, entry.CRC, entry.file_size = ZIP_DEFLATED, chunk.checksum, chunk.size
    end = file.tell()
    file.seek(entry.header_offset)
    file.write(entry.FileHeader(zip64))
    file.seek(end)
