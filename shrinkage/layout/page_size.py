"""The width of a page or film frame, which sets the apparent text size at any resolution."""

from shrinkage.settings.sizes import DEFAULT_TEXT_SIZE

MIN_LANDSCAPE_ASPECT = 1.2
LANDSCAPE_WIDTH, MIN_LANDSCAPE_HEIGHT = 700, 392


def compute_page_width(aspect_ratio: float, text_size: float, portrait_width: float) -> float:
    """Compute the page width in layout units.

    Parameters
    ----------
    aspect_ratio : float
        Width divided by height.
    text_size : float
        Body text size in points. The width is inversely proportional to it.
    portrait_width : float
        Width at the default text size if `aspect_ratio` is below `MIN_LANDSCAPE_ASPECT`.

    Returns
    -------
    float
    """
    is_landscape = aspect_ratio >= MIN_LANDSCAPE_ASPECT
    width = max(LANDSCAPE_WIDTH, MIN_LANDSCAPE_HEIGHT * aspect_ratio) if is_landscape else portrait_width
    return width * DEFAULT_TEXT_SIZE / text_size
