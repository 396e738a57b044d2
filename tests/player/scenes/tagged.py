"""Markers and lines that are tagged with feature indices, and a draggable λ axis."""

import numpy as np

from shrinkage.kit.sweep import Sweep
from shrinkage.kit.tags import tag


def sweep(page):
    lasso = page.study.lasso
    weights, lambdas = lasso.coefficients, lasso.lambdas
    features = range(weights.shape[1])
    colors = [page.theme.marks[page.theme.series[j % len(page.theme.series)]] for j in features]
    x_limit = 1.1 * abs(weights).max()
    marker_axes = page.root.add_axes((0.05, 0.1, 0.3, 0.8), xlim=(-x_limit, x_limit), xticks=[], yticks=[])
    line_axes = page.root.add_axes((0.45, 0.1, 0.5, 0.8), xscale="log", xticks=[], yticks=[])
    line_axes.minorticks_off()
    markers = tag(marker_axes.scatter(weights[0], features, s=200, c=colors), features, weights)
    for j in features:
        tag(line_axes.plot(lambdas, weights[:, j], color=colors[j])[0], [j], weights[:, j])
    cursor = line_axes.axvline(lambdas[0], color=page.theme.marks["ink"])
    page.tracks.append((line_axes, lambdas))

    def show_fit(fit):
        markers.set_offsets(np.column_stack([weights[fit], features]))
        cursor.set_xdata([lambdas[fit]] * 2)

    captions = [f"fit {fit}" for fit in range(len(lambdas))]
    return Sweep(show_fit, captions, poster=1, features=page.table.features, coefficients=weights)
