"""A line per {model} coefficient along the path, marked where it reaches or crosses zero."""

from dataclasses import replace

from shrinkage.kit import (
    ModelTranslator,
    Page,
    Readout,
    Sweep,
    along,
    counted,
    format_feature_list,
    format_norms,
)
from shrinkage.models import Tuned
from shrinkage.panels import (
    Trace,
    arrange,
    describe_exits,
    describe_shrinkage,
    mention_choice,
    note_fit_conditions,
)

KIND = "sweep"


def draw(page: Page, model: Tuned) -> Sweep:
    """Draw the coefficient lines of `model`.

    Parameters
    ----------
    page : Page
        An empty page. `page.settings.axis` selects the x axis.
    model : Tuned
        The model to draw, such as `page.study.lasso`.

    Returns
    -------
    Sweep
        One frame per fit. The poster is the last frame, in which the lines are complete.
    """
    with note_fit_conditions(page, model):
        sweep = _draw_sparse_trace(page, model) if model.spec.is_sparse else _draw_dense_trace(page, model)
    sweep = replace(sweep, poster=len(sweep) - 1)
    mention_choice(page, model, poster=sweep.poster)
    return sweep


def _draw_sparse_trace(page: Page, model: Tuned) -> Sweep:
    page.title(describe_exits(page, model))
    Readout(page, counted(page, model), model=model, events=model.events, summarize=True)
    trace = Trace(model)
    arrange(page, trace)
    return along(page, model, shown=trace.labelled_features)


def _draw_dense_trace(page: Page, model: Tuned) -> Sweep:
    translate, crossings = ModelTranslator(page, model), model.path.crossings
    crossing_features = sorted({crossing.feature for crossing in crossings})
    if model.spec.parameter.is_integer:
        page.title(describe_shrinkage(page, model))
    elif crossing_features:
        page.title(translate("findings.crosses", n=len(crossing_features)))
    else:
        page.title(translate("findings.stays_clear", n=int(model.coefficients.any(axis=0).sum())))
    Readout(page, format_norms(page, model), model=model, events=crossings, summarize=True)
    trace = Trace(model)
    arrange(page, trace)
    if crossing_features:
        names = format_feature_list(page, crossing_features)
        page.mention(translate("traces.alt_crossing", names=names, n=len(crossing_features)))
    page.facts["crossing"] = [page.table.features[feature] for feature in crossing_features]
    page.facts[f"l{model.spec.norm_order}_norms"] = model.path.norms(model.spec.norm_order)
    sweep = along(page, model)
    crossing_fits = (crossing.fit for crossing in crossings if crossing.feature in trace.labelled_features)
    return replace(sweep, pauses={*sweep.pauses, *crossing_fits})
