"""Weighted least squares in Z, a perpendicular basis of X's columns."""

from typing import NamedTuple

from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.table import Captions
from xlreg.workbook.stages.design import Matrices
from xlreg.workbook.stages.factor import Factor, write_factor
from xlreg.workbook.stages.inputs import WorkingSheets
from xlreg.workbook.stages.rows import Weights
from xlreg.xlsx import Ref


class Basis(NamedTuple):
    """A dropped column of X has a column of zeros in Z, and a coefficient of 0."""

    design: Matrices
    factor: Factor
    to_z: Ref  # from centred X
    z: Ref | str  # its cells, or its formula
    from_z: Ref  # from effects, which are coefficients of Z, to those of X


class Gram(NamedTuple):
    """ZᵀWZ for some weights."""

    basis: Basis
    weights: Weights
    matrix: Ref
    inverse: Ref

    @property
    def leverage(self) -> str:
        columns = self.basis.design.columns
        return self.weights.times(columns.sandwich_diagonal(self.basis.z, self.inverse))

    def effects_of(self, values: object) -> str:
        weighted = self.weights.times(values)
        return f"MMULT({self.inverse},MMULT(TRANSPOSE({self.basis.z}),{weighted}))"


class Projection(NamedTuple):
    """The fitted line is `mean` + Z·`effects`."""

    y: Ref
    mean: Ref
    effects: Ref
    coefficients: Ref
    residuals: Ref


def write_basis(
    at: WorkingSheets, design: Matrices, weights: Weights, store_z: bool = True
) -> Basis:
    """Without `store_z`, Z is worked out wherever it is needed, and takes no room in the file."""
    page, columns = at.page, design.columns
    factor = write_factor(page, design, weights)
    scaling, terms, labels = factor.scaling, columns.labels, columns.z_labels
    page.heading("Solve in Z")
    page.note("ZᵀZ is close to the identity, so inverting it loses almost nothing.")
    to_z = page.matrix("to_Z", f"{factor.inverse}*{factor.in_use}/{scaling.scales}", terms, labels)
    z: Ref | str = f"MMULT({scaling.centred(design.x, columns.inputs.rows.used)},{to_z})"
    if store_z:
        z = at.table.formula(labels, z, "basis_Z", theme.PLAIN.but(number_format="0.000000"))
    back = str(to_z)
    if scaling.means:
        back += f"-(TRANSPOSE({columns.number})=1)*MMULT({scaling.means},{to_z})"
    return Basis(design, factor, to_z, z, page.matrix("from_Z", back, terms, labels))


def write_gram(page: Page, basis: Basis, weights: Weights) -> Gram:
    z = basis.design.columns.z_labels
    product = f"MMULT(TRANSPOSE({weights.times(basis.z)}),{basis.z})"
    matrix = page.matrix("ZtZ", product, z, z, theme.FIXED)
    inverse = page.matrix("ZtZ_inverse", basis.factor.inverted(matrix), z, z, theme.FIXED)
    return Gram(basis, weights, matrix, inverse)


def write_projection(at: WorkingSheets, gram: Gram, y: Ref, label: Captions) -> Projection:
    """Regresses a column, which holds 0 in each row that is left out, on the basis."""
    page, basis, weights = at.page, gram.basis, gram.weights
    columns = basis.design.columns
    average = f"MMULT(TRANSPOSE({weights.column}),{y})/{weights.total}"
    mean = page.matrix("y_mean", average if columns.coding.intercept else "0", ["Mean"], label)
    centred = f"({y}-{columns.inputs.rows.used}*{mean})"
    effects = page.matrix("y_effects", gram.effects_of(centred), columns.z_labels, label)
    back = f"MMULT({basis.from_z},{effects})+(TRANSPOSE({columns.number})=1)*{mean}"
    coefficients = page.matrix("y_coefficients", back, columns.labels, label)
    residuals = at.table.formula("Residual", f"{centred}-MMULT({basis.z},{effects})", "y_residuals")
    return Projection(y, mean, effects, coefficients, residuals)
