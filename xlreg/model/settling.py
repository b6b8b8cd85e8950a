"""What only the data can say of a model: which columns are categories, and which label is yes."""

import itertools
import re
from dataclasses import replace

import numpy as np

from xlreg.data import Labels, Table, fold
from xlreg.errors import DataError, ModelError
from xlreg.model.categories import Category, merged
from xlreg.model.conditions import rows_where
from xlreg.model.derived import Filled, Outcome
from xlreg.model.expressions import Constant, Expression, Variable
from xlreg.model.levels import list_levels
from xlreg.model.options import DesignOptions
from xlreg.model.parser import Model, distinct
from xlreg.model.terms import Factor, Product
from xlreg.model.tokens import spell

_NO = re.compile(
    r"(n|nein|non|nee|nie|nej|nem|não|нет|hayır|false|falsch|faux|none|never|absent|"
    r"fail(ed|ure)?|lost|negative|(no|not)\b.*|non-.*)"
)
_YES = re.compile(r"y|ja|oui|s[iíì]m?|tak|igen|да|evet|yes|true|wahr|vrai")


def settled(model: Model, table: Table, options: DesignOptions) -> Model:
    products = _with_categories(model, table)
    responses = tuple([_outcome(part, table, options) for part in model.responses])
    if (products, responses) == (model.products, model.responses):
        return model
    return replace(model, responses=responses, products=tuple(distinct(products)))


def _with_categories(model: Model, table: Table) -> tuple[Product, ...]:
    """A column is one category throughout, if it holds labels or any factor says that it is one."""

    def is_text(name: str) -> bool:
        return isinstance(table.column(name), Labels)

    if not (model.categories or any(map(is_text, model.bare_columns))):
        return model.products
    declared: dict[str, Category] = {}
    for factor in itertools.chain(*model.products):
        if isinstance(factor, Filled) and is_text(factor.name):
            factor = Category(factor.name, fill=Constant(factor.value).text)
        if isinstance(factor, Category):
            declared[factor.label] = merged(declared.get(factor.label, factor), factor)

    def typed(factor: Factor) -> Factor:
        if isinstance(factor, Category):
            return declared[factor.label]
        if isinstance(factor, Variable | Filled) and factor.name in declared:
            return declared[factor.name]
        holds_labels = isinstance(factor, Variable) and is_text(factor.name)
        return Category(factor.label) if holds_labels else factor

    return tuple(tuple(map(typed, product)) for product in model.products)


def _outcome(response: Expression, table: Table, options: DesignOptions) -> Expression:
    """Two labels are a yes-or-no outcome. So are two numbers such as 1 and 2, if one is wanted."""
    if isinstance(response, Outcome):
        return _two_labels(_chosen(table, response.name, options), response.no)
    if not isinstance(response, Variable):
        return response
    try:
        column = table.column(response.name)
    except DataError:  # it is raised again when read as numbers, with advice that suits a response
        return response
    wanted = options.wants_two_outcomes
    if isinstance(column, Labels):
        column = _chosen(table, response.name, options)
        return _two_labels(column) if wanted or len(column.levels) == 2 else response
    values = np.unique(column.values[~np.isnan(column.values)]) if wanted else np.empty(0)
    if len(values) == 2 and not 0 <= values[0] < values[1] <= 1:
        return _two_labels(table.labels(response.name))
    return response


def _chosen(table: Table, name: str, options: DesignOptions) -> Labels:
    """Of three labels or more, `where` may keep just two."""
    column = table.labels(name)
    if len(column.levels) <= 2 or not options.where:
        return column
    codes = np.unique(column.codes[rows_where(options.where, table)])
    return replace(column, levels=tuple(column.levels[code] for code in codes[codes >= 0]))


def _two_labels(column: Labels, no: str = "") -> Outcome:
    if len(column.levels) != 2:
        raise ModelError(
            f"A yes-or-no outcome has two labels, but {column.name} has "
            f"{list_levels(column.levels)}."
        )
    first, second = map(fold, column.levels)
    if no and fold(no) not in (first, second):
        raise ModelError(f'{column.name} has no label "{no}". It has {list_levels(column.levels)}.')
    second_is_no = (
        _NO.fullmatch(second) or _YES.fullmatch(first) or second in (f"un{first}", f"in{first}")
    )
    is_reversed = fold(no) == second if no else second_is_no and not _NO.fullmatch(first)
    return Outcome(column.name, *column.levels[:: -1 if is_reversed else 1])


def written(model: Model, table: Table) -> str:
    """The model as text that gives it back. A column of labels needs no cat()."""

    def spelled(factor: Factor) -> str:
        is_plain = isinstance(factor, Category) and factor == Category(factor.column)
        if is_plain and isinstance(table.column(factor.label), Labels):
            return spell(factor.label)
        return factor.spelled

    def response(part: Expression) -> str:
        is_usual = (
            isinstance(part, Outcome)
            and _outcome(Variable(part.name), table, DesignOptions()) == part
        )
        return spell(part.label) if is_usual else part.spelled

    terms = [":".join(map(spelled, product)) for product in model.products]
    terms += [f"offset({model.offset.spelled})"] if model.offset else []
    right = (" + ".join(terms) or "1") + ("" if model.intercept else " - 1")
    return f"{' + '.join(map(response, model.responses))} ~ {right}"
