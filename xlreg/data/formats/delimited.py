"""CSV, TSV and other text files as rows of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

from xlreg.data.formats.encoding import encoding_of
from xlreg.data.limits import HEAD_ROWS, MAX_TEXT_BYTES
from xlreg.errors import DataError, LimitError

_MARKUP = re.compile(r"(?i)\s*<(\?xml|!doctype|html|table|meta|head)|%PDF|\{\\rtf")
_SEPARATORS = "\t;|,"  # among equals the first wins: commas also turn up inside numbers
_SAMPLE_LINES = 60
_PIECE_BYTES = 2**18


class TextFile:
    def __init__(self, path: Path, encoding: str | None, names: Sequence[str]) -> None:
        """`names` are expected in the file, so its encoding must be able to spell them."""
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise LimitError(f"{path.name} is larger than the limit of {MAX_TEXT_BYTES >> 30} GB.")
        self.path, self.has_quotes, telling = path, False, 0
        for count, piece in enumerate(self._pieces(), 1):
            self.has_quotes |= b'"' in piece
            if not (telling or (piece.isascii() and b"\0" not in piece)):  # UTF-16 has NULs
                telling = (count + 1) * _PIECE_BYTES
        with path.open("rb") as file:
            self.encoding = encoding or encoding_of(file.read(telling), "".join(names))
        lines = list(islice(self.lines(), HEAD_ROWS)) if self.encoding else []
        sample = "".join(lines[:_SAMPLE_LINES])
        if not lines or _MARKUP.match(sample):
            raise DataError(
                f"{path.name} is neither a workbook nor delimited text. Open it in the program "
                "that reads it and save it as .xlsx or .csv."
            )
        stated = re.match(r'(?i)"?sep=(.)"?[,;\t]*\s*$', lines[0])
        self.separator = separator = stated[1] if stated else _find_separator(lines)
        # Laid out so that polars and the csv module split it alike.
        self.regular = separator in _SEPARATORS and not re.search(
            f'[{separator}] "|\r(?!\n)', sample
        )
        # A sep= line is read as an empty row. So are comments whose quotation marks are prose.
        comments = enumerate(takewhile(lambda line: line.startswith("# "), lines), 1)
        prose = [i for i, line in comments if not _widths([line], separator, strict=True)]
        self._skipped = max(prose, default=int(bool(stated)))

    def _pieces(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from iter(partial(file.read, _PIECE_BYTES), b"")

    def lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file.readline().removeprefix("\ufeff")
                yield from file
        except (LookupError, UnicodeError):
            raise DataError(
                f"{self.path.name} cannot be read as {self.encoding} text. Name its encoding with "
                "encoding= (--encoding), or save it as CSV UTF-8."
            ) from None

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's cells, after the number of lines that come before it."""
        lines = chain("\n" * self._skipped, islice(self.lines(), self._skipped, None))
        reader = _split(lines, self.separator, strict=True)
        before = 0
        try:
            for record in reader:
                if reader.line_num > before + 1 and _joins_dittos(record, self.separator):
                    raise DataError(
                        f'Line {before + 1} of {self.path.name} has a cell that is just ", which '
                        "would swallow the lines up to the next. Write out the value it repeats."
                    )
                yield before, record
                before = reader.line_num
        except csv.Error:
            raise DataError(
                f"Line {before + 1} of {self.path.name} opens a quotation mark that does not "
                "close at the end of its cell. Correct the line."
            ) from None

    def check_quoting(self, rows: int, last_row: int) -> None:
        """polars joins lines between ditto marks, so fewer `rows` than lines call for a look."""
        if self.has_quotes:
            ends = [(piece.count(b"\n"), piece[-1:]) for piece in self._pieces()]
            if sum(count for count, _ in ends) + (ends[-1][1] != b"\n") > rows:
                deque(islice(self.records(), last_row), maxlen=0)


def _split(lines: Iterable[str], separator: str, strict: bool) -> Any:
    if separator == " ":
        lines = (re.sub("^# +", "#", line.strip()) for line in lines)  # "# x y" has two cells
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _widths(lines: Sequence[str], separator: str, strict: bool = False) -> Counter[int]:
    """How many rows have each number of cells, up to the first that cannot be split."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(map(len, _split(lines, separator, strict)))
    return widths


def _joins_dittos(record: Sequence[str], separator: str) -> bool:
    """Whether a quoted cell is really the whole rows between two ditto marks."""
    edges, per_row = (separator, "\r", "\n"), len(record) - 1
    return any(
        cell.startswith(edges)
        and cell.endswith(edges)
        and 0 < cell.count(separator) == per_row * len(re.findall(r"\r\n?|\n", cell))
        for cell in record
    )


def _find_separator(lines: Sequence[str]) -> str:
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_SAMPLE_LINES]

    def fit(separator: str) -> float:
        """How many rows it splits, where those of the commonest width count the most."""
        counts = [count for width, count in _widths(lines, separator).items() if width > 1]
        return sum(counts) + max(counts, default=0)

    best = max(_SEPARATORS, key=fit)
    filled = sum(not line.isspace() for line in lines)
    # Under titles, it takes a header of their width to tell columns from a list of phrases.
    widths = _widths(lines, " ")
    headers = _widths([line for line in lines if not re.search(r"\d", line)], " ")
    is_titled = any(width > 2 and 2 * widths[width] > filled + headers[width] for width in headers)
    is_spaced = is_titled or fit(" ") == 2 * filled
    return " " if fit(best) < filled and is_spaced else best
