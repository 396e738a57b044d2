"""Create the empty figure of a page, and convert between layout units and pixels."""

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shrinkage.layout.page_size import compute_page_width
from shrinkage.media.print_figure import PrintFigure
from shrinkage.settings.sizes import DEFAULT_TEXT_SIZE
from shrinkage.settings.values import Settings
from shrinkage.text.typeset import EM

NARROW_PAGE_SIZE = 380.0, 480.0  # gives 12 px text in the 328 px content width of a 360 px viewport
PORTRAIT_PAGE_WIDTH = 600


def compute_page_size(settings: Settings) -> tuple[float, float]:
    """Return the page's (width, height) in layout units for `settings`. It is independent of resolution."""
    text_size = settings.text_size or DEFAULT_TEXT_SIZE
    if settings.true_size:
        width, height = settings.true_size
        return width * EM / text_size, height * EM / text_size
    if settings.narrow:  # larger text would not fit on a phone, and smaller text would be illegible
        return NARROW_PAGE_SIZE
    aspect_ratio = settings.size[0] / settings.size[1]
    width = compute_page_width(aspect_ratio, text_size, PORTRAIT_PAGE_WIDTH)
    return width, width / aspect_ratio


def create_page_figure(settings: Settings, height: float | None = None) -> PrintFigure:
    """Create an empty Agg figure in which one point is one layout unit.

    Parameters
    ----------
    settings : Settings
        Provides the size, the text size and the transparency.
    height : float, optional
        Overrides the page height, in layout units.

    Returns
    -------
    PrintFigure
    """
    page_width, page_height = compute_page_size(settings)
    figure = PrintFigure(dpi=72 * settings.size[0] / page_width)
    FigureCanvasAgg(figure)
    figure.is_transparent = settings.transparent
    if settings.true_size:
        figure.points_per_unit = settings.true_size[0] / page_width
    figure.size_in_units = page_width, page_height
    _set_pixel_size(figure, *settings.size)
    if height or settings.narrow:
        set_figure_height(figure, height or page_height)
    return figure


def set_figure_height(figure: Figure, height: float) -> None:
    """Resize `figure` to `height` layout units, preserving its width and resolution."""
    assert isinstance(figure, PrintFigure)
    figure.size_in_units = figure.size_in_units[0], height
    _set_pixel_size(figure, round(figure.bbox.width), round(height * figure.dpi / 72))


def _set_pixel_size(figure: Figure, width: int, height: int) -> None:
    # The canvas truncates its size, so without the epsilon a rounding error could remove a pixel row.
    figure.set_size_inches((width + 1e-6) / figure.dpi, (height + 1e-6) / figure.dpi)
