"""The built-in lasso trace, with my own range, ticks and labels."""

from shrinkage.scenes import lasso_trace

READS = []  # declares no input files, so the output can be cached


def sweep(page):
    trace = lasso_trace.sweep(page)
    axes = page.main_axes
    axes.set(xlim=(0.5, 60), ylim=(-15, 35), ylabel="β")
    axes.set_xticks([1, 5, 25])
    axes.grid(axis="y")
    return trace
