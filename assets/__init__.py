"""Files that ship with the package: the diabetes table, themes, strings and the player."""

from pathlib import Path

ASSETS = Path(__file__).parent
