"""The observed rate against the probability that {model} predicts, at a weak, the chosen and a strong λ."""

from shrinkage.kit import Page
from shrinkage.models import Tuned
from shrinkage.panels import Calibration, arrange, note_fit_conditions

KIND = "still"
DATA = "breast_cancer"


def draw(page: Page, model: Tuned) -> None:
    """Draw the calibration curves of `model` on the test rows.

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
    panel = Calibration(page, model)
    page.title(panel.title)
    with note_fit_conditions(page, model, page.say("classifier.bins")):
        arrange(page, panel)
