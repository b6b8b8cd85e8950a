"""The arguments and options that several commands share, and the sections of a command's help."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from xlreg.api import Spec
from xlreg.data import Reading
from xlreg.errors import flag, flag_name
from xlreg.options import Option

_Function = TypeVar("_Function", bound=Callable[..., None])


class Flag(click.Option):
    """An option that stands under a heading in the help."""

    def __init__(self, *spellings: Any, section: str = "Output", **settings: Any) -> None:
        super().__init__(*spellings, **settings)
        self.section = section


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (line := each.get_help_record(ctx)):
                sections.setdefault(getattr(each, "section", "Options"), []).append(line)
        for heading, lines in sections.items():
            with formatter.section(heading):
                formatter.write_dl(lines)


def switch(spelling: str, help: str) -> Callable[[_Function], _Function]:
    return click.option(spelling, is_flag=True, help=help, cls=Flag)


def output(help: str, **settings: Any) -> Callable[[_Function], _Function]:
    return click.option("--output", "-o", type=Path, help=help, cls=Flag, **settings)


MODEL_HELP = 'Such as "log(price) ~ year + mileage + make".'
file = click.argument(
    "file", type=Path, help="A table: .csv, .tsv, .txt, .xlsx, .xls, .xlsb or .ods."
)
workbook = output("Write a worked workbook.")
calculator = click.option(
    "--calculator", type=Path, help="Write a small calculator, with no data in it.", cls=Flag
)
force = switch("--force", "Replace the output if it exists.")
json = switch("--json", "Print one JSON object.")
spare_rows = click.option(
    "--spare-rows",
    type=click.IntRange(min=0),
    default=0,
    metavar="COUNT",
    help="Empty rows in the workbook for more data.",
    cls=Flag,
)


def declared(command: _Function) -> _Function:
    """Gives a command a flag for each declared option, which reach it as its **given."""
    # Decorators apply from the bottom up, so the last to be listed comes first.
    for section, options in (("Reading the file", Reading), ("The model", Spec)):
        for option in reversed(list(options.options().values())):
            command = _flag(option, section)(command)
    return command


def _flag(option: Option, section: str) -> Callable[[_Function], _Function]:
    spelling, is_switch = flag_name(option.name), option.kind == "switch"
    if is_switch and option.default is not False:
        spelling += f"/{flag(option.name, False)}"
    usual = "" if option.default in (None, False, True, ()) else f" Default: {option.default}."
    return click.option(
        spelling,
        is_flag=is_switch,
        multiple=option.kind == "texts",
        default=None,
        callback=_time if option.name == "time" else None,
        metavar=option.kind.upper().removesuffix("S"),
        help=option.help + usual,
        cls=Flag,
        section=section,
    )


def _time(_context: click.Context, _flag: click.Parameter, text: str | None) -> object:
    """In place of a name, time takes True or False. A column headed True is given as true."""
    return text == "True" if text in ("True", "False") else text
