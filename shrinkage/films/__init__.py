"""Films: Manim scenes that share the fits, themes, strings and writers of stills and sweeps.

Importing this package does not import Manim. It is loaded on first access to a drawing class.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shrinkage.films.loading import require_manim as require_manim
from shrinkage.films.output import collect_film_beats as collect_film_beats
from shrinkage.films.output import write_film as write_film

if TYPE_CHECKING:
    from shrinkage.films.animations import Appear, Vanish, Vary
    from shrinkage.films.chart import Chart
    from shrinkage.films.film_bars import FilmBars
    from shrinkage.films.film_text import FilmText
    from shrinkage.films.formula import Formula
    from shrinkage.films.ledger import Ledger
    from shrinkage.films.objectives import format_loss, format_penalty
    from shrinkage.films.path_acts import PathActs
    from shrinkage.films.shapes import PT, Shape
    from shrinkage.films.solids import ShadedSolid, Solid, Viewpoint
    from shrinkage.films.stage import Stage

__all__ = [
    "PT",
    "Appear",
    "Chart",
    "FilmBars",
    "FilmText",
    "Formula",
    "Ledger",
    "PathActs",
    "ShadedSolid",
    "Shape",
    "Solid",
    "Stage",
    "Vanish",
    "Vary",
    "Viewpoint",
    "format_loss",
    "format_penalty",
]
_LAZY_EXPORTS = {
    "animations": ("Appear", "Vanish", "Vary"),
    "chart": ("Chart",),
    "film_bars": ("FilmBars",),
    "film_text": ("FilmText",),
    "formula": ("Formula",),
    "ledger": ("Ledger",),
    "objectives": ("format_loss", "format_penalty"),
    "path_acts": ("PathActs",),
    "shapes": ("PT", "Shape"),
    "solids": ("ShadedSolid", "Solid", "Viewpoint"),
    "stage": ("Stage",),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY_EXPORTS.items():
        if name in names:
            require_manim()
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
