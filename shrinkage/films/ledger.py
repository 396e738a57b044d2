"""A small table with one row per model."""

from collections.abc import Sequence

from manim import VGroup

from shrinkage.films.film_text import FilmTextGroup
from shrinkage.films.shapes import PT, Shape, to_layout_units
from shrinkage.films.stage import Stage
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import PlacedText


class Ledger:
    """A table with one row per model and right-aligned columns.

    Parameters
    ----------
    stage : Stage
        Provides the theme and the strings.
    box : Box
        Bounds, in scene units.
    headings : sequence of str
        Column headers.
    models : sequence of str
        Model names, such as "lasso" or "ols". Each selects the label and the color of its row.
    column : float
        Column width in points.

    Attributes
    ----------
    header : manim.VGroup
        The column headers and the line below them.
    rows : dict of str to manim.VGroup
        The row of each model, which is empty until `set_row` is called.
    """

    def __init__(
        self, stage: Stage, box: Box, headings: Sequence[str], models: Sequence[str], column: float
    ) -> None:
        self._say = stage.say
        header_box, *row_boxes = to_layout_units(box).rows(*[1] * (len(models) + 1), gap=0)
        self._right_edges = [header_box.right - column * index for index in reversed(range(len(headings)))]
        self._row_boxes = dict(zip(models, row_boxes, strict=True))
        self.rows = {model: FilmTextGroup(stage.context) for model in models}
        y = header_box.bottom
        separator = Shape(stage.theme.faint, 0.8).lines([(box.left, y * PT), (box.right, y * PT)])
        texts = [
            PlacedText(heading, x, y + 3, "ink", "right", "bottom")
            for heading, x in zip(headings, self._right_edges, strict=True)
        ]
        self.header = VGroup(separator, FilmTextGroup(stage.context, texts))

    def set_row(self, model: str, cells: Sequence[str]) -> None:
        """Set the cells of one row.

        Parameters
        ----------
        model : str
            One of `models`.
        cells : sequence of str
            One text per column. "0" gets the theme's color for zero.
        """
        left, y = self._row_boxes[model].left, self._row_boxes[model].centre[1] - 1
        texts = [
            PlacedText(cell, x, y, "zero" if cell == "0" else model, "right")
            for cell, x in zip(cells, self._right_edges, strict=True)
        ]
        self.rows[model].set_texts([PlacedText(self._say(f"common.{model}"), left, y, model, "left"), *texts])
