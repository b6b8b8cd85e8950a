"""A design to estimates, inference, diagnostics, predictions and comparisons."""

from xlreg.stats.comparison import Score, origins, ranking_errors, score
from xlreg.stats.correlation import correlations
from xlreg.stats.covariance import Clustered, Covariance, CovarianceCells, NeweyWest
from xlreg.stats.diagnostics import MOST_INFLUENTIAL, NO_DEVIATION, Analysis
from xlreg.stats.estimates import LONE_ROW_TOLERANCE
from xlreg.stats.evidence import NO_RANGES
from xlreg.stats.family import LEAST_SQUARES, Chi2Test, Family, FTest, Test
from xlreg.stats.forecasting import can_look_ahead, forecast, last_known, needed_columns
from xlreg.stats.holdout import Errors, Holdout, actual_values, holdout_of
from xlreg.stats.likelihood import LOGISTIC, POISSON, Likelihood
from xlreg.stats.prediction import Prediction, predict, usual_weight
from xlreg.stats.regression import Regression, ratio
from xlreg.stats.selection import PENALTIES, Search, Step, search
from xlreg.stats.spec import Spec

__all__ = [
    "LEAST_SQUARES",
    "LOGISTIC",
    "LONE_ROW_TOLERANCE",
    "MOST_INFLUENTIAL",
    "NO_DEVIATION",
    "NO_RANGES",
    "PENALTIES",
    "POISSON",
    "Analysis",
    "Chi2Test",
    "Clustered",
    "Covariance",
    "CovarianceCells",
    "Errors",
    "FTest",
    "Family",
    "Holdout",
    "Likelihood",
    "NeweyWest",
    "Prediction",
    "Regression",
    "Score",
    "Search",
    "Spec",
    "Step",
    "Test",
    "actual_values",
    "can_look_ahead",
    "correlations",
    "forecast",
    "holdout_of",
    "last_known",
    "needed_columns",
    "origins",
    "predict",
    "ranking_errors",
    "ratio",
    "score",
    "search",
    "usual_weight",
]
