"""The `init` and `strings` commands, which generate a settings file and a translation template."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from shrinkage.assets import ASSETS
from shrinkage.console import print_output
from shrinkage.errors import UsageError
from shrinkage.settings.definition import resolve_existing_file
from shrinkage.settings.file import (
    SETTINGS_FILE_NAME,
    check_variant_name,
    find_settings_file,
    read_settings_file,
)
from shrinkage.settings.options import OPTIONS, Parser
from shrinkage.settings.strings import Template, load_built_in_strings
from shrinkage.storage.files import write_files


def run_init_command(parser: Parser, arguments: Sequence[str]) -> int:
    """Run `shrinkage init`, parsing `arguments` with the empty `parser`, and return the exit status."""
    parser.description = f"Write a commented {SETTINGS_FILE_NAME} in the working directory."
    parser.parse_args(arguments)
    path = Path(SETTINGS_FILE_NAME)
    if path.exists() or path.is_symlink():
        raise UsageError(
            f"'{SETTINGS_FILE_NAME}' already exists. Edit it, or rename it and run `init` again."
        )
    write_files({path: (ASSETS / "starter.toml").read_bytes()})
    print_output(path)
    return 0


def run_strings_command(parser: Parser, arguments: Sequence[str]) -> int:
    """Run `shrinkage strings`, parsing `arguments` with the empty `parser`, and return the exit status."""
    parser.description = f"Print every string as TOML, to reword or translate in {SETTINGS_FILE_NAME}."
    parser.add_argument("lang", metavar="CODE", type=str.lower, help="en, es, zh, or a new one, such as fr")
    parser.add_argument("--settings", metavar="FILE", help=OPTIONS["settings"].help)
    parsed = parser.parse_args(arguments)
    check_variant_name(parsed.lang)
    path = resolve_existing_file(parsed.settings, Path()) if parsed.settings else find_settings_file(Path())
    translations = load_built_in_strings(parsed.lang) | dict(
        read_settings_file(path).strings.get(parsed.lang, ())
    )
    lines = ["", "# Do not change any {placeholder}. --symbol replaces λ.", f"[strings.{parsed.lang}]"]
    for key, english in load_built_in_strings("en").items():
        comment = "" if key in translations else "  # to translate"
        lines.append(f'"{key}" = {_to_toml(translations.get(key, english))}{comment}')
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # TOML is UTF-8, regardless of the terminal's encoding
    print_output("\n".join(lines))
    return 0


def _to_toml(template: Template) -> str:
    if isinstance(template, str):
        return json.dumps(template, ensure_ascii=False)  # JSON escapes are valid in TOML
    singular, plural = map(_to_toml, template)
    return f"{{ one = {singular}, other = {plural} }}"
