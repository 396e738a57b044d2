"""Scenes that take any model. The catalogue offers each module VIEW as the target MODEL_VIEW.

A view module defines `KIND` ("sweep" or "still") and `draw(page, model)`.
"""

from typing import TYPE_CHECKING

from shrinkage.lazy_exports import create_lazy_getattr

if TYPE_CHECKING:
    from shrinkage.views import calibration, cross_validation, path, predictions, roc, trace, validation

__all__ = ["calibration", "cross_validation", "path", "predictions", "roc", "trace", "validation"]
__getattr__ = create_lazy_getattr(__name__, tuple(__all__))
