"""The browser player: a scene as inline SVG, or a film, with playback controls.

Up-to-date docs builds import this package, so this module imports only the standard library.
"""

import re
from pathlib import Path
from typing import NamedTuple

from shrinkage.assets import ASSETS

LOADER_PATH = ASSETS / "player" / "loader.js"
NARROW_VIDEO_SUFFIX = "narrow.mp4"  # a film's layout for phones
_FRAME_DECLARATION = re.compile(r'const frameId = "(\w+)", frameStyle = "([^"]*)";')


class Frame(NamedTuple):
    """The style sheet that gives a figure its final size, and the `data-shrinkage` value that selects it."""

    id: str
    style: str


def format_frame_tags(script_path: Path) -> tuple[str, str]:
    """Return the HTML to put before and after a figure, so that it has its final size before its script runs.

    Both are empty if the script at `script_path` is missing or declares no frame.
    """
    try:
        with script_path.open(encoding="ascii") as script:
            match = _FRAME_DECLARATION.search(script.readline())
    except FileNotFoundError:
        match = None
    if not match:
        return "", ""
    return f'<span data-shrinkage="{match[1]}"><style>{match[2]}</style><span>', "</span></span>"
