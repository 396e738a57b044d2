"""Ridge's predictions against the actual values of the test rows."""

from shrinkage.kit import Page
from shrinkage.panels import Predictions, arrange, how_well_it_predicts

GROUPS = "ridge"


def still(page: Page) -> None:
    ridge = page.study.ridge
    finding, scores = how_well_it_predicts(page, ridge)
    page.title(finding)
    arrange(page, Predictions(ridge, "test", fit=ridge.best, scores=scores))
