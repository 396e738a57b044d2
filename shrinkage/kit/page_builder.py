"""Run a scene function on a new page, and apply the options that need no support from the scene."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from shrinkage.context import Context
from shrinkage.errors import UsageError
from shrinkage.kit.page import Page
from shrinkage.kit.poster import resolve_poster_index
from shrinkage.kit.sweep import Sweep
from shrinkage.settings.values import Settings

MIN_RATIO = 1e-4  # below this, a margin is a rounding error
Bounds = tuple[float, ...]  # (left, bottom, right, top), as fractions of a figure


def build_page(
    context: Context,
    scene: Callable[[Page], Any],
    parent: Figure | SubFigure | None = None,
    bounds: Bounds = (0, 0, 1, 1),
    **page_options: Any,
) -> tuple[Page, Any]:
    """Run a scene function on a new page, apply the picture options, and assemble the alt text.

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    scene : callable
        A scene's `still` or `sweep` function. It runs again if the title's strip must be added or
        resized, and to give the room of a hidden panel to the others.
    parent : Figure or SubFigure, optional
        The figure to which the page is added as a subfigure. By default the page has its own figure.
    bounds : tuple of float
        The page's left, bottom, right and top, as fractions of `parent`.
    **page_options
        `axes` and `font_size`, as for `Page`.

    Returns
    -------
    page : Page
    result : Sweep or None
        The return value of `scene`.
    """

    def run_scene(page_context: Context, has_title: bool = False, **options: Any) -> tuple[Page, Any]:
        figure = None if parent is None else _add_subfigure(parent, bounds)
        page = Page(page_context, figure, **page_options, **options)
        if has_title:
            page.title("")
        return page, scene(page)

    page, result = run_scene(context)
    hidden_names = [name for name in page.axes if not page.figure.subfigs and page.is_hidden(name)]
    collapsed = page.hide_panels(hidden_names)
    lacks_title = isinstance(page.settings.title, str) and not page.title_height
    if not page.adopted_axes and (lacks_title or page.needs_relayout or collapsed):
        remove_subfigure(page.figure)
        title = page.title_text if page.needs_relayout else page.settings.title
        page, result = run_scene(context.copy_with_settings(title=title), lacks_title, collapsed=collapsed)
        page.hide_panels(hidden_names)
    if page.main_axes in [page.axes[name] for name in hidden_names if name in page.axes]:
        page.main_axes = next((axes for axes in page.figure.axes if axes.get_visible()), None)
        if page.adopted_axes:
            raise UsageError("--hide names the main panel, which is the only one that an Axes shows.")
        if page.main_axes is None:
            raise UsageError("--hide names every panel of the scene. Leave at least one.")
    if not page.figure.subfigs and (axes := page.main_axes or next(iter(page.figure.axes), None)):
        _apply_axis_options(axes, page.settings)  # a target A+B leaves them to its parts
    if isinstance(result, Sweep):
        result.speed = context.settings.speed
        result.poster = resolve_poster_index(page, result.poster, result.lambdas, result.chosen, len(result))
    if page.alt_sentences:
        alt = page.say("common.space").join(page.alt_sentences)
        if title := page.default_title or page.title_text:
            alt = page.say("common.alt", title=title, rest=alt)
        page.facts.setdefault("alt", alt)
    return page, result


def _apply_axis_options(axes: Axes, settings: Settings) -> None:
    """Apply --xlim, --ylim, --xlabel and --ylabel to the main panel."""
    limits = {name: value for name, value in (("x", settings.xlim), ("y", settings.ylim)) if value}
    if limits and (value_axis_name := getattr(axes, "value_axis_name", None)):
        if len(limits) > 1:
            raise UsageError("--xlim and --ylim both set the range of the bars' values. Remove one of them.")
        limits = dict.fromkeys(value_axis_name, *limits.values())
    for name, (low, high) in limits.items():
        if low <= 0 and getattr(axes, f"get_{name}scale")() == "log":
            raise UsageError(f"--{name}lim must be above 0 on a logarithmic axis, not {low:g}.")
        is_inverted = getattr(axes, f"{name}axis_inverted")()
        axes.set(**{f"{name}lim": (high, low) if is_inverted else (low, high)})
    labels = {"xlabel": settings.xlabel, "ylabel": settings.ylabel}
    axes.set(**{name: text for name, text in labels.items() if text is not None})


def _add_subfigure(parent: Figure | SubFigure, bounds: Bounds) -> SubFigure:
    left, bottom, right, top = bounds
    # Matplotlib places a subfigure only by the ratios of a grid, and its constrained layout divides by them.
    widths = [size for size in (left, right - left, 1 - right) if size > MIN_RATIO]
    heights = [size for size in (1 - top, top - bottom, bottom) if size > MIN_RATIO]
    grid = parent.add_gridspec(
        len(heights), len(widths), width_ratios=widths, height_ratios=heights, wspace=0, hspace=0
    )
    return parent.add_subfigure(grid[int(1 - top > MIN_RATIO), int(left > MIN_RATIO)], facecolor="none")


def remove_subfigure(figure: Figure | SubFigure) -> None:
    """Remove `figure` and its axes from its parent, if it is a subfigure."""
    if isinstance(figure, SubFigure):
        figure.clear()
        figure.remove()
