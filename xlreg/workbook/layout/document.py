"""A workbook being laid out: its pages, and what its cells hold."""

from typing import Any

from numpy.typing import NDArray

from xlreg.workbook.layout.page import Page
from xlreg.xlsx import Book, Ref


class Document:
    """With `stored_results`, per-row blocks hold that book's results in place of their formulas."""

    def __init__(self, title: str, stored_results: Book | None = None) -> None:
        self.book = Book()
        self.book.properties.title = title
        self.stored_results = stored_results
        self.pages: list[Page] = []

    def values(self, cells: Ref) -> NDArray[Any]:
        """What the cells hold as the workbook is written."""
        return self.book.value(cells)

    def contents(self) -> list[Page]:
        """The pages that have a description, in the order of their tabs."""
        return sorted((page for page in self.pages if page.description), key=lambda p: p.role)

    def finish(self) -> Book:
        for page in self.pages:
            page.finish()
        roles = {page.sheet.title: page.role for page in self.pages}
        self.book.sort_sheets(lambda title: roles.get(title, 0))
        return self.book
