"""Diff two serialized frames, and describe each change by the labels that the figure shows."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any

from shrinkage.visual.artists import Item, Items
from shrinkage.visual.comparison import Change, Position
from shrinkage.visual.tolerances import (
    CHANNEL_TOLERANCE,
    LOG_TOLERANCE,
    POSITION_TOLERANCE,
    STYLE_TOLERANCE,
    Tolerance,
    get_axis_tolerance,
    is_color_close,
)

_COLOR_KEYS = ("colour", "fill", "edge", "halo")
_COORDINATE_KEYS = ("x", "y", "page_x", "page_y")
_TOLERANCES = dict.fromkeys(("page_x", "page_y", "outline", "motion"), POSITION_TOLERANCE)
_TOLERANCES |= {"lambda": LOG_TOLERANCE, "pixels": CHANNEL_TOLERANCE}
_PROPERTY_LABELS = {"page_x": "x on the page", "page_y": "y on the page", "lambda": "λ", "z": "z-order"}
_MAX_CANDIDATE_PAIRS = 10_000  # above this, items are matched by name only


def diff_frames(old: Items, new: Items) -> list[Change]:
    """List the changes between two frames that exceed their tolerances.

    Items are matched by name and by similarity, so that inserting one artist is one change.

    Parameters
    ----------
    old, new : dict of str to dict
        The items of each frame, as returned by `serialize_figure`.

    Returns
    -------
    list of Change
        Text changes come first.
    """
    if old == new:
        return []
    old_frame, new_frame = _Frame(old), _Frame(new)
    groups: dict[tuple[str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for name in old | new:
        if name not in old or name not in new or any(new_frame.iter_changed_keys(name, old[name])):
            for names, items in zip(groups[_get_axes_name(name), _get_kind(name)], (old, new), strict=True):
                if name in items:
                    names.append(name)
    changes: list[Change] = []
    for old_names, new_names in groups.values():
        matches = _match_items(old_frame, old_names, new_frame, new_names)
        for old_name, new_name in matches.items():
            item_changes = _diff_items(old_frame, old_name, new_frame, new_name)
            changes += [replace(change, item_name=new_name) for change in item_changes]
        changes += [old_frame.create_change(name, "was removed") for name in old_names if name not in matches]
        changes += [
            replace(new_frame.create_change(name, "was added"), item_name=name)
            for name in new_names
            if name not in matches.values()
        ]
    return sorted(changes, key=lambda change: not change.affects_text)


def _get_kind(name: str) -> str:
    return name.rpartition("/")[2].partition(" ")[0]


def _get_axes_name(name: str) -> str:
    return name.partition("/")[0] if name.startswith("axes ") else ""


class _Frame:
    def __init__(self, items: Items) -> None:
        self.items = items

    def _get_axes_item(self, name: str) -> Item:
        return self.items.get(_get_axes_name(name), {})

    def _get_tolerance(self, name: str, key: str) -> Tolerance:
        axes = self._get_axes_item(name)
        if key in ("x", "y") and key in axes:
            return get_axis_tolerance(axes[key][0], axes[key][1], f"log_{key}" in axes)
        return _TOLERANCES.get(key, STYLE_TOLERANCE)

    def is_close(self, name: str, key: str, old: Any, new: Any) -> bool:
        return (
            is_color_close(old, new)
            if key in _COLOR_KEYS
            else self._get_tolerance(name, key).is_close(old, new)
        )

    def iter_changed_keys(self, name: str, other: Item) -> Iterator[str]:
        """Yield the keys in which item `name` differs from `other`, except "name", which is not rendered."""
        item = self.items[name]
        for key in item | other:
            old, new = other.get(key), item.get(key)
            if old != new and key != "name" and not self.is_close(name, key, old, new):
                yield key

    def get_center(self, name: str, vertex_index: int = 0) -> Position | None:
        """Return the page coordinates of the center of the subpath that contains `vertex_index`."""
        item, axes, center = self.items[name], self._get_axes_item(name), []
        for key in "xy":
            values = item.get(f"page_{key}") or item.get(key)
            if isinstance(values, dict):
                subpath = values["range"]
            elif _get_kind(name) in ("line", "points") and values:
                subpath = values[vertex_index : vertex_index + 1]
            else:
                subpath = next((run for end, run in _split_subpaths(values or []) if vertex_index < end), [])
            if not subpath or None in subpath:
                return None
            if f"page_{key}" not in item:
                scale = (lambda value: math.log(max(value, 1e-300))) if f"log_{key}" in axes else float
                (low, high), (start, end) = map(scale, axes[key]), axes[f"page_{key}"]
                subpath = [start + (scale(value) - low) / (high - low) * (end - start) for value in subpath]
            center.append((min(subpath) + max(subpath)) / 2)
        return center[0], center[1]

    def get_category_axis(self, name: str) -> int:
        """Return 0 (x) for vertical bars, or 1 (y) for horizontal bars, whose y axis is inverted."""
        bottom, top = self._get_axes_item(name).get("y", (0, 1))
        return int(bottom > top)

    def find_category_label(self, name: str, position: Position | None) -> str:
        """Return the nearest non-numeric text that is centered on the column or row of `position`."""
        if position is None or not _get_axes_name(name):
            return ""
        axis, candidates = self.get_category_axis(name), []
        for other_name, item in self.items.items():
            is_sibling = other_name != name and _get_axes_name(other_name) == _get_axes_name(name)
            if is_sibling and _has_letters(item.get("text", "")):
                anchor = item["page_x"][0], item["page_y"][0]
                if item["align"].split()[axis] == "center" and abs(anchor[axis] - position[axis]) < 1:
                    candidates.append((item.get("font") == "bold", math.dist(anchor, position), item["text"]))
        return " ".join(min(candidates)[2].split()) if candidates else ""

    def describe_item(self, name: str, position: Position | None) -> str:
        item = self.items[name]
        if "text" in item and _has_letters(item["text"]):
            return _format_value(item["text"])
        category = self.find_category_label(name, position) if _get_kind(name) != "axes" else ""
        if "text" in item:
            return f"{_format_value(item['text'])} at {category}" if category else _format_value(item["text"])
        label = item.get("name") or " of ".join(reversed(name.split("/")))
        return f"{label}, at {category}" if category else label

    def create_change(self, name: str, action: str) -> Change:
        item, position = self.items[name], self.get_center(name)
        color = item.get("colour", item.get("fill", item.get("edge")))
        suffix = f" ({color})" if isinstance(color, str) and "text" not in item else ""
        return Change(
            f"{self.describe_item(name, position)}{suffix} {action}", position, affects_text="text" in item
        )


def _split_subpaths(values: list[float | None]) -> Iterator[tuple[int, list[Any]]]:
    """Split `values` at None, and yield each run with its exclusive end index."""
    end = 0
    for is_separator, group in groupby(values, lambda value: value is None):
        run = list(group)
        end += len(run)
        if not is_separator:
            yield end, run


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _match_items(
    old_frame: _Frame, old_names: list[str], new_frame: _Frame, new_names: list[str]
) -> dict[str, str]:
    if len(old_names) * len(new_names) > _MAX_CANDIDATE_PAIRS:
        return {name: name for name in old_names if name in new_frame.items}
    candidates = []
    for old_name in old_names:
        for new_name in new_names:
            keys = set(new_frame.iter_changed_keys(new_name, old_frame.items[old_name]))
            # Prefer matches at the same position, so that swapped labels are reported as text changes.
            has_moved = bool(keys & {"page_x", "page_y"})
            if old_name == new_name or len(keys) <= max(len(new_frame.items[new_name]) // 3, 1):
                candidates.append((len(keys), has_moved, old_name != new_name, old_name, new_name))
    matches: dict[str, str] = {}
    for *_, old_name, new_name in sorted(candidates):
        if old_name not in matches and new_name not in matches.values():
            matches[old_name] = new_name
    return {name: matches[name] for name in old_names if name in matches}


def _diff_items(old_frame: _Frame, old_name: str, frame: _Frame, name: str) -> Iterator[Change]:
    old_item, item, kind = old_frame.items[old_name], frame.items[name], _get_kind(name)
    for key in frame.iter_changed_keys(name, old_item):
        old, new, label = old_item.get(key), item.get(key), _PROPERTY_LABELS.get(key, key.replace("_", " "))
        position = frame.get_center(name)
        if key == "text":
            subject = item.get("name") or (
                "" if _has_letters(item[key]) else frame.find_category_label(name, position)
            )
            transition = _format_transition(old, new, quote=not subject)
            yield Change(
                f"{subject}: {transition}" if subject else f"text {transition}", position, affects_text=True
            )
            continue
        if key == "alt":
            yield Change(f"alt text {_format_transition(old, new)}", affects_text=True, is_visible=False)
            continue
        if key == "motion":
            yield Change(_describe_motion_change(old or [], new or []), is_visible=False)
            continue
        if key in _COLOR_KEYS and (color_pairs := _pair_changed_colors(old, new)):
            for pair in color_pairs:
                yield Change(
                    f"{frame.describe_item(name, position)}: {label} {pair[0]} → {pair[1]}",
                    position,
                    colors=pair,
                )
            continue
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            indices = [
                index for index in range(len(old)) if not frame.is_close(name, key, old[index], new[index])
            ]
            if key in _COORDINATE_KEYS and kind != "axes":
                position = frame.get_center(name, indices[0])
            if len(old) != 2:
                if len(old) > 1 and kind not in ("shape", "shapes"):
                    label += f"[{indices[0]}]"
                transition = _format_transition(old[indices[0]], new[indices[0]])
                if omitted_count := len({(old[index], new[index]) for index in indices}) - 1:
                    transition += f", and {omitted_count} more"
                yield Change(f"{frame.describe_item(name, position)}: {label} {transition}", position)
                continue
        if key in _COORDINATE_KEYS and (count_change := _describe_count_change(kind, old, new)):
            if key.endswith("x"):
                position = _find_unmatched_subpath(old_frame, old_name, frame, name) or position
                yield Change(f"{frame.describe_item(name, position)}: {count_change}", position)
        elif _format_value(old) == _format_value(new):
            yield Change(
                f"{frame.describe_item(name, None)}: {label} differs in some of {_format_value(new)}",
                position,
            )
        else:
            yield Change(
                f"{frame.describe_item(name, position)}: {label} {_format_transition(old, new)}", position
            )


def _describe_motion_change(old: list[list[float]], new: list[list[float]]) -> str:
    start_time = next(
        (new_sample or old_sample)[0]
        for old_sample, new_sample in zip_longest(old, new)
        if not POSITION_TOLERANCE.is_close(old_sample, new_sample)
    )
    return f"the preceding motion differs from {start_time:.1f} s on"


def _pair_changed_colors(old: Any, new: Any) -> list[tuple[str, str]]:
    """Return the distinct (old, new) color pairs that differ, or [] if the values cannot be paired."""
    if isinstance(old, str) and isinstance(new, str):
        return [(old, new)]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [pair for pair in dict.fromkeys(zip(old, new, strict=True)) if not is_color_close(*pair)]
    return []


def _find_unmatched_subpath(
    old_frame: _Frame, old_name: str, new_frame: _Frame, new_name: str
) -> Position | None:
    """Return the center of a subpath, such as a bar, whose category has no subpath in the other frame."""

    def get_centers(frame: _Frame, name: str) -> list[Position]:
        values = frame.items[name].get("x") or frame.items[name].get("page_x")
        subpaths = _split_subpaths(values if isinstance(values, list) else [])
        return [center for end, _ in subpaths if (center := frame.get_center(name, end - 1))]

    old, new = get_centers(old_frame, old_name), get_centers(new_frame, new_name)
    axis = new_frame.get_category_axis(new_name)
    for centers, other_centers in (old, new), (new, old):
        for center in centers:
            if all(abs(center[axis] - other[axis]) > 1 for other in other_centers):
                return center
    return None


def _describe_count_change(kind: str, old: Any, new: Any) -> str:
    """Describe a change in the number of subpaths or points, or return "" if there is none."""
    if old is None or new is None:
        return ""
    if kind in ("shapes", "lines") and isinstance(old, list) and isinstance(new, list):
        old_count, new_count = len(list(_split_subpaths(old))), len(list(_split_subpaths(new)))
        if old_count != new_count:
            return f"{old_count} → {new_count} parts"
    old_count, new_count = (
        values["count"] if isinstance(values, dict) else len(values) - values.count(None)
        for values in (old, new)
    )
    return f"{old_count} → {new_count} points" if old_count != new_count else ""


def _format_transition(old: Any, new: Any, quote: bool = True) -> str:
    return f"{_format_value(old, quote)} → {_format_value(new, quote)}"


def _format_value(value: Any, quote: bool = True) -> str:
    match value:
        case None:
            return "none"
        case str():
            text: str = value.replace("\n", "↵")
            is_color = value.startswith("#") and len(value) in (7, 9)
            return f"“{text}”" if quote and not is_color else text
        case {"count": count, "range": bounds}:
            return f"{count} values in {_format_value(bounds)}"
        case list():
            return f"[{', '.join(map(_format_value, value))}]" if len(value) <= 6 else f"{len(value)} values"
    return str(value).replace("-", "−") if isinstance(value, int | float) else str(value)
