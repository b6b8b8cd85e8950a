"""The four points (0, 1), (1, 3), (2, 4) and (3, 4), worked by hand: y = 1.5 + x, with R² = 5/6."""

import numpy as np
import pytest

import xlreg
from tests.engines import stored
from tests.jobs.asking import CARS, ask, monthly_sales, saved, titled
from xlreg import jobs
from xlreg.examples import DATA

FOUR = {"rows": [["x", "y"], [0, 1], [1, 3], [2, 4], [3, 4]]}


def test_a_fit_has_a_headline_coefficients_and_charts():
    view = ask("fit", FOUR, model="y ~ x")
    assert "83.3%" in view["headline"][0]
    rows = titled(view, "Coefficients")["rows"]
    assert [row[:3] for row in rows] == [["Intercept", "1.5", "0.591608"], ["x", "1", "0.316228"]]
    (gallery,) = (section for section in view["sections"] if section["kind"] == "charts")
    assert gallery["charts"][0]["series"][0]["y"] == [1, 3, 4, 4]


def test_options_may_be_typed_as_text():
    view = ask("fit", FOUR, model="y ~ x", options={"robust": "hc3", "confidence": "90%"})
    assert titled(view, "Coefficients")["rows"][1][2] == "0.714286"


def test_a_case_gives_its_range_and_a_warning_outside_the_data():
    view = ask("predict", FOUR, model="y ~ x", inputs={"x": "4"})
    assert view["headline"][0] == "Predicted y: 5.5"
    assert "between 0.689" in view["headline"][1]
    assert "outside the data" in titled(view, "Take care")["lines"][0]


@pytest.mark.parametrize(
    "cells",
    [
        ["1,5", "2,25", "3,125", "4,5", "6,75"],
        ["1.500,5", "2.250", "3.125", "4.500", "6.750"],
        ["1,5%", "2%", "3,5%", "4%", "7%"],
        ["10 km", "20 km", "35,5 km", "40 km", "70 km"],
        ["13/01/2024", "01/02/2024", "03/04/2024", "05/06/2024", "07/08/2024"],
    ],
)
def test_the_first_case_is_read_back_as_the_row_that_it_came_from(tmp_path, cells):
    source = saved(tmp_path, "y;x\n" + "".join(f"{i * i};{x}\n" for i, x in enumerate(cells)))
    (field,) = ask("fit", source, model="y ~ x")["panels"][0]["fields"]
    view = ask("predict", source, model="y ~ x", inputs={"x": field["value"]})
    middle = xlreg.regress("y ~ x", source["path"]).fitted[2]
    assert float(view["headline"][0].split()[-1]) == pytest.approx(middle, rel=1e-5)


@pytest.mark.parametrize("model", ["Price ~ 1", "Price + Mileage ~ Make", "Doors ~ Type"])
def test_every_panel_and_download_that_a_fit_names_runs(model):
    view = ask("fit", model=model)
    for panel in view["panels"]:
        inputs = {field["name"]: field["value"] for field in panel["fields"]}
        inputs |= (
            {"cases": {"path": str(DATA / "cars.csv"), "options": {}}} if "cases" in inputs else {}
        )
        assert ask(panel["job"], model=model, inputs=inputs)["sections"]
    for download in view["downloads"]:
        request = {"source": CARS, "model": model, "inputs": download["inputs"]}
        assert jobs.run(download["job"], request)["content"].startswith(b"PK")


def test_models_are_compared():
    view = ask("compare", models=["Price ~ Mileage", "log(Price) ~ Mileage + Make"])
    assert view["headline"] == ["Model 2 predicts best."]


def test_a_workbook_comes_as_bytes_with_progress(tmp_path):
    steps = []
    made = jobs.run(
        "workbook", {"source": FOUR, "model": "y ~ x"}, lambda *step: steps.append(step)
    )
    (tmp_path / made["name"]).write_bytes(made["content"])
    assert stored(tmp_path / made["name"]).number("r_squared") == pytest.approx(5 / 6)
    assert steps[-1][0] == steps[-1][1]


def test_each_example_opens_with_a_model_that_fits():
    for table in ask("examples")["tables"]:
        assert ask("fit", {"example": table["name"]}, model=table["model"])["headline"]


def test_the_next_period_starts_from_the_latest_row_unless_rows_await_it(tmp_path):
    def cases(text):
        source = saved(tmp_path, text)
        view = ask("fit", source, model="Sales ~ trend() + Spend", options={"holdout": 12})
        return [panel["fields"] for panel in view["panels"] if panel["job"] == "predict"]

    ((spend,),) = cases(monthly_sales())
    assert spend["value"] == monthly_sales().rpartition(",")[2]
    assert cases(monthly_sales() + "\n2024-01-01,,7") == []


def test_a_dropped_term_says_so_in_its_row():
    view = ask("fit", model="Leather ~ Type + Doors", options={"family": "logistic"})
    for title in ("Coefficients", "Odds ratios"):
        assert titled(view, title)["rows"][-1][:3] == ["Doors", "dropped", ""]


# The chances are the groups' own shares of yes: 1/4 for a, and 3/5 for b.
GROUPS = {
    "rows": [["y", "g"], *map(list, zip([1, 0, 0, 0, 1, 1, 1, 0, 0], "aaaabbbbb", strict=True))]
}


def hits(cut_off):
    request = {"model": "y ~ g", "options": {"family": "logistic"}, "inputs": {"cut_off": cut_off}}
    return ask("hits", GROUPS, **request)


@pytest.mark.parametrize(
    ("cut_off", "counts", "shares"),
    [
        ("50%", [["3", "1", "4"], ["2", "3", "5"]], ["66.7%", "75%", "40%", "60%"]),
        ("0,2", [["4", "0", "4"], ["5", "0", "5"]], ["44.4%", "100%", "100%", "44.4%"]),
        ("1", [["0", "4", "4"], ["0", "5", "5"]], ["55.6%", "0%", "0%", ""]),
    ],
)
def test_hits_and_misses_follow_the_cut_off(cut_off, counts, shares):
    view = hits(cut_off)
    assert [row[1:] for row in titled(view, "On the rows")["rows"]] == counts
    assert [row[1] for row in titled(view, "As shares")["rows"]] == shares


@pytest.mark.parametrize("cut_off", ["30", "", "half"])
def test_a_cut_off_that_is_no_chance_is_refused(cut_off):
    assert hits(cut_off)["error"]["message"].startswith("The cut-off")


def test_a_file_of_cases_comes_back_with_its_predictions(tmp_path):
    cases = saved(tmp_path, "id,x\n007,1\n008,1O\n009,9\n", "new.csv") | {"options": {}}
    request = {"source": FOUR, "model": "y ~ x"}
    view = ask("score", **request, inputs={"cases": cases})
    assert view["headline"] == ["3 cases, 1 without a prediction, 1 with a warning."]
    inputs = {"cases": cases} | view["downloads"][1]["inputs"]
    made = jobs.run("predictions", request | {"inputs": inputs})
    _, first, bad, _ = made["content"].decode().splitlines()
    assert made["name"] == "new-predictions.csv"
    assert first.startswith("007,1,2.5,")
    assert bad.startswith("008,1O,,")


def test_a_question_about_the_cases_is_answered_for_their_file_alone(tmp_path):
    source = saved(tmp_path, "y,day\n1,2024-01-01\n32,2024-02-01\n62,2024-03-01\n")
    cases = saved(tmp_path, "id,day\na,01/02/2024\n", "new.csv") | {"options": {}}
    asked = ask("score", source, model="y ~ day", inputs={"cases": cases})["error"]
    (choice,) = (each for each in asked["choices"] if each["label"] == "The day comes first")
    assert "options" not in choice
    view = ask("score", source, model="y ~ day", inputs=choice["inputs"])
    expected = np.polyval(np.polyfit([0, 31, 60], [1, 32, 62], 1), 31)
    assert float(titled(view, "Predictions")["rows"][0][2]) == pytest.approx(expected, rel=1e-5)
