"""`Settings`: the resolved options of one render, and the definitions of the picture options."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from shrinkage.settings import sizes
from shrinkage.settings.data import DataOptions
from shrinkage.settings.definition import (
    Precondition,
    define_option,
    parse_bool,
    parse_float,
    parse_int,
    parse_list,
    parse_lowercase_list,
    parse_pairs,
    parse_string,
    resolve_existing_file,
    resolve_path,
)
from shrinkage.settings.fit import FitOptions, UniformChoice
from shrinkage.settings.strings import LANGUAGES, Strings
from shrinkage.settings.themes import THEMES, CustomTheme
from shrinkage.settings.validation import check_choice, check_range, create_option_error

AXES = ("lambda", "norm", "df")
SORT_ORDERS = ("table", "size", "exit")
COMMON_PARTS = ("readout", "choice", "legend", "subtitle", "values")  # for --hide, besides panels
NAMED_POSTERS = ("first", "last", "chosen")
VIDEO_FORMATS = ("mp4", "gif", "webm")
STILL_FORMATS = ("png", "svg", "pdf")
FORMATS = (*VIDEO_FORMATS, *STILL_FORMATS, "html", "js", "frames", "tex", "json")
MAX_TITLE_LENGTH, MAX_SYMBOL_LENGTH = 300, 12
MAX_PART_COUNT = 12  # of a target A+B
Label = tuple[tuple[str | None, str], ...]  # (language, text) pairs; None matches any language


def _has_alpha_channel(kind: str, settings: "Settings") -> bool:
    writes_still = settings.storyboard or not {*STILL_FORMATS, "frames"}.isdisjoint(settings.formats)
    return kind != "film" and writes_still


_HAS_ALPHA_CHANNEL = Precondition(
    "a still or a sweep in --format png, svg, pdf or frames", _has_alpha_channel
)
_IS_SWEEP = Precondition("a sweep", lambda kind, settings: kind == "sweep")
_IS_PAGE = Precondition("a still or a sweep", lambda kind, settings: kind != "film")
_IS_NOT_NARROW = Precondition("a --size other than narrow", lambda kind, settings: not settings.narrow)
_HAS_TRUE_SIZE = Precondition(
    "a true size, such as --size 120x75mm", lambda kind, settings: settings.true_size is not None
)


def _parse_title(value: object) -> str | bool:
    return value if isinstance(value, bool) else parse_string(value).strip() or False


def _parse_limits(value: Any) -> tuple[float, float]:
    low, high = value.replace(",", " ").split() if isinstance(value, str) else value
    return parse_float(low), parse_float(high)


def _parse_poster(value: Any) -> str | float:
    return value if value in NAMED_POSTERS else parse_float(value)


def _parse_labels(value: Any) -> tuple[tuple[str, Label], ...]:
    labels = []
    for column, label in parse_pairs(value):
        texts = label if isinstance(label, dict) else {None: label}
        labels.append(
            (column, tuple((lang and lang.lower(), parse_string(text)) for lang, text in texts.items()))
        )
    return tuple(labels)


@dataclass(frozen=True)
class Settings:
    """The resolved options of one render. Each field's help text describes it.

    An invalid value raises UsageError.
    """

    data: DataOptions = field(default_factory=DataOptions)
    fit: FitOptions = field(default_factory=FitOptions)
    out: Path = define_option(
        Path("output"),
        "DIR",
        "the output directory (default: output)",
        resolve_path,
        takes_paths=True,
        affects_content=False,
        tracked=False,
    )
    name: str | None = define_option(
        None,
        "STEM",
        "the stem of the output files, to distinguish variants of one scene",
        parse_string,
        affects_content=False,
        tracked=False,
    )
    formats: tuple[str, ...] = define_option(
        (),
        "LIST",
        f"{','.join(FORMATS)} (sweep: mp4,gif; still: png,svg; film: mp4)",
        parse_lowercase_list,
        name="format",
        affects_content=False,
        tracked=False,
    )
    storyboard: bool = define_option(
        False,
        None,
        "also write a strip of a sweep's key frames",
        parse_bool,
        affects_content=False,
        tracked=False,
        precondition=_IS_SWEEP,
    )
    settings_file: Path | None = define_option(
        None,
        "FILE",
        "the settings file (default: the nearest shrinkage.toml)",
        resolve_existing_file,
        name="settings",
        takes_paths=True,
        affects_content=False,
        tracked=False,
    )
    lang: str = define_option(
        "en",
        "LIST",
        f"{','.join(LANGUAGES)}, or one in the settings file (default: en)",
        parse_lowercase_list,
        tracked=False,
    )
    theme: str = define_option(
        "light",
        "LIST",
        f"{','.join(THEMES)}, or one in the settings file (default: light)",
        parse_lowercase_list,
        tracked=False,
    )
    size: tuple[int, int] = define_option(  # always in pixels
        (1920, 1080),
        "WxH",
        "pixels, of which a GIF has half; a true size, like 120x75mm; or narrow (default: 1920x1080)",
        sizes.parse_size,
        expected="numbers, like 1280x720 or 120x75mm, or narrow",
    )
    text_size: float | None = define_option(
        None, "PT", "the size of body text, in points (default: 9)", parse_float, precondition=_IS_NOT_NARROW
    )
    dpi: int = define_option(
        sizes.DEFAULT_DPI,
        "N",
        "pixels per inch at a true size (default: 300)",
        parse_int,
        tracked=False,
        precondition=_HAS_TRUE_SIZE,
    )
    transparent: bool = define_option(
        False, None, "omit the background of a PNG, SVG or PDF", parse_bool, precondition=_HAS_ALPHA_CHANNEL
    )
    title: str | bool = define_option(  # True selects the scene's title, and False none
        True, "TEXT", "a custom title (default: the finding)", _parse_title, negatable=True
    )
    symbol: str = define_option("λ", "TEXT", "the penalty's symbol (default: λ)", parse_string, tracked=False)
    coefficient_symbol: str = define_option(
        "w", "TEXT", "the coefficients' symbol (default: w)", parse_string, tracked=False
    )
    labels: tuple[tuple[str, str], ...] = define_option(  # only those for `lang`
        (),
        "COL=TEXT,...",
        "display names of columns and levels",
        _parse_labels,
        expected="a text for each name",
        tracked=False,
    )
    highlight: tuple[str, ...] = define_option(
        (), "LIST", "features to stress, with the rest muted", parse_list
    )
    axis: str = define_option(
        "lambda", "|".join(AXES), "the x axis of a trace (default: lambda)", parse_string
    )
    speed: float = define_option(
        1.0, "X", "a sweep's playback speed factor (default: 1)", parse_float, precondition=_IS_SWEEP
    )
    hide: tuple[str, ...] = define_option(
        (),
        "LIST",
        f"parts to omit: {', '.join(COMMON_PARTS)}, or a panel's name",
        parse_list,
        precondition=_IS_PAGE,
    )
    xlim: tuple[float, float] | None = define_option(
        None,
        ("LO", "HI"),
        "the main panel's x limits",
        _parse_limits,
        expected="two numbers",
        precondition=_IS_PAGE,
    )
    ylim: tuple[float, float] | None = define_option(
        None,
        ("LO", "HI"),
        "the main panel's y limits",
        _parse_limits,
        expected="two numbers",
        precondition=_IS_PAGE,
    )
    xlabel: str | None = define_option(
        None, "TEXT", "the main panel's x label", parse_string, precondition=_IS_PAGE
    )
    ylabel: str | None = define_option(
        None, "TEXT", "the main panel's y label", parse_string, precondition=_IS_PAGE
    )
    poster: str | float | None = define_option(
        None,
        "FIT",
        "the fit in a sweep's still: first, last, chosen, or the nearest to a λ or a size",
        _parse_poster,
        expected="first, last, chosen or a number",
        precondition=_IS_PAGE,
        unread_reason="it applies only to a sweep",
    )
    sort: str | None = define_option(
        None,
        "|".join(SORT_ORDERS),
        "the order of bars: the table's, by chosen size, or as they reach zero",
        parse_string,
    )
    columns: int | None = define_option(
        None,
        "N",
        "the panels in each row of a target A+B (default: as fits the size)",
        parse_int,
        unread_reason="it applies only to a target A+B",
        precondition=_IS_NOT_NARROW,
    )
    # Derived from the options.
    true_size: tuple[float, float] | None = None  # in points
    narrow: bool = False  # the phone layout, whose height depends on its content
    has_explicit_theme: bool = False  # if False, a player may follow its site's dark mode
    strings: Strings = ()  # the settings file's overrides for `lang`
    custom_themes: tuple[CustomTheme, ...] = ()
    # The origin of each non-default option. It does not affect the output, so it is not compared.
    explicit_options: frozenset[str] = field(default=frozenset(), compare=False)  # from the last layer
    file_options: frozenset[str] = field(default=frozenset(), compare=False)  # from the settings file

    def __post_init__(self) -> None:
        check_choice("axis", self.axis, AXES)
        for name in self.formats:
            check_choice("format", name, FORMATS)
        if self.sort is not None:
            check_choice("sort", self.sort, SORT_ORDERS)
        if self.columns is not None:
            check_range("columns", self.columns, 1, MAX_PART_COUNT)
        for name, limits in ("xlim", self.xlim), ("ylim", self.ylim):
            if limits and not -math.inf < limits[0] < limits[1] < math.inf:
                raise create_option_error(
                    name,
                    f"takes two finite numbers, the smaller first, not {limits[0]:g} {limits[1]:g}.",
                )
        check_range("speed", self.speed, 0.1, 10)
        check_range("dpi", self.dpi, 36, 2400)
        text_size = sizes.DEFAULT_TEXT_SIZE if self.text_size is None else self.text_size
        if self.true_size:
            check_range("text_size", text_size, *sizes.TEXT_SIZE_RANGE)
            sizes.check_true_size(self.true_size, self.size, text_size)
        else:
            check_range("text_size", text_size, *sizes.PIXEL_TEXT_SIZE_RANGE)
            sizes.check_pixel_size(self.size)
        self._check_strings()

    @property
    def omits_choice(self) -> bool:
        """Whether --choose is none for every model. Any other value does not count as read."""
        choices = vars(self.fit)["choose"]
        return isinstance(choices, UniformChoice) and choices[0][1] == "none" and bool(self.fit.choose)

    @property
    def conceals_findings(self) -> bool:
        """Whether --no-title and --choose none are both set, so that no file may state a finding."""
        return vars(self)["title"] is False and self.omits_choice

    def copy_with(self, **changes: Any) -> Self:
        """Return a copy with `changes`. Unlike `dataclasses.replace`, it is not a read of any option."""
        validated = Settings(**vars(self) | changes)
        return type(self)(**vars(validated))

    def _check_strings(self) -> None:
        for name, text in ("title", self.title), ("xlabel", self.xlabel), ("ylabel", self.ylabel):
            if isinstance(text, str) and len(text) > MAX_TITLE_LENGTH:
                raise create_option_error(
                    name, f"can have at most {MAX_TITLE_LENGTH} characters, not {len(text)}."
                )
        for name, text, example in (
            ("symbol", self.symbol, "α"),
            ("coefficient_symbol", self.coefficient_symbol, "β"),
        ):
            if not text.strip() or len(text) > MAX_SYMBOL_LENGTH or not text.isprintable():
                raise create_option_error(
                    name,
                    f"takes 1 to {MAX_SYMBOL_LENGTH} printable characters, like {example}, not {text!r}.",
                )
        if self.name is not None and not re.fullmatch(
            r'[^./\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{0,149}', self.name
        ):
            raise create_option_error(
                "name", f"'{self.name}' is not a plain file name. Set the directory with --out."
            )
