"""The calculator against `predict`, whose own tests hold it to statsmodels."""

from zipfile import ZipFile

import numpy as np
import pytest

import xlreg
from tests.engines import audit, ironcalc, stored
from tests.excel_rules import offences
from tests.samples import listings
from tests.workbook.checks import column
from tests.workbook.new_cases import (
    CASES,
    MODELS,
    SALES,
    as_cell,
    assert_same_warnings,
    headers_above,
    quoted,
)
from xlreg.errors import ModelError, OutputError
from xlreg.xlsx import Ref


@pytest.fixture
def write(tmp_path):
    return lambda fit: xlreg.write_calculator(fit, tmp_path / "calculator.xlsx")


@pytest.fixture
def short_list(monkeypatch):
    """The list's rows are all alike, and a thousand of them are slow to check."""
    monkeypatch.setattr("xlreg.workbook.handover.calculator_list.LISTED_CASES", 12)


def estimates(quote):
    ends = ("lower", "upper") if quote.fit.family.name == "linear" else ("mean_lower", "mean_upper")
    return zip(("", "_low", "_high"), (getattr(quote, k) for k in ("typical", *ends)), strict=True)


@pytest.mark.usefixtures("short_list")
@pytest.mark.parametrize(("model", "options"), MODELS.values(), ids=MODELS)
def test_form_and_list_agree_with_predict(model, options, write, recalculate):
    fit = xlreg.regress(model, SALES, **options)
    path, quote = write(fit), quoted(fit, CASES)
    headers = headers_above(stored(path), "list_cases")
    edits = {"list_cases": [[as_cell(case[name]) for name in headers] for case in CASES]}
    results = recalculate(path, edits | {f"input_{h}": as_cell(CASES[2][h]) for h in headers})
    for name, expected in estimates(quote):
        listed = column(results, f"list_estimate{name}")
        assert listed[: len(CASES)] == pytest.approx(expected, rel=1e-9, nan_ok=True)
        assert np.isnan(listed[len(CASES) :]).all()
        assert results.number(f"estimate{name}") == pytest.approx(expected[2], rel=1e-9)
    assert results["estimate_warning"] == [[f"Take care: {quote.warnings[2]}"]]
    assert_same_warnings(results["list_warning"], quote)
    moved = results.number("typical_estimate") + column(results, "moves").sum()
    assert moved == pytest.approx(quote.typical[2])


@pytest.mark.usefixtures("short_list")
@pytest.mark.parametrize(("model", "options"), MODELS.values(), ids=MODELS)
def test_calculator_opens_at_a_usual_case_and_keeps_excels_rules(model, options, write):
    fit = xlreg.regress(model, SALES, **options)
    results = stored(path := write(fit))
    case = {name: results[f"input_{name}"][0][0] for name in headers_above(results, "list_cases")}
    assert results.number("estimate") == pytest.approx(quoted(fit, [case]).typical[0])
    assert results["estimate_warning"] == [[None]]
    assert offences(path) == []


@pytest.mark.usefixtures("short_list")
def test_calculator_opens_at_the_typical_case_of_the_sentences(write):
    fit = xlreg.regress("quick ~ km + pool(make, 5) + fuel", SALES, family="logistic")
    results = stored(write(fit))
    km, make, fuel = (results[f"input_{name}"][0][0] for name in ("km", "make", "fuel"))
    assert f"A typical case has km {km:,.0f}, make {make} and fuel {fuel}." in fit.notes
    (sentence,) = (each for each in fit.sentences if "for fuel" in each)
    assert f" {results.number('typical_estimate'):.0%} for " in sentence


@pytest.mark.usefixtures("short_list")
def test_each_move_is_the_change_that_its_input_makes(write, recalculate):
    fit = xlreg.regress("price ~ fuel + age + km", SALES)
    path = write(fit)
    age = stored(path).number("input_age")
    results = recalculate(path, {"input_age": age + 2})
    assert column(results, "moves") == pytest.approx([2 * fit.coef[2], 0, 0])


def test_bad_input_gives_its_reason_and_no_number(write, recalculate):
    path = write(xlreg.regress("price ~ age + make", SALES))
    rows = [["12O", "Kia"], [3, "Tesla"], ["=1/0", "Kia"], [3, None], [3, "Kia"]]
    sheet, top, left, count, _ = stored(path).ref("list_cases")
    last = str(Ref(sheet, top + count - 1, left))
    results = recalculate(path, {"list_cases": rows, "input_age": None, last: [[3, "Kia"]] * 2})
    assert column(results, "list_estimate")[999] == column(results, "list_estimate")[4]
    assert results["estimate"] == [[None]]
    assert results["estimate_warning"] == [["No estimate: age needs a plain number"]]
    assert np.isnan(column(results, "list_estimate")[:5]).tolist() == [1, 1, 1, 1, 0]
    assert [text[:4] for (text,) in results["list_warning"][:4]] == ["age ", "make"] * 2
    assert "Only the first 1,000" in results["list_problem"][0][0]


def test_no_value_of_a_row_is_in_the_file_but_the_extremes(write):
    random = np.random.default_rng(2)
    table = {name: random.uniform(1, 9, 200).tolist() for name in ("y", "a", "b")}
    path = write(xlreg.regress("y ~ a + b", table | {"owner": [f"Ann {k}" for k in range(200)]}))
    held = set(stored(path).cells().values())
    assert held.isdisjoint(table["y"])
    assert held & {*table["a"], *table["b"]} == {f(table[k]) for f in (min, max) for k in "ab"}
    with ZipFile(path) as archive:
        assert not any(b"Ann " in archive.read(name) for name in archive.namelist())


def test_only_row_of_its_level_leaves_no_trace(tmp_path):
    """Its inputs are a row of XᵀX, which the covariance gives, and the fit passes through it."""
    books = []
    for price, age in ((9e4, 1.0), (2e3, 40.0)):
        table = listings()
        table["make"][0], table["price"][0], table["age"][0] = "Lexus", price, age
        fit = xlreg.regress("price ~ age + make", table)
        path = xlreg.write_calculator(fit, tmp_path / f"{age}.xlsx")
        books.append({k: v for k, v in stored(path).cells().items() if isinstance(v, float)})
    assert books[0] == pytest.approx(books[1])
    results = ironcalc(path, {"list_cases": [[3, "Kia"], [3, "Lexus"]]})
    expected = fit.predict({"age": 3, "make": "Kia"}).upper[0]
    assert column(results, "list_estimate_high")[0] == pytest.approx(expected)
    assert results["list_warning"][1] == ["make Lexus has no rows in the fit"]
    assert "It leaves out 1 row" in results.text("Calculator")


def test_two_rows_of_a_level_are_not_given_away_by_robust_errors(write):
    with pytest.raises(ModelError, match="Only 2 rows have make Seat"):
        write(xlreg.regress("price ~ age + make", SALES, robust="HC3"))


@pytest.mark.parametrize("kind", ["numbers", "levels", "answers"])
def test_hundred_coefficients_take_under_a_megabyte(kind, write):
    random = np.random.default_rng(3)
    table = {
        "numbers": lambda: {f"x{k}": random.normal(size=2000) for k in range(99)},
        "levels": lambda: {"x": [f"level {k % 100}" for k in range(2000)]},
        "answers": lambda: {f"x{k}": random.choice(["yes", "no"], 2000) for k in range(99)},
    }[kind]()
    fit = xlreg.regress("y ~ .", table | {"y": random.normal(size=2000)}, robust="HC1")
    assert len(fit.terms) == 100
    assert write(fit).stat().st_size < 1_000_000


@pytest.mark.usefixtures("short_list")
def test_each_response_has_its_own_sheets(write):
    fits = xlreg.regress("price + km ~ age + make", SALES)
    results = stored(path := write(fits))
    case = {name: results[f"input_{name}_2"][0][0] for name in ("age", "make")}
    assert results.number("estimate_2") == pytest.approx(fits["km"].predict(case).typical[0])
    assert audit(path) == []


@pytest.mark.usefixtures("short_list")
def test_users_text_stays_text(write, recalculate):
    labels = ["=1+1", 'a"b', "?" + "*x", "007"]
    table = {"y": list(range(40)), '=A1&"': [labels[k // 10] for k in range(40)]}
    fit = xlreg.regress("y ~ .", table)
    results = recalculate(write(fit), {"list_cases": [[label] for label in labels[1:]]})
    assert column(results, "list_estimate")[:3] == pytest.approx([14.5, 24.5, 34.5])
    assert '=A1&"' in results.text("Calculator")


@pytest.mark.parametrize(
    ("model", "table", "said"),
    [
        ("price ~ lag(price)", listings(), "xlreg forecast"),
        ("price ~ 1", SALES, "no predictors"),
        ("y ~ x", {"y": [1, 3], "x": [1, 2]}, "give the rows away"),
    ],
)
def test_model_that_no_calculator_can_hold_is_refused(model, table, said, write):
    with pytest.raises(ModelError, match=said):
        write(xlreg.regress(model, table))


@pytest.mark.usefixtures("short_list")
def test_very_long_label_keeps_excels_rules(write):
    table = SALES | {"fuel": [label * 90 for label in SALES["fuel"]]}
    assert offences(write(xlreg.regress("price ~ fuel", table))) == []


@pytest.mark.usefixtures("short_list")
def test_label_that_no_fitted_row_has_is_warned_of(write):
    fit = xlreg.regress("price ~ age + pool(make, 5)", SALES, where='make <> "Kia"')
    warning = ironcalc(write(fit), {"input_make": "Kia"})["estimate_warning"][0][0]
    assert 'no row has make "Kia", so it counts as Other' in warning


def test_existing_file_is_kept(write):
    fit = xlreg.regress("price ~ age", SALES)
    write(fit)
    with pytest.raises(OutputError, match="already exists"):
        write(fit)


def test_form_and_list_ask_in_the_same_order(write):
    results = stored(write(xlreg.regress("price ~ make + age + fuel + km", SALES)))
    rows = [results.ref(f"input_{name}")[1] for name in headers_above(results, "list_cases")]
    assert rows == sorted(rows)
