"""Draw one scene's section of a deck: its slides, with their text, and its PDF pages."""

import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shrinkage.context import Context
from shrinkage.kit.page import Page
from shrinkage.kit.sweep import Sweep
from shrinkage.media.pdf import open_pdf
from shrinkage.media.print_figure import PrintFigure
from shrinkage.media.stills import save_still
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.drawing import collect_facts, draw_scene, get_document_metadata
from shrinkage.pipeline.fingerprint import Fingerprints
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.loading import open_job
from shrinkage.pipeline.option_usage import track_options
from shrinkage.pipeline.scene_code import SceneCode
from shrinkage.pipeline.studies import StudyCache
from shrinkage.pipeline.writing import write_outputs
from shrinkage.player.script_data import build_sweep_data
from shrinkage.settings.sizes import POINTS_PER_UNIT
from shrinkage.style.theme import Theme

BEAMER_PAGE_SIZE = 160 * POINTS_PER_UNIT["mm"], 90 * POINTS_PER_UNIT["mm"]  # for `aspectratio=169`


@dataclass(frozen=True)
class Slide:
    """One slide of the .pptx file. With `video_path`, the image is the video's poster."""

    title: str
    alt: str
    notes: list[str]  # paragraphs of speaker notes
    image_path: Path
    video_path: Path | None = None
    video_duration: float = 0  # in seconds


@dataclass
class Section:
    """The slides and PDF pages of one scene. Their files are in the temporary `directory`."""

    scene_name: str
    theme: Theme
    lang: str
    directory: Path
    title: str = ""  # empty with --no-title
    slides: list[Slide] = field(default_factory=list)
    notices: tuple[str, ...] = ()
    input_digests: Mapping[str, str | None] | None = None  # of the scene's READS; None if undeclared
    unread_options: list[str] = field(default_factory=list)

    @property
    def pdf_path(self) -> Path:
        return self.directory / "pages.pdf"


def draw_section(
    job: Job,
    studies: StudyCache,
    progress: ProgressCallback,
    *,
    temporary_directory: Path,
    formats: Collection[str],
    key_frames: str,
    fingerprints: Fingerprints,
) -> Section:
    """Draw the scene of `job` for a deck.

    Parameters
    ----------
    job : Job
    studies : StudyCache
    progress : callable
        Receives the completed fraction, from 0 to 1.
    temporary_directory : Path
        The parent of the section's directory.
    formats : collection of {"pptx", "pdf"}
    key_frames : {"poster", "all", "none"}
        The slides after a sweep's video. The PDF has no video, so it always has all of the key frames.
    fingerprints : Fingerprints
        Computes the digests of the files that the scene reads.
    """
    directory = Path(tempfile.mkdtemp(dir=temporary_directory))
    with open_job(job, studies) as (context, code):
        # Digests are cached, so an edit during drawing is detected.
        fingerprints.compute_reads_digests(job, code.reads)
        section = Section(job.scene.name, context.theme, job.settings.lang, directory)
        with track_options(job, context) as section.unread_options:
            if "pptx" in formats and job.scene.kind != "still":
                _add_video_slide(section, context, code, progress)
            if job.scene.kind != "film":
                with draw_scene(context, code) as (page, sweep):
                    if "pptx" in formats and sweep:
                        _add_key_frame_slides(section, page, sweep, key_frames)
                    elif "pptx" in formats:
                        _add_still_slide(section, page)
                    if "pdf" in formats:
                        _draw_pages(section, page, sweep)
            elif "pdf" in formats:
                _draw_film_pages(section, context, code)
        section.notices = context.notices
        # `code.reads` now includes the run-time imports.
        section.input_digests = fingerprints.compute_reads_digests(job, code.reads)
    return section


def _add_video_slide(section: Section, context: Context, code: SceneCode, progress: ProgressCallback) -> None:
    video_path, poster_path = section.directory / "video.mp4", section.directory / "poster.png"
    is_film = code.scene.kind == "film"
    files = {"mp4": video_path} | ({"png": poster_path} if is_film else {})  # a sweep's is saved later
    facts = write_outputs(context, code, files, section.directory, progress)
    section.title, _ = get_document_metadata(context, facts)
    notes = _format_transcript(facts) if is_film else [facts["alt"]]
    title = section.title or section.scene_name
    section.slides.append(Slide(title, facts["alt"], notes, poster_path, video_path, facts["duration"]))


def _format_transcript(facts: Mapping[str, Any]) -> list[str]:
    lines = []
    for cue in facts["captions"]:
        minutes, seconds = divmod(int(cue["start"]), 60)
        lines.append(f"{minutes}:{seconds:02}  {cue['text']}")
    return lines or [facts["alt"]]


def _draw_film_pages(section: Section, context: Context, code: SceneCode) -> None:
    from shrinkage.slides.film_pages import write_film_pages

    heading = write_film_pages(context, code.module.film, section.pdf_path, BEAMER_PAGE_SIZE)
    section.title, _ = get_document_metadata(context, {"title": heading or section.title, "alt": ""})


def _draw_pages(section: Section, page: Page, sweep: Sweep | None) -> None:
    """Write a PDF page for each key frame of `sweep`, or for the one frame of a still."""
    section.title, description = get_document_metadata(page, collect_facts(page, sweep))
    figure = page.root
    assert isinstance(figure, PrintFigure)
    figure.points_per_unit = BEAMER_PAGE_SIZE[0] / figure.size_in_units[0]
    with open_pdf(section.pdf_path, section.title, description) as pdf:
        for index in sweep.key_frames if sweep else [0]:
            if sweep:
                sweep.show(index)
            pdf.add_page(figure)


def _add_still_slide(section: Section, page: Page) -> None:
    facts = collect_facts(page, None)
    section.title, alt = get_document_metadata(page, facts)[0], facts["alt"]
    slide = Slide(section.title or section.scene_name, alt, [alt], section.directory / "still.png")
    save_still(page.root, slide.image_path, slide.title, alt)
    section.slides.append(slide)


def _add_key_frame_slides(section: Section, page: Page, sweep: Sweep, key_frames: str) -> None:
    """Add the slides that follow the video of `sweep`, and save the image of the video's slide."""
    # The video's image is visible until playback starts, and in print. It is the poster only if no slide is.
    slides = [(sweep.poster if key_frames == "none" else 0, section.slides[0])]
    if key_frames == "poster":
        poster_path = section.directory / "still.png"
        slides.append((sweep.poster, replace(section.slides[0], image_path=poster_path, video_path=None)))
    elif key_frames == "all":
        event_notes = build_sweep_data(page, collect_facts(page, sweep))["notes"]
        for index in sweep.key_frames:
            notes = [sweep.captions[index], *filter(None, [event_notes.get(index)])]
            alt = "\n".join(filter(None, [page.title_text, *notes]))  # the scene's is not true of every frame
            slides.append((index, Slide(notes[0], alt, notes, section.directory / f"{index}.png")))
    for index, slide in slides:
        sweep.show(index)
        save_still(page.root, slide.image_path, slide.title, slide.alt)
    section.slides = [slide for _, slide in slides]
