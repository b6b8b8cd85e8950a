"""Untidy layouts give the clean table, or a message, from a CSV file and from a workbook alike."""

import pytest

from tests.data.tables import CARS, HEADER, MILEAGES, PRICES, save_csv, save_text, save_xlsx, values
from xlreg.data import read_table
from xlreg.errors import DataError

USED = ["Price", "Mileage"]
TOOLPAK = [
    ["SUMMARY OUTPUT"],
    [],
    ["Regression Statistics"],
    ["Multiple R", 0.9],
    [],
    [None, "Coefficients", "Standard Error"],
    ["Intercept", 1.5, 0.5],
    ["Mileage", -0.4, 0.1],
]
TOTAL = ["Total", sum(MILEAGES), sum(PRICES)]
AVERAGE = ["Average", sum(MILEAGES) / 5, round(sum(PRICES) / 5)]


def beside(left, right, gap):
    left = left + [[None] * len(left[0])] * (len(right) - len(left))
    return [
        [*row, *[None] * gap, *(right[i] if i < len(right) else [])] for i, row in enumerate(left)
    ]


LAYOUTS = {
    "title": [["Used cars"], ["Year:", 2024], [], HEADER, *CARS],
    "title that is a name": [["Price"], HEADER, *CARS],
    "offset": [[], [], *([None, None, *row] for row in [HEADER, *CARS])],
    "units": [HEADER, [None, "km", "£"], *CARS],
    "year and units": [HEADER, [None, 2024, 2024], [None, "km", "£"], *CARS],
    "group header": [[None, "Figures"], HEADER, *CARS],
    "empty rows": [HEADER, [], *CARS[:2], [], [], *CARS[2:], [], []],
    "empty column": [[row[0], row[1], None, row[2]] for row in [HEADER, *CARS]],
    "row index": [[None, *HEADER], *([i, *row] for i, row in enumerate(CARS))],
    "footnote": [HEADER, *CARS, ["Source: our own records"]],
    "notes under": [HEADER, *CARS, [], ["Notes"], ["Prices include tax"]],
    "output under": [HEADER, *CARS, [], *TOOLPAK],
    "output beside": beside([HEADER, *CARS], TOOLPAK, 1),
    "workings beside": beside([HEADER, *CARS], [["Fit"], ["Slope", 2], [], [5, 6], [7, 8]], 1),
    "other table under": [HEADER, *CARS, [], ["Town", "People", "Area"], ["Ayr", 46000, 20]],
    "total": [HEADER, *CARS, TOTAL],
    "total after a gap": [HEADER, *CARS, [], TOTAL],
    "total and average": [HEADER, *CARS, TOTAL, AVERAGE],
    "total then notes": [HEADER, *CARS, TOTAL, [], ["Source: our own records"]],
    "subtotals": [
        *(HEADER, *CARS[:2], ["North total", 42500, 31300.5]),
        *(*CARS[2:], ["South total", 75250, 42749.25], ["Grand Total", *TOTAL[1:]]),
    ],
    "total on top": [HEADER, TOTAL, *CARS],
    "statistics": [HEADER, *CARS, ["Min", 8000, 7450.25], ["Median", 22000, 11300]],
    "in rows": [list(variable) for variable in zip(HEADER, *CARS, strict=True)],
}


@pytest.fixture(params=[save_csv, save_xlsx])
def read(request, tmp_path):
    return lambda rows, **options: read_table(request.param(tmp_path, rows), **options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("columns", [USED, ["price"], []])
def test_layout_gives_the_clean_table(read, layout, columns):
    if layout == "in rows" and not columns:
        columns = USED  # without names, a row of labels is as good a header as any
    table = read(LAYOUTS[layout], columns=columns)
    assert list(table.names) == HEADER
    assert values(table, "Price") == PRICES
    assert values(table, "Mileage") == MILEAGES


def test_named_rows_of_numbers_are_variables_even_without_a_model(read):
    assert values(read(LAYOUTS["in rows"][1:]), "Price") == PRICES


def test_rows_keep_their_addresses(read):
    table = read(LAYOUTS["empty rows"], columns=USED)
    assert table.row_numbers.tolist() == [3, 4, 7, 8, 9]
    assert table.column("Price").address(2).endswith("C7")
    across = read(LAYOUTS["in rows"], columns=USED)
    assert across.row_label(0) == "column B"
    assert across.column("Price").address(4).endswith("F3")


def test_totals_row_is_noted(read):
    assert read(LAYOUTS["total"]).notes == ('Left out row 7: it is labelled "Total".',)


def test_totals_label_in_a_number_column_is_no_stray(read):
    rows = [["x", "y"], [1, 2], [2, 3], [4, 9], ["Sum", 14]]
    assert values(read(rows), "x") == [1, 2, 4]


@pytest.mark.parametrize(
    "last",
    [
        ["Total Wine", 15000, 9000],
        ["Summit", 999999, 999999],
        ["Max", 15000, 9000],
        ["Opel", 23550, 9000],
        [None, 15000, 9000],
    ],
)
def test_true_last_row_is_kept(read, last):
    assert read([HEADER, *CARS, last], columns=USED).n_rows == 6


SMALL = [["Name", "x", "y"], ["a", 1, 2], ["b", 2, 4], ["c", 3, 6.3]]


@pytest.mark.parametrize(
    "under",
    [
        [["Average", 2, 4.1], ["Source ONS"]],
        [["Mean", 2, 4.1], ["SE", 0.58, 1.24]],
        [["Mean", 2, 4.1], ["SD", 1, 2.15], ["N", 3, 3]],
        [["Total", 6, 12.3], ["Range", 2, 4.3]],
        [["All", 6, 12.3]],
        [["Overall", 2, 4.1]],
    ],
)
def test_block_of_summaries_is_left_out(read, under):
    assert [v for v in values(read([*SMALL, *under]), "y") if v] == [2, 4, 6.3]


def test_averages_of_groups_are_left_out(read):
    rows = [*SMALL, ["Average", 2, 4.1], ["d", 4, 7], ["e", 6, 9], ["Average", 5, 8]]
    assert values(read(rows), "y") == [2, 4, 6.3, 7, 9]


def test_other_numbers_under_the_total_are_asked_about(read):
    with pytest.raises(DataError, match=r"row 6 follow a summary row.*--range"):
        read([*SMALL, ["Total", 6, 12.3], ["Target", 9, 15]])


def test_name_that_starts_with_all_is_kept(read):
    assert read([*SMALL, ["All Saints", 3, 6.3]]).n_rows == 4


@pytest.mark.parametrize(
    "last", [[["Average", 3, 4], ["Average", 2, 9]], [["Max", 1, 1], ["d", 2, 2], ["Max", 3, 6.3]]]
)
def test_last_rows_that_share_their_label_are_kept(read, last):
    assert read([*SMALL, *last]).n_rows == 3 + len(last)


def test_level_called_average_is_kept(read):
    rows = [["Rating", "y"], ["Good", 3], ["Average", 2], ["Poor", 1], ["Average", 2]]
    assert read(rows).n_rows == 4


@pytest.mark.parametrize("last", [["Total", 15000, 9000], ["TOTAL:", 99999, 99999]])
def test_last_row_that_may_be_a_total_is_asked_about(read, last):
    rows = [HEADER, *CARS, last]
    with pytest.raises(DataError, match=r"A7.*--range"):
        read(rows, columns=USED)
    assert read(rows, columns=USED, range="A1:C7").n_rows == 6
    assert read(rows, columns=USED, range="A1:C6").n_rows == 5


@pytest.mark.parametrize("last", [["Average", 3, 5], ["Average", 30, 50]])
def test_only_case_rated_average_is_not_dropped_for_coming_last(read, last):
    rows = [["Rating", "x", "y"], ["Good", 1, 8], ["Poor", 2, 1], ["Good", 9, 9], last]
    with pytest.raises(DataError, match=r"A5.*not the means.*--range"):
        read(rows)
    assert read(rows, range="A1:C5").n_rows == 4


@pytest.mark.parametrize("left", [True, False])
@pytest.mark.parametrize(
    ("label", "last", "count"),
    [("Total", [7, 15], 3), ("Average", [2.33, 5], 3), ("Average", [5, 7], 4)],
)
def test_label_beside_the_table_marks_a_summary_if_the_numbers_agree(
    read, left, label, last, count
):
    rows = zip([None] * 4 + [label], [["x", "y"], [1, 2], [2, 4], [4, 9], last], strict=True)
    table = read([[side, *row] if left else [*row, side] for side, row in rows], columns=["x", "y"])
    assert (table.names, table.n_rows) == (("x", "y"), count)


@pytest.mark.parametrize("gap", [[], [[]]])
def test_second_table_with_the_same_header_is_asked_about(read, gap):
    with pytest.raises(DataError, match="--range"):
        read([HEADER, *CARS, *gap, HEADER, *CARS[:3]], columns=USED)


def test_stacked_blocks_are_asked_about(read):
    with pytest.raises(DataError, match=r"A8.*--range"):
        read([HEADER, ["In 2023"], *CARS, ["In 2024"], *CARS], columns=USED)


@pytest.mark.parametrize("slip", [["Opel", "12O", 5], ["Opel", "unknown", 5], ["Opel", 5, "ask"]])
@pytest.mark.parametrize("before", [[], CARS, [*CARS, []]])
@pytest.mark.parametrize("after", [[], CARS])
def test_row_with_a_slip_is_never_taken_for_layout(read, before, slip, after):
    def both_columns():
        table = read([HEADER, *before, slip, *(after if before else CARS)], columns=USED)
        return table.matrix(USED)

    with pytest.raises(DataError, match="holds"):
        both_columns()


def test_repeated_header_is_refused_only_where_it_matters(read):
    rows = [["x", "y", "y", "x"], [1, 2, 2, 5], [2, 4, 4, 6]]
    table = read(rows)
    assert values(table, "y") == [2, 4]
    with pytest.raises(DataError, match=r"A2 and .*D2"):
        table.find("x")


def test_headers_may_be_years(read):
    rows = [["Region", 2021, 2022, 2023], ["North", 5, 6, 8], ["South", 1, 3, 2]]
    assert read(rows).names == ("Region", "2021", "2022", "2023")
    assert values(read(rows, columns=["2023", "2021"]), "2023") == [8, 2]


@pytest.mark.parametrize("options", [{}, {"header": False}, {"columns": ["C", "B"]}])
def test_columns_without_a_header_go_by_their_letters(read, options):
    assert values(read(CARS, **options), "C") == PRICES


def test_header_option_is_the_row_number_on_the_sheet(read):
    table = read([[], [1, 2], [10, 20], [5, 7]], header=3)
    assert (table.names, values(table, "20")) == (("10", "20"), [7])
    with pytest.raises(DataError, match="Row 9"):
        read([[1, 2]], header=9)


def test_misspelled_column_gets_the_nearest_name(read):
    table = read(LAYOUTS["title"], columns=["Prise", "Milage"])
    with pytest.raises(DataError, match='Did you mean "Mileage"'):
        table.find("Milage")


def test_unused_column_never_raises_or_drops_a_row(read):
    rows = [
        [*HEADER, "Junk"],
        *([*row, junk] for row, junk in zip(CARS, [1, "#REF!", None, "12O", 2], strict=True)),
    ]
    assert values(read(rows, columns=USED), "Price") == PRICES


@pytest.mark.parametrize(
    ("rows", "message"), [([[None]], "is empty"), ([HEADER], "no rows of data")]
)
def test_table_without_data_says_so(read, rows, message):
    with pytest.raises(DataError, match=message):
        read(rows, columns=USED)


CORRELATIONS = [[None, *USED], ["Price", 1], ["Mileage", -0.93, 1]]
DESCRIPTIONS = [[None, *USED], ["Mean", 14810, 23550], ["SD", 7428, 14900]]


@pytest.mark.parametrize("statistics", [CORRELATIONS, DESCRIPTIONS])
@pytest.mark.parametrize("place", ["beside", "lower", "under", "above"])
def test_table_of_statistics_does_not_block_the_data(read, statistics, place):
    cars = [[make, price, mileage] for make, mileage, price in [HEADER, *CARS]]
    rows = {
        "beside": beside(cars, statistics, 1),
        "lower": beside(cars, [[], [], *statistics], 1),
        "under": [*cars, [], *statistics],
        "above": [*statistics, [], *cars],
    }
    assert values(read(rows[place], columns=USED), "Price") == PRICES


@pytest.mark.parametrize("constant", ["year", 1])
def test_constant_column_gives_its_name_up(read, constant):
    rows = [["Year", "Year", "y"], *([constant, 2000 + i, i * i] for i in range(3))]
    assert values(read(rows, columns=["y", "Year"]), "Year") == [2000, 2001, 2002]


@pytest.mark.parametrize(("corner", "name"), [("Crop", "Crop"), ("Crop", "year"), (None, "Year")])
@pytest.mark.parametrize("title", [[], [["Harvests"], []]])
def test_years_across_go_by_year_or_by_their_corner(read, corner, name, title):
    rows = [*title, [corner, 2000, 2005, 2010], ["Wheat", 31, 35, 36], ["Rye", 22, 21, 24]]
    table = read(rows, columns=["Wheat", name])
    assert (values(table, name), values(table, "Wheat")) == ([2000, 2005, 2010], [31, 35, 36])


@pytest.mark.parametrize("columns", [USED, []])
@pytest.mark.parametrize("count", [1, 70])
def test_lines_that_start_with_a_hash_are_comments(tmp_path, columns, count):
    top = (
        '# Cars; used\n# From "Our list", "2024" edition\n#\n' + "# make, Mileage, Price\n" * count
    )
    cars = [",".join(map(str, row)) + "\n" for row in [HEADER, *CARS]]
    text = "".join(
        [top, *cars[:3], "# sold, or not, we forget, which\n# Fiat,5,6\n", *cars[3:], "#end"]
    )
    table = read_table(save_text(tmp_path, text), columns=columns)
    assert (list(table.names), values(table, "Price")) == (HEADER, PRICES)


@pytest.mark.parametrize("name", ["#", "# of rooms"])
def test_header_and_error_cells_that_start_with_a_hash_are_no_comments(read, name):
    table = read([["# A comment"], [name, "y"], ["#N/A", 5], [2, 7], [3, 8]])
    assert (values(table, name), values(table, "y")) == ([None, 2, 3], [5, 7, 8])


@pytest.mark.parametrize("names", [["#1", "#2", "#3"], ["Ayr", "#MeToo", "Ely"]])
def test_names_that_start_with_a_hash_are_no_comments(read, names):
    assert read([["Name", "y"], *zip(names, [5, 7, 8], strict=True)]).n_rows == 3


@pytest.mark.parametrize("separator", ", ")
def test_header_as_numpy_writes_it_is_found(tmp_path, separator):
    path = save_text(tmp_path, "# x,y\n1,5\n2,7\n".replace(",", separator))
    assert values(read_table(path, columns=["y", "x"]), "x") == [1, 2]


@pytest.mark.parametrize(("columns", "first"), [(["level", "year"], "year"), ([], "#year")])
def test_comments_with_numbers_stand_above_columns_set_off_by_spaces(tmp_path, columns, first):
    top = "# Gauge 7 upstream\n# The level in each year is a mean of 12\n#\n# year  level  error\n"
    path = save_text(tmp_path, top + "  1990  3.25  0.1\n  1991  3.5  0.2\n  1992  4  0.1\n")
    table = read_table(path, columns=columns)
    assert (table.names, values(table, "level")) == ((first, "level", "error"), [3.25, 3.5, 4])


def test_titles_stand_above_columns_set_off_by_spaces(tmp_path):
    top = "Ely\nLat 52.4, 20 metres above the sea\nyear  rain  sun\n"
    path = save_text(tmp_path, top + "".join(f"{1990 + i}  {i * i}.5  7\n" for i in range(9)))
    assert values(read_table(path, columns=["rain"]), "rain") == [i * i + 0.5 for i in range(9)]


@pytest.mark.parametrize("place", ["touching", "under a title"])
def test_correlations_close_to_the_data_do_not_block_it(read, place):
    square = [[None, "Mileage", "Price"], ["Mileage", 1, None], ["Price", -0.9, 1]]
    rows = [HEADER, *CARS]
    if place == "touching":
        rows = [row + more for row, more in zip(rows, square + [[]] * 3, strict=True)]
    else:
        rows += [[None], ["Correlations"], *square]
    assert values(read(rows, columns=USED), "Price") == PRICES


@pytest.mark.parametrize("head", ["FY{0}", "X{0}", "{0} [YR{0}]", "{0}*", "{0} (p)", "{0}E"])
def test_years_across_may_be_written_as_codes(read, head):
    rows = [["Crop", *map(head.format, (2001, 2002, 2003))], ["Oats", 4, 9, 5], ["Rye", 7, 1, 2]]
    table = read(rows, columns=["Rye", "Year"])
    assert (values(table, "Year"), values(table, "Rye")) == ([2001, 2002, 2003], [7, 1, 2])


def test_descriptive_statistics_of_the_toolpak_do_not_block_the_data(read):
    output = [["Mileage", None, "Price"], [], ["Mean", 23550, "Mean", 14810]]
    output.append(["Standard Error", 6690, "Standard Error", 3322])
    assert values(read(beside([HEADER, *CARS], output, 1), columns=USED), "Price") == PRICES


def test_wider_table_further_down_does_not_hide_the_first(read):
    correlations = [[None, None, *USED], ["Price", "r", 1, 0.9], [None, "p", None, 0.01]]
    correlations += [[None, "Cases", 3, 3], ["Mileage", "r", 0.9, 1]]
    rows = [USED, [1, 2], [3, 5], [4, 4], [], *correlations]
    assert values(read(rows, columns=USED), "Price") == [1, 3, 4]
