"""Render a job and compare it with its baseline. This module writes no files."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.text import Text
from PIL import Image, ImageDraw

from shrinkage.kit.page_figure import compute_page_size
from shrinkage.pipeline.dispatch import ProgressCallback
from shrinkage.pipeline.jobs import Job
from shrinkage.pipeline.studies import StudyCache
from shrinkage.style.numbers import number
from shrinkage.visual.artists import Items
from shrinkage.visual.baseline import (
    FORMAT_VERSION,
    Baseline,
    UnreadableBaselineError,
    get_image_path,
    read_baseline,
)
from shrinkage.visual.changes import diff_frames
from shrinkage.visual.comparison import Change, ComparisonResult, FrameMismatch
from shrinkage.visual.pixels import (
    BoundingBox,
    Pixels,
    compute_difference_mask,
    decode_png,
    encode_png,
    find_bounding_boxes,
)
from shrinkage.visual.snapshots import FrameSnapshot, get_library_versions, open_snapshots

_MAX_KEY_FRAME_IMAGES, _MAX_OTHER_FRAME_IMAGES = 4, 2  # per scene, in the report
_PIXELS_DIFFER = "pixels differ"
_HIGHLIGHT_COLOR = (230, 0, 90)


def compare_job(
    job: Job, studies: StudyCache, progress: ProgressCallback, baseline_root: Path
) -> ComparisonResult:
    """Render a job and compare every frame with its baseline.

    Parameters
    ----------
    job, studies, progress
        As for `open_snapshots`.
    baseline_root : Path
        The baseline is read from its subdirectory `job.stem`.

    Returns
    -------
    ComparisonResult
        A missing or corrupt baseline is listed in its `problems`.
    """
    directory, result = baseline_root / job.stem, ComparisonResult(job.stem, job.scene.kind)
    baseline = None
    try:
        baseline = read_baseline(directory)
    except UnreadableBaselineError as error:
        result.problems.append(str(error))
    image_quotas = {True: _MAX_KEY_FRAME_IMAGES, False: _MAX_OTHER_FRAME_IMAGES}
    # Every frame is rendered even without a baseline, so that a failing scene is reported as an error.
    with open_snapshots(job, studies, progress) as (snapshots, context, unread_options):
        result.notices, result.unread_options = context.notices, unread_options
        for index, snapshot in enumerate(snapshots):
            result.frame_count += 1
            result.image_count += snapshot.is_key_frame
            if baseline is None and index == 0:
                result.mismatches.append(
                    FrameMismatch(0, "", [], actual_png=encode_png(snapshot.get_pixels()))
                )
            if baseline is None or index >= len(baseline.frames):
                continue
            page_width = (
                compute_page_size(job.settings)[0] if image_quotas[snapshot.is_key_frame] > 0 else None
            )
            if mismatch := _compare_frame(baseline, directory, index, snapshot, page_width):
                result.mismatches.append(mismatch)
                image_quotas[snapshot.is_key_frame] -= 1
    if baseline:
        if result.frame_count != len(baseline.frames):
            unit = "beats" if job.scene.kind == "film" else "frames"
            result.problems.append(f"{len(baseline.frames)} → {result.frame_count} {unit}")
        result.notes = _create_notes(job, baseline, result)
    return result


def get_stored_options(job: Job) -> dict[str, Any]:
    """Return the non-empty options of `job`, as a baseline stores them."""
    return {name: value for name, value in job.options.items() if value not in (None, [])}


def read_image(file: Path) -> bytes | None:
    """Return the bytes of `file`, or None if it cannot be read."""
    try:
        return file.read_bytes()
    except OSError:
        return None


def compare_image(file: Path, png: bytes | None, actual: Pixels) -> tuple[str, np.ndarray | None]:
    """Compare a baseline image with a rendered frame.

    Parameters
    ----------
    file : Path
        The image's path, for messages.
    png : bytes or None
        The result of `read_image(file)`.
    actual : ndarray of shape (height, width, 3 or 4)

    Returns
    -------
    problem : str
        Empty if the images match.
    mask : ndarray of bool, shape (height, width), or None
        The differing pixels, if the images have the same size but do not match.
    """
    if png is None or (expected := decode_png(png)) is None:
        return f"{file} is {'corrupt' if file.exists() else 'missing'}", None
    if expected.shape[:2] != actual.shape[:2]:
        return f"size {expected.shape[1]}x{expected.shape[0]} → {actual.shape[1]}x{actual.shape[0]}", None
    mask = compute_difference_mask(expected, actual)
    return (_PIXELS_DIFFER, mask) if mask.any() else ("", None)


def _compare_frame(
    baseline: Baseline, directory: Path, index: int, snapshot: FrameSnapshot, page_width: float | None
) -> FrameMismatch | None:
    """The mismatch includes images only if `page_width` is not None."""
    changes = diff_frames(baseline.frames[index], baseline.select_comparable_items(snapshot.items))
    problem, mask, file = "", None, get_image_path(directory, index)
    png = read_image(file) if index in baseline.key_frames else None
    if snapshot.is_key_frame != (index in baseline.key_frames):
        problem = "it is now a key frame" if snapshot.is_key_frame else "it is no longer a key frame"
    elif snapshot.is_key_frame:
        problem, mask = compare_image(file, png, snapshot.get_pixels())
    if not changes and not problem:
        return None
    is_explained = mask is not None and any(change.is_visible for change in changes)
    if problem and not is_explained:
        changes.append(Change(problem))
    mismatch = FrameMismatch(index, _format_frame_label(snapshot.items), changes)
    if page_width:
        pixels = snapshot.get_pixels()
        boxes = _locate_changes(changes, snapshot, page_width) if mask is None else find_bounding_boxes(mask)
        mismatch.baseline_png, mismatch.actual_png = png, encode_png(pixels)
        mismatch.difference_png = _draw_difference(pixels, mask, boxes) if boxes else None
    return mismatch


def _format_frame_label(items: Items) -> str:
    frame = items["frame"]
    if "lambda" in frame:
        return f"λ = {number(frame['lambda'])}"
    return f"{frame['time']:.1f} s" if "time" in frame else str(frame.get("caption", ""))


def _locate_changes(changes: list[Change], snapshot: FrameSnapshot, page_width: float) -> list[BoundingBox]:
    """Return the full extent of each changed text, and a 44×22 point box around any other change."""
    height, width = snapshot.get_pixels().shape[:2]
    boxes = set()
    for change in changes:
        if isinstance(artist := snapshot.artists.get(change.item_name or ""), Text):
            left, bottom, right, top = artist.get_window_extent().extents
        elif change.position:
            left, bottom, right, top = (
                (np.tile(change.position, 2) + np.array([-22, -11, 22, 11])) * width / page_width
            )
        else:
            continue
        boxes.add((round(left), round(height - top), round(right), round(height - bottom)))
    return sorted(boxes)


def _draw_difference(pixels: Pixels, mask: np.ndarray | None, boxes: list[BoundingBox]) -> bytes:
    """Return a PNG of `pixels` in faded grayscale, with `mask` and `boxes` highlighted."""
    faded = 255 - (255 - np.asarray(Image.fromarray(pixels).convert("L").convert("RGB"))) // 3
    if mask is not None:
        faded[mask] = _HIGHLIGHT_COLOR
    image = Image.fromarray(faded)
    for left, top, right, bottom in boxes:
        ImageDraw.Draw(image).rectangle(
            (left - 5, top - 5, right + 5, bottom + 5), outline=_HIGHLIGHT_COLOR, width=3
        )
    return encode_png(np.asarray(image))


def _create_notes(job: Job, baseline: Baseline, result: ComparisonResult) -> list[str]:
    notes, options = [], get_stored_options(job)
    if baseline.version < FORMAT_VERSION:
        notes.append(
            f"baseline format {baseline.version} has no alt text or motion; run `approve` to upgrade it"
        )
        # An older baseline lists only the options that existed in its release.
        options = {name: value for name, value in options.items() if name in baseline.options}
    if not result.passed and (changed_options := _format_differences(baseline.options, options, "--")):
        notes.append(f"the baseline was approved with other options ({changed_options})")
    if versions := _format_differences(baseline.libraries, get_library_versions(job.scene.kind)):
        if result.passed:
            notes.append(f"matches, although library versions differ ({versions})")
        elif all(description == _PIXELS_DIFFER for _, description in result.list_differences()):
            notes.append(f"only pixels differ, so the likely cause is a library change ({versions})")
        else:
            notes.append(f"library versions also differ ({versions})")
    return notes


def _format_differences(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> str:
    def format_value(name: str, values: dict[str, Any]) -> str:
        separator = {"size": "x", "split": "/", "lambda_range": " "}.get(name, ",")
        value = values.get(name, "none")
        return separator.join(map(str, value)) if isinstance(value, list) else str(value)

    return ", ".join(
        f"{prefix}{name.replace('_', '-')} {format_value(name, old)} → {format_value(name, new)}"
        for name in old | new
        if old.get(name) != new.get(name)
    )
