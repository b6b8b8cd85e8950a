"""Talking to a terminal: errors as sentences, and a progress bar for long work."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from xlreg.errors import OutputError, XlregError


class PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except XlregError as error:
            say(f"Error: {error}", err=True)
            ctx.exit(1)


def say(text: str, err: bool = False) -> None:
    """Print a line. If its reader has gone, as `head` does, the work goes on unheard."""
    try:
        click.echo(text, err=err)
    except OSError as error:
        # What is left in the buffer would fail again when Python exits.
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())
        # Windows reports a closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise OutputError(f"Cannot write the output: {error.strerror}.") from error


def escape_unprintable() -> None:
    """A legacy code page may lack a letter of the user's data, which must not end the run."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of the work done and the total. Until it is called the bar pulses."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
