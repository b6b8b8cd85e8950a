import datetime as dt

import pandas as pd
import pytest

from tests.data.tables import column
from xlreg.data import CellError, as_table, new_cases
from xlreg.errors import DataError


def labels(*cells):
    return as_table({"a": list(cells)}).labels("a")


def test_case_and_spaces_make_one_level_with_a_note():
    fuel = column("petrol", "Diesel", "diesel ", "Ｄｉｅｓｅｌ", None, "NA")
    assert fuel.levels == ("Diesel", "petrol")
    assert fuel.codes.tolist() == [1, 0, 0, 0, -1, -1]
    assert fuel.missing.tolist() == [4, 5]
    assert '"Diesel" and "diesel "' in fuel.notes[0]


def test_numbers_as_labels_sort_by_value():
    assert labels(10, 4.0, "6", 4.5, None).levels == ("4", "4.5", "6", "10")


def test_any_column_can_be_taken_as_labels():
    assert labels(208, "308", "Partner", "208").codes.tolist() == [0, 1, 2, 0]
    assert labels(True, False).levels == ("FALSE", "TRUE")
    assert labels(dt.date(2024, 1, 31)).levels == ("2024-01-31",)
    assert labels("01/02/2024", "01/03/2024").levels == ("01/02/2024", "01/03/2024")


def test_long_account_numbers_stay_apart():
    assert len(labels("12345678901234567890", "12345678901234567891").levels) == 2
    assert len(labels(2**60, 2**60 + 1).levels) == 2


@pytest.mark.parametrize("text", ["=1+1", 'a"b', "<b>", "*", "R1C1", "a\x01b", "x" * 300, "None"])
def test_odd_text_stays_as_it_is(text):
    assert text in column(text, "other").levels


def test_error_cell_among_labels_is_refused():
    with pytest.raises(DataError, match="Cars!D3"):
        column("a", CellError("#REF!"), "b")


def test_two_spellings_of_one_number_get_a_note():
    assert '"1.1" and "1.10" are one level' in labels("1.1", "1.10", "1.2").notes[0]


def test_markers_are_labels_where_the_column_shows_it():
    assert labels("+", "-", "+", "NA").codes.tolist() == [0, 1, 0, -1]
    assert labels("INF", "CAV").levels == ("CAV", "INF")
    regions = as_table({"a": pd.Categorical(["EU", "NA", None])}).labels("a")
    assert (regions.levels, regions.missing.tolist()) == (("EU", "NA"), [2])


@pytest.mark.parametrize(
    ("fitted", "new", "level"),
    [
        (["1.0", "GTI"], "1.0", "1.0"),
        (["1.0", "GTI"], 1.0, "1.0"),
        (["1.1", "1.10", "beta"], "1.10", "1.10"),
        (["007", "A1"], 7.0, "007"),
        (["5%", "none"], 0.05, "5%"),
        (["Jan 2024", "Older"], dt.date(2024, 1, 1), "Jan 2024"),
        (["+", "-"], "-", "-"),
        (["INF", "CAV"], "INF", "INF"),
        (["01/02/2024", "13/02/2024"], "01/02/2024", "2024-02-01"),
        ([dt.date(2024, 1, 1)], 45292.0, "2024-01-01"),
        ([True, False], 1, "TRUE"),
        ([1, 0], True, "1"),
        # These name no level, or two, and stay as they are for the model to refuse.
        ([True, False], 5, "5"),
        (["01", "001", "A"], 1, "1"),
        (["1.6 TDI", "GTI"], 1.6, "1.6"),
        ([208, 308], "Partner", "Partner"),
    ],
)
def test_new_case_names_the_fitted_level(fitted, new, level):
    case = new_cases({"a": [new, None]}, ["a"]).labels("a", like=labels(*fitted))
    assert (case.levels, case.codes.tolist()) == ((level,), [0, -1])


@pytest.mark.parametrize(
    "cells",
    [
        ("1 Series", "3 Series", "5 Series"),
        ("200 Series", "200 Series", "400 Series", "400 Series"),
        ("1.5Fin", "1Story", "1Story", "2Story", "2Story", "2.5Fin"),
        ("2-door", "4-door"),
        ("3G", "4G", "5G"),
        ("1B", "2B", "3B"),
        ("2009-10", "2010-11", "2011-12"),
        ("2010/11", "2011/12", "2012/13"),
        ("4711-02", "4712-01"),
        ("2024 Q1", "2024 Q2", "Older"),
        ("50-", "55-", "60-"),
        ("1960s", "1970s", "1980s"),
        ("20s", "20s", "30s", "30s", "40s"),
        ("118d", "320d", "320d", "520d", "520d"),
        ("2K", "4K", "8K"),
        ("1991 W06", "1991 W07", "1992 W01", "1992 W02"),
        ("EU", "NA", "APAC"),
        ("*", "**", "***"),
    ],
)
def test_labels_that_look_like_numbers_dates_or_gaps_stay_as_written(cells):
    assert column(*cells).levels == labels(*cells).levels == tuple(sorted(set(cells)))


def test_seasons_are_refused_where_numbers_are_needed():
    with pytest.raises(DataError, match="used as a column of numbers"):
        as_table({"a": ["2009-10", "2010-11"]}).numbers("a")


def test_number_before_a_name_is_read_where_numbers_are_needed():
    assert as_table({"a": ["3 Zimmer", "4 Zimmer"]}).numbers("a").values.tolist() == [3, 4]


def test_turkish_capitals_make_one_level():
    cities = column("İzmir", "İZMİR", "izmir", "DİYARBAKIR", "Diyarbakır")
    assert cities.codes.tolist() == [1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    "ordered",
    [
        "January February April December",
        "Jan Feb Sept. Oct",
        "Mon Tues Thurs Sun",
        "Mo Di Mi Do Fr",
        "Januar Mrz Mai Dezember",
        "févr. juin juil. août",
        "lun mar mié dom",
        "ene mar abr ago",
        "segunda terça quarta sábado",
        "maart mei oktober",
        "Apple March May",
        "MA ME VE",
    ],
)
def test_months_and_weekdays_sort_by_the_calendar(ordered):
    assert column(*reversed(ordered.split())).levels == tuple(ordered.split())


def test_yes_and_no_are_two_levels():
    assert column("Yes", "no", "No", "No", ".", None).levels == ("No", "Yes")


def test_version_after_the_ninth_is_not_the_first():
    assert labels("1.1", "1.9", "1.10").levels == ("1.1", "1.10", "1.9")


def test_quarters_as_labels_are_in_order_of_time():
    assert labels("Q1 2024", "Q4 2023").levels == ("2023 Q4", "2024 Q1")


def test_polish_l_is_not_a_pound_sign():
    assert len(column("zł", "z£").levels) == 2


def test_unknown_level_does_not_stop_the_others_being_respelled():
    case = new_cases({"a": [3, 7, "new"]}, ["a"]).labels("a", like=labels("007", "A1"))
    assert case.levels == ("3", "007", "new")


@pytest.mark.parametrize("months", [("Ocak", "Şubat", "Mart"), ("Январь", "Февраль", "Март")])
def test_turkish_and_russian_months_sort_by_the_calendar(months):
    assert column(*reversed(months)).levels == months


@pytest.mark.parametrize("ids", [[7, 3, 3, 5, 7, 4], [-1.5, 0.5, -1.5, 0.5], [1, 1.25, 2, 2, 1]])
def test_numbers_in_a_narrow_range_are_a_level_each(ids):
    found = labels(*ids)
    assert [float(level) for level in found.levels] == sorted(set(ids))
    assert [float(found.levels[code]) for code in found.codes] == ids
