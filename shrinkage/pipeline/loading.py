"""Prepare a job for drawing: load its table, create its study and execute its scene's module."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from shrinkage.catalogue import Scene
from shrinkage.context import Context
from shrinkage.errors import ShrinkageError, Unsuitable, UsageError
from shrinkage.external_fits.assembly import describe_unavailable
from shrinkage.models import ConvergenceError, InputError, UnavailableError
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.scene_code import SceneCode, create_scene_code
from shrinkage.pipeline.studies import StudyCache
from shrinkage.style.theme import load_theme
from shrinkage.style.translator import Translator

# Matplotlib's and Manim's settings are process-global, so threads must draw one scene at a time.
_drawing_lock = threading.RLock()


@contextmanager
def open_job(job: Job, studies: StudyCache) -> Iterator[tuple[Context, SceneCode]]:
    """Load a job's inputs, and hold the drawing lock until the context exits.

    Parameters
    ----------
    job : Job
        The job to load.
    studies : StudyCache
        The build's cache of tables and fits.

    Yields
    ------
    context : Context
        The table, study, theme, strings and settings.
    code : SceneCode
        The scene's executed module.

    Raises
    ------
    Unsuitable, UsageError, ShrinkageError
        Converted from the model layer's UnavailableError, InputError and ConvergenceError respectively.
    """
    if job.scene.kind == "film":
        from shrinkage.films import require_manim

        require_manim()
    try:
        table, study = studies.get_study(job)
        with _drawing_lock, _create_code(job.scene).execute() as code:
            settings = job.settings
            translator = Translator(
                settings.lang,
                overrides=settings.strings,
                symbol=settings.symbol,
                coefficient_symbol=settings.coefficient_symbol,
            ).copy_for_scene(code.module)
            context = Context(
                table, study, load_theme(settings.theme, settings.custom_themes), translator, settings
            )
            context.highlighted  # noqa: B018 (validates --highlight, even if the scene does not read it)
            yield context, code
    except UnavailableError as error:
        raise Unsuitable(_insert_scene_name(describe_unavailable(error), job.scene)) from error
    except Unsuitable as error:
        error.args = (_insert_scene_name(str(error), job.scene),)
        raise
    except InputError as error:
        raise UsageError(_insert_scene_name(str(error), job.scene)) from error
    except ConvergenceError as error:
        raise ShrinkageError(str(error)) from error


def _insert_scene_name(message: str, scene: Scene) -> str:
    """Replace a leading "This scene" with the scene's name, which the code that raised it does not know."""
    return scene.name + message.removeprefix("This scene") if message.startswith("This scene ") else message


def _create_code(scene: Scene) -> SceneCode:
    if not scene.parts:
        return create_scene_code(scene)
    from shrinkage.pipeline.composite import CompositeCode  # imports matplotlib

    return CompositeCode(scene)
