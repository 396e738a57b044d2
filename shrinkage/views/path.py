"""A bar per {model} coefficient along the path, with the non-zero count or the held-out error."""

from shrinkage.kit import ModelTranslator, Page, Readout, Sweep, along, counted, format_norms
from shrinkage.models import Tuned
from shrinkage.panels import (
    Coefficients,
    Count,
    Error,
    arrange,
    describe_shrinkage,
    mention_choice,
    note_fit_conditions,
    what_is_dropped,
)

KIND = "sweep"


def draw(page: Page, model: Tuned) -> Sweep:
    """Draw the coefficient bars of `model`, with its non-zero count if it is sparse, and else its error.

    Parameters
    ----------
    page : Page
        An empty page.
    model : Tuned
        The model to draw, such as `page.study.lasso`.

    Returns
    -------
    Sweep
        One frame per fit.
    """
    with note_fit_conditions(page, model):
        sweep = _draw_sparse_path(page, model) if model.spec.is_sparse else _draw_dense_path(page, model)
    mention_choice(page, model, poster=sweep.poster)
    return sweep


def _draw_sparse_path(page: Page, model: Tuned) -> Sweep:
    page.title(what_is_dropped(page, model))
    Readout(page, counted(page, model), model=model, events=model.events)
    bars = Coefficients(model)
    is_vertical, error = bars.is_vertical(page), Error(model, optional=True) if model.has_errors else None
    if model.spec.parameter.is_integer and error:  # the parameter already is the count
        arrange(page, bars, error)
    else:
        # Horizontal bars leave a free column, which is tall enough for both the count and the error.
        count = Count(model, optional=True, compact=is_vertical)
        arrange(page, bars, count, None if is_vertical or page.settings.narrow else error)
    return along(page, model, shown=bars.drawn_features)


def _draw_dense_path(page: Page, model: Tuned) -> Sweep:
    translate = ModelTranslator(page, model)
    page.title(describe_shrinkage(page, model))
    fields = [format_norms(page, model)]
    if model.has_errors:
        fields.append([translate("curves.mse_is", error=page.say.number(error, 4)) for error in model.errors])
    Readout(page, *fields, model=model)
    arrange(page, Coefficients(model), Error(model, optional=True) if model.has_errors else None)
    page.facts[f"l{model.spec.norm_order}_norms"] = model.path.norms(model.spec.norm_order)
    return along(page, model)
