"""A text file as a grid. A large one gives its first rows, and whole columns on request."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from xlreg.data.columns.cells import Area, Cells
from xlreg.data.columns.marks import decimal_marks
from xlreg.data.columns.spelling import Content
from xlreg.data.columns.texts import store_series
from xlreg.data.columns.typed import Field
from xlreg.data.formats.delimited import TextFile
from xlreg.data.formats.grid import Grid
from xlreg.data.limits import HEAD_ROWS, MAX_COLUMNS, MAX_ROWS, MAX_SHEET_CELLS
from xlreg.data.places import Window
from xlreg.errors import LimitError

if TYPE_CHECKING:
    import polars as pl

# The csv module splits a file of this size in less time than polars takes to import.
LARGE_BYTES = 2**20
_SAMPLE_ROWS = 60
_BATCH_CELLS = 20_000
_PLAIN = {Content.BLANK, Content.NUMBER}


def text_grid(file: TextFile, window: Window, decimal: str | None) -> Grid:
    records = islice(file.records(), window.top - 1, window.bottom)
    head = list(islice(records, HEAD_ROWS + 1))
    columns = slice(window.left - 1, window.right)
    counts = [len(record[columns]) for _, record in head]
    longer = len(head) > HEAD_ROWS
    # One spare column shows the later rows that run over.
    width = min(max(counts, default=0) + longer, window.right - window.left + 1)
    large = longer and file.path.stat().st_size > LARGE_BYTES
    most = min(MAX_ROWS, MAX_SHEET_CELLS // max(width, 1))
    chosen = head[:HEAD_ROWS] if large else islice(chain(head, records), most + 1)
    kept, blanks = slice(columns.start, columns.start + width), [""] * (columns.start + width)
    rows = [(record + blanks)[kept] for _, record in chosen]
    _check_size(file, len(rows), most, max((len(r) for _, r in head), default=0))
    grid = Grid.of(Area(rows, None, window.top, window.left), width)
    if large:
        places = [place._replace(steps=range(window.top, MAX_ROWS * 2)) for place in grid.places]
        starts = [before for before, _ in head]
        grid = LargeGrid(
            grid.rows, places, file=file, window=window, starts=starts, decimal=decimal
        )
    usual_mark = "," if file.separator == ";" else ""
    return replace(grid, source=file.path.name, counts=counts, usual_mark=usual_mark)


def _check_size(file: TextFile, rows: int, most_rows: int, columns: int = 0) -> None:
    if rows > most_rows or columns > MAX_COLUMNS:
        raise LimitError(
            f"{file.path.name} is past the limit of {most_rows:,} rows and {MAX_COLUMNS:,} "
            "columns for a file like it. Select a part with range= (--range)."
        )


@dataclass(frozen=True, kw_only=True)
class LargeGrid(Grid):
    file: TextFile
    window: Window
    starts: Sequence[int]  # the number of lines before each of the first rows
    decimal: str | None
    _samples: dict[int, list[Field]] = field(default_factory=dict, init=False)
    partial = True

    def samples(self, start: int) -> list[Field]:
        if start not in self._samples:
            self._samples[start] = Grid(self.rows, self.places).fields(start, self.height)
        return self._samples[start]

    def columns(self, start: int, stop: int, wanted: Sequence[int]) -> list[Cells]:
        """Plain numbers are parsed in bulk. Other cells stay text, for the usual rules to read."""
        head = self.samples(start)
        marks = self._plain_columns(head, wanted)
        dotted = (j for j, mark in marks.items() if mark != ",")
        clean = [j for j in dotted if _PLAIN.issuperset(head[j].cells.contents.tolist())]
        with suppress(ImportError):
            import polars as pl

            # polars is fastest if told which columns are clean, and fails if one is not after all.
            # It also refuses quotation marks inside a cell (5" disk), which Excel accepts.
            for granted in dict.fromkeys([tuple(clean), ()]) if self.file.regular else ():
                with suppress(pl.exceptions.PolarsError):
                    frame = self._scan(start, wanted, marks, granted).collect(engine="streaming")
                    _check_size(self.file, frame.height, MAX_ROWS)
                    self.file.check_quoting(self.starts[start] + frame.height, self.window.bottom)
                    return _from_frame(frame, wanted, marks)
        return [_parsed(text, marks.get(j)) for j, text in self._by_csv(start, wanted)]

    def _plain_columns(self, head: Sequence[Field], wanted: Sequence[int]) -> dict[int, str]:
        """The columns of plain numbers, each with its decimal mark, or "" while that is open."""
        own = list(map(decimal_marks, head))
        in_file = {"."} if set().union(*own) == {"."} else set()
        marks = {}
        for j in wanted:
            proven = own[j] or in_file
            mark = self.decimal or (min(proven) if len(proven) == 1 else "")
            plain = r"-?\d{1,15}" + (mark and rf"([{mark}]\d*)?([eE][-+]?\d+)?")
            sample = [cell for row in self.rows[-_SAMPLE_ROWS:] if (cell := row[j])]
            if 4 * sum(bool(re.fullmatch(plain, cell)) for cell in sample) >= 3 * len(sample) > 0:
                marks[j] = mark
        return marks

    def _by_csv(self, start: int, wanted: Sequence[int]) -> Iterator[tuple[int, str]]:
        """Joins each column's cells as it goes, since a string apiece would fill the memory."""
        records = islice(self.file.records(), self.window.top - 1 + start, self.window.bottom)
        joined, height = {self.window.left - 1 + j: list[str]() for j in wanted}, 0
        size = _BATCH_CELLS // self.width + _SAMPLE_ROWS
        while rows := [record for _, record in islice(records, size)]:
            _check_size(self.file, height := height + len(rows), MAX_ROWS)
            columns = dict(enumerate(islice(zip_longest(*rows, fillvalue=""), max(joined) + 1)))
            for j, pieces in joined.items():
                cells = columns.get(j, [""] * len(rows))
                if (piece := "\0".join(cells)).count("\0") >= len(rows):  # a cell has its own NUL
                    piece = "\0".join(cell.replace("\0", " ") for cell in cells)
                pieces.append(piece)
        return ((j, "\0".join(joined.pop(self.window.left - 1 + j))) for j in wanted)

    def _scan(
        self, start: int, wanted: Sequence[int], marks: dict[int, str], granted: Sequence[int]
    ) -> "pl.LazyFrame":
        import polars as pl

        file, window = self.file, self.window
        in_utf8 = codecs.lookup(file.encoding).name in ("ascii", "utf-8", "utf-8-sig")
        types = {j: pl.Float64 if mark else pl.Int64 for j, mark in marks.items()}
        columns = range(1 - window.left, self.width)
        scan = pl.scan_csv(
            file.path.resolve() if in_utf8 else "".join(file.lines()).encode(),
            has_header=False,
            separator=file.separator,
            quote_char='"' if file.has_quotes else None,
            skip_lines=self.starts[start],
            n_rows=None if window.bottom > MAX_ROWS else window.bottom - window.top + 1 - start,
            schema={str(j): types[j] if j in granted else pl.String for j in columns},
            truncate_ragged_lines=True,
            extra_columns="ignore",
            missing_columns="insert",
            glob=False,
        )
        numbers, texts = {}, [pl.col(str(j)) for j in wanted if j not in marks]
        for j, mark in marks.items():
            text = dotted = pl.col(str(j))
            if mark == ",":
                dotted = text.str.replace(",", ".", literal=True)
                dotted = pl.when(~text.str.contains(".", literal=True)).then(dotted)
            numbers[f"number {j}"] = dotted.cast(types[j], strict=False).cast(pl.Float64)
            if j not in granted:  # coded, the few cells left over take a quarter of the memory
                texts.append(
                    pl.when(pl.col(f"number {j}").is_null()).then(text).cast(pl.Categorical)
                )
        return scan.with_columns(**numbers).select(*numbers, *texts)


def _from_frame(frame: "pl.DataFrame", wanted: Sequence[int], marks: dict[int, str]) -> list[Cells]:
    block = np.empty((frame.height, len(marks)), order="F")
    cells = {
        j: Cells.coded(*store_series(frame.drop_in_place(str(j))))
        for j in wanted
        if str(j) in frame and frame[str(j)].count()
    }
    for slot, (j, mark) in enumerate(marks.items()):
        chunks = frame.drop_in_place(f"number {j}").get_chunks()
        numbers = np.concatenate([chunk.to_numpy() for chunk in chunks], out=block[:, slot])
        if j in cells:
            cells[j] = replace(cells[j], numbers=numbers, decimal=mark)
        else:
            finite = bool(np.isfinite(numbers).all())
            cells[j] = Cells(numbers, finite=finite, decimal=mark, block=block, slot=slot)
    blank = Cells(np.broadcast_to(np.nan, len(block)))
    return [cells.get(j, blank) for j in wanted]


def _parsed(joined: str, mark: str | None) -> Cells:
    # float() alone would also take 1_000, "nan" and the other decimal mark.
    if mark is not None and re.fullmatch(f"[-0-9\0{mark and mark + 'eE+'}]*", joined):
        with suppress(ValueError):
            return Cells(np.array(joined.replace(",", ".").split("\0"), float), decimal=mark)
    return Cells.of(joined.split("\0"))
