"""Columns of dates and times. Expected days come from Python's datetime."""

import datetime as dt

import pytest

from tests.data.tables import column
from xlreg.data import Conventions, as_table, new_cases
from xlreg.errors import DataError, Question

# As Excel, expecting the month first, stores 01/02/2024, 15/02/2024 and 04/05/2024.
HALF_CONVERTED = [dt.date(2024, 1, 2), "15/02/2024", dt.date(2024, 4, 5), "20/03/2024"]


def serial(year, month, day=1):
    return (dt.date(year, month, day) - dt.date(1899, 12, 30)).days


def seconds(*cells):
    return (column(*cells).values * 86_400).round(6).tolist()


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        *((c, "2024-04") for c in ("2024-04 2024-07", "2024M04 2024M07", "2024/04 2024/07")),
        *((c, "2024-04") for c in ("Apr-2024 Jul-2024", "aprile-2024 luglio-2024")),
        *((c, "2024 Q2") for c in ("2024Q2 2024Q3", "2024-Q2 2024-Q3", "Q2/2024 Q3/2024")),
    ],
)
def test_column_of_months_or_quarters_holds_their_first_days(cells, shown):
    dates = column(*cells.split(), None)
    assert (dates.kind, dates.values[:2].tolist()) == ("date", [serial(2024, 4), serial(2024, 7)])
    assert dates.shown(dates.values[0]) == shown


def test_months_around_one_that_looks_like_a_season_are_dates():
    assert column("2010-10", "2010-11", "2010-12").values[1] == serial(2010, 11)


def test_quarter_among_months_is_refused():
    with pytest.raises(Question, match="Cars!D2"):
        column("2024 Q1", "2024 JAN", "2024 FEB")


@pytest.mark.parametrize(
    ("cell", "shown"),
    [("31 Jan 2024 6:30", "2024-01-31 06:30:00"), ("36:05:07.25", "36:05:07.25"), (2.0, "2")],
)
def test_value_is_shown_as_its_kind(cell, shown):
    numbers = column(cell)
    assert numbers.shown(numbers.values[0]) == shown


@pytest.mark.parametrize("stray", [dt.date(2024, 3, 4), "2024-03", "12:30", dt.time(12, 30)])
def test_date_or_time_among_numbers_is_refused_though_its_size_fits(stray):
    with pytest.raises(Question, match="Cars!D4"):
        column(45_000, 0.5, stray, 46_000)


def test_plain_number_among_times_is_refused():
    with pytest.raises(Question, match="Cars!D4"):
        column("7:30", "8:15", 8)


def test_serial_number_among_dates_is_a_date():
    assert column("2024-01-01", "2024-01-02", serial(2024, 1, 3)).kind == "date"


def test_times_with_seconds_show_what_the_shorter_ones_mean():
    assert seconds("58:30", "1:02:10", "19:59") == [3510, 3730, 1199]
    assert seconds("9:30", "10:15:30") == [34_200, 36_930]
    assert seconds("58:30.5", "59:10") == [3510.5, 3550]


@pytest.mark.parametrize(
    "cells", [("5:45", "1:02:10"), ("58:30:00", "1:02:10"), ("23:30:00", "1:02:10")]
)
def test_time_that_may_be_hours_or_minutes_is_asked_about(cells):
    with pytest.raises(Question, match=r"Cars!D2.*minutes and seconds"):
        column(*cells)


def test_times_past_a_day_are_asked_about_and_either_answer_is_followed():
    table = as_table({"t": ["19:05", "58:30"]})
    with pytest.raises(Question, match='"58:30", which may be hours') as asked:
        table.column("t")
    readings = [table.read_by(Conventions(**c.options)).column("t") for c in asked.value.choices]
    assert [round(t.values[1] * 86_400) for t in readings] == [3510, 210_600]
    case = new_cases({"t": "40:00"}, ["t"])
    assert [round(case.numbers("t", t).values[0] * 86_400) for t in readings] == [2400, 144_000]


def test_half_converted_dates_are_asked_about_and_either_answer_is_followed():
    table = as_table({"d": HALF_CONVERTED})
    with pytest.raises(Question, match="swapped") as asked:
        table.column("d")
    swap, keep = (table.read_by(Conventions(**c.options)).column("d") for c in asked.value.choices)
    assert swap.values[:3].tolist() == [serial(2024, *d) for d in ((2, 1), (2, 15), (5, 4))]
    assert keep.values[:3].tolist() == [serial(2024, *d) for d in ((1, 2), (2, 15), (4, 5))]


@pytest.mark.parametrize(
    "cells",
    [
        (dt.date(2024, 3, 1), "15/02/2024", dt.date(2024, 1, 20)),
        (dt.date(2024, 2, 1), "15/02/2024", dt.date(2024, 3, 1)),
    ],
)
def test_typed_date_among_dates_that_were_not_swapped_is_read(cells):
    assert column(*cells).values[1] == serial(2024, 2, 15)


def test_column_of_impossible_dates_is_refused():
    with pytest.raises(DataError, match="Cars!D2"):
        column("31/31/2024", "32/13/2024")


@pytest.mark.parametrize("years", [(2027, 2029, 2031), (1928, 1930, 1945), (1945, 1999, 2010)])
def test_years_of_two_digits_stay_neighbours(years):
    dates = column(*(f"15-Mar-{year % 100:02}" for year in years))
    assert dates.values.tolist() == [serial(year, 3, 15) for year in years]


def test_new_year_of_two_digits_is_near_the_fitted_ones():
    case = new_cases({"a": "15-Mar-31"}, ["a"]).numbers("a", column("15-Mar-27", "15-Mar-28"))
    assert case.values.tolist() == [serial(2031, 3, 15)]


def test_new_time_is_minutes_and_seconds_where_the_fitted_ones_were():
    case = new_cases({"a": "12:00"}, ["a"]).numbers("a", column("58:30", "1:02:10"))
    assert case.values.tolist() == [pytest.approx(720 / 86_400)]
