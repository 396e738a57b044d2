"""Feature rankings, the selection of features to label, and the theme roles of features and models."""

import numpy as np

from shrinkage.context import Context
from shrinkage.models import Array, Tuned

MAX_FULLY_LABELLED_COUNT = 12  # up to this many features, all are labelled
MIN_LABEL_COUNT, MAX_LABEL_COUNT = 6, 10  # for tables with more features
MIN_RELATIVE_MAGNITUDE = 0.2  # of the largest feature's magnitude, for a feature to count as prominent
MIN_RELATIVE_PEAK, MAX_PEAK_COUNT = 0.4, 4  # which features count as the extremes of a path


def rank_features(coefficients: Array, chosen_index: int | None = None) -> list[int]:
    """Rank features by the last fit in which they are non-zero, and then by magnitude.

    Parameters
    ----------
    coefficients : ndarray of shape (n_fits, n_features) or (n_features,)
        Fits, from the most complex to the simplest.
    chosen_index : int, optional
        The fit whose magnitudes break ties. By default, magnitudes are summed over all fits.

    Returns
    -------
    list of int
        Feature indices, the most important first.
    """
    magnitudes = np.abs(np.atleast_2d(coefficients))
    exit_indices = np.where(
        magnitudes.any(axis=0), len(magnitudes) - (magnitudes[::-1] != 0).argmax(axis=0), 0
    )
    totals = magnitudes.sum(axis=0)
    tie_breakers = totals if chosen_index is None else magnitudes[chosen_index]
    return [int(feature) for feature in np.lexsort((-totals, -tie_breakers, -exit_indices))]


def rank_model_features(model: Tuned) -> list[int]:
    """Return the feature indices of `model`, ranked by `rank_features` with ties broken at its chosen fit."""
    order, chosen_index = get_simplifying_order(model), get_chosen_index(model)
    return rank_features(
        model.coefficients[order], None if chosen_index is None else order.index(chosen_index)
    )


def _find_extreme_features(model: Tuned) -> list[int]:
    """Return the few features that reach the largest magnitudes anywhere on the path, the largest first."""
    peaks = np.abs(model.coefficients).max(axis=0)
    largest = np.argsort(-peaks, kind="stable")[:MAX_PEAK_COUNT]
    return [int(feature) for feature in largest if peaks[feature] > MIN_RELATIVE_PEAK * peaks.max()]


def rank_bar_features(context: Context, model: Tuned) -> list[int]:
    """Rank the features of `model` for a bar: highlighted, then the longest bars, then the last to exit."""
    ranking = dict.fromkeys([*_find_extreme_features(model), *rank_model_features(model)])
    return prioritize_highlighted(context, list(ranking))


def get_bar_order(context: Context, model: Tuned, fit_index: int, is_vertical: bool) -> list[int]:
    """Return all feature indices in the display order of `--sort`.

    Parameters
    ----------
    context : Context
        Supplies the option and the highlighted features.
    model : Tuned
        The model whose bars are drawn.
    fit_index : int
        The fit whose magnitudes "size" sorts by.
    is_vertical : bool
        Selects the default: "table" for vertical bars, and else "exit" with highlighted features first.

    Returns
    -------
    list of int
    """
    sort, exit_order = context.settings.sort, rank_model_features(model)
    if sort == "size":
        return sorted(exit_order, key=lambda feature: -abs(model.coefficients[fit_index, feature]))
    if sort == "table" or (sort is None and is_vertical):
        return sorted(exit_order)
    return exit_order if sort else prioritize_highlighted(context, exit_order)


def prioritize_highlighted(context: Context, ranking: list[int]) -> list[int]:
    """Move the highlighted features to the front of a ranking.

    Parameters
    ----------
    context : Context
        Supplies the features named by `--highlight`.
    ranking : list of int
        Feature indices, the most important first.

    Returns
    -------
    list of int
        The same indices, otherwise in the same order.
    """
    highlighted = set(context.highlighted)
    return sorted(ranking, key=lambda feature: feature not in highlighted) if highlighted else ranking


def get_chosen_index(model: Tuned) -> int | None:
    """Return `model.best`, or None if `model` has no selection rule."""
    return None if model.rule is None else model.best


def get_simplifying_order(model: Tuned) -> range:
    """Return the fit indices of `model`, from the most complex fit to the simplest."""
    indices = range(len(model.lambdas))
    return indices[::-1] if model.spec.parameter.is_integer else indices


def select_labelled_features(
    context: Context, model: Tuned, max_count: int = MAX_FULLY_LABELLED_COUNT
) -> list[int]:
    """Select the features to label: all of a small table, or the most prominent of a larger one.

    Parameters
    ----------
    context : Context
        Supplies the highlighted features, which rank first.
    model : Tuned
        Features rank by their summed magnitude over its chosen fit and all simpler fits. Those whose
        lines reach the furthest from zero are always included.
    max_count : int
        The maximum number of labels.

    Returns
    -------
    list of int
        Feature indices, the most prominent first.
    """
    order, chosen_index = get_simplifying_order(model), get_chosen_index(model)
    simpler_fits = order if chosen_index is None else order[order.index(chosen_index) :]
    magnitudes = np.abs(model.coefficients[simpler_fits]).sum(axis=0)
    ranking = prioritize_highlighted(context, np.argsort(-magnitudes, kind="stable").tolist())
    if len(ranking) <= min(max_count, MAX_FULLY_LABELLED_COUNT):
        return ranking
    # Features that are zero in all those fits tie, so they rank by how long they stay non-zero.
    ranking = prioritize_highlighted(
        context, sorted(rank_model_features(model), key=lambda feature: -magnitudes[feature])
    )
    prominent_count = int(np.sum(magnitudes > MIN_RELATIVE_MAGNITUDE * magnitudes.max()))
    label_count = min(
        max(min(prominent_count, MAX_LABEL_COUNT), MIN_LABEL_COUNT, len(context.highlighted)), max_count
    )
    extremes = _find_extreme_features(model)
    selected = list(dict.fromkeys([*context.highlighted, *ranking[:2], *extremes, *ranking[:label_count]]))
    selected = selected[: min(max(MAX_LABEL_COUNT, label_count), max_count)]
    return [
        feature for feature in ranking if feature in selected and model.coefficients[:, feature].any()
    ] or ranking[:1]


def get_unlabelled_features(model: Tuned, labelled_features: list[int]) -> list[int]:
    """Return the features outside `labelled_features` that are non-zero in some fit, the largest first."""
    magnitudes = np.abs(model.coefficients).max(axis=0)
    magnitudes[labelled_features] = 0
    return [
        int(feature) for feature in np.argsort(-magnitudes, kind="stable")[: np.count_nonzero(magnitudes)]
    ]


def get_non_zero_slice(coefficients: Array) -> slice:
    """Return the slice of one feature's `coefficients` that keeps at most one zero at each end.

    Longer runs of zeros are not drawn, because they would overlap each other on the zero line.
    """
    indices = np.flatnonzero(coefficients)
    return slice(max(indices[0] - 1, 0), indices[-1] + 2) if len(indices) else slice(1)


def feature_looks(context: Context, features: list[int], model: Tuned | None = None) -> list[tuple[str, int]]:
    """Assign a theme role to each feature.

    Roles follow the lasso's feature ranking, so a feature has the same color in every scene and film.
    With `--highlight`, all other features are "muted".

    Parameters
    ----------
    context : Context
        Supplies the study, the theme and the highlighted features.
    features : list of int
        The feature indices to style.
    model : Tuned, optional
        Replaces the lasso for the ranking if the study has no rows to fit.

    Returns
    -------
    list of (str, int)
        For each of `features`, its role and the number of higher-ranked `features` with the same role.
    """
    with context.suspend_fit_tracking():  # a color does not count as obeying an option of the lasso
        reference = model if model and not context.study.has_rows else context.study.lasso
        ranks = np.argsort(rank_features(reference.coefficients[get_simplifying_order(reference)]))
    palette, highlighted = context.theme.series, context.highlighted
    styles: dict[int, tuple[str, int]] = {}
    for feature in sorted(features, key=ranks.__getitem__):
        role = palette[ranks[feature] % len(palette)]
        repeat_count = sum(other_role == role for other_role, _ in styles.values())
        styles[feature] = ("muted", 0) if highlighted and feature not in highlighted else (role, repeat_count)
    return [styles[feature] for feature in features]
