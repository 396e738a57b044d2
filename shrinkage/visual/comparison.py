"""The results of `approve` and `compare`, and their text format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

_MAX_LINES = 12
Position = tuple[float, float]  # page coordinates, in points from the bottom left


@dataclass(frozen=True)
class Change:
    """One difference between a frame and its baseline.

    Attributes
    ----------
    description : str
        The line to report.
    position : (float, float), optional
        The page coordinates of the changed item.
    item_name : str, optional
        The item's name in the new frame.
    affects_text : bool
        Whether text changed. Such changes are listed first.
    colors : (str, str), optional
        The old and new hex colors, for a color change.
    is_visible : bool
        False for alt text and motion, which a frame's pixels do not show.
    """

    description: str
    position: Position | None = None
    item_name: str | None = None
    affects_text: bool = False
    colors: tuple[str, str] | None = None
    is_visible: bool = True

    @property
    def group_key(self) -> str:
        """The key for deduplication. Changes between the same two RGB colors share it, at any opacity."""
        if self.colors:
            old, new = self.colors
            if old[7:] == new[7:]:
                return f"color {old[:7]} → {new[:7]}"
        return self.description


@dataclass(frozen=True)
class ApprovalResult:
    """The `files` that `approve` wrote or deleted for one job. Other fields are as in `ComparisonResult`."""

    files: list[Path]
    notices: tuple[str, ...]
    unread_options: list[str]


@dataclass
class FrameMismatch:
    """A frame that differs from its baseline. Only the first few of a job have PNG data."""

    frame_index: int
    label: str  # such as "λ = 2.21"
    changes: list[Change]
    baseline_png: bytes | None = None
    actual_png: bytes | None = None
    difference_png: bytes | None = None


@dataclass
class ComparisonResult:
    """The result of comparing one job with its baseline.

    Attributes
    ----------
    stem, kind : str
        The baseline's name and the scene's kind.
    frame_count, image_count : int
        The numbers of frames and key frames rendered.
    problems : list of str
        Failures that apply to the whole scene.
    mismatches : list of FrameMismatch
    notes : list of str
        Possible causes of a mismatch, such as library versions. They are not failures.
    notices : tuple of str
        Notices from loading the table.
    unread_options : list of str
        The options that the scene did not read.
    has_error : bool
        Whether the job raised an error, so that it cannot be approved.
    """

    stem: str
    kind: str
    frame_count: int = 0
    image_count: int = 0
    problems: list[str] = field(default_factory=list)
    mismatches: list[FrameMismatch] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    notices: tuple[str, ...] = ()
    unread_options: list[str] = field(default_factory=list)
    has_error: bool = False

    @property
    def passed(self) -> bool:
        """Whether there are no problems and no mismatches."""
        return not self.problems and not self.mismatches

    def format_frames(self, mismatches: list[FrameMismatch]) -> str:
        """Return the frames of `mismatches`, as in "frames 0–4, 9 (from λ = 0.05)", or "" for a still."""
        if self.kind == "still":
            return ""
        unit, label = "beat" if self.kind == "film" else "frame", mismatches[0].label
        plural, prefix = ("s", "from ") if len(mismatches) > 1 else ("", "")
        frames = f"{unit}{plural} {_format_ranges(mismatch.frame_index for mismatch in mismatches)}"
        return f"{frames} ({prefix}{label})" if label else frames

    def list_differences(self) -> list[tuple[str, str]]:
        """Return a (frames, description) pair for each problem and each distinct change."""
        groups: dict[str, dict[int, FrameMismatch]] = {}
        for mismatch in self.mismatches:
            for change in mismatch.changes:
                groups.setdefault(change.group_key, {})[mismatch.frame_index] = mismatch
        descriptions = describe_changes(change for mismatch in self.mismatches for change in mismatch.changes)
        differences = [
            (self.format_frames(list(groups[key].values())), text) for key, text in descriptions.items()
        ]
        return [("", problem) for problem in self.problems] + differences

    def format_lines(self) -> list[str]:
        """Return the console output: at most 12 lines of differences, then the notes."""
        lines = [
            f"{self.stem}, {frames}: {description}" if frames else f"{self.stem}: {description}"
            for frames, description in self.list_differences()
        ]
        if len(lines) > _MAX_LINES:
            omitted_count = len(lines) - _MAX_LINES + 1
            lines[_MAX_LINES - 1 :] = [
                f"{self.stem}: {omitted_count:,} more changes are listed in the report"
            ]
        return lines + [f"{self.stem}: {note}" for note in self.notes]


def describe_changes(changes: Iterable[Change]) -> dict[str, str]:
    """Map each `group_key` in `changes` to the description of its first change."""
    descriptions: dict[str, str] = {}
    shared_keys = set()
    for change in changes:
        if descriptions.setdefault(change.group_key, change.description) != change.description:
            shared_keys.add(change.group_key)
    return {
        key: f"{text}, and the same in other items" if key in shared_keys else text
        for key, text in descriptions.items()
    }


def _format_ranges(indices: Iterable[int]) -> str:
    groups = groupby(enumerate(indices), lambda pair: pair[1] - pair[0])
    runs = [[index for _, index in run] for _, run in groups]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
