"""The functions, called from Python. Expected values are statsmodels', numpy's or hand-worked."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.stats.stattools import durbin_watson

from tests.addin.cells import NA, NUM, TABLE, X, Y, cause, close, notes, on_sheet, row_of
from xlreg.addin import functions as f
from xlreg.addin.arguments import selected
from xlreg.addin.functions import FUNCTIONS
from xlreg.data import CellError


@pytest.fixture(scope="module")
def cars():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "km": random.uniform(10, 90, 40),
            "make": random.choice(["Audi", "Fiat", "Saab"], 40),
            "w": random.uniform(1, 4, 40),
        }
    )
    log_price = 10 - 0.01 * frame.km + 0.3 * (frame.make == "Saab") + random.normal(0, 0.1, 40)
    return frame.assign(price=np.exp(log_price))


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def test_regress_spills_a_header_a_row_per_term_and_the_statistics():
    expected = sm.OLS(np.ravel(Y), sm.add_constant(X)).fit()
    columns = [expected.params, expected.bse, expected.tvalues, expected.pvalues]
    rows = f.REGRESS(Y, X)
    assert [row[0] for row in rows[:3]] == ["Term", "Intercept", "x"]
    assert [row[1:] for row in rows[1:3]] == close(np.c_[*columns, expected.conf_int()].tolist())
    assert row_of(rows, "R²")[0] == pytest.approx(5 / 6)


@pytest.mark.parametrize("weights", ["by name", "as a range"])
def test_weights_robust_errors_and_confidence_reach_the_fit(cars, weights):
    model = smf.wls("np.log(price) ~ km + make", cars, weights=cars.w)
    expected = model.fit(cov_type="HC3", use_t=True)
    given = [["w"]] if weights == "by name" else rows_of(cars[["w"]])
    rows = f.REGRESS("log(price) ~ km + make", rows_of(cars), None, given, "hc3", [[0.9]])
    coef, stderr, *_, lower, upper = row_of(rows, "km")
    wanted = [expected.params.km, expected.bse.km, *expected.conf_int(0.1).loc["km"]]
    assert [coef, stderr, lower, upper] == pytest.approx(wanted)


def test_anova_leaves_its_gaps_empty():
    p = sm.OLS(np.ravel(Y), sm.add_constant(X)).fit().f_pvalue
    assert f.REG_ANOVA(Y, X)[1:] == close(
        [
            ["Regression", 1, 5, 5, 10, p],
            ["Residual", 2, 1, 0.5, "", ""],
            ["Total", 3, 6, "", "", ""],
        ]
    )


def test_term_tests_and_diagnostics(cars):
    expected = smf.ols("price ~ km + make", cars).fit()
    test = sm.stats.anova_lm(expected, typ=2).loc["make"]
    terms = f.REG_TERMS("price ~ km + make", rows_of(cars))
    assert row_of(terms, "make") == pytest.approx([2, test.F, test["PR(>F)"]])
    checks = f.REG_DIAGNOSTICS("price ~ km + make", rows_of(cars))
    assert row_of(checks, "Durbin-Watson")[0] == pytest.approx(durbin_watson(expected.resid))


def test_words_give_a_logged_response_in_percent(cars):
    saab = smf.ols("np.log(price) ~ km + make", cars).fit().params["make[T.Saab]"]
    words = [line for (line,) in f.REG_WORDS("log(price) ~ km + make", rows_of(cars))]
    assert any("Saab" in line and f"{100 * np.expm1(saab):.0f}" in line for line in words[1:])


def test_design_times_coefficients_is_the_fitted_values_even_with_a_dropped_term():
    x = [[value, 2 * value] for (value,) in X]
    assert f.REG_COEF(Y, x) == close([[1.5], [1], [0]])
    fitted = f.MAT_MULT(f.REG_DESIGN(Y, x)[1:], f.REG_COEF(Y, x))
    assert fitted == close([[1.5], [2.5], [3.5], [4.5]])
    assert row_of(f.REGRESS(Y, x), "x2") == [NA] * 6


def test_steps_show_the_normal_equations():
    rows = f.REG_STEPS(Y, X)
    at = [row[0] for row in rows].index("XᵀX")
    assert [row[1:3] for row in rows[at + 2 : at + 4]] == [[4, 6], [6, 14]]


def test_residuals_stay_beside_their_rows():
    table = [["Sales", None], *TABLE[:2], [None, 9.0], *TABLE[2:], [None, None]]
    residuals = [row[2] for row in f.REG_RESID("y ~ x", on_sheet(table))]
    assert [residuals] == close([["", "Residual", -0.5, NA, 0.5, 0.5, -0.5, ""]])


def test_residuals_run_across_when_the_input_does():
    rows = f.REG_RESID(on_sheet([[1.0, 3.0, 4.0, 4.0]]), on_sheet([[0.0, 1.0, 2.0, 3.0]], top=2))
    assert rows[2] == pytest.approx([-0.5, 0.5, 0.5, -0.5])


def test_prediction_of_a_logged_weighted_model(cars):
    fit = smf.wls("np.log(price) ~ km + make", cars, weights=cars.w).fit()
    case = pd.DataFrame({"make": ["Saab"], "km": [50.0]})
    frame = np.exp(fit.get_prediction(case, weights=np.array([2.0])).summary_frame().iloc[0])
    header, row = f.REG_PREDICT(
        "log(price) ~ km + make", rows_of(cars), rows_of(case), None, "w", None, None, [[2.0]]
    )
    assert header[:2] == ["Typical price", "Average price"]
    wanted = frame[["mean", "obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]]
    assert [row[0], *row[2:6]] == pytest.approx(list(wanted))


def test_a_blank_new_case_is_not_predicted_and_a_far_one_is_flagged():
    _, far, blank, near = f.REG_PREDICT(Y, X, on_sheet([[4.0], [None], [1.0]], top=7))
    assert (far[0], near[0], near[-1]) == (pytest.approx(5.5), pytest.approx(2.5), "")
    assert "outside" in far[-1]
    assert blank == [NA] * 5 + ["Data!A8 is blank"]


def test_a_bad_case_fails_only_its_own_row(cars):
    cases = [["make", "km"], ["Lada", 50.0], ["Saab", "5O"], ["Saab", -1.0], ["Saab", 50.0]]
    _, *bad, good = f.REG_PREDICT("price ~ make + log(km)", rows_of(cars), cases)[:5]
    assert [row[0] for row in bad] == [NA] * 3
    assert all(word in row[-1] for word, row in zip(("Lada", "5O", "ln(km)"), bad, strict=True))
    expected = (
        smf.ols("price ~ make + np.log(km)", cars)
        .fit()
        .predict(pd.DataFrame({"make": ["Saab"], "km": [50]}))
    )
    assert good[0] == pytest.approx(expected[0])


def test_compare_skips_blank_cells_and_tests_nested_models(cars):
    small, large = (smf.ols(text, cars).fit() for text in ("price ~ km", "price ~ km + make"))
    rows = f.REG_COMPARE([["price ~ km"], [None], ["price ~ km + make"]], rows_of(cars))
    second = dict(zip(rows[0], rows[2], strict=True))
    assert [second["AIC"], second["F"]] == pytest.approx(
        [large.aic, large.compare_f_test(small)[0]]
    )


def test_several_responses():
    both = [["a", "b"], *([y, 7 - 2 * y] for (y,) in Y)]
    x = [["x"], *X]
    assert f.REG_COEF(both, x) == close([[1.5, 4], [1, -2]])
    assert [row[1] for row in f.REGRESS(both, x) if row[0] == "x"] == pytest.approx([1, -2])
    header, first, *_ = f.REG_RESID(both, x)
    assert dict(zip(header, first, strict=True))["b: Residual"] == pytest.approx(1)
    header, case = f.REG_PREDICT(both, x, 1)
    assert case[header.index("Predicted b")] == pytest.approx(2)


def test_there_is_no_cap_on_predictors():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(400, 150)), random.normal(size=(400, 1))
    expected = np.linalg.lstsq(sm.add_constant(x), y)[0]
    assert f.REG_COEF(y.tolist(), x.tolist()) == close(expected.tolist())


def test_a_blank_leaves_its_row_out_and_is_named():
    rows = f.REGRESS(on_sheet([[1.0], [None], [4.0], [4.0]], top=5), on_sheet(X, top=5, left=2))
    assert row_of(rows, "x")[0] == pytest.approx(15 / 14)
    assert "Data!A6" in notes(rows)


@pytest.mark.parametrize("error", ["#DIV/0!", "#SPILL!", "#CALC!", "#UNKNOWN!"])
def test_an_error_cell_is_named_and_never_read_as_a_number(error):
    y = on_sheet([[1.0], [CellError(error)], [4.0], [4.0]])
    assert "Data!A2" in cause(f.REGRESS(y, X))
    assert "Data!A2" in cause(f.MAT_TRANSPOSE(y))


def test_whole_columns_with_different_last_rows_stay_aligned():
    y = selected([*Y, [None], [None], [None]], "Sales", 1, 1, open_below=True)
    x = selected([*X, [9.0]], "Costs", 1, 2, open_below=True)
    rows = f.REGRESS(y, x)
    assert row_of(rows, "x")[0] == pytest.approx(1)
    assert "Sales!A5" in notes(rows)


@pytest.mark.parametrize("top", [2, 9])
def test_a_column_from_a_lower_row_does_not_lose_its_first_value_to_a_header(top):
    y = selected([*Y, [None]], "Sales", top, 1, open_below=True)
    x = selected([["x"], *X], "Costs", 1, 2, open_below=True)
    assert f.REG_COEF(y, x) == close([[1.5], [1]])


def test_whole_columns_and_rows_are_matrices_of_their_own_size():
    a = selected([[1.0, 2.0, None], [None] * 3], "Data", 1, 1, open_below=True, open_right=True)
    b = selected([[3.0], [4.0], [None]], "Data", 1, 5, open_below=True)
    assert f.MAT_MULT(a, b) == [[11]]


@pytest.mark.parametrize("nothing", [None, "", [[None]], on_sheet([[None]])])
def test_a_blank_option_is_its_default(nothing):
    assert f.REGRESS(Y, X, nothing, nothing, nothing, nothing) == f.REGRESS(Y, X)


@pytest.mark.parametrize("no", [False, 0, "false", [[0.0]]])
def test_the_intercept_can_be_left_out(no):
    assert f.REG_COEF(Y, X, no) == close([[23 / 14]])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Y, X, "maybe"), "intercept must be TRUE or FALSE"),
        ((Y, X, X), "intercept must be one value"),
        ((Y, X, NA), "intercept is #N/A"),
        ((Y, X, True, None, "HC9"), "HC9"),
        ((Y, X, True, None, None, 95), "confidence"),
        ((Y, X, True, None, None, "high"), "confidence"),
        ((Y, X[:3]), "3"),
        ((None, X), "y is blank"),
        (("y ~ x",), "needs its table"),
    ],
)
def test_bad_arguments_are_explained(arguments, words):
    assert words in cause(f.REGRESS(*arguments))


def test_text_in_a_cell_is_never_opened_as_a_file(tmp_path):
    path = tmp_path / "private.csv"
    path.write_text("y,x\n1,0\n3,1\n4,2\n")
    cell = selected([[str(path)]])
    for rows in (f.REG_COEF("y ~ x", cell), f.REG_PREDICT(Y, X, cell), f.REG_COMPARE("y~x", cell)):
        assert cause(rows)


@pytest.mark.parametrize(
    "name", ["REGRESS", "REG_COEF", "REG_STATS", "REG_ANOVA", "REG_TERMS", "REG_RESID"]
)
@pytest.mark.parametrize("data", [(Y, X), ("y ~ x", TABLE)], ids=["ranges", "model"])
def test_errors_fill_the_shape_that_the_result_had(name, data):
    good, bad = FUNCTIONS[name].run(*data), FUNCTIONS[name].run(*data, "maybe")
    assert cause(bad)
    assert (len(bad), len(bad[0]) - 1) == (len(good), len(good[0]))


def test_undefined_numbers_are_errors_and_never_zero():
    rows = f.REGRESS([[0.0], [-1.0], [-2.0], [-3.0]], X)
    assert row_of(rows, "x")[:4] == [pytest.approx(-1), 0, NA, NA]
    assert "exact fit" in notes(rows)
    assert f.MAT_COND([[1, 0], [0, 0]]) == [[NUM]]


def test_the_matrix_steps_give_the_line():
    x = [[1, value] for (value,) in X]
    line = close([[1.5], [1]])
    assert f.MAT_MULT(f.MAT_INVERSE(f.MAT_GRAM(x)), f.MAT_TRANSPOSE(x), Y) == line
    assert f.MAT_SOLVE(x, Y) == line
    assert f.MAT_MULT(f.MAT_PINV(x), f.MAT_IDENTITY(4), None, Y) == line
    assert f.MAT_DET(f.MAT_GRAM(x)) == close([[20]])
    assert f.MAT_COND(x) == close([[np.linalg.cond(x)]])
    assert f.MAT_EXPLAIN([[1, 2, 5]], [[1], [2], [5]], 1, 1) == [["1×1 + 2×2 + 5×5 = 30"]]


def test_matrix_functions_name_a_bad_cell_and_state_shapes():
    assert "Data!C3" in cause(f.MAT_INVERSE(on_sheet([[1.0, 2.0], [3.0, None]], top=2, left=2)))
    assert "Data!A1" in cause(f.MAT_MULT([[1]], [[1]], on_sheet([[None]])))
    words = cause(f.MAT_MULT([[1, 2, 3]], [[1, 2]]))
    assert "1×3" in words
    assert "1×2" in words


def test_a_nested_failure_keeps_its_cause():
    singular = f.MAT_INVERSE([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]])
    assert [row[:3] for row in singular] == [[NUM] * 3] * 3
    assert "singular" in cause(f.MAT_MULT(singular, [[1], [2], [3]]))


def test_a_result_too_large_for_memory_is_refused_at_once():
    assert "100,000×100,000" in cause(f.MAT_MULT([[1.0]] * 100_000, [[1.0] * 100_000]))
    assert "whole number" in cause(f.MAT_IDENTITY(2.5))


def test_no_cell_to_the_right_of_a_note_cuts_it_off():
    table = [["y", "x"], [1, 0], [3, 1], [4, 2], [4, 3], [6, 4], [None, 5]]
    for rows in (f.REGRESS("y ~ x", table), f.REG_SELECT("y ~ x", table)):
        (said,) = (row for row in rows if "left out" in str(row) or "Rows lost" in str(row))
        assert set(said[1:-1]) == {""}
        assert said[-1].endswith(".")


@pytest.mark.parametrize("function", [f.REGRESS, f.REG_COMPARE])
def test_weights_given_twice_are_refused(function):
    table = [["y", "x", "w"], [1, 0, 1], [3, 1, 2], [4, 2, 1], [4, 3, 5]]
    once = function("y ~ x", table, weights="w")
    assert once == function("y ~ x", table, options="weights=w") != function("y ~ x", table)
    assert "given twice" in cause(function("y ~ x", table, weights="w", options="weights=w"))


def test_a_long_note_continues_on_further_rows():
    name = "n" * 200
    rows = f.REGRESS([["y"], *Y], [[name, name + "2"], *([x, 2 * x] for (x,) in X)])
    assert max(len(row[-1]) for row in rows if row[0] == "Note") <= 255
    assert notes(rows).count(name) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="there xlwings is imported, and imports them")
def test_a_fit_on_cells_loads_no_file_library():
    code = (
        "import sys; from xlreg.addin.functions import REGRESS;"
        "assert REGRESS([['y'], [1], [3], [4]], [['x'], ['a'], ['b'], ['b']])[1][1] > 0;"
        "assert not {'polars', 'openpyxl', 'pandas', 'xlwings'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("model", "shape"), [("y ~ .", (3, 1)), ("y ~ a*b", (4, 1)), ("y + b ~ poly(a, 3)", (4, 2))]
)
def test_errors_fill_every_coefficient_that_model_text_implies(model, shape):
    rows = f.REG_COEF(model, [["y", "a", "b"], [1, 2, 3], [2, CellError("#REF!"), 4]])
    assert (len(rows), sum(isinstance(cell, CellError) for cell in rows[0])) == shape


@pytest.mark.parametrize(
    "options",
    [
        [["robust", "hc3"], ["Confidence", 0.9], [None, None], ["weights", None]],
        "robust=HC3; confidence=90%",
        [['robust="HC3"'], ["confidence = 0,9"]],
    ],
)
def test_options_come_in_two_columns_or_as_text(options):
    assert f.REG_SUMMARY(Y, X, options=options) == f.REGRESS(Y, X, None, None, "HC3", 0.9)


def test_reading_options_reach_ranges():
    rows = f.REG_COEF([[1.0], [-999.0], [4.0], [4.0]], X, options="missing=-999; missing=-1")
    assert rows == close([[17 / 14], [15 / 14]])


@pytest.mark.parametrize(
    ("options", "words"),
    [("robst=HC3", "Did you mean robust"), ("HC3", "name=value"), ("intercept=1", "given twice")],
)
def test_bad_options_are_explained(options, words):
    assert words in cause(f.REGRESS(Y, X, False, options=options))


def test_linest_never_turns_into_a_logistic_model():
    rows = f.REG_LINEST([["No"], ["Yes"], ["No"], ["Yes"]], [[1], [2], [3], [4]])
    assert rows[0] == pytest.approx([0.2, 0], abs=1e-12)  # the line through 0, 1, 0, 1, by hand
