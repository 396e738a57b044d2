"""The baseline format: a directory with `baseline.json` and one PNG per key frame."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shrinkage.errors import ShrinkageError, UsageError
from shrinkage.storage.digests import compute_digest
from shrinkage.visual.artists import Item, Items

FORMAT_NAME, FORMAT_VERSION = "shrinkage baseline", 2
INDEX_NAME = "baseline.json"


class UnreadableBaselineError(ShrinkageError):
    """The baseline is missing or corrupt, so `approve` may overwrite it."""


@dataclass(frozen=True)
class Baseline:
    """The decoded contents of `baseline.json`.

    Attributes
    ----------
    scene, kind : str
        The scene's name, and "still", "sweep" or "film".
    options, libraries : dict
        The render options and library versions at approval.
    key_frames : list of int
        The indices of the frames that have a PNG.
    frames : list of dict
        The complete items of each frame.
    images : dict of str to str
        The digest of each PNG, by file name.
    version : int
        The format version.
    is_modified : bool
        Whether the JSON differs from its stored checksum.
    """

    scene: str
    kind: str
    options: dict[str, Any]
    libraries: dict[str, str]
    key_frames: list[int]
    frames: list[Items]
    images: dict[str, str] = field(default_factory=dict)
    version: int = FORMAT_VERSION
    is_modified: bool = False

    def select_comparable_items(self, items: Items) -> Items:
        """Return `items` without the properties that this format lacks: alt text and motion in version 1."""
        if self.version > 1:
            return items
        return items | {
            "frame": {key: value for key, value in items["frame"].items() if key not in ("alt", "motion")}
        }


def get_image_path(directory: Path, frame_index: int) -> Path:
    """Return the path of the PNG for key frame `frame_index` of the baseline in `directory`."""
    return directory / f"frame-{frame_index:03d}.png"


def read_baseline(directory: Path) -> Baseline:
    """Read a baseline of any supported format version.

    Parameters
    ----------
    directory : Path
        The directory of one scene's baseline.

    Returns
    -------
    Baseline

    Raises
    ------
    UnreadableBaselineError
        If `baseline.json` is missing or corrupt.
    UsageError
        If it has another format, or a version above `FORMAT_VERSION`.
    """
    file = directory / INDEX_NAME
    if not file.exists():
        raise UnreadableBaselineError(f"no baseline found in {directory}")
    content = file.read_bytes()
    if content.strip() and FORMAT_NAME.encode() not in content:
        raise UsageError(
            f"'{file}' is not a Shrinkage baseline. Move it, or use another --baseline directory."
        )
    # Checked before parsing, because a later version may have any structure.
    if (match := re.search(rb'"version":\s*(\d+)', content)) and int(match[1]) > FORMAT_VERSION:
        raise UsageError(
            f"'{file}' has baseline format version {int(match[1])}, but the maximum supported version is "
            f"{FORMAT_VERSION}. Upgrade Shrinkage."
        )
    try:
        record = json.loads(content)
        checksum = _compute_checksum(record)
        return Baseline(
            scene=record["scene"],
            kind=record["kind"],
            options=dict(record["options"]),
            libraries=dict(record["libraries"]),
            key_frames=[int(index) for index in record["key_frames"]],
            frames=list(_apply_deltas([frame["drawn"] for frame in record["frames"]])),
            images=dict(record.get("images", {})),
            version=record["version"],
            is_modified=record.get("digest", checksum) != checksum,
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = "missing or invalid field"
        if isinstance(error, json.JSONDecodeError):
            cause = f"invalid JSON on line {error.lineno}"
        raise UnreadableBaselineError(f"{file} is corrupt ({cause}); check for a merge conflict") from None


def serialize_baseline(baseline: Baseline) -> str:
    """Return `baseline` as JSON, with one line per item of the first frame and per changed item after it."""
    header = {"format": FORMAT_NAME, "version": FORMAT_VERSION}
    header |= {
        key: vars(baseline)[key] for key in ("scene", "kind", "options", "libraries", "key_frames", "images")
    }
    blocks = []
    for index, (previous, current) in enumerate(zip([{}, *baseline.frames], baseline.frames, strict=False)):
        frame_delta: dict[str, Item | None] = {
            name: _compute_delta(previous.get(name, {}), item)
            for name, item in current.items()
            if item != previous.get(name)
        }
        frame_delta |= {name: None for name in previous if name not in current}
        lines = (f"   {_dump_json(name)}: {_dump_json(delta)}" for name, delta in frame_delta.items())
        blocks.append(f'  {{"number": {index}, "drawn": {{\n' + ",\n".join(lines) + "\n  }}")
    fields = [f" {_dump_json(key)}: {_dump_json(value)}" for key, value in header.items()]
    body = ",\n".join([*fields, ' "frames": [\n' + ",\n".join(blocks) + "\n ]"])
    checksum = _compute_checksum(json.loads("{" + body + "}"))
    return "{\n" + body + f',\n "digest": "{checksum}"' + "\n}\n"


def _apply_deltas(frame_deltas: list[dict[str, Item | None]]) -> Iterator[Items]:
    items: Items = {}
    for frame_delta in frame_deltas:
        items = dict(items)
        for name, delta in frame_delta.items():
            if delta is None:
                del items[name]
                continue
            item = dict(items.get(name, {}))
            for key, value in delta.items():
                if key.endswith("+"):
                    item[key[:-1]] = item[key[:-1]] + value
                elif value is None:
                    del item[key]
                else:
                    item[key] = value
            items[name] = item
        yield items


def _compute_delta(old: Item, new: Item) -> Item:
    delta: Item = {key: None for key in old if key not in new}
    for key, value in new.items():
        old_value = old.get(key)
        if value == old_value:
            continue
        if isinstance(old_value, list) and isinstance(value, list) and value[: len(old_value)] == old_value:
            delta[f"{key}+"] = value[len(old_value) :]
        else:
            delta[key] = value
    return delta


def _compute_checksum(record: dict[str, Any]) -> str:
    return compute_digest(json.dumps({**record, "digest": None}).encode())


def _dump_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda number: number.item())
