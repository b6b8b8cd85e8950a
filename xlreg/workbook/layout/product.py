"""A matrix product laid out as by hand: left factor at the left, right above, result between."""

from typing import NamedTuple

import numpy as np

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.rules import counting_numbers, drop_down, highlight
from xlreg.workbook.layout.table import Captions
from xlreg.workbook.layout.text import bracketed, significant
from xlreg.xlsx import Ref, Style

CAPTION = theme.CORNER.but(wrap=False)


class Operand(NamedTuple):
    title: str
    cells: Ref | str  # or a formula, for a matrix that is too large to lay out
    rows: Captions
    columns: Captions

    @property
    def placed(self) -> Ref:
        assert isinstance(self.cells, Ref)
        return self.cells


def write_product(page: Page, name: str, left: Operand, right: Operand, title: str) -> Ref:
    formula = f"MMULT({left.cells},{right.cells})"
    page.show_formula(formula, name + page.suffix)
    # LibreOffice applies one conditional format to a cell, and here that is the highlight.
    left_values, right_values = (
        page.document.values(left.placed),
        page.document.values(right.placed),
    )
    left_style, right_style = theme.suited_to(left_values), theme.suited_to(right_values)
    with np.errstate(all="ignore"):
        values = left_values @ right_values
        values[np.abs(values) < 1e-11 * (np.abs(left_values) @ np.abs(right_values))] = 0
    product_style = theme.suited_to(values).but(bold=True)
    inner, corner = len(left.columns), len(left.columns) + 3

    page.sheet.values(page.row, corner - 1, right.title, CAPTION.but(align="right"))
    page.header(page.row, corner, right.columns)
    page.labels(page.row + 1, corner - 1, right.rows, theme.SIDE_LABEL, across=False)
    above = page.put(page.row + 1, corner, right.cells, (inner, len(right.columns)), right_style)
    page.gap(inner + 1)

    table = page.table(left.rows, left.title)
    beside = table.formula(left.columns, left.cells, style=left_style)
    page.sheet.values(table.header_row, corner - 1, f"{title} =", theme.SIDE_LABEL.but(bold=True))
    table.gap(corner - table.column)
    product = table.formula(right.columns, formula, name, product_style)
    styles = [left_style, right_style, product_style.but(bold=False)]
    _spell_out(page, name, beside, above, product, styles)
    return product


def _spell_out(
    page: Page, name: str, left: Ref, right: Ref, product: Ref, styles: list[Style]
) -> None:
    page.gap()
    row, column = (
        _pick(page, name, "row", product.rows),
        _pick(page, name, "column", product.columns),
    )
    corner = _on_sheet(product[0, 0])
    in_row, in_column = f"ROW()-ROW({corner})+1={row}", f"COLUMN()-COLUMN({corner})+1={column}"
    highlight(page.sheet, left, in_row)
    highlight(page.sheet, right, in_column)
    highlight(page.sheet, product, f"AND({in_row},{in_column})")

    def line(label: str, formula: str, style: Style) -> Ref:
        page.sheet.values(page.row, 1, label, theme.LABEL)
        page.gap()
        return page.put(page.row - 1, 2, formula, (1, left.columns), style)

    def picked(factor: Ref, index: str) -> str:
        """Without the rounding noise that stands where an exact answer has 0."""
        cells = f"INDEX({factor},{index})" if factor.shape != (1, 1) else str(factor)
        return f"{cells}*(ABS({cells})>1E-13*MAX(ABS({cells})))"

    firsts = line("That row, from the left", picked(left, f"{row},0"), styles[0])
    seconds = line(
        "That column, from above", f"TRANSPOSE({picked(right, f'0,{column}')})", styles[1]
    )
    products = line("Multiplied in pairs", f"{firsts}*{seconds}", styles[2])
    pairs = (
        f'{bracketed(firsts[0, k].local)}&"×"&{bracketed(seconds[0, k].local)}'
        for k in range(left.columns)
    )
    # Terms that cancel leave rounding noise, which is not worth spelling out.
    total = f"ROUND(SUM({products.local}),10-INT(LOG10(SUMSQ({products.local})+1E-99)/2))"
    sentence = '&" + "&'.join(pairs) + f'&" = "&{significant(total)}'
    fallback = '"Pick a row and a column of the result."'
    page.live_note(
        f"IFERROR({sentence},{fallback})",
        "0.12345×12 + " * (left.columns + 1),
        theme.EQUATION,
        f"{name}_spelled",
    )


def _pick(page: Page, name: str, side: str, count: int) -> str:
    """Where the reader's choice stands, if there is one to make."""
    if count == 1:
        return "1"
    cell = page.input(f"Pick a {side}", 2, f"{name}_{side}", f"1 to {count}")
    drop_down(page.sheet, cell, counting_numbers(count))
    return _on_sheet(cell)


def _on_sheet(cell: Ref) -> str:
    return str(cell[:, :]).rpartition("!")[2]
