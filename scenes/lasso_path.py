"""The lasso's coefficient bars reach zero one by one as λ rises, with the non-zero count."""

from shrinkage.kit import Page, Sweep
from shrinkage.views import path

GROUPS = "lasso"


def sweep(page: Page) -> Sweep:
    return path.draw(page, page.study.lasso)
