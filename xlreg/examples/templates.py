"""The workbooks in templates/. `python -m xlreg.examples.templates FOLDER` rebuilds them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from xlreg.errors import XlregError
from xlreg.examples import EXAMPLES, build_example, lambdas
from xlreg.workbook.assembly import build
from xlreg.workbook.plan import template_plan
from xlreg.xlsx import Book

ROWS, MOST_PREDICTORS = 1000, 10

TEMPLATES: dict[str, Callable[[], Book]] = {
    "blank-one-predictor.xlsx": lambda: build(template_plan(1, ROWS)),
    "blank-several-predictors.xlsx": lambda: build(template_plan(MOST_PREDICTORS, ROWS)),
    **{f"{name}.xlsx": partial(build_example, name) for name in EXAMPLES},
    "lambdas.xlsx": lambdas.build,
}


def rebuild(folder: Path) -> None:
    """Write the template workbooks into FOLDER, replacing those that are there."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in TEMPLATES.items():
        print(make().save(folder / name, overwrite=True, compact=True))


if __name__ == "__main__":
    import click

    try:
        click.command()(click.argument("folder", type=Path)(rebuild))()
    except (XlregError, OSError) as error:
        raise SystemExit(str(error)) from None
