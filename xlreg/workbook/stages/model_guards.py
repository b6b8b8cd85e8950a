"""The checks on a model after edits, which put a plain message in place of a wrong answer."""

from collections.abc import Sequence
from typing import NamedTuple

from xlreg.api import Fit
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import NOWHERE, errors_in_rows, first_place, index
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import Branch, first_of, when
from xlreg.workbook.stages.basis import Gram
from xlreg.workbook.stages.data_guards import data_row
from xlreg.xlsx import Ref, quote

# Rounding errors grow by the square root of these. Past them fewer than six digits would be right.
MAX_INFLATION, MAX_INFLATION_BEFORE_CENTRING = 1e20, 1e26
ROUNDED_COLUMN_PENALTY = "1E+5"


class Verdict(NamedTuple):
    problem: Ref  # a message, or empty text
    all_well: Ref
    raw_inflation: Ref  # of each coefficient's variance, before centring

    def shown(self, value: object) -> str:
        """The value, or nothing while there is a message."""
        return when(f"{self.all_well}=1", value)


def write_verdict(
    page: Page, gram: Gram, fit: Fit, failures: Sequence[Branch] = (), digits: int = 6
) -> Verdict:
    """`failures` are the family's own, and `digits` is how many an answer must have right."""
    design, factor = gram.basis.design, gram.basis.factor
    columns, scaling = design.columns, factor.scaling
    inputs = columns.inputs
    page.heading("Can the answer be trusted?")
    page.note(
        "A column's inflation says how nearly the other columns determine it, whatever the units. "
        "Rounding errors grow by about its square root."
    )
    inflation, raw, penalised, pivots = _write_inflation(page, gram)
    faults = f"{errors_in_rows(design.x)}+{errors_in_rows(design.y)}"
    page.gap()
    first = first_place(faults, inputs.rows.position)
    at_fault = page.fact("First undefined row", first, style=theme.POSITION)
    undefined = f"{data_row(inputs.data, at_fault)}&" + quote(
        ": a term of the model, such as a logarithm, is undefined for this row. Correct it or set "
        "Include to 0."
    )
    wanted = page.fact("Columns that are not 0", f"SUM(SIGN({scaling.sizes}))", style=theme.COUNT)
    too_few = (
        f'"There are "&{inputs.rows.count}&" complete rows, but the model has "&{wanted}&'
        '" coefficients. It needs at least as many rows."'
    )
    stricter = 100 ** (digits - 6)
    within_limits = (
        f"IFERROR((MAX(ABS({inflation}))<{MAX_INFLATION / stricter:.0E})*"
        f"(MAX(ABS({penalised}))<{MAX_INFLATION_BEFORE_CENTRING / stricter:.0E}),0)"
    )
    if 0 < page.document.values(factor.rank).item() < fit.rank:
        # xlreg's extra digits told apart columns that cells cannot, so to drop one would be wrong.
        within_limits += f"*({factor.rank}>={fit.rank})"
    trusted = page.fact("Enough digits?", within_limits, style=theme.PLAIN)
    weakest = index(columns.names, f"MATCH(MIN({pivots}),{pivots},0)")
    singular = f'IFERROR({weakest},"A column")&' + quote(
        " so nearly follows from the other columns that the model is singular for a spreadsheet. "
        "Undo the edit, or do without one of those columns."
    )
    overflow = quote(
        "The numbers are too large or too small for a spreadsheet. Change their units."
    )
    message = first_of(
        (f'{inputs.problem}<>""', inputs.problem),
        (f"{at_fault}<{NOWHERE}", undefined),
        (f"{inputs.rows.count}<{wanted}", too_few),
        *failures,
        (f"{trusted}=0", singular),
        (f"ISERROR(SUMSQ({design.y}))", overflow),
    )
    problem = page.text("Message", f"IFERROR({message},{overflow})", "problem")
    all_well = page.worked_fact("All is well?", f'1*({problem}="")', "all_well", theme.PLAIN)
    return Verdict(problem, all_well, raw)


def _write_inflation(page: Page, gram: Gram) -> tuple[Ref, Ref, str, Ref]:
    """Gives it after centring, before it, and with a penalty for rounding; then the pivots."""
    design, factor = gram.basis.design, gram.basis.factor
    columns, scaling = design.columns, factor.scaling
    inputs, coding = columns.inputs, columns.coding
    table = page.table(columns.labels)
    diagonal = columns.sandwich_diagonal(gram.basis.from_z, gram.inverse)
    if gram.weights != inputs.rows.weights:  # the lengths were measured with the rows' own weights
        diagonal += f"*{gram.weights.total}/{inputs.rows.weights.total}"
    variances = table.formula("Diagonal of (XᵀX)⁻¹", diagonal, "unit_variances")
    slopes = f"(TRANSPOSE({columns.number})>1)*" if coding.intercept else ""
    inflation = table.formula("Inflation", f"{slopes}{scaling.lengths}^2*{variances}", "inflation")
    raw = table.formula("Before centring", f"{scaling.sizes}^2*{variances}", "raw_inflation")
    pivots = table.formula(
        "Pivot", f"ABS({columns.diagonal(factor.in_z)})+1-{scaling.varies}", "pivots"
    )
    penalised = str(raw)
    if not all(feature.is_as_typed for feature in coding.features):
        # A cell holds x^4 rounded, unless it is a whole number below 2^53.
        flags = [0.0] * coding.intercept + [1.0 - f.is_as_typed for f in coding.features]
        computed, x = table.values("Computed?", flags, style=theme.PLAIN), design.x
        inexact = f"SIGN(MMULT(TRANSPOSE(ABS({x}-INT({x}))+(ABS({x})>9E+15)),{inputs.rows.used}))"
        rounded = table.formula("Rounded?", f"{computed}*{inexact}", "is_rounded", theme.PLAIN)
        penalised += f"*(1+{ROUNDED_COLUMN_PENALTY}*{rounded})"
    return inflation, raw, penalised, pivots
