"""Layout and file output for stills and sweeps."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from shrinkage.context import Context
from shrinkage.errors import UsageError
from shrinkage.kit.matplotlib_style import use_theme_style
from shrinkage.kit.page import Page
from shrinkage.kit.page_builder import build_page
from shrinkage.kit.storyboard import draw_storyboard
from shrinkage.kit.sweep import Sweep
from shrinkage.media.frames import BlitRenderer
from shrinkage.media.stills import save_still
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.plain_matplotlib import check_drawn_on_page, fit_subplots, get_pyplot_figure_numbers
from shrinkage.pipeline.scene_code import SceneCode
from shrinkage.player.alt_text import get_alt_text
from shrinkage.settings.values import STILL_FORMATS, VIDEO_FORMATS
from shrinkage.text.typeset import EM


@contextmanager
def draw_scene(context: Context, code: SceneCode, **placement: Any) -> Iterator[tuple[Page, Sweep | None]]:
    """Lay out a still or a sweep. The theme's rcParams apply until the context exits.

    Parameters
    ----------
    context, code
        From `open_job`.
    **placement
        Passed to `build_page`. With `axes`, the caller's rcParams stay in effect.

    Yields
    ------
    page : Page
        The page with the scene's artists.
    sweep : Sweep or None
        None for a still.

    Raises
    ------
    UsageError
        If a sweep's function does not return a Sweep.
    """
    with (
        nullcontext()
        if "axes" in placement
        else use_theme_style(context.theme, placement.get("font_size", EM))
    ):
        page, sweep = build_scene_page(context, code, **placement)
        if page.settings.conceals_findings:
            page.facts = conceal_findings({"title": page.default_title, **page.facts})
            page.default_title = ""
        yield page, sweep


def build_scene_page(context: Context, code: SceneCode, **placement: Any) -> tuple[Page, Sweep | None]:
    """Lay out a scene with the current rcParams. `placement` is passed to `build_page`."""
    kind = code.scene.kind
    previous_figure_numbers = get_pyplot_figure_numbers()
    page, result = build_page(context, getattr(code.module, kind), **placement)
    check_drawn_on_page(page, result, previous_figure_numbers)
    fit_subplots(page)
    if kind == "sweep" and not isinstance(result, Sweep):
        raise UsageError(
            f"sweep() in {code.scene.path} returned {type(result).__name__}, not a Sweep. "
            "End it with `return along(page, model, show)`."
        )
    page.facts.setdefault("alt", page.title_text or code.scene.summary)
    return page, result if kind == "sweep" else None


def conceal_findings(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return `facts` without the title and the scene's results, and with one sentence of alt text.

    The first sentence after the title says what is plotted, and the later ones what it shows.
    """
    concealed = {key: facts[key] for key in ("scene", "letter", "model", "rows") if key in facts}
    if "parts" in facts:
        parts = [conceal_findings(part) for part in facts["parts"]]
        return {"parts": parts, "alt": " ".join(f"({part['letter']}) {part['alt']}" for part in parts)}
    return concealed | {"alt": re.split(r"(?<=\.)\s|(?<=。)", get_alt_text(facts, show_title=False))[0]}


def collect_facts(page: Page, sweep: Sweep | None) -> dict[str, Any]:
    """Return the entries that `page` and `sweep` contribute to the scene's JSON record."""
    return {"title": page.title_text, **(sweep.to_json() if sweep else {}), **page.facts}


def get_document_metadata(context: Context, facts: Mapping[str, Any]) -> tuple[str, str]:
    """Return the title and the description to embed in a PDF or SVG file. An empty one is omitted.

    The default title and the alt text both state the finding, so --title and --no-title exclude both.

    Parameters
    ----------
    context : Context
        Its settings have the title option.
    facts : mapping
        The scene's facts, with "title" and "alt".
    """
    title = context.settings.title
    if isinstance(title, str) or title is False:
        return title or "", ""
    return facts["title"], facts["alt"]


def write_drawing(
    context: Context, code: SceneCode, files: Mapping[str, Path], progress: ProgressCallback
) -> dict[str, Any]:
    """Draw a still or a sweep, and write its output files.

    Parameters
    ----------
    context, code, files, progress
        As for `write_outputs`.

    Returns
    -------
    dict
        The scene's entries for the JSON record.
    """
    with draw_scene(context, code) as (page, sweep):
        facts = collect_facts(page, sweep)
        title, description = get_document_metadata(context, facts)
        video_paths = {suffix: path for suffix, path in files.items() if suffix in VIDEO_FORMATS}
        if sweep:
            if video_paths:
                _write_videos(page, sweep, video_paths, progress)
            if "frames.pdf" in files:
                _write_frames_pdf(page, sweep, files["frames.pdf"], title, description)
            sweep.show(sweep.poster)
        for suffix in STILL_FORMATS:
            if suffix in files:
                save_still(page.root, files[suffix], title, description)
        storyboard_paths = [path for suffix, path in files.items() if suffix.startswith("storyboard.")]
        if sweep and storyboard_paths:
            storyboard_figure = draw_storyboard(page, sweep, code.module.sweep)
            for path in storyboard_paths:
                save_still(storyboard_figure, path, title, description)
        if "js" in files or "html" in files:
            from shrinkage.player.bundle import Player
            from shrinkage.player.variants import render_small_poster

            player = Player.from_drawing(context, facts, partial(draw_scene, code=code))
            player.write_files(files, poster=lambda: render_small_poster(page, sweep))
    return facts


def _write_videos(
    page: Page, sweep: Sweep, video_paths: Mapping[str, Path], progress: ProgressCallback
) -> None:
    from shrinkage.media.video import VideoWriter

    renderer = BlitRenderer(page.root)
    with VideoWriter(video_paths, page.size, sweep.frame_rate) as writer:
        for fit_index, repeat_count in enumerate(sweep.frame_counts):
            if repeat_count:
                sweep.show(fit_index)
                writer.write(renderer.render_frame(), repeat_count)
            progress((fit_index + 1) / len(sweep))


def _write_frames_pdf(page: Page, sweep: Sweep, path: Path, title: str, description: str) -> None:
    from shrinkage.media.pdf import open_pdf

    with open_pdf(path, title, description) as pdf:
        for fit_index in range(len(sweep)):
            sweep.show(fit_index)
            pdf.add_page(page.root)
