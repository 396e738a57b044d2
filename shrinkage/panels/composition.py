"""The base class of panels, and the layout of several panels on a page."""

from itertools import pairwise

from shrinkage.errors import UsageError
from shrinkage.kit.page import Page
from shrinkage.layout.arrangement import Wish, divide_box, has_minimum_sizes
from shrinkage.layout.box import Box


class Panel:
    """Base class of panels. A subclass implements `wish` and `draw`.

    Attributes
    ----------
    name : str
        The panel's key in `page.axes`, by which `--hide` omits it.
    optional : bool
        Whether `arrange` may omit the panel from a page that is too small.
    has_parameter_axis : bool
        Whether its x axis is the path parameter. `arrange` sets the next two attributes of such panels.
    has_rule_labels : bool
        Whether it labels the lines at the chosen parameter. Only the first such panel does.
    has_x_label : bool
        Whether it labels its x axis. False if the panel directly below has the same axis.
    """

    name = ""
    optional = False
    has_parameter_axis = False
    has_rule_labels = True
    has_x_label = True

    def wish(self, page: Page) -> Wish:
        """Return the panel's preferred and minimum size on `page`, in layout units."""
        raise NotImplementedError

    def draw(self, page: Page, box: Box) -> None:
        """Draw the panel on `page`, inside `box`."""
        raise NotImplementedError


def arrange(page: Page, *panels: Panel | None) -> None:
    """Draw panels in `page.free`, in the layout that best matches their preferred sizes.

    Parameters
    ----------
    page : Page
        The page to draw on.
    *panels : Panel or None
        The first is at the top or left. None is ignored. Trailing optional panels are omitted until all
        others have their minimum size.
    """
    included = [panel for panel in panels if panel]
    hidden_names = {panel.name for panel in included if panel.name and page.is_hidden(panel.name)}
    visible = [panel for panel in included if panel.name not in hidden_names]
    if not visible:
        raise UsageError("--hide names every panel of the scene. Leave at least one.")
    sizes = [panel.wish(page) for panel in included]
    while (
        len(included) > 1
        and included[-1].optional
        and not page.settings.narrow
        and not has_minimum_sizes(sizes, divide_box(page.free, sizes))
    ):
        included, sizes = included[:-1], sizes[:-1]
    if hidden_names:  # applied last, so that hiding one panel never adds another
        included = [panel for panel in included if panel.name not in hidden_names] or visible[:1]
        sizes = [panel.wish(page) for panel in included]
    layout = list(zip(included, page.boxes(*sizes), strict=True))
    for (upper, upper_box), (lower, lower_box) in pairwise(layout):
        is_aligned = (upper_box.left, upper_box.right) == (lower_box.left, lower_box.right)
        if upper.has_parameter_axis and lower.has_parameter_axis and is_aligned:
            upper.has_x_label = False
    for panel in [panel for panel in included if panel.has_parameter_axis][1:]:
        panel.has_rule_labels = False
    for panel, box in layout:
        panel.draw(page, box)
