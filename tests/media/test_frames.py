import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shrinkage.media.frames import BlitRenderer


def create_figure():
    figure = Figure((3, 2), 60)
    FigureCanvasAgg(figure)
    axes = figure.subplots()
    (line,) = axes.plot([0, 1], [0, 1], lw=9, label="line")
    axes.plot([0, 1], [0.5, 0.5], lw=9)
    axes.legend()
    axes.twinx().plot([0, 1], [1, 0], "k", lw=5)
    return figure, axes, line


MUTATIONS = {
    "occluded line": lambda axes, line, step: line.set_ydata([step / 4, 1]),
    "delayed change": lambda axes, line, step: step > 1 and line.set_color("red"),
    "limits": lambda axes, line, step: axes.set_xlim(0, 1 + step),
    "title": lambda axes, line, step: axes.set_title(str(step)),
    "legend text": lambda axes, line, step: axes.get_legend().get_texts()[0].set_text(str(step)),
    "axis label": lambda axes, line, step: axes.set_xlabel(str(step), labelpad=-30),
    "face color": lambda axes, line, step: axes.set_facecolor(str(1 - step / 4)),
    "new artists": lambda axes, line, step: axes.text(step / 4, 0.2, "new"),
    "cleared axes": lambda axes, line, step: (axes.clear(), axes.bar([0, 1], [1, step])),
}


@pytest.mark.parametrize("mutation", MUTATIONS)
def test_blitted_frame_equals_full_redraw(mutation):
    (figure, *artists), (reference, *reference_artists) = create_figure(), create_figure()
    renderer = BlitRenderer(figure)
    for step in range(4):
        MUTATIONS[mutation](*artists, step)
        MUTATIONS[mutation](*reference_artists, step)
        reference.canvas.draw()
        assert np.array_equal(renderer.render_frame(), reference.canvas.buffer_rgba())
