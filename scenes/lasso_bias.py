"""The lasso's non-zero coefficients beside an unpenalised refit on its support: the shrinkage bias."""

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit import (
    Entry,
    Groups,
    Page,
    Series,
    describe_selection,
    format_percentage,
    format_poster_parameter,
    format_unit_interval,
    get_bar_order,
    key,
    prioritize_highlighted,
    select_poster_index,
)
from shrinkage.models import refit_on_support
from shrinkage.panels import note_fit_conditions
from shrinkage.requirements import require_chosen_fit

GROUPS = "lasso"


def still(page: Page) -> None:
    """Draw paired bars of the lasso's coefficients and of the unpenalised fit on the same support."""
    say, study, lasso, test = page.say, page.study, page.study.lasso, page.study.test
    require_chosen_fit(lasso)
    suffix = "_for_binomial" if study.family == "binomial" else ""
    index = select_poster_index(lasso)
    lasso_fit, lambda_text = lasso.path.fit(index), say.number(lasso.lambdas[index])
    support = np.flatnonzero(lasso_fit.coefficients).tolist()
    if not support:
        raise Unsuitable(
            f"The lasso's support is empty at λ = {lambda_text}, so there is nothing to refit. "
            "Set a smaller λ with --choose."
        )
    fits = {"refit": refit_on_support(lasso.estimator.data, lasso_fit), "lasso": lasso_fit}
    l1_norms = {name: float(np.abs(fit.coefficients).sum()) for name, fit in fits.items()}
    shrinkage = 1 - l1_norms["lasso"] / l1_norms["refit"]
    # Only the norm that is weighted by the penalty factors is certain to decrease.
    title_key = "title" if study.data.penalty_factor is None or shrinkage > 1e-9 else "title_not_lower"
    page.title(say(f"lasso_bias.{title_key}", n=len(support), share=format_percentage(page, shrinkage)))
    scores = {name: test.error(fit) for name, fit in fits.items() if len(test)}
    if scores and not suffix:
        variance = float(np.cov(test.y, aweights=test.sample_weight, bias=True)) if np.ptp(test.y) else 0
        scores = {name: 1 - error / variance for name, error in scores.items() if variance}
    texts = {
        "refit": say(f"lasso_bias.refit_key{suffix}"),
        "lasso": say("lasso_bias.lasso_key", at=format_poster_parameter(page, lasso)),
    }
    for name, score in scores.items():
        texts[name] = say(
            f"lasso_bias.scored{suffix}", name=texts[name], score=format_unit_interval(page, score, 3)
        )
    key(page, Entry(texts["refit"], "ols", "bar"), Entry(texts["lasso"], "lasso", "bar"))
    refit = fits["refit"].coefficients
    series = [
        Series(say("lasso_bias.refit"), "ols", refit),
        Series(say("common.lasso"), "lasso", lasso_fit.coefficients),
    ]
    ranking = prioritize_highlighted(page, sorted(support, key=lambda j: -abs(refit[j])))
    with note_fit_conditions(page, lasso):
        Groups(
            page,
            None,
            series,
            ranking,
            get_bar_order(page, lasso, index, False) if page.settings.sort else None,
        )
    norm_texts = {name: say.number(norm) for name, norm in l1_norms.items()}
    features = page.table.features
    page.mention(
        say(
            f"lasso_bias.alt{suffix}",
            lam=lambda_text,
            reason=describe_selection(page, lasso)[index],
            **norm_texts,
        ),
        lam=lasso.lambdas[index],
        shrinkage=shrinkage,
        **{"test_deviance" if suffix else "test_r2": scores},
        **{name: {features[j]: fit.coefficients[j] for j in support} for name, fit in fits.items()},
    )
