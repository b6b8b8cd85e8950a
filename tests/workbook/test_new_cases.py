"""The Predict, Holdout and Correlations sheets after edits, against Python's fit and numpy."""

import numpy as np
import openpyxl
import pytest

import xlreg
from tests.engines import stored
from tests.excel_rules import offences
from tests.workbook.checks import assert_matches, column, pasted
from tests.workbook.new_cases import (
    CASES,
    MODELS,
    SALES,
    as_cell,
    assert_same_warnings,
    headers_above,
    quoted,
)
from xlreg.report import headline
from xlreg.report.layouts import HOLDOUT, PREDICTIONS
from xlreg.stats.evidence import groups

ROWS = len(SALES["price"])
# A row of Lada's is among those left out, so its warning must change.
INCLUDE = [int(row % 11 > 0) for row in range(ROWS)]
KEPT = {name: np.array(cells, object)[np.flatnonzero(INCLUDE)] for name, cells in SALES.items()}
WHOLE_TABLES = {
    name: (model, {k: v for k, v in options.items() if k not in ("where", "holdout")})
    for name, (model, options) in MODELS.items()
}


@pytest.mark.parametrize(("model", "options"), WHOLE_TABLES.values(), ids=WHOLE_TABLES)
def test_predict_sheet_agrees_with_a_fit_to_the_edited_data(model, options, write, recalculate):
    path, fit = write(xlreg.regress(model, SALES, **options)), xlreg.regress(model, KEPT, **options)
    headers = headers_above(stored(path), "case_cells")
    edits = {"case_cells": [[as_cell(case[name]) for name in headers] for case in CASES]}
    if "weights" in options:
        edits["case_weight"] = [[case["w"]] for case in CASES]
    results, quote = (
        recalculate(path, edits | pasted(path, {"Include": INCLUDE})),
        quoted(fit, CASES),
    )
    for key in PREDICTIONS.columns(fit).keys() - {"warnings"}:
        found = column(results, f"predicted_{key}")[: len(CASES)]
        assert found == pytest.approx(getattr(quote, key), rel=1e-7, nan_ok=True), key
    assert_same_warnings(results["predicted_warning"], quote)


@pytest.mark.parametrize("table", [SALES, KEPT], ids=["as written", "edited"])
def test_the_cases_meet_every_kind_of_warning(table):
    fits = (xlreg.regress(model, table, **options) for model, options in MODELS.values())
    said = " ".join(text for fit in fits for text in quoted(fit, CASES).warnings)
    kinds = ("outside the data", "rows have", "is like this", "counts as Other", "unknown")
    assert [kind for kind in (*kinds, "a chance lies") if kind not in said] == []


@pytest.mark.parametrize("model", ["y ~ a + b", "log(y) ~ a + b"])
def test_estimate_past_every_y_is_flagged_on_predict_and_in_a_calculator(
    model, write, recalculate, tmp_path
):
    table = {"a": [0, 0, 1, 2, 1, 2], "b": [1, 2, 0, 0, 1, 1], "y": [1.1, 1.9, 1.0, 2.0, 2.0, 3.0]}
    fit, cases = xlreg.regress(model, table), [[2, 2], [0, 0], [1, 1], [5, 2]]
    quote = fit.predict(cases)
    assert ["every y" in each for each in quote.warnings] == [True, True, False, False]
    assert_same_warnings(recalculate(write(fit), {"case_cells": cases})["predicted_warning"], quote)
    path = xlreg.write_calculator(fit, tmp_path / "calculator.xlsx")
    assert_same_warnings(recalculate(path, {"list_cases": cases})["list_warning"], quote)


def test_model_that_needs_history_has_no_predict_sheet(write):
    table = {name: SALES[name][:40] for name in ("price", "age")}
    assert stored(write(xlreg.regress("price ~ lag(price) + age", table))).text("Predict") == ""


@pytest.mark.parametrize("name", ["transforms", "pool and fill", "weights", "logistic", "poisson"])
def test_held_out_errors_follow_the_data(name, write, recalculate):
    model, options = MODELS[name]
    path = write(xlreg.regress(model, SALES, holdout=0.25, **options))
    ages = {"age": SALES["age"][::-1]}
    results = recalculate(path, pasted(path, ages))
    fit = xlreg.regress(model, SALES | ages, holdout=0.25, **options)
    for key in HOLDOUT.columns(fit).keys() - {"name"}:
        expected = pytest.approx([getattr(fit.holdout, key)], nan_ok=True)
        assert column(results, f"holdout_{key}") == expected, key


def test_correlations_follow_include_and_edits(write, recalculate):
    path = write(xlreg.regress("price ~ make + age + log(km) + power + w", SALES))
    edits = {"Include": INCLUDE, "w": [0.1] * ROWS}
    found = recalculate(path, pasted(path, edits)).numbers("correlation_table")
    price, age, km, power = (KEPT[k].astype(float) for k in ("price", "age", "km", "power"))
    assert found[:4, :4] == pytest.approx(np.corrcoef([price, age, np.log(km), power]))
    assert np.isnan(found[4]).all()


def test_one_number_has_no_correlations_sheet(write):
    assert stored(write(xlreg.regress("price ~ age + make", SALES))).text("Correlations") == ""


def test_sheets_keep_excels_rules(write):
    model = "price ~ age + km + pool(make, 5) + fill(extras, 0) + year(sold) + month(sold)"
    table = {name: cells[:60] for name, cells in SALES.items()}
    assert offences(write(xlreg.regress(model, table, holdout=0.2, weights="w"))) == []


@pytest.mark.parametrize("model", ["price ~ age + km", "price ~ age + trend()"])
def test_summary_gives_the_miss_on_held_out_rows_too(model, write, recalculate):
    table = {name: SALES[name][:40] for name in ("price", "age", "km")}
    path, ages = write(xlreg.regress(model, table, holdout=8)), {"age": table["age"][::-1]}
    fit = xlreg.regress(model, table | ages, holdout=8)
    [[said]] = recalculate(path, pasted(path, ages))["how_far"]
    assert said.endswith(f"on rows held out by {fit.holdout.mae:,.0f}.")
    assert said == headline(fit)[1]


def test_search_is_written_as_its_best_model(write):
    search = xlreg.select("price ~ age + km + w", {name: SALES[name][:40] for name in SALES})
    assert_matches(stored(write(search)), search.best)


def test_distances_within_groups_get_the_same_allowance_for_rounding(write):
    """Each row lies at its group's centre, so the allowance is all of a group's reach."""
    fit = xlreg.regress("y ~ g", {"y": np.arange(40.0) % 7, "g": ["a"] * 32 + ["b"] * 8})
    cells = stored(write(fit)).cells()
    [(sheet, row, _)] = [at for at, text in cells.items() if text == "Most distances² within g"]
    assert [cells[sheet, row, 2], *groups(fit)["g"].reach] == pytest.approx(
        [1e-9 / 8] * 3, rel=1e-4
    )


def test_summary_says_how_well_held_out_rows_are_ranked(write, recalculate):
    table = {name: SALES[name][:80] for name in ("quick", "age", "km")}
    fit = xlreg.regress("quick ~ age + km", table, family="logistic", holdout=30)
    [[said]] = recalculate(write(fit))["how_well"]
    assert said.endswith(f"of the time, and on rows held out {100 * fit.holdout.auc:.3g}%.")
    assert said == headline(fit)[0]


def test_summary_gives_the_next_forecast(write, recalculate):
    fit = xlreg.regress("price ~ trend()", {"price": SALES["price"][:40]})
    [[said]] = recalculate(write(fit))["next_forecast"]
    assert f"next period is {fit.forecast(1).typical[0]:,.0f}." in said


def test_predict_prints_every_input(write):
    table = dict(zip("yabcdefghi", np.random.default_rng(0).normal(size=(10, 15)), strict=True))
    sheet = openpyxl.load_workbook(write(xlreg.regress("y ~ .", table)))["Predict"]
    assert "$A$1:$J$" in sheet.print_area
