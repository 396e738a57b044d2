"""The soft-thresholding operator beside ridge's proportional shrinkage, and each penalty's gradient."""

import numpy as np

from shrinkage.kit import Box, Page, Scale, Wish, mark, panel
from shrinkage.models import textbook
from shrinkage.panels import Panel, arrange

GROUPS = "lasso tutorial"
ANY_TABLE = False
LAMBDA, AXIS_LIMIT = 1.0, 3.0
LINE_STYLES: dict[str, dict[str, object]] = {
    "ols": {"linewidth": 1},
    "ridge": {"dashes": (3.2, 1.8)},
    "lasso": {"linewidth": 3},
}
LABEL_OFFSETS = {"ols": 1, "ridge": -3, "lasso": 1}  # vertical, in layout units


def still(page: Page) -> None:
    """Draw both shrinkage operators and both penalty gradients at λ = 1."""
    page.title(page.say("soft_threshold.title"))
    arrange(page, OperatorPanel(), PenaltyGradientPanel())
    page.facts.update(lam=LAMBDA, rows={})


class OperatorPanel(Panel):
    """The penalized coefficient as a function of the OLS coefficient z, for one unit-norm feature."""

    name = "operator"

    def wish(self, page: Page) -> Wish:
        return Wish(360, 300, 250, 190)

    def draw(self, page: Page, box: Box) -> None:
        say, z = page.say, np.array([-AXIS_LIMIT, -LAMBDA, LAMBDA, AXIS_LIMIT])
        curves = {"ols": z, "ridge": z / (1 + LAMBDA), "lasso": textbook.soft_threshold(z, LAMBDA)}
        label_width = max(page.typeface.measure_width(say(f"common.{role}"), bold=True) for role in curves)
        ticks = {-LAMBDA: f"−{say.symbol}", 0: "0", LAMBDA: say.symbol}
        x = Scale(-AXIS_LIMIT, AXIS_LIMIT, say("soft_threshold.before"), ticks=ticks)
        y = Scale(-AXIS_LIMIT, AXIS_LIMIT, ticks=[0])
        axes = panel(
            page,
            box,
            x,
            y,
            heading=say("soft_threshold.after"),
            right=box.right - label_width - 5,
            name="operator",
        )
        axes.axvspan(-LAMBDA, LAMBDA, color=page.theme.tint, linewidth=0)
        axes.axhline(0, color=page.theme.faint, linewidth=0.75)
        for role, w in curves.items():
            axes.add_artist(mark(page, z, w, "line", role, **LINE_STYLES[role]))
            page.label(
                say(f"common.{role}"),
                AXIS_LIMIT,
                w[-1],
                on=axes,
                role=role,
                bold=True,
                offset=(5, LABEL_OFFSETS[role]),
            )
        page.label(
            say("soft_threshold.dead_zone"), 0, 0.95 * AXIS_LIMIT, on=axes, role="zero", ha="center", va="top"
        )
        page.mention(say("soft_threshold.alt_operator"))


class PenaltyGradientPanel(Panel):
    """The derivative of each penalty: λ for λ|w|, and 2λ|w| for λw²."""

    optional = True
    name = "pull"

    def wish(self, page: Page) -> Wish:
        return Wish(300, 250, 240, 190)

    def draw(self, page: Page, box: Box) -> None:
        say, w = page.say, np.array([0.0, 1.0])
        x = Scale(0, 1, say("soft_threshold.size"), ticks=[0])
        y = Scale(0, 2.1 * LAMBDA, ticks={0: "0", LAMBDA: say.symbol})
        axes = panel(page, box, x, y, heading=say("soft_threshold.slope"), name="pull")
        axes.add_artist(mark(page, w, 2 * LAMBDA * w, "line", "ridge", **LINE_STYLES["ridge"]))
        axes.add_artist(mark(page, w, [LAMBDA, LAMBDA], "line", "lasso", **LINE_STYLES["lasso"]))
        # The labels go in the two corners that the L2 penalty's line does not cross.
        page.label(
            say("soft_threshold.lasso_pull"), 0, LAMBDA, on=axes, role="lasso", va="bottom", offset=(8, 6)
        )
        ridge_text = page.typeface.wrap_text(
            say("soft_threshold.ridge_pull"), 0.7 * page.get_data_area(axes).width
        )
        page.label(ridge_text, 0.28, 0.56 * LAMBDA, on=axes, role="ridge", va="top", offset=(6, -4))
        page.mention(say("soft_threshold.alt_pull"))
