"""The model language. Nothing is passed to `eval`: model text comes from others' workbooks.

model    = factor {"+" factor} "~" sum
sum      = {("+" | "-") (product | "1" | "0")}
product  = crossing {"*" crossing}
crossing = group {":" group}
group    = "." | "(" sum ")" | category | poly(arithmetic, degree) | offset(arithmetic) | factor
category = cat(category [, base]) | pool(category, rows) | fill(category, label) | season(length)
         | month(name) | quarter(name) | weekday(name); inside these also a name
factor   = a name or a call (see arithmetic.py), perhaps raised to a power
"""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from xlreg.data import Table
from xlreg.errors import LimitError, XlregError
from xlreg.model.arithmetic import ArithmeticParser, check_depth
from xlreg.model.categories import CALENDAR_PARTS, CalendarPart, Category, Season
from xlreg.model.conditions import columns_in
from xlreg.model.derived import Filled, Outcome, Year
from xlreg.model.expressions import Expression, Input, Operation, Variable
from xlreg.model.limits import MAX_COEFFICIENTS, MAX_DEGREE, MAX_DESIGN_CELLS, MAX_LEVELS
from xlreg.model.options import DesignOptions
from xlreg.model.terms import Polynomial, Product, product_label
from xlreg.model.tokens import Tokens

_DEFAULTS = DesignOptions()


@dataclass(frozen=True)
class Model:
    """A model as written, before the data says which columns are categories."""

    responses: tuple[Expression, ...]
    products: tuple[Product, ...]
    intercept: bool
    text: str
    offset: Expression | None = None

    def __hash__(self) -> int:
        """Of the text alone, since the terms take long to hash."""
        return hash(self.text)

    @cached_property
    def predictors(self) -> tuple[Input | Category, ...]:
        """What a row must have for its X and its offset."""
        found: list[Input | Category] = []
        for factor in itertools.chain(*self.products, [self.offset] if self.offset else []):
            found += [factor] if isinstance(factor, Category) else factor.inputs
        return tuple(dict.fromkeys(found))

    @cached_property
    def inputs(self) -> tuple[Input | Category, ...]:
        of_responses = (each for response in self.responses for each in response.inputs)
        return tuple(dict.fromkeys([*of_responses, *self.predictors]))

    @cached_property
    def categories(self) -> tuple[Category, ...]:
        return tuple(each for each in self.inputs if isinstance(each, Category))

    @cached_property
    def number_inputs(self) -> dict[str, Input]:
        """By their keys."""
        return {each.key: each for each in self.inputs if isinstance(each, Input)}

    @cached_property
    def counts_periods(self) -> bool:
        return any(each.counts_periods for each in self.inputs)

    @cached_property
    def date_columns(self) -> frozenset[str]:
        """Those of which it takes the year, the month or the like."""
        parts = (each for each in self.inputs if isinstance(each, CalendarPart | Year))
        return frozenset(each.columns[0] for each in parts)

    @cached_property
    def bare_columns(self) -> tuple[str, ...]:
        """Those that are a factor as they stand, so that only the table can say what they are."""
        factors = itertools.chain(*self.products)
        return tuple(dict.fromkeys(f.name for f in factors if isinstance(f, Variable | Filled)))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The table's columns that a new case must give."""
        return tuple(dict.fromkeys(name for each in self.predictors for name in each.columns))


@dataclass(frozen=True)
class Mentions:
    """What model text asks of a file, known before the file is read."""

    columns: tuple[str, ...]
    others: bool  # whether further columns must be read
    has_dot: bool


def parse(text: str, table: Table, options: DesignOptions = _DEFAULTS) -> Model:
    taken = [*options.columns, *_offset_columns(text, table)]
    model = _Parser(text, table, taken).model()
    return model if options.intercept else replace(model, intercept=False)


def _offset_columns(text: str, table: Table) -> Iterable[str]:
    """They are not among "every other column", wherever the offset stands."""
    offset = _Parser(text).model().offset if "offset" in text.lower() else None
    return map(table.find, offset.columns) if offset else ()


def mentions(*texts: str, options: DesignOptions = _DEFAULTS) -> Mentions:
    parsers = [_Parser(text) for text in texts]
    models = [parser.model() for parser in parsers]
    names = [name for parser in parsers for name in parser.names] + [*options.columns]
    names += columns_in(options.where) if options.where else []
    has_dot = any(parser.has_dot for parser in parsers)
    needs_time = options.needs_time or any(model.counts_periods for model in models)
    return Mentions(tuple(dict.fromkeys(names)), has_dot or needs_time, has_dot)


def least_shape(text: str, table_width: int) -> tuple[int, int]:
    """The fewest coefficients and responses that the text can mean, without reading its table."""
    parser = _Parser(text)
    try:
        model = parser.model()
    except XlregError:
        return 2, 1
    degrees = (
        [f.degree for f in product if isinstance(f, Polynomial)] for product in model.products
    )
    dotted = max(table_width - len(set(parser.names)), 0) if parser.has_dot else 0
    return max(model.intercept + sum(map(math.prod, degrees)) + dotted, 1), len(model.responses)


def distinct(products: Iterable[Product]) -> list[Product]:
    """Each term once, in order; `a:b` and `b:a` are one term."""
    first: dict[frozenset[object], Product] = {}
    for product in products:
        first.setdefault(frozenset(product), tuple(dict.fromkeys(product)))
    return list(first.values())


class _Parser(ArithmeticParser):
    def __init__(self, text: str, table: Table | None = None, taken: Iterable[str] = ()) -> None:
        super().__init__(Tokens(text), table)
        self.text = " ".join(text.split())
        self.intercept = True
        self.offset: Expression | None = None
        self.not_predictors = set(taken)
        self.has_dot = False

    def model(self) -> Model:
        if "~" not in self.text:
            raise self.tokens.error('"~" must stand between y and its predictors: "y ~ a + b".')
        responses = [self.response()]
        while self.tokens.skip("+"):
            responses.append(self.response())
        self.tokens.expect("~")
        self.not_predictors.update(self.names)
        products = tuple(self.sum())
        if self.tokens.next.kind != "end":
            raise self.tokens.unexpected('"+"')
        return Model(
            tuple(dict.fromkeys(responses)), products, self.intercept, self.text, self.offset
        )

    def sum(self) -> list[Product]:
        products: list[Product] = []
        sign = self.tokens.skip("+", "-") or "+"
        while sign:
            if self.tokens.next.kind == "number" and self.tokens.next.text in ("0", "1"):
                if self.depth:
                    raise self.tokens.error("0 and 1 are for the intercept, outside brackets.")
                self.intercept = (sign, self.tokens.take().text) in (("+", "1"), ("-", "0"))
            elif sign == "+":
                products += self.product()
                _check_size(len(products))
            else:
                products = self.remove(products, self.product())
            sign = self.tokens.skip("+", "-")
        return distinct(products)

    def remove(self, products: list[Product], unwanted: list[Product]) -> list[Product]:
        keys = {frozenset(product) for product in unwanted}
        kept = [product for product in products if frozenset(product) not in keys]
        # Whoever "removes" what is not there most likely meant to subtract.
        if self.table is not None and unwanted and len(kept) == len(products):
            raise self.tokens.error(
                f'"-" removes a term, but {product_label(unwanted[0])} is not in the model. '
                "To subtract columns write I(a - b)."
            )
        return kept

    def product(self) -> list[Product]:
        products = self.crossing()
        while self.tokens.skip("*"):
            right = self.crossing()
            products = sorted(distinct([*products, *right, *self.cross(products, right)]), key=len)
        return products

    def crossing(self) -> list[Product]:
        products = self.group()
        while self.tokens.skip(":"):
            products = self.cross(products, self.group())
        return products

    def cross(self, left: list[Product], right: list[Product]) -> list[Product]:
        if len(left) == 1 and left == right:
            label = product_label(left[0])
            raise self.tokens.error(f"for the square of {label} write {label}^2.")
        _check_size(len(left) * len(right))
        products = distinct(a + b for a in left for b in right)
        check_depth(max(map(len, products), default=0))
        return products

    def group(self) -> list[Product]:
        if self.tokens.skip("."):
            self.has_dot = True
            names = self.table.names if self.table is not None else ()
            return [(Variable(name),) for name in names if name not in self.not_predictors]
        if self.tokens.at("("):
            with self.brackets():
                return self.sum()
        name = self.name()
        function = name.lower() if self.tokens.at("(") else ""
        if function == "poly":
            return [(self.polynomial(),)]
        if function == "offset":
            self.add_offset()
            return []
        fills_label = function == "fill" and self.tokens.ahead(3).kind in ("string", "name")
        if fills_label or function in ("cat", "pool", "season", *CALENDAR_PARTS):
            return [(self.category(name),)]
        return [(self.factor(name),)]

    def response(self) -> Expression:
        name = self.name()
        if not (self.tokens.at("(") and name.lower() == "cat"):
            return self.factor(name)
        category = self.category(name)
        return Outcome(category.column, category.base or "", "")

    def category(self, name: str) -> Category:
        if not self.tokens.at("("):
            return Category(self.variable(name).name)
        with self.brackets():
            match function := name.lower():
                case "season":
                    return Season("", length=self.whole("a length, as in season(12),", MAX_LEVELS))
                case "cat":
                    inner = self.category(self.name())
                    return replace(inner, base=self.level()) if self.tokens.skip(",") else inner
                case "pool" | "fill":
                    inner = self.category(self.name())
                    self.tokens.expect(",")
                    if function == "fill":
                        return replace(inner, fill=self.level())
                    rows = self.whole("a number of rows, as in pool(a, 20),", MAX_DESIGN_CELLS)
                    return replace(inner, pool=rows)
            if function not in CALENDAR_PARTS:
                raise self.tokens.error(f"{name}() gives numbers, and a category is needed here.")
            return CalendarPart(self.variable(self.name()).name, function=function)

    def level(self) -> str:
        sign = self.tokens.skip("-")
        if self.tokens.next.kind in ("sign", "end"):
            raise self.tokens.unexpected("a level")
        return sign + self.tokens.take().text

    def polynomial(self) -> Polynomial:
        with self.brackets():
            base = self.on_columns(self.arithmetic())
            self.tokens.expect(",")
            return Polynomial(base, self.whole("a whole degree, as in poly(a, 3),", MAX_DEGREE))

    def add_offset(self) -> None:
        if self.depth:
            raise self.tokens.error("offset() stands on its own, outside brackets.")
        with self.brackets():
            offset = self.on_columns(self.arithmetic())
        self.offset = Operation("+", self.offset, offset) if self.offset else offset


def _check_size(terms: int) -> None:
    if terms > MAX_COEFFICIENTS:
        raise LimitError(f"The model has more than {MAX_COEFFICIENTS:,} terms, which is the limit.")
