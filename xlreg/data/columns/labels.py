"""A column of raw cells as categories."""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from xlreg.data.columns.calendars import in_order
from xlreg.data.columns.cells import Cells, content_of, number_text
from xlreg.data.columns.census import Census, holds_numbers
from xlreg.data.columns.gaps import read_good_cells, reject_errors
from xlreg.data.columns.numbers import read_numbers
from xlreg.data.columns.spelling import GAP_MARKS, Content, fold, trim
from xlreg.data.columns.texts import Floats, Ints, factorize
from xlreg.data.columns.typed import Conventions, Field, Labels, Numbers
from xlreg.data.places import quoted
from xlreg.errors import DataError

_MERGERS_SHOWN = 3
_REGIONS = {"EU", "EMEA", "APAC", "LATAM", "AF"}  # beside which NA is North America


def read_labels(field: Field, conventions: Conventions, like: Labels | None = None) -> Labels:
    """`like` is the fitted column, whose levels new cases name however they spell them."""
    # A cell that is bad as a number is still a label, and so is not to be skipped.
    strict = replace(conventions, skip_bad=False)
    return read_good_cells(lambda good: _read(good, strict, like), field, conventions)


def _read(field: Field, conventions: Conventions, like: Labels | None) -> Labels:
    cells = field.cells
    if like and not like.numbers:
        return _respelled(_by_text(field, set(map(fold, like.levels))), like, conventions)
    if like or _are_values(field):
        reject_errors(field)
        fitted = like.numbers if like else None
        # Numbers that cannot be read, such as dates of unknown order, still serve as labels.
        with suppress(DataError):
            numbers = read_numbers(field, conventions, fitted)
            # Past 2^53, different account numbers would round to one level.
            if cells.ids is None or not (np.abs(numbers.values) >= 2.0**53).any():
                return _by_value(numbers, fitted or numbers)
    return _by_text(field, _own_words(field))


def _are_values(field: Field) -> bool:
    """Whether the cells are numbers or dates and no more, so that 4 and 4.0 are one level."""
    cells = field.cells
    if cells.ids is None or cells.declared:
        return not cells.declared
    worded = (Census(field).labels() | (cells.contents == Content.SUFFIXED)).any()
    return not worded and holds_numbers(field) and not _are_versions(field)


def _are_versions(field: Field) -> bool:
    """Whether 1.10 comes after 1.9, as in the numbers of releases and of sections."""
    texts = set(field.cells.texts.tolist())
    return any({t[:-1], t[:-2] + "9"} <= texts for t in texts if t.endswith(".10"))


def _own_words(field: Field) -> set[str]:
    """Texts that are labels in this column, though elsewhere they mean a gap or an error."""
    texts = field.cells.texts.tolist()
    if field.cells.declared:  # a categorical has its own way to show a gap
        return set(map(fold, texts)) - {""}
    words, spelled = {"inf", "infinity"}, set(map(str.strip, texts))
    if "+" in spelled:
        words |= {"-", "--", "–"}
    return words | {"na"} if spelled & _REGIONS else words


def _by_value(numbers: Numbers, fitted: Numbers) -> Labels:
    values, codes = _distinct(numbers.values)
    codes[numbers.missing] = -1
    values = values[~np.isnan(values)]
    levels = tuple(_level(value, fitted) for value in values.tolist())
    notes = _mergers(numbers.name, _spellings(numbers, codes)) if fitted.kind == "number" else ()
    return Labels(numbers.source, numbers.missing, notes, levels, codes, numbers)


def _distinct(values: Floats) -> tuple[Floats, Ints]:
    """As np.unique with its inverse. Whole numbers in a narrow range are counted, not sorted."""
    if len(values) and np.ptp(values) < len(values):
        steps = (values - (low := values.min())).astype(np.intp)
        if (steps + low == values).all():
            is_used = np.bincount(steps) > 0
            return np.flatnonzero(is_used) + low, (is_used.cumsum() - 1)[steps]
    return np.unique(values, return_inverse=True)


def _spellings(numbers: Numbers, codes: Ints) -> Iterable[list[str]]:
    """Each value's texts: 1.1 and 1.10 may be two versions, and 01 and 1 two codes."""
    cells = numbers.source.cells
    if cells.ids is None:
        return ()
    shapes, shape_codes = cells.texts.shapes
    rows = np.flatnonzero((codes >= 0) & (cells.ids >= 0))
    # Texts of one value and one shape are the same text.
    _, firsts = np.unique(codes[rows] * len(shapes) + shape_codes[cells.ids[rows]], True)
    found: dict[int, list[str]] = {}
    for row in np.sort(rows[firsts]).tolist():
        found.setdefault(codes[row], []).append(cells.texts[cells.ids[row]])
    return found.values()


def _level(value: float, numbers: Numbers) -> str:
    if numbers.kind == "boolean" and value in (0, 1):
        return "TRUE" if value else "FALSE"
    return numbers.shown(value)


def _by_text(field: Field, words: set[str]) -> Labels:
    """`words` are labels, whatever else they may mean."""
    cells = field.cells
    texts, distinct = factorize(cells.texts.tolist())
    ids = np.full(len(cells), -1) if cells.ids is None else np.append(distinct, -1)[cells.ids]
    marks = set(distinct[cells.text_contents == Content.MARKER].tolist())
    errors = set(distinct[cells.text_contents == Content.ERROR].tolist())
    words = words | {fold(texts[i]) for i in marks}.difference(GAP_MARKS)
    worded = np.isin(ids, [i for i in marks | errors if fold(texts[i]) in words])
    reject_errors(field, spared=worded)
    ids = np.where(worded | (cells.contents > Content.MARKER), ids, -1)
    numeric = ~np.isnan(cells.numbers)
    if numeric.any():
        values, positions = np.unique(cells.numbers[numeric], return_inverse=True)
        ids[numeric] = len(texts) + positions
        texts += map(number_text, values.tolist())
    counts = np.bincount(ids + 1, minlength=len(texts) + 1)[1:].tolist()
    keys = {i: fold(texts[i]) for i, count in enumerate(counts) if count}
    spellings: dict[str, Counter[str]] = {}
    for i, key in keys.items():
        spellings.setdefault(key, Counter())[texts[i]] += counts[i]
    order = list(spellings) if cells.declared else in_order(list(spellings))
    place = {key: code for code, key in enumerate(order)}
    recode = np.full(len(texts) + 1, -1)
    recode[list(keys)] = [place[key] for key in keys.values()]
    levels = tuple(trim(max(spellings[key], key=spellings[key].__getitem__)) for key in order)
    notes = _mergers(field.name, spellings.values())
    return Labels(field, np.flatnonzero(ids < 0), notes, levels, recode[ids])


def _mergers(name: str, spellings: Iterable[Collection[str]]) -> tuple[str, ...]:
    """Notes on the levels that have more than one spelling."""
    merged = [" and ".join(map(quoted, each)) for each in spellings if len(each) > 1]
    notes = [f"{name}: {some} are one level." for some in merged[:_MERGERS_SHOWN]]
    if rest := merged[_MERGERS_SHOWN:]:
        notes.append(f"{name}: {len(rest):,} more levels are spelled in several ways.")
    return tuple(notes)


def _respelled(labels: Labels, like: Labels, conventions: Conventions) -> Labels:
    """Excel turns a typed 007, 5% or Jan 2024 into a number, which still names that level."""

    def value(level: str) -> float:
        if content_of(level) in (Content.NUMBER, Content.DATE, Content.BOOLEAN):
            if level.isdecimal():  # quickly, since unknown codes may be very many
                return float(level)
            with suppress(DataError):
                alone = labels.source._replace(cells=Cells.of([level]))
                return float(read_numbers(alone, conventions).values[0])
        return np.nan

    known = set(map(fold, like.levels))
    unknown = [level for level in labels.levels if fold(level) not in known]
    values = np.array([value(level) for level in like.levels if unknown])
    matches = {level: np.flatnonzero(values == value(level)) for level in unknown}
    meant = {level: like.levels[found[0]] for level, found in matches.items() if len(found) == 1}
    return replace(labels, levels=tuple(meant.get(level, level) for level in labels.levels))
