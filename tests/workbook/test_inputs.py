"""Every way of reading a row stays live. The Python fits are held to statsmodels in tests/stats."""

import datetime as dt

import numpy as np
import pytest
import statsmodels.api as sm

import xlreg
from tests.engines import stored
from tests.samples import listings
from tests.workbook.checks import assert_matches, cell, column, status

RANDOM = np.random.default_rng(3)
SALES = {
    "y": (50 + RANDOM.normal(0, 5, 40)).round(2).tolist(),
    "x": RANDOM.normal(10, 2, 40).round(2).tolist(),
    "z": [None if k % 9 == 4 else float(k % 7) for k in range(40)],
    "shop": [*"aabbcabcab" * 3, "d", "e", None, *"abcabca"],
    "firm": [f"f*{k % 8}" for k in range(40)],
    "day": [dt.date(2021, 1, 1) + dt.timedelta(int(k)) for k in RANDOM.integers(0, 900, 40)],
    "w": RANDOM.integers(1, 4, 40).tolist(),
}


def changed(table, name, row, value):
    return table | {name: [*table[name][:row], value, *table[name][row + 1 :]]}


def serial(value):
    return (value - dt.date(1899, 12, 30)).days if isinstance(value, dt.date) else value


@pytest.mark.parametrize(
    ("model", "options", "name", "value"),
    [
        ("y ~ x + fill(z, 3)", {}, "z", None),
        ("y ~ x + pool(shop, 3)", {}, "shop", "never seen"),
        ('y ~ x + fill(shop, "none")', {}, "shop", None),
        ("y ~ year(day) + quarter(day) + weekday(day)", {}, "day", dt.date(2022, 11, 6)),
        ("y ~ x", {"where": "w < 3"}, "y", 55.5),
        ("y ~ x + z", {"cluster": "firm", "weights": "w"}, "firm", "f?1"),
        ("y ~ x + z", {"cluster": "firm"}, "x", None),
        ("y ~ x + z", {"robust": "HAC(3)", "time": True}, "x", None),
    ],
)
def test_input_follows_an_edit(model, options, name, value, write, recalculate):
    table = {k: v for k, v in SALES.items() if k != "day" or "day" in model}
    path = write(xlreg.regress(model, table, **options))
    assert_matches(stored(path), xlreg.regress(model, table, **options))
    results = recalculate(path, {cell(path, name, 2): serial(value)})
    assert_matches(results, xlreg.regress(model, changed(table, name, 2, value), **options))


def test_text_in_a_filled_column_is_a_fault_and_not_a_gap(write, recalculate):
    path = write(xlreg.regress("y ~ x + fill(z, 3)", SALES))
    assert "z holds something that is not" in status(recalculate(path, {cell(path, "z", 2): "3x"}))


def test_row_outside_the_condition_can_be_brought_back(write, recalculate):
    path = write(xlreg.regress("y ~ x", SALES, where="w < 3"))
    results = recalculate(path, {"include": [[1]] * 40})
    assert_matches(results, xlreg.regress("y ~ x", SALES))


def test_held_out_rows_are_marked_changeable_and_not_left_out(write, recalculate):
    fit = xlreg.regress("y ~ x", SALES, holdout=8)
    path = write(fit)
    marks = [mark for (mark,) in stored(path)["include"]]
    assert [k for k, mark in enumerate(marks) if mark == "test"] == sorted(fit.holdout.positions)
    assert xlreg.regress("y ~ x", path).coef == pytest.approx(fit.coef)

    results = recalculate(path, {"include": [[" Test"]] * 5 + [[1]] * 35})
    assert_matches(results, xlreg.regress("y ~ x", {k: v[5:] for k, v in SALES.items()}))
    assert column(results, "row_held_out").tolist() == [1] * 5 + [0] * 35
    assert results["left_out"] == [["No row is left out."]]


def test_one_cluster_gives_a_message(write, recalculate):
    path = write(xlreg.regress("y ~ x", SALES, cluster="firm"))
    assert "one cluster" in status(recalculate(path, {"data_firm": [["f"]] * 40}))


@pytest.mark.parametrize("robust", [None, "HC1"])
def test_counts_are_compared_with_their_offset_and_held_out_rows(robust, write, recalculate):
    models = ["w ~ x + offset(log(y))", "w ~ x + fill(z, 3) + offset(log(y))"]
    options = {"family": "poisson", "holdout": 5, "robust": robust}
    path = write(xlreg.compare(models, SALES, **options))
    results = recalculate(path, {cell(path, "w", 2): 6})
    expected = xlreg.compare(models, changed(SALES, "w", 2, 6), **options)
    for name, values in {
        "rmse": expected.loo_rmse,
        "aic": expected.aic,
        "p": expected.p,
        "holdout_rmse": [fit.holdout.rmse for fit in expected.fits],
    }.items():
        assert column(results, f"compared_{name}") == pytest.approx(values, rel=1e-8, nan_ok=True)


def test_clustered_errors_and_their_tests_are_statsmodels(write, recalculate):
    path = write(xlreg.regress("y ~ x", SALES, cluster="firm"))
    results = recalculate(path, {cell(path, "Include", k): 0 for k in range(0, 40, 8)})
    y, x, firms = (np.delete(SALES[name], range(0, 40, 8)) for name in ("y", "x", "firm"))
    groups = {"groups": np.unique(firms, return_inverse=True)[1]}
    expected = sm.OLS(y, sm.add_constant(x)).fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    assert results.number("test_df") == 6
    assert column(results, "std_errors") == pytest.approx(expected.bse, rel=1e-9)
    assert column(results, "p_values") == pytest.approx(expected.pvalues, rel=1e-9)


@pytest.mark.parametrize(
    "rival", ["km + power", "pool(make, 5)", 'fill(make, "None") + fill(km, 0)', "lag(power, 3)"]
)
def test_model_out_of_a_comparison_keeps_the_rows_that_it_was_fitted_to(rival, write, recalculate):
    fit = xlreg.compare(["price ~ age + power", f"price ~ {rival}"], listings(40, gaps=9)).fits[0]
    assert_matches(recalculate(write(fit)), fit)
