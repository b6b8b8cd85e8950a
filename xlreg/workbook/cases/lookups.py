"""The tables against which a new case is read and judged.

What they say of the data is only reserved here: a worked workbook fills it with formulas, and a
calculator with numbers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlreg.api import Fit
from xlreg.model import CalendarPart, Category, Filled, OfColumn, Variable, Year
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import short, significant
from xlreg.workbook.stages.levels import Levels
from xlreg.workbook.stages.sources import DataColumn
from xlreg.xlsx import Ref

MOST_POOLED_NAMES = 200  # a longer list would be slow to search, and close to a list of the rows


class Headers(NamedTuple):
    """Formulas for what a worked workbook's user can change about a column of the data."""

    label: Callable[[str], str] = short
    is_read: Callable[[str], object] = lambda column: 1


class NumberColumns(NamedTuple):
    """A row for each column in which a case gives a number."""

    names: Ref
    wanted: Ref
    may_be_blank: Ref


class Spans(NamedTuple):
    """A row for each of some inputs that are numbers."""

    inputs: Sequence[OfColumn]
    names: Ref
    lowest: Ref
    highest: Ref
    wanted: Ref
    is_date: Ref | None
    in_words: Ref  # "1 to 9"


class Choices(NamedTuple):
    """What a drop-down offers. Of a pooled category, the rare labels are among them."""

    labels: tuple[str, ...]
    names: Ref
    is_complete: bool = True  # whether they are all the labels in the data


class Groups(NamedTuple):
    """A row for each level of each category. Without any, all the data's rows are one group."""

    rows_of: Mapping[str, slice]  # by the category's label
    names: Ref  # "make Audi"
    categories: Ref
    numbers: Ref
    sizes: Ref
    reach: Ref  # the greatest squared distance from the centre that is still usual
    centre_squares: Ref
    pulls: Ref  # a row of Z times a row of these is its product with that centre

    def distances(self, z: object, leverage: object, label: str | None = None) -> str:
        """Squared, from each case to each centre, or to those of one category."""
        rows = slice(None) if label is None else self.rows_of[label]
        products = f"MMULT({z},TRANSPOSE({self.pulls[rows, :]}))"
        return f"({leverage}+TRANSPOSE({self.centre_squares[rows, :]})-2*{products})"


@dataclass(frozen=True)
class Lookups:
    fit: Fit
    headers: Headers
    sources: Sequence[DataColumn]  # in the order of a case's cells
    numbers: NumberColumns | None
    plain: Spans | None
    derived: Spans | None  # filled numbers and years
    categories: Sequence[Category]
    complaints: Ref | None  # for each category, about a label that is none of its levels
    levels: Mapping[str, Levels]  # by the category's label
    choices: Mapping[str, Choices]  # by header
    groups: Groups

    @property
    def spans(self) -> list[Spans]:
        return [spans for spans in (self.plain, self.derived) if spans]


def _case_sources(fit: Fit, sources: Mapping[str, DataColumn]) -> list[DataColumn]:
    """The plain numbers, the other numbers and then the labels, so that each kind is one block."""
    inputs = fit.design.model.predictors
    ordered = sorted(inputs, key=lambda each: (not isinstance(each, Variable), each.reads_labels))
    return [sources[name] for name in dict.fromkeys(each.columns[0] for each in ordered)]


def write_lookups(
    page: Page,
    fit: Fit,
    sources: Mapping[str, DataColumn],
    levels: Mapping[str, Levels],
    headers: Headers,
    z_labels: Sequence[str],
) -> Lookups:
    page.heading("What a new case is read against")
    inputs, ordered = fit.design.model.predictors, _case_sources(fit, sources)
    categories = [each for each in inputs if isinstance(each, Category)]
    plain = [each for each in inputs if isinstance(each, Variable)]
    derived = [each for each in inputs if isinstance(each, Filled | Year)]
    typed = (each for each in categories if each.reads_labels)
    choices = {each.column: _write_choices(page, fit, each, levels[each.label]) for each in typed}
    return Lookups(
        fit=fit,
        headers=headers,
        sources=ordered,
        numbers=_write_number_columns(page, fit, ordered, headers),
        plain=_write_spans(page, fit, plain, headers) if plain else None,
        derived=_write_spans(page, fit, derived, headers) if derived else None,
        categories=categories,
        complaints=_write_complaints(page, categories) if categories else None,
        levels=levels,
        choices=choices,
        groups=_write_groups(page, fit, categories, z_labels),
    )


def in_words(value: object, is_date: object | None, as_number: object) -> str:
    """A value as text. `is_date` gives 1 or 0, and is None if no value can be a date."""
    month, day = (f'"-"&RIGHT("0"&{part}({value}),2)' for part in ("MONTH", "DAY"))
    date = f"IFERROR(YEAR({value})&{month}&{day},{value})"
    return str(as_number) if is_date is None else f"IF({is_date}=1,{date},{as_number})"


def _write_number_columns(
    page: Page, fit: Fit, sources: Sequence[DataColumn], headers: Headers
) -> NumberColumns | None:
    readers = [each for each in fit.design.model.predictors if not each.reads_labels]
    required = {each.columns[0] for each in readers if not isinstance(each, Filled)}
    read = {each.columns[0] for each in readers}
    if not (names := [source.header for source in sources if source.header in read]):
        return None
    table = page.table(len(names))
    return NumberColumns(
        table.cells("Number", [headers.label(name) for name in names], style=theme.LABEL),
        table.cells("Needed?", list(map(headers.is_read, names)), style=theme.PLAIN),
        table.values("May be blank?", [int(n not in required) for n in names], style=theme.PLAIN),
    )


def _write_spans(page: Page, fit: Fit, inputs: Sequence[OfColumn], headers: Headers) -> Spans:
    table, columns = page.table(len(inputs)), fit.design.sample.source.numbers
    labels = [headers.label(e.label if isinstance(e, Year) else e.name) for e in inputs]
    names = table.cells("Input", labels, style=theme.LABEL)
    lowest, highest = table.reserve("Lowest"), table.reserve("Highest")
    wanted = table.cells("Needed?", [headers.is_read(e.name) for e in inputs], style=theme.PLAIN)
    dates = [int(columns[e.name].kind == "date" and not isinstance(e, Year)) for e in inputs]
    is_date = table.values("A date?", dates, style=theme.PLAIN) if any(dates) else None
    low, high = (
        in_words(f"@{end}", is_date and f"@{is_date}", significant(f"@{end}", 10))
        for end in (lowest, highest)
    )
    words = table.formula("In words", f'{low}&" to "&{high}', style=theme.TEXT)
    return Spans(inputs, names, lowest, highest, wanted, is_date, words)


def _write_complaints(page: Page, categories: Sequence[Category]) -> Ref:
    texts = [
        f"{each.label} is one that the model has not seen"
        if isinstance(each, CalendarPart)
        else f"{each.label} is missing or unknown: pick one from its list"
        for each in categories
    ]
    return page.table(len(texts)).values("If it is no level", texts, style=theme.REMARK)


def _write_choices(page: Page, fit: Fit, category: Category, levels: Levels) -> Choices:
    source, labels = levels.source, fit.design.sample.source.labels[category.column]
    codes, places = np.unique(labels.codes[fit.design.positions], return_index=True)
    is_short = len(codes) - len(source.levels) <= MOST_POOLED_NAMES
    if not (source.other_number and is_short):
        return Choices(source.levels, levels.names, is_short)
    first_rows = zip(codes.tolist(), fit.design.positions[places].tolist(), strict=True)
    cells = {labels.levels[code]: source.cells[row] for code, row in first_rows if code >= 0}
    cells |= zip(source.levels, source.level_cells, strict=True)
    table, style = page.table(len(cells)), theme.LABEL.but(number_format=source.number_format)
    names = table.values(category.label, list(cells.values()), f"choices_{source.key}", style)
    return Choices(tuple(cells), names)


def _write_groups(
    page: Page, fit: Fit, categories: Sequence[Category], z_labels: Sequence[str]
) -> Groups:
    levels = {each.label: fit.design.coding.levels[each.label] for each in categories}
    rows: list[tuple[str, int, int]] = []
    rows_of = {}
    for place, (label, own) in enumerate((levels or {"": ("",)}).items(), 1):
        rows_of[label] = slice(len(rows), len(rows) + len(own))
        rows += [(f"{label} {level}"[:120].strip(), place, k) for k, level in enumerate(own, 1)]
    table, (names, places, numbers) = page.table(len(rows)), zip(*rows, strict=True)
    return Groups(
        rows_of,
        table.values("Group of rows", names, style=theme.LABEL),
        table.values("Category", places, style=theme.PLAIN),
        table.values("Level", numbers, style=theme.PLAIN),
        table.reserve("Rows"),
        table.reserve("Usual distance²"),
        table.reserve("Centre's length²"),
        table.reserve(z_labels),
    )
