"""The lasso's 5-fold error with standard errors, its minimum and the one-standard-error λ."""

from shrinkage.kit import Page
from shrinkage.views import cross_validation

GROUPS = "tutorial"


def still(page: Page) -> None:
    cross_validation.draw(page, page.study.lasso)
