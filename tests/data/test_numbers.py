"""What a cell means. Expected values are Python's own literals, and Excel's serial days."""

import datetime as dt
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from tests.data.tables import column, values
from xlreg.data import CellError, Labels, as_table, new_cases
from xlreg.errors import DataError, Question

JANUARY_31_2024 = 45322  # =DATE(2024,1,31)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("10.10", 10.1),
        (" 7 ", 7),
        ("'7", 7),
        ("+7", 7),
        (".5", 0.5),
        ("£8,000", 8000),
        ("-$1,234.50", -1234.5),
        ("$ (1,234.50)", -1234.5),
        ("(500)", -500),
        ("500-", -500),
        ("−3,5", -3.5),
        ("1 234,5", 1234.5),
        ("1\u00a0234,5\u00a0€", 1234.5),
        ("1\u202f234", 1234),
        ("CHF 1'234.50", 1234.5),
        ("R$ 1.234,56", 1234.56),
        ("1.234.567", 1234567),
        ("12,34,567", 1234567),
        ("0,123", 0.123),
        ("1234,567", 1234.567),
        ("12%", 0.12),
        ("４５．５", 45.5),
        ("1.1 %", 0.011),
        ("1,234E+03", 1234),
        ("-2.5e-7", -2.5e-7),
        ("0.12345678901234568", 0.12345678901234568),
        ("74 bhp", 74),
        ("120 m2", 120),
        ("-4.5 °C", -4.5),
        ("6.1 l/100km", 6.1),
        ("12:00", 0.5),
    ],
)
def test_number_stored_as_text_is_read_exactly(text, number):
    assert column(text).values.tolist() == [number]


def test_long_column_of_many_shapes_is_read_exactly():
    random = np.random.default_rng(6)
    numbers = [
        round(v, int(d))
        for v, d in zip(
            random.normal(0, 3000, 5000).tolist(), random.integers(0, 6, 5000), strict=True
        )
    ]
    assert values(as_table({"a": [f"{number:,} €" for number in numbers]}), "a") == numbers


def test_every_kind_of_python_number_is_a_number():
    cells = [Decimal("0.1"), Fraction(1, 4), np.float32(2), 3]
    assert column(*cells).values.tolist() == [0.1, 0.25, 2, 3]


@pytest.mark.parametrize(
    "gap",
    [None, "", "  ", "NA", "n/a", "#N/A", "-", float("nan"), Decimal("NaN"), CellError("#N/A")],
)
def test_gap_is_missing_and_never_zero(gap):
    numbers = column(1, gap, 3)
    assert numbers.missing.tolist() == [1]
    assert np.isnan(numbers.values[1])
    assert numbers.address(1) == "Cars!D3"


def test_gap_gives_its_reason():
    numbers = column(1, None, "NA", 2)
    assert [numbers.why_missing(i) for i in numbers.missing] == ["is blank", 'holds "NA"']


@pytest.mark.parametrize(
    "bad",
    [
        CellError("#DIV/0!"),
        CellError("#SPILL!"),
        CellError("2042"),
        "#VALUE!",
        np.inf,
        "-inf",
        "1e999",
        10**400,
    ],
)
@pytest.mark.parametrize("others", [(1, 2), ("1", "2")])
def test_error_or_infinity_is_refused_by_address(bad, others):
    with pytest.raises(DataError, match="Cars!D4"):
        column(*others, bad)


@pytest.mark.parametrize("stray", ["12O", "about 5", "1.2.3", "12,34,5", "5-10", "<5", "(5", True])
def test_stray_text_among_numbers_is_refused_by_address(stray):
    with pytest.raises(DataError, match=r"Cars!D3 holds .*cat\(a\)"):
        column(10, stray, 30, 40)


def test_many_gaps_in_words_do_not_turn_measurements_into_labels():
    with pytest.raises(DataError, match='"unknown"'):
        column(1.5, 2.5, 3.5, *["unknown"] * 5)


def test_unit_is_noted_bare_numbers_pass_and_the_unit_alone_is_blank():
    numbers = column("74 bhp", "90BHP", 100, " bhp", "88 bhp")
    np.testing.assert_array_equal(numbers.values, [74, 90, 100, np.nan, 88])
    assert numbers.unit == "bhp"
    assert "bhp" in numbers.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ("5 kg", "6 kg", "7 lb"),
        ("£5", "£6", "$7"),
        ("5 m2", "6 m2", "7 m3"),
        ("5 mW", "6 mW", "7 MW"),
        ("12k", "15k", "900"),
        ("£1.5m", "£2m", "900000"),
        ("1.5 Mio EUR", "2 Mio EUR", "900000"),
        ("3 Lakh", "4 Lakh", "90000"),
        ("12%", "15%", "20"),
    ],
)
def test_second_unit_or_doubtful_size_is_refused(cells):
    with pytest.raises(DataError, match="Cars!D4"):
        column(*cells)


@pytest.mark.parametrize("unit", ["m", "km", "kWh", "t", "MB"])
def test_bare_number_beside_a_measure_is_accepted(unit):
    assert column(f"5 {unit}", f"6 {unit}", "7").values.tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    "cells", [("1st", "2nd", "3rd", "3rd", "3rd"), ("Q1", "Q2"), ("308", "Polo", "Golf")]
)
def test_codes_with_digits_are_labels(cells):
    assert isinstance(column(*cells), Labels)


@pytest.mark.parametrize(
    ("cells", "beside", "expected"),
    [
        (["1,234", "5,6"], ["1.5", "2"], [1.234, 5.6]),
        (["1,234", "5.6"], ["1,5", "2"], [1234, 5.6]),
        (["1,234", "5"], ["1.5", "2"], [1234, 5]),
        (["1.234", "5"], ["1,5", "2"], [1234, 5]),
        (["1.234", "5"], ["1", "2"], [1.234, 5]),
        (["$1,234", "$5"], ["1,5", "2"], [1234, 5]),
    ],
)
def test_decimal_mark_comes_from_the_column_and_then_from_the_table(cells, beside, expected):
    assert values(as_table({"a": cells, "b": beside}), "a") == expected


@pytest.mark.parametrize("cells", [("1,234", "5,678"), ("1,5", "2.5")])
def test_doubtful_decimal_mark_asks_for_the_option(cells):
    with pytest.raises(DataError, match=r"Cars!D2.*--decimal"):
        column(*cells)


@pytest.mark.parametrize(
    "date",
    [
        *(dt.date(2024, 1, 31), dt.datetime(2024, 1, 31), np.datetime64("2024-01-31", "ns")),
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.24", "31-Jan-24"),
        *("31 January 2024", "Jan 31st, 2024", "Wednesday, January 31, 2024", "2024年1月31日"),
        *("1/31/2024 12:00 AM", "2024-01-31T00:00:00.000Z", "2024-01-31 01:30+01:30"),
        dt.datetime(2024, 1, 30, 19, tzinfo=dt.timezone(dt.timedelta(hours=-5))),
    ],
)
def test_date_is_its_excel_serial(date):
    numbers = column(date)
    assert (numbers.kind, numbers.values.tolist()) == ("date", [JANUARY_31_2024])


def test_dates_around_the_day_that_excel_invented_match_excel():
    assert column("1900-01-01", "1900-02-28", "1900-03-01").values.tolist() == [1, 59, 61]


def test_one_date_settles_the_order_for_its_column():
    assert column("01/02/2024", "31/01/2024").values[0] == JANUARY_31_2024 + 1
    assert column("02/01/2024", "01/31/2024").values[0] == JANUARY_31_2024 + 1


def test_two_digit_year_is_spelled_out_in_a_note():
    assert column("24/01/15").notes == ('a: "24/01/15" was read as 2015-01-24.',)


def test_day_and_month_are_never_guessed():
    with pytest.raises(DataError, match=r"Cars!D3.*--day-first"):
        column("01/01/2024", "01/02/2024")


@pytest.mark.parametrize(
    "cells",
    [
        ("13/01/2024", "14/01/2024", "01/15/2024"),
        ("2023-02-27", "2023-02-28", "2023-02-29"),
        (1.4, 1.6, dt.date(2024, 5, 1)),
    ],
)
def test_date_that_does_not_belong_is_refused(cells):
    with pytest.raises(DataError, match="Cars!D4"):
        column(*cells)


def test_true_and_false_are_one_and_zero():
    numbers = column(True, "false", "TRUE")
    assert (numbers.kind, numbers.values.tolist()) == ("boolean", [1, 0, 1])


def test_new_cases_are_read_like_the_fitted_column():
    def read(text, *fitted):
        return new_cases({"a": text}, ["a"]).numbers("a", column(*fitted)).values.tolist()

    assert read("1.234", "1,5", "2,5") == [1234]
    assert read("01/02/2024", "31/01/2024") == [JANUARY_31_2024 + 1]
    assert read(80, "74 bhp") == [80]
    with pytest.raises(DataError, match="is in bhp"):
        read("60 kW", "74 bhp")
    with pytest.raises(DataError, match="in doubt"):
        read(12, "10%")


@pytest.mark.parametrize(
    "cells",
    [
        ("850", "1.150", "920"),
        (850, "1.155", 920),
        ("2", "1.150", "3.275"),
        ("212.345 km", "98.501 km"),
        ("$1.500", "$2.125"),
    ],
)
def test_dot_that_may_group_thousands_is_asked_about(cells):
    with pytest.raises(Question, match="decimals or thousands") as asked:
        column(*cells)
    assert [choice.options for choice in asked.value.choices] == [{"decimal": m} for m in ".,"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1.150", "12.300", "2.718"), [1.15, 12.3, 2.718]),
        (("123.456", "125", "130.111"), [123.456, 125, 130.111]),
        (("1.150 kg", "0.850 kg"), [1.15, 0.85]),
        (("3.125%", "4.250%"), [0.03125, 0.0425]),
        ((1.5, 2, "1.250"), [1.5, 2, 1.25]),
    ],
)
def test_measurements_to_three_places_are_not_asked_about(cells, expected):
    assert column(*cells).values.tolist() == expected


@pytest.mark.parametrize(("beside", "expected"), [("3,5", 1500), ("3.5", 1.5)])
def test_evidence_in_the_table_outranks_a_dollar_sign(beside, expected):
    table = as_table({"a": ["$ 950", "$ 1.500"], "b": [beside, "2"]})
    assert values(table, "a") == [950, expected]


@pytest.mark.parametrize("mark", [".", "..", ":", "***", "?", "…", "- -", "(*)", "_"])
def test_punctuation_alone_is_a_gap_among_numbers(mark):
    assert column(1, mark, mark, mark, 3).missing.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "cells",
    [
        ("74 bhp", "74 bhp", "74 bhp", "88 bhp"),
        ("8GB", "8GB", "4GB", "8GB"),
        ("1 year", "2 years", "2 years"),
        ("120 Stück", "85 Stück", "97 Stück"),
        ("50K", "50K", "60K", "60K"),
    ],
)
def test_known_unit_or_varied_numbers_make_a_measurement(cells):
    assert column(*cells).values[0] == int(re.match(r"\d+", cells[0])[0])


@pytest.mark.parametrize(
    "cells",
    [
        ("1.200,-", "950,-"),
        ("1.200,– €", "950,-- €"),
        ("Fr. 1'200.-", "Fr. 950.-"),
        ("kr 1 200,-", "kr 950,-"),
        ("Rs. 1200/-", "Rs. 950/-"),
    ],
)
def test_dash_in_place_of_cents_is_no_minus(cells):
    assert column(*cells).values.tolist() == [1200, 950]


@pytest.mark.parametrize("unit", ["seats", "días", "лет", "kN", "円", "Stück", "Tage"])
def test_unknown_unit_is_taken_off_numbers_that_repeat(unit):
    numbers = [74, 88, 74, 103, 88, 74]
    assert column(*(f"{number} {unit}" for number in numbers)).values.tolist() == numbers


@pytest.mark.parametrize("cells", [(" $-   ", " $1,200.50 "), (" -   € ", "1.200,50 €")])
def test_dash_beside_a_currency_is_the_zero_of_the_accounting_format(cells):
    assert column(*cells).values.tolist() == [0, 1200.5]


@pytest.mark.parametrize("cells", [("9.58s", "9.58s", "9.69s", "9.69s"), ("45s", "38s", "61s")])
def test_seconds_that_are_measured_are_numbers(cells):
    assert column(*cells).values.tolist() == [float(cell[:-1]) for cell in cells]


def test_currency_in_the_header_makes_round_amounts_doubtful():
    with pytest.raises(Question, match="decimals or thousands"):
        as_table({"Rent (€)": ["1.150", "1.320", "1.485"]}).column("Rent (€)")
    assert values(as_table({"Petrol (€)": ["1.759", "1.810"]}), "Petrol (€)") == [1.759, 1.81]
