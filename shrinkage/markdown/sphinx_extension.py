"""The Sphinx extension. It evaluates and removes markers in memory, and never modifies a source page."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from docutils import nodes  # type: ignore[import-untyped]
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

from shrinkage.errors import UsageError
from shrinkage.markdown import sphinx_figures
from shrinkage.markdown.builders import Builder, get_process_count
from shrinkage.markdown.built_html import describe_unprocessed_marker, find_linked_uris, read_site_documents
from shrinkage.markdown.coefficient_table import SCROLLABLE_TABLE_TAG
from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.markdown.figure_markup import format_myst_figure
from shrinkage.markdown.latex_characters import UNICODE_DECLARATIONS
from shrinkage.markdown.private_files import find_private_files, is_web_asset
from shrinkage.markdown.refresh import RefreshResult, refresh_pages
from shrinkage.markdown.sphinx_state import BuildState
from shrinkage.markdown.text_files import PAGE_SUFFIXES, find_pages, read_text
from shrinkage.storage.files import get_relative_path

log = logging.getLogger(__name__)
_EARLY_PRIORITY, _LATE_PRIORITY = 100, 900  # the default is 500
_CAPTIONED_MARKER = re.compile(rb"<!--+\s*figure\s*:(?:(?!-->).)*--caption", re.DOTALL)


def setup(app: Sphinx) -> ExtensionMetadata:
    """Register the extension's event handlers with `app`, and return its metadata."""
    if "myst_nb" not in app.config.extensions:  # it loads MyST itself, and a second load conflicts
        app.setup_extension("myst_parser")
    state = BuildState()
    evaluator = _PageEvaluator(state)
    app.connect("config-inited", _enable_numfig)
    app.connect("config-inited", _declare_latex_characters)
    app.connect("env-get-outdated", evaluator.evaluate_pages)
    app.connect("source-read", evaluator.replace_source, _EARLY_PRIORITY)
    app.connect("include-read", evaluator.evaluate_included_page, _EARLY_PRIORITY)
    app.connect("doctree-read", sphinx_figures.collect_figures, _EARLY_PRIORITY)
    app.connect("env-purge-doc", sphinx_figures.purge_figures)
    app.connect("env-merge-info", sphinx_figures.merge_figures)
    app.connect("env-get-updated", state.select_pages_to_write, _LATE_PRIORITY)  # after figure numbering
    app.connect("write-started", state.clear_reading_flag)
    app.connect("doctree-resolved", _reject_unprocessed_markers)
    app.connect("doctree-resolved", sphinx_figures.resolve_figures)
    app.connect("doctree-resolved", _make_tables_scrollable)
    app.connect("doctree-resolved", state.mark_page_written)
    app.connect("build-finished", sphinx_figures.publish_figures)
    app.connect("build-finished", evaluator.replace_published_sources)
    app.connect("build-finished", evaluator.remove_private_static_files)
    app.connect("build-finished", state.save_digests, _LATE_PRIORITY)
    return {"env_version": 2, "parallel_read_safe": True, "parallel_write_safe": True}


class _PageEvaluator:
    def __init__(self, state: BuildState) -> None:
        self._state = state
        self._texts: dict[str, str] = {}  # docname → evaluated Markdown, for pages with markers
        self._inputs: set[Path] = set()

    def evaluate_pages(self, app: Sphinx, env: BuildEnvironment, *_: object) -> list[str]:
        """Evaluate every page's markers, and return the docnames that Sphinx must read again."""
        paths = {name: Path(env.doc2path(name)).resolve() for name in sorted(env.found_docs)}
        sources = {path: _read_page(path) for path in paths.values() if path.suffix.lower() in PAGE_SUFFIXES}
        result = _evaluate_markers(app, sources, get_process_count())
        self._inputs |= result.inputs
        self._texts = {
            name: result.texts[path]
            for name, path in paths.items()
            if result.texts.get(path) != sources.get(path)
        }
        return self._state.select_pages_to_read(app, self._texts)

    def replace_source(self, app: Sphinx, docname: str, source: list[str]) -> None:
        source[0] = self._texts.get(docname, source[0])

    def evaluate_included_page(self, app: Sphinx, included: Path, docname: str, source: list[str]) -> None:
        if included.suffix.lower() in PAGE_SUFFIXES:
            path = (app.srcdir / included).resolve()
            result = _evaluate_markers(app, {path: source[0]}, 1)
            self._inputs |= result.inputs
            if result.texts[path] != source[0]:
                source[0] = result.texts[path]
                app.env.note_reread()  # includes are discovered only while the parent is parsed

    def replace_published_sources(self, app: Sphinx, exception: Exception | None) -> None:
        """Overwrite the "Show source" copies, which Sphinx takes from disk with their markers."""
        if not isinstance(app.builder, StandaloneHTMLBuilder):
            return
        for docname, text in self._texts.items():
            source = Path(app.env.doc2path(docname, False))
            suffix = app.config.html_sourcelink_suffix
            copy = app.outdir / "_sources" / (str(source) if source.suffix == suffix else f"{source}{suffix}")
            if copy.is_file():
                copy.write_bytes(sphinx_figures.rewrite_figure_paths(text).encode())

    def remove_private_static_files(self, app: Sphinx, exception: Exception | None) -> None:
        """Delete the unlinked copies of private files from `html_static_path` and `html_extra_path`."""
        if not isinstance(app.builder, StandaloneHTMLBuilder):
            return
        uris = {}
        for prefix, entries in ("_static/", app.config.html_static_path), ("", app.config.html_extra_path):
            for root in (app.confdir / entry for entry in entries):
                for file in filter(Path.is_file, (root, *root.rglob("*"))):
                    uri = prefix + (file.name if file == root else file.relative_to(root).as_posix())
                    copy = app.outdir / uri
                    if not is_web_asset(file) and copy.is_file() and not copy.samefile(file):
                        uris[file] = uri
        if not uris:
            return
        try:
            reasons = find_private_files({*uris, *sphinx_figures.list_record_files(app)}, self._inputs)
        except UsageError as error:
            _abort_build([PageDiagnostic(app.confdir / "conf.py", 1, str(error))])
        private_uris = {uri: reasons[file] for file, uri in uris.items() if file in reasons}
        linked_uris = find_linked_uris(read_site_documents(app.outdir), private_uris, app.config.html_baseurl)
        for uri in sorted(private_uris.keys() - linked_uris):
            (app.outdir / uri).unlink()
            log.info(
                "shrinkage: Not publishing '%s': it %s, and no page links to it.", uri, private_uris[uri]
            )


def _enable_numfig(app: Sphinx, config: Config) -> None:
    """Set `numfig`, which is off by default, if any figure marker has a `--caption`."""
    if not config.numfig and any(
        _CAPTIONED_MARKER.search(page.read_bytes()) for page in find_pages(app.srcdir)
    ):
        config.numfig = True


def _declare_latex_characters(app: Sphinx, config: Config) -> None:
    """Prepend the declarations, so that the user's preamble can override them."""
    if config.latex_engine == "pdflatex":
        preamble = UNICODE_DECLARATIONS + config.latex_elements.get("preamble", "")
        config.latex_elements = config.latex_elements | {"preamble": preamble}


def _make_tables_scrollable(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for table in list(doctree.findall(nodes.table)):
        if sentinel := table.next_node(
            lambda node: isinstance(node, nodes.raw) and node.astext() == SCROLLABLE_TABLE_TAG
        ):
            sentinel.parent.remove(sentinel)
            start_tag = nodes.raw("", '<div style="overflow-x: auto">', format="html")
            table.parent.replace(table, [start_tag, table, nodes.raw("", "</div>", format="html")])


def _reject_unprocessed_markers(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for node in doctree.findall(nodes.raw):
        if message := describe_unprocessed_marker(node.astext()):
            _abort_build(
                [PageDiagnostic(Path(node.source or app.env.doc2path(docname)), node.line or 1, message)]
            )


def _read_page(path: Path) -> str:
    try:
        return read_text(path).text.removeprefix("\ufeff")
    except UsageError as error:
        _abort_build([PageDiagnostic(path, 1, str(error))])


def _evaluate_markers(app: Sphinx, sources: Mapping[Path, str], process_count: int) -> RefreshResult:
    def get_url(page: Path, file: Path, version: str) -> str:
        """Return a URL relative to `srcdir`, which is valid in any including page."""
        return "/" + quote(get_relative_path(file, app.srcdir))

    needs_pdf = app.builder.format == "latex"
    builder = Builder(
        format_myst_figure, get_url, needs_pdf=needs_pdf, numbers_figures=True, edits_pages=False
    )
    result = refresh_pages(sources, builder, processes=process_count)
    for notice in result.notices:
        log.info("shrinkage: %s", notice)
    if result.written_paths:
        log.info("shrinkage: wrote %d files", len(result.written_paths))
    if result.problems:
        _abort_build(result.problems)
    return result


def _abort_build(problems: list[PageDiagnostic]) -> NoReturn:
    for problem in problems:
        log.error("%s", problem.message, location=f"{problem.file}:{problem.line}")
    # Sphinx continues after a logged error, and reports any Exception as an internal crash.
    raise SystemExit(1)
