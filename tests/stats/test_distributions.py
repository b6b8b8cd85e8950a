"""Expected values are mpmath's, at 50 digits, and scipy's."""

import math

import mpmath
import numpy as np
import pytest

from xlreg.stats.distributions import (
    chi_squared_p_value,
    f_critical,
    f_p_value,
    normal_quantile,
    t_critical,
    t_multiplier,
    t_p_value,
)

DFS = [1, 2, 3, 7, 30, 1001, 123_456, 10**8]
AREAS = [0.999999, 0.9, 0.6, 0.5, 0.3, 0.05, 1e-3, 1e-10, 1e-50, 1e-150, 1e-300]


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(50):
        yield


def continued_fraction(first, numerator, denominator):
    """first + numerator(1) / (denominator(1) + numerator(2) / ...), by Lentz's method."""
    value, c, d, n = first, first, 0, 0
    while abs(c * d - 1) > 1e-25:
        n += 1
        c, d = denominator(n) + numerator(n) / c, 1 / (denominator(n) + numerator(n) * d)
        value *= c * d
    return value


def beta_below(x, rest, a, b):
    """DLMF 8.17.22. mpmath's own betainc gives up at large df; a test below compares the two."""
    if x > (a + 1) / (a + b + 2):
        return 1 - beta_below(rest, x, b, a)

    def numerator(n):
        m = n // 2
        return x * (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) / ((a + n - 1) * (a + n))

    return x**a * rest**b / (a * mpmath.beta(a, b) * continued_fraction(1, numerator, lambda n: 1))


def exact_f(f, above, below):
    """The area above f, and the rate at which it falls with log f."""
    a, b = mpmath.mpf(above) / 2, mpmath.mpf(below) / 2
    x, rest = a * f / (a * f + b), b / (a * f + b)
    return beta_below(rest, x, b, a), x**a * rest**b / mpmath.beta(a, b)


def exact_chi_squared(statistic, df):
    a, x = mpmath.mpf(df) / 2, mpmath.mpf(statistic) / 2
    rate = x**a * mpmath.exp(-x) / mpmath.gamma(a)
    if df < 10_000:
        return mpmath.gammainc(a, x, regularized=True), rate
    if x < a + 1:
        return 1 - rate / a * mpmath.hyp1f1(1, a + 1, x, maxterms=10**6), rate
    fraction = continued_fraction(x + 1 - a, lambda n: n * (a - n), lambda n: x + 1 - a + 2 * n)
    return rate / fraction, rate


def assert_twelve_digits(wanted_area, our_area, exact_area, rate):
    """Both at our quantile, whose relative error is the area that it misses by, over the rate."""
    assert abs(our_area / exact_area - 1) < 1e-12
    assert abs(exact_area - wanted_area) / rate < 1e-12


def test_the_reference_agrees_with_mpmaths_betainc():
    for f, above, below in [(0.3, 1, 7), (2.5, 30, 1001), (80, 3, 2)]:
        rest = mpmath.mpf(below) / (mpmath.mpf(f) * above + below)
        direct = mpmath.betainc(below / 2, above / 2, 0, rest, regularized=True)
        assert abs(exact_f(f, above, below)[0] / direct - 1) < 1e-20


@pytest.mark.parametrize("df", [*DFS, 2.5, math.inf])
def test_t_has_twelve_digits(df):
    for area in AREAS:
        t = t_critical(area, df)
        square = mpmath.mpf(t) ** 2
        exact = exact_f(square, 1, df) if df < math.inf else exact_chi_squared(square, 1)
        assert_twelve_digits(area, float(t_p_value(-t, df)), *exact)


@pytest.mark.parametrize("df", [1, 7, 10**8])
def test_t_near_zero_has_fourteen_digits(df):
    sizes = np.geomspace(1e-16, 1, 50)
    exact = [float(exact_f(mpmath.mpf(t) ** 2, 1, df)[0]) for t in sizes.tolist()]
    np.testing.assert_allclose(t_p_value(sizes, df), exact, rtol=1e-14)


@pytest.mark.parametrize("above", DFS)
@pytest.mark.parametrize("below", DFS)
def test_f_has_twelve_digits(above, below):
    for area in AREAS:
        f = f_critical(area, above, below)
        if f == math.inf:
            assert exact_f(1e308, above, below)[0] > area
        else:
            assert_twelve_digits(area, f_p_value(f, above, below), *exact_f(f, above, below))


@pytest.mark.parametrize("df", DFS)
def test_chi_squared_has_twelve_digits(df):
    for area in AREAS:
        x = df * f_critical(area, df, math.inf)
        assert_twelve_digits(area, chi_squared_p_value(x, df), *exact_chi_squared(x, df))


def test_normal_quantiles_have_twelve_digits():
    for area, z in zip(AREAS, normal_quantile(np.array(AREAS)).tolist(), strict=True):
        assert abs(mpmath.ncdf(z) - area) <= 1e-12 * abs(z) * mpmath.npdf(z)


@pytest.mark.parametrize("df", [1, 4, 50, 5000])
def test_arrays_of_any_shape_agree_with_scipy(df):
    stats = pytest.importorskip("scipy.stats")
    t = np.random.default_rng(df).normal(0, 5, (250, 3))
    np.testing.assert_allclose(t_p_value(t, df), 2 * stats.t.sf(abs(t), df), rtol=1e-11)
    assert t_multiplier(0.95, df) == pytest.approx(stats.t.ppf(0.975, df), rel=1e-10)
    assert f_p_value(2.5, 6, df) == pytest.approx(stats.f.sf(2.5, 6, df), rel=1e-11)
    assert chi_squared_p_value(df + 2, df) == pytest.approx(stats.chi2.sf(df + 2, df), rel=1e-11)


@pytest.mark.parametrize("df", [1, 9, math.inf])
def test_the_ends_of_the_range_are_exact(df):
    ends = t_p_value(np.array([0, 1e-200, np.inf, -np.inf, np.nan]), df)
    np.testing.assert_array_equal(ends, [1, 1, 0, 0, np.nan])
    assert [f_p_value(f, 3, df) for f in (0, math.inf)] == [1, 0]
    assert [chi_squared_p_value(x, 3) for x in (0, 1e300, math.inf)] == [1, 0, 0]
    assert [t_multiplier(confidence, df) for confidence in (0, 1)] == [0, math.inf]


@pytest.mark.parametrize("df", [0, -1, math.nan])
def test_without_degrees_of_freedom_there_is_no_answer(df):
    answers = [*t_p_value(np.array([0, 2, np.inf]), df), t_multiplier(0.95, df)]
    answers += [f_p_value(2, df, 5), f_p_value(2, 5, df), chi_squared_p_value(2, df)]
    assert np.isnan(answers).all()
