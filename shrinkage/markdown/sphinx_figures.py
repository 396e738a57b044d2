"""Convert figures for each Sphinx builder: a script for websites, a PDF for LaTeX, otherwise the poster."""

import html
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from docutils import nodes  # type: ignore[import-untyped]
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.util.osutil import copyfile, relative_uri

from shrinkage.player import NARROW_VIDEO_SUFFIX, format_frame_tags

_FIGURE_DIRECTORY = "_shrinkage"  # one subdirectory per version, so that a cache cannot mix two builds
_IMAGE_TITLE = re.compile(r"shrinkage (still|sweep|film) (\w+)")
_IMAGE_TARGET = re.compile(rf'\]\(\S*/(\S+) "{_IMAGE_TITLE.pattern}"\)')


@dataclass(frozen=True)
class _SiteFigure:
    poster: str  # relative to srcdir
    kind: str
    version: str

    def get_source_path(self, extension: str) -> str:
        return self.poster.removesuffix("png") + extension

    def get_site_uri(self, extension: str) -> str:
        return f"{_FIGURE_DIRECTORY}/{self.version}/{Path(self.get_source_path(extension)).name}"

    @property
    def extensions(self) -> tuple[str, ...]:
        videos = {"still": (), "sweep": ("mp4",), "film": ("mp4", NARROW_VIDEO_SUFFIX)}
        return "png", "js", *videos[self.kind]


def collect_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Tag the generated image nodes in `doctree`, and register them in the environment."""
    for image in doctree.findall(nodes.image):
        if match := _IMAGE_TITLE.fullmatch(image.get("title", "")):
            del image["title"]
            image["uri"] = unquote(image["uri"])  # MyST quotes the URI, and Sphinx does not unquote it
            image["shrinkage"] = [image["uri"].removeprefix("/"), *match.groups()]
            _get_registry(app.env).setdefault(app.env.docname, set()).add(_SiteFigure(*image["shrinkage"]))


def purge_figures(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    """Remove the figures of `docname` from `env`."""
    _get_registry(env).pop(docname, None)


def merge_figures(app: Sphinx, env: BuildEnvironment, docnames: list[str], other: BuildEnvironment) -> None:
    """Copy the figures of `docnames` from the parallel reader's environment `other` into `env`."""
    _get_registry(env).update(
        {name: figures for name, figures in _get_registry(other).items() if name in docnames}
    )


def resolve_figures(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Replace the tagged image nodes in `doctree` with the representation for the current builder."""
    for image in list(doctree.findall(nodes.image)):
        if "shrinkage" not in image:
            continue
        figure = _SiteFigure(*image["shrinkage"])
        if _is_website_build(app):
            _insert_player(image, figure, app.builder.get_target_uri(docname), app.srcdir)
        elif app.builder.format == "latex" and figure.kind != "film":
            image["uri"] = figure.get_source_path("pdf")
            image["candidates"] = {"*": image["uri"]}
            app.env.images.add_file(docname, image["uri"])


def publish_figures(app: Sphinx, exception: Exception | None) -> None:
    """Copy the figures to `app.outdir`, and delete unreferenced versions, since Sphinx never cleans it."""
    if exception or not _is_website_build(app):
        return
    figures = _get_all_figures(app.env)
    versions = {figure.version for figure in figures}
    for directory in (app.outdir / _FIGURE_DIRECTORY).glob("[0-9a-f]" * 8):
        if directory.name not in versions:
            shutil.rmtree(directory)
    for figure in figures:
        for extension in figure.extensions:
            destination = app.outdir / figure.get_site_uri(extension)
            destination.parent.mkdir(parents=True, exist_ok=True)
            copyfile(app.srcdir / figure.get_source_path(extension), destination, force=True)


def list_record_files(app: Sphinx) -> list[Path]:
    """Return the JSON record path of every figure in the environment of `app`."""
    return [app.srcdir / figure.get_source_path("json") for figure in _get_all_figures(app.env)]


def rewrite_figure_paths(source: str) -> str:
    """Return the Markdown `source` with each figure's local path replaced by its site URI."""
    return _IMAGE_TARGET.sub(rf"]({_FIGURE_DIRECTORY}/\3/\1)", source)


def _insert_player(image: nodes.image, figure: _SiteFigure, page_uri: str, source_directory: Path) -> None:
    def get_url(extension: str) -> str:
        return relative_uri(page_uri, quote(figure.get_site_uri(extension)))

    image["uri"] = get_url("png")
    image["candidates"] = {"?": image["uri"]}  # marks a remote image, which Sphinx does not copy
    prefix, suffix = "", f'<script defer src="{html.escape(get_url("js"))}"></script>'
    if figure.kind != "still":
        prefix, suffix = f'<a href="{html.escape(get_url("mp4"))}">', f"</a>{suffix}"
    start_tags, end_tags = format_frame_tags(source_directory / figure.get_source_path("js"))
    index = image.parent.index(image)
    image.parent[index : index + 1] = [
        nodes.raw("", start_tags + prefix, format="html"),
        image,
        nodes.raw("", suffix + end_tags, format="html"),
    ]


def _get_registry(env: BuildEnvironment) -> dict[str, set[_SiteFigure]]:
    figures_by_docname: dict[str, set[_SiteFigure]] = vars(env).setdefault("shrinkage_figures", {})
    return figures_by_docname


def _get_all_figures(env: BuildEnvironment) -> set[_SiteFigure]:
    return {figure for figures in _get_registry(env).values() for figure in figures}


def _is_website_build(app: Sphinx) -> bool:
    """The EPUB and help builders also emit HTML, but show only the poster."""
    return isinstance(app.builder, StandaloneHTMLBuilder) and app.builder.download_support
