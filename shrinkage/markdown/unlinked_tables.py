"""Make `sync` fail before Zensical, or MkDocs without the plugin, publishes a private table."""

import os
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from shrinkage.errors import UsageError
from shrinkage.markdown.builders import find_site_config
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.markers import parse_markers
from shrinkage.markdown.text_files import PAGE_SUFFIXES, read_text
from shrinkage.storage.files import get_relative_path


def find_unlinked_tables(pages: Collection[Path], inputs: Collection[Path]) -> list[PageDiagnostic]:
    """Report each possibly private table that the site's builder would publish although no page links to it.

    Parameters
    ----------
    pages : collection of Path
        The synchronized pages. The nearest `zensical.toml` or `mkdocs.yml` identifies their builder.
    inputs : collection of Path
        The files that `pages` depend on.

    Returns
    -------
    list of PageDiagnostic
        One for each table, or one for a configuration file that cannot be parsed.
    """
    problems = []
    config_files = {find_site_config(directory) for directory in {page.resolve().parent for page in pages}}
    for config_file in sorted(filter(None, config_files)):
        try:
            problems += list(_check_site(config_file, {page.resolve() for page in pages}, inputs))
        except UsageError as error:
            problems.append(PageDiagnostic(config_file, 1, str(error)))
    return problems


def _check_site(
    config_file: Path, synced_pages: set[Path], inputs: Collection[Path]
) -> Iterator[PageDiagnostic]:
    from shrinkage.markdown.built_html import find_linked_uris
    from shrinkage.markdown.private_files import GENERATED, find_private_files, is_code_file, is_web_asset

    config = _load_config(config_file)
    docs_directory = (config_file.parent / str(config.get("docs_dir") or "docs")).resolve()
    if config_file.suffix != ".toml" and _has_plugin(config):
        return
    if not any(page.is_relative_to(docs_directory) for page in synced_pages):
        return
    files = [
        Path(parent, name) for parent, _, names in os.walk(docs_directory, followlinks=True) for name in names
    ]
    pages = [file for file in files if file.suffix.lower() in PAGE_SUFFIXES]
    reasons = find_private_files(
        files, inputs, [page for page in pages if page.resolve() not in synced_pages]
    )
    tables = [
        file
        for file, reason in reasons.items()
        if not (reason == GENERATED or is_web_asset(file) or is_code_file(file))
    ]
    if not tables:
        return

    from markdown_it import MarkdownIt
    from pathspec import GitIgnoreSpec

    patterns = f".*\n/templates/\n{config.get('exclude_docs') or ''}\n{config.get('draft_docs') or ''}"
    excluded = GitIgnoreSpec.from_lines(patterns.splitlines())
    uris = {file: file.relative_to(docs_directory).as_posix() for file in (*tables, *pages)}
    uris = {file: uri for file, uri in uris.items() if not excluded.match_file(uri)}
    renderer = MarkdownIt().disable("code")  # an indented block may be an admonition's body
    documents, code_files = [], set[Path]()
    for page in pages:
        with suppress(UsageError):  # the builder reports an unreadable page
            text = read_text(page).text
            code_files.update(_iter_listed_files(page, text))
            if page in uris:
                documents.append((uris[page], renderer.render(text)))
    candidates = {uris[file]: file for file in tables if file in uris and file.resolve() not in code_files}
    linked_uris = find_linked_uris(documents, candidates, str(config.get("site_url") or ""))
    for uri in sorted(candidates.keys() - linked_uris):
        message = (
            f"This file {reasons[candidates[uri]]}, and would be published although no page links to it. "
            f"Move it out of '{docs_directory.name}', add '/{uri}' to exclude_docs in {config_file.name}, "
            "or link to it."
        )
        yield PageDiagnostic(Path(get_relative_path(candidates[uri], Path.cwd())), 1, message)


def _load_config(config_file: Path) -> dict[str, Any]:
    """Parse `config_file`, with the top-level keys of the file that it inherits from."""
    import yaml

    try:
        text = config_file.read_text(encoding="utf-8-sig")
        if config_file.suffix == ".toml":
            config = tomllib.loads(text)
            return dict(config.get("project", config))
        config = dict(yaml.load(text, yaml.BaseLoader) or {})  # BaseLoader ignores tags such as !ENV
        return (
            _load_config(config_file.parent / config["INHERIT"]) | config if "INHERIT" in config else config
        )
    except (OSError, ValueError, TypeError, RecursionError, yaml.YAMLError) as error:
        raise UsageError(f"Cannot parse {config_file.name} to check for published tables: {error}") from None


def _has_plugin(config: dict[str, Any]) -> bool:
    """Zensical also reads `mkdocs.yml` but ignores the plugin, so MkDocs must be installed too."""
    names = [
        next(iter(entry), "") if isinstance(entry, dict) else entry for entry in config.get("plugins") or ()
    ]
    return "shrinkage" in names and find_spec("mkdocs") is not None


def _iter_listed_files(page: Path, text: str) -> Iterator[Path]:
    """Yield the source files of the page's code markers, which may be in any language."""
    for marker in parse_markers(page, text).markers:
        if marker.kind == "code":
            yield (page.parent / marker.arguments[0].replace("\\", "/")).resolve()
