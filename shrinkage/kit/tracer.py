"""A curve that is drawn progressively during a sweep, direct labels, and a marker for the chosen fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from shrinkage.kit.label import Label
from shrinkage.kit.marks import mark
from shrinkage.kit.model_translator import ModelTranslator
from shrinkage.kit.page import BACKGROUND_ZORDER, Page
from shrinkage.layout.box import Box
from shrinkage.layout.curve_labels import lay_out_curve_labels
from shrinkage.models import Array, Tuned


class Tracer:
    """A faint complete curve, overlaid in color up to the current fit, which has a marker.

    Parameters
    ----------
    page : Page
        The page whose sweep updates the curve.
    axes : matplotlib.axes.Axes
        The axes to draw on, with their limits set.
    x, y : ndarray of shape (n_fits,)
        Each fit's point, in data coordinates.
    role : str
        The theme role of the curve.
    steps : bool
        Whether to draw a step function.
    shape : {"line", "dashed"}
        The line style. A dashed curve has a square marker.

    Attributes
    ----------
    line, dot : matplotlib.lines.Line2D
        The curve up to the current fit, and the marker.
    """

    def __init__(
        self,
        page: Page,
        axes: Axes,
        x: Array,
        y: NDArray[Any],
        role: str,
        *,
        steps: bool = False,
        shape: str = "line",
    ) -> None:
        self._x, self._y = x, y
        drawstyle = "steps-post" if steps else "default"
        full_curve = mark(
            page, x, y, shape, role, color=page.theme.faint, linewidth=1.2, drawstyle=drawstyle, zorder=1
        )
        self.line = mark(page, [], [], shape, role, drawstyle=drawstyle, zorder=3, gid="curve so far")
        self.dot = mark(page, [], [], "point", role, clip_on=False, zorder=4, gid="current point")
        if shape == "dashed":
            self.dot.set(marker="s", markersize=7)
        if steps:
            self.dot.set_zorder(2.5)  # above the line, the marker's edge would hide a short step
        for artist in (full_curve, self.line, self.dot):
            axes.add_artist(artist)
        self._axes = axes
        if all(tracked_axes is not axes for tracked_axes, _ in page.tracks):
            page.tracks.append((axes, x))
        page.follow(self.show)
        self.line.set_data(x, y)  # a still never calls `show`

    def show(self, fit_index: int) -> None:
        """Draw the curve up to the fit at `fit_index`."""
        self.line.set_data(self._x[: fit_index + 1], self._y[: fit_index + 1])
        self.dot.set_data(self._x[fit_index : fit_index + 1], self._y[fit_index : fit_index + 1])
        x_min, x_max = self._axes.get_xbound()
        self.dot.set_visible(bool(x_min <= self._x[fit_index] <= x_max))


def attach_curve_labels(
    page: Page, axes: Axes, labels: Sequence[Label], lines: Sequence[Array], obstacles: Sequence[Array] = ()
) -> None:
    """Keep each label beside the visible part of its line, whenever the layout or the limits change.

    Parameters
    ----------
    page : Page
        The page that contains `axes`.
    axes : matplotlib.axes.Axes
        The parent of `labels`.
    labels : sequence of Label
        A label whose line is outside the limits is hidden.
    lines, obstacles : sequence of ndarray of shape (n_vertices, 2)
        The polyline of each label, and others to avoid, in data coordinates.
    """
    widths = [page.typeface.measure_width(label.get_text(), bold=True) for label in labels]

    def lay_out_labels(area: Box) -> None:
        to_page = axes.transData - page.layout_transform
        page_lines, page_obstacles = (
            [np.nan_to_num(to_page.transform(line), posinf=1e4, neginf=-1e4) for line in group]
            for group in (lines, obstacles)
        )
        centers = lay_out_curve_labels(page_lines, widths, page_obstacles, area)
        for label, line, (x, y) in zip(labels, page_lines, centers, strict=True):
            is_visible = np.all((line.max(axis=0) >= area.corners[0]) & (line.min(axis=0) <= area.corners[2]))
            label.set(transform=page.layout_transform, position=(x, y), ha="center", visible=bool(is_visible))

    if labels:
        page.on_layout(axes, lay_out_labels)


def mark_chosen(page: Page, axes: Axes, model: Tuned) -> Label:
    """Draw a vertical line at the chosen parameter value, labelled above the axes.

    Parameters
    ----------
    page : Page
        The page that contains `axes`. It needs one free line of text above them.
    axes : matplotlib.axes.Axes
        Axes whose x is the model's parameter.
    model : Tuned
        The model whose selection is marked.

    Returns
    -------
    Label
        The label's artist.
    """
    axes.axvline(model.best_lambda, color=page.theme.marks["chosen"], linewidth=1.4, zorder=1.5)
    translate, area = ModelTranslator(page, model), page.get_data_area(axes)
    text = translate("common.chosen_lambda", lam=translate.format_parameter_at(model.best))
    x, _ = (axes.transData - page.layout_transform).transform((model.best_lambda, axes.get_ylim()[1]))
    label = page.label(
        text, x, area.top + 2, role="chosen", ha="center", va="bottom", zorder=BACKGROUND_ZORDER
    )
    label.clamp_horizontally(area.left, area.right)
    return label
