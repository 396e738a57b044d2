"""Each feature's covariance with the lasso's residual, against the threshold λ that bounds it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.choice import select_poster_index
from shrinkage.kit.edge_labels import add_row_labels
from shrinkage.kit.legend import Entry, key
from shrinkage.kit.marks import add_reference_line, fill
from shrinkage.kit.page import Page
from shrinkage.kit.tags import tag
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.features import prioritize_highlighted
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import Scale
from shrinkage.models import Array, Tuned
from shrinkage.panels.composition import Panel

MAX_ROW_COUNT, MIN_ROW_HEIGHT, PREFERRED_ROW_HEIGHT, PADDING = 24, 14.4, 24, 8
TEXT_HEIGHT = 3.2 * LINE_HEIGHT  # of the headings and the x axis
MAX_BAR_THICKNESS = 30


@dataclass
class ResidualCovariances(Panel):
    """A bar per penalised feature, of |covariance| / (λ × penalty factor), in `page.axes["pulls"]`.

    Parameters
    ----------
    model : Tuned
        The lasso.
    covariances : ndarray of shape (n_fits, n_features)
        The result of `compute_residual_covariances`.

    Attributes
    ----------
    shown : list of int
        The features that have a row; set by `draw`.
    """

    model: Tuned
    covariances: Array
    shown: list[int] = field(default_factory=list, init=False)
    name = "pulls"

    @property
    def ratios(self) -> Array:
        """Each |covariance| as a fraction of its threshold, or NaN for an unpenalised feature."""
        factors = self.model.estimator.data.penalty_factor
        divisors = 1 if factors is None else np.where(factors > 0, factors, np.nan)
        return np.asarray(np.abs(self.covariances) / self.model.lambdas[:, None] / divisors)

    def wish(self, page: Page) -> Wish:
        return Wish(660, np.clip(len(page.names), 6, MAX_ROW_COUNT) * PREFERRED_ROW_HEIGHT + TEXT_HEIGHT)

    def draw(self, page: Page, box: Box) -> None:
        say, model, measure_width = page.say, self.model, page.typeface.measure_width
        shown = self.shown = self._select_rows(page, box)
        w, ratios, rows = model.coefficients[:, shown], self.ratios[:, shown], range(len(shown))
        names = page.typeface.fit_names([page.names[j] for j in shown], min(0.4 * box.width, 165))
        statuses = {True: say("lasso_pull.active"), False: say("lasso_pull.inactive")}
        status_width = PADDING + max(measure_width(text, bold=True) for text in statuses.values())
        has_values = not page.is_small and not page.is_hidden("values")
        value_width = has_values * max(measure_width(say("common.coefficient")), 72)
        suffix = "" if model.estimator.data.penalty_factor is None else "_for_factors"
        ticks = {0: "0", 0.5: f"{say.symbol}/2", 1: say.symbol}
        axes = panel(
            page,
            box,
            Scale(0, 1.005, say(f"lasso_pull.covariance{suffix}"), ticks=ticks),
            Scale(len(shown) - 0.5, -0.5, ticks=(), line=False),
            margins={
                "left": max(map(measure_width, names)) + PADDING,
                "right": status_width + value_width,
                "top": LINE_HEIGHT,
            },
            name="pulls",
        )
        add_reference_line(page, axes, x=1, shape="line", role="ink", linewidth=2, zorder=3, gid="threshold")
        above: dict[str, Any] = {"on": axes, "va": "bottom", "ha": "right", "zorder": -1}
        text = say("lasso_pull.threshold")
        page.label(text, 1, 1, transform=axes.get_xaxis_transform(), bold=True, offset=(1, 2), **above)
        value_offset = status_width + value_width
        if has_values:
            page.label(
                say("common.coefficient"), 1, 1, transform=axes.transAxes, offset=(value_offset, 2), **above
            )
        beside: dict[str, Any] = {"on": axes, "transform": axes.get_yaxis_transform()}
        add_row_labels(page, axes, names, PADDING - 2, features=shown, ha="right")
        status_labels = [page.label("", 1, row, bold=True, offset=(PADDING, 0), **beside) for row in rows]
        value_labels = [
            page.label("", 1, row, ha="right", offset=(value_offset, 0), **beside)
            for row in rows
            if has_values
        ]
        bars = fill(page, [], model.name, hatch=None, zorder=2, gid="pulls")
        axes.add_artist(tag(bars, shown, self.covariances[:, shown], say("lasso_pull.covariance_briefly")))
        half_height = min(0.36, MAX_BAR_THICKNESS / 2 * len(shown) / page.get_data_area(axes).height)

        def show_fit(index: int) -> None:
            is_active = (w[index] != 0).tolist()
            roles = [model.name if active else "zero" for active in is_active]
            bars.set_verts(
                [Box(0, row - half_height, ratios[index, row], row + half_height).corners for row in rows]
            )
            bars.set_facecolor([page.theme.marks[role] for role in roles])
            for label, active, role in zip(status_labels, is_active, roles, strict=True):
                label.set_content(statuses[active], page.theme.text[role])
            for label, value, role in zip(value_labels, w[index], roles, strict=False):
                label.set_content(say.number(value), page.theme.text[role])

        page.follow(show_fit)
        page.mention(say(f"lasso_pull.alt_bars{suffix}"), shown=[page.table.features[j] for j in shown])

    def _select_rows(self, page: Page, box: Box) -> list[int]:
        """Rank the poster's active features first. If some are omitted, note that at the bottom of `box`."""
        index = select_poster_index(self.model)
        ratios = self.ratios[index]
        order = np.lexsort((-ratios.round(6), -np.abs(self.model.coefficients[index]))).tolist()
        ranking = [j for j in prioritize_highlighted(page, order) if not np.isnan(ratios[j])]
        text_height = TEXT_HEIGHT + page.is_small * LINE_HEIGHT / 2
        if len(page.names) == len(ranking) <= min((box.height - text_height) / MIN_ROW_HEIGHT, MAX_ROW_COUNT):
            return ranking
        note_box = box.take_bottom(LINE_HEIGHT).inset(top=2)
        row_count = min(
            max(int((box.height - text_height) / (MIN_ROW_HEIGHT + 1.5)), 2), MAX_ROW_COUNT, len(ranking)
        )
        note_key = "lasso_pull.penalized" if row_count == len(ranking) else "lasso_pull.some"
        key(page, Entry(page.say(note_key, n=row_count, total=len(page.names))), box=note_box)
        # The top features, and an evenly spaced sample of the rest, which includes inactive ones.
        top_count = min(max(row_count // 2, len(page.highlighted)), row_count - 1)
        ranks = np.linspace(top_count, len(ranking) - 1, row_count - top_count).round().astype(int)
        return ranking[:top_count] + [ranking[rank] for rank in ranks]
