"""Support for scenes that create their axes with matplotlib instead of the kit."""

import sys

from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

from shrinkage.errors import UsageError
from shrinkage.kit.page import Page


def get_pyplot_figure_numbers() -> set[int]:
    """Return the numbers of pyplot's open figures, without importing pyplot."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def check_drawn_on_page(page: Page, result: object, previous_figure_numbers: set[int]) -> None:
    """Raise UsageError if `page` has no axes and its scene opened or returned another figure.

    Parameters
    ----------
    page : Page
        The page, after its scene has run.
    result : object
        The scene's return value.
    previous_figure_numbers : set of int
        From `get_pyplot_figure_numbers`, before the scene ran. Later figures are closed on an error,
        so that the next run does not reuse them.
    """
    if page.main_axes or page.figure.axes:
        return
    new_figure_numbers = get_pyplot_figure_numbers() - previous_figure_numbers
    for figure_number in new_figure_numbers:
        sys.modules["matplotlib.pyplot"].close(figure_number)
    if new_figure_numbers or (isinstance(result, Figure) and result is not page.root):
        raise UsageError(
            "The scene draws on a figure of its own, but only page.figure is saved. "
            "Create the axes with `ax = page.figure.subplots()`, and call the methods of `ax`, not of pyplot."
        )


def fit_subplots(page: Page) -> None:
    """Fit subplots into `page.free` if their labels leave the figure or overlap the title's strip.

    Explicit positions and layout engines are preserved. A subfigure has no `tight_layout`, and is skipped.
    """
    figure = page.figure
    if not isinstance(figure, Figure) or not figure.axes or figure.subfigs:
        return
    if figure.get_constrained_layout() or figure.get_tight_layout():
        return
    for axes in figure.axes:
        spec = axes.get_subplotspec()
        if not spec or not axes.get_in_layout():
            return
        grid = spec.get_topmost_subplotspec().get_gridspec()
        if isinstance(grid, GridSpec) and grid.locally_modified_subplot_params():
            return
    free = page.to_position(page.free)
    width, height = figure.bbox.size
    top = height * (free.y1 if page.title_height else 1)
    boxes = filter(None, (axes.get_tightbbox() for axes in figure.axes))
    tolerance = 0.5  # pixels
    if any(max(-box.x0, -box.y0, box.x1 - width, box.y1 - top) > tolerance for box in boxes):
        figure.tight_layout(pad=0, h_pad=1, w_pad=1, rect=(free.x0, free.y0, free.x1, free.y1))
