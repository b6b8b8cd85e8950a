"""What the lessons share: equations as live text, zeros that read as 0, and simple drawings.

A lesson's formulas spell defined names, as a reader's own would, where they are on show or the cell
has yet to be placed. Two lessons make their Data sheet from their own inputs, so their pages are
laid out before any worked sheet.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xlreg.data import read_table
from xlreg.examples import DATA
from xlreg.matrix import Floats
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import Captions, Live, SheetTable
from xlreg.workbook.layout.text import bracketed, first_of, or_blank, significant, when
from xlreg.workbook.plan import Plan
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Ref, Style, quote

GREY, GREEN, PURPLE = "A6A6A6", "548235", "7030A0"
BOLD = theme.PLAIN.but(bold=True)
# Past this, the textbook route keeps too few digits to show. A singular matrix gives about 1E+16.
MAX_CONDITION = "1E+8"

UNSOUND = (
    "The steps on this page cannot solve for these data. There are too few different values of x, "
    "or they are huge beside the gaps between them: then try taking a round number off each."
)

Point = tuple[str, str]
Block = tuple[str | Captions, str]  # a header and a formula


def read_columns(file: str) -> dict[str, Floats]:
    table = read_table(DATA / file)
    return {name: table.numbers(name).values for name in table.names}


def show_problem(page: Page, is_sound: object = "is_sound", name: str = "lesson_problem") -> None:
    """A line that stays empty until an edit leaves the lesson without an answer."""
    message = first_of(
        ("all_well=0", "problem"),
        ('dropped<>""', '"XᵀX is singular, so the steps on this page stop. "&dropped'),
        (f"{is_sound}=0", quote(UNSOUND)),
    )
    page.live_note(message, UNSOUND, theme.ALERT, name)


def say(page: Page, formula: str, name: str | None = None, is_sound: object = "is_sound") -> None:
    """A live line in bold, which is blank while the lesson has no answer."""
    shown = or_blank(when(f"{is_sound}=1", formula))
    page.live_note(shown, "x", theme.EQUATION, name)


def equation(left: str, terms: Sequence[tuple[object, str]]) -> str:
    """A formula for text such as "y = x + 1.5", from each coefficient's cell and its symbol."""
    parts = []
    for value, symbol in terms:
        size = significant(f"ABS({value})", 6)
        if symbol:
            size = f'IF(ROUND(ABS({value}),6)=1,"",{size}&"·")&{quote(symbol)}'
        parts.append(f'IF(SIGN({value})=0,"",IF({value}<0," − "," + ")&{size})')
    nothing = when(f"SIGN(SUMSQ({','.join(str(value) for value, _ in terms)}))=0", '" 0"')
    text = "&".join([quote(f"{left} ="), *parts, nothing])
    return f'SUBSTITUTE(SUBSTITUTE({text},"= + ","= "),"= − ","= −")'


def sentence(text: str, *values: object, digits: int = 10) -> str:
    """A formula for the text with a number at each {}. Negative factors get brackets."""
    first, *rest = text.split("{}")
    parts = [quote(first)]
    for before, value, after in zip([first, *rest], values, rest, strict=False):
        is_operand = before.rstrip().endswith(("×", "+", "−", "/")) or after.startswith("²")
        spell = bracketed if is_operand else significant
        parts += [spell(str(value), digits), quote(after)]
    return "&".join(part for part in parts if part != '""')


def entries(column: Ref) -> list[Ref]:
    return [column[row, 0] for row in range(column.rows)]


def side_by_side(page: Page, rows: Captions, corner: str, left: Block, right: Block) -> Ref:
    """The two sides of a matrix equation, with a gap between them. Gives the left one."""
    table = page.table(rows, corner)
    matrix = table.formula(*left, style=theme.PLAIN)
    table.gap()
    table.formula(*right, style=theme.PLAIN)
    return matrix


def totals(
    page: Page, cells: Mapping[str, tuple[Ref, str]], style: Style = theme.PLAIN
) -> list[Ref]:
    """A row under the table just written: for each name, a column and the formula below it."""
    page.sheet.values(page.row, 1, "Sum", theme.LABEL.but(bold=True))
    placed = [
        page.put(page.row, column.left, formula, style=style.but(bold=True), name=name)
        for name, (column, formula) in cells.items()
    ]
    page.gap(2)
    return placed


@dataclass(frozen=True)
class Allowance:
    rounding: Ref  # the most that can be left where 0 belongs
    is_sound: Ref


def write_allowance(page: Page, gram: object, inverse: object, y: object) -> Allowance:
    page.heading(f"The lesson's allowance for rounding in {inverse}")
    growth = page.worked_fact("Growth of rounding", f"SUM(ABS({gram}*{inverse}))", "conditioning")
    most = f"1E-15*(100+{growth})*SQRT(SUMSQ({y}))"
    sound = f"IFERROR(all_well*is_as_written*({growth}<{MAX_CONDITION}),0)"
    return Allowance(
        page.worked_fact("Shown as 0 up to", most, "rounding"),
        page.worked_fact("Enough digits left?", sound, "is_sound", theme.PLAIN),
    )


def allow_for_rounding(worked: Worked) -> None:
    """Places `rounding` and `is_sound`, for a lesson that shows the Steps sheet's own matrices."""
    write_allowance(worked.model.at.page, "XtX", "XtX_inverse", "response_y")


def without_noise(formula: str, scale: str = "", rounding: object = "rounding") -> str:
    """0 in place of rounding noise. `scale`, such as "*2", brings a value to the units of y."""
    return f"IF(ABS({formula}){scale}>{rounding},{formula},0)"


def where_used(formula: str) -> str:
    return f"IF(row_used=1,{formula},row_note)"


def row_labels(plan: Plan) -> Live:
    return Live("row_label", plan.height, theme.ROW_NUMBER)


def row_table(page: Page, plan: Plan) -> SheetTable:
    return page.table(row_labels(plan)).show_only("row_used")


def coefficients(formula: str) -> str:
    """The workbook's coefficients by some route, free of noise, or blank if there are none."""
    return when("is_sound=1", without_noise(formula, "*column_sizes"))


def strokes(page: Page, title: str, paths: Sequence[Sequence[Point]]) -> tuple[Ref, Ref]:
    """The x and y of several lines as one series: a blank row lifts the pen."""
    points = [point for path in paths for point in (("", ""), *path)][1:]
    page.gap()
    table = page.table([""] * len(points), title)
    across, up = zip(*points, strict=True)
    return table.cells("Across", across), table.cells("Up", up)


def write_ending(page: Page, worked: Worked, own_data: str) -> None:
    page.heading("With your own data")
    page.note(own_data)
    page.heading("The other sheets")
    page.note("These are the sheets that xlreg writes for any table, here filled with ours.")
    for target in worked.inputs.document.contents():
        page.link(target, target.description)
    page.gap()
    page.note(
        "A computer rounds, so it may give a tiny number where the exact answer is 0. The lesson "
        "shows those as 0; the working sheets leave them as they come.",
        theme.ASIDE,
    )
