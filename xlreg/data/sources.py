"""Whatever a caller hands over, as a table. A file's format is told by its content."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xlreg.data.finding.layout import find_table
from xlreg.data.finding.request import Request, Rules
from xlreg.data.finding.summaries.search import without_totals
from xlreg.data.formats.delimited import TextFile
from xlreg.data.formats.grid import Grid, as_areas, grids, side_by_side
from xlreg.data.formats.text_grid import text_grid
from xlreg.data.frames.dataframes import frame_fields, index_of
from xlreg.data.places import Window, parse_range
from xlreg.data.reading import Reading
from xlreg.data.table import Table
from xlreg.errors import DataError
from xlreg.options import with_keywords

if TYPE_CHECKING:
    from xlreg.data.formats.workbooks import Workbook

_AS_FOUND = Reading()
_FOR_FILES = ("sheet", "range", "encoding", "visible_only")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@with_keywords(Reading)
def read_table(
    path: str | os.PathLike[str],
    *in_order: Any,
    columns: Sequence[str] = (),
    others: bool = True,
    keep_totals: bool = False,
    **options: Any,
) -> Table:
    """Reads the table in a workbook or a delimited text file.

    The options are those of `Reading`, by name or in its order. `columns` are the names that the
    model uses, and tell which sheet and row are meant; `others=False` says that no other will be
    asked for. `keep_totals` is for cases to predict, which may include an average.
    """
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"read_table takes the path of a file, not a {type(path).__name__}.")
    return as_table(path, columns, others, Reading(*in_order, **options), keep_totals=keep_totals)


def as_table(
    source: Any,
    columns: Sequence[str] = (),
    others: bool = True,
    reading: Reading = _AS_FOUND,
    *,
    keep_totals: bool = False,
    most_columns: int | None = None,
) -> Table:
    """A table from a path, a dict of columns, a data frame, ranges, or rows under a header.

    Where `others` asks for every column, a header of over `most_columns` is refused at once.
    """
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    request = Request(columns, others, reading, keep_totals, most_columns, path)
    if path:
        with _opened(path) as book:
            found = _sheets(book, request) if book else [_text(path, request)]
            return find_table(found, request)
    given = reading.given()
    if unusable := [name for name in _FOR_FILES if name in given]:
        raise DataError(f"{unusable[0]} is an option for reading a file. Leave it out here.")
    if isinstance(source, Table):
        return source.read_by(reading.conventions) if given else source
    if fields := frame_fields(source, "The table", None if others else request.keys):
        table = Table.of(fields, conventions=reading.conventions, index=index_of(source))
        return table if keep_totals else without_totals(table, Rules())
    if areas := as_areas(source.tolist() if isinstance(source, np.ndarray) else source):
        return find_table([side_by_side(grids(areas))], request)
    raise DataError(
        "A table is a file's path, a dict of columns, a data frame, or rows under a header; "
        f"this is a {type(source).__name__}."
    )


def sheet_names(path: str | os.PathLike[str]) -> list[str]:
    """A workbook's worksheets, the hidden ones last. A text file has none."""
    with _opened(Path(path).expanduser()) as book:
        return book.sheets if book else []


@contextmanager
def _opened(path: Path) -> "Iterator[Workbook | None]":
    """The file as a workbook; None for a text file."""
    try:
        with path.open("rb") as file:
            is_workbook = file.read(4) in _WORKBOOK_SIGNATURES
        if is_workbook:
            from xlreg.data.formats.workbooks import Workbook
        yield Workbook(path) if is_workbook else None
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        # Path.is_dir would fail in its turn on a name that is too long.
        reason = "it is a folder" if os.path.isdir(path) else error.strerror  # noqa: PTH112
        raise DataError(f"{path} cannot be read: {reason}.") from None


def _text(path: Path, request: Request) -> Grid:
    reading = request.reading
    window = parse_range(reading.range) if reading.range else Window()
    if window is None:
        raise DataError(f"{path.name} is a text file, which has no named ranges. Give its corners.")
    if reading.sheet is not None:
        raise DataError(f"{path.name} is a text file, which has no sheets. Leave the sheet out.")
    file = TextFile(path, reading.encoding, request.columns)
    grid = text_grid(file, request.up_to_header(window), reading.decimal)
    is_sure = reading.encoding or file.encoding.startswith(("ascii", "utf"))
    note = f"The text was read as {file.encoding}; encoding= (--encoding) changes that."
    return replace(grid, first_row=window.top, notes=() if is_sure else (note,))


def _sheets(book: "Workbook", request: Request) -> list[Grid]:
    from xlreg.data.formats.worked import worked_data

    sheet, cells = request.reading.sheet, request.reading.range
    if request.reading.visible_only and not book.parts:
        raise DataError(f"{book.name} does not tell xlreg its hidden rows. Save it as .xlsx.")
    name = None if sheet is None else book.find_sheet(sheet)
    chosen = (parse_range(cells) or book.find_range(cells, name)) if cells else Window()
    name = book.find_sheet(chosen.sheet) if chosen.sheet else name
    window, worked = request.up_to_header(chosen), worked_data(book)
    data_sheet = worked.places[0].sheet if worked else None
    if worked and not name and request.named_in(worked.rows[0]):
        name = data_sheet
    found = (
        worked.within(window) if worked and each == data_sheet else book.grid(each, window)
        for each in ([name] if name else book.sheets)
    )
    return [replace(grid, first_row=chosen.top) for grid in found]
