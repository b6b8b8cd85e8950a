"""Results as labelled tables and sentences, shared by cells, sheets, terminal and notebook."""

from xlreg.report import layouts
from xlreg.report.charts import Axis, Chart, Series, charts
from xlreg.report.display import as_html, as_text, filled, laid_out, shown
from xlreg.report.equation import equation
from xlreg.report.headline import headline
from xlreg.report.hits import hits_and_misses
from xlreg.report.notes import all_notes, facts
from xlreg.report.offers import Offer, offers
from xlreg.report.sections import Cell, Column, Grid, Kind, Remarks, Section
from xlreg.report.stages import steps
from xlreg.report.suggesting import suggest
from xlreg.report.summaries import (
    best_model,
    comparison_notes,
    comparison_summary,
    diagnostics,
    has_winner,
    prediction_summary,
    summary,
    tally,
    verdict,
)
from xlreg.report.survey import describe, survey
from xlreg.report.tables import (
    checks,
    coefficients,
    comparison,
    correlations,
    holdout,
    importance,
    inflation,
    influence,
    predictions,
    ratios,
    statistics,
    term_tests,
    variation,
)

__all__ = [
    "Axis",
    "Cell",
    "Chart",
    "Column",
    "Grid",
    "Kind",
    "Offer",
    "Remarks",
    "Section",
    "Series",
    "all_notes",
    "as_html",
    "as_text",
    "best_model",
    "charts",
    "checks",
    "coefficients",
    "comparison",
    "comparison_notes",
    "comparison_summary",
    "correlations",
    "describe",
    "diagnostics",
    "equation",
    "facts",
    "filled",
    "has_winner",
    "headline",
    "hits_and_misses",
    "holdout",
    "importance",
    "inflation",
    "influence",
    "laid_out",
    "layouts",
    "offers",
    "prediction_summary",
    "predictions",
    "ratios",
    "shown",
    "statistics",
    "steps",
    "suggest",
    "summary",
    "survey",
    "tally",
    "term_tests",
    "variation",
    "verdict",
]
