"""The elastic net's constraint region from L1 ratio 0 to 1, tangent to one contour of the loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

from shrinkage.kit.legend import Entry, key
from shrinkage.kit.marks import fill
from shrinkage.kit.page import Page
from shrinkage.kit.plane import Plane
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.models import L1RatioPath
from shrinkage.panels.composition import Panel

MARKER_SHAPES = {"ridge": "ring", "lasso": "diamond", "elastic_net": "point"}


@dataclass
class ElasticNetRegion(Panel):
    """The constraint region and its solution, which moves along the contour from ridge's to the lasso's.

    Parameters
    ----------
    path : L1RatioPath
    names : sequence of str
        The display names of the two features.
    optional : bool
        Whether `arrange` may omit the panel from a small page.
    """

    path: L1RatioPath
    names: Sequence[str]
    optional: bool = False
    name = "region"

    def wish(self, page: Page) -> Wish:
        return Wish(300, 310, 200, 190)

    def draw(self, page: Page, box: Box) -> None:
        path, w, color = self.path, self.path.coefficients, page.theme.marks["elastic_net"]
        entries = [Entry(page.say(f"common.{model}"), model, shape) for model, shape in MARKER_SHAPES.items()]
        box = key(page, *entries, box=box)
        key(
            page,
            Entry(page.say("geometry.contours"), "ink", "line"),
            box=box.take_bottom(LINE_HEIGHT + 3).inset(top=5),
        )
        visible_points = np.vstack([path.outlines[0], path.outlines[-1], 1.45 * w[-1]])
        plane = Plane(page, box, self.names, visible_points, equal=True, name="region")
        plane.add_line("ink", path.pair.contour(w[-1], 721), linewidth=1.6, zorder=1.5, gid="contour")
        sign_y = -1 if w[0, 1] < 0 else 1
        for model, index in ("ridge", 0), ("lasso", -1):
            plane.add_line(model, path.outlines[index], linewidth=1.3, zorder=2.2)
            style: dict[str, Any] = {
                "markersize": 10,
                "markeredgewidth": 2,
                "markerfacecolor": page.theme.background,
            }
            plane.add_line(model, w[index], MARKER_SHAPES[model], zorder=3, **style)
        region = fill(page, [], "elastic_net", facecolors=to_rgba(color, 0.16), hatch=None, gid="region")
        plane.axes.add_artist(region).set(zorder=2, edgecolor=color, linewidth=1)
        solution_marker = plane.add_line("elastic_net", shape="point", markersize=10, zorder=5, gid="touch")
        text, label_y = page.say("elastic_net_mix.region"), -0.3 * sign_y * np.abs(w[-1]).max()
        page.label(text, 0, label_y, on=plane.axes, role="elastic_net", halo=True, ha="center")

        def show_fit(index: int) -> None:
            region.set_verts([path.outlines[index]])
            plane.set_points(solution_marker, w[index])

        page.follow(show_fit)
