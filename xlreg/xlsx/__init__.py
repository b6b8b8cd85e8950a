"""Blocks of values and formulas, styles and charts, written as a workbook with stored results."""

from xlreg.data.places import column_letter
from xlreg.xlsx.book import Book, Sheet
from xlreg.xlsx.charts import Scatter, Series
from xlreg.xlsx.output import check_writable, write_atomically
from xlreg.xlsx.ref import MAX_COLUMNS, MAX_ROWS, Ref
from xlreg.xlsx.style import Style
from xlreg.xlsx.syntax import MAX_FORMULA_LENGTH
from xlreg.xlsx.text import quote
from xlreg.xlsx.values import NOT_AVAILABLE

__all__ = [
    "MAX_COLUMNS",
    "MAX_FORMULA_LENGTH",
    "MAX_ROWS",
    "NOT_AVAILABLE",
    "Book",
    "Ref",
    "Scatter",
    "Series",
    "Sheet",
    "Style",
    "check_writable",
    "column_letter",
    "quote",
    "write_atomically",
]
