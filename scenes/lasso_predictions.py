"""The lasso's predictions against the actual values of the test rows."""

from shrinkage.kit import Page
from shrinkage.views import predictions

GROUPS = "lasso"


def still(page: Page) -> None:
    predictions.draw(page, page.study.lasso)
