"""A sweep for print: key frames stacked at full size under one title."""

from collections.abc import Callable

from matplotlib.figure import Figure

from shrinkage.kit.page import Page
from shrinkage.kit.page_builder import build_page
from shrinkage.kit.page_figure import create_page_figure
from shrinkage.kit.sweep import Sweep

FRAME_COUNT = 4


def _select_frames(sweep: Sweep) -> list[int]:
    """Return the first frame, the poster, and the key frames farthest from those already selected."""
    selected = {0, sweep.poster}
    # The last fit is often all zeros, so it is a candidate only after the other key frames.
    for candidates in (sweep.key_frames[:-1], range(len(sweep))):
        while len(selected) < FRAME_COUNT and (remaining := [i for i in candidates if i not in selected]):
            selected.add(max(remaining, key=lambda index: min(abs(index - other) for other in selected)))
    return sorted(selected)


def draw_storyboard(page: Page, sweep: Sweep, draw_scene: Callable[[Page], Sweep]) -> Figure:
    """Draw up to `FRAME_COUNT` frames of a sweep in one column.

    Parameters
    ----------
    page : Page
        The laid-out scene, which supplies the title and the frame size.
    sweep : Sweep
        The sweep of `page`.
    draw_scene : callable
        The scene's function. It is called on a new page for each frame.

    Returns
    -------
    matplotlib.figure.Figure
    """
    fit_indices = _select_frames(sweep)
    heights = [page.title_height + 8, *[page.height - page.title_height] * len(fit_indices)]
    figure = create_page_figure(page.settings, sum(heights))
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    header, *subfigures = (figure.add_subfigure(cell, facecolor="none") for cell in grid)  # type: ignore[attr-defined]
    Page(page.copy_with_settings(), header).title(page.title_text)
    for subfigure, fit_index in zip(subfigures, fit_indices, strict=True):
        _, frame_sweep = build_page(page.copy_with_settings(title=False), draw_scene, subfigure)
        frame_sweep.show(fit_index)
    return figure
