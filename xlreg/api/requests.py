"""`regress` and `compare`: from whatever the user holds, by way of a `Spec`, to fitted results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xlreg import stats
from xlreg.api.results import Comparison, Fit, Fits, fit_design
from xlreg.data import Reading, Table, as_table, pair, with_column
from xlreg.errors import ModelError
from xlreg.model import MAX_COEFFICIENTS, Design, build_designs, mentions, parse, plain_model
from xlreg.options import with_keywords
from xlreg.stats import Spec

_AS_FOUND = Reading()
_COLUMN_OPTIONS = [name for name, each in Spec.options().items() if each.kind == "column"]


@dataclass(frozen=True)
class _EveryOption(Reading, Spec):
    """Only so that a misspelt name is matched against both kinds."""


def split_options(given: Mapping[str, Any], model: str = "") -> tuple[Spec, Reading]:
    """Options by name, as any door gathers them: those of the model, and those of its table."""
    values = _EveryOption.by_name(given)
    reading = {name: values.pop(name) for name in Reading.options() if name in values}
    return Spec(model=model, **values), Reading(**reading) if reading else _AS_FOUND


@with_keywords(Spec, Reading)
def regress(y: object, x: object = None, **options: Any) -> Fit | Any:
    """Fits y on x, or model text on a table.

    `regress(y, x)` takes arrays, lists, or pandas or polars objects. `regress("y ~ a + b", table)`
    takes a path, a `Table`, a dict of columns or a data frame.

    The result is a `Fit`, or for several responses a mapping from each one's name to its `Fit`.
    """
    spec, reading = split_options(options, y if isinstance(y, str) else "")
    if isinstance(y, str):
        return fit_spec(spec, x, reading)
    paired = pair(y, x, spec.weights, reading.conventions)
    spec = replace(spec, weights=paired.weights) if paired.weights else spec
    table, spec = with_columns(paired.table, spec)
    # A column of x that an option names is not also a predictor, unless it is the only one.
    taken = spec.columns
    predictors = tuple(name for name in paired.predictors if name not in taken)
    model = plain_model(paired.responses, predictors or paired.predictors, spec.intercept)
    (design,) = build_designs([model], table, spec)
    return fit_design(spec, design)


@with_keywords(Spec, Reading)
def compare(models: Sequence[str], table: object, **options: Any) -> Comparison:
    """Fits each model to the rows that are complete for all, and scores them in the same units."""
    spec, reading = split_options(options)
    return compare_specs(spec, models, table, reading)


def fit_spec(spec: Spec, source: object, reading: Reading = _AS_FOUND) -> Fit | Fits:
    spec, (design,) = _designs(spec, [spec.model], source, reading)
    return fit_design(spec, design)


def compare_specs(
    spec: Spec, models: Sequence[str], source: object, reading: Reading = _AS_FOUND
) -> Comparison:
    """Each of the models takes the place of the spec's own."""
    texts = [models] if isinstance(models, str) else list(models)
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ModelError('Give the models to compare as text: ["y ~ a", "y ~ a + b"].')
    spec, designs = _designs(spec, texts, source, reading)
    results = [fit_design(spec, design) for design in designs]
    fits = tuple(result for result in results if isinstance(result, Fit))
    if len(fits) < len(results):
        raise ModelError("Each model to compare must have a single response.")
    return Comparison(fits, tuple(stats.score(fits)))


def table_for(
    spec: Spec, texts: Sequence[str], source: object, reading: Reading
) -> tuple[Table, Spec]:
    wanted = mentions(*texts, options=spec)
    if source is None:
        raise ModelError('Model text needs a table: regress("y ~ x", "data.csv").')
    most = MAX_COEFFICIENTS + len(wanted.columns) if wanted.has_dot else None
    table = as_table(source, wanted.columns, wanted.others, reading, most_columns=most)
    return with_columns(table, spec)


def _designs(
    spec: Spec, texts: list[str], source: object, reading: Reading
) -> tuple[Spec, list[Design]]:
    table, spec = table_for(spec, texts, source, reading)
    return spec, build_designs([parse(text, table, spec) for text in texts], table, spec)


def with_columns(table: Table, spec: Spec) -> tuple[Table, Spec]:
    """An option that is a column then holds its name; values that were given join the table."""
    names = {}
    for name in _COLUMN_OPTIONS:
        if isinstance(value := getattr(spec, name), str):
            names[name] = table.find(value)
        elif value is not None and not isinstance(value, bool):
            table, names[name] = with_column(table, value, name)
    return table, replace(spec, **names) if names else spec  # type: ignore[arg-type]
