"""A line per ridge coefficient against λ: all converge to zero, and none stays exactly zero."""

from shrinkage.kit import Page, Sweep
from shrinkage.views import trace

GROUPS = "ridge"


def sweep(page: Page) -> Sweep:
    return trace.draw(page, page.study.ridge)
