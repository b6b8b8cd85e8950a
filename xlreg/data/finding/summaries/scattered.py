"""Summaries that stand apart from the rows that they sum up."""

import math
import re
from collections.abc import Iterator

import numpy as np

from xlreg.data.columns.spelling import fold, summary_word
from xlreg.data.columns.texts import Bools, Floats, Ints
from xlreg.data.columns.typed import Field
from xlreg.data.finding.summaries.candidates import BARE, HINTED, Candidates
from xlreg.data.finding.summaries.evidence import PARTS_ROUNDING, whole_match

_MOST_LEVELS = 500
_LEAD = 2.5  # over the next largest; the last term of a doubling series is half of the sum too


def find_apart(search: Candidates) -> None:
    names = [each for each in search.fields if each.cells.ids is not None]
    if len(search.cases()) > 2 and (search.is_short or names):
        _of_all_the_rest(search, names)
    for each in names:
        if len(each.cells.texts) <= _MOST_LEVELS and (search.is_short or search.labels):
            _of_namesakes(search, each)


def _of_all_the_rest(search: Candidates, names: list[Field]) -> None:
    """A row or a level that was sorted in among its parts, as World is, or Sex = Total."""
    rows = search.cases()
    for column in search.columns_at(rows):
        for are_totals, needed in _halves(search, rows, column, names):
            values = np.nansum(search.numbers(rows[are_totals]), axis=0).round(9)
            match = whole_match(values, search.numbers(rows[~are_totals]), True)
            if match and match.has_sums and match.bits >= needed:
                search.found[rows[are_totals]] = True
                search.among_cases.update(rows[are_totals].tolist())
                return


def _halves(
    search: Candidates, rows: Ints, column: Floats, names: list[Field]
) -> Iterator[tuple[Bools, float]]:
    """The largest row, or its level, if that holds half of the sum; and the bits that it needs."""
    if math.isnan(total := column.sum()):
        total = (column := np.nan_to_num(column)).sum()
    row, largest = rows[top := column.argmax()], column[top]
    levels = [(rows == row, bool(search.labels.hinted[row]))]
    for each in names:
        word, ids = summary_word(each.cells.text(row)), each.cells.ids
        is_total = word is not None and word[0] == word.string
        is_wanted = fold(each.name) in search.keys  # who names that column may want its totals
        if ids is not None and (not is_wanted if is_total else search.is_short):
            levels.append((ids[rows] == ids[row], is_total))
    for members, is_hinted in levels:
        count = np.count_nonzero(members)
        is_half = math.isclose(2 * column[members].sum(), total, rel_tol=PARTS_ROUNDING)
        if not is_half or 3 * count > len(rows):  # two levels of a balanced experiment would match
            continue
        if (is_hinted and count > 1) or largest > _LEAD * column[~members].max():
            yield members, HINTED if is_hinted else BARE + 2 * math.log2(count)


def _of_namesakes(search: Candidates, field: Field) -> None:
    """East Total, or a last East, that sums up the rows of East wherever they lie."""
    ids = field.cells.ids
    assert ids is not None

    def sums_up(row: int, named: list[int], needed: float) -> bool:
        rows = search.cases()
        rows = rows[np.isin(ids[rows], named) & (rows != row)]
        match = whole_match(search.values(row), search.numbers(rows), needed == HINTED)
        return match is not None and match.bits >= needed

    for row in search.labels:
        label = search.labels.own(row)
        if label and label.field is field and not (label.is_bare or search.found[row]):
            search.found[row] = sums_up(row, _named_in(label.text, field), HINTED)
    last = search.cases()[::-1] if search.is_short else ()
    for row in (row for row in last if row not in search.labels):
        if not sums_up(row, [ids[row]], BARE):
            break
        search.found[row] = True


def _named_in(label: str, field: Field) -> list[int]:
    """The column's texts that are words of the label, as East is of "Total (East)"."""
    words, keys = re.sub("[ :()]+", " ", f" {fold(label)} "), map(fold, field.cells.texts.tolist())
    return [i for i, key in enumerate(keys) if f" {key} " in words and not summary_word(key)]
