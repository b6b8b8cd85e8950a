"""The data is made from known coefficients, so each sentence's figure can be worked by hand."""

import statistics

import numpy as np
import pytest

import xlreg
from tests.samples import listings

CARS = {name: np.array(column) for name, column in listings().items()}
AUDI, PETROL = CARS["make"] == "Audi", CARS["fuel"] == "Petrol"


def sentences(model, y, **more):
    return xlreg.regress(model, CARS | {"y": y} | more).sentences


@pytest.mark.parametrize("log", ["log", "log10"])
def test_logged_response_reads_as_exact_percentages(log):
    y = 9000 * 0.92 ** (CARS["km"] / 10_000) * 1.55**AUDI
    assert sentences(f'{log}(y) ~ km + cat(make, "Kia")', y)[:2] == (
        "Each 10,000 of km lowers y by 8%.",
        "y is 55% higher for make Audi than for Kia.",
    )


def test_logged_predictor_reads_per_ten_percent():
    assert sentences("log(y) ~ log(km)", CARS["km"] ** 2) == ("Each 10% more km raises y by 21%.",)


def test_units_come_from_the_cells():
    prices = [f"£{100 * power:.0f}" for power in CARS["power"]]
    powers = [f"{power} bhp" for power in CARS["power"]]
    assert sentences("y ~ power", prices, power=powers) == (
        "Each 10 bhp of power raises y by £1,000.",
    )


def test_yes_or_no_column_reads_as_a_difference():
    assert sentences("y ~ sound", 5 - 2.5 * PETROL, sound=PETROL) == (
        "y is 2.5 lower where sound is 1 than where it is 0.",
    )


def test_curve_is_read_at_low_middling_and_high_values():
    age = np.arange(1.0, 12).repeat(3)  # whose tenth, middle and ninth tenth are 2, 6 and 10
    assert xlreg.regress("y ~ poly(age, 2)", {"age": age, "y": (age - 5) ** 2}).sentences == (
        "Going from 2 to 3 in age lowers y by 5.",
        "Going from 6 to 7 in age raises y by 3.",
        "Going from 10 to 11 in age raises y by 11.",
    )


def test_interaction_is_read_for_each_level_and_at_the_typical_case():
    year = 2020 - CARS["age"]
    assert PETROL.mean() <= 0.5  # in a tie the first level is the commonest
    assert statistics.median_low(year[~PETROL]) == 2013
    assert sentences("y ~ year*fuel", 2 * year + PETROL * (year - 2010), year=year) == (
        "Each increase of 1 in year raises y by 2, where fuel is Diesel.",
        "Each increase of 1 in year raises y by 3, where fuel is Petrol.",
        "y is 3 higher for fuel Petrol than for Diesel, where year is 2013.",
    )


def test_product_of_two_numbers_is_read_at_the_others_median():
    a, b = np.meshgrid([1.0, 2, 3], [2001.0, 2002, 2003])
    table = {"a": a.ravel(), "b": b.ravel(), "y": (a * (b - 2000)).ravel()}
    assert xlreg.regress("y ~ a*b", table).sentences == (
        "Each increase of 1 in a raises y by 2, where b is 2002.",
        "Each increase of 1 in b raises y by 2, where a is 2.",
    )


def test_slope_per_level_reads_as_that_levels_slope():
    y = CARS["age"] * (2 + PETROL)
    assert sentences("y ~ age:fuel", y) == (
        "Each increase of 1 in age raises y by 2, where fuel is Diesel.",
        "Each increase of 1 in age raises y by 3, where fuel is Petrol.",
    )


def test_coefficient_that_absorbs_a_dropped_column_says_so():
    (sentence,) = sentences("y ~ age + months", CARS["age"], months=12 * CARS["age"])
    assert sentence.endswith("This includes the effect of months.")


def test_level_that_stands_in_for_a_dropped_level_gives_no_amount():
    found = sentences("y ~ foreign + make", CARS["price"], foreign=~AUDI)
    assert found[1] == "make[Fiat] cannot be told apart from make[Kia]."


def test_effect_that_could_be_chance_says_so():
    # The slope of these four points has p = 0.087, by statsmodels.
    assert xlreg.regress([1, 3, 4, 4], [0, 1, 2, 3]).sentences == (
        "Each increase of 1 in x raises y by 1. This could be chance.",
    )


def test_exact_fits_equation_has_no_rounding_noise():
    x = np.c_[CARS["power"], CARS["age"] / 7]
    assert "y = 0 + 0.1*x1 + 0*x2" in str(xlreg.regress(0.1 * x[:, 0], x))
