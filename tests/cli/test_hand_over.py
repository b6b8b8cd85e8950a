"""From raw listings to a calculator and a priced file, by the commands alone."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

import xlreg
from tests.engines import ironcalc, stored
from tests.examples.invent_listings import LISTINGS, invented_rows
from xlreg.cli.commands import app

MODEL = "ln(price) ~ year + power + pool(make, 20)"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_listings_are_what_their_seeded_code_invents():
    with LISTINGS.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [list(map(str, row)) for row in invented_rows()]


@pytest.mark.parametrize(
    "command", [["fit"], ["compare", "ln(price) ~ colour"]], ids=lambda c: c[0]
)
def test_calculator_is_of_the_best_model(command):
    run(command[0], LISTINGS, *command[1:], MODEL, "--calculator", "c.xlsx")
    assert MODEL in stored("c.xlsx").text("Model")


def test_two_outputs_cannot_share_a_name(tmp_path):
    result = run("fit", LISTINGS, MODEL, "--calculator", "c.xlsx", "-o", "C.xlsx", status=1)
    assert "different names" in result.output
    assert list(tmp_path.iterdir()) == []


def test_predict_counts_the_cases_that_need_a_look():
    said = run("predict", LISTINGS, MODEL, LISTINGS, "-o", "out.csv").output
    assert "Wrote out.csv: 600 cases, 16 without a prediction" in said
    assert (
        "already exists"
        in run("predict", LISTINGS, MODEL, LISTINGS, "-o", "out.csv", status=1).output
    )


def test_forecasts_workbook_has_the_steps_that_were_asked_for():
    series = LISTINGS.with_name("sunspots.csv")
    run("forecast", series, "Sunspots ~ lag(Sunspots)", "--steps", 7, "-o", "f.xlsx")
    assert np.isfinite(stored("f.xlsx").numbers("forecast_typical")).sum() == 7


def test_real_listings_reach_a_calculator_in_three_commands(reference_data):
    cars = reference_data / "cars" / "cardekho_v3.csv"
    assert "ln(selling_price) ~" in run("fit", cars).output
    options = "--holdout", 0.2, "--calculator", "c.xlsx", "--json"
    model = json.loads(run("select", cars, "ln(selling_price) ~ .", *options).stdout)["model"]
    assert "8,128 cases" in run("predict", cars, model, cars, "-o", "priced.xlsx").output

    fit = xlreg.select("ln(selling_price) ~ .", cars, holdout=0.2).best
    assert fit.holdout.mape < 0.25
    assert fit.holdout.coverage == pytest.approx(0.95, abs=0.01)
    results = ironcalc("c.xlsx", {"input_year": 2012, "input_fuel": "Petrol"})
    keys = {"km_driven": "kmDriven", "seller_type": "sellerType", "max_power": "maxPower"}
    case = {name: results[f"input_{keys.get(name, name)}"][0][0] for name in fit.case_columns}
    assert results.number("estimate") == pytest.approx(fit.predict(case).typical[0])
