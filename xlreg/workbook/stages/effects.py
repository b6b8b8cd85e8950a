"""The changes that sentences describe: combinations of coefficients, with their errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlreg.report.effect import Effect
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.text import significant
from xlreg.workbook.stages.dropped import BASE
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


class Changes(NamedTuple):
    """A row for each effect."""

    size: Ref
    error: Ref
    is_seen: Ref  # 0 if the effect needs a dropped column of its own predictor
    included: Ref  # how many dropped columns of other predictors move with it
    included_place: Ref  # in X, if there is just one
    chances: Ref | None  # as text, in two columns: before the change and after it


def write_changes(model: Solved, effects: Sequence[Effect]) -> Changes:
    page, columns, factor, coding = model.at.page, model.columns, model.factor, model.columns.coding
    page.heading("For the sentences")
    page.note(
        "Each sentence compares two cases. A row below is the difference between their rows of X. "
        "The data shows that change only if it keeps to each rule by which a column is dropped.",
        theme.ASIDE,
    )
    labels = [f"Sentence {k}" for k in range(1, len(effects) + 1)]
    differences, is_own = np.zeros((2, len(effects), len(columns.labels)))
    reads = [set(), *(set(feature.columns) for feature in coding.features)][1 - coding.intercept :]
    for k, effect in enumerate(effects):
        differences[k, [*effect.weights]] = [*effect.weights.values()]
        is_own[k] = [not names.isdisjoint(effect.about.columns) for names in reads]
    steps = page.table(labels, "Difference").values(columns.labels, differences, "effect_steps")
    own = page.table(labels, "Its own column?").values(columns.labels, is_own, style=theme.PLAIN)

    # A level that has taken over as the base has no column, and needs none.
    scaled = f"({steps}*TRANSPOSE(({model.dropped.kinds}<>{BASE})/{factor.scaling.scales}))"
    gap = f"ABS(MMULT({scaled},MMULT({factor.inverse},{factor.in_z}))-{scaled})"
    length = f"MMULT(ABS({scaled}),{columns.ones})"
    broken = f"({gap}>1E-6*{length})*(1-{factor.in_use})"
    seen = f"SIGN({length})*(MMULT({broken}*{own},{columns.ones})=0)"
    in_z = f"MMULT({steps},{model.gram.basis.from_z})"
    variance = columns.sandwich_diagonal(in_z, model.uncertainty.covariance)
    table = page.table(labels)
    size = table.formula(
        "Change", f"MMULT({steps},{model.projection.coefficients})", "effect_sizes"
    )
    return Changes(
        size,
        table.formula("Standard error", f"SQRT(ABS({variance}))"),
        table.formula("Can be seen?", seen, style=theme.PLAIN),
        table.formula("Rules broken", f"MMULT({broken},{columns.ones})", style=theme.PLAIN),
        table.formula(
            "By column", f"MMULT({broken},TRANSPOSE({columns.number}))", style=theme.PLAIN
        ),
        _write_chances(model, effects, labels, size),
    )


def _write_chances(
    model: Solved, effects: Sequence[Effect], labels: list[str], size: Ref
) -> Ref | None:
    if model.likelihood is None or effects[0].start is None:
        return None
    page, mean = model.at.page, model.likelihood.outcomes.mean
    table = page.table(labels, "The first case")
    start = table.values(model.columns.labels, np.array([effect.start for effect in effects]))
    line = f"(MMULT({start},{model.projection.coefficients})+{effects[0].shift!r})"
    before, after = (
        table.formula(label, f"100*{mean(at)}")
        for label, at in (("Percent before", line), ("Percent after", f"({line}+{size})"))
    )
    is_close = f"{significant(f'@{before}', 2)}={significant(f'@{after}', 2)}"
    digits = table.formula("Digits", f"IF({is_close},3,2)", style=theme.PLAIN)
    texts = table.ahead(2)
    for label, percent in (("Before", before), ("After", after)):
        table.formula(label, f'{significant(f"@{percent}", f"@{digits}")}&"%"', style=theme.PLAIN)
    return texts
