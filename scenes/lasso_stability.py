"""How often the lasso selects each feature over bootstrap resamples, against λ."""

import numpy as np

from shrinkage.kit import (
    LINE_HEIGHT,
    Page,
    choice_rules,
    describe_selection,
    fill,
    format_feature_name,
    format_percentage,
    lambda_scale,
    prioritize_highlighted,
    select_poster_index,
    tag,
)
from shrinkage.models import compute_selection_frequencies
from shrinkage.panels import create_row_axes, note_fit_conditions

GROUPS = "lasso tutorial"
STABILITY_THRESHOLD = 0.9  # the minimum selection frequency of a stable feature
MAX_ROWS, TRUNCATED_ROW_COUNT, MIN_ROW_HEIGHT = 24, 14, 14.4


def still(page: Page) -> None:
    """Draw a row per feature, whose height at each λ is the feature's selection frequency."""
    say, lasso, feature_count = page.say, page.study.lasso, len(page.names)
    index, lambdas = select_poster_index(lasso), lasso.lambdas
    frequencies, resample_count = compute_selection_frequencies(lasso.estimator, lambdas, page.study.seed)
    is_stable = frequencies[index] >= STABILITY_THRESHOLD
    is_stable |= lasso.rule is None  # no λ is singled out, so no feature is
    title_key = "title_unchosen" if lasso.rule is None else "title" if index == lasso.best else "title_one_se"
    threshold_text = format_percentage(page, STABILITY_THRESHOLD)
    page.title(
        say(f"lasso_stability.{title_key}", n=int(is_stable.sum()), total=feature_count, share=threshold_text)
    )
    with note_fit_conditions(page, lasso):
        text_height = (6 if page.is_small else 3.6) * LINE_HEIGHT  # of the heading and the axis labels
        max_rows = feature_count if feature_count <= MAX_ROWS else TRUNCATED_ROW_COUNT
        row_count = max(int(min((page.available_height - text_height) / MIN_ROW_HEIGHT, max_rows)), 1)
        sort_keys = [-frequencies.sum(axis=0), *([-frequencies[index]] if lasso.rule else [])]
        shown = prioritize_highlighted(page, np.lexsort(sort_keys).tolist())[:row_count]
        heading = say("lasso_stability.height", n=resample_count)
        if len(shown) < feature_count:
            heading += say("common.semicolon") + say(
                "lasso_stability.some", n=len(shown), total=feature_count
            )
        frequency_texts = [format_percentage(page, frequency) for frequency in frequencies[index, shown]]
        axes = create_row_axes(
            page,
            [page.names[j] for j in shown],
            lambda_scale(page, lambdas),
            frequency_texts if lasso.rule else (),
            rules=choice_rules(page, lasso),
            features=shown,
            heading=heading,
        )
    x = np.r_[lambdas[0], lambdas, lambdas[-1]]
    for row, j in enumerate(shown):
        polygon = np.column_stack([x, row + 0.42 - 0.84 * np.r_[0, frequencies[:, j], 0]])
        is_emphasized = j in page.highlighted if page.highlighted else is_stable[j]
        area = fill(page, [polygon], "lasso", alpha=1 if is_emphasized else 0.4, gid="share")
        axes.add_artist(tag(area, [j]))
    features = page.table.features
    page.facts.update(shown=[features[j] for j in shown], resamples=resample_count)
    if lasso.rule is None:
        page.mention(say("lasso_stability.alt_unchosen", shown=len(shown), n=resample_count))
        return
    items = [f"{format_feature_name(page, j)} {text}" for j, text in zip(shown, frequency_texts, strict=True)]
    placeholders = {
        "lam": say.number(lambdas[index]),
        "reason": describe_selection(page, lasso)[index],
        "shares": say.join_items(items, MAX_ROWS),
    }
    page.mention(
        say("lasso_stability.alt", shown=len(shown), n=resample_count, **placeholders),
        lam=lambdas[index],
        shares={features[j]: frequencies[index, j] for j in shown},
        trusted=[features[j] for j in np.flatnonzero(is_stable)],
    )
