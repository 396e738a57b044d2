"""The non-temporal part of a stage: its context, its layout and its mobject factories."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from shrinkage.context import Context
from shrinkage.errors import UsageError
from shrinkage.films.chart import Chart
from shrinkage.films.film_bars import FilmBars
from shrinkage.films.film_text import FilmText
from shrinkage.films.formula import Formula
from shrinkage.films.shapes import PT, Shape, center_box, to_layout_units
from shrinkage.kit.formatting import format_feature_name
from shrinkage.layout.box import Box
from shrinkage.layout.placed_text import PlacedText
from shrinkage.layout.plane_scales import create_plane_scales
from shrinkage.layout.scales import Scale
from shrinkage.models import Array
from shrinkage.suggestions import format_suggestion

Limits = tuple[float, float]


class _SharedContext(Context):
    """A context that is not duplicated when Manim deep-copies a mobject."""

    def __deepcopy__(self, _: object) -> Context:
        return self


class StageBase:
    """The layout and factory methods of `Stage`. The factories do not add their result to the scene.

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    free : Box
        The unallocated region, in scene units.
    """

    def __init__(self, context: Context, free: Box) -> None:
        self.context = _SharedContext(*(getattr(context, field.name) for field in fields(Context)))
        self.table, self.study, self.theme = context.table, context.study, context.theme
        self.say, self.settings, self.describe = context.say, context.settings, context.describe
        self.free = free

    def colour(self, role: str, *, text: bool = False) -> str:
        """Get the theme's color for a role.

        Parameters
        ----------
        role : str
            A role such as "lasso", "chosen" or "ink".
        text : bool, default=False
            Return the higher-contrast variant for text.

        Returns
        -------
        str
            A hex color.

        Raises
        ------
        UsageError
            If the theme has no such role.
        """
        palette = self.theme.text if text else self.theme.marks
        if role not in palette:
            hint = format_suggestion(role, palette) or f" Valid roles: {', '.join(palette)}."
            raise UsageError(f"Unknown theme role '{role}'.{hint}")
        return palette[role]

    def text(
        self,
        text: str,
        role: str = "ink",
        at: tuple[float, float] = (0, 0),
        *,
        size: float = 16,
        align: str = "center",
        bold: bool = False,
    ) -> FilmText:
        """Create literal text in the theme's font.

        Parameters
        ----------
        text : str
            The content, which `set_text` can replace.
        role : str, default="ink"
            Theme color.
        at : tuple of float, default=(0, 0)
            Anchor, in scene units. The text is centered on it vertically.
        size : float, default=16
            Font size in points. Use at least 14.
        align : {"center", "left", "right"}, default="center"
            Horizontal alignment.
        bold : bool, default=False
            Use the bold weight.

        Returns
        -------
        FilmText

        Raises
        ------
        UsageError
            If `role` is unknown, or no font has a character of `text`.
        """
        self.colour(role)  # validates role
        return FilmText(self.context, PlacedText(text, at[0] / PT, at[1] / PT, role, align, bold=bold), size)

    def live(self, read: Callable[[], str], role: str = "ink", **style: Any) -> FilmText:
        """Create text that is updated in every frame, such as a counter.

        Parameters
        ----------
        read : callable
            Returns the current content.
        role : str, default="ink"
            Theme color.
        **style
            `at`, `size`, `align` and `bold`, as for `text`.

        Returns
        -------
        FilmText
        """
        label = self.text(read(), role, **style)
        label.add_updater(lambda mobject: mobject.set_text(read()))
        return label

    def equation(self, source: str, size: float = 24) -> Formula:
        """Create an equation from Typst math.

        Parameters
        ----------
        source : str
            Typst math. ``{{ lambda : chosen }}`` gives a term the color of a role, and ``lambda`` is
            replaced by `--symbol`, and a lone ``w`` by `--coefficient-symbol`.
        size : float, default=24
            Font size in points.

        Returns
        -------
        Formula
            Position it with `fit_in`.

        Raises
        ------
        UsageError
            If `source` does not compile, or contains an unknown role.
        """
        symbols = self.say.symbol, self.say.coefficient_symbol
        return Formula(source, lambda role: self.colour(role, text=True), size, symbols)

    def line(
        self, role: str, width: float = 2.5, *, fill: float = 0, dashes: Sequence[float] | None = None
    ) -> Shape:
        """Create an empty stroked shape, for `Shape.lines`, `Shape.polygons` or `Shape.rectangles`.

        Parameters
        ----------
        role : str
            Theme color.
        width : float, default=2.5
            Stroke width in points.
        fill : float, default=0
            Opacity of the interior.
        dashes : sequence of float, optional
            Dash and gap lengths, in multiples of `width`. Defaults to the theme's pattern for `role`.

        Returns
        -------
        Shape
        """
        color, dashes = self.colour(role), self.theme.dashes.get(role, ()) if dashes is None else dashes
        return Shape(color, width, fill=color if fill else None, opacity=fill or 1, dashes=dashes)

    def dot(self, role: str) -> Shape:
        """Create an empty set of markers with an edge in the background color, for `Shape.dots`.

        Parameters
        ----------
        role : str
            Theme color and marker.

        Returns
        -------
        Shape
        """
        marker = self.theme.markers.get(role, "o")
        return Shape(self.theme.background, 1.2, fill=self.colour(role), marker=marker).set_z_index(3)

    def chart(
        self,
        x: Limits,
        y: Limits,
        labels: Sequence[str] = ("", ""),
        box: Box | None = None,
        *,
        log_x: bool = False,
        equal: bool = False,
    ) -> Chart:
        """Create a pair of axes.

        Parameters
        ----------
        x, y : tuple of float
            Lower and upper limit of each axis.
        labels : sequence of str, default=("", "")
            The x and y axis labels.
        box : Box, optional
            Outer bounds, in scene units. Defaults to `free`.
        log_x : bool, default=False
            Use a logarithmic x axis.
        equal : bool, default=False
            Use an equal aspect ratio.

        Returns
        -------
        Chart
        """
        scales = Scale(*x, labels[0], log_x), Scale(*y, labels[1])
        return Chart(self.context, box or self.free, *scales, equal=equal)

    def plane(self, names: Sequence[str], around: Array, box: Box) -> Chart:
        """Create axes for two coefficients, with an equal aspect ratio and lines through the origin.

        Parameters
        ----------
        names : sequence of str
            Display names of the two features.
        around : ndarray of shape (n_points, 2)
            Points that must be within the limits, in addition to the origin.
        box : Box
            Outer bounds, in scene units.

        Returns
        -------
        Chart
        """
        x, y = create_plane_scales(self.context, to_layout_units(box), names, around, equal=True)
        return Chart(self.context, box, x, y, equal=True, zero_lines=True)

    def bars(self, coefficients: Array, role: str, box: Box | None = None, **options: Any) -> FilmBars:
        """Create one labeled bar per coefficient. `FilmBars.set_fit` updates them.

        Parameters
        ----------
        coefficients : ndarray of shape (n_fits, n_features) or (n_features,)
            Fits that determine the scale. The first is displayed initially.
        role : str
            Theme color.
        box : Box, optional
            Bounds, in scene units. Defaults to `free`.
        **options
            `chosen` and `names`, as for `FilmBars`.

        Returns
        -------
        FilmBars
        """
        self.colour(role)  # validates role
        return FilmBars(self.context, box or self.free, coefficients, role, **options)

    def middle(self, box: Box) -> Box:
        """Center a box in `free`.

        Parameters
        ----------
        box : Box
            Provides the size; it is not modified.

        Returns
        -------
        Box
        """
        return center_box(box, self.free)

    def halves(self) -> list[Box]:
        """Split `free` into two equal columns or, if it is taller than wide, two rows.

        Returns
        -------
        list of Box
            Two boxes, each with a height of at most 1.2 times its width.
        """
        boxes = self.free.panels(1, 1, gap=24 * PT)
        margin = max(boxes[0].height - 1.2 * boxes[0].width, 0) / 2
        return [box.inset(bottom=margin, top=margin) for box in boxes]

    def with_side(self, width: float, height: float) -> tuple[Box, Box]:
        """Split `free` into a main box and a sidebar, to its right or above it, maximizing the main box.

        Parameters
        ----------
        width, height : float
            Size of the sidebar, in scene units.

        Returns
        -------
        main, sidebar : Box
        """
        main = self.free.inset()
        if min(main.width - width - 24 * PT, main.height) > min(main.width, main.height - height):
            main, sidebar = main.columns(main.width - width - 24 * PT, width, gap=24 * PT)
        else:
            margin = max(main.height - main.width - height, 0) / 2
            main = main.inset(bottom=margin, top=margin)
            sidebar = main.take_top(height + 32 * PT)
        return main, center_box(Box(0, 0, width, min(height, sidebar.height)), sidebar)

    def names(self, features: Sequence[int]) -> list[str]:
        """Get display names for captions, truncated to about 20 characters but still unique.

        Parameters
        ----------
        features : sequence of int
            Feature indices.

        Returns
        -------
        list of str
        """
        return [format_feature_name(self.context, j) for j in features]
