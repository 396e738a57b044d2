"""Sampling of a text file's first lines, and detection of its separator."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from shrinkage.data.header import SAMPLE_ROWS
from shrinkage.data.limits import check_shape
from shrinkage.data.numerals import parse_number, parse_numeral
from shrinkage.errors import UsageError

WHITESPACE = " "  # as a separator, any run of spaces and tabs
QUOTE_HINT = "Close or remove the quotation mark."
_SAMPLE_BYTES = 40_000


def iter_records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's zero-based first line and its cells. A quoted cell may span several `lines`."""
    if separator == WHITESPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader, line_index = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            yield line_index, cells
            line_index = reader.line_num
    except csv.Error:
        raise UsageError(f"A cell exceeds {csv.field_size_limit():,} characters. {QUOTE_HINT}") from None


def sample_lines(lines: Iterable[str]) -> list[str]:
    """Return the first `lines`, of which `SAMPLE_ROWS` are non-empty, or as few as 10 if they are long."""
    sample, non_empty_count, size = [], 0, 0
    for line in islice(lines, 100 * SAMPLE_ROWS):
        sample.append(line)
        if length := len(line.strip(",; \t\r\n")):
            non_empty_count, size = non_empty_count + 1, size + min(length, _SAMPLE_BYTES // 10)
        if non_empty_count >= SAMPLE_ROWS or size >= _SAMPLE_BYTES:
            break
    return sample


def detect_separator(lines: list[str]) -> str:
    """Return the separator that maximizes the number of digits in the numeric cells of `lines`.

    csv.Sniffer uses regularity alone, and decimal commas are as regular as the semicolons between them.
    """
    if lines and (declaration := re.match(r'(?i)"?sep=(.)', lines[0])):
        return declaration[1]
    lines = [line for line in lines if line.strip()]
    results = {separator: _score_separator(lines, separator) for separator in "\t;|,，；"}
    best = max(results, key=lambda separator: results[separator][0])  # ties go to the earlier one
    score, is_consistent = results[best]
    # Whitespace also isolates the digits in '2 May 2024', so its score must be higher by a margin.
    return WHITESPACE if not is_consistent and _score_separator(lines, WHITESPACE)[0] * 0.6 > score else best


def _score_separator(lines: list[str], separator: str) -> tuple[float, bool]:
    """Return a score, and whether `separator` splits most `lines` and leaves no two numbers in one cell."""
    rows = []
    with suppress(UsageError):  # an unsplit line may exceed the cell size limit
        rows = [cells for _, cells in iter_records(lines, separator) if len(cells) > 1]
    check_shape(1, max(map(len, rows), default=0))
    sample = rows[:: len(rows) // 20 + 1]
    cells = [(cell, parse_numeral(cell.strip())) for row in sample for cell in row[:200]]
    digit_count = sum(sum(map(str.isdigit, cell)) for cell, numeral in cells if numeral)
    word_pairs = [cell.split()[:2] for cell, numeral in cells if not numeral]
    has_unsplit_numbers = any(len(pair) == 2 and all(map(parse_number, pair)) for pair in word_pairs)
    score = len(rows) * (digit_count / max(1, len(sample)) + 0.001)
    return score, digit_count > 0 and len(rows) > len(lines) / 2 and not has_unsplit_numbers
