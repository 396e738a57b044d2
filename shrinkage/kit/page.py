"""The drawing surface of stills and sweeps."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.transforms import Transform

from shrinkage.context import Context
from shrinkage.kit.label import Label, NoteArrow
from shrinkage.kit.page_geometry import PageGeometry
from shrinkage.layout.placed_text import PlacedText
from shrinkage.models import Array
from shrinkage.text.text_block import compute_text_height
from shrinkage.text.typeset import EM

BACKGROUND_ZORDER = -1  # z-order of static artists, which a sweep draws only once
ArtistT = TypeVar("ArtistT", bound=Artist)


class Page(PageGeometry):
    """The argument of `still(page)` and `sweep(page)`: a matplotlib figure with the data, fits and theme.

    Positions are in layout units from the lower left corner. Body text is 14 units high at any resolution.
    A page is a `Context`, so it also has `table`, `study`, `names`, `theme`, `say` and `describe`.

    Parameters
    ----------
    context : Context
        The table, fits and settings.
    figure : matplotlib.figure.Figure or SubFigure, optional
        The figure to draw on. By default one is created from `context.settings`.
    axes : matplotlib.axes.Axes, optional
        The caller's axes, which become the main panel, in the fonts of the current rcParams. Everything
        else is drawn on a figure that is discarded.
    font_size : float, default=14
        The size of body text on `figure` or `axes`, in points. See also `scale_strokes`.
    collapsed : frozenset of int, optional
        The result of `hide_panels` on an earlier page of the same scene. These boxes get no space.

    Attributes
    ----------
    free : Box
        The unallocated region. Titles, legends and readouts each remove a strip from its top.
    axes : dict of str to matplotlib.axes.Axes
        The named panels.
    main_axes : matplotlib.axes.Axes or None
        The first panel that was created.
    figure : matplotlib.figure.Figure or SubFigure
        The figure of this page.
    root : matplotlib.figure.Figure
        The top-level figure.
    width, height : float
        Page size in layout units.
    is_small : bool
        Whether `width` is below 560, where scenes omit secondary text.
    layout_transform : matplotlib.transforms.Transform
        From layout units to pixels.
    tracks : list of (Axes, ndarray of shape (n_fits,))
        Axes on which the player lets the reader drag through a sweep, each with the x value of every fit.
    """

    def __init__(self, context: Context, figure: Figure | SubFigure | None = None, **options: Any) -> None:
        super().__init__(context, figure, **options)
        self.default_title = ""
        self.title_height = 0.0
        self.needs_relayout = False  # a replacement title differs in height from the reserved strip
        self.tracks: list[tuple[Axes, Array]] = []
        self.alt_sentences: list[str] = []
        self._title_label: Label | None = None
        self._frame_callbacks: list[Callable[[int], None]] = []

    @property
    def title_text(self) -> str:
        """The value of `--title` if it is a string, and otherwise the text passed to `title`."""
        return self.settings.title if isinstance(self.settings.title, str) else self.default_title

    def title(self, text: str) -> None:
        """Set the title, replacing any earlier one, and remove its strip from `free`.

        `--title` overrides the displayed text, and `--no-title` hides it. A long title is reduced in size,
        then wrapped.

        Parameters
        ----------
        text : str
            Literal text. It is also the first sentence of the alt text.
        """
        self.default_title = text
        if self.settings.title is False or self.adopted_axes:
            return
        max_size, min_size = (17, 15) if self.is_small else (20, 17)
        single_line_size = (
            0.999 * self.free.width / max(self.typeface.measure_width(self.title_text, 1, bold=True), 1)
        )
        size = max(min(max_size, single_line_size), min_size)
        text = self.typeface.wrap_text(self.title_text, self.free.width, size, bold=True)
        height = compute_text_height(text, size) + 6
        if self._title_label is None:
            strip, self.title_height = self.free.take_top(height), height
            self._title_label = self.label(
                "", strip.left, strip.top, bold=True, va="top", zorder=BACKGROUND_ZORDER
            )
        self._title_label.set(text=text, fontsize=size * self.points_per_unit)
        self.needs_relayout = abs(height - self.title_height) > EM / 2

    def subtitle(self, text: str, role: str = "muted") -> Label:
        """Add wrapped body text at the top of `free`, and remove its strip from `free`.

        Parameters
        ----------
        text : str
            Literal text.
        role : str, default="muted"
            Theme color.

        Returns
        -------
        Label
        """
        if self.is_hidden("subtitle") or self.adopted_axes:
            return self.label("", 0, 0, visible=False)
        text = self.typeface.wrap_text(text, self.free.width)
        strip = self.free.take_top(compute_text_height(text) + 6)
        return self.label(text, strip.left, strip.top, role=role, va="top", zorder=BACKGROUND_ZORDER)

    def mention(self, sentence: str, **facts: Any) -> None:
        """Append a sentence to the alt text, which starts with the title.

        Parameters
        ----------
        sentence : str
            A complete sentence, including its final punctuation.
        **facts
            Entries to add to the scene's JSON.
        """
        self.alt_sentences.append(sentence)
        self.facts.update(facts)

    def add_artist(
        self, artist: ArtistT, zorder: float = BACKGROUND_ZORDER, on: Axes | None = None
    ) -> ArtistT:
        """Add an unclipped artist whose coordinates are in layout units.

        Parameters
        ----------
        artist : matplotlib.artist.Artist
            The artist to add.
        zorder : float, default=-1
            Drawing order. The default is the static background.
        on : matplotlib.axes.Axes, optional
            Parent axes, for an artist that changes during a sweep. Defaults to the figure.

        Returns
        -------
        matplotlib.artist.Artist
            `artist`.
        """
        (on or self.figure).add_artist(artist).set(
            transform=self.layout_transform, zorder=zorder, clip_on=False
        )
        return artist

    def label(
        self,
        text: str,
        x: float,
        y: float,
        *,
        on: Axes | None = None,
        transform: Transform | None = None,
        role: str = "ink",
        size: float = EM,
        bold: bool = False,
        halo: bool = False,
        **style: Any,
    ) -> Label:
        """Add text in the theme's font.

        Parameters
        ----------
        text : str
            Literal text; "$" is not markup.
        x, y : float
            Anchor: in the data coordinates of `on`, or in layout units if `on` is None.
        on : matplotlib.axes.Axes, optional
            Parent axes. Defaults to the figure.
        transform : matplotlib.transforms.Transform, optional
            Overrides the coordinate system of `x` and `y`.
        role : str, default="ink"
            Theme color.
        size : float, default=14
            Font size in layout units.
        bold : bool, default=False
            Use the bold weight.
        halo : bool, default=False
            Outline the glyphs in the background color, for legibility above marks.
        **style
            `ha`, `va` (default "center"), `rotation`, `zorder`, and `offset` in layout units.

        Returns
        -------
        Label
        """
        label = Label(
            x,
            y,
            text,
            typeface=self.typeface,
            halo=self.theme.background if halo else None,
            color=self.theme.text[role],
            fontsize=size * self.points_per_unit,
            fontweight="bold" if bold else "normal",
            transform=transform or (on.transData if on else self.layout_transform),
            **{"va": "center", "zorder": 10, **style},
        )
        label.points_per_unit = self.points_per_unit
        (on or self.figure).add_artist(label)
        return label

    def add_texts(self, texts: Iterable[PlacedText], on: Axes | None = None) -> list[Label]:
        """Add one label per item of `texts`. Pass the parent axes `on` if they change during a sweep."""
        style: dict[str, Any] = {
            "on": on,
            "transform": self.layout_transform,
            "zorder": 10 if on else BACKGROUND_ZORDER,
        }
        return [self.label(**text._asdict(), **style) for text in texts]

    def note(
        self,
        text: str,
        x: float,
        y: float,
        *,
        on: Axes,
        offset: tuple[float, float] = (40, 30),
        role: str = "ink",
    ) -> Label:
        """Annotate a data point with text and an arrow.

        Parameters
        ----------
        text : str
            Literal text.
        x, y : float
            The point, in the data coordinates of `on`.
        on : matplotlib.axes.Axes
            The panel, such as ``page.axes["trace"]``.
        offset : tuple of float, default=(40, 30)
            Position of the text relative to the point, in layout units.
        role : str, default="ink"
            Theme color of the text and the arrow.

        Returns
        -------
        Label
        """
        ha = "left" if offset[0] >= 0 else "right"
        label = self.label(text, x, y, on=on, role=role, halo=True, ha=ha, offset=offset)
        label.set_clip_on(True)
        on.add_artist(NoteArrow(label, color=self.theme.marks[role], linewidth=1, zorder=9, clip_on=False))
        return label

    def follow(self, show: Callable[[int], None]) -> None:
        """Register a callback that updates artists for each frame of a sweep.

        Parameters
        ----------
        show : callable
            Called with the fit index. Frames are requested in any order, so the result must not depend
            on the previous call.
        """
        self._frame_callbacks.append(show)

    def show(self, fit: int) -> None:
        """Display one frame, by calling every callback registered with `follow`.

        Parameters
        ----------
        fit : int
            Index of the fit.
        """
        for callback in self._frame_callbacks:
            callback(fit)
