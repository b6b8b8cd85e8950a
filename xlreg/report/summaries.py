"""Which tables and sentences make up each printed report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from xlreg import stats
from xlreg.data import Labels, Numbers
from xlreg.errors import XlregError
from xlreg.model import Category, Role, Term
from xlreg.report import tables
from xlreg.report.certainty import sentences, sentences_title
from xlreg.report.effects import effects
from xlreg.report.equation import equation
from xlreg.report.notes import all_notes
from xlreg.report.sections import Cell, Column, Grid, Remarks, Section
from xlreg.report.wording import count
from xlreg.stats import Analysis, Prediction, Score

CASES_SHOWN, INPUTS_SHOWN, MOST_CORRELATED = 60, 8, 10
MOST_LEVELS_SHOWN, LONG_MODEL = 12, 40
HOW_TO_COMPARE = (
    "Leave-one-out error is how far off a prediction is for a row that the fit has not seen. "
    "For it and for AIC lower is better, and both compare between log and plain models. "
    "R² does not: it is measured on each model's own response."
)
HOW_TO_COMPARE_FORECASTS = (
    "Forecast error comes from fitting each model afresh at many points in the later half of the "
    "series, and forecasting up to a season ahead from each. Lower is better."
)
NO_WINNER = (
    "No model is named the best. Each row's error is much like its neighbours', so leaving one "
    "row out flatters a model that merely follows them. Give time (--time), the column that orders "
    "the rows, to rank the models by their forecasts."
)


def summary(fit: Analysis, folded: bool = False) -> list[Section]:
    """`folded` gives a category with many levels one line."""
    design, long = fit.design, _long_terms(fit) if folded else []
    source = f" of {design.table.source}" if design.table.source else ""
    weighted = f", weighted by {design.weights_column}" if design.weights_column else ""
    title = f"{fit.family.title} on {count(fit.n, 'row')}{source}{weighted}"
    unfold = ["Long categories are folded. --all-levels, or fit.in_full, shows every level."]
    return [
        Remarks(title, [equation(fit, long)], "equation"),
        _folded(_naming_dropped(tables.coefficients(fit), fit), fit, long),
        *([] if fit.family.is_least_squares else [_naming_dropped(tables.ratios(fit, long), fit)]),
        tables.statistics(fit),
        tables.variation(fit),
        *([tables.holdout(held_out)] if (held_out := stats.holdout_of(fit)) else []),
        *_waiting(fit),
        Remarks(sentences_title(fit), _sentences(fit, long), "sentences"),
        Remarks("Notes", [*all_notes(fit), *unfold * bool(long)], "notes"),
    ]


def diagnostics(fit: Analysis) -> list[Section]:
    """New sections go at the end: cell formulas point into REG_DIAGNOSTICS by row."""
    numbers = [each for each in fit.design.model.inputs if not isinstance(each, Category)]
    sections: list[Section] = [
        tables.term_tests(fit),
        tables.inflation(fit),
        tables.checks(fit),
        tables.influence(fit),
        tables.importance(fit),
    ]
    if 2 < len(numbers) <= MOST_CORRELATED:
        matrix = stats.correlations([fit.design.cases.numbers[each.key] for each in numbers])
        sections.append(tables.correlations([each.label for each in numbers], matrix))
    return sections


def _naming_dropped(grid: Grid, fit: Analysis) -> Grid:
    """A reader gets a word where a formula gets NaN, as on a workbook's Summary."""
    dropped = {fit.terms[position] for position in fit.determined_by}
    rows = [
        (term, "dropped" if term in dropped else value, *rest) for term, value, *rest in grid.rows
    ]
    return replace(grid, rows=rows)


def _long_terms(fit: Analysis) -> list[Term]:
    most = MOST_LEVELS_SHOWN if len(fit.terms) <= LONG_MODEL else 3
    terms = (term for term in fit.design.coding.terms if len(term.features) >= most)
    return [term for term in terms if any(isinstance(f, Category) for f in term.factors)]


def _folded(grid: Grid, fit: Analysis, long: Sequence[Term]) -> Grid:
    """The one line has the p-value of the whole term."""
    rows = list(grid.rows)
    for term in reversed(long):
        span = fit.design.coding.positions[term]
        line = {
            "terms": f"{term.label} ({count(len(span), 'coefficient')})",
            "p": fit.term_tests[term.label].p,
        }
        rows[span.start : span.stop] = [[line.get(column.key, "") for column in grid.columns]]  # type: ignore[misc]
    return replace(grid, rows=rows)


def _sentences(fit: Analysis, long: Sequence[Term]) -> list[str]:
    """Of a folded category, only the highest and the lowest level."""
    found = effects(fit)
    for category in {f for term in long for f in term.factors if isinstance(f, Category)}:
        own = sorted((e for e in found if e.about == category), key=lambda e: e.change(fit.x_coef))
        hidden = set(map(id, own[1:-1]))
        found = [effect for effect in found if id(effect) not in hidden]
    return sentences(fit, found)


def _waiting(fit: Analysis) -> Iterator[Section]:
    if len(fit.design.sample.rows(Role.FORECAST)):
        try:
            yield from prediction_summary(stats.forecast(fit), title="About the forecast")
        except XlregError as error:
            yield Remarks("Forecast", [str(error)])


def prediction_summary(
    quote: Prediction, most: int | None = CASES_SHOWN, title: str = "Notes"
) -> list[Section]:
    grid = tables.predictions(quote).without("warnings")
    shown = () if quote.times else quote.inputs[:INPUTS_SHOWN]
    cells: list[Sequence[Cell]] = [_as_read(column, most) for column in shown]
    columns = [Column(column.name, "text", column.name) for column in shown]
    if not quote.times:
        cells.insert(0, range(1, len(grid.rows[:most]) + 1))
        columns.insert(0, Column("case", "count", "Case"))
    rows = [(*given, *row) for row, *given in zip(grid.rows[:most], *cells, strict=True)]
    more = len(grid.rows) - len(rows)
    notes = [f"{count(more, 'more case')} not shown."] if more else []
    notes += [*replace(quote, remarks=()).notes[:most], *quote.remarks]
    return [
        replace(grid, columns=(*columns, *grid.columns), rows=rows),
        Remarks(title, notes, f"{grid.key} notes"),
    ]


def _as_read(column: Numbers | Labels, most: int | None) -> list[Cell]:
    """Shown beside its prediction, a mistyped input stands out."""
    if isinstance(column, Labels):
        labels = (*column.levels, "")
        return [labels[code] for code in column.codes[:most].tolist()]
    return ["" if math.isnan(v) else column.shown(v) for v in column.values[:most].tolist()]


def comparison_summary(fits: Sequence[Analysis], scores: Sequence[Score]) -> list[Section]:
    """Turned on its side, a column per model, to fit a terminal."""
    grid = tables.comparison(fits, scores)
    names = [f"Model {place}" for place in range(1, len(fits) + 1)]
    rows = [(name, *row[1:]) for name, row in zip(names, grid.rows, strict=True)]
    models = [f"{name}: {fit.spec.model}" for name, fit in zip(names, fits, strict=True)]
    how = HOW_TO_COMPARE_FORECASTS if fits[0].design.sample.timeline else HOW_TO_COMPARE
    return [
        Remarks("Models", models, "models"),
        replace(grid, rows=rows, turned=True),
        Remarks("Notes", [*comparison_notes(fits, scores), how], "notes"),
    ]


def comparison_notes(fits: Sequence[Analysis], scores: Sequence[Score]) -> list[str]:
    errors, has_time = stats.ranking_errors(fits, scores), fits[0].design.sample.timeline
    unscored = [place for place, error in enumerate(errors, 1) if math.isnan(error)]
    notes = [*filter(None, [verdict(fits, scores)])]
    why = (
        "forecast error: the series is too short"
        if has_time
        else "leave-one-out error: a row defeats it"
    )
    notes += [f"Model {place} has no {why}." for place in unscored]
    each = [all_notes(fit) for fit in fits]
    shared = [note for note in each[0] if all(note in own for own in each)]
    for place, own in enumerate(each, start=1):
        notes += [f"Model {place}: {note}" for note in own if note not in shared]
    if not has_time and any(len(fit.lone_rows) for fit in fits):
        notes.append("A row with leverage 1 in any model is in no model's leave-one-out error.")
    return notes + shared


def verdict(fits: Sequence[Analysis], scores: Sequence[Score]) -> str:
    """Empty if no model could be scored."""
    if np.isnan(stats.ranking_errors(fits, scores)).all():
        return ""
    does = "forecasts" if fits[0].design.sample.timeline else "predicts"
    return f"Model {best_model(fits, scores) + 1} {does} best." if has_winner(fits) else NO_WINNER


def has_winner(fits: Sequence[Analysis]) -> bool:
    """Leave-one-out error misleads where neighbouring rows' errors are related.

    The closest fit decides: a model that lacks a term has related errors for that reason alone.
    """
    closest = max(fits, key=lambda fit: np.nan_to_num(fit.r2))
    return bool(fits[0].design.sample.timeline) or not closest.is_autocorrelated


def best_model(fits: Sequence[Analysis], scores: Sequence[Score]) -> int:
    """The place of the least error."""
    return int(np.nan_to_num(stats.ranking_errors(fits, scores), nan=math.inf).argmin())


def tally(quotes: Sequence[Prediction]) -> list[str]:
    """How many cases there are, how many of them need a look, and what holds for them all."""
    failed = np.isnan([quote.typical for quote in quotes]).any(axis=0)
    warned = np.any([list(map(bool, quote.warnings)) for quote in quotes], axis=0) & ~failed
    kinds = {"without a prediction": failed.sum(), "with a warning": warned.sum()}
    parts = [
        count(len(quotes[0].typical), "case"),
        *(f"{n:,} {kind}" for kind, n in kinds.items() if n),
    ]
    remarks = dict.fromkeys(remark for quote in quotes for remark in quote.remarks)
    return [f"{', '.join(parts)}.", *remarks]
