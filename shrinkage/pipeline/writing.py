"""Write one job's output files, dispatching on the kind of its scene."""

from pathlib import Path
from typing import Any

from shrinkage.context import Context
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.scene_code import SceneCode
from shrinkage.pipeline.tex import format_results_tex
from shrinkage.player import NARROW_VIDEO_SUFFIX


def write_outputs(
    context: Context,
    code: SceneCode,
    files: dict[str, Path],
    temporary_directory: Path,
    progress: ProgressCallback,
) -> dict[str, Any]:
    """Draw a scene and write its output files directly, without overwrite protection.

    Parameters
    ----------
    context, code
        From `open_job`.
    files : dict of str to Path
        The temporary path of each output, by suffix, such as "png" or "frames.pdf".
    temporary_directory : Path
        For the video and poster that a film's HTML page embeds.
    progress : callable
        Called with the completed fraction.

    Returns
    -------
    dict
        The scene's entries for the JSON record.
    """
    if code.scene.kind == "results":
        facts = dict(code.module.compute_results(context.table, context.study, context.settings.fit.methods))
        if "tex" in files:
            labels = dict(zip(context.table.features, context.names, strict=True))
            files["tex"].write_bytes(format_results_tex(facts, labels, context.say("common.none")).encode())
        return facts
    if code.scene.kind != "film":
        from shrinkage.pipeline.drawing import write_drawing

        return write_drawing(context, code, files, progress)

    from shrinkage.films import write_film
    from shrinkage.player.bundle import Player
    from shrinkage.player.narrow_film import write_narrow_film

    if "html" in files:
        files = {"mp4": temporary_directory / "output.mp4", "png": temporary_directory / "output.png"} | files
    facts = write_film(context, code, files, progress)
    if "js" in files or "html" in files:
        video = files["mp4"].read_bytes() if "mp4" in files else None
        narrow_path = files.get(NARROW_VIDEO_SUFFIX, temporary_directory / NARROW_VIDEO_SUFFIX)
        narrow = write_narrow_film(context, code, facts, narrow_path)
        player = Player.from_film(context, facts, len(video) if video else None, narrow)
        player.write_files(files, lambda: files["png"].read_bytes(), video)
    return facts
