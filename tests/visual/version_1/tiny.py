"""The scene of the frozen version-1 baseline beside it. Neither may ever be changed."""

import numpy as np

from shrinkage.kit import Sweep


def sweep(page):
    page.figure.set_facecolor("white")
    axes = page.figure.add_axes((0.1, 0.1, 0.8, 0.6), xlim=(0.5, 20), ylim=(0, 4), xscale="log")
    axes.set_axis_off()
    lambdas, values = np.array([1, 2, 4, 8]), [3, 2.5, 1, 0]
    axes.plot(np.geomspace(1, 8, 200), np.linspace(3, 0, 200), color="grey", linewidth=2)
    (line,) = axes.plot([], [], color="blue", linewidth=4, solid_capstyle="round")
    value = page.label("", 350, 340, size=40, ha="center")

    def show(fit):
        line.set_data(lambdas[: fit + 1], values[: fit + 1])
        line.set_linestyle("--" if fit == 1 else "-")
        value.set(text=str(values[fit]), color="black", visible=fit != 2)

    return Sweep(show, [f"fit {fit}" for fit in range(4)], poster=0, lambdas=lambdas)
