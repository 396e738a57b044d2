"""How far the lasso's predictions miss on the test rows."""

import numpy as np

from shrinkage.kit import Scale, panel, span

READS = []  # declares no input files, so the output can be cached
STRINGS = {
    "en": {"title": "Half of the lasso's predictions miss by {error} or less", "x": "error", "y": "rows"},
    "es": {"title": "La mitad de las predicciones falla por {error} o menos", "x": "error", "y": "filas"},
    "zh": {"title": "一半预测的误差不超过 {error}", "x": "误差", "y": "样本数"},
}


def still(page):
    test = page.study.test
    errors = page.study.lasso.best_fit.predict(test.X) - test.y
    counts, edges = np.histogram(errors, bins=12)
    page.title(page.say("title", error=page.say.number(np.median(abs(errors)))))
    rows = Scale(0, 1.05 * counts.max(), page.say("y"), whole=True)
    axes = panel(page, page.free, span(edges, page.say("x")), rows, grid=True)
    axes.bar(edges[:-1], counts, 0.94 * np.diff(edges), align="edge", color=page.theme.marks["lasso"])
