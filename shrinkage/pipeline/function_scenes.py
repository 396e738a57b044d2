"""Scenes that are defined by a function instead of a file, as in a notebook."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

from shrinkage.catalogue import KINDS, Scene
from shrinkage.errors import UsageError
from shrinkage.kit import Sweep
from shrinkage.pipeline.drawing import draw_scene
from shrinkage.pipeline.jobs import plan_targets
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.studies import StudyCache
from shrinkage.settings.layers import RawOptions


def create_function_scene(function: Callable[..., Any], raw_options: RawOptions) -> Scene:
    """Create a scene from a function.

    Parameters
    ----------
    function : callable
        Takes one argument. Unless it is named after a kind, it is a film if that parameter is
        `stage`, a sweep if it returns a Sweep, and otherwise a still.
    raw_options : mapping
        The keyword options of `render`, for the call that detects a sweep.

    Raises
    ------
    UsageError
        If `function` cannot be called with one argument.
    """
    name = getattr(function, "__name__", "")
    summary = (inspect.getdoc(function) or "").partition("\n")[0] if name else ""
    scene = Scene(
        name if name.isidentifier() else "scene", "still", Path(__file__), summary, function=function
    )
    signature = inspect.signature(function)
    try:
        signature.bind("page")
    except TypeError:
        raise UsageError(
            f"A scene function takes one argument, but the signature is {scene.name}{signature}. "
            f"Define it as `def {scene.name}(page):`."
        ) from None
    if name in KINDS:
        return replace(scene, kind=name)
    if next(iter(signature.parameters)) == "stage":
        return replace(scene, kind="film")
    return replace(scene, kind="sweep") if _is_sweep_function(scene, function, raw_options) else scene


def _is_sweep_function(scene: Scene, function: Callable[..., Any], raw_options: RawOptions) -> bool:
    """Call `function` once to check its return type, which determines the job's formats."""
    return_values = []

    @wraps(function)
    def record_return_value(page: object) -> None:
        return_values.append(function(page))

    job, *_ = plan_targets(
        [replace(scene, function=record_return_value)], {**raw_options, "format": "json"}, lambda notice: None
    )
    with open_job(job, StudyCache()) as (context, code), draw_scene(context, code):
        return isinstance(return_values[0], Sweep)
