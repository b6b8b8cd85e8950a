"""xlreg page: write the one file that runs xlreg in a browser."""

from pathlib import Path

import click

from xlreg.cli import options, terminal


@click.command()
@options.output("The file to write.", default="xlreg.html", show_default=True)
@options.force
def page(output: Path, force: bool) -> None:
    """Write xlreg as one web page. It works offline with nothing to install. Needs npm."""
    from xlreg.page.build import write_page

    with terminal.progress("Building the page"):
        write_page(output, force)
    terminal.say(f"Wrote {output}")
