"""Excel's operators and functions, in numpy. A new one is a line in FUNCTIONS."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce
from typing import Any

import numpy as np

from xlreg.model import calendar
from xlreg.stats import distributions
from xlreg.xlsx.values import (
    BAD_NUMBER,
    BAD_REFERENCE,
    BAD_VALUE,
    DIVISION_BY_ZERO,
    NOT_AVAILABLE,
    Value,
    Values,
    as_number,
    as_numbers,
    as_text,
    each,
    error_codes,
    is_error,
    is_long,
    narrowed,
    only_numbers,
    single,
)

ALL = range(255)
LAST_DAY = 2_958_465  # 31 December 9999


@dataclass(frozen=True)
class Function:
    """`whole` lists the arguments that are read as one, where the others go cell by cell."""

    apply: Callable[..., Values]
    whole: range = range(0)


def numeric(function: Callable[..., Any]) -> Function:
    """Numbers to a number, cell by cell. An argument's error comes before the function's own."""

    def apply(*arguments: Values) -> Values:
        numbers = [as_numbers(argument) for argument in arguments]
        result: Values = function(*numbers)
        if np.isfinite(result).all():
            return result
        return _with_errors(np.where(np.isinf(result), BAD_NUMBER, result), *numbers)

    return Function(apply)


def textual(function: Callable[..., Value], *readers: Callable[[Value], Value]) -> Function:
    """A function of single values, given how to read each argument."""

    def apply(*values: Value) -> Value:
        read = [reader(value) for reader, value in zip(readers, values, strict=False)]
        for value in (*values, *read):
            if isinstance(value, float) and is_error(value):
                return value
        return function(*read)

    def over_cells(*arguments: Values) -> Values:
        if is_long(*arguments):
            # Reading a column at a time, and looking for errors once, is several times as fast.
            read = list(map(_read, readers, arguments))
            if not any(_errors_in(cells).any() for cells in (*arguments, *read)):
                return each(function, *read)
        return each(apply, *arguments)

    return Function(over_cells)


def _read(reader: Callable[[Value], Value], cells: Values) -> Values:
    is_read = reader is as_text and set(map(type, cells.flat)) == {str}
    return cells if is_read else each(reader, cells)


def summary(function: Callable[[Values], Any], empty: float = 0.0) -> Function:
    """One number from all the numbers in the arguments; text, booleans and blanks are skipped."""

    def apply(*arguments: Values) -> Values:
        numbers = np.concatenate([_numbers_among(argument) for argument in arguments])
        return _checked(function(numbers) if numbers.size else empty, numbers)

    return Function(apply, ALL)


def matrix(function: Callable[..., Any], otherwise: float = BAD_VALUE) -> Function:
    """A function of whole matrices, in which a cell that is no number counts as `otherwise`."""

    def apply(*arguments: Values) -> Values:
        matrices = [only_numbers(argument, otherwise) for argument in arguments]
        # A lone error stands for a whole failed array, so its shape says nothing.
        failed = [cells for cells in matrices if cells.size == 1 and np.isnan(cells).all()]
        return failed[0] if failed else _checked(function(*matrices), *matrices)

    return Function(apply, ALL)


def comparison(compare: Callable[[Any, Any], Any]) -> Function:
    def apply(left: Values, right: Values) -> Values:
        if left.dtype == right.dtype != object:
            return _with_errors(compare(left, right), left, right)
        return each(compare_one, left, right)

    def compare_one(left: Value, right: Value) -> Value:
        if is_error(left) or is_error(right):
            return left if is_error(left) else right
        return bool(compare(_sort_key(left, right), _sort_key(right, left)))

    return Function(apply)


def logical(function: Callable[[Values], Any]) -> Function:
    def apply(*arguments: Values) -> Values:
        cells = [cell for argument in arguments for cell in argument.ravel().tolist()]
        flags = np.array([cell for cell in cells if isinstance(cell, float | bool)], dtype=float)
        if np.isnan(flags).any() or not flags.size:
            return _checked(BAD_VALUE, flags)
        return single(bool(function(flags)))

    return Function(apply, ALL)


def ranked(sign: int) -> Function:
    def apply(cells: Values, rank: Values) -> Values:
        numbers = _numbers_among(cells)
        if np.isnan(numbers).any():
            return np.broadcast_to(_checked(BAD_NUMBER, numbers), rank.shape)
        ordered = np.append(np.sort(numbers)[::sign], BAD_NUMBER)
        rank = as_numbers(rank)
        within = (rank >= 1) & (rank <= numbers.size)
        return _with_errors(ordered[np.where(within, rank - 1, -1).astype(int)], rank)

    return Function(apply, range(1))


def _checked(result: Any, *arguments: Values) -> Values:
    """The result as a rectangle; or, all over it, the first error in the arguments."""
    cells: Values = np.atleast_2d(np.asarray(result, dtype=float))
    if np.isfinite(cells).all():
        return cells
    for argument in arguments:
        if (errors := argument[np.isnan(argument)]).size:
            return np.full(cells.shape, errors[0])
    return np.where(np.isinf(cells), BAD_NUMBER, cells)


def _with_errors(result: Values, *arguments: Values) -> Values:
    """The result, but for each cell where an argument holds an error."""
    for argument in reversed(arguments):
        if (failed := np.isnan(argument)).any():
            result = _choose(failed, argument, result)
    return result


def _choose(condition: Values, yes: Values, no: Values) -> Values:
    if yes.dtype == no.dtype != object:
        return np.where(condition, yes, no)
    shape = np.broadcast_shapes(condition.shape, yes.shape, no.shape)
    if condition.all() or not condition.any():
        return np.broadcast_to(yes if condition.all() else no, shape)
    return narrowed(np.where(condition, yes.astype(object), no.astype(object)))


def _numbers_among(cells: Values) -> Values:
    if cells.dtype == float:
        return cells.ravel()
    return np.array([cell for cell in cells.ravel().tolist() if type(cell) is float])


def _errors_in(cells: Values) -> Values:
    return np.isnan(cells) if cells.dtype != object else np.not_equal(cells, cells)


def _sort_key(value: Value, other: Value) -> tuple[int, Value]:
    """Numbers come before text and text before booleans. A blank is the other side's nothing."""
    if value is None:
        value = 0.0 if other is None else type(other)()
    if isinstance(value, str):
        return 1, value.lower()
    return (2 if isinstance(value, bool) else 0), value


def as_condition(cells: Values) -> Values:
    """Booleans or numbers, with an error for text."""
    if cells.dtype != object:
        return cells
    return each(lambda value: BAD_VALUE if isinstance(value, str) else as_number(value), cells)


def _if(condition: Values, yes: Values, no: Values) -> Values:
    condition = as_condition(condition)
    return _with_errors(_choose(condition != 0, yes, no), condition)


def _not(cells: Values) -> Values:
    return _if(cells, single(False), single(True))


def _is_number(cells: Values) -> Values:
    if cells.dtype == object:
        return each(lambda value: type(value) is float and value == value, cells)
    return ~np.isnan(cells) if cells.dtype == float else np.zeros(cells.shape, bool)


def _is_not_available(cells: Values) -> Values:
    numbers = only_numbers(cells, 0.0)
    codes = error_codes(numbers) == error_codes(single(NOT_AVAILABLE))
    return np.asarray(np.isnan(numbers) & codes)


def _counting(test: Callable[[Values], Values]) -> Function:
    return Function(lambda *ranges: single(float(sum(test(cells).sum() for cells in ranges))), ALL)


def _index(cells: Values, row: Values, column: Values | None = None) -> Values:
    if column is None:
        row, column = (single(1.0), row) if len(cells) == 1 else (row, single(0.0))
    row, column = np.trunc(as_numbers(row)), np.trunc(as_numbers(column))
    if row.size == 1 and row.item() == 0:
        row = np.arange(1.0, cells.shape[0] + 1).reshape(-1, 1)
    if column.size == 1 and column.item() == 0:
        column = np.arange(1.0, cells.shape[1] + 1).reshape(1, -1)
    within = (row >= 1) & (row <= cells.shape[0]) & (column >= 1) & (column <= cells.shape[1])
    down, across = (np.where(within, place - 1, 0).astype(int) for place in (row, column))
    outside = np.where((row < 0) | (column < 0), BAD_VALUE, BAD_REFERENCE)
    return _with_errors(_choose(within, narrowed(cells[down, across]), outside), row, column)


def _match(wanted: Values, among: Values, kind: Values) -> Values:
    if kind.item() == 1 and among.dtype == float:
        numbers = only_numbers(wanted, NOT_AVAILABLE)
        below = np.searchsorted(among.ravel(), numbers, "right")
        return _with_errors(np.where(below > 0, below, NOT_AVAILABLE), numbers)
    if kind.item() != 0:
        raise ValueError("only the exact MATCH, and that among rising numbers, are calculated")
    if wanted.size == 1 and wanted.dtype == among.dtype != object:
        found = np.flatnonzero(among == wanted)
        return _with_errors(single(float(found[0] + 1) if found.size else NOT_AVAILABLE), wanted)
    places: dict[tuple[int, Value], float] = {}
    for place, cell in enumerate(among.ravel().tolist(), 1):
        if cell is not None:
            places.setdefault(_sort_key(cell, None), float(place))

    def find(value: Value) -> Value:
        if isinstance(value, str) and any(sign in value for sign in "*?~"):
            raise ValueError(f"MATCH would read wildcards in {value!r}: match TRUE in an = instead")
        if value is None:
            return NOT_AVAILABLE
        return value if is_error(value) else places.get(_sort_key(value, None), NOT_AVAILABLE)

    return each(find, wanted)


def _sum_if(keys: Values, wanted: Values, amounts: Values) -> Values:
    if not keys.dtype == wanted.dtype == amounts.dtype == float:
        raise ValueError("SUMIF is calculated only for numbers")
    distinct, groups = np.unique(keys.ravel(), return_inverse=True)
    sums = np.bincount(groups, amounts.ravel())
    places = np.searchsorted(distinct, wanted).clip(max=len(distinct) - 1)
    return np.where(distinct[places] == wanted, sums[places], 0.0)


def _of_dates(function: Callable[..., Any]) -> Function:
    """A function whose first argument is a date. Excel has none before 1900 or after 9999."""

    def apply(dates: Values, *others: Values) -> Values:
        exists = (dates >= 0) & (dates <= LAST_DAY)
        return np.where(exists, function(np.where(exists, dates, 0), *others), BAD_NUMBER)

    return numeric(apply)


def _weekday(dates: Values, kind: Values | None = None) -> Any:
    """Kind 1 counts from Sunday as 1, 2 from Monday as 1, and 3 from Monday as 0."""
    from_monday, kind = calendar.weekdays(dates), single(1.0) if kind is None else kind
    return np.where(kind == 1, (from_monday + 1) % 7 + 1, from_monday + (kind == 2))


def _date(year: Values, month: Values, day: Values) -> Values:
    dates = calendar.date(year, month, day)
    return np.where((dates >= 0) & (dates <= LAST_DAY), dates, BAD_NUMBER)


def _workday(start: Values, days: Values, weekend: Values, holidays: Values) -> Values:
    """From a `start` that is itself a working day. The `weekend` is text, such as 0000011."""
    is_open, steps = [flag == "0" for flag in weekend.item()], as_numbers(days)
    week = np.busdaycalendar(is_open, calendar.days(holidays.ravel()))
    later = np.busday_offset(calendar.days(start), np.nan_to_num(steps).astype(int), busdaycal=week)
    return _with_errors(calendar.serials(later), steps)


def _inverse(square: Values) -> Values:
    try:
        return np.linalg.inv(square)
    except np.linalg.LinAlgError:
        if square.shape[0] != square.shape[1]:
            raise
        return np.full(square.shape, BAD_NUMBER)


def _sum_of_products(*factors: Values) -> Any:
    if len({factor.shape for factor in factors}) > 1:
        raise ValueError(f"the shapes {[factor.shape for factor in factors]} must be the same")
    return reduce(operator.mul, factors).sum()


def _sum_of_squared_differences(left: Values, right: Values) -> Values:
    # A pair is skipped unless both are numbers; no cell holds infinity, so it marks the others.
    pairs = np.stack([only_numbers(side, math.inf).ravel() for side in (left, right)])
    pairs = pairs[:, ~np.isinf(pairs).any(axis=0)]
    return _checked(np.square(pairs[0] - pairs[1]).sum(), pairs)


def _unless_zero(divisor: Values, result: Values) -> Values:
    return result if divisor.all() else np.where(divisor == 0, DIVISION_BY_ZERO, result)


def _power(base: Values, exponent: Values) -> Values:
    # IEEE's pow gives 1 for these, where Excel gives an error.
    undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent == 0))
    result = np.where(undefined, BAD_NUMBER, base**exponent)
    return np.where((base == 0) & (exponent < 0), DIVISION_BY_ZERO, result)


def _rounded(number: float, digits: float) -> Decimal:
    """Halves go away from zero, judged on the 15 digits that Excel shows: 2.675 gives 2.68."""
    unit = Decimal(1).scaleb(-int(digits))
    return Decimal(f"{number:.15g}").quantize(unit, ROUND_HALF_UP, Context(prec=999))


def _fixed(number: float, digits: float = 2, no_commas: float = 0) -> str:
    rounded = _rounded(number, digits)
    # A negative number that rounds to zero loses its sign. The browser's Python lacks format's z.
    return format(rounded or abs(rounded), "f" if no_commas else ",f")


def _mid(text: str, start: float, count: float) -> Value:
    return text[int(start) - 1 :][: int(count)] if start >= 1 and count >= 0 else BAD_VALUE


def _distribution(function: Callable[..., Any]) -> Function:
    """A function of a number and its degrees of freedom, which Excel cuts to whole numbers."""
    each_cell = np.vectorize(function, [float])
    return numeric(
        lambda x, *freedoms: np.where(x >= 0, each_cell(x, *map(np.trunc, freedoms)), BAD_NUMBER)
    )


FUNCTIONS: dict[str, Function] = {
    "+": numeric(np.add),
    "-": numeric(np.subtract),
    "*": numeric(np.multiply),
    "/": numeric(lambda a, b: _unless_zero(b, a / b)),
    "^": numeric(_power),
    "negate": numeric(np.negative),
    "&": textual(operator.add, as_text, as_text),
    "=": comparison(operator.eq),
    "<>": comparison(operator.ne),
    "<": comparison(operator.lt),
    "<=": comparison(operator.le),
    ">": comparison(operator.gt),
    ">=": comparison(operator.ge),
    "ABS": numeric(np.abs),
    "ACOS": numeric(np.arccos),
    "AND": logical(np.all),
    "ASIN": numeric(np.arcsin),
    "ATAN": numeric(np.arctan),
    "AVERAGE": summary(np.mean, empty=DIVISION_BY_ZERO),
    "CHAR": textual(lambda code: chr(int(code)), as_number),
    "CHISQ.DIST.RT": _distribution(distributions.chi_squared_p_value),
    "COS": numeric(np.cos),
    "COSH": numeric(np.cosh),
    "COUNT": _counting(_is_number),
    "COUNTA": _counting(lambda cells: each(lambda value: value is not None, cells)),
    "DATE": numeric(_date),
    "DAY": _of_dates(calendar.days_of_month),
    "EXACT": textual(operator.eq, as_text, as_text),
    "EXP": numeric(np.exp),
    "F.DIST.RT": _distribution(distributions.f_p_value),
    "FIND": textual(lambda part, text: float(text.find(part) + 1) or BAD_VALUE, as_text, as_text),
    "FIXED": textual(_fixed, as_number, as_number, as_number),
    "GAMMALN": numeric(np.vectorize(lambda x: math.lgamma(x) if x > 0 else BAD_NUMBER, [float])),
    "IF": Function(_if),
    "IFERROR": Function(lambda cells, instead: _choose(_errors_in(cells), instead, cells)),
    "INDEX": Function(_index, range(1)),
    "INT": numeric(np.floor),
    "ISERROR": Function(_errors_in),
    "ISNA": Function(_is_not_available),
    "ISNUMBER": Function(_is_number),
    "LARGE": ranked(-1),
    "LEFT": textual(lambda text, count=1: _mid(text, 1, count), as_text, as_number),
    "LEN": textual(lambda text: float(len(text)), as_text),
    "LN": numeric(np.log),
    "LOG10": numeric(np.log10),
    "LOWER": textual(str.lower, as_text),
    "MATCH": Function(_match, range(1, 3)),
    "MAX": summary(np.max),
    "MDETERM": matrix(np.linalg.det),
    "MID": textual(_mid, as_text, as_number, as_number),
    "MIN": summary(np.min),
    "MINVERSE": matrix(_inverse),
    "MMULT": matrix(np.matmul),
    "MOD": numeric(lambda a, b: _unless_zero(b, a % b)),
    "MONTH": _of_dates(lambda dates: calendar.months(dates) % 12 + 1),
    "NA": Function(lambda: single(NOT_AVAILABLE)),
    "NORM.S.INV": numeric(distributions.normal_quantile),
    "NOT": Function(_not),
    "OR": logical(np.any),
    "PI": Function(lambda: single(math.pi)),
    "RADIANS": numeric(np.radians),
    "RIGHT": textual(
        lambda text, count: text[max(len(text) - int(count), 0) :], as_text, as_number
    ),
    "ROUND": textual(lambda x, digits: float(_rounded(x, digits)), as_number, as_number),
    "SIGN": numeric(np.sign),
    "SIN": numeric(np.sin),
    "SINH": numeric(np.sinh),
    "SMALL": ranked(1),
    "SQRT": numeric(np.sqrt),
    "SUBSTITUTE": textual(str.replace, as_text, as_text, as_text),
    "SUM": summary(np.sum),
    "SUMIF": Function(_sum_if, range(0, 3, 2)),
    "SUMPRODUCT": matrix(_sum_of_products, otherwise=0.0),
    "SUMSQ": summary(lambda numbers: np.square(numbers).sum()),
    "SUMXMY2": Function(_sum_of_squared_differences, ALL),
    "T.DIST.2T": _distribution(distributions.t_p_value),
    "T.INV.2T": _distribution(distributions.t_critical),
    "TAN": numeric(np.tan),
    "TANH": numeric(np.tanh),
    "TRANSPOSE": Function(np.transpose, ALL),
    "TRIM": textual(lambda text: " ".join(filter(None, text.split(" "))), as_text),
    "WEEKDAY": _of_dates(_weekday),
    "WORKDAY.INTL": Function(_workday, range(3, 4)),
    "YEAR": _of_dates(lambda dates: calendar.months(dates) // 12),
}
