"""A bar per eigenvector of XᵀX, of ridge's shrinkage factor."""

from dataclasses import dataclass

import numpy as np

from shrinkage.kit.axes_painter import panel
from shrinkage.kit.formatting import format_percentage
from shrinkage.kit.legend import Entry, key
from shrinkage.kit.marks import fill
from shrinkage.kit.page import Page
from shrinkage.layout.arrangement import Wish
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import LINE_HEIGHT
from shrinkage.layout.scales import Scale
from shrinkage.models import RidgeSpectrum
from shrinkage.panels.composition import Panel

MAX_BAR_COUNT = 30  # a larger spectrum is sampled at evenly spaced ranks
MAX_BAR_WIDTH = 80  # in layout units


@dataclass
class Spectrum(Panel):
    """Bars of d/(d + λ) by descending eigenvalue d, in `page.axes["kept"]`.

    Parameters
    ----------
    spectrum : RidgeSpectrum
        The spectrum on the sweep's grid.
    """

    spectrum: RidgeSpectrum
    name = "kept"

    def wish(self, page: Page) -> Wish:
        return Wish(660, 300)

    def draw(self, page: Page, box: Box) -> None:
        say, spectrum, rank = page.say, self.spectrum, len(self.spectrum.eigenvalues)
        count = min(rank, MAX_BAR_COUNT)
        indices, last = np.linspace(0, rank - 1, count).round().astype(int), count - 1
        notes = [say("ridge_spectrum.some", n=count, total=rank)] if count < rank else []
        notes += [say("ridge_spectrum.null_space", n=spectrum.zero_count)] if spectrum.zero_count else []
        if notes:
            text = page.typeface.wrap_text(say("common.semicolon").join(notes), box.width)
            key(page, Entry(text), box=box.take_bottom(LINE_HEIGHT * (text.count("\n") + 1)).inset(top=2))
        # Overlapping ticks are dropped in this order, so the two ends come first.
        ticks = {float(k): say.number(spectrum.eigenvalues[indices[k]], 2) for k in (0, last, *range(count))}
        x = Scale(-0.6, last + 0.6, say("ridge_spectrum.directions"), ticks=ticks)
        y = Scale(0, 1.1, ticks={fraction: format_percentage(page, fraction) for fraction in (0, 0.5, 1)})
        axes = panel(page, box, x, y, heading=say("ridge_spectrum.factor"), name="kept")
        slot_width = page.get_data_area(axes).width / (count + 0.2)
        half_width, factors = min(0.4, MAX_BAR_WIDTH / 2 / slot_width), spectrum.shrinkage_factors[:, indices]
        bars = fill(page, [], "ridge", gid="kept", hatch=None)
        axes.add_artist(bars)
        alignments = dict.fromkeys(range(count), ("center", 0.0))
        if slot_width < page.typeface.measure_width(_format_factor(page, 1)) + 2:
            alignments = {0: ("left", -half_width), last: ("right", half_width)}
        labels = {
            k: page.label(
                "", k + shift, 0, on=axes, role="ridge", ha=ha, va="bottom", halo=True, offset=(0, 2)
            )
            for k, (ha, shift) in alignments.items()
            if not page.is_hidden("values")
        }

        def show_fit(index: int) -> None:
            heights = factors[index].tolist()
            bars.set_verts([Box(k - half_width, 0, k + half_width, h).corners for k, h in enumerate(heights)])
            for k, label in labels.items():
                label.set(text=_format_factor(page, heights[k]), y=heights[k])

        page.follow(show_fit)


def _format_factor(page: Page, factor: float) -> str:
    """Format as an integer percentage, but never as 0% or 100%, which ridge does not attain."""
    if factor > 0.99:
        return ">" + format_percentage(page, 0.99)
    return "<" + format_percentage(page, 0.01) if factor < 0.01 else format_percentage(page, factor)
