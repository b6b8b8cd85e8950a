"""`regress`, `compare`, `select` and their frozen, printable results."""

from xlreg.api.correlating import Correlations, correlate
from xlreg.api.requests import compare, compare_specs, fit_spec, regress, split_options
from xlreg.api.results import Comparison, Fit, Fits, Quote, Report, each_fit, read_cases
from xlreg.api.selecting import Selection, select, select_spec
from xlreg.stats import Spec

__all__ = [
    "Comparison",
    "Correlations",
    "Fit",
    "Fits",
    "Quote",
    "Report",
    "Selection",
    "Spec",
    "compare",
    "compare_specs",
    "correlate",
    "each_fit",
    "fit_spec",
    "read_cases",
    "regress",
    "select",
    "select_spec",
    "split_options",
]
