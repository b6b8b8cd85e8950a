"""Parsing arithmetic on columns, which model text and conditions share.

arithmetic = the usual + - * / ^ over numbers, names, brackets and calls
call       = function(arithmetic) | lag(arithmetic [, periods]) | diff(the same)
           | trend() | year(name) | fill(name, number)
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from xlreg.data import Table
from xlreg.errors import LimitError
from xlreg.model.derived import Diff, Filled, Lag, Trend, Year
from xlreg.model.expressions import (
    FUNCTIONS,
    Call,
    Constant,
    Expression,
    Negative,
    Operation,
    Variable,
)
from xlreg.model.limits import MAX_DEPTH, MAX_LAG
from xlreg.model.tokens import Tokens


@cache
def parse_arithmetic(text: str) -> Expression:
    """For the package's own few formulas, which every fit would otherwise parse again."""
    return ArithmeticParser(Tokens(text)).arithmetic()


class ArithmeticParser:
    """Without a table, it checks the grammar and collects the names."""

    def __init__(self, tokens: Tokens, table: Table | None = None) -> None:
        self.tokens, self.table = tokens, table
        self.names: list[str] = []
        self.depth = 0

    def factor(self, name: str) -> Expression:
        return self.on_columns(self.power(self.named(name)))

    def arithmetic(self) -> Expression:
        result = self.multiplication()
        while sign := self.tokens.skip("+", "-"):
            result = _operation(sign, result, self.multiplication())
        return result

    def multiplication(self) -> Expression:
        result = self.signed()
        while sign := self.tokens.skip("*", "/"):
            result = _operation(sign, result, self.signed())
        return result

    def signed(self) -> Expression:
        sign = self.tokens.skip("+", "-")
        operand = self.power(self.atom())
        return Negative(operand) if sign == "-" else operand

    def power(self, base: Expression) -> Expression:
        if not self.tokens.skip("^"):
            return base
        with self.deeper():
            return _operation("^", base, self.signed())

    def atom(self) -> Expression:
        if self.tokens.next.kind == "number":
            return Constant(self.number("a number"))
        if self.tokens.at("("):
            with self.brackets():
                return self.arithmetic()
        return self.named(self.name())

    def named(self, name: str) -> Expression:
        if not self.tokens.at("("):
            return self.variable(name)
        function = {"log": "ln"}.get(name.lower(), name.lower())
        if function not in (*FUNCTIONS, "i", "lag", "diff", "trend", "year", "fill"):
            raise self.tokens.error(
                f"{name}() cannot be used here. The functions are log, {', '.join(FUNCTIONS)}, I, "
                "lag, diff, trend, year and fill; and for a whole predictor poly, cat, pool, "
                "month, quarter, weekday, season and offset. A column name with brackets in it "
                "goes in square ones: [price (EUR)]."
            )
        with self.brackets():
            return self.call(function)

    def call(self, function: str) -> Expression:
        match function:
            case "trend":
                return Trend()
            case "year":
                return Year(self.variable(self.name()).name)
            case "fill":
                name = self.variable(self.name()).name
                self.tokens.expect(",")
                return Filled(name, self.number("the number for a gap, as in fill(a, 0),"))
            case "lag" | "diff":
                argument = self.on_columns(self.arithmetic())
                example = f"a number of periods, as in {function}(a, 12),"
                distance = self.whole(example, MAX_LAG) if self.tokens.skip(",") else 1
                check_depth(3 * argument.depth)  # it counts thrice, as each diff doubles the work
                return (Lag if function == "lag" else Diff)(argument, distance)
        return self.arithmetic() if function == "i" else Call(function, self.arithmetic())

    def number(self, wanted: str) -> float:
        sign = self.tokens.skip("-")
        if self.tokens.next.kind != "number":
            raise self.tokens.unexpected(wanted)
        value = float(sign + self.tokens.take().text)
        if math.isinf(value):
            raise self.tokens.error("a number is too large.")
        return value

    def whole(self, wanted: str, most: int) -> int:
        value = float(self.tokens.next.text) if self.tokens.next.kind == "number" else 0.0
        if value > most:
            raise LimitError(f"The limit for {wanted} is {most:,}, not {value:g}.")
        if value < 1 or not value.is_integer():
            raise self.tokens.unexpected(wanted)
        return int(self.number(wanted))

    def name(self) -> str:
        if self.tokens.next.kind != "name":
            raise self.tokens.unexpected("a column name")
        return self.tokens.take().text

    def variable(self, name: str) -> Variable:
        self.names.append(name if self.table is None else self.table.find(name))
        return Variable(self.names[-1])

    def on_columns(self, expression: Expression) -> Expression:
        if not expression.inputs:
            raise self.tokens.error(f"{expression.text} uses no column.")
        return expression

    @contextmanager
    def brackets(self) -> Iterator[None]:
        self.tokens.expect("(")
        with self.deeper():
            yield
        self.tokens.expect(")")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.depth += 1
        check_depth(self.depth)
        yield
        self.depth -= 1


def _operation(sign: str, left: Expression, right: Expression) -> Expression:
    operation = Operation(sign, left, right)
    check_depth(operation.depth)
    return operation


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(
            f"A term of the model is nested or chained more than {MAX_DEPTH} deep. "
            "Compute it as a column of the table."
        )
