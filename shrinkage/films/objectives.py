"""The Typst source and the names of an objective's terms, for the study's family and weights."""

from shrinkage.films.stage import Stage
from shrinkage.requirements import list_fit_options


def format_loss(stage: Stage) -> str:
    """Format the summed loss: the squared error, with sample weights s if there are any, or the deviance.

    Parameters
    ----------
    stage : Stage

    Returns
    -------
    str
        Typst math.
    """
    options = list_fit_options(stage.context)
    if "binomial" in options:
        return "inline(sum_i) s_i D_i (w)" if "weights" in options else "D(w)"
    return "inline(sum_i) s_i (y_i - x_i^top w)^2" if "weights" in options else "norm(y - X w)_2^2"


def format_penalty(stage: Stage, norm_order: int) -> str:
    """Format the penalty, with penalty factors v if there are any.

    Parameters
    ----------
    stage : Stage
    norm_order : {1, 2}
        1 for the lasso and 2 for ridge.

    Returns
    -------
    str
        Typst math.
    """
    if "penalty_factor" in list_fit_options(stage.context):
        return "lambda inline(sum_j) v_j " + ("abs(w_j)" if norm_order == 1 else "w_j^2")
    return "lambda norm(w)_1" if norm_order == 1 else "lambda norm(w)_2^2"


def get_term_names(stage: Stage) -> tuple[str, str]:
    """Return the localized names of the loss and of the penalty, which explain the symbols s and v."""
    say, options = stage.say, list_fit_options(stage.context)
    loss = say("path_film.deviance" if "binomial" in options else "lasso_film.error")
    penalty = say("path_film.penalty_with_factors" if "penalty_factor" in options else "lasso_film.penalty")
    return say("path_film.weighted", loss=loss) if "weights" in options else loss, penalty
