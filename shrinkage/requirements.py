"""Helpers with which a scene that computes its own statistics honours or rejects the fit options."""

from collections.abc import Sequence

from shrinkage.context import Context
from shrinkage.errors import Unsuitable
from shrinkage.models import Array, Tuned, to_dense

__all__ = [
    "get_weighted_rows",
    "list_fit_options",
    "reject_fit_options",
    "require_chosen_fit",
    "sort_by_features_option",
]

_REJECTION_MESSAGES = {
    "binomial": "This scene shows squared error, so it does not support a two-class target. "
    "Pass --family gaussian to fit the classes by least squares.",
    "weights": "This scene does not support sample weights. Remove --weights.",
    "penalty_factor": "This scene penalises all features equally. Remove --penalty-factor.",
}


def list_fit_options(context: Context) -> list[str]:
    """List the ways in which the fits differ from unweighted least squares with a uniform penalty.

    Parameters
    ----------
    context : Context
        A page, or `stage.context`.

    Returns
    -------
    list of {"binomial", "weights", "penalty_factor"}
    """
    data = context.study.data
    is_used = {
        "binomial": context.study.family == "binomial",
        "weights": data.sample_weight is not None,
        "penalty_factor": data.penalty_factor is not None,
    }
    return [option for option in is_used if is_used[option]]


def reject_fit_options(context: Context, *options: str) -> None:
    """Check that the fits use none of `options`.

    Parameters
    ----------
    context : Context
        A page, or `stage.context`.
    *options : {"binomial", "weights", "penalty_factor"}
        What the scene does not support.

    Raises
    ------
    Unsuitable
        If one is in use. A group then skips the scene.
    """
    for option in list_fit_options(context):
        if option in options:
            raise Unsuitable(_REJECTION_MESSAGES[option])


def require_chosen_fit(*models: Tuned) -> None:
    """Check that each model has a chosen fit.

    Parameters
    ----------
    *models : Tuned
        The models whose chosen fit the scene shows.

    Raises
    ------
    Unsuitable
        With `--choose none`.
    """
    if any(model.rule is None for model in models):
        raise Unsuitable("This scene shows the chosen fit, so it does not support --choose none.")


def get_weighted_rows(context: Context, features: Sequence[int]) -> tuple[Array, Array]:
    """Get rows whose unweighted squared error equals the weighted squared error of the training rows.

    Parameters
    ----------
    context : Context
        A page, or `stage.context`.
    features : sequence of int
        The indices of the columns.

    Returns
    -------
    X : ndarray of shape (n_rows, len(features))
    y : ndarray of shape (n_rows,)
        Without sample weights, the training rows. With them, they are for fitting and not for plotting.
    """
    train, problem = context.study.train, context.study.problem
    y = train.y if train.sample_weight is None else problem.y_mean + problem.y_scale * problem.target
    return to_dense(problem.X[:, list(features)]), y


def sort_by_features_option(context: Context, features: Sequence[int]) -> list[int]:
    """Sort features as `--features` lists them, so that the first is on the x axis.

    Parameters
    ----------
    context : Context
        A page, or `stage.context`.
    features : sequence of int
        Feature indices. Those that `--features` does not name keep their order.

    Returns
    -------
    list of int
    """
    ranks, table = {name: rank for rank, name in enumerate(context.settings.data.features)}, context.table
    return sorted(
        features, key=lambda j: ranks.get(table.features[j], ranks.get(table.origins[j][0], len(ranks)))
    )
