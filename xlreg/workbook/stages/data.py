"""The Data sheet: the user's rows, which everything else follows."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xlreg.matrix import Floats
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.rules import drop_down
from xlreg.workbook.layout.table import Captions, Live, SheetTable
from xlreg.workbook.layout.text import short
from xlreg.workbook.plan import MAX_LIVE_ENTRIES, Plan
from xlreg.workbook.stages.sources import DataColumn
from xlreg.xlsx import Ref, Style

LONGEST_MESSAGE = "x" * 190  # for which a line must leave room
TEST = "test"  # in Include, it holds a row out of the fit
FINGERPRINTS = ("Check 1", "Check 2")
FINGERPRINT_PLACES = 7  # more would only make the file larger
NOT_LIVE = (
    f"X has more than {MAX_LIVE_ENTRIES:,} entries, so the per-row stages hold values, not "
    "formulas. Edits on the Data sheet change nothing: edit the source and run xlreg again."
)
CLEAR_FIRST = (
    "Before pasting new data, clear the old with the Delete key. Copy cells; do not cut, insert or "
    "delete them."
)


class DataCells(NamedTuple):
    page: Page
    table: Ref  # with its header, from Include on
    headers: Ref
    cells: Ref
    numbers: Ref  # the leading columns of `cells`, which must hold numbers
    number_count: int  # a table of labels has none; `numbers` is then its first column
    columns: Mapping[str, Ref]  # by header
    include: Ref
    source_row: Ref
    fingerprints: Ref  # of each row as it was written
    slips_wanted: Ref
    hold_out: Ref | None  # of a series: how many of its last rows are kept out of the fit
    free_headers: Sequence[str]  # those that only stand in for the user's own, in Data's order
    show_problem: Callable[[object], Ref]

    def captions(self, count: int) -> Live:
        """The first headers, as a column."""
        return Live(f"TRANSPOSE(LEFT({self.headers[:, :count]},60))", count)

    def header(self, place: object) -> str:
        return f"LEFT({index(self.headers, 1, place)},60)"

    def label_formula(self, text: str, before: str = "") -> str:
        """A text that is a free header follows its cell."""
        if text not in self.free_headers:
            return short(before + text)
        return f"{short(before)}&{self.header(self.free_headers.index(text) + 1)}"

    def label(self, text: str, before: str = "") -> Captions:
        is_free = text in self.free_headers
        return Live(self.label_formula(text, before), 1) if is_free else [before + text]

    def write_labels(
        self,
        table: SheetTable,
        header: str,
        texts: Sequence[str],
        name: str | None = None,
        style: Style = theme.LABEL,
    ) -> tuple[Ref, Live | None]:
        """A column of labels, and if any of them follows a header, the captions that do too."""
        if set(texts).isdisjoint(self.free_headers):
            return table.values(header, texts, name, style), None
        cells = table.cells(header, list(map(self.label_formula, texts)), name, style)
        return cells, Live(cells, len(texts))

    def chart_title(self, page: Page, text: str, before: str = "") -> str | Ref:
        if text in self.free_headers:
            return page.text("Title", self.label_formula(text, before))
        return (before + text)[:80]


def write_data(document: Document, plan: Plan) -> DataCells:
    page = Page(
        document,
        "Data",
        "Data",
        11,
        SheetRole.DATA,
        "The rows. Change them, and everything follows.",
    )
    page.printed.at_all = plan.has_printable_rows
    page.hide(Ref(page.sheet.title, 1, 2, 1, len(FINGERPRINTS)))
    page.note(_instructions(plan), theme.PROSE if plan.is_live else theme.ALERT)
    show_problem = page.reserve_note(LONGEST_MESSAGE, theme.ALERT)
    hold_out = _write_hold_out(page, plan)
    page.gap()  # so that Sort and Filter find the table alone
    table = page.table(plan.height)
    numbers = plan.padded(plan.design.table.row_numbers.astype(float))
    numbers[len(plan.order) :] = numbers.max() + 1 + np.arange(plan.height - len(plan.order))
    muted = theme.LABEL.but(color=theme.MUTED)
    source_row = table.values("Source row", numbers, "source_row", muted)
    # They stand in the table so that sorting takes them along with their rows.
    prints = table.values(FINGERPRINTS, fingerprints(plan), "fingerprints", muted)

    style = theme.INPUT if plan.is_live else theme.PLAIN
    flags, choices = plan.padded(1.0 * plan.design.sample.chosen, 1), "1,0"
    if len(plan.held_out) and not hold_out:
        flags, choices = flags.astype(object), f"{choices},{TEST}"
        flags[plan.held_out] = TEST
    include = table.values("Include", flags, "include", style)
    drop_down(page.sheet, include, f'"{choices}"')
    cells = page.name("data_cells", table.ahead(len(plan.data_columns)))
    columns = {source.header: _write_column(table, plan, source) for source in plan.data_columns}
    table.freeze()

    wanted = page.name("look_for_slips", page.sheet.values(1, include.left, "Yes", style))
    drop_down(page.sheet, wanted, '"Yes,No"')
    remark = "Look for totals, stray values and left-over rows?"
    page.sheet.values(1, cells.left, remark, theme.REMARK)
    whole = table.headers(include).resized(cells.rows + 1, cells.columns + 1)
    number_count = sum(source.is_number for source in plan.data_columns)
    return DataCells(
        page=page,
        table=page.name("data_table", whole),
        headers=page.name("data_headers", table.headers(cells)),
        cells=cells,
        numbers=page.name("data_numbers", cells[:, : max(number_count, 1)]),
        number_count=number_count,
        columns=columns,
        include=include,
        source_row=source_row,
        fingerprints=prints,
        slips_wanted=wanted,
        hold_out=hold_out,
        free_headers=plan.free_headers,
        show_problem=show_problem,
    )


def _write_hold_out(page: Page, plan: Plan) -> Ref | None:
    if not (plan.timeline and len(plan.held_out)):
        return None
    cell = page.sheet.values(page.row, 2 + len(FINGERPRINTS), len(plan.held_out), theme.INPUT)
    remark = "rows at the end are held out to test the fit, and shaded blue. Type 0 to fit all."
    page.sheet.values(page.row, cell.left + 1, remark, theme.REMARK)
    page.gap()
    return page.name("hold_out", cell)


def fingerprint_weights(plan: Plan) -> Floats:
    """A row's two fingerprints are its first value and a weighted sum of the others.

    There is a weight for each column of numbers, and then for each category's level number.
    """
    sizes = np.array([np.abs(column).max() or 1 for column in _as_numbers(plan)])
    places = np.arange(len(sizes))
    # Unrelated weights keep changes in two columns from cancelling.
    mixes = np.column_stack([places == 0, np.sqrt(places + 0.1) * (places > 0)])
    mixes[len(mixes) - len(plan.categories) :][
        [plan.level_numbers(source) is None for source in plan.categories]
    ] = 0
    return np.asarray(mixes / sizes[:, None])


def fingerprints(plan: Plan) -> Floats:
    pairs = zip(_as_numbers(plan), fingerprint_weights(plan), strict=True)
    return np.round(sum(np.outer(column, mix) for column, mix in pairs), FINGERPRINT_PLACES)


def _as_numbers(plan: Plan) -> list[Floats]:
    numbers = [
        np.nan_to_num(plan.cells(source)) for source in plan.data_columns if source.is_number
    ]
    levels = (plan.level_numbers(source) for source in plan.categories)
    # A level that is worked out, such as a month, says nothing that its date does not.
    return [*numbers, *(np.zeros(plan.height) if each is None else 1.0 * each for each in levels)]


def _write_column(table: SheetTable, plan: Plan, source: DataColumn) -> Ref:
    name = f"data_{source.key}"
    if source.header in plan.formulas:
        return table.formula(source.header, plan.formulas[source.header], name, theme.PLAIN)
    is_text = source.cells.dtype == object
    style = (theme.INPUT if plan.is_live else theme.PLAIN).but(
        number_format=source.number_format,
        align="left" if is_text else "right",
        indent=int(is_text),
    )
    cells = table.values(source.header, plan.cells(source), name, style)
    table.page.widen(cells, source.width)
    return cells


def _instructions(plan: Plan) -> str:
    if not plan.is_live:
        return NOT_LIVE
    if plan.free_headers:
        others = (
            ", and its predictors beside it" if len(plan.data_columns) > 2 else ", and x beside it"
        )
        return (
            f"Paste your table, with its headers, over the header y: first the column to explain"
            f"{others}. There is room for {plan.height:,} rows; empty rows and columns are "
            f"ignored. Set Include to 0 to leave a row out. {CLEAR_FIRST}"
        )
    more = "Add new rows in the empty cells at the end." if plan.spare_rows else ""
    if plan.timeline:
        more += (
            f" Keep the rows in order of {plan.time_header}, oldest first. The green rows at the "
            f"end are forecast: type in {plan.fit.scale.quantity.label} when it is known."
        )
    elif len(plan.held_out):
        more += f' A row whose Include is "{TEST}" turns blue: it is not fitted, but tests the fit.'
    if where := plan.design.sample.options.where:
        more += f" Only rows that meet {where[:200]} start out included."
    return (
        "Change any shaded cell and every sheet follows. Set Include to 0, or blank a cell, to "
        f"leave its row out, which turns it grey. {CLEAR_FIRST} {more}"
    )
