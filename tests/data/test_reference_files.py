"""Other people's files, from the command line.

The expected fits come from numpy's lstsq on cells that pandas reads from a stated place, or from
the ToolPak output that Excel saved in the workbook.
"""

import json
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from xlreg.cli.commands import app


@pytest.fixture
def run(reference_data):
    def run(name, model, *options):
        return CliRunner().invoke(
            app, ["fit", str(reference_data / name), model, *options, "--json"]
        )

    return run


def fitted(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refusal(result):
    assert result.exit_code != 0
    return " ".join(result.stderr.split())


FILES = [
    ("cars/uk_focus_clean.csv", "price ~ year + mileage + engineSize", [2, 1, 4, 6], {}),
    ("cars/cardekho_v3.csv", "selling_price ~ engine + max_power", [2, 9, 10], {}),
    ("files/semicolon_decimal_comma.csv", "y ~ .", [0, 1, 2, 3, 4], {"sep": ";", "decimal": ","}),
    ("files/cp1250_pl_life_expectancy.csv", "male_0 ~ female_0", [2, 7], {"encoding": "cp1250"}),
    ("files/currency_thousands_tr.csv", "[Kişi başına yıllık gelir (USD)] ~ Nüfus", [2, 1], {}),
    (
        "files/quoted_decimal_comma_beer.csv",
        "[Consumo de cerveja (litros)] ~ [Temperatura Media (C)] + [Precipitacao (mm)]",
        [6, 1, 4],
        {"decimal": ",", "thousands": "."},
    ),
    ("files/numbers_as_text.xlsx", "y ~ x", [1, 0], {}),
    ("files/mean_row_under_data.ods", "y ~ x", [1, 0], {"nrows": 13}),
    (
        "files/three_header_rows_pl.xlsx",
        "[Stopa bezrobocia rejestrowanego] ~ [Liczba kotłotwni] + [Liczba zawartych małżeństw]",
        [1, 2, 3],
        {"skiprows": [1, 2]},
    ),
]


def assert_fits(fit, frame):
    bare = frame.replace(r"[$,]| CC| ?bhp", "", regex=True).replace("", np.nan)
    y, *x = bare.astype(float).dropna().to_numpy().T
    expected = np.linalg.lstsq(np.column_stack([np.ones(len(y)), *x]), y, rcond=1e-15)[0]
    assert fit["n"] == len(y)
    assert fit["coef"] == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(("name", "model", "places", "options"), FILES)
def test_file_gives_the_fit_of_its_clean_table(run, reference_data, name, model, places, options):
    engine = "odf" if name.endswith(".ods") else "openpyxl"
    read = pd.read_csv if name.endswith(".csv") else partial(pd.read_excel, engine=engine)
    assert_fits(fitted(run(name, model)), read(reference_data / name, **options).iloc[:, places])


def test_column_in_two_units_is_refused(run):
    message = refusal(run("cars/cardekho_v3.csv", "selling_price ~ mileage"))
    assert "kmpl" in message
    assert "km/kg" in message


def test_stacked_blocks_need_a_range(run, reference_data):
    name, model = "files/cp1250_ksh_energy.csv", "[2023] ~ [2000]"
    assert "--range" in refusal(run(name, model))
    frame = pd.read_csv(reference_data / name, sep=";", decimal=",", encoding="cp1250", header=1)
    assert_fits(fitted(run(name, model, "--range", "A2:Z32")), frame.loc[1:29, ["2023", "2000"]])


@pytest.mark.parametrize(
    ("name", "model", "sheet"),
    [
        ("toolpak_en_repossession.xlsx", "repossession ~ gdp_pc", "Result"),
        ("toolpak_mac_residual_probability.xlsx", "y ~ X", "Excel Regression"),
        (
            "toolpak_fr_electricity_cost.xlsx",
            "[ln Cost] ~ [ln labor] + [ln capital] + [ln fuel] + [ln output]",
            "Feuil2",
        ),
    ],
)
def test_workbook_gives_what_the_toolpak_gave(run, reference_data, name, model, sheet):
    fit = fitted(run(f"excel/{name}", model))
    cells = openpyxl.load_workbook(reference_data / "excel" / name, data_only=True)[sheet]
    head = next(cell for row in cells for cell in row if cell.value == "Coefficients")
    rows = range(1, len(fit["coef"]) + 1)
    assert fit["coef"] == pytest.approx([head.offset(i, 0).value for i in rows], rel=1e-9)
    assert fit["stderr"] == pytest.approx([head.offset(i, 1).value for i in rows], rel=1e-9)


def test_numeric_headers_and_forecast_rows_are_understood(run):
    months = " + ".join(f"[{month}]" for month in range(1, 13))
    fit = fitted(
        run("excel/toolpak_collinear_dummy_trap.xlsx", f"Sales ~ Year + [Year^2] + {months}")
    )
    adjusted = 1 - (1 - fit["r2"]) * 179 / 166
    assert (fit["n"], round(adjusted, 5)) == (180, 0.91711)


# The coefficients are numpy's, as faults/README.md gives them.
FAULTS = [
    ("pesos.csv", "Precio ~ m2", [45.605469, 272.851562]),
    ("pivot.csv", "[Sum of Sales] ~ [Sum of Ads]", [67.577023, 5.681462]),
    ("subtotals.xlsx", "y ~ x", [67.577023, 5.681462]),
    ("sum_on_top.xlsx", "y ~ x", [67.577023, 5.681462]),
    ("sum_and_mean.csv", "y ~ x", [-0.523810, 1.142857]),
    ("toolpak_total_beside.xlsx", "Y ~ X", [0.36535948, 1.9849329]),
    ("average_under_data_wide.xlsx", "price ~ area", [-0.013333333, 2.0228571]),
    ("gap_two_dots.csv", "y ~ x", [5.877253, 2.0939197]),
    ("gap_colon.csv", "y ~ x", [5.877253, 2.0939197]),
    ("repeated_name_text_twin.txt", "Nord ~ Jahr", [-455.21714, 0.23142857]),
    ("correlations_beside.csv", "y ~ x1 + x2", [2.369566, 2.014338, -0.928121]),
    ("years_across.csv", "Wheat ~ Year", [-3193.333333, 1.6]),
]


@pytest.mark.parametrize(("name", "model", "expected"), FAULTS)
def test_file_that_was_once_misread_gives_its_right_fit(run, name, model, expected):
    assert fitted(run(f"faults/{name}", model))["coef"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "model", "words"),
    [
        ("rent.tsv", "Miete ~ Qm", "--decimal"),
        ("dot_thousands_mixed.csv", "Fiyat ~ Km", "--decimal"),
        ("halfdate.xlsx", "y ~ d", "--day-first"),
        ("date_among_price.xlsx", "Price ~ Age", "A13"),
        ("monthly_then_annual.csv", "Val ~ Mkt", "A11:C13"),
        ("junk_in_year.csv", "price ~ year", "--skip-bad"),
    ],
)
def test_file_that_was_once_misread_is_asked_about(run, name, model, words):
    assert words in refusal(run(f"faults/{name}", model))
