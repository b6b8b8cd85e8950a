"""Whether a dot or a comma sets off a column's decimals, and so the other its thousands."""

import numpy as np

from xlreg.data.columns.census import Census, holds_numbers
from xlreg.data.columns.gaps import reject
from xlreg.data.columns.spelling import has_currency, shape_of
from xlreg.data.columns.texts import Group, Ints
from xlreg.data.columns.typed import Conventions, Field
from xlreg.data.limits import HEAD_ROWS
from xlreg.data.places import quoted
from xlreg.errors import Choice

_MARKS = {".": "dot", ",": "comma"}


def decimal_marks(field: Field) -> set[str]:
    """The decimal marks that a column's own digits prove."""
    is_spelled = field.cells.ids is not None and holds_numbers(field)
    return set(_proofs(Census(field))) if is_spelled else set()


def decimal_mark(
    census: Census, conventions: Conventions, fitted: str | None, notes: list[str]
) -> str | None:
    """The column's decimal mark; None if no number in it depends on that."""
    field, proofs, given = census.field, _proofs(census), conventions.decimal
    doubtful = [group for group, number in census.numbers if number.ambiguous]
    if given and (doubtful or len(proofs) > 1):
        wrong = census.rows(g.members for g, number in census.numbers if given not in number.marks)
        reject(wrong, f'but the decimal mark is "{given}"', "Correct the cell")
        return given
    if len(proofs) > 1:
        cause = (
            f"{field.holds(proofs['.'])} and {field.holds(proofs[','])}, so {field.name} has two "
            "decimal marks. Correct the cells that are wrong."
        )
        choices = [
            Choice(f"Keep those with a decimal {name}", {"decimal": mark, "skip_bad": True})
            for mark, name in _MARKS.items()
        ]
        raise field.question(max(proofs.values()), cause, choices)
    if proofs or not doubtful:
        return next(iter(proofs), None)
    heads = (f._replace(cells=f.cells.take(slice(HEAD_ROWS))) for f in conventions.neighbours)
    marks = set().union(*map(decimal_marks, heads)) or set(conventions.usual_mark or fitted or "")
    return _mark_from_outside(census, doubtful, marks, notes)


def _proofs(census: Census) -> dict[str, int]:
    """For each decimal mark that the digits prove, a row that proves it."""
    texts: dict[str, list[Ints]] = {}
    for group, number in census.numbers:
        if len(number.marks) == 1:
            texts.setdefault(number.marks, []).append(group.members)
        elif number.ambiguous:  # nobody writes 0,123 for 123
            start, stop = number.digits
            if (zero := group.digits(start, start + 1)[0] == ord("0")).any():
                texts.setdefault(group.shape[start:stop].strip("0"), []).append(group.members[zero])
    rows = {mark: census.rows(members) for mark, members in texts.items()}
    cells = census.cells
    if cells.decimal and census.numbers and (fractions := np.modf(cells.numbers)[0] ** 2 > 0).any():
        rows[cells.decimal] = fractions
    return {mark: int(proving.argmax()) for mark, proving in rows.items()}


def _mark_from_outside(
    census: Census, doubtful: list[Group], marks: set[str], notes: list[str]
) -> str:
    commas = [group for group in doubtful if "," in group.shape]
    if len(commas) == len(doubtful) and {"£", "$"} & census.units.keys():
        return "."  # no price has a decimal comma and three places
    row = int(census.rows([(commas or doubtful)[0].members]).argmax())
    text = census.cells.text(row)
    if len(marks) > 1 or (not marks and (commas or _dots_may_group(census))):
        cause = f"{census.field.holds(row)}, where the mark may set off decimals or thousands."
        choices = [Choice(f"It sets off {_role(text, mark)}", {"decimal": mark}) for mark in _MARKS]
        raise census.field.question(row, cause, choices)
    mark = next(iter(marks), ".")
    if commas or mark == ",":
        notes.append(
            f"{census.name}: the mark in {quoted(text)} was read as setting off "
            f"{_role(text, mark)}, going by the rest of the data; decimal= (--decimal) "
            "changes that."
        )
    return mark


def _role(text: str, decimal: str) -> str:
    """What the mark between the digits of a text does, under this decimal mark."""
    return "decimals" if f"0{decimal}0" in shape_of(text) else "thousands"


def _dots_may_group(census: Census) -> bool:
    """Whether a column in which every dot has three digits after it is unlike measurements."""
    if census.units.keys() - {"%"}:
        return True
    digits = [(n.ambiguous, group.integers(*n.digits)) for group, n in census.numbers]
    dotted = np.concatenate([values for ambiguous, values in digits if ambiguous])
    if has_currency(census.name) and 2 * np.count_nonzero(dotted % 10) < len(dotted):
        return True
    stored = np.abs(census.cells.numbers[~np.isnan(census.cells.numbers)])
    whole = np.concatenate([stored, *(values for ambiguous, values in digits if not ambiguous)])
    if not len(whole) or (whole % 1).any():
        return False
    # Whoever writes 2 for 2.000 writes 1.15 for 1.150; and 850 is out of scale beside 1.155.
    return bool((dotted % 10 == 0).any() or whole.max() > 10 * np.median(dotted) / 1000)
