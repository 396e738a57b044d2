"""MkDocs hook: rank user guides above the API reference and maintainer pages in search results."""

from mkdocs.structure.pages import Page

API_BOOST = 0.02
SEARCH_BOOSTS = {
    "index.md": 2,
    "own-scenes.md": 2,
    "own-fits.md": 2,
    "classification.md": 2,
    "style.md": 2,
    "architecture.md": 0.2,
    "performance.md": 0.2,
    "changelog.md": 0.2,
}


def on_page_markdown(markdown: str, page: Page, **_: object) -> None:
    uri = page.file.src_uri
    page.meta["search"] = {"boost": API_BOOST if uri.startswith("api/") else SEARCH_BOOSTS.get(uri, 1)}
