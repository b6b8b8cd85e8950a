"""PivotTables as plain cells, where no definition says which rows stand for groups.

An average is weighted by records that the table does not show, so its group cannot prove it.
Its place in the layout has to, and its numbers need only lie within those of its group.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from xlreg.data.columns.spelling import Content, fold, summary_word
from xlreg.data.columns.texts import Bools, Floats, Ints
from xlreg.data.columns.typed import Field
from xlreg.data.table import Table
from xlreg.errors import DataError

_TRIES = 200  # rows, one of which would start the second group
_OF = re.compile(" (of|von|de|di|van|av|af|z|по) ")
_ROW_LABELS = re.compile(
    "row labels|zeilenbeschriftungen|rijlabels|[eé]ti\\w+ (de|di) (lignes|fila|riga)"
)


def name_columns(table: Table) -> Sequence[Field]:
    """The columns before those headed like "Sum of Price", if one of those is no sum or count."""
    words = enumerate(summary_word(each.name) for each in table.fields)
    ways = {j: w for j, w in words if w and not w.start() and _OF.match(w.string, w.end())}
    if any(not way["sum"] and way[0] != "count" for way in ways.values()):
        with suppress(DataError):  # a PivotTable's names can always be read
            table.labels(table.fields[0].name)
            return table.fields[: min(ways)]
    return ()


def group_places(table: Table, names: Sequence[Field], labelled: Bools) -> Bools:
    """The labelled rows, and those in the place of a group's row if the rows between agree."""
    codes = table.labels(names[0].name).codes
    if len(names) > 1:  # the outline and tabular layouts leave its innermost name out
        places = names[-1].cells.contents == Content.BLANK
        layouts = [(places, (codes[1:] < 0) | (codes[1:] == codes[:-1]))]
    else:  # names are sorted by the alphabet, or by a list such as the months, in every group alike
        _, firsts, which = np.unique(codes, return_index=True, return_inverse=True)
        layouts = [_compact_places(codes), _compact_places(firsts[which])]
    for places, goes_on in layouts:
        marked: Bools = places | labelled
        if (goes_on | marked[1:] | marked[:-1]).all():
            return marked
    return labelled


def _compact_places(ranks: Ints) -> tuple[Bools, Bools]:
    """Rows with a name of their own before names that start over; and where the names go on."""
    once, places = np.bincount(ranks + 1)[ranks + 1] == 1, np.zeros(len(ranks), bool)
    places[1:-1] = once[1:-1] & ~once[2:] & (ranks[2:] <= ranks[:-2])
    places[0] = once[0] and places.any()
    return places, ranks[1:] > ranks[:-1]


def lie_within_groups(marked: Bools, numbers: Floats) -> bool:
    """Whether every run of other rows has a marked row on the same side that could sum it up."""
    marked, numbers = (marked, numbers) if marked[0] else (marked[::-1], numbers[::-1])
    heads = np.flatnonzero(marked[:-1] & ~marked[1:])
    if not (marked[0] and len(heads)):
        return False
    parts, starts, values = numbers[~marked], np.cumsum(~marked)[heads], numbers[heads]
    low, high, sums = (way.reduceat(parts, starts) for way in (np.fmin, np.fmax, np.add))
    outside = (values < low - 1e-9 * np.abs(low)) | (values > high + 1e-9 * np.abs(high))
    return bool((~outside | np.isclose(values, sums, rtol=0.002, atol=0)).all())


def may_hide_groups(table: Table, names: Sequence[Field], found: Bools, numbers: Floats) -> bool:
    """Whether the rest of a compact PivotTable is out of order, and could be split into groups."""
    if len(names) != 1 or not _ROW_LABELS.fullmatch(fold(names[0].name)):
        return False
    codes, inner = table.labels(names[0].name).codes, ~found[1:] & ~found[:-1]
    steps = np.diff(np.column_stack([codes, numbers]), axis=0)[inner]
    are_told = found[0] and np.bincount(codes + 1).max() > 1  # by inner names that recur
    if are_told or ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).any():
        return False
    # Neighbouring groups could pass for one, so it is enough to try two.
    rows = np.arange(np.count_nonzero(~found))
    return any(
        lie_within_groups(np.isin(rows, (0, k)), numbers[~found]) for k in rows[2:-1][:_TRIES]
    )


def named_down(field: Field, found: Bools) -> Field:
    """A PivotTable names each group once, at its top. This gives the name to all its rows."""
    filled = field.cells.contents != Content.BLANK
    on_top = filled & (found | np.append(True, found[:-1]))
    if 3 * on_top.sum() <= 2 * filled.sum():
        return field
    own = np.arange(len(filled))
    above = np.maximum.accumulate(np.where(filled, own, 0))
    return field._replace(cells=field.cells.take(np.where(on_top[above], above, own)))
