"""Ridge's validation error against λ, with its minimum magnified."""

from shrinkage.kit import Page
from shrinkage.views import validation

GROUPS = "ridge"


def still(page: Page) -> None:
    validation.draw(page, page.study.ridge)
