"""The Check sheet: how many digits the textbook route kept on this data."""

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import SheetRole
from xlreg.workbook.layout.text import first_of
from xlreg.workbook.sheets.steps import Textbook
from xlreg.workbook.worked import Worked
from xlreg.xlsx import quote

DIGITS = theme.PLAIN.but(number_format="0.0")
LOST = (
    "The textbook route cannot be trusted on this data. Use the Summary, which does not rely on it."
)


def write_check(worked: Worked, textbook: Textbook) -> None:
    model = worked.model
    page = worked.page(
        "Check", "Check", "How many digits the textbook route kept.", SheetRole.TEXTBOOK
    )
    show_verdict = page.reserve_note(LOST, theme.EQUATION, "verdict")
    page.note(
        "A spreadsheet works to about 15 digits. Inverting XᵀX loses some of them, and more as "
        "the columns of X come closer to determining each other: a year is nearly a multiple of "
        "the column of ones. The Summary comes from the Solver sheet, which avoids that loss."
    )

    page.heading("The two routes, side by side")
    page.note(
        "Each difference is measured against the coefficient's own size and standard error, so "
        "changing a column's units does not change it. The last digits differ between programs.",
        theme.ASIDE,
    )
    long = theme.PLAIN.but(number_format="0.000000000000E+00")
    table = page.table(model.columns.labels)
    plain = table.formula("Textbook route", textbook.b[:, 0], "textbook_b", long)
    solved = table.formula("Solver", model.projection.coefficients, style=long)
    for column in (plain, solved):
        page.widen(column, 22)
    sizes = model.factor.scaling.sizes
    scales = f"({sizes}+(1-SIGN({sizes})))"
    # In an exact fit a coefficient of 0 has neither size nor error, so y's own size stands in.
    exact_size = f"{model.squares.is_exact}*{model.squares.spread}/{scales}"
    size = f"ABS({solved})+{model.uncertainty.std_errors}+{exact_size}+1E-300"
    digits = f"IFERROR(-LOG10(ABS({plain}-{solved})/({size})+1E-15),0)"
    agreeing = table.formula("Digits that agree", digits, "digits_agreeing", DIGITS)

    page.heading("Three measures, none of which depends on units")
    worst = f"MAX(0,MIN({agreeing}))"
    measured = page.fact("Measured", worst, "digits_measured", DIGITS, "The worst row above.")
    gaps = f"ABS({textbook.identity}-{model.columns.identity})*{model.factor.in_use}"
    digits = f"IFERROR(MAX(0,-LOG10(MAX({gaps}*{scales}/TRANSPOSE({scales}))+1E-15)),0)"
    page.fact(
        "In the identity", digits, "digits_in_identity", DIGITS, "How near the product is to I."
    )
    lost = f"LOG10(1+SUM(ABS({model.verdict.raw_inflation})))+LOG10({worked.inputs.rows.count})/4"
    digits, remark = f"IFERROR(MAX(0,14.5-({lost})),0)", "A cautious forecast from X alone."
    expected = page.fact("Expected", digits, "digits_expected", DIGITS, remark)
    least = f"INT(MIN({measured},{expected}))"
    kept = page.fact("Digits kept, at least", least, "digits_kept", theme.COUNT.but(bold=True))

    keeps = f'"The textbook route keeps at least "&{kept}&" of 15 digits on this data'
    verdict = first_of(
        (f"{kept}>=6", f'{keeps}: enough for every figure shown."'),
        (f"{kept}>=3", f"{keeps}. Its later digits are wrong; the Summary's are right.\""),
        otherwise=quote(LOST),
    )
    show_verdict(model.verdict.shown(verdict))
