"""xlreg addin: put the worksheet functions into Excel or LibreOffice Calc."""

import sys
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from types import ModuleType

import click

from xlreg.cli import options
from xlreg.cli.terminal import say
from xlreg.errors import AddinError


class Host(StrEnum):
    EXCEL = "excel"
    LIBREOFFICE = "libreoffice"

    def load(self) -> ModuleType:
        return import_module(f"xlreg.addin.{'excel' if self is Host.EXCEL else 'calc'}.host")


_host = click.option(
    "--host",
    type=click.Choice(Host, case_sensitive=False),
    default=Host.EXCEL,
    help="The spreadsheet program. Default: excel.",
)


@click.group("addin")
def app() -> None:
    """Install the worksheet functions. They work in Excel on Windows, and LibreOffice Calc."""


@app.command()
@_host
def install(host: Host) -> None:
    """Build the add-in for this Python, and put it in place."""
    say(host.load().install())


@app.command()
@_host
def uninstall(host: Host) -> None:
    """Remove what install put in place."""
    say(host.load().uninstall())


@app.command()
@_host
def doctor(host: Host) -> None:
    """Check the installation. It calls a function, and says how to mend what is wrong."""
    healthy = True
    for check in host.load().doctor():
        say(f"FAIL  {check.subject}: {check.fault}" if check.fault else f"ok    {check.subject}")
        healthy = healthy and not check.fault
    sys.exit(0 if healthy else 1)


@app.command()
@options.output("Default: xlreg.xlam, xlreg.oxt or xlreg-windows.zip.")
@options.force
@_host
@options.switch(
    "--standalone", "A zip with its own Python, for Excel, that installs by a double click."
)
def build(output: Path | None, force: bool, host: Host, standalone: bool) -> None:
    """Write the add-in to a file without installing it."""
    if standalone and host is not Host.EXCEL:
        raise AddinError("--standalone is for Excel only. Leave it out for LibreOffice.")
    module = import_module("xlreg.addin.excel.standalone.bundle") if standalone else host.load()
    say(f"Wrote {module.build(output or Path(module.FILE_NAME), force)}")
