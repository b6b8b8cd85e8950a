"""A column of raw cells as numbers: one decimal mark, one unit and one date order for all."""

from functools import partial

import numpy as np

from xlreg.data.columns import gaps
from xlreg.data.columns.census import Census, holds_numbers
from xlreg.data.columns.gaps import reject
from xlreg.data.columns.marks import decimal_mark
from xlreg.data.columns.moments import Moments
from xlreg.data.columns.spelling import TRUTH, Content, Spelling, fold, is_multiplier, unit_key
from xlreg.data.columns.texts import Floats, Group
from xlreg.data.columns.typed import Conventions, Field, Numbers
from xlreg.errors import DataError

_NO_ROWS = np.empty(0, np.intp)
_EXACT_DIGITS = 15  # so many digits and their power of ten are both exact as doubles


def read_numbers(
    field: Field, conventions: Conventions, like: Numbers | None = None, may_be_labels: bool = False
) -> Numbers:
    """`like` is the fitted column. With `may_be_labels`, cat() is a remedy for text in it."""
    cells = field.cells
    if cells.finite and not (conventions.missing or cells.note or like):
        return Numbers(field, _NO_ROWS, (), cells.numbers, cells.kind)
    term = field.name if field.name.isidentifier() else f"[{field.name}]"
    advice = f", or write cat({term}) to take the column as labels" if may_be_labels else ""
    read = partial(_read, conventions=conventions, like=like)
    return gaps.read_good_cells(read, field, conventions, advice)


def _read(field: Field, conventions: Conventions, like: Numbers | None) -> Numbers:
    cells = field.cells
    notes = (f"{field.name}: {cells.note}",) if cells.note else ()
    as_stored = cells.ids is None and not (like and like.unit == "%")
    if as_stored and np.isfinite(cells.numbers).all():
        return Numbers(field, _NO_ROWS, notes, cells.numbers, cells.kind)
    try:
        gaps.reject_errors(field)
        if as_stored:
            missing = np.flatnonzero(np.isnan(cells.numbers))
            return Numbers(field, missing, notes, cells.numbers, cells.kind)
        return _read_texts(Census(field), conventions, like, list(notes))
    except gaps.BadCells as bad:
        if like or bad.remedy or holds_numbers(field):
            raise
        # Most of the column is labels, so leaving out the bad cells is no remedy.
        raise DataError(
            f"{field.holds(int(bad.rows.argmax()))}, but {field.name} is used as a column of "
            "numbers. Choose another column, or put numbers in this one."
        ) from None


def _read_texts(
    census: Census, conventions: Conventions, like: Numbers | None, notes: list[str]
) -> Numbers:
    name, cells = census.name, census.cells
    unit = _unit(census, like)
    if census.units:
        reading = "12% is read as 0.12" if unit == "%" else f"the unit {unit} was taken off"
        notes.append(f"{name}: {reading}.")
    mark = decimal_mark(census, conventions, like.decimal if like else None, notes)
    by_text = np.full(len(census.counts) + 1, np.nan)  # the last is for cells without a text
    for group, number in census.numbers:
        by_text[group.members] = _values(group, number, mark or ".")
    for group in census.truths:
        by_text[group.members] = TRUTH[fold(group.shape)]
    values = np.where(census.ids < 0, cells.numbers, by_text[census.ids])
    if conventions.missing:  # -999 may be spelled -999.00
        values[np.isin(values, gaps.marked_numbers(conventions.missing))] = np.nan
    reject(np.isinf(values), "which is too large", "Correct the cell")
    _reject_bare_numbers(census, unit, values, like)
    kind, moments = cells.kind, Moments(census, like, notes)
    if census.dates:
        kind = moments.read(values, conventions)
    if census.truths:
        kind = "boolean"
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            reject(cells.contents == Content.BOOLEAN, f"but {name} is a column of numbers")
    missing = np.flatnonzero(np.isnan(values))
    read_as = (kind, unit, mark, moments.day_first, moments.minutes_first, moments.period)
    return Numbers(census.field, missing, tuple(notes), values, *read_as)


def _unit(census: Census, like: Numbers | None) -> str:
    """The column's unit. Words, and numbers in any other unit, are bad cells."""
    name, contents = census.name, census.cells.contents
    fitted = like.unit if like else ""
    unit = fitted or max(census.units, key=census.units.__getitem__, default="")
    key = unit_key(unit)
    strays = census.words
    if unit:  # a unit without its number is a gap
        words = census.texts_of(Content.TEXT)
        alone = [unit_key(census.cells.texts[i]) == key for i in words.tolist()]
        strays = strays & ~census.rows([words[alone]])
    suffixed = contents == Content.SUFFIXED
    if not fitted and 2 * suffixed.sum() <= (contents >= Content.NUMBER).sum():
        strays = strays | suffixed
    kind = "dates or times" if 2 * (contents == Content.DATE).sum() > len(contents) else "numbers"
    reject(strays, f"but {name} is a column of {kind}")
    if not census.units:
        return unit
    carrying = [(group.members, number.unit) for group, number in census.numbers if number.unit]
    others = [texts for texts, own in carrying if unit_key(own) != key]
    if like and not fitted and is_multiplier(unit):
        reject(census.rows(texts for texts, _ in carrying), f"but {name} was in plain numbers")
    if "0" in unit and not fitted:  # m2 is not m3
        unit, unlike = census.spelled_unit(unit)
        others.append(unlike)
    reject(census.rows(others), f"but {name} is in {unit}, and a column has one unit")
    return unit


def _reject_bare_numbers(census: Census, unit: str, values: Floats, like: Numbers | None) -> None:
    """A number without the unit is accepted, unless the unit would change its size."""
    if unit == "%" or (is_multiplier(unit) and not like):
        bare = ~census.rows(group.members for group, number in census.numbers if number.unit)
        fitted = float(np.fmax.reduce(np.abs(like.values), initial=0)) if like else 0
        reject(
            bare & (np.abs(values) > max(unit == "%", 2 * fitted)),
            f"but {census.name} is in {unit}, so its size is in doubt",
            f"Write it in {unit} too",
        )


def _values(group: Group, number: Spelling, mark: str) -> Floats:
    start, stop = number.digits
    digits = group.shape[start:stop]
    places = digits.partition(mark)[2].count("0") + 2 * (number.unit == "%")
    if digits.count("0") <= _EXACT_DIGITS and not number.exponent:
        values = group.integers(start, stop) / 10.0**places
    else:
        powers = group.integers(stop, stop + len(number.exponent))
        powers = (powers if number.exponent[1:2] in "+0" else -powers) - places
        runs = np.column_stack(group.digits(start, stop)).view(f"S{digits.count('0')}").ravel()
        pairs = zip(runs.tolist(), powers.tolist(), strict=True)
        values = np.array([float(b"%be%d" % pair) for pair in pairs])
    return -values if number.negative else values
