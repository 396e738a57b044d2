"""Parsing of date and time columns in English, Spanish and Chinese formats."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np

from shrinkage.data.column_parser import ColumnParser, ParsedValues
from shrinkage.data.keywords import MONTH_NUMBERS
from shrinkage.data.raw_table import Floats, RawColumn

_TIME = re.compile(r"(\d{1,3}):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.? ?m\.?)?")
_DATE_AND_TIME = re.compile(rf"(?=.*\d)(.{{6,40}}?)(?:,? ({_TIME.pattern}))?")
_AMBIGUOUS_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_UNAMBIGUOUS_DATES = [
    re.compile(r"(?P<y>\d{4})(?:[-/年]|\.(?=\d+\.))(?P<m>\d\d?)(?:[-/.月](?P<d>\d\d?)日?|月)?"),
    re.compile(r"(?:(?P<d>\d\d?)(?: de |[-/ ]))?(?P<m>[a-z]+)\.?(?: de |[-/ ])(?P<y>\d{4}|(?(d)\d\d|(?!)))"),
    re.compile(r"(?P<m>[a-z]+)\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})"),
]
_FIELD_ORDERS = ("dmy", "mdy", "ymd")
_TIME_KINDS = ("hours-minutes", "minutes-seconds")


def parse_times(parser: ColumnParser) -> ParsedValues | None:
    """Parse the column as hours, or as seconds for `minutes-seconds`. Return None if it is not times."""
    if (cells := _parse_cells(parser, _parse_time, "time", _TIME_KINDS)) is None:
        return None
    hours, field_counts = cells.T
    # If every cell has two fields, the two kinds differ only in scale.
    is_ambiguous = (field_counts == 2) & (field_counts == 3).any()
    choices = {kind: f"{hours[is_ambiguous.argmax()]:.4g} {kind.split('-')[0]}" for kind in _TIME_KINDS}
    if parser.resolve_ambiguity(is_ambiguous, choices) == "minutes-seconds":
        return (hours * np.where(field_counts == 2, 60, 3600)).round(6), "seconds"
    return hours, "times (1:30 is 1.5)"


def parse_dates(parser: ColumnParser) -> ParsedValues | None:
    """Parse the column as days since its earliest date. Return None if it is not dates."""
    if (cells := _parse_cells(parser, _parse_date, "date", _FIELD_ORDERS)) is None:
        return None
    day_fractions, is_date = cells[:, 0], ~np.isnan(cells[:, 0])
    fields = dict(zip(_FIELD_ORDERS, np.hsplit(cells[:, 1:], 3), strict=True))
    centuries = [kind for kind in parser.kinds if kind.startswith("from-")] or ["from-1930", "from-2000"]
    orders = [order for order in _FIELD_ORDERS if order in parser.kinds] or _FIELD_ORDERS
    days = {order: _compute_epoch_days(fields[order], centuries[0]) for order in orders}
    is_invalid = {order: is_date & np.isnan(days[order]) for order in orders}
    best_order = min(orders, key=lambda order: is_invalid[order].sum())
    if is_invalid[best_order].sum() > is_date.sum() / 2 and not parser.kinds:
        return None  # codes in a date format, such as 2019-20
    if is_invalid[best_order].any():
        message = f"is not a date in the column's field order ({best_order}). Correct or clear the cell."
        parser.report_cells(is_invalid[best_order], message)
        return days[best_order], ""

    candidates = {order: days[order] for order in orders if not is_invalid[order].any()}
    if "dmy" in candidates and re.match(r"\d+\.", parser.column.get_text(is_date.argmax())):
        candidates.pop("mdy", None)  # no locale that separates fields with periods puts the month first
    best_order = _select_kind(parser, candidates)
    values = days[best_order]
    # Two-digit years that span at most 50 years would span more under any other century pivot.
    if np.ptp(values[is_date]) > 50 * 365:
        candidates = {century: _compute_epoch_days(fields[best_order], century) for century in centuries}
        values = candidates[_select_kind(parser, candidates)]
    origin = np.nanmin(values)
    return values - origin + day_fractions, f"days since {_format_date(origin)}"


def is_date_or_time(folded: str) -> bool:
    """Whether the case-folded cell text has the format of a date or a time."""
    return bool(_parse_time(folded) or _parse_date(folded))


def has_dates(column: RawColumn) -> bool:
    """Whether most of the first distinct texts of `column` have the format of a date."""
    tokens = column.tokens[:20]
    return sum(not token.numeral and bool(_parse_date(token.folded)) for token in tokens) > len(tokens) / 2


def _select_kind(parser: ColumnParser, days_by_kind: dict[str, Floats]) -> str:
    """Return the `--read` kind to use, and report an ambiguity if the kinds give different fits."""
    default, *others = days_by_kind.values()
    alternative = next((days for days in others if not parser.is_equivalent(default, days)), default)
    is_different = abs(default - alternative) > 0
    choices = {kind: _format_date(days[is_different.argmax()]) for kind, days in days_by_kind.items()}
    return parser.resolve_ambiguity(is_different, choices)


def _parse_cells(parser: ColumnParser, parse: Callable[[str], Any], noun: str, kinds: Sequence[str]) -> Any:
    """Return one row of `parse` results per cell, or None if at least half of the cells do not parse."""
    column = parser.column
    results = [None if token.numeral else parse(token.folded) for token in column.tokens]
    is_invalid = column.is_present & ~np.array([*map(bool, results), False])[column.codes]
    is_match = is_invalid.sum() < column.is_present.sum() / 2
    if is_match or parser.kinds & {*kinds}:
        hint = f"Correct it, or read the column as categorical ({parser.format_option('text')})."
        parser.report_cells(is_invalid, f"is not a {noun}. {hint}")
    if not is_match:
        return None
    nan_row = [np.nan] * len(next(filter(None, results)))
    return np.array([result or nan_row for result in [*results, None]])[column.codes]


def _parse_time(folded: str) -> tuple[float, int] | None:
    """Return the hours (13.5 for '13:30' or '1:30 pm') and the field count, which is 0 with am or pm."""
    if not (match := _TIME.fullmatch(folded)):
        return None
    hours, minutes, seconds, meridiem = match.groups()
    hour = int(hours) % 12 + 12 * (meridiem == "p") if meridiem else int(hours)
    return hour + float(minutes) / 60 + float(seconds or 0) / 3600, 0 if meridiem else 2 + bool(seconds)


def _parse_date(folded: str) -> Sequence[float] | None:
    """Return the time as a fraction of a day, then year, month and day for each of `_FIELD_ORDERS`."""
    if folded.isascii() and folded.isalnum():  # fast path for names: every date has a separator
        return None
    if folded[4:5] == folded[7:8] == "-":
        with suppress(ValueError, OverflowError):  # a time such as '1:30 pm' is not ISO 8601
            parsed = datetime.fromisoformat(folded.upper())
            parsed = parsed.astimezone(UTC) if parsed.tzinfo else parsed
            seconds = parsed.hour * 3600 + parsed.minute * 60 + parsed.second + parsed.microsecond / 1e6
            return seconds / 86_400, *(parsed.year, parsed.month, parsed.day) * 3
    if not (match := _DATE_AND_TIME.fullmatch(folded)):
        return None
    date_text, day_fraction = match[1], (_parse_time(match[2] or "") or [0])[0] / 24
    if match := _AMBIGUOUS_DATE.fullmatch(date_text):
        first, second, third = map(int, match.group(1, 3, 4))
        leading_year = first if len(match[1]) == 2 else -1
        return day_fraction, *(third, second, first), *(third, first, second), *(leading_year, second, third)
    for pattern in _UNAMBIGUOUS_DATES:
        if (match := pattern.fullmatch(date_text)) and (match["m"].isdigit() or match["m"] in MONTH_NUMBERS):
            month = MONTH_NUMBERS.get(match["m"]) or int(match["m"])
            return day_fraction, *(int(match["y"]), month, int(match["d"] or 1)) * 3
    return None


def _compute_epoch_days(fields: Floats, century_kind: str) -> Floats:
    """Convert rows of year, month and day to days since 1970, with NaN for invalid dates."""
    year, month, day = np.nan_to_num(fields, nan=-1).astype(int).T
    pivot_year = int(century_kind.removeprefix("from-"))
    full_year = np.where(year < 100, pivot_year + (year - pivot_year) % 100, year)
    months = ((full_year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    is_valid = (year >= 0) & (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    return np.where(is_valid, dates.astype(float), np.nan)


def _format_date(epoch_days: float) -> str:
    return str(np.array(epoch_days).astype("datetime64[D]"))
