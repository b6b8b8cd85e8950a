"""Formula text: its tree, and its spelling in the file."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from xlreg.data.places import column_letter
from xlreg.errors import LimitError
from xlreg.xlsx.ref import Ref, sheet_prefix
from xlreg.xlsx.text import MAX_LITERAL_LENGTH, length
from xlreg.xlsx.values import ERRORS, Values, narrowed, single

MAX_FORMULA_LENGTH = 8_192
MAX_NESTING = 64
MAX_ARGUMENTS = 255

# Functions that came after Excel 2007 carry a prefix in the file.
_PREFIXED = {"CHISQ.DIST.RT(", "F.DIST.RT(", "NORM.S.INV(", "T.DIST.2T(", "T.INV.2T("}
_PRECEDENCE = {"^": 5, "*": 4, "/": 4, "+": 3, "-": 3, "&": 2}
_PRECEDENCE |= dict.fromkeys(["=", "<>", "<", "<=", ">", ">="], 1)
_CONSTANTS: dict[str, float | bool] = {"TRUE": True, "FALSE": False, **ERRORS}

_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
_KINDS = {
    "sign": r"<>|<=|>=|[-+*/^&=<>(),;{}]",
    "text": r'"(?:[^"]|"")*"',
    "call": r"[A-Za-z_][\w.]*\(",
    "cells": rf"@?(?:(?:'(?:[^']|'')+'|\w+)!)?{_CELL}(?::{_CELL})?(?![\w.])",
    "number": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "name": r"@?[A-Za-z_][\w.]*|#[A-Z/0]+!?",
    "other": r"\S",
}
_TOKEN = re.compile("|".join(_KINDS.values()))
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


class Call:
    """A function or an operator. What a formula repeats is one Call, with several `uses`."""

    __slots__ = ("arguments", "function", "uses")

    def __init__(self, function: str, arguments: tuple["Node", ...]) -> None:
        self.function = function
        self.arguments = arguments
        self.uses = 0
        for argument in arguments:
            if isinstance(argument, Call):
                argument.uses += 1


class Cells(NamedTuple):
    """A reference or a name. `in_step` is true after @: the cell in the formula's own position."""

    ref: Ref
    in_step: bool


Node: TypeAlias = Call | Cells | Values
Resolver: TypeAlias = Callable[[str], Ref]


class Formula:
    """The text of a formula on a sheet, cut into tokens once."""

    def __init__(self, text: str, sheet: str) -> None:
        self.text = text
        self.sheet = sheet
        self.tokens: list[str] = _TOKEN.findall(text)
        own_sheet = sheet_prefix(sheet)
        self._for_file = [
            f"_xlfn.{token}" if token in _PREFIXED else token.removeprefix(own_sheet)
            for token in self.tokens
        ]
        self.spelled = "".join(self._for_file)

    def check_limits(self, where: Ref) -> None:
        """Past any of these, Excel would offer to repair the file."""
        check_length(self.spelled, where)
        if len(self.text) < 2 * MAX_NESTING:
            return
        # For each open bracket, the number of its arguments so far; None if it is not a call's.
        opened: list[int | None] = [None]
        for token in self.tokens:
            if token[-1] in "({":
                opened.append(1 if len(token) > 1 else None)
            elif token in (")", "}"):
                opened = opened[:-1] or [None]
            elif token == "," and opened[-1]:
                opened[-1] += 1
            elif token[0] == '"' and length(token.replace('""', '"')) - 2 > MAX_LITERAL_LENGTH:
                raise ValueError(f"a text in the formula for {where} is too long: use quote()")
            else:
                continue
            if len(opened) - opened.count(None) > MAX_NESTING or (opened[-1] or 0) > MAX_ARGUMENTS:
                raise LimitError(
                    f"The formula for {where} is past Excel's {MAX_NESTING} levels of functions "
                    f"or its {MAX_ARGUMENTS} arguments. Use fewer or simpler terms."
                )

    def tree(self, resolve: Resolver) -> Node:
        return _Parser(self, resolve).parse()

    def cells(self, token: str, resolve: Resolver) -> Cells:
        word = token.removeprefix("@")
        ref = resolve(word) if _kind(token) == "name" else Ref.parse(word, self.sheet)
        return Cells(ref, word != token)

    def spelling(self, resolve: Resolver) -> list[str | int]:
        """A fill's text for the file, in pieces. A number is the first row of what @ refers to."""
        pieces: list[str | int] = []
        text = ""
        for token in self._for_file:
            if token[0] != "@":
                text += token
                continue
            ref = self.cells(token, resolve).ref
            sheet = "" if ref.sheet == self.sheet else sheet_prefix(ref.sheet)
            pieces += [text + sheet + column_letter(ref.left), ref.top]
            text = ""
        return [*pieces, text]


@lru_cache(maxsize=4096)
def _kind(token: str) -> str | None:
    found = _KIND.fullmatch(token)
    return found and found.lastgroup


def check_length(spelled: str, where: object) -> None:
    # The limit counts the = that the file leaves out.
    if length(spelled) >= MAX_FORMULA_LENGTH:
        raise LimitError(
            f"The formula for {where} needs {length(spelled) + 1:,} characters, but Excel allows "
            f"{MAX_FORMULA_LENGTH:,}. Use fewer terms or shorter labels."
        )


class _Parser:
    def __init__(self, formula: Formula, resolve: Resolver) -> None:
        self.formula = formula
        self.resolve = resolve
        self.ahead = ["the end", *reversed(formula.tokens)]
        self.leaves: dict[str, Node] = {}
        self.calls: dict[tuple[object, ...], Call] = {}

    def parse(self) -> Node:
        tree = self.expression()
        self.expect("the end")
        return tree

    def expression(self, above: int = 0) -> Node:
        left = self.operand()
        while (precedence := _PRECEDENCE.get(self.ahead[-1], 0)) > above:
            sign = self.ahead.pop()
            left = self.call(sign, left, self.expression(precedence))
        return left

    def operand(self) -> Node:
        token = self.ahead.pop()
        if token in self.leaves:
            return self.leaves[token]
        kind = _kind(token)
        if kind in ("cells", "name", "number", "text"):
            return self.leaves.setdefault(token, self.leaf(kind, token))
        if kind == "call":
            arguments = self.listed() if self.ahead[-1] != ")" else []
            self.expect(")")
            return self.call(token[:-1], *arguments)
        # A sign binds tighter than ^ in Excel: -2^2 is 4.
        if token == "-":
            negated = self.operand()
            if isinstance(negated, np.ndarray) and negated.dtype == float:
                return -negated
            return self.call("negate", negated)
        if token == "+":
            return self.operand()
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if token == "{":
            return self.array()
        raise ValueError(f"did not expect {token}")

    def leaf(self, kind: str, token: str) -> Node:
        if token in _CONSTANTS:
            return single(_CONSTANTS[token])
        if kind == "number":
            return single(float(token))
        if kind == "text":
            return single(token[1:-1].replace('""', '"'))
        return self.formula.cells(token, self.resolve)

    def call(self, function: str, *arguments: Node) -> Call:
        key = function, *map(id, arguments)
        if key not in self.calls:
            self.calls[key] = Call(function, arguments)
        return self.calls[key]

    def array(self) -> Values:
        rows = [self.listed()]
        while self.skip(";"):
            rows.append(self.listed())
        self.expect("}")
        if not all(isinstance(item, np.ndarray) for row in rows for item in row):
            raise ValueError("an array constant holds only constants")
        return narrowed(np.block([[np.asarray(item, object) for item in row] for row in rows]))

    def listed(self) -> list[Node]:
        items = [self.expression()]
        while self.skip(","):
            items.append(self.expression())
        return items

    def skip(self, token: str) -> bool:
        found = self.ahead[-1] == token
        if found:
            self.ahead.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.skip(token):
            raise ValueError(f"expected {token} but found {self.ahead[-1]}")
