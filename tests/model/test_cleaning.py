"""`where`, `pool` and `fill`. The expected rows and fits are pandas' and statsmodels'."""

import contextlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import xlreg
from tests.samples import listings
from xlreg import report
from xlreg.errors import DataError, ModelError

CARS = pd.DataFrame(listings(80)).assign(
    sold=pd.date_range("2024-01-01", periods=80), **{"model year": lambda t: 2024 - t.age}
)
CARS.loc[:4, "km"], CARS.loc[3:9, "fuel"] = np.nan, None


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("age>=5", "age >= 5"),
        ('[model year] >= 2018 AND make <> "kia"', "age <= 6 and make != 'Kia'"),
        ("age < 3 or age > 9 and make = 'Audi'", "age < 3 or (age > 9 and make == 'Audi')"),
        ("(age < 3 or age > 9) and make == 'Audi'", "(age < 3 or age > 9) and make == 'Audi'"),
        ("(km + 1)/age > 15000", "(km + 1)/age > 15000"),
        ("not km > 80000", "km <= 80000"),
        ('fuel != "Petrol"', "fuel == 'Diesel'"),
        ('make in ("Audi", "Kia") and age not in (1, 2)', "make != 'Fiat' and age > 2"),
        ("month(sold) = 2 and weekday(sold) < 6", "sold.dt.month == 2 and sold.dt.day_of_week < 5"),
        ('km = "" or fuel = ""', "km != km or fuel != fuel"),
        ('sold < "2024-02-01" and year(sold) = 2024', "sold < '2024-02-01'"),
    ],
)
def test_where_keeps_the_rows_that_pandas_does(condition, query):
    fit = xlreg.regress("price ~ power", CARS, where=condition)
    assert (fit.rows - 1).tolist() == CARS.query(query).index.tolist()
    assert f"left out by the condition {condition}." in " ".join(fit.notes)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ('fuel <> "Disel"', 'no row of fuel holds "Disel"'),
        ("age", "expected a comparison"),
        ("make > 3", "holds labels"),
        ('age = "old"', "holds numbers"),
        ("fuel = Diesel", "quotation marks"),
        ("__import__('os') = 1", "cannot be used here"),
        ("1 < age < 5", '"and" or "or"'),
        ("age > 99", "0 rows.*does not meet age > 99"),
    ],
)
def test_bad_condition_is_explained(condition, words):
    with pytest.raises(ModelError, match=words):
        xlreg.regress("price ~ power", CARS, where=condition)


WORDS = 'age km make sold 1 2.5 "Kia" "" = <> < >= and or not in ( ) , + - / log( lag( year( TRUE'


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
def test_any_condition_gives_a_fit_or_our_own_error(condition):
    with contextlib.suppress(xlreg.XlregError):
        assert xlreg.regress("price ~ power", CARS, where=condition).n > 1


TERMS = (
    'age km make sold "x" 2 0 , ) ) + : * lag( diff( trend() season( month( year( pool( fill( '
    "cat( offset( poly("
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TERMS.split()), max_size=8).map(" ".join))
def test_any_derived_term_gives_a_report_or_our_own_error(text):
    for model in (f"price ~ {text}", f"price ~ {text})", f"{text}) ~ age"):
        with contextlib.suppress(xlreg.XlregError):
            fit = xlreg.regress(model, CARS)
            assert "Coefficients" in str(fit) + str(report.charts(fit))


def test_row_outside_the_condition_may_be_outside_a_terms_domain():
    assert xlreg.regress("y ~ log(x)", {"x": [0, 1, 2, 3], "y": [1, 3, 4, 4]}, where="x > 0").n == 3


def test_rare_levels_are_pooled_and_the_commonest_is_the_base():
    make = ["Kia"] * 40 + ["Audi"] * 30 + ["Lada"] * 6 + ["Saab"] * 4
    table = CARS.assign(make=make, pooled=[m if m in ("Kia", "Audi") else "Other" for m in make])
    expected = smf.ols("price ~ C(pooled, Treatment('Kia'))", table).fit().params.to_numpy()
    fit = xlreg.regress("price ~ pool(make, 7)", table)
    assert fit.terms == ("Intercept", "make[Audi]", "make[Other]")
    assert fit.coef == pytest.approx(expected)
    assert "make: Other stands for Lada and Saab, with under 7 rows each." in fit.notes
    quote = fit.predict({"make": ["Lada", "Tesla"]})
    assert quote.typical == pytest.approx([expected[0] + expected[2]] * 2)
    assert quote.warnings == ("", 'no row has make "Tesla", so it counts as Other')


def test_only_rare_level_keeps_its_name_unless_the_table_has_an_other_to_join():
    table = CARS.assign(make=["Kia"] * 40 + ["Audi"] * 37 + ["Lada"] * 3)
    fit = xlreg.regress("price ~ pool(make, 7)", table)
    assert fit.terms == ("Intercept", "make[Audi]", "make[Lada]")
    assert "make: only Lada has under 7 rows, so there is none to pool it with." in fit.notes
    joined = xlreg.regress("price ~ pool(make, 7)", table.replace("Audi", "Other"))
    assert joined.terms == ("Intercept", "make[Other]")


def test_unseen_level_is_refused_where_nothing_was_pooled():
    with pytest.raises(DataError, match="has not seen"):
        xlreg.regress("price ~ pool(make, 2)", CARS).predict({"make": "Tesla"})


def test_filled_gaps_keep_their_rows():
    filled = CARS.fillna({"km": 0, "fuel": "None"})
    expected = smf.ols("price ~ fuel + km", filled).fit()
    fit = xlreg.regress('price ~ fill(fuel, "None") + fill(km, 0)', CARS)
    assert dict(zip(fit.terms, fit.coef, strict=True))["fuel[None]"] == pytest.approx(
        expected.params["fuel[T.None]"]
    )
    assert fit.predict(CARS[:12]).typical == pytest.approx(expected.predict(filled[:12]).to_numpy())
    assert {"km: 5 gaps taken as 0.", 'fuel: 7 gaps taken as "None".'} <= set(fit.notes)


def test_notes_name_the_column_that_cost_the_most_rows():
    assert (
        "fuel cost the most rows: it has no value in 7 of them."
        in xlreg.regress("price ~ km + fuel", CARS).notes
    )


def test_suggested_model_leaves_out_ids_and_gaps_pools_rare_levels_and_runs():
    table = pd.DataFrame(listings(400)).assign(
        ID=range(400),
        name=[f"car {k}" for k in range(400)],
        colour=lambda t: t.age.where(t.index < 50),
    )
    table.loc[:2, "make"], table.loc[:299, "fuel"] = ["Alfa", "Alfa", "Lada"], "Petrol"
    model = report.suggest(xlreg.data.as_table(table))
    terms = set(model.split(" ~ ")[1].split(" + "))
    assert terms == {"age", "km", "power", "w", "pool(make, 20)", 'cat(fuel, "Petrol")'}
    assert xlreg.regress(model, table).n == 400


def test_long_category_is_one_line_unless_asked_for():
    fit = xlreg.regress(
        "price ~ age + town",
        pd.DataFrame(listings(400)).assign(town=[f"T{k % 30:02}" for k in range(400)]),
    )
    assert "town (29 coefficients)" in str(fit)
    assert "town[T07]" not in str(fit)
    assert "town[T07]" in str(fit.in_full)
    assert len(str(fit).splitlines()) < 40


def test_level_that_the_condition_left_out_is_unseen():
    table = CARS.assign(make=["Kia"] * 40 + ["Audi"] * 35 + ["Lada"] * 3 + ["Seat"] * 2)
    fit = xlreg.regress("price ~ pool(make, 7)", table, where='make <> "Audi"')
    assert "counts as Other" in fit.predict({"make": "Audi"}).warnings[0]
