"""Scan a builder's HTML for links and for unprocessed markers."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote, unquote, urljoin

from shrinkage.markdown.markers import is_marker

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_CSS_URL = re.compile(r"""url\(\s*["']?([^"')]+)""")
_URL_ATTRIBUTES = ("href", "src", "data", "data-src", "poster", "content")


def describe_unprocessed_marker(html: str) -> str | None:
    """Return an error message for the first marker in `html`, or None if it has none."""
    marker = next(filter(is_marker, _COMMENT.findall(html)), None)
    return marker and (
        f"Unprocessed marker {marker}: markers are evaluated only in the text of a Markdown page. "
        "Move it to one, or remove it."
    )


def read_site_documents(site_directory: Path) -> Iterator[tuple[str, str]]:
    """Yield the site-relative URI and the text of each HTML and CSS file under `site_directory`."""
    for file in *site_directory.rglob("*.html"), *site_directory.rglob("*.css"):
        yield file.relative_to(site_directory).as_posix(), file.read_text(encoding="utf-8", errors="replace")


def find_linked_uris(documents: Iterable[tuple[str, str]], uris: Collection[str], site_url: str) -> set[str]:
    """Return the members of `uris` that a document links to.

    Parameters
    ----------
    documents : iterable of (str, str)
        The site-relative URI and the HTML or CSS text of each document. Not consumed if `uris` is empty.
    uris : collection of str
        Site-relative, unquoted paths.
    site_url : str
        The base URL for absolute links, or "" if the site is served from the root.
    """
    base_url = site_url.rstrip("/") + "/"
    uri_by_url = {unquote(base_url) + uri: uri for uri in uris}
    # URL quoting does not change these, so a substring test spares most documents the parser.
    ascii_suffixes = {re.split(r"[^\w.-]", uri, flags=re.ASCII)[-1] for uri in uris}
    linked_uris = set()
    for document_uri, text in documents if uris else ():
        if any(suffix in text for suffix in ascii_suffixes):
            for link in _extract_links(text):
                with suppress(ValueError, KeyError):  # an invalid URL, or one that is not in `uris`
                    url = urljoin(base_url + quote(document_uri), link)
                    linked_uris.add(uri_by_url[unquote(url.partition("#")[0].partition("?")[0])])
    return linked_uris


def _extract_links(text: str) -> list[str]:
    links = _CSS_URL.findall(text)

    class LinkParser(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            for name, value in attrs:
                if value and name in _URL_ATTRIBUTES:
                    links.append(value)
                elif value and name == "srcset":
                    links.extend(re.findall(r"(?:^|,)\s*([^\s,]+)", value))

    LinkParser().feed(text)
    return links
