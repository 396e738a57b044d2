"""The state that the parsers of one column share, and their reporting of invalid and ambiguous cells."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from shrinkage.data.column_names import quote_option_value
from shrinkage.data.raw_table import Floats, Mask, RawColumn, RawTable

ParsedValues = tuple[Floats, str]  # a column's values, and a description of their conversion from text


@dataclass
class ColumnParser:
    """The context for parsing `column`. Errors are appended to `table`, so that one run reports them all."""

    column: RawColumn
    table: RawTable
    kinds: Set[str] = frozenset()  # the column's `--read` kinds
    is_target: bool = False

    def format_option(self, kind: str) -> str:
        """Return the `--read` option that adds `kind` to the column's kinds."""
        return "--read " + quote_option_value(f"{self.column.name}={'+'.join([*sorted(self.kinds), kind])}")

    def report_cells(self, mask: Mask, message: str, max_count: int = 10) -> None:
        """Add an error that quotes up to `max_count` of the cells in `mask`, if it selects any."""
        if rows := np.flatnonzero(mask)[:max_count].tolist():
            locate_row, get_text = self.table.locate_row, self.column.get_text
            first, *others = rows
            error = f"In {locate_row(first)}, column '{self.column.name}': '{get_text(first)[:80]}' {message}"
            if examples := ", ".join(f"'{get_text(row)[:40]}' on {locate_row(row)}" for row in others):
                error += f" {mask.sum():,} cells are affected, including {examples}."
            self.table.errors.append(error)

    def resolve_ambiguity(self, mask: Mask, choices: dict[str, str]) -> str:
        """Return the key of `choices` that `--read` selects. Otherwise report `mask` and return the first.

        `choices` maps each kind to its interpretation of the first cell in `mask`.
        """
        if not (selected := [kind for kind in choices if kind in self.kinds]):
            alternatives = " or ".join(
                f"{text} ({self.format_option(kind)})" for kind, text in choices.items()
            )
            self.report_cells(mask, f"could be {alternatives}.", max_count=1)
        return next(iter(selected or choices))

    def is_equivalent(self, first: Floats, second: Floats) -> bool:
        """Whether `first` and `second` give the same fit: up to an affine map, unless this is the target."""
        first, second = first[np.isfinite(first)], second[np.isfinite(first)]
        if not self.is_target and np.ptp(first) and np.ptp(second):
            first, second = ((values - values.min()) / np.ptp(values) for values in (first, second))
        return np.allclose(first, second, rtol=1e-12, atol=1e-12)
