"""The MkDocs plugin. It evaluates and removes markers in memory, and never modifies a source page."""

import os
import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from jinja2 import Environment
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from shrinkage.errors import UsageError
from shrinkage.markdown.builders import Builder, get_process_count
from shrinkage.markdown.built_html import describe_unprocessed_marker, find_linked_uris, read_site_documents
from shrinkage.markdown.coefficient_table import SCROLLABLE_TABLE_TAG
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.input_watcher import InputWatcher, find_missing_paths
from shrinkage.markdown.mkdocs_figures import FigureIndex
from shrinkage.markdown.private_files import GENERATED, find_private_files
from shrinkage.markdown.refresh import refresh_pages
from shrinkage.player import LOADER_PATH, NARROW_VIDEO_SUFFIX, format_frame_tags
from shrinkage.settings.file import SETTINGS_FILE_NAME
from shrinkage.storage.digests import compute_digest

log = get_plugin_logger("shrinkage")
_FIGURE_DIRECTORY = "assets/figures"
_FIGURE_URI = re.compile(rf"{_FIGURE_DIRECTORY}/[\w/.-]+")
_FIGURE = re.compile(
    rf'(?:<a [^>]*>)?<img [^>]*?(?P<stem>{_FIGURE_DIRECTORY}/[^">]+)\.png"[^>]*>(?:</a>)? '
    r"<!-- (?:player|still) --><!-- v=\w+ -->"
)
_AFTER_I18N_PRIORITY = -110  # mkdocs-static-i18n handles on_files at -100
_GENERATED_TABLE = re.compile(rf"<table>(\s*<thead>\s*<tr>\s*<th[^>]*>[^<]*){SCROLLABLE_TABLE_TAG}")
# No wrapper element, because Material adds its own, which would overflow it.
_SCROLLING_TABLE = r'<table style="display: block; width: fit-content; max-width: 100%; overflow-x: auto">\1'


class EmptyConfig(Config):  # type: ignore[no-untyped-call]
    """The plugin has no options: they come from the settings file and from markers."""


class ShrinkagePlugin(BasePlugin[EmptyConfig]):  # type: ignore[no-untyped-call]
    """Render stale figures, evaluate markers, and exclude unlinked private files from the site."""

    def __init__(self) -> None:
        self._watcher = InputWatcher()
        self._inputs: set[Path] = set()  # accumulated over all builds
        self._is_built: Callable[[InclusionLevel], bool] = InclusionLevel.is_included
        self._sources: dict[str, str] = {}  # src_uri → original Markdown
        self._evaluated_texts: dict[str, str] = {}  # src_uri → Markdown, for pages with markers
        self._assets: dict[str, Path] = {}  # site URI → figure file
        self._private_reasons: dict[Path, str] = {}
        self._private_files: dict[str, File] = {}  # by dest_uri
        self._figure_index = FigureIndex()

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Include drafts under `serve`. Defining this hook also preserves the instance across rebuilds."""
        if command == "serve":
            self._is_built = InclusionLevel.is_in_serve

    def _evaluate_pages(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        """Runs while `files` has the pages of every language, so that all their inputs are known."""
        docs_directory = Path(config.docs_dir).resolve()
        uris, texts = {}, {}
        for page in files.documentation_pages(inclusion=self._is_built):
            with suppress(OSError, ValueError):  # MkDocs reports an unreadable page itself
                path = (docs_directory / page.src_uri).resolve()
                texts[path], uris[path] = page.content_string, page.src_uri
        self._assets, self._figure_index = {}, FigureIndex()

        def register_asset(page: Path, file: Path, version: str) -> str:
            """Return a versioned URL, so that a cache never serves a figure from another build."""
            directory = f"{_FIGURE_DIRECTORY}/{version}"
            narrow_video = file.with_suffix(f".{NARROW_VIDEO_SUFFIX}")  # only a film has one
            assets = file, file.with_suffix(".js"), *filter(Path.exists, [narrow_video])
            self._assets |= {f"{directory}/{asset.name}": asset for asset in assets}
            return quote(posixpath.relpath(f"{directory}/{file.name}", posixpath.dirname(uris[page]) or "."))

        result = refresh_pages(
            texts, Builder(get_url=register_asset, edits_pages=False), processes=get_process_count()
        )
        self._inputs |= result.inputs
        watched_paths = {*result.inputs, docs_directory.parent / SETTINGS_FILE_NAME}
        watched_paths.update(*map(find_missing_paths, {problem.file for problem in result.problems}))
        self._watcher.add_paths(path for path in watched_paths if not path.is_relative_to(docs_directory))
        for notice in result.notices:
            log.info(notice)
        if result.written_paths:
            log.info(f"wrote {len(result.written_paths)} files")
        _raise_on_problems(result.problems)

        self._sources = {uris[path]: text for path, text in texts.items()}
        self._evaluated_texts = {
            uris[path]: text for path, text in result.texts.items() if text != texts[path]
        }
        self._set_page_texts(files)
        for file in [file for file in files if file.src_dir == config.docs_dir]:
            if not os.path.lexists(
                docs_directory / file.src_uri
            ):  # an outdated format, deleted by this render
                files.remove(file)
        self._private_reasons = self._find_private_files(files, config, result.written_paths)
        return files

    @event_priority(_AFTER_I18N_PRIORITY)
    def _add_assets(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        """Runs after mkdocs-static-i18n, which recreates every `File` from disk and loses its content."""
        self._set_page_texts(files)
        if self._assets:
            loader_uri = f"assets/shrinkage-player.{compute_digest(LOADER_PATH)[:8]}.js"
            self._assets[loader_uri] = LOADER_PATH
            if loader_uri not in config.extra_javascript:  # the builds of all languages share `config`
                config.extra_javascript.append(loader_uri)
        for uri, file in self._assets.items():
            files.append(File.generated(config, uri, abs_src_path=str(file)))
        return files

    on_files = CombinedEvent(_evaluate_pages, _add_assets)

    def on_page_content(self, html: str, /, *, page: Page, **_: object) -> str:
        """Convert generated tables and figures. Raise `PluginError` for an unprocessed marker."""
        if message := describe_unprocessed_marker(html):
            raise PluginError(f"{page.file.src_uri}: {message}")
        return self._figure_index.convert_figures(_GENERATED_TABLE.sub(_SCROLLING_TABLE, html), page)

    def on_env(self, env: Environment, /, *, files: Files, config: MkDocsConfig, **_: object) -> None:
        """Exclude private files and resolve references, after link validation and before copying."""
        self._private_files = {
            file.dest_uri: file
            for file in files
            if file.src_dir == config.docs_dir and Path(file.src_dir, file.src_uri) in self._private_reasons
        }
        for file in self._private_files.values():
            file.inclusion = InclusionLevel.EXCLUDED
        pages = [file.page for file in files.documentation_pages(inclusion=self._is_built) if file.page]
        _raise_on_problems(self._figure_index.resolve_references(pages, self._sources))

    def on_post_page(self, output: str, /, **_: object) -> str:
        """Reserve each figure's final size. At this stage, the style sheets stay out of the search index."""

        def wrap_figure(match: re.Match[str]) -> str:
            script = self._assets.get(f"{unquote(match['stem'])}.js")
            return match[0].join(format_frame_tags(script)) if script else match[0]

        return _FIGURE.sub(wrap_figure, output)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Copy the private files that the built site links to."""
        # Published figures share names with private ones, which would defeat the substring test.
        documents = (
            (uri, _FIGURE_URI.sub(lambda match: "" if match[0] in self._assets else match[0], text))
            for uri, text in read_site_documents(Path(config.site_dir))
        )
        linked_uris = find_linked_uris(documents, self._private_files, config.site_url or "")
        for uri, file in self._private_files.items():
            if uri in linked_uris:
                file.copy_file()
            elif (reason := self._private_reasons[Path(config.docs_dir, file.src_uri)]) != GENERATED:
                log.info(f"Not publishing '{file.src_uri}': it {reason}, and no page links to it.")

    def on_serve(self, server: LiveReloadServer, /, **_: object) -> None:
        """Start watching the inputs outside `docs_dir`."""
        self._watcher.start(server)

    def on_shutdown(self) -> None:
        """Stop the input watcher."""
        self._watcher.stop()

    def _set_page_texts(self, files: Files) -> None:
        for uri, text in self._evaluated_texts.items():
            if (page := files.src_uris.get(uri)) and page.content_string == self._sources[uri]:
                source_path = page.abs_src_path
                page.content_string = text
                page.abs_src_path = source_path  # the setter clears it, and other plugins need it

    def _find_private_files(self, files: Files, config: MkDocsConfig, outputs: list[Path]) -> dict[Path, str]:
        static_files, unbuilt_pages = [], []
        for file in (file for file in files if file.src_dir == config.docs_dir):
            path = Path(config.docs_dir, file.src_uri)
            if file.is_documentation_page() and not self._is_built(file.inclusion):
                unbuilt_pages.append(path)
            elif not file.is_documentation_page() and self._is_built(file.inclusion):
                static_files.append(path)
        # `files` lacks the records that are new, excluded or outside docs_dir.
        records = [file.with_suffix(".json") for file in (*self._assets.values(), *outputs)]
        try:
            return find_private_files({*static_files, *records}, self._inputs, unbuilt_pages)
        except UsageError as error:
            raise PluginError(str(error)) from None


def _raise_on_problems(problems: Sequence[PageDiagnostic]) -> None:
    for problem in problems:
        log.error(problem)  # MkDocs deduplicates exception messages across rebuilds
    if problems:
        raise PluginError(f"Shrinkage aborted the build with {len(problems)} error(s).")
