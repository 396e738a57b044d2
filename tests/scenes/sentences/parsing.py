"""Parse a scene's title and alt text into string keys and placeholder values."""

import re
import tomllib
from functools import cache
from string import Formatter

import numpy as np

from shrinkage.assets import ASSETS

SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",")
NUMBER = re.compile(r"(?P<mantissa>-?\d+(?:\.(?P<decimals>\d+))?)(?:×10(?P<exponent>-?\d+))?(?P<percent>%)?")


@cache
def load_patterns(key):
    """Return a regular expression and its literal length for each plural form of an English string."""
    topic, name = key.split(".")
    value = tomllib.loads((ASSETS / f"strings/en/{topic}.toml").read_text(encoding="utf-8"))[name]
    patterns = []
    for template in [value] if isinstance(value, str) else value.values():
        pattern, literal_length = "", 0
        for literal, field, _, _ in Formatter().parse(normalize_spaces(template)):
            pattern += re.escape(literal)
            literal_length += len(literal)
            if field and f"<{field}>" in pattern:
                pattern += f"(?P={field})"
            elif field:  # only {story} spans sentences
                pattern += f"(?P<{field}>.+?)" if field == "story" else rf"(?P<{field}>(?:(?!\. ).)+?)"
        patterns.append((re.compile(pattern + r"(?= |$)"), literal_length))
    return patterns


def normalize_spaces(text):
    return text.replace("\u00a0", " ")


def match_sentence(text, keys, is_title=False):
    """Return the key and match of the most specific template that `text` starts with."""
    candidates = [
        (literal_length, key, match)
        for key in keys
        for pattern, literal_length in load_patterns(key)
        if (match := pattern.fullmatch(text) if is_title else pattern.match(text))
        and (is_title or match[0].endswith("."))
    ]
    assert candidates, f"No check is registered for the sentence at the start of {text!r}."
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def parse_sentences(text, keys):
    """Yield the key and the placeholder values of each sentence of `text`."""
    while text:
        key, match = match_sentence(text, keys)
        yield key, match.groupdict()
        text = text[match.end() :].lstrip()


def parse_record(record, keys):
    """Yield the key and the placeholder values of the title, then of each sentence of the alt text."""
    title, alt = normalize_spaces(record["title"]), normalize_spaces(record["alt"])
    key, match = match_sentence(title, keys, is_title=True)
    yield key, match.groupdict()
    assert alt.startswith(f"{title}. ")
    yield from parse_sentences(alt.removeprefix(f"{title}. "), keys)


def parse_number(text):
    """Return a printed number's value and the unit of its last digit."""
    text = text.translate(SUPERSCRIPTS)
    match = NUMBER.fullmatch(re.sub(r"^10(?=-)", "1×10", text))
    assert match, f"{text!r} is not a number."
    scale = 10.0 ** int(match["exponent"] or 0) / (100 if match["percent"] else 1)
    return float(match["mantissa"]) * scale, scale / 10 ** len(match["decimals"] or "")


def parse_list(text):
    """Return the items of "a, b and c", without a final "7 more"."""
    return [item for item in re.split(r", | and ", text) if not re.fullmatch(r"\d+ more", item)]


def assert_rounds_to(expected, text):
    """Assert that `text` is `expected`, rounded to the printed digits."""
    value, unit = parse_number(text)
    assert abs(value - expected) <= 0.501 * unit + 1e-6 * abs(expected), f"{text} is not {expected}."


def assert_all_round_to(values, **expected):
    """Apply `assert_rounds_to` to each of the named placeholders that the sentence has."""
    for name in expected.keys() & values.keys():
        assert_rounds_to(expected[name], values[name])


def find_printed_index(grid, text):
    """Return the index of the grid value that `text` prints."""
    index = int(np.abs(np.asarray(grid) - parse_number(text)[0]).argmin())
    assert_rounds_to(grid[index], text)
    return index
