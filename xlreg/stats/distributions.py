"""Tail areas and quantiles of t, F, chi-squared and the normal, to 12 digits.

All four are cases of F: t² is F(1, df), chi-squared over its df is F(df, ∞), and the normal is t
with infinite df. The density of log F has one peak, at F = 1, and its logarithm is concave. So
one fixed quadrature rule, stretched to the rate at which the density falls, gives the area from
any point outwards. Areas of t, which every fit needs by the array, have a simpler integral.

An argument that is NaN, or degrees of freedom that are not positive, give NaN.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from xlreg.matrix import Floats

# More degrees of freedom than this change no digit, so it stands in for infinity.
_MOST_DF = 1e30
# Beyond this t, whose square will soon overflow, the tail is exactly a power of t.
_FAR_T = 1e100

# The trapezoid rule after the substitution exp(u - exp(-u)), for an integrand that decays on
# (0, ∞): Takahasi and Mori's double exponential rule.
_STEP = 1 / 16
_GRID = _STEP * np.arange(-55, 68)
_NODES = np.exp(_GRID - np.exp(-_GRID))
_WEIGHTS = _STEP * _NODES * (1 + np.exp(-_GRID))

# The midpoint rule for ∫ f(1 + x²) dx / (1 + x²) over (0, ∞), after the substitutions
# x = sinh(v) / 8 and v = 10 sinh(u), which space the points ever more widely up to x = 1e15.
_T_GRID = (np.arange(164) + 0.5) / 80
_T_NODES = 1 + (np.sinh(10 * np.sinh(_T_GRID)) / 8) ** 2
_T_WEIGHTS = np.cosh(_T_GRID) * np.cosh(10 * np.sinh(_T_GRID)) / _T_NODES
_T_TOTAL = _T_WEIGHTS.sum()


def t_p_value(t: Floats | float, df: float) -> Floats:
    """The area in both tails. With infinite df, that of the normal.

    By Craig's formula it is the mean, over all angles θ, of (1 + t² / (df sin²θ)) ^ (−df/2).
    """
    df = min(df, _MOST_DF) if df > 0 else math.nan
    size = np.abs(t)
    logs = np.log1p(np.square(np.minimum(size, _FAR_T))[..., None] * (_T_NODES / df))
    near = (np.exp(logs * (-df / 2)) * _T_WEIGHTS).sum(axis=-1) / _T_TOTAL
    return np.asarray(near * (_FAR_T / np.maximum(size, _FAR_T)) ** df)


def f_p_value(f: float, df_tested: float, df_resid: float) -> float:
    return _upper_tail(f, 1.0, df_tested, df_resid)


def chi_squared_p_value(statistic: float, df: float) -> float:
    return _upper_tail(statistic, df, df, math.inf)


def t_multiplier(confidence: float, df: float) -> float:
    """How many standard errors a two-sided range reaches each way."""
    return t_critical(1 - confidence, df)


def t_critical(p_value: float, df: float) -> float:
    """The positive t that has this area in both tails."""
    t = math.sqrt(f_critical(p_value, 1.0, df))
    if t > _FAR_T and p_value > 0:
        return float(_FAR_T * (t_p_value(_FAR_T, df) / p_value) ** (1 / df))
    return t


@lru_cache(maxsize=256)
def f_critical(p_value: float, df_tested: float, df_resid: float) -> float:
    """The F that has this area above it."""
    if not (0 <= p_value <= 1 and df_tested > 0 and df_resid > 0):
        return math.nan
    if p_value in (0, 1):
        return 0.0 if p_value else math.inf
    if p_value > 0.5:
        return 1 / f_critical(1 - p_value, df_resid, df_tested)
    a, b = _shapes(df_tested, df_resid)
    # For t, Fisher's expansion about the normal leaves only a step or two to take.
    z = _standard_normal_quantile(p_value / 2)
    f = (z + (z**3 + z) / (8 * b)) ** 2 if df_tested == 1 else 1.0
    # Newton's method on log(area) against log(F). That curve is concave, so it cannot fail.
    while f < math.inf:
        log_density, log_area = _log_density_and_tail(f, 1, a, b)
        step = (log_area - math.log(p_value)) * math.exp(log_area - log_density)
        # A thin tail is overshot by far, and the way back is slow, so steps outwards are limited.
        f *= math.exp(min(step, 1 + abs(math.log(f)) / 4))
        if abs(step) * math.sqrt(1 + min(a, b)) < 1e-7:
            break
    return f


def normal_quantile(area_below: Floats | float) -> Floats:
    """The z that has this area below it. NaN unless the area is strictly between 0 and 1."""
    areas = np.asarray(area_below, float)
    inside = (areas > 0) & (areas < 1)
    z = np.full(areas.shape, np.nan)
    z[inside] = list(map(_standard_normal_quantile, areas[inside].tolist()))
    return z


_standard_normal_quantile = NormalDist().inv_cdf


def _shapes(df_above: float, df_below: float) -> tuple[float, float]:
    """The parameters a and b of the beta distribution that lies behind F."""
    return min(df_above, _MOST_DF) / 2, min(df_below, _MOST_DF) / 2


def _upper_tail(statistic: float, unit: float, df_above: float, df_below: float) -> float:
    """The area above F = statistic / unit. Dividing first would cost digits when df is large."""
    if not (statistic >= 0 and df_above > 0 and df_below > 0):
        return math.nan
    if statistic == math.inf:
        return 0.0
    return math.exp(_log_density_and_tail(statistic, unit, *_shapes(df_above, df_below))[1])


@np.errstate(all="ignore")
def _log_density_and_tail(top: float, unit: float, a: float, b: float) -> tuple[float, float]:
    """The logarithms of log F's density at F = top / unit, and of the area above that point."""
    # The beta variable x is a·F / (a·F + b). Here are x and 1 - x over their values at the peak,
    # and how far each of those ratios is from 1, worked out so that no digits cancel.
    x_peak, rest_peak = a / (a + b), b / (a + b)
    mean = x_peak * top + rest_peak * unit
    x_ratio, rest_ratio = top / mean, unit / mean
    x_excess, rest_excess = (top - unit) / mean * rest_peak, (unit - top) / mean * x_peak
    fall = a * _excess_over_log(x_ratio, x_excess) + b * _excess_over_log(rest_ratio, rest_excess)
    log_density = -fall - _log_total(a, b)

    outwards = 1 if top >= unit else -1
    # F(a, b) is 1 / F(b, a). Digits are kept by working from the side of the smaller shape.
    x, direction = (x_peak * x_ratio, outwards) if a <= b else (rest_peak * rest_ratio, -outwards)
    log_outer = log_density + np.log(_width(x, direction, a * abs(x_excess), a + b))
    return log_density, float(log_outer if top >= unit else np.log1p(-np.exp(log_outer)))


@lru_cache(maxsize=256)
def _log_total(a: float, b: float) -> float:
    """The whole area under a density whose peak is 1. lgamma would lose digits at large df."""
    return math.log(sum(_width(min(a, b) / (a + b), direction, 0, a + b) for direction in (1, -1)))


def _width(x: float, direction: int, slope: float, a_plus_b: float) -> float:
    """The area from a point outwards, over the density at that point.

    A step s in log F lowers the log density by slope·|s| + (a + b)(log(1 - x + x·eˢ) - x·s).
    """
    scale = 1 / (slope + np.sqrt(a_plus_b * x * abs(1 - x)))
    steps = direction * scale * _NODES
    bend = np.log1p(x * np.expm1(steps)) - x * steps
    return float(scale * (np.exp(-(slope * scale * _NODES + a_plus_b * bend)) @ _WEIGHTS))


def _excess_over_log(ratio: float, excess: float) -> float:
    """ratio - 1 - log(ratio). Near 1 those cancel, so log(ratio) is expanded as 2·atanh(v)."""
    v = excess / (2 + excess)
    if abs(v) >= 1 / 3:
        return float(excess - np.log(ratio))
    return v * (excess - 2 * sum(v ** (power - 1) / power for power in range(35, 1, -2)))
