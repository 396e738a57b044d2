"""A mixin that makes subclassing a matplotlib artist cheap."""

from typing import Any

from matplotlib.artist import Artist


class PlainSetMixin:
    """Defines `set`, so that matplotlib does not spend milliseconds on generating its docstring."""

    def set(self, **properties: Any) -> Any:
        """Set several properties at once, as `Artist.set` does."""
        return Artist.set(self, **properties)  # type: ignore[arg-type]
