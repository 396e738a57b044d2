"""Several curves that update with a sweep, each with a direct label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.marks import get_line_style, mark
from shrinkage.kit.page import Page
from shrinkage.kit.tags import tag
from shrinkage.kit.tracer import Tracer, attach_curve_labels
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.axes import Rule
from shrinkage.layout.box import Box
from shrinkage.layout.scales import Scale
from shrinkage.models import Array
from shrinkage.panels.composition import Panel


class Curve(NamedTuple):
    """One curve of a `LabelledCurves` panel.

    Parameters
    ----------
    name : str
        The curve's label.
    values : ndarray of shape (n_fits,)
        Each fit's y coordinate.
    role : str
        The theme role.
    dash_index : int
        Selects the dash pattern: the second value of a `feature_looks` item.
    features : sequence of int
        The feature that the curve represents, if any, for highlighting in the player.
    """

    name: str
    values: Array
    role: str
    dash_index: int = 0
    features: Sequence[int] = ()


@dataclass
class LabelledCurves(Panel):
    """Curves with direct labels, drawn progressively in `page.axes["curves"]`.

    Parameters
    ----------
    x_values : ndarray of shape (n_fits,)
        Each fit's x coordinate.
    curves : sequence of Curve
        The curves in drawing order.
    x, y : Scale
        The axes.
    heading : str
        The label above the y axis.
    rules : sequence of Rule
        Vertical lines.
    optional : bool
        Whether `arrange` may omit the panel from a small page.
    """

    name = "curves"
    x_values: Array
    curves: Sequence[Curve]
    x: Scale
    y: Scale
    heading: str
    rules: Sequence[Rule] = ()
    optional: bool = False

    def wish(self, page: Page) -> Wish:
        return Wish(300, 230, 170, 120)

    def draw(self, page: Page, box: Box) -> None:
        axes = panel(page, box, self.x, self.y, heading=self.heading, rules=self.rules, name=self.name)
        labels, max_width = [], 0.8 * page.get_data_area(axes).width
        for curve in self.curves:
            tracer = Tracer(page, axes, self.x_values, curve.values, curve.role)
            linestyle = get_line_style(page, curve.role, curve.dash_index)
            tracer.line.set(linestyle=linestyle)
            # The untraced part is colored too, so that curves are distinguishable where they cross.
            full_curve = mark(page, self.x_values, curve.values, "line", curve.role, linestyle=linestyle)
            axes.add_artist(full_curve).set(linewidth=1.2, alpha=0.55, zorder=1.1)
            text = page.typeface.shorten_text(curve.name, max_width, bold=True)
            labels.append(page.label(text, 0, 0, on=axes, role=curve.role, bold=True, zorder=-1))
            for artist in (tracer.line, tracer.dot, labels[-1]):
                tag(artist, curve.features, curve.values, self.heading)
        lines = [np.c_[self.x_values, curve.values] for curve in self.curves]
        rule_lines = [np.array([(rule.at, self.y.low), (rule.at, self.y.high)]) for rule in self.rules]
        attach_curve_labels(page, axes, labels, lines, rule_lines)
