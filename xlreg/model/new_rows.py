"""New rows, coded as the fitted ones were."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from xlreg.data import fold
from xlreg.errors import DataError
from xlreg.matrix import Floats, LowParts
from xlreg.model.categories import OTHER, Category
from xlreg.model.design import Design, why_undefined
from xlreg.model.expressions import Expression
from xlreg.model.levels import Codes, list_levels
from xlreg.model.source import Positions, Source
from xlreg.model.terms import Cases, Feature

# A workbook fills these blanks with formulas.
COUNTS_AS_OTHER = '{rows_have} {category} "{label}", so it counts as ' + OTHER


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows that could be coded, with their X; and for any row, what there is to say of it."""

    rows: Positions
    cases: Cases
    x: Floats
    x_low: LowParts
    offset: Floats | float
    remarks: dict[int, list[str]]


def code_new_rows(
    design: Design, source: Source, wanted: Positions | None = None, skip_bad: bool = False
) -> NewRows:
    """A row with a gap is passed over. One with a bad value raises, unless `skip_bad`."""
    coder = _Coder(design, source, skip_bad)
    if wanted is not None:
        coder.asked = np.isin(np.arange(source.count), wanted)
        coder.usable = coder.asked.copy()
    numbers, codes = {}, {}
    for each in design.model.predictors:
        if isinstance(each, Category):
            codes[each.label] = coder.codes(each)
            gaps = each.read(source).missing
        else:
            numbers[each.key], gaps = each.read(source), each.gaps(source)
        for row in gaps[coder.asked[gaps]].tolist():
            coder.remarks[row].append(each.why_missing(source, row))
        coder.usable[gaps] = False
    cases, offset = Cases(source.count, numbers, codes), design.model.offset
    for part in design.coding.features:
        if not part.is_as_typed:
            coder.refuse_undefined(part, part.evaluate(cases))
    if offset:
        coder.refuse_undefined(offset, offset.evaluate(numbers))
    rows = np.flatnonzero(coder.usable)
    cases = cases.take(rows)
    x, shift = design.coding.matrix(cases), offset.evaluate(cases.numbers) if offset else 0.0
    return NewRows(rows, cases, x, design.coding.rounded_away(cases, x), shift, coder.remarks)


class _Coder:
    def __init__(self, design: Design, source: Source, skip_bad: bool) -> None:
        self.design, self.source, self.skip_bad = design, source, skip_bad
        self.asked, self.usable = np.ones((2, source.count), bool)
        self.remarks: dict[int, list[str]] = defaultdict(list)

    def codes(self, category: Category) -> Codes:
        labels, levels = category.read(self.source), self.design.coding.levels[category.label]
        codes = category.codes(labels, levels)
        fitted = category.read(self.design.sample.source)
        present = np.unique(fitted.codes[self.design.positions]).tolist() if category.pool else []
        seen = {fold(level) for level in (*levels, *(fitted.levels[code] for code in present))}
        unseen = [code for code, level in enumerate(labels.levels) if fold(level) not in seen]
        for row in np.flatnonzero(np.isin(labels.codes, unseen) & (codes >= 0)).tolist():
            level = labels.levels[labels.codes[row]]
            self.remarks[row].append(
                COUNTS_AS_OTHER.format(rows_have="no row has", category=category.label, label=level)
            )
        for row in np.flatnonzero((codes < 0) & (labels.codes >= 0) & self.asked).tolist():
            self.refuse(
                row,
                f'{self.source.address(labels, row)} holds "{labels.levels[labels.codes[row]]}", a '
                "category that the model has not seen",
                f"{category.label} can be {list_levels(levels)}.",
            )
        return codes

    def refuse_undefined(self, part: Feature | Expression, values: Floats) -> None:
        for row in np.flatnonzero(~np.isfinite(values) & self.usable).tolist():
            self.refuse(row, why_undefined(part, self.source, row), "Correct it or leave it blank.")

    def refuse(self, row: int, cause: str, advice: str) -> None:
        if not self.skip_bad:
            raise DataError(f"{cause}. {advice}")
        self.usable[row] = False
        self.remarks[row].append(cause)
