"""The words on the charts, for the page and the workbook."""

from xlreg.stats import Regression

CURVE, OVER_TIME, RESIDUALS_AGAINST = (
    "The fit and its band",
    "Residuals over time",
    "Residuals against ",
)
# The title, and those of the x and the y axis.
TITLES = {
    "quantiles": ("Normal Q-Q", "Normal quantile", "Standardized residual"),
    "autocorrelation": ("Autocorrelation of the residuals", "Periods apart", "Autocorrelation"),
    "s_curve": ("The S-curve", "Log odds", "Chance"),
    "roc": ("ROC curve", "No, called yes", "Yes, called yes"),
    "calibration": ("Calibration", "Chance", "Share that was yes"),
}
CAPTIONS = {
    "actual": "The points should lie evenly along the line. The closer, the better the fit.",
    "residuals": (
        "Look for a shapeless band around 0. A curve calls for another term; a widening fan for a "
        "log of y, weights or robust errors."
    ),
    "quantiles": (
        "Normal errors follow the line. Ends that bend away mean that the ranges for one new case "
        "will miss more often than they claim."
    ),
    "leverage": (
        "Rows far to the right have unusual inputs. One that also has a large residual pulls the "
        "fit towards itself: check it."
    ),
    "number": "A curve here suggests a square or a logarithm of this predictor.",
    "category": "The levels should have a like spread.",
    "forecast": (
        "The band is the range for each period. Held-out values should mostly lie inside it."
    ),
    "over_time": "Long runs above or below 0 mean that a trend, a season or a lag is missing.",
    "autocorrelation": (
        "A bar well beyond the lines shows errors that echo those so many periods before."
    ),
    "s_curve": "The model adds its terms up to log odds, and the curve bends those into a chance.",
    "roc": (
        "Each point is one cut-off. The nearer the curve comes to the top left corner, the better."
    ),
    "calibration": (
        "Rows grouped by their chance. On the line, things happen as often as the model says."
    ),
    "importance": "How much of the fit is lost when each term is taken out.",
}


def curve_caption(fit: Regression) -> str:
    scatter = " The points should scatter evenly about the line, all the way along."
    return (
        f"The band is the range for the line itself.{'' if fit.family.gives_chances else scatter}"
    )
