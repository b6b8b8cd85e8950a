"""The search for summaries, and the notes and questions that it gives rise to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlreg.data.columns.spelling import Content, fold
from xlreg.data.finding.request import Rules, ask, block_choice
from xlreg.data.finding.summaries import pivots
from xlreg.data.finding.summaries.candidates import Candidates, is_numeric
from xlreg.data.finding.summaries.evidence import are_statistics
from xlreg.data.finding.summaries.hints import END_ROWS
from xlreg.data.finding.summaries.neighbours import find_beside
from xlreg.data.finding.summaries.scattered import find_apart
from xlreg.data.places import quoted
from xlreg.data.table import Table
from xlreg.errors import DataError

_MOST_ROUNDS = 4
_ALSO_NAMES = ("max", "min", "sd")  # of people, and of South Dakota


def without_totals(table: Table, rules: Rules) -> Table:
    if table.n_rows < 2:
        return table
    with np.errstate(all="ignore"):
        search = Candidates(table, rules)
        _find(search)
        notes = list(_notes(search, rules))
    if not notes:
        return table
    found = search.found
    if np.count_nonzero(found[1:] != found[:-1]) > 2:  # there are several groups
        fields = [
            each if j and is_numeric(each.cells) else pivots.named_down(each, found)
            for j, each in enumerate(table.fields)
        ]
        table = replace(table, fields=fields)
    return table.take(np.flatnonzero(~found), notes)


def _find(search: Candidates) -> None:
    for row, label in search.labels.items():
        # A word under the last of a column's numbers cannot be a case's name or value.
        cells = label.field.cells
        if row >= len(cells) - END_ROWS and is_numeric(cells):
            search.found[row] |= not (cells.contents[row:] >= Content.NUMBER).any()
    if not (search.columns and len(search.rows)):
        return
    # Once the totals of groups are known, a total of those groups adds up.
    for _ in range(_MOST_ROUNDS):
        known = np.count_nonzero(search.found)
        find_beside(search)
        find_apart(search)
        if np.count_nonzero(search.found) == known:
            break
    _find_weighted_means(search)
    if search.labels or search.found.any():
        _find_statistics(search)


def _subtotals(search: Candidates) -> list[int]:
    return [row for row, label in search.labels.items() if fold(label.text).endswith(" total")]


def _find_weighted_means(search: Candidates) -> None:
    """A PivotTable's group rows, known by its headers or by labels such as East Total."""
    marked, labels = search.found.copy(), search.labels
    if names := pivots.name_columns(search.table):
        marked |= pivots.group_places(search.table, names, labels.labelled)
        is_pivot = labels.labelled.any() or marked.sum() > 1
    else:
        marked[subtotals := _subtotals(search)] = True
        is_pivot = len({labels[row].text for row in subtotals}) > 1
    if is_pivot and pivots.lie_within_groups(marked[search.rows], search.numbers(search.rows)):
        search.found = marked


def _find_statistics(search: Candidates) -> None:
    """Rows such as Median or N at either end, known by a label or by following a summary."""
    rows = search.rows
    ends = sorted({*rows[:END_ROWS].tolist(), *rows[-END_ROWS:].tolist()})
    named = [row for row in ends if _names_a_statistic(search, row)]
    for row in ends:
        if not search.found[row] and (row in named or _follows_summary(search, row)):
            cases = search.cases()
            others = cases[~np.isin(cases, [row, *named])]
            blocks = (cases[cases < row], others) if row in rows[-END_ROWS:] else (others,)
            values = search.values(row)
            search.found[row] = any(are_statistics(values, search.numbers(b)) for b in blocks)


def _names_a_statistic(search: Candidates, row: int) -> bool:
    """Alone, Max Weber is a name. So is Max, if other cases have his numbers too."""
    labels = search.labels
    if not (label := labels.own(row)):
        return False
    if row - 1 in labels or row + 1 in labels:
        return True
    if fold(label.text) in _ALSO_NAMES:  # a true maximum is in its own row and in one case's
        return any(0 < np.count_nonzero(column == column[row]) <= 2 for column in search.columns)
    return label.is_bare


def _follows_summary(search: Candidates, row: int) -> bool:
    """Whether the table's only summaries stand right above this row, and under some cases."""
    above, found = search.rows[: np.searchsorted(search.rows, row)], search.found
    if not (len(above) and found[above[-1]]) or above[-1] in search.among_cases:
        return False
    count = np.count_nonzero(found[search.rows])
    return bool(count < len(above) and found[above[-count:]].all())


def _notes(search: Candidates, rules: Rules) -> Iterator[str]:
    table, labels, found = search.table, search.labels, np.flatnonzero(search.found).tolist()
    for row in found[-END_ROWS:]:
        label = labels.get(row)
        reason = f"it is labelled {quoted(label.text)}" if label else "it sums up other rows"
        yield f"Left out {table.row_label(row)}: {reason}."
    if len(found) > END_ROWS:
        yield f"Left out {len(found) - END_ROWS:,} more subtotal rows."
    first = [
        row for row in search.rows[:1] if (x := labels.get(row)) and x.is_bare and x.kind == "sum"
    ]
    for row in [row for row in first + _subtotals(search) if not search.found[row]][:1]:
        if label := labels.own(row):
            yield f"{label.field.holds(row)}, but does not sum up the rows shown. It was kept."
    yield from _hidden_groups(search, rules)
    last = [row for row in search.rows[-END_ROWS:].tolist() if not search.found[row]]
    for row in last if found or labels or search.near_misses else ():
        numbers, label = f"The numbers in {table.row_label(row)}", labels.own(row)
        if _follows_summary(search, row) and np.isfinite(search.columns[0][row]):
            yield _doubt(search, rules, row, f"{numbers} follow a summary row")
        elif label and label.is_bare and label.kind in ("sum", "mean") and row == last[-1]:
            doubt = f"its numbers are not the {label.kind}s of those above"
            yield _doubt(search, rules, row, f"{label.field.holds(row)}, but {doubt}")
        elif row in search.near_misses:
            yield f"{numbers} sum up other rows, but that may be chance. The row was kept."


def _doubt(search: Candidates, rules: Rules, row: int, cause: str) -> str:
    """Asks whether the data ends before this row. Where it cannot ask, it gives a note."""
    if rules.chosen:
        return f"{cause}. The row was kept: leave it out of the range if it is no case."
    table, cases = search.table, np.flatnonzero(~search.found)
    without = block_choice(table, cases[cases < row], rules.header, "Stop above it")
    raise ask(table, cause, [without, block_choice(table, cases, rules.header, "Keep it")])


def _hidden_groups(search: Candidates, rules: Rules) -> Iterator[str]:
    table, names = search.table, pivots.name_columns(search.table)
    if not names or rules.summaries or not search.columns:
        return
    if pivots.may_hide_groups(table, names, search.found, np.column_stack(search.columns)):
        cause = (
            f"The PivotTable from {names[0].address(0)} may have rows for groups, which "
            "cannot be told from cases. If so, show it in tabular form or without subtotals"
        )
        if not table.path:
            raise DataError(f"{cause}. If not, rename its first column.")
        if not rules.chosen:
            rows = np.flatnonzero(~search.found)
            raise ask(table, cause, [block_choice(table, rows, rules.header, "All")])
        yield f"{cause}."
