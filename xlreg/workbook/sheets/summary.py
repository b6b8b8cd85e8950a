"""The Summary sheet: the answer, or in its place a message that says why there is none."""

import math
from collections.abc import Sequence

from xlreg import report
from xlreg.api import Fit
from xlreg.report.layouts import ANOVA, ANOVA_SOURCES, COEFFICIENTS, DEVIANCE, RATIOS, STATISTICS
from xlreg.report.notes import reading_notes, single_levels
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.page import Page, SheetRole
from xlreg.workbook.layout.table import Captions
from xlreg.workbook.layout.text import first_of, when
from xlreg.workbook.sheets.cautions import write_cautions
from xlreg.workbook.sheets.headline import write_headline
from xlreg.workbook.sheets.words import write_equation, write_sentences
from xlreg.workbook.stages.data import LONGEST_MESSAGE, NOT_LIVE
from xlreg.workbook.stages.data_guards import ROWS_LISTED
from xlreg.workbook.stages.dropped import EMPTY
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Response, Worked
from xlreg.xlsx import Ref

CAUTION_COLUMNS = 5  # which reach as far as the coefficients do
SHORT_EQUATION = 11  # terms; a longer one would push the answer off the first screen


def write_summary(worked: Worked) -> None:
    inputs, main = worked.inputs, worked.model
    plan, design, values = inputs.plan, inputs.plan.design, inputs.document.values
    page = Page(
        inputs.document, "Summary", plan.title, plan.label_width, SheetRole.ANSWER, "The answer."
    )
    for subtitle in plan.as_written.subtitles:
        page.note(subtitle, theme.ASIDE)
    if not plan.is_live:
        page.note(NOT_LIVE, theme.ALERT)
    page.live_note(main.verdict.problem, LONGEST_MESSAGE, theme.ALERT, "status")
    is_sound = values(main.verdict.all_well).item() and values(main.dropped.is_as_written).item()
    if plan.as_written.fits and not is_sound:
        _write_as_fitted(page, plan.as_written.fits)
    for response in worked.responses:
        if len(plan.fits) > 1:
            page.gap()
            page.note(response.model.fit.response.label, theme.TITLE.but(size=15))
        _write_answer(page.suffixed(response.model.at.page.suffix), response, bool(is_sound))

    write_contents(page, [each for each in inputs.document.contents() if each is not page])
    notes = [*single_levels(design), *plan.as_written.notes]
    _write_notes(page, "Notes from when this workbook was written", notes)
    _write_notes(page, "How the table was read", reading_notes(design))
    page.heading("What was left out")  # last, since it keeps room for rows that edits leave out
    like = "Data row 100 (source row 100): a name has no value. " * (ROWS_LISTED + 1)
    page.live_note(inputs.left_out, like, name="left_out")


def write_contents(page: Page, contents: Sequence[Page]) -> None:
    page.heading("In this workbook")
    for target in contents:
        page.link(target, target.description)


def _write_notes(page: Page, heading: str, notes: Sequence[str]) -> None:
    if notes:
        page.heading(heading)
    for note in notes:
        page.note(note)


def _write_as_fitted(page: Page, fits: Sequence[Fit]) -> None:
    """For a model past a spreadsheet's precision: xlreg's own answer, as constants."""
    page.heading("The answer when this workbook was written")
    page.note("These are xlreg's own values, which use more digits. They do not follow edits.")
    for fit in fits:
        grid = report.coefficients(fit)
        table = page.table(fit.terms, fit.response.label)
        table.values(grid.header[1:], [row[1:] for row in grid.rows])


def _write_answer(page: Page, response: Response, is_sound: bool) -> None:
    model = response.model
    is_short = len(model.fit.terms) <= SHORT_EQUATION
    if is_short:
        write_equation(page, model)
    write_headline(page, response)
    _write_statistics(page, response)
    page.heading(COEFFICIENTS.heading(model.fit))
    estimates = _write_coefficients(page, model, is_sound)
    if model.likelihood:
        _write_ratios(page, model, estimates)
    write_sentences(page, response)
    if not is_short:
        page.heading("The equation")
        write_equation(page, model)
    _write_variation(page, model)


def _as_written(model: Solved) -> tuple[Captions, Ref, Ref]:
    """The labels, coefficients and errors, for the plain powers of any centred polynomial."""
    page, columns = model.at.page, model.columns
    if columns.coding.uncentring is None:
        return columns.labels, model.projection.coefficients, model.uncertainty.std_errors
    terms = model.fit.terms
    page.heading("From powers about a centre to plain powers")
    turn = page.table(terms).values(columns.labels, columns.coding.uncentring, "uncentring")
    table, from_z = page.table(terms), f"MMULT({turn},{model.gram.basis.from_z})"
    variances = columns.sandwich_diagonal(from_z, model.uncertainty.covariance)
    return (
        terms,
        table.formula("Coefficient", f"MMULT({turn},{model.projection.coefficients})"),
        table.formula("Standard error", f"SQRT(ABS({variances}))"),
    )


def _write_coefficients(page: Page, model: Solved, is_sound: bool) -> list[Ref]:
    """Gives the coefficients with their lower and upper limits."""
    fit, counts, shown = model.fit, model.counts, model.verdict.shown
    columns = COEFFICIENTS.columns(fit)
    labels, coefficients, std_errors = _as_written(model)
    table = page.table(labels, columns["terms"].label)
    values, errors = [], []
    for k in range(table.rows):
        kind, value = model.dropped.kinds[k, 0], index(coefficients, k + 1)
        # A dropped column can still take a share of a polynomial that was solved about a centre.
        has_value = f'OR({kind}="",SIGN({value})<>0)'
        values.append(shown(first_of((has_value, value), (f"{kind}<>{EMPTY}", kind))))
        error = index(std_errors, k + 1)
        has_error = f'AND({kind}="",{model.has_errors})'
        errors.append('""' if fit.design.untestable[k] else shown(when(has_error, error)))
    agrees = is_sound and page.document.values(model.squares.is_exact).item() == fit.exact

    def own(results: Sequence[float]) -> list[float | None] | None:
        """What a viewer shows before any recalculation is xlreg's own answer, to all digits."""
        return [None if math.isnan(value) else value for value in results] if agrees else None

    label = columns["coef"].label
    coef = table.cells(label, values, "coefficients", theme.RESULT, own(fit.coef.tolist()))
    label = columns["stderr"].label
    stderr = table.cells(label, errors, "std_errors", results=own(fit.stderr.tolist()))
    ratio = when(f"@{stderr}>0", f"@{coef}/@{stderr}")
    key = "z" if model.likelihood else "t"
    t = table.report(columns[key], when(f"ISNUMBER(@{stderr})", ratio), f"{key}_values")
    # z² is chi-squared with one degree of freedom, whose tail keeps its digits far out.
    tails = (
        f"CHISQ.DIST.RT(@{t}^2,1)" if model.likelihood else f"T.DIST.2T(ABS(@{t}),{counts.test_df})"
    )
    table.report(columns["p"], when(f"ISNUMBER(@{t})", tails), "p_values")
    estimates = [coef]
    for key, sign in (("lower", "-"), ("upper", "+")):
        limit = f"@{coef}{sign}{counts.t_multiplier}*@{stderr}"
        limit = when(f"ISNUMBER(@{stderr})", limit)
        estimates.append(table.report(columns[key], limit, f"{key}_limits"))
    return estimates


def _write_ratios(page: Page, model: Solved, estimates: list[Ref]) -> None:
    """The intercept has none: it is no ratio of two cases."""
    fit, slopes = model.fit, slice(int(model.fit.intercept), None)
    if not fit.terms[slopes]:
        return
    page.heading(RATIOS.heading(fit))
    what = "odds" if fit.family.gives_chances else "expected count"
    page.note(f"What a step of 1 in each column multiplies the {what} by.", theme.ASIDE)
    columns = RATIOS.columns(fit)
    table = page.table(fit.terms[slopes], columns.pop("terms").label)
    for (key, column), cells in zip(columns.items(), estimates, strict=True):
        value = f"@{cells[slopes, :]}"
        table.report(
            column, f'IF(ISNUMBER({value}),IF({value}>700,"huge",EXP({value})),{value})', key
        )


def _write_statistics(page: Page, response: Response) -> None:
    model = response.model
    page.heading(STATISTICS.heading(model.fit))
    statistics, counts = model.statistics, model.counts
    overall = model.statistic(statistics.f, counts.df_model)
    cells: dict[str, tuple[object, str | None]] = {
        "r2": (statistics.r2, "r_squared"),
        "adj_r2": (statistics.adjusted_r2, "adjusted_r_squared"),
        "sigma": (when(f"{counts.df_residual}>0", f"SQRT({model.squares.variance})"), "sigma"),
        "f": (statistics.f, "f_statistic"),
        "f_p": (model.tail(overall, counts.df_model), "f_p_value"),
        "n": (model.inputs.rows.count, "n_used"),
        "df_resid": (counts.df_residual, None),
    }
    if maximum := model.likelihood:
        cells |= {
            "r2": (statistics.r2, "deviance_explained"),
            "auc": (response.ranking and response.ranking.auc, "auc"),
            "dispersion": (maximum.dispersion, "dispersion"),
            "deviance": (maximum.deviance, "deviance"),
            "aic": (maximum.aic, "model_aic"),
            "chi2": (overall, "chi_squared"),
        }
    top = page.row
    for key, column in STATISTICS.columns(model.fit).items():
        formula, name = cells[key]
        page.fact(column.label, model.verdict.shown(formula), name, theme.BY_KIND[column.kind])
    # There is seldom any caution, so room for them between the blocks would leave holes.
    beside = Ref(page.sheet.title, top, 3, page.row - top, CAUTION_COLUMNS)
    page.side_note(beside, write_cautions(response), theme.CAUTION.but(align="left", indent=2))
    if response.ranking and response.ranking.caveat:
        page.note(response.ranking.caveat, theme.ASIDE)


def _write_variation(page: Page, model: Solved) -> None:
    layout = DEVIANCE if model.likelihood else ANOVA
    page.heading(layout.heading(model.fit))
    columns, squares, f = layout.columns(model.fit), model.squares, model.statistics.anova_f
    table = page.table(ANOVA_SOURCES, columns.pop("source").label)
    page.name("anova", table.ahead(len(columns)))
    df_model, df_residual = model.counts.df_model, model.counts.df_residual
    ssr, sse = squares.regression, squares.residual
    cells: dict[str, Sequence[object]] = {
        "df": (df_model, df_residual, f"{df_model}+{df_residual}"),
        "squares": (ssr, sse, f"{ssr}+{sse}"),
        "mean_square": (
            when(f"{df_model}>0", f"{ssr}/{df_model}"),
            when(f"{df_residual}>0", squares.variance),
            "",
        ),
        "f": (f, "", ""),
        "p": (when(f"ISNUMBER({f})", f"F.DIST.RT({f},{df_model},{df_residual})"), "", ""),
    }
    if model.likelihood:
        tail = when(f"{df_model}>0", model.tail(ssr, df_model))
        cells |= {"deviance": cells["squares"], "p": (tail, "", "")}
    for key, column in columns.items():
        table.report(column, [each and model.verdict.shown(each) for each in cells[key]])
