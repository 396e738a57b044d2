"""Collect the feature and the per-fit values of every tagged mark, for the player's tooltip."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist

from shrinkage.context import Context
from shrinkage.kit.sweep import Sweep
from shrinkage.kit.tags import get_tag
from shrinkage.style.numbers import number

SIGNIFICANT_DIGITS = 4


def index_features(context: Context, features: Sequence[str]) -> tuple[Sequence[str], list[int]]:
    """Return the names that a tag's indices select, and the index of each of a sweep's `features`.

    The names are the table's, unless the sweep has features that are not in the table.
    """
    indices = {feature: index for index, feature in enumerate(context.table.features)}
    if all(feature in indices for feature in features):
        return context.names, [indices[feature] for feature in features]
    names = [context.names[indices[name]] if name in indices else name for name in features]
    return names, list(range(len(features)))


class MarkRegistry:
    """Numbers the marks of one recording. A mark is one member of a tagged artist."""

    def __init__(self) -> None:
        # (feature, number of earlier members with that feature, label) → mark id
        self._ids: dict[Artist, dict[tuple[int, int, str], int]] = defaultdict(dict)
        self._marks: list[tuple[int, str, dict[int, Any]]] = []  # feature, label and value by fit

    def format_attributes(self, artist: Artist) -> list[str]:
        """Return the SVG attributes of each member of `artist`, or an empty list if it has no tag."""
        return [
            f' data-feature="{self._marks[mark][0]}" data-mark="{mark}"' for mark in self._register(artist)
        ]

    def capture_values(self, fit: int) -> None:
        """Store the value that each rendered mark has while the page shows index `fit`."""
        for artist in self._ids:
            if (rows := get_tag(artist).values) is not None:
                row = rows[fit if len(rows) > 1 else 0].tolist()
                for mark, value in zip(self._register(artist), row, strict=True):
                    self._marks[mark][2][fit] = value

    def to_json(self, context: Context, sweep: Sweep) -> list[tuple[str, str, int | dict[int, str]]]:
        """Return the name, the label and the formatted values by fit of each mark.

        Values that equal a column of `sweep.coefficients` are stored as its index, to save space.
        """
        names, indices = index_features(context, sweep.features)
        columns = {} if sweep.coefficients is None else {feature: j for j, feature in enumerate(indices)}

        def format_values(feature: int, values: dict[int, Any]) -> int | dict[int, str]:
            if feature in columns and sweep.coefficients is not None:
                coefficients = [fit[columns[feature]] for fit in sweep.coefficients]
                if values == dict(enumerate(coefficients)):
                    return columns[feature]
            return {fit: format_value(value) for fit, value in values.items() if value == value}  # not NaN

        def format_value(value: float | str) -> str:
            if isinstance(value, str):
                return value
            return context.say.localize_number(number(value, SIGNIFICANT_DIGITS))

        return [
            (names[feature] if feature < len(names) else "", label, format_values(feature, values))
            for feature, label, values in self._marks
        ]

    def _register(self, artist: Artist) -> list[int]:
        features, _, label = get_tag(artist)
        marks, counts = [], Counter[int]()
        for feature in features:
            mark = self._ids[artist].setdefault((feature, counts[feature], label), len(self._marks))
            if mark == len(self._marks):
                self._marks.append((feature, label, {}))
            counts[feature] += 1
            marks.append(mark)
        return marks
