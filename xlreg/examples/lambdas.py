"""The workbook that carries the named LAMBDAs of lambdas.txt, and shows each at work."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from xlreg import report
from xlreg.api import Fit, regress
from xlreg.matrix import solve
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.rules import highlight
from xlreg.xlsx import Book, Ref

# Made up for the example.
HEADERS = ["Rent", "Area", "Minutes"]
FLATS = [
    *[[780, 32, 25], [1040, 45, 12], [905, 48, 35], [1290, 61, 10], [1120, 58, 28], [860, 30, 8]],
    *[[1475, 82, 18], [1210, 75, 40], [990, 52, 30], [1395, 70, 6], [700, 35, 42], [1560, 90, 22]],
]
SPARE_ROWS = 18
# Printed under each result, for the notes that other data may bring.
NOTE_ROWS = 4
NEW_FLATS = [[40, 15], [65, 30], [85, 10]]
READY, NOT_READY = "XL functions are ready", "XL functions do not work"

# Functions that came after Excel 2007 carry a prefix in the file, and so do parameters.
_PREFIXES = {"FILTER": "_xlfn._xlws."} | dict.fromkeys(
    re.findall(
        r"\S+",
        """BYCOL BYROW CHOOSECOLS DROP EXPAND F.DIST.RT HSTACK ISOMITTED LAMBDA LET MAKEARRAY MAP
        MUNIT REDUCE SEQUENCE T.DIST.2T T.INV.2T TAKE TOCOL VSTACK XMATCH""",
    ),
    "_xlfn.",
)
_DEFINITION = re.compile(r"^/\*\*(.*?)\*/\s*(\S+) = (.*?);$", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(r'"[^"]*"|//.*|\s+|\[\w+\]|[\w.]+')


class Definition(NamedTuple):
    name: str
    help: str
    formula: str


def definitions() -> list[Definition]:
    source = files(__package__).joinpath("lambdas.txt").read_text(encoding="utf-8")
    return [
        Definition(name, " ".join(comment.split()), formula)
        for comment, name, formula in _DEFINITION.findall(source)
    ]


def file_spelling(formula: str) -> str:
    """A formula of lambdas.txt as a workbook stores it."""

    def spell(found: re.Match[str]) -> str:
        token = found[0]
        if token.isspace() or token.startswith("//"):
            return ""
        if token.startswith("["):
            return f"_xlop.{token[1:-1]}"
        return ("_xlpm." if token[0].islower() else _PREFIXES.get(token, "")) + token

    return _TOKEN.sub(spell, formula)


def define_all(book: Book) -> None:
    for name, comment, formula in definitions():
        book.define(name, file_spelling(formula), comment)


def build() -> Book:
    """The stored results are xlreg's own tables, whose layout the LAMBDAs share."""
    document = Document("Regression functions for Excel 365")
    define_all(document.book)
    start = Page(document, "Start", "Regression functions for Excel 365")
    _data(Page(document, "Data", "Twelve flats", label_width=theme.COLUMN_WIDTH))
    fit = regress("Rent ~ .", [HEADERS, *FLATS])
    start.note(
        "This workbook holds four functions, written as named LAMBDAs. They need Excel 365, on "
        "Windows, on a Mac or on the web, and nothing else: no add-in, macro or Python. Excel "
        "2021 and earlier, and LibreOffice, show errors when they recalculate."
    )
    start.heading("The functions")
    start.link(_regress(document, fit), "The whole regression, labelled")
    start.link(_coefficients(document, fit), "The coefficients alone, for other formulas")
    start.link(_predict(document, fit), "Predictions for new cases, with their ranges")
    start.link(_solve(document), "The solution of ax = b, exact or by least squares")
    _instructions(start)
    return document.finish()


def _instructions(page: Page) -> None:
    page.heading("To use them in your own workbook")
    page.note(
        "Copy the cell below and paste it into any cell of your workbook. It calls all four "
        "functions, so Excel brings their definitions along, and it checks their answers. Then "
        "clear it, and type =XL. to see them offered. The names that start with XL.INNER are "
        "their working parts: keep them."
    )
    # Between them these reach every definition. The line is 7/6 + 1.5x, and R² is 27/28.
    line = "{1;3;4},{0;1;2}"
    checks = [
        f"ROUND(28*INDEX(XL.REGRESS({line}),5,2),9)=27",
        f"ROUND(INDEX(XL.COEF({line},TRUE),2,1),9)=1.5",
        f"ROUND(3*INDEX(XL.PREDICT({line},1),2,1),9)=8",
        "ROUND(SUM(XL.SOLVE({2},{4})),9)=2",
        "ISTEXT(INDEX(XL.SOLVE({2},{4;4}),1,2))",
    ]
    formula = f'IF(IFERROR(AND({",".join(checks)}),FALSE),"{READY}","{NOT_READY}")'
    page.sheet.spill(page.row, 1, formula, READY, theme.HEADER.but(align="center"))
    page.gap()
    page.note(
        "Or open both workbooks, right-click this sheet's tab, choose Move or Copy, pick your "
        "workbook and tick Create a copy. Formulas > Name Manager shows each definition."
    )
    page.heading("What they accept")
    page.note(
        "y is one column of numbers and x is one or more, with or without a row of headers. Rows "
        "work as well as columns. A row with a blank, NA or #N/A is left out, and is never read "
        "as 0. A column that earlier ones determine is dropped. Any other text or error gives "
        "#VALUE!, with the cause in the cell to its right."
    )
    page.note(
        "For categories, model text, weights and robust standard errors, use xlreg's add-in or "
        "its worked workbooks."
    )


def _data(page: Page) -> None:
    page.note(
        "Made-up figures: the monthly rent, the floor area in square metres, and the minutes to "
        "the city centre. Change them, or add rows in the shaded cells, and the other sheets "
        "follow. The names rent and features include the headers."
    )
    page.gap()
    rows = [*FLATS, *[[None] * len(HEADERS)] * SPARE_ROWS]
    table = _inputs(page, 1, HEADERS, rows)
    page.gap(table.rows)
    page.name("rent", table[:, 0])
    page.name("features", table[:, 1:])


def _regress(document: Document, fit: Fit) -> Page:
    page = _function_page(document, "XL.REGRESS")
    terms, statistics = report.coefficients(fit), report.statistics(fit)
    below = [("", ""), *zip(statistics.header, *statistics.rows, strict=True)]
    rows = [terms.header, *terms.rows, *([*row, *[""] * (len(terms.header) - 2)] for row in below)]
    results = _spill(page, "XL.REGRESS(rent, features)", rows, labelled=True)
    # The last two rows are counts.
    page.register(results[1:-2, 1:], theme.NUMBER, None)
    return page


def _coefficients(document: Document, fit: Fit) -> Page:
    page = _function_page(document, "XL.COEF")
    results = _spill(page, "XL.COEF(rent, features)", fit.coef[:, None].tolist())
    page.register(results, theme.NUMBER, None)
    return page


def _predict(document: Document, fit: Fit) -> Page:
    page = _function_page(document, "XL.PREDICT")
    page.heading("Three more flats, named new_flats")
    document.book.name("new_flats", _inputs(page, 1, HEADERS[1:], NEW_FLATS))
    page.gap(len(NEW_FLATS) + 1)
    grid = report.predictions(fit.predict(NEW_FLATS))
    results = _spill(page, "XL.PREDICT(rent, features, new_flats)", [grid.header, *grid.rows])
    page.register(results[1:, :-1], theme.NUMBER, None)
    for column in range(1, results.columns - 1):
        page.widen(results[:, column], 16)
    return page


def _solve(document: Document) -> Page:
    page = _function_page(document, "XL.SOLVE")
    page.heading("The line nearest to (0, 1), (1, 3), (2, 4) and (3, 4)")
    a, b = [[1, 0], [1, 1], [1, 2], [1, 3]], [[1], [3], [4], [4]]
    document.book.name("matrix_a", _inputs(page, 1, ["a: ones", "a: x"], a)[1:, :])
    document.book.name("vector_b", _inputs(page, 4, ["b: y"], b)[1:, :])
    page.gap(len(a) + 1)
    _spill(page, "XL.SOLVE(matrix_a, vector_b)", solve(a, b).tolist())
    return page


def _function_page(document: Document, name: str) -> Page:
    definition = next(found for found in definitions() if found.name == name)
    parameters = definition.formula.splitlines()[0].removeprefix("LAMBDA(").rstrip(",")
    page = Page(document, name, name, label_width=26 if name == "XL.REGRESS" else 16)
    page.show_formula(f"{name}({parameters})")
    page.note(definition.help)
    if "intercept" in parameters:
        level = " The ranges are at 95% unless confidence gives another level, such as 0.9."
        options = "Give FALSE for intercept to leave the intercept out."
        page.note(options + level * ("confidence" in parameters), theme.ASIDE)
    return page


def _inputs(page: Page, left: int, headers: list[str], rows: object) -> Ref:
    """Cells for the reader to change, with their headers."""
    page.header(page.row, left, headers)
    body = page.sheet.values(page.row + 1, left, rows, theme.INPUT)
    return Ref(body.sheet, page.row, left, body.rows + 1, body.columns)


def _spill(
    page: Page, formula: str, results: Sequence[Sequence[object]], labelled: bool = False
) -> Ref:
    """Last on its page, so that it has room to grow."""
    page.heading("At work")
    page.show_formula(formula)
    styles = [
        theme.TEXT if isinstance(cell, str) and not labelled else theme.NUMBER
        for cell in results[-1]
    ]
    if labelled:
        styles[0] = theme.LABEL
    ref = page.sheet.spill(page.row, 1, formula, results, styles)
    page.gap(ref.rows + NOTE_ROWS)
    if isinstance(results[0][0], str):
        highlight(page.sheet, ref[0, :], "TRUE", theme.TINT)
    return ref
