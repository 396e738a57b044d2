"""Literal text mobjects built from cached glyph outlines, with size-independent spacing."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import Self

import numpy as np
from manim import LineJointType, VGroup, VMobject
from matplotlib.transforms import Affine2D

from shrinkage.context import Context
from shrinkage.films.shapes import PT, STROKE_PER_POINT, to_3d, to_cubic_curves
from shrinkage.layout.placed_text import PlacedText
from shrinkage.models import Array
from shrinkage.text.text_block import build_text_block
from shrinkage.text.typeset import EM, Typeface

EMPTY_TEXT = PlacedText("", 0, 0, "ink")


class FilmText(VMobject):
    """Literal text in the theme's font, which is cheap to update in every frame. `Stage.text` creates one.

    Parameters
    ----------
    context : Context
        `stage.context`.
    spec : PlacedText, optional
        Content, style and position in points. Defaults to empty text.
    size : float, default=14
        Font size in points.

    Attributes
    ----------
    text : str
        The current content.
    """

    def __init__(self, context: Context, spec: PlacedText = EMPTY_TEXT, size: float = EM) -> None:
        color = context.theme.text[spec.role]
        super().__init__(color=color, fill_opacity=1, stroke_width=0, joint_type=LineJointType.ROUND)
        self._context, self.size, self.spec = context, size, spec
        self.set_spec(spec)

    def set_spec(self, spec: PlacedText) -> Self:
        """Replace the content, style and position with `spec`, and return this mobject."""
        if spec.role != self.spec.role:
            self.set_color(self._context.theme.text[spec.role])
        curves, stroke_width = _build_curves(self._context.typeface, spec._replace(x=0, y=0, role=""))
        self.text, self.spec, self._local_points = spec.text, spec, curves * (self.size * PT)
        self.points = self._local_points + np.array([spec.x * PT, spec.y * PT, 0])
        self.stroke_width = stroke_width * self.size * STROKE_PER_POINT
        return self

    def set_text(self, text: str, at: tuple[float, float] | None = None) -> Self:
        """Replace the content, preserving any translation and scaling applied to the mobject.

        Parameters
        ----------
        text : str
            Literal text.
        at : tuple of float, optional
            New anchor, in scene units.

        Returns
        -------
        FilmText
            This mobject.
        """
        if text == self.text and at is None:
            return self
        x, y = self.spec.x * PT, self.spec.y * PT
        if len(self._local_points) == len(self.points) > 0:
            scale_factor = round(float(np.ptp(self.points[:, 0]) / np.ptp(self._local_points[:, 0])), 9)
            self.size *= scale_factor
            x, y, _ = self.points[0] - scale_factor * self._local_points[0]
        x, y = (x, y) if at is None else at
        return self.set_spec(self.spec._replace(text=text, x=x / PT, y=y / PT))


class FilmTextGroup(VGroup):
    """A variable number of `FilmText` mobjects, initially one per item of `texts`."""

    def __init__(self, context: Context, texts: Sequence[PlacedText] = ()) -> None:
        super().__init__()
        self._context, self._labels = context, list[FilmText]()
        self.set_texts(texts)

    def set_texts(self, texts: Sequence[PlacedText]) -> None:
        """Display `texts`, reusing the existing mobjects and emptying any surplus."""
        for spec in texts[len(self._labels) :]:
            self._labels.append(FilmText(self._context, spec))
            self.add(self._labels[-1])
        for label, spec in zip(self._labels, chain(texts, repeat(EMPTY_TEXT)), strict=False):
            if spec != label.spec:
                label.set_spec(spec)


@lru_cache(512)
def _build_curves(typeface: Typeface, spec: PlacedText) -> tuple[Array, float]:
    """Return the control points relative to the anchor, and the synthetic bold stroke width, in ems."""
    block = build_text_block(typeface, spec.text, spec.bold, spec.ha, spec.va)
    rotation = Affine2D().rotate_deg(spec.rotation)
    return to_3d(rotation.transform(to_cubic_curves(block.path))), block.stroke_width
