"""A line per lasso coefficient against λ, marked where it reaches zero."""

from shrinkage.kit import Page, Sweep
from shrinkage.views import trace

GROUPS = "lasso tutorial"


def sweep(page: Page) -> Sweep:
    return trace.draw(page, page.study.lasso)
