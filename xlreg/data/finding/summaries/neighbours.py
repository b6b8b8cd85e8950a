"""Summaries of the block of rows above or below them."""

import math
from bisect import bisect_right
from collections import Counter

import numpy as np

from xlreg.data.columns.texts import Bools, Ints
from xlreg.data.finding.summaries import evidence
from xlreg.data.finding.summaries.candidates import BARE, HINTED, LABELLED, Candidates
from xlreg.data.finding.summaries.evidence import FIRST_ROWS, SHORT_BLOCK, Match, best_match

Links = dict[int, tuple[Match, Ints]]  # for each row that matches, the block that it sums up
_MOST_SUMMING = 50  # where more rows add up, they either tile the table or are its nature
_LEAST_SURPLUS = 6  # bits, from which several such rows count together


def find_beside(search: Candidates) -> None:
    if len(search.cases()) < 2:
        return
    is_marked = bool(search.labels.hinted.any() or search.found.any())
    is_suspect = is_marked or evidence.may_sum_near(search.columns_at(search.rows))
    for step in (-1, 1):
        far = evidence.may_sum_far(search.columns_at(search.cases()[::step]))
        if is_suspect or far:
            _accept(search, _walk(search, search.rows[::step], far))
    for step in (-1, 1) if search.is_short else ():
        _find_amid(search, search.cases()[::step])


def _find_amid(search: Candidates, rows: Ints) -> None:
    """Sums that no label or edge points to. Any row might have matched, so they need more."""
    places, surplus = evidence.summing_rows(search.columns_at(rows)), {}
    for i in places if len(places) <= _MOST_SUMMING else ():
        link = _match(search, rows[i:], search.found, 0)
        if link and (bits := link[0].digit_bits - math.log2(2 * len(rows))) > _LEAST_SURPLUS:
            surplus[rows[i]] = bits - _LEAST_SURPLUS
    if sum(surplus.values()) + _LEAST_SURPLUS >= BARE:
        search.found[list(surplus)] = True
        search.among_cases.update(surplus)


def _walk(search: Candidates, rows: Ints, far: bool) -> Links:
    """Tries the first rows, each row that follows a block, and those with a hint."""
    labelled = search.labels.labelled
    hints = [*np.flatnonzero(search.labels.hinted[rows]).tolist(), len(rows)]
    links: Links = {}
    taken, unmatched, i, misses = search.found.copy(), list[int](), 0, 0
    while i < len(rows) and len(unmatched) < 4 * (FIRST_ROWS + 2 * len(links)):
        next_hint = hints[bisect_right(hints, i)]
        if not taken[row := rows[i]]:
            link = _match(search, rows[i:], taken, next_hint - i if far or labelled[row] else 0)
            if link and (link[0].size > 1 or labelled[row]):
                links[row], taken[row], misses = link, True, 0
                i += 1 + abs(int(np.diff(np.searchsorted(search.rows, [row, link[1][-1]]))[0]))
                continue
            # A copy of the next row may be the total of a group of one: that is told last.
            unmatched.append(i)
            misses = 0 if link else misses + 1
        i = next_hint if misses >= FIRST_ROWS else i + 1
    for i in reversed(unmatched) if taken.any() else ():
        link = _match(search, rows[i:], taken, len(rows) if far or links else 0)
        if link and (link[0].at_edge or link[0].bits > BARE):  # a total of groups ends with one
            links[rows[i]], taken[rows[i]] = link, True
    return links


def _match(search: Candidates, rows: Ints, taken: Bools, reach: int) -> tuple[Match, Ints] | None:
    """The block that the first row sums up. Short blocks are tried first, to stay linear."""
    values, labelled = search.values(rows[0]), bool(search.labels.labelled[rows[0]])
    size = SHORT_BLOCK
    while True:
        near, after = rows[1 : size + 1], rows[2 : size + 2]
        edges = np.append(taken[after] | search.labels.hinted[after], True)
        edges, block = edges[: len(near)][~taken[near]], near[~taken[near]]
        parts = search.numbers(block)
        match = best_match(values, parts, edges, labelled) if len(block) else None
        # Unlabelled blocks may be weak, since they count together if they tile the table.
        is_sure = match and (match.at_edge or not (labelled or size < reach))
        if match and match.bits > (0 if is_sure else BARE):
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


def _accept(search: Candidates, links: Links) -> None:
    """Keeps the matches that are beyond chance: each alone, or all together if they tile."""
    labels, found = search.labels, search.found
    covered = found | labels.labelled
    for row, (_, block) in links.items():
        covered[row] = covered[block] = True
    pooled = sum(m.bits - math.log2(m.size) for m, _ in links.values() if m.size > 1)
    tiles = pooled >= BARE and (~covered[search.rows]).sum() <= (len(links) > 2)
    agreeing = Counter(x.text for row, x in labels.items() if row in links or found[row])
    for row, (match, _) in links.items():
        label, needed = labels.get(row), float(HINTED if labels.hinted[row] else BARE)
        if label and 2 * agreeing[label.text] <= labels.uses[label.text]:
            needed = BARE  # most rows with this label are cases
        elif label and label.kind in ("whole", "sum" if match.has_sums else "mean"):
            # Amid the rows, All Saints and Mean Girls are names, and a mean is easily met.
            is_plain = label.is_bare or match.has_sums or row in search.rows[-FIRST_ROWS:]
            needed = LABELLED if is_plain else needed
        if not match.at_edge:  # any of many blocks might have matched
            needed = BARE + 4 + math.log2(match.size)
        if tiles or (match.bits >= needed and (match.size > 1 or needed == LABELLED)):
            found[row] = True
        elif match.at_edge and match.bits >= HINTED and match.size > 1:
            search.near_misses.add(row)
