"""The same fit as a cell formula, a command and Python. Users' text is quoted for each."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from xlreg.data import Table
from xlreg.data.places import cell_address
from xlreg.jobs import views
from xlreg.jobs.request import Request
from xlreg.jobs.views import Plain

# These say where the table lies in a file. A formula says so with its range.
_OF_A_FILE = ("sheet", "range", "encoding", "visible_only")
# Excel refuses a text of over 255 characters in a formula, and counts an emoji as two.
_PIECE = 120
_BARE_WORD = re.compile(r"(--?)?[A-Za-z_][\w.-]*|\d+", re.ASCII)
# Within double quotes, these mean something to one of sh, cmd and PowerShell.
_ACTIVE_IN_QUOTES = re.compile(r'["$`\\%!“”„\n\r]')


def formula(request: Request) -> Plain:
    """`inputs` may give a "reference" to the table, such as its name, in place of its address."""
    reference = request.inputs.get("reference") or _address(request.table)
    arguments = f"{_formula_text(request.model)}, {reference}"
    settings = [
        f"{name}={_setting(value)}" for name, value in _pairs(request) if name not in _OF_A_FILE
    ]
    if settings:
        arguments += f",,,,, {_formula_text('; '.join(settings))}"
    return {"formula": f"=REGRESS({arguments})"}


def recipes(request: Request) -> Plain:
    name = request.file_name or "data.csv"
    keywords = "".join(f", {key}={value!r}" for key, value in _options(request).items())
    python = (
        f"import xlreg\n\nfit = xlreg.regress({request.model!r}, {name!r}{keywords})\n"
        "print(fit)\nxlreg.write_workbook(fit, 'worked.xlsx')"
    )
    in_cell = "With the xlreg add-in. Change the range if the table lies elsewhere in your sheet."
    if request.reading.visible_only:
        in_cell += " A formula reads hidden rows too, so use it on a copy of the visible ones."
    holding = name if request.file_name else f"your cells, saved as {name}"
    in_folder = f"With xlreg installed, in the folder that holds {holding}."
    parts = [
        ("In a cell", formula(request)["formula"], in_cell),
        *((title, command, in_folder) for title, command in _commands(request, name)),
        ("In Python", python, in_folder),
    ]
    return views.view(
        {"kind": "code", "title": title, "text": text, "help": help} for title, text, help in parts
    )


def _options(request: Request) -> dict[str, Any]:
    given = request.spec.given() | request.reading.given()
    if len(request.sheets) > 1:
        given["sheet"] = request.table.fields[0].place.sheet
    return given


def _pairs(request: Request) -> Iterator[tuple[str, object]]:
    """An option with several values is repeated."""
    for name, value in _options(request).items():
        for each in value if isinstance(value, list | tuple) else [value]:
            yield name, each


def _address(table: Table) -> str:
    """From the top of the cells in which the table was found, so that its header is among them."""
    place = table.fields[0].place
    columns = [each.place.line or 1 for each in table.fields]
    first = cell_address(place.sheet, place.steps[0], min(columns))
    return f"{first}:{cell_address(None, int(table.row_numbers[-1]), max(columns))}"


def _setting(value: object) -> str:
    text = str(value).upper() if isinstance(value, bool) else str(value)
    return _doubled(text) if re.search(r'[;"]|^\s|\s$', text) else text


def _formula_text(text: str) -> str:
    pieces = [text] if len(text.encode("utf-16-le")) <= 2 * 255 else _pieces(text)
    return "&".join(map(_doubled, pieces))


def _pieces(text: str) -> list[str]:
    return [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]


def _doubled(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _commands(request: Request, name: str) -> list[tuple[str, str]]:
    """One command for every shell where that is possible, and otherwise one for each."""
    words = ["xlreg", "fit", f"./{name}" if name.startswith("-") else name, request.model]
    given = _options(request)
    words += [*request.spec.as_flags(given), *request.reading.as_flags(given), "-o", "worked.xlsx"]

    def joined(quote: Any) -> str:
        return " ".join(word if _BARE_WORD.fullmatch(word) else quote(word) for word in words)

    if not any(map(_ACTIVE_IN_QUOTES.search, words)):
        return [("In a terminal", joined(_doubled))]
    return [
        ("In PowerShell 7", joined(_for_powershell)),
        ("In a Mac or Linux terminal", joined(shlex.quote)),
    ]


def _for_powershell(word: str) -> str:
    """It takes curly single quotes for straight ones, so they are doubled too."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
