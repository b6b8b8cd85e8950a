"""Every public function, worksheet function, command and page action, at three sizes.

These have no rival. The table is for finding the slowest, and any that grows faster than its input.
"""

import inspect
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

import xlreg
from benchmarks.timing import best_times
from xlreg import jobs
from xlreg.addin.functions import FUNCTIONS
from xlreg.cli.commands import app
from xlreg.data import CellError

SIZES = (50, 5_000, 50_000)  # rows; a matrix has about as many entries
MODEL = "log(price) ~ age + km + make + fuel"
SERIES = "km ~ trend() + weekday(day) + lag(km)"
Work = tuple[str, Callable[[], object]]


def table() -> list[list[str]]:
    times: dict[str, list[float]] = {}
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            cars, path = _listings(rows), Path(folder, "cars.csv")
            cars.to_csv(path, index=False)
            for door in (_python, _cells, _commands, _page):
                for name, work in door(cars, path):
                    times.setdefault(name, []).append(best_times(work, rounds=2)[0])
    header = ["Work, in ms", *(f"{rows:,} rows" for rows in SIZES), "Growth for ten times"]
    return [header] + [
        [name, *(f"{1000 * each:,.1f}" for each in own), f"{own[-1] / own[-2]:.1f}×"]
        for name, own in times.items()
    ]


def _listings(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    age = random.integers(0, 15, rows)
    return pd.DataFrame(
        {
            "day": pd.date_range("1950-01-01", periods=rows).strftime("%Y-%m-%d"),
            "price": np.exp(10 - 0.1 * age + random.normal(0, 0.2, rows)).round(),
            "age": age,
            "km": (age * 9_000 + random.uniform(1_000, 80_000, rows)).round(),
            "make": np.resize([f"Make {k}" for k in range(min(20, rows // 12))], rows),
            "fuel": random.choice(["Diesel", "Petrol"], rows),
            "sold": np.where(random.random(rows) < 0.7 - age / 30, "Yes", "No"),
        }
    )


def _python(cars: pd.DataFrame, path: Path) -> Iterator[Work]:
    fit, series, out = (
        xlreg.regress(MODEL, cars),
        xlreg.regress(SERIES, cars),
        path.with_suffix(".xlsx"),
    )
    chances = xlreg.regress("sold ~ age + km + fuel", cars)
    yield "read_table", lambda: (table := xlreg.read_table(path), [*map(table.column, table.names)])
    yield "regress, printed", lambda: str(xlreg.regress(MODEL, cars))
    yield "diagnostics", lambda: str(xlreg.regress(MODEL, cars).diagnostics)
    yield (
        "where, pool and holdout",
        lambda: xlreg.regress("price ~ pool(make, 5)", cars, where="age > 1", holdout=0.2).holdout,
    )
    yield (
        "logistic, with diagnostics",
        lambda: str(xlreg.regress("sold ~ age + km + fuel", cars).diagnostics),
    )
    yield "HAC errors", lambda: xlreg.regress("price ~ km", cars, robust="HAC").p
    yield "predict, every row", partial(fit.predict, cars)
    yield "predict, one case", partial(fit.predict, cars[:1])
    yield "forecast", partial(series.forecast, 28)
    yield "compare", partial(xlreg.compare, ["log(price) ~ age", MODEL], cars)
    yield "compare, in time", partial(xlreg.compare, ["km ~ trend()", SERIES], cars)
    yield "select", partial(xlreg.select, "log(price) ~ . - day", cars)
    yield "select, logistic", partial(xlreg.select, "sold ~ age + km + price + fuel", cars)
    yield "correlate", partial(xlreg.correlate, cars)
    for name, each in (("", fit), (", logistic", chances), (", series", series)):
        yield f"write_workbook{name}", partial(xlreg.write_workbook, each, out, overwrite=True)
    yield "write_calculator", partial(xlreg.write_calculator, fit, out, overwrite=True)


def _cells(cars: pd.DataFrame, path: Path) -> Iterator[Work]:
    rows, side = [list(cars), *cars.to_numpy().tolist()], round(len(cars) ** 0.5)
    square = np.random.default_rng(0).normal(size=(side, side)).tolist()
    given = {
        "y": MODEL,
        "model": MODEL,
        "models": [["log(price) ~ age"], [MODEL]],
        "a": square,
        "b": square,
    }
    given |= {"x": rows, "table": rows, "new_x": rows, "size": side, "row": 1, "column": 1}
    own = {
        "REG_FORECAST": {"y": SERIES},
        "REG_LINEST": {
            "y": cars[["price"]].to_numpy().tolist(),
            "x": cars[["age", "km"]].to_numpy().tolist(),
        },
    }
    for name, function in FUNCTIONS.items():
        values = given | own.get(name, {})
        wanted = inspect.signature(function.run).parameters
        work = partial(function.run, **{key: values[key] for key in wanted if key in values})
        assert work()[0][0] != CellError("#VALUE!"), work()[0]
        yield name, work


def _commands(cars: pd.DataFrame, path: Path) -> Iterator[Work]:
    """In this process, so without the start that `benchmarks.command` includes."""

    def run(*words: object) -> None:
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output

    out = ("-o", path.with_suffix(".xlsx"), "--force")
    yield "xlreg fit, the listing", partial(run, "fit", path)
    yield "xlreg fit -o", partial(run, "fit", path, MODEL, *out)
    yield "xlreg predict", partial(run, "predict", path, MODEL, path)
    yield "xlreg predict -o", partial(run, "predict", path, MODEL, path, *out)
    yield "xlreg compare -o", partial(run, "compare", path, "log(price) ~ age", MODEL, *out)
    yield "xlreg forecast", partial(run, "forecast", path, SERIES)
    yield "xlreg select", partial(run, "select", path, MODEL)


def _page(cars: pd.DataFrame, path: Path) -> Iterator[Work]:
    """On native Python, each from an unread file. `benchmarks.page` times them in Chromium."""

    def run(job: str, **request: object) -> None:
        path.touch()
        answer = jobs.run(job, {"source": {"path": str(path)}, "model": MODEL, **request})
        assert "error" not in answer, answer

    for job in (
        "describe",
        "picks",
        "fit",
        "checks",
        "select",
        "recipes",
        "workbook",
        "calculator",
    ):
        yield f"Page: {job}", partial(run, job)
    case = {"age": "3", "km": "50000", "make": "Make 1", "fuel": "Diesel"}
    yield "Page: predict", partial(run, "predict", inputs=case)
    yield "Page: forecast", partial(run, "forecast", model=SERIES, inputs={"steps": "28"})
    yield "Page: compare", partial(run, "compare", models=["log(price) ~ age", MODEL])
