"""The commands: each reads, calls the API and prints."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import click

import xlreg
from xlreg import api, report
from xlreg.api import Fit, Fits
from xlreg.cli import addin, options, page, terminal
from xlreg.cli.outputs import Outputs
from xlreg.cli.records import as_json
from xlreg.cli.terminal import say
from xlreg.data import Reading, as_table
from xlreg.errors import ModelError
from xlreg.examples import EXAMPLES, build_example
from xlreg.workbook import PREDICTION_SUFFIXES, check_destination, write_predictions


class _App(terminal.PlainErrors):
    command_class = options.Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of their use, and not that of the alphabet."""
        return list(self.commands)


@click.group(cls=_App)
@click.version_option(xlreg.__version__, message="xlreg %(version)s")
def app() -> None:
    """Linear regression for people who work in Excel and want to see why the answer is right."""


@app.command()
@options.file
@click.argument("model", required=False, help=options.MODEL_HELP)
@options.workbook
@options.calculator
@options.force
@options.spare_rows
@options.switch("--diagnostics", "Also print term tests, VIF, checks and influential rows.")
@options.switch("--all-levels", "Print every level of a long category.")
@options.json
@options.declared
def fit(
    file: Path,
    model: str | None,
    output: Path | None,
    calculator: Path | None,
    force: bool,
    spare_rows: int,
    diagnostics: bool,
    all_levels: bool,
    json: bool,
    **given: Any,
) -> None:
    """Fit a model to a table. Without a model, list the table's columns."""
    spec, reading = api.split_options(given, model or "")
    if model is None:
        if output or calculator or json:
            raise ModelError(f"A model must follow the file's name. {options.MODEL_HELP}")
        _survey(file, reading, diagnostics)
        return
    outputs = Outputs(file, force, output, calculator, spare_rows)
    with terminal.progress("Reading and fitting"):
        result = api.fit_spec(spec, file, reading)
        shown = as_json(result) if json else _summaries(result, diagnostics, all_levels)
    say(shown)
    outputs.write(result)


@app.command()
@options.file
@click.argument("model", help=options.MODEL_HELP)
@click.argument("new_file", type=Path, help="A table of the cases to predict.")
@options.output("Write the cases with their predictions, to .xlsx or .csv.")
@options.force
@options.json
@options.declared
def predict(
    file: Path,
    model: str,
    new_file: Path,
    output: Path | None,
    force: bool,
    json: bool,
    **given: Any,
) -> None:
    """Fit a model to a table, and predict the cases in another."""
    spec, reading = api.split_options(given, model)
    if output:
        check_destination(output, force, file, new_file, suffixes=PREDICTION_SUFFIXES)
    with terminal.progress("Reading and fitting"):
        result = api.fit_spec(spec, file, reading)
    fits = api.each_fit(result)
    cases = api.read_cases(new_file, fits[0], reading)
    if not output:
        _show_quotes([each.predict(cases) for each in fits], json)
        return
    with terminal.progress("Predicting and writing"):
        quotes = write_predictions(result, cases, output, force, encoding=reading.encoding)
    if json:
        _show_quotes(quotes, json)
    say(f"Wrote {output}: " + "\n".join(report.tally(quotes)), err=True)


@app.command()
@options.file
@click.argument("model", help='Such as "sales ~ trend() + month(date)".')
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    metavar="COUNT",
    help="How many periods. Default: the last rows with y blank.",
)
@options.workbook
@options.force
@options.spare_rows
@options.json
@options.declared
def forecast(
    file: Path,
    model: str,
    steps: int | None,
    output: Path | None,
    force: bool,
    spare_rows: int,
    json: bool,
    **given: Any,
) -> None:
    """Fit a model to a series, and forecast the periods to come."""
    spec, reading = api.split_options(given | {"time": given["time"] or True}, model)
    outputs = Outputs(file, force, output, spare_rows=spare_rows, steps=steps)
    with terminal.progress("Reading and fitting"):
        result = api.fit_spec(spec, file, reading)
        quotes = [each.forecast(steps) for each in api.each_fit(result)]
    _show_quotes(quotes, json)
    if not json:
        parts = (s for each in api.each_fit(result) for s in each.sections())
        say("\n" + report.as_text([part for part in parts if not part.key.startswith("forecasts")]))
    outputs.write(result)


@app.command()
@options.file
@click.argument("model", help='The candidates. "price ~ ." tries every column.')
@click.option("--criterion", default="bic", help="bic, the default, or aic for a larger model.")
@options.workbook
@options.calculator
@options.force
@options.spare_rows
@options.json
@options.declared
def select(
    file: Path,
    model: str,
    criterion: str,
    output: Path | None,
    calculator: Path | None,
    force: bool,
    spare_rows: int,
    json: bool,
    **given: Any,
) -> None:
    """Choose the predictors. The search goes forwards and backwards over whole terms."""
    spec, reading = api.split_options(given, model)
    outputs = Outputs(file, force, output, calculator, spare_rows)
    with terminal.progress("Reading and searching"):
        result = api.select_spec(spec, file, reading, criterion)
    say(as_json(result) if json else str(result))
    outputs.write(result.best)


@app.command()
@options.file
@click.argument("models", nargs=-1, required=True, help="The models, each in quotes.")
@options.workbook
@options.calculator
@options.force
@options.spare_rows
@options.json
@options.declared
def compare(
    file: Path,
    models: tuple[str, ...],
    output: Path | None,
    calculator: Path | None,
    force: bool,
    spare_rows: int,
    json: bool,
    **given: Any,
) -> None:
    """Compare models on the same rows. A workbook works the best one in full."""
    spec, reading = api.split_options(given)
    outputs = Outputs(file, force, output, calculator, spare_rows)
    with terminal.progress("Reading and fitting"):
        result = api.compare_specs(spec, models, file, reading)
    say(as_json(result) if json else str(result))
    outputs.write(result)


@app.command()
@click.argument("name", help=f"One of {', '.join(EXAMPLES)}.")
@options.workbook
@options.force
def example(name: str, output: Path | None, force: bool) -> None:
    """Write a worked example, by default to NAME.xlsx."""
    path = output or Path(f"{name}.xlsx")
    check_destination(path, force)
    say(f"Wrote {build_example(name).save(path, overwrite=force)}")


app.add_command(page.page)
app.add_command(addin.app)


def _survey(file: Path, reading: Reading, with_correlations: bool) -> None:
    table = as_table(file, reading=reading)
    say(report.as_text(report.survey(table)))
    if with_correlations:
        say(f"\n{api.correlate(table)}")
    if model := report.suggest(table):
        quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
        flags = Reading.as_flags(reading.given())
        words = ["xlreg", "fit", str(file), model, *flags, "-o", "worked.xlsx"]
        say(f"\nA model to try:\n  {quoted(words)}")
    else:
        say("\nThere is no column to explain.")


def _summaries(result: Fit | Fits, diagnostics: bool = False, all_levels: bool = False) -> str:
    sections = []
    for each in api.each_fit(result):
        sections += report.summary(each, folded=not all_levels)
        sections += report.diagnostics(each) if diagnostics else []
    return report.as_text(sections)


def _show_quotes(quotes: list[api.Quote], json: bool) -> None:
    if json:
        say(
            as_json(
                {quote.fit.response.label: quote for quote in quotes} if quotes[1:] else quotes[0]
            )
        )
    else:
        parts = (report.prediction_summary(quote, most=None) for quote in quotes)
        say(report.as_text([section for part in parts for section in part]))
