"""Merge layers of options, and resolve them into one Settings for each language and theme."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.settings.data import BUILT_IN_DATA, DataOptions
from shrinkage.settings.definition import get_section_options
from shrinkage.settings.file import SettingsFile, find_settings_file, read_settings_file
from shrinkage.settings.fit import FitOptions
from shrinkage.settings.options import DATA_OPTIONS, get_changed_options, parse_layer
from shrinkage.settings.serialization import serialize_options
from shrinkage.settings.strings import LANGUAGES
from shrinkage.settings.themes import THEMES
from shrinkage.settings.validation import OptionValueError, check_choice
from shrinkage.settings.values import Label, Settings

RawOptions = Mapping[str, Any]  # unparsed values, by option name
ParsedOptions = Mapping[str, Any]
_TABLE_SPECIFIC_OPTIONS = (*DATA_OPTIONS, "highlight", "path", "model")


def resolve_settings(
    raw_options: RawOptions,
    base_directory: Path = Path(),
    *,
    scene: str = "",
    accepts_any_table: bool = True,
    page_options: Sequence[RawOptions] = (),
    defaults: RawOptions | None = None,
) -> list[Settings]:
    """Merge the layers of options, and return one Settings for each language and theme.

    From the lowest precedence to the highest, the layers are `defaults`, the settings file, its
    `[scenes.NAME]` table, each of `page_options`, and `raw_options`.

    Parameters
    ----------
    raw_options : mapping
        The explicit options, as strings or natural Python values. None is unset, and "" restores the default.
    base_directory : Path
        The origin of relative paths and of the search for the settings file.
    scene : str
        The name of the scene.
    accepts_any_table : bool
        If False, the layers that other scenes share cannot set table-specific options.
    page_options : sequence of mappings
        The unparsed options of a page's options markers.
    defaults : mapping, optional
        Unparsed options that the settings file overrides.

    Raises
    ------
    UsageError
        If a value is invalid. For a value from the settings file, the message names the file and the key.
    """
    page_layers = [parse_layer(layer, base_directory) for layer in page_options]
    explicit_layer = parse_layer(raw_options, base_directory)
    explicit_path = _merge_layers([*page_layers, explicit_layer]).get("settings")
    file = read_settings_file(explicit_path or find_settings_file(base_directory))
    file_layer, scene_layer = file.options, file.scenes.get(scene, {})
    if not accepts_any_table:
        file_layer, *page_layers = map(_drop_table_options, [file_layer, *page_layers])
    default_layer = parse_layer({"out": "output", **(defaults or {})}, base_directory)
    merged = default_layer | _merge_layers([file_layer, scene_layer, *page_layers, explicit_layer])
    file_names = {*file_layer, *scene_layer}.difference(explicit_layer, *page_layers)
    try:
        variants = _create_variants(merged, file)
    except OptionValueError as error:
        if (name := error.option_name) not in file_names:
            raise
        key = f"scenes.{scene}.{name}" if name in scene_layer else name
        raise UsageError(f"{file.path}: {key}: {error}") from None
    explicit_names = {name for name, value in explicit_layer.items() if value is not None}
    return [_record_origins(settings, explicit_names, file_names) for settings in variants]


def _record_origins(settings: Settings, explicit_names: set[str], file_names: set[str]) -> Settings:
    changed = frozenset(get_changed_options(settings))
    return replace(settings, explicit_options=changed & explicit_names, file_options=changed & file_names)


def _drop_table_options(layer: ParsedOptions) -> dict[str, Any]:
    remaining = {name: value for name, value in layer.items() if name not in _TABLE_SPECIFIC_OPTIONS}
    if isinstance(remaining.get("split"), str):  # it names a column
        del remaining["split"]
    if isinstance(remaining.get("folds"), str) and remaining["folds"] != "loo":
        del remaining["folds"]
    if remaining.get("metric") in ("deviance", "auc", "misclassification"):  # they need two classes
        del remaining["metric"]
    return remaining


def _merge_layers(layers: Sequence[ParsedOptions]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        source = layer.get("data")
        if isinstance(source, str) and source in BUILT_IN_DATA and merged.get("data", source) != source:
            merged = _drop_table_options(merged)  # they name columns of the previous table
        if isinstance(source, tuple | list) and "data" in merged:
            merged.pop("target", None)  # it would name y after a column of the previous table
        for name, value in layer.items():
            if value is None:
                merged.pop(name, None)
            elif name == "labels":  # labels accumulate across layers
                merged[name] = (*merged.get(name, ()), *value)
            else:
                merged[name] = value
    return merged


def _create_variants(merged: ParsedOptions, file: SettingsFile) -> list[Settings]:
    def select_fields(section: type) -> dict[str, Any]:
        options = get_section_options(section).items()
        return {attribute: merged[option.name] for attribute, option in options if option.name in merged}

    fit = FitOptions(**select_fields(FitOptions))
    data = DataOptions(
        **select_fields(DataOptions), split_column=fit.split_column, fold_column=fit.fold_column
    )
    picture_fields = select_fields(Settings)
    languages, themes = picture_fields.pop("lang", ()), picture_fields.pop("theme", ())
    labels = picture_fields.pop("labels", ())
    picture_fields |= {"settings_file": file.path, "has_explicit_theme": bool(themes)}
    if size := picture_fields.get("size"):
        pixels = size.to_pixels(picture_fields.setdefault("dpi", size.default_dpi))
        picture_fields |= {"size": pixels, "true_size": size.points, "narrow": size.narrow}
    return [
        Settings(
            data,
            fit,
            labels=_select_labels(lang, labels),
            **_get_style_fields(lang, theme, file) | picture_fields,
        )
        for lang, theme in product(languages or ["en"], themes or ["light"])
    ]


def _select_labels(lang: str, labels: Sequence[tuple[str, Label]]) -> tuple[tuple[str, str], ...]:
    """Return each column's last label that has a text for `lang`."""
    texts = {name: text for name, label in labels for code, text in label if code in (lang, None)}
    return tuple((name, text) for name, text in texts.items() if text)


def _get_style_fields(lang: str, theme: str, file: SettingsFile) -> dict[str, Any]:
    """Return the Settings fields for `lang` and `theme`, with their definitions from `file`."""
    check_choice("lang", lang, dict.fromkeys([*LANGUAGES, *file.strings]))
    check_choice("theme", theme, dict.fromkeys([*THEMES, *file.themes]))
    # A player may also display the dark theme, which inherits colors from the light one.
    theme_names = (theme, "dark", "light") if theme == "dark" else (theme, "dark")
    return {
        "lang": lang,
        "theme": theme,
        "strings": file.strings.get(lang, ()),
        "custom_themes": tuple(custom for name, custom in file.themes.items() if name in theme_names),
        "text_size": file.themes[theme].text_size if theme in file.themes else None,
    }


def describe_settings_file(settings: Settings, *, report_inherited: bool = True) -> list[str]:
    """Return a notice that names the settings file, or no notice.

    There is one if the file sets table or fit options, which it lists. With `report_inherited`, there is
    also one if it was found in a parent directory.
    """
    path = settings.settings_file
    assignments = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in serialize_options(settings, picture=False).items()
        if name in settings.file_options
    ]
    if assignments:
        return [f"Using the settings file {path}, which sets {', '.join(assignments)}."]
    is_inherited = path and path.parent != Path() and "settings" not in settings.explicit_options
    return [f"Using the settings file {path}."] if is_inherited and report_inherited else []
