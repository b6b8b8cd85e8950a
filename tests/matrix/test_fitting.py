"""The parts of a Solution, and what a fit costs."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from xlreg.errors import MatrixError
from xlreg.matrix import least_squares
from xlreg.matrix.extended_precision import extended_precision_fit
from xlreg.matrix.plain_precision import plain_precision_fit
from xlreg.matrix.problem import Problem


@pytest.mark.parametrize("method", [plain_precision_fit, extended_precision_fit])
@pytest.mark.parametrize("intercept", [True, False])
def test_parts_of_a_solution_meet_their_definitions(method, intercept):
    rng = np.random.default_rng(0)
    x, y, weights = rng.uniform(1, 3, (30, 3)), rng.uniform(5, 9, (30, 2)), rng.uniform(1, 50, 30)
    x.flags.writeable = y.flags.writeable = weights.flags.writeable = False
    solution = method(Problem(x, y, intercept, weights, None))
    design = np.column_stack([np.ones(30), x]) if intercept else x
    root, weighted = solution.root, design.T * weights
    assert not np.tril(root, -1).any()
    assert_allclose(root @ root.T, np.linalg.inv(weighted @ design))
    assert_allclose(solution.effects, root.T @ weighted @ y)
    assert_allclose(solution.coef, root @ solution.effects)
    assert_allclose(solution.residuals, y - design @ solution.coef)
    assert_allclose(solution.sse, weights @ solution.residuals**2)
    assert_allclose(solution.orthonormal(x), design @ root)
    assert solution.predict(x[:0]).shape == (0, 2)


def test_intercept_alone_is_the_mean():
    solution = least_squares(np.empty((3, 0)), np.array([[1.0], [2], [6]]), intercept=True)
    assert_allclose([solution.coef[0, 0], solution.sse[0]], [3, 14])
    assert_allclose(solution.predict(np.empty((2, 0))), [[3], [3]])


@pytest.mark.parametrize("k", [0, 1])
@pytest.mark.parametrize("unit", [0, 1])
def test_with_no_usable_column_y_is_its_own_residual(k, unit):
    y = unit * np.array([[1.0], [2], [6]])
    solution = least_squares(np.zeros((3, k)), y, intercept=False)
    assert solution.rank == 0
    assert_allclose(solution.residuals, y)
    assert_allclose(solution.sse, [41 * unit])


def test_coefficient_beyond_the_range_of_doubles_is_refused():
    x = np.array([[1.0], [2], [4]])
    with pytest.raises(MatrixError, match="other units"):
        least_squares(x * 1e-200, x * 1e200, intercept=True)


def test_low_parts_are_not_asked_for_on_easy_data():
    x, y = np.random.default_rng(0).normal(size=(2, 100, 1))
    least_squares(x, x + y, intercept=True, x_low=lambda: pytest.fail("low parts were asked for"))


def test_everyday_data_with_a_dummy_trap_needs_only_plain_precision():
    rng = np.random.default_rng(0)
    age = rng.integers(0, 15, 50_000)
    mileage = age * 9000 + rng.uniform(0, 30_000, len(age))
    dummies = np.eye(4)[np.sort(rng.integers(0, 4, len(age)))]
    x = np.column_stack([2020 - age, mileage, dummies])
    y = x @ [900, -0.05, 0, 500, 900, 2000] - 1.79e6 + rng.normal(0, 500, len(age))
    solution = plain_precision_fit(Problem(x, y[:, None], True, None, None))
    assert solution.determined_by == {6: (0, 3, 4, 5)}


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("gap", [1, 1e-9])
def test_x_is_never_copied_whole(order, gap):
    rng = np.random.default_rng(0)
    x = np.asarray(100 + rng.normal(size=(200_000, 20)), order=order)
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    y = rng.normal(size=(len(x), 1))
    tracemalloc.start()
    least_squares(x, y, intercept=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 5


def test_category_with_a_rare_base_level_needs_only_plain_precision():
    rng = np.random.default_rng(0)
    level = np.concatenate([[0, 0], rng.integers(1, 30, 5000)])
    y = rng.normal(size=len(level))
    solution = plain_precision_fit(Problem(np.eye(30)[level][:, 1:], y[:, None], True, None, None))
    counts = np.bincount(level)
    assert_allclose(solution.unit_stderr[1:], np.sqrt(1 / counts[0] + 1 / counts[1:]), rtol=1e-13)


def test_constant_column_near_the_largest_double_is_dropped():
    x = np.column_stack([np.arange(5.0), np.full(5, 1e305)])
    solution = least_squares(x, np.array([[0.0], [2], [1], [4], [3]]), intercept=True)
    assert solution.determined_by == {2: (0,)}
    assert_allclose(solution.coef[:, 0], [0.4, 0.8, 0])  # Sxy / Sxx = 8 / 10


def test_a_fit_leaves_numpys_settings_as_they_were():
    before = np.getbufsize(), np.geterr()
    least_squares(np.arange(3.0)[:, None], np.array([[0.0], [2], [1]]), intercept=True)
    assert (np.getbufsize(), np.geterr()) == before
