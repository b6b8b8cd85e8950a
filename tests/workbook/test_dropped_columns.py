"""Edits that empty, determine or free a column, against a fresh fit of the edited table."""

import re

import numpy as np
import pytest

import xlreg
from tests.samples import T, listings
from tests.workbook.checks import assert_matches, cell, column, pasted, status
from xlreg.report.certainty import UNSURE
from xlreg.report.effects import effects

CARS = listings(45)
MODEL = "log(price) ~ age*make + log(km) + fuel"


@pytest.fixture(
    scope="module", params=[{}, {"weights": "w", "robust": "HC1"}], ids=["plain", "HC1"]
)
def options(request):
    return request.param


@pytest.fixture(scope="module")
def path(options, tmp_path_factory):
    fit = xlreg.regress(MODEL, CARS, **options)
    return xlreg.write_workbook(fit, tmp_path_factory.mktemp("dropped") / "cars.xlsx")


def without(make):
    return CARS | {"make": [None if each == make else each for each in CARS["make"]]}


def assert_same_sentences(results, fit):
    """But for the numbers: the steps and typical values are those of the data as written."""

    def wording(sentences):
        return {re.sub(r"\d[\d.,]*", "#", each).removesuffix(UNSURE) for each in sentences}

    shown = results.text("Summary").partition("In words")[2].partition("Analysis of")[0]
    assert wording(shown.splitlines()[1:]) == wording(fit.sentences)


def assert_same_terms(results, fit):
    """The workbook may have more rows than the fit, but no number in them."""
    assert status(results) == ""
    names = [name for [name] in results["term_names"]]
    for name, values in {"coefficients": fit.coef, "std_errors": fit.stderr, "b": fit.coef}.items():
        expected = dict(zip(fit.terms, values, strict=True))
        wanted = np.array([expected.get(term, np.nan) for term in names])
        wanted = np.nan_to_num(wanted) if name == "b" else wanted
        assert column(results, name) == pytest.approx(wanted, rel=1e-7, nan_ok=True), name
    assert results.number("adjusted_r_squared") == pytest.approx(fit.adj_r2)
    assert results.number("f_statistic") == pytest.approx(fit.f)
    assert results.number("breusch_pagan_p") == pytest.approx(fit.breusch_pagan_p)
    assert not [x for x in results.cells().values() if str(x).startswith("#")]


@pytest.mark.parametrize(
    ("make", "said", "compared"),
    [
        ("Kia", "make[Kia] is empty or 0 in every row, so it is dropped.", "Fiat than for Audi"),
        (
            "Audi",
            "No row has make Audi, so its levels are compared with Fiat.",
            "Kia than for Fiat",
        ),
    ],
)
def test_level_without_rows_is_dropped_and_cannot_be_predicted(
    make, said, compared, path, options, recalculate
):
    edits = pasted(path, {"Include": [int(each != make) for each in CARS["make"]]})
    cases = [(3, 5e4, "Fiat", "Petrol"), (3, 5e4, make, "Petrol")]
    results = recalculate(path, edits | {"case_cells": cases})
    fit = xlreg.regress(MODEL, without(make), **options)
    assert_same_terms(results, fit)
    assert said in results["dropped"][0][0]
    assert compared in results.text("Summary")
    assert_same_sentences(results, fit)
    assert column(results, "term_f") == pytest.approx([t.f for t in fit.term_tests.values()])
    assert column(results, "vif") == pytest.approx(list(fit.term_vif.values()))
    case = {"age": [3], "km": [5e4], "make": ["Fiat"], "fuel": ["Petrol"]}
    quote = fit.predict(case, weights=results["case_weight"][0] if options else None)
    upper = column(results, "predicted_upper")[:2]
    assert upper == pytest.approx([quote.upper[0], np.nan], nan_ok=True)
    assert "has no rows in the fit" in results["predicted_warning"][1][0]


@pytest.mark.parametrize(
    ("km", "said"),
    [
        ([3.3] * 45, "ln(km) is constant, so it is dropped."),
        (np.exp(0.1 * np.array(CARS["age"]) + 7).tolist(), "ln(km) follows from age, so it is"),
    ],
)
def test_column_that_becomes_determined_is_dropped(km, said, path, options, recalculate):
    results = recalculate(path, pasted(path, {"km": km}))
    assert_same_terms(results, xlreg.regress(MODEL, CARS | {"km": km}, **options))
    assert said in results["dropped"][0][0]
    assert results["predicted_warning"][0][0]


@pytest.mark.parametrize(
    ("name", "rest"), [("km", "age*make + fuel"), ("make", "age + log(km) + fuel")]
)
def test_cleared_column_costs_no_rows(name, rest, path, options, recalculate):
    results = recalculate(path, pasted(path, {name: [None] * 45}) | {f"input_{name}": None})
    fit = xlreg.regress(f"log(price) ~ {rest}", CARS, **options)
    assert_same_terms(results, fit)
    assert "so it is dropped" in results["dropped"][0][0]
    assert results["predicted_typical"][0][0] > 0


def test_dropped_column_comes_back_when_an_edit_frees_it(write, recalculate):
    table = T | {"twice": [0, 2, 4, 6]}
    path = write(xlreg.regress("y ~ x + twice", table))
    results = recalculate(path)
    assert results["dropped"] == [["twice follows from x, so it is dropped."]]
    assert "twice follows from x, so it is dropped." in results.text("Summary")
    assert "includes the effect of twice" in results.text("Summary")
    results = recalculate(path, {cell(path, "twice", 1): 2.5})
    fit = xlreg.regress("y ~ x + twice", T | {"twice": [0, 2.5, 4, 6]})
    assert_matches(results, fit)
    assert results["dropped"] == [[None]]
    assert "includes the effect" not in results.text("Summary")
    assert_same_sentences(results, fit)


def test_compared_models_go_on_without_a_level(write, recalculate):
    models = ["price ~ age", 'price ~ age + cat(make, "Kia")', "price ~ age + make + km + power"]
    path = write(xlreg.compare(models, CARS))
    results = recalculate(path, pasted(path, {"make": without("Audi")["make"]}))
    expected = xlreg.compare(models, without("Audi"))
    assert column(results, "compared_rmse") == pytest.approx(expected.loo_rmse)
    assert column(results, "compared_f") == pytest.approx(expected.f, nan_ok=True)


def test_sentences_give_the_fits_own_amounts(path, options, recalculate):
    results, fit = recalculate(path), xlreg.regress(MODEL, CARS, **options)
    sizes = [effect.change(fit.x_coef) for effect in effects(fit)]
    assert column(results, "effect_sizes") == pytest.approx(sizes)
    assert results.text("Summary").count(UNSURE) == "".join(fit.sentences).count(UNSURE)


@pytest.mark.parametrize("terms", ["age + km + both + make", "make + group + age*fuel"])
def test_importance_lets_a_dropped_column_stand_in_for_a_term(write, recalculate, terms):
    both = np.add(CARS["age"], CARS["km"])
    group = ["Italian" if make == "Fiat" else "Other" for make in CARS["make"]]
    fit = xlreg.regress(f"price ~ {terms}", CARS | {"both": both, "group": group})
    results = recalculate(write(fit))
    ranked = zip(results["ranked_terms"], column(results, "importance"), strict=True)
    found = {term: loss for [term], loss in ranked if term}
    assert len(found) == len(fit.importance) - 1  # all but the term that is dropped whole
    assert found == pytest.approx({term: fit.importance[term] for term in found}, abs=1e-6)
