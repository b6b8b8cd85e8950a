"""Summary rows are left out, and ordinary rows are not. The tests work out the sums themselves."""

import numpy as np
import pytest

from tests.data.tables import CARS, HEADER, PRICES, save_csv, save_xlsx, values
from tests.data.test_workbooks import save_formulas, save_ods, save_xls
from xlreg.data import as_table, read_table

USED = ["Sales", "Ads"]
# Region, town, shop, sales and advertising. Two towns have one shop, and two shops are alike.
SHOPS = [
    ("East", "Ayr", "a", 1207, 103),
    ("East", "Ayr", "b", 1351, 128),
    ("East", "Ely", "c", 1502, 141),
    ("North", "Rye", "d", 977, 85),
    ("West", "Usk", "e", 1604, 157),
    ("West", "Usk", "f", 1583, 172),
    ("West", "Usk", "g", 1583, 172),
    ("West", "Wye", "h", 1911, 209),
    ("West", "Wye", "i", 1858, 226),
]
SALES = [shop[3] for shop in SHOPS]


def mean(column):
    return round(sum(column) / len(column), 2)


def pivot(layout, levels, shops=SHOPS, ways=(sum, sum), depth=0):
    """The rows that Excel shows for a PivotTable with these of the fields in its rows."""
    rows, width = [], 1 if layout == "compact" else len(levels)
    for name in dict.fromkeys(shop[levels[depth]] for shop in shops):
        members = [shop for shop in shops if shop[levels[depth]] == name]
        numbers = [way([shop[j] for shop in members]) for way, j in zip(ways, (3, 4), strict=True)]
        labels = [name if j == min(depth, width - 1) else None for j in range(width)]
        inner = pivot(layout, levels, members, ways, depth + 1) if levels[depth + 1 :] else []
        if inner and layout == "tabular":
            inner[0][depth], labels[depth] = name, f"{name} Total"
            rows += [*inner, labels + numbers]
        else:
            rows += [labels + numbers, *inner]
    return rows


@pytest.mark.parametrize("layout", ["compact", "outline", "tabular"])
@pytest.mark.parametrize("levels", [(0, 2), (1, 2), (0, 1, 2)])
@pytest.mark.parametrize("grand", ["Grand Total", "総計", None])
@pytest.mark.parametrize("ways", [(sum, sum), (sum, mean), (mean, mean)])
def test_pivot_table_gives_its_innermost_rows(tmp_path, layout, levels, grand, ways):
    heads = ["Row Labels"] if layout == "compact" else [f"Level {j}" for j in levels]
    rows = [heads + USED, *pivot(layout, levels, ways=ways)]
    if grand:
        numbers = [way([shop[j] for shop in SHOPS]) for way, j in zip(ways, (3, 4), strict=True)]
        rows.append([grand, *[None] * (len(heads) - 1), *numbers])
    table = read_table(save_csv(tmp_path, rows), columns=USED)
    assert values(table, "Sales") == SALES
    if layout != "compact":
        groups = table.labels(heads[0])
        assert [groups.levels[code] for code in groups.codes] == [s[levels[0]] for s in SHOPS]


@pytest.mark.parametrize("save", [save_csv, save_xlsx, save_xls])
@pytest.mark.parametrize("name", [None, "Fleet"])
@pytest.mark.parametrize("numbers", [[117750, 74049.75], [23550, 14809.95]])
@pytest.mark.parametrize("on_top", [False, True])
def test_sums_or_means_need_no_label(tmp_path, save, name, numbers, on_top):
    rows = [[name, *numbers], *CARS] if on_top else [*CARS, [name, *numbers]]
    table = read_table(save(tmp_path, [HEADER, *rows]))
    assert values(table, "Price") == PRICES
    assert "sums up other rows" in table.notes[0]


@pytest.mark.parametrize("layout", ["outline", "tabular"])
@pytest.mark.parametrize("save", [save_csv, save_xlsx])
def test_groups_may_be_years(tmp_path, save, layout):
    years = [2021] * 3 + [2022] * 6
    shops = [(year, *shop[1:]) for year, shop in zip(years, SHOPS, strict=True)]
    table = read_table(save(tmp_path, [["Year", "Shop", *USED], *pivot(layout, (0, 2), shops)]))
    assert (values(table, "Year"), values(table, "Sales")) == (years, SALES)


def test_total_may_hold_a_ratio_and_rounded_parts():
    rows = [["Town", "People", "Area", "Density"], ["a", 4612, 203, 22.7], ["b", 1931, 87, 22.2]]
    rows += [["c", 7245, 118, 61.4], ["County", 13789, 408, 33.8]]
    assert values(as_table(rows, ["Density"]), "Density") == [22.7, 22.2, 61.4]


@pytest.mark.parametrize("way", [np.sum, np.mean])
@pytest.mark.parametrize("place", [0, 30_000])
def test_summary_of_a_long_table_is_found(way, place):
    data = np.random.default_rng(0).normal(50, 10, (30_000, 3))
    columns = np.insert(data, place, way(data, axis=0), axis=0).T
    assert values(as_table(dict(zip("xyz", columns, strict=True))), "y") == data[:, 1].tolist()


@pytest.mark.parametrize("way", [np.sum, np.mean])
@pytest.mark.parametrize("on_top", [False, True])
def test_subtotals_of_long_groups_need_no_label(way, on_top):
    random = np.random.default_rng(3)
    groups = [random.normal(50, 10, (size, 2)).round(2) for size in (1500, 20_000, 40, 2500)]
    rows = np.vstack([np.insert(g, 0 if on_top else len(g), way(g, axis=0), 0) for g in groups])
    table = as_table({"x": rows[:, 0], "y": rows[:, 1]})
    assert values(table, "y") == np.vstack(groups)[:, 1].tolist()


def test_subtotals_of_long_groups_are_found():
    groups = np.random.default_rng(0).integers(1, 99, (3, 2500, 2))
    rows = [["Name", "x", "y"]]
    for i, group in enumerate(groups):
        rows += [["a", *row] for row in group.tolist()] + [[f"{i} Total", *group.sum(0).tolist()]]
    rows.append(["Grand Total", *groups.sum((0, 1)).tolist()])
    assert values(as_table(rows), "y") == groups[..., 1].ravel().tolist()


@pytest.mark.parametrize(
    ("save", "formula"),
    [(save_formulas, "=SUM({0}{1}:{0}{2})"), (save_ods, "of:=SUM([.{0}{1}:.{0}{2}])")],
)
def test_formulas_mark_summaries_anywhere_whatever_their_results(tmp_path, save, formula):
    def sums(top, bottom):
        return [(formula.format(column, top, bottom), 7) for column in "AB"]

    rows = [["x", "y"], sums(3, 8), [1, 2], [2, 5], sums(3, 4), [3, 9], [4, 8], sums(6, 7), [5, 1]]
    assert values(read_table(save(tmp_path, rows)), "y") == [2, 5, 9, 8, 1]


def test_sums_of_other_sheets_are_cases(tmp_path):
    rows = [[(f"=SUM(Week{i}!{c}2:{c}9)", i * i + 3) for c in "AB"] for i in range(4)]
    assert read_table(save_formulas(tmp_path, [["x", "y"], *rows])).n_rows == 4


def test_subtotal_that_does_not_add_up_is_noted():
    table = as_table([HEADER, *CARS[:2], ["North Total", 15000, 9000], *CARS[2:]])
    assert (table.n_rows, "North Total" in table.notes[0]) == (6, True)


def test_firm_called_total_is_a_case():
    rng = np.random.default_rng(1)
    firms = ["BP", "Eni", "Shell", "Total"] * 30
    rows = [[firm, *rng.integers(1, 40, 2).tolist()] for firm in firms]
    table = as_table([["Firm", "x", "y"], *rows])
    assert (table.n_rows, table.notes) == (120, ())


@pytest.mark.parametrize("left", [True, False])
def test_label_in_another_table_never_counts(tmp_path, left):
    anova = [["ANOVA", None, None], ["Model", 1, 90.4], ["Residual", 4, 2.3], ["Total", 5, 92.7]]
    anova += [[i, i + 0.3, 0.1] for i in range(3)]
    data = [["x", "y"], [1, 21], [2, 38], [3, 59], [4, 81], [5, 97], [6, 124]]
    rows = [[*a, *d] if left else [*d, *a] for a, d in zip(anova, data, strict=True)]
    assert read_table(save_xlsx(tmp_path, rows), columns=["y", "x"]).n_rows == 6


def test_word_under_a_column_of_numbers_ends_it(tmp_path):
    rows = [["y", "x", "fit"], [2, 1, 2], [5, 2, 4], [6, 3, 6], [None, None, 9], ["Mean y", 4.3, 1]]
    assert values(read_table(save_xlsx(tmp_path, rows), columns=["y", "x"]), "x") == [1, 2, 3, None]


FIBONACCI = [1, 1]
while len(FIBONACCI) < 31:
    FIBONACCI.append(FIBONACCI[-1] + FIBONACCI[-2])
ORDINARY = {
    "Fibonacci": {"x": FIBONACCI[:-1], "y": FIBONACCI[1:]},
    "Fibonacci alone": {"y": FIBONACCI},
    "doubling": {"x": [1] + [2**i for i in range(25)], "y": [3] + [3 * 2**i for i in range(25)]},
    "halving": {"y": [2**i for i in range(25, -1, -1)]},
    "in proportion": {"x": [100, 200, 300, 400], "y": [12.37, 24.74, 37.11, 49.48]},
    "centre point": {
        "a": [150, 150, 200, 200, 175],
        "b": [0.15, 0.3, 0.15, 0.3, 0.225],
        "y": [61.2, 70.4, 66.9, 80.3, 72.5],
    },
    "gaps filled with means": {
        "a": [1.2, 3.7, 9.1, 4.667],
        "b": [8, 3, 5, 5.333],
        "y": [1, 7, 2, 9],
    },
    "each row twice": {"x": [1.37, 1.37, 2.91, 2.91], "y": [52.83, 52.83, 61.09, 61.09]},
}


@pytest.mark.parametrize("name", ORDINARY)
@pytest.mark.parametrize("step", [1, -1])
def test_rows_that_add_up_for_other_reasons_are_cases(name, step):
    for size in range(3, len(ORDINARY[name]["y"]) + 1):
        table = as_table({key: column[:size][::step] for key, column in ORDINARY[name].items()})
        assert table.n_rows == size


def test_small_whole_numbers_never_lose_a_row():
    rng = np.random.default_rng(2)
    for _ in range(300):
        data = rng.integers(
            rng.integers(2), rng.choice([2, 4, 6, 11]), (rng.integers(1, 5), rng.integers(3, 40))
        )
        assert as_table(dict(zip("abcd", data, strict=False))).n_rows == data.shape[1]


def countries():
    random = np.random.default_rng(8)
    return [[f"Land {chr(65 + i)}", *random.integers(100, 999, 2).tolist()] for i in range(26)]


@pytest.mark.parametrize("place", [3, 13, 24, 26])
@pytest.mark.parametrize("second", [sum, lambda rates: mean(rates) + 7])
def test_total_that_was_sorted_in_among_its_parts_is_left_out(tmp_path, place, second):
    rows = countries()
    _, sales, ads = zip(*rows, strict=True)
    rows.insert(place, ["World", sum(sales), second(ads)])
    table = read_table(save_csv(tmp_path, [["Country", *USED], *rows]))
    assert values(table, "Sales") == list(sales)


def test_last_term_of_a_doubling_series_is_a_case():
    assert as_table({"Step": list(range(25)), "Cells": [2**i for i in range(25)]}).n_rows == 25


@pytest.mark.parametrize("title", ["All Saints", "Total Recall"])
def test_next_serial_number_is_no_sum_of_the_one_before(title):
    rows = [[f"Film {i}", 600 + i, 1990 + i // 2] for i in range(12)]
    rows[1][0] = title
    assert as_table([["Title", "Id", "Year"], *rows]).n_rows == 12


@pytest.mark.parametrize("title", ["All Saints", "Mean Girls"])
def test_name_with_a_summary_word_may_meet_one_mean_amid_the_rows(title):
    years = [1950, 2010, 1965, 1995, 1980, 1971, 2003, 1958, 1999, 1962]
    rows = [[f"Film {i}", year] for i, year in enumerate(years)]
    rows[4][0] = title
    assert as_table([["Title", "Year"], *rows]).n_rows == len(years)


@pytest.mark.parametrize("towns", [3, 40])
@pytest.mark.parametrize("order", ["TMF", "MFT", "MTF"])
def test_a_level_of_totals_is_left_out_wherever_it_lies(tmp_path, towns, order):
    men, women = np.random.default_rng(0).integers(1_000, 9_000, (2, towns, 2))
    blocks = {"M": ("Male", men), "F": ("Female", women), "T": ("Total", men + women)}
    rows = [[sex, 2024, *row] for sex, block in map(blocks.get, order) for row in block.tolist()]
    path = save_csv(tmp_path, [["Sex", "Year", *USED], *rows])
    assert values(as_table(path, USED), "Sales") == [*men[:, 0], *women[:, 0]]
    assert as_table(path, [*USED, "Sex"]).n_rows == 3 * towns


def test_a_level_called_all_is_kept_where_it_sums_up_nothing(tmp_path):
    sales = iter(np.random.default_rng(0).integers(1_000, 9_000, 60).tolist())
    rows = [[who, next(sales), ads] for who in ("All", "Some", "Few") for ads in range(1, 21)]
    assert as_table(save_csv(tmp_path, [["Shown to", *USED], *rows]), USED).n_rows == 60


def regions():
    """Eighteen rows whose regions are mixed."""
    random = np.random.default_rng(5)
    names = random.choice(["East", "North", "West"], 18).tolist()
    return [[n, int(random.integers(20, 99)), round(random.uniform(100, 900), 2)] for n in names]


def summary(name, way, rows):
    return [name, *(round(float(way([row[j] for row in rows])), 2) for j in (1, 2))]


def kept(rows):
    return values(as_table([["Region", "x", "y"], *rows]), "y")


CASES = regions()
AMOUNTS = [row[2] for row in CASES]


@pytest.mark.parametrize("way", [sum, np.mean])
@pytest.mark.parametrize("label", ["{}", "{} total", "Average for {}"])
@pytest.mark.parametrize("grand", [[], [summary("Total", sum, CASES)]])
def test_rows_for_groups_may_stand_apart_from_their_parts(way, label, grand):
    groups = [
        summary(label.format(name), way, [row for row in CASES if row[0] == name])
        for name in ("East", "North", "West")
    ]
    assert kept([*CASES, *groups, *grand]) == AMOUNTS


@pytest.mark.parametrize("block", [slice(7), slice(7, 14), slice(7, None)])
def test_one_sum_amid_the_rows_needs_no_label(block):
    assert kept([*CASES[:7], summary("EU", sum, CASES[block]), *CASES[7:]]) == AMOUNTS


def test_quarters_are_found_between_stray_months():
    quarters = [[*CASES[i : i + 3], summary("Q", sum, CASES[i : i + 3])] for i in (1, 4, 7, 10)]
    assert kept([CASES[0], *(row for rows in quarters for row in rows), *CASES[13:]]) == AMOUNTS


def test_sums_to_date_are_left_out():
    thirds = ([*CASES[i - 6 : i], summary("To date", sum, CASES[:i])] for i in (6, 12, 18))
    assert kept([row for rows in thirds for row in rows]) == AMOUNTS


@pytest.mark.parametrize("on_top", [False, True])
def test_statistics_may_come_in_any_order_at_either_end(on_top):
    ways = {"n": len, "Min": min, "Mean": np.mean, "SD": lambda v: np.std(v, ddof=1)}
    block = [summary(name, way, CASES) for name, way in ways.items()]
    assert kept([*block, *CASES] if on_top else [*CASES, *block]) == AMOUNTS


def test_world_is_left_out_of_every_year():
    years = np.random.default_rng(9).integers(100, 999, (5, 12, 2))
    rows = [
        [f"Land {chr(65 + i)}", *pair] for year in years for i, pair in enumerate(year.tolist())
    ]
    rows += [["World", *year.sum(axis=0).tolist()] for year in years]
    rows.sort()
    assert kept(rows) == [row[2] for row in rows if row[0] != "World"]


@pytest.mark.parametrize(
    "formula",
    ["=SUMIF($A$2:$A$19,A20,{0}$2:{0}$19)", "=QUARTILE.INC({0}2:{0}19,3)", "=GEOMEAN({0}2:{0}19)"],
)
def test_any_function_of_its_own_column_marks_a_summary(tmp_path, formula):
    rows = [["Region", "x", "y"], *CASES, ["East", *((formula.format(c), 7) for c in "BC")]]
    assert values(read_table(save_formulas(tmp_path, rows)), "y") == AMOUNTS


def test_total_on_top_that_sums_up_nothing_is_noted():
    table = as_table([["Region", "x", "y"], ["Total", 55.5, 501.2], *CASES])
    assert (table.n_rows, '"Total", but does not sum up' in table.notes[0]) == (19, True)


def test_costs_that_follow_from_a_count_never_lose_a_row():
    random = np.random.default_rng(1)
    for _ in range(200):
        counts = np.exp(random.normal(2, 1, (random.integers(10, 60), 1))).round()
        costs = (counts * random.uniform(1, 9, 6).round(2)).round(random.integers(2))
        assert as_table(dict(zip("abcdef", costs.T, strict=True))).n_rows == len(costs)


def test_small_pivot_tables_of_related_columns_lose_every_total():
    random = np.random.default_rng(1)
    for _ in range(100):
        rows, cases = [], []
        for group in "PQR"[: random.integers(2, 4)]:
            ads = random.integers(8, 30, random.integers(3, 6))
            sales = ((60 + 6 * ads) * random.uniform(0.95, 1.05, len(ads))).round()
            shops = [[f"{group}{i}", *pair] for i, pair in enumerate(zip(ads, sales, strict=True))]
            rows += [summary(group, sum, shops), *shops]
            cases += shops
        assert kept([*rows, summary("Grand Total", sum, cases)]) == [row[2] for row in cases]


@pytest.mark.parametrize("place", [0, 3, 21, 24])
@pytest.mark.parametrize("marks", [[1, 1], [3, 3], [5, 5]])
def test_pupil_called_max_is_a_case_though_his_marks_are_a_statistic(place, marks):
    rows = [[f"Pupil {chr(65 + i)}x", 1 + i % 5, 1 + i // 5] for i in range(25)]
    rows.insert(place, ["Max", *marks])
    assert len(kept(rows)) == 26


def test_lone_row_of_maxima_is_left_out():
    assert kept([*CASES, summary("Max", max, CASES)]) == AMOUNTS
