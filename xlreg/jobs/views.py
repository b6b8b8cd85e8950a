"""The shapes that jobs answer in. xlreg/page/web/jobs.d.ts declares the same for the page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from xlreg import report
from xlreg.data import Table
from xlreg.errors import Question, XlregError

Plain = dict[str, Any]
_LONGEST_CELL = 60


def view(
    sections: Iterable[Plain] = (),
    headline: Iterable[str] = (),
    offers: Iterable[Plain] = (),
    downloads: Iterable[Plain] = (),
) -> Plain:
    parts = {"headline": headline, "offers": offers, "downloads": downloads, "sections": sections}
    return {name: list(part) for name, part in parts.items()}


def sections(parts: Sequence[report.Section]) -> list[Plain]:
    return [
        table(part.title, *report.laid_out(part))
        if isinstance(part, report.Grid)
        else {"kind": "remarks", "title": part.title, "lines": list(part.lines)}
        for part in report.filled(parts)
    ]


def table(title: str, header: list[str], rows: list[list[str]], are_words: list[bool]) -> Plain:
    rows = [row for row in rows if header or any(row[1:])]  # a label with nothing beside it
    numeric = [not is_words for is_words in are_words]
    return {"kind": "table", "title": title, "header": header, "rows": rows, "numeric": numeric}


def source_rows(source: Table, title: str, rows: Iterable[int], names: Sequence[str]) -> Plain:
    """Some of a table's rows as their cells stand, each after its number."""
    fields = {each.name: each for each in reversed(source.fields)}
    cells = [
        [str(source.row_numbers[row]), *(_short(fields[name].cells.text(row)) for name in names)]
        for row in rows
    ]
    return table(title, ["Row", *names], cells, [False] + [True] * len(names))


def gallery(charts: Iterable[report.Chart]) -> list[Plain]:
    """One section of charts, or none if there are none."""
    plots = [
        {
            "title": chart.title,
            "caption": chart.caption,
            "x": plain(vars(chart.x)),
            "y": plain(vars(chart.y)),
            "series": [plain(vars(series)) for series in chart.series],
        }
        for chart in charts
    ]
    return [{"kind": "charts", "title": "", "charts": plots}] if plots else []


def field(
    name: str, label: str, value: str | bool, help: str = "", menu: Mapping[str, str] | None = None
) -> Plain:
    """A tick box for a bool, a menu if there is one (labels by value), and otherwise a text box."""
    kind = "menu" if menu else "switch" if isinstance(value, bool) else "text"
    choices = [{"value": each, "label": shown} for each, shown in (menu or {}).items()]
    words = {"name": name, "label": label, "help": help}
    return words | {"kind": kind, "value": value, "choices": choices}


def file_field(name: str, label: str, help: str) -> Plain:
    """Once a file is chosen, the value is its "path" and the "options" by which it is read."""
    return field(name, label, "", help) | {"kind": "file"}


def panel(
    job: str, title: str, fields: Iterable[Plain] = (), is_open: bool = False, is_slow: bool = False
) -> Plain:
    """The job gets the fields' values as its request's `inputs`, and gives a view.

    An open panel follows each change of the model. A slow one closes instead.
    """
    return {"job": job, "title": title, "fields": list(fields), "open": is_open, "slow": is_slow}


def offer(text: str, *choices: Plain, fields: Iterable[Plain] = ()) -> Plain:
    """A choice is a button's "label", with "options" to set or a "model". Fields are options."""
    return {"text": text, "choices": list(choices), "fields": list(fields)}


def download(label: str, job: str, **inputs: object) -> Plain:
    """The job gets the view's own request, with these inputs, and gives a "name" and "content"."""
    return {"label": label, "job": job, "inputs": inputs}


def problem(error: XlregError, source: Table | None = None) -> Plain:
    if not isinstance(error, Question):
        return {"message": str(error), "choices": []}
    choices = [plain(choice._asdict()) for choice in error.choices]
    asked = {"message": error.cause, "choices": choices}
    if source is None or error.column not in source.names:
        return asked
    for row in np.flatnonzero(source.row_numbers == error.row)[:1].tolist():
        return asked | {"rows": _around(source, row, source.names.index(error.column))}
    return asked


def _around(source: Table, row: int, column: int) -> Plain:
    """A cell, marked, among its nearest neighbours."""
    top, left = max(row - 1, 0), max(column - 3, 0)
    rows = range(top, min(row + 2, source.n_rows))
    shown = source_rows(source, "The cell in its row", rows, source.names[left : column + 4])
    return shown | {"marked": [row - top, column - left + 1]}


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def plain(value: Any) -> Any:
    """As JSON has it: lists for tuples, and null for a number that is not finite."""
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
