"""The errors that input can cause. Each message says where, what, and what to do."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_OPPOSITES = {"day_first": "month_first"}
_PLAIN_WORD = re.compile(r"--[a-z-]+|[\w:]+")


class XlregError(Exception):
    """The root of every error that input can cause."""


class DataError(XlregError):
    """A file, table or cell cannot be read as it stands."""


class Choice(NamedTuple):
    """One answer to a question: the words for its button, and the options that it sets."""

    label: str
    options: Mapping[str, object]

    def __str__(self) -> str:
        keywords = ", ".join(f"{name}={_typed(value)}" for name, value in self.options.items())
        flags = " ".join(flag(name, value) for name, value in self.options.items())
        return f"{self.label}: {keywords} ({flags})"


class Question(DataError):
    """An error that the user can settle. A command prints the choices; a dialog shows buttons.

    If it is about one cell, `row` is that cell's row in the source and `column` its header.
    """

    def __init__(
        self, cause: str, choices: Sequence[Choice], row: int | None = None, column: str = ""
    ) -> None:
        super().__init__(cause, choices)
        self.cause, self.choices, self.row, self.column = cause, tuple(choices), row, column

    def __str__(self) -> str:
        return " ".join([self.cause, *(f"{choice}." for choice in self.choices)])


class ModelError(XlregError):
    """The model text or an option is wrong, or does not suit the data."""


class MatrixError(XlregError):
    """Shapes do not fit, or an entry is not a finite number."""


class SingularError(MatrixError):
    """A matrix has no inverse."""


class LimitError(XlregError):
    """The input is past one of the stated limits."""


class OutputError(XlregError):
    """A file cannot be written."""


class AddinError(XlregError):
    """The add-in cannot be built, installed or removed."""


def flag(name: str, value: object) -> str:
    """An option as it is typed on the command line."""
    words = flag_words(name, value)
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else _typed(word) for word in words)


def flag_words(name: str, value: object) -> list[str]:
    """True and False set a switch. `Options.as_flags` spells them for the other kinds of option."""
    if isinstance(value, list | tuple):
        return [word for each in value for word in flag_words(name, each)]
    if not isinstance(value, bool):
        return [flag_name(name), str(value)]
    return [flag_name(name if value else _OPPOSITES.get(name, f"no_{name}"))]


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def _typed(value: object) -> str:
    return str(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
