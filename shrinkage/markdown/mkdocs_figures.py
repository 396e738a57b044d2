"""Convert captioned figures in MkDocs' HTML to `<figure>` elements, and resolve references to them."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from mkdocs.structure.pages import Page

from shrinkage.markdown.diagnostics import PageDiagnostic
from shrinkage.suggestions import format_suggestion

_CAPTIONED_FIGURE = re.compile(
    r"""<p>(?:<span\ id="(?P<id>[^"]*)"></span>)?(?P<image>[^\n]*<!--\ v=\w+\ -->)</p>\s*
    <p>(?P<caption><strong>(?P<label>[^<]*)\.</strong>[^\n]*?)\s*<!--\ caption\ --></p>""",
    re.VERBOSE,
)
# A link with any other attribute may get its content from CSS, so it is not a reference.
_EMPTY_LINK = re.compile(r'(?P<start_tag><a href="(?P<url>[^"]*#[^"]+)"(?: title="[^"]*")?>)\s*</a>')
_MARKDOWN_LINK_TARGET = re.compile(r"(?:(?<!!)\[\s*\]\(|\]:)[\s<]*(?P<path>[^#\n)]*)#(?P<id>[^\s)>]+)")


class FigureIndex:
    """The labels of the numbered figures of one build."""

    def __init__(self) -> None:
        self._labels: dict[str, dict[str, str]] = {}  # page URL path → figure id → label
        self._pages: dict[str, Page] = {}

    def convert_figures(self, content: str, page: Page) -> str:
        """Return the HTML `content` of `page` with `<figure>` elements, and index their labels."""
        page_path = urljoin("/", page.url)

        def format_figure(match: re.Match[str]) -> str:
            attributes = 'style="width: auto"'  # Material's default shrinks a figure to its caption's width
            if match["id"]:
                attributes += f' id="{match["id"]}"'
                self._labels.setdefault(page_path, {})[match["id"]] = match["label"]
                self._pages[page_path] = page
            return (
                f"<figure {attributes}>{match['image']}<figcaption>{match['caption']}</figcaption></figure>"
            )

        return _CAPTIONED_FIGURE.sub(format_figure, content)

    def resolve_references(self, pages: list[Page], sources: Mapping[str, str]) -> list[PageDiagnostic]:
        """Insert a figure's label into each empty link to it.

        Numbers restart on each page, so a reference to another page also gets that page's title.

        Parameters
        ----------
        pages : list of Page
            The rendered pages. Their `content` is modified in place.
        sources : mapping of str to str
            The Markdown of each page before its markers were evaluated, by `src_uri`.

        Returns
        -------
        list of PageDiagnostic
            One for each empty Markdown link whose target is not a numbered figure.
        """
        title_counts = Counter(page.title for page in self._pages.values())
        page_names = {
            path: str(page.title) if title_counts[page.title] == 1 else f"{page.title}, {page.file.src_uri}"
            for path, page in self._pages.items()
        }
        return [
            problem
            for page in pages
            for problem in self._resolve_page(page, sources.get(page.file.src_uri, ""), page_names)
        ]

    def _resolve_page(self, page: Page, source: str, page_names: Mapping[str, str]) -> list[PageDiagnostic]:
        page_path, problems = urljoin("/", page.url), []

        def insert_label(link: re.Match[str]) -> str:
            if "//" in link["url"]:  # an external URL
                return link[0]
            target = urlsplit(urljoin(page_path, link["url"]))
            figure_id, labels = unquote(target.fragment), self._labels.get(target.path, {})
            if label := labels.get(figure_id):
                if target.path != page_path:
                    label += f" ({html.escape(html.unescape(page_names[target.path]))})"
                return f"{link['start_tag']}{label}</a>"
            if line := _find_link_line(source, link["url"]):  # otherwise it is raw HTML
                message = (
                    f"The empty link to '{unquote(link['url'])}' matches no figure with --id '{figure_id}'. "
                    f"Correct its target, or add link text.{format_suggestion(figure_id, list(labels))}"
                )
                problems.append(
                    PageDiagnostic(Path(page.file.abs_src_path or page.file.src_uri), line, message)
                )
            return link[0]

        page.content = page.content and _EMPTY_LINK.sub(insert_label, page.content)
        return problems


def _find_link_line(source: str, url: str) -> int | None:
    """Among the empty links with the fragment of `url`, select the one with the most similar path."""
    path, _, fragment = unquote(url).partition("#")
    matches = [match for match in _MARKDOWN_LINK_TARGET.finditer(source) if unquote(match["id"]) == fragment]
    best = max(matches, key=lambda match: SequenceMatcher(None, match["path"], path).ratio(), default=None)
    return source.count("\n", 0, best.start()) + 1 if best else None
