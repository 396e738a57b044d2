"""The markup and file formats that each documentation builder requires."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from shrinkage.markdown.figure_markup import (
    FigureFormatter,
    format_plain_figure,
    format_quarto_figure,
    format_web_figure,
)
from shrinkage.pipeline.dispatch import get_cpu_count
from shrinkage.settings.file import find_nearest_file
from shrinkage.storage.files import get_relative_path

_BUILDER_COMMANDS = {"sphinx", "sphinx-build", "mkdocs"}
_SITE_CONFIG_NAMES = ("zensical.toml", "mkdocs.yml", "mkdocs.yaml")


def _get_relative_url(page: Path, file: Path, version: str) -> str:
    path = get_relative_path(file, page.parent.resolve())
    is_on_other_drive = path == file.as_posix()
    return file.as_uri() if is_on_other_drive else quote(path)


@dataclass(frozen=True)
class Builder:
    """The requirements of one documentation builder.

    Attributes
    ----------
    format_figure : callable
        Returns the Markdown for a figure block.
    get_url : callable
        Called as `get_url(page, file, version)`; returns the URL of `file` on `page`.
    needs_pdf : bool
        Whether stills and sweeps are also rendered as PDF.
    numbers_figures : bool
        Whether the builder assigns figure numbers itself.
    edits_pages : bool
        Whether `sync` rewrites the source page, so that the builder receives its markers.
    """

    format_figure: FigureFormatter = format_plain_figure
    get_url: Callable[[Path, Path, str], str] = _get_relative_url
    needs_pdf: bool = False
    numbers_figures: bool = False
    edits_pages: bool = True


def detect_builder(page: Path) -> Builder:
    """Return the builder of `page`, inferred from its suffix and the nearest site configuration file."""
    if page.suffix.lower() == ".qmd":
        return Builder(format_quarto_figure, needs_pdf=True, numbers_figures=True)
    return Builder(format_web_figure) if find_site_config(page.resolve().parent) else Builder()


def find_site_config(directory: Path) -> Path | None:
    """Return the nearest Zensical or MkDocs configuration file at or above `directory`, if any."""
    return find_nearest_file(directory, _SITE_CONFIG_NAMES)


def get_process_count() -> int:
    """Return the CPU count under a builder's CLI, else 1: workers would re-execute any other script."""
    program = Path(sys.argv[0])
    name = program.parent.name if program.name == "__main__.py" else program.stem
    return get_cpu_count() if name in _BUILDER_COMMANDS else 1
