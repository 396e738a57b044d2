"""The figure of a page, its layout units, and the division of its space among axes."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, Protocol

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.transforms import Affine2D, Bbox

from shrinkage.context import Context
from shrinkage.kit.embedding import create_scratch_figure, find_rc_typeface, scale_strokes
from shrinkage.kit.page_figure import create_page_figure, set_figure_height
from shrinkage.kit.panel_hiding import hide_panels
from shrinkage.layout.arrangement import Wish, arrange_rows, compute_total_height, divide_box
from shrinkage.layout.box import Box
from shrinkage.text.typeset import EM

MARGIN = 16
OFF_PAGE = -1e5  # the x coordinate of a collapsed box
SMALL_PAGE_WIDTH = 560


class AxesLocator(Protocol):
    """The part of `PanelLayout` that a page uses."""

    box: Box
    callbacks: list[Callable[[Box], None]]

    def __call__(self, axes: Any) -> Bbox: ...


class PageGeometry(Context):
    """The base class of `Page`, which documents the parameters and the attributes."""

    def __init__(
        self,
        context: Context,
        figure: Figure | SubFigure | None = None,
        *,
        axes: Axes | None = None,
        font_size: float | None = None,
        collapsed: frozenset[int] = frozenset(),
    ) -> None:
        super().__init__(**{field.name: getattr(context, field.name) for field in fields(Context)})
        self.adopted_axes, self.points_per_unit = axes, (font_size or EM) / EM
        if axes:
            figure, self.typeface = create_scratch_figure(axes), find_rc_typeface()
        self.figure = figure or create_page_figure(self.settings)
        self.root = self.figure.get_figure(root=True)
        self._frame = (axes and axes.get_figure(root=True)) or self.figure
        self._existing_artists = set((axes or self.figure).findobj(include_self=False))
        self.width, self.height = (float(pixels) / self.pixels_per_unit for pixels in self._frame.bbox.size)
        self._to_figure = Affine2D().scale(1 / self.width, 1 / self.height)
        self.layout_transform = self._to_figure + self._frame.transSubfigure
        self.is_small = self.width < SMALL_PAGE_WIDTH
        margin = 10 if self.is_small else MARGIN
        self.free = Box(margin, 0.6 * margin, self.width - margin, self.height - 0.8 * margin)
        if axes:  # ticks and a title lie outside the position of the caller's axes
            self.free = self.get_position_box(axes, original=True).inset(bottom=-22, top=-20)
            self.is_small = self.free.width < SMALL_PAGE_WIDTH
        self._is_resizable = self.settings.narrow and figure is None
        self._collapsed, self._boxes = collapsed, list[Box]()
        self.main_axes: Axes | None = None
        self.legend_boxes: list[Box] = []  # the bounds of each entry from `key`
        self.layouts: dict[Axes, AxesLocator] = {}
        self.axes: dict[str, Axes] = {}

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the root figure, in pixels."""
        return round(self.root.bbox.width), round(self.root.bbox.height)

    @property
    def pixels_per_unit(self) -> float:
        """The length of a layout unit at the figure's current resolution."""
        return self._frame.dpi / 72 * self.points_per_unit

    @property
    def available_height(self) -> float:
        """The height available to panels, which is infinite until `boxes` resizes a narrow page."""
        return float("inf") if self._is_resizable else self.free.height

    def boxes(self, *size_hints: Wish | tuple[float, float]) -> list[Box]:
        """Divide `free` among panels. A narrow page stacks them, and is resized to their total height.

        Parameters
        ----------
        *size_hints : Wish or (width, height)
            Preferred size of each panel, in layout units.

        Returns
        -------
        list of Box
            One per size hint. The first is at the top or the left.
        """
        hints = {index: Wish(*hint) for index, hint in enumerate(size_hints, len(self._boxes))}
        shown = [hint for index, hint in hints.items() if index not in self._collapsed]
        if self.adopted_axes or not shown:
            boxes = [replace(self.free) for _ in shown]
        elif self.settings.narrow:
            if self._is_resizable:
                self._extend_height(compute_total_height(shown) - self.free.height)
            boxes = arrange_rows(self.free, shown)
        else:
            boxes = divide_box(self.free, shown)
        for position, index in enumerate(hints):
            if index in self._collapsed:
                left = OFF_PAGE * (index + 1)
                boxes.insert(position, Box(left, 0, left + self.free.width, max(self.free.height, 300)))
        self._boxes += map(replace, boxes)
        return boxes

    def hide_panels(self, names: Iterable[str]) -> frozenset[int]:
        """Hide panels, their insets and, if that empties a box from `boxes`, the legends in it.

        Parameters
        ----------
        names : iterable of str
            Keys of `axes`. Other names are skipped.

        Returns
        -------
        frozenset of int
            The indices of the emptied boxes. Pass them as `collapsed` to give their space to the others.
        """
        panels = [self.axes[name] for name in names if name in self.axes]
        if self.adopted_axes or not panels:  # of a page on the caller's axes, only that panel is displayed
            return frozenset()
        areas = {axes: self.get_data_area(axes) for axes in self.figure.axes}
        artists = [
            artist for artist in self.figure.artists if artist.get_transform() is self.layout_transform
        ]
        return hide_panels(panels, areas, self._boxes, artists)

    def scale_strokes(self) -> None:
        """Scale the scene's line widths and marker sizes to `font_size`. Call it once, after drawing."""
        scale_strokes(self.adopted_axes or self.figure, self.points_per_unit, self._existing_artists)

    def _extend_height(self, extra_height: float) -> None:
        """Move the bottom edge down by `extra_height`, preserving the coordinates of existing artists."""
        extra_height = 2 * round(extra_height / 2)  # video dimensions must be even
        self._is_resizable = False
        self.free.bottom -= extra_height
        self.height += extra_height
        set_figure_height(self.root, self.height)
        self._to_figure.clear().translate(0, extra_height).scale(1 / self.width, 1 / self.height)

    def add_axes(self, area: Box, name: str = "", **kwargs: Any) -> Axes:
        """Add matplotlib axes without spines, ticks or labels.

        Parameters
        ----------
        area : Box
            The data area, in layout units.
        name : str, default=""
            Key of the axes in `axes`. Axes without a name are not registered.
        **kwargs
            Properties of `matplotlib.axes.Axes`.

        Returns
        -------
        matplotlib.axes.Axes

        Raises
        ------
        Unsuitable
            If a side of `area` is below 7 units.
        """
        axes = self.create_axes(area, name)
        axes.set(**kwargs)
        axes.set_axis_off()
        return axes

    def create_axes(
        self, box: Box, name: str, axes_class: type[Axes] = Axes, parent: Axes | None = None
    ) -> Axes:
        """Create and register axes in `box`, as a child of `parent` if given, or adopt the caller's."""
        box.check_data_area_size()
        if self.adopted_axes and not self.main_axes:
            axes = self.adopted_axes
        elif parent:
            axes = axes_class(parent.figure, self.to_position(box, parent))
            parent.add_child_axes(axes)
        else:
            axes = self.figure.add_axes(self.to_position(box).bounds, axes_class=axes_class)
        self.main_axes = self.main_axes or axes
        if name:
            self.axes[name] = axes
        return axes

    def to_position(self, box: Box, axes: Axes | None = None) -> Bbox:
        """Convert `box` to the coordinates of the figure or subfigure of `axes`, or else of the page."""
        to_figure = self.layout_transform - (axes or self).figure.transSubfigure
        return Bbox(to_figure.transform(box.corners[::2]))

    def get_position_box(self, axes: Axes, original: bool = False) -> Box:
        """Return ``axes.get_position(original)`` in layout units, without an update of the layout."""
        to_page = axes.figure.transSubfigure - self.layout_transform
        return Box(*to_page.transform(axes.get_position(original).get_points()).ravel().tolist())

    def get_data_area(self, axes: Axes) -> Box:
        """Return the data area of `axes` for its current limits and labels, in layout units."""
        if axes in self.layouts:
            axes.apply_aspect(self.layouts[axes](axes))
        return self.get_position_box(axes)

    def on_layout(self, axes: Axes, callback: Callable[[Box], None]) -> None:
        """Register a function that positions existing artists in layout units relative to a panel.

        Parameters
        ----------
        axes : matplotlib.axes.Axes
            The panel.
        callback : callable
            Called with the data area, at once and after each change of the area, limits or scales.
        """
        callback(self.get_data_area(axes))
        if axes in self.layouts:
            self.layouts[axes].callbacks.append(callback)
