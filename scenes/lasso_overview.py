"""Four panels at one λ: the lasso's bars, their trace, the errors, and predicted against actual."""

from shrinkage.kit import ModelTranslator, Page, Readout, Sweep, along, counted, select_labelled_features
from shrinkage.panels import (
    ClassProbabilities,
    Coefficients,
    Error,
    Predictions,
    Trace,
    arrange,
    is_no_better_than_least_squares,
    mention_choice,
    note_fit_conditions,
    what_is_dropped,
)

GROUPS = "lasso"


def sweep(page: Page) -> Sweep:
    lasso = page.study.lasso
    title_key = "findings.trade_no_use" if is_no_better_than_least_squares(lasso) else "findings.trade"
    page.title(ModelTranslator(page, lasso)(title_key))
    Readout(page, counted(page, lasso), model=lasso, events=lasso.events)
    bars = Coefficients(lasso, colored_features=select_labelled_features(page, lasso))
    scatter_panel = ClassProbabilities if page.study.family == "binomial" else Predictions
    with note_fit_conditions(page, lasso):
        arrange(
            page,
            bars,
            Trace(lasso, labelled=False, optional=True),
            Error(lasso, training=True, optional=True),
            scatter_panel(lasso, "validation" if len(page.study.validation) else "train", optional=True),
        )
    if "error" not in page.axes:  # the title above is about that panel
        page.title(what_is_dropped(page, lasso))
    result = along(page, lasso, shown=bars.drawn_features)
    mention_choice(page, lasso, poster=result.poster)
    return result
