"""Render a job and store it as its baseline."""

from contextlib import suppress
from pathlib import Path

from shrinkage.errors import UsageError
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.studies import StudyCache
from shrinkage.storage.digests import compute_digest
from shrinkage.storage.file_sets import is_unfinished, write_file_set
from shrinkage.storage.files import Content, lock_directory
from shrinkage.visual.baseline import (
    INDEX_NAME,
    Baseline,
    UnreadableBaselineError,
    get_image_path,
    read_baseline,
    serialize_baseline,
)
from shrinkage.visual.changes import diff_frames
from shrinkage.visual.compare import compare_image, get_stored_options, read_image
from shrinkage.visual.comparison import ApprovalResult
from shrinkage.visual.pixels import decode_png, encode_png
from shrinkage.visual.snapshots import FrameSnapshot, get_library_versions, open_snapshots


def approve_job(
    job: Job, studies: StudyCache, progress: ProgressCallback, baseline_root: Path, force: bool = False
) -> ApprovalResult:
    """Render a job and write its baseline atomically.

    Parameters
    ----------
    job, studies, progress
        As for `open_snapshots`.
    baseline_root : Path
        The baseline is written to its subdirectory `job.stem`.
    force : bool
        Also rewrite the files that match within tolerance.

    Returns
    -------
    ApprovalResult

    Raises
    ------
    UsageError
        If the directory cannot be created, or a file to replace was modified or not generated.
    """
    directory = baseline_root / job.stem
    index = directory / INDEX_NAME
    old = _try_read_baseline(directory)
    images: dict[Path, Content] = {}
    frames, key_frames = [], []
    with open_snapshots(job, studies, progress) as (snapshots, context, unread_options):
        for frame_index, snapshot in enumerate(snapshots):
            frames.append(snapshot.items)
            if snapshot.is_key_frame:
                key_frames.append(frame_index)
                file = get_image_path(directory, frame_index)
                reusable_png = (
                    _read_matching_image(old, file, frame_index, snapshot) if old and not force else None
                )
                images[file] = reusable_png or encode_png(snapshot.get_pixels())
    kind, digests = job.scene.kind, {file.name: compute_digest(image) for file, image in images.items()}
    new = Baseline(
        job.scene.name, kind, get_stored_options(job), get_library_versions(kind), key_frames, frames, digests
    )
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"Cannot create '{directory}': {error.strerror}. Use another --baseline directory."
        ) from None
    with lock_directory(directory):
        current = _try_read_baseline(directory)  # another process may have approved during the render
        is_current = current and not force and not is_unfinished(index) and _is_equivalent(current, new)
        files = write_file_set(
            index,
            {**images, index: index if is_current else serialize_baseline(new).encode()},
            is_generated=lambda file: _is_replaceable(file, current),
            remove=list(directory.glob("frame-*.png")),
            hint="Move it, or use another --baseline directory.",
        )
    return ApprovalResult(files, context.notices, unread_options)


def _try_read_baseline(directory: Path) -> Baseline | None:
    with suppress(UnreadableBaselineError):
        return read_baseline(directory)
    return None


def _read_matching_image(
    baseline: Baseline, file: Path, frame_index: int, snapshot: FrameSnapshot
) -> bytes | None:
    """Compare the items too, because a small text change can be within the pixel tolerance."""
    items = baseline.select_comparable_items(snapshot.items)
    if frame_index not in baseline.key_frames or diff_frames(baseline.frames[frame_index], items):
        return None
    png = read_image(file)
    problem, _ = compare_image(file, png, snapshot.get_pixels())
    return None if problem else png


def _is_replaceable(file: Path, baseline: Baseline | None) -> bool:
    index = file.with_name(INDEX_NAME)
    if file == index:
        return not (baseline and baseline.is_modified)  # `read_baseline` has rejected other formats
    if baseline is None:  # an index with a merge conflict still contains the digests
        return index.exists() and compute_digest(file).encode() in index.read_bytes()
    if file not in (get_image_path(file.parent, frame_index) for frame_index in baseline.key_frames):
        return False
    is_unmodified = baseline.version == 1 or baseline.images.get(file.name) == compute_digest(file)
    return is_unmodified or decode_png(file.read_bytes()) is None


def _is_equivalent(old: Baseline, new: Baseline) -> bool:
    def get_metadata(baseline: Baseline) -> object:
        return baseline.version, baseline.options, baseline.images, len(baseline.frames)

    return get_metadata(old) == get_metadata(new) and not any(map(diff_frames, old.frames, new.frames))
