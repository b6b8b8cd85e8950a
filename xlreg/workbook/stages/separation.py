"""Why a logistic or Poisson model has no answer after an edit, in words."""

import math
from collections.abc import Iterator

from xlreg.api import Fit
from xlreg.model import Category
from xlreg.stats.likelihood import NOT_SETTLED, NOTHING_TO_EXPLAIN
from xlreg.stats.separation import ALL_ROWS, NO_ESTIMATE, ONE_SIDED, ONLY_ROW, outcome_in_words
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import NOWHERE, first_place, index
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import Branch, first_of, live, short, when
from xlreg.workbook.stages.data_guards import data_row
from xlreg.workbook.stages.inputs import WorkingSheets
from xlreg.workbook.stages.likelihood import Maximum
from xlreg.xlsx import Ref, quote

# By then all but the runaway effects have settled, and rounding has not yet blurred the step.
TELLING_ROUND = 15
MAX_WEIGHTED_INFLATION = "1E+7"  # past it, a standard error would keep fewer than eight digits


def write_failures(at: WorkingSheets, maximum: Maximum, fit: Fit) -> list[Branch]:
    """The tests that leave no answer, each with its message, the plainest first."""
    page, outcomes, gram = at.page, maximum.outcomes, maximum.gram
    columns, label = gram.basis.design.columns, short(fit.response.label, 40)
    rows, y = columns.inputs.rows, outcomes.y
    page.heading("Is there a best line?")
    low, high = outcomes.family.bounds
    outside = f"({y}<{low:g})" + f"+({y}>{high:g})" * math.isfinite(high)
    first = first_place(f"IFERROR(1*{outside},0)", rows.position)
    wrong = page.fact("First impossible outcome", first, style=theme.POSITION)
    row = data_row(columns.inputs.data, wrong)
    impossible = f'{row}&": "&{label}&" is "&{index(y, wrong)}&' + quote(
        f", but {outcomes.family.rule}."
    )
    bounds = [bound for bound in (low, high) if math.isfinite(bound)]
    others = "*".join(f"SUMPRODUCT({rows.used},1*({y}<>{bound:g}))" for bound in bounds)
    varies = page.fact("Any rows that differ?", f"SIGN({others})", style=theme.PLAIN)

    padded = f"{gram.matrix}*{gram.inverse}*{columns.identity}"
    inflation = page.fact("Inflation by the weights", f"IFERROR(MAX(ABS({padded})),1E+99)")
    unsettled = quote(
        f"{NOT_SETTLED.format(rounds=maximum.rounds.settled.rows)}. Undo the edit, or run xlreg "
        "on the data."
    )
    uneven = quote(
        "Some rows are so nearly certain, or weigh so much more than others, that a spreadsheet "
        "loses too many digits. Undo the edit, or run xlreg on the data."
    )
    return [
        (f"{wrong}<{NOWHERE}", impossible),
        (f"{varies}=0", live(NOTHING_TO_EXPLAIN, response=label)),
        *_one_sided_levels(page, maximum, fit, bounds),
        (f"{maximum.has_settled}=0", first_of(_runaway(at, maximum, label), otherwise=unsettled)),
        (f"{inflation}>{MAX_WEIGHTED_INFLATION}", uneven),
    ]


def _one_sided_levels(
    page: Page, maximum: Maximum, fit: Fit, bounds: list[float]
) -> Iterator[Branch]:
    columns = maximum.gram.basis.design.columns
    rows, messages = columns.inputs.rows, []
    for term in columns.coding.terms:
        if len(term.factors) > 1 or not isinstance(category := term.factors[0], Category):
            continue
        levels = rows.levels[category.label]
        members = f"1*({levels.numbers}=TRANSPOSE({rows.level_numbers[category.label]}))"
        for bound in bounds:
            outcome = outcome_in_words(fit.design, bound)
            others = f"MMULT({members},{rows.used}*({maximum.outcomes.y}<>{bound:g}))"
            first = first_place(f"({others}=0)*{levels.counts}", levels.numbers)
            level = page.fact(f"{category.label}: always {bound:g}", first, style=theme.POSITION)
            size = index(levels.counts, level)
            name = f"LEFT({index(levels.texts, level)},40)"
            all_rows = live(ALL_ROWS, count=f"FIXED({size},0)")
            text = live(
                ONE_SIDED,
                outcome=short(outcome),
                rows=f"IF({size}=1,{quote(ONLY_ROW)},{all_rows})",
                condition=f'{short(category.label, 40)}&" is "&{name}',
            )
            messages.append(when(f"{level}<{NOWHERE}", text))
    if messages:
        found = page.table(len(messages)).cells("One-sided level", messages, style=theme.REMARK)
        place = first_place(f'1*({found}<>"")', f"ROW({found})-ROW({found[0, 0]})+1")
        earliest = page.fact("The first of them", place, style=theme.POSITION)
        advice = quote(f". {NO_ESTIMATE} Undo the edit, or set Include to 0 in those rows.")
        yield f"{earliest}<{NOWHERE}", f"{index(found, earliest)}&{advice}"


def _runaway(at: WorkingSheets, maximum: Maximum, label: str) -> Branch:
    """Whether a late step still takes some rows towards certainty, at no cost to any other."""
    page, basis, y = at.page, maximum.gram.basis, maximum.outcomes.y
    columns, step = basis.design.columns, maximum.rounds.steps[:, TELLING_ROUND - 1]
    low, high = maximum.outcomes.family.bounds
    towards = "(" + f"({y}={high:g})" * math.isfinite(high) + f"-({y}={low:g}))"
    move = f"MMULT({basis.z},{step})"
    gain = f"IF({maximum.has_settled}=1,0,{towards}*{move}-({towards}=0)*ABS({move}))"
    gains = at.table.formula("Gain in certainty", gain)
    is_free = f"IFERROR((MAX({gains})>0.1)*(MIN({gains})>-1E-5*MAX({gains})),0)"
    separated = page.fact("Separated?", is_free, "is_separated", theme.PLAIN)
    certain = f"1*({gains}>0.1)"
    count = page.fact("Rows made certain", f"SUM({certain})", style=theme.COUNT)
    first = first_place(certain, columns.inputs.rows.position)
    example = page.fact("The first of them", first, style=theme.POSITION)

    places = f"TRANSPOSE({columns.number})"
    speed = f"ABS(MMULT({basis.from_z},{step}))*{basis.factor.scaling.lengths}"
    slopes = f"{speed}*({places}>{columns.coding.intercept:d})"
    table = page.table(columns.labels)
    alone = table.cells("Decides alone?", _deciding_alone(maximum, separated), style=theme.PLAIN)
    speeds = table.formula("Runs away by", f"IF(SUM({alone})>0,{alone},{slopes})")
    fastest = page.fact("The fastest", first_place(f"1*({speeds}=MAX({speeds}))", places))
    running = page.fact("Columns that run away", f"SUM(1*({speeds}>MAX({speeds})/100))")
    text = (
        f'LEFT({index(columns.names, fastest)},40)&IF({running}>1," and other columns decide ",'
        f'" decides ")&{label}&" without a miss in "&FIXED({count},0)&" of the rows, such as "&'
        f"{data_row(columns.inputs.data, example)}&{quote(f'. {NO_ESTIMATE}')}"
    )
    return f"{separated}=1", text


def _deciding_alone(maximum: Maximum, separated: Ref) -> list[str]:
    """For each column of X, whether some value of it parts the yeses from the noes."""
    basis, y, (low, high) = maximum.gram.basis, maximum.outcomes.y, maximum.outcomes.family.bounds
    x, used = basis.design.x, basis.design.columns.inputs.rows.used
    not_low, not_high = f"{used}*({y}>{low:g})", f"{used}" + f"*({y}<{high:g})" * (high < math.inf)

    def is_below(these: str, those: str, column: Ref) -> str:
        return f"(MAX(IF({these}=1,{column},-1E+300))<=MIN(IF({those}=1,{column},1E+300)))"

    return [
        f"IF({separated}*{basis.factor.in_use[0, j]}=1,"
        f"{is_below(not_high, not_low, x[:, j])}+{is_below(not_low, not_high, x[:, j])},0)"
        if j >= basis.design.columns.coding.intercept
        else "0"
        for j in range(x.columns)
    ]
