"""Build one deck unless it is up to date. The up-to-date check imports only the standard library."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.pipeline.dispatch import format_skip_notice, run_jobs
from shrinkage.pipeline.fingerprint import Fingerprints, has_declared_inputs
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.option_usage import describe_ignored_options
from shrinkage.pipeline.record import Record, find_unmodified_outputs, read_record, store_outputs

DECK_FORMATS = ("pptx", "pdf")
KEY_FRAME_MODES = ("poster", "all", "none")  # the first is the default
_LIBRARIES = ("python_pptx", "pypdf", "lxml")
_OVERWRITE_HINT = "Move the file, or use another --name for the new deck."


@dataclass(frozen=True)
class Deck:
    """The jobs of one deck, in slide order, and its output files."""

    output_directory: Path
    stem: str
    formats: tuple[str, ...]
    jobs: Sequence[Job]
    key_frames: str  # the slides after a sweep's video: one of KEY_FRAME_MODES

    @property
    def paths(self) -> list[Path]:
        """The path of every output file, with the JSON last."""
        return [self.get_path(suffix) for suffix in (*self.formats, "json")]

    def get_path(self, suffix: str) -> Path:
        """Return the path of the output file with `suffix`, such as "pptx"."""
        return self.output_directory / f"{self.stem}.{suffix}"


class DeckResult(NamedTuple):
    """Whether the deck was rendered, as opposed to up to date, and the notices for the user."""

    rendered: bool
    notices: list[str]


def build_deck(deck: Deck, *, force: bool = False, processes: int = 1, quiet: bool = True) -> DeckResult:
    """Write the files of `deck` that are missing or stale.

    Parameters
    ----------
    deck : Deck
    force : bool
        Also write the files that are up to date.
    processes : int
        The maximum number of worker processes.
    quiet : bool
        Hide the progress bar.

    Raises
    ------
    UsageError
        If every scene is skipped, an explicit option applies to no scene, or an output file was modified.
    ShrinkageError
        If a scene fails. Nothing is written.
    """
    fingerprints = Fingerprints()
    libraries = {name: fingerprints.versions.get(name) for name in _LIBRARIES}
    record_path = deck.get_path("json")
    previous = read_record(record_path)
    is_current = (
        _has_same_scenes(deck, previous, fingerprints) and previous["fingerprint"]["libraries"] == libraries
    )
    current_files = find_unmodified_outputs(record_path, previous) if is_current else {}
    if current_files and previous["fingerprint"].get("key_frames") != deck.key_frames:
        current_files.pop(deck.get_path("pptx").name, None)
    formats = [suffix for suffix in deck.formats if force or deck.get_path(suffix).name not in current_files]
    if not formats:
        _check_options(deck, previous["fingerprint"]["scenes"])
        return DeckResult(False, previous["notices"])

    scene_fingerprints = [fingerprints.compute_static_fingerprint(job) for job in deck.jobs]
    with tempfile.TemporaryDirectory(prefix="shrinkage-") as temporary_directory:
        from shrinkage.slides.sections import draw_section

        task = partial(
            draw_section,
            temporary_directory=Path(temporary_directory),
            formats=formats,
            key_frames=deck.key_frames,
            fingerprints=fingerprints,
        )
        sections, notices = _collect_sections(
            deck, run_jobs(task, deck.jobs, processes, quiet), scene_fingerprints
        )
        _check_options(deck, scene_fingerprints)
        contents = {deck.get_path(suffix): _assemble_file(suffix, sections) for suffix in formats}
    facts = {"kind": "slides", "notices": notices, "scenes": [section.scene_name for section in sections]}
    fingerprint = {"libraries": libraries, "key_frames": deck.key_frames, "scenes": scene_fingerprints}
    stored = store_outputs(
        record_path, facts, contents, fingerprint=fingerprint, reusable=current_files, hint=_OVERWRITE_HINT
    )
    return DeckResult(
        True, [*notices, *stored.notices, *_describe_replacement(deck, previous, stored.record)]
    )


def _collect_sections(
    deck: Deck, results: Sequence[Any], scene_fingerprints: Sequence[dict[str, Any]]
) -> tuple[list[Any], list[str]]:
    """Return the drawn sections and the notices in `results`, and complete `scene_fingerprints` in place."""
    sections, notices = [], []
    for job, fingerprint, result in zip(deck.jobs, scene_fingerprints, results, strict=True):
        if notice := format_skip_notice(job, result):
            notices.append(notice)
            fingerprint["reads"] = {}
        elif isinstance(result, ShrinkageError):
            raise type(result)(f"{job.scene.name}: {result}")
        else:
            sections.append(result)
            notices += result.notices
            fingerprint |= {"reads": result.input_digests, "unread_options": result.unread_options}
    if not sections:
        raise UsageError(" ".join([*notices, "Every scene was skipped, so the deck would have no slides."]))
    return sections, list(dict.fromkeys(notices))


def _check_options(deck: Deck, scene_fingerprints: Sequence[dict[str, Any]]) -> None:
    """An explicit option applies to the scenes that can obey it, and at least one must."""
    records = {
        job: {"fingerprint": fingerprint}
        for job, fingerprint in zip(deck.jobs, scene_fingerprints, strict=True)
        if "unread_options" in fingerprint  # absent for a skipped scene
    }
    if messages := describe_ignored_options(records):
        raise UsageError(" ".join([*messages, "Remove the option."]))


def _has_same_scenes(deck: Deck, record: Record, fingerprints: Fingerprints) -> bool:
    scene_fingerprints = record["fingerprint"]["scenes"] if record.get("kind") == "slides" else []
    if len(scene_fingerprints) != len(deck.jobs):
        return False
    for job, fingerprint in zip(deck.jobs, scene_fingerprints, strict=True):
        # Each scene is checked as a figure with the deck's stem and no output files.
        figure_job = replace(job, settings=replace(job.settings, out=deck.output_directory), stem=deck.stem)
        scene_record = {"fingerprint": fingerprint}
        if (
            not has_declared_inputs(scene_record)
            or fingerprints.find_valid_outputs(figure_job, scene_record) is None
        ):
            return False
    return bool(scene_fingerprints)


def _assemble_file(suffix: str, sections: Sequence[Any]) -> bytes:
    if suffix == "pptx":
        from shrinkage.slides.powerpoint import create_pptx

        return create_pptx(sections)
    from shrinkage.slides.pdf_deck import create_pdf

    return create_pdf(sections)


def _describe_replacement(deck: Deck, previous: Record, record: Record) -> list[str]:
    previous_scenes = previous.get("scenes") or [previous.get("scene")]
    if not previous or previous_scenes == record["scenes"]:
        return []
    return [
        f"Replaced {deck.stem} in {deck.output_directory}, which showed {', '.join(previous_scenes)}. "
        "To keep both, use --name."
    ]
