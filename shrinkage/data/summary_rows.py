"""Removal of rows that are not observations: empty rows, footnotes, totals and column annotations."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from shrinkage.data.column_names import join_items
from shrinkage.data.dates import is_date_or_time
from shrinkage.data.keywords import AMBIGUOUS_SUMMARY_LABEL, SUMMARY_LABEL
from shrinkage.data.raw_table import Floats, Indices, Mask, RawTable

_MAX_SUMMED_COLUMNS = 8  # sufficient to distinguish a total from a coincidence
_ANY_SUMMARY_LABEL = re.compile(f"{SUMMARY_LABEL.pattern}|{AMBIGUOUS_SUMMARY_LABEL.pattern}")
_MIN_SUMMED_ROWS = 8  # with fewer rows, one column's sum can match by chance
_COLONS = (":", "：")


@np.errstate(all="ignore")
def drop_summary_rows(table: RawTable, kinds: Collection[str]) -> RawTable:
    """Return `table` with only its observations.

    Each dropped non-empty row adds a notice. Ambiguous rows add an error, unless one of the `--read`
    `kinds` resolves them.
    """
    columns = table.columns
    cell_counts = sum((~column.is_missing for column in columns), np.zeros(1, np.uint16))
    rows, reasons = np.flatnonzero(cell_counts), dict[int, str]()
    has_comma, sample = "," in table.decimal_marks, rows[:1000]
    all_values = (
        []
        if table.is_preselected
        else [column.comma_values if has_comma else column.point_values for column in columns]
    )
    numeric = [values for values in all_values if np.isfinite(values[sample]).sum() > len(sample) / 2]

    def find_first_cell(row: int) -> int:
        return next(index for index, column in enumerate(columns) if not column.is_missing[row])

    def describe_row(row: int) -> str:
        return f"{table.locate_row(row)} ('{columns[find_first_cell(row)].get_text(row)[:40]}')"

    def resolve_rows(mask: Mask, description: str, noun: str) -> None:
        if f"drop-{noun}s" in kinds:
            reasons.update(dict.fromkeys(rows[mask].tolist(), f"a {noun}"))
        elif mask.any():
            table.errors.append(
                f"In {join_items([*map(describe_row, rows[mask].tolist())])}, the numbers could be "
                f"{description} (--read rows=drop-{noun}s) or an observation (--read rows=keep-{noun}s)."
            )

    # A footnote has few cells and starts with text, or has no number in any numeric column.
    while len(rows) > 3 and numeric:
        last = int(rows[-1])
        is_short = cell_counts[last] <= cell_counts.max() / 2
        starts_with_text = np.isnan(all_values[find_first_cell(last)][last])
        if not (is_short and starts_with_text) and not all(np.isnan(values[last]) for values in numeric):
            break
        rows, reasons[last] = rows[:-1], "a note"
    if len(rows) > 3 and numeric and "keep-totals" not in kinds:
        matrix = np.array([*numeric[:-1][: _MAX_SUMMED_COLUMNS - 1], numeric[-1]])
        matrix = matrix if len(rows) == len(cell_counts) else matrix.take(rows, axis=1)
        matrix[np.isnan(matrix)] = 0
        is_total, is_ambiguous = _find_totals(table, rows, matrix.T)
        reasons |= dict.fromkeys(rows[is_total].tolist(), "a total")
        resolve_rows(is_ambiguous, "a total of other rows", "total")
        rows = rows[~(is_total | is_ambiguous)]
    if len(rows) > 3 and numeric and "keep-notes" not in kinds:
        is_annotation = _find_annotations(table, rows, include_trailing="keep-totals" not in kinds)
        resolve_rows(is_annotation, "codes or notes about the columns", "note")
        rows = rows[~is_annotation]
    table.notices += [f"Excluded {describe_row(row)}: {reason}." for row, reason in sorted(reasons.items())]
    return table if len(rows) == len(cell_counts) else table.take_rows(rows)


def _find_annotations(table: RawTable, rows: Indices, include_trailing: bool) -> Mask:
    """Mark the leading and trailing `rows` that start with a label where others have a number or a date."""
    column = next(column for column in table.columns if not column.is_missing[rows].all())
    is_annotation = np.zeros(len(rows), bool)
    if not column.tokens or column.get_text(rows[len(rows) // 2]).endswith(_COLONS):
        return is_annotation
    sample = column.take_rows(rows[1 : -1 : len(rows) // 100 + 1])
    is_value = sample.map_tokens(lambda token: bool(token.numeral) or is_date_or_time(token.folded), True)
    distinct_count = len({*map(sample.get_text, np.flatnonzero(is_value & sample.is_present))})
    has_values = distinct_count > len(is_value) / 2  # unlike a categorical column of 1, 2 and 'other'
    for indices in [range(3), range(-1, -4, -1)] if include_trailing else [range(3)]:
        for index in indices:
            text = column.get_text(rows[index]) if column.is_present[rows[index]] else ""
            is_label = any(map(str.isalpha, text)) and not any(map(str.isdigit, text))
            if not is_label or not (has_values or text.endswith(_COLONS)):
                break
            is_annotation[index] = True
    if is_annotation.any():  # a label that also occurs in other rows is a level or a missing-value marker
        codes = column.codes[rows]
        is_annotation &= ~np.isin(codes, codes[~is_annotation])
    return is_annotation


def _find_totals(table: RawTable, rows: Indices, matrix: Floats) -> tuple[Mask, Mask]:
    """Return masks of the rows with two indicators of a total (a label, a matching sum), and with one."""
    has_label, has_unique_label, has_definite_label = np.zeros((3, len(rows)), bool)
    for column in table.columns:
        if any(_ANY_SUMMARY_LABEL.fullmatch(token.folded) for token in column.tokens if not token.numeral):
            is_label = column.map_tokens(lambda token: bool(_ANY_SUMMARY_LABEL.fullmatch(token.folded)))[rows]
            is_definite = column.map_tokens(lambda token: bool(SUMMARY_LABEL.fullmatch(token.folded)))[rows]
            codes = column.codes[rows] + 1
            frequencies = np.bincount(codes)[codes]
            # A repeated label may be a level, unless most of the column's texts are unique.
            is_unique = is_label & (np.minimum(frequencies, np.median(frequencies)) == 1)
            has_label |= is_label
            has_unique_label |= is_unique
            has_definite_label |= is_unique & is_definite
    scores = np.maximum(
        _score_sums(matrix, has_label, has_unique_label),
        _score_sums(matrix[::-1], has_label[::-1], has_unique_label[::-1])[::-1],
    )
    is_footer = np.logical_and.accumulate(has_unique_label[::-1])[::-1]  # trailing Total, Mean and Max
    is_total = (scores + has_label > 1) | np.logical_or.accumulate(is_footer & has_definite_label)
    return is_total, ((scores > 0) | is_footer | has_definite_label) & ~is_total


def _score_sums(matrix: Floats, has_label: Mask, has_unique_label: Mask) -> Any:
    """Count, for each row of `matrix`, the indicators that it is a sum or a mean of preceding rows."""
    scores = np.zeros(len(matrix), np.int8)
    std = matrix[:1000].std(axis=0)
    if len(rows := np.flatnonzero(has_label)):
        cumulative_sums = np.where(has_label[:, None], 0, matrix).cumsum(axis=0)[rows]
        group_sums = np.diff(cumulative_sums, axis=0, prepend=0)
        group_sizes = np.diff(rows, prepend=-1)[:, None] - 1
        is_sum = _is_close(group_sums, matrix[rows]) & (group_sizes > 1)
        is_sum |= _is_close(cumulative_sums, matrix[rows])
        is_mean = (abs(group_sums / group_sizes - matrix[rows]) < std / 20) & (group_sizes > 1)
        is_match = is_sum.any(axis=1) | (is_mean.sum(axis=1) >= max(2, len(std)))
        scores[rows] = is_match & (has_unique_label[rows] | (is_match.mean() > 0.5))
    last_row, sums, summed_count = matrix[-1], matrix[:-1].sum(axis=0), len(matrix) - 1
    max_magnitudes = np.maximum(matrix[:-1].max(axis=0), -matrix[:-1].min(axis=0))
    # Subtotals double a column's sum.
    is_sum = _is_close(sums, last_row) | (_is_close(sums / 2, last_row) & (last_row > max_magnitudes))
    if summed_count < _MIN_SUMMED_ROWS:
        scores[-1] += 2 if is_sum.all() and len(is_sum) > 2 else 0
        return scores
    # A sum that does not exceed its terms by a wide margin can match by chance.
    is_majority = is_sum.sum() > max(1, len(is_sum) / 2) and (abs(last_row) > max_magnitudes)[is_sum].any()
    scores[-1] += 2 if is_majority else np.count_nonzero(is_sum & (abs(last_row) > 2 * max_magnitudes))
    if len(last_row) > 2 and (abs(sums / summed_count - last_row) < std / 1000).all():  # a row of means
        scores[-1] = 2
    for values in matrix.T:
        scores[_find_subtotals(values) or _find_subtotals(values[:-1])] += 1
    return scores


def _find_subtotals(values: Floats) -> list[int]:
    """Return the rows that each equal the sum of the preceding group, if such groups partition `values`."""
    rows, remainder, subtotal = list[int](), 0.0, 0.0
    for row in reversed(range(len(values))):
        if remainder > subtotal / 1000 and 0 <= values[row] < 0.99 * subtotal:
            remainder -= values[row]
        elif abs(remainder) > subtotal / 1000 or values[row] < 0 or not (rows or values[row]):
            return []
        elif values[row]:
            rows.append(row)
            remainder = subtotal = values[row]
    is_coincidence = len(set(values[rows])) < 2 or len(values) < 3 * len(rows)
    return [] if is_coincidence or abs(remainder) > subtotal / 1000 else rows


def _is_close(computed: Any, stated: Any) -> Any:
    return abs(computed - stated) < 1e-3 * abs(stated)  # the terms may have been rounded
