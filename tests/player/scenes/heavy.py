"""A scatter plot whose points all move, which exceeds the SVG size limits."""

import numpy as np

from shrinkage.kit.sweep import Sweep

FIT_COUNT = 30


def sweep(page):
    axes = page.root.add_axes(
        (0.05, 0.05, 0.9, 0.9), xlim=(-3, FIT_COUNT + 3), ylim=(-4, 4), xticks=[], yticks=[]
    )
    points = np.random.default_rng(0).normal(size=(3000, 2))
    collections = [axes.scatter(*part.T, s=9, color=["C0", "C2"] * 500) for part in np.split(points, 3)]
    page.tracks.append((axes, np.arange(FIT_COUNT)))

    def show_fit(fit):
        for collection, part in zip(collections, np.split(points, 3), strict=True):
            collection.set_offsets(part + np.array([fit, 0]))

    return Sweep(show_fit, [f"fit {fit}" for fit in range(FIT_COUNT)], poster=2)
