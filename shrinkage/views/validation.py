"""The held-out error of {model} along the path, with a shallow optimum magnified."""

from shrinkage.kit import Page
from shrinkage.models import Tuned
from shrinkage.panels import Error, arrange, describe_error_optimum, note_fit_conditions

KIND = "still"


def draw(page: Page, model: Tuned) -> None:
    """Draw the held-out error curve of `model`.

    Parameters
    ----------
    page : Page
        An empty page.
    model : Tuned
        The model to draw, such as `page.study.lasso`.

    Raises
    ------
    UnavailableError
        If the model's path was supplied without data.
    """
    title, subtitle = describe_error_optimum(page, model)
    page.title(title)
    page.subtitle(subtitle)
    with note_fit_conditions(page, model):
        arrange(page, Error(model, traced=False))
