"""The inputs of a scene, independent of the drawing backend."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.models import Study
from shrinkage.settings.values import Settings
from shrinkage.style.labels import Labels
from shrinkage.style.theme import Theme, load_theme
from shrinkage.style.translator import Translator
from shrinkage.suggestions import format_suggestion
from shrinkage.text.typeset import Typeface


@dataclass
class Context:
    """The data, fits and style of one job. It is the base class of a page.

    Attributes
    ----------
    table : Table
    study : Study
    theme : Theme
    say : callable
        Formats a string by its key, in the job's language.
    settings : Settings
        Reading an option from it marks that option as obeyed.
    facts : dict
        The entries that the scene adds to its JSON.
    scene_notices : list of str
        The scene's notices for the user.
    hideable_parts : set of str
        The names that have been passed to `is_hidden`.
    """

    table: Table
    study: Study
    theme: Theme
    say: Translator
    settings: Settings
    facts: dict[str, Any] = field(default_factory=dict)
    scene_notices: list[str] = field(default_factory=list)
    hideable_parts: set[str] = field(default_factory=set)

    def is_hidden(self, part: str) -> bool:
        """Return whether --hide names `part`. Call it only for a part that would otherwise be drawn.

        Parameters
        ----------
        part : str
            A panel's name, "readout", "choice", "legend", "subtitle" or "values". --choose none also
            hides "choice".
        """
        self.hideable_parts.add(part)
        return part in self.settings.hide or (part == "choice" and self.settings.omits_choice)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height, in pixels."""
        return self.settings.size

    @cached_property
    def typeface(self) -> Typeface:
        """The theme's fonts, for measuring and shaping text."""
        return Typeface(self.theme.font, self.theme.bold_font)

    @cached_property
    def names(self) -> Sequence[str]:
        """The display name of each feature. A level's is "column: level"."""
        labels = Labels(self.settings, self.say)
        features = zip(self.table.features, self.table.origins, strict=True)
        return tuple(labels.get_feature_label(name, column, level) for name, (column, level) in features)

    @property
    def target_name(self) -> str:
        """The display name of the target column."""
        return Labels(self.settings, self.say).get_column_label(self.table.target)

    @property
    def class_names(self) -> tuple[str, str]:
        """The display names of a binomial target's negative and positive class."""
        return Labels(self.settings, self.say).get_class_labels(self.table)

    @property
    def highlighted(self) -> list[int]:
        """The indices of the features in --highlight, in order. A column's name selects all its levels."""
        indices: list[int] = []
        for requested in self.settings.highlight:
            features = enumerate(zip(self.table.features, self.table.origins, strict=True))
            matches = [index for index, (name, (column, _)) in features if requested in (name, column)]
            if not matches:
                hint = self._suggest_feature(requested)
                raise UsageError(f"--highlight names '{requested}', which is not a feature.{hint}")
            indices += matches
        return list(dict.fromkeys(indices))

    def _suggest_feature(self, name: str) -> str:
        if name in self.names:
            return f" Use the column's name, '{self.table.features[self.names.index(name)]}', not its label."
        return (
            format_suggestion(name, self._feature_and_column_names)
            or " `shrinkage table` lists the features."
        )

    @property
    def _feature_and_column_names(self) -> set[str]:
        return {*self.table.features, *(column for column, _ in self.table.origins)}

    @property
    def notices(self) -> tuple[str, ...]:
        """The distinct notices about the table, the labels, the strings and the scene."""
        names = {*self._feature_and_column_names, self.table.target}
        for level in filter(None, (self.table.negative_label, self.table.positive_label)):
            names |= {level, f"{self.table.target}={level}"}
        label_notices = Labels(self.settings, self.say).iter_typo_notices(names)
        return tuple(
            dict.fromkeys([*self.table.notices, *label_notices, *self.say.notices, *self.scene_notices])
        )

    @property
    def rows(self) -> dict[str, int]:
        """The row counts "train", "validation", "test" and "skipped". Empty for a --path without a table."""
        if not self.study.has_rows:
            return {}
        return {name: len(part) for name, part in self.study.parts.items()} | {
            "skipped": self.table.skipped_row_count
        }

    @contextmanager
    def suspend_fit_tracking(self) -> Iterator[None]:
        """Do not count the block's reads of `study` as obeying a fit option.

        Use it for a fit that the picture does not show, such as the one that orders the features' colors.
        """
        consumed_before = set(self.study.consumed_options)
        try:
            yield
        finally:
            self.study.consumed_options.intersection_update(consumed_before)

    def copy_with_settings(self, **changes: Any) -> "Context":
        """Return a context with the same table and fits, and empty `facts`.

        Parameters
        ----------
        **changes
            New values of picture fields of `Settings`, such as `narrow=True, theme="dark"`.
        """
        settings = self.settings.copy_with(**changes)
        theme = load_theme(settings.theme, settings.custom_themes)
        return Context(self.table, self.study, theme, self.say, settings, hideable_parts=self.hideable_parts)

    def describe(self, alt: str, **facts: Any) -> None:
        """Set entries of the scene's JSON.

        Parameters
        ----------
        alt : str
            The picture's alt text.
        **facts
            Further JSON values, such as the numbers that the picture shows.
        """
        self.facts.update(alt=alt, **facts)
