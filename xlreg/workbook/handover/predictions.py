"""A table of cases with their predictions beside them, as a workbook or as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlreg.api import Quote
from xlreg.data.columns.dates import serial_days
from xlreg.errors import LimitError
from xlreg.report.layouts import PREDICTIONS
from xlreg.report.sections import Column
from xlreg.workbook.handover.verbatim import Spelled, Verbatim
from xlreg.workbook.layout import theme
from xlreg.xlsx import MAX_ROWS, Book, Style, column_letter, write_atomically

_STARTS_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+][\d.,]*([eE][-+]?\d+)?%?")
_CODE = re.compile(r"0\d+|\d{16,}")  # as a number it would lose its zeros, or its last digits
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_FIRST_SAFE_DAY = 61  # before March 1900, Excel and LibreOffice count the days differently
_TRUTHS = {"TRUE": True, "FALSE": False}
_WIDEST, _ROWS_MEASURED = 60, 200


class Result(NamedTuple):
    column: Column
    header: str
    values: NDArray[Any]  # numbers with NaN for none, or texts


def results_of(quotes: Sequence[Quote]) -> Iterator[Result]:
    for quote in quotes:
        for key, column in PREDICTIONS.columns(quote.fit).items():
            is_ambiguous = len(quotes) > 1 and key not in ("typical", "mean")  # which name it
            header = f"{quote.quantity}, {column.label}" if is_ambiguous else column.label
            kind = object if column.kind == "text" else float
            yield Result(column, header, np.array(getattr(quote, key), kind))


def write_csv(
    cases: Verbatim, results: Sequence[Result], mark: str, path: Path, overwrite: bool
) -> None:
    """With the cases' own separator and decimal mark, and the mark by which Excel knows UTF-8."""

    def text(value: str | float) -> str:
        if not isinstance(value, str):
            return repr(value).removesuffix(".0").replace(".", mark) if value == value else ""
        # Excel would run it. The apostrophe is the only guard that CSV has.
        is_live = _STARTS_FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value)
        return f"'{value}" if is_live else value

    headers = [*(each.name for each in cases.columns), *(each.header for each in results)]
    columns = [each.rows(list(map(text, each.values))) for each in cases.columns]
    columns += [map(text, each.values.tolist()) for each in results]  # type: ignore[misc]
    with (
        write_atomically(path, overwrite) as raw,
        io.TextIOWrapper(raw, "utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file, delimiter=";" if cases.separator == ";" or mark == "," else ",")
        writer.writerow(map(text, headers))
        writer.writerows(zip(*columns, strict=True))


def write_xlsx(
    cases: Verbatim, results: Sequence[Result], mark: str, path: Path, overwrite: bool
) -> None:
    if (rows := len(results[0].values)) >= MAX_ROWS:
        raise LimitError(
            f"A sheet holds {MAX_ROWS - 1:,} cases, and there are {rows:,}. Write a .csv file."
        )
    own = [(c.name, *_as_cells(c, mark if cases.separator else None)) for c in cases.columns]
    added = [(each.header, *_result_cells(each)) for each in results]
    book = Book()
    sheet = book.sheet("Predictions")
    for place, (header, values, style) in enumerate([*own, *added], 1):
        # The indent keeps a header clear of its filter's button.
        if any(isinstance(value, float) for value in values[:_ROWS_MEASURED]):
            style = style.but(align="right", indent=2)
        heading = theme.HEADER.but(align=style.align or "left", indent=style.indent, wrap=False)
        is_own = place <= len(own)
        sheet.values(1, place, header, heading if is_own else heading.but(fill=theme.HIGHLIGHT))
        sheet.values(2, place, values, style)
        texts = [
            header,
            style.number_format,
            *(v for v in values[:_ROWS_MEASURED] if isinstance(v, str)),
        ]
        width = max(11, *map(len, texts)) + 4
        sheet.openpyxl.column_dimensions[column_letter(place)].width = min(width, _WIDEST)
    sheet.openpyxl.freeze_panes = "A2"
    sheet.openpyxl.auto_filter.ref = f"A1:{column_letter(len(own) + len(added))}{rows + 1}"
    book.save(path, overwrite=overwrite)


def _as_cells(column: Spelled, mark: str | None) -> tuple[NDArray[Any], Style]:
    """With the `mark` of a text file, plain numerals become numbers, unless they are codes."""
    numeral = re.compile(rf"-?\d{{1,15}}({re.escape(mark or '')}\d+)?([eE][-+]?\d\d?)?", re.ASCII)
    has_numerals = mark and not any(_CODE.fullmatch(str(value)) for value in column.values)
    days: list[float] = []

    def cell(value: str | float) -> object:
        if not isinstance(value, str):
            return value
        if has_numerals and numeral.fullmatch(value):
            return float(value.replace(",", "."))
        if day := _serial_day(value):
            days.append(day)
            return day
        return _TRUTHS.get(value, value or None)

    cells = list(map(cell, column.values))
    if days and len(days) < sum(isinstance(each, float) for each in cells):
        # One format cannot show both, so among numbers a date stays as it was spelled.
        cells = [v if _serial_day(str(v)) else c for v, c in zip(column.values, cells, strict=True)]
        days = []
    code = "yyyy-mm-dd" + " hh:mm:ss" * any(day % 1 for day in days) if days else "General"
    rows = column.rows(cells)
    are_numbers = all(isinstance(each, float) for each in cells[1:]) and column.places.all()
    return rows.astype(float) if are_numbers else rows, Style(code)


def _serial_day(text: str) -> float | None:
    """A workbook's dates reach us spelled in this one way, which no region reads otherwise."""
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            day = float(serial_days(np.array(np.datetime64(text))))
            return day if day >= _FIRST_SAFE_DAY else None
    return None


def _result_cells(result: Result) -> tuple[NDArray[Any], Style]:
    if result.column.kind == "text":
        return np.array([text or None for text in result.values], object), Style(
            color=theme.ALERT.color
        )
    is_chance = result.column.kind == "percent"
    style = theme.BY_KIND["percent"] if is_chance else theme.suited_to(result.values)
    return result.values, Style(style.number_format)
