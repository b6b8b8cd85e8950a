"""The Sums sheet: a straight line from four sums and Cramer's rule, with no matrix in sight."""

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, Plot, SheetRole
from xlreg.workbook.layout.text import significant, when
from xlreg.workbook.stages.points import dots, guide, straight_line
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref, Scatter

SUMS = {"count": "n", "x": "Σx", "y": "Σy", "xx": "Σx²", "xy": "Σxy"}
MOST_ROWS_BEFORE_SUMS = 40  # a longer table goes last, or it would bury the answer


def write_sums(worked: Worked) -> Ref | None:
    """Gives the intercept and the slope, by Cramer's rule."""
    model, plan = worked.model, worked.inputs.plan
    is_a_line = model.fit.intercept and len(model.fit.terms) == 2 and len(plan.fits) == 1
    if model.likelihood or not is_a_line:
        return None
    page = worked.page(
        "Sums", "The line from four sums", "The same line without matrices.", SheetRole.TEXTBOOK
    )
    page.note(
        "We want the line y = a + b·x that misses the points by least. Misses above and below the "
        "line would cancel if they were just added, so each is squared first. Squaring also makes "
        "one large miss count for more than several small ones, and gives a single best line that "
        "two simple equations can find."
    )
    if plan.is_weighted:
        page.note("Every sum here is weighted, and n is the sum of the weights.", theme.ASIDE)
    is_short = plan.height <= MOST_ROWS_BEFORE_SUMS
    columns = _write_columns(page, model, "1. The columns") if is_short else None
    page.heading(f"{1 + is_short}. The sums")
    table = page.table(list(SUMS.values()))
    cells = table.reserve("Sum")
    sums = {key: page.name(f"sum_{key}", cells[k, 0]) for k, key in enumerate(SUMS)}
    solution = _write_solution(page, model, sums, 2 + is_short)
    _write_chart(page, worked)
    if not plan.has_printable_rows:
        page.printed.rows = page.row
    columns = columns or _write_columns(page, model, "The columns that were added up")
    for key, cell in sums.items():
        table.put(cell, f"SUM({columns[key]})", style=theme.PLAIN)
    return solution


def _write_columns(page: Page, model: Solved, heading: str) -> dict[str, Ref]:
    page.heading(heading)
    page.note("Beside each x and y go x² and the product xy.")
    table, weights = model.inputs.row_table(page), model.gram.weights
    x, y = f"@{model.design.x[:, 1]}", f"@{model.projection.y}"
    w, weight = ("", "") if weights.are_equal else ("w·", f"@{weights.column}*")
    columns = {
        "count": (w[:1] or "Used", f"@{weights.column}"),
        "x": (f"{w}x", f"{weight}{x}"),
        "y": (f"{w}y", f"{weight}{y}"),
        "xx": (f"{w}x²", f"{weight}{x}^2"),
        "xy": (f"{w}xy", f"{weight}{x}*{y}"),
    }
    return {
        key: table.formula(header, formula, f"each_{key}", theme.PLAIN)
        for key, (header, formula) in columns.items()
    }


def _write_solution(page: Page, model: Solved, sums: dict[str, Ref], step: int) -> Ref:
    shown = model.verdict.shown
    page.heading(f"{step}. The two normal equations")
    page.note(
        "The sum of squared misses is least where nudging a or b no longer changes it. That "
        "happens when the misses add up to 0, and when the misses times x do too. Written out, "
        "these are n·a + Σx·b = Σy and Σx·a + Σx²·b = Σxy. With our sums:"
    )
    for first, second, right in (("count", "x", "y"), ("x", "xx", "xy")):
        a, b, total = (significant(sums[key], 10) for key in (first, second, right))
        page.live_note(shown(f'{a}&"·a + "&{b}&"·b = "&{total}'), "x", theme.EQUATION)

    page.heading(f"{step + 1}. Cramer's rule")
    page.note(
        "D is the determinant of the four numbers on the left: the product down one diagonal less "
        "the product down the other. For Da the right-hand sides take the place of a's column, and "
        "for Db that of b's. Each unknown is its own determinant divided by D."
    )
    n, x, y, xx, xy = sums.values()
    d = page.worked_fact("D", f"{n}*{xx}-{x}*{x}", "determinant", theme.PLAIN)
    da = page.worked_fact("Da", f"{y}*{xx}-{x}*{xy}", "determinant_a", theme.PLAIN)
    db = page.worked_fact("Db", f"{n}*{xy}-{y}*{x}", "determinant_b", theme.PLAIN)
    page.gap()
    table = page.table(["a = Da / D, the intercept", "b = Db / D, the slope"])
    quotients = [shown(when(f"{model.counts.rank}=2", f"{top}/{d}")) for top in (da, db)]
    solution = table.cells("By sums", quotients, "cramer", theme.RESULT)
    table.formula("By matrices", shown(model.projection.coefficients))
    page.note(
        "They are the same because the sums are the entries of XᵀX and Xᵀy. Where x is huge and "
        "varies little, D loses digits: the Check sheet says how many.",
        theme.ASIDE,
    )
    return solution


def _write_chart(page: Page, worked: Worked) -> None:
    model, points, chart_data = worked.model, worked.responses[0].points, worked.chart_data
    labels = model.fit.terms[1], model.fit.response.label
    x, y = points.pick("x", model.design.x[:, 1]), points.pick("y", model.projection.y)
    line_x, line_y = straight_line(chart_data, x, model.projection.coefficients)
    x_title, y_title = (worked.inputs.data.chart_title(chart_data, label) for label in labels)
    x_format, y_format = map(worked.inputs.plan.format_of, labels)
    page.heading("The points and the line")
    series = [dots(x, y), guide("The line", line_x, line_y)]
    scatter = Scatter(None, x_title, y_title, series, x_format=x_format, y_format=y_format)
    page.plots([Plot(scatter, "The misses that are squared are the upright gaps to the line.")], 1)
