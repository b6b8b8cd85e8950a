"""Writing files: a worked workbook, a calculator, and cases with their predictions."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from xlreg.api import Comparison, Fit, Fits, Quote, Selection, each_fit
from xlreg.data import new_cases, read_table
from xlreg.errors import ModelError, OutputError
from xlreg.workbook.handover.verbatim import verbatim

PREDICTION_SUFFIXES = (".xlsx", ".csv")
Result = Fit | Fits | Comparison | Selection


def write_workbook(
    fit: Result,
    path: str | os.PathLike[str],
    overwrite: bool = False,
    *,
    spare_rows: int = 0,
    title: str | None = None,
    steps: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Path:
    """Writes a workbook that derives the regression in live formulas, and gives its path.

    Of a comparison or a search, the best model is worked in full. `spare_rows` leaves room for more
    data, `title` heads the Summary, and `steps` is how many periods of a series are forecast.
    `progress` is told how many cells are written, and of how many.
    """
    from xlreg.workbook.assembly import build
    from xlreg.workbook.plan import plan_for

    plan = plan_for(fit, spare_rows, steps)
    plan = replace(plan, title=title or plan.title)
    check_destination(path, overwrite, plan.design.table.path)
    return build(plan).save(path, overwrite=overwrite, progress=progress)


def write_calculator(fit: Result, path: str | os.PathLike[str], overwrite: bool = False) -> Path:
    """Writes a small workbook that predicts new cases and holds none of the data.

    Of a comparison or a search, it takes the best model.
    """
    from xlreg.workbook.handover.calculator_book import build_calculator

    fits = fits_of(fit)
    check_destination(path, overwrite, fits[0].design.table.path)
    return build_calculator(fits).save(path, overwrite=overwrite, compact=True)


def write_predictions(
    fit: Result,
    cases: object,
    path: str | os.PathLike[str],
    overwrite: bool = False,
    *,
    encoding: str | None = None,
) -> list[Quote]:
    """Writes the cases with their predictions, to .xlsx or .csv, and gives each response's.

    `cases` is whatever `predict` takes, and `encoding` is that of their file if it is text. A bad
    case has no prediction, and its row says why.
    """
    from xlreg.workbook.handover.predictions import results_of, write_csv, write_xlsx

    fits, path = fits_of(fit), Path(path)
    if fits[0].needs_history:
        raise ModelError(
            "The model has lag(), diff(), trend() or season(), so it forecasts periods and cannot "
            "predict each case on its own. To write its forecast to a file, use xlreg forecast "
            "with -o, or write_workbook in Python."
        )
    columns, fitted = fits[0].case_columns, fits[0].design.table
    if isinstance(cases, str | os.PathLike):
        cases = read_table(cases, encoding=encoding, columns=columns, keep_totals=True)
    table = new_cases(cases, columns, fitted.names)
    check_destination(path, overwrite, fitted.path, table.path, suffixes=PREDICTION_SUFFIXES)
    quotes = [each.predict(table, skip_bad=True) for each in fits]
    marks = (getattr(column, "decimal", None) for column in quotes[0].inputs)
    mark = table.conventions.decimal or next(filter(None, marks), table.conventions.usual_mark)
    write = write_csv if path.suffix.lower() == ".csv" else write_xlsx
    write(verbatim(table, encoding), list(results_of(quotes)), mark or ".", path, overwrite)
    return quotes


def check_destination(
    path: str | os.PathLike[str],
    overwrite: bool,
    *sources: Path | None,
    suffixes: tuple[str, ...] = (".xlsx",),
) -> None:
    """Refuses, before any work, a file that cannot or must not be written."""
    from xlreg.xlsx import check_writable

    path = Path(path)
    for source in filter(None, sources):
        with suppress(OSError):  # either may not exist
            if path.samefile(source):
                raise OutputError(f"{path} is the file that holds the data. Choose another name.")
    if path.suffix.lower() not in suffixes:
        raise OutputError(
            f"Excel opens the workbook only if its name ends in {' or '.join(suffixes)}, "
            f"unlike {path}."
        )
    check_writable(path, overwrite)


def fits_of(result: Result) -> list[Fit]:
    if not isinstance(result, Result):
        raise TypeError(f"a result of regress, compare or select is needed, not {result!r:.40}")
    return each_fit(result.best if isinstance(result, Comparison | Selection) else result)
