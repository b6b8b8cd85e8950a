"""The triangular factor of X, which also tells which columns must be dropped.

This is a shifted Cholesky QR. The first factor need only be roughly right: the second takes up
what it leaves undone, and can see a column's own part down to the last digits. Nothing is a stored
constant, so the route is as accurate on pasted data as on the data that it was written for.
"""

from typing import NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index
from xlreg.workbook.layout.page import Page
from xlreg.workbook.stages.design import Columns, Matrices
from xlreg.workbook.stages.rows import Weights
from xlreg.xlsx import Ref

SHIFT = "1E-12"  # larger than the rounding in a correlation, so that no pivot can be negative
ROUNDING = "4E-15"  # a part this small, beside the numbers that it was found from, counts as 0
INTRODUCTION = (
    "Forming XᵀX squares any trouble in X, so the textbook route can lose most of its digits. "
    "The Summary takes its numbers from this sheet, which reaches the same answer by a safer road: "
    "it replaces X by a matrix Z whose columns span the same space but are perpendicular, solves "
    "the easy problem in Z, and converts the answer back."
)


class Scaling(NamedTuple):
    """`means` is a row, and the others are columns, with an entry for each column of X."""

    means: Ref | None  # without an intercept, nothing is taken off
    sizes: Ref  # the lengths before centring
    lengths: Ref
    varies: Ref
    scales: Ref

    def centred(self, x: Ref, ready: Ref) -> str:
        return f"({x}-{ready}*{self.means})" if self.means else str(x)


class Factor(NamedTuple):
    scaling: Scaling
    in_use: Ref  # a row: 0 for a column that is dropped
    rank: Ref
    pairs_in_use: str  # a matrix with zeros in the row and column of each dropped one
    padding: str  # a 1 on the diagonal for each, which lets such a matrix have an inverse
    in_z: Ref  # every scaled column as a mix of Z's
    cholesky: Ref  # the same for the columns in use, padded
    inverse: Ref
    determines: Ref  # 1 where the row's column helps to determine a dropped one

    def inverted(self, matrix: object) -> str:
        """The inverse among the columns in use, with zeros for the others."""
        return f"MINVERSE({matrix}*{self.pairs_in_use}+{self.padding})*{self.pairs_in_use}"


def write_factor(page: Page, design: Matrices, weights: Weights) -> Factor:
    columns = design.columns
    terms, z, identity = columns.labels, columns.z_labels, columns.identity
    scaling = _write_scaling(page, design, weights)
    x, scales = scaling.centred(design.x, columns.inputs.rows.used), scaling.scales
    shrink = f"({scaling.varies}/{scales})"
    scaled = f"MMULT(TRANSPOSE({weights.times(x)}),{x})*{shrink}*TRANSPOSE({shrink})"
    shifted = f"{scaled}+{SHIFT}*{identity}"
    correlations = page.matrix("correlations", shifted, terms, terms, theme.FIXED)

    page.heading("Factor, and factor again")
    page.note(
        "The Cholesky factor is the triangular matrix R for which RᵀR equals the correlations. "
        "Each row is found from the rows above it. Its inverse makes the columns roughly "
        "perpendicular, and a second factor finishes the job. A column of which nothing but "
        "rounding is then left follows from those before it, and gets a row of zeros."
    )
    first = _write_cholesky(page, columns, "first_factor", correlations)
    to_rough = page.matrix("to_rough_Z", f"MINVERSE({first})*{shrink}", terms, z)
    rough = f"MMULT({x},{to_rough})"
    gram = page.matrix("rough_ZtZ", f"MMULT(TRANSPOSE({weights.times(rough)}),{rough})", z, z)
    noise = f"({ROUNDING}*MMULT(TRANSPOSE(ABS({to_rough})),{scaling.sizes}))^2"
    least = f"{noise}+1E-13*{columns.diagonal(gram)}+1E-200"
    floors = page.matrix("least_pivots", least, z, ["Rounding"])
    second = _write_cholesky(page, columns, "second_factor", gram, floors)

    flags = f"TRANSPOSE(SIGN({columns.diagonal(second)}))"
    in_use = page.matrix("column_in_use", flags, ["In use?"], terms, theme.PLAIN)
    pairs, padding = f"TRANSPOSE({in_use})*{in_use}", f"{identity}*(1-{in_use})"
    in_z = page.matrix("X_in_Z", f"MMULT({second},{first})", z, terms, theme.FIXED)
    cholesky = page.matrix("cholesky", f"{in_z}*{in_use}+{padding}", z, terms, theme.FIXED)
    inverse = page.matrix("cholesky_inverse", f"MINVERSE({cholesky})", terms, z)
    shares = f"(ABS(MMULT({inverse},{in_z}))>1E-6)*(1-{in_use})"
    determines = page.matrix("determines", shares, terms, terms, theme.PLAIN)
    page.gap()
    rank = page.worked_fact("Coefficients", f"SUM({in_use})", "coefficient_count", theme.COUNT)
    return Factor(scaling, in_use, rank, pairs, padding, in_z, cholesky, inverse, determines)


def _write_scaling(page: Page, design: Matrices, weights: Weights) -> Scaling:
    page.heading("Centre and scale")
    page.note(INTRODUCTION)
    page.note(
        "With an intercept, each other column has its mean taken off, which removes what it "
        "shares with the column of ones. Dividing by the lengths then removes the units."
    )
    columns, x, means = design.columns, str(design.x), None

    def mean(of: str) -> str:
        return f"({columns.number}>1)*MMULT(TRANSPOSE({weights.column}),{of})/{weights.total}"

    def length(of: object) -> str:
        return f"SQRT(MMULT(TRANSPOSE({of}*{of}),{weights.column}))"

    if columns.coding.intercept:
        rough = page.matrix("rough_means", mean(x), ["Mean"], columns.labels)
        # The second pass makes the mean of a constant column exact, however long that is.
        refined = f"{rough}+{mean(f'{x}-{rough}')}"
        means = page.matrix("column_means", refined, ["Mean taken off"], columns.labels)
        x = f"({x}-{columns.inputs.rows.used}*{means})"
    table = page.table(columns.labels)
    sizes = table.formula("Length before centring", length(design.x), "column_sizes")
    lengths = table.formula("Length", length(x), "column_lengths")
    flags = f"1*({lengths}/({sizes}+(1-SIGN({sizes})))>{ROUNDING})"
    varies = table.formula("Varies?", flags, "column_varies", theme.PLAIN)
    scales = table.formula("Divisor", f"{lengths}*{varies}+(1-{varies})", "column_scales")
    return Scaling(means, sizes, lengths, varies, scales)


def _write_cholesky(
    page: Page, columns: Columns, name: str, matrix: Ref, floors: Ref | None = None
) -> Ref:
    """With `floors`, a row whose pivot is no larger than its floor holds zeros."""
    factor = page.name(name, page.table(columns.z_labels, name).reserve(columns.labels))
    for i in range(factor.rows):
        row, pivot = index(matrix, i + 1, 0), index(matrix, i + 1, i + 1)
        if i:
            row += f"-MMULT(TRANSPOSE({factor[:i, i]}),{factor[:i, :]})"
            pivot += f"-SUMSQ({factor[:i, i]})"
        floor = floors[i, 0] if floors else SHIFT
        formula = f"({columns.number}>={i + 1})*({row})/SQRT(MAX({pivot},{floor}))"
        if floors:  # as a ratio, since IronCalc takes all tiny numbers for equal
            formula += f"*(({pivot})/{floor}>1)"
        page.put(factor.top + i, factor.left, formula, (1, factor.columns), theme.FIXED)
    return factor
