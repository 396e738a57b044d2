"""The predictions of the chosen {model} fit against the actual values or classes of the test rows."""

from shrinkage.kit import Page
from shrinkage.models import Tuned
from shrinkage.panels import (
    ClassProbabilities,
    Panel,
    Predictions,
    arrange,
    describe_test_scores,
    note_fit_conditions,
)

KIND = "still"


def draw(page: Page, model: Tuned) -> None:
    """Draw the test predictions of the chosen fit of `model`.

    Parameters
    ----------
    page : Page
        An empty page.
    model : Tuned
        The model to draw, such as `page.study.lasso`.

    Raises
    ------
    Unsuitable
        If the split has no test rows.
    """
    panel: Panel
    if page.study.family == "binomial":
        panel = ClassProbabilities(model, "test", fit=model.best)
        title = panel.describe_counts(page)
    else:
        title, scores = describe_test_scores(page, model)
        panel = Predictions(model, "test", fit=model.best, scores=scores)
    page.title(title)
    with note_fit_conditions(page, model, names_class=False):
        arrange(page, panel)
