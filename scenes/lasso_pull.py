"""A feature leaves the lasso's support when λ exceeds its covariance with the residual."""

import numpy as np

from shrinkage.kit import Page, Readout, Sweep, along, counted, format_feature_list, resolve_poster_index
from shrinkage.models import compute_residual_covariances
from shrinkage.panels import ResidualCovariances, arrange, mention_choice, note_fit_conditions

GROUPS = "lasso tutorial"
TIE_TOLERANCE = 1e-6  # relative to λ


def sweep(page: Page) -> Sweep:
    """Draw the lasso's KKT conditions for each λ."""
    say, lasso = page.say, page.study.lasso
    covariances = compute_residual_covariances(lasso.estimator.data, lasso.path)
    page.title(
        say("lasso_pull.title_full_support" if lasso.coefficients.all() else "lasso_pull.title_threshold")
    )
    Readout(page, *([] if page.is_small else [counted(page, lasso)]), model=lasso, events=lasso.events)
    covariance_panel = ResidualCovariances(lasso, covariances)
    with note_fit_conditions(page, lasso):
        arrange(page, covariance_panel)
    lasso_sweep = along(page, lasso, shown=covariance_panel.shown)
    index = resolve_poster_index(page, lasso_sweep.poster, lasso.lambdas, lasso.best if lasso.rule else None)
    is_tied = (lasso.coefficients[index] == 0) & (covariance_panel.ratios[index] >= 1 - TIE_TOLERANCE)
    if tied := np.flatnonzero(is_tied).tolist():
        names = format_feature_list(page, tied)
        page.mention(
            say("lasso_pull.alt_tied", lam=say.number(lasso.lambdas[index]), names=names, n=len(tied))
        )
    mention_choice(page, lasso, poster=lasso_sweep.poster)
    page.facts["pulls"] = covariances
    return lasso_sweep
