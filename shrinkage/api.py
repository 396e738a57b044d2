"""The Python API: `shrinkage.render`, `shrinkage.plot_scene` and their results."""

import inspect
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shrinkage.catalogue import Scene
from shrinkage.console import print_notice
from shrinkage.pipeline.jobs import Job, plan_targets
from shrinkage.pipeline.record import read_record
from shrinkage.pipeline.runner import build_jobs, collect_notices
from shrinkage.settings.options import OPTIONS, check_option_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

Target = str | os.PathLike[str] | Callable[..., Any]
# For each (table digest, notice) printed in this IPython session: the cell, and the execution count.
_notice_origins: dict[tuple[object, str], tuple[object, int]] = {}


@dataclass(frozen=True)
class Rendered:
    """The result of `render`. As the value of a notebook cell, it displays the outputs.

    Attributes
    ----------
    files : list of Path
        The output files of every job that was not skipped, with each job's JSON last.
    """

    files: list[Path]
    _jobs: Sequence[Job] = field(default=(), repr=False, compare=False)

    @property
    def facts(self) -> dict[str, Any]:
        """The JSON record of the first scene."""
        return read_record(next(file for file in self.files if file.suffix == ".json"))

    def _repr_html_(self) -> str | None:
        from shrinkage.pipeline.notebook import render_cell_html

        return "\n".join(map(render_cell_html, self._jobs)).strip() or None


def render(
    *targets: Target, force: bool = False, jobs: int = 1, quiet: bool = False, **options: Any
) -> Rendered:
    """Render scenes with the command line's options.

    Parameters
    ----------
    *targets : str, path or callable
        Scene names, groups, .py files, or functions that take a page.
    force : bool
        Also render the outputs that are up to date.
    jobs : int
        The maximum number of processes. Above 1, the calling script needs a `__main__` guard.
    quiet : bool
        Disable the progress bar.
    **options
        The options listed below. `data` is a built-in name, a path, a DataFrame or an (X, y) pair.

    Returns
    -------
    Rendered
        The output files and the first scene's facts.

    Raises
    ------
    UsageError
        If an option or an input is invalid.
    ShrinkageError
        If a scene fails. The other scenes' outputs are written first.
    """
    check_option_names(options, "force", "jobs", "quiet")
    planned_jobs = plan_targets(
        [_resolve_target(target, options) for target in targets], options, _print_notice_once
    )
    process_count = 1 if any(map(callable, targets)) else jobs  # a function may not be picklable
    results = build_jobs(planned_jobs, force=force, process_count=process_count, quiet=quiet)
    table_digests = {
        notice: result.record["fingerprint"].get("table_digest")
        for result in results
        for notice in result.record.get("notices", ())
    }
    for notice in collect_notices(results):
        if notice in table_digests:
            _print_notice_once(notice, table_digests[notice])
        else:
            print_notice(notice)
    for result in results:
        if result.error:
            raise result.error
    completed_jobs = [result.job for result in results if not result.skipped]
    return Rendered([file for job in completed_jobs for file in job.files], completed_jobs)


@dataclass(frozen=True)
class SceneDisplay:
    """The result of `plot_scene`.

    Attributes
    ----------
    figure_ : matplotlib.figure.Figure
        The top-level figure.
    ax_ : matplotlib.axes.Axes or None
        The main panel. None if the scene has no axes.
    axes_ : dict of str to matplotlib.axes.Axes
        The panels that were drawn, by name. Those of a target A+B are named like "a.trace".
    facts : dict
        The title, the alt text and the numbers of the scene, as in its JSON.
    """

    figure_: "Figure"
    ax_: "Axes | None"
    axes_: "dict[str, Axes]"
    facts: dict[str, Any] = field(repr=False)


def plot_scene(
    target: Target, /, *, ax: "Axes | Figure | SubFigure | None" = None, **options: Any
) -> SceneDisplay:
    """Draw a still, or a sweep's poster, with matplotlib. No file is written.

    Parameters
    ----------
    target : str, path or callable
        A scene's name, A+B, a .py file, or a function that takes a page.
    ax : matplotlib.axes.Axes, matplotlib.figure.Figure or SubFigure, optional
        An Axes gets the scene's main panel, in the fonts of the current rcParams. A figure gets the whole
        scene. By default a pyplot figure is created.
    **options
        The options of `render`, except those about files. `text_size` is in points.

    Returns
    -------
    SceneDisplay
        The figure, the panels and the facts.

    Raises
    ------
    UsageError
        If an option or an input is invalid, or `target` is a film or a group.
    """
    from shrinkage.pipeline.plotting import plan_plot, plot_job

    check_option_names(options)
    job = plan_plot(_resolve_target(target, options), ax, options, _print_notice_once)
    page, figure, facts = plot_job(job, ax, _print_notice_once)
    panels = {
        name: axes
        for name, axes in page.axes.items()
        if axes.get_visible() and axes.get_figure(root=True) is figure
    }
    return SceneDisplay(figure, page.main_axes or next(iter(page.figure.axes), None), panels, facts)


def _print_notice_once(notice: str, table_digest: object = None) -> None:
    """Print `notice`, unless an IPython cell already displays it for the same table."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell:
        request = getattr(shell, "parent_header", None) or {}
        cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")
        first_cell, last_execution = _notice_origins.get((table_digest, notice), (cell, None))
        # Executing a cell again clears its output, so that cell has to repeat the notice.
        if cell != first_cell or shell.execution_count == last_execution:
            return
        _notice_origins[table_digest, notice] = cell, shell.execution_count
    print_notice(notice)


def _resolve_target(target: Target, options: dict[str, Any]) -> str | Scene:
    if not callable(target):
        return str(target)
    from shrinkage.pipeline.function_scenes import create_function_scene

    return create_function_scene(target, options)


def _add_option_docs(function: Any) -> None:
    """Add every option to the signature and docstring of `function`, for `help()` and tab completion."""
    signature = inspect.signature(function)
    targets, *run_parameters, _ = signature.parameters.values()
    options = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in OPTIONS]
    function.__signature__ = signature.replace(parameters=[targets, *options, *run_parameters])
    lines = [f"{name}\n    {option.help}" for name, option in OPTIONS.items()]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Other Parameters", "-" * 16, *lines])


_add_option_docs(render)
