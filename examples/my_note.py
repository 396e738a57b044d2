"""The built-in lasso trace, with an arrow and a note of my own."""

from shrinkage.scenes import lasso_trace

READS = []  # declares no input files, so the output can be cached


def sweep(page):
    trace = lasso_trace.sweep(page)
    first = page.study.lasso.events[0]
    page.note(
        f"{page.names[first.feature]} goes first", first.lam, 0, on=page.axes["trace"], offset=(24, -32)
    )
    return trace
