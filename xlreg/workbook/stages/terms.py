"""Each whole term of a model: its test, what is lost without it, and its variance inflation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlreg.model import Term
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import wald
from xlreg.workbook.layout.table import Live
from xlreg.workbook.layout.text import or_blank, when
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref

# A dropped column that comes back is given this much room to move, which is as good as no limit.
FREEDOM = "1E+8"


class Terms(NamedTuple):
    """A row for each term. A figure that the term does not have is empty text."""

    labels: Live
    df: Ref
    f: Ref
    loss: Ref  # of R², or of the share of deviance
    vif: Ref


def write_terms(model: Solved) -> Terms | None:
    """Tests are of type II: each term is tested given all that do not contain it."""
    page, positions, squares = model.at.page, model.columns.coding.positions, model.squares
    if not positions:
        return None
    page.heading("For the terms")
    page.note(
        "A term's coefficients are all 0 exactly when its effects below are. They test the same "
        "thing, but are not tangled with each other as powers of one column are.",
        theme.ASIDE,
    )
    blocks, terms = _Blocks(model), list(positions)
    is_robust = model.fit.spec.covariance.is_robust
    covariance = blocks.unit
    if is_robust:
        covariance = blocks.turned("term_covariance", model.uncertainty.covariance)

    page.gap()
    table, label_formula = page.table(len(terms)), model.inputs.data.label_formula
    texts = [label_formula(term.label) for term in terms]
    names = table.cells("Term", texts, "whole_terms", theme.LABEL)
    counted = [f"SUM({model.factor.in_use}*{blocks.mask([term])})" for term in terms]
    df = table.cells("df", counted, style=theme.COUNT)
    alone = [f"({df[k, 0]}>0)*({blocks.freed_by(term)}=0)" for k, term in enumerate(terms)]
    testable = table.cells("Can be tested?", alone, style=theme.PLAIN)

    def column(header: str, condition: Ref, formula: Callable[[int, Term], str]) -> Ref:
        cells = [
            or_blank(when(f"{condition[k, 0]}>0", formula(k, term))) if positions[term] else '""'
            for k, term in enumerate(terms)
        ]
        return table.cells(header, cells)

    def f(k: int, term: Term) -> str:
        scale = f"SIGN({squares.variance})" if is_robust else squares.variance
        return f"{blocks.gain(term, covariance)}/{scale}/{df[k, 0]}"

    def loss(k: int, term: Term) -> str:
        total = f"({squares.regression}+{squares.residual})"
        overlapping = f"ROUND({blocks.gain_despite_dropped(term)}/{total},7)"
        return f"IF({testable[k, 0]}=1,{blocks.gain(term, blocks.unit)}/{total},{overlapping})"

    losses = column("R² lost", df, loss)
    if model.likelihood:  # to be exact it needs a refit, so after an edit Wald's estimate stands in
        refitted = table.values("As written", [model.fit.importance[t.label] for t in terms])
        holds = f"{model.likelihood.is_unedited}*ISNUMBER(@{losses})=1"
        losses = table.formula("Shown", f"IF({holds},@{refitted},@{losses})")
    vif = column("VIF", df, lambda k, term: blocks.inflation(term, df[k, 0]))
    return Terms(Live(names, names.rows), df, column("F", testable, f), losses, vif)


class _Blocks:
    """The effects, turned so that each term has a block of its own, and formulas over those."""

    def __init__(self, model: Solved) -> None:
        self.page, self.columns, self.factor = model.at.page, model.columns, model.factor
        page, factor, labels = self.page, self.factor, self.columns.labels
        self.positions = positions = self.columns.coding.positions
        self.numbers = {term: number for number, term in enumerate(positions, 1)}
        owners = [0] * model.fit.intercept
        owners += [self.numbers[term] for term, span in positions.items() for _ in span]
        self.owner = owner = page.table(["Term"]).values(
            labels, [owners], "term_number", theme.PLAIN
        )
        blocks = f"MMULT({factor.cholesky}*(TRANSPOSE({owner})={owner}),{factor.inverse})"
        self.directions = page.matrix("term_directions", blocks, labels, labels)
        along = f"MMULT({self.directions},{model.projection.effects})"
        self.effects = page.matrix("term_effects", along, labels, ["Effect"])
        self.unit = self.turned("term_overlap", f"{model.gram.inverse}+{factor.padding}")
        along = f"MMULT({self.directions},{factor.in_z})*(1-{factor.in_use})"
        self.dropped = page.matrix("dropped_effects", along, labels, labels)
        # Z is centred for the rows' own weights, and a last round's weights are others.
        gram, z = model.gram.matrix, self.columns.z_labels
        means = f"-{gram[:, 0]}*{gram[0, :]}/{gram[0, 0]}" * model.fit.intercept
        centred = f"{gram}{means}+{factor.padding}"
        self.centred = page.matrix("centred_ZtZ", centred, z, z, theme.FIXED)
        self._masks: dict[tuple[Term, ...], Ref] = {}

    def turned(self, name: str, matrix: object) -> Ref:
        formula = f"MMULT(MMULT({self.directions},{matrix}),TRANSPOSE({self.directions}))"
        return self.page.matrix(name, formula, self.columns.labels, self.columns.labels)

    def mask(self, terms: list[Term]) -> object:
        """A row with 1 for these terms' columns. Of several, it is too long to spell each time."""
        if len(terms) == 1:
            return f"(1*({self.owner}={self.numbers[terms[0]]}))"
        if (key := tuple(terms)) not in self._masks:
            flags = np.zeros((1, len(self.columns.labels)))
            flags[0, [j for term in terms for j in self.positions[term]]] = 1
            table = self.page.table(["Tested together"])
            self._masks[key] = table.values(self.columns.labels, flags, style=theme.PLAIN)
        return self._masks[key]

    def gain(self, term: Term, matrix: Ref) -> str:
        """The squared distance from 0 that the term adds to its interactions'."""

        def distance(terms: list[Term]) -> str:
            if len(terms) == 1 and self.positions[terms[0]]:
                own = self._span(terms[0])
                return wald(self.effects[own, :], matrix[own, own])
            return self._masked(terms, matrix, matrix)

        return f"MAX(0,{'-'.join(map(distance, self._groups(term)))})"

    def gain_despite_dropped(self, term: Term) -> str:
        """What is left of that, when other terms' dropped columns come back in its place."""

        def distance(terms: list[Term]) -> str:
            # Each is brought to a length of 1, so that its freedom does not depend on its units.
            length = f"SQRT(MMULT({self.mask(terms)},{self.dropped}*{self.dropped})+1E-200)"
            table = self.page.table([f"Comes back without {terms[0].label[:80]}"])
            scales = table.formula(self.columns.labels, f"SIGN({self._freed(terms)})/{length}")
            others = f"({self.dropped}*{scales})"
            loose = f"({self.unit}+{FREEDOM}*MMULT({others},TRANSPOSE({others})))"
            return self._masked(terms, loose, self.unit)

        return f"MAX(0,{'-'.join(map(distance, self._groups(term)))})"

    def freed_by(self, term: Term) -> str:
        """Above 0 if, without the term, a dropped column of another would come back."""
        return "+".join(f"SUM({self._freed(group)})" for group in self._groups(term))

    def inflation(self, term: Term, df: Ref) -> str:
        """det(XᵀX)·det(its inverse) over the term's columns, with their own triangle cancelled."""
        own, factor = self._span(term), self.factor
        if len(self.positions[term]) == 1:
            reach = f"{factor.cholesky[:, own]}*{factor.inverse[own, own]}"
            return f"SUMPRODUCT({reach},MMULT({self.centred},{reach}))*{self.unit[own, own]}"
        reach = f"MMULT({factor.cholesky[:, own]},{factor.inverse[own, own]})"
        squares = f"MMULT(TRANSPOSE({reach}),MMULT({self.centred},{reach}))"
        return f"(MDETERM({squares})*MDETERM({self.unit[own, own]}))^(1/{df})"

    def _groups(self, term: Term) -> list[list[Term]]:
        """The term with the interactions that hold it, and then those alone, if there are any."""
        above = [other for other in self.positions if term.is_part_of(other)]
        return [[term, *above], above] if above else [[term]]

    def _span(self, term: Term) -> slice:
        return slice(self.positions[term].start, self.positions[term].stop)

    def _freed(self, terms: list[Term]) -> str:
        return f"MMULT({self.mask(terms)},{self.factor.determines})*(1-{self.mask(terms)})"

    def _masked(self, terms: list[Term], matrix: object, sizes: Ref) -> str:
        """The other terms' rows are padded with the diagonal of `sizes`, to leave an inverse."""
        flags = self.mask(terms)
        padded = f"{matrix}*TRANSPOSE({flags})*{flags}+{sizes}*{self.columns.identity}*(1-{flags})"
        return wald(f"{self.effects}*TRANSPOSE({flags})", padded)
