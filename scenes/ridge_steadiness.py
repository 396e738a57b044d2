"""The most correlated pair's coefficients over bootstrap resamples, under OLS and under ridge."""

import numpy as np

from shrinkage.kit import (
    Entry,
    Page,
    Plane,
    describe_selection,
    format_feature_list,
    format_poster_parameter,
    format_unit_interval,
    key,
    scatter,
    select_poster_index,
)
from shrinkage.models import MAX_COMPARED_FEATURES, bootstrap_ridge_coefficients, find_most_correlated_pairs
from shrinkage.panels import note_fit_conditions
from shrinkage.requirements import require_chosen_fit, sort_by_features_option

GROUPS = "ridge"
MIN_DISTINCT_RATIO = 1.15  # spreads with a smaller ratio look equal
MIN_ANNOTATED_RATIO = 5  # above it, ridge's cluster is so small that it gets an arrow
MAX_CENTER_DISTANCE = 0.15  # as a fraction of the axes' width; beyond it, the label goes inward


def still(page: Page) -> None:
    """Draw a marker per resample for each of OLS and ridge, and compare their spreads."""
    say, study, ridge = page.say, page.study, page.study.ridge
    require_chosen_fit(ridge)
    suffix = "_for_binomial" if study.family == "binomial" else ""
    columns = [column for column, _ in page.table.origins]
    ((features, r),) = find_most_correlated_pairs(study.problem, columns, 1)
    pair = sort_by_features_option(page, features)
    index = select_poster_index(ridge)
    lam = float(ridge.lambdas[index])
    refits = bootstrap_ridge_coefficients(ridge.estimator, lam, study.seed)
    estimates = {role: w[:, pair] for role, w in zip(("ols", "ridge"), refits, strict=True)}
    spreads = {role: float(np.sqrt(w.var(axis=0).sum())) for role, w in estimates.items()}
    ratio, resample_count = spreads["ols"] / spreads["ridge"], len(estimates["ols"])
    title_key = "title" if ratio > 1 else "title_more"
    if 1 / MIN_DISTINCT_RATIO < ratio < MIN_DISTINCT_RATIO:
        title_key = "title_same"
    page.title(say(f"ridge_steadiness.{title_key}{suffix}", times=say.number(ratio, 2)))
    key(
        page,
        Entry(say("ols_vs_ridge.unpenalized" if suffix else "common.ols"), "ols", "dot"),
        Entry(say("ridge_steadiness.ridge", at=format_poster_parameter(page, ridge)), "ridge", "dot"),
        Entry(say("ridge_steadiness.dots", n=resample_count, r=format_unit_interval(page, r, 2))),
    )
    with note_fit_conditions(page, ridge):
        (box,) = page.boxes((660, 340))
    plane = Plane(page, box, [page.names[j] for j in pair], np.vstack(list(estimates.values())), name="plane")
    for role, w in estimates.items():
        scatter(page, plane.axes, w[:, 0], w[:, 1], role).set(gid=role, markersize=5)
    if ratio > MIN_ANNOTATED_RATIO:
        x, y = estimates["ridge"].mean(axis=0)
        distance = min(55, page.get_data_area(plane.axes).height / 3)
        # The arrow is perpendicular to the major axis of the OLS estimates, where there are no markers.
        offset_y = distance if y < np.mean(plane.axes.get_ylim()) else -distance
        offset_x = offset_y * np.sign(r)
        if abs(plane.axes.transLimits.transform((x, y))[0] - 0.5) > MAX_CENTER_DISTANCE:
            offset_x = distance if x < np.mean(plane.axes.get_xlim()) else -distance
        page.note(say("common.ridge"), x, y, on=plane.axes, offset=(offset_x, offset_y), role="ridge")
    # The pair is known to be the most correlated only if the search excluded no pair.
    alt_key = "alt" if len(set(columns)) == len(columns) <= MAX_COMPARED_FEATURES else "alt_restricted"
    alt_key = "alt_for_binomial" if suffix else alt_key
    placeholders = {role: say.number(spread) for role, spread in spreads.items()}
    placeholders.update(
        pair=format_feature_list(page, pair),
        lam=say.number(lam),
        reason=describe_selection(page, ridge)[index],
    )
    page.mention(
        say(f"ridge_steadiness.{alt_key}", n=resample_count, **placeholders),
        spreads=spreads,
        ratio=ratio,
        pair=[page.table.features[j] for j in pair],
        r=r,
        lam=lam,
        resamples=resample_count,
    )
