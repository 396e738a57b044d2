"""Derive a unique, stable file stem for each distinct figure."""

import json
from collections.abc import Sequence
from pathlib import Path

from shrinkage.catalogue import list_scene_names
from shrinkage.pipeline.jobs import STEM_OPTIONS, Job
from shrinkage.settings.file import find_settings_file
from shrinkage.settings.serialization import diff_options
from shrinkage.settings.values import Settings
from shrinkage.storage.digests import compute_digest
from shrinkage.storage.files import get_relative_path


def compute_file_stem(
    job: Job, settings: Settings, base_settings: Settings, extra_formats: Sequence[str], page_directory: Path
) -> str:
    """Return `job.stem`, plus an 8-character hash of the marker options that it does not encode.

    Pages link to these stems, so they must not change when a release adds an option, the settings file is
    edited or the project is moved.

    Parameters
    ----------
    job : Job
        The figure's job, with its default stem.
    settings, base_settings : Settings
        The settings with and without the markers' options.
    extra_formats : sequence of str
        Requested formats that the block does not require.
    page_directory : Path
        The directory of the page.

    Returns
    -------
    str
    """
    scene, output_directory = job.scene, settings.out

    def to_relative_path(path: Path) -> str:
        return get_relative_path(path, output_directory)

    hashed_options = job.options.keys() - STEM_OPTIONS
    overrides = {
        name: value
        for name, value in diff_options(settings, base_settings, to_relative_path).items()
        if name in hashed_options
    }
    source = settings.data.source
    if isinstance(source, Path) and source not in (scene.data, base_settings.data.source):
        overrides["data"] = to_relative_path(source)
    if settings.settings_file and settings.settings_file != find_settings_file(page_directory):
        overrides["settings"] = to_relative_path(settings.settings_file)
    if job.is_picture and settings.storyboard != base_settings.storyboard:
        overrides["storyboard"] = settings.storyboard
    if extra_formats and settings.formats != base_settings.formats:
        overrides["formats"] = extra_formats
    if not scene.is_built_in:
        is_beside_output = scene.path.parent == output_directory.parent
        if (
            not is_beside_output
            or not scene.name.isidentifier()
            or scene.name.lower() in (*list_scene_names(), "results")
        ):
            overrides["scene"] = "+".join(map(to_relative_path, scene.source_paths))
    return (
        f"{job.stem}.{compute_digest(json.dumps(overrides, sort_keys=True).encode())[:8]}"
        if overrides
        else job.stem
    )
