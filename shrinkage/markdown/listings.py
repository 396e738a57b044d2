"""Generate the fenced listing for a code marker, from a file, a module or a named region."""

import re
import sys
import textwrap
from importlib.machinery import PathFinder
from pathlib import Path

import shrinkage
from shrinkage.errors import UsageError
from shrinkage.markdown.comment_scanner import LINE_END
from shrinkage.suggestions import format_suggestion

_COMMENT_PREFIX = r"\s*(?:#|//|--|%)\s*"
_REGION = re.compile(rf"{_COMMENT_PREFIX}region(?:\s*:\s*(\S.*)|\s+(\S+)\s*)")
_END_REGION = re.compile(rf"{_COMMENT_PREFIX}end ?region\b.*")
_LANGUAGES = {"py": "python", "pyi": "python", "jl": "julia", "m": "matlab", "txt": "text", "": "text"}
_LANGUAGE_SUFFIXES = "r c cpp css go html ini java js json md rs sh sql tex toml ts xml yaml"


def resolve_source_path(name: str, page_directory: Path) -> Path:
    """Resolve a code marker's source without importing it.

    Parameters
    ----------
    name : str
        A relative path, or a dotted module name.
    page_directory : Path
        The base of relative paths, and the first module search path.

    Returns
    -------
    Path

    Raises
    ------
    UsageError
        If no such file or module exists.
    """
    path = page_directory / Path(name.replace("\\", "/")).expanduser()
    if path.is_file():
        return path.resolve()
    parts = name.split(".")
    if all(part.isidentifier() for part in parts):
        search_paths, spec = [str(page_directory), *sys.path], None
        if parts[0] == "shrinkage":
            search_paths, parts = list(shrinkage.__path__), parts[1:]
        for part in parts:
            spec = PathFinder.find_spec(part, search_paths)
            search_paths = list(spec.submodule_search_locations or []) if spec else []
        if spec and spec.origin and spec.origin.endswith(".py"):
            return Path(spec.origin)
    hint = format_suggestion(path.name, [file.name for file in path.parent.glob("*")])
    raise UsageError(f"File or module '{name}' not found.{hint} Paths are relative to the page.")


def format_listing(path: Path, source: str, region: str | None, fences: str = "") -> str:
    """Format source code as a fenced block.

    Parameters
    ----------
    path : Path
        Determines the fence's language.
    source : str
        The file's text.
    region : str or None
        The region to extract, or None for the whole file.
    fences : str
        The first character of each enclosing directive fence.

    Returns
    -------
    str

    Raises
    ------
    UsageError
        If `region` is missing, duplicated or not closed.
    """
    lines = LINE_END.split(source.removeprefix("\ufeff"))
    code = (
        "\n".join(lines)
        if region is None
        else textwrap.dedent("\n".join(_extract_region(path, lines, region)))
    )
    code = code.rstrip().lstrip("\n")
    fence_character = "~" if "`" in fences else "`"
    fence = fence_character * max([3, *(len(run) + 1 for run in re.findall(f"{fence_character}+", code))])
    suffix = path.suffix[1:].lower()
    language = _LANGUAGES.get(suffix, suffix if suffix in _LANGUAGE_SUFFIXES.split() else "text")
    return f"{fence}{language}\n{code}\n{fence}"


def _extract_region(path: Path, lines: list[str], region: str) -> list[str]:
    """Return the lines of a region, without any region comments."""
    names: list[str] = []
    open_regions: list[str] = []
    region_lines = []
    for line in lines:
        if match := _REGION.fullmatch(line):
            names.append((match[1] or match[2]).strip())
            open_regions.append(names[-1])
        elif _END_REGION.fullmatch(line):
            open_regions = open_regions[:-1]
        elif region in open_regions:
            region_lines.append(line)
    if region not in names:
        hint = (
            f"Its regions are {', '.join(names)}."
            if names
            else "Define one with '# region: NAME' and '# endregion'."
        )
        raise UsageError(f"{path.name} has no region '{region}'.{format_suggestion(region, names)} {hint}")
    if names.count(region) > 1:
        raise UsageError(f"{path.name} has more than one region '{region}'. Rename all but one.")
    if region in open_regions:
        raise UsageError(f"Region '{region}' in {path.name} is not closed. Add '# endregion'.")
    return region_lines
