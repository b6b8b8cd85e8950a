"""Rows that sum up other rows, which must not be fitted as if they were cases.

A row is a summary if its formulas aggregate its own columns, or if its numbers are the sums or
means of the block above or below it, beyond chance. A label lowers the evidence that this takes.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from xlreg.data.columns.cells import Cells
from xlreg.data.columns.numbers import read_numbers
from xlreg.data.columns.spelling import Content, content_of_shape, fold, summary_word
from xlreg.data.columns.texts import Bools, Floats, Ints, as_slice
from xlreg.data.columns.typed import Field, Numbers
from xlreg.data.finding import evidence, pivots
from xlreg.data.finding.evidence import FIRST_ROWS, SHORT_BLOCK, Match, best_match
from xlreg.data.finding.header import numeric_columns
from xlreg.data.finding.request import Rules, ask, block_choice
from xlreg.data.places import quoted
from xlreg.data.table import Table
from xlreg.errors import DataError

# The evidence that makes a summary, in bits: bare, with a hint, and with a label that fits.
_BARE, _HINTED, _LABELLED = 16, 10, 3
_MOST_COLUMNS = 8  # that are compared
_LAST_ROWS = 8  # among which statistics such as the median may stand
_MOST_SORTED = 10_000  # rows, among which a total without a label is looked for anywhere
_MOST_LEVELS = 500
_MOST_SHAPES = 10_000  # of a column's texts, that are searched for a label


class Label(NamedTuple):
    field: Field
    text: str
    kind: str  # as `summary_word` tells them apart
    is_bare: bool  # "Total" but not "Total Wine"


def without_totals(table: Table, rules: Rules) -> Table:
    if table.n_rows < 2:
        return table
    with np.errstate(all="ignore"):
        summaries = _Summaries(table, rules)
        summaries.search()
        notes = list(summaries.notes())
    if not notes:
        return table
    found = summaries.found
    if np.count_nonzero(found[1:] != found[:-1]) > 2:  # there are several groups
        fields = [
            each if j and _is_numeric(each.cells) else pivots.named_down(each, found)
            for j, each in enumerate(table.fields)
        ]
        table = replace(table, fields=fields)
    return table.take(np.flatnonzero(~found), notes)


def _is_numeric(cells: Cells) -> bool:
    return cells.ids is None or bool(numeric_columns(cells.contents))


def _number_columns(table: Table, fields: Sequence[Field]) -> Iterator[Floats]:
    """With any words in them, such as a label, as gaps."""
    for each in filter(lambda each: _is_numeric(each.cells), fields):
        if each.cells.ids is None:
            yield each.cells.numbers
            continue
        with suppress(DataError):
            if (words := np.isin(each.cells.contents, (Content.TEXT, Content.ERROR))).any():
                bare = each._replace(cells=each.cells.blanked(words))
                yield read_numbers(bare, table.conventions).values
            elif isinstance(column := table.column(each.name), Numbers):
                yield column.values  # which the table keeps for the fit


def _labels(field: Field) -> dict[int, Label]:
    cells, found = field.cells, dict[int, Label]()
    if cells.ids is None:
        return found
    shapes, codes = cells.texts.shapes
    last = cells.ids[-_LAST_ROWS:]
    searched = {*range(min(len(shapes), _MOST_SHAPES)), *codes[last[last >= 0]].tolist()}
    words = {
        i: word
        for i in searched  # "2024 Total" is a label, but "5 min" is a number
        if (word := summary_word(shapes[i]))
        and (word["sum"] or content_of_shape(shapes[i]) == Content.TEXT)
    }
    if not words:
        return found
    rows = np.flatnonzero(np.append(np.isin(codes, list(words)), False)[cells.ids])
    # A text that follows itself is a level, as Average is among ratings.
    levels = cells.ids[rows[1:]][(np.diff(rows) == 1) & (np.diff(cells.ids[rows]) == 0)]
    for row in rows[~np.isin(cells.ids[rows], levels)].tolist():
        word = words[codes[cells.ids[row]]]
        found[row] = Label(field, cells.text(row), word.lastgroup or "", word[0] == word.string)
    return found


def _total_levels(cells: Cells) -> Iterator[Bools]:
    """The rows of each level that is called just Total, All or the like."""
    if cells.ids is not None and len(cells.texts.shapes[0]) <= _MOST_LEVELS:
        shapes, codes = cells.texts.shapes
        for i, word in enumerate(map(summary_word, shapes)):
            if word and word[0] == word.string:
                yield np.append(codes == i, False)[cells.ids]


class _Summaries:
    def __init__(self, table: Table, rules: Rules) -> None:
        self.table, self.rules = table, rules
        keys = set(map(fold, rules.used))
        own = [each for each in table.fields if each.name not in rules.strangers]
        own.sort(key=lambda each: fold(each.name) not in keys)
        self.unnamed = [each for each in own if fold(each.name) not in keys]
        self.columns = list(islice(_number_columns(table, own), _MOST_COLUMNS))
        self.numbered = np.full(table.n_rows, any(each.cells.finite for each in own))
        for column in () if self.numbered[0] else self.columns:
            self.numbered |= np.isfinite(column)
        self.rows = np.flatnonzero(self.numbered)
        if table.index is not None and isinstance(table.index[-1], str):
            # This is where `frame.loc["Total"] = ...` puts its label.
            own.append(Field("the index", Cells.of(table.index.tolist()), own[0].place))
        self.labels = {row: label for each in own for row, label in _labels(each).items()}
        for margin in (each for each in rules.margins if len(each.cells.texts)):
            cells = margin.cells.take(table.input_rows - margin.position(0))
            labels = _labels(margin._replace(cells=cells))
            if len(labels) == np.count_nonzero(cells.contents):  # or else it is another table
                self.labels |= {row: x._replace(is_bare=False) for row, x in labels.items()}
        self.subtotals = [row for row, x in self.labels.items() if fold(x.text).endswith(" total")]
        self.uses = Counter(label.text for label in self.labels.values())
        self.labelled = np.zeros(table.n_rows, bool)
        self.labelled[[row for row, x in self.labels.items() if x.kind != "other"]] = True
        self.hinted = self.labelled.copy()  # also by having no name where most rows have one
        for cells in (each.cells for each in own if each.cells.ids is not None):
            if 2 * (cells.contents == Content.TEXT).sum() > table.n_rows:
                self.hinted |= cells.contents == Content.BLANK
        self.found = np.zeros(table.n_rows, bool)
        self.found[list(rules.summaries)] = True
        self.near_misses: set[int] = set()
        self.among_cases: set[int] = set()  # totals of the rows on both their sides

    def search(self) -> None:
        for row, label in self.labels.items():
            # A word under the last of a column's numbers cannot be a case's name or value.
            cells = label.field.cells
            if row >= len(cells) - _LAST_ROWS and _is_numeric(cells):
                self.found[row] |= not (cells.contents[row:] >= Content.NUMBER).any()
        if not (self.columns and len(self.rows)):
            return
        is_suspect = bool(self.hinted.any()) or evidence.may_sum_near(self._live())
        # Once the groups' totals above are known, the grand total below adds up, and vice versa.
        for turn, step in enumerate([-1, 1] * 3):
            if not self._walk(step, is_suspect) and turn:
                break
        self._levels_of_totals()
        self._sum_of_the_rest()
        self._weighted_means()
        self._last_statistics()

    def _numbers(self, rows: Ints) -> Floats:
        """Of rows that rise or fall."""
        step = -1 if len(rows) and rows[0] > rows[-1] else 1
        picks = as_slice(rows[::step])
        return np.array([column[picks][::step] for column in self.columns]).T

    def _live(self) -> list[Floats]:
        """The columns, without the summaries that are known so far."""
        picks = as_slice(self.rows[~self.found[self.rows]] if self.found.any() else self.rows)
        return [column[picks] for column in self.columns]

    def _walk(self, step: int, is_suspect: bool) -> bool:
        """Finds summaries of the rows that follow them in this direction, from block to block."""
        rows = self.rows[::step]
        far = len(rows) > SHORT_BLOCK and evidence.may_sum_far([c[::step] for c in self._live()])
        if not (far or is_suspect or self.found.any()):
            return False
        hints = np.flatnonzero(self.hinted[rows]).tolist()
        links: dict[int, tuple[Match, Ints]] = {}
        taken, unmatched, i, misses = self.found.copy(), list[int](), 0, 0
        while i < len(rows) and len(unmatched) < 4 * (FIRST_ROWS + 2 * len(links)):
            next_hint = hints[k] if (k := bisect_left(hints, i + 1)) < len(hints) else len(rows)
            if not taken[row := rows[i]]:
                reach = next_hint - i if far or self.labelled[row] else 0
                link = self._match(rows[i:], taken, reach)
                if link and (link[0].size > 1 or self.labelled[row]):
                    links[row], taken[row], misses = link, True, 0
                    i += 1 + abs(int(np.diff(np.searchsorted(self.rows, [row, link[1][-1]]))[0]))
                    continue
                # A copy of the next row may be the total of a group of one: that is told last.
                unmatched.append(i)
                misses = 0 if link else misses + 1
            i = next_hint if misses >= FIRST_ROWS else i + 1
        for i in reversed(unmatched) if taken.any() else ():
            if link := self._match(rows[i:], taken, len(rows) if far or links else 0):
                links[rows[i]], taken[rows[i]] = link, True
        return self._accept(links)

    def _match(self, rows: Ints, taken: Bools, reach: int) -> tuple[Match, Ints] | None:
        """The block that the first row sums up. Short blocks are tried first, to stay linear."""
        values, labelled = self._numbers(rows[:1])[0], bool(self.labelled[rows[0]])
        size = SHORT_BLOCK
        while True:
            near = rows[1 : size + 1]
            edges = np.append((taken[rows[2 : size + 2]] | self.hinted[rows[2 : size + 2]]), True)
            edges, block = edges[: len(near)][~taken[near]], near[~taken[near]]
            parts = self._numbers(block)
            match = best_match(values, parts, edges, labelled) if len(block) else None
            # Unlabelled blocks may be weak, since they count together if they tile the table.
            is_sure = match and (match.at_edge or not (labelled or size < reach))
            if match and match.bits > (0 if is_sure else _BARE):
                break
            if size >= reach:
                return None
            size *= 16
        if not labelled and match.has_sums and match.size > 1 and len(parts) > 2:
            # In a doubling or Fibonacci series, the next row is a sum too.
            inner = best_match(parts[0], parts[1:], edges[1:], False)
            if inner and inner.has_sums and inner.size > 1 and 2 * inner.bits > match.bits:
                return None
        return match, block[: match.size]

    def _accept(self, links: dict[int, tuple[Match, Ints]]) -> bool:
        """Keeps the matches that are beyond chance: each alone, or all together if they tile."""
        if not links:
            return False
        covered = self.found | self.labelled
        for row, (_, block) in links.items():
            covered[row] = covered[block] = True
        pooled = sum(m.bits - math.log2(m.size) for m, _ in links.values() if m.size > 1)
        tiles = pooled >= _BARE and (~covered[self.rows]).sum() <= (len(links) > 2)
        agreeing = Counter(x.text for r, x in self.labels.items() if r in links or self.found[r])
        for row, (match, _) in links.items():
            label, needed = self.labels.get(row), float(_HINTED if self.hinted[row] else _BARE)
            if label and 2 * agreeing[label.text] <= self.uses[label.text]:
                needed = _BARE  # most rows with this label are cases
            elif label and label.kind in ("whole", "sum" if match.has_sums else "mean"):
                # Amid the rows, All Saints and Mean Girls are names, and a mean is easily met.
                is_plain = label.is_bare or match.has_sums or row in self.rows[-FIRST_ROWS:]
                needed = _LABELLED if is_plain else needed
            if not match.at_edge:  # any of many blocks might have matched
                needed = _BARE + 4 + math.log2(match.size)
            if tiles or (match.bits >= needed and (match.size > 1 or needed == _LABELLED)):
                self.found[row] = True
            elif match.at_edge and match.bits >= _HINTED and match.size > 1:
                self.near_misses.add(row)
        return bool(self.found[list(links)].any())

    def _levels_of_totals(self) -> None:
        """Rows such as Sex = Total, wherever they lie. Who names that column may want them."""
        for is_total in (level for each in self.unnamed for level in _total_levels(each.cells)):
            live = self.numbered & ~self.found
            totals, parts = live & is_total, live & ~is_total
            # Against a single other level, the sums of a balanced experiment would match.
            if 4 <= 2 * totals.sum() <= parts.sum():
                sums = np.nansum(self._numbers(np.flatnonzero(totals)), axis=0)
                is_last = np.arange(parts.sum()) == parts.sum() - 1
                match = best_match(
                    sums.round(9), self._numbers(np.flatnonzero(parts)), is_last, True
                )
                if match and match.at_edge and match.has_sums and match.bits >= _HINTED:
                    self.found |= totals
                    self.among_cases.update(np.flatnonzero(totals).tolist())

    def _sum_of_the_rest(self) -> None:
        """A total that was sorted in among its parts, as World is, or has rates beside its sums."""
        if len(self.rows) > _MOST_SORTED and not self.labelled.any():
            return
        rows = self.rows[~self.found[self.rows]]
        for i in evidence.outsized_rows(self._live()) if len(rows) > 2 else ():
            numbers, is_last = self._numbers(rows), np.arange(len(rows) - 1) == len(rows) - 2
            match = best_match(numbers[i], np.delete(numbers, i, axis=0), is_last, True)
            needed = _HINTED if self.hinted[rows[i]] else _BARE
            if match and match.at_edge and match.bits >= needed:
                self.found[rows[i]] = True
                self.among_cases.add(rows[i])

    def _weighted_means(self) -> None:
        """A PivotTable's group rows, known by its headers or by labels such as East Total."""
        names, marked = pivots.name_columns(self.table), self.found.copy()
        if names:
            marked |= pivots.group_places(self.table, names, self.labelled)
            is_pivot = self.labelled.any() or marked.sum() > 1
        else:
            marked[self.subtotals] = True
            is_pivot = len({self.labels[row].text for row in self.subtotals}) > 1
        if is_pivot and pivots.lie_within_groups(marked[self.rows], self._numbers(self.rows)):
            self.found = marked

    def _last_rows(self) -> list[tuple[int, int]]:
        """The last rows that are no summaries so far, with their places from the end."""
        last = self.rows[-_LAST_ROWS:].tolist()
        return [(i, row) for i, row in enumerate(last, -len(last)) if not self.found[row]]

    def _own_label(self, row: int) -> Label | None:
        """The row's label, unless other rows share it."""
        label = self.labels.get(row)
        return label if label and self.uses[label.text] == 1 else None

    def _last_statistics(self) -> None:
        """Rows such as Median or N, known by a label or by following the table's own summary."""
        for i, row in self._last_rows():
            label = self._own_label(row)
            # Alone, "Max Weber" is a name even where he has the highest numbers.
            if (label and (label.is_bare or row + 1 in self.labels)) or self._follows_summary(i):
                data = self.rows[:i][~self.found[self.rows[:i]]]
                values = self._numbers(np.array([row]))[0]
                self.found[row] = evidence.are_statistics(values, self._numbers(data))

    def _follows_summary(self, i: int) -> bool:
        """Whether the table's only summaries stand right above the row this far from the end."""
        above = self.rows[:i]
        if not (len(above) and self.found[above[-1]]) or above[-1] in self.among_cases:
            return False
        count = np.count_nonzero(self.found & self.numbered)
        return bool(count < len(above) and self.found[above[-count:]].all())

    def notes(self) -> Iterator[str]:
        table, found = self.table, np.flatnonzero(self.found).tolist()
        for row in found[-_LAST_ROWS:]:
            label = self.labels.get(row)
            reason = f"it is labelled {quoted(label.text)}" if label else "it sums up other rows"
            yield f"Left out {table.row_label(row)}: {reason}."
        if len(found) > _LAST_ROWS:
            yield f"Left out {len(found) - _LAST_ROWS:,} more subtotal rows."
        for row in [row for row in self.subtotals if not self.found[row]][:1]:
            if label := self._own_label(row):
                yield f"{label.field.holds(row)}, but does not sum up the rows shown. It was kept."
        yield from self._hidden_groups()
        for i, row in (last := self._last_rows()):
            numbers, label = f"The numbers in {table.row_label(row)}", self._own_label(row)
            if self._follows_summary(i) and np.isfinite(self.columns[0][row]):
                yield self._doubt(row, f"{numbers} follow a summary row")
            elif label and label.is_bare and label.kind in ("sum", "mean") and i == last[-1][0]:
                doubt = f"its numbers are not the {label.kind}s of those above"
                yield self._doubt(row, f"{label.field.holds(row)}, but {doubt}")
            elif row in self.near_misses:
                yield f"{numbers} sum up other rows, but that may be chance. The row was kept."

    def _doubt(self, row: int, cause: str) -> str:
        """Asks whether the data ends before this row. Where it cannot ask, it gives a note."""
        if self.rules.chosen:
            return f"{cause}. The row was kept: leave it out of the range if it is no case."
        cases = np.flatnonzero(~self.found)
        without = block_choice(self.table, cases[cases < row], self.rules.header, "Stop above it")
        keeping = block_choice(self.table, cases, self.rules.header, "Keep it")
        raise ask(self.table, cause, [without, keeping])

    def _hidden_groups(self) -> Iterator[str]:
        table, names = self.table, pivots.name_columns(self.table)
        if not names or self.rules.summaries or not self.columns:
            return
        if pivots.may_hide_groups(table, names, self.found, np.column_stack(self.columns)):
            cause = (
                f"The PivotTable from {names[0].address(0)} may have rows for groups, which "
                "cannot be told from cases. If so, show it in tabular form or without subtotals"
            )
            if not table.path:
                raise DataError(f"{cause}. If not, rename its first column.")
            if not self.rules.chosen:
                rows = np.flatnonzero(~self.found)
                raise ask(table, cause, [block_choice(table, rows, self.rules.header, "All")])
            yield f"{cause}."
