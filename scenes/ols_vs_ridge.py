"""Paired bars of the coefficients at λ = 0 and at ridge's chosen λ, with both norms."""

import numpy as np

from shrinkage.errors import Unsuitable
from shrinkage.kit import (
    Entry,
    Groups,
    Page,
    Series,
    format_feature_list,
    format_poster_parameter,
    get_bar_order,
    key,
    select_poster_index,
)
from shrinkage.panels import note_fit_conditions
from shrinkage.requirements import require_chosen_fit

GROUPS = "ridge"
ROUNDING_TOLERANCE = 1e-9  # relative to the largest coefficient


def still(page: Page) -> None:
    """Draw paired bars, and mark the coefficients whose magnitude is larger under ridge."""
    say, study, features = page.say, page.study, page.table.features
    require_chosen_fit(study.ridge)
    suffix = "_for_binomial" if study.family == "binomial" else ""
    index = select_poster_index(study.ridge)
    ols, ridge, lam = study.ols.coefficients, study.ridge.coefficients[index], study.ridge.lambdas[index]
    norms = {"ols": float(np.linalg.norm(ols)), "ridge": float(np.linalg.norm(ridge))}
    # The fewest significant digits that distinguish the norms, or 0 if five do not.
    digits = next((d for d in (3, 4, 5) if len({say.number(norm, d) for norm in norms.values()}) == 2), 0)
    ols_norm, ridge_norm = (say.number(norm, digits or 3) for norm in norms.values())
    increased = np.flatnonzero(np.abs(ridge) - np.abs(ols) > ROUNDING_TOLERANCE * np.abs(ols).max()).tolist()
    title_key = "shrinks" if digits else "barely"
    if increased and digits:
        title_key = "some_grow" if len(increased) <= 2 else "many_grow"
    if digits and norms["ridge"] > norms["ols"]:  # possible with unequal penalty factors
        title_key = "raises"
    placeholders = {"before": ols_norm, "after": ridge_norm, "names": format_feature_list(page, increased)}
    page.title(say(f"ols_vs_ridge.{title_key}", n=len(increased), **placeholders))
    varying_count, solver = study.problem.varies.sum(), study.ridge.estimator.data.ridge_solver
    is_full_rank = varying_count < len(study.train) and len(solver.eigenvalues) == varying_count
    if suffix and not is_full_rank:
        raise Unsuitable(
            "The features are linearly dependent, so the unpenalised logistic fit is not unique. "
            "Remove the redundant columns with --drop."
        )
    ols_key = f"ols_vs_ridge.ols{suffix}" if is_full_rank else "ols_vs_ridge.least_norm"
    key(
        page,
        Entry(say(ols_key, norm=ols_norm), "ols", "bar"),
        Entry(
            say("ols_vs_ridge.ridge", at=format_poster_parameter(page, study.ridge), norm=ridge_norm),
            "ridge",
            "bar",
        ),
        Entry(say(f"ols_vs_ridge.longer{suffix}"), "ink", "frame") if increased else None,
    )
    with note_fit_conditions(page, study.ridge):
        bars = Groups(
            page,
            None,
            [
                Series(say("ols_vs_ridge.unpenalized" if suffix else "common.ols"), "ols", ols),
                Series(say("common.ridge"), "ridge", ridge),
            ],
            order=get_bar_order(page, study.ridge, index, False) if page.settings.sort else None,
        )
    bars.frame_features(increased)
    page.mention(
        say(f"ols_vs_ridge.alt{suffix}", lam=say.number(lam), n=len(increased), total=len(features)),
        ols=ols[bars.shown],
        ridge=ridge[bars.shown],
        l2_norms=norms,
        lam=lam,
        best_lambda=study.ridge.best_lambda,
        longer=[features[j] for j in increased],
    )
