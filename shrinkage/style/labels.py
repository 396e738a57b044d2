"""Display labels for a table's columns and levels."""

from collections.abc import Collection, Iterator
from typing import Protocol

from shrinkage.settings.options import OPTIONS
from shrinkage.settings.strings import load_topic_strings
from shrinkage.settings.values import Settings
from shrinkage.style.translator import Translator
from shrinkage.suggestions import format_suggestion


class BinomialTarget(Protocol):
    """The attributes of a `Table` that name its classes."""

    @property
    def target(self) -> str: ...
    @property
    def positive_label(self) -> str | None: ...
    @property
    def negative_label(self) -> str | None: ...
    @property
    def is_one_vs_rest(self) -> bool: ...


class Labels:
    """Resolves column names to labels: the user's, a built-in data set's translations, or the name itself.

    Parameters
    ----------
    settings : Settings
        Provides the user's labels and the data source.
    translate : Translator
        The translator for the output language.
    """

    def __init__(self, settings: Settings, translate: Translator) -> None:
        self._translate = translate
        self._user_labels = dict(settings.labels)
        source = settings.data.source
        self._topic = source if isinstance(source, str) else ""  # built-in data has a string topic

    def get_column_label(self, column: str) -> str:
        """Return the label of the column named `column`."""
        if column in self._user_labels:
            return self._user_labels[column]
        key = f"{self._topic}.{column}"
        return self._translate(key) if key in load_topic_strings("en", self._topic) else column

    def get_feature_label(self, feature: str, column: str, level: str | None) -> str:
        """Return the label of `feature`, which is "COLUMN: LEVEL" if it encodes a `level` of `column`."""
        if level is None:
            return self.get_column_label(feature)
        return f"{self.get_column_label(column)}: {self._user_labels.get(feature, level)}"

    def get_class_labels(self, table: BinomialTarget) -> tuple[str, str]:
        """Return the labels of the negative and the positive class of `table`, whose family is binomial."""
        negative, positive = (
            self._user_labels.get(f"{table.target}={level}") or self.get_column_label(str(level))
            for level in (table.negative_label, table.positive_label)
        )
        if table.is_one_vs_rest:
            negative = self._translate("target.other_classes", label=positive)
        return negative, positive

    def iter_typo_notices(self, names: Collection[str]) -> Iterator[str]:
        """Yield a notice for each label whose key is not in `names` but resembles one, or is an option.

        Other unmatched keys may belong to another table that shares the settings file.
        """
        unlabeled_names = sorted(name for name in names if name not in self._user_labels)
        for name in self._user_labels:
            if name in names:
                continue
            hint = format_suggestion(name, unlabeled_names)
            if not hint and name in OPTIONS:
                hint = " If it is the option, move it above the file's first [heading]."
            if hint:
                yield f"The label for '{name}' is not used, because the table has no such column.{hint}"
