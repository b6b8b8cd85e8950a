"""Options declared once. Keywords, flags, cell options and dialogs are all made from these."""

import difflib
import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, Self, TypeVar

import numpy as np

from xlreg.errors import ModelError, flag_words

# What a door should offer: a tick box, a number, a text, several texts, or a column's name.
Kind = Literal["switch", "number", "text", "texts", "column"]
_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    kind: Kind
    label: str  # beside its control in a dialog
    help: str
    default: object = None
    choices: tuple[str, ...] = ()  # the usual values, for a menu
    check: Callable[[Any], object] | None = None  # gives the value's one spelling, or raises
    name: str = ""

    def parse(self, value: object) -> object:
        """Cells and dialogs give text where Python gives values. Blank means the default."""
        if value is None or (isinstance(value, str) and not value.strip()):
            return self.default
        if self.kind == "switch":
            value = as_switch(self.name, value)
        elif self.kind == "number":
            value = as_number(self.name, value)
        return self.check(value) if self.check else value

    def flag_words(self, value: object) -> list[str]:
        """As on the command line, where only a switch does without a value."""
        is_spelled_out = isinstance(value, bool) and self.kind != "switch"
        return flag_words(self.name, str(value) if is_spelled_out else value)


def option(
    kind: Kind,
    label: str,
    help: str,
    default: object = None,
    choices: tuple[str, ...] = (),
    check: Callable[[Any], object] | None = None,
) -> Any:
    """Declares a field of an `Options` class."""
    declared = Option(kind, label, help, default, choices, check)
    return field(default=default, metadata={"option": declared})


@dataclass(frozen=True)
class Options:
    """A frozen set of choices. Each field that is declared with `option` is checked on entry."""

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            if (value := getattr(self, name)) is not declared.default:
                object.__setattr__(self, name, declared.parse(value))

    @classmethod
    @cache
    def options(cls) -> Mapping[str, Option]:
        declared = (each for each in fields(cls) if "option" in each.metadata)
        return {each.name: replace(each.metadata["option"], name=each.name) for each in declared}

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From names and values as a person gave them."""
        return cls(**cls.by_name(given))

    @classmethod
    def by_name(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        known = cls.options()
        values = {name.strip().lower().replace("-", "_"): value for name, value in given.items()}
        for name in values.keys() - known.keys():
            near = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"They are {', '.join(known)}."
            raise ModelError(f'"{name}" is not an option. {advice}')
        return values

    @classmethod
    def as_flags(cls, given: Mapping[str, Any]) -> list[str]:
        """The words that set these options on the command line. Other names are passed over."""
        known = cls.options()
        return [
            word for name in given if name in known for word in known[name].flag_words(given[name])
        ]

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((each, getattr(self, name)) for name, each in self.options().items())
        return {
            each.name: value
            for each, value in values
            if type(value) is not type(each.default) or value != each.default
        }


def with_keywords(*classes: type[Options]) -> Callable[[_Function], _Function]:
    """Spells out a function's **options in its signature, which help() and notebooks show."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared.default)
            for options in classes
            for name, declared in options.options().items()
        ]
        function.__dict__["__signature__"] = signature.replace(parameters=own + keywords)
        return function

    return decorate


def as_switch(name: str, value: Any) -> bool:
    words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    if isinstance(value, str) and value.strip().lower() in words:
        return words[value.strip().lower()]
    if isinstance(value, str) or bool(np.ndim(value)) or not hasattr(value, "__float__"):
        raise ModelError(f"{name} must be TRUE or FALSE, but is {_shown(value)}.")
    return bool(value)


def as_number(name: str, value: Any) -> float:
    """A comma is a decimal mark, unless it could as well be grouping thousands."""
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2},\d{3}", value.strip()):
        raise ModelError(f"{name} is {_shown(value)}, which reads two ways. Leave out the comma.")
    try:
        text = value.strip().replace(",", ".") if isinstance(value, str) else ""
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text or value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise ModelError(f"{name} must be a number, but is {_shown(value)}.")
    return number


def _shown(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else repr(value)
