"""The lasso's validation error against λ, with its valley magnified."""

from shrinkage.kit import Page
from shrinkage.panels import Error, arrange, where_error_is_least

GROUPS = "lasso"


def still(page: Page) -> None:
    lasso = page.study.lasso
    finding, detail = where_error_is_least(page, lasso)
    page.title(finding)
    page.subtitle(detail)
    arrange(page, Error(lasso, traced=False))
