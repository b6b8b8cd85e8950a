"""The sentences, each with a word on how sure it is."""

import numpy as np

from xlreg.matrix import lengths
from xlreg.report.effect import Effect
from xlreg.report.effects import effects
from xlreg.report.wording import number
from xlreg.stats import Analysis
from xlreg.stats.distributions import t_p_value

UNSURE = " This could be chance."
RELATED = " With errors so related from row to row, this is less sure than it looks."
# A workbook fills these blanks with formulas. `effect` is one of the two endings.
RELATED_ERRORS = "Each row's error is much like the one before (Durbin-Watson {watson}), {effect}"
OVERDISPERSION = (
    "{response} is overdispersed: it varies {times} times as much as a {family} assumes, {effect}"
)
TOO_SURE = "so the standard errors are too small and the p-values too sure."
ALLOWED_FOR = "and the standard errors allow for that."
WHY_RELATED = "A trend, a lag or a curve may be missing."


def sentences_title(fit: Analysis) -> str:
    if len(fit.design.model.predictors) < 2:
        return "In words"
    typical = fit.family.gives_chances
    return (
        f"In words, {'for a typical case' if typical else 'with the other predictors held fixed'}"
    )


def sentences(fit: Analysis, found: list[Effect] | None = None) -> list[str]:
    found = effects(fit) if found is None else found
    spread, changes, errors = fit.x_root @ fit.spread, np.zeros(len(found)), np.zeros(len(found))
    for place, effect in enumerate(found):
        along = np.array([*effect.weights.values()]) @ spread[[*effect.weights]]
        changes[place], errors[place] = effect.change(fit.x_coef), lengths(along[:, None])[0]
    p = t_p_value(changes / np.where(errors > 0, errors, np.nan), fit.test_df)
    p[[fit.design.untestable[[*effect.weights]].any() for effect in found]] = 1
    otherwise = RELATED if is_overconfident(fit) else ""
    return [
        effect.sentence(fit) + (UNSURE if unsure else otherwise) * bool(effect.weights)
        for effect, unsure in zip(found, p > 1 - fit.spec.confidence, strict=True)
    ]


def is_overconfident(fit: Analysis) -> bool:
    """Whether the standard errors take as independent rows that plainly are not."""
    return not fit.spec.covariance.allows_for_related_errors and fit.is_autocorrelated


def related_errors(fit: Analysis) -> str:
    effect = f"{TOO_SURE} {WHY_RELATED}"
    return RELATED_ERRORS.format(watson=f"{fit.durbin_watson:.2f}", effect=effect)


def overdispersion(fit: Analysis) -> str:
    return OVERDISPERSION.format(
        response=fit.response.label,
        times=number(fit.dispersion, 3),
        family=fit.family.title,
        effect=ALLOWED_FOR if fit.spec.covariance.is_robust else TOO_SURE,
    )
