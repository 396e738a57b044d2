"""Draw a scene on the caller's matplotlib figure or axes."""

from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from shrinkage.catalogue import GROUPS, Scene, find_scenes
from shrinkage.context import Context
from shrinkage.errors import UsageError
from shrinkage.kit.page import Page
from shrinkage.kit.page_figure import compute_page_size
from shrinkage.pipeline.drawing import collect_facts, draw_scene
from shrinkage.pipeline.jobs import Job, plan_targets
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.option_usage import describe_ignored_options, track_options
from shrinkage.pipeline.studies import StudyCache
from shrinkage.settings.layers import RawOptions
from shrinkage.settings.sizes import DEFAULT_TEXT_SIZE
from shrinkage.text.typeset import EM

_FILE_OPTIONS = ("out", "name", "format", "storyboard", "speed")
_FIGURE_OPTIONS = ("size", "dpi", "transparent")
Canvas = Axes | Figure | SubFigure


def plan_plot(
    target: str | Scene, canvas: Canvas | None, options: RawOptions, notify: Callable[[str], None]
) -> Job:
    """Return the job that draws `target` on `canvas`, or raise UsageError if there is none or several."""
    if not isinstance(canvas, Canvas | None):
        raise UsageError(f"ax must be one matplotlib Axes, Figure or SubFigure, not {type(canvas).__name__}.")
    for name in (name for name, value in options.items() if value is not None):
        if name in _FILE_OPTIONS:
            raise UsageError(f"plot_scene writes no file, so it takes no {name}=. Use render().")
        if name in _FIGURE_OPTIONS and canvas is not None:
            raise UsageError(f"{name}= has no effect with ax=. Set it on your own figure.")
    scene = target if isinstance(target, Scene) else find_scenes(target)[0]
    if target in GROUPS or scene.kind not in ("still", "sweep"):
        name = scene.name if isinstance(target, Scene) else target
        raise UsageError(f"plot_scene draws one still or sweep, and '{name}' is neither. Use render().")
    if scene.parts and isinstance(canvas, Axes):
        raise UsageError(f"{scene.name} has several panels, so ax must be a Figure or a SubFigure.")
    job, *other_jobs = plan_targets([scene], {**options, "format": "png"}, notify)
    if other_jobs:
        raise UsageError("plot_scene takes one lang and one theme.")
    return job


def plot_job(
    job: Job, canvas: Canvas | None, notify: Callable[[str], None]
) -> tuple[Page, Figure, dict[str, Any]]:
    """Draw `job` on `canvas`, or on a new pyplot figure, and return its page, root figure and facts."""
    with open_job(job, StudyCache()) as (context, code):
        # A first run on a figure of its own finds any error before the caller's figure is changed.
        with (
            track_options(job, context) as unread_options,
            draw_scene(context.copy_with_settings(), code) as (page, _),
        ):
            page_height = page.height
        placement = _get_placement(context, canvas, page_height)
        with draw_scene(context, code, **placement) as (page, sweep):
            facts = collect_facts(page, sweep)
            if sweep:
                sweep.show(sweep.poster)
            page.scale_strokes()
        if isinstance(canvas, Axes) and page.main_axes is not canvas:
            raise UsageError(
                f"{job.scene.name} has no panel to draw on an Axes. Pass a Figure or a SubFigure."
            )
        if isinstance(canvas, Axes) and isinstance(job.settings.title, str):
            canvas.set_title(job.settings.title, parse_math=False)
        record = {"fingerprint": {"unread_options": unread_options}}
        for notice in *context.notices, *describe_ignored_options({job: record}):
            notify(notice)
    root = (canvas or page.figure).get_figure(root=True)
    assert isinstance(root, Figure)
    return page, root, {"scene": job.scene.name, "rows": context.rows, **facts}


def _get_placement(context: Context, canvas: Canvas | None, page_height: float) -> dict[str, Any]:
    """Return the arguments of `build_page` for `canvas`, creating a figure if that is None."""
    settings = context.settings
    if canvas is None:
        from matplotlib import pyplot

        font_size = settings.text_size or DEFAULT_TEXT_SIZE
        inches = compute_page_size(settings)[0] * font_size / EM / 72, page_height * font_size / EM / 72
        has_size = not {"size", "dpi"}.isdisjoint(settings.explicit_options)
        dpi = (settings.size[0] + 1e-6) / inches[0] if has_size else None
        color = "none" if settings.transparent else context.theme.background
        return {
            "parent": pyplot.figure(figsize=inches, dpi=dpi, facecolor=color, layout="none"),
            "font_size": font_size,
        }
    font_size = settings.text_size or matplotlib.rcParams["font.size"]
    if not isinstance(canvas, Axes) and settings.has_explicit_theme:
        canvas.set_facecolor(context.theme.background)
    return {"axes" if isinstance(canvas, Axes) else "parent": canvas, "font_size": font_size}
