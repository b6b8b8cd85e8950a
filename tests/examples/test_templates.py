"""The committed templates are those that the code writes, and the blank ones fit pasted data."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from openpyxl.worksheet.cell_range import CellRange

from tests.engines import ENGINES, MAIN, audit, stored
from xlreg.examples.templates import TEMPLATES
from xlreg.xlsx import Book, Ref

COMMITTED = Path(__file__).parents[2] / "templates"
REBUILD = "Run: python -m xlreg.examples.templates templates"
ONE, SEVERAL = "blank-one-predictor.xlsx", "blank-several-predictors.xlsx"
# This sheet measures rounding, so its results belong to the machine that wrote it.
MEASURES_ROUNDING = "Check"


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    command = [sys.executable, "-m", "xlreg.examples.templates", folder]
    subprocess.run(command, check=True, capture_output=True)
    return folder


def rounded(formula):
    """The last digits of a fitted constant depend on the processor."""
    return re.sub(r"\d+\.\d{11,}", lambda number: f"{float(number[0]):.9g}", formula or "")


def contents(path):
    """What was written into a workbook, and apart from that what its formulas gave."""
    values, written, results = dict(stored(path).cells()), {}, {}
    with ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        written["sheets"] = [sheet.get("name") for sheet in book.iter(f"{MAIN}sheet")]
        for name in book.iter(f"{MAIN}definedName"):
            written["name", name.get("name"), name.get("localSheetId")] = name.text
        for part in archive.namelist():
            if "/charts/" in part:
                written[part] = re.findall(rb"<(?:f|a:t)>([^<]*)", archive.read(part))
        for number, sheet in enumerate(written["sheets"], 1):
            root = ElementTree.fromstring(archive.read(f"xl/worksheets/sheet{number}.xml"))
            for cell in root.iterfind(f".//{MAIN}c[{MAIN}f]"):
                formula = cell.find(f"{MAIN}f")
                written[sheet, cell.get("r")] = rounded(formula.text), formula.attrib
                is_array = formula.get("t") == "array"
                block = CellRange(formula.get("ref") if is_array else cell.get("r"))
                results[sheet, cell.get("r")] = [
                    values.pop((sheet, *place), None) for place in block.cells
                ]
    return written | values, results


def agree(block, other):
    """Rounding in an entry goes by the size of the largest in its matrix."""
    size = max((abs(x) for x in block if isinstance(x, float)), default=0)
    return all(
        abs(x - y) <= 1e-7 * (1 + size) if type(x) is type(y) is float else x == y
        for x, y in zip(block, other, strict=True)
    )


def differences(path, other):
    (written, results), (other_written, other_results) = contents(path), contents(other)
    changed = [at for at in written | other_written if written.get(at) != other_written.get(at)]
    return changed or [
        at
        for at, value in results.items()
        if at[0] != MEASURES_ROUNDING and not agree(value, other_results[at])
    ]


def test_folder_and_its_readme_hold_exactly_the_templates():
    readme = (COMMITTED / "README.md").read_text(encoding="utf-8")
    assert set(re.findall(r"\]\(([\w-]+\.xlsx)\)", readme)) == set(TEMPLATES)
    assert {path.name for path in COMMITTED.glob("[!~]*.xlsx")} == set(TEMPLATES), REBUILD


@pytest.mark.parametrize("name", TEMPLATES)
def test_committed_template_is_not_stale(fresh, name):
    assert differences(COMMITTED / name, fresh / name)[:10] == [], REBUILD


@pytest.mark.parametrize(
    ("change", "is_stale"),
    [
        ({"result": 4 + 1e-12}, False),
        ({"result": 4.01}, True),
        ({"constant": 2 + 1e-12}, True),
        ({"formula": "A1+A1"}, True),
        ({"name": "other"}, True),
    ],
)
def test_staleness_is_any_change_but_rounding_in_a_result(tmp_path, change, is_stale):
    def write(file, constant=2, formula="2*A1", name="doubled", result=4):
        book = Book()
        sheet = book.sheet("Sheet")
        sheet.values(1, 1, constant)
        book.name(name, sheet.formula(2, 1, formula, (2, 1), result=[4, result]))
        return book.save(tmp_path / file)

    assert bool(differences(write("old.xlsx"), write("new.xlsx", **change))) == is_stale


@pytest.mark.parametrize("name", TEMPLATES)
def test_template_is_small_and_valid(fresh, name):
    assert (fresh / name).stat().st_size < 1_000_000
    assert audit(fresh / name) == []


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("name", "rows", "predictors"),
    [(ONE, 12, 1), (SEVERAL, 40, 3), (SEVERAL, 60, 10)],
)
def test_blank_template_fits_pasted_data_as_statsmodels_does(fresh, engine, name, rows, predictors):
    random = np.random.default_rng(rows)
    x = random.normal(5, 1, (rows + 1, predictors)) * 10.0 ** random.integers(-2, 4, predictors)
    x, case = x[:-1], x[-1:]
    y = 3 + x @ (1 / x.std(axis=0)) + random.normal(size=rows)
    headers = ["Yield", *(f"Dose {k}" for k in range(predictors))]
    table = np.c_[y, x].astype(object)
    table[1, 0], table[4, -1], table[6], table[8, 1] = None, None, None, "NA"
    y, x = (np.delete(values, [1, 4, 6, 8], axis=0) for values in (y, x))
    expected = sm.OLS(y, sm.add_constant(x)).fit()
    quote = expected.get_prediction(np.c_[1, case]).summary_frame().iloc[0]

    sheet, top, left, _, _ = stored(fresh / name).ref("data_headers")
    thousandth_row = Ref(sheet, top + 1000, left)
    pasted = {"data_headers": [headers, *table[:-1].tolist()], thousandth_row: table[-1:]}
    results = engine(fresh / name, pasted | {"case_cells": case})

    def check(where, values):
        """The cells after these values, which belong to unused columns or cases, are blank."""
        values, found = np.atleast_1d(values), results.numbers(where).ravel()
        assert_allclose(found[: len(values)], values, rtol=1e-7, atol=1e-12, err_msg=where)
        assert all(cell is None for [cell] in results[where][len(values) :])

    assert results["status"] == [[None]]
    assert results["equation"][0][0].startswith("Yield =")
    assert results["equation"][0][0].endswith(headers[-1])
    check("n_used", rows - 4)
    check("coefficients", expected.params)
    check("std_errors", expected.bse)
    check("p_values", expected.pvalues)
    check("r_squared", expected.rsquared)
    check("f_statistic", expected.fvalue)
    check("error_length", expected.ssr**0.5)
    check("predicted_typical", quote["mean"])
    check("predicted_lower", quote["obs_ci_lower"])
    check("predicted_upper", quote["obs_ci_upper"])
    check("predicted_mean_lower", quote["mean_ci_lower"])
    assert_allclose(results.numbers("b")[: predictors + 1, 0], expected.params, rtol=1e-6)
    if name == ONE:
        check("cramer", expected.params)
    assert not [at for at, x in results.cells().items() if re.match("#[A-Z]", str(x))]
