"""The lasso's bars, beside the error that chooses among them."""

from shrinkage.kit import Readout, along, counted
from shrinkage.panels import Coefficients, Error, arrange, what_is_dropped

READS = []  # declares no input files, so the output can be cached


def sweep(page):
    lasso = page.study.lasso
    page.title(what_is_dropped(page, lasso))
    Readout(page, counted(page, lasso), model=lasso, events=lasso.events)
    arrange(page, Coefficients(lasso), Error(lasso))
    return along(page, lasso)
