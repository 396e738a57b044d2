"""Track the pages that Sphinx has read and written, so that incremental and interrupted builds stay correct.

Sphinx compares only source timestamps, and pickles its environment before it writes any page. A page's
output also depends on tables and code, and on the figure numbers, captions and titles of other pages.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from docutils import nodes  # type: ignore[import-untyped]
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from shrinkage.storage.digests import compute_digest

_READING_FLAG = (
    "shrinkage-reading"  # exists while the doctree files may be newer than the pickled environment
)


class BuildState:
    """Digests of the evaluated pages, as read into the environment and as written to one output directory."""

    def __init__(self) -> None:
        self._expected_digests: dict[str, str] = {}
        self._written_digests: dict[str, str] = {}

    def select_pages_to_read(self, app: Sphinx, texts: Mapping[str, str]) -> list[str]:
        """Return the docnames with outdated doctrees. `texts` maps docnames to evaluated Markdown."""
        flag = Path(app.doctreedir, _READING_FLAG)
        was_interrupted = flag.exists()
        flag.parent.mkdir(parents=True, exist_ok=True)
        flag.touch()
        previous = vars(app.env).get("shrinkage_digests", {})
        current = vars(app.env)["shrinkage_digests"] = {
            name: compute_digest(text.encode()) for name, text in texts.items()
        }
        return [
            name for name in app.env.found_docs if was_interrupted or current.get(name) != previous.get(name)
        ]

    def select_pages_to_write(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Return the docnames with outdated output, and mark them as unwritten until the build succeeds."""
        titles = {name: title.astext() for name, title in env.titles.items()}
        references = [env.toc_fignumbers, env.domaindata["std"]["labels"], titles]
        references_digest = compute_digest(json.dumps(references, default=str, sort_keys=True).encode())
        text_digests = vars(env)["shrinkage_digests"]
        self._expected_digests = {
            name: references_digest + text_digests.get(name, "") for name in env.found_docs
        }
        try:
            stored_digests = json.loads(_get_state_file(app).read_bytes())
        except (OSError, ValueError):
            stored_digests = {}
        self._written_digests = dict(self._expected_digests.items() & stored_digests.items())
        self.save_digests(app, None)
        return sorted(self._expected_digests.keys() - self._written_digests.keys())

    def clear_reading_flag(self, app: Sphinx, *_: object) -> None:
        """Handle `write-started`, at which the environment has been pickled."""
        Path(app.doctreedir, _READING_FLAG).unlink(missing_ok=True)

    def mark_page_written(self, app: Sphinx, doctree: nodes.document, docname: str) -> None:
        """Handle `doctree-resolved`. A build that is given file names skips the other outdated pages."""
        if docname in self._expected_digests:
            self._written_digests[docname] = self._expected_digests[docname]

    def save_digests(self, app: Sphinx, exception: Exception | None) -> None:
        """Store the digests of the written pages, unless the build raised `exception`."""
        if exception is None:
            _get_state_file(app).write_text(json.dumps(self._written_digests), encoding="utf-8")


def _get_state_file(app: Sphinx) -> Path:
    """Builders share the doctree directory, so there is one file per output directory."""
    return Path(app.doctreedir, f"shrinkage-{compute_digest(str(app.outdir).encode())}.json")
