"""The ROC curve of the chosen {model} fit on the test rows, beside the unpenalised fit's."""

from shrinkage.kit import Page
from shrinkage.models import Tuned
from shrinkage.panels import Roc, arrange, note_fit_conditions

KIND = "still"
DATA = "breast_cancer"


def draw(page: Page, model: Tuned) -> None:
    """Draw the ROC curve of `model` on the test rows.

    Parameters
    ----------
    page : Page
        An empty page.
    model : Tuned
        The model to draw, such as `page.study.lasso`.

    Raises
    ------
    Unsuitable
        If the family is not binomial, or the test rows lack a class.
    """
    panel = Roc(page, model)
    page.title(panel.title)
    with note_fit_conditions(page, model, *panel.notes):
        arrange(page, panel)
