"""Plain matplotlib, with one panel for each artist type that the recorder supports."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle, Rectangle
from matplotlib.patheffects import withStroke

from shrinkage.kit.sweep import Sweep


def sweep(page):
    page.root.set_layout_engine("constrained")
    panels = page.root.subplots(2, 4).ravel()
    clips, hatches, dots, markers, images, texts, meshes, changes = panels
    for axes in panels[:-1]:
        axes.set(xticks=[], yticks=[])
    x = np.linspace(0, 1, 30)
    grid = np.add.outer(np.sin(6 * x), np.cos(5 * x))

    (wave,) = clips.plot(x, np.sin(12 * x) - 0.4, linewidth=6, linestyle="--")
    band = clips.add_patch(Rectangle((0, -1), 1, 0.9, color="C2", alpha=0.6))
    band.set_clip_path(Circle((0.5, 0.3), 0.3, transform=clips.transAxes))
    clips.set(ylim=(-1, 1))
    bars = hatches.bar(
        range(3), [1, 2, 3], hatch=["//", "o", "x"], color=["C0", "none", "C1"], edgecolor="C2"
    )
    sizes = 400 * x
    scatter = dots.scatter(
        np.where(x < 0.1, np.nan, x), np.cos(9 * x), s=sizes, c=x, cmap="cool", edgecolors="C2", alpha=0.7
    )
    dots.add_collection(
        LineCollection([[(0, 0), (2, 1)], [(0, 1), (2, -3)]], colors=["C0", "C3"], linewidths=4)
    )
    dots.set(xlim=(0, 0.9), ylim=(-1, 1))
    (stars,) = markers.plot(x[::3], x[::3] ** 2, "*", markersize=18, markerfacecolor="C4")
    markers.errorbar([0.2, 0.8], [0.7, 0.2], yerr=0.1, fmt="^", capsize=6, markersize=12, label="legend")
    markers.set(xlim=(0, 0.9), ylim=(0, 1))
    markers.legend(loc="upper left")
    image = images.imshow(grid, aspect="equal")
    label = texts.text(0.9, 0.8, "", ha="right", fontweight="bold")
    texts.text(0.1, 0.1, "two <b>\nlines & 年", rotation=30)
    texts.text(0.5, 0.05, r"$\sqrt{x^2}$", parse_math=True, fontsize=20)
    texts.text(
        0.05, 0.6, "serif", family="DejaVu Serif", path_effects=[withStroke(linewidth=4, foreground="C1")]
    )
    texts.annotate(
        "", (0.9, 0.3), (0.6, 0.7), arrowprops={"arrowstyle": "-|>", "color": "C3", "linewidth": 3}
    )
    meshes.pcolormesh(grid, shading="gouraud")
    meshes.contour(grid, colors="C2", linewidths=3)
    changes.set_title("title")
    added_artists = []

    def show_fit(fit):
        wave.set_ydata(np.sin(12 * x + fit) - 0.4)
        bars[0].set_height(1 + fit)
        scatter.set_sizes(sizes / (1 + fit))
        stars.set_ydata(x[::3] ** (2 + fit))
        image.set_data(np.roll(grid, 7 * fit, axis=0))
        label.set_text(f"fit 111{fit}")
        while added_artists:
            added_artists.pop().remove()
        added_artists.extend(
            changes.fill_between([step, step + 0.8], 0, 1 + step, color="C0") for step in range(fit)
        )
        changes.set(xlim=(0, 1 + fit), ylim=(0, 3), xticks=range(2 + fit), yticks=[1, 2])

    return Sweep(show_fit, ["one", "two", "three"], poster=1)
